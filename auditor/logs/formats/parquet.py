"""Read Parquet. Rows are numbered as in the CSV file that it would make: the first is line 2."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from auditor.base.columns import Hashes, hash_texts, mix
from auditor.logs.cells.cards import names_a_card
from auditor.logs.formats.kinds import refusing_damage
from auditor.logs.formats.nesting import SAMPLE, Records, nested_sheet
from auditor.logs.formats.values import BLOCK_ROWS, column_text, is_list, python_values
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import UNREAD, Sheet, make_block
from auditor.logs.skipping import field_of

_BYTES_AT_ONCE = 32 << 20
_RECORDS_AT_ONCE = 5_000
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_explained = partial(
    refusing_damage, "Parquet", pa.ArrowException, OSError, ValueError, OverflowError
)


def read_parquet(stream: IO[bytes], partition: dict[str, str], mapping: Mapping) -> Sheet:
    """Read a Parquet file as a sheet. `partition` holds the columns given by its folders' names."""
    with _explained():
        file = _File(stream, partition)
    if mapping.path_of_rows:
        records = partial(file.records, _of_no_use(file.schema, mapping))
        return replace(nested_sheet(records, mapping, "parquet"), share_read=file.share_read)
    with _explained():
        empty = pa.record_batch([pa.nulls(0, each.type) for each in file.schema], file.schema.names)
        columns = list(_with_paths(file.with_partition(empty)))
    objects = frozenset(at for at, (_, column) in enumerate(columns) if _is_object(column.type))
    # A query has the paths, and so needs no whole object.
    unused = set(objects if mapping.query else ())

    def blocks() -> Iterator[pa.RecordBatch]:
        with _explained():
            for line, batch in file.batches(BLOCK_ROWS):
                yield _block([column for _, column in _with_paths(batch)], line, unused, objects)

    return Sheet(
        [title for title, _ in columns],
        blocks(),
        container="parquet",
        share_read=file.share_read,
        paths=frozenset(range(len(file.schema), len(columns))),
        objects=objects,
        sample=lambda: [record for _, record in islice(file.records(), SAMPLE)],
        unused=unused,
    )


class _File:
    def __init__(self, stream: IO[bytes], partition: dict[str, str]) -> None:
        metadata = pq.read_metadata(stream)
        groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # Text stays a dictionary until it is measured: one huge value may stand on every row.
        # Arrow cannot make one of the delta encodings.
        texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
        texts -= {c.path_in_schema for c in chunks if any("DELTA" in e for e in c.encodings)}
        plain = [field.name for field in pq.read_schema(stream) if field.type in _TEXTS]
        self._file = pq.ParquetFile(
            stream,
            read_dictionary=sorted(texts.intersection(plain)),
            page_checksum_verification=True,
        )
        self.schema = self._file.schema_arrow
        self._partition = {key: partition[key] for key in partition if key not in self.schema.names}
        widest = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
        self._most_rows = _BYTES_AT_ONCE // (widest + 1) + 1
        self._line = 2

    def with_partition(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Return a batch with the columns that the names of the file's folders stand for."""
        for title, name in self._partition.items():
            batch = batch.append_column(title, pa.repeat(name, batch.num_rows))
        return batch

    def batches(self, rows: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Yield each batch with its first line."""
        line = 2
        for batch in self._file.iter_batches(min(rows, self._most_rows)):
            self._line = line + batch.num_rows
            yield line, self.with_partition(batch)
            line += batch.num_rows

    def records(self, hashed: Collection[int] = ()) -> Records:
        """Yield the rows as nested values, with a hash for each cell in the `hashed` columns."""
        with _explained():
            for line, batch in self.batches(_RECORDS_AT_ONCE):
                for at in hashed:
                    hashes = pa.array(_hashes(batch[at]))
                    batch = batch.set_column(at, batch.schema.names[at], hashes)
                yield from enumerate(python_values(batch.to_struct_array()), line)

    def share_read(self) -> float:
        """Return the share of the file's rows that has been read."""
        return float(self._line / (self._file.metadata.num_rows + 2))


def _of_no_use(schema: pa.Schema, mapping: Mapping) -> list[int]:
    """Return the plain columns that name no field. Which nested ones do, only their values show."""
    named = [name for field in mapping.columns for name in mapping.columns_of(field)]
    if mapping.round_starts or any(isinstance(name, int) for name in named):
        return []
    return [
        at
        for at, field in enumerate(schema)
        if not pa.types.is_nested(field.type) and not field_of(field.name, mapping)
    ]


def _is_object(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) and not names_a_card([field.name for field in kind])


def _with_paths(batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Array]]:
    """Yield a batch's own columns, and then the fields inside them, each with its title."""
    columns = list(zip(batch.schema.names, batch.columns, strict=True))
    yield from columns
    for title, column in columns:
        if _is_object(column.type):
            yield from _fields(title, column)


def _fields(path: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    if not _is_object(column.type):
        yield path, column
        return
    for field, values in zip(column.type, column.flatten(), strict=True):
        yield from _fields(f"{path}.{field.name}", values)


def _block(
    columns: list[pa.Array], line: int, unused: set[int], objects: frozenset[int]
) -> pa.RecordBatch:
    rows = len(columns[0])
    blank = pa.repeat("", rows)
    texts = [blank if at in unused else column_text(each, line) for at, each in enumerate(columns)]
    block = make_block(texts, np.arange(line, line + rows))
    unread = [_hashes(columns[at]) for at in sorted(unused - objects)]
    return block.append_column(UNREAD, pa.array(mix(*unread))) if unread else block


def _hashes(column: pa.Array) -> Hashes:
    """Return a hash of each value's own bytes, whatever its type."""
    kind, nothing = column.type, np.zeros(len(column), np.uint64)
    if isinstance(kind, pa.BaseExtensionType):
        return _hashes(column.storage)
    if column.null_count == len(column):
        return nothing
    if pa.types.is_dictionary(kind):
        hashes = _hashes(column.dictionary)[column.indices.fill_null(0).to_numpy()]
    elif pa.types.is_struct(kind):
        hashes = mix(nothing, *map(_hashes, column.flatten()))
    elif pa.types.is_map(kind):
        hashes = _hashes(column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    elif is_list(kind):
        hashes = nothing
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        np.add.at(hashes, np.repeat(np.arange(len(column)), lengths), _hashes(column.flatten()))
    else:
        hashes = hash_texts(_as_bytes(column).fill_null(b""))
    valid: Any = column.is_valid().to_numpy(zero_copy_only=False)
    return np.where(valid, hashes, np.uint64(0))


def _as_bytes(column: pa.Array) -> pa.Array:
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.int8())
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        column = column.view(pa.binary(column.type.byte_width))
    return column.cast(pa.binary())
