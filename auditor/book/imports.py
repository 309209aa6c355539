"""Take the notes of filled-in reports into a casebook, row by row."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Phrase, joined, quoted, say
from auditor.book.drafts import Draft, amount_typed, status_typed
from auditor.book.notes import Notebook
from auditor.book.store import open_book, open_to_read
from auditor.config.privacy import WITHHELD
from auditor.pipeline.reviews import NoteRow, days_meant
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
            where = f"{row.file}:{row.line}:"
            if stored := stored_as(notebook, row):
                remarks += [joined([where, each]) for each in _remarks_on_repeat(row, stored)]
                continue
            try:
                said = notebook.add(notebook.case_named(row.id, _day_of(row)), _draft_of(row))
            except AuditError as error:
                refused.append(joined([where, reason(error)]))
                continue
            added += 1
            remarks += [joined([where, each]) for each in said]
    summary = say(
        "Notes taken into the casebook: {added}. There already: {known}. Refused: {refused}.",
        added=added,
        known=len(rows) - added - len(refused),
        refused=len(refused),
    )
    return Imported([summary, *remarks], refused)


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
    """A report shows a note without its amount, and a case that is repaid in part as open."""
    if draft.status not in (None, note.status) or draft.date not in (None, note.date):
        return False
    if with_payment and not (draft.has_amount_of(note) and draft.has_receipt_of(note)):
        return False
    # A pseudonymised report withholds the reason, and gives the reviewer an alias.
    return draft.has_words_of(note) or draft.reason == WITHHELD


def _remarks_on_repeat(row: NoteRow, note: CaseNote) -> Iterator[Phrase]:
    """Someone who types a note again, with the first before his eyes, means a second one."""
    if not _draft_of(row).is_unaware_of(note):
        yield say(
            "This row equals note {n}, and is ignored. If it is meant as a further note, give it "
            "its own date or receipt.",
            n=str(note.number),
        )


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
    draft = Draft(row.reason, row.reviewer, status, amount_typed(amount), receipt or None, date)
    return draft._replace(seen=row.last_note)


def kept_in(folder: Path) -> Callable[[NoteRow], bool]:
    """Return a function that says whether a casebook holds the note in a row."""

    @cache
    def notebook() -> Notebook:
        with open_to_read(folder) as book:
            return Notebook(book)

    return lambda row: stored_as(notebook(), row) is not None
