"""Keep each log's original and rows under their SHA-256, and a summary for reports on it."""

import gzip
import hashlib
import json
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cache
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter

from auditor.audit.file import FileAudit, packed
from auditor.audit.tally import Counted, Tally
from auditor.base.errors import AuditError
from auditor.base.phrases import from_json, joined, say, to_json
from auditor.book.recorded_logs import RecordedLog
from auditor.book.store import Book, file_mode, from_blob
from auditor.checks.findings import Status
from auditor.logs.files.own_reports import STORED_LOGS, STORED_ROWS
from auditor.logs.files.sources import CHANGED, LogFile, open_bytes
from auditor.logs.stored_rows import StoredRows
from auditor.reports.files import whole_file
from auditor.results.findings import FINDINGS
from auditor.results.report import NotChecked, Reading
from auditor.version import VERSION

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


def counts_in_full(book: Book, log: RecordedLog, file: FileAudit) -> bool:
    """Return whether none of the hands of a file counts in another one."""
    ((hands,),) = book.rows("SELECT total(hands) FROM tallies WHERE entry = ?", log.number)
    return bool(hands == sum(reading.hands for reading in file.readings) or not file.readings)


def store_summary(book: Book, log: RecordedLog, file: FileAudit) -> None:
    """Keep what a report needs of a file that was audited alone, so that it need not be again."""
    tallies = [replace(each, daily=Counter()) for each in file.tallies]
    content = {
        "readings": [dict(each) | each.model_dump(include={"skipped"}) for each in file.readings],
        "not_checked": list(map(dict, file.not_checked)),
        "tallies": json.dumps(_as_pairs(_tallies().dump_python(tallies))),
    }
    row = {
        "entry": log.number,
        "version": VERSION,
        "content": zlib.compress(to_json(content).encode()),
    }
    book.insert("summaries", [row], or_else="REPLACE")


def has_summary(book: Book, log: RecordedLog) -> bool:
    """Return whether this version has stored a summary of a file."""
    query = "SELECT 1 FROM summaries WHERE entry = ? AND version = ?"
    return bool(book.rows(query, log.number, VERSION))


def summary_of(book: Book, log: RecordedLog) -> FileAudit | None:
    """Return a file without its findings, if this version has stored a summary of it."""
    query = "SELECT content FROM summaries WHERE entry = ? AND version = ?"
    if not (rows := book.rows(query, log.number, VERSION)):
        return None
    content = from_json(zlib.decompress(rows[0][0]).decode())
    tallies = _tallies().validate_python(json.loads(content["tallies"], object_hook=_of_pairs))
    return FileAudit(
        log.name,
        log.sha256,
        readings=[Reading(**each) for each in content["readings"]],
        skipped_sheets=list(log.skipped_sheets),
        findings=[FINDINGS.empty_table()],
        not_checked=[NotChecked(**each | {"file": log.name}) for each in content["not_checked"]],
        packed_tallies=list(map(packed, tallies)),
    )


def summary_from_tallies(book: Book, log: RecordedLog) -> FileAudit:
    """Return the little that is known of a file which can no longer be audited."""
    tally = Tally()
    for day, stored in book.rows("SELECT day, counts FROM tallies WHERE entry = ?", log.number):
        for number, kind, name, *_ in from_blob(stored):
            tally.rounds += number * (kind == Counted.ROUNDS)
            if kind == Counted.HANDS:
                tally.statuses[Status[name.upper()]] += number
                tally.by_day[day] += number
    findings = [FINDINGS.empty_table()]
    return FileAudit(log.name, log.sha256, findings=findings, packed_tallies=[packed(tally)])


@cache
def _tallies() -> TypeAdapter[list[Tally]]:
    return TypeAdapter(list[Tally])


def _as_pairs(value: Any) -> Any:
    """Return plain data with each dict as a list of pairs, since JSON has only texts as keys."""
    if isinstance(value, dict):
        return {"pairs": _as_pairs(list(value.items()))}
    if isinstance(value, list | tuple | set):
        return list(map(_as_pairs, value))
    return value.value if isinstance(value, Enum) else value


def _of_pairs(content: dict[str, Any]) -> dict[Any, Any]:
    return {tuple(key) if isinstance(key, list) else key: each for key, each in content["pairs"]}
