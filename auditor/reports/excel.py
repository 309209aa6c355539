"""Write Excel workbooks: sheets of a report's parts, and sheets for staff to fill in."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import xlsxwriter

from auditor.base.phrases import Language, Phrase, When, say
from auditor.base.safe import printable
from auditor.reports import grid, provenance, wording
from auditor.reports.document import Headline, Part, Remarks, ReportTable, Verbatim
from auditor.reports.replacing import DIGEST, digest_of
from auditor.results.audit import Audit
from auditor.results.casebook import STATUS_WORDS
from auditor.results.codes import code_named
from auditor.results.report import REVIEW_COLUMNS, Head
from auditor.results.sums import owed_to_players, ranking

_LINE, _ROW_HEIGHT = 120, 15
_LONGEST_CELL = 32_000
_COLUMN_STYLES = dict.fromkeys((*REVIEW_COLUMNS, "receipt"), str) | {
    "date": date,
    "amount": Decimal,
    "message": "wrapped",
    "notes": "wrapped",
}
MOST_FINDINGS = 200_000


def write(audit: Audit, stream: IO[bytes]) -> None:
    """Write the audit as an Excel workbook."""
    with workbook(stream) as book:
        language, findings = audit.language, audit.findings
        summary = Worksheet(book, say("Summary"), language)
        summary.show(_summary(audit.head, language), widths=[48, *[18] * 8])
        _findings(book, audit)
        owed = wording.owed_table(owed_to_players(findings)[:MOST_FINDINGS])
        Worksheet(book, say("Owed"), language).show([owed], widths=[20, 20, 20, 60])


def _summary(head: Head, language: Language) -> Iterator[Part]:
    """Yield the summary sheet. `replacing.py` knows the shape of each table on it."""
    summary = head.summary
    yield Headline(wording.verdict(head))
    yield wording.coverage(summary)
    if not wording.money_was_checked(head):
        yield wording.NO_SUMS
    if summary.findings > MOST_FINDINGS:
        yield wording.only_largest_listed(MOST_FINDINGS, summary.findings)
    yield wording.money_table([say("Sums")], (([title], [m]) for title, m in wording.sums(head)))
    yield wording.money_table(
        [say("Findings by code"), say("Code"), say("Findings")],
        (([code_named(e.code).headline, e.code, e.findings], e.money) for e in summary.by_code),
    )
    rates = [say("Hands"), say("Errors"), say("Per 1,000"), say("95% from"), say("95% to")]
    for column, cards in head.scorecards:
        name = When if column == "gaming_day" else str
        yield wording.money_table(
            [wording.SCORECARDS[column], *rates],
            (([name(c.name), c.hands, c.errors, c.per_1000, *c.interval], c.money) for c in cards),
        )
    yield ReportTable(
        [say("Lead"), say("Dealer"), say("Player"), say("Findings"), *wording.SIDES],
        [
            [*row, ", ".join(lead.finding_ids)]
            for lead in head.patterns
            for row in wording.with_money(
                [lead.kind, lead.dealer, lead.player, len(lead.finding_ids)], lead.money
            )
        ],
    )
    yield from provenance.sections(head)
    yield ReportTable(
        [say("Evidence"), ""],
        [
            [None if position else name, line]
            for name, value in provenance.evidence(head)
            for position, line in enumerate(folded(value, language))
        ],
    )
    yield from provenance.queries(head)


def _findings(book: xlsxwriter.Workbook, audit: Audit) -> None:
    findings = audit.findings
    if len(findings) > MOST_FINDINGS:
        # A finding with a review note is always listed, however small its sum.
        noted = np.any([findings[key].is_valid().to_numpy() for key in REVIEW_COLUMNS], axis=0)
        noted[ranking(findings)[:MOST_FINDINGS]] = True
        findings = findings.filter(noted)
    sheet = Worksheet(book, say("Findings"), audit.language)
    write_findings(sheet, grid.WITH_PAYMENT, grid.rows(findings, audit))
    advice = say("Then fill in reason and reviewer, and pass this file back with --reviewed.")
    guide_the_reviewer(sheet, grid.WITH_PAYMENT, wording.STATUSES.values(), advice)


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

    def __init__(self, book: xlsxwriter.Workbook, name: Phrase, language: Language) -> None:
        self.cells, self.language, self.row = book.add_worksheet(language.word(name)), language, 0
        self._book = book
        self.cells.fit_to_pages(1, 0)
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

    def put(self, column: int, value: object, style: str | None = None, keep: str = "") -> object:
        """Write one cell of the current row, and return what it then holds.

        Control characters that are not in `keep` are escaped.
        """
        if isinstance(value, When):
            value = date.fromisoformat(value.iso)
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
        return value

    def show(self, parts: Iterable[Part], widths: Sequence[int]) -> None:
        """Write a report's parts, and the digest that shows later if someone typed here."""
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)
        written = []
        for part in parts:
            for row in self._rows_of(part):
                written.append([self.put(column, *cell) for column, cell in enumerate(row)])
                self.row += 1
        self._book.set_custom_property(f"{DIGEST}, {self.cells.name}", digest_of(written), "text")

    def _rows_of(self, part: Part) -> Iterator[Sequence[tuple[object, str | None]]]:
        """Yield rows of values with their styles."""
        match part:
            case Headline(text):
                yield [(text, "title")]
            case Phrase():
                yield from ([(line, None)] for line in folded(part, self.language) or [""])
            case Remarks(title, lines):
                rows = [[each] for line in lines for each in folded(line, self.language)]
                yield from self._rows_of(ReportTable([title], rows))
            case Verbatim(title):
                yield from self._rows_of(ReportTable([title], [[line] for line in part.lines]))
            case ReportTable(headings, rows) if rows or not self.row:
                if self.row:
                    yield []
                # A heading stands on the same side as the cell below it.
                below = rows[0] if rows else headings
                yield [
                    (heading, "heading" if isinstance(cell, str | Phrase) else "heading of numbers")
                    for heading, cell in zip(headings, below, strict=False)
                ]
                yield from ([(value, None) for value in row] for row in rows)


def folded(text: object, language: Language) -> list[str]:
    """Return a long text as lines that fit the page."""
    return textwrap.wrap(language.show(text), _LINE, break_on_hyphens=False)


def write_findings(
    sheet: Worksheet, columns: Mapping[str, grid.Heading], findings: Iterable[dict[str, Any]]
) -> None:
    """Write a row for each finding, under headings that are yellow where staff may type."""
    for column, (key, heading) in enumerate(columns.items()):
        style = sheet.styles.get(_COLUMN_STYLES.get(key))
        sheet.cells.set_column(column, column, heading.width, style)
        title = key if sheet.language is Language.ENGLISH else heading.title or key
        sheet.put(column, title, "to fill in" if key in grid.TO_FILL_IN else "heading")
    sheet.row += 1
    wrapped = [key for key in columns if _COLUMN_STYLES.get(key) == "wrapped"]
    for finding in findings:
        lines = max(len(finding[key] or "") // columns[key].width + 1 for key in wrapped)
        sheet.cells.set_row(sheet.row, _ROW_HEIGHT * min(lines, 8))
        finding["severity"] = wording.SEVERITIES.get(finding["severity"])
        finding["decisions"] = finding["decisions"] and wording.decisions(finding["decisions"])
        finding["status"] = STATUS_WORDS.get(finding["status"])
        for column, (key, heading) in enumerate(columns.items()):
            if (value := finding[key]) is not None:
                sheet.put(column, _typed(heading.kind, value), keep=grid.LINES_KEPT.get(key, ""))
        sheet.row += 1
    last = sheet.row - 1
    sheet.cells.freeze_panes(1, 0)
    sheet.cells.repeat_rows(0)
    sheet.cells.print_area(0, 0, last, list(columns).index("message"))
    sheet.cells.autofilter(0, 0, last, len(columns) - 1)


def guide_the_reviewer(
    sheet: Worksheet, columns: Iterable[str], statuses: Iterable[Phrase], advice: Phrase
) -> None:
    """Offer the statuses beside each id, and let staff type only where it will be read back."""
    language, last = sheet.language, max(sheet.row - 1, 1)
    choices = {
        "validate": "list",
        "source": list(map(language.word, statuses)),
        "input_message": language.word(advice),
    }
    sheet.cells.data_validation(1, 1, last, 1, choices)
    warning = say("A new report keeps only the yellow columns. Write your remark under reason.")
    no_entry = {"validate": "custom", "value": "=FALSE", "error_message": language.word(warning)}
    others = [at for at, key in enumerate(columns) if at and key not in grid.TO_FILL_IN]
    sheet.cells.data_validation(1, others[0], last, others[-1], no_entry)


def _typed(kind: type, value: Any) -> object:
    if kind is Decimal:
        return Decimal(value)
    if kind is datetime:
        for form in (date, datetime, time):
            with suppress(ValueError):
                return form.fromisoformat(wording.on_the_clock(value))
    return value
