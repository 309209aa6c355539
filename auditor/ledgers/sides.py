"""The two sides of a reconciliation, the bets and the transactions, and the times they cover."""

import numpy as np
import pyarrow as pa

from auditor.base.columns import Ints, Mask, encode
from auditor.game.strategy import Floats
from auditor.logs.cells.times import DAY, FIRST_DAY, HOUR

ANOTHER_NIGHT = 12 * HOUR
"""Rows that lie further apart than this may be of different rounds with one number."""
_EVENING = 20 * HOUR
_ALWAYS, _NEVER = (-np.inf, np.inf), (np.inf, -np.inf)


class Side:
    """The bets of the logs, or the transactions of the wallets."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows
        self.days = np.asarray(rows["day"].fill_null(0), np.int64)
        """The gaming days as ordinals, with 0 for none."""
        self.seconds = np.where(self.days > 0, rows["seconds"].cast(pa.float64()), np.nan)
        self.accounts = np.zeros(len(rows), np.int64)

    def moments(self) -> Ints:
        """Return the times, with the evening of its gaming day for a row that has no clock."""
        evenings = (self.days - FIRST_DAY) * DAY + _EVENING
        return np.where(np.isnan(self.seconds), evenings, self.seconds).astype(np.int64).clip(0)

    def is_another_night(self, other: "Side", rows: Ints) -> Mask:
        """Return whether each row is known to lie a night apart from its row of the other side."""
        days, seconds = abs(self.days - other.days[rows]), abs(self.seconds - other.seconds[rows])
        is_far = np.where(np.isnan(seconds), days > 1, seconds > ANOTHER_NIGHT)
        return np.asarray(is_far & (self.days > 0) & (other.days[rows] > 0))

    def bounds(self, days: Ints) -> tuple[Floats, Floats]:
        """Return the first and last time of the run of gaming days around each of some days.

        They enclose nothing on a day that this side lacks, and all where either side has no time.
        """
        codes, asked = encode(days)
        spans = self._spans()
        if spans.keys() == {0}:
            found = [_ALWAYS] * len(asked)
        else:
            spans |= {0: _ALWAYS} if spans else {}
            found = [spans.get(day, _NEVER) for day in asked.to_pylist()]
        first, last = np.array(found).reshape(-1, 2).T
        return first[codes], last[codes]

    def _spans(self) -> dict[int, tuple[float, float]]:
        """A night may spill into the next gaming day, so a run also ends at a pause of a day."""
        codes, days = encode(self.days)
        first, last = np.full((2, len(days)), np.nan)
        np.fmin.at(first, codes, self.seconds)
        np.fmax.at(last, codes, self.seconds)
        runs: list[list[tuple[int, float, float]]] = []
        for day, begins, ends in sorted(zip(days.to_pylist(), first, last, strict=True)):
            if not runs or day > runs[-1][-1][0] + 1 or begins - runs[-1][-1][2] > DAY:
                runs.append([])
            runs[-1].append((day, begins, ends))
        spans: dict[int, tuple[float, float]] = {}
        for run in runs:
            own, firsts, lasts = zip(*run, strict=True)
            span = np.fmin.reduce(firsts), np.fmax.reduce(lasts)
            spans |= dict.fromkeys(own, _ALWAYS if np.isnan(span[0]) else span)
        return spans

    def covers(self, other: "Side") -> Mask:
        """Return the rows of the other side that lie within this one's times."""
        first, last = self.bounds(other.days)
        return np.asarray((first <= last) & ~(other.seconds < first) & ~(other.seconds > last))
