"""Show whether the game of some recorded days was fair."""

from dataclasses import replace

from flask import Blueprint, request
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import say
from auditor.desk.pages import REFUSED, download, page, period_in, this_desk, this_language
from auditor.desk.period_pages import last_month
from auditor.reports import analysis_page
from auditor.results.analysis import AnalysisReport

fairness = Blueprint("fairness", __name__, url_prefix="/fairness")
_PAGE = "analysis_at_desk.html"


def _analysis() -> AnalysisReport:
    from auditor.book.analysis import analyse_days  # It loads SciPy, which no other page needs.

    desk, period = this_desk(), period_in(request.args, is_required=True)
    settings = replace(
        desk.settings_to_show(this_language()),
        period=period,
        staff_statistics=desk.options.staff_statistics,
    )
    return analyse_days(desk.folder, settings)


@fairness.get("")
def summary() -> Response:
    """Show the analysis once it is asked for, since a month takes a while."""
    if "from" not in request.args:
        return page(_PAGE, asked=last_month())
    return page(_PAGE, asked=request.args, **analysis_page.page_content(_analysis()))


@fairness.get("/analysis.<any(html, xlsx):ending>")
def report(ending: str) -> Response:
    """Return the file that `analyse --report` writes."""
    content = analysis_page.writers(_analysis(), this_language())[f".{ending}"]()
    return download(content, f"{this_language().word(say('analysis'))}.{ending}")


@fairness.errorhandler(AuditError)
def refused(error: AuditError) -> Response:
    """Show the form again as it was filled in."""
    return page(_PAGE, REFUSED, asked=request.args, refusal=reason(error))
