"""Read what staff have written against findings from the reports that they filled in."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError, nearest, reason, with_guess
from auditor.base.phrases import joined, quoted, say
from auditor.logs.cells.conventions import DateOrder
from auditor.logs.cells.flaws import Flaw, explain
from auditor.logs.cells.text import squash, trim
from auditor.logs.cells.times import Has, iso, read_time
from auditor.logs.files.sources import LogFile, open_source
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Sheet
from auditor.results.report import REVIEW_COLUMNS, Note, ReviewFile, ReviewStatus

ENDINGS = (".csv", ".txt", ".tsv", ".xlsx", ".xls", ".ods")
_COLUMNS = {name: name for name in ("id", *REVIEW_COLUMNS)} | {
    "begruendung": "reason",
    "grund": "reason",
    "pruefer": "reviewer",
    "datum": "date",
}
_GERMAN_STATUSES = {
    "akzeptiert": ReviewStatus.ACCEPTED,
    "korrigiert": ReviewStatus.CORRECTED,
    "protokollfehler": ReviewStatus.LOG_ERROR,
}
_STATUSES = {squash(status): status for status in ReviewStatus} | _GERMAN_STATUSES
_STILL_OPEN = ("", "open", "offen")
# What a CSV report puts before text that a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"(?:^|(?<=[;,\n\t]))'(?=[\s\"]*[=+\-@])")


class Reviews(NamedTuple):
    files: list[ReviewFile]
    notes: list[Note]


class NoteRow(NamedTuple):
    """A row that someone has written in, as it stands."""

    file: str
    line: int
    id: str
    status: str
    reason: str
    reviewer: str
    date: str
    about: Callable[[], dict[int, str]]
    """The row's other cells, by their place. Few entries are ever asked for them."""


def load_reviews(names: Sequence[str]) -> Reviews:
    reviews = Reviews([], [])
    for name in dict.fromkeys(each for given in names for each in _files(given)):
        try:
            sha256, entries, _ = read_entries(name)
            if entries is None and name in names:
                raise AuditError(
                    say("A review file needs the columns id, status, reason and reviewer.")
                )
        except AuditError as error:
            raise AuditError(joined([f"{name}:", reason(error)])) from error
        if entries is not None:
            reviews.files.append(ReviewFile(file=name, sha256=sha256, notes=len(entries)))
            reviews.notes.extend(map(note_of, entries))
    return reviews


def _files(given: str) -> list[str]:
    if not Path(given).is_dir():
        return [given]
    files = (path for path in sorted(Path(given).rglob("*")) if path.suffix.lower() in ENDINGS)
    return [str(path) for path in files if not path.name.startswith(("~$", "."))]


class Written(NamedTuple):
    sha256: str
    entries: list[NoteRow] | None
    """None if it is no review file."""
    columns: int


def read_entries(name: str) -> Written:
    with open_source(LogFile(name), ReadOptions(), _count_columns) as opened:
        sheets = [
            (len(s.header), list(_entries(name, s)))
            for s in opened.sheets()
            if _count_columns(s.header)
        ]
    entries = [entry for _, own in sheets for entry in own] if sheets else None
    return Written(opened.sha256 or "", entries, max((width for width, _ in sheets), default=0))


def _count_columns(header: Sequence[str]) -> int:
    named = {_COLUMNS.get(squash(title[:100])) for title in header} - {None}
    return len(named) if {"id", "status"} <= named else 0


def _entries(name: str, sheet: Sheet) -> Iterator[NoteRow]:
    places = {
        _COLUMNS.get(squash(title)): str(at)
        for at, title in reversed(list(enumerate(sheet.header)))
    }
    if not {"reason", "reviewer"} <= places.keys():
        raise AuditError(say("A review file needs the columns id, status, reason and reviewer."))
    others = [at for at, title in enumerate(sheet.header) if squash(title) not in _COLUMNS]
    for block in sheet.blocks:
        if (at := pc.index(block["flaw"], pa.scalar(Flaw.OVERLONG, pa.int8())).as_py()) >= 0:
            why = explain(Flaw.OVERLONG, sheet.header[-1], block["flaw_cell"][at].as_py())
            raise AuditError(joined([say("(line {line})", line=str(block["line"][at])), why]))
        columns = (
            block[places[key]].to_pylist() if key in places else [""] * block.num_rows
            for key in ("id", *REVIEW_COLUMNS)
        )
        for row, (id, *written) in enumerate(zip(*columns, strict=True)):
            if any(map(trim, written)) and squash(id) != "id":
                status, grounds, reviewer, date = map(_as_typed, written)
                about = partial(_cells, block, row, others)
                line = block["line"][row].as_py()
                yield NoteRow(name, line, trim(id), status, grounds, reviewer, date, about)


def _cells(block: pa.RecordBatch, row: int, places: Sequence[int]) -> dict[int, str]:
    return {at: _as_typed(block[str(at)][row].as_py()) for at in places}


def _as_typed(cell: str) -> str:
    return _FORMULA_GUARD.sub("", trim(cell))


def note_of(entry: NoteRow) -> Note:
    where, word = f"{entry.file}:{entry.line}", squash(entry.status)
    if word not in _STATUSES and word not in _STILL_OPEN:
        raise AuditError(
            with_guess(
                say(
                    "{where}: the status {status} is none of accepted, corrected and log-error.",
                    where=where,
                    status=quoted(entry.status),
                ),
                nearest(entry.status, [*map(str, ReviewStatus), *_GERMAN_STATUSES]),
                say("Leave it empty to keep the finding open."),
            )
        )
    needed = ("id", "reason", "reviewer") if word in _STATUSES else ("id",)
    if missing := [column for column in needed if not getattr(entry, column)]:
        raise AuditError(
            say(
                "{where}: the entry has no {missing}. Fill that in, or empty its status.",
                where=where,
                missing=", ".join(missing),
            )
        )
    days = days_meant(entry.date)
    return Note(
        id=entry.id,
        file=entry.file,
        line=entry.line,
        status=_STATUSES.get(word),
        reason=entry.reason or None,
        reviewer=entry.reviewer or None,
        date=min(days) if len(days) == 1 else entry.date or None,
    )


def days_meant(date: str) -> set[str]:
    """Return the days that a typed date may mean, in ISO 8601. With slashes there may be two."""
    orders = list(DateOrder) if "/" in date else [DateOrder.DAY_FIRST]
    days = (read_time(date, order) for order in orders)
    return {str(iso(day._replace(has=Has.DATE))) for day in days if day.has & Has.DATE}
