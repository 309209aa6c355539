"""Look up the rules that hold for each row of a log."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from auditor.base.columns import Column, Ints, Mask, cases, judge
from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.game.layers import in_currency
from auditor.game.rulebook import Change, Rulebook
from auditor.game.rules import Rules
from auditor.logs.cells.times import DAY, HOUR, Has, Times
from auditor.logs.cells.zones import EPOCH
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import earliest_in_round


class InForce(NamedTuple):
    """These are the rules of each row, by its table, the time of its round and its currency."""

    of_rounds: Column[Rules]
    rules: Column[Rules]
    """These have the limits and the chip of the row's currency."""
    in_doubt: Mask
    """The rules of these rows change, and their rounds do not show whether before or after."""


def in_force(hands: Hands, rulebook: Rulebook) -> InForce:
    """Return the rules for one part of a log."""
    tables = hands.names("table").column()
    if rulebook.changes:
        if hands.log.notation.date_order_assumed:
            raise AuditError(
                say(
                    "The dates do not show whether day or month comes first, and so cannot choose "
                    "the rules. Add --date-order dmy or --date-order mdy."
                )
            )
        began = hands.placed.take(earliest_in_round(hands.placed, hands.rounds))
        rules, in_doubt = _at_times(tables, began, rulebook)
    else:
        rules, in_doubt = tables.map(rulebook.at), np.zeros(len(hands), np.bool_)
    return InForce(rules, judge(in_currency, rules, hands.currencies), in_doubt)


def as_played(hands: Hands, rulebook: Rulebook) -> tuple[Hands, InForce]:
    """Return the hands with a seat for each player who shares one, and their rules."""
    found = in_force(hands, rulebook)
    shared = found.rules.where(lambda rules: rules.shared_hands)
    if not shared.any():
        return hands, found
    hands = hands.sharing(shared)
    return hands, in_force(hands, rulebook)


def _at_times(tables: Column[str], times: Times, rulebook: Rulebook) -> tuple[Column[Rules], Mask]:
    rules, in_doubt = tables.map(rulebook.at), np.zeros(len(tables.codes), np.bool_)
    for (table,), rows in cases(tables.map(lambda name: name if name in rulebook.tables else None)):
        changes = rulebook.changes_at(table)
        surely, perhaps = _changes_passed(changes, times.take(rows), rulebook.day_starts)
        stages = [rulebook.at(table), *(change.rules for change in changes)]
        rules = rules.replaced(rows, Column(surely, stages))
        # Equal rules share a number, so that a change which alters nothing leaves no doubt.
        numbers = np.cumsum([False, *(one != other for one, other in pairwise(stages))])
        in_doubt[rows] = numbers[surely] != numbers[perhaps]
    return rules, in_doubt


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
