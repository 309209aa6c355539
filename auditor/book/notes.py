"""Add notes to cases, and refuse those that must not be stored."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from auditor.base.errors import AuditError, not_a_choice
from auditor.base.money import to_decimal, to_text, to_units
from auditor.base.phrases import Language, Phrase, When, joined, quoted, say
from auditor.book.cases import Case
from auditor.book.loading import load_cases
from auditor.book.store import Book, now, open_book
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.conventions import DecimalMark
from auditor.logs.cells.text import squash, trim
from auditor.reports.case_wording import STATUS_WORDS
from auditor.results.cases import STATUSES_OF_NOTES, CaseNote, CaseStatus
from auditor.results.findings import FORMER_IDS

_LONGEST_TEXT = 30_000  # A cell of Excel holds little more.
SAME_PAYMENT = say(
    "The case has a payment with this amount and receipt already. The note is stored, but the "
    "amount is not counted again. For a further payment, give its own receipt."
)


class Draft(NamedTuple):
    """This is a note as someone has written it, before it is held against its case."""

    reason: str
    reviewer: str
    status: CaseStatus | None = None
    amount: Decimal | None = None
    receipt: str | None = None
    date: str | None = None
    withdraws: int | None = None


class Notebook:
    """This finds a book's cases by id. To add notes, make it within a writing transaction."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._by_id: dict[str, list[Case]] = {}
        cases = load_cases(book)
        for case in cases:
            self._by_id.setdefault(case.id.casefold(), []).append(case)
        for case in cases:
            for former in case.finding.get(FORMER_IDS, ()):
                self._by_id.setdefault(former.casefold(), [case])

    def cases_named(self, id: str, day: str | None = None) -> list[Case]:
        """Return the cases with an id. The day only chooses among several."""
        cases = self._by_id.get(id.strip().casefold(), [])
        return [case for case in cases if case.day == day] or cases

    def case_named(self, id: str, day: str | None = None) -> Case:
        """Return the one case that an id means, or refuse."""
        cases = self.cases_named(id, day)
        if not cases:
            raise AuditError(
                say(
                    "The casebook has no case {id}. `bj-audit book cases --all` lists them.",
                    id=quoted(id),
                )
            )
        if len(cases) > 1:
            raise AuditError(
                say(
                    "{id} is a case on several days: {days}. Say which, with --day.",
                    id=id,
                    days=joined((When(case.day) for case in cases), ", "),
                )
            )
        return cases[0]

    def add(self, case: Case, draft: Draft, *, may_be_edited: bool = False) -> CaseNote:
        """Store a note, or refuse it. A row of a file `may_be_edited` from an earlier note."""
        is_repeated = _has_the_payment(case, draft, may_be_edited)
        if objection := next(_objections(case, draft, is_repeated), None):
            raise AuditError(joined([f"{case.id}:", objection]))
        entered, settled = now(), None
        if draft.status is CaseStatus.CORRECTED and (purse := case.only_purse):
            stated = case.outstanding[purse] if draft.amount is None else to_units(draft.amount)
            settled = to_text(0 if is_repeated else stated)
        note = CaseNote(
            number=self._book.next_number("notes"),
            id=case.id,
            status=draft.status,
            reason=storable(draft.reason),
            reviewer=storable(draft.reviewer),
            date=draft.date or entered.partition("T")[0],
            entered=entered,
            amount=None if draft.amount is None else to_text(to_units(draft.amount)),
            receipt=storable(draft.receipt or "") or None,
            settled=settled,
            withdraws=draft.withdraws,
        )
        self._book.insert("notes", [note.model_dump() | {"day": case.day}])
        case.notes.append(note)
        return note


def add_notes(folder: Path, keys: Sequence[tuple[str | None, str]], draft: Draft) -> list[Case]:
    """Add one note to each case, which is named by its day and id, or to none. Return the cases."""
    with open_book(folder) as book, book.transaction(writing=True):
        notebook = Notebook(book)
        cases = list(dict.fromkeys(notebook.case_named(id, day) for day, id in keys))
        if draft.amount is not None and len(cases) > 1:
            raise AuditError(say("An amount belongs to one case. Write a note for each."))
        for case in cases:
            notebook.add(case, draft)
        return cases


def repeats_a_payment(note: CaseNote) -> bool:
    """Return whether a note states an amount that was not counted, since another note had it."""
    return note.amount != note.settled and note.amount is not None


def storable(text: str) -> str:
    """Return typed text as SQLite takes it. A command line may hold bytes that are no text."""
    return text.strip().encode(errors="backslashreplace").decode()


def _has_the_payment(case: Case, draft: Draft, may_be_edited: bool) -> bool:
    """Return whether a note speaks of a payment that the case has already, in other words."""
    return any(
        note.amount is not None
        and Decimal(note.amount) == draft.amount
        and (note.receipt or "") == (draft.receipt or "").strip()
        and (bool(note.receipt) or (may_be_edited and draft.date in (None, note.date)))
        for note in case.corrections()
    )


def _objections(case: Case, draft: Draft, is_repeated: bool) -> Iterator[Phrase]:
    if not (draft.reason.strip() and draft.reviewer.strip()):
        yield say("A note needs a reason and a reviewer. Fill in both.")
    if any(
        len(text or "") > _LONGEST_TEXT for text in (draft.reason, draft.reviewer, draft.receipt)
    ):
        yield say("A note takes at most {n} characters. Shorten it.", n=_LONGEST_TEXT)
    if draft.status and case.superseded_by:
        yield say("This finding is superseded, and takes only remarks. Leave the status out.")
    staff = {squash(case.finding.get(role, "")) for role in ("dealer", "supervisor")} - {""}
    if draft.status and not draft.status.is_open and squash(draft.reviewer) in staff:
        yield say("A case's own dealer or supervisor cannot close it. Ask another reviewer.")
    if draft.amount is not None:
        yield from _objections_to_amount(case, draft.amount, draft.status, is_repeated)


def _objections_to_amount(
    case: Case, amount: Decimal, status: CaseStatus | None, is_repeated: bool
) -> Iterator[Phrase]:
    if status is not CaseStatus.CORRECTED:
        yield say("An amount goes only with the status corrected. Give that, or leave it out.")
    if not (purse := case.only_purse):
        yield say(
            "This case has no sum, or sums that cannot be added up, and is closed whole. Leave the "
            "amount out."
        )
    elif to_units(amount) > case.outstanding[purse] and not is_repeated:
        yield say(
            "The amount {amount} is more than the {open} that is open. Check it against the notes.",
            amount=amount,
            open=to_decimal(case.outstanding[purse]),
        )


def amount_typed(text: str) -> Decimal | None:
    """Return an amount with either decimal mark, or None for no text. Refuse what is unclear."""
    if not trim(text):
        return None
    readings = {read_amount(text, mark) for mark in DecimalMark}
    units = {each.units for each in readings if isinstance(each, Amount)}
    if len(units) != 1 or min(units) <= 0:
        raise AuditError(
            say(
                "{amount} is not a clear amount above 0. Write it as 1500 or 12.50, with no mark "
                "for thousands.",
                amount=quoted(trim(text)),
            )
        )
    return to_decimal(units.pop())


def status_typed(text: str) -> CaseStatus | None:
    """Return the status that a word of either language names, or None for no text."""
    words = {
        language.word(STATUS_WORDS[status]): status
        for language in Language
        for status in STATUSES_OF_NOTES
    }
    for word, status in words.items():
        if squash(word) == squash(text):
            return status
    if not trim(text):
        return None
    raise AuditError(not_a_choice("status", text, quoted(text), list(words)))
