"""Define the fields of which all the forms for the rules are made."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.base.toml_files import Place, dotted
from auditor.desk.house_rules.controls import TICK, Control
from auditor.game.built_in import Keys

Entries = Mapping[str, str]
"""These are the texts that a person has changed in a form, by the names of their fields."""


def _as_it_is(choice: Any) -> Phrase:
    return joined([choice])


@dataclass(frozen=True)
class FormField:
    """This is one control of a form, with the words around it."""

    name: str
    title: Phrase
    control: Control
    value: Any = None
    """This is what the file has, or None if it lacks the key."""
    place: Place = ()
    """The key has this place in the file. A field that stands for no key has none."""
    hint: Phrase | None = None
    if_empty: Phrase | None = None
    """This is what holds while the field is empty."""
    in_words: Callable[[Any], Phrase] = _as_it_is
    """This words one of the control's choices."""

    def text(self, language: Language) -> str:
        """Return the value as the control shows it, and as a browser sends it back untouched."""
        text = "" if self.value is None else self.control.show(self.value, language)
        return re.sub(r"[\r\n\0]", " ", text).strip()

    def options(self, language: Language) -> list[tuple[str, Phrase]]:
        """Return the text that each choice sends, and its words."""
        choices = self.control.choices
        if self.control.widget == "boxes":
            return [(choice, self.in_words(choice)) for choice in choices]
        return [(self.control.show(choice, language), self.in_words(choice)) for choice in choices]

    def is_named_in(self, message: Phrase | None) -> bool:
        """Return whether a refusal of the rules is about this field's key."""
        if not (message and self.place):
            return False
        return bool(re.search(rf": {re.escape(dotted(self.place))}[ :\[]", str(message)))


@dataclass(frozen=True)
class FieldGroup:
    """These fields stand together under one title."""

    title: Phrase
    fields: list[FormField]
    is_folded: bool = False
    """The group shows only its title until it is opened."""
    remarks: Sequence[Phrase] = ()
    """These are listed above the fields."""

    def needs_a_look(self, entries: Entries, refusal: Phrase | None) -> bool:
        """Return whether the group holds an entry that is not saved, or a field that is refused."""
        return any(each.name in entries or each.is_named_in(refusal) for each in self.fields)


@dataclass(frozen=True)
class RulesForm:
    """This is a page of fields, and the way in which its entries alter the file's content."""

    title: Phrase
    groups: list[FieldGroup]
    apply: Callable[[Keys, Entries], None]
    """This puts the entries into the keys of the form's section."""
    notes: list[Phrase] = field(default_factory=list)

    def fields(self) -> Iterator[FormField]:
        """Yield the fields of all the groups."""
        for group in self.groups:
            yield from group.fields

    def named_in(self, refusal: Phrase | None) -> list[FormField]:
        """Return the fields that a refusal of the rules is about."""
        return [each for each in self.fields() if each.is_named_in(refusal)]

    def without_a_field(self, entries: Entries) -> list[str]:
        """Return what was typed into fields that have gone since, such as those of a line."""
        names = {each.name for each in self.fields()}
        return [text for name, text in entries.items() if text and name not in names]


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
    return FormField(name, title, TICK, "yes" if is_ticked else None, in_words=lambda _: words)


def inherited(words: Phrase | str) -> Phrase:
    """Return what an empty field shows if it takes its value from elsewhere."""
    return say("{value} (inherited)", value=words)


@cache
def schemas_of(model: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """Return the JSON Schema of each key of a model, in the order of their declaration."""
    schemas: dict[str, dict[str, Any]] = model.model_json_schema()["properties"]
    return schemas


def tag_of(*facts: object) -> str:
    """Return a short name for an entry of a list. Unlike an index, it never passes to another."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:10]
