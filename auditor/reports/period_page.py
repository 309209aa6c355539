"""The report on a period: as a page to sign, on the screen, as a workbook and as JSON."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO

from markupsafe import Markup

from auditor.base.phrases import Language, Phrase, When, count, joined, say, shortened
from auditor.base.vocabulary import table_key
from auditor.reports import case_wording, wording
from auditor.reports.document import EMPTY_LINE, Headline, Part, Remarks, ReportTable, remarks
from auditor.reports.excel import Worksheet, workbook
from auditor.reports.files import Writers
from auditor.reports.json_report import safe_json
from auditor.reports.pages import render
from auditor.reports.printer import Printer
from auditor.results.casebook import AgeGroup, DayRate, DealerCard, PeriodReport, Rates, TableMoney
from auditor.results.codes import code_named

# With so many rows of tables and dealers, and lines of each list, a month prints on two sheets.
_MOST_ROWS, _MOST_OF_EITHER, _MOST_LINES = 28, 20, 5
_LONGEST_HOUSE = 80
_NO_MONEY: Sequence[TableMoney | None] = (None,)


def writers(report: PeriodReport, language: Language) -> Writers:
    """Return the ways to write the report into a file."""
    return {
        ".html": partial(as_html, report, language),
        ".xlsx": partial(as_workbook, report, language),
        ".json": partial(as_json, report),
    }


def show(report: PeriodReport, stream: IO[str], language: Language) -> None:
    """Print the report on the screen."""
    parts = [*_figures(report), *_sections(report), EMPTY_LINE, _imprint(report)]
    Printer(stream, language).show(parts)


def as_json(report: PeriodReport) -> bytes:
    """Return the report as JSON."""
    return f"{safe_json(report.model_dump(mode='json'), indent=2)}\n".encode()


def as_workbook(report: PeriodReport, language: Language) -> bytes:
    """Return the report as a workbook, which also lists the logs and what each player is owed."""
    logs = ReportTable([say("File"), "SHA-256"], [[log.file, log.sha256] for log in report.logs])
    parts = [*_figures(report), wording.owed_table(report.owed), *_sections(report), logs]
    parts += [EMPTY_LINE, _imprint(report)]
    content = io.BytesIO()
    with workbook(content) as book:
        Worksheet(book, say("Period (bj-audit)"), language).show(parts, widths=[36, 36, *[16] * 11])
    return content.getvalue()


def as_html(report: PeriodReport, language: Language) -> bytes:
    """Return the report as a page. What would not fit is left to the other formats, and said."""
    tables = [each for each in (by_table(report), by_count(report)) if each.rows]
    most = _MOST_OF_EITHER if len(tables) < 2 else _MOST_OF_EITHER // 2 - 2
    shown = [(each._replace(rows=each.rows[:most]), len(each.rows[most:])) for each in tables]
    lines = sum(len(each.rows) + 4 * nth for nth, (each, _) in enumerate(shown))
    most_dealers = min(_MOST_ROWS - lines, _MOST_OF_EITHER)
    highest = sorted(report.dealers, key=lambda card: -card.per_1000)[:most_dealers]
    rows = [[card.name, _commonest(card), *wording.rate_cells(card)] for card in highest]
    days = [*report.rates.days, *report.rates_before.days]
    return render(
        "period.html",
        language,
        report=report,
        money=money_found(report),
        ages=_ages(report),
        tables=shown,
        days=_days_beside(report),
        highest_rate=max(day.per_1000 or 0 for day in days) or 1,
        rate_line=_rate_line,
        sections=map(_cut_short, _sections(report)),
        dealers=ReportTable(
            [say("By dealer"), say("Commonest mistake"), *wording.RATES], rows, left=2
        ),
        imprint=_imprint(report),
        running_title=_running_title(report, language),
    )


def _cut_short(section: Remarks) -> Remarks:
    lines = section.lines[:_MOST_LINES]
    if more := len(section.lines) - len(lines):
        lines = [*lines, say("{n} more are in the text, Excel and JSON reports.", n=more)]
    return Remarks(section.title, lines)


def _running_title(report: PeriodReport, language: Language) -> Markup:
    """Return the house and the period as a string of CSS, in which every character is escaped."""
    house = report.house and shortened(report.house, _LONGEST_HOUSE)
    title = language.word(case_wording.title(report.model_copy(update={"house": house})))
    return Markup("".join(f"\\{ord(character):06x}" for character in title))


def _figures(report: PeriodReport) -> Iterator[Part]:
    yield Headline(case_wording.title(report))
    yield Headline(case_wording.verdict(report), case_wording.tone(report))
    yield from case_wording.coverage(report)
    yield money_found(report)
    yield from case_wording.money_apart(report)
    yield _ages(report)
    yield by_table(report)
    yield by_count(report)
    yield ReportTable(
        [say("Gaming day"), say("Hands"), say("Errors"), say("Per 1,000"), say("Period before")],
        [
            [When(str(day.day)), day.hands, day.errors, day.per_1000, before and before.per_1000]
            for day, before in _days_beside(report)
        ],
    )
    yield from map(_rate_line, (report.rates, report.rates_before))
    yield ReportTable(
        [say("Dealer"), say("Commonest mistake"), say("Hands"), say("Errors"), say("Per 1,000")],
        [[c.name, _commonest(c), c.hands, c.errors, c.per_1000] for c in report.dealers],
        left=2,
    )


def money_found(report: PeriodReport) -> ReportTable:
    """Return the money that was found, and what has become of it."""
    headings = [say("Found"), say("Put right"), say("Accepted"), say("Open")]
    rows = [
        [name, money.currency or "", own.found, own.corrected, own.accepted, own.open]
        for money in report.money
        for name, own in (
            (say("Underpaid, to be repaid"), money.underpaid),
            (say("Overpaid, to be recovered"), money.overpaid),
        )
    ]
    return ReportTable([say("Money"), say("Currency"), *headings], rows, left=2)


def by_table(report: PeriodReport) -> ReportTable:
    """Return a line for each table, and a further one for each further currency."""
    headings = [say("By table"), say("Currency"), say("Days with a log"), say("Days without")]
    headings += [
        say("Hands"),
        say("Findings"),
        say("Turnover, all bets"),
        say("House's win"),
        say("Expected"),
    ]
    rows: list[list[object]] = []
    for table in report.tables:
        counts: list[object] = [
            table.days_received,
            len(table.days_missing),
            table.hands,
            table.findings,
        ]
        for money in table.money or _NO_MONEY:
            sums = [money.turnover, money.win, money.expected_win] if money else [None] * 3
            rows.append([table.name, money and money.currency, *counts, *sums])
            counts = [None] * len(counts)
    return ReportTable(headings, rows, left=2)


def by_count(report: PeriodReport) -> ReportTable:
    """Return what was counted at each table, beside the period before."""
    before = {(table_key(each.name), each.currency): each for each in report.counts_before}
    sums = [say("Drop"), say("Counted win"), say("Hold, %")]
    rows = []
    for each in report.counts:
        pair = each, before.get((table_key(each.name), each.currency))
        figures = (
            own and getattr(own, key) for own in pair for key in ("drop", "counted_win", "hold")
        )
        rows.append([each.name, each.currency, *figures])
    earlier = [say("{figure} before", figure=each) for each in sums]
    return ReportTable([say("Counts"), say("Currency"), *sums, *earlier], rows, left=2)


def _ages(report: PeriodReport) -> ReportTable:
    entries = (([_age(group), group.cases], group.money) for group in report.open_by_age)
    return wording.money_table([say("Open cases by age"), say("Cases")], entries)


def _age(group: AgeGroup) -> Phrase:
    if group.most is None:
        return say("{least} days or more", least=group.least)
    return say("{least} to {most} days", least=group.least, most=group.most)


def _days_beside(report: PeriodReport) -> list[tuple[DayRate, DayRate | None]]:
    """Return each day of the period with the day in the same place of the period before."""
    before = dict(enumerate(report.rates_before.days))
    return [(day, before.get(position)) for position, day in enumerate(report.rates.days)]


def _rate_line(rates: Rates) -> Phrase:
    days = case_wording.span(rates.first_day, rates.last_day)
    if not rates.hands:
        return say("{days}: no log.", days=days)
    return say(
        "{days}: {rate} per 1,000 hands ({errors} in {hands}).",
        days=days,
        rate=wording.rate(rates.per_1000),
        errors=rates.errors,
        hands=rates.hands,
    )


def _commonest(card: DealerCard) -> Phrase | str:
    return code_named(card.commonest).headline if card.commonest else "–"


def _sections(report: PeriodReport) -> Iterator[Remarks]:
    leads = list(map(wording.lead, report.patterns))
    none_found = [say("None beyond what chance explains.")] if report.dealers else []
    superseded = (
        joined([When(each.entered[:10]), each.reason], ": ") for each in report.supersessions
    )
    return remarks(
        (say("Patterns over the whole period"), leads or none_found),
        (say("Are these the right rules?"), (hint.message for hint in report.rule_hints)),
        (say("Not checked"), report.not_checked),
        (say("Audited again"), superseded),
        (say("Notes"), wording.privacy_notes(report)),
    )


def _imprint(report: PeriodReport) -> Phrase:
    return say(
        "Made on {day} by {tool} {version} from {logs}.",
        day=When(str(report.made)),
        tool=report.tool.name,
        version=report.tool.version,
        logs=count(len(report.logs), "{n} stored file", "{n} stored files"),
    )
