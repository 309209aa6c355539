"""Define cards, and the totals that stand in for cards which a log does not list."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from auditor.base.phrases import Phrase, joined, say

ACE, TEN, JACK, QUEEN, KING = 1, 10, 11, 12, 13

PICTURE = 14  # A jack, queen or king: the log does not say which.

NO_SUIT, SPADES, HEARTS, DIAMONDS, CLUBS = range(5)

TOTALS_FROM = 100
"""A rank from here on is no card, but stands for cards of which a log gives only the total."""

_BUST, _BLACKJACK = TOTALS_FROM, TOTALS_FROM + 1

_RANK_NAMES = ("", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "Bild")

_SUIT_LETTERS = ("", "S", "H", "D", "C")

RANKS_BY_NAME = {_RANK_NAMES[rank]: rank for rank in range(ACE, KING + 1)}
SUITS_BY_LETTER = {_SUIT_LETTERS[suit]: suit for suit in (SPADES, HEARTS, DIAMONDS, CLUBS)}


class Card(NamedTuple):
    """A card, or a total that ends a hand in place of the cards that are not listed."""

    rank: int
    suit: int = NO_SUIT

    @property
    def value(self) -> int:
        """Return what the card counts, an ace as 1. A total is no card, and has the value 0."""
        return 0 if self.is_total else min(self.rank, TEN)

    @property
    def is_total(self) -> bool:
        """Return whether this stands for a hand's total and is no real card."""
        return self.rank >= TOTALS_FROM

    def could_be(self, other: "Card") -> bool:
        """Return whether two records, of which one may say less, can show the same card."""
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
"""The totals that a log gives as a word instead of a number."""


def total_of(points: int) -> Card:
    """Return the stand-in for unlisted cards that count so many points."""
    return Card(TOTALS_FROM + points)


def ends_with_total(cards: Cards) -> bool:
    """Return whether a hand is known by its total, and not card by card."""
    return bool(cards) and cards[-1].is_total


def is_dealt(cards: Cards) -> bool:
    """Return whether there is enough of a hand to settle it: two cards, or its total."""
    return len(cards) > 1 or ends_with_total(cards)


def could_be_one_rank(one: int, other: int) -> bool:
    """Return whether two ranks can be the same, as an unnamed picture card and a king can."""
    return one == other or (PICTURE in (one, other) and min(one, other) >= JACK)


def values_of(cards: Iterable[Card]) -> Values:
    """Return what the cards count. A total keeps its rank, and a blackjack is an ace and a ten."""
    values = tuple([TEN if TEN < rank <= PICTURE else rank for rank, _ in cards])
    return (ACE, TEN) if _BLACKJACK in values else values


def spell(cards: Iterable[Card]) -> str:
    """Write cards as text, such as `AS 10H`."""
    return " ".join(map(_spelt, cards))


_spelt = cache(Card.__str__)


def begins(cards: Cards, start: Cards) -> bool:
    """Return whether one record of cards may be the beginning of another."""
    if cards[: len(start)] == start:
        return True
    if BLACKJACK_TOTAL in (*cards, *start):
        return all(_may_be_blackjack(values_of(each)) for each in (cards, start))
    return len(start) <= len(cards) and all(map(Card.could_be, cards, start))


def _may_be_blackjack(values: Values) -> bool:
    return values in ((), (ACE,), (TEN,)) or sorted(values) == [ACE, TEN]


_RANK_WORDS = {
    ACE: say("ace"),
    JACK: say("jack"),
    QUEEN: say("queen"),
    KING: say("king"),
    PICTURE: say("picture card"),
}
_SUIT_WORDS = {
    SPADES: say("spades"),
    HEARTS: say("hearts"),
    DIAMONDS: say("diamonds"),
    CLUBS: say("clubs"),
}

CARDS_BY_CODE = {
    str(Card(rank, suit)): Card(rank, suit)
    for rank in range(ACE, PICTURE + 1)
    for suit in (NO_SUIT, *_SUIT_WORDS)
}
"""All real cards, under the codes that findings and views give them."""


def card_name(card: Card) -> Phrase:
    """Return a name such as "queen of diamonds". A rank of 0 stands for any card."""
    if not card.rank:
        return (
            say("any card of {suit}", suit=_SUIT_WORDS[card.suit]) if card.suit else say("any card")
        )
    rank = _RANK_WORDS.get(card.rank, joined([card.rank]))
    return say("{rank} of {suit}", rank=rank, suit=_SUIT_WORDS[card.suit]) if card.suit else rank
