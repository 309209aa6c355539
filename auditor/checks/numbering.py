"""Do a table's round numbers run without a gap? This looks at a whole log, one row a round."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.checks.identity import digest
from auditor.checks.selection import NO_DAY
from auditor.checks.tally import day_name
from auditor.columns import Ints, Mask, encode, firsts, group, lowest, size
from auditor.findings import CATALOGUE, Code
from auditor.logs.hands import Hands
from auditor.logs.log import Log
from auditor.logs.rounds import LONGEST_PAUSE
from auditor.logs.times import MINUTE, Has, Moment, iso
from auditor.phrases import Language, count

_NUMBERED = r"^(?P<prefix>\D*|.*[-_/ ])(?P<digits>[0-9]{1,17})$"
_NEIGHBOURS = 20


class Gaps(NamedTuple):
    findings: list[dict[str, Any]]
    unnumbered: int


def list_rounds(hands: Hands, rows: Mask, days: Ints) -> pa.Table:
    """Every named round, counted or not: one outside the run's days still fills its number."""
    places = np.flatnonzero(hands.names("round").given)
    places = places[np.argsort(hands.lines[places], kind="stable")]
    places = places[firsts(group(hands.rounds[places]))]
    times = hands.times
    earliest = lowest(np.where(times.has & Has.CLOCK, times.seconds, NO_DAY), hands.rounds)
    names = {
        field: hands.names(field).distinct.take(hands.names(field).codes[places])
        for field in ("table", "shoe", "round")
    }
    numbers = {
        "line": hands.lines,
        "day": days,
        "counted": rows,
        "has": times.has,
        "offset": times.offset,
    }
    timed = {"seconds": earliest[hands.rounds[places]]}
    return pa.table(names | timed | {name: column[places] for name, column in numbers.items()})


def find_gaps(log: Log, rounds: pa.Table, language: Language) -> Gaps:
    parts = pc.extract_regex(rounds["round"], _NUMBERED)
    numbered, parts = rounds.filter(parts.is_valid()), parts.drop_null().combine_chunks()
    numbers = parts.field("digits").cast(pa.int64()).to_numpy()
    tables, shoes = (encode(numbered[field].combine_chunks())[0] for field in ("table", "shoe"))
    series = group(tables, encode(parts.field("prefix"))[0])
    instants = numbered["seconds"].to_numpy()
    if (instants == NO_DAY).any():
        # With no clock, numbers that come twice at a table must start again with each shoe.
        series = group(series, shoes * (size(group(series, numbers)) < len(numbers)))
        instants = np.zeros_like(numbers)
    order = np.lexsort((numbers, instants, series))
    findings = [
        _finding(log, numbered.slice(order[at], 1).to_pylist()[0], missing, language)
        for at, missing in _jumps(series[order], instants[order], numbers[order])
        if numbered["counted"][order[at]].as_py()
    ]
    return Gaps(findings, len(rounds) - len(numbered))


def _jumps(series: Ints, instants: Ints, numbers: Ints) -> Iterator[tuple[int, range]]:
    """Where a number is more than one above the last. A lower one is a fresh start."""
    for at in (np.flatnonzero((np.diff(numbers) > 1) & (np.diff(series) == 0)) + 1).tolist():
        # A clock that shows minutes, or is set back, may put neighbouring rounds out of order.
        near = slice(max(at - _NEIGHBOURS, 0), at + _NEIGHBOURS)
        close = (series[near] == series[at]) & (abs(instants[near] - instants[at]) <= LONGEST_PAUSE)
        below = numbers[near][close & (numbers[near] < numbers[at])]
        last = int(below.max(initial=numbers[at - 1]))
        if missing := range(last + 1, numbers[at]):
            yield at, missing


def _finding(log: Log, round: dict[str, Any], missing: range, language: Language) -> dict[str, Any]:
    message = count(
        len(missing),
        "Round {first} of this table is missing before this one.",
        "{n} rounds of this table, {first} to {last}, are missing before this one.",
        first=str(missing[0]),
        last=str(missing[-1]),
    )
    timed = round["seconds"] != NO_DAY
    names = (round[field].lstrip("0") for field in ("table", "shoe", "round"))
    minute = round["seconds"] // MINUTE if timed else ""
    return {
        "id": digest([Code.ROUND_GAP, str(minute), *names, str(missing[0])]),
        "code": Code.ROUND_GAP.value,
        "severity": CATALOGUE[Code.ROUND_GAP].severity.value,
        "file": log.file,
        "sheet": log.sheet,
        "line": round["line"],
        "time": iso(Moment(round["seconds"], round["has"], round["offset"])) if timed else None,
        "gaming_day": day_name(round["day"]) or None,
        **{field: round[field] or None for field in ("table", "shoe", "round")},
        "message": language.word(message),
        "hands": [],
    }
