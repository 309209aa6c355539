"""Look up the rules that hold for each row of a log."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, Mask, cases, judge
from auditor.game.rulebook import Change, Rulebook, in_currency
from auditor.game.rules import Rules
from auditor.logs.cells.times import DAY, EPOCH, HOUR, Has, Times
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import earliest_in_round


class InForce(NamedTuple):
    """The rules of each row, by its table, the time of its round and its currency."""

    of_rounds: Column[Rules]
    rules: Column[Rules]
    """The same, with the limits and the chip of the row's currency."""
    possible: Column[tuple[Rules, ...]]
    """Where the rules change, and a round does not show whether before or after, each that may
    have held. The other rows have none."""

    @property
    def in_doubt(self) -> Mask:
        """The rows for which more than one set of rules may have held."""
        return self.possible.where()


def in_force(hands: Hands, rulebook: Rulebook) -> InForce:
    """Return the rules for one part of a log."""
    tables = hands.names("table").column()
    if rulebook.changes:
        hands.log.notation.refuse_assumed_dates()
        began = hands.placed.take(earliest_in_round(hands.placed, hands.rounds))
        rules, possible = _at_times(tables, began, rulebook)
    else:
        rules, possible = tables.map(rulebook.at), Column.repeating((), len(hands))
    return InForce(
        rules,
        judge(in_currency, rules, hands.currencies),
        judge(_each_in_currency, possible, hands.currencies),
    )


def _each_in_currency(possible: tuple[Rules, ...], currency: str) -> tuple[Rules, ...]:
    return tuple(in_currency(rules, currency) for rules in possible)


def as_played(hands: Hands, rulebook: Rulebook) -> tuple[Hands, InForce]:
    """Return the hands with a seat for each player who shares one, and their rules."""
    found = in_force(hands, rulebook)
    shared = found.rules.where(lambda rules: rules.shared_hands)
    if not shared.any():
        return hands, found
    hands = hands.sharing(shared)
    return hands, in_force(hands, rulebook)


def _at_times(
    tables: Column[str], times: Times, rulebook: Rulebook
) -> tuple[Column[Rules], Column[tuple[Rules, ...]]]:
    rules = tables.map(rulebook.at)
    possible: Column[tuple[Rules, ...]] = Column.repeating((), len(tables.codes))
    for (table,), rows in cases(tables.map(rulebook.name_of)):
        changes = rulebook.changes_at(table)
        surely, perhaps = _changes_passed(changes, times.take(rows), rulebook.day_starts)
        stages = [rulebook.at(table), *(change.rules for change in changes)]
        rules = rules.replaced(rows, Column(surely, stages))
        spans = judge(partial(_between, stages), Column.of(surely), Column.of(perhaps))
        possible = possible.replaced(rows, spans)
    return rules, possible


def _between(stages: Sequence[Rules], first: int, last: int) -> tuple[Rules, ...]:
    """Return the rules of some stages, unless they are all the same."""
    distinct = tuple(dict.fromkeys(stages[first : last + 1]))
    return distinct if len(distinct) > 1 else ()


def _changes_passed(changes: Sequence[Change], times: Times, day_starts: int) -> tuple[Ints, Ints]:
    """Return how many changes had surely begun at each time, and how many had perhaps."""
    has_date, has_clock = (times.has & part != 0 for part in (Has.DATE, Has.CLOCK))
    # A date alone stands for a whole gaming day.
    earliest = np.where(has_clock, times.seconds, times.seconds + day_starts * HOUR)
    latest = np.where(has_clock, earliest, earliest + DAY - 1)
    surely, perhaps = np.zeros((2, len(earliest)), np.int64)
    for change in changes:
        start = _seconds(change.since, times)
        surely += has_date & (earliest >= start)
        perhaps += ~has_date | (latest >= start)
    return surely, perhaps


def _seconds(since: datetime, times: Times) -> Ints | int:
    """Return a moment on the clock of each of some times. That differs only if both have a zone."""
    seconds = int((since.replace(tzinfo=None) - EPOCH).total_seconds())
    if (ahead := since.utcoffset()) is None:
        return seconds
    shift = times.offset - int(ahead.total_seconds())
    return np.where(times.has & Has.ZONE, seconds + shift, seconds)
