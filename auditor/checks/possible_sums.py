"""Hold a payout against every sum that some reading of the log allows.

Hands, insurance and side bets all end here when the log leaves something open. A payout that fits
every reading is verified, one that fits some is unverified, and one that fits none is a finding.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.base.columns import Column, Ints, Mask, cases, judge, zeros
from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.threads import lazy
from auditor.checks.findings import Collector, Entries, Finding, Listed
from auditor.checks.reasons import DIFFERENCE, Signs, did, missettled
from auditor.checks.replay import Replay
from auditor.game.settlement import Due, Unchecked
from auditor.logs.table.rows import by_content
from auditor.results.codes import Code

T = TypeVar("T")

_NOT_DRAWN = say("Whatever the dealer had drawn")
_NOT_SHOWN = say("Whatever the log leaves open")


class Allowed(NamedTuple):
    """What some stakes were paid, net, and what they are due under one reading."""

    paid: Ints
    due: Due[Ints]
    waits: Mask | bool = False
    """The reading takes for granted a card that the dealer has not drawn."""
    is_jackpot: Mask | bool = False
    """Any sum above the one that is due may be right, and none is sure to be."""
    fits: Mask | None = None
    """In a log without sums, whether the result is right."""

    @property
    def is_right(self) -> Mask:
        """The stakes that were settled as this reading has it."""
        if self.fits is not None:
            return self.fits
        is_enough = self.paid >= self.due.least
        return np.asarray(is_enough & ((self.paid <= self.due.most) | self.is_jackpot))


@dataclass(frozen=True)
class PossibleSums:
    """Each array has a row for each reading, and a column for each stake."""

    paid_by_reading: NDArray[Any]
    least: NDArray[Any]
    most: NDArray[Any]
    due_by_reading: NDArray[Any]
    """The right sum that is nearest to the payout."""
    fits: NDArray[np.bool_]
    waits: NDArray[np.bool_]
    is_jackpot: NDArray[np.bool_]

    @staticmethod
    def of(readings: Iterable[Allowed]) -> "PossibleSums":
        """Return the sums under several readings of the same stakes."""
        readings = list(readings)

        def stacked(of_reading: Callable[[Allowed], Any]) -> NDArray[Any]:
            return np.stack(
                [np.broadcast_to(of_reading(each), len(each.paid)) for each in readings]
            )

        paid, least = stacked(attrgetter("paid")), stacked(attrgetter("due.least"))
        most, is_jackpot = stacked(attrgetter("due.most")), stacked(attrgetter("is_jackpot"))
        most = np.where(is_jackpot, np.maximum(most, paid), most)
        return PossibleSums(
            paid_by_reading=paid,
            least=least,
            most=most,
            due_by_reading=nearest_sums(Due(least, most), paid),
            fits=stacked(attrgetter("is_right")),
            waits=stacked(attrgetter("waits")),
            is_jackpot=is_jackpot,
        )

    def take(self, some: Ints | Mask) -> "PossibleSums":
        """Return the sums of some of the stakes."""
        stakes = np.flatnonzero(some) if some.dtype == np.bool_ else some
        return PossibleSums(**{f.name: getattr(self, f.name).take(stakes, 1) for f in fields(self)})

    @lazy
    def nearest(self) -> Ints:
        """For each stake, the first reading that fits, or else the one with the nearest sum."""
        if len(self.fits) == 1:
            return zeros(self.fits.shape[1])
        off = abs(self.paid_by_reading - self.due_by_reading)
        is_nearest = np.where(self.any_fits, self.fits, off == off.min(axis=0))
        # Of two sums that are equally far off, the lower one counts.
        due = np.where(is_nearest, self.due_by_reading, self.due_by_reading.max(axis=0))
        nearest: Ints = (is_nearest & (due == due.min(axis=0))).argmax(axis=0)
        return nearest

    @lazy
    def paid(self) -> Ints:
        """The net payouts under the nearest reading. A gross one depends on what was staked."""
        return self._of_nearest(self.paid_by_reading)

    @lazy
    def due(self) -> Ints:
        """The right sums that are nearest to the payouts."""
        return self._of_nearest(self.due_by_reading)

    @lazy
    def any_fits(self) -> Mask:
        """The payouts that may be right."""
        return np.asarray(self.fits.any(axis=0))

    @lazy
    def verified(self) -> Mask:
        """The payouts that are right under every reading."""
        return np.asarray((self.fits & ~self.is_jackpot & ~self.waits).all(axis=0))

    @lazy
    def waiting(self) -> Mask:
        """The stakes that depended on the dealer's missing cards, by all that was paid on them."""
        return np.asarray(self.waits.any(axis=0) & ~(self.fits & ~self.waits).any(axis=0))

    @lazy
    def is_open(self) -> Mask:
        """The stakes on which the readings disagree."""
        off = self.paid_by_reading - self.due_by_reading
        differs = (off != off[0]) | (self.fits != self.fits[0]) | self.is_jackpot | self.waits
        return np.asarray(differs.any(axis=0))

    def chosen(self, choices: Column[tuple[T, ...]]) -> Column[T]:
        """Return each stake's nearest reading, given the choices that `each_of` went through."""
        return nth_of(choices, self.nearest)

    def _of_nearest(self, sums: NDArray[Any]) -> Ints:
        nearest: Ints = sums[0] if len(sums) == 1 else sums[self.nearest, np.arange(sums.shape[1])]
        return nearest


def nearest_sums(right: Due[Ints], paid: Ints) -> Ints:
    """Return for each payout the right sum that is nearest to it."""
    return np.maximum(right.least, np.minimum(paid, right.most))


def each_of(choices: Column[tuple[T, ...]]) -> Iterator[Column[T]]:
    """Yield every row's first choice, then its second, and so on. Shorter lists start again."""
    for nth in range(choices.numbers(len).max(initial=1)):
        yield nth_of(choices, np.full(len(choices.codes), nth))


def nth_of(choices: Column[tuple[T, ...]], positions: Ints) -> Column[T]:
    """Return for each row the choice that `each_of` yields at a position."""
    return judge(lambda own, nth: own[nth % len(own)], choices, Column.of(positions))


def conclude(
    replay: Replay,
    collector: Collector,
    entries: Entries,
    sums: PossibleSums,
    why: Column[Unchecked | None] | None = None,
    name: str = "",
) -> Entries:
    """Enter some stakes, note those that are unverified, and return all with their nearest sums.

    `why` says what is open about each, unless that is only cards, and `name` is that of a side bet.
    """
    entries = entries._replace(paid=sums.paid, due=sums.due)
    unverified = sums.waiting | (sums.any_fits & ~sums.verified)
    collector.entries += [entries.take(~unverified), entries.take(unverified)._replace(due=None)]
    waiting = sums.take(sums.waiting)
    bounds = Due(waiting.least.min(axis=0), waiting.most.max(axis=0))
    collector.wait(listed_bets(replay, entries.take(sums.waiting)._replace(due=None), bounds))
    unverified &= ~sums.waiting
    is_jackpot = sums.is_jackpot.all(axis=0)
    collector.leave_unchecked(name, Unchecked.JACKPOT, entries.rows[unverified & is_jackpot])
    why = why or Column.repeating(None, len(entries.rows))
    for (reason,), own in cases(why.take(unverified & ~is_jackpot)):
        rows = entries.rows[unverified & ~is_jackpot][own]
        collector.leave_unchecked(name, reason or Unchecked.CARDS_UNCLEAR, rows)
    return entries


def findings_from_nearest(
    code: Code, wrong: Entries, waiting: Mask | bool = False, why: Phrase = _NOT_SHOWN
) -> Iterator[Finding]:
    """Yield a finding for each of some payouts that no reading explains."""
    assert wrong.due is not None
    columns = (wrong.rows, wrong.paid, wrong.due, np.broadcast_to(waiting, len(wrong.rows)))
    for at, paid, due, waits in zip(*(column.tolist() for column in columns), strict=True):
        message = say(
            "{why}, this sum cannot be right: {did}, and the nearest right result is {nearest}. "
            "That is at least {amount} off.",
            why=_NOT_DRAWN if waits else why,
            did=did(paid),
            nearest=to_decimal(due),
            amount=DIFFERENCE,
        )
        yield Finding(code, at, message, paid=paid, due=due)


def listed_bets(replay: Replay, entries: Entries, bounds: Due[Ints] | None = None) -> list[Listed]:
    """Return some bets as a finding about the dealer's draw lists them."""
    rows, paid, right = entries.rows, entries.paid, entries.due
    columns: list[Iterable[Any]] = [rows.tolist(), replay.bets.rows(rows)]
    if replay.log.has_money:
        columns += [paid.tolist(), repeat(None) if right is None else right.tolist()]
        columns += [map(Due, bounds.least.tolist(), bounds.most.tolist())] if bounds else []
    bets = map(Listed, *columns)
    return sorted(bets, key=lambda bet: by_content(bet.row))


def report_missettled(
    collector: Collector,
    code: Code,
    whys: Column[Phrase],
    wrong: Entries,
    subject: str = "",
) -> None:
    """Report some wrong sums, each with why another sum was due."""
    assert wrong.due is not None
    messages = judge(missettled, whys, Signs.of(wrong.paid, wrong.due))
    codes = Column.repeating(code, len(wrong.rows))
    collector.report_sums(codes, messages, wrong, subject)
