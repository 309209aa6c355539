"""The limits on packed files, and what a workbook's sheet holds that calamine does not report."""

from dataclasses import dataclass, field

from auditor.base.errors import AuditError
from auditor.base.phrases import say

MOST_UNPACKED = 1 << 30
MOST_CELLS = 25_000_000
MOST_PACKING = 200
"""Real logs pack about tenfold. A file that packs better than this is refused once it is large."""
SMALL = 32 << 20

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged area's first and last cell."""


ERROR = "#ERROR!"
"""Stands in a cell such as #REF!."""


@dataclass
class Hidden:
    """What a sheet holds that calamine does not report."""

    merges: list[Merge] = field(default_factory=list)
    marks: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, what to put in each cell that calamine would read as empty or as 0."""

    def mark(self, row: int, column: int, text: str) -> None:
        self.marks.setdefault(row, {})[column] = text


def check_size(unpacked: int, packed: int) -> None:
    if unpacked > min(MOST_UNPACKED, max(SMALL, MOST_PACKING * packed)):
        raise AuditError(
            say(
                "The workbook unpacks to {size} MB, which is past the limit. Export the log "
                "as CSV.",
                size=unpacked >> 20,
            )
        )


def check_area(rows: int, columns: int) -> None:
    """calamine reserves a sheet's whole rectangle, so one far cell would exhaust the machine."""
    if rows * columns > MOST_CELLS:
        raise AuditError(
            say(
                "A sheet spans {rows} rows and {columns} columns, more than {most} cells. Delete "
                "the stray cells far from the log, or export it as CSV.",
                rows=rows,
                columns=columns,
                most=MOST_CELLS,
            )
        )
