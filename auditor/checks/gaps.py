"""Do a table's round numbers run without a gap?

Each part is boiled down to its stretches of consecutive rounds. The stretches of all the logs of a
run are then put in order, and the gaps are what lies between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Ints, Mask, anywhere, encode, group, highest, lowest
from auditor.base.phrases import count
from auditor.logs.cells.times import DAY, HOUR, MINUTE, Has, Moment, Times, day_name, iso
from auditor.logs.table.hands import Hands
from auditor.logs.table.rounds import PAUSE, round_numbers
from auditor.results.codes import Code
from auditor.results.findings import digest

_NAMES = ("table", "shoe", "round")
_NEIGHBOURS = 20
_NO_TIME = np.iinfo(np.int64).max


def stretches_of(
    hands: Hands, for_ids: Hands, counted: Mask, days: Ints, day_starts: int
) -> tuple[pa.Table, int]:
    """Return the runs of consecutive round numbers, and the count of rounds without one.

    A round that is not counted still closes a gap.
    """
    times, names = hands.times, {field: hands.names(field) for field in _NAMES}
    earliest, has = _beginnings(times, hands.rounds, day_starts)
    rows = np.flatnonzero(names["round"].given & hands.opens_round)
    prefixes, numbers = round_numbers(names["round"].distinct)
    codes = names["round"].codes
    numbered = numbers[codes[rows]] >= 0
    rows = rows[numbered]
    prefixes, numbers = prefixes.take(codes[rows]), numbers[codes[rows]]

    series = group(hands.tables.codes[rows], names["shoe"].codes[rows], encode(prefixes)[0])
    order = np.lexsort((numbers, earliest[rows], series))
    rows, numbers = rows[order], numbers[order]
    follows = (np.diff(numbers) == 1) & (np.diff(series[order]) == 0)
    follows &= np.diff(earliest[rows]) < HOUR
    starts = np.flatnonzero(np.append(len(rows) > 0, ~follows))
    ends, first = np.append(starts, len(rows))[1:] - 1, rows[starts]
    of_first = {
        "line": hands.lines,
        "day": days,
        "counted": counted,
        "has": has,
        "offset": times.offset,
    }
    stretches = pa.table(
        {field: own.at(first) for field, own in names.items()}
        | {name: column[first] for name, column in of_first.items()}
        | {"table_key": hands.tables.at(first)}
        | {"prefix": prefixes.take(order[starts]), "first": numbers[starts], "last": numbers[ends]}
        | {"begins": earliest[first], "ends": earliest[rows[ends]]}
        | _for_ids(hands, for_ids, first, (earliest, has), day_starts)
    )
    return stretches, int((~numbered).sum())


def _beginnings(times: Times, rounds: Ints, day_starts: int) -> tuple[Ints, Ints]:
    """Return for each row when its round began, and the parts of that time which the log gives."""
    # Without a date, the small hours come after the evening.
    clock_only = times.has & (Has.DATE | Has.CLOCK) == Has.CLOCK
    seconds = times.seconds + DAY * (clock_only & (times.seconds < day_starts * HOUR))
    # Some of a round's rows may leave out its date.
    dated = times.has & Has.DATE != 0
    has = np.where(dated | ~anywhere(dated, rounds), times.has, 0)
    return lowest(np.where(has, seconds, _NO_TIME), rounds)[rounds], highest(has, rounds)[rounds]


def _for_ids(
    hands: Hands, for_ids: Hands, rows: Ints, beginnings: tuple[Ints, Ints], day_starts: int
) -> dict[str, Any]:
    """Return the columns that the id of a gap before each of these rows is made of."""
    times = for_ids.times
    if for_ids is not hands or times.moved.any():
        as_written = replace(times, seconds=times.seconds - times.moved)
        beginnings = _beginnings(as_written, hands.rounds, day_starts)
    earliest, has = (column[rows] for column in beginnings)
    # With no date, only the dealer's cards tell one night's gap from another's in its id.
    cards = hands.dealer_cards.spelt(hands.dealer_rows[rows])
    columns = {"id_begins": earliest, "cards": pc.if_else(has & Has.DATE == 0, cards, "")}
    return columns | {f"id_{field}": for_ids.names(field).at(rows) for field in _NAMES}


def find_gaps(logs: Sequence[pa.Table]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each gap as a row of the table of findings, with the number of its log."""
    stretches = pa.concat_tables(logs)
    log = np.repeat(np.arange(len(logs)), list(map(len, logs)))
    first, last, begins, ends, has = (
        stretches[key].to_numpy() for key in ("first", "last", "begins", "ends", "has")
    )
    tables, prefixes, shoes = (
        encode(stretches[key].combine_chunks())[0] for key in ("table_key", "prefix", "shoe")
    )
    # Only a date says how one log follows another.
    dated = has & Has.DATE != 0
    series = group(tables, prefixes, (log + 1) * ~dated)
    # With no clock, a number that comes twice at a table must start again with each shoe.
    by_number = np.lexsort((first, begins, series))
    alike = (np.diff(series[by_number]) == 0) & (np.diff(begins[by_number]) == 0)
    comes_twice = np.zeros(len(first), np.bool_)
    comes_twice[by_number[1:]] = alike & (first[by_number[1:]] <= last[by_number[:-1]])
    restarts = anywhere(comes_twice & (has & Has.CLOCK == 0), series)
    series = group(series, shoes * restarts)
    timeless = begins == _NO_TIME
    fills_only = timeless & anywhere(~timeless, group(tables, prefixes))

    order = np.lexsort((first, begins, series))
    order = order[~fills_only[order]]
    # In a log that dates only some of its rounds, each kind fills the gaps of the other.
    filling = np.flatnonzero(fills_only | (anywhere(dated, log) & anywhere(~dated, log)))
    jumps = (first[order[1:]] > last[order[:-1]] + 1) & (np.diff(series[order]) == 0)
    for at in (np.flatnonzero(jumps) + 1).tolist():
        own, before = order[at], order[at - 1]
        # A clock that shows minutes, or is set back, may put neighbouring rounds out of order.
        near = order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
        near = near[(series[near] == series[own]) & (begins[near] - PAUSE <= begins[own])]
        near = near[(ends[near] >= begins[own] - PAUSE) & (first[near] < first[own])]
        fill = filling[(tables[filling] == tables[own]) & (first[filling] < first[own])]
        fillers = last[
            fill[fills_only[fill] | (log[fill] == log[own]) & (dated[fill] != dated[own])]
        ]
        missing = range(max([last[before], *last[near], *fillers]) + 1, first[own])
        days_apart = log[before] != log[own] and begins[own] - ends[before] > DAY
        (stretch,) = stretches.slice(own, 1).to_pylist()
        if missing and stretch["counted"] and not days_apart:
            yield int(log[own]), _finding(stretch, missing)


def _finding(after: dict[str, Any], missing: range) -> dict[str, Any]:
    message = count(
        len(missing),
        "Round {first} of this table is missing before this one.",
        "{n} rounds of this table, {first} to {last}, are missing before this one.",
        first=str(missing[0]),
        last=str(missing[-1]),
    )
    timed = after["begins"] != _NO_TIME
    names = (after[f"id_{field}"].lstrip("0") for field in _NAMES)
    minute = after["id_begins"] // MINUTE if after["id_begins"] != _NO_TIME else ""
    return {
        "id": digest([Code.ROUND_GAP, str(minute), *names, after["cards"], str(missing[0])]),
        "code": Code.ROUND_GAP.value,
        "severity": Code.ROUND_GAP.severity.value,
        "line": after["line"],
        "time": iso(Moment(after["begins"], after["has"], after["offset"])) if timed else None,
        "gaming_day": day_name(after["day"]) or None,
        **{field: after[field] or None for field in _NAMES},
        "message": message.json,
        "hands": [],
    }
