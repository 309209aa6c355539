"""Read any text line by line."""

import io
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.logs.files.containers.decoding import text_blocks
from auditor.logs.sheet import Sheet, make_block


def read_lines(stream: IO[bytes], encoding: str) -> Sheet:
    """Return a sheet with the one column `text`, for a query to make hands of."""
    size = stream.seek(0, io.SEEK_END)
    return Sheet(
        ["text"],
        line_blocks(stream, encoding),
        container="text",
        encoding=encoding,
        share_read=lambda: stream.tell() / size,
    )


def line_blocks(stream: IO[bytes], encoding: str) -> Iterator[pa.RecordBatch]:
    """Yield the lines of a text in blocks of one column, numbered from 1."""
    line = 1
    for text in text_blocks(stream, encoding):
        whole = pa.array([text.removesuffix(b"\n")], pa.binary()).cast(pa.string())
        lines = pc.split_pattern(whole, "\n").flatten()
        yield make_block([lines], np.arange(line, line + len(lines)))
        line += len(lines)
