"""Sentences for people, kept apart from their facts until the reader's language is known."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from decimal import Decimal
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from auditor.base.threads import lazy

_GERMAN_MARKS = str.maketrans(",.", ".,")
_FORMS = "forms"
"""The fact that holds a phrase's singular and plural."""


@dataclass(frozen=True, eq=False)
class Phrase:
    """An English template and the facts that fill it: text, counts, amounts or other phrases."""

    template: str
    facts: Mapping[str, object]
    plain: str = ""
    """The template on pages for staff, if the other names a flag, a key or a code."""

    def filled(self, facts: Mapping[str, object]) -> "Phrase":
        """Return the same template with other facts."""
        return Phrase(self.template, facts, self.plain)

    def on_pages(self, template: str, /, **facts: object) -> "Phrase":
        """Return this phrase with a literal template for pages, which may use further facts."""
        return Phrase(self.template, {**self.facts, **facts}, template)

    def with_flag(self, remedy: str, /, asks: Sequence[str] = (), **facts: object) -> "Phrase":
        """Return this cause with a remedy for the command line, which pages leave out.

        The remedy is a literal template, and may use the cause's facts too. `asks` names the
        options that the desk asks for in its place, such as "date-order".
        """
        words = Phrase(remedy, {**self.facts, **facts})
        parts = {"cause": self, "remedy": words, "asks": " ".join(asks)}
        return Phrase("{cause} {remedy}", parts, "{cause}")

    def about(self, field: str) -> "Phrase":
        """Return this refusal with the name of the field of a form that can mend it."""
        return Phrase("{cause}", {"cause": self, "asks": field})

    @lazy
    def json(self) -> str:
        """The phrase as text, so that it can stand in a column."""
        return to_json(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and self.json == other.json

    def __hash__(self) -> int:
        return hash(self.json)

    def __str__(self) -> str:
        return Language.ENGLISH.word(self)


class Worded(str):
    """A phrase's text in one language, which a page replaces by its plain wording."""

    plain: str

    @classmethod
    def of(cls, text: str, plain: str | None) -> str:
        """Return a text that remembers its plain wording, if that is another."""
        if plain is None or plain == text:
            return text
        worded = cls(text)
        worded.plain = plain
        return worded


@dataclass(frozen=True)
class When:
    """A fact that is a date, a time or both, in ISO 8601."""

    iso: str


@dataclass(frozen=True)
class Person:
    """A fact that is someone's name, which a pseudonymised report replaces by an alias."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class FreeText:
    """A fact that may name anyone in any way, which a pseudonymised report withholds."""

    text: str
    in_its_place: str = ""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Blank:
    """Stands for one of a finding's own sums, so that many findings can share one sentence."""

    column: str


_KINDS_OF_FACT = {
    kind.__name__: kind for kind in (Phrase, When, Person, FreeText, Blank, Decimal, Counter)
}
"""Casebooks store phrases under these names and with these fields, so they never change."""


def to_json(content: object) -> str:
    """Return JSON for phrases and their facts, alone or in lists and dicts."""
    return json.dumps(content, default=_tagged)


def from_json(text: str) -> Any:
    """Return what `to_json` was given."""
    return json.loads(text, object_hook=_untagged)


def _tagged(fact: Any) -> object:
    if isinstance(fact, Phrase):
        # JSON would write a counter as it does any other dict.
        facts = {
            name: {"$": ["Counter", each]} if isinstance(each, Counter) else each
            for name, each in fact.facts.items()
        }
        return {"$": ["Phrase", fact.template, facts, *filter(None, [fact.plain])]}
    if is_dataclass(fact):
        return {"$": [type(fact).__name__, *vars(fact).values()]}
    return {"$": ["Decimal", str(fact)]} if isinstance(fact, Decimal) else str(fact)


def _untagged(content: dict[str, Any]) -> object:
    if "$" not in content:
        return content
    kind, *arguments = content["$"]
    return _KINDS_OF_FACT[kind](*arguments)


def with_facts_changed(content: Any, change: Callable[[Any], object]) -> Any:
    """Return a phrase, list or dict with every fact in it changed, however deep it lies."""
    if isinstance(content, Phrase):
        return change(content.filled(with_facts_changed(content.facts, change)))
    if type(content) is dict:
        return {name: with_facts_changed(each, change) for name, each in content.items()}
    if type(content) is list:
        return [with_facts_changed(each, change) for each in content]
    return change(content)


def phrases_in(phrase: Phrase) -> Iterator[Phrase]:
    """Yield a phrase and all that are among its facts, however deep they lie."""
    yield phrase
    for fact in phrase.facts.values():
        if isinstance(fact, Phrase):
            yield from phrases_in(fact)


def options_asked(message: Phrase) -> set[str]:
    """Return the options that any part of a message asks for. See `Phrase.with_flag`."""
    with_flags = (part for part in phrases_in(message) if "asks" in part.facts)
    return {option for part in with_flags for option in str(part.facts["asks"]).split()}


def say(template: str, /, **facts: object) -> Phrase:
    """Return a phrase. The template must be a literal, so that it can be found and translated."""
    return Phrase(template, facts)


def term(identifier: str, title: object) -> Phrase:
    """Return a key, a field or a code, which pages show by its title."""
    return Phrase("{identifier}", {"identifier": identifier, "title": title}, "{title}")


def count(number: int, one: str, many: str, /, **facts: object) -> Phrase:
    """Return a phrase in the singular or the plural. The number is its fact `n`."""
    return Phrase(one if number == 1 else many, {"n": number, _FORMS: (one, many), **facts})


def without_counts(phrase: Phrase) -> str:
    """Return what phrases share if they differ only in their counts and their `examples`."""
    facts = {name: fact for name, fact in phrase.facts.items() if not _varies(name, fact)}
    return repr((facts.pop(_FORMS, phrase.template), facts))


def added_up(phrases: Sequence[Phrase]) -> Phrase:
    """Return one phrase for several that are the same `without_counts`."""
    template = phrases[0].template
    facts: dict[str, Any] = dict(phrases[0].facts)
    for other in phrases[1:]:
        for name, fact in other.facts.items():
            if _varies(name, fact):
                facts[name] = "" if name == "examples" else facts[name] + fact
    if _FORMS in facts:
        one, many = facts[_FORMS]
        template = one if facts["n"] == 1 else many
    return Phrase(template, facts, phrases[0].plain)


def _varies(name: str, fact: object) -> bool:
    return name == "examples" or isinstance(fact, int | Counter)


def joined(parts: Iterable[object], separator: str = " ") -> Phrase:
    """Return one phrase made of several phrases or facts."""
    listed = list(parts)
    template, names = _joining(len(listed), separator)
    return Phrase(template, dict(zip(names, listed, strict=True)))


@lru_cache(maxsize=256)
def _joining(parts: int, separator: str) -> tuple[str, list[str]]:
    """Return the template that joins so many parts, and the names that it gives them."""
    names = [f"p{number}" for number in range(parts)]
    return separator.join(f"{{{name}}}" for name in names), names


def quoted(text: str, limit: int = 60) -> str:
    """Quote a cell for a message, cut so that one huge cell cannot flood a report."""
    return f'"{shortened(text, limit)}"'


def shortened(text: str, limit: int) -> str:
    """Return a text, cut to a length and marked if it is longer."""
    return text if len(text) <= limit else f"{text[:limit]}…"


class Language(StrEnum):
    """A language of the reports."""

    ENGLISH = "en"
    GERMAN = "de"

    def word(self, phrase: Phrase, plainly: bool = False) -> str:
        """Return a phrase as text in this language, for the command line or `plainly` for pages."""
        english = (plainly and phrase.plain) or phrase.template
        facts = dict(phrase.facts)
        for name, fact in facts.items():
            if type(fact) is not str:  # Most facts are, and a long list has very many.
                facts[name] = self.show(fact, plainly)
        return translations(self).get(english, english).format_map(facts)

    def show(self, fact: object, plainly: bool = False) -> str:
        """Return a fact as text, with numbers and dates as this language writes them."""
        if isinstance(fact, str):
            return fact.plain if plainly and isinstance(fact, Worded) else fact
        if isinstance(fact, Phrase):
            return self.word(fact, plainly)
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
    """Return a language's templates by their English ones."""
    if language is Language.ENGLISH:
        return {}
    import polib

    catalogue = Path(__file__).parent.parent / "locale" / f"{language}.po"
    entries = polib.pofile(catalogue.read_text(encoding="utf-8")).translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}
