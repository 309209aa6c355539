"""What the checks find: the findings themselves, and how each row and each stake ends."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum, auto
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, Mask
from auditor.base.phrases import Phrase
from auditor.game.pay_tables import Win
from auditor.game.settlement import Due, Ruling, Unchecked
from auditor.logs.events.timeline import Happening
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

Setting = str
"""One or two rule keys with their values, as JSON, so that it can stand in a column."""


class Status(IntEnum):
    """How a row ends. Of two that apply, the later one holds."""

    VERIFIED = 0
    VOID = 1
    FLAGGED = 2
    UNVERIFIED = 3


class About(IntEnum):
    """What a finding concerns, from the widest to the narrowest."""

    SHOE = auto()
    ROUND = auto()
    SEAT = auto()
    HAND = auto()
    """Several players have bet on this hand."""
    ACCOUNT = auto()
    """An account is one player's bets on all the hands of a seat."""
    BET = auto()


class Listed(NamedTuple):
    """A bet that a finding about the dealer's draw concerns."""

    at: int
    row: Row
    paid: int | None = None
    due: int | None = None
    bounds: Due[int] | None = None


class Finding(NamedTuple):
    """One thing that is wrong, and the row at which it stands. Sums are net, in units."""

    code: Code
    at: int
    message: Phrase
    about: About = About.BET
    stake: int | None = None
    paid: int | None = None
    due: int | None = None
    subject: str = ""
    """Tells apart two findings of one code on one row, and goes into the id."""
    other_rules: Sequence[Setting] = ()
    """The settings under which it might be no finding. See `with_confirmed_rules`."""
    account: Sequence[int] = ()
    """All the rows of a finding about an account."""
    listed: Sequence[Listed] = ()
    event: Happening | None = None
    """The event at fault, where the check has it at hand."""
    completed: Row | None = None
    """The finding's row with what other logs add to it, if any do."""
    formerly: Sequence[Mapping[str, Any]] = ()
    """What earlier versions gave it in place of its values. See `former_ids`."""


class Entries(NamedTuple):
    """How one kind of stake was settled on some rows."""

    title: Phrase | None
    """The stake on the hand itself has no title."""
    rows: Ints
    stakes: Ints
    paid: Ints
    due: Ints | None
    """None where the log cannot show what was due."""
    field: str = "payout"
    """The field in which the log gives these payouts."""
    win: Win | None = None
    """What these side bets surely won."""

    def take(self, some: Ints | Mask) -> "Entries":
        """Return some of the entries."""
        due = None if self.due is None else self.due[some]
        return self._replace(
            rows=self.rows[some], stakes=self.stakes[some], paid=self.paid[some], due=due
        )


class Collector:
    """Collects what the checks find on a number of rows."""

    def __init__(self, rows: int) -> None:
        self.findings: list[Finding] = []
        self.flagged, self.unverified, self.summed = np.zeros((3, rows), np.bool_)
        """A bet is `summed` if it is settled as part of an account."""
        self.rulings: Column[Ruling | None] = Column.repeating(None, rows)
        """Each bet's ruling, once it is known."""
        self.entries: list[Entries] = []
        self.waiting: dict[int, Listed] = {}
        """The bets that depend on a card that the dealer did not draw."""
        self.paid_with_surplus: list[Listed] = []
        """The bets that were settled on cards that the dealer should not have drawn."""
        self.unchecked: list[tuple[str, Unchecked, Ints]] = []
        """The name of a side bet, or "" for the hand, with why it is unverified and where."""

    def note_rulings(self, rows: Ints, rulings: Column[Any]) -> None:
        """Note how some bets ended."""
        self.rulings = self.rulings.replaced(rows, rulings)

    def report(self, finding: Finding, also_flagged: Iterable[int] = ()) -> None:
        """Keep a finding and flag its rows. One about a whole round does not flag its own."""
        self.findings.append(finding)
        if finding.about > About.ROUND:
            self.flagged[finding.at] = True
        for at in chain(also_flagged, finding.account):
            self.flagged[at] = True

    def report_sums(
        self,
        codes: Column[Code],
        messages: Column[Phrase],
        wrong: Entries,
        subject: str = "",
        other_rules: Column[tuple[Setting, ...]] | None = None,
    ) -> None:
        """Keep a finding for each of some bets that were not paid what they were due."""
        self.flagged[wrong.rows] = True
        self.findings += map(
            Finding,
            codes.at(),
            wrong.rows.tolist(),
            messages.at(),
            repeat(About.BET),
            wrong.stakes.tolist(),
            wrong.paid.tolist(),
            repeat(None) if wrong.due is None else wrong.due.tolist(),
            repeat(subject),
            other_rules.at() if other_rules else repeat(()),
        )

    def leave_unchecked(self, name: str, why: Unchecked, rows: Ints) -> None:
        """Note why the side bet of this name is unverified, or the hand if the name is ""."""
        if not name:
            rows = rows[~self.unverified[rows]]
            self.unverified[rows] = True
        self.unchecked.append((name, why, rows))

    def count_unchecked(self, rows: Mask) -> Counter[tuple[str, Unchecked]]:
        """Return how many stakes on some rows could not be checked, by name and reason."""
        counts: Counter[tuple[str, Unchecked]] = Counter()
        for name, why, own in self.unchecked:
            counts[name, why] += int(rows[own].sum())
        return +counts

    def wait(self, bets: Iterable[Listed]) -> None:
        """Note bets that cannot be verified, because the dealer did not finish his hand."""
        for bet in bets:
            self.waiting.setdefault(bet.at, bet)
            self.unverified[bet.at] = True

    def list_paid_with_surplus(self, bets: Iterable[Listed]) -> None:
        """Note bets whose wrong sums belong to the one finding about the dealer's surplus cards."""
        for bet in bets:
            self.paid_with_surplus.append(bet)
            self.flagged[bet.at] = True
