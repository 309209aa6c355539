"""Work out from a case's notes how far it has come, and what has become of its money."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from auditor.base.money import to_decimal, to_units
from auditor.book.entries import RecordedRun, runs_by_number
from auditor.book.store import Book
from auditor.checks.overlaps.agreement import fit
from auditor.results.cases import CaseNote, CaseStatus
from auditor.results.codes import Code
from auditor.results.findings import STAKED
from auditor.results.report import Money

_APART_FROM_THE_HAND = (Code.INSURANCE_PAYOUT, Code.SIDE_BET_PAYOUT)


class Purse(NamedTuple):
    """Only sums in one currency and one direction can be added up."""

    currency: str | None
    side: Literal["overpaid", "underpaid"]


Purses = Counter[Purse]
"""These are positive sums in units."""


@dataclass(eq=False)
class Case:
    """This is a finding under its id and its gaming day, with its notes."""

    day: str
    finding: dict[str, Any]
    """This is a row of the table of findings. It lacks the columns that are empty."""
    run: int
    """The finding has stood since this run."""
    superseded_by: RecordedRun | None
    notes: list[CaseNote] = field(default_factory=list)
    earlier: list["Case"] = field(default_factory=list)
    """These findings on the same bet were superseded, and this one took their place."""
    credited: Purses = field(default_factory=Counter)
    """This was repaid on the earlier findings, and counts here."""
    passed_on: Purses = field(default_factory=Counter)
    """This was repaid here, and counts for a finding that took this one's place."""

    @property
    def id(self) -> str:
        """The finding's id."""
        return str(self.finding["id"])

    def wrong_sums(self) -> Iterator[tuple[str | None, Purse, int]]:
        """Yield the player, the purse and the units of each hand that was paid a wrong sum."""
        for hand in self.finding["hands"] or [self.finding]:
            if units := to_units(Decimal(hand.get("difference") or 0)):
                purse = Purse(hand.get("currency"), "overpaid" if units > 0 else "underpaid")
                yield hand.get("player"), purse, abs(units)

    @cached_property
    def found(self) -> Purses:
        """The finding's money, summed hand by hand."""
        found = Purses()
        for _, purse, units in self.wrong_sums():
            found[purse] += units
        return found

    @property
    def only_purse(self) -> Purse | None:
        """The purse of a case that can be repaid in parts. Any other case is closed whole."""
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
    def deciding(self) -> CaseNote | None:
        """The last note that gives a status."""
        return next((note for note in reversed(self.in_order) if note.status), None)

    def corrections(self) -> list[CaseNote]:
        """Return the notes that put money right, and that still hold.

        Opening a case again withdraws a correction that was only a word. One with an amount or a
        receipt records a payment, which no later note can undo.
        """
        holding: list[CaseNote] = []
        for note in self.in_order:
            if note.status is CaseStatus.CORRECTED:
                holding.append(note)
            elif note.status is CaseStatus.OPEN:
                holding = [each for each in holding if each.amount or each.receipt]
        return holding

    @property
    def repaid(self) -> Purses:
        """All that has been put right, on this finding and on those whose place it took."""
        corrections = self.corrections()
        if purse := self.only_purse:
            own = sum(to_units(Decimal(note.settled or 0)) for note in corrections)
            return self.credited + Purses({purse: own})
        return self.credited | self.found if corrections else +self.credited

    @property
    def outstanding(self) -> Purses:
        """What has not been put right, whether or not anyone still means to."""
        return self.found - self.repaid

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
    def still_open(self) -> Purses:
        """What remains to be repaid or recovered."""
        return self.outstanding if self.status.is_open else Purses()


def load_cases(book: Book, first: str = str(date.min), last: str = str(date.max)) -> list[Case]:
    """Return all the cases of some gaming days, oldest first."""
    runs, cases = runs_by_number(book), {}
    for row in book.rows("SELECT * FROM findings WHERE day BETWEEN ? AND ?", first, last):
        finding, gone = json.loads(row["record"]), runs.get(row["superseded_by"])
        cases[row["day"], row["id"]] = Case(row["day"], finding, row["run"], gone)
    for row in book.rows("SELECT * FROM notes WHERE day BETWEEN ? AND ?", first, last):
        cases[row["day"], row["id"]].notes.append(CaseNote(**row))
    in_order = sorted(cases.values(), key=_age)
    by_round = defaultdict(list)
    for case in in_order:
        by_round[case.day, case.finding.get("table"), case.finding.get("round")].append(case)
    for of_round in by_round.values():
        _link_successors(of_round)
    return in_order


def _age(case: Case) -> tuple[object, ...]:
    finding = case.finding
    return case.day, finding.get("time", ""), finding["file"], finding["line"], case.id


def _link_successors(of_round: list[Case]) -> None:
    """Show the notes of each superseded finding on those that took its place, and credit them."""
    for gone in of_round:
        for case in of_round if gone.superseded_by else ():
            is_later = gone.superseded_by and case.run >= gone.superseded_by.number
            if case.superseded_by or not is_later or not _on_one_bet(gone.finding, case.finding):
                continue
            case.earlier.append(gone)
            if _stake_of(gone.finding) == _stake_of(case.finding):
                credit = (gone.repaid - gone.passed_on) & (case.found - case.credited)
                case.credited += credit
                gone.passed_on += credit


def _on_one_bet(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Return whether two findings of a round concern a common bet, as far as both name it."""
    return any(
        all(fit(a.get(key), b.get(key)) for key in ("seat", "hand", "player"))
        and ((a.get("seat") and b.get("seat")) or a.get("player_cards") == b.get("player_cards"))
        for a in one["hands"] or [one]
        for b in other["hands"] or [other]
    ) and fit(one.get("shoe"), other.get("shoe"))


def _stake_of(finding: Mapping[str, Any]) -> object:
    """Money that was repaid for an insurance or a side bet does not count for another stake."""
    if finding["code"] not in _APART_FROM_THE_HAND:
        return None
    return finding["code"], finding.get(STAKED), finding.get("paid")


def as_money(sums: Purses) -> list[Money]:
    """Return sums as reports give them, with an entry for each currency."""
    return [
        Money(
            currency=currency,
            overpaid=to_decimal(sums[Purse(currency, "overpaid")]),
            underpaid=to_decimal(sums[Purse(currency, "underpaid")]),
        )
        for currency in sorted({purse.currency for purse in sums}, key=lambda name: name or "")
    ]
