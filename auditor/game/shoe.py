"""How many of each card a shoe holds."""

from collections.abc import Mapping
from typing import NamedTuple

from auditor.base.cards import ACE, NO_SUIT, PICTURE, TEN, Card

_SUITS, _TEN_VALUES = 4, 4


class Excess(NamedTuple):
    card: Card
    """Without a suit: every card of its value."""
    seen: int
    held: int


def copies(card: Card, decks: int, tens_by_value: bool) -> int | None:
    """None for a record that does not name one card, and is counted by its value alone."""
    if card.suit == NO_SUIT or card.rank == PICTURE:
        return None
    return decks * (_TEN_VALUES if tens_by_value and card.rank == TEN else 1)


def copies_of_value(value: int, decks: int) -> int:
    return decks * _SUITS * (_TEN_VALUES if value == TEN else 1)


def excesses(seen: Mapping[Card, int], decks: int, tens_by_value: bool) -> list[Excess]:
    found = [
        Excess(card, times, held)
        for card, times in sorted(seen.items())
        if (held := copies(card, decks, tens_by_value)) and times > held
    ]
    explained = {each.card.value for each in found}
    for value in range(ACE, TEN + 1):
        times = sum(times for card, times in seen.items() if card.value == value)
        if value not in explained and times > copies_of_value(value, decks):
            found.append(Excess(Card(value), times, copies_of_value(value, decks)))
    return found
