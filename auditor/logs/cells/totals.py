"""Read a hand's total, in a column of its own or in a cell of cards."""

import re
from functools import lru_cache
from typing import NamedTuple

from auditor.base.cards import BLACKJACK_TOTAL, BUST_TOTAL, Card, Cards, total_of
from auditor.base.vocabulary import Result
from auditor.logs.cells.cards import CardNotation, read_cards
from auditor.logs.cells.decisions import read_result
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import fold, squash, trim

POINTS = range(2, 32)
"""A total lies between a single card of two points and a ten that was drawn on 21."""

_MOST_FOR_THE_DEALER = 26  # He reaches this by drawing a ten on 16.
_MOST_FOR_ONE_CARD = 11
_NUMBER = re.compile(
    r"(?:(?:soft|hard|sum|total|summe):? ?|\d\d? ?/ ?)?(\d\d?)(?:[.,]0+)?", re.ASCII
)
_WORDS = {Result.BLACKJACK: BLACKJACK_TOTAL, Result.BUST: BUST_TOTAL}

TOTAL_BEHIND_CARDS = r"(?:=([^=]{1,20})|\(([^()]{1,20})\)) *$"
_WITH_TOTAL = re.compile(TOTAL_BEHIND_CARDS)


class Held(NamedTuple):
    """The cards that a cell lists, and the total that it states."""

    cards: Cards
    total: Card | None = None
    """The total that is written behind the cards, if there is one."""


def read_total(cell: str) -> Card | Flaw | None:
    """Read `19`, `soft 17`, `7/17`, `BJ` or `bust`. An empty cell and 0 give None."""
    text = fold(trim(cell))
    if number := _NUMBER.fullmatch(text):
        points = int(number[1])
        if points == 0:
            return None
        return total_of(points) if points in POINTS else Flaw.NOT_A_TOTAL
    if not squash(text):
        return None
    result = read_result(text)
    return _WORDS.get(result, Flaw.NOT_A_TOTAL) if isinstance(result, Result) else Flaw.NOT_A_TOTAL


def read_dealer_total(cell: str) -> Card | Flaw | None:
    """Read the dealer's total, and return a flaw if no lawful draw reaches it.

    Such a total hides the one on which he had to stand.
    """
    stated = read_total(cell)
    beyond_reach = isinstance(stated, Card) and stated > total_of(_MOST_FOR_THE_DEALER)
    return Flaw.BEYOND_THE_DEALERS_REACH if beyond_reach else stated


def read_up_card(cell: str, notation: CardNotation) -> Card | Flaw | None:
    """Return the one card in a cell, None if it is empty, or a flaw for anything else."""
    cards = read_cards(cell, notation)
    if isinstance(cards, Flaw):
        return cards
    if len(cards) > 1:
        return Flaw.NOT_ONE
    return cards[0] if cards else None


@lru_cache(maxsize=1 << 16)
def read_held(cell: str, notation: CardNotation) -> Held | Flaw:
    """Read a cell of cards, which may also be `BJ`, or end with its total as in `10 9 = 19`."""
    if fold(trim(cell)).replace(" ", "") in ("bj", "blackjack"):
        return Held((BLACKJACK_TOTAL,))
    cards = read_cards(cell, notation)
    if not isinstance(cards, Flaw):
        return Held(cards)
    behind = _WITH_TOTAL.search(cell)
    if not behind:
        return cards
    before = read_cards(cell[: behind.start()], notation)
    stated = read_total(behind[1] or behind[2])
    if isinstance(before, Flaw) or not before or not isinstance(stated, Card):
        return cards
    # In brackets, a small number may as well be one more card.
    may_be_a_card = behind[2] and total_of(POINTS[0]) <= stated <= total_of(_MOST_FOR_ONE_CARD)
    return cards if may_be_a_card else Held(before, stated)


def dealer_stand_in(up_card: Card | Flaw | None, stated: Card | Flaw | None) -> Cards:
    """Return what is known of the dealer's hand where the log lists none of his cards."""
    known = tuple(each for each in (up_card, stated) if isinstance(each, Card))
    if len(known) == 2 and known[1] == total_of(known[0].value if known[0].value > 1 else 11):
        return known[:1]  # He took no second card.
    return known
