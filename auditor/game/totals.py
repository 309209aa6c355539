"""Count the points of a hand of cards."""

from functools import lru_cache
from typing import NamedTuple

from auditor.base.cards import (
    ACE,
    BLACKJACK_TOTAL,
    BUST_TOTAL,
    TEN,
    TOTALS_FROM,
    Card,
    Values,
    total_of,
)

BEST = 21


class Total(NamedTuple):
    """The points that a hand counts, soft or hard."""

    points: int
    soft: bool
    """A total is soft if an ace in it counts 11."""


@lru_cache(maxsize=1 << 17)
def total(values: Values) -> Total:
    """Return a hand's best total, in which one ace counts 11 unless that busts the hand."""
    if is_unlisted(values):
        # The word "bust" does not say by how much, so it counts 22.
        points = BEST + 1 if values[-1] == BUST_TOTAL.rank else values[-1] - TOTALS_FROM
        return Total(points, soft=False)
    hard = sum(values)
    soft = ACE in values and hard + 10 <= BEST
    return Total(hard + 10 if soft else hard, soft)


def is_unlisted(values: Values) -> bool:
    """Return whether a hand is known by its total alone."""
    return bool(values) and values[-1] >= TOTALS_FROM


def adds_up_to(values: Values, stated: Card) -> bool:
    """Return whether cards make the total that stands beside them, with an ace as 11 or as 1."""
    if stated == BLACKJACK_TOTAL:
        return is_ace_and_ten(values)
    if stated == BUST_TOTAL:
        return total(values).points > BEST
    return stated in (total_of(total(values).points), total_of(sum(values)))


def is_ace_and_ten(values: Values) -> bool:
    """Return whether a hand is exactly an ace and a card that counts ten."""
    return values in ((ACE, TEN), (TEN, ACE))
