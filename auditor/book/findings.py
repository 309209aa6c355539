"""Store findings, and mark as superseded those that are gone. None is ever deleted."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from auditor.book.store import Book
from auditor.results.codes import Code

CaseKey = tuple[str, str]
"""A case is known by its gaming day and its id."""

Findings = dict[CaseKey, dict[str, Any]]

_OF_A_STANDING_CASE = "WHERE day = ? AND id = ? AND superseded_by IS NULL"


class StoredFinding(NamedTuple):
    """This is a row of the table of findings."""

    day: str
    id: str
    entry: int
    run: int
    superseded_by: int | None
    code: str
    record: str

    @property
    def key(self) -> CaseKey:
        """The finding's case."""
        return self.day, self.id

    @property
    def finding(self) -> dict[str, Any]:
        """The finding itself, without the columns that are empty."""
        return dict(json.loads(self.record))


class CaseChanges(NamedTuple):
    """A run has opened these cases, and has superseded those."""

    opened: set[CaseKey]
    superseded: set[CaseKey]


def findings_where(book: Book, condition: str, *values: object) -> list[StoredFinding]:
    """Return the rows that meet a condition in SQL. A case's latest row comes last."""
    columns = ", ".join(StoredFinding._fields)
    rows = book.rows(f"SELECT {columns} FROM findings WHERE {condition} ORDER BY run", *values)
    return [StoredFinding(*row) for row in rows]


def standing_on(book: Book, days: Iterable[str]) -> list[StoredFinding]:
    """Return the findings of some gaming days that are not superseded."""
    condition = "day = ? AND superseded_by IS NULL"
    return [each for day in sorted(days) for each in findings_where(book, condition, day)]


def standing_in(book: Book, entries: Iterable[int]) -> list[StoredFinding]:
    """Return the findings of some entries that are not superseded."""
    condition = "entry = ? AND superseded_by IS NULL"
    return [each for entry in entries for each in findings_where(book, condition, entry)]


def store_findings(book: Book, run: int, by_entry: Mapping[int, Findings]) -> CaseChanges:
    """Store the findings of some entries, and supersede those that they no longer have.

    Gaps are left alone, since auditing a file again does not look for them.
    """
    gone = {each.key for each in standing_in(book, by_entry) if each.code != Code.ROUND_GAP}
    opened = set()
    for entry, findings in by_entry.items():
        opened |= add_findings(book, run, entry, findings)
        gone -= findings.keys()
    supersede(book, run, gone)
    return CaseChanges(opened, gone)


def add_findings(book: Book, run: int, entry: int, findings: Findings) -> set[CaseKey]:
    """Store or update some findings of an entry, and return those that did not stand before."""
    standing = {each.key for each in standing_on(book, {day for day, _ in findings})}
    new_rows = []
    for (day, id), finding in findings.items():
        record = json.dumps({name: value for name, value in finding.items() if value is not None})
        if (day, id) in standing:
            book.rows(
                f"UPDATE findings SET entry = ?, record = ? {_OF_A_STANDING_CASE}",
                entry,
                record,
                day,
                id,
            )
        else:
            new_rows.append(StoredFinding(day, id, entry, run, None, finding["code"], record))
    book.insert("findings", (row._asdict() for row in new_rows))
    return {row.key for row in new_rows}


def supersede(book: Book, run: int, cases: Iterable[CaseKey]) -> None:
    """Note that some findings are gone with this run."""
    for key in cases:
        book.rows(f"UPDATE findings SET superseded_by = ? {_OF_A_STANDING_CASE}", run, *key)
