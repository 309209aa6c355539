"""The fields of which the rules forms are made, each with a control that its JSON Schema chooses.

Nothing is judged here. Text that is not understood is passed on, and loading the rules refuses it.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from auditor.base.phrases import Language, Phrase, When, say
from auditor.base.toml_files import Objection, Place, toml_value
from auditor.config.rules_file import read_start
from auditor.config.rules_in_words import CONDITIONS, SAME, WHEN_PAID, value_in_words
from auditor.game.built_in import Keys
from auditor.game.values import UNSET

NONE = say("none")
"""In any language, it takes away an inherited limit or list."""
_WHOLE_NUMBER = r"[0-9]{1,9}"
_MOST_CHOICES = 25
_CHOICES_OF_LINES = {"same": SAME, "if": CONDITIONS, "wins": WHEN_PAID}

Entries = Mapping[str, str]
"""The texts that a person has changed in a form, by the names of their fields."""


def _as_text(value: Any, _: Language) -> str:
    return value if isinstance(value, str) else toml_value(value)


class Control(NamedTuple):
    """How a key is shown in a form, and how what comes back is read."""

    widget: Literal["text", "table", "choice", "boxes"]
    read: Callable[[str], Any]
    show: Callable[[Any, Language], str] = _as_text
    choices: Mapping[str, Phrase] = {}
    """The words of each choice, by the text that it sends."""


@cache
def schemas_of(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """Return the JSON Schema of each key of a model, in the order of their declaration."""
    schemas: dict[str, dict[str, Any]] = model.model_json_schema()["properties"]
    return schemas


def control_for(model: type[BaseModel], key: str) -> Control:
    """Return the control for a key. One that the model lacks sets the odds of a line."""
    if key in ("is", "cards"):
        return Control("text", _unquoted)
    schema = schemas_of(model).get(key, {"type": "integer"})
    options = schema.get("anyOf", [schema])
    types = [each for option in options for each in _types_of(option)]
    if choices := {_as_text(each, Language.ENGLISH): each for each in _choices_of(options)}:
        words = {text: choice_in_words(key, choice) for text, choice in choices.items()}
        return Control("choice", lambda text: choices.get(text, text), choices=words)
    if "number" in types:
        return AMOUNT
    if types[0] == "array":
        items = options[0]["items"]
        return _boxes(key, items["enum"]) if "enum" in items else _list_of(items)
    if "array" in types:
        return Control("text", _read_range, _show_range)
    return NUMBER_OR_ODDS if "integer" in types else TEXT


def choice_in_words(key: str, choice: Any) -> Phrase:
    """Return a value of a rule key, or of a line's key, in words."""
    words = _CHOICES_OF_LINES.get(key)
    return words[choice] if words else value_in_words(key, choice)


def _types_of(option: Mapping[str, Any]) -> list[str]:
    named = option.get("type", [])
    return [named] if isinstance(named, str) else named


def _choices_of(options: list[Mapping[str, Any]]) -> tuple[Any, ...]:
    """Return all the values that a key can take, if they are few."""
    first = options[0]
    if first.get("type") == "boolean":
        return True, False
    if first.get("type") == "integer" and {"minimum", "maximum"} <= first.keys():
        numbers = range(first["minimum"], first["maximum"] + 1)
        words = (option["const"] for option in options if "const" in option)
        return (*words, *numbers) if len(numbers) <= _MOST_CHOICES else ()
    return tuple(first.get("enum", ()))


def _boxes(key: str, choices: list[str]) -> Control:
    def show(ticked: list[str], _: Language) -> str:
        """A browser sends the boxes in their own order, whatever order the file has."""
        return " ".join(choice for choice in choices if choice in ticked)

    return Control("boxes", str.split, show, {each: choice_in_words(key, each) for each in choices})


def _list_of(items: Mapping[str, Any]) -> Control:
    # Plain texts may hold spaces, as "p1 up" does, so only a comma parts them.
    separator = "[,;]" if items.get("type") == "string" else r"[,;\s]"

    def read(text: str) -> list[str]:
        entries = [] if _is_none(text) else re.split(separator, text.strip("[]"))
        return [entry for entry in map(_unquoted, entries) if entry]

    return Control("text", read, _show_list)


def _show_list(entries: list[Any], language: Language) -> str:
    return ", ".join(map(str, entries)) or language.word(NONE)


def _unquoted(text: str) -> str:
    """The messages about a rules file ask for quotes, so whoever follows them types some."""
    return text.strip(' "„“”')


def _is_none(text: str) -> bool:
    return _unquoted(text).lower() in [language.word(NONE) for language in Language]


def _read_amount(text: str) -> str:
    return UNSET if _is_none(text) else _unquoted(text).replace(",", ".")


def _show_amount(amount: Any, language: Language) -> str:
    if amount == UNSET:
        return language.word(NONE)
    text = _as_text(amount, language)
    return text.replace(".", ",") if language is Language.GERMAN else text


def _read_number_or_odds(text: str) -> int | str:
    text = _unquoted(text).lower()
    return int(text) if re.fullmatch(_WHOLE_NUMBER, text) else text


def _read_range(text: str) -> object:
    ends = re.fullmatch(rf"\[?({_WHOLE_NUMBER}) *[-–,] *({_WHOLE_NUMBER})\]?", text)
    return [int(ends[1]), int(ends[2])] if ends else _read_number_or_odds(text)


def _show_range(span: int | list[int], _: Language) -> str:
    return "-".join(map(str, span)) if isinstance(span, list) else str(span)


def _read_time(text: str) -> date | str:
    with suppress(ValueError):
        return read_start(text)
    return text


def _show_time(start: Any, language: Language) -> str:
    return language.show(When(read_start(start).isoformat()))


TEXT, TABLE = Control("text", str), Control("table", str)
AMOUNT = Control("text", _read_amount, _show_amount)
NUMBER_OR_ODDS = Control("text", _read_number_or_odds)
TIME = Control("text", _read_time, _show_time)


@dataclass(frozen=True)
class FormField:
    """One control of a form, with the words around it."""

    name: str
    title: Phrase
    control: Control
    value: Any = None
    """What the file has, or None if it lacks the key."""
    place: Place = ()
    """The key's place in the file. A field that stands for no key has none."""
    hint: Phrase | None = None
    if_empty: Phrase | None = None
    """What holds while the field is empty."""

    def text(self, language: Language) -> str:
        """Return the value as the control shows it, and as a browser sends it back untouched."""
        text = "" if self.value is None else self.control.show(self.value, language)
        return re.sub(r"[\r\n\0]", " ", text).strip()

    def objections_among(self, objections: Iterable[Objection]) -> list[Phrase]:
        """Return those of some objections that are to this field's key, or lie within its value."""
        own = self.place
        return [why for place, why in objections if own and place[: len(own)] == own]


@dataclass(frozen=True)
class FieldGroup:
    """Some fields under one title."""

    title: Phrase
    fields: list[FormField]
    is_folded: bool = False
    """The group shows only its title until it is opened."""
    remarks: Sequence[Phrase] = ()
    """Listed above the fields."""

    def needs_a_look(self, entries: Entries, wrong: Iterable[Objection]) -> bool:
        """Return whether the group holds an entry that is not saved, or a field that is refused."""
        return any(each.name in entries or each.objections_among(wrong) for each in self.fields)


@dataclass(frozen=True)
class RulesForm:
    """A page of fields, and the way in which its entries alter the rules."""

    groups: list[FieldGroup]
    apply: Callable[[Keys, Entries], None]
    """Puts the entries into the keys of the form's section."""
    notes: list[Phrase]
    removal: Phrase | None = None
    """The offer to remove all that the form is about."""

    def fields(self) -> list[FormField]:
        """Return the fields of all the groups."""
        return [each for group in self.groups for each in group.fields]

    def without_a_field(self, entries: Entries) -> list[str]:
        """Return what was typed into fields that have gone since, such as those of a line."""
        names = {each.name for each in self.fields()}
        return [text for name, text in entries.items() if text and name not in names]


class KeysAt(NamedTuple):
    """The keys that a section, a side bet or a line has in the file."""

    place: Place
    model: type[BaseModel]
    own: Keys
    prefix: str = ""
    """Sets the names of their fields apart from others on the page."""

    def field(
        self, key: str, title: Phrase, hint: Phrase | None = None, if_empty: Phrase | None = None
    ) -> FormField:
        """Return the field for a key."""
        control, place = control_for(self.model, key), (*self.place, key)
        name = self.prefix + key
        return FormField(name, title, control, self.own.get(key), place, hint, if_empty)


def fill_in(keys: Keys, fields: Iterable[FormField], entries: Entries) -> None:
    """Set the key of each field that was changed, and remove it if the field was emptied."""
    for each in fields:
        if each.place and each.name in entries:
            key = str(each.place[-1])
            if entries[each.name]:
                keys[key] = each.control.read(entries[each.name])
            else:
                keys.pop(key, None)


def tick_box(name: str, title: Phrase, words: Phrase, is_ticked: bool = False) -> FormField:
    """Return a single box to tick, which stands for no key of its own."""
    control = Control("boxes", bool, choices={"yes": words})
    return FormField(name, title, control, "yes" if is_ticked else None)


def inherited(words: Phrase | str) -> Phrase:
    """Return what an empty field shows if it takes its value from elsewhere."""
    return say("{value} (inherited)", value=words)


def tag_of(*facts: object) -> str:
    """Return a short name for an entry of a list. Unlike an index, it never passes to another."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:10]
