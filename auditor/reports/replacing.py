"""Look into a file before a report replaces it, so that nothing in it is lost.

Only a report of our own is replaced, and only if nothing was typed outside its yellow columns. Its
review notes and the earlier checksums of its logs pass into the new report.
"""

import csv
import hashlib
import html
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain, groupby
from pathlib import Path
from typing import IO

import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, count, say
from auditor.logs.files.own_reports import (
    CASES_SHEETS,
    FINDINGS_SHEETS,
    SHEETS_OF_A_CASEBOOK,
    is_own_report,
)
from auditor.logs.formats.text_files import detect_encoding
from auditor.notebook.review_files import NoteRow, read_note_rows
from auditor.notebook.reviewing import current_ids, note_of
from auditor.reports import grid
from auditor.results.audit import Audit, LeftOver
from auditor.results.casebook import CaseStatus
from auditor.results.report import ChangedLog

DIGEST = "bj-audit summary"
"""Each workbook property whose name begins so holds the digest of a sheet as it was written."""

Rows = Sequence[Sequence[object]]
IsKept = Callable[[NoteRow], bool]
"""Whether a row's note is safe elsewhere, as in a casebook."""

# The columns that we write, counted as `read_note_rows` does: without those of a payment.
_COLUMNS_OF_CSV = len([*grid.COLUMNS, "sha256", "evidence"])
_COLUMNS_OF_SHEETS = {
    **dict.fromkeys(FINDINGS_SHEETS, len(grid.COLUMNS)),
    **dict.fromkeys(CASES_SHEETS, len(grid.CASE_COLUMNS) - len(grid.PAYMENT)),
}
_EVIDENCE, _LAST_OF_EVIDENCE = say("Evidence"), say("Gaming days")
# By its title, each table's number of headings, and the least and the most cells in a row.
_SHAPES = {
    say("Sums"): (4, 2, 4), say("Findings by code"): (6, 2, 6), say("Lead"): (7, 2, 8),
    say("By dealer"): (9, 2, 9), say("By table"): (9, 2, 9), say("By shift"): (9, 2, 9),
    say("By gaming day"): (9, 2, 9), say("Are these the right rules?"): (1, 1, 1),
    say("Leads for a video review"): (1, 1, 1), say("Not checked"): (1, 1, 1),
    say("Notes"): (1, 1, 1), say("Read"): (1, 1, 1), say("Query"): (1, 1, 1),
    _EVIDENCE: (1, 2, 2), say("Still owed to"): (4, 4, 4),
}  # fmt: skip

_SHA256 = r"SHA-256 ([0-9a-f]{64})"
_IN_JSON = r'"file":\s*("(?:[^"\\]|\\.)*"),\s*"sha256":\s*"([0-9a-f]{64})"'
_IN_MARKUP = rf'<(?:dt>|property name=")([^<"]*)(?:</dt>\s*<dd>|" value=")[^<"]*{_SHA256}'
_LONGEST_HEAD = 50_000_000  # Characters of JSON to search. The findings come last.


def refuse_to_lose(path: Path, is_kept: IsKept, of_a_book: bool = False) -> None:
    """Refuse to replace a file that holds a note which is not kept, or more than a report."""
    _refuse_for(path, [row for row in _notes_in(path, of_a_book) if not is_kept(row)])


def notes_left_over(path: Path, audit: Audit, is_kept: IsKept) -> list[LeftOver]:
    """Return the file's notes on findings that the audit lacks. Refuse if any would be lost."""
    rows = [row for row in _notes_in(path) if not is_kept(row)]
    if not rows:
        return []
    now = current_ids(audit.findings)
    notes = [note_of(row, now.get(row.id)) for row in rows]
    noted = audit.findings.filter(pc.field("id").isin([note.id for note in notes]))
    carried = set(map(_as_noted, grid.rows(noted, audit)))
    ids = set(noted["id"].to_pylist())
    lost, left_over = [], []
    for row, note in zip(rows, notes, strict=True):
        if _as_noted(note.model_dump()) in carried:
            continue
        # A left-over row is copied unchanged and may name people, so aliases rule that out.
        if note.id in ids or audit.head.pseudonymised:
            lost.append(row)
        else:
            about = [text for at, text in row.about().items() if text and at < len(grid.COLUMNS)]
            left_over.append(LeftOver(note, about))
    _refuse_for(path, lost)
    return left_over


def _as_noted(row: Mapping[str, object]) -> tuple[object, ...]:
    status = None if row["status"] == CaseStatus.OPEN else row["status"]
    return status, *(row[key] for key in ("id", *grid.TO_FILL_IN) if key != "status")


def _refuse_for(path: Path, lost: list[NoteRow]) -> None:
    if lost:
        raise AuditError(
            count(
                len(lost),
                "{file} holds a review note on line {line} that a new report would lose. Give the "
                "report another name, and pass this file with --reviewed.",
                "{file} holds {n} review notes that a new report would lose, the first on line "
                "{line}. Give the report another name, and pass this file with --reviewed.",
                file=path,
                line=str(lost[0].line),
            )
        )


def _notes_in(path: Path, of_a_book: bool = False) -> list[NoteRow]:
    """Return the notes in a file about to be replaced. Refuse if it holds more than a report."""
    # Nobody types into a page or into JUnit, and no log is read from them.
    if path.suffix.lower() in (".html", ".xml") or not (path.is_file() and path.stat().st_size):
        return []
    if is_own_report(path):
        with suppress(AuditError, CalamineError):
            if (notes := _notes_of_report(path, of_a_book)) is not None:
                return notes
    raise AuditError(
        say(
            "{file} exists, and is a log or holds more than a report would. Give the report "
            "another name, or delete the file yourself.",
            file=path,
        )
    )


def _notes_of_report(path: Path, of_a_book: bool) -> list[NoteRow] | None:
    """Return the notes in a report of our own, or None if someone has added anything else."""
    if path.suffix.lower() in (".json", ".parquet"):
        return []
    written = _COLUMNS_OF_CSV
    if zipfile.is_zipfile(path):
        names = _workbook(path).sheet_names
        # A run's report and a casebook's hold different things, so neither replaces the other.
        if any(name in SHEETS_OF_A_CASEBOOK for name in names) != of_a_book or _was_typed_on(path):
            return None
        written = sum(_COLUMNS_OF_SHEETS.get(name, 0) for name in names)
    if not written:
        return []
    _, notes, columns = read_note_rows(str(path))
    return notes if columns <= written else None


def _was_typed_on(path: Path) -> bool:
    """Return whether a workbook has a comment, or was edited on a sheet that is not for notes."""
    with zipfile.ZipFile(path) as package:
        parts, properties = package.namelist(), "docProps/custom.xml"
        digests = package.read(properties).decode() if properties in parts else ""
    if any("comments" in part.lower() for part in parts):
        return True
    sheets = _sheets_to_read(path)
    if DIGEST in digests:
        return any(digest_of(rows) not in digests for rows in sheets)
    # Version 1.0 wrote no digest, and some programs drop it when they save.
    return not any(all(_is_in_shape(rows, each) for rows in sheets) for each in Language)


def _workbook(path: Path) -> CalamineWorkbook:
    with path.open("rb") as stream:
        return CalamineWorkbook.from_filelike(stream)


def _sheets_to_read(path: Path) -> list[Rows]:
    """Return the rows of each sheet that is not for notes."""
    book = _workbook(path)
    return [
        book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in book.sheet_names
        if name not in _COLUMNS_OF_SHEETS
    ]


def digest_of(rows: Rows) -> str:
    """Return a digest of a sheet's cells that does not change when a spreadsheet saves them."""
    contents = (_as_saved(cell) for row in rows for cell in row if cell is not None)
    return hashlib.sha256(" ".join(sorted(filter(None, contents))).encode()).hexdigest()


def _as_saved(cell: object) -> str:
    if isinstance(cell, str):
        # A workbook stores an underscore as _x005F_ where it could be read as starting an escape.
        return re.sub(r"_x005F|\s", "", cell)
    return f"{float(cell):.12g}" if isinstance(cell, Decimal | int | float) else "a date"


def _is_in_shape(rows: Rows, language: Language) -> bool:
    """Return whether a sheet holds only a verdict's sentences, and tables such as we write."""
    shapes = {language.word(title): shape for title, shape in _SHAPES.items()}
    blocks = [list(block) for filled, block in groupby(rows, lambda r: _width(r) > 0) if filled]
    if blocks and all(_width(row) == 1 and str(row[0]).endswith(".") for row in blocks[0]):
        del blocks[0]
    for heading, *body in blocks:
        headings, least, most = shapes.get(str(heading[0]), (0, 0, 0))
        fits = all(least <= _width(row) <= most and row[0] not in shapes for row in body)
        if heading[0] == language.word(_EVIDENCE):
            fits &= bool(body) and body[-1][0] == language.word(_LAST_OF_EVIDENCE)
        if not fits or _width(heading) != headings:
            return False
    return True


def _width(row: Sequence[object]) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell != ""), default=0)


def with_changed_logs(audit: Audit, reports: Iterable[Path]) -> Audit:
    """Return the audit, noting each log for which these reports give a different checksum."""
    inputs = {_same_file(each.file): each for each in audit.head.inputs if each.sha256}
    earlier = []
    for path in filter(Path.is_file, reports):
        # A damaged report can still be replaced.
        with suppress(OSError, ValueError, csv.Error, CalamineError):
            for name, sha256 in dict.fromkeys(_checksums_in(path)):
                if (now := inputs.get(_same_file(name))) and now.sha256 != sha256:
                    earlier.append((now.file, sha256))
    changed = [ChangedLog(file=file, sha256=sha256) for file, sha256 in dict.fromkeys(earlier)]
    return replace(audit, head=audit.head.model_copy(update={"changed_logs": changed}))


def _same_file(name: str) -> str:
    # A CSV report puts an apostrophe before a name that looks like a formula.
    return os.path.normcase(os.path.abspath(name.replace("'", "")))  # noqa: PTH100


def _checksums_in(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each file name and checksum in a report, including the earlier checksums it kept."""
    ending = path.suffix.lower()
    if ending == ".xlsx":
        for name, *cells in chain(*_sheets_to_read(path)):
            yield from ((str(name), found) for found in re.findall(_SHA256, str(cells)))
    elif ending != ".parquet":
        with path.open("rb") as stream:
            encoding = detect_encoding(stream)
        with path.open(encoding=encoding, errors="replace", newline="") as text:
            if ending == ".csv":
                yield from _checksums_in_csv(text)
            elif ending == ".json":
                found = re.findall(_IN_JSON, text.read(_LONGEST_HEAD))
                yield from ((json.loads(name), sha256) for name, sha256 in found)
            else:
                found = re.findall(_IN_MARKUP, text.read())
                yield from ((html.unescape(name), sha256) for name, sha256 in found)


def _checksums_in_csv(text: IO[str]) -> Iterator[tuple[str, str]]:
    delimiter = ";" if ";" in text.read(len('"id";"')) else ","
    text.seek(0)
    file = list(grid.COLUMNS).index("file")
    for number, row in enumerate(csv.reader(text, delimiter=delimiter)):
        if len(row) >= _COLUMNS_OF_CSV:
            *_, sha256, evidence = row
            if number and sha256:
                yield row[file], sha256
            for entry in evidence.removeprefix("evidence: ").split(" | "):
                yield from re.findall(rf"^(.*): [^:]*{_SHA256}$", entry)
