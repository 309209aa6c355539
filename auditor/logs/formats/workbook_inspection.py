"""Look into a workbook before calamine loads it.

Loading takes memory without limit, and hides uncalculated formulas and currencies.
"""

import html
import io
import re
import shutil
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.cells.amounts import currency_named, currency_of_format
from auditor.logs.cells.text import ABRIDGED_TO, ERROR, MOST_REPEATED, UNCALCULATED, abridged
from auditor.logs.formats.archives import MOST_PACKING, SMALL
from auditor.logs.sheet import MOST_COLUMNS

MOST_UNPACKED = 1 << 30
MOST_CELLS = 25_000_000
PROTECTED = say("The workbook is protected by a password. Save a copy without one.")
ODS_CONTENT = "content.xml"

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged area's first and last cell."""

_TEXTS = "xl/sharedStrings.xml"
_BOOK = "xl/workbook.xml"
_STYLES = "xl/styles.xml"
_CHUNK = 4 << 20
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
# A formula, or a cell that does not say where it stands.
_NEEDS_A_CLOSE_LOOK = re.compile(rb"""[<:]f[ >/]|[<:]c(?:>|\s(?![^>]*\br=)[^>]*>)""")
_DOLLAR_FORMATS: dict[str | None, str] = dict.fromkeys(
    ["5", "6", "7", "8", "42", "44"], currency_of_format("$0")
)
"""A workbook need not spell out these built-in formats."""
_STYLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?=(?:[^>]*?\br=["']([A-Z]+))?)[^>]*?\bs=["'](\d+)["'][^>]*(?<!/)>"""
)
_SHARED_TEXT = re.compile(rb"<((?:\w+:)?)si\b(?:[^>]*/>|.*?</\1si>)", re.DOTALL)
_USE_OF_A_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)<""")

_BINARY_BOOK = "xl/workbook.bin"
_BINARY_STYLES = "xl/styles.bin"
# The kinds of record, as numbered in Microsoft's specification [MS-XLSB].
_ROW, _FORMAT, _STYLE, _SHEET, _STYLES_OF_CELLS = 0, 44, 47, 156, 617
_FILLED_CELLS = range(2, 12)
_INDEX_OF_STYLE = 0xFFFFFF


@dataclass
class Hidden:
    """The merged areas, errors, uncalculated formulas and currencies that calamine would hide."""

    merges: list[Merge] = field(default_factory=list)
    marks: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, the text for cells that calamine would read as empty or 0."""
    currencies: dict[int | None, set[str]] = field(default_factory=dict)
    """By column, the currencies that its cells' formats show. None is a column that is unknown."""

    def shows(self, column: int | None, currency: str) -> None:
        """Record the currency in a cell's format, if it has one."""
        if currency:
            self.currencies.setdefault(column, set()).add(currency)

    def mark(self, row: int, column: int, text: str) -> None:
        """Record the text that is to stand in one cell."""
        self.marks.setdefault(row, {})[column] = text


def inspect_package(package: zipfile.ZipFile) -> dict[str, Hidden]:
    """Refuse an .xlsx, .xlsb or .ods file that is too large, and return what its sheets hide."""
    members, names = package.infolist(), package.namelist()
    packed = sum(member.compress_size for member in members)
    _check_size(sum(member.file_size for member in members), packed)
    if ODS_CONTENT not in names:
        return _inspect_xlsb(package) if _BINARY_BOOK in names else _inspect_xlsx(package)
    manifest = "META-INF/manifest.xml"
    if manifest in names and b"encryption-data" in package.read(manifest):
        raise AuditError(PROTECTED)
    with package.open(ODS_CONTENT) as content:
        return _OpenDocument(content, packed).sheets


def _check_size(unpacked: int, packed: int) -> None:
    """Raise an error if a workbook unpacks to too much, in all or for its packed size."""
    if unpacked > min(MOST_UNPACKED, max(SMALL, MOST_PACKING * packed)):
        raise AuditError(
            say(
                "The workbook unpacks to {size} MB, which is past the limit. Export the log "
                "as CSV.",
                size=unpacked >> 20,
            )
        )


def _check_area(rows: int, columns: int) -> None:
    """Raise an error if a sheet spans too many cells.

    calamine reserves a sheet's whole rectangle, so one far cell would exhaust the memory.
    """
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


def _inspect_xlsx(package: zipfile.ZipFile) -> dict[str, Hidden]:
    """Refuse a sheet that is too large, and return by sheet what calamine would hide."""
    # Reading each member to its end also proves its stated size and its checksum.
    odd = [member.filename for member in package.infolist() if _measure(package, member.filename)]
    currencies = _currencies_by_style(package)
    if not (odd or currencies) or _BOOK not in package.namelist():
        return {}
    never_calculated = re.search(rb"""fullCalcOnLoad=["'](1|true)""", package.read(_BOOK))
    hidden = {}
    for name, member in _excel_sheets(package).items():
        hidden[name] = Hidden()
        if member in odd:
            with package.open(member) as content:
                hidden[name] = _mark_cells(content, bool(never_calculated))
        if currencies and member in package.namelist():
            for chunk in _chunks(package, member):
                for letters, style in set(_STYLED_CELL.findall(chunk)):
                    column = _column_number(letters) - 1 if letters else None
                    hidden[name].shows(column, currencies.get(int(style), ""))
    return hidden


def _currencies_by_style(package: zipfile.ZipFile) -> dict[int, str]:
    """Return the currency of each style whose number format shows one."""
    if _STYLES not in package.namelist():
        return {}
    styles = ElementTree.fromstring(package.read(_STYLES))
    formats = _DOLLAR_FORMATS | {
        each.get("numFmtId"): currency_of_format(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    shown = (formats.get(each.get("numFmtId")) for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: currency for style, currency in enumerate(shown) if currency}


def _chunks(package: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Yield a member in pieces that end with a row, so that no cell is cut in two."""
    rest = b""
    with package.open(name) as content:
        while chunk := content.read(_CHUNK):
            whole, end, rest = (rest + chunk).rpartition(b"row>")
            if len(rest) > _CHUNK:
                whole, end, rest = whole + end + rest, b"", b""
            yield whole + end
    yield rest


def _measure(package: zipfile.ZipFile, name: str) -> bool:
    """Check a member's rectangle, and return whether its cells must be gone through one by one."""
    rows = columns = 0
    is_odd = False
    for chunk in _chunks(package, name):
        if cells := _FILLED_CELL.findall(chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            _check_area(rows, columns)
        is_odd = is_odd or _NEEDS_A_CLOSE_LOOK.search(chunk) is not None
    return is_odd


@lru_cache(maxsize=1 << 14)
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-5:-1]))


def _excel_sheets(package: zipfile.ZipFile) -> dict[str, str]:
    """Return the member of the package that holds each sheet, by the sheet's name."""
    book, members = ElementTree.fromstring(package.read(_BOOK)), _members_by_link(package, _BOOK)
    return {
        sheet.get("name", ""): members.get(link, "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _members_by_link(package: zipfile.ZipFile, book: str) -> dict[str, str]:
    """Return the members of the package that the workbook refers to, by the ids of its links."""
    links = ElementTree.fromstring(package.read(f"xl/_rels/{book.removeprefix('xl/')}.rels"))
    return {
        link.get("Id", ""): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links
    }


def _mark_cells(content: IO[bytes], never_calculated: bool) -> Hidden:
    """Return the marks for a sheet's formulas without a result."""
    hidden, zeros, has_results, widest = Hidden(), [], False, 0
    for row, column, cell in _cells(content):
        parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
        kind, value, has_formula = cell.get("t"), (parts.get("v") or "").strip(), "f" in parts
        if not (value or has_formula):
            continue
        widest = max(widest, column)
        _check_area(row + 1, widest + 1)
        if has_formula and not value and kind not in ("str", "inlineStr"):
            hidden.mark(row, column, UNCALCULATED)
        elif has_formula and value == "0":
            zeros.append((row, column))
        elif has_formula and kind != "e":
            has_results = True
    # Programs that write formulas store 0 for each result, and ask Excel to calculate them.
    for row, column in zeros if never_calculated and not has_results else ():
        hidden.mark(row, column, UNCALCULATED)
    return hidden


def _cells(content: IO[bytes]) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """Yield each cell with its row and column. One with no number follows the one before."""
    row = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag.rpartition("}")[2] == "row":
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column += 1
                if address := _ADDRESS.fullmatch(cell.get("r", "")):
                    row, column = int(address[2]), _column_number(address[1].encode())
                yield row - 1, column - 1, cell
            element.clear()


def copy_abridged(package: zipfile.ZipFile, copy: IO[bytes]) -> bool:
    """Write a copy with long texts abridged if they fill too many cells. Return whether it did.

    The file stores each text once, but calamine loads it anew for every cell.
    """
    if _TEXTS not in package.namelist():
        return False
    texts = package.read(_TEXTS)
    sizes = (len(text[0]) for text in _SHARED_TEXT.finditer(texts))
    long = {number: size for number, size in enumerate(sizes) if size > ABRIDGED_TO}
    uses: Counter[int] = Counter()
    for name in package.namelist() if long else ():
        for chunk in _chunks(package, name):
            used = map(int, _USE_OF_A_TEXT.findall(chunk))
            uses.update(number for number in used if number in long)
    if sum(long[number] * (times - 1) for number, times in uses.items()) <= MOST_REPEATED:
        return False
    numbers = count()

    def shorter(text: re.Match[bytes]) -> bytes:
        if uses[next(numbers)] < 2:
            return text[0]
        plain = html.unescape(re.sub(r"<[^>]*>", "", text[0].decode(errors="replace")))
        return f"<si><t>{html.escape(abridged(plain))}</t></si>".encode()

    with zipfile.ZipFile(copy, "w") as target:
        target.writestr(_TEXTS, _SHARED_TEXT.sub(shorter, texts))
        for name in set(package.namelist()) - {_TEXTS}:
            with package.open(name) as content, target.open(name, "w") as written:
                shutil.copyfileobj(content, written)
    return True


def _inspect_xlsb(package: zipfile.ZipFile) -> dict[str, Hidden]:
    """Refuse a sheet that is too large, and return by sheet the currencies that it shows."""
    currencies = dict(enumerate(_currencies_of_binary_styles(package)))
    members, sheets = _members_by_link(package, _BINARY_BOOK), {}
    for kind, record in _records(package.read(_BINARY_BOOK)):
        if kind == _SHEET:
            link, end = _text_at(record, 8)
            if members.get(link) in package.namelist():
                cells = package.read(members[link])
                sheets[_text_at(record, end)[0]] = _inspect_binary_sheet(cells, currencies)
    return sheets


def _inspect_binary_sheet(content: bytes, currencies: dict[int, str]) -> Hidden:
    hidden = Hidden()
    row = rows = columns = 0
    for kind, record in _records(content):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", record)
        elif kind in _FILLED_CELLS:
            column, style = struct.unpack_from("<II", record)
            rows, columns = max(rows, row + 1), max(columns, column + 1)
            hidden.shows(column, currencies.get(style & _INDEX_OF_STYLE, ""))
    _check_area(rows, columns)
    return hidden


def _currencies_of_binary_styles(package: zipfile.ZipFile) -> Iterator[str]:
    formats, are_of_cells = {}, False
    styles = package.read(_BINARY_STYLES) if _BINARY_STYLES in package.namelist() else b""
    for kind, record in _records(styles):
        are_of_cells |= kind == _STYLES_OF_CELLS
        if kind == _FORMAT:
            formats[struct.unpack_from("<H", record)[0]] = _text_at(record, 2)[0]
        elif kind == _STYLE and are_of_cells:
            yield currency_of_format(formats.get(struct.unpack_from("<H", record, 2)[0], ""))


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and the data of each record."""
    position = 0
    while position < len(content):
        kind, position = _number_at(content, position)
        length, position = _number_at(content, position)
        yield kind, content[position : position + length]
        position += length


def _number_at(content: bytes, position: int) -> tuple[int, int]:
    """Return a number and its end. It has seven bits in a byte, and the eighth says it goes on."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte, position = content[position], position + 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, position


def _text_at(record: bytes, position: int) -> tuple[str, int]:
    """Return a text, which follows the count of its characters, and its end."""
    end = position + 4 + 2 * struct.unpack_from("<I", record, position)[0]
    return record[position + 4 : end].decode("utf-16-le", "replace"), end


def inspect_xls(content: bytes) -> dict[str, Hidden]:
    """Return by sheet the currencies that it shows. The format itself limits a sheet's size."""
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in content:
        raise AuditError(PROTECTED)
    sheets: dict[str, Hidden] = {}
    # Whether the file is damaged is for calamine to say, which reads more kinds than xlrd does.
    with suppress(Exception):
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        formats = (book.format_map[style.format_key].format_str for style in book.xf_list)
        currencies = [currency_of_format(each or "") for each in formats]
        for sheet in book.sheets():
            hidden = sheets[sheet.name] = Hidden()
            for row in sheet.get_rows():
                for column, cell in enumerate(row):
                    if cell.ctype == xlrd.XL_CELL_NUMBER:
                        hidden.shows(column, currencies[cell.xf_index])
    return sheets


class _OpenDocument:
    """Parses the rows and cells of an .ods file, any of which may repeat millions of times."""

    def __init__(self, content: IO[bytes], packed: int) -> None:
        self._packed = packed
        self.sheets: dict[str, Hidden] = {}
        self._sheet = Hidden()
        self._row = self._next_row = self._column = self._columns = 0
        self._copies = self._written_out = 0
        self._without_value: tuple[int, int] | None = None
        parser = expat.ParserCreate()
        parser.CharacterDataHandler = self._count_text
        parser.EndElementHandler = self._leave
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        def number(name: str) -> int:
            return int(attributes.get(f"table:number-{name}", 1))

        if tag == "text:p":
            self._without_value = None  # The formula's result is an empty text.
        elif tag == "table:table":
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
            # calamine misses an error here if a 0 is stored beside it.
            if attributes.get("calcext:value-type") == "error":
                self._sheet.mark(self._row, self._column, ERROR)
            elif "table:formula" in attributes and "office:value-type" not in attributes:
                self._without_value = self._row, self._column
            currency = currency_named(attributes.get("office:currency", ""))
            for column in range(min(number("columns-repeated"), MOST_COLUMNS) if currency else 0):
                self._sheet.shows(self._column + column, currency)
            self._column += number("columns-repeated")
            self._copies = number("columns-repeated") * (self._next_row - self._row)
            if "office:value-type" in attributes:
                self._columns = max(self._columns, self._column)
                _check_area(self._next_row, self._columns)

    def _leave(self, tag: str) -> None:
        if tag == "table:table-cell" and self._without_value:
            self._sheet.mark(*self._without_value, UNCALCULATED)
            self._without_value = None

    def _count_text(self, text: str) -> None:
        """Check the size of repeated cells, whose text is loaded once for each copy."""
        if self._copies > 1:
            self._written_out += len(text) * self._copies
            _check_size(self._written_out, self._packed)
