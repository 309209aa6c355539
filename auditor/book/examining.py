"""Audit logs for a casebook, which needs all their days and must be able to store their bytes."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, say
from auditor.book.store import is_started, open_book
from auditor.book.terms import on_day
from auditor.config.settings import CopyMatching, Period, Settings
from auditor.logs.files.discovery import FoundLogs, no_log_found
from auditor.logs.files.sources import STANDARD_INPUT, LogFile, open_bytes
from auditor.pipeline.file import FileAudit, refusals
from auditor.pipeline.run import Progress, audit_files, is_pipe


class Delivery(NamedTuple):
    """This says into which casebook some logs go, and what is known of them."""

    folder: Path
    day: date | None = None
    """The rounds with no date belong to this gaming day."""
    supersede: str | None = None


class Examined(NamedTuple):
    """These logs have been audited, and are ready to be recorded."""

    sources: list[LogFile]
    files: list[FileAudit]
    skipped: dict[str, Phrase]
    settings: Settings


def examine(
    found: FoundLogs, settings: Settings, delivery: Delivery, progress: Progress, stack: ExitStack
) -> Examined:
    """Audit logs for a casebook, on all their days. The stack keeps what came through a pipe."""
    if is_started(delivery.folder):
        with open_book(delivery.folder, create=True):
            pass  # A book that is newer or damaged is refused before a long audit.
    if delivery.supersede is not None and not delivery.supersede.strip():
        raise AuditError(say("--supersede needs a reason, which the casebook keeps."))
    sources = [_rereadable(each, stack) for each in found.files]
    whole = replace(
        on_day(settings, delivery.day),
        period=Period(day_starts=settings.period.day_starts),
        matching=CopyMatching(),
    )
    files = audit_files(sources, [whole] * len(sources), progress)
    if any(file.refusal for file in files):
        raise AuditError(joined([refusals(files), say("Nothing was recorded.")], "\n"))
    if all(file.skipped for file in files):
        raise AuditError(no_log_found([each.name for each in sources]))
    return Examined(sources, files, found.skipped, whole)


def _rereadable(source: LogFile, stack: ExitStack) -> LogFile:
    """Return a source whose bytes are all that will be read, and can be read again to be stored."""
    for journal in (
        Path(os.path.realpath(source.path) + ending) for ending in ("-wal", "-journal")
    ):
        if not source.copy_of and journal.is_file() and journal.stat().st_size:
            raise AuditError(
                say(
                    "{file} is a database in use, and some of its rows lie in {journal}. Close it, "
                    "or record a backup of it.",
                    file=source.name,
                    journal=journal.name,
                )
            )
    if not is_pipe(source) or (source.path != STANDARD_INPUT and not os.path.exists(source.path)):  # noqa: PTH110
        return source
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="bj-audit-")), "piped")
    with open_bytes(source) as (stream, _), copy.open("wb") as file:
        stream.seek(0)
        shutil.copyfileobj(stream, file)
    return LogFile(str(copy), copy_of=source.name)
