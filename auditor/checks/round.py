"""One round while it is replayed: what is known of it, and what has been found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from auditor.base.cards import Cards, Values, values_of
from auditor.base.phrases import Phrase
from auditor.base.vocabulary import Decisions, QuickEnum
from auditor.game.dealer import Draw
from auditor.game.play import Play, drew_a_card
from auditor.game.rules import Rules
from auditor.game.settlement import Due, Outcome
from auditor.game.side_bets import NoOdds
from auditor.logs.cells.times import Moment
from auditor.logs.events.timeline import Happening
from auditor.logs.table.log import Log
from auditor.logs.table.rows import Row
from auditor.logs.table.strays import Stray
from auditor.results.codes import Code


class Status(IntEnum):
    """How a row ends. Of two that apply, the later one holds."""

    VERIFIED = 0
    VOID = 1
    FLAGGED = 2
    UNVERIFIED = 3


class About(QuickEnum):
    SHOE = auto()
    ROUND = auto()
    SEAT = auto()
    HAND = auto()
    """A hand on which several players have bet."""
    ACCOUNT = auto()
    """One player's bets on all the hands of a seat."""
    BET = auto()


@dataclass(slots=True, eq=False)
class Bet:
    """One player's money on one hand: a row that can be replayed."""

    row: Row
    values: Values
    decisions: Decisions
    split: bool
    play: Play
    if_split: Play | None
    """The other reading, where the log cannot tell whether the hand was split."""
    outcome: Outcome | None = None
    paid: int | None = None
    due: int | None = None

    @property
    def readings(self) -> tuple[Play, ...]:
        return (self.play, self.if_split) if self.if_split else (self.play,)

    @property
    def was_played(self) -> bool:
        """Whether the hand was split or drew, which a dealer's peek at a blackjack rules out."""
        return self.split or drew_a_card(self.values, self.decisions)

    def stake(self, play: Play) -> int:
        bet, double = self.row.bet or 0, self.row.double
        return bet + (bet if double is None else double) * play.doubled


@dataclass(slots=True)
class Seat:
    hands: list[list[Bet]]
    """The bets on each hand that can be replayed."""
    rows: list[Row]
    hand_count: int
    """The fewest hands that the rows can stand for."""
    split: bool
    whole: bool
    """No hand of the seat is missing or unreadable."""

    @property
    def bets(self) -> list[Bet]:
        return [bet for hand in self.hands for bet in hand]


class Listed(NamedTuple):
    """A hand that a finding about the dealer's draw concerns."""

    row: Row
    paid: int | None
    due: int | None = None
    bounds: Due[int] | None = None


class Extra(NamedTuple):
    """How a stake beside the hand was settled: insurance or a side bet."""

    about: Phrase
    stake: int
    paid: int
    due: int | None


class Finding(NamedTuple):
    code: Code
    row: Row
    message: Phrase
    about: About = About.BET
    paid: int | None = None
    due: int | None = None
    listed: tuple[Listed, ...] = ()
    subject: str = ""
    """Tells apart two findings of one code on one row."""
    event: Happening | None = None
    """The event at fault, where the check has it at hand."""
    explained_by: Sequence[str] = ()
    """Other settings, under which it would be no finding."""
    rows: Sequence[Row] = ()
    """All the rows of an account, which no seat may hold together."""


class TakenFor(NamedTuple):
    """The cards that are assumed behind a total of 21, where the log lists none."""

    dealer: Values = ()
    hands: Mapping[str | int, Values] = {}
    """By `seat_of` their rows."""


def seat_of(row: Row) -> str | int:
    """Return a key for a row's seat. A row that names none is a seat of its own."""
    return row.seat or row.place


def first_of(rows: Iterable[Row]) -> Row:
    return min(rows, key=lambda row: row.line)


def time_of(rows: Sequence[Row]) -> Moment:
    """Return when a round began, by the rows that say most of it."""
    times = [row.time for row in rows if row.time.has]
    return min(times, key=lambda time: (-time.has, time.as_written, time), default=rows[0].time)


@dataclass(slots=True)
class Round:
    log: Log
    rules: Rules
    rows: list[Row]
    events: list[Happening]
    first: Row
    """The row that stands first in the file."""
    time: Moment
    draw: Draw
    taken_for: TakenFor
    rows_for_ids: Sequence[Row]
    """Empty, unless ids are made of other columns than `rows` were read from."""
    alone: "Round | None" = None
    """The round as its own log has it, if other logs have completed it. Ids are made of that."""
    dealer_cards: Cards = ()
    dealer_in_doubt: bool = False
    """An unreadable row may hold more of the dealer's cards."""
    seats: list[Seat] = field(default_factory=list)
    bets: dict[int, Bet] = field(default_factory=dict)
    """Those of all the seats, by their row's place."""
    damaged: list[Row] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    """The log's rows without a round that nothing rules out from being of this one."""
    voided: list[Row] = field(default_factory=list)
    waiting: dict[int, Listed] = field(default_factory=dict)
    """Bets that depend on a card the dealer did not draw, by their row's place."""
    paid_as_laid: list[Listed] = field(default_factory=list)
    extras: dict[int, list[Extra]] = field(default_factory=dict)
    """By their row's place."""
    unchecked_side_bets: list[tuple[int, str, NoOdds]] = field(default_factory=list)
    """Each with its row's place."""
    findings: list[Finding] = field(default_factory=list)
    statuses: dict[int, Status] = field(default_factory=dict)

    @property
    def up_card(self) -> int | None:
        return (self.dealer_cards[0].value or None) if self.dealer_cards else None

    @property
    def dealer_values(self) -> Values:
        return self.taken_for.dealer or values_of(self.dealer_cards)

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)
        if finding.about is not About.ROUND:
            self.mark([finding.row], Status.FLAGGED)

    def mark(self, rows: Iterable[Row], status: Status) -> None:
        for row in rows:
            if status > self.statuses.get(row.place, 0):
                self.statuses[row.place] = status

    def wait(self, listed: Listed) -> None:
        self.waiting.setdefault(listed.row.place, listed)
        self.mark([listed.row], Status.UNVERIFIED)
