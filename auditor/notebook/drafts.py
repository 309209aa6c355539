"""Read a note as someone has typed it, on the command line, in a workbook or in a form."""

from decimal import Decimal
from typing import NamedTuple

from auditor.base.errors import AuditError, not_a_choice
from auditor.base.money import to_decimal
from auditor.base.phrases import Language, quoted, say
from auditor.base.safe import printable
from auditor.logs.cells.amounts import Amount, read_amount
from auditor.logs.cells.conventions import DecimalMark
from auditor.logs.cells.text import squash, trim
from auditor.results.cases import STATUS_WORDS, STATUSES_OF_NOTES, CaseNote, CaseStatus

UNSIGNED = say("A note needs a reason and a reviewer. Fill in both.")


class Draft(NamedTuple):
    """This is a note as someone has written it, before it is held against its case."""

    reason: str
    reviewer: str
    status: CaseStatus | None = None
    amount: Decimal | None = None
    receipt: str | None = None
    date: str | None = None
    withdraws: int | None = None
    seen: int | None = None
    """The writer's form or workbook showed the notes up to this number. A command has no form."""
    is_imported: bool = False
    """It is a row of a file, which may come again after it has been edited."""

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
