"""Say how far luck strays. The bets of one seat share their cards, and those of a round the dealer.

How alike their results are is measured in the log itself, for each kind of bet with each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, firsts, group, size
from auditor.game.expected_win import HAND, INSURANCE, side_edge
from auditor.game.rules import Rules
from auditor.game.strategy import Floats

_USUAL = {HAND: (1.303, 0.479), INSURANCE: (1.92, 1.92)}
"""A stake's variance, and its covariance with another seat's. Wizard of Odds gives the hand's."""
_WEIGHT_OF_USUAL = 200  # Seats, or pairs of them.


class Spread(NamedTuple):
    """The covariances of the stakes of each two kinds, at one seat and at two seats of a round."""

    same_seat: Floats
    other_seat: Floats

    def variances(self, stakes: Floats, kinds: Ints, seats: Ints, rounds: Ints) -> Floats:
        """Return each stake's share of the variance of those with the same number in `rounds`."""
        beside = (
            (_by_kind(stakes, groups, kinds, len(self.same_seat)) @ covariances)[groups, kinds]
            for groups, covariances in (
                (group(seats, rounds), self.same_seat - self.other_seat),
                (rounds, self.other_seat),
            )
        )
        return np.asarray(stakes * sum(beside))


def _by_kind(values: Floats, groups: Ints, kinds: Ints, count: int) -> Floats:
    sums = np.bincount(groups * count + kinds, values, size(groups) * count)
    return np.asarray(sums.reshape(-1, count), float)


def spread_of(
    luck: Floats, stakes: Floats, kinds: Column[str], seats: Ints, rounds: Ints, rules: Rules
) -> Spread:
    """Measure the covariances. In a small log, they stay near the usual ones."""
    won, staked = (_by_kind(each, seats, kinds.codes, len(kinds.values)) for each in (luck, stakes))
    results = np.divide(won, staked, out=np.zeros_like(won), where=staked > 0)
    of_seats = rounds[firsts(seats)]

    def products(by_seat: Floats) -> Floats:
        by_round = np.column_stack([np.bincount(of_seats, each) for each in by_seat.T])
        return np.stack([by_seat.T @ by_seat, by_round.T @ by_round - by_seat.T @ by_seat])

    usual = np.stack([np.diag(each) for each in _usual(kinds.values, rules).T])
    measured = (products(results) + _WEIGHT_OF_USUAL * usual) / (
        products((staked > 0).astype(float)) + _WEIGHT_OF_USUAL
    )
    for at, kind in enumerate(kinds.values):
        if side_edge(kind, rules):  # Its rare wins are better known from its pay table.
            measured[0, at, at] = usual[0, at, at]
    return Spread(*measured)


def _usual(kinds: Sequence[str], rules: Rules) -> Floats:
    edges = ((kind, side_edge(kind, rules)) for kind in kinds)
    return np.array([_USUAL.get(kind, (edge.variance if edge else 1, 0)) for kind, edge in edges])
