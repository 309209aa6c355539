"""Define the sheet that every container is read into: a header, and blocks of text cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from auditor.base.columns import text_bytes
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.logs.cells.text import trim

MOST_COLUMNS = 2_000
LONGEST_CELL = 100_000
LONGEST_ROW = 1 << 20
HEADER_WITHIN = 100
"""A header is looked for in this many rows from the top."""
_SURELY_A_HEADER = 7  # No title row names this many fields.
_CELLS_AT_ONCE = 300_000

Recogniser = Callable[[Sequence[str]], int]
"""Such a function counts the fields that a row would name if it were the header."""

MARKS = ("flaw", "flaw_position", "flaw_cell")
"""The columns of a block that hold the flaw of a whole row, as `Record` has it."""
UNREAD = "unread"
"""A block may have this column: a hash of each row's unused cells, to tell equal rows apart."""
NOT_AUDITED = "[bj-audit: examples]"
"""A sheet with this text above its header holds examples, and no evidence."""


class NoHandsError(AuditError):
    """A sheet holds no hands, although other sheets of its workbook still may."""


class Record(NamedTuple):
    """One row of a file as text, with its line and any flaw of the whole row."""

    line: int
    cells: Sequence[str]
    flaw: int = 0
    flaw_cell: str = ""
    """The message for the flaw quotes this cell."""
    flaw_position: int = 0
    """The message for the flaw names the column at this position."""


@dataclass
class Sheet:
    """One table of a file, whose rows are read as text, block by block."""

    header: Sequence[str]
    blocks: Iterator[pa.RecordBatch]
    container: str
    name: str | None = None
    above_header: Sequence[Record] = ()
    encoding: str | None = None
    delimiter: str | None = None
    share_read: Callable[[], float] = lambda: 0.1
    """Estimates the share read so far. By default, the log is taken for a large one."""
    notes: list[Phrase] = field(default_factory=list)
    not_checked: list[Phrase] = field(default_factory=list)
    """Sentences on what a query left out."""
    paths: frozenset[int] = frozenset()
    """The columns at these positions come from nested fields or from the names of folders."""
    objects: frozenset[int] = frozenset()
    """The columns at these positions hold a whole object, whose fields are among the paths."""
    sample: Callable[[], list[Any]] = list
    """Returns the first records of nested data, in which to look for lists of hands."""
    currencies: dict[int, set[str]] = field(default_factory=dict)
    """By position, the currencies that the formats of a workbook's cells show."""
    unused: set[int] = field(default_factory=set)
    """Columns that need not be made text, named before the first block is taken."""

    def __post_init__(self) -> None:
        if len(self.header) > MOST_COLUMNS:
            raise AuditError(
                say(
                    "The log has more than {most} columns. Export only those that the audit needs.",
                    most=MOST_COLUMNS,
                )
            )


def make_block(
    columns: Sequence[pa.Array], lines: Iterable[int], flawed: Sequence[Record] = ()
) -> pa.RecordBatch:
    """Return a block of the columns, named by their positions, with each row's line and flaw.

    `flawed` is either empty or has a record for every row.
    """
    block = {str(position): column for position, column in enumerate(columns)}
    block["line"] = pa.array(lines, pa.int64())
    sound = pa.scalar(0, pa.int8()), pa.scalar(0, pa.int16()), pa.scalar("")
    for name, blank in zip(MARKS, sound, strict=True):
        given = [getattr(record, name) for record in flawed]
        block[name] = pa.array(given, blank.type) if given else pa.repeat(blank, len(columns[0]))
    return pa.record_batch(block)


def with_column(block: pa.RecordBatch, name: str, cells: pa.Array) -> pa.RecordBatch:
    """Return a block with a column added, or replaced if it has one of that name."""
    position = block.schema.get_field_index(name)
    if position < 0:
        return block.append_column(name, cells)
    return block.set_column(position, name, cells)


def blocks_of(records: Iterator[Record], width: int) -> Iterator[pa.RecordBatch]:
    """Gather records into blocks, and pad or cut each record to the given width."""
    padding = [""] * width
    while some := list(islice(records, _CELLS_AT_ONCE // width)):
        rows = (r.cells if len(r.cells) == width else [*r.cells, *padding][:width] for r in some)
        columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
        yield make_block(columns, [record.line for record in some], some)


def find_header(records: Sequence[Record], recognise: Recogniser) -> tuple[int, int]:
    """Return the score and the position of the first record that is most like a header."""
    scores: list[int] = []
    for record in records:
        scores.append(recognise(record.cells[: MOST_COLUMNS + 1]) if len(record.cells) > 1 else 0)
        if scores[-1] >= _SURELY_A_HEADER:
            break
    best = max(scores, default=0)
    if best < 2:
        # With nothing to go by, show the user the first full row as what was taken for one.
        filled = [sum(map(bool, map(trim, record.cells))) for record in records]
        return best, filled.index(max(filled)) if filled else 0
    return best, scores.index(best)


def numbered_header(records: Sequence[Record]) -> list[str]:
    """Name the columns of a table that has no header, by the usual width of its first rows."""
    widths = Counter(len(record.cells) for record in records if any(map(trim, record.cells)))
    width = max(widths, key=lambda each: (widths[each], each), default=1)
    return [f"column{number}" for number in range(1, width + 1)]


def check_cell_lengths(block: pa.RecordBatch) -> pa.RecordBatch:
    """Return a block as it is, or raise an error if one of its cells is too long."""
    for column in block.columns:
        if column.type == pa.string() and column.nbytes > LONGEST_CELL:
            lengths = np.diff(text_bytes(column)[0])
            if lengths.max() > LONGEST_CELL:
                raise too_long(block["line"][int(lengths.argmax())].as_py())
    return block


def too_long(line: int) -> AuditError:
    """Return the error for a line or a cell that is too long for any hand log."""
    return AuditError(
        say(
            "Line {line} is longer than {row} bytes, or has a cell of more than {most}. This is no "
            "hand log, or it is damaged: export it again.",
            line=str(line),
            row=LONGEST_ROW,
            most=LONGEST_CELL,
        )
    )
