"""Work on whole columns: judge each distinct case once, and spread the verdicts by look-up.

A *group* is a column of small whole numbers, in which rows that belong together have the same.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import contains
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]
Selection = Ints | Mask | slice
"""Some rows of a column."""

_MANY_ROWS = 10_000

T = TypeVar("T")
U = TypeVar("U")

_SAMPLE = 1_000
_ZEROS = np.broadcast_to(np.int64(0), 1 << 40)  # It takes no memory, and slicing it is quick.
_KEY_ROOM = 1 << 62
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Column(Generic[T]):
    """A column that holds each distinct value once, and for each row the code of its value."""

    codes: Ints
    values: Sequence[T]

    def __getitem__(self, row: int) -> T:
        return self.values[int(self.codes[row])]

    @staticmethod
    def of(array: pa.Array | NDArray[Any]) -> "Column[Any]":
        """Return the column that holds the values of an array."""
        if isinstance(array, np.ndarray) and array.dtype == object:
            return Column.listing(array.tolist())
        if isinstance(array, np.ndarray) and array.dtype == np.bool_:
            if not array.any():
                return Column.repeating(False, len(array))
            return Column(array.astype(np.int64), (False, True))
        codes, values = encode(array)
        return Column(codes, values.to_pylist())

    @staticmethod
    def listing(values: Iterable[U]) -> "Column[U]":
        """Return the column that has a row for each of these values."""
        known: dict[U, int] = {}
        codes = [known.setdefault(value, len(known)) for value in values]
        return Column(np.array(codes, np.int64), list(known))

    @staticmethod
    def repeating(value: U, rows: int) -> "Column[U]":
        """Return a column that has one value on every row."""
        return Column(zeros(rows), [value])

    def map(self, change: Callable[[T], U]) -> "Column[U]":
        """Return the changed values. Those that become equal share a code."""
        codes, values = self._in_use()
        changed = Column.listing(map(change, values))
        if len(changed.values) == len(values):
            return Column(codes, changed.values)
        return changed.take(codes)

    def where(self, test: Callable[[T], object] = bool) -> Mask:
        """Return the rows whose value passes the test."""
        codes, values = self._in_use()
        holds = np.fromiter(map(bool, map(test, values)), np.bool_, len(values))
        if holds.all() or not holds.any():
            return np.full(len(codes), holds.any())
        return holds.take(codes)

    def among(self, *wanted: object) -> Mask:
        """Return the rows that hold one of these values."""
        return self.where(partial(contains, wanted))

    def numbers(self, measure: Callable[[T], int]) -> Ints:
        """Return a whole number for each row, measured on its value. It may be read-only."""
        codes, values = self._in_use()
        return spread(np.fromiter(map(measure, values), np.int64, len(values)), codes)

    def _in_use(self) -> tuple[Ints, Sequence[T]]:
        """Return the codes and values to work on.

        If there are fewer rows than values, each row gets its own, and the rest are dropped.
        """
        if len(self.codes) >= len(self.values):
            return self.codes, self.values
        return np.arange(len(self.codes)), self.at()

    def take(self, rows: Selection) -> "Column[T]":
        """Return the column of some of the rows."""
        return Column(spread(self.codes, rows), self.values)

    def at(self, rows: Selection = slice(None)) -> list[T]:
        """Return the values of some rows, or of all."""
        return list(map(self.values.__getitem__, self.codes[rows].tolist()))

    def replaced(self, rows: Ints | Mask, others: "Column[T]") -> "Column[T]":
        """Return this column with other values on some rows. `others` holds only those rows."""
        if not len(others.codes):
            return self
        codes = self.codes.copy()
        codes[rows] = others.codes + len(self.values)
        return Column(codes, [*self.values, *others.values])


def zeros(rows: int) -> Ints:
    """Return a read-only column of zeros, which takes no memory."""
    return _ZEROS[:rows]


def spread(values: NDArray[Any], rows: Selection) -> NDArray[Any]:
    """Return `values[rows]`. The result may be read-only, since equal values are held once."""
    if isinstance(rows, slice) or rows.dtype == np.bool_:
        return values[rows]
    is_short = len(values) <= _SAMPLE or not values.strides[0]
    if is_short and values.dtype == np.int64 and not values[:_SAMPLE].any():
        return zeros(len(rows))
    return values.take(rows)


def judge(rule: Callable[..., T], *columns: Column[Any]) -> Column[T]:
    """Apply a rule written for single values, once for each distinct combination of them."""
    keys, examples = _combinations(columns)
    verdicts = Column.listing(map(rule, *(column.at(examples) for column in columns)))
    return verdicts.take(keys)


def cases(*columns: Column[Any]) -> Iterator[tuple[tuple[Any, ...], Ints]]:
    """Yield each distinct combination of values, with the rows that have it."""
    keys, examples = _combinations(columns)
    values = zip(*(column.at(examples) for column in columns), strict=True)
    return zip(values, rows_by_group(keys), strict=True)


def count_together(among: Mask, *columns: Column[Any]) -> Counter[Any]:
    """Return how often each tuple of the columns' values occurs on some rows."""
    rows = np.flatnonzero(among)
    kinds = group(*(column.codes[rows] for column in columns))
    examples = rows[firsts(kinds)]
    values = zip(*(column.at(examples) for column in columns), strict=True)
    return Counter(dict(zip(values, np.bincount(kinds).tolist(), strict=True)))


def _combinations(columns: Sequence[Column[Any]]) -> tuple[Ints, Ints]:
    varying = [column.codes for column in columns if len(column.values) > 1]
    if not varying:
        return zeros(len(columns[0].codes)), np.arange(min(len(columns[0].codes), 1))
    keys = group(*varying)
    return keys, firsts(keys)


def grouped(items: Iterable[T], key: Callable[[T], U]) -> dict[U, list[T]]:
    """Return the items that have each key, in their order."""
    groups: dict[U, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def rows_by_group(groups: Ints) -> list[Ints]:
    """Return the rows of each group that has any, in their order."""
    # NumPy sorts 16-bit numbers in linear time.
    keys = groups.astype(np.int16) if size(groups) < 1 << 15 else groups
    rows = np.argsort(keys, kind="stable")
    return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []


def encode(array: pa.Array | NDArray[Any]) -> tuple[Ints, pa.Array]:
    """Return a code for each row, and the distinct values that the codes stand for."""
    is_long = isinstance(array, pa.Array) and len(array) > _SAMPLE
    if is_long and _changes(array[:_SAMPLE]).sum() < _SAMPLE // 4:
        # A round's rows mostly stand together, and comparing neighbours is quicker than hashing.
        changes = _changes(array)
        encoded = pc.dictionary_encode(array.filter(changes))  # type: ignore[union-attr]
        lengths = np.diff(np.flatnonzero(changes), append=len(array))
        return np.repeat(encoded.indices.to_numpy().astype(np.int64), lengths), encoded.dictionary
    encoded = pc.dictionary_encode(array)
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary


def _changes(array: pa.Array) -> Mask:
    return np.append(True, to_mask(pc.not_equal(array[1:], array[:-1])))


def group(*keys: Ints) -> Ints:
    """Number the distinct combinations of some non-negative columns, from 0 and without gaps."""
    combined, room = keys[0], size(keys[0])
    for key in keys[1:]:
        if (width := size(key)) <= 1:
            continue
        if room * width >= _KEY_ROOM:
            combined, key = encode(combined)[0], encode(key)[0]
            room, width = size(combined), size(key)
        combined, room = combined * width + key, room * width
    if room > max(16 * len(combined), 1 << 12) or combined.min(initial=0) < 0:
        return encode(combined)[0]
    # Among few possible keys, a look-up table is quicker than hashing.
    taken = np.zeros(room, np.bool_)
    taken[combined] = True
    present = np.flatnonzero(taken)
    if len(present) == room:
        return combined
    numbers = np.empty(room, np.int64)
    numbers[present] = np.arange(len(present))
    return numbers.take(combined)


def each_alone(mask: Mask) -> Ints:
    """Return a key that puts every row of the mask in a group of its own."""
    alone = np.zeros(len(mask), np.int64)
    alone[mask] = np.arange(1, np.count_nonzero(mask) + 1)
    return alone


def size(groups: Ints) -> int:
    """Return how many groups the numbers leave room for."""
    return int(groups.max(initial=-1)) + 1


def first_among(rows: Ints, groups: Ints) -> Ints:
    """Return for each group the first of some rows that belongs to it, or -1."""
    first = np.full(size(groups), -1)
    # Of several values for one element, NumPy assigns the last.
    first[groups[rows[::-1]]] = rows[::-1]
    return first


def firsts(groups: Ints) -> Ints:
    """Return the first row of each group, or -1 for a number that no row has."""
    first = np.full(size(groups), -1)
    first[groups[::-1]] = np.arange(len(groups) - 1, -1, -1)
    return first


def one_of_each(groups: Ints) -> Ints:
    """Return the first row of each group that has any."""
    first = firsts(groups)
    return first[first >= 0]


def first_where(mask: Mask, groups: Ints) -> Ints:
    """Return for each row the first row of its group on which the mask holds, or -1."""
    return first_among(np.flatnonzero(mask), groups)[groups]


def nth_in_group(groups: Ints) -> Ints:
    """Return for each row how many rows of its group come before it."""
    order = np.argsort(groups, kind="stable")
    nth = np.empty(len(groups), np.int64)
    nth[order] = np.arange(len(groups)) - firsts(groups[order])[groups[order]]
    return nth


def lowest(numbers: Ints, groups: Ints) -> Ints:
    """Return the lowest number of each group."""
    found = np.full(size(groups), np.iinfo(np.int64).max)
    np.minimum.at(found, groups, numbers)
    return found


def highest(numbers: Ints, groups: Ints) -> Ints:
    """Return the highest number of each group."""
    found = np.full(size(groups), np.iinfo(np.int64).min)
    np.maximum.at(found, groups, numbers)
    return found


def anywhere(mask: Mask, groups: Ints) -> Mask:
    """Return for each row whether the mask holds on any row of its group."""
    if not mask.any():
        return np.zeros(len(mask), np.bool_)
    found = np.zeros(size(groups), np.bool_)
    found[groups[mask]] = True
    return found.take(groups)


def departs(values: NDArray[Any], groups: Ints) -> Mask:
    """Return the rows whose value is not the one that stands first in their group."""
    differs: Mask = values != values[firsts(groups)].take(groups)
    return differs


def group_sizes(groups: Ints) -> Ints:
    """Return for each row how many rows its group has."""
    return np.bincount(groups).take(groups)


def members(inner: Ints, outer: Ints) -> Ints:
    """Return for each row how many inner groups its outer group holds."""
    return np.bincount(outer[firsts(inner)], minlength=size(outer)).take(outer)


def runs(starts: Ints, lengths: Ints) -> Ints:
    """Return every position of several runs, each given by its start and its length."""
    ends = np.cumsum(lengths)
    shifts: Ints = np.repeat(starts - (ends - lengths), lengths)
    return shifts + np.arange(len(shifts))


def to_mask(array: pa.Array) -> Mask:
    """Return Arrow's booleans as NumPy's."""
    return np.asarray(array.to_numpy(zero_copy_only=False), np.bool_)


def text_bytes(texts: pa.Array) -> tuple[Ints, NDArray[np.uint8]]:
    """Return where each text of an array starts and where the last one ends, and the bytes."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1].astype(np.int64)
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def from_bytes(bounds: Ints, data: NDArray[np.uint8], kind: pa.DataType) -> pa.Array:
    """Return the array of texts that `text_bytes` would take apart into these."""
    buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind, len(bounds) - 1, buffers)


def hash_texts(texts: pa.Array) -> Hashes:
    """Return a hash of each text that, unlike Python's own, is the same in every process."""
    bounds, data = text_bytes(texts)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    words: Hashes = np.ndarray(len(data) + 1, "<u8", padded, strides=1)
    starts, left = bounds[:-1], np.diff(bounds)

    def next_word() -> Hashes:
        # Shifting by 64 gives 0, which is right for an empty text.
        beyond: Hashes = (64 - 8 * np.minimum(left, 8)).view(np.uint64)
        return words[starts] << beyond

    hashes, rows = mix(left.view(np.uint64), next_word()), np.arange(len(texts))
    while (longer := left > 8).any():
        rows, starts, left = rows[longer], starts[longer] + 8, left[longer] - 8
        hashes[rows] = mix(hashes[rows], next_word())
    return hashes


def mix(*columns: Hashes) -> Hashes:
    """Return one hash of several columns of hashes."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed ^ column) * _ODD_MULTIPLIER
        mixed ^= mixed >> np.uint64(29)
    return mixed


def texts_as_array(column: Column[Any]) -> pa.Array:
    """Return a column of texts, of which some may be None, as Arrow's dictionary array."""
    values = pa.array(column.values, pa.string())
    codes = pa.array(column.codes.astype(np.int32), mask=column.among(None))
    return pa.DictionaryArray.from_arrays(codes, values.fill_null(""))


def with_columns(rows: pa.Table, **columns: pa.Array) -> pa.Table:
    """Return a table with some columns replaced or added."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def give_back_memory(rows: int | None = None) -> None:
    """Return freed memory to the system, unless a table has too few rows for it to matter.

    A copy of a long column seldom fits into the holes that others have left.
    """
    if rows is None or rows > _MANY_ROWS:
        pa.default_memory_pool().release_unused()
