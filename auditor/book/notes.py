"""Keep in a casebook the notes of the command, the desk and filled-in files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.book.cases import load_cases
from auditor.book.store import open_book, open_to_read
from auditor.notebook.cases import Case
from auditor.notebook.imports import Imported, import_rows, stored_as
from auditor.notebook.notebook import Draft, Notebook
from auditor.notebook.review_files import NoteRow
from auditor.results.casebook import CaseNote, CaseStatus


@contextmanager
def _notebook_of(folder: Path) -> Iterator[Notebook]:
    """Yield a book's cases, and store the notes that are added to them, all or none."""
    with open_book(folder) as book, book.transaction(writing=True):
        notebook = Notebook(load_cases(book), book.next_number("notes"))
        yield notebook
        book.insert(
            "notes", (note.model_dump() | {"day": case.day} for case, note in notebook.added)
        )


def import_notes(folder: Path, rows: Sequence[NoteRow]) -> Imported:
    """Store the note of each row that is new. A bad row is named, and costs no other."""
    with _notebook_of(folder) as notebook:
        imported = import_rows(notebook, rows, for_good=True)
    summary = say(
        "Notes taken into the casebook: {added}. There already: {known}. Refused: {refused}.",
        added=len(imported.rows),
        known=len(rows) - len(imported.rows) - len(imported.refused),
        refused=len(imported.refused),
    )
    return imported._replace(remarks=[summary, *imported.remarks])


def kept_in(folder: Path) -> Callable[[NoteRow], bool]:
    """Return a function that says whether a casebook holds the note in a row."""

    @cache
    def notebook() -> Notebook:
        with open_to_read(folder) as book:
            return Notebook(load_cases(book))

    return lambda row: stored_as(notebook(), row) is not None


class NotesAdded(NamedTuple):
    """The cases that have got a note, and what its writer should know."""

    cases: list[Case]
    remarks: list[Phrase]


def add_notes(folder: Path, keys: Sequence[tuple[str | None, str]], draft: Draft) -> NotesAdded:
    """Add one note to each case, which is named by its day and id, or to none."""
    with _notebook_of(folder) as notebook:
        remarks = []
        cases = list(dict.fromkeys(notebook.case_named(id, day) for day, id in keys))
        if draft.amount is not None and len(cases) > 1:
            raise AuditError(say("An amount belongs to one case. Write a note for each."))
        for case in cases:
            unseen = [note for note in case.notes if draft.is_unaware_of(note)]
            if not any(_is_sent_twice(draft, note) for note in unseen):
                _refuse_to_pay_blindly(case, draft, unseen)
                remarks += notebook.add(case, draft)
        return NotesAdded(cases, remarks)


def _is_sent_twice(draft: Draft, note: CaseNote) -> bool:
    has_same_payment = draft.has_amount_of(note) and draft.has_receipt_of(note)
    has_same_effect = draft.status == note.status and draft.withdraws in (None, note.withdraws)
    return has_same_payment and has_same_effect and draft.has_words_of(note)


def _refuse_to_pay_blindly(case: Case, draft: Draft, unseen: Sequence[CaseNote]) -> None:
    is_paid_meanwhile = any(note.status is CaseStatus.CORRECTED for note in unseen)
    if draft.status is CaseStatus.CORRECTED and is_paid_meanwhile:
        raise AuditError(
            say(
                "{id}: A payment was noted while this form was open. Read that note, and send "
                "yours again if it is about another payment.",
                id=case.id,
            )
        )
