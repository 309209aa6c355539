"""Take the notes of filled-in reports into a notebook, row by row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.config.privacy import WITHHELD
from auditor.notebook.notebook import UNSIGNED, Draft, Notebook, amount_typed, status_typed
from auditor.notebook.review_files import NoteRow, days_meant
from auditor.results.casebook import CaseNote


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
                verdicts[case.day, case.id] += [row] if _is_verdict(draft_of(row)) else []
            continue
        try:
            case, draft = notebook.case_named(row.id, _day_of(row)), draft_of(row, for_good)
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
        draft = draft_of(row)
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
    if not draft_of(row).is_unaware_of(note):
        yield say(
            "This row equals note {n}, and is ignored. If it is meant as a further note, give it "
            "its own date or receipt.",
            n=str(note.number),
        )


def _day_of(row: NoteRow) -> str | None:
    return min(days_meant(row.gaming_day), default=None)


def draft_of(row: NoteRow, for_good: bool = False) -> Draft:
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
