"""What a hand of cards counts."""

from functools import lru_cache
from typing import NamedTuple

from auditor.vocabulary import ACE, TEN, Values

BEST = 21


class Total(NamedTuple):
    points: int
    soft: bool
    """An ace counts 11."""


@lru_cache(maxsize=1 << 17)
def total(values: Values) -> Total:
    hard = sum(values)
    soft = ACE in values and hard + 10 <= BEST
    return Total(hard + 10 if soft else hard, soft)


def is_ace_and_ten(values: Values) -> bool:
    return values in ((ACE, TEN), (TEN, ACE))
