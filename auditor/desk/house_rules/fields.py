"""Define the fields of which all the forms for the rules are made."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel

from auditor.base.phrases import Language, Phrase, say
from auditor.base.toml_files import Place
from auditor.desk.house_rules.controls import NONE, Control, control_for
from auditor.game.built_in import Keys

Entries = Mapping[str, str]
"""The texts that a person has changed in a form, by the names of their fields."""

EMPTY_INHERITS = say("An empty field inherits the value that it shows in grey.")
HOW_TO_UNSET = say('Type "{none}" to take the inherited value away.', none=NONE)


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

    def is_among(self, places: Iterable[Place]) -> bool:
        """Return whether one of some places is this field's key, or lies within its value."""
        return bool(self.place) and any(each[: len(self.place)] == self.place for each in places)


@dataclass(frozen=True)
class FieldGroup:
    """Some fields under one title."""

    title: Phrase
    fields: list[FormField]
    is_folded: bool = False
    """The group shows only its title until it is opened."""
    remarks: Sequence[Phrase] = ()
    """Listed above the fields."""

    def needs_a_look(self, entries: Entries, wrong: Iterable[Place]) -> bool:
        """Return whether the group holds an entry that is not saved, or a field that is refused."""
        return any(each.name in entries or each.is_among(wrong) for each in self.fields)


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
