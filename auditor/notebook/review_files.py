"""Read the review notes that staff have written into reports."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import joined, say
from auditor.base.vocabulary import DateOrder
from auditor.logs.cells.flaws import Flaw, explain
from auditor.logs.cells.text import squash, trim
from auditor.logs.cells.times import Has, iso, read_time
from auditor.logs.files.sources import LogFile, open_source
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.results.report import REVIEW_COLUMNS, ReviewFile

ENDINGS = (".csv", ".txt", ".tsv", ".xlsx", ".xls", ".ods")
_COLUMNS = {name: name for name in ("id", *REVIEW_COLUMNS)} | {
    "begruendung": "reason",
    "grund": "reason",
    "pruefer": "reviewer",
    "datum": "date",
}
_OF_PAYMENTS = {"amount": "amount", "betrag": "amount", "receipt": "receipt", "beleg": "receipt"}
_FURTHER_COLUMNS = _OF_PAYMENTS | {
    "gamingday": "gaming_day",
    "spieltag": "gaming_day",
    "lastnote": "last_note",
    "letztervermerk": "last_note",
}
_NUMBER = re.compile(r"[0-9]{1,18}")
# A CSV report puts this apostrophe before text that a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"(?:^|(?<=[;,\n\t]))'(?=[\s\"]*[=+\-@])")


class NoteRow(NamedTuple):
    """A row that someone has written in, before it is validated."""

    file: str
    line: int
    id: str
    status: str
    reason: str
    reviewer: str
    date: str
    about: Callable[[], dict[int, str]]
    """Returns the row's other cells by position. It is lazy, since they are seldom needed."""
    gaming_day: str
    payment: tuple[str, str] | None
    """The amount and the receipt, if the sheet has a column for either."""
    last_note: int
    """The number of its case's last note when the row was made, or 0 if that is unknown."""

    @property
    def has_amount(self) -> bool:
        """Whether the row states a sum that was repaid."""
        return bool(self.payment and trim(self.payment[0]))


class Reviews(NamedTuple):
    """The review files that were read, and all their filled-in rows."""

    files: list[ReviewFile]
    rows: list[NoteRow]


def read_review_files(names: Sequence[str]) -> Reviews:
    """Return the review files among these files and folders, and all their filled-in rows."""
    files, rows = [], []
    for name in dict.fromkeys(each for given in names for each in _files(given)):
        try:
            sha256, own, _ = read_note_rows(name)
            if own is None and name in names:
                raise AuditError(
                    say("A review file needs the columns id, status, reason and reviewer.")
                )
        except AuditError as error:
            raise AuditError(joined([f"{name}:", reason(error)])) from error
        if own is not None:
            files.append(ReviewFile(file=name, sha256=sha256, notes=len(own)))
            rows += own
    return Reviews(files, rows)


def _files(given: str) -> list[str]:
    if not Path(given).is_dir():
        return [given]
    files = (path for path in sorted(Path(given).rglob("*")) if path.suffix.lower() in ENDINGS)
    return [str(path) for path in files if not path.name.startswith(("~$", "."))]


class FilledIn(NamedTuple):
    """A file's checksum, its rows with notes, and the width of its widest review sheet."""

    sha256: str
    rows: list[NoteRow] | None
    """None if the file is not a review file."""
    columns: int
    """Those for payments are not counted, since earlier reports lack them."""


def read_note_rows(name: str) -> FilledIn:
    """Read the filled-in rows of every sheet that has the columns `id` and `status`."""
    with open_source(LogFile(name), ReadOptions(), _count_columns) as opened:
        sheets = [
            (
                sum(squash(title) not in _OF_PAYMENTS for title in s.header),
                list(_note_rows(name, s)),
            )
            for s in opened.sheets()
            if _count_columns(s.header)
        ]
    rows = [row for _, own in sheets for row in own] if sheets else None
    return FilledIn(opened.sha256 or "", rows, max((width for width, _ in sheets), default=0))


def _count_columns(header: Sequence[str]) -> int:
    named = {_COLUMNS.get(squash(title[:100])) for title in header} - {None}
    return len(named) if {"id", "status"} <= named else 0


def _note_rows(name: str, sheet: Sheet) -> Iterator[NoteRow]:
    positions = {
        (_COLUMNS | _FURTHER_COLUMNS).get(squash(title)): str(position)
        for position, title in reversed(list(enumerate(sheet.header)))
    }
    if not {"reason", "reviewer"} <= positions.keys():
        raise AuditError(say("A review file needs the columns id, status, reason and reviewer."))
    others = [
        position
        for position, title in enumerate(sheet.header)
        if squash(title) not in _COLUMNS | _OF_PAYMENTS
    ]
    has_payments = bool({"amount", "receipt"} & positions.keys())
    for block in sheet.blocks:
        row = pc.index(block["flaw"], pa.scalar(Flaw.OVERLONG, pa.int8())).as_py()
        if row >= 0:
            why = explain(Flaw.OVERLONG, sheet.header[-1], block["flaw_cell"][row].as_py())
            raise AuditError(joined([say("(line {line})", line=str(block["line"][row])), why]))
        columns = (
            block[positions[key]].to_pylist() if key in positions else [""] * block.num_rows
            for key in ("id", "gaming_day", "last_note", "amount", "receipt", *REVIEW_COLUMNS)
        )
        for row, cells in enumerate(zip(*columns, strict=True)):
            id, day, last, amount, receipt, *written = cells
            if any(map(trim, (amount, receipt, *written))) and squash(id) != "id":
                status, grounds, reviewer, date = map(_as_typed, written)
                about = partial(_cells, block, row, others)
                line = block["line"][row].as_py()
                # An amount keeps the mark that tells a typed number from text.
                payment = (amount, _as_typed(receipt)) if has_payments else None
                note = trim(id), status, grounds, reviewer, date
                last_note = int(last) if _NUMBER.fullmatch(last) else 0
                yield NoteRow(name, line, *note, about, trim(day), payment, last_note)


def _cells(block: pa.RecordBatch, row: int, positions: Sequence[int]) -> dict[int, str]:
    return {position: _as_typed(block[str(position)][row].as_py()) for position in positions}


def _as_typed(cell: str) -> str:
    return _FORMULA_GUARD.sub("", trim(cell))


def days_meant(date: str) -> set[str]:
    """Return the days that a typed date may mean, in ISO 8601. With slashes there may be two."""
    orders = list(DateOrder) if "/" in date else [DateOrder.DAY_FIRST]
    days = (read_time(date, order) for order in orders)
    return {str(iso(day._replace(has=Has.DATE))) for day in days if day.has & Has.DATE}
