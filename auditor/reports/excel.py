"""Write the Excel report: a summary sheet, and a findings sheet for staff to fill in."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import xlsxwriter

from auditor.base.phrases import Language, Phrase, say
from auditor.reports import grid, provenance, wording
from auditor.reports.safe import printable
from auditor.reports.summary_sheet import SEAL, seal_of
from auditor.results.audit import Audit
from auditor.results.codes import code_named
from auditor.results.report import REVIEW_COLUMNS
from auditor.results.sums import ranking

MOST_FINDINGS = 200_000
_LINE, _ROW_HEIGHT = 120, 15
_LONGEST_CELL = 32_000
_COLUMN_STYLES = dict.fromkeys(REVIEW_COLUMNS, str) | {"date": date, "message": "wrapped"}


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an Excel workbook."""
    # XlsxWriter keeps its rows in temporary files, and would leave them behind after Ctrl-C.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder})
        summary = _Sheet(book, say("Summary"), audit.language, written=[])
        _summary(summary, audit)
        book.set_custom_property(SEAL, seal_of(summary.written or ()), "text")
        _findings(_Sheet(book, say("Findings"), audit.language), audit)
        book.close()


class _Sheet:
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


def _summary(sheet: _Sheet, audit: Audit) -> None:
    head, summary = audit.head, audit.head.summary
    sheet.cells.set_column(0, 0, 48)
    sheet.cells.set_column(1, 8, 18)
    sheet.cells.fit_to_pages(1, 0)
    sheet.add([wording.verdict(head)], "title")
    sheet.add([wording.coverage(summary)])
    if not wording.money_was_checked(head):
        sheet.add([wording.NO_SUMS])
    if summary.findings > MOST_FINDINGS:
        sheet.add([wording.only_largest_listed(MOST_FINDINGS, summary.findings)])
    sums = [say("Overpaid"), say("Underpaid"), say("Currency")]
    sheet.table(
        [say("Sums"), *sums],
        ([title, m.overpaid, m.underpaid, m.currency] for title, m in wording.sums(head)),
    )
    sheet.table(
        [say("Findings by code"), say("Code"), say("Findings"), *sums],
        (
            [code_named(entry.code).headline, entry.code, *row]
            for entry in summary.by_code
            for row in wording.with_money([entry.findings], entry.money)
        ),
    )
    for title, cards in wording.titled_scorecards(head):
        are_days = cards is head.scorecards.gaming_day
        sheet.table(
            [
                title,
                say("Hands"),
                say("Errors"),
                say("Per 1,000"),
                say("95% from"),
                say("95% to"),
                *sums,
            ],
            (
                [date.fromisoformat(card.name) if are_days else card.name, *row]
                for card in cards
                for row in wording.with_money(
                    [card.hands, card.errors, card.per_1000, *card.interval], card.money
                )
            ),
        )
    sheet.table(
        [say("Lead"), say("Dealer"), say("Player"), say("Findings"), *sums],
        (
            [*row, ", ".join(lead.finding_ids)]
            for lead in head.patterns
            for row in wording.with_money(
                [lead.kind, lead.dealer, lead.player, len(lead.finding_ids)], lead.money
            )
        ),
    )
    for title, lines in provenance.sections(head):
        sheet.table([title], (row for line in lines for row in sheet.folded(line)))
    sheet.table(
        [say("Evidence"), ""],
        (row for name, value in provenance.evidence(head) for row in sheet.folded(value, name)),
    )
    for query in provenance.queries(head):
        sheet.table([provenance.QUERY], ([line] for line in query.expandtabs().splitlines()))


def _findings(sheet: _Sheet, audit: Audit) -> None:
    findings, language = audit.findings, audit.language
    if len(findings) > MOST_FINDINGS:
        # A finding with a review note is always listed, however small its sum.
        noted = np.any([findings[key].is_valid().to_numpy() for key in REVIEW_COLUMNS], axis=0)
        noted[ranking(findings)[:MOST_FINDINGS]] = True
        findings = findings.filter(noted)
    for column, (key, heading) in enumerate(grid.COLUMNS.items()):
        style = sheet.styles.get(_COLUMN_STYLES.get(key))
        sheet.cells.set_column(column, column, heading.width, style)
        title = key if language is Language.ENGLISH else heading.title or key
        sheet.put(column, title, "to fill in" if key in REVIEW_COLUMNS else "heading")
    sheet.add()
    for finding in grid.rows(findings, audit):
        lines = len(finding["message"]) // grid.COLUMNS["message"].width + 1
        sheet.cells.set_row(sheet.row, _ROW_HEIGHT * min(lines, 8))
        finding["severity"] = wording.SEVERITIES.get(finding["severity"])
        finding["decisions"] = finding["decisions"] and wording.decisions(finding["decisions"])
        finding["status"] = wording.STATUSES.get(finding["status"])
        for column, (key, value) in enumerate(finding.items()):
            if value is not None:
                sheet.put(
                    column, _typed(grid.COLUMNS[key].kind, value), keep=grid.LINES_KEPT.get(key, "")
                )
        sheet.add()
    last = sheet.row - 1
    sheet.cells.freeze_panes(1, 0)
    sheet.cells.repeat_rows(0)
    sheet.cells.print_area(0, 0, last, list(grid.COLUMNS).index("message"))
    sheet.cells.fit_to_pages(1, 0)
    sheet.cells.autofilter(0, 0, last, len(grid.COLUMNS) - 1)
    _guide_the_reviewer(sheet, max(last, 1))


def _guide_the_reviewer(sheet: _Sheet, last: int) -> None:
    language = sheet.language
    advice = say("Then fill in reason and reviewer, and pass this file back with --reviewed.")
    choices = {
        "validate": "list",
        "source": list(map(language.word, wording.STATUSES.values())),
        "input_message": language.word(advice),
    }
    sheet.cells.data_validation(1, 1, last, 1, choices)
    warning = say("A new report keeps only the yellow columns. Write your remark under reason.")
    no_entry = {"validate": "custom", "value": "=FALSE", "error_message": language.word(warning)}
    sheet.cells.data_validation(1, 1 + len(REVIEW_COLUMNS), last, len(grid.COLUMNS) - 1, no_entry)


def _typed(kind: grid.CellType, value: Any) -> object:
    if kind is grid.CellType.MONEY:
        return Decimal(value)
    if kind is grid.CellType.TIME:
        for form in (date, datetime, time):
            with suppress(ValueError):
                return form.fromisoformat(wording.on_the_clock(value))
    return value
