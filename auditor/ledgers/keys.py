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
    hash_texts,
    mix,
    size,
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


def told_apart(numbers: Ints, *tables: pa.Table) -> Ints:
    """Part the groups of some tables' rows by table and currency, where all rows name them."""
    for field, key in (("table", table_key), ("currency", str)):
        names = codes_of_names([each[field] for each in tables], key)
        names[anywhere(names == 0, numbers)] = 0
        if names.any():
            # `group` is quicker, but its look-up table would be the run's largest.
            numbers = encode(numbers * size(names) + names)[0]
    return numbers


def codes_of_names(columns: list[pa.ChunkedArray], key: Callable[[str], str] = str) -> Ints:
    """Return a code for each cell of some columns with few distinct names, and 0 for none."""
    codes, parts = {"": 0}, []
    for cells in columns:
        distinct = pc.unique(cells)
        own = [codes.setdefault(key(each or ""), len(codes)) for each in distinct.to_pylist()]
        parts.append(np.array(own, np.int32)[np.asarray(pc.index_in(cells, distinct))])
    return np.concatenate(parts)
