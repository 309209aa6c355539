"""Look into an .ods file before it is loaded, since loading takes memory without limit."""

from typing import IO
from xml.parsers import expat

from auditor.logs.cells.amounts import currency_named
from auditor.logs.cells.text import UNCALCULATED
from auditor.logs.files.containers.packages import ERROR, Hidden, check_area, check_size
from auditor.logs.sheet import MOST_COLUMNS


class OpenDocument:
    """This parses the rows and cells of an .ods file, any of which may repeat millions of times."""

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
                check_area(self._next_row, self._columns)

    def _leave(self, tag: str) -> None:
        if tag == "table:table-cell" and self._without_value:
            self._sheet.mark(*self._without_value, UNCALCULATED)
            self._without_value = None

    def _count_text(self, text: str) -> None:
        """Check the size of repeated cells, whose text is loaded once for each copy."""
        if self._copies > 1:
            self._written_out += len(text) * self._copies
            check_size(self._written_out, self._packed)
