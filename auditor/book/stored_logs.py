"""Keep every log, and its rows, under their SHA-256, and hand them out only if that holds."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from auditor.audit.file import FileAudit
from auditor.base.errors import AuditError
from auditor.base.phrases import joined, say
from auditor.book.recorded_logs import RecordedLog
from auditor.book.store import file_mode
from auditor.logs.files.own_reports import STORED_LOGS, STORED_ROWS
from auditor.logs.files.sources import CHANGED, LogFile, open_bytes
from auditor.logs.stored_rows import StoredRows
from auditor.reports.files import whole_file

_BLOCK_BYTES = 1 << 20
_COMPRESSION = 3  # Higher levels take several times as long, and save about a tenth.


def store_log(folder: Path, source: LogFile, sha256: str) -> None:
    """Put a copy of a log into a casebook, unless it has a sound one. A damaged one is replaced."""
    path = _path_of(folder, sha256)
    if _copy_if_sound(path, sha256, None):
        return
    with (
        whole_file(path, file_mode(folder)) as temporary,
        temporary.open("wb") as file,
        open_bytes(source) as (stream, _),
        gzip.GzipFile("", "wb", _COMPRESSION, file, mtime=0) as packed,
    ):
        stream.seek(0)
        if copy_with_digest(stream, packed) != sha256:
            raise AuditError(joined([f"{source.name}:", CHANGED]))


def store_rows(folder: Path, file: FileAudit) -> dict[str, Any]:
    """Put the rows of a file into a casebook, and return the fields of its log that name them."""
    names = tuple(hashlib.sha256(rows).hexdigest() for rows in file.rows)
    for name, rows in zip(names, file.rows, strict=True):
        with whole_file(_path_of_rows(folder, name), file_mode(folder)) as temporary:
            temporary.write_bytes(rows)
    currency = min(file.implied_currencies, default=None)
    return {"rows": names, "skipped_sheets": tuple(file.skipped_sheets), "currency": currency}


def rows_of(folder: Path, log: RecordedLog) -> StoredRows | None:
    """Return the rows of a recorded log, unless it has none, or they are missing or altered."""
    with suppress(FileNotFoundError):
        sheets = [_path_of_rows(folder, name).read_bytes() for name in log.rows]
        if sheets and tuple(hashlib.sha256(rows).hexdigest() for rows in sheets) == log.rows:
            return StoredRows(log.name, log.sha256, sheets, list(log.skipped_sheets))
    return None


def copy_log(folder: Path, log: RecordedLog, target: IO[bytes]) -> None:
    """Write a stored log as it was received. Refuse if it is missing or has been altered."""
    path = _path_of(folder, log.sha256)
    if not _copy_if_sound(path, log.sha256, target):
        raise AuditError(
            say("The casebook's copy of {file} is missing or damaged.", file=log.name).with_flag(
                "Restore {path} from a backup, or check the original file with --book again.",
                path=path,
            )
        )


def is_cut_off_from(source: LogFile, folder: Path, log: RecordedLog) -> bool:
    """Return whether a stored log is the beginning of a file, and ends in the middle of a line."""
    with (
        suppress(FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error),
        gzip.open(_path_of(folder, log.sha256)) as stored,
        open_bytes(source) as (stream, _),
    ):
        stream.seek(0)
        last = b""
        while block := stored.read(_BLOCK_BYTES):
            if stream.read(len(block)) != block:
                return False
            last = block
        if following := stream.read(1):
            return not {last[-1:], following} & {b"\n", b"\r"}
    return False


def copy_with_digest(
    stream: IO[bytes] | gzip.GzipFile, target: IO[bytes] | gzip.GzipFile | None
) -> str:
    """Read a stream to its end, copy it if there is a target, and return its SHA-256."""
    digest = hashlib.sha256()
    while block := stream.read(_BLOCK_BYTES):
        digest.update(block)
        if target:
            target.write(block)
    return digest.hexdigest()


def _copy_if_sound(path: Path, sha256: str, target: IO[bytes] | None) -> bool:
    with (
        suppress(FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error),
        gzip.open(path) as stream,
    ):
        return copy_with_digest(stream, target) == sha256
    return False


def _path_of(folder: Path, sha256: str) -> Path:
    return folder / STORED_LOGS / f"{sha256}.gz"


def _path_of_rows(folder: Path, sha256: str) -> Path:
    return folder / STORED_ROWS / f"{sha256}.parquet"
