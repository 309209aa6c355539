"""Read the summary sheet of an Excel report back, and tell whether someone has typed on it."""

import hashlib
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from python_calamine import CalamineWorkbook

from auditor.base.phrases import Language, Phrase, say

SEAL = "bj-audit summary"
"""The workbook property of this name holds a digest of the sheet as it was written."""

OWED = say("Owed")

Rows = Sequence[Sequence[object]]

_EVIDENCE, _LEAD = say("Evidence"), say("Lead")
# Each table on the sheet has this title and this many headings.
_TABLES = (
    (say("Sums"), 4), (say("Findings by code"), 6), (say("By dealer"), 9), (say("By table"), 9),
    (say("By shift"), 9), (say("By gaming day"), 9), (_LEAD, 7), (_EVIDENCE, 1),
    (say("Are these the right rules?"), 1), (say("Leads for a video review"), 1),
    (say("Not checked"), 1), (say("Notes"), 1), (say("Read"), 1), (say("Query"), 1),
)  # fmt: skip


def seal_of(cells: Iterable[object]) -> str:
    """Return a digest of the cells that does not change when a spreadsheet saves them."""
    contents = sorted(filter(None, map(_content, filter(_filled, cells))))
    return hashlib.sha256(" ".join(contents).encode()).hexdigest()


def _content(cell: object) -> str:
    if isinstance(cell, str):
        # A workbook stores an underscore as _x005F_ where it could be read as starting an escape.
        return re.sub(r"_x005F|\s", "", cell)
    return f"{float(cell):.12g}" if isinstance(cell, Decimal | int | float) else "a date"


def _filled(cell: object) -> bool:
    return cell is not None and cell != ""


def summary_of(path: Path) -> Rows:
    """Return the rows of a report's summary sheet, or no rows if it has none."""
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
        names = [n for n in book.sheet_names if n not in _in_every_language(say("Findings"), OWED)]
        for name in names if len(book.sheet_names) > 1 else ():
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            if not (rows and {"id", "status"} <= set(rows[0])):
                return rows
    return []


def was_typed_on(path: Path) -> bool:
    """Return whether a sheet that is not for notes has been edited since it was written."""
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    for name in _in_every_language(OWED).intersection(book.sheet_names):
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        if differs_from_its_seal(path, rows, lambda own: (_width(row) == 4 for row in own)):
            return True
    return differs_from_its_seal(path, summary_of(path))


def first_sheet_of(path: Path) -> Rows:
    """Return the rows of a workbook's first sheet."""
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def differs_from_its_seal(
    path: Path, rows: Rows, keep_their_shape: Callable[[Rows], Iterable[bool]] | None = None
) -> bool:
    """Return whether the rows of a sheet are no longer those that were written."""
    with zipfile.ZipFile(path) as package:
        properties = "docProps/custom.xml"
        sealed = package.read(properties).decode() if properties in package.namelist() else ""
    if SEAL in sealed:
        return seal_of(cell for row in rows for cell in row) not in sealed
    # Version 1.0 wrote no digest, and some programs drop it when they save.
    return not all((keep_their_shape or _keep_their_shape)(rows))


def _keep_their_shape(rows: Rows) -> Iterator[bool]:
    """Yield for each block of rows whether it looks like one that a report writes."""
    widths = {name: width for title, width in _TABLES for name in _in_every_language(title)}
    blocks = [list(block) for filled, block in groupby(rows, lambda r: _width(r) > 0) if filled]
    for verdict in blocks[:1]:
        yield all(_width(row) == 1 and str(row[0]).endswith(".") for row in verdict)
    for heading, *body in blocks[1:]:
        width = widths.get(str(heading[0]), 0)
        yield _width(heading) == width and not any(row[0] in widths for row in body)
        if heading[0] in _in_every_language(_EVIDENCE):
            yield all(_width(row) == 2 for row in body)
            yield bool(body) and body[-1][0] in _in_every_language(say("Gaming days"))
        else:
            # A lead's findings stand in a column with no heading.
            widest = width + 1 if heading[0] in _in_every_language(_LEAD) else width
            yield all(min(width, 2) <= _width(row) <= widest for row in body)


def _width(row: Sequence[object]) -> int:
    return max((position for position, cell in enumerate(row, 1) if _filled(cell)), default=0)


def _in_every_language(*phrases: Phrase) -> set[str]:
    return {language.word(phrase) for language in Language for phrase in phrases}
