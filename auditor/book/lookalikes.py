"""Find the rounds that two files both hold under other tables, numbers or times.

One round may have another's cards by chance, but three in a row do not. Such rounds are taken for
the same only if their tables' names are akin, and if they have kept their number or their time.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from auditor.book.registers import Register, may_be_one, plain_table, seconds_apart
from auditor.logs.cells.times import HOUR, MINUTE
from auditor.logs.table.rounds import PAUSE
from auditor.pipeline.days import Registered

_MOST_SHIFTED = 14 * HOUR  # No clock is further from universal time.
_TOO_FEW_TO_TELL = 3

Pairs = dict[Registered, Registered]


class Lookalikes(NamedTuple):
    """These rounds of a file have the cards of another file's rounds, but not their names."""

    same: Pairs
    """These are surely the same rounds. Each comes with its name in the other file."""
    doubtful: int
    """So many more may be the same, but cannot be matched with certainty."""


def lookalikes(own: Register, other: Register) -> Lookalikes:
    """Return the rounds of one file that another holds under other names."""
    if not _may_overlap(own, other):
        return Lookalikes({}, 0)
    in_a_row: Pairs = {}
    for cards in sorted(own.in_a_row.keys() & other.in_a_row.keys()):
        in_a_row.update(zip(own.in_a_row[cards], other.in_a_row[cards], strict=True))
    same: Pairs = {}
    doubtful = 0
    for table, rounds in own.by_table.items():
        pairs = {each: in_a_row[each] for each in rounds if each in in_a_row}
        if table and table in other.by_table:
            pairs |= _at_the_same_times(rounds, other.by_table[table])
        if not pairs and len(own.rounds) < _TOO_FEW_TO_TELL:
            doubtful += _count_namesakes(rounds, other)
        pairs = {one: twin for one, twin in pairs.items() if _are_near(one, twin)}
        renamed = {one: twin for one, twin in pairs.items() if not _have_one_name(one, twin)}
        is_a_copy = len(renamed) < len(pairs)
        sure = {one: twin for one, twin in renamed.items() if _is_sure(one, twin, is_a_copy)}
        doubtful += len(renamed) - len(sure)
        if is_a_copy:
            sure = dict(_moved(rounds, own, other)) | sure
        elif sure and all(one.round == twin.round for one, twin in sure.items()):
            sure = dict(_shifted_like(next(iter(sure.items())), rounds, other)) | sure
        same |= sure
    return Lookalikes(same, doubtful)


def _may_overlap(own: Register, other: Register) -> bool:
    if not (own.span and other.span):
        return not own.days.isdisjoint(other.days)
    return max(own.span[0], other.span[0]) - min(own.span[1], other.span[1]) <= _MOST_SHIFTED


def _are_near(one: Registered, other: Registered) -> bool:
    if one.seconds is None or other.seconds is None:
        return one.day == other.day
    return seconds_apart(one, other) <= _MOST_SHIFTED


def _have_one_name(one: Registered, other: Registered) -> bool:
    """Return whether an audit takes two rounds for copies without any help."""
    return may_be_one(one, other) and seconds_apart(one, other) <= PAUSE


def _at_the_same_times(rounds: list[Registered], others: list[Registered]) -> Pairs:
    """Pair the rounds of one table by their times and cards, since it deals one at a time."""
    by_stamp: dict[tuple[int | None, int], list[Registered]] = {}
    for each in others:
        if each.seconds is not None and each.cards:
            by_stamp.setdefault((each.seconds, each.cards), []).append(each)
    twins = ((each, by_stamp.get((each.seconds, each.cards), [])) for each in rounds)
    pairs = {each: found[0] for each, found in twins if len(found) == 1}
    # A single such pair may be two quick rounds within one minute.
    return pairs if len({each.cards for each in pairs}) > 1 else {}


def _count_namesakes(rounds: list[Registered], other: Register) -> int:
    """Count the rounds of a tiny file that have a namesake with their cards, but no copy."""
    return sum(
        any(each.cards == twin.cards and _are_near(each, twin) for twin in other.named(each.round))
        for each in rounds
        if each.cards and not other.copy_of(each)
    )


def _is_sure(one: Registered, other: Registered, is_a_copy: bool) -> bool:
    """`is_a_copy` says that further rounds of the table stand in both files under one name."""
    is_timed = one.seconds is not None and other.seconds is not None
    kept_its_time = is_timed and seconds_apart(one, other) < MINUTE
    is_anchored = one.round == other.round or kept_its_time or is_a_copy
    return is_anchored and _are_akin(one.table, other.table)


def _are_akin(one: str, other: str) -> bool:
    """Return whether two names can mean one table, as `T1` and `Tisch 01` can."""
    if not (one and other) or plain_table(one) == plain_table(other):
        return True
    numbers, other_numbers = (re.findall(r"0*([0-9]+)", name) for name in (one, other))
    return bool(numbers) and numbers == other_numbers


def _moved(
    rounds: list[Registered], own: Register, other: Register
) -> Iterator[tuple[Registered, Registered]]:
    """Yield the rounds that a copy has at another time, and lacks where it should have them."""
    if not own.span:
        return
    first, last = own.span[0] - PAUSE, own.span[1] + PAUSE
    for each in rounds:
        namesakes = other.named(each.round)
        if not each.cards or any(_have_one_name(each, twin) for twin in namesakes):
            continue
        for twin in namesakes:
            is_alike = twin.cards == each.cards and may_be_one(
                each._replace(seconds=twin.seconds), twin
            )
            is_covered = twin.seconds is not None and first <= twin.seconds <= last
            if is_alike and is_covered and own.copy_of(twin) in (None, each):
                yield each, twin


def _shifted_like(
    model: tuple[Registered, Registered], rounds: list[Registered], other: Register
) -> Iterator[tuple[Registered, Registered]]:
    """Pair all the rounds of a table as one is paired, so that changed cards hide none."""
    one, twin = model
    for each in rounds:
        seconds = None
        if each.seconds is not None and one.seconds is not None and twin.seconds is not None:
            seconds = each.seconds + twin.seconds - one.seconds
        if copy := other.copy_of(each._replace(table=twin.table, seconds=seconds)):
            yield each, copy
