"""What all pages share: their desk, their language, and the ways to answer a request."""

import io
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import current_app, redirect, request, send_file, url_for
from markupsafe import Markup, escape
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Language, Phrase, options_asked, say
from auditor.base.safe import printable
from auditor.config.options import Options
from auditor.config.privacy import Aliases
from auditor.config.rulebook import load_rulebook
from auditor.config.settings import DAY_STARTS, Period, Settings, read_day, read_period
from auditor.game.built_in import DEFAULT_PRESET
from auditor.reports.pages import environment
from auditor.reports.presenting import Presenter
from auditor.results.report import Config

LANGUAGE = "bj_audit.language"
"""The key of a request's language in its WSGI environment."""

_TEMPLATES = Path(__file__).parent / "templates"
_SAID = "said"
LABELS = {
    "from": say("From"), "to": say("To"), "day": say("Gaming day"), "table": say("Table"),
    "at": say("Time, such as 21:04"), "player": say("Player"), "round": say("Round"),
    "reason": say("Reason"), "reviewer": say("Reviewer"), "receipt": say("Receipt"),
    "amount": say("Amount, if only a part"), "find": say("Player or case id"),
    "house": say("The house's name"), "timezone": say("Time zone"),
}  # fmt: skip
"""The fields of the forms, by the names under which a refusal speaks of them."""
UPLOAD_LIMIT = 500_000_000
"""The most bytes in a request. The script sends each file in a request of its own."""
REFUSED = 422
"""The HTTP status of a page that says why something could not be done."""


@dataclass
class Desk:
    """A desk's casebook, and the options that it was started with."""

    folder: Path
    options: Options
    scratch: Path
    """A private folder for dropped files and new seals, which goes when the desk ends."""
    house: str | None = None
    config: Config | None = None
    messages: dict[str, list[Phrase]] = field(default_factory=dict)
    """The page after a form finds here what came of it, under a key in its address."""
    seals: dict[str, tuple[Path, object]] = field(default_factory=dict)
    """The seals that wait to be downloaded, by their digests, each with what it holds."""

    @property
    def aliases(self) -> Aliases:
        """The names under which the pages show people."""
        return self.options.aliases

    def settings_to_show(self, language: Language) -> Settings:
        """Return the settings for showing stored logs, which bring their own rules."""
        return Settings(load_rulebook(DEFAULT_PRESET), language=language, aliases=self.aliases)


def this_desk() -> Desk:
    """Return the desk that the current request has come to."""
    desk: Desk = current_app.extensions["desk"]
    return desk


def this_language() -> Language:
    """Return the language that the current request's address names."""
    language: Language = request.environ[LANGUAGE]
    return language


def page(template: str, status: int = 200, /, **content: Any) -> Response:
    """Return a template as a page. Text that goes back into a form is passed through `as_typed`."""
    # A form is sent to the address of its page, which may tell of the form before it.
    said = request.args.get(_SAID, "") if request.method == "GET" else ""
    templates, refusal = environment(this_language(), _TEMPLATES), content.pop("refusal", None)
    html = templates.get_template(template).render(
        desk=this_desk(),
        url_for=url_for,
        root=request.script_root,
        section=request.blueprint,
        languages={each.value: _this_page_in(each) for each in Language},
        as_typed=escape,
        labels=LABELS,
        marked=_marked(refusal),
        refusal=Presenter(this_language(), this_desk().aliases).shown(refusal),
        in_full=_in_full,
        messages=this_desk().messages.get(said, []),
        upload_limit=UPLOAD_LIMIT,
        **content,
    )
    return Response(html.encode(errors="backslashreplace"), status, mimetype="text/html")


def _marked(refusal: Phrase | None) -> dict[str, Phrase]:
    """Return the labels of the fields that a refusal is about, by their names."""
    asked = options_asked(refusal) if refusal else set()
    return {name: label for name, label in LABELS.items() if name in asked}


@contextmanager
def reading(field: str) -> Iterator[None]:
    """Put any refusal down to one field of the form."""
    try:
        yield
    except AuditError as error:
        raise AuditError(reason(error).about(field)) from error


def period_in(form: Mapping[str, str], is_required: bool = False) -> Period:
    """Return the gaming days in a form's fields."""
    days = []
    for name in ("from", "to"):
        with reading(name):
            days.append(read_day(form.get(name, "").strip() or ("" if is_required else None)))
    with reading("to"):
        return read_period(days[0], days[1], DAY_STARTS)


def _in_full(text: Phrase | str) -> Markup:
    """Return a text whole and with its line breaks. A page cuts any other text that is long."""
    return escape(printable(this_language().show(text, plainly=True), keep="\n"))


def root_in(language: Language) -> str:
    """Return what the addresses of the pages in a language begin with."""
    return f"{request.script_root.rpartition('/')[0]}/{language}"


def _this_page_in(language: Language) -> str:
    root = root_in(language)
    if not current_app.url_map.bind("").test(request.path, "GET"):
        return f"{root}/"
    path = quote(request.path)
    return f"{root}{path}?{request.query_string.decode(errors='replace')}".removesuffix("?")


def go_on(endpoint: str, messages: Sequence[Phrase], **arguments: Any) -> Response:
    """Answer a form with the address of a page, so that reloading does not send the form again."""
    key = secrets.token_hex(4)
    this_desk().messages[key] = list(messages)
    arguments[_SAID] = key
    return redirect(url_for(endpoint, **arguments), 303)


def download(content: bytes, name: str) -> Response:
    """Return a file for the browser to save."""
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
