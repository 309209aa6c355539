"""List and filter the cases, show one with its round, and take notes on them."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from flask import Blueprint, abort, request
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, count, from_json, say
from auditor.book.cases import CaseFilter, Overview, add_notes, case_records, load_cases, overview
from auditor.book.lookup import round_of_case
from auditor.book.store import is_started, open_to_read
from auditor.copies.changes import changed_cells
from auditor.desk.pages import (
    REFUSED,
    download,
    go_on,
    page,
    period_in,
    reading,
    this_desk,
    this_language,
)
from auditor.desk.uploads import this_inbox
from auditor.logs.fields import FIELDS
from auditor.notebook.cases import Case
from auditor.notebook.notebook import Draft, amount_typed, status_typed
from auditor.reports import case_list
from auditor.reports.document import ReportTable
from auditor.reports.presenting import Presenter
from auditor.results.casebook import STATUSES_OF_NOTES
from auditor.results.codes import Code, code_named

CHOSEN = {"table": FIELDS["table"].title, "dealer": FIELDS["dealer"].title, "code": say("Finding")}
"""The filters that offer a choice of the values that the cases have."""
_HEADLINES: dict[str, object] = {code.value: code_named(code).headline for code in Code}
_KEYS = (*CHOSEN, "find", "from", "to", "all")

cases = Blueprint("cases", __name__)
_ON_A_PAGE = 100


def _filters() -> dict[str, str]:
    """Return the filters that the address sets."""
    return {key: value for key in _KEYS if (value := request.args.get(key, "").strip())}


def _overview(filters: Mapping[str, str]) -> Overview:
    if not is_started(this_desk().folder):
        return Overview([], None, [])
    return overview(this_desk().folder, period_in(filters), "all" in filters)


def _filtered(whole: Overview, filters: Mapping[str, str]) -> Overview:
    chosen = {key: filters[key] for key in CHOSEN.keys() & filters}
    cases = [each for each in whole.cases if chosen == {key: _shown(each, key) for key in chosen}]
    sought = filters.get("find", "")
    if with_that_id := [case for case in cases if case.id.casefold() == sought.casefold()]:
        return whole._replace(cases=with_that_id)
    return CaseFilter(player=sought).applied_to(whole._replace(cases=cases), this_desk().aliases)


def _choices(key: str, listed: Sequence[Case], chosen: str) -> list[tuple[str, str]]:
    """Return each value that a filter can have with its title, in the order of the titles."""
    values = {chosen, *(_shown(case, key) for case in listed)} - {""}
    titles = _HEADLINES if key == "code" else {}
    worded = ((value, this_language().show(titles.get(value, value))) for value in values)
    return sorted(worded, key=lambda choice: choice[1].casefold())


def _shown(case: Case, key: str) -> str:
    value = case.finding.get(key) or ""
    return this_desk().aliases.of(value) if key == "dealer" else value


def _records(listed: Sequence[Case]) -> list[dict[str, Any]]:
    return case_records(listed, this_language(), this_desk().aliases)


@cases.get("/")
def listing(refusal: Phrase | None = None) -> Response:
    """Show the open cases, oldest first."""
    filters = _filters()
    try:
        whole = _overview(filters)
    except AuditError as error:
        whole, refusal = _overview({}), reason(error)
    filtered = _filtered(whole, filters)
    fitting = filtered.cases
    pages = range(1, max(len(fitting) - 1, 0) // _ON_A_PAGE + 2)
    number = min(max(request.args.get("page", 1, int), pages[0]), pages[-1])
    records = _records(fitting[(number - 1) * _ON_A_PAGE : number * _ON_A_PAGE])
    return page(
        "cases.html",
        REFUSED if refusal else 200,
        overview=filtered,
        waiting=this_inbox().waiting,
        filters=filters,
        titles=CHOSEN,
        choices={key: _choices(key, whole.cases, filters.get(key, "")) for key in CHOSEN},
        cases=records,
        pages=pages,
        number=number,
        **_for_the_form(records, refusal),
    )


def _for_the_form(records: case_list.Records, refusal: Phrase | None) -> dict[str, Any]:
    """A note that was refused comes back in its form, with the notes that have arrived since."""
    return {
        "refusal": refusal,
        "typed": request.form,
        "seen": case_list.last_note(records),
        "statuses": STATUSES_OF_NOTES,
    }


@cases.get("/cases.xlsx")
def workbook() -> Response:
    """Return the listed cases for a colleague to fill in."""
    filters = _filters()
    records = _records(_filtered(_overview(filters), filters).cases)
    name = this_language().word(say("cases-{day}.xlsx", day=str(date.today())))
    return download(case_list.as_workbook(records, this_language()), name)


@cases.post("/")
def note_on_several() -> Response:
    """Add one note to all the cases that are ticked."""
    ticked = (each.partition("/") for each in request.form.getlist("case"))
    try:
        messages = _add_note([(day, id) for day, _, id in ticked])
    except AuditError as error:
        return listing(reason(error))
    return go_on(".listing", messages, **_filters())


@cases.get("/cases/<day>/<id>")
def case(day: str, id: str, refusal: Phrase | None = None) -> Response:
    """Show a case with its round in cards, and all its notes."""
    desk = this_desk()
    with open_to_read(desk.folder) as book:
        found = next((each for each in load_cases(book, day, day) if each.id == id), None)
    if found is None:
        abort(404)
    dispute, why_no_round = None, None
    try:
        dispute = round_of_case(found, desk.folder, desk.settings_to_show(this_language()))
    except AuditError as error:
        why_no_round = reason(error)
    records = _records([found])
    return page(
        "case.html",
        REFUSED if refusal else 200,
        case=records[0],
        changes=_changes(found),
        can_be_withdrawn=[
            note.number for each in (*found.earlier, found) for note in each.holding if note.status
        ],
        dispute=dispute,
        why_no_round=why_no_round,
        **_for_the_form(records, refusal),
    )


def _changes(case: Case) -> ReportTable:
    """Return each round that an edited log has changed, with the old value beside the new."""
    cells = changed_cells(from_json(case.finding["message"]))
    rows = Presenter(this_language(), this_desk().aliases).shown(cells)
    headings = [say("Round"), say("Column"), say("In the casebook"), say("In this log")]
    return ReportTable(headings, rows if case.finding["code"] == Code.LOG_CHANGED else [], left=4)


@cases.post("/cases/<day>/<id>")
def note_on_one(day: str, id: str) -> Response:
    """Add a note to a case."""
    try:
        messages = _add_note([(day, id)])
    except AuditError as error:
        return case(day, id, reason(error))
    return go_on(".case", messages, day=day, id=id)


def _add_note(keys: Sequence[tuple[str, str]]) -> list[Phrase]:
    """Store the note in the request's form, and return what to tell its writer."""
    if not keys:
        raise AuditError(say("Tick the cases that the note is for."))
    noted, remarks = add_notes(this_desk().folder, keys, _draft())
    stored = count(
        len(noted), "The note is stored on {n} case.", "The note is stored on {n} cases."
    )
    return [stored, *remarks]


def _draft() -> Draft:
    form = request.form
    # A browser sends line breaks as Windows writes them.
    words = form.get("reason", "").replace("\r\n", "\n")
    draft = Draft(words, form.get("reviewer", ""), seen=form.get("seen", 0, int))
    if withdraws := form.get("withdraws", type=int):
        # Whatever else the form holds, withdrawing a note decides nothing and pays nothing.
        mistake = this_language().word(say("The note was a mistake."))
        is_for_another_note = any(map(form.get, ("status", "amount", "receipt")))
        why = mistake if is_for_another_note else words.strip() or mistake
        return draft._replace(reason=why, withdraws=withdraws)
    with reading("amount"):
        amount = amount_typed(form.get("amount", ""))
    status = status_typed(form.get("status", ""))
    return draft._replace(status=status, amount=amount, receipt=form.get("receipt"))
