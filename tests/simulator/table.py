"""What lies on the table during a round. Amounts are cents."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from random import Random
from typing import NamedTuple

from .bonuses import wins_whatever_the_total
from .cards import PIPS, Shoe, is_natural, total
from .habits import Rig
from .money import decimal
from .rulebook import Rulebook
from .rules import Rules
from .side_bets import reads_dealers_hand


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
    """A table's `rules` are those of the round in play. `simulate` explains the options."""

    name: str
    rulebook: Rulebook
    shoe: Shoe
    rng: Random
    side_bets: bool | tuple
    plain_doubles: bool
    reckless: bool
    resplit_side_bets: bool = False
    currencies: tuple = ()
    free_stakes: str = "unstated"
    deal_per_player: bool = False
    rig: Rig = field(default_factory=Rig)
    regulars: dict = field(default_factory=dict)
    rules: Rules | None = None
    rounds_dealt: int = 0

    def follow_rules(self, moment):
        """Take up the rules that hold at this moment, and the decks that they ask for."""
        self.rules = rules = self.rulebook.at(moment)
        self.shoe.fill(rules.decks, rules.ranks_removed, rules.continuous_shuffler)


@dataclass(slots=True, eq=False)
class Bet:
    """One player's money on one hand. `double` is 0 for a double that he declined."""

    player: str
    stake: int
    double: int | None = None
    free_split: bool = False
    free_double: bool = False
    declined_split: bool = False
    payout: int = 0
    result: str = ""
    insurance: int = 0
    insurance_payout: int = 0
    sides: dict = field(default_factory=dict)
    side_payouts: dict = field(default_factory=dict)

    @property
    def whole_stake(self):
        return self.stake + (self.double or 0)

    @property
    def has_free_stake(self):
        return self.free_split or self.free_double

    @property
    def own_opening_stake(self):
        return 0 if self.free_split else self.stake

    @property
    def own_money(self):
        """The part of the whole stake that the player can lose."""
        own_double = 0 if self.free_double else (self.double or 0)
        return self.own_opening_stake + own_double


@dataclass(slots=True, eq=False)
class Hand:
    """The first bet is the seated player's; any other is a bet behind.

    `decisions` leaves out splits: `split_off` holds the hands that left this one, in order.
    `shared` says that other players got the same two cards. `bonus` is the line that was paid.
    """

    number: int
    cards: list
    bets: list
    split: bool = False
    shared: bool = False
    void: bool = False
    bonus: dict | None = None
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
    def rescued(self):
        return self.decisions[-2:] == ["double", "surrender"]

    @property
    def live(self):
        """Whether the dealer's total decides this hand, bonuses apart."""
        return not (self.bust or self.blackjack or "surrender" in self.decisions)

    @property
    def plain(self):
        """Whether this is a whole seat with one bet, and nothing else rides on its cards."""
        bet = self.bets[0]
        return not (self.split or self.shared or len(self.bets) > 1 or bet.insurance or bet.sides)


@dataclass(slots=True, eq=False)
class Seat:
    """Where players share the deal, each has a seat of his own, with the number of their box.

    `rules` are the table's rules for bets in the seat's currency.
    """

    number: int
    hands: list
    rules: Rules
    currency: str | None = None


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

    def boxes(self):
        """Return the seats in groups that got the same two cards."""
        return [list(seats) for _, seats in groupby(self.seats, lambda seat: seat.number)]

    def side_bets(self):
        return [(seat, name) for seat in self.seats for name in seat.hands[0].bets[0].sides]

    def has_live_hand(self):
        """Whether the dealer's total decides any hand's money."""
        rules = self.table.rules
        return any(
            hand.live and not wins_whatever_the_total(hand, rules) for _, hand in self.hands()
        )

    def has_bet_on_dealer(self):
        """Whether a side bet rides on the dealer's whole hand."""
        return any(reads_dealers_hand(name, seat.rules) for seat, name in self.side_bets())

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
