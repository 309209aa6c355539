"""Spread a log's rows into parts that hold whole shoes, or whole rounds, in any row order."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.columns import Hashes, encode, hash_texts, mix, to_mask
from auditor.logs.cells import trim_all
from auditor.logs.layout import Layout

PART_ROWS = 250_000


class Parts:
    def __init__(self, layout: Layout, whole_shoes: bool) -> None:
        self.rows = 0
        self._layout = layout
        self._whole_shoes = whole_shoes
        self._blocks: list[pa.RecordBatch] = []

    def add(self, block: pa.RecordBatch) -> None:
        self.rows += block.num_rows
        self._blocks.append(block)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        count = -(-self.rows // PART_ROWS)
        homes = [self._hash(block) % np.uint64(count) for block in self._blocks]
        for part in range(count):
            pieces = [b.filter(home == part) for b, home in zip(self._blocks, homes, strict=True)]
            if any(map(len, pieces)):
                yield pa.concat_batches(pieces)

    def _hash(self, block: pa.RecordBatch) -> Hashes:
        def hashed(field: str) -> Hashes:
            codes, names = encode(self._layout.cells(block, field))
            return hash_texts(trim_all(names))[codes]

        in_shoe = to_mask(pc.not_equal(trim_all(self._layout.cells(block, "shoe")), ""))
        by_round = ~(in_shoe & self._whole_shoes)
        return mix(hashed("table"), hashed("shoe"), hashed("round") * by_round)
