"""Take the notes of filled-in reports into a casebook, row by row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.book.notes import (
    SAME_PAYMENT,
    Draft,
    Notebook,
    amount_typed,
    repeats_a_payment,
    status_typed,
)
from auditor.book.store import open_book, open_to_read
from auditor.config.privacy import WITHHELD
from auditor.pipeline.reviews import NoteRow, days_meant
from auditor.reports.safe import printable
from auditor.results.cases import CaseNote


class Imported(NamedTuple):
    """This says what became of the rows of some files."""

    remarks: list[Phrase]
    refused: list[Phrase]


def import_notes(folder: Path, rows: Sequence[NoteRow]) -> Imported:
    """Store the note of each row that is new. A bad row is named, and costs no other."""
    added, remarks, refused = 0, [], []
    with open_book(folder) as book, book.transaction(writing=True):
        notebook = Notebook(book)
        for row in rows:
            if is_stored(notebook, row):
                continue
            where = f"{row.file}:{row.line}:"
            try:
                case, draft = notebook.case_named(row.id, _day_of(row)), _draft_of(row)
                note = notebook.add(case, draft, may_be_edited=True)
            except AuditError as error:
                refused.append(joined([where, reason(error)]))
                continue
            added += 1
            if repeats_a_payment(note):
                remarks.append(joined([where, SAME_PAYMENT]))
    summary = say(
        "Notes taken into the casebook: {added}. There already: {known}. Refused: {refused}.",
        added=added,
        known=len(rows) - added - len(refused),
        refused=len(refused),
    )
    return Imported([summary, *remarks], refused)


def is_stored(notebook: Notebook, row: NoteRow) -> bool:
    """Return whether a row says nothing that the book does not hold."""
    with suppress(AuditError):
        draft = _draft_of(row)
        notes = (
            note for case in notebook.cases_named(row.id, _day_of(row)) for note in case.all_notes
        )
        return any(_equals(draft, note, row.payment is not None) for note in notes)
    return False


def _equals(draft: Draft, note: CaseNote, with_payment: bool) -> bool:
    """A report shows a note without its amount, and a case that is repaid in part as open."""
    if draft.status not in (None, note.status) or draft.date not in (None, note.date):
        return False
    payment = None if note.amount is None else Decimal(note.amount), note.receipt
    if with_payment and (draft.amount, draft.receipt) != payment:
        return False
    words = [
        _as_in_any_file(each) for each in (draft.reason, draft.reviewer, note.reason, note.reviewer)
    ]
    # A pseudonymised report withholds the reason, and gives the reviewer an alias.
    return words[:2] == words[2:] or draft.reason == WITHHELD


def _as_in_any_file(text: str) -> list[str]:
    return printable(text, keep="\r\n\t").split()


def _day_of(row: NoteRow) -> str | None:
    return min(days_meant(row.gaming_day), default=None)


def _draft_of(row: NoteRow) -> Draft:
    days = days_meant(row.date)
    if row.date and len(days) != 1:
        raise AuditError(
            say("{day} is not a day. Write it as 2026-03-14 or 14.03.2026.", day=quoted(row.date))
        )
    amount, receipt = row.payment or ("", "")
    status, date = status_typed(row.status), min(days, default=None)
    return Draft(row.reason, row.reviewer, status, amount_typed(amount), receipt or None, date)


def kept_in(folder: Path) -> Callable[[NoteRow], bool]:
    """Return a function that says whether a casebook holds the note in a row."""

    @cache
    def notebook() -> Notebook:
        with open_to_read(folder) as book:
            return Notebook(book)

    return lambda row: is_stored(notebook(), row)
