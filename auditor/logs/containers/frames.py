"""Read tables whose cells already have types, such as a DataFrame."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.logs.amounts import MOST_DIGITS
from auditor.logs.cells import TYPED
from auditor.logs.sheet import LONGEST_CELL, Sheet, cell_too_long, make_block

if TYPE_CHECKING:
    import pandas as pd

BLOCK_ROWS = 100_000


def cell_text(value: object) -> str:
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
            return value.isoformat(" ")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return (datetime.min + value % timedelta(days=1)).time().isoformat()
        case list() | tuple() | np.ndarray():
            return "[" + ", ".join(cell_text(item).removesuffix(TYPED) for item in value) + "]"
    return str(value)


def _float_text(value: "float | np.floating") -> str:
    if np.isnan(value):
        return ""
    size = abs(float(value))
    if not 1e-9 < size < 10**MOST_DIGITS:
        # Too large to hold an id whole, or what is left of subtracting equal sums.
        return f"{value:E}" if size > 1 else "0"
    # A spreadsheet shows 15 digits; what a binary fraction has beyond them, nobody wrote.
    digits = np.format_float_positional(value, MOST_DIGITS, fractional=False, trim="-")
    return _tagged(digits)


def _tagged(digits: str) -> str:
    return digits + TYPED if "." in digits else digits


def column_text(column: pa.Array, first_line: int) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        texts = column_text(column.dictionary, first_line)
        too_long = pc.greater(pc.binary_length(texts), LONGEST_CELL).take(column.indices)
        if (row := pc.index(too_long, True).as_py()) >= 0:
            raise cell_too_long(first_line + row)
        return texts.take(column.indices).fill_null("")
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        encoded = pc.dictionary_encode(column)
        values = encoded.dictionary.to_numpy(zero_copy_only=False)
        return _texts(values).take(encoded.indices).fill_null("")
    if pa.types.is_nested(kind) or pa.types.is_duration(kind) or "binary" in str(kind):
        return _texts(column.to_pylist())
    return column.cast(pa.string()).fill_null("")


def _texts(values: Iterable[object]) -> pa.Array:
    return pa.array([cell_text(value) for value in values], pa.string())


def read_frame(frame: "pd.DataFrame") -> Sheet:
    """Rows are numbered as in the CSV file that the frame would make: the first is line 2."""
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
        return _texts(series.where(series.notna(), None))
    column = pa.chunked_array(pa.array(series, from_pandas=True)).combine_chunks()
    return column_text(column, first_line)
