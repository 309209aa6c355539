"""Write the hands that were read as a CSV log, which bj-audit reads again without a flag."""

import csv
import io
from typing import IO

import pyarrow as pa

from auditor.logs.layout import is_amount
from auditor.reports.safe import for_console, no_formula


def show(rows: pa.Table, stream: IO[bytes]) -> None:
    """Write the rows as CSV, with their text made safe for consoles and spreadsheets."""
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows.column_names)
    for batch in rows.to_batches(5_000):
        columns = (_cells(name, batch[name].fill_null("")) for name in rows.column_names)
        writer.writerows(zip(*columns, strict=True))
    text.detach()


def _cells(name: str, column: pa.Array) -> list[str]:
    cells: list[str] = column.to_pylist()
    return cells if is_amount(name) else [no_formula(for_console(cell)) for cell in cells]
