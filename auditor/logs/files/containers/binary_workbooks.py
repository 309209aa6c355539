"""Look into Excel's binary workbooks, .xlsb and .xls, for what calamine does not report."""

import io
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from auditor.logs.cells.amounts import currency_of_format
from auditor.logs.files.containers.excel_packages import members_by_link
from auditor.logs.files.containers.packages import Hidden, check_area

BINARY_BOOK = "xl/workbook.bin"
_STYLES = "xl/styles.bin"
# The kinds of record, as numbered in Microsoft's specification [MS-XLSB].
_ROW, _FORMAT, _STYLE, _SHEET, _STYLES_OF_CELLS = 0, 44, 47, 156, 617
_FILLED_CELLS = range(2, 12)
_INDEX_OF_STYLE = 0xFFFFFF


def inspect_xlsb(package: zipfile.ZipFile) -> dict[str, Hidden]:
    """Refuse a sheet that is too large, and return by sheet the currencies that it shows."""
    currencies = dict(enumerate(_currencies_of_styles(package)))
    members, sheets = members_by_link(package, BINARY_BOOK), {}
    for kind, record in _records(package.read(BINARY_BOOK)):
        if kind == _SHEET:
            link, end = _text_at(record, 8)
            if members.get(link) in package.namelist():
                cells = package.read(members[link])
                sheets[_text_at(record, end)[0]] = _inspect_sheet(cells, currencies)
    return sheets


def _inspect_sheet(content: bytes, currencies: dict[int, str]) -> Hidden:
    hidden = Hidden()
    row = rows = columns = 0
    for kind, record in _records(content):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", record)
        elif kind in _FILLED_CELLS:
            column, style = struct.unpack_from("<II", record)
            rows, columns = max(rows, row + 1), max(columns, column + 1)
            hidden.shows(column, currencies.get(style & _INDEX_OF_STYLE, ""))
    check_area(rows, columns)
    return hidden


def _currencies_of_styles(package: zipfile.ZipFile) -> Iterator[str]:
    formats, are_of_cells = {}, False
    for kind, record in _records(package.read(_STYLES) if _STYLES in package.namelist() else b""):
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
