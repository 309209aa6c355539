"""Read CSV and its relatives, with every row's physical line.

Arrow reads the stretches in which each line is one full row. The other lines go through Python's
csv module, because Arrow can tell neither where a row began nor that a quote stayed open.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import trim
from auditor.logs.formats.decoding import count_lines, text_blocks
from auditor.logs.sheet import (
    HEADER_WITHIN,
    LONGEST_ROW,
    Recogniser,
    Record,
    Sheet,
    blocks_of,
    find_header,
    make_block,
    numbered_header,
    too_long,
)
from auditor.logs.skipping import holds_cards

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
_DECLARED = re.compile(r'"?sep=([!#-~\t])"?\W*', re.IGNORECASE)
_HEAD_BYTES = 1 << 16
_SMALLEST_PIECE = 1 << 13  # Bytes, on average. Arrow is no quicker than Python on less.
_CELLS_AT_ONCE = 1_000_000
_MOST_LINES = 200  # Of one row.


def read_delimited(
    stream: IO[bytes], encoding: str, chosen_delimiter: str | None, recognise: Recogniser | None
) -> Sheet:
    """Open delimited text as a sheet. Without `recognise`, the table has no header."""
    blocks = text_blocks(stream, encoding)
    head = b""
    while len(head) < _HEAD_BYTES and (block := next(blocks, None)):
        head += block
    lines = [line.decode() for line in head.split(b"\n", HEADER_WITHIN + 1)[:HEADER_WITHIN]]
    if not any(map(trim, lines)):
        raise AuditError(say("The file is empty. Export the log again."))

    tops = {
        delimiter: _top_of(lines, delimiter, recognise)
        for delimiter in _delimiters(lines[0], chosen_delimiter)
    }
    delimiter = max(tops, key=lambda each: tops[each].fit)
    _, above, header, taken = tops[delimiter]
    body = b"".join(head.split(b"\n", taken)[taken:])
    notes: list[Phrase] = []
    rows = _Body(header, delimiter, taken + 1, notes).blocks(chain([body], blocks))
    return Sheet(header, rows, "csv", above_header=above, delimiter=delimiter, notes=notes)


class _Top(NamedTuple):
    """The start of a table, as one delimiter parts it."""

    fit: tuple[int, ...]
    above_header: list[Record]
    header: Sequence[str]
    lines: int
    """The number of lines above the body."""


def _top_of(lines: list[str], delimiter: str, recognise: Recogniser | None) -> _Top:
    records = list(_records(lines, 1, delimiter, final=True))
    if recognise:
        score, position = find_header(records, recognise)
        line, titles, *_ = records[position]
        last_line = line + "".join(titles).count("\n")
        return _Top((score, len(titles)), records[:position], titles, last_line)
    titles = numbered_header(records)
    of_one_width = sum(len(record.cells) == len(titles) > 1 for record in records)
    above = [Record(1, lines[:1])] if _DECLARED.fullmatch(lines[0]) else []
    # A comma may as well stand in every amount, so it comes last among equals.
    return _Top((of_one_width, len(titles), delimiter != ","), above, titles, len(above))


def _delimiters(first_line: str, chosen: str | None) -> list[str]:
    if chosen is None:
        declared = _DECLARED.fullmatch(first_line)
        return [declared[1]] if declared else list(DELIMITERS.values())
    delimiter = (DELIMITERS | {"\\t": "\t"}).get(chosen, chosen)
    if not re.fullmatch(r"[ !#-~\t]", delimiter):
        raise AuditError(
            say(
                "{name} is not a delimiter. Use comma, semicolon, tab, pipe or one character.",
                name=quoted(delimiter),
            )
        )
    return [delimiter]


class _Body:
    """Reads the rows below the header."""

    def __init__(self, header: Sequence[str], delimiter: str, line: int, notes: list[Phrase]):
        self._width = len(header)
        self._named = max((n for n, title in enumerate(header, 1) if trim(title)), default=1)
        self._delimiter = delimiter
        self._line = line
        self._notes = notes
        self._open: list[str] = []
        """Lines of a quoted cell that the next block may close."""

    def blocks(self, texts: Iterator[bytes]) -> Iterator[pa.RecordBatch]:
        for text in filter(None, texts):
            if not text.endswith(b"\n"):
                text += b"\n"
                self._notes.append(
                    say("The last line has no line end. If the file was cut, so is its last cell.")
                )
            yield from _joined(self._read(text), self._width)
        yield from self._by_line([], final=True)

    def _read(self, text: bytes) -> Iterator[pa.RecordBatch]:
        block = None if self._open else self._by_arrow(text)
        if block is not None:
            self._line += block.num_rows
            yield block
        elif len(pieces := self._around_odd_lines(text)) > 1:
            for piece in pieces:
                yield from self._read(piece)
        else:
            yield from self._by_line(text.decode().split("\n")[:-1], final=False)

    def _around_odd_lines(self, text: bytes) -> list[bytes]:
        """Cut out the lines that are not one full row, unless they are too many to be worth it."""
        data = np.frombuffer(text, np.uint8)
        marks = ("\n", self._delimiter, '"')
        feeds, delimiters, quotes = (np.flatnonzero(data == ord(mark)) for mark in marks)
        delimiters = delimiters[np.searchsorted(quotes, delimiters) & 1 == 0]
        cells = np.diff(np.searchsorted(delimiters, feeds), prepend=0) + 1
        ends_in_a_quote = np.searchsorted(quotes, feeds) & 1 == 1
        odd = (cells != self._width) | ends_in_a_quote
        cuts = (feeds[:-1][odd[:-1] != odd[1:]] + 1).tolist()
        if len(cuts) > len(text) // _SMALLEST_PIECE:
            return [text]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]

    def _by_arrow(self, text: bytes) -> pa.RecordBatch | None:
        names = list(map(str, range(self._width)))
        lines = count_lines(text)
        if lines * self._width > 2 * len(text):
            return None  # Mostly empty lines, of which Arrow would make full rows all at once.
        # A quote left open would swallow this added empty line, and so give itself away.
        data = text + b"\n" if b'"' in text else text
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = [column.combine_chunks()[:lines] for column in table.columns]
        if table.num_rows != lines + len(data) - len(text):
            return None
        return make_block(columns, np.arange(self._line, self._line + lines))

    def _by_line(self, more: list[str], final: bool) -> Iterator[pa.RecordBatch]:
        lines, first = self._open + more, self._line

        def measured() -> Iterator[Record]:
            for record in _records(lines, first, self._delimiter, final, self._width):
                self._line = record.line + 1 + "".join(record.cells).count("\n")
                yield self._measured(record)

        yield from blocks_of(measured(), self._width)
        self._open = lines[self._line - first :]

    def _measured(self, record: Record) -> Record:
        line, cells = record.line, record.cells
        if record.flaw or self._named <= len(cells) <= self._width or not any(map(trim, cells)):
            return record
        if len(cells) < self._named:
            return Record(line, cells, Flaw.CUT, cells[-1], len(cells))
        beyond = next(filter(trim, cells[self._width :]), None)
        return Record(line, cells, Flaw.OVERLONG, beyond, self._named - 1) if beyond else record


def _joined(blocks: Iterator[pa.RecordBatch], width: int) -> Iterator[pa.RecordBatch]:
    """Join small blocks, since each has a fixed cost further on."""
    held: list[pa.RecordBatch] = []
    cells = 0
    for block in chain(blocks, [None]):
        if held and (block is None or cells > _CELLS_AT_ONCE):
            yield pa.concat_batches(held) if len(held) > 1 else held[0]
            held, cells = [], 0
        if block is not None:
            held.append(block)
            cells += block.num_rows * width


def _records(
    lines: list[str], first: int, delimiter: str, final: bool, width: int = 0
) -> Iterator[Record]:
    """Yield the rows in some lines.

    Unless these are the `final` lines, stop at a quote that later lines may still close.
    """
    at = 0
    while at < len(lines):
        line = first + at
        record = Record(line, _split(lines[at], delimiter, line))
        if record.cells[-1].endswith("\n"):
            cells = _spanning(lines, at, delimiter)
            if cells is None and not final:
                return
            # A stray quote at each end of several rows must not make one cell of them.
            more = sum(cell.count("\n") for cell in cells or ())
            if cells and not _are_rows(lines[at : at + more + 1], cells, delimiter, width):
                record = Record(line, cells)
                at += more
            else:
                *before, opened = record.cells
                position = min(len(before), max(width - 1, 0))
                opened = opened.removesuffix("\n")
                record = Record(line, [*before, opened], Flaw.OPEN_QUOTE, opened, position)
        if len(lines[at]) > LONGEST_ROW:
            raise too_long(line)
        yield record
        at += 1


def _split(text: str, delimiter: str, line: int) -> list[str]:
    """Return the cells of one line. The last ends in a line feed if it leaves a quote open."""
    if '"' not in text:
        return text.split(delimiter)
    try:
        return next(csv.reader([text + "\n"], delimiter=delimiter))
    except csv.Error as error:
        raise too_long(line) from error


def _spanning(lines: list[str], at: int, delimiter: str) -> list[str] | None:
    """Return the cells of a row that spans several lines.

    The list is empty if the row is malformed. The result is None if the lines run out first.
    """
    ran_out, end = False, min(at + _MOST_LINES, len(lines))

    def following() -> Iterator[str]:
        nonlocal ran_out
        yield from (line + "\n" for line in lines[at:end])
        ran_out = end < at + _MOST_LINES

    try:
        return next(csv.reader(following(), delimiter=delimiter, strict=True))
    except csv.Error:
        return None if ran_out else []


def _are_rows(lines: list[str], cells: list[str], delimiter: str, width: int) -> bool:
    """Return whether the lines of a quoted record are rows of their own, as with ditto marks."""
    inner = [line for cell in cells for line in cell.split("\n")[1:]]
    if width > 1 and any(line.count(delimiter) >= width - 1 for line in inner):
        return True
    # A note may name cards, but its line does not have half of a row's cells as well.
    like_rows = [
        line.count(delimiter) >= width - 1
        or (2 * line.count(delimiter) >= width and holds_cards(line.split(delimiter)))
        for line in lines
    ]
    return width > 1 and sum(like_rows) > 1
