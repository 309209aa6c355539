"""Sentences for people, kept apart from their facts until the reader's language is known."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_GERMAN_MARKS = str.maketrans(",.", ".,")
_FORMS = "forms"
"""The fact under which a phrase keeps its singular and its plural."""


class Phrase(NamedTuple):
    """An English template and the facts that fill it: text, counts, amounts or other phrases."""

    template: str
    facts: Mapping[str, object]

    def filled(self, facts: Mapping[str, object]) -> "Phrase":
        return Phrase(self.template, facts)

    def __str__(self) -> str:
        return Language.ENGLISH.word(self)


class When(NamedTuple):
    """A date, a time or both, in ISO 8601."""

    iso: str


def say(template: str, /, **facts: object) -> Phrase:
    return Phrase(template, facts)


def count(number: int, one: str, many: str, /, **facts: object) -> Phrase:
    """Choose singular or plural; the number is the fact `n`."""
    return Phrase(one if number == 1 else many, {"n": number, _FORMS: (one, many), **facts})


def without_counts(phrase: Phrase) -> str:
    """Return what phrases share if they differ only in their counts and their `examples`."""
    facts = {name: fact for name, fact in phrase.facts.items() if not _varies(name, fact)}
    return repr((facts.pop(_FORMS, phrase.template), facts))


def added_up(phrases: Sequence[Phrase]) -> Phrase:
    """Return one phrase for several that are the same `without_counts`."""
    template, first = phrases[0]
    facts: dict[str, Any] = dict(first)
    for other in phrases[1:]:
        for name, fact in other.facts.items():
            if _varies(name, fact):
                facts[name] = "" if name == "examples" else facts[name] + fact
    if _FORMS in facts:
        template = facts[_FORMS][facts["n"] != 1]
    return Phrase(template, facts)


def _varies(name: str, fact: object) -> bool:
    return name == "examples" or isinstance(fact, int | Counter)


def joined(parts: Iterable[object], separator: str = " ") -> Phrase:
    facts = {f"p{place}": part for place, part in enumerate(parts)}
    return Phrase(separator.join(f"{{{name}}}" for name in facts), facts)


def quoted(text: str, limit: int = 60) -> str:
    """Quote a cell for a message, cut so that one huge cell cannot flood a report."""
    return f'"{shortened(text, limit)}"'


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


class Language(StrEnum):
    ENGLISH = "en"
    GERMAN = "de"

    def word(self, phrase: Phrase) -> str:
        template = translations(self).get(phrase.template, phrase.template)
        return template.format_map({name: self.show(fact) for name, fact in phrase.facts.items()})

    def show(self, fact: object) -> str:
        if isinstance(fact, str):
            return fact
        if isinstance(fact, Phrase):
            return self.word(fact)
        german = self == "de"
        if isinstance(fact, Decimal | int | float):
            number = f"{fact:,f}" if isinstance(fact, Decimal) else f"{fact:,}"
            return number.translate(_GERMAN_MARKS) if german else number
        if isinstance(fact, When):
            text = fact.iso.replace("T", " ")
            return re.sub(r"^(\d{4})-(\d\d)-(\d\d)", r"\3.\2.\1", text) if german else text
        if isinstance(fact, Counter):
            return ", ".join(f"{name} ({self.show(n)})" for name, n in sorted(fact.items()))
        return str(fact)


@cache
def translations(language: Language) -> dict[str, str]:
    if language is Language.ENGLISH:
        return {}
    import polib

    catalogue = Path(__file__).parent.parent / "locale" / f"{language}.po"
    entries = polib.pofile(catalogue.read_text(encoding="utf-8")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}
