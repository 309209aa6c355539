"""Write report files: whole or not at all, never over a log, and never over someone's notes."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pyarrow as pa
import pyarrow.compute as pc

from auditor.errors import AuditError
from auditor.logs.discovery import is_own_report
from auditor.phrases import count, say
from auditor.reports import grid
from auditor.results import REVIEW_COLUMNS, Audit
from auditor.reviews import Entry, Reviews, note_of, read_entries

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
    _refuse_to_lose(path, [entry for entry in _entries(path) if entry.id not in reviews.notes])


def write_reports(audit: Audit, paths: Sequence[Path]) -> None:
    """None takes its place before all are written."""
    with ExitStack() as drafts:
        written = []
        for path in dict.fromkeys(paths):
            with explained(path):
                draft = drafts.enter_context(_draft(path))
                with draft.open("wb") as stream:
                    report_module(REPORTS[path.suffix.lower()]).write(audit, stream)
            _refuse_to_lose(path, _not_carried(_entries(path), audit.findings))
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


def _entries(path: Path) -> list[Entry]:
    """The notes in a file that is about to be replaced. Refuses what may be someone's own work."""
    if not path.is_file() or not _holds_a_table(path):
        return []
    with suppress(AuditError):
        _, entries, columns = read_entries(str(path))
        if entries is not None and columns <= grid.MOST_COLUMNS.get(path.suffix.lower(), 0):
            return entries
    raise AuditError(
        say(
            "{file} exists, and is a log or holds more than a report would. Give the report "
            "another name, or delete the file yourself.",
            file=path,
        )
    )


def _holds_a_table(path: Path) -> bool:
    with explained(path), path.open("rb") as file:
        head = file.read(4096).replace(b"\0", b"")
    if path.suffix.lower() == ".json":
        return b'"round"' in head.lower() and not is_own_report(path)
    is_table = head.startswith(b"PK") or re.search(rb"[,;\t|]", head) is not None
    return is_table and path.suffix.lower() in grid.MOST_COLUMNS


def _not_carried(entries: list[Entry], findings: pa.Table) -> list[Entry]:
    if not entries:
        return []
    noted = findings.filter(pc.field("id").isin([entry.id for entry in entries]))
    carried = noted.select(["id", *REVIEW_COLUMNS]).to_pylist()
    by_id = {each["id"]: each for each in carried}
    return [
        e for e in entries if by_id.get(e.id) != note_of(e).model_dump(exclude={"file", "line"})
    ]


def _refuse_to_lose(path: Path, entries: list[Entry]) -> None:
    if entries:
        raise AuditError(
            count(
                len(entries),
                "{file} holds a review note on line {line} that a new report would lose. Give the "
                "report another name, and pass this file with --reviewed.",
                "{file} holds {n} review notes that a new report would lose, the first on line "
                "{line}. Give the report another name, and pass this file with --reviewed.",
                file=path,
                line=str(entries[0].line),
            )
        )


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
