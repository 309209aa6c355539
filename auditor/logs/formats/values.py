"""Write typed values as text cells: single ones, Arrow columns and whole DataFrames."""

import json
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.logs.cells.amounts import MOST_DIGITS
from auditor.logs.cells.text import MOST_REPEATED, TYPED, abridged
from auditor.logs.cells.times import zone_named
from auditor.logs.sheet import LONGEST_CELL, Sheet, make_block, too_long

if TYPE_CHECKING:
    import pandas as pd

BLOCK_ROWS = 100_000


def cell_text(value: object) -> str:
    """Return a value of any type as the text of a cell."""
    match value:
        case str():
            return value
        case bytes():
            return value.decode(errors="backslashreplace")
        case None:
            return ""
        case float() | np.floating():
            return _float_text(value)
        case Decimal():
            return _tagged(f"{value:f}") if value.is_finite() else ""
        case datetime():
            return _in_packaged_zone(value).isoformat(" ")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return (datetime.min + value % timedelta(days=1)).time().isoformat()
        case list() | tuple() | np.ndarray():
            return "[" + ", ".join(map(_entry_text, value)) + "]"
    return str(value)


def _in_packaged_zone(time: datetime) -> datetime:
    """Return the same instant, with an offset that does not depend on the system's zone data."""
    zone = zone_named(str(time.tzinfo)) if time.tzinfo else None
    return time.astimezone(zone) if zone else time


def _entry_text(entry: object) -> str:
    """Return an entry of a list as text. An object becomes JSON, which a query can take apart."""
    if isinstance(entry, dict):
        return json.dumps(entry, ensure_ascii=False, default=_entry_text)
    return cell_text(entry).removesuffix(TYPED)


def _float_text(value: "float | np.floating") -> str:
    if np.isnan(value):
        return ""
    size = abs(float(value))
    if not 1e-9 < size < 10**MOST_DIGITS:
        # A huge float cannot hold an id whole, and a tiny one is left from subtracting equal sums.
        return f"{value:E}" if size > 1 else "0"
    # A spreadsheet shows 15 digits. Any further ones come from binary rounding, and are dropped.
    digits = np.format_float_positional(value, MOST_DIGITS, fractional=False, trim="-")
    return _tagged(digits)


def _tagged(digits: str) -> str:
    return digits + TYPED if "." in digits else digits


def _texts_of(values: Iterable[object]) -> pa.Array:
    """Return values of any types as a column of text."""
    return pa.array([cell_text(value) for value in values], pa.string())


def column_text(column: pa.Array, first_line: int) -> pa.Array:
    """Return a column of any type as text, with an empty cell for each null."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        texts = column_text(column.dictionary, first_line)
        overlong = pc.greater(pc.binary_length(texts), LONGEST_CELL).take(column.indices)
        if (row := pc.index(overlong, True).as_py()) >= 0:
            raise too_long(first_line + row)
        return _within_memory(texts, column.indices).take(column.indices).fill_null("")
    if isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid():
        return column_text(column.storage, first_line)
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        column = column.cast(pa.decimal128(kind.precision, kind.scale))
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        wide = column.cast(pa.float32()) if kind == pa.float16() else column
        encoded = pc.dictionary_encode(wide)
        values = encoded.dictionary.to_numpy(zero_copy_only=False)
        return _texts_of(values).take(encoded.indices).fill_null("")
    if pa.types.is_list(kind) and pa.types.is_string(kind.value_type):
        return _joined(column)
    if _has_regional_zone(kind):
        encoded = pc.dictionary_encode(column)
        return _texts_of(python_values(encoded.dictionary)).take(encoded.indices).fill_null("")
    is_bytes = "binary" in str(kind) or kind == pa.uuid()
    is_a_span = pa.types.is_duration(kind) or pa.types.is_interval(kind)
    if pa.types.is_nested(kind) or is_a_span or is_bytes:
        return _texts_of(python_values(column))
    texts = column.cast(pa.string()).fill_null("")
    texts.validate(full=True)  # A damaged file may hold text that is no UTF-8.
    return texts


def _has_regional_zone(kind: pa.DataType) -> bool:
    """Return whether a type is a timestamp in a zone that Arrow would look up in the system."""
    return bool(pa.types.is_timestamp(kind) and kind.tz and kind.tz[0] not in "+-")


def _within_memory(texts: pa.Array, uses: pa.Array) -> pa.Array:
    """Shorten the long texts of a dictionary, if writing them on every row would take too much."""
    if (pc.sum(pc.binary_length(texts).take(uses)).as_py() or 0) <= MOST_REPEATED:
        return texts
    return pa.array([abridged(text) for text in texts.to_pylist()], pa.string())


def _joined(lists: pa.Array) -> pa.Array:
    """Write lists of text as cells in Arrow, since a query's cards are too many for Python."""
    lists.validate(full=True)
    filled = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
    cells = pc.binary_join_element_wise("[", pc.binary_join(filled, ", "), "]", "")
    return pc.if_else(lists.is_valid(), cells, "")


def python_values(column: pa.Array) -> list[object]:
    """Return a column's values, with those that Python's own types cannot hold as text."""
    plain = _plain_type(column.type)
    return list((column if plain == column.type else column.cast(plain, safe=False)).to_pylist())


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(_plain_type(each.type)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain_type(kind.key_type), _plain_type(kind.item_type))
    if is_list(kind) and (inner := _plain_type(kind.value_type)) != kind.value_type:
        return pa.large_list(inner)
    if pa.types.is_duration(kind):
        return pa.duration("us")
    if _has_regional_zone(kind):
        return pa.timestamp("us", kind.tz)  # Python knows the zone, but no nanoseconds.
    is_a_time = pa.types.is_timestamp(kind) or pa.types.is_time(kind) or pa.types.is_date(kind)
    return pa.string() if is_a_time else kind


def is_list(kind: pa.DataType) -> bool:
    """Return whether an Arrow type is any kind of list."""
    return bool(pa.types.is_nested(kind) and hasattr(kind, "value_type"))


def read_frame(frame: "pd.DataFrame") -> Sheet:
    """Return a frame as a sheet. As in the CSV file that it would make, its first row is line 2."""
    named_index = any(name is not None for name in frame.index.names)
    table = frame.reset_index(allow_duplicates=True) if named_index else frame

    def blocks() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(table), BLOCK_ROWS):
            rows = table.iloc[start : start + BLOCK_ROWS]
            columns = [_series_text(series, start + 2) for _, series in rows.items()]
            yield make_block(columns, np.arange(len(rows)) + start + 2)

    return Sheet([str(name) for name in table.columns], blocks(), container="dataframe")


def _series_text(series: "pd.Series", first_line: int) -> pa.Array:
    if series.dtype == object:
        return _texts_of(series.where(series.notna(), None))
    column = pa.chunked_array(pa.array(series, from_pandas=True)).combine_chunks()
    return column_text(column, first_line)
