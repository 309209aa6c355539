"""Open a file, tell its container by its content, and hand out the sheets in it."""

import gzip
import hashlib
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from auditor.errors import AuditError
from auditor.logs.containers.decoding import BLOCK_BYTES, check_encoding, detect_encoding
from auditor.logs.containers.delimited import read_delimited
from auditor.logs.containers.frames import read_frame
from auditor.logs.containers.json_files import read_json
from auditor.logs.containers.packages import MOST_PACKING, SMALL
from auditor.logs.layout import recogniser
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Recogniser, Sheet
from auditor.phrases import say

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | pd.DataFrame"
STANDARD_INPUT = "-"


class Opened(NamedTuple):
    sha256: str | None
    sheets: Iterable[Sheet]


def name_of(source: Source) -> str:
    return source if isinstance(source, str) else "<DataFrame>"


@contextmanager
def open_source(
    source: Source, options: ReadOptions, recognise: Recogniser | None = None
) -> Iterator[Opened]:
    """`recognise` tells the header from the titles above it; by default, a log's header."""
    if not isinstance(source, str):
        yield Opened(None, [read_frame(source)])
        return
    try:
        with ExitStack() as stack:
            stream = _rereadable(source, options.folder, stack)
            sha256 = _checksum(stream)
            if _starts(stream, b"\x1f\x8b"):
                stream = _unpacked(stream, stack.enter_context(TemporaryFile()))
            name = source.lower().removesuffix(".gz")
            yield Opened(
                sha256, _sheets(stream, name, options, recognise or recogniser(options.mapping))
            )
    except FileNotFoundError as error:
        raise AuditError(say("There is no such file. Check its name and folder.")) from error
    except OSError as error:
        raise AuditError(
            say(
                "The file cannot be read: {cause}. Close it in other programs, and check your "
                "access to it.",
                cause=error.strerror or error,
            )
        ) from error


def _rereadable(name: str, folder: str, stack: ExitStack) -> IO[bytes]:
    piped = name == STANDARD_INPUT
    stream = sys.stdin.buffer if piped else stack.enter_context(Path(folder, name).open("rb"))  # noqa: SIM115
    if stream.seekable() and not piped:
        return stream
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _checksum(stream: IO[bytes]) -> str:
    stream.seek(0)
    digest = hashlib.sha256()
    while block := stream.read(BLOCK_BYTES):
        digest.update(block)
    return digest.hexdigest()


def _starts(stream: IO[bytes], *marks: bytes) -> bool:
    stream.seek(0)
    head = stream.read(8)
    stream.seek(0)
    return head.startswith(marks)


def _unpacked(stream: IO[bytes], into: IO[bytes]) -> IO[bytes]:
    try:
        with gzip.open(stream) as packed:
            while block := packed.read(1 << 20):
                into.write(block)
                if into.tell() > max(SMALL, MOST_PACKING * stream.tell()):
                    raise AuditError(
                        say(
                            "The file unpacks to more than {most} times its size, which no real "
                            "log does. If you trust it, unpack it first.",
                            most=MOST_PACKING,
                        )
                    )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AuditError(say("The gzip file is cut or damaged. Export the log again.")) from error
    return into


def _sheets(
    stream: IO[bytes], name: str, options: ReadOptions, recognise: Recogniser
) -> Iterable[Sheet]:
    if _starts(stream, b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from auditor.logs.containers.workbooks import read_workbook

        return read_workbook(stream, recognise)
    if _starts(stream, b"PAR1"):
        from auditor.logs.containers.parquet import read_parquet

        return [read_parquet(stream)]
    encoding = check_encoding(options.encoding) if options.encoding else detect_encoding(stream)
    stream.seek(0)
    start = "".join(stream.read(400).decode(encoding, "ignore").lstrip("\ufeff").split()).lower()
    by_line = name.endswith((".jsonl", ".ndjson")) and not start.startswith("[")
    if by_line or name.endswith(".json") or start.startswith(('{"', "[{")):
        return [read_json(stream, encoding, by_line, recognise)]
    if start.startswith(("<?xml", "<html", "<!doctype", "<table", "%pdf")):
        raise AuditError(
            say("This is a web page, XML or PDF. Open it in Excel, and save it as .xlsx or CSV.")
        )
    return [read_delimited(stream, encoding, options.delimiter, recognise)]
