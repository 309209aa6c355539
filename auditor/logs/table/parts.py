"""Deal a log's rows into parts that hold whole rounds, in whatever order the rows stand.

A small log is one part. A large one is dealt into buckets by a hash of table and shoe, so that a
bucket holds whole shoes. A bucket that is still too large is dealt again, by its rounds.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import ceil
from operator import attrgetter
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Hashes, encode, hash_texts, mix
from auditor.base.errors import AuditError, no_room
from auditor.base.threads import lazy
from auditor.logs.cells.text import table_keys, trim_all
from auditor.logs.layout import Layout

PART_ROWS = 170_000
_LONG_LOG = 8_000_000  # Rows.
_MOST_BUCKETS = 32_000
_ROUND_ENDS_AT = (-2, None)
"""A bucket is first dealt by its rounds without their last digits, which keeps runs together."""


class Part(NamedTuple):
    """Some whole rounds of a log, which are loaded when they are needed."""

    bucket: int
    """All the rounds of a shoe lie in parts with the same bucket."""
    load: Callable[[], pa.RecordBatch]


class _Piece(NamedTuple):
    line: int
    rows: int
    load: Callable[[], pa.RecordBatch]


class Parts:
    """Takes in a log's blocks, from several threads at once, and then hands out its parts."""

    def __init__(self, layout: Layout, share_read: Callable[[], float]) -> None:
        self.rows = 0
        self._layout, self._share_read = layout, share_read
        # An event is a sixth of a hand, and each part has a fixed cost.
        self._part_rows = PART_ROWS * (2 if layout.of_events else 1)
        self._held: list[pa.RecordBatch] = []
        self._buckets: list[list[_Piece]] = []
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, block: pa.RecordBatch) -> None:
        """Take in a block of rows."""
        with self._lock:
            self.rows += block.num_rows
            self._held.append(block)
            if self.rows <= self._part_rows:
                return
            if not self._buckets:
                self._buckets = self._buckets_for(int(self.rows / self._share_read()))
            blocks, self._held = self._held, []
        for each in blocks:
            self._deal(each, self._by_shoe(each), self._buckets)

    @lazy
    def all(self) -> list[Part]:
        """The parts, once every block has been added."""
        buckets = self._buckets or [list(map(_in_memory, self._held))]
        return [
            Part(number, partial(_joined, pieces))
            for number, bucket in enumerate(buckets)
            for pieces in self._small_enough(bucket, _ROUND_ENDS_AT)
        ]

    def close(self) -> None:
        """Remove the temporary file, if there is one."""
        if self._file:
            # After a full disk, closing tries once more to write what is of no use any more.
            with suppress(OSError):
                self._file.close()

    def _buckets_for(self, rows: int) -> list[list[_Piece]]:
        # A long log's findings and round numbers fill memory, so its parts must be smaller.
        parts = rows / self._part_rows * (1.25 if rows > _LONG_LOG else 1)
        # An even number keeps two threads busy to the end.
        return [[] for _ in range(min(2 * ceil(parts / 2), _MOST_BUCKETS))]

    def _small_enough(
        self, pieces: list[_Piece], ends: Sequence[int | None]
    ) -> Iterator[list[_Piece]]:
        rows = sum(piece.rows for piece in pieces)
        if rows <= 1.5 * self._part_rows or not ends:
            yield from [pieces] if rows else []
            return
        buckets = self._buckets_for(rows)
        for piece in pieces:
            block = piece.load()
            by_round = mix(self._by_shoe(block), self._hash(block, "round", ends[0]))
            self._deal(block, by_round, buckets)
        for bucket in buckets:
            yield from self._small_enough(bucket, ends[1:])

    def _by_shoe(self, block: pa.RecordBatch) -> Hashes:
        shoes = self._hash(block, "shoe")
        no_shoe = shoes == 0  # An empty name hashes to 0.
        rounds = np.zeros_like(shoes)
        if no_shoe.any():
            rounds = self._hash(block, "round", _ROUND_ENDS_AT[0]) * no_shoe
        return mix(self._hash(block, "table"), shoes, rounds)

    def _hash(self, block: pa.RecordBatch, field: str, end: int | None = None) -> Hashes:
        codes, names = encode(self._layout.cells(block, field))
        names = table_keys(trim_all(names)) if field == "table" else trim_all(names)
        return hash_texts(pc.utf8_slice_codeunits(names, 0, end) if end else names)[codes]

    def _deal(self, block: pa.RecordBatch, hashes: Hashes, buckets: list[list[_Piece]]) -> None:
        numbers = (hashes % np.uint64(len(buckets))).astype(np.int16)
        sizes = np.bincount(numbers)
        block, starts = block.take(np.argsort(numbers, kind="stable")), np.cumsum(sizes) - sizes
        for number in np.flatnonzero(sizes).tolist():
            buckets[number].append(self._on_disk(block.slice(starts[number], sizes[number])))

    def _on_disk(self, block: pa.RecordBatch) -> _Piece:
        content = block.serialize()
        try:
            with self._lock:
                # It has no name, only its owner can read it, and it goes however the process ends.
                self._file = self._file or TemporaryFile()  # noqa: SIM115 - closed by `close`
                start = self._file.seek(0, os.SEEK_END)
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            raise AuditError(no_room(error.strerror)) from error
        load = partial(self._read, start, content.size, block.schema)
        return _in_memory(block)._replace(load=load)

    def _read(self, start: int, size: int, schema: pa.Schema) -> pa.RecordBatch:
        assert self._file
        with self._lock:
            self._file.seek(start)
            content = self._file.read(size)
        return pa.ipc.read_record_batch(pa.py_buffer(content), schema)


def _in_memory(block: pa.RecordBatch) -> _Piece:
    return _Piece(block["line"][0].as_py(), block.num_rows, lambda: block)


def _joined(pieces: list[_Piece]) -> pa.RecordBatch:
    """Return the rows in the order of their lines, whichever thread added which block first."""
    return pa.concat_batches([piece.load() for piece in sorted(pieces, key=attrgetter("line"))])
