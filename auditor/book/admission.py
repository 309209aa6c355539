"""Decide whether a file is new to a casebook, is there already, or needs `--supersede`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.book.entries import Entry, entries_numbered, entries_of_file
from auditor.book.file_results import FileResult
from auditor.book.neighbours import as_named_by, may_be_copies
from auditor.book.registers import Register, registers_near
from auditor.book.runs import runs_by_number
from auditor.book.store import Book
from auditor.book.stored_logs import Beginning, beginning_of
from auditor.book.terms import Terms
from auditor.logs.files.sources import LogFile
from auditor.pipeline.days import Registered
from auditor.version import VERSION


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
    cut_off: Sequence[Entry] = ()
    """These stored logs are the beginning of the file, and end in the middle of a line."""


def admit(
    book: Book, source: LogFile, sha256: str, terms: Terms, found: FileResult, supersede: bool
) -> Admission:
    """Return how a file enters the book. Refuse other terms for rounds that it holds already."""
    same_file = entries_of_file(book, sha256)
    twins = [each for each in same_file if _is_of_the_same_days(book, each, terms, found)]
    shared = _shared_rounds(book, found.register)
    holders = dict(_holders(book, shared))
    held = sum(map(len, holders.values()))
    entries = entries_numbered(book, holders)
    other_reading = [each for each in twins if not terms.reads_same_cells_as(each.terms)]
    other_reading += [each for each in entries if not terms.reads_like(each.terms)]
    other_rules = [
        each for each in entries if _rules_differ(terms, each.terms, holders[each.number])
    ]
    beginnings = _beginnings(book, source, sha256, entries_numbered(book, shared))
    if not supersede:
        if other_reading or other_rules:
            raise AuditError(_refusal(source.name, other_reading, other_rules))
        recorded = next((each for each in twins if _includes(each.terms, terms)), None)
        days = [str(each.terms.day) for each in same_file if each not in twins and each.terms.day]
        cut_off = [each.entry for each in beginnings if each.ends_in_a_line]
        return Admission(recorded, held, other_days=days, cut_off=cut_off)
    if not (other_reading or other_rules or beginnings) and (
        twin := _up_to_date(book, twins, terms)
    ):
        if all(each in twins for each in same_file):
            return Admission(twin, held)
        # All is right on the named day, so what is corrected can only be the file's other days.
        twins = same_file
    # Otherwise a file that the book holds for the named day is corrected there alone.
    replaces = [each for each in twins or same_file if _includes(terms, each.terms)]
    replaces += [each.entry for each in beginnings]
    other_clock = [each for each in other_reading if each.terms.timezone != terms.timezone]
    supersedes = bool(replaces or other_reading or other_rules)
    return Admission(None, held, replaces, supersedes, on_another_clock=other_clock)


def _beginnings(book: Book, source: LogFile, sha256: str, entries: list[Entry]) -> list[Beginning]:
    others = (each for each in entries if each.sha256 != sha256)
    return list(filter(None, (beginning_of(source, book.folder, each) for each in others)))


def _up_to_date(book: Book, twins: list[Entry], terms: Terms) -> Entry | None:
    """Return the entry, if there is one, that this version recorded under just these terms."""
    runs = runs_by_number(book)
    for each in twins:
        same_terms = each.terms.model_copy(update={"rules_name": terms.rules_name}) == terms
        if same_terms and runs[each.run].version == VERSION:
            return each
    return None


def on_another_clock(name: str, earlier: Entry) -> Phrase:
    """Return why a file cannot supersede a copy of its rounds that stays on another clock."""
    return say(
        "{file} shares rounds with {other}, which was recorded in another time zone. "
        "Give the same --timezone, or supersede both files in one run.",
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


def _shared_rounds(book: Book, register: Register) -> dict[int, set[Registered]]:
    """Return by entry the rounds of a file that it holds too, under whatever names."""
    shared = {}
    for number, other in registers_near(book, register).items():
        renamed = as_named_by(register, other)
        names = zip(register.rounds, renamed.rounds, strict=True)
        held = {each for each, name in names if other.copy_of(name)}
        if held and may_be_copies(renamed, other):
            shared[number] = held
    return shared


def _holders(
    book: Book, shared: dict[int, set[Registered]]
) -> Iterator[tuple[int, set[Registered]]]:
    """Yield the entries under whose terms some of a file's rounds count, with those rounds."""
    taken: set[Registered] = set()
    for entry in entries_numbered(book, shared):
        if held := shared[entry.number] - taken:
            yield entry.number, held
            taken |= held


def _rules_differ(one: Terms, other: Terms, rounds: set[Registered]) -> bool:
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
