"""Write the report on a period as JSON, and as a page that prints on two sheets of A4."""

from functools import partial
from itertools import accumulate
from math import ceil

from markupsafe import Markup

from auditor.base.phrases import Language, shortened
from auditor.reports import case_wording, period_tables
from auditor.reports.files import Writers
from auditor.reports.json_report import safe_json
from auditor.reports.pages import render
from auditor.results.period import DealerCard, PeriodReport

_MOST_DEALERS = 40
_MOST_LINES = 5
_LONGEST_HOUSE = 80
_FEWEST_DEALERS = 10
# These are measured in print. The lines are those that two sheets have beside their fixed parts.
_FREE_LINES, _LETTERS_IN_A_LINE, _LETTERS_OF_A_NAME = 60, 95, 18


def writers(report: PeriodReport, language: Language) -> Writers:
    """Return the ways to write the report into a file."""
    return {
        ".html": partial(as_html, report, language),
        ".xlsx": partial(period_tables.as_workbook, report, language),
        ".json": partial(as_json, report),
    }


def as_json(report: PeriodReport) -> bytes:
    """Return the report as JSON."""
    return f"{safe_json(report.model_dump(mode='json'), indent=2)}\n".encode()


def as_html(report: PeriodReport, language: Language) -> bytes:
    """Return the report as a page. What would not fit is left to the other formats, and said."""
    days = [*report.rates.days, *report.rates_before.days]
    for most_lines in range(_MOST_LINES, 0, -1):
        dealers = _dealers_that_fit(
            report, _FREE_LINES - _lines_of_text(report, language, most_lines)
        )
        if len(dealers) >= min(len(report.dealers), _FEWEST_DEALERS):
            break
    return render(
        "period.html",
        language,
        report=report,
        highest_rate=max(day.per_1000 or 0 for day in days) or 1,
        dealers=dealers,
        most_lines=most_lines,
        running_title=_running_title(report, language),
    )


def _lines_of_text(report: PeriodReport, language: Language, most_lines: int) -> int:
    """Estimate the printed lines of all that varies in length, apart from the dealers."""
    sentences: list[object] = [*case_wording.coverage(report), *case_wording.money_apart(report)]
    lines = 2 * len(report.money) + sum(len(each.money[1:]) for each in report.open_by_age)
    for _, own in case_wording.sections(report):
        sentences += own[:most_lines]
        lines += 3 if len(own) > most_lines else 2  # These are its title, and the word on more.
    return lines + sum(ceil(len(language.show(each)) / _LETTERS_IN_A_LINE) for each in sentences)


def _dealers_that_fit(report: PeriodReport, lines: int) -> list[DealerCard]:
    """Return the dealers with the highest rates, as many as these lines take."""
    ranked = sorted(report.dealers, key=lambda card: -card.per_1000)[:_MOST_DEALERS]
    lines_so_far = accumulate(ceil(len(card.name) / _LETTERS_OF_A_NAME) for card in ranked)
    # The table must not vanish, since it carries the word on those that are left out.
    return ranked[: max(sum(used <= lines for used in lines_so_far), 1)]


def _running_title(report: PeriodReport, language: Language) -> Markup:
    """Return the house and the period as a string of CSS, in which every character is escaped."""
    house = report.house and shortened(report.house, _LONGEST_HOUSE)
    title = language.word(case_wording.title(report.model_copy(update={"house": house})))
    return Markup("".join(f"\\{ord(character):06x}" for character in title))
