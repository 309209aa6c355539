"""Read a text file in any encoding: as lines, or as CSV with every row's physical line.

Arrow reads the lines that are one full row each. The other lines go through Python's csv module,
because Arrow can tell neither where a row began nor that a quote stayed open.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from auditor.base.columns import Ints, to_mask
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, quoted, say
from auditor.logs.cells.flaws import Flaw
from auditor.logs.cells.text import trim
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

BLOCK_BYTES = 4 << 20
_BEYOND_DOUBT = 1_000  # Bytes that are no UTF-8, with none that are.

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
_DECLARED = re.compile(r'"?sep=([!#-~\t])"?\W*', re.IGNORECASE)
_HEAD_BYTES = 1 << 16
_CELLS_AT_ONCE = 1_000_000
_MOST_LINES = 200  # Of one row.


def detect_encoding(stream: IO[bytes]) -> str:
    """Return the encoding of a file. All of it is read, since its only umlaut may come last.

    charset-normalizer, chardet and chardetng all take UTF-8 with one bad byte for Windows-1252,
    which garbles every name.
    """
    stream.seek(0)
    head = stream.read(4096)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros.count(0) * 2 > len(zeros):
            return encoding
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    sound = broken = 0
    for block in _blocks(stream):
        if not block.isascii() or decoder.getstate()[0]:
            text = decoder.decode(block)
            broken += text.count("\ufffd") - block.count("\ufffd".encode())
            sound += len(text) - len(text.encode("ascii", "ignore"))
            if sound == broken > _BEYOND_DOUBT:
                break
    # Windows-1252 is now and then sound UTF-8 by chance, and UTF-8 may be damaged here and there.
    return "windows-1252" if broken > sound - broken else "utf-8"


def check_encoding(name: str) -> str:
    """Return the name of an encoding, or refuse one that Python does not know."""
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise AuditError(
            say("{name} is not an encoding.", name=quoted(name)).with_flag(
                "Try --encoding utf-8, utf-16 or windows-1252.", asks=["encoding"]
            )
        ) from None
    return name


def text_blocks(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    """Yield blocks of whole lines in UTF-8. Only the file's last line can lack its line feed."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line, rest = 1, b""
    for raw in chain(_blocks(stream), [b""]):
        try:
            text = rest + decoder.decode(raw, final=not raw).encode()
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise AuditError(
                say(
                    "Line {line} is not valid {encoding}: the file is damaged, or mixes encodings.",
                    line=str(line),
                    encoding=encoding,
                ).with_flag(
                    "Export it again, or name its encoding with --encoding.", asks=["encoding"]
                )
            ) from error
        if b"\0" in text:
            raise AuditError(
                say(
                    "Line {line} holds binary data. This is no text file, or it is damaged: "
                    "export the log again.",
                    line=str(line + text.count(b"\n", 0, text.index(b"\0"))),
                )
            )
        end = text.rfind(b"\n") + 1 if raw else len(text)
        if block := text[:end]:
            yield block.removeprefix(codecs.BOM_UTF8) if line == 1 else block
            line += _count_lines(block)
        if len(rest := text[end:]) > LONGEST_ROW:
            raise too_long(line)


def _count_lines(block: bytes) -> int:
    """Return how many line feeds a block holds."""
    # Several times as quick as bytes.count, and it lets other threads run.
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    while block := stream.read(BLOCK_BYTES):
        yield block


def line_blocks(stream: IO[bytes], encoding: str) -> Iterator[pa.RecordBatch]:
    """Yield the lines of a text in blocks of one column, numbered from 1."""
    line = 1
    for text in text_blocks(stream, encoding):
        whole = pa.array([text.removesuffix(b"\n")], pa.binary()).cast(pa.string())
        lines = pc.split_pattern(whole, "\n").flatten()
        yield make_block([lines], np.arange(line, line + len(lines)))
        line += len(lines)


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
    records = list(_records(lines, range(len(lines)), 1, delimiter))
    if recognise:
        score, position = find_header(records, recognise)
        header = records[position]
        last_line = header.line + _height(header.cells) - 1
        return _Top((score, len(header.cells)), records[:position], header.cells, last_line)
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
        mark = rf"\x{ord(delimiter):02x}"
        self._full_row = "^" + mark.join([f'(?:[^"{mark}]*|(?:"[^"]*")+)'] * self._width) + "$"

    def blocks(self, texts: Iterator[bytes]) -> Iterator[pa.RecordBatch]:
        waiting: list[str] = []
        for text in filter(None, texts):
            if not text.endswith(b"\n"):
                text += b"\n"
                self._notes.append(
                    say("The last line has no line end. If the file was cut, so is its last cell.")
                )
            text, waiting = _text_of(waiting) + text, []
            try:
                block = self._by_arrow(text, self._line + np.arange(_count_lines(text)))
            except ValueError:
                # The last lines wait for the next text, which may close a quote that they open.
                lines, first = text.decode().split("\n")[:-1], self._line
                yield from self._with_odd_lines(lines, len(lines) - _MOST_LINES)
                waiting = lines[self._line - first :]
            else:
                self._line += block.num_rows
                yield block
        yield from self._with_odd_lines(waiting, len(waiting))

    def _by_arrow(self, text: bytes, lines: Ints) -> pa.RecordBatch:
        """Return a row for each line, or raise a `ValueError` if some line is not one full row."""
        if len(lines) * self._width > 2 * len(text):
            raise ValueError  # Mostly empty lines, of which Arrow would make full rows all at once.
        names = list(map(str, range(self._width)))
        # A quote left open would swallow this added empty line, and so give itself away.
        data = text + b"\n" if b'"' in text else text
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
        if table.num_rows != len(lines) + len(data) - len(text):
            raise ValueError
        return make_block([each.combine_chunks()[: len(lines)] for each in table.columns], lines)

    def _with_odd_lines(self, lines: list[str], end: int) -> Iterator[pa.RecordBatch]:
        """Yield the rows that begin in `lines[:end]`."""
        first = self._line
        is_full = to_mask(pc.match_substring_regex(pa.array(lines, pa.string()), self._full_row))
        while (start := self._line - first) < end:
            stop = min(start + _CELLS_AT_ONCE // self._width, end)
            odd = (start + np.flatnonzero(~is_full[start:stop])).tolist()
            records = list(_records(lines, odd, first, self._delimiter, self._width))
            for record in records:
                after = record.line - first + _height(record.cells)
                is_full[record.line - first : after] = False
                stop = max(stop, after)
            blocks = list(blocks_of(map(self._measured, records), self._width))
            if len(full := start + np.flatnonzero(is_full[start:stop])):
                text = _text_of([lines[at] for at in full.tolist()])
                blocks.append(self._by_arrow(text, first + full))
            self._line = first + stop
            yield pa.concat_batches(blocks).sort_by("line")

    def _measured(self, record: Record) -> Record:
        line, cells = record.line, record.cells
        if record.flaw or self._named <= len(cells) <= self._width or not any(map(trim, cells)):
            return record
        if len(cells) < self._named:
            return Record(line, cells, Flaw.CUT, cells[-1], len(cells))
        beyond = next(filter(trim, cells[self._width :]), None)
        return Record(line, cells, Flaw.OVERLONG, beyond, self._named - 1) if beyond else record


def _text_of(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()


def _height(cells: Sequence[str]) -> int:
    """Return how many lines a row takes."""
    return 1 + "".join(cells).count("\n")


def _records(
    lines: list[str], starts: Iterable[int], first: int, delimiter: str, width: int = 0
) -> Iterator[Record]:
    """Yield the row that begins at each of `starts`, unless the row before takes that line too."""
    end = 0
    for at in starts:
        if at < end:
            continue
        line, end = first + at, at + 1
        if len(lines[at]) > LONGEST_ROW:
            raise too_long(line)
        cells = _split(lines[at], delimiter, line)
        if not cells[-1].endswith("\n"):
            yield Record(line, cells)
        elif whole := _spanning(lines[at : at + _MOST_LINES], delimiter, width):
            end = at + _height(whole)
            yield Record(line, whole)
        else:
            opened = cells.pop().removesuffix("\n")
            position = min(len(cells), max(width - 1, 0))
            yield Record(line, [*cells, opened], Flaw.OPEN_QUOTE, opened, position)


def _split(text: str, delimiter: str, line: int) -> list[str]:
    """Return the cells of one line. The last ends in a line feed if it leaves a quote open."""
    if '"' not in text:
        return text.split(delimiter)
    try:
        return next(csv.reader([text + "\n"], delimiter=delimiter))
    except csv.Error as error:
        raise too_long(line) from error


def _spanning(lines: list[str], delimiter: str, width: int) -> list[str] | None:
    """Return the cells of a row that spans the first of these lines, or None if it is malformed."""
    try:
        cells = next(csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True))
    except csv.Error:
        return None
    # A stray quote at each end of several rows must not make one cell of them.
    return None if _are_rows(lines[: _height(cells)], cells, delimiter, width) else cells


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
