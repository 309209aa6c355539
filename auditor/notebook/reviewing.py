"""Apply review files to the findings of a run that has no casebook."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError, reason
from auditor.base.money import to_text, to_units
from auditor.base.phrases import Phrase, joined
from auditor.notebook.cases import Case, as_reported
from auditor.notebook.imports import draft_of, import_rows
from auditor.notebook.notebook import Notebook
from auditor.notebook.review_files import NoteRow, days_meant
from auditor.results.casebook import CaseStatus
from auditor.results.findings import FINDINGS, FORMER_IDS, NOTED
from auditor.results.report import REVIEW_COLUMNS, Note, Overruled

_OF_A_REVIEW = (*REVIEW_COLUMNS, "repaid", NOTED)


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
    by_own = pc.indices_nonzero(pc.is_in(pc.utf8_lower(findings["id"]), ids))
    positions = sorted({*by_own.to_pylist(), *by_former.to_pylist()})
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
        draft = draft_of(row)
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
