"""Sentences for people, kept apart from their facts until the reader's language is known."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple


class Phrase(NamedTuple):
    """An English template and the facts that fill it: text, counts, amounts or other phrases."""

    template: str
    facts: Mapping[str, object]

    def filled(self, facts: Mapping[str, object]) -> "Phrase":
        return Phrase(self.template, facts)

    def __str__(self) -> str:
        return ENGLISH.word(self)


def say(template: str, /, **facts: object) -> Phrase:
    return Phrase(template, facts)


def count(number: int, one: str, many: str, /, **facts: object) -> Phrase:
    """Choose singular or plural; the number is the fact `n`."""
    return Phrase(one if number == 1 else many, {"n": number, **facts})


def joined(parts: Iterable[object], separator: str = " ") -> Phrase:
    facts = {f"p{place}": part for place, part in enumerate(parts)}
    return Phrase(separator.join(f"{{{name}}}" for name in facts), facts)


def quoted(text: str, limit: int = 60) -> str:
    """Quote a cell for a message, cut so that one huge cell cannot flood a report."""
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}…"'


@dataclass(frozen=True)
class Language:
    code: str

    def word(self, phrase: Phrase) -> str:
        return phrase.template.format_map(
            {name: self.show(fact) for name, fact in phrase.facts.items()}
        )

    def show(self, fact: object) -> str:
        if isinstance(fact, Phrase):
            return self.word(fact)
        if isinstance(fact, Decimal):
            return f"{fact:,f}"
        if isinstance(fact, int):
            return f"{fact:,}"
        return str(fact)


ENGLISH = Language("en")
