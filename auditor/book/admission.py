"""Decide whether a file is new to a casebook, is there already, or needs `--supersede`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.book.entries import Entry, entries_numbered, entries_of_file
from auditor.book.file_results import FileResult
from auditor.book.registers import Register, registers_near
from auditor.book.store import Book
from auditor.book.terms import Terms
from auditor.pipeline.days import Registered


class Admission(NamedTuple):
    """This says what recording a file would do."""

    recorded_as: Entry | None
    """The book holds the file already as this entry, and there is nothing to add."""
    rounds_held: int
    """So many of the file's rounds are in the book already."""
    replaces: Sequence[Entry] = ()
    supersedes: bool = False
    on_another_clock: Sequence[Entry] = ()
    """Unless these entries are replaced too, their copies of the rounds would not be recognised."""
    other_days: Sequence[str] = ()
    """The same file has been recorded with `--day` for these other days."""


def admit(
    book: Book, name: str, sha256: str, terms: Terms, found: FileResult, supersede: bool
) -> Admission:
    """Return how a file enters the book. Refuse other terms for rounds that it holds already."""
    same_file = entries_of_file(book, sha256)
    twins = [each for each in same_file if _is_of_the_same_days(book, each, terms, found)]
    holders = dict(_holders(book, found.register))
    held = sum(map(len, holders.values()))
    entries = entries_numbered(book, holders)
    other_reading = [each for each in twins if not terms.reads_same_cells_as(each.terms)]
    other_reading += [each for each in entries if not terms.reads_like(each.terms)]
    other_rules = [
        each for each in entries if _rules_differ(terms, each.terms, holders[each.number])
    ]
    if not supersede:
        if other_reading or other_rules:
            raise AuditError(_refusal(name, other_reading, other_rules))
        recorded = next((each for each in twins if _includes(each.terms, terms)), None)
        days = [str(each.terms.day) for each in same_file if each not in twins and each.terms.day]
        return Admission(recorded, held, other_days=days)
    replaces = [each for each in same_file if _includes(terms, each.terms)]
    other_clock = [each for each in other_reading if each.terms.timezone != terms.timezone]
    supersedes = bool(replaces or other_reading or other_rules)
    return Admission(None, held, replaces, supersedes, on_another_clock=other_clock)


def on_another_clock(name: str, earlier: Entry) -> Phrase:
    """Return why a file cannot supersede a copy of its rounds that stays on another clock."""
    return say(
        "{file} shares rounds with {other}, which was recorded under another --timezone. "
        "Supersede both files in one run.",
        file=name,
        other=earlier.name,
    )


def _is_of_the_same_days(book: Book, entry: Entry, terms: Terms, found: FileResult) -> bool:
    if entry.terms.day == terms.day:
        return True
    days = book.rows("SELECT day FROM registers WHERE entry = ?", entry.number)
    return any(day in found.days for (day,) in days)


def _includes(one: Terms, other: Terms) -> bool:
    """Return whether one reading of a file takes in all the sheets of another."""
    return {each.sheet for each in other.read_as} <= {each.sheet for each in one.read_as}


def _holders(book: Book, register: Register) -> Iterator[tuple[int, list[Registered]]]:
    """Yield the entries under whose terms some of a file's rounds count, with those rounds."""
    near, left = registers_near(book, register), register.rounds
    for entry in entries_numbered(book, near):
        if held := [each for each in left if near[entry.number].copy_of(each)]:
            yield entry.number, held
            left = list(set(left).difference(held))


def _rules_differ(one: Terms, other: Terms, rounds: list[Registered]) -> bool:
    places = {(each.day, each.table) for each in rounds}
    return one.rules != other.rules and any(
        one.rules_on(*each) != other.rules_on(*each) for each in places
    )


def _refusal(name: str, other_reading: list[Entry], other_rules: list[Entry]) -> Phrase:
    earlier = (other_reading or other_rules)[0]
    how = (
        say("read with another mapping or other flags")
        if other_reading
        else say("under other rules ({rules})", rules=earlier.terms.rules_name)
    )
    return say(
        "{file}: the casebook holds rounds of this log already, from {other}, {how}. Nothing was "
        'recorded. Check it in the same way, or correct the book with --supersede "REASON".',
        file=name,
        other=earlier.name,
        how=how,
    )
