"""Find out which files of a run a casebook lacks, and audit those before anything is stored."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow.compute as pc

from auditor.audit.file import IN_UTC, FileAudit, refusals
from auditor.audit.run import FileRun, Progress, in_one_currency, is_pipe
from auditor.audit.workers import workers_for
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, say
from auditor.base.threads import in_threads
from auditor.book.recorded_logs import AuditSettings, RecordedLog, days_of, logs_of_file, on_day
from auditor.book.store import Book, is_started, open_book
from auditor.book.stored_logs import copy_with_digest
from auditor.config.settings import Period, Settings
from auditor.ledgers.reading import Ledger, LedgerFile, read_ledger
from auditor.logs.files.discovery import FoundLogs, no_log_found
from auditor.logs.files.sources import STANDARD_INPUT, LogFile, open_bytes


class BookOptions(NamedTuple):
    """The options of `check` that concern the casebook."""

    folder: Path
    day: date | None = None
    """The gaming day of the rounds that have no date."""
    supersede: str | None = None
    day_starts: int | None = None
    """The hour that was named. Without one, stored days keep theirs when they are superseded."""

    def check(self) -> None:
        """Refuse to supersede without a reason."""
        if self.supersede is not None and not self.supersede.strip():
            raise AuditError(say("--supersede needs a reason, which the casebook keeps."))


class NewFile(NamedTuple):
    """A file that had to be read, since the casebook does not hold it under these settings."""

    source: LogFile
    settings: AuditSettings
    audit: FileAudit


class NewLedger(NamedTuple):
    """A ledger of a run, as it was read."""

    source: LogFile
    settings: AuditSettings
    ledger: Ledger


class RecordedFile(NamedTuple):
    """A file that a casebook holds. It may have been recorded under another name."""

    source: LogFile
    log: RecordedLog
    audit: FileAudit | None = None
    """The audit of the file on its own, if it had to be read."""

    @property
    def log_as_named(self) -> RecordedLog:
        """The recorded log under the name that this run was given."""
        return self.log.model_copy(update={"name": self.source.name})


class PendingRun(NamedTuple):
    """The files of a run, audited and ready to be recorded."""

    given: list[NewFile | RecordedFile]
    skipped: dict[str, Phrase]
    settings: Settings
    ledgers: Sequence[NewLedger] = ()

    @property
    def files(self) -> list[FileAudit]:
        """The audits of the files that had to be read."""
        return [each.audit for each in self.given if each.audit]


def prepare_run(
    found: FoundLogs,
    settings: Settings,
    options: BookOptions,
    progress: Progress,
    stack: ExitStack,
    ledgers: Sequence[LedgerFile] = (),
) -> PendingRun:
    """Audit the logs that a casebook lacks. The stack keeps what came through a pipe."""
    options.check()
    sources = [_rereadable(each, stack) for each in found.files]
    whole = replace(
        on_day(settings, options.day),
        period=Period(day_starts=settings.period.day_starts),
        arrival=0,
    )
    asked, known = AuditSettings.of(whole), dict[LogFile, RecordedLog | None]()
    # A book that is newer or damaged is refused here, before a long audit.
    if is_started(options.folder):
        checksums = list(in_threads(_checksum, sources, settings.reading.threads))
        with open_book(options.folder, create=True) as book, book.transaction(writing=False):
            for source, sha256 in zip(sources, checksums, strict=True):
                known[source] = None if options.supersede else _held_as(book, sha256, asked)
    new = [source for source in sources if not known.get(source)]
    with workers_for(settings, new) as workers:
        files = in_one_currency(FileRun(new, [whole] * len(new), workers, progress).alone())
    if any(file.refusal for file in files):
        raise AuditError(joined([refusals(files), say("Nothing was recorded.")], "\n"))
    audits, given = dict(zip(new, files, strict=True)), list[NewFile | RecordedFile]()
    for source in sources:
        if log := known.get(source):
            given.append(RecordedFile(source, log))
        elif not (file := audits[source]).skipped:
            given.append(NewFile(source, asked.having_read(file.readings), file))
    read = [_new_ledger(each, whole, stack) for each in ledgers]
    if not given and not read:
        raise AuditError(no_log_found([each.name for each in sources]))
    skipped = {file.file: file.skipped for file in files if file.skipped}
    return PendingRun(given, found.skipped | skipped, whole, read)


def _new_ledger(given: LedgerFile, settings: Settings, stack: ExitStack) -> NewLedger:
    assert isinstance(given.source, LogFile)
    source = _rereadable(given.source, stack)
    ledger = read_ledger(given._replace(source=source), settings)
    if 0 in pc.unique(ledger.rows["offset"]).to_pylist() and not settings.reading.timezone:
        raise AuditError(joined([f"{source.name}:", IN_UTC]))
    reading = replace(settings.reading, mapping=given.mapping, sheets=(), payout=None)
    stored = AuditSettings.of(replace(settings, reading=reading))
    return NewLedger(source, stored.model_copy(update={"ledger": given.kind}), ledger)


def _checksum(source: LogFile) -> str:
    # What keeps a file from being opened is reported when it is read.
    with suppress(AuditError), open_bytes(source) as (stream, _):
        stream.seek(0)
        return copy_with_digest(stream, None)
    return ""


def _held_as(book: Book, sha256: str, settings: AuditSettings) -> RecordedLog | None:
    alike = (each for each in logs_of_file(book, sha256) if settings.has_flags_of(each.settings))
    return next((each for each in alike if has_same_rules(book, each, settings)), None)


def has_same_rules(book: Book, log: RecordedLog, settings: AuditSettings) -> bool:
    """Return whether some settings give all the rounds of a log the rules that they have."""
    days = days_of(book, [log])[log.number]
    return settings.has_rules_of(
        log.settings, ((day, table) for day in days for table in days[day])
    )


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
