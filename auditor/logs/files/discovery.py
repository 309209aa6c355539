"""Find the logs in files, folders, wildcards and zips, and decide which files may be skipped."""

# Path.is_dir and its like raise on a name that is too long, and Path.glob takes no whole path.
# ruff: noqa: PTH110, PTH112, PTH113, PTH207, PTH208

import glob
import io
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, say
from auditor.logs.files.own_reports import (
    CASEBOOK,
    STORED_LOG,
    STORED_LOGS,
    STORED_ROWS,
    holds_casebook,
    holds_own_report,
    is_own_report,
    is_stored_log,
)
from auditor.logs.files.sources import STANDARD_INPUT, LogFile, Opened
from auditor.logs.formats import archives
from auditor.logs.formats.kinds import (
    FileKind,
    head_of,
    is_other_document,
    kind_of,
    may_hide_a_table,
)
from auditor.logs.formats.text_files import detect_encoding
from auditor.logs.mapping import Mapping
from auditor.logs.sheet import LONGEST_ROW
from auditor.logs.skipping import line_shows_play, sheet_shows_play

# In a folder, a file with one of these endings must be a log. Any other is read on trial.
_LOG_ENDINGS = (
    ".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods",
    ".parquet", ".pq", ".json", ".jsonl", ".ndjson",
)  # fmt: skip
_OF_THE_SYSTEM = ("__MACOSX", "Thumbs.db", "$RECYCLE.BIN", "System Volume Information")
_WILDCARD = re.compile(r"[*?\[]")
_DEEPEST_ZIP = 3

_OWN_REPORT = say("a report by bj-audit")

_Verdict = tuple[LogFile, Phrase | None]
"""A file, with the reason to skip it, if there is one."""

_NO_TABLE = say("not a kind of file that holds a log")
_NO_PLAY = say("it shows no play")

# Files with these endings quote hands only as examples or findings, and are no evidence.
_PROSE_AND_PROGRAMS = (
    ".md", ".rst", ".html", ".htm", ".xml", ".svg", ".toml", ".yaml", ".yml", ".ini",
    ".py", ".js", ".css", ".sql", ".sh", ".cmd", ".bat", ".ps1", ".rtf", ".eml",
)  # fmt: skip
_PACKED = (".zip", ".gz", ".bz2", ".xz", ".sqlite", ".sqlite3")


class FoundLogs(NamedTuple):
    """The files that are to be read, and those that are skipped."""

    files: list[LogFile]
    skipped: dict[str, Phrase]
    """The reason for each skipped file, by its name."""


def find_logs(names: Sequence[str]) -> FoundLogs:
    """Return the files to read, each once, and those that are skipped unread."""
    verdicts: dict[str, _Verdict] = {}
    for name, in_folder in (each for given in names for each in _expand(given)):
        verdict = _judge(name, in_folder)
        # If several names lead to one file, the strictest verdict holds.
        real = os.path.realpath(name)
        verdicts[real] = min(verdicts.get(real, verdict), verdict, key=_leniency)
    found = FoundLogs([], {})
    for verdict in verdicts.values():
        for file, reason in _with_members(verdict):
            if reason:
                found.skipped[file.name] = reason
            else:
                found.files.append(file)
    if names and not found.files:
        raise AuditError(no_log_found(names))
    return found


def no_log_found(names: Sequence[str]) -> Phrase:
    """Return the message for names that lead to no log at all."""
    return say(
        "{names}: no log found. Name a CSV, Excel, Parquet, JSON or SQLite file of hands; "
        "bj-audit's own reports are not logs.",
        names=", ".join(names[:5]),
    )


def _leniency(verdict: _Verdict) -> tuple[bool, ...]:
    file, reason = verdict
    return reason is not None, file.may_be_no_log, file.in_folder


def _expand(given: str) -> Iterator[tuple[str, bool]]:
    """Yield each file that a name stands for, and whether it was only found in a folder."""
    matches = []
    # Windows shells pass wildcards on as they are.
    if not os.path.lexists(given) and _WILDCARD.search(given):
        matches = sorted(glob.glob(given, recursive=True))
        yield from ((folder, False) for folder in _closed_folders(given))
    for name in matches or [given]:
        if os.path.isdir(name):
            yield from _walk(name, set())
        else:
            yield name, False


def _closed_folders(pattern: str) -> Iterator[str]:
    """Yield the folders that a wildcard leads into and that glob silently fails to list."""
    for parent in PurePath(pattern).parents:
        for folder in glob.glob(str(parent), recursive=True):
            if _WILDCARD.search(str(parent)) and os.path.isdir(folder) and _listing(folder) is None:
                yield folder


def _listing(folder: str) -> list[str] | None:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return None


def _walk(folder: str, entered: set[str]) -> Iterator[tuple[str, bool]]:
    """Yield each file under a folder, and whether it was only found there.

    A folder that is hidden or cannot be listed is yielded like a file, so that the report names it.
    """
    if (real := os.path.realpath(folder)) in entered:
        return  # A link has led back to it.
    entered.add(real)
    names = _listing(folder)
    if names is None:
        yield folder, False
    inside = {name: str(Path(folder, name)) for name in names or ()}
    if holds_casebook(inside.get(CASEBOOK, "")):
        inside = {name: path for name, path in inside.items() if not _is_kept_by_casebook(path)}
    shown = (path for name, path in inside.items() if not _is_hidden(name))
    folders = list(filter(os.path.isdir, shown))
    yield from ((path, True) for path in inside.values() if path not in folders)
    for path in folders:
        yield from _walk(path, entered)


def _is_kept_by_casebook(name: str) -> bool:
    """Return whether this is a casebook's journal, or its folder with nothing but stored logs."""
    path = Path(name)
    if path.name not in (STORED_LOGS, STORED_ROWS):
        return path.name == f"{CASEBOOK}-journal"
    return all(STORED_LOG.fullmatch(each) or _is_hidden(each) for each in _listing(name) or ())


def _judge(name: str, in_folder: bool) -> _Verdict:
    path = Path(name)
    file = LogFile(
        name, may_be_no_log=in_folder and not _has_log_ending(path.name), in_folder=in_folder
    )
    if reason := _why_skip_by_name(path.name, [path.name] if in_folder else []):
        return file, reason
    if holds_casebook(name) or (is_stored_log(path) and in_folder):
        return file, say("it belongs to a casebook")
    database, _, ending = name.rpartition("-")
    if file.may_be_no_log and ending in ("wal", "shm", "journal") and _is_file(database):
        return file, say("it is read with its database")
    if file.may_be_no_log and os.path.exists(name) and not _is_file(name):
        return file, _NO_TABLE  # Opening a pipe would wait.
    return file, _OWN_REPORT if is_own_report(path) else None


def _is_file(name: str) -> bool:
    return name != STANDARD_INPUT and os.path.isfile(name)


def _why_skip_by_name(name: str, found: Sequence[str]) -> Phrase | None:
    """`found` holds the parts of the file's path that the user did not name."""
    if name.startswith(("~$", ".~lock")):
        return say("a spreadsheet's lock file")
    return say("hidden") if any(map(_is_hidden, found)) else None


def _has_log_ending(name: str) -> bool:
    return archives.without_packing(name).endswith(_LOG_ENDINGS)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in _OF_THE_SYSTEM


def _with_members(verdict: _Verdict) -> list[_Verdict]:
    """Replace a zip by its members. One that cannot be opened stays, and is reported when read."""
    file, reason = verdict
    if not reason and _is_file(file.path):
        with suppress(OSError, AuditError), Path(file.path).open("rb") as stream:
            return _members(file, stream, archives.size_limit(stream)) or [verdict]
    return [verdict]


def _members(file: LogFile, stream: IO[bytes], limit: int) -> list[_Verdict]:
    if len(file.members) >= _DEEPEST_ZIP or kind_of(stream) is not FileKind.ZIP:
        return []
    listed = archives.members_of(stream, limit)
    total = sum(member.file_size for member in listed)
    members: list[_Verdict] = []
    with zipfile.ZipFile(stream) as archive:
        for position, member in enumerate(listed):
            if member.is_dir():
                continue
            path = PurePosixPath(file.inner_name, member.filename.replace("\\", "/").lstrip("/"))
            # A zip that was only come across may hold any text, such as a README.txt.
            may_be_no_log = file.may_be_no_log or not _has_log_ending(path.name)
            inner = LogFile(file.path, (*file.members, position), str(path), may_be_no_log)
            reason, nested = _why_skip_by_name(path.name, path.parts), []
            with suppress(AuditError), ExitStack() as stack:
                if not reason:
                    content = archives.content_of(archive, member, limit, stack)
                    reason = _OWN_REPORT if holds_own_report(content) else None
                    # Zips inside a zip share its limit, or each would multiply it.
                    share = limit * member.file_size // max(total, 1)
                    nested = _members(
                        inner._replace(may_be_no_log=file.may_be_no_log), content, share
                    )
            members += nested or [(inner, reason)]
    return members


def reason_to_skip(name: str, opened: Opened, mapping: Mapping) -> Phrase | None:
    """Return why the file holds no log, or None if it may hold one."""
    stream = opened.stream
    if stream is None or may_hide_a_table(stream):
        return None
    kind = kind_of(stream)
    if kind is FileKind.TEXT:
        return _why_text_holds_no_log(name, stream, mapping)
    if kind is FileKind.WORKBOOK and is_other_document(stream):
        return _NO_TABLE
    return None if any(sheet_shows_play(sheet, mapping) for sheet in opened.sheets()) else _NO_PLAY


def _why_text_holds_no_log(name: str, stream: IO[bytes], mapping: Mapping) -> Phrase | None:
    encoding, head = detect_encoding(stream), head_of(stream)
    if name.lower().endswith(_PACKED):
        return None  # It lacks the first bytes that its ending calls for, so it is damaged.
    # A crash leaves zeros behind a text.
    start = head.decode(encoding, "ignore").rstrip("\0")
    is_binary = len(re.findall(r"[\0-\x08\x0e-\x19]", start)) * 50 > len(start)
    if is_binary or head.startswith(b"%PDF") or name.lower().endswith(_PROSE_AND_PROGRAMS):
        return _NO_TABLE
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    try:
        lines = iter(lambda: text.readline(LONGEST_ROW), "")
        return None if any(line_shows_play(line, mapping) for line in lines) else _NO_PLAY
    finally:
        text.detach()
