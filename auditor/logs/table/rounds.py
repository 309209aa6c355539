"""Tell which rows of one log are one round, although numbers come again or are missing."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.cards import Cards
from auditor.base.columns import (
    Ints,
    Mask,
    anywhere,
    departs,
    encode,
    firsts,
    group,
    highest,
    lowest,
    text_bytes,
    to_mask,
)
from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.base.vocabulary import table_key
from auditor.logs.cells.cards import read_held
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import is_blank, trim_all
from auditor.logs.cells.times import DAY, HOUR, MINUTE, Has, Moment, Times, read_times
from auditor.logs.layout import Layout
from auditor.logs.table.notation import Notation

PAUSE = 5 * MINUTE
"""A longer time between two rows is a pause, which alone parts nothing."""
LONGEST_USE = 12 * HOUR
"""After so long, the number of a round or a shoe names another one."""
NUMBERS_IN_A_PART = 100
"""A part of a large log holds together the rounds whose numbers differ only in two last digits."""

_MOST_KEPT = 1_000


class Steps(NamedTuple):
    """The rows of some names in the order of time. Each step leads from one to the next."""

    rows: Ints
    instants: Ints
    gaps: Ints
    """The seconds that each step takes. It is -1 where the next row has another name."""


Parting = Callable[[Steps], Mask]
"""Returns the steps after which the name stands for something else."""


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


def split_by_time(names: Ints, times: Times, likeness: Ints, parting: Parting) -> Ints:
    """Group the rows by name, and begin a new group after 12 hours, or where `parting` says so.

    A row with no time of day joins the only group of its name and date, or else the only one that
    it shares its `likeness` with. So does a row with no date, among the groups at its time of day.
    Rows with one stamp are taken in the order of their `likeness`.
    """
    # Beside a stamp with no zone, one that has a zone can only be compared as it is written.
    unzoned = times.has & (Has.CLOCK | Has.ZONE) == Has.CLOCK
    if times.offset.any() and unzoned.any():
        times = replace(times, offset=times.offset * ~anywhere(unzoned, names))
    clocked, dated = (times.has & part != 0 for part in (Has.CLOCK, Has.DATE))
    if dated.any() and (clocked & ~dated).any():
        on_any_day = replace(times, seconds=times.seconds % DAY, offset=times.offset * 0)
        near = group(names, _stretches(names, on_any_day, likeness, clocked, parting))
        follows = clocked & ~dated & anywhere(clocked & dated, near)
        clocked &= ~follows
        stretches = _stretches(names, times, likeness, clocked, parting)
        for key in (near, group(near, likeness)):
            stretches = np.where(follows, _adopted(stretches, key), stretches)
    else:
        stretches = _stretches(names, times, likeness, clocked, parting)
    if not clocked.all():
        days = group(times.seconds // DAY * dated)
        for key in (group(names, days), group(names, days, likeness)):
            stretches = np.where(dated, _adopted(stretches, key), stretches)
        stretches = np.where(dated & (stretches == 0), len(names) + 2 + days, stretches)
        for key in (names, group(names, likeness)):
            stretches = _adopted(stretches, key)
    return group(names, stretches)


def _stretches(names: Ints, times: Times, likeness: Ints, clocked: Mask, parting: Parting) -> Ints:
    """Number the groups of each name from 1. Rows with no clock get 0."""
    instants, stretches = times.seconds - times.offset, clocked.astype(np.int64)
    rows = np.flatnonzero(clocked)
    rows = rows[anywhere(departs(instants[rows], names[rows]), names[rows])]
    if len(rows):
        rows = rows[np.lexsort((likeness[rows], instants[rows], names[rows]))]
        gaps = np.where(np.diff(names[rows]) == 0, _gaps(times.take(rows)), -1)
        ends = (gaps < 0) | (gaps > LONGEST_USE) | parting(Steps(rows, instants[rows], gaps))
        stretches[rows] = np.cumsum(np.append(True, ends))
    return stretches


def _gaps(times: Times) -> Ints:
    """Return the seconds from each time to the next.

    Midnight looks like a gap of almost a day if the log gives no date, or that of the gaming day.
    """
    gaps = np.diff(times.seconds - times.offset)
    same_day = (np.diff(times.seconds // DAY) == 0) & (times.has[1:] & Has.ZONE == 0)
    over_midnight = same_day & ((times.has[1:] & Has.DATE == 0) | (gaps >= DAY - PAUSE))
    return np.where(over_midnight, np.minimum(gaps, DAY - gaps), gaps)


def _adopted(stretches: Ints, key: Ints) -> Ints:
    last = highest(stretches, key)[key]
    first = lowest(np.where(stretches > 0, stretches, last), key)[key]
    return np.where((stretches == 0) & (first == last), last, stretches)


def other_cards_after_a_pause(
    steps: Steps, card_counts: Ints, fit: Callable[[Ints, Ints], Mask]
) -> Mask:
    """Return the pauses at which the dealer's fullest cards before and after do not `fit`."""
    paused = (steps.gaps > PAUSE) & (steps.gaps <= LONGEST_USE)
    if not paused.any():
        return paused
    runs = np.cumsum(np.append(0, (steps.gaps > PAUSE) | (steps.gaps < 0)))
    counts = card_counts[steps.rows]
    order = np.lexsort((-counts, runs))
    fullest, before = steps.rows[order[firsts(runs[order])]], runs[:-1][paused]
    paused[paused] = ~fit(fullest[before], fullest[before + 1])
    return paused


def numbering_started_again(steps: Steps, series: Ints, numbers: Ints) -> Mask:
    """Return the steps during which a table's numbering has started again.

    A number and the following one then both come again, and take turns in time. A single round
    that is settled late has no such neighbour.
    """
    found = np.zeros(len(steps.gaps), np.bool_)
    at = np.flatnonzero((steps.gaps > 0) & (numbers[:-1] >= 0))
    if len(at) < 2:
        return found
    times = np.unique(steps.instants, return_inverse=True)[1]
    left, came_again, span = times[at], times[at + 1], len(times)
    both = group(np.tile(series[at], 2), encode(np.append(numbers[at], numbers[at] + 1))[0])
    own, following = np.split(both, 2)
    # Of the following number's steps, this is the last that begins before this one ends.
    order = np.argsort(own * span + left)
    last = np.searchsorted((own * span + left)[order], following * span + came_again) - 1
    other = order[last]
    take_turns = (last >= 0) & (own[other] == following) & (left <= left[other])
    take_turns &= (came_again <= came_again[other]) & ((numbers[at] + 1) % NUMBERS_IN_A_PART != 0)
    found[at[take_turns]] = found[at[other[take_turns]]] = True
    return found


def earliest_in_round(times: Times, rounds: Ints) -> Ints:
    """Return for each row the one that says when its round began: the earliest that says most."""
    order = np.lexsort((times.offset, times.seconds, times.seconds - times.moved, -times.has))
    return order[firsts(rounds[order])][rounds]


class RowWithoutRound(NamedTuple):
    """A row that has lost its round, and so may belong to any round that it fits."""

    table: str
    shoe: str
    seat: str
    dealer_cards: Cards
    time: Moment
    line: int


class RowsWithoutRound:
    """Collects a log's rows without a round. A few are damage, but many call for --fill-down."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._kept: list[tuple[Any, ...]] = []
        self._rows = self._continuing = 0
        self._example: tuple[int, str] | None = None

    def add(self, block: pa.RecordBatch) -> None:
        """Keep a block's rows without a round, and count those that seem to continue another."""
        rounds = self._layout.cells(block, "round")
        nameless, sound = is_blank(rounds), block["flaw"].to_numpy() == 0
        self._rows += block.num_rows
        self._note_continuing(block, "round", nameless & sound)
        for field in ("table", "shoe"):
            if self._layout.fields.get(field):
                blank = is_blank(self._layout.cells(block, field))
                if blank.any():
                    same_round = to_mask(pc.equal(rounds[1:], rounds[:-1])) & ~nameless[1:]
                    follows_named = np.append(False, same_round & ~blank[:-1])
                    # A name that is never repeated on the next row is typed only where it changes.
                    sparse = not blank[0] and blank.sum() > 2 and (blank[1:] | blank[:-1]).all()
                    self._note_continuing(block, field, blank & (follows_named | sparse) & sound)
        if nameless.any() or not sound.all():
            cut_in_round = to_mask(pc.equal(rounds, block["flaw_cell"]))
            self._keep(block.filter(nameless | cut_in_round))

    def _note_continuing(self, block: pa.RecordBatch, field: str, rows: Mask) -> None:
        if rows.any():
            self._continuing += int(rows.sum())
            self._example = self._example or (block["line"][int(rows.argmax())].as_py(), field)

    def _keep(self, rows: pa.RecordBatch) -> None:
        # The cell in which a row was cut may be incomplete, so it is taken as empty.
        columns = (self._layout.cells(rows, name) for name in RowWithoutRound._fields[:-1])
        sure = (pc.if_else(pc.equal(cells, rows["flaw_cell"]), "", cells) for cells in columns)
        texts = [trim_all(cells).to_pylist() for cells in sure]
        found = zip(*texts, rows["line"].to_pylist(), strict=True)
        self._kept = sorted({*self._kept, *found})[:_MOST_KEPT]

    def refuse_if_typed_once(self) -> None:
        """Refuse a log whose rounds, tables or shoes are typed only where they change."""
        if self._example and self._continuing >= max(2, self._rows // 10):
            line, field = self._example
            raise AuditError(
                say(
                    "Column {column} is empty on line {line} and many others.",
                    column=quoted(self._layout.title(field)),
                    line=str(line),
                ).with_flag(
                    "If the round, table, time and dealer are typed only where they change, use "
                    "--fill-down to carry them to the rows below.",
                    asks=["fill-down"],
                )
            )

    def read(self, notation: Notation) -> dict[tuple[str, str], list[RowWithoutRound]]:
        """Return the rows that were kept, by table and shoe."""
        rows = np.arange(len(self._kept))
        written = pa.array([time for *_, time, _ in self._kept], pa.string())
        times = read_times(rows, written, notation.date_order, notation.zone)
        moments = times.on_clock_of(notation.zone).at(rows)
        without_round: dict[tuple[str, str], list[RowWithoutRound]] = {}
        for (table, shoe, seat, cell, _, line), time in zip(self._kept, moments, strict=True):
            held = read_held(cell, notation.cards)
            cards = () if isinstance(held, Flaw) else held.cards
            row = RowWithoutRound(table_key(table), shoe, seat, cards, time, line)
            without_round.setdefault((row.table, shoe), []).append(row)
        return without_round
