"""Work on whole columns: judge each distinct thing once, and spread the verdict by look-up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]
T = TypeVar("T")
U = TypeVar("U")

_SAMPLE = 1_000
_KEY_ROOM = 1 << 62
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Column(Generic[T]):
    """Each distinct value once, and for each row the place of its value."""

    codes: Ints
    values: Sequence[T]

    @staticmethod
    def of(array: pa.Array | NDArray[Any]) -> "Column[Any]":
        codes, values = encode(array)
        return Column(codes, values.to_pylist())

    def map(self, change: Callable[[T], U]) -> "Column[U]":
        """Values that become equal are merged, so that later keys stay few."""
        places: dict[U, int] = {}
        moved = [places.setdefault(change(value), len(places)) for value in self.values]
        return Column(np.array(moved, np.int64)[self.codes], list(places))

    def where(self, test: Callable[[T], object]) -> Mask:
        holds = np.array([bool(test(value)) for value in self.values], np.bool_)
        return holds.take(self.codes) if holds.any() else np.zeros(len(self.codes), np.bool_)

    def numbers(self, measure: Callable[[T], int]) -> Ints:
        numbers = np.array([measure(value) for value in self.values], np.int64)
        return numbers.take(self.codes) if numbers.any() else np.zeros(len(self.codes), np.int64)

    def take(self, rows: Ints | Mask) -> "Column[T]":
        return Column(self.codes[rows], self.values)

    def at(self, rows: Ints) -> list[T]:
        values = self.values
        return [values[code] for code in self.codes[rows].tolist()]


def judge(rule: Callable[..., T], *columns: Column[Any]) -> Column[T]:
    """Apply a rule written for single values, once for each distinct combination of them."""
    keys = group(*(column.codes for column in columns))
    examples = firsts(keys)
    verdicts = list(map(rule, *(column.at(examples) for column in columns)))
    return Column(keys, verdicts).map(lambda verdict: verdict)


def flags(mask: Mask) -> Column[bool]:
    return Column(mask.astype(np.int64), (False, True))


def encode(array: pa.Array | NDArray[Any]) -> tuple[Ints, pa.Array]:
    if (
        isinstance(array, pa.Array)
        and _changes(array[:_SAMPLE]).sum() < _SAMPLE // 4 < len(array) // 4
    ):
        # A round's rows mostly stand together, and comparing neighbours is quicker than hashing.
        changes = _changes(array)
        encoded = pc.dictionary_encode(array.filter(changes))
        lengths = np.diff(np.flatnonzero(changes), append=len(array))
        return np.repeat(encoded.indices.to_numpy().astype(np.int64), lengths), encoded.dictionary
    encoded = pc.dictionary_encode(array)
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary


def _changes(array: pa.Array) -> Mask:
    return np.append(True, to_mask(pc.not_equal(array[1:], array[:-1])))


def group(*keys: Ints) -> Ints:
    """Number the distinct combinations of some non-negative columns, from 0 and without gaps."""
    combined = keys[0]
    for key in keys[1:]:
        if (width := size(key)) <= 1:
            continue
        if size(combined) * width >= _KEY_ROOM:
            combined, key = encode(combined)[0], encode(key)[0]
            width = size(key)
        combined = combined * width + key
    if size(combined) > max(4 * len(combined), 1 << 12) or combined.min(initial=0) < 0:
        return encode(combined)[0]
    # Among few possible keys, a look-up table is quicker than hashing.
    taken = np.zeros(size(combined), np.bool_)
    taken[combined] = True
    return (np.cumsum(taken, dtype=np.int64) - 1)[combined]


def each_alone(mask: Mask) -> Ints:
    """A key that puts every row of the mask in a group of its own."""
    alone = np.zeros(len(mask), np.int64)
    alone[mask] = np.arange(1, np.count_nonzero(mask) + 1)
    return alone


def size(groups: Ints) -> int:
    return int(groups.max(initial=-1)) + 1


def firsts(groups: Ints) -> Ints:
    """The first row of each group."""
    first = np.zeros(size(groups), np.int64)
    # Of several values for one place, NumPy assigns the last.
    first[groups[::-1]] = np.arange(len(groups) - 1, -1, -1)
    return first


def first_where(mask: Mask, groups: Ints) -> Ints:
    """For each row, the first row of its group on which the mask holds, or -1."""
    rows = np.flatnonzero(mask)[::-1]
    first = np.full(size(groups), -1)
    first[groups[rows]] = rows
    return first[groups]


def nth_in_group(groups: Ints) -> Ints:
    """For each row, how many rows of its group come before it."""
    order = np.argsort(groups, kind="stable")
    nth = np.empty(len(groups), np.int64)
    nth[order] = np.arange(len(groups)) - firsts(groups[order])[groups[order]]
    return nth


def lowest(numbers: Ints, groups: Ints) -> Ints:
    found = np.full(size(groups), np.iinfo(np.int64).max)
    np.minimum.at(found, groups, numbers)
    return found


def highest(numbers: Ints, groups: Ints) -> Ints:
    found = np.full(size(groups), np.iinfo(np.int64).min)
    np.maximum.at(found, groups, numbers)
    return found


def anywhere(mask: Mask, groups: Ints) -> Mask:
    """For each row, whether the mask holds on any row of its group."""
    if not mask.any():
        return np.zeros(len(mask), np.bool_)
    found = np.zeros(size(groups), np.bool_)
    found[groups[mask]] = True
    return found[groups]


def members(inner: Ints, outer: Ints) -> Ints:
    """For each row, how many inner groups its outer group holds."""
    return np.bincount(outer[firsts(inner)], minlength=size(outer))[outer]


def runs(starts: Ints, lengths: Ints) -> Ints:
    """Every position of several runs, each given by its start and length, one after another."""
    ends = np.cumsum(lengths)
    shifts: Ints = np.repeat(starts - (ends - lengths), lengths)
    return shifts + np.arange(len(shifts))


def to_mask(array: pa.Array) -> Mask:
    return np.asarray(array.to_numpy(zero_copy_only=False), np.bool_)


def text_bytes(texts: pa.Array) -> tuple[Ints, NDArray[np.uint8]]:
    """Where each text of a string array starts (and the last one ends), and the bytes."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1].astype(np.int64)
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def hash_texts(texts: pa.Array) -> Hashes:
    """Equal in every process and on every machine, which Python's own hash is not."""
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
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed ^ column) * _ODD_MULTIPLIER
        mixed ^= mixed >> np.uint64(29)
    return mixed
