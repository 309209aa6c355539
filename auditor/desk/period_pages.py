"""Offer the report on a period, and its seal."""

import calendar
import secrets
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from auditor.base.phrases import Phrase, say
from auditor.book.period import ReportScope, period_report, scope_for
from auditor.book.recorded_logs import days_recorded, last_day_due
from auditor.book.seal import KEEP_THE_DIGEST, write_seal
from auditor.book.store import is_started, open_to_read
from auditor.desk.pages import download, page, this_desk, this_language
from auditor.reports import period_page
from auditor.results.casebook import PeriodReport

periods = Blueprint("periods", __name__, url_prefix="/periods")


def _asked(given: Mapping[str, str]) -> dict[str, Any]:
    return {key: given[key] for key in ("from", "to", "house") if key in given}


def _scope(given: Mapping[str, str]) -> ReportScope:
    desk = this_desk()
    return scope_for(
        given.get("house") or desk.house,
        given.get("from", ""),
        given.get("to", ""),
        desk.options.staff_statistics,
    )


def _report(scope: ReportScope) -> PeriodReport:
    with open_to_read(this_desk().folder) as book:
        return period_report(book, scope, this_language(), this_desk().aliases)


def _last_month() -> dict[str, str] | None:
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
    asked = _asked(request.args) or _last_month()
    seal = request.args.get("seal", "")
    return page(
        "periods.html",
        asked=asked,
        report=_report(_scope(asked)) if asked else None,
        seal=seal if seal in this_desk().seals else None,
        keep_the_digest=KEEP_THE_DIGEST,
    )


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
    made = desk.scratch / f"{secrets.token_hex()}.zip"
    sha256 = write_seal(desk.folder, scope, this_language(), made)
    desk.seals[sha256] = made
    return redirect(url_for(".summary", seal=sha256, _anchor="seal", **_asked(request.form)), 303)


@periods.get("/seals/<sha256>")
def sealed(sha256: str) -> Response:
    """Return a seal that was made since the desk was started."""
    path = this_desk().seals.get(sha256) or abort(404)
    name = _file_name(say("seal"), _scope(request.args), "zip")
    return send_file(path.resolve(), as_attachment=True, download_name=name)


def _file_name(kind: Phrase, scope: ReportScope, ending: str) -> str:
    return f"{this_language().word(kind)}_{scope.first}_{scope.last}.{ending}"
