"""Store findings, and mark as superseded those that are gone. None is ever deleted."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from auditor.book.store import Book

CaseKey = tuple[str, str]
"""A case is known by its gaming day and its id."""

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


def findings_where(book: Book, condition: str, *values: object) -> list[StoredFinding]:
    """Return the rows that meet a condition in SQL. A case's latest row comes last."""
    columns = ", ".join(StoredFinding._fields)
    rows = book.rows(f"SELECT {columns} FROM findings WHERE {condition} ORDER BY run", *values)
    return [StoredFinding(*row) for row in rows]


def cases_on(book: Book, days: Iterable[str]) -> dict[CaseKey, StoredFinding]:
    """Return the latest row of each case of some gaming days."""
    return {row.key: row for day in sorted(days) for row in findings_where(book, "day = ?", day)}


def standing_on(book: Book, days: Iterable[str]) -> list[StoredFinding]:
    """Return the findings of some gaming days that are not superseded."""
    return [row for row in cases_on(book, days).values() if not row.superseded_by]


def store_finding(book: Book, run: int, entry: int, finding: dict[str, Any]) -> bool:
    """Add a finding, or bring it up to date if it stands. Return whether it is new."""
    key = finding["gaming_day"], finding["id"]
    record = json.dumps({name: value for name, value in finding.items() if value is not None})
    update = f"UPDATE findings SET entry = ?, record = ? {_OF_A_STANDING_CASE}"
    book.rows(update, entry, record, *key)
    if is_new := not book.rows("SELECT changes()")[0][0]:
        row = StoredFinding(*key, entry, run, None, finding["code"], record)
        book.insert("findings", [row._asdict()])
    return is_new


def supersede(book: Book, run: int, cases: Iterable[CaseKey]) -> None:
    """Note that some findings are gone with this run."""
    for key in cases:
        book.rows(f"UPDATE findings SET superseded_by = ? {_OF_A_STANDING_CASE}", run, *key)
