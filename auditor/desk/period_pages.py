"""Offer the report on a period, and its seal."""

import calendar
import secrets
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, say
from auditor.book.period import ReportScope, period_report, scope_for
from auditor.book.recorded_logs import days_recorded, last_day_due
from auditor.book.seal import KEEP_THE_DIGEST, write_seal
from auditor.book.store import is_started, open_to_read
from auditor.desk.pages import REFUSED, download, page, period_in, reading, this_desk, this_language
from auditor.reports import period_page
from auditor.results.casebook import PeriodReport

periods = Blueprint("periods", __name__, url_prefix="/periods")


def _asked(given: Mapping[str, str]) -> dict[str, Any]:
    return {key: given[key] for key in ("from", "to", "house") if key in given}


def _scope(given: Mapping[str, str]) -> ReportScope:
    desk, period = this_desk(), period_in(given, is_required=True)
    with reading("to"):
        house = given.get("house") or desk.house
        return scope_for(house, *period.bounds, desk.options.staff_statistics)


def _report(scope: ReportScope) -> PeriodReport:
    with open_to_read(this_desk().folder) as book:
        return period_report(book, scope, this_language(), this_desk().aliases)


def last_month() -> dict[str, str] | None:
    """Return the ends of the month in which the book's last night lies, unless it has none."""
    if not is_started(this_desk().folder):
        return None
    with open_to_read(this_desk().folder) as book:
        if not (recorded := days_recorded(book)):
            return None
    _, last = recorded
    month_ends = last.replace(day=calendar.monthrange(last.year, last.month)[1])
    return {"from": str(last.replace(day=1)), "to": str(last_day_due(month_ends, last))}


@periods.get("")
def summary() -> Response:
    """Show how a period stands, and the files that can be had of it."""
    asked = _asked(request.args) or last_month()
    report = _report(_scope(asked)) if asked else None
    state = report and _state_of(report)
    return page(
        "periods.html",
        asked=asked,
        report=report,
        tables=[
            period_page.money_found(report),
            period_page.by_table(report),
            period_page.by_count(report),
        ]
        if report
        else [],
        seal=next(
            (n for n, (_, sealed) in reversed(this_desk().seals.items()) if sealed == state), None
        ),
        keep_the_digest=KEEP_THE_DIGEST,
    )


@periods.errorhandler(AuditError)
def refused(error: AuditError) -> Response:
    """Show the form again as it was filled in."""
    asked = _asked(request.values)
    return page("periods.html", REFUSED, asked=asked, report=None, refusal=reason(error))


def _state_of(report: PeriodReport) -> object:
    """Return something that changes with whatever a seal of the report's period would hold."""
    with open_to_read(this_desk().folder) as book:
        return report, book.next_number("notes"), book.next_number("runs")


@periods.get("/report.<any(html, xlsx, json):ending>")
def report(ending: str) -> Response:
    """Return the file that `book report --report` writes."""
    scope = _scope(request.args)
    content = period_page.writers(_report(scope), this_language())[f".{ending}"]()
    return download(content, _file_name(say("report"), scope, ending))


@periods.post("/seals")
def seal() -> Response:
    """Make a seal, and keep it, so that the download has the digest that the page shows."""
    desk, scope = this_desk(), _scope(request.form)
    made, state = desk.scratch / f"{secrets.token_hex()}.zip", _state_of(_report(scope))
    desk.seals[write_seal(desk.folder, scope, this_language(), made)] = made, state
    return redirect(url_for(".summary", _anchor="seal", **_asked(request.form)), 303)


@periods.get("/seals/<sha256>")
def sealed(sha256: str) -> Response:
    """Return a seal that was made since the desk was started."""
    path, _ = this_desk().seals.get(sha256) or abort(404)
    name = _file_name(say("seal"), _scope(request.args), "zip")
    return send_file(path.resolve(), as_attachment=True, download_name=name)


def _file_name(kind: Phrase, scope: ReportScope, ending: str) -> str:
    return f"{this_language().word(kind)}_{scope.first}_{scope.last}.{ending}"
