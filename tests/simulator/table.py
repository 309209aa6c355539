"""What lies on the table during a round. Amounts are cents."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from random import Random
from typing import NamedTuple

from .cards import PIPS, Shoe, is_natural, total
from .money import decimal
from .rules import Rules


class Planted(NamedTuple):
    """A mistake, as the finding that an auditor owes for it."""

    code: str
    table: str
    round: str
    seat: str | None
    player: str | None
    difference: Decimal | None


@dataclass(slots=True)
class Table:
    name: str
    rules: Rules
    shoe: Shoe
    rng: Random
    side_bets: bool | tuple
    plain_doubles: bool
    reckless: bool
    rounds_dealt: int = 0


@dataclass(slots=True, eq=False)
class Bet:
    """One player's money on one hand. `double` is 0 for a double that he declined."""

    player: str
    stake: int
    double: int | None = None
    declined_split: bool = False
    payout: int = 0
    result: str = ""
    insurance: int = 0
    insurance_payout: int = 0
    sides: dict = field(default_factory=dict)
    side_payouts: dict = field(default_factory=dict)

    @property
    def at_risk(self):
        return self.stake + (self.double or 0)


@dataclass(slots=True, eq=False)
class Hand:
    """The first bet is the seated player's; any other is a bet behind.

    `decisions` leaves out splits: `split_off` holds the hands that left this one, in order.
    """

    number: int
    cards: list
    bets: list
    split: bool = False
    void: bool = False
    decisions: list = field(default_factory=list)
    split_off: list = field(default_factory=list)

    @property
    def blackjack(self):
        return not self.split and is_natural(self.cards)

    @property
    def bust(self):
        return total(self.cards) > 21

    @property
    def three_sevens(self):
        return not self.split and [card[0] for card in self.cards] == ["7", "7", "7"]

    @property
    def split_ace(self):
        return self.split and PIPS[self.cards[0]] == 1

    @property
    def live(self):
        """Whether the dealer's total decides this hand."""
        return not (self.bust or self.blackjack or "surrender" in self.decisions)

    @property
    def plain(self):
        """Whether this is a whole seat with one bet, and nothing else rides on its cards."""
        bet = self.bets[0]
        return not (self.split or len(self.bets) > 1 or bet.insurance or bet.sides)


@dataclass(slots=True, eq=False)
class Seat:
    number: int
    hands: list


@dataclass(slots=True, eq=False)
class Round:
    table: Table
    number: int
    time: datetime
    dealer: str
    supervisor: str
    shift: str
    seats: list
    shoe_number: int = 0
    burnt: str | None = None
    dealer_cards: list = field(default_factory=list)
    void: bool = False
    # The hand log's rows, once written; a fault in the log itself writes and then spoils them.
    rows: list | None = None
    # Faults of order, which only the event log can show.
    dealt_out_of_turn: Seat | None = None
    bet_late: Seat | None = None
    planted: list = field(default_factory=list)
    # Paid minus due, for each bet that was settled wrongly.
    errors: list = field(default_factory=list)

    def hands(self):
        return [(seat, hand) for seat in self.seats for hand in seat.hands]

    def bets(self):
        return [(seat, hand, bet) for seat, hand in self.hands() for bet in hand.bets]

    def has_live_hand(self):
        """Whether the dealer's total decides any hand's money."""
        bonus_instead = self.table.rules.three_sevens == "instead"
        return any(
            hand.live and not (bonus_instead and hand.three_sevens) for _, hand in self.hands()
        )

    def has_bust_bet(self):
        return any("bust" in seat.hands[0].bets[0].sides for seat in self.seats)

    def plant(self, code, seat=None, player=None, difference=None):
        self.planted.append(
            Planted(
                code,
                self.table.name,
                str(self.number),
                None if seat is None else str(seat.number),
                player,
                None if difference is None else decimal(difference),
            )
        )
