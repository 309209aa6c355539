"""Count how many of each card a shoe holds, and find the cards that were seen too often."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from auditor.base.cards import ACE, NO_SUIT, PICTURE, TEN, Card
from auditor.game.card_tests import TEN_VALUES, seen

_SUITS = 4


class Excess(NamedTuple):
    """A card that was seen more often than the shoe holds it."""

    card: Card
    """A card without a suit stands for every card of its value."""
    seen: int
    held: int


class Shoe(NamedTuple):
    """A number of decks, from which some ranks may be missing."""

    decks: int
    missing_ranks: frozenset[int] = frozenset()


def copies(card: Card, shoe: Shoe, tens_by_value: bool) -> int | None:
    """Return how often a shoe holds a card, or None if the card lacks a suit or an exact rank.

    Such a card is counted by its value alone.
    """
    if card.suit == NO_SUIT or card.rank == PICTURE:
        return None
    if tens_by_value and card.rank == TEN:
        return copies_of_value(TEN, shoe) // _SUITS
    return shoe.decks


def copies_of_value(value: int, shoe: Shoe) -> int:
    """Return how many cards of one value a shoe holds."""
    ranks = set(TEN_VALUES if value == TEN else [value]) - shoe.missing_ranks
    return shoe.decks * _SUITS * len(ranks)


@cache
def is_missing(rank: int, shoe: Shoe, tens_by_value: bool) -> bool:
    """Return whether a card that a log gives this rank surely does not belong in the shoe."""
    return shoe.missing_ranks.issuperset(seen(Card(rank), tens_by_value).ranks)


def excesses(dealt: Mapping[Card, int], shoe: Shoe, tens_by_value: bool) -> list[Excess]:
    """Return the cards, and then the further values, seen more often than the shoe holds them.

    A card of a missing rank is a finding in its own round, and is not counted again.
    """
    dealt = {card: n for card, n in dealt.items() if not is_missing(card.rank, shoe, tens_by_value)}
    found = []
    for card, times in sorted(dealt.items()):
        held = copies(card, shoe, tens_by_value)
        if held and times > held:
            found.append(Excess(card, times, held))
    explained = {each.card.value for each in found}
    for value in range(ACE, TEN + 1):
        times = sum(times for card, times in dealt.items() if card.value == value)
        if value not in explained and times > copies_of_value(value, shoe):
            found.append(Excess(Card(value), times, copies_of_value(value, shoe)))
    return found
