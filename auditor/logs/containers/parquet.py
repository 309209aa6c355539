"""Read Parquet. Rows are numbered as in the CSV file that it would make: the first is line 2."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from auditor.errors import AuditError
from auditor.logs.containers.frames import BLOCK_ROWS, column_text
from auditor.logs.sheet import Sheet, make_block
from auditor.phrases import say


def read_parquet(stream: IO[bytes]) -> Sheet:
    with _explained():
        schema = pq.read_schema(stream)
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        # Text stays a dictionary until it is measured: one huge value may stand on every row.
        file = pq.ParquetFile(stream, read_dictionary=texts, page_checksum_verification=True)

    line = 2

    def blocks() -> Iterator[pa.RecordBatch]:
        nonlocal line
        with _explained():
            for batch in file.iter_batches(BLOCK_ROWS):
                columns = [column_text(column, line) for column in batch.columns]
                line += batch.num_rows
                yield make_block(columns, np.arange(line - batch.num_rows, line))

    return Sheet(
        schema.names,
        blocks(),
        container="parquet",
        share_read=lambda: line / (file.metadata.num_rows + 2),
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise AuditError(
            say(
                "The Parquet file is cut or damaged ({cause}). Export the log again.",
                cause=str(error).strip()[:200],
            )
        ) from error
