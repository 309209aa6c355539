"""Assemble the desk's pages, and serve them on loopback to whoever has their address.

Every address starts with a random key and a language: /KEY/de/. A cookie would not do for the key,
since browsers send it to every other port of the machine as well.
"""

import logging
import os
import re
import secrets
import socket
from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, request
from waitress import create_server
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from auditor.base.errors import AuditError, broke_off, reason
from auditor.base.phrases import Language, Phrase, say
from auditor.desk.case_pages import cases
from auditor.desk.dispute_pages import disputes
from auditor.desk.fairness_page import fairness
from auditor.desk.log_pages import logs
from auditor.desk.pages import LANGUAGE, REFUSED, UPLOAD_LIMIT, Desk, page
from auditor.desk.period_pages import periods
from auditor.desk.rules_pages import house_rules
from auditor.desk.settings_page import settings
from auditor.desk.uploads import Inbox

_HEADERS = {
    # The address holds the key, and the pages hold names.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(
    rf"/(?P<key>[^/]+)/(?P<language>{'|'.join(Language)})(?P<page>/.*)", re.DOTALL
)
_REFUSAL = say(
    "This is not the desk's address. Open the one that the desk printed when it was last started."
)


def create_app(desk: Desk, key: str) -> Flask:
    """Return the desk as a WSGI application, which answers only under /KEY/LANGUAGE/."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_LIMIT
    app.extensions |= {"desk": desk, "inbox": Inbox(desk)}
    for pages in (cases, logs, disputes, periods, fairness, house_rules, settings):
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


def _refusal(why: Phrase, status: int) -> Response:
    """The page shows the text of a note that could not be stored, so that it can be copied."""
    unsent = "" if status == RequestEntityTooLarge.code else request.form.get("reason", "")
    return page("refusal.html", status, refusal=why, unsent=unsent)


class Guard:
    """Refuses a request without the key, and passes on only what follows the language."""

    def __init__(self, pages: WSGIApplication, key: str) -> None:
        self._pages, self._key = pages, key

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        address = _ADDRESS.fullmatch(environ["PATH_INFO"])
        has_key = address and secrets.compare_digest(address["key"].encode(), self._key.encode())
        if not (address and has_key and _is_from_this_desk(environ)):
            text = "\n".join(language.word(_REFUSAL) for language in Language)
            return Response(text, 403)(environ, start_response)
        environ["SCRIPT_NAME"] = f"/{self._key}/{address['language']}"
        environ["PATH_INFO"] = address["page"]
        environ[LANGUAGE] = Language(address["language"])
        return self._pages(environ, start_response)


def _is_from_this_desk(environ: WSGIEnvironment) -> bool:
    """Another site may point its own name at loopback, or have the browser send a form there."""
    host = environ.get("HTTP_HOST", "")
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        return False
    # A browser names the origin of every form, so a request without one is no other site's form.
    return environ.get("HTTP_ORIGIN") in (None, f"http://{host}")


def listen(desk: Desk, port: int, language: Language) -> tuple[str, Callable[[], None]]:
    """Take a port. Return the desk's address, and a function that answers requests until Ctrl-C."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise AuditError(
            say(
                "Port {port} cannot be used: {cause}. Leave --port out, and a free one is taken.",
                port=str(port),
                cause=os.strerror(error.errno or 0),
            )
        ) from error
    # A request that has to wait for a thread is no news to the person at the desk.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    key = secrets.token_urlsafe(18)
    app = create_app(desk, key)
    # Waitress takes in a whole request before the key is looked at.
    server = create_server(app, sockets=[listener], max_request_body_size=UPLOAD_LIMIT)
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/{language}/", server.run
