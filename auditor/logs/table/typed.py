"""Parse what hand logs and event logs have in common, which is their names and times."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Column, Ints, Mask, each_alone, encode, group, to_mask, zeros
from auditor.base.phrases import Phrase
from auditor.base.threads import lazy
from auditor.logs.cells.flaws import DATE_WITH_MONTH_NAME, RAGGED, Flaw, explain
from auditor.logs.cells.text import table_keys, trim, trim_all
from auditor.logs.cells.times import Times, read_times
from auditor.logs.fields import Content, fields_holding
from auditor.logs.sheet import MARKS
from auditor.logs.table.log import Log

T = TypeVar("T")

_IDS = fields_holding(Content.ID)
_SPOILT_IDS = {
    Flaw.MADE_SCIENTIFIC: r"^\d([.,]\d+)?[eE]\+\d+$",
    Flaw.MADE_DATE: rf"(?i)^({DATE_WITH_MONTH_NAME})$",
}
_ISO_DATE = r"^\d{4}-\d\d-\d\d$"


class Names(NamedTuple):
    """A column of names. They may differ on every row, and therefore stay in Arrow."""

    codes: Ints
    distinct: pa.Array
    given: Mask

    def at(self, rows: Ints) -> pa.Array:
        """Return the names on some rows."""
        return self.distinct.take(self.codes[rows])

    def column(self) -> Column[str]:
        """Return the names as Python's strings."""
        return Column(self.codes, self.distinct.to_pylist())


class Damage(NamedTuple):
    """Why a row cannot be read."""

    flaw: Flaw
    explanation: Phrase
    fields: tuple[str, ...]

    @property
    def ragged(self) -> bool:
        """Whether the row is flawed as a whole, so that no cell is sure to be in its column."""
        return self.flaw in RAGGED

    def spoils(self, field: str) -> bool:
        """Return whether a field's cell cannot be trusted."""
        return self.ragged or field in self.fields


@lru_cache(maxsize=1 << 10)
def _damage(flaw: int, title: str, cell: str, fields: tuple[str, ...]) -> Damage:
    return Damage(Flaw(flaw), explain(Flaw(flaw), title, trim(cell)), fields)


def spoilt_ids(names: pa.Array, field: str) -> Ints:
    """Return the flaw of each id that a spreadsheet has made a date or rounded, and else 0."""
    flaws = np.zeros(len(names), np.int64)
    for flaw, pattern in _SPOILT_IDS.items():
        if field in ("round", "seat") and flaw is Flaw.MADE_DATE:
            pattern += f"|{_ISO_DATE}"
        flaws[to_mask(pc.match_substring_regex(names, pattern))] = flaw
    return flaws


class TypedCells:
    """One part of a log, whose text cells are parsed when they are first asked for."""

    def __init__(self, log: Log, cells: pa.RecordBatch) -> None:
        self.log = log
        self.cells = cells
        self.lines: Ints = cells["line"].to_numpy()
        self._names: dict[str, Names] = {}

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def ragged(self) -> Mask:
        """The rows that have a flaw as a whole."""
        return to_mask(pc.not_equal(self.cells["flaw"], 0))

    def text(self, field: str) -> pa.Array:
        """Return the cells of a field as the log writes them."""
        return self.log.layout.cells(self.cells, field)

    def texts(self, field: str, rows: Ints) -> list[str]:
        """Return the trimmed cells of a field on some rows."""
        if not self.log.has(field):
            return [""] * len(rows)
        return list(trim_all(self.text(field).take(rows)).to_pylist())

    def as_written(self, rows: Ints) -> Iterator[tuple[str, ...]]:
        """Return all the cells of some rows, in the order of the header."""
        positions = range(len(self.log.layout.header))
        columns = [self.cells[str(position)].take(rows).to_pylist() for position in positions]
        return zip(*columns, strict=True)

    def names(self, field: str) -> Names:
        """Return the cells of a field as names, without the spaces around them."""
        if field not in self._names:
            codes, written = self.encoded(field)
            trimmed = trim_all(written)
            if not trimmed.equals(written):
                merged, trimmed = encode(trimmed)
                codes = merged[codes]
            given = to_mask(pc.not_equal(trimmed, "")).take(codes)
            self._names[field] = Names(codes, trimmed, given)
        return self._names[field]

    @lazy
    def tables(self) -> Names:
        """Each row's table as it is compared. `names` has it as it is logged."""
        codes, logged, given = self.names("table")
        merged, keys = encode(table_keys(logged))
        return Names(merged[codes], keys, given)

    def read(self, field: str, read: Callable[[str], T]) -> Column[T]:
        """Parse a field by calling a function once for each distinct cell."""
        codes, cells = self.encoded(field)
        return Column(codes, [read(cell) for cell in cells.to_pylist()])

    @lazy
    def times(self) -> Times:
        """Each row's moment, from its time and any date, on the house's clock."""
        times = self._read_times["time"]
        if self.log.has("date"):
            times = times.on(self._read_times["date"])
        return times.on_clock_of(self.log.notation.zone)

    @lazy
    def round_names(self) -> Ints:
        """Each row's table, shoe and round as one number. A row with no round has its own."""
        names = self.tables.codes, self.names("shoe").codes, self.names("round").codes
        return group(*names, each_alone(~self.names("round").given | (self._spoilt["round"] > 0)))

    @lazy
    def flaws(self) -> dict[str, Ints]:
        """For each field that has any, the first flaw of its cell on each row, or 0."""
        found: dict[str, Ints] = {}
        for field, flaws in self.find_flaws():
            if flaws.any():
                earlier = found.get(field, flaws)
                found[field] = np.where(earlier, earlier, flaws)
        return found

    def find_flaws(self) -> Iterable[tuple[str, Ints]]:
        """Yield a field with a flaw or 0 for each row. A field may come more than once."""
        yield "round", ~self.names("round").given * Flaw.NO_ROUND
        yield from self._spoilt.items()
        for field, times in self._read_times.items():
            yield field, times.unreadable * Flaw.NOT_A_TIME

    def damages(self, rows: Ints, flaws: Mapping[str, Ints]) -> list[Damage]:
        """Return why each of some unreadable rows is so. `flaws` holds only those rows."""
        marks = (self.cells[name].take(rows).to_pylist() for name in MARKS)
        cells = {field: self.texts(field, rows) for field in flaws}
        found = {field: column.tolist() for field, column in flaws.items()}
        damages = []
        for nth, (flaw, position, cell) in enumerate(zip(*marks, strict=True)):
            fields = tuple(field for field in found if found[field][nth])
            if flaw:
                title = self.log.layout.header[position]
            else:
                title = self.log.layout.title(fields[0])
                flaw, cell = found[fields[0]][nth], cells[fields[0]][nth]
            damages.append(_damage(flaw, title, cell, fields))
        return damages

    @lazy
    def _spoilt(self) -> dict[str, Ints]:
        found = {}
        for field in filter(self.log.has, _IDS):
            codes, names, _ = self.names(field)
            flaws = spoilt_ids(names, field)
            found[field] = flaws[codes] if flaws.any() else zeros(len(self))
        return found

    def encoded(self, field: str) -> tuple[Ints, pa.Array]:
        """Return a code for each of a field's cells, and the distinct cells."""
        if self.log.has(field):
            return encode(self.text(field))
        return zeros(len(self)), pa.array([""])

    @lazy
    def _read_times(self) -> dict[str, Times]:
        order, zone = self.log.notation.date_order, self.log.notation.zone
        fields = ("time", "date") if self.log.has("date") else ("time",)
        return {field: read_times(*self.encoded(field), order, zone) for field in fields}
