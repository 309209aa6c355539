"""Make the one finding on a log that departs from those which arrived before it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from auditor.base.columns import Ints, Mask, group, highest, lowest
from auditor.base.phrases import Phrase, count, joined, phrases_in, say
from auditor.copies.merge import Disagreement
from auditor.copies.plan import CopyPlan
from auditor.logs.cells.times import Has, Moment, day_name, iso
from auditor.logs.fields import field_term
from auditor.results.codes import Code

_MOST_LISTED = 200  # A cell of Excel holds little more than so many.


def log_changed(plan: CopyPlan, logs: Sequence[int], beside: Mask) -> dict[str, Any] | None:
    """Return the finding on a file's logs, if they have changed rounds or lack some.

    The rounds `beside` them are earlier ones that their run has brought again.
    """
    rounds = plan.rounds
    changed = sorted(at for at in plan.changes if rounds.log[at] in logs)
    changed.sort(key=lambda at: (rounds.log[at], rounds["first_line"][at]))
    missing = {
        int(plan.first[at]): at for log in logs for at in _missing(plan, log, beside)[::-1].tolist()
    }
    lacking = sorted(missing.values(), key=lambda at: (rounds["seconds"][at], rounds["number"][at]))
    if not (changed or lacking):
        return None
    (first,) = rounds.index.take((changed or lacking)[:1]).to_pylist()
    place = {"line": 1, "time": iso(Moment(first["seconds"], first["has"], first["offset"]))}
    if changed:
        later = plan.changes[changed[0]][0].later
        is_own = first["first_line"] <= later.line <= first["last_line"]
        place["line"] = later.line if is_own else first["first_line"]
    sentences = [
        *_on_changed([plan.changes[at] for at in changed]),
        *_on_missing(plan, lacking),
        say("The earlier copy counts, and its findings stay."),
    ]
    return place | {
        "code": Code.LOG_CHANGED.value,
        "severity": Code.LOG_CHANGED.severity.value,
        "sheet": plan.logs[rounds.log[changed[0]] if changed else logs[0]].sheet,
        "gaming_day": day_name(first["day"]) or None,
        "table": first["table"] or None,
        "round": first["round"] or None,
        "message": joined(sentences).json,
        "hands": [],
    }


def _missing(plan: CopyPlan, log: int, beside: Mask) -> Ints:
    """Return the earlier rounds that a log covers, and that no log of its run holds."""
    rounds, arrival = plan.rounds, plan.logs[log].arrival
    is_earlier = rounds["is_sound"] & (plan.arrivals < arrival)
    if not is_earlier.any():
        return np.zeros(0, np.int64)
    own = rounds.log == log
    is_covered = _within_its_times(plan, own) | _between_its_copies(plan, own)
    is_held = plan.copies_of((plan.arrivals == arrival) | beside)
    return np.flatnonzero(is_earlier & is_covered & ~is_held)


def _within_its_times(plan: CopyPlan, own: Mask) -> Mask:
    """Return the rounds between a log's first and last at their table, on their gaming day."""
    rounds = plan.rounds
    placed = rounds.with_all(Has.DATE | Has.CLOCK) & (rounds["table_key"] != 0)
    zoned = rounds.with_all(Has.ZONE)[placed].all()
    times = rounds["seconds"] - rounds["offset"] * zoned
    return np.asarray(placed & _enclosed(times, own & placed, plan.table_days))


def _between_its_copies(plan: CopyPlan, own: Mask) -> Mask:
    """Return the rounds that another log dealt between two which it shares with this one."""
    sequences = group(plan.rounds.log, plan.table_days)
    return _enclosed(plan.rounds.turn, plan.copies_of(own), sequences)


def _enclosed(values: Ints, among: Mask, groups: Ints) -> Mask:
    """Return the rows whose value lies strictly between two of some others in their group."""
    least = lowest(np.where(among, values, values.max()), groups)[groups]
    most = highest(np.where(among, values, values.min()), groups)[groups]
    return (least < values) & (values < most)


def _on_changed(changes: Sequence[list[Disagreement]]) -> Iterator[Phrase]:
    if changes:
        yield count(
            len(changes),
            "{n} round is not as the casebook holds it.",
            "{n} rounds are not as the casebook holds them.",
        )
    for log, earlier, later, difference in islice(chain(*changes), _MOST_LISTED):
        yield say(
            "In round {round}, {column} is {other} here, but {one} on line {line} of the stored "
            "{file}.",
            round=_name(later.round, later.table),
            line=str(earlier.line),
            file=log,
            **difference._asdict() | {"column": field_term(difference.column)},
        )


def changed_cells(message: Phrase) -> list[list[object]]:
    """Return the round, the column, the old and the new value of each change that is reported."""
    keys = ("round", "column", "one", "other")
    parts = (part.facts for part in phrases_in(message))
    return [[facts[key] for key in keys] for facts in parts if facts.keys() >= set(keys)]


def _on_missing(plan: CopyPlan, missing: Sequence[int]) -> Iterator[Phrase]:
    by_log = defaultdict(list)
    for at in missing:
        by_log[plan.rounds.log[at]].append(at)
    for log, own in by_log.items():
        named = plan.rounds.index.select(["round", "table"]).take(own[:_MOST_LISTED]).to_pylist()
        yield count(
            len(own),
            "Round {rounds} of the stored {file} is missing, although this log covers its table "
            "and time.",
            "{n} rounds of the stored {file} are missing, although this log covers their tables "
            "and times: {rounds}.",
            rounds=", ".join(_name(**each) for each in named),
            file=plan.logs[log].name,
        )


def _name(round: str, table: str) -> str:
    return f"{round} ({table})" if table else round
