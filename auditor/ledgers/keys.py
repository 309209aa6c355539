"""Number rows by their round, player and other names, without comparing texts."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import (
    Hashes,
    Ints,
    anywhere,
    encode,
    group,
    hash_texts,
    mix,
)
from auditor.base.vocabulary import table_key


def hashes_of(rows: pa.Table, fields: list[str]) -> Hashes:
    """Return a hash of some fields for each row. It is taken in batches, to save memory."""
    batches = rows.select(fields).to_batches(1 << 17)
    parts = (mix(*(hash_texts(_as_text(batch, each)) for each in fields)) for batch in batches)
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def _as_text(batch: pa.RecordBatch, field: str) -> pa.Array:
    cells = batch[field].cast(pa.string()).fill_null("")
    # Two systems may write one player's name in different cases.
    return pc.utf8_lower(cells) if field == "player" else cells


def numbered(hashes: Hashes, *tables: pa.Table) -> Ints:
    """Number the rows of some tables by their hashes.

    Table and currency tell rows apart too, where all rows with one hash name them.
    """
    numbers, further = encode(hashes)[0], []
    for field, key in (("table", table_key), ("currency", str)):
        names = np.concatenate([hashes_of_names(each[field], key) for each in tables])
        names[anywhere(names == 0, numbers)] = 0
        further += [names] if names.any() else []
    return group(numbers, encode(mix(*further))[0]) if further else numbers


def hashes_of_names(cells: pa.ChunkedArray, key: Callable[[str], str] = str) -> Hashes:
    """Return a hash for each of a few distinct names, and 0 for none."""
    distinct = pc.unique(cells)
    keys = pa.array([key(each or "") for each in distinct.to_pylist()], pa.string())
    hashes = hash_texts(keys) * pc.not_equal(keys, "").to_numpy(zero_copy_only=False)
    return np.asarray(hashes[pc.index_in(cells, distinct).to_numpy()])
