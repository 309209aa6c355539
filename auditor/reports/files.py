"""Write report files: whole or not at all, never over a log, and never over someone's notes."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from auditor.audited import Audit
from auditor.errors import AuditError
from auditor.phrases import say
from auditor.reports import replacing
from auditor.reviews import Reviews

REPORTS = {
    ".html": "html",
    ".xlsx": "excel",
    ".csv": "csv_report",
    ".json": "json_report",
    ".xml": "junit",
}


def report_module(name: str) -> ModuleType:
    """Imported on demand: a run should not pay for the libraries of formats it does not write."""
    return import_module(f"auditor.reports.{name}")


def check_target(
    path: Path, inputs: Sequence[str], endings: Sequence[str] = tuple(REPORTS)
) -> None:
    """Refuse a bad path before an audit that may take minutes, not after it."""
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
        with _draft(path):
            pass


def check_notes_are_passed_back(path: Path, reviews: Reviews) -> None:
    with explained(path):
        replacing.check_notes_are_among(path, reviews)


def write_reports(audit: Audit, paths: Sequence[Path]) -> None:
    """None takes its place before all are written."""
    with ExitStack() as drafts:
        written = []
        for path in dict.fromkeys(paths):
            with explained(path):
                draft = drafts.enter_context(_draft(path))
                carrying = replacing.with_notes_of(path, audit)
                with draft.open("wb") as stream:
                    report_module(REPORTS[path.suffix.lower()]).write(carrying, stream)
            written.append((draft, path))
        for draft, path in written:
            _put_in_place(draft, path)


def write_whole(path: Path, content: bytes) -> None:
    with explained(path), _draft(path) as draft:
        draft.write_bytes(content)
        _put_in_place(draft, path)


def _put_in_place(draft: Path, path: Path) -> None:
    with explained(path):
        with draft.open("r+b") as stream:
            os.fsync(stream.fileno())
        if path.exists():
            # A report that was kept from others' eyes stays so.
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".bj-audit-{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(exist_ok=False)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def explained(path: Path) -> Iterator[None]:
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
