"""Keep a log's rows as Parquet, with all that reading it has settled, and load them again.

Nothing is detected a second time, so a later version reads the rows as they were first read.
"""

from collections import defaultdict
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from auditor.base.columns import Hashes, hash_texts, mix
from auditor.base.phrases import from_json, to_json
from auditor.base.vocabulary import Basis
from auditor.logs.layout import Layout
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.table.log import Circumstances, Log, ReadLog
from auditor.logs.table.notation import Notation
from auditor.logs.table.parts import Part
from auditor.logs.table.rounds import RowWithoutRound

_KEY = "bj-audit rows"
_MEANING = {"sheet", "layout", "notation", "basis", "implied_currency"}


class StoredRows(NamedTuple):
    """A file as it was read, which can be audited like the file itself."""

    name: str
    sha256: str
    logs: list[bytes]
    skipped_sheets: list[str]


class _Head(BaseModel):
    """Casebooks store this. A field that is added needs a default that is what came before."""

    sheet: str | None
    delimiter: str
    layout: Layout
    notation: Notation
    basis: Basis
    basis_given: bool
    strays: list[RowWithoutRound]
    """The rows without a round, under the key that casebooks store."""
    implied_currency: str
    circumstances: str
    buckets: list[int]
    """The first row groups are parts of these buckets. Any further ones hold unchecked bets."""


def pack_rows(read: ReadLog) -> bytes:
    """Return a log's rows as a Parquet file, with a row group for each part."""
    log = read.log
    head = _Head(
        sheet=log.sheet,
        delimiter=log.delimiter,
        layout=log.layout,
        notation=log.notation._replace(zone=None),
        basis=log.basis,
        basis_given=log.basis_given,
        strays=sorted((row for own in log.rows_without_round.values() for row in own), key=str),
        implied_currency=log.implied_currency,
        circumstances=to_json(read.circumstances),
        buckets=[part.bucket for part in read.parts],
    )
    stream, schema = pa.BufferOutputStream(), read.parts[0].load().schema
    with pq.ParquetWriter(stream, schema, compression="zstd", write_statistics=False) as writer:
        for block in chain((part.load() for part in read.parts), read.unchecked_bets):
            # An unchecked bet was set aside before a mapping added its columns.
            columns = [_column_or_nulls(block, field) for field in schema]
            writer.write_batch(pa.record_batch(columns, schema=schema), max(len(block), 1))
        writer.add_key_value_metadata({_KEY: head.model_dump_json()})
    return bytes(stream.getvalue())


def _column_or_nulls(block: pa.RecordBatch, field: pa.Field) -> pa.Array:
    has_it = field.name in block.schema.names
    return block[field.name] if has_it else pa.nulls(len(block), field.type)


def load_rows(name: str, packed: bytes, options: ReadOptions) -> ReadLog:
    """Return the log that `pack_rows` was given. The options say only where and when it is."""
    head, groups = _head_of(packed), pq.read_metadata(pa.BufferReader(packed)).num_row_groups
    without_round = defaultdict(list)
    for row in head.strays:
        without_round[row.table, row.shoe].append(row)
    log = Log(
        name,
        head.sheet,
        head.delimiter,
        head.layout,
        options.mapping or NO_MAPPING,
        head.notation._replace(zone=options.timezone),
        head.basis,
        head.basis_given,
        dict(without_round),
        options.day_begins,
        options.results_only,
        head.implied_currency,
    )
    parts = [Part(bucket, partial(_group, packed, n)) for n, bucket in enumerate(head.buckets)]
    unchecked = [_group(packed, n) for n in range(len(parts), groups)]
    return ReadLog(log, parts, unchecked, Circumstances(*from_json(head.circumstances)))


def _group(packed: bytes, number: int) -> pa.RecordBatch:
    rows = pq.ParquetFile(pa.BufferReader(packed)).read_row_group(number, use_threads=False)
    filled = [name for name in rows.column_names if rows[name].null_count < len(rows)]
    return pa.concat_batches(rows.select(filled).to_batches())


def repeats_all_of(larger: StoredRows, smaller: StoredRows) -> bool:
    """Return whether a file has every row of another, once and in order, and reads them alike."""
    if len(larger.logs) != len(smaller.logs):
        return False
    for pair in zip(larger.logs, smaller.logs, strict=True):
        heads = (_head_of(each).model_dump(include=_MEANING) for each in pair)
        rows, wanted = map(_hash_rows, pair)
        if next(heads) != next(heads) or not np.array_equal(rows[np.isin(rows, wanted)], wanted):
            return False
    return True


def _head_of(packed: bytes) -> _Head:
    metadata = pq.read_metadata(pa.BufferReader(packed)).metadata
    return _Head.model_validate_json(metadata[_KEY.encode()])


def _hash_rows(packed: bytes) -> Hashes:
    """Return a hash of each row's cells, in the order of their lines."""
    hashes, lines = [], []
    for block in pq.ParquetFile(pa.BufferReader(packed)).iter_batches():
        cells = (each.cast(pa.string()).fill_null("") for each in block.drop_columns("line"))
        hashes.append(mix(*map(hash_texts, cells)))
        lines.append(block["line"].to_numpy())
    return np.concatenate(hashes)[np.argsort(np.concatenate(lines), kind="stable")]
