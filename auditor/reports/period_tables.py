"""Lay out the report on a period as tables, for the screen and for Excel."""

import io
from collections.abc import Iterator, Sequence
from datetime import date
from typing import IO, NamedTuple

from auditor.base.phrases import Language, Phrase, When, say
from auditor.reports import case_wording, wording
from auditor.results.period import PeriodReport


class _Table(NamedTuple):
    titles: Sequence[object]
    rows: list[Sequence[object]]
    left: int = 1
    """So many columns hold text, and the others numbers."""


def show(report: PeriodReport, stream: IO[str], language: Language) -> None:
    """Print the report on the screen."""
    from auditor.reports.printer import Printer
    from auditor.reports.terminal import COLOURS

    out = Printer(stream, language)
    out.line(case_wording.title(report), "bold")
    out.line(case_wording.verdict(report), f"bold {COLOURS[case_wording.tone(report)]}")
    for line in case_wording.coverage(report):
        out.line(line)
    for part in _parts(report):
        if isinstance(part, Phrase):
            out.line(part, indent=2)
        elif part.rows:
            out.line()
            rows = ([_on_screen(cell) for cell in row] for row in part.rows)
            out.table(part.titles, rows, part.left)
    for title, lines in case_wording.sections(report):
        out.heading(title)
        out.bullets(lines)
    out.line()
    out.line(case_wording.imprint(report), "dim")


def _on_screen(cell: object) -> object:
    if isinstance(cell, date):
        return When(str(cell))
    return "" if cell is None else cell


def as_workbook(report: PeriodReport, language: Language) -> bytes:
    """Return the report as a workbook, which also says what each player is still owed."""
    from auditor.reports.replacing import DIGEST, digest_of
    from auditor.reports.worksheets import Worksheet, workbook

    content = io.BytesIO()
    with workbook(content) as book:
        sheet = Worksheet(book, say("Period (bj-audit)"), language, written=[])
        sheet.cells.set_column(0, 1, 36)
        sheet.cells.set_column(2, 6, 16)
        sheet.cells.fit_to_pages(1, 0)
        sheet.add([case_wording.title(report)], "title")
        sheet.add([case_wording.verdict(report)], "title")
        for part in (*case_wording.coverage(report), *_parts(report), _owed(report)):
            if isinstance(part, Phrase):
                for row in sheet.folded(part):
                    sheet.add(row)
            else:
                sheet.table(part.titles, part.rows)
        for title, lines in case_wording.sections(report):
            sheet.table([title], (row for line in lines for row in sheet.folded(line)))
        sheet.table([say("File"), "SHA-256"], ([log.file, log.sha256] for log in report.logs))
        sheet.add()
        sheet.add([case_wording.imprint(report)])
        book.set_custom_property(DIGEST, digest_of([sheet.written or ()]), "text")
    return content.getvalue()


def _parts(report: PeriodReport) -> Iterator[_Table | Phrase]:
    """Yield the tables that both formats have, each followed by the sentences that go with it."""
    yield _Table(
        [say("Money"), say("Currency"), *case_wording.MONEY_TITLES],
        [[name, currency or "", *sums] for name, currency, sums in case_wording.money_rows(report)],
        left=2,
    )
    yield from case_wording.money_apart(report)
    yield _Table(
        [
            say("Open cases by age"),
            say("Cases"),
            say("Overpaid"),
            say("Underpaid"),
            say("Currency"),
        ],
        [
            row
            for group in report.open_by_age
            for row in wording.with_money([case_wording.age(group), group.cases], group.money)
        ],
    )
    yield _Table(
        [say("Gaming day"), say("Hands"), say("Errors"), say("Per 1,000"), say("Period before")],
        [
            [day.day, day.hands, day.errors, *(each and each.per_1000 for each in (day, before))]
            for day, before in case_wording.days_beside(report)
        ],
    )
    yield from map(case_wording.rate_line, (report.rates, report.rates_before))
    yield _Table(
        [say("Dealer"), say("Commonest mistake"), say("Hands"), say("Errors"), say("Per 1,000")],
        [
            [card.name, case_wording.commonest(card), card.hands, card.errors, card.per_1000]
            for card in report.dealers
        ],
        left=2,
    )


def _owed(report: PeriodReport) -> _Table:
    return _Table(list(wording.OWED_TITLES), list(map(wording.owed_row, report.owed)))
