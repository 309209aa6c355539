"""Keep the gaps in round numbers that runs have found, until a log fills them."""

from collections.abc import Mapping, Sequence
from typing import Any

from auditor.base.phrases import from_json
from auditor.book.entries import Entry
from auditor.book.file_results import FileResult, result_of
from auditor.book.findings import (
    CaseChanges,
    Findings,
    StoredFinding,
    add_findings,
    standing_in,
    standing_on,
    supersede,
)
from auditor.book.registers import (
    Register,
    days_near,
    number_in,
    plain_table,
    registers_on,
    round_of,
)
from auditor.book.store import Book
from auditor.book.stored_audits import audit_stored
from auditor.pipeline.days import Registered
from auditor.results.codes import Code

_MISSING = "missing"
"""Under this key a stored gap has the first and the last number that are missing."""


def store_gaps(
    book: Book, run: int, files: Sequence[tuple[Entry, FileResult]], replaced: Sequence[Entry]
) -> CaseChanges:
    """Store the gaps that a run has found, and supersede those that are filled or replaced."""
    orphans = _only_gaps(standing_in(book, (each.number for each in replaced)))
    days = days_near({day for _, result in files for day in result.days})
    standing = {each.key: each for each in _only_gaps(standing_on(book, days))}
    gone, opened = {each.key for each in orphans}, set()
    kept = standing.keys() - gone
    found = [(entry.number, result.gaps) for entry, result in files]
    for entry, gaps in found + _found_again(book, orphans, [entry for entry, _ in files]):
        new = {key: _with_its_numbers(gap) for key, gap in gaps.items() if key not in kept}
        new = {key: gap for key, gap in new.items() if not _is_filled(book, key[0], entry, gap)}
        opened |= add_findings(book, run, entry, new)
        gone -= new.keys()
    for each in map(standing.__getitem__, kept):
        if _is_filled(book, each.day, each.entry, each.finding):
            gone.add(each.key)
    supersede(book, run, gone)
    return CaseChanges(opened, gone)


def _only_gaps(findings: list[StoredFinding]) -> list[StoredFinding]:
    return [each for each in findings if each.code == Code.ROUND_GAP]


def _with_its_numbers(gap: dict[str, Any]) -> dict[str, Any]:
    facts = from_json(gap["message"]).facts
    return gap | {_MISSING: [int(facts["first"]), int(facts["last"])]}


def _found_again(
    book: Book, orphans: Sequence[StoredFinding], entries: Sequence[Entry]
) -> list[tuple[int, Findings]]:
    """Return the gaps of replaced entries that the new ones have too, even without --check-gaps."""
    if not orphans:
        return []
    rounds = {each.finding.get("round") for each in orphans}
    audited = audit_stored(book, (each.number for each in entries), check_gaps=True)
    return [
        (
            entry.number,
            {key: gap for key, gap in result_of(file).gaps.items() if gap["round"] in rounds},
        )
        for entry, file in zip(*audited, strict=True)
    ]


def _is_filled(book: Book, day: str, entry: int, gap: Mapping[str, Any]) -> bool:
    """Return whether other logs hold all the rounds that are missing in a gap."""
    (first, last), after = gap[_MISSING], round_of(day, gap)
    registers = registers_on(book, days_near([day]))
    own = _at_table(registers.pop(entry, Register([])), after)
    others = [each for register in registers.values() for each in _at_table(register, after)]
    # Numbers may start again with each shoe, so a round fills a gap only at the gap's own time.
    ends = after.seconds
    times_before = (each.seconds for each in own + others if number_in(each.round) == first - 1)
    begins = max((time for time in times_before if time and ends and time <= ends), default=None)
    own_numbers = {number_in(each.round) for each in own}
    filled = set()
    for each in others:
        number = number_in(each.round)
        if number is None or not first <= number <= last:
            continue
        if begins and ends and each.seconds:
            fills = begins <= each.seconds <= ends
        else:
            fills = each.day == day and number not in own_numbers
        if fills:
            filled.add(number)
    return bool(len(filled) == last - first + 1)


def _at_table(register: Register, round: Registered) -> list[Registered]:
    return register.by_table.get(plain_table(round.table), [])
