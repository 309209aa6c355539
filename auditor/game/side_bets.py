"""What the built-in side bets pay."""

from enum import auto

from auditor.base.cards import (
    ACE,
    CLUBS,
    DIAMONDS,
    HEARTS,
    KING,
    NO_SUIT,
    PICTURE,
    QUEEN,
    SPADES,
    TEN,
    Card,
)
from auditor.base.vocabulary import QuickEnum
from auditor.game.rules import Odds, SideBets, TwentyOnePlusThree, odds

ON_THE_DEALER = "bust"
"""The dealer's last card decides this side bet. The others are decided by the deal."""


class NoOdds(QuickEnum):
    """Why a side bet wins nothing, or cannot be judged."""

    LOST = auto()
    UNKNOWN_BET = auto()
    CARDS_UNCLEAR = auto()


class Suits(QuickEnum):
    """How the suits of a side bet's cards agree."""

    UNKNOWN = auto()
    MIXED = auto()
    ONE_COLOUR = auto()
    ONE_SUIT = auto()


def bust_pays(dealer_busts: bool, tables: SideBets) -> Odds | NoOdds:
    """Return what the bet on the dealer's bust pays."""
    return odds(tables.bust.bust) if dealer_busts else NoOdds.LOST


def deal_pays(
    name: str, one: Card, other: Card, up_card: Card, tens_by_value: bool, tables: SideBets
) -> Odds | NoOdds:
    """Return what a bet on the deal pays. With `tens_by_value`, a ten may be any picture."""
    suits = suits_of(name, one.suit, other.suit, up_card.suit)
    return ranks_pay(name, tens_by_value, tables, suits, one.rank, other.rank, up_card.rank)


def suits_of(name: str, one: int, other: int, up_card: int) -> Suits:
    """Return how the suits agree on the cards that a bet reads."""
    suits = {one, other, up_card} if name == "21_3" else {one, other}
    if NO_SUIT in suits:
        return Suits.UNKNOWN
    if len(suits) == 1:
        return Suits.ONE_SUIT
    return Suits.ONE_COLOUR if suits in ({HEARTS, DIAMONDS}, {SPADES, CLUBS}) else Suits.MIXED


def ranks_pay(
    name: str, tens_by_value: bool, tables: SideBets, suits: Suits, one: int, other: int, up: int
) -> Odds | NoOdds:
    """Return what a bet on the deal pays, from the ranks of the two cards and the up-card."""
    if name not in ("perfect_pairs", "21_3", "twins"):
        return NoOdds.UNKNOWN_BET
    ranks = (one, other, up) if name == "21_3" else (one, other)
    if not all(ranks) or (suits is Suits.UNKNOWN and name != "twins"):
        return NoOdds.CARDS_UNCLEAR
    vague = PICTURE in ranks or (tens_by_value and TEN in ranks)
    if vague and (name == "21_3" or min(ranks) >= TEN):
        return NoOdds.CARDS_UNCLEAR
    if name == "21_3":
        return _poker_hand(ranks, suits is Suits.ONE_SUIT, tables.twenty_one_plus_three)
    if one != other:
        return NoOdds.LOST
    pairs = tables.perfect_pairs
    by_suits = {Suits.ONE_SUIT: pairs.perfect, Suits.ONE_COLOUR: pairs.coloured}
    return odds(tables.twins.same_rank if name == "twins" else by_suits.get(suits, pairs.mixed))


def _poker_hand(ranks: tuple[int, ...], flush: bool, table: TwentyOnePlusThree) -> Odds | NoOdds:
    low, middle, high = sorted(ranks)
    if low == high:
        return odds(table.suited_trips if flush else table.trips)
    if (middle, high) == (low + 1, low + 2) or (low, middle, high) == (ACE, QUEEN, KING):
        return odds(table.straight_flush if flush else table.straight)
    return odds(table.flush) if flush else NoOdds.LOST
