"""Take the notes of filled-in reports to their cases, in a casebook or in a run without one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError, reason
from auditor.base.money import to_text, to_units
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.config.privacy import WITHHELD
from auditor.notebook.cases import Case, as_reported
from auditor.notebook.notebook import UNSIGNED, Draft, Notebook, amount_typed, status_typed
from auditor.notebook.review_files import NoteRow, days_meant
from auditor.results.casebook import CaseNote, CaseStatus
from auditor.results.findings import FINDINGS, FORMER_IDS, NOTED
from auditor.results.report import REVIEW_COLUMNS, Note, Overruled

_OF_A_REVIEW = (*REVIEW_COLUMNS, "repaid", NOTED)


class Imported(NamedTuple):
    """What became of the rows of some files."""

    rows: dict[int, NoteRow]
    """The rows that were added, by the numbers of their notes."""
    remarks: list[Phrase]
    refused: list[Phrase]


def import_rows(notebook: Notebook, rows: Sequence[NoteRow], for_good: bool) -> Imported:
    """Add the note of each row that is new. A bad row is named, and costs no other.

    A casebook keeps notes `for_good`, so there even a remark needs a name and a clear day.
    """
    imported = Imported({}, [], [])
    # A verdict on "all that is open" means what the payments beside it have left. A pseudonymised
    # copy of a note gives way to the note itself.
    in_order = sorted(rows, key=lambda row: (row.reason == WITHHELD, not row.has_amount))
    verdicts: dict[tuple[str, str], list[NoteRow]] = defaultdict(list)
    for row in in_order:
        where = f"{row.file}:{row.line}:"
        if stored := stored_as(notebook, row):
            imported.remarks.extend(joined([where, each]) for each in _on_repeat(row, stored))
            for case in notebook.cases_named(row.id, _day_of(row)):
                verdicts[case.day, case.id] += [row] if _is_verdict(_draft_of(row)) else []
            continue
        try:
            case, draft = notebook.case_named(row.id, _day_of(row)), _draft_of(row, for_good)
            if _is_verdict(draft):
                _refuse_a_tie(row, verdicts[case.day, case.id])
            said = notebook.add(case, draft)
        except AuditError as error:
            imported.refused.append(joined([where, reason(error)]))
            continue
        verdicts[case.day, case.id] += [row] if _is_verdict(draft) else []
        imported.rows[notebook.added[-1][1].number] = row
        imported.remarks.extend(joined([where, each]) for each in said)
    return imported


def _is_verdict(draft: Draft) -> bool:
    return draft.status is not None and draft.amount is None


def _refuse_a_tie(row: NoteRow, rivals: Sequence[NoteRow]) -> None:
    """Refuse a verdict if only the order of the files would decide between it and another."""
    days = days_meant(row.date)
    for rival in rivals:
        others = days_meant(rival.date)
        is_decided = days and others and (max(days) < min(others) or max(others) < min(days))
        if status_typed(rival.status) != status_typed(row.status) and not is_decided:
            raise AuditError(
                say(
                    "Finding {id} is {one} in {here} and {other} in {there}. Remove one entry, or "
                    "date both.",
                    id=row.id,
                    one=rival.status,
                    here=f"{rival.file}:{rival.line}",
                    other=row.status,
                    there=f"{row.file}:{row.line}",
                )
            )


def stored_as(notebook: Notebook, row: NoteRow) -> CaseNote | None:
    """Return the last note of the book that says all that a row says."""
    with suppress(AuditError):
        draft = _draft_of(row)
        for case in notebook.cases_named(row.id, _day_of(row)):
            for note in reversed(case.all_notes):
                if _equals(draft, note, row.payment is not None):
                    return note
    return None


def _equals(draft: Draft, note: CaseNote, with_payment: bool) -> bool:
    """A sheet with no column for amounts shows a case that is repaid in part as open."""
    if draft.status not in (None, note.status) or draft.date not in (None, note.date):
        return False
    has_its_receipt = draft.has_receipt_of(note) or draft.receipt == WITHHELD
    if with_payment and not (draft.has_amount_of(note) and has_its_receipt):
        return False
    # A pseudonymised report withholds the reason, and gives the reviewer an alias.
    return draft.has_words_of(note) or draft.reason == WITHHELD


def _on_repeat(row: NoteRow, note: CaseNote) -> Iterator[Phrase]:
    """Someone who types a note again, with the first before his eyes, means a second one."""
    if not _draft_of(row).is_unaware_of(note):
        yield say(
            "This row equals note {n}, and is ignored. If it is meant as a further note, give it "
            "its own date or receipt.",
            n=str(note.number),
        )


def _day_of(row: NoteRow) -> str | None:
    return min(days_meant(row.gaming_day), default=None)


def _draft_of(row: NoteRow, for_good: bool = False) -> Draft:
    """Return the note in a row. Refuse one that is unclear or unsigned."""
    days = days_meant(row.date)
    if row.date and len(days) != 1 and for_good:
        raise AuditError(
            say("{day} is not a day. Write it as 2026-03-14 or 14.03.2026.", day=quoted(row.date))
        )
    amount, receipt = row.payment or ("", "")
    status, date = status_typed(row.status), min(days, default=None)
    draft = Draft(row.reason, row.reviewer, status, amount_typed(amount), receipt or None, date)
    if not draft.is_signed and (for_good or (status and not status.is_open)):
        raise AuditError(UNSIGNED)
    return draft._replace(seen=row.last_note, is_imported=True)


class Reviewed(NamedTuple):
    """The findings with their notes filled in, and the notes that no finding shows."""

    findings: pa.Table
    unmatched: Sequence[Note] = ()
    overruled: Sequence[Overruled] = ()
    earlier_payments: Sequence[Note] = ()
    remarks: Sequence[Phrase] = ()


def apply_reviews(findings: pa.Table, rows: Sequence[NoteRow]) -> Reviewed:
    """Treat the findings as cases, and the rows as their notes. Refuse what a casebook would."""
    if not rows:
        return Reviewed(findings)
    cases = {
        at: Case(each["gaming_day"] or "", each) for at, each in _named(findings, rows).items()
    }
    notebook = Notebook(list(cases.values()))
    matching = [row for row in rows if notebook.cases_named(row.id)]
    imported = import_rows(notebook, _with_reopenings(matching), for_good=False)
    if imported.refused:
        raise AuditError(joined(imported.refused, "\n"))
    shown, overruled, payments = {}, [], []
    for at, case in cases.items():
        if not case.notes:
            continue
        written = {n.number: note_of(imported.rows[n.number], case.id) for n in case.in_order}
        holds, counting = (
            written.pop(case.shown_note.number),
            {n.number for n in case.corrections()},
        )
        shown[at] = as_reported(case) | holds.model_dump(include={"reason", "reviewer", "date"})
        for number, note in written.items():
            if number in counting and (note.amount or note.receipt):
                payments.append(note)
            else:
                overruled.append(Overruled(note=note, by=holds))
    unmatched = [note_of(row) for row in rows if not notebook.cases_named(row.id)]
    return Reviewed(_filled_in(findings, shown), unmatched, overruled, payments, imported.remarks)


def _with_reopenings(rows: Sequence[NoteRow]) -> list[NoteRow]:
    """A run's report shows an open finding by an empty status. So a later such row reopens it."""
    last_verdict: dict[str, str] = {}
    for row in filter(attrgetter("status"), rows):
        day = max(days_meant(row.date), default=str(date.max))
        last_verdict[row.id] = max(day, last_verdict.get(row.id, day))

    def reopens(row: NoteRow) -> bool:
        day = min(days_meant(row.date), default="")
        return not row.status and day > last_verdict.get(row.id, day)

    return [row._replace(status=CaseStatus.OPEN) if reopens(row) else row for row in rows]


def _named(findings: pa.Table, rows: Sequence[NoteRow]) -> dict[int, dict[str, Any]]:
    """Return by position the findings that some rows name, under any of their ids."""
    ids = pa.array({row.id.casefold() for row in rows}, pa.string())
    former = findings[FORMER_IDS].combine_chunks()
    by_former = pc.list_parent_indices(former).filter(
        pc.is_in(pc.utf8_lower(former.flatten()), ids)
    )
    by_own = np.flatnonzero(pc.is_in(pc.utf8_lower(findings["id"]), ids))
    positions = sorted({*by_own.tolist(), *by_former.to_pylist()})
    return dict(
        zip(positions, findings.take(pa.array(positions, pa.int64())).to_pylist(), strict=True)
    )


def _filled_in(findings: pa.Table, shown: dict[int, dict[str, Any]]) -> pa.Table:
    positions = pc.index_in(pa.array(range(len(findings)), pa.int64()), pa.array(shown, pa.int64()))
    is_repaid = any(each["repaid"] for each in shown.values())
    for name in (*_OF_A_REVIEW, "message") if is_repaid else _OF_A_REVIEW:
        field = FINDINGS.field(name)
        cells = pa.array([each[name] for each in shown.values()], field.type).take(positions)
        if name == "message":
            cells = pc.coalesce(cells.cast(pa.string()), findings[name].cast(pa.string()))
            cells = cells.cast(field.type)
        findings = findings.set_column(FINDINGS.get_field_index(name), field, cells)
    return findings


def note_of(row: NoteRow, id: str | None = None) -> Note:
    """Return the note in a row as a report lists it, under the id that its finding has today."""
    try:
        draft = _draft_of(row)
    except AuditError as error:
        raise AuditError(joined([f"{row.file}:{row.line}:", reason(error)])) from error
    return Note(
        id=id or row.id,
        file=row.file,
        line=row.line,
        status=draft.status,
        reason=row.reason or None,
        reviewer=row.reviewer or None,
        date=draft.date if len(days_meant(row.date)) == 1 else row.date or None,
        amount=None if draft.amount is None else to_text(to_units(draft.amount)),
        receipt=draft.receipt,
    )


def current_ids(findings: pa.Table) -> dict[str, str]:
    """Return for each former id that is no longer in use the id that its finding has today."""
    renamed = findings.select(["id", FORMER_IDS]).filter(findings[FORMER_IDS].is_valid())
    now = {former: each["id"] for each in renamed.to_pylist() for former in each[FORMER_IDS]}
    for still_in_use in findings["id"].filter(pc.is_in(findings["id"], pa.array(now, pa.string()))):
        del now[still_in_use.as_py()]
    return now
