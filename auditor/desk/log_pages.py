"""Take logs by drag and drop, ask what is unclear about them, and show their verdicts."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, say
from auditor.base.toml_files import as_toml, read_toml, toml_in
from auditor.book.new_files import BookOptions
from auditor.book.nights import Night, nights_of
from auditor.book.record import supersede_days
from auditor.book.recorded_logs import AuditSettings, days_without_ledger
from auditor.book.store import forget, is_started, open_to_read, remembered_in
from auditor.config.settings import read_day
from auditor.desk.columns import IGNORE, Preview, field_titles
from auditor.desk.pages import REFUSED, go_on, page, period_in, reading, this_desk, this_language
from auditor.desk.questions import QUESTIONS, in_words, mapping_in
from auditor.desk.uploads import Upload, this_inbox
from auditor.logs.mapping import SHIPPED_MAPPINGS
from auditor.reports.case_wording import missing_ledgers
from auditor.reports.presenting import Presenter
from auditor.results.audit import Audit
from auditor.results.report import Head

logs = Blueprint("logs", __name__, url_prefix="/logs")
_LONGEST_NAME = 255
_MOST_NIGHTS = 62


def _upload(number: int) -> Upload:
    return this_inbox().uploads.get(number) or abort(404)


@logs.get("")
def listing(refusal: Phrase | None = None) -> Response:
    """Show the place to drop logs, and what has become of those that were dropped."""
    # What needs someone's attention stands first, and otherwise the newest.
    uploads = sorted(
        this_inbox().uploads.values(), key=lambda each: (not each.question, -each.number)
    )
    remembered, nights = remembered_in(this_desk().folder), _nights()
    return page(
        "logs.html",
        REFUSED if refusal else 200,
        uploads=uploads,
        remembered=remembered,
        nights=nights,
        without_ledger=_without_ledger(nights),
        most_nights=_MOST_NIGHTS,
        typed=request.form,
        refusal=refusal,
        **_for_uploads(),
    )


def _nights() -> list[Night]:
    desk = this_desk()
    if not is_started(desk.folder):
        return []
    try:
        present = AuditSettings.of(desk.options.settings(this_language()))
    except AuditError:
        return []  # The page of the house rules says what is wrong with them.
    with open_to_read(desk.folder) as book:
        return nights_of(book, present, read_day(request.args.get("to")) or date.max, _MOST_NIGHTS)


def _without_ledger(nights: list[Night]) -> list[Phrase]:
    if not nights:
        return []
    first, last = (date.fromisoformat(nights[at].day) for at in (-1, 0))
    with open_to_read(this_desk().folder) as book:
        return list(missing_ledgers(days_without_ledger(book, first, last)))


@logs.post("/again")
def judge_again() -> Response:
    """Judge the stored logs of some days under the present rules."""
    desk, why = this_desk(), request.form.get("reason", "").strip()
    try:
        period = period_in(request.form, is_required=True)
        if not why:
            raise AuditError(say("Give the reason, which the casebook keeps.").about("reason"))
        settings = replace(
            desk.options.settings(this_language()),
            period=period._replace(day_starts=desk.options.day_starts),
        )
        with reading("from"):
            recorded = supersede_days(settings, BookOptions(desk.folder, supersede=why))
    except AuditError as error:
        return listing(reason(error))
    for upload in [each for each in this_inbox().uploads.values() if each.audit]:
        this_inbox().remove(upload)  # Its verdict may no longer hold.
    return go_on(".listing", recorded.remarks)


@logs.get("/<int:number>")
def one(number: int) -> Response:
    """Return the part of the page that is about one file, for the script to keep it up to date."""
    return page("upload.html", upload=_upload(number), **_for_uploads())


def _for_uploads() -> dict[str, Any]:
    options = this_desk().options
    return {
        "questions": QUESTIONS,
        "in_words": in_words,
        "mapping_in": mapping_in,
        "today": str(date.today()),
        "ignore": IGNORE,
        "shipped_mappings": SHIPPED_MAPPINGS,
        "field_titles": lambda: field_titles(options.settings(this_language()).rulebook),
        "head_of": _head_of,
    }


def _head_of(audit: Audit) -> Head:
    return Presenter(this_language(), this_desk().aliases).head(audit.head)


@logs.post("")
def receive() -> Response:
    """Take the files of a form, and start to audit them."""
    files = [file for file in request.files.getlist("log") if file.filename]
    if not files:
        raise AuditError(say("Choose a file first."))
    why = request.form.get("supersede", "").strip()
    for file in files:
        name = re.split(r"[/\\]", file.filename or "")[-1]
        this_inbox().add(
            name[-_LONGEST_NAME:] or "log", file.stream, {"supersede": why} if why else {}
        )
    return redirect(url_for(".listing"), 303)


@logs.post("/<int:number>")
def answer(number: int) -> Response:
    """Take the answers about a file. If they come twice, the file no longer waits for them."""
    upload = _upload(number)
    if question := upload.question:
        # Several sheets may be ticked.
        answers = {flag: "\n".join(request.form.getlist(flag)).strip() for flag in question.flags}
        if "mapping" in answers:
            answers["mapping"] = as_toml(_mapping_given(upload, question.preview))
        this_inbox().answer(upload, answers)
    return redirect(url_for(".listing"), 303)


def _mapping_given(upload: Upload, preview: Preview | None) -> dict[str, Any]:
    """Return the content of a mapping file, of a built-in mapping, or of the form for columns."""
    if file := request.files.get("mapping-file"):
        return toml_in(file.read(), file.filename or "")
    if shipped := SHIPPED_MAPPINGS.get(request.form.get("mapping", "")):
        return read_toml(shipped)
    earlier = mapping_in(upload.applied)
    return preview.mapping_from(request.form, earlier) if preview else earlier


@logs.post("/<int:number>/remove")
def remove(number: int) -> Response:
    """Take a file off the list."""
    if upload := this_inbox().uploads.get(number):
        this_inbox().remove(upload)
    return redirect(url_for(".listing"), 303)


@logs.post("/forget")
def forget_answers() -> Response:
    """Forget the answers for a layout, so that its next log is asked about again."""
    forget(this_desk().folder, request.form["layout"])
    return redirect(url_for(".listing"), 303)
