"""Look into an .xlsx file before it is loaded, since loading takes memory without limit."""

import html
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from auditor.logs.cells.amounts import currency_of_format
from auditor.logs.cells.text import ABRIDGED_TO, MOST_REPEATED, UNCALCULATED, abridged
from auditor.logs.files.containers.packages import ERROR, Hidden, check_area

_TEXTS = "xl/sharedStrings.xml"
_BOOK = "xl/workbook.xml"
_STYLES = "xl/styles.xml"
_CHUNK = 4 << 20
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
# This matches an error, a formula, or a cell that does not say where it stands.
_NEEDS_A_CLOSE_LOOK = re.compile(rb"""t=["']e["']|[<:]f[ >/]|[<:]c(?:>|\s(?![^>]*\br=)[^>]*>)""")
_DOLLAR_FORMATS: dict[str | None, str] = dict.fromkeys(
    ["5", "6", "7", "8", "42", "44"], currency_of_format("$0")
)
"""A workbook need not spell out these built-in formats."""
_STYLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?=(?:[^>]*?\br=["']([A-Z]+))?)[^>]*?\bs=["'](\d+)["'][^>]*(?<!/)>"""
)
_SHARED_TEXT = re.compile(rb"<((?:\w+:)?)si\b(?:[^>]*/>|.*?</\1si>)", re.DOTALL)
_USE_OF_A_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)<""")


def inspect_sheets(package: zipfile.ZipFile) -> dict[str, Hidden]:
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
                hidden[name] = _Cells(content).hidden(bool(never_calculated))
        if currencies and member in package.namelist():
            for column, style in _styles_in_use(package, member):
                hidden[name].shows(column, currencies.get(style, ""))
    return hidden


def _styles_in_use(package: zipfile.ZipFile, member: str) -> Iterator[tuple[int | None, int]]:
    """Yield the columns of a sheet, with the styles of their filled cells."""
    for chunk in _chunks(package, member):
        for letters, style in set(_STYLED_CELL.findall(chunk)):
            yield _column_number(letters) - 1 if letters else None, int(style)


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
            check_area(rows, columns)
        is_odd = is_odd or _NEEDS_A_CLOSE_LOOK.search(chunk) is not None
    return is_odd


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-5:-1]))


def _excel_sheets(package: zipfile.ZipFile) -> dict[str, str]:
    """Return the member of the package that holds each sheet, by the sheet's name."""
    book, members = ElementTree.fromstring(package.read(_BOOK)), members_by_link(package, _BOOK)
    return {
        sheet.get("name", ""): members.get(link, "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def members_by_link(package: zipfile.ZipFile, book: str) -> dict[str, str]:
    """Return the members of the package that the workbook refers to, by the ids of its links."""
    links = ElementTree.fromstring(package.read(f"xl/_rels/{book.removeprefix('xl/')}.rels"))
    return {
        link.get("Id", ""): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links
    }


class _Cells:
    """This parses one sheet's cells. A cell or a row with no number follows the one before."""

    def __init__(self, content: IO[bytes]) -> None:
        self._hidden = Hidden()
        self._zeros: list[tuple[int, int]] = []
        self._has_results = False
        self._row = self._column = self._widest = 0
        self._kind = self._value = ""
        self._has_formula = self._in_value = False
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._enter, self._leave
        parser.CharacterDataHandler = self._read
        parser.ParseFile(content)

    def hidden(self, never_calculated: bool) -> Hidden:
        """Return the marks for the sheet's errors and for its formulas without a result.

        Programs that write formulas store 0 for each result and ask Excel to calculate them, so in
        such a workbook a 0 is no result.
        """
        if never_calculated and not self._has_results:
            for cell in self._zeros:
                self._hidden.mark(*cell, UNCALCULATED)
        return self._hidden

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        self._in_value = name == "v"
        if name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif name == "c":
            if address := re.fullmatch(r"([A-Z]+)(\d+)", attributes.get("r", "")):
                self._row, self._column = int(address[2]), _column_number(address[1].encode())
            else:
                self._column += 1
            self._kind, self._value, self._has_formula = attributes.get("t", "n"), "", False
        elif name == "f":
            self._has_formula = True

    def _read(self, text: str) -> None:
        if self._in_value:
            self._value += text.strip()

    def _leave(self, tag: str) -> None:
        self._in_value = False
        if tag.rpartition(":")[2] != "c" or not (self._value or self._has_formula):
            return
        self._widest = max(self._widest, self._column)
        check_area(self._row, self._widest)
        cell = self._row - 1, self._column - 1
        if self._kind == "e":
            self._hidden.mark(*cell, ERROR)
        elif self._has_formula and not self._value and self._kind not in ("str", "inlineStr"):
            self._hidden.mark(*cell, UNCALCULATED)
        elif self._has_formula and self._value == "0":
            self._zeros.append(cell)
        elif self._has_formula:
            self._has_results = True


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
