"""Write the sheets of an Excel workbook: tables to read, and rows for staff to fill in."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import xlsxwriter

from auditor.base.phrases import Language, Phrase, say
from auditor.base.safe import printable
from auditor.reports import grid, wording
from auditor.results.cases import STATUS_WORDS
from auditor.results.report import REVIEW_COLUMNS

_LINE, _ROW_HEIGHT = 120, 15
_LONGEST_CELL = 32_000
_COLUMN_STYLES = dict.fromkeys((*REVIEW_COLUMNS, "receipt"), str) | {
    "date": date,
    "amount": Decimal,
    "message": "wrapped",
    "notes": "wrapped",
}


@contextmanager
def workbook(stream: IO[bytes]) -> Iterator[xlsxwriter.Workbook]:
    """Yield a workbook, which is written to the stream when the context ends."""
    # XlsxWriter keeps its rows in temporary files, and would leave them behind after Ctrl-C.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder})
        yield book
        book.close()


class Worksheet:
    """Writes a worksheet row by row. Text is stored as text, so it is never run as a formula."""

    def __init__(
        self,
        book: xlsxwriter.Workbook,
        name: Phrase,
        language: Language,
        written: list[object] | None = None,
    ) -> None:
        self.written = written
        """If this is a list, the value of each cell is added to it."""
        self.cells, self.language, self.row = book.add_worksheet(language.word(name)), language, 0
        self.cells.set_paper(9)
        self.cells.set_landscape()
        day = "dd.mm.yyyy" if language is Language.GERMAN else "yyyy-mm-dd"
        heading = {"bold": True, "font_color": "white", "bg_color": "#1F3A4D"}
        styles: dict[object, dict[str, Any]] = {
            "title": {"bold": True, "font_size": 14},
            "heading": heading,
            "heading of numbers": heading | {"align": "right"},
            "to fill in": {"bold": True, "bg_color": "#FFE9A8"},
            "wrapped": {"text_wrap": True},
            str: {"num_format": "@"},
            Decimal: {"num_format": "#,##0.00######"},
            int: {"num_format": "#,##0"},
            float: {"num_format": "0.0"},
            datetime: {"num_format": f"{day} hh:mm:ss"},
            date: {"num_format": day},
            time: {"num_format": "hh:mm:ss"},
        }
        self.styles = {key: book.add_format(style) for key, style in styles.items()}

    def add(self, values: Iterable[object] = (), style: str | None = None) -> None:
        """Write the values into the current row, and move on to the next."""
        for column, value in enumerate(values):
            self.put(column, value, style)
        self.row += 1

    def put(self, column: int, value: object, style: str | None = None, keep: str = "") -> None:
        """Write one cell of the current row. Control characters not in `keep` are escaped."""
        look = self.styles.get(style or type(value))
        if isinstance(value, Decimal | int | float):
            self.cells.write_number(self.row, column, float(value), look)
        elif isinstance(value, date | time):
            self.cells.write_datetime(self.row, column, value, look)
        elif value is not None:
            value = text = printable(self.language.show(value), keep)[:_LONGEST_CELL]
            # XlsxWriter passes text in these tags through as XML.
            text = f" {text}" if text.startswith("<r>") else text
            self.cells.write_string(self.row, column, text, self.styles.get(style))
        if self.written is not None:
            self.written.append(value)

    def folded(self, text: object, *before: object) -> Iterator[list[object]]:
        """Yield a long text as rows that fit the page. The cells `before` lead the first row."""
        for line in textwrap.wrap(self.language.show(text), _LINE, break_on_hyphens=False):
            yield [*before, line]
            before = (None,) * len(before)

    def table(self, titles: Iterable[object], rows: Iterable[Sequence[object]]) -> None:
        """Write an empty row, the titles and the rows, or nothing if there are no rows."""
        if rows := list(rows):
            self.add()
            for column, (title, value) in enumerate(zip(titles, rows[0], strict=False)):
                is_number = column and not isinstance(value, str | Phrase)
                self.put(column, title, "heading of numbers" if is_number else "heading")
            self.add()
            for row in rows:
                self.add(row)


class ReviewSheet(NamedTuple):
    """This describes a sheet with a row for each finding. Its first column is the id."""

    columns: Mapping[str, grid.Heading]
    to_fill_in: Sequence[str]
    """The first of these follows the id, and is the status. The others lie at either end."""
    statuses: Iterable[Phrase]
    advice: Phrase
    """Excel shows this beside a status."""


def write_findings(sheet: Worksheet, form: ReviewSheet, findings: Iterable[dict[str, Any]]) -> None:
    """Write a row for each finding, and let staff type only where it will be read back."""
    for column, (key, heading) in enumerate(form.columns.items()):
        style = sheet.styles.get(_COLUMN_STYLES.get(key))
        sheet.cells.set_column(column, column, heading.width, style)
        title = key if sheet.language is Language.ENGLISH else heading.title or key
        sheet.put(column, title, "to fill in" if key in form.to_fill_in else "heading")
    sheet.add()
    wrapped = [key for key in form.columns if _COLUMN_STYLES.get(key) == "wrapped"]
    for finding in findings:
        lines = max(len(finding[key] or "") // form.columns[key].width + 1 for key in wrapped)
        sheet.cells.set_row(sheet.row, _ROW_HEIGHT * min(lines, 8))
        finding["severity"] = wording.SEVERITIES.get(finding["severity"])
        finding["decisions"] = finding["decisions"] and wording.decisions(finding["decisions"])
        finding["status"] = STATUS_WORDS.get(finding["status"])
        for column, (key, heading) in enumerate(form.columns.items()):
            if (value := finding[key]) is not None:
                sheet.put(column, _typed(heading.kind, value), keep=grid.LINES_KEPT.get(key, ""))
        sheet.add()
    last = sheet.row - 1
    sheet.cells.freeze_panes(1, 0)
    sheet.cells.repeat_rows(0)
    sheet.cells.print_area(0, 0, last, list(form.columns).index("message"))
    sheet.cells.fit_to_pages(1, 0)
    sheet.cells.autofilter(0, 0, last, len(form.columns) - 1)
    _guide_the_reviewer(sheet, form, max(last, 1))


def _guide_the_reviewer(sheet: Worksheet, form: ReviewSheet, last: int) -> None:
    language = sheet.language
    choices = {
        "validate": "list",
        "source": list(map(language.word, form.statuses)),
        "input_message": language.word(form.advice),
    }
    sheet.cells.data_validation(1, 1, last, 1, choices)
    warning = say("A new report keeps only the yellow columns. Write your remark under reason.")
    no_entry = {"validate": "custom", "value": "=FALSE", "error_message": language.word(warning)}
    others = [at for at, key in enumerate(form.columns) if at and key not in form.to_fill_in]
    sheet.cells.data_validation(1, others[0], last, others[-1], no_entry)


def _typed(kind: grid.CellType, value: Any) -> object:
    if kind is grid.CellType.MONEY:
        return Decimal(value)
    if kind is grid.CellType.TIME:
        for form in (date, datetime, time):
            with suppress(ValueError):
                return form.fromisoformat(wording.on_the_clock(value))
    return value
