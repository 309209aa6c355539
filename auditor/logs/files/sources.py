"""Open a file, tell its container by its content, and hand out the sheets in it."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias
from urllib.parse import unquote

from auditor.base.errors import AuditError, refuse_full_disk
from auditor.base.phrases import say
from auditor.logs.formats import archives
from auditor.logs.formats.json_files import read_json
from auditor.logs.formats.kinds import (
    FileKind,
    head_of,
    kind_of,
    refuse_markup,
    refuse_other_kinds,
)
from auditor.logs.formats.text_files import (
    check_encoding,
    detect_encoding,
    line_blocks,
    read_delimited,
)
from auditor.logs.formats.values import read_frame
from auditor.logs.layout import recogniser
from auditor.logs.mapping import NO_MAPPING
from auditor.logs.options import ReadOptions
from auditor.logs.sheet import Recogniser, Sheet

if TYPE_CHECKING:
    import pandas as pd

STANDARD_INPUT = "-"
CHANGED = say("The log changed while it was read. Audit it again once its export has finished.")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class LogFile(NamedTuple):
    """A file on disk, standard input, or a member of a zip file."""

    path: str
    members: tuple[int, ...] = ()
    """The member's position in the zip at `path`. Any further one is in a nested zip."""
    inner_name: str = ""
    may_be_no_log: bool = False
    """Nothing says that the file is a log, so it is skipped if it shows no play."""
    copy_of: str = ""
    """The file at `path` is a copy, and goes by this name of its original."""
    folders: str = ""
    """A copy's original lay in these folders, whose names stand for columns."""
    in_folder: bool = False
    """The file was not named, but only found in a folder."""

    @property
    def name(self) -> str:
        """Return the file's path, followed by the member's name if it is in a zip."""
        return self.copy_of or (f"{self.path}/{self.inner_name}" if self.members else self.path)

    def partition_folders(self, working_folder: str = "") -> str:
        """Return the folders above the file, such as `table=BJ1`, whose names stand for columns."""
        if self.copy_of:
            return self.folders
        above = Path(working_folder, self.name).absolute().parent.parts
        return "/".join(folder for folder in above if "=" in folder)


Source: TypeAlias = "LogFile | pd.DataFrame"


class Opened(NamedTuple):
    """A source that is open for reading."""

    sha256: str | None
    sheets: Callable[[], Iterable[Sheet]]
    """Each call reads the file from its start."""
    stream: IO[bytes] | None = None
    """The file's content, once it is unpacked."""

    @property
    def is_database(self) -> bool:
        """Return whether the file is an SQLite database."""
        return self.stream is not None and kind_of(self.stream) is FileKind.SQLITE


def name_of(source: Source) -> str:
    """Return the name by which reports call a source."""
    return source.name if isinstance(source, LogFile) else "<DataFrame>"


@contextmanager
def open_source(
    source: Source, options: ReadOptions, recognise: Recogniser | None = None
) -> Iterator[Opened]:
    """Open and unpack a source. `recognise` finds its header, by default that of a log."""
    if not isinstance(source, LogFile):
        yield Opened(None, lambda: [read_frame(source)])
        return
    with open_bytes(source, options.folder) as (stream, limit), ExitStack() as stack:
        stream.seek(0)
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        stream = archives.unpacked(stream, limit, stack)
        yield Opened(sha256, partial(_sheets, stream, source, options, recognise, stack), stream)


@contextmanager
def open_bytes(source: LogFile, folder: str = "") -> Iterator[tuple[IO[bytes], int]]:
    """Yield the bytes that a file's checksum covers, and the most that they may unpack to."""
    try:
        with ExitStack() as stack:
            stream = _rereadable(source.path, folder, stack)
            stack.enter_context(_unchanged(stream))
            limit = archives.size_limit(stream)
            yield archives.member_at(stream, source.members, limit, stack), limit
    except OSError as error:
        refuse_full_disk(error)
        if isinstance(error, FileNotFoundError):
            raise AuditError(say("There is no such file. Check its name and folder.")) from error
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


@contextmanager
def _unchanged(stream: IO[bytes]) -> Iterator[None]:
    """Stop if the file is written to meanwhile, as its checksum would not fit what was read."""

    def state() -> tuple[int, int]:
        status = os.fstat(stream.fileno())
        return status.st_size, status.st_mtime_ns

    stream.flush()
    before = state()
    try:
        yield
    except Exception as error:
        if state() != before:
            raise AuditError(CHANGED) from error
        raise
    if state() != before:
        raise AuditError(CHANGED)


def _sheets(
    stream: IO[bytes],
    source: LogFile,
    options: ReadOptions,
    recognise: Recogniser | None,
    stack: ExitStack,
) -> Iterable[Sheet]:
    """Return a file's sheets. Each container's library is imported only when it is needed."""
    mapping = options.mapping or NO_MAPPING
    recognise = recognise or (recogniser(mapping) if mapping.header else None)
    kind, path = kind_of(stream), Path(options.folder, source.name).absolute()
    stream.seek(0)
    if kind is FileKind.WORKBOOK:
        from auditor.logs.formats.workbooks import read_workbook

        return read_workbook(stream, recognise)
    if kind is FileKind.PARQUET:
        from auditor.logs.formats.parquet import read_parquet

        return [read_parquet(stream, _partition(source.partition_folders(options.folder)), mapping)]
    if kind is FileKind.SQLITE:
        from auditor.logs.formats.databases import open_database

        # SQLite keeps its journals beside the database itself, and not beside a link to it.
        on_disk = path.resolve() if path.is_file() and not source.copy_of else None
        return stack.enter_context(open_database(stream, on_disk, keep_nulls=bool(mapping.query)))
    # Sound zips were opened when the logs were found, so this one is empty, damaged or piped in.
    if kind is FileKind.ZIP and not archives.members_of(stream, archives.size_limit(stream)):
        raise AuditError(say("The file is empty. Export the log again."))
    if kind is not FileKind.TEXT:
        raise AuditError(
            say("This archive is piped in, or packed too many times. Unpack it first.")
        )
    return [_text_sheet(stream, archives.without_packing(path.name), options, recognise)]


def _text_sheet(
    stream: IO[bytes], name: str, options: ReadOptions, recognise: Recogniser | None
) -> Sheet:
    mapping = options.mapping or NO_MAPPING
    refuse_other_kinds(stream)
    encoding = check_encoding(options.encoding) if options.encoding else detect_encoding(stream)
    start = head_of(stream).decode(encoding, "ignore").lstrip("\ufeff").lstrip()
    named_lines = name.endswith((".jsonl", ".ndjson")) and not start.startswith("[")
    size = stream.seek(0, os.SEEK_END)
    if mapping.lines:
        sheet = Sheet(["text"], line_blocks(stream, encoding), "text")
    elif named_lines or name.endswith(".json") or re.match(r'\{\s*"|\[\s*\{', start):
        sheet = read_json(stream, encoding, named_lines, mapping)
    else:
        refuse_markup(start)
        sheet = read_delimited(stream, encoding, options.delimiter, recognise)
    return replace(sheet, encoding=encoding, share_read=lambda: stream.tell() / size)


def _partition(folders: str) -> dict[str, str]:
    """Return the columns that folders such as `table=BJ1` stand for in Hive and Spark."""
    pairs = (folder.partition("=") for folder in folders.split("/"))
    return {
        unquote(title): "" if name == _NO_PARTITION else unquote(name)
        for title, sign, name in pairs
        if sign and title
    }
