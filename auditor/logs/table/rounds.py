"""Tell rounds and shoes apart where their numbers start again."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    anywhere,
    encode,
    firsts,
    group,
    highest,
    lowest,
    text_bytes,
    to_mask,
)
from auditor.logs.cells.times import DAY, HOUR, MINUTE, Has, Times
from auditor.logs.cells.zones import (
    DEFAULT_ZONE,
    offset_at_instant,
    offsets_on_the_clock,
    packaged_zone,
)

LONGEST_PAUSE = 5 * MINUTE
_LARGEST_CLOCK_CHANGE = HOUR


def round_numbers(names: pa.Array) -> tuple[pa.Array, Ints]:
    """Split round names such as R12 or BJ1-12 into a prefix and a number, which is -1 if absent."""
    prefixes = pc.ascii_rtrim(names, "0123456789")
    lengths = [np.asarray(pc.binary_length(texts)) for texts in (names, prefixes)]
    bounds, data = text_bytes(names)
    digits = lengths[0] - lengths[1]
    # The digits at the end of a hash, such as 18f9a27, are no round number.
    codes, distinct = encode(prefixes)
    numbered = to_mask(pc.match_substring_regex(distinct, r"^\D*$|[-_/ ]\D*$"))[codes]
    numbered &= (digits > 0) & (digits < 18)
    numbers = np.zeros(len(names), np.int64)
    for from_end in range(digits[numbered].max(initial=0), 0, -1):
        rows = np.flatnonzero(numbered & (digits >= from_end))
        numbers[rows] = numbers[rows] * 10 + data[bounds[rows + 1] - from_end] - ord("0")
    return prefixes, np.where(numbered, numbers, -1)


def split_at_pauses(names: Ints, times: Times, likeness: Ints, house: ZoneInfo | None) -> Ints:
    """Group the rows by name, and begin a new group after each pause of more than five minutes.

    A row with no time of day joins the only group of its name and date, or else the only one that
    it shares its `likeness` with. So does a row with no date, among the groups at its time of day.
    """
    zone = house or packaged_zone(DEFAULT_ZONE)
    # Beside a stamp with no zone, one that has a zone can only be compared as it is written.
    unzoned = times.has & (Has.CLOCK | Has.ZONE) == Has.CLOCK
    if times.offset.any() and unzoned.any():
        times = replace(times, offset=times.offset * ~anywhere(unzoned, names))
    clocked, dated = (times.has & part != 0 for part in (Has.CLOCK, Has.DATE))
    if dated.any() and (clocked & ~dated).any():
        on_any_day = replace(times, seconds=times.seconds % DAY, offset=times.offset * 0)
        near = group(names, _stretches(names, on_any_day, clocked, zone))
        follows = clocked & ~dated & anywhere(clocked & dated, near)
        clocked &= ~follows
        stretches = _stretches(names, times, clocked, zone)
        for key in (near, group(near, likeness)):
            stretches = np.where(follows, _adopted(stretches, key), stretches)
    else:
        stretches = _stretches(names, times, clocked, zone)
    if not clocked.all():
        days = group(times.seconds // DAY * dated)
        for key in (group(names, days), group(names, days, likeness)):
            stretches = np.where(dated, _adopted(stretches, key), stretches)
        stretches = np.where(dated & (stretches == 0), len(names) + 2 + days, stretches)
        for key in (names, group(names, likeness)):
            stretches = _adopted(stretches, key)
    return group(names, stretches)


def _stretches(names: Ints, times: Times, clocked: Mask, zone: ZoneInfo) -> Ints:
    """Number each run of one name's rows without a pause from 1. Rows with no clock get 0."""
    instants = times.seconds - times.offset
    earliest = lowest(np.where(clocked, instants, instants.max(initial=0)), names)
    rows = np.flatnonzero(
        anywhere(clocked & (instants - earliest[names] > LONGEST_PAUSE), names) & clocked
    )
    stretches = clocked.astype(np.int64)
    if len(rows):
        rows = rows[np.lexsort((instants[rows], names[rows]))]
        pause = np.diff(instants[rows]) > LONGEST_PAUSE
        before = np.flatnonzero(pause)
        pause[before] = ~_clock_jumped(times.take(rows[before]), times.take(rows[before + 1]), zone)
        stretches[rows] = np.cumsum(np.append(True, pause | (np.diff(names[rows]) != 0)))
    return stretches


def _adopted(stretches: Ints, key: Ints) -> Ints:
    last = highest(stretches, key)[key]
    first = lowest(np.where(stretches > 0, stretches, last), key)[key]
    return np.where((stretches == 0) & (first == last), last, stretches)


def _clock_jumped(earlier: Times, later: Times, zone: ZoneInfo) -> Mask:
    """Return which pairs of times with no zone are only apart by midnight or a clock change."""
    gap = later.seconds - earlier.seconds
    unzoned = (earlier.has | later.has) & Has.ZONE == 0
    # Midnight looks like a gap of almost a day if the log gives no date, or that of the gaming day.
    same_day = later.seconds // DAY == earlier.seconds // DAY
    jumped: Mask = unzoned & same_day & (gap >= DAY - LONGEST_PAUSE)
    near = unzoned & (gap <= _LARGEST_CLOCK_CHANGE + LONGEST_PAUSE)
    near &= Column.of(earlier.seconds // DAY).where(lambda day: _changes_around(day, zone))
    for row in np.flatnonzero(near).tolist():
        before, after = (_instants(int(times.seconds[row]), zone) for times in (earlier, later))
        jumped[row] = any(abs(one - other) <= LONGEST_PAUSE for one in before for other in after)
    return jumped


def _changes_around(day: int, zone: ZoneInfo) -> bool:
    return offset_at_instant(zone, (day - 1) * DAY) != offset_at_instant(zone, (day + 2) * DAY)


def _instants(on_the_clock: int, zone: ZoneInfo) -> list[int]:
    """Return the Unix times of a clock reading: two in a repeated hour, none in a skipped one."""
    before, after = offsets_on_the_clock(zone, on_the_clock)
    return [] if before < after else [on_the_clock - before, on_the_clock - after]


def earliest_in_round(times: Times, rounds: Ints) -> Ints:
    """Return for each row the one that says when its round began: the earliest that says most."""
    order = np.lexsort((times.offset, times.seconds, times.seconds - times.moved, -times.has))
    return order[firsts(rounds[order])][rounds]
