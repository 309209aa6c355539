"""Tell rounds and shoes apart where their numbers start again."""

import numpy as np

from auditor.columns import Ints, Mask, anywhere, group, highest, lowest
from auditor.logs.times import DAY, HOUR, MINUTE, Has, Times

LONGEST_PAUSE = 5 * MINUTE


def split_at_pauses(names: Ints, times: Times) -> Ints:
    """Rows of one name, more than five minutes from the nearest other, are of another group."""
    timed = times.has != 0
    instants = times.seconds - times.offset
    far = np.iinfo(np.int32).max * 16
    spread = highest(np.where(timed, instants, -far), names) - lowest(
        np.where(timed, instants, far), names
    )
    rows = np.flatnonzero((spread > LONGEST_PAUSE)[names] & timed)
    if not len(rows):
        return names
    rows = rows[np.lexsort((instants[rows], names[rows]))]
    same_name = np.diff(names[rows]) == 0
    pause = np.diff(instants[rows]) > LONGEST_PAUSE
    pause &= ~_clock_jumped(times.take(rows[:-1]), times.take(rows[1:]))
    stretch = np.zeros(len(names), np.int64)
    stretch[rows] = np.cumsum(np.append(True, pause | ~same_name))
    # A row without a time stays with its name's only stretch; among several it joins none.
    restarts = np.zeros(len(names), np.bool_)
    restarts[rows[1:][pause & same_name]] = True
    return group(names, stretch * anywhere(restarts, names))


def _clock_jumped(earlier: Times, later: Times) -> Mask:
    """Whether two readings of a clock with no zone are close after all, as the clock was reset."""
    day, clock = np.divmod(earlier.seconds, DAY)
    gap = later.seconds - earlier.seconds
    comparable = (later.seconds // DAY == day) & ((earlier.has | later.has) & Has.ZONE == 0)
    # Past midnight, with no date or under the gaming day's.
    midnight = gap >= DAY - LONGEST_PAUSE
    month = day.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    in_a_week = (day + 7).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    last_sunday = (day % 7 == 3) & (in_a_week != month)
    # Central Europe repeats 02:00 to 03:00 in October, and leaves it out in March.
    repeated = (month % 12 == 9) & (clock >= 2 * HOUR) & (clock + gap < 3 * HOUR)
    left_out = (month % 12 == 2) & (clock < 2 * HOUR) & (clock + gap >= 3 * HOUR)
    summer_time = last_sunday & (repeated | left_out) & (abs(gap - HOUR) <= LONGEST_PAUSE)
    jumped: Mask = comparable & (midnight | summer_time)
    return jumped
