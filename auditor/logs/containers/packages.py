"""Look into a zipped workbook before it is loaded, since loading takes memory without limit.

calamine reserves a sheet's whole rectangle, so one stray cell far away would exhaust the machine.
"""

import re
import zipfile
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from auditor.errors import AuditError
from auditor.phrases import say

MOST_UNPACKED = 1 << 30
MOST_CELLS = 25_000_000
MOST_PACKING = 200
"""Real logs pack about tenfold. A file that packs better than this is refused once it is large."""
SMALL = 32 << 20

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged area's first and last cell."""


@dataclass
class Hidden:
    """What a sheet holds that calamine does not report."""

    merges: list[Merge] = field(default_factory=list)
    errors: set[tuple[int, int]] = field(default_factory=set)
    """The row and column of each cell like #REF!, which calamine reads as empty."""


_ERROR_CELL = re.compile(rb"""<(?:\w+:)?c\s(?=[^>]*\bt="e")[^>]*?\br="([A-Z]+)(\d+)""")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_CHUNK = 4 << 20


def inspect_package(stream: IO[bytes]) -> dict[str, Hidden]:
    """Refuse what is too large. Returns, by sheet, what calamine would hide."""
    stream.seek(0)
    if stream.read(2) != b"PK":
        return {}
    with zipfile.ZipFile(stream) as package:
        members = package.infolist()
        unpacked = sum(member.file_size for member in members)
        packed = sum(member.compress_size for member in members)
        if unpacked > min(MOST_UNPACKED, max(SMALL, MOST_PACKING * packed)):
            raise AuditError(
                say(
                    "The workbook unpacks to {size} MB, which is past the limit. Export the log "
                    "as CSV.",
                    size=unpacked >> 20,
                )
            )
        # Reading each member to its end also proves its stated size and its checksum.
        hidden = {}
        for member in members:
            with package.open(member) as content:
                hidden[member.filename] = _measure_excel_sheet(content)
        if "content.xml" not in hidden:
            any_errors = any(sheet.errors for sheet in hidden.values())
            members_by_sheet = _excel_sheets(package) if any_errors else {}
            return {name: hidden.get(at, Hidden()) for name, at in members_by_sheet.items()}
        with package.open("content.xml") as content:
            return _OpenDocument(content).sheets


def _excel_sheets(package: zipfile.ZipFile) -> dict[str, str]:
    """For each sheet's name, the member that holds it."""
    book, links = (
        ElementTree.fromstring(package.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
    return {
        sheet.get("name", ""): f"xl/{targets.get(link)}"
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _measure_excel_sheet(content: IO[bytes]) -> Hidden:
    hidden = Hidden()
    rows = columns = 0
    tail = b""
    while chunk := content.read(_CHUNK):
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            _check_area(rows, columns)
        if b't="e"' in tail + chunk:
            errors = _ERROR_CELL.findall(tail + chunk)
            hidden.errors.update((int(row) - 1, _column_number(at) - 1) for at, row in errors)
        tail = chunk[-200:]
    return hidden


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-5:-1]))


def _check_area(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise AuditError(
            say(
                "A sheet spans {rows} rows and {columns} columns, more than {most} cells. Delete "
                "the stray cells far from the log, or export it as CSV.",
                rows=rows,
                columns=columns,
                most=MOST_CELLS,
            )
        )


class _OpenDocument:
    """Follows the rows and cells of an .ods file, where any of them may stand for millions."""

    def __init__(self, content: IO[bytes]) -> None:
        self.sheets: dict[str, Hidden] = {}
        self._sheet = Hidden()
        self._row = self._next_row = self._column = self._columns = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        def number(name: str) -> int:
            return int(attributes.get(f"table:number-{name}", 1))

        if tag == "table:table":
            self._sheet = self.sheets.setdefault(attributes.get("table:name", ""), Hidden())
            self._next_row = self._columns = 0
        elif tag == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += number("rows-repeated")
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if (rows := number("rows-spanned")) > 1:
                self._sheet.merges.append(
                    ((self._row, self._column), (self._row + rows - 1, self._column))
                )
            if attributes.get("calcext:value-type") == "error":
                self._sheet.errors.add((self._row, self._column))
            self._column += number("columns-repeated")
            if "office:value-type" in attributes:
                self._columns = max(self._columns, self._column)
                _check_area(self._next_row, self._columns)
