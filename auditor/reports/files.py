"""Write report files: whole or not at all, never over a log, and never over someone's notes."""

import hashlib
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.notebook.review_files import Reviews
from auditor.reports import replacing
from auditor.reports.replacing import IsKept
from auditor.results.audit import Audit

Writers = Mapping[str, Callable[[], bytes]]
"""For each ending, a function that returns the content of a file."""

REPORTS = {
    ".html": "html",
    ".xlsx": "excel",
    ".csv": "csv_report",
    ".json": "json_report",
    ".xml": "junit",
    ".parquet": "parquet",
}
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()


def report_module(name: str) -> ModuleType:
    """Import a report's module on demand, so that a run loads only the libraries it needs."""
    return import_module(f"auditor.reports.{name}")


def check_target(
    path: Path, inputs: Sequence[str], endings: Sequence[str] = tuple(REPORTS)
) -> None:
    """Refuse a report path that has the wrong ending, is an input, or cannot be written.

    This is quick, so it can be done before an audit that may take minutes.
    """
    if path.suffix.lower() not in endings:
        raise AuditError(
            say(
                "{file}: a report's name must end in {endings}.",
                file=path,
                endings=", ".join(endings),
            )
        )
    with explained(path):
        if path.exists():
            if any(os.path.exists(name) and path.samefile(name) for name in inputs):  # noqa: PTH110
                raise AuditError(
                    say(
                        "{file} is an input of this audit. Give the report another name.", file=path
                    )
                )
            path.open("r+b").close()
        with _temporary_beside(path):
            pass


def check_notes_are_passed_back(path: Path, reviews: Reviews) -> None:
    """Refuse to replace a report that has a note on an id for which `reviews` has none."""
    passed_back = {row.id for row in reviews.rows}
    with explained(path):
        replacing.refuse_to_lose(path, lambda row: row.id in passed_back)


def write_reports(audit: Audit, paths: Sequence[Path], is_kept: IsKept = lambda _: False) -> Audit:
    """Write a run's reports, and return the audit with the changed logs that old ones reveal."""
    for path in paths:
        check_target(path, [each.file for each in audit.head.inputs])
    audit = replacing.with_changed_logs(audit, paths)
    with ExitStack() as until_all_are_written:
        for path in dict.fromkeys(paths):
            temporary = until_all_are_written.enter_context(_replacement(path))
            left_over = replacing.notes_left_over(path, audit, is_kept)
            with temporary.open("wb") as stream:
                module = report_module(REPORTS[path.suffix.lower()])
                module.write(replace(audit, left_over=left_over), stream)
    return audit


def write_book_reports(paths: Sequence[Path], writers: Writers, is_kept: IsKept) -> None:
    """Write reports on a casebook, each with the writer for its ending."""
    with ExitStack() as until_all_are_written:
        for path in dict.fromkeys(paths):
            check_target(path, [], endings=list(writers))
            temporary = until_all_are_written.enter_context(_replacement(path))
            replacing.refuse_to_lose(path, is_kept, of_a_book=True)
            temporary.write_bytes(writers[path.suffix.lower()]())


@contextmanager
def _replacement(path: Path) -> Iterator[Path]:
    """Yield a file that replaces the report in the end, unless someone has saved that since."""

    def refuse_if_saved() -> None:
        if _content_of(path) != before:
            raise AuditError(
                say(
                    "{file} was saved by someone else during the audit, and is left as it is. "
                    "Run the audit again.",
                    file=path,
                )
            )

    with explained(path), whole_file(path, last_check=refuse_if_saved) as temporary:
        before = _content_of(path)
        yield temporary


def _content_of(path: Path) -> bytes | None:
    """Return a digest of the file, if there is one."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and explain a failure."""
    with explained(path), whole_file(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def whole_file(
    path: Path, mode: int | None = None, last_check: Callable[[], None] = lambda: None
) -> Iterator[Path]:
    """Yield a temporary file, which gets the path's name once it is whole and on the disk.

    Without a `mode`, it takes the permissions of the file that it replaces. `last_check` may refuse
    just before that is gone.
    """
    with _temporary_beside(path, mode) as temporary:
        yield temporary
        with temporary.open("r+b") as stream:
            os.fsync(stream.fileno())
        if not mode and path.exists():
            _copy_permissions(path, temporary)
        last_check()
        _rename(temporary, _behind_links(path))
        _sync_folder(temporary.parent)


def _rename(temporary: Path, path: Path) -> None:
    """On Windows, a virus scanner may hold a new file for a moment."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(seconds)
    temporary.replace(path)


def _sync_folder(folder: Path) -> None:
    """Make a file's new name survive a power cut. Windows and some drives offer no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _behind_links(path: Path) -> Path:
    """Return the file that a path leads to, so that a link stays one when the file is replaced."""
    return Path(os.path.realpath(path))


def _copy_permissions(path: Path, temporary: Path) -> None:
    old = path.stat()
    mode = old.st_mode
    if sys.platform != "win32" and temporary.stat().st_gid != old.st_gid:
        try:
            os.chown(temporary, -1, old.st_gid)
        except PermissionError:
            # The old group's rights must not pass to another.
            mode &= ~stat.S_IRWXG
    temporary.chmod(mode)


@contextmanager
def _temporary_beside(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield an empty hidden file beside a path. It is removed unless it has been given its name."""
    temporary = _behind_links(path).with_name(f".bj-audit-{secrets.token_hex(4)}.tmp")
    try:
        temporary.touch(mode or 0o666, exist_ok=False)
        if mode:
            temporary.chmod(mode)
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `AuditError` which says that the path cannot be written."""
    try:
        yield
    except OSError as error:
        raise AuditError(
            say(
                "{file} cannot be written: {cause}. Check that its folder exists and that no "
                "other program has it open, or choose another path.",
                file=path,
                cause=error.strerror,
            )
        ) from error
