"""Select the rounds of a run's gaming days, and those that someone asks to see."""

from datetime import date
from functools import partial
from operator import eq

import numpy as np

from auditor.base.columns import Ints, Mask, anywhere, lowest
from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.base.table_names import table_key
from auditor.config.settings import Period, Wanted
from auditor.logs.cells.times import (
    DAY,
    FIRST_DAY,
    HOUR,
    MINUTE,
    NO_DAY,
    Has,
    Moment,
    Times,
    read_time,
)
from auditor.logs.table.hands import Hands

NEAR = 10 * MINUTE


def gaming_days(hands: Hands, day_starts: int) -> Ints:
    """Return for each row the ordinal of the gaming day on which its round began, or NO_DAY."""
    times = hands.placed
    days = (times.seconds - day_starts * HOUR * (times.has & Has.CLOCK != 0)) // DAY + FIRST_DAY
    return lowest(np.where(times.has & Has.DATE, days, NO_DAY), hands.rounds)[hands.rounds]


def in_period(hands: Hands, days: Ints, period: Period) -> Mask:
    """Mark the rows in the period. Rounds with no date are kept, since they may lie in it."""
    if not period.is_limited:
        return np.ones(len(days), np.bool_)
    hands.log.notation.refuse_assumed_dates()
    first, last = (period.first or date.min).toordinal(), (period.last or date.max).toordinal()
    within: Mask = (first <= days) & (days <= last)
    return within | np.equal(days, NO_DAY)


def asked_for(hands: Hands, wanted: Wanted) -> Mask:
    """Mark all rows of the rounds that match the wanted round, table, shoe and time."""
    rows = np.ones(len(hands), np.bool_)
    if wanted.table is not None:
        rows &= hands.tables.column().among(table_key(wanted.table))
    for field in ("round", "shoe"):
        name = getattr(wanted, field)
        if name is not None:
            rows &= hands.names(field).column().where(partial(eq, name.strip()))
    if wanted.player is not None and wanted.round is None and not wanted.at:
        # Nothing else narrows the search, so only this player's rounds are listed.
        rows &= hands.names("player").column().where(partial(eq, wanted.player.strip()))
    if wanted.at:
        moment = moment_named(wanted.at)
        if moment.has & Has.DATE:
            hands.log.notation.refuse_assumed_dates()
        rows &= (hands.times.has & Has.CLOCK != 0) & (abs(since(moment, hands.times)) <= NEAR)
    return anywhere(rows, hands.rounds)


def since(moment: Moment, times: Times) -> Ints:
    """Return the wall-clock seconds from the moment to each time.

    Where either has no date, they are counted from the nearest such time of day.
    """
    apart = times.seconds - moment.seconds
    return np.where(times.has & moment.has & Has.DATE, apart, (apart + DAY // 2) % DAY - DAY // 2)


def moment_named(text: str) -> Moment:
    """Parse the value of `--at`. Refuse one that has no time of day, or a date with slashes."""
    moment = read_time(text)
    if not moment.has & Has.CLOCK or "/" in text:
        raise AuditError(
            say(
                '{time} is not a time of day. Write 21:04, "2026-03-14 21:04" or '
                '"14.03.2026 21:04" after --at.',
                time=quoted(text),
            )
        )
    return moment
