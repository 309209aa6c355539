"""The table's own words: what a log records and the rules speak of."""

from collections.abc import Iterable
from enum import Enum, StrEnum
from functools import cache
from typing import NamedTuple

ACE, TEN, JACK, QUEEN, KING = 1, 10, 11, 12, 13
PICTURE = 14  # A jack, queen or king: the log does not say which.
NO_SUIT, SPADES, HEARTS, DIAMONDS, CLUBS = range(5)


TOTALS_FROM = 100
"""Ranks from here on are no cards. Each stands for cards of which a log gives only the total."""
_BUST, _BLACKJACK = TOTALS_FROM, TOTALS_FROM + 1

PEOPLE = ("dealer", "supervisor", "player")
"""The fields of a log that name a person."""

_RANK_NAMES = ("", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "Bild")
_SUIT_LETTERS = ("", "S", "H", "D", "C")


class Kind(Enum):
    """An enumeration that hashes as quickly as any object, since verdicts are cached by theirs."""

    __hash__ = object.__hash__


class Card(NamedTuple):
    """A card, or a total that closes a hand in place of the cards that are not listed."""

    rank: int
    suit: int = NO_SUIT

    @property
    def value(self) -> int:
        """What the card counts, an ace as 1. A total is no card, and has the value 0."""
        return 0 if self.is_total else min(self.rank, TEN)

    @property
    def is_total(self) -> bool:
        return self.rank >= TOTALS_FROM

    def could_be(self, other: "Card") -> bool:
        """Whether two records, of which one may say less, can show the same card."""
        suits_agree = self.suit == other.suit or NO_SUIT in (self.suit, other.suit)
        return suits_agree and could_be_one_rank(self.rank, other.rank)

    def __str__(self) -> str:
        if self.is_total:
            words = {_BLACKJACK: "BJ", _BUST: "(bust)"}
            return words.get(self.rank, f"({self.rank - TOTALS_FROM})")
        return _RANK_NAMES[self.rank] + _SUIT_LETTERS[self.suit]


Cards = tuple[Card, ...]
Values = tuple[int, ...]


BLACKJACK_TOTAL, BUST_TOTAL = Card(_BLACKJACK), Card(_BUST)
"""The totals that a log gives as a word."""


def total_of(points: int) -> Card:
    """Return what stands for unlisted cards that count so many points."""
    return Card(TOTALS_FROM + points)


def ends_with_total(cards: Cards) -> bool:
    """Return whether a hand is known by its total, and not card by card."""
    return bool(cards) and cards[-1].is_total


def is_dealt(cards: Cards) -> bool:
    """Return whether there is enough of a hand to settle it: two cards, or its total."""
    return len(cards) > 1 or ends_with_total(cards)


def could_be_one_rank(one: int, other: int) -> bool:
    return one == other or (PICTURE in (one, other) and min(one, other) >= JACK)


def values_of(cards: Iterable[Card]) -> Values:
    """Return what the cards count. A total keeps its rank, and a blackjack is an ace and a ten."""
    values = tuple([TEN if TEN < rank <= PICTURE else rank for rank, _ in cards])
    return (ACE, TEN) if _BLACKJACK in values else values


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(_spelt, cards))


_spelt = cache(Card.__str__)


class Decision(StrEnum):
    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    SPLIT = "split"
    SURRENDER = "surrender"
    EVEN_MONEY = "even-money"
    CASH_OUT = "cash-out"


Decisions = tuple[Decision, ...]


class Result(StrEnum):
    """The word that a log gives for how a hand was settled."""

    WIN = "win"
    BLACKJACK = "blackjack"
    LOSE = "lose"
    BUST = "bust"
    STANDOFF = "standoff"
    SURRENDER = "surrender"
    VOID = "void"
    CASH_OUT = "cash-out"


class Event(StrEnum):
    """What a row of an event log records."""

    BET = "bet"
    INSURANCE = "insurance"
    CARD = "card"
    DECISION = "decision"
    PAYOUT = "payout"
    INSURANCE_PAYOUT = "insurance_payout"
    BURN = "burn"
    VOID = "void"


MONEY_EVENTS = (Event.BET, Event.INSURANCE, Event.PAYOUT, Event.INSURANCE_PAYOUT)


class Basis(StrEnum):
    """What a log's payout columns hold."""

    NET = "net"
    GROSS = "gross"
    WINNINGS = "winnings"
