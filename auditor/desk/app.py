"""Assemble the desk's pages, and turn whatever goes wrong into a page that says so."""

import os

from flask import Flask, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from auditor.base.errors import AuditError, broke_off, reason
from auditor.base.phrases import Phrase, say
from auditor.desk.case_pages import cases
from auditor.desk.dispute_pages import disputes
from auditor.desk.guard import Guard
from auditor.desk.inbox import Inbox
from auditor.desk.log_pages import logs
from auditor.desk.period_pages import periods
from auditor.desk.rendering import REFUSED, UPLOAD_LIMIT, page
from auditor.desk.rules_pages import house_rules
from auditor.desk.state import Desk

_HEADERS = {
    # The address holds the key, and the pages hold names.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(desk: Desk, key: str) -> Flask:
    """Return the desk as a WSGI application, which answers only under /KEY/LANGUAGE/."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_LIMIT
    app.extensions |= {"desk": desk, "inbox": Inbox(desk)}
    for pages in (cases, logs, disputes, periods, house_rules):
        app.register_blueprint(pages)
    # Before it sends a form, the script asks here whether the desk still runs.
    app.add_url_rule("/running", "running", Response)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _explain)
    app.wsgi_app = Guard(app.wsgi_app, key)  # type: ignore[method-assign]
    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> Response:
    if isinstance(error, AuditError):
        return _refusal(reason(error), REFUSED)
    if isinstance(error, RequestEntityTooLarge):
        return _refusal(say("That is more than the desk takes at once. Send less."), error.code)
    if isinstance(error, HTTPException):
        why = say("The desk has no such page, or cannot read this form. Start again from the menu.")
        return _refusal(why, error.code or REFUSED)
    if os.environ.get("BJ_AUDIT_DEBUG"):
        raise error
    return _refusal(broke_off(f"{type(error).__name__}: {error}"), 500)


def _unsent_reason(status: int) -> str:
    """Return the text of a note that could not be stored, so that it can be copied."""
    return "" if status == RequestEntityTooLarge.code else request.form.get("reason", "")


def _refusal(why: Phrase, status: int) -> Response:
    return page("refusal.html", status, refusal=why, unsent=_unsent_reason(status))
