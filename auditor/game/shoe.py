"""Count how many of each card a shoe holds, and find the cards that were seen too often."""

from collections.abc import Mapping
from typing import NamedTuple

from auditor.base.cards import ACE, NO_SUIT, PICTURE, TEN, Card

_SUITS, _TEN_VALUES = 4, 4


class Excess(NamedTuple):
    """This is a card that was seen more often than the shoe holds it."""

    card: Card
    """A card without a suit stands for every card of its value."""
    seen: int
    held: int


def copies(card: Card, decks: int, tens_by_value: bool) -> int | None:
    """Return how often a shoe holds a card, or None if the card lacks a suit or an exact rank.

    Such a card is counted by its value alone.
    """
    if card.suit == NO_SUIT or card.rank == PICTURE:
        return None
    return decks * (_TEN_VALUES if tens_by_value and card.rank == TEN else 1)


def copies_of_value(value: int, decks: int) -> int:
    """Return how many cards of one value a shoe holds."""
    return decks * _SUITS * (_TEN_VALUES if value == TEN else 1)


def excesses(seen: Mapping[Card, int], decks: int, tens_by_value: bool) -> list[Excess]:
    """Return the cards, and then the further values, seen more often than the shoe holds them."""
    found = []
    for card, times in sorted(seen.items()):
        held = copies(card, decks, tens_by_value)
        if held and times > held:
            found.append(Excess(card, times, held))
    explained = {each.card.value for each in found}
    for value in range(ACE, TEN + 1):
        times = sum(times for card, times in seen.items() if card.value == value)
        if value not in explained and times > copies_of_value(value, decks):
            found.append(Excess(Card(value), times, copies_of_value(value, decks)))
    return found
