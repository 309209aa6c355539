"""Limit the size of packed files, and record what calamine does not report of a sheet."""

from dataclasses import dataclass, field

from auditor.base.errors import AuditError
from auditor.base.phrases import say

MOST_UNPACKED = 1 << 30
MOST_CELLS = 25_000_000
MOST_PACKING = 200
"""Real logs pack about tenfold. A file that packs better than this is refused once it is large."""
SMALL = 32 << 20

Merge = tuple[tuple[int, int], tuple[int, int]]
"""A merged area is given by the row and column of its first and of its last cell."""


ERROR = "#ERROR!"
"""This text stands in a cell that holds an error such as #REF!."""


@dataclass
class Hidden:
    """The merged areas, errors, uncalculated formulas and currencies that calamine would hide."""

    merges: list[Merge] = field(default_factory=list)
    marks: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, this gives the text for cells that calamine would read as empty or 0."""
    currencies: dict[int | None, set[str]] = field(default_factory=dict)
    """By column, the currencies that its cells' formats show. None is a column that is unknown."""

    def shows(self, column: int | None, currency: str) -> None:
        """Record the currency in a cell's format, if it has one."""
        if currency:
            self.currencies.setdefault(column, set()).add(currency)

    def mark(self, row: int, column: int, text: str) -> None:
        """Record the text that is to stand in one cell."""
        self.marks.setdefault(row, {})[column] = text


def check_size(unpacked: int, packed: int) -> None:
    """Raise an error if a workbook unpacks to too much, in all or for its packed size."""
    if unpacked > min(MOST_UNPACKED, max(SMALL, MOST_PACKING * packed)):
        raise AuditError(
            say(
                "The workbook unpacks to {size} MB, which is past the limit. Export the log "
                "as CSV.",
                size=unpacked >> 20,
            )
        )


def check_area(rows: int, columns: int) -> None:
    """Raise an error if a sheet spans too many cells.

    calamine reserves a sheet's whole rectangle, so one far cell would exhaust the memory.
    """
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
