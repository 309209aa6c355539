"""Turn a stream of bytes into lines of UTF-8, whatever it was saved as."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import quoted, say
from auditor.logs.sheet import LONGEST_ROW, make_block, too_long

BLOCK_BYTES = 4 << 20
_BEYOND_DOUBT = 1_000  # Bytes that are no UTF-8, with none that are.

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def detect_encoding(stream: IO[bytes]) -> str:
    """Return the encoding of a file. All of it is read, since its only umlaut may come last.

    charset-normalizer would take UTF-8 with one bad byte for Windows-1252, and garble every name.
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
            line += count_lines(block)
        if len(rest := text[end:]) > LONGEST_ROW:
            raise too_long(line)


def count_lines(block: bytes) -> int:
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
