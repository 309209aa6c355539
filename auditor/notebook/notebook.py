"""Read notes as they were typed, add them to cases, and refuse those that must not count."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from auditor.base.errors import AuditError, not_a_choice
from auditor.base.money import smallest_unit, to_decimal, to_text, to_units
from auditor.base.phrases import Language, Phrase, When, joined, quoted, say
from auditor.base.safe import printable
from auditor.base.vocabulary import DecimalMark
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.text import squash, trim
from auditor.notebook.cases import Case
from auditor.results.casebook import STATUS_WORDS, STATUSES_OF_NOTES, CaseNote, CaseStatus
from auditor.results.findings import FORMER_IDS

UNSIGNED = say("A note needs a reason and a reviewer. Fill in both.")
_LONGEST_TEXT = 30_000  # A cell of Excel holds little more.


class Draft(NamedTuple):
    """A note as someone has written it, before it is checked against its case and stored."""

    reason: str
    reviewer: str
    status: CaseStatus | None = None
    amount: Decimal | None = None
    receipt: str | None = None
    date: str | None = None
    withdraws: int | None = None
    seen: int | None = None
    """The number of the last note that the writer's form or workbook showed. None for a command."""
    is_imported: bool = False
    """Whether it is a row of a file, which may come again after it has been edited."""

    @property
    def is_signed(self) -> bool:
        """Whether the note says who wrote it, and why."""
        return bool(self.reason.strip() and self.reviewer.strip())

    def is_unaware_of(self, note: CaseNote) -> bool:
        """Return whether a note was entered only after the writer's form was made."""
        return self.seen is not None and note.number > self.seen

    def has_amount_of(self, note: CaseNote) -> bool:
        """Return whether a note states the same amount as this draft, or likewise none."""
        return self.amount == (None if note.amount is None else Decimal(note.amount))

    def has_receipt_of(self, note: CaseNote) -> bool:
        """Return whether a note names the same receipt as this draft, or likewise none."""
        return (self.receipt or "").strip().casefold() == (note.receipt or "").casefold()

    def has_words_of(self, note: CaseNote) -> bool:
        """Return whether a note has the same reason and reviewer, however a file spaced them."""
        own, theirs = (self.reason, self.reviewer), (note.reason, note.reviewer)
        return list(map(_words, own)) == list(map(_words, theirs))


def _words(text: str) -> list[str]:
    return printable(text, keep="\r\n\t").split()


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


class Notebook:
    """Some cases by their ids, and the notes that are being added to them."""

    def __init__(self, cases: Sequence[Case], first_number: int = 1) -> None:
        self.added: list[tuple[Case, CaseNote]] = []
        self._first_number = first_number
        self._by_id: dict[str, list[Case]] = {}
        for case in cases:
            self._by_id.setdefault(case.id.casefold(), []).append(case)
        for case in cases:
            for former in case.finding.get(FORMER_IDS) or ():
                self._by_id.setdefault(former.casefold(), [case])

    def cases_named(self, id: str, day: str | None = None) -> list[Case]:
        """Return the cases with an id. The day only chooses among several."""
        cases = self._by_id.get(id.strip().casefold(), [])
        return [case for case in cases if case.day == day] or cases

    def case_named(self, id: str, day: str | None = None) -> Case:
        """Return the one case that an id means, or refuse."""
        cases = self.cases_named(id, day)
        # A finding that was moved to another day leaves its id on the superseded one as well.
        cases = [case for case in cases if not case.superseded_by] or cases
        if not cases:
            raise AuditError(
                say("The casebook has no case {id}.", id=quoted(id)).with_flag(
                    "`bj-audit book cases --all` lists them."
                )
            )
        if len(cases) > 1:
            raise AuditError(
                say(
                    "{id} is a case on several days: {days}.",
                    id=id,
                    days=joined((When(case.day) for case in cases), ", "),
                ).with_flag("Say which, with --day.")
            )
        return cases[0]

    def add(self, case: Case, draft: Draft) -> list[Phrase]:
        """Add a note and return what its writer should know, or refuse it."""
        if restated := _payment_restated(case, draft):
            draft = draft._replace(withdraws=restated.number)
        if objection := next(_objections(case, draft), None):
            raise AuditError(joined([f"{case.id}:", objection]))
        before, entered, settled = case.without(draft.withdraws), now(), None
        if draft.status is CaseStatus.CORRECTED and (kind := case.currency_and_direction):
            units = before.outstanding[kind] if draft.amount is None else to_units(draft.amount)
            settled = to_text(units)
        note = CaseNote(
            number=self._first_number + len(self.added),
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
        self.added.append((case, note))
        unseen = list(filter(draft.is_unaware_of, before.corrections()))
        case.notes.append(note)
        case.earlier, case.credited = before.earlier, before.credited
        return [joined([f"{case.id}:", each]) for each in _remarks(note, restated, unseen)]


def now() -> str:
    """Return the present time, with the zone of this machine."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def storable(text: str) -> str:
    """Return typed text as SQLite takes it. A command line may hold bytes that are no text."""
    return text.strip().encode(errors="backslashreplace").decode()


def _payment_restated(case: Case, draft: Draft) -> CaseNote | None:
    """Return the note on the payment that a draft speaks of again, and whose place it takes."""
    if draft.status is not CaseStatus.CORRECTED or draft.withdraws is not None:
        return None
    corrections = reversed([n for each in (*case.earlier, case) for n in each.corrections()])
    return next((note for note in corrections if _is_same_payment(draft, note)), None)


def _is_same_payment(draft: Draft, note: CaseNote) -> bool:
    if draft.receipt:
        return draft.has_receipt_of(note)
    return draft.is_imported and draft.date in (None, note.date) and draft.has_words_of(note)


def _remarks(note: CaseNote, restated: CaseNote | None, unseen: list[CaseNote]) -> Iterator[Phrase]:
    if restated:
        yield say(
            "This note takes the place of note {n}, which is about the same payment, so that is "
            "not counted again. For a further payment, give its own receipt.",
            n=str(restated.number),
        )
    elif note.settled is not None and not Decimal(note.settled):
        yield say("Nothing was open any more. Make sure that nobody was paid twice.")
    elif note.settled is not None and unseen:
        yield say(
            "This is counted beside the payment in note {n}. If it was meant to correct that one, "
            "withdraw note {n}.",
            n=str(unseen[-1].number),
        )
    if note.status and note.date > note.entered:
        yield say(
            "The note's date is still to come, so it overrules every note until then. If that was "
            "mistyped, withdraw note {n}.",
            n=str(note.number),
        )


def _objections(case: Case, draft: Draft) -> Iterator[Phrase]:
    closes = draft.status is not None and not draft.status.is_open
    if not (draft.is_signed or draft.is_imported):
        yield UNSIGNED.about("reviewer" if draft.reason.strip() else "reason")
    if any(
        len(text or "") > _LONGEST_TEXT for text in (draft.reason, draft.reviewer, draft.receipt)
    ):
        yield say("A note takes at most {n} characters. Shorten it.", n=_LONGEST_TEXT)
    if draft.status and case.superseded_by:
        yield say("This finding is superseded, and takes only remarks. Leave the status out.")
    staff = {squash(case.finding.get(role) or "") for role in ("dealer", "supervisor")} - {""}
    may_close = closes or draft.withdraws is not None
    if may_close and squash(draft.reviewer) in staff:
        yield say("A case's own dealer or supervisor cannot close it. Ask another reviewer.").about(
            "reviewer"
        )
    if draft.withdraws not in (
        None,
        *(note.number for each in (*case.earlier, case) for note in each.holding if note.status),
    ):
        yield say(
            "Note {n} is not a note of this case that gives a status and still counts. Check its "
            "number.",
            n=str(draft.withdraws),
        )
    if case.without(draft.withdraws).repaid - (case.found | case.repaid):
        yield say(
            "Without note {n}, the same money would count as put right twice. Withdraw one of the "
            "corrections first.",
            n=str(draft.withdraws),
        )
    if draft.amount is not None:
        before = case.without(draft.withdraws)
        for objection in _objections_to_amount(before, draft.amount, draft.status):
            yield objection.about("amount")


def _objections_to_amount(
    case: Case, amount: Decimal, status: CaseStatus | None
) -> Iterator[Phrase]:
    if status is not CaseStatus.CORRECTED:
        yield say("An amount goes only with the status corrected. Give that, or leave it out.")
    if not (kind := case.currency_and_direction):
        yield say(
            "This case has no sum, or sums that cannot be added up, and is closed whole. Leave the "
            "amount out."
        )
    elif to_units(amount) != case.outstanding[kind] and to_units(amount) % (
        coin := smallest_unit(kind.currency or "")
    ):
        yield say("Money is paid in steps of {coin}. Check the amount.", coin=to_decimal(coin))
    elif to_units(amount) > case.outstanding[kind]:
        yield say(
            "The amount {amount} is more than the {open} that is open. Check it against the notes.",
            amount=amount,
            open=to_decimal(case.outstanding[kind]),
        )
