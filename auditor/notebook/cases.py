"""Work out from a case's notes how far it has come, and what has become of its money."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from auditor.base.money import to_decimal, to_text, to_units
from auditor.base.phrases import from_json, joined, say
from auditor.results.casebook import CaseNote, CaseStatus, RecordedRun
from auditor.results.codes import Code
from auditor.results.findings import NOTED
from auditor.results.report import Money


class CurrencyAndDirection(NamedTuple):
    """What sums must share before they can be added up."""

    currency: str | None
    direction: Literal["overpaid", "underpaid"]


Sums = Counter[CurrencyAndDirection]
"""Positive sums in units."""


@dataclass(eq=False)
class Case:
    """A finding under its id and its gaming day, with its notes."""

    day: str
    finding: dict[str, Any]
    """A row of the table of findings, without the columns that are empty."""
    run: int = 0
    """In a casebook, the run since which the finding has stood."""
    superseded_by: RecordedRun | None = None
    notes: list[CaseNote] = field(default_factory=list)
    earlier: list["Case"] = field(default_factory=list)
    """The superseded findings on the same bet, which this one has replaced."""
    credited: Sums = field(default_factory=Counter)
    """What was repaid on the earlier findings, and counts here."""
    passed_on: Sums = field(default_factory=Counter)
    """What was repaid here, and counts for a finding that has replaced this one."""
    withdrawn: Collection[int | None] = ()
    """The notes that were withdrawn on a finding that has replaced this one."""

    @property
    def id(self) -> str:
        """The finding's id."""
        return str(self.finding["id"])

    def wrong_sums(self) -> Iterator[tuple[str | None, CurrencyAndDirection, int]]:
        """Yield the player, currency and direction, and units of each wrongly paid hand."""
        if self.finding["code"] == Code.COUNT_MISMATCH:
            return  # Nobody is owed the chips that a table lacks.
        for hand in self.finding["hands"] or [self.finding]:
            if units := to_units(Decimal(hand.get("difference") or 0)):
                kind = CurrencyAndDirection(
                    hand.get("currency"), "overpaid" if units > 0 else "underpaid"
                )
                yield hand.get("player"), kind, abs(units)

    @cached_property
    def found(self) -> Sums:
        """The finding's money, summed hand by hand."""
        found = Sums()
        for _, kind, units in self.wrong_sums():
            found[kind] += units
        return found

    @cached_property
    def currency_and_direction(self) -> CurrencyAndDirection | None:
        """The one that all its sums share. Without one, a case cannot be repaid in parts."""
        return next(iter(self.found)) if len(self.found) == 1 else None

    @property
    def in_order(self) -> list[CaseNote]:
        """The case's own notes, by their dates and then as they were entered."""
        return sorted(self.notes, key=lambda note: (note.date, note.number))

    @property
    def all_notes(self) -> list[CaseNote]:
        """The notes on the earlier findings, and then the case's own."""
        return [note for case in (*self.earlier, self) for note in case.in_order]

    @property
    def holding(self) -> list[CaseNote]:
        """The case's own notes in order, without those that a later note has withdrawn."""
        if not self.notes:
            return []  # Most cases have none, and a year's list asks each of them many times.
        withdrawn = {*self.withdrawn, *(note.withdraws for note in self.notes)}
        return [note for note in self.in_order if note.number not in withdrawn]

    @property
    def deciding(self) -> CaseNote | None:
        """The last note that gives a status."""
        with_status = [note for note in self.holding if note.status]
        return with_status[-1] if with_status else None

    @property
    def shown_note(self) -> CaseNote:
        """The one note that a report shows. A case that was repaid earlier has none of its own."""
        return self.deciding or (self.holding or self.all_notes)[-1]

    def corrections(self) -> list[CaseNote]:
        """Return the notes that put money right, and that still hold.

        Opening a case again undoes a correction that was only a word. One with an amount or a
        receipt records a payment, which holds unless its note is withdrawn by number.
        """
        corrections: list[CaseNote] = []
        for note in self.holding:
            if note.status is CaseStatus.CORRECTED:
                corrections.append(note)
            elif note.status is CaseStatus.OPEN:
                corrections = [each for each in corrections if each.amount or each.receipt]
        return corrections

    def without(self, number: int | None) -> "Case":
        """Return the case as it stands if the note with this number is withdrawn."""
        notes = [note for note in self.holding if note.number != number]
        if not any(note.number == number for each in self.earlier for note in each.holding):
            return replace(self, notes=notes)
        earlier = [replace(each, withdrawn={*each.withdrawn, number}) for each in self.earlier]
        lost = sum(
            (a.repaid - b.repaid for a, b in zip(self.earlier, earlier, strict=True)), Sums()
        )
        return replace(self, notes=notes, earlier=earlier, credited=self.credited - lost)

    @property
    def repaid(self) -> Sums:
        """All that has been put right, on this finding and on those whose place it took."""
        if not (corrections := self.corrections()):
            return self.credited
        if kind := self.currency_and_direction:
            own = sum(to_units(Decimal(note.settled or 0)) for note in corrections)
            return self.credited + Sums({kind: own})
        return self.credited | self.found

    @property
    def outstanding(self) -> Sums:
        """What has not been put right, whether or not anyone still means to."""
        repaid = self.repaid
        return self.found - repaid if repaid else self.found

    @property
    def status(self) -> CaseStatus:
        """The status that the notes give. A case that is repaid in part stays open."""
        if self.superseded_by:
            return CaseStatus.SUPERSEDED
        if not (deciding := self.deciding):
            is_repaid = self.credited and not self.outstanding
            return CaseStatus.CORRECTED if is_repaid else CaseStatus.OPEN
        if deciding.status is CaseStatus.CORRECTED and self.outstanding:
            return CaseStatus.OPEN
        return deciding.status or CaseStatus.OPEN

    @property
    def still_open(self) -> Sums:
        """What remains to be repaid or recovered."""
        return self.outstanding if self.status.is_open else Sums()


def as_finding(case: Case) -> dict[str, Any]:
    """Return a case as a row of the table of findings, with its verdict or else its last note."""
    if not case.all_notes:
        return case.finding | {"status": None if case.status.is_open else case.status.value}
    note, kind = case.shown_note, case.currency_and_direction
    # What was repaid beyond the finding's sum, on an earlier one, is not part of it.
    repaid = min(case.repaid[kind], case.found[kind]) if kind else 0
    is_own = note in case.holding
    return case.finding | {
        "status": None if case.status.is_open else case.status.value,
        **note.model_dump(include={"reason", "reviewer", "date"}),
        "repaid": to_text(repaid) if repaid else None,
        NOTED: note.model_dump(mode="json", include={"status", "amount", "receipt"})
        if is_own
        else None,
    }


def as_reported(case: Case) -> dict[str, Any]:
    """Return a case as a finding of a run, whose message also tells of a part repayment."""
    finding, kind = as_finding(case), case.currency_and_direction
    if not (kind and case.status.is_open and case.repaid):
        return finding
    progress = say(
        "Of this, {repaid} has been put right, and {open} is open.",
        repaid=to_decimal(case.repaid[kind]),
        open=to_decimal(case.outstanding[kind]),
    )
    return finding | {"message": joined([from_json(finding["message"]), progress]).json}


def as_money(sums: Sums) -> list[Money]:
    """Return sums as reports give them, with one item for each currency."""
    return [
        Money(
            currency=currency,
            overpaid=to_decimal(sums[CurrencyAndDirection(currency, "overpaid")]),
            underpaid=to_decimal(sums[CurrencyAndDirection(currency, "underpaid")]),
        )
        for currency in sorted({kind.currency for kind in sums}, key=lambda name: name or "")
    ]
