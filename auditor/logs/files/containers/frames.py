"""Read a pandas DataFrame."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from auditor.logs.files.containers.values import BLOCK_ROWS, column_text, texts_of
from auditor.logs.sheet import Sheet, make_block

if TYPE_CHECKING:
    import pandas as pd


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
        return texts_of(series.where(series.notna(), None))
    column = pa.chunked_array(pa.array(series, from_pandas=True)).combine_chunks()
    return column_text(column, first_line)
