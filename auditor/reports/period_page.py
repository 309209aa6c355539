"""Write the report on a period as JSON, and as a page that prints on two sheets of A4."""

from markupsafe import Markup

from auditor.base.phrases import Language, shortened
from auditor.reports import case_wording
from auditor.reports.json_report import safe_json
from auditor.reports.pages import render
from auditor.results.period import PeriodReport

_MOST_DEALERS = 40
_MOST_LINES = 5
_LONGEST_HOUSE = 80


def as_json(report: PeriodReport) -> bytes:
    """Return the report as JSON."""
    return f"{safe_json(report.model_dump(mode='json'), indent=2)}\n".encode()


def as_html(report: PeriodReport, language: Language) -> bytes:
    """Return the report as a page. What would not fit is left to the other formats, and said."""
    days = [*report.rates.days, *report.rates_before.days]
    return render(
        "period.html",
        language,
        report=report,
        highest_rate=max(day.per_1000 or 0 for day in days) or 1,
        dealers=sorted(report.dealers, key=lambda card: -card.per_1000)[:_MOST_DEALERS],
        most_lines=_MOST_LINES,
        running_title=_running_title(report, language),
    )


def _running_title(report: PeriodReport, language: Language) -> Markup:
    """Return the house and the period as a string of CSS, in which every character is escaped."""
    house = report.house and shortened(report.house, _LONGEST_HOUSE)
    title = language.word(case_wording.title(report.model_copy(update={"house": house})))
    return Markup("".join(f"\\{ord(character):06x}" for character in title))
