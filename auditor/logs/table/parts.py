"""Spread a log's rows into parts that hold whole shoes, or whole rounds, in any row order.

A small log is one part, and stays in memory. A large one is dealt into buckets by a hash of those
names and written to a temporary file, from which each bucket is read back as a part.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from tempfile import TemporaryFile, gettempdir
from typing import IO

import numpy as np
import pyarrow as pa

from auditor.base.columns import Column, Hashes, encode, hash_texts, mix
from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.cells.text import trim, trim_all
from auditor.logs.layout import Layout

PART_ROWS = 170_000


class Parts:
    def __init__(
        self,
        layout: Layout,
        whole_shoes: Callable[[str], bool],
        expected_rows: Callable[[int], int],
    ) -> None:
        """`whole_shoes` is asked by table. `expected_rows` estimates from the rows read so far."""
        self.rows = 0
        self._layout, self._whole_shoes = layout, whole_shoes
        # An event is a sixth of a hand, and each part has a fixed cost.
        self._part_rows = PART_ROWS * (2 if layout.of_events else 1)
        self._held: list[pa.RecordBatch] = []
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._expected_rows = expected_rows
        self._pieces: list[list[tuple[int, int, int]]] = []
        """For each bucket, its pieces: their first line, and where they stand in the file."""

    def add(self, block: pa.RecordBatch) -> None:
        with self._lock:
            self.rows += block.num_rows
            self._held.append(block)
            if self.rows <= self._part_rows:
                return
            if not self._file:
                self._open(block)
            blocks, self._held = self._held, []
        for each in blocks:
            self._spill(each)

    def _open(self, block: pa.RecordBatch) -> None:
        # It has no name, only its owner can read it, and it is gone however the process ends.
        self._file = TemporaryFile()  # noqa: SIM115 - closed by `close`
        self._schema = block.schema
        # An even number keeps two threads busy to the end.
        buckets = 2 * min(-(-self._expected_rows(self.rows) // (2 * self._part_rows)), 16_000)
        self._pieces = [[] for _ in range(buckets)]

    def _spill(self, block: pa.RecordBatch) -> None:
        line = block["line"][0].as_py()
        buckets = (self._hash(block) % np.uint64(len(self._pieces))).astype(np.int16)
        sizes = np.bincount(buckets, minlength=len(self._pieces))
        block, starts = block.take(np.argsort(buckets, kind="stable")), np.cumsum(sizes) - sizes
        pieces = {
            at: block.slice(starts[at], sizes[at]).serialize() for at in np.flatnonzero(sizes)
        }
        with self._lock:
            assert self._file
            for bucket, piece in pieces.items():
                self._pieces[bucket].append((line, self._file.tell(), piece.size))
                self._write(piece)

    def _write(self, piece: pa.Buffer) -> None:
        assert self._file
        try:
            self._file.write(piece)
            self._file.flush()
        except OSError as error:
            raise AuditError(
                say(
                    "The temporary folder {folder} cannot take a copy of the log: {cause}. Free "
                    "some space, or name another folder in the variable TMPDIR.",
                    folder=gettempdir(),
                    cause=error.strerror,
                )
            ) from error

    def __len__(self) -> int:
        return sum(map(bool, self._pieces)) or 1

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Each in order of line, whichever thread added which block first."""
        if not self._file:
            yield pa.concat_batches(sorted(self._held, key=lambda block: block["line"][0].as_py()))
        for pieces in filter(None, self._pieces):
            yield pa.concat_batches([self._read(start, size) for _, start, size in sorted(pieces)])

    def _read(self, start: int, size: int) -> pa.RecordBatch:
        assert self._file
        self._file.seek(start)
        return pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), self._schema)

    def close(self) -> None:
        if self._file:
            # After a full disk, closing tries once more to write what is of no use any more.
            with suppress(OSError):
                self._file.close()

    def _hash(self, block: pa.RecordBatch) -> Hashes:
        def hashed(field: str) -> Hashes:
            codes, names = encode(self._layout.cells(block, field))
            return hash_texts(trim_all(names))[codes]

        shoes = hashed("shoe")
        tables = Column.of(self._layout.cells(block, "table")).map(trim)
        # An empty name hashes to 0.
        by_round = (shoes == 0) | ~tables.where(self._whole_shoes)
        rounds = hashed("round") * by_round if by_round.any() else np.zeros_like(shoes)
        return mix(hashed("table"), shoes, rounds)
