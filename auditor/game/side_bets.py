"""What the built-in side bets pay."""

from enum import auto
from functools import lru_cache

from auditor.base.cards import ACE, DIAMONDS, HEARTS, KING, PICTURE, QUEEN, TEN, Card
from auditor.base.vocabulary import QuickEnum
from auditor.game.rules import Odds, SideBets, odds

ON_THE_DEALER = "bust"
"""The one side bet that the dealer's last card decides. The others are decided by the deal."""


class NoOdds(QuickEnum):
    LOST = auto()
    UNKNOWN_BET = auto()
    CARDS_UNCLEAR = auto()


def bust_pays(dealer_busts: bool, pay_tables: SideBets) -> Odds | NoOdds:
    return odds(pay_tables.bust.bust) if dealer_busts else NoOdds.LOST


def deal_pays(
    name: str, one: Card, other: Card, up_card: Card, tens_by_value: bool, pay_tables: SideBets
) -> Odds | NoOdds:
    """`tens_by_value`: the log writes every picture as a ten."""
    hand = winning_hand(name, one, other, up_card if name == "21_3" else one, tens_by_value)
    if isinstance(hand, NoOdds):
        return hand
    table = pay_tables.twenty_one_plus_three if name == "21_3" else getattr(pay_tables, name)
    return odds(getattr(table, hand))


@lru_cache(maxsize=1 << 18)
def winning_hand(
    name: str, one: Card, other: Card, third: Card, tens_by_value: bool
) -> str | NoOdds:
    """The key of the pay table that the cards make."""
    if name not in ("perfect_pairs", "21_3", "twins"):
        return NoOdds.UNKNOWN_BET
    cards = (one, other, third) if name == "21_3" else (one, other)
    if not all(card.rank and (card.suit or name == "twins") for card in cards):
        return NoOdds.CARDS_UNCLEAR
    vague = any(card.rank == PICTURE or (tens_by_value and card.rank == TEN) for card in cards)
    if vague and (name == "21_3" or one.value == other.value):
        return NoOdds.CARDS_UNCLEAR
    if name == "21_3":
        return _poker_hand(cards)
    if one.rank != other.rank:
        return NoOdds.LOST
    return "same_rank" if name == "twins" else _pair(one, other)


def _pair(one: Card, other: Card) -> str:
    if one.suit == other.suit:
        return "perfect"
    red = (HEARTS, DIAMONDS)
    return "coloured" if (one.suit in red) == (other.suit in red) else "mixed"


def _poker_hand(cards: tuple[Card, ...]) -> str | NoOdds:
    low, middle, high = sorted(card.rank for card in cards)
    flush = len({card.suit for card in cards}) == 1
    if low == high:
        return "suited_trips" if flush else "trips"
    if (middle, high) == (low + 1, low + 2) or (low, middle, high) == (ACE, QUEEN, KING):
        return "straight_flush" if flush else "straight"
    return "flush" if flush else NoOdds.LOST
