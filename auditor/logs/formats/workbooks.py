"""Read Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.cells.text import ABRIDGED_TO, ERROR
from auditor.logs.fields import field_named
from auditor.logs.formats.kinds import head_of, refusing_damage
from auditor.logs.formats.values import cell_text
from auditor.logs.formats.workbook_inspection import (
    ODS_CONTENT,
    PROTECTED,
    Hidden,
    Merge,
    copy_abridged,
    inspect_package,
    inspect_xls,
)
from auditor.logs.sheet import (
    HEADER_WITHIN,
    Recogniser,
    Record,
    Sheet,
    blocks_of,
    find_header,
    numbered_header,
)

_ABRIDGED = say("Long texts that fill many cells are cut to {n} characters.", n=ABRIDGED_TO)
# A panic in calamine's Rust is no Exception.
_explained = partial(refusing_damage, "Excel/ODS", BaseException)


def read_workbook(stream: IO[bytes], recognise: Recogniser | None) -> Iterator[Sheet]:
    """Yield each worksheet. Without `recognise`, they have no headers."""
    is_abridged = is_opendocument = False
    with _explained(), TemporaryFile() as copy:
        if head_of(stream).startswith(b"PK"):
            with zipfile.ZipFile(stream) as package:
                hidden = inspect_package(package)
                is_abridged = copy_abridged(package, copy)
                is_opendocument = ODS_CONTENT in package.namelist()
        else:
            hidden = inspect_xls(stream.read())
        book = _load(copy if is_abridged else stream)
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            own = hidden.get(about.name, Hidden())
            with _explained():
                # calamine refuses to look for merged cells in an .ods file. `own` has them.
                cells = book.get_sheet_by_name(about.name, load_merged_cells=not is_opendocument)
                own.merges += [] if is_opendocument else cells.merged_cell_ranges
            sheet = _read_sheet(about.name, cells, own, recognise)
            sheet.notes += [_ABRIDGED] if is_abridged else []
            yield sheet


def _load(stream: IO[bytes]) -> CalamineWorkbook:
    stream.seek(0)
    try:
        return CalamineWorkbook.from_filelike(stream)
    except PasswordError as error:
        raise AuditError(PROTECTED) from error


def _read_sheet(
    name: str, cells: CalamineSheet, hidden: Hidden, recognise: Recogniser | None
) -> Sheet:
    # The rows come from the sheet's top, but begin at its first column that holds anything.
    left = cells.start[1] if cells.start else 0
    records = _records(cells, hidden, left)
    top = list(islice(records, HEADER_WITHIN)) or [Record(1, [""])]
    head = list(_merged(iter(top), hidden.merges, left))
    header_row = find_header(head, recognise)[1] if recognise else -1
    header = head[header_row].cells if recognise else numbered_header(head)
    # A payout that is merged over several bets is not the payout of each.
    payouts = [
        at for at, title in enumerate(header) if (field_named(title) or "").endswith("payout")
    ]
    merges = [merge for merge in hidden.merges if merge[0][1] - left not in payouts]
    rows = islice(_merged(chain(top, records), merges, left), header_row + 1, None)
    anywhere = hidden.currencies.get(None, set())
    return Sheet(
        header,
        blocks_of(rows, len(header)),
        "workbook",
        name,
        head[: max(header_row, 0)],
        currencies={
            at: hidden.currencies.get(left + at, set()) | anywhere for at in range(len(header))
        },
    )


def _records(sheet: CalamineSheet, hidden: Hidden, left: int) -> Iterator[Record]:
    row = -1
    with _explained():
        clocked = _columns_with_a_clock(sheet)
        rows: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else []
        for row, values in enumerate(rows):
            # calamine gives a time of exactly midnight as a bare date.
            for at in clocked:
                if type(values[at]) is date:
                    values[at] = datetime.combine(values[at], time())
            cells = [ERROR if type(value) is CellError else cell_text(value) for value in values]
            yield _marked(row, cells, hidden, left)
    for further in sorted(at for at in hidden.marks if at > row):
        yield _marked(further, [""], hidden, left)


def _columns_with_a_clock(sheet: CalamineSheet) -> set[int]:
    """Return the columns that hold bare dates beside dates with a time of day."""
    kinds = {tuple(map(type, row)) for row in (sheet.iter_rows() if sheet.start else ())}
    columns = enumerate(zip(*kinds, strict=True))
    return {at for at, column in columns if date in column and datetime in column}


def _marked(row: int, cells: list[str], hidden: Hidden, left: int) -> Record:
    for column, text in hidden.marks.get(row, {}).items():
        if column >= left:
            cells += [""] * (column - left + 1 - len(cells))
            cells[column - left] = text
    return Record(row + 1, cells)


def _merged(records: Iterator[Record], merges: Sequence[Merge], left: int) -> Iterator[Record]:
    """Carry each merged cell down to the rows that it covers, where they hold nothing."""
    begins: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merges:
        begins.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for record in records:
        row, cells = record.line - 1, list(record.cells)
        for column, (text, bottom) in carried.items():
            if row <= bottom and column < len(cells) and not cells[column]:
                cells[column] = text
        for column, bottom in begins.get(row, ()):
            if 0 <= column < len(cells):
                carried[column] = cells[column], bottom
        yield Record(record.line, cells)
