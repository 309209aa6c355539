"""Audit logs for a casebook, which needs all their days and must be able to store their bytes."""

import os
import shutil
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, joined, say
from auditor.base.threads import in_threads
from auditor.book.entries import Entry, days_of, entries_of_file
from auditor.book.store import Book, is_started, open_book
from auditor.book.stored_logs import copy_with_digest
from auditor.book.terms import Terms, on_day
from auditor.config.settings import Period, Settings
from auditor.logs.files.discovery import FoundLogs, no_log_found
from auditor.logs.files.sources import STANDARD_INPUT, LogFile, open_bytes
from auditor.pipeline.file import FileAudit, refusals
from auditor.pipeline.run import FileRun, Progress, in_one_currency, is_pipe
from auditor.pipeline.workers import workers_for


class Delivery(NamedTuple):
    """This says into which casebook some logs go, and what is known of them."""

    folder: Path
    day: date | None = None
    """The rounds with no date belong to this gaming day."""
    supersede: str | None = None
    day_starts: int | None = None
    """The hour that was named. Without one, stored days keep theirs when they are superseded."""

    def check(self) -> None:
        """Refuse to supersede without a reason."""
        if self.supersede is not None and not self.supersede.strip():
            raise AuditError(say("--supersede needs a reason, which the casebook keeps."))


class Given(NamedTuple):
    """A file that is to be recorded."""

    source: LogFile
    terms: Terms
    audit: FileAudit | None
    """The file on its own. One that the book holds has not been read."""
    recorded_as: Entry | None = None


class Examined(NamedTuple):
    """These logs are ready to be recorded."""

    given: list[Given]
    skipped: dict[str, Phrase]
    settings: Settings

    @property
    def files(self) -> list[FileAudit]:
        """The audits of the files that had to be read."""
        return [each.audit for each in self.given if each.audit]


def examine(
    found: FoundLogs, settings: Settings, delivery: Delivery, progress: Progress, stack: ExitStack
) -> Examined:
    """Audit the logs that a casebook lacks. The stack keeps what came through a pipe."""
    delivery.check()
    sources = [_rereadable(each, stack) for each in found.files]
    whole = replace(
        on_day(settings, delivery.day),
        period=Period(day_starts=settings.period.day_starts),
        arrival=0,
    )
    terms, known = Terms.of(whole), dict[LogFile, Entry | None]()
    # A book that is newer or damaged is refused here, before a long audit.
    if is_started(delivery.folder):
        checksums = list(in_threads(_checksum, sources, settings.reading.threads))
        with open_book(delivery.folder, create=True) as book, book.transaction(writing=False):
            for source, sha256 in zip(sources, checksums, strict=True):
                known[source] = None if delivery.supersede else _held_as(book, sha256, terms)
    new = [source for source in sources if not known.get(source)]
    with workers_for(settings, len(new)) as workers:
        files = in_one_currency(FileRun(new, [whole] * len(new), workers, progress).alone())
    if any(file.refusal for file in files):
        raise AuditError(joined([refusals(files), say("Nothing was recorded.")], "\n"))
    audits, given = dict(zip(new, files, strict=True)), []
    for source in sources:
        if entry := known.get(source):
            given.append(Given(source, entry.terms, None, entry))
        elif not audits[source].skipped:
            given.append(Given(source, terms.having_read(audits[source].readings), audits[source]))
    if not given:
        raise AuditError(no_log_found([each.name for each in sources]))
    skipped = {file.file: file.skipped for file in files if file.skipped}
    return Examined(given, found.skipped | skipped, whole)


def _checksum(source: LogFile) -> str:
    # What keeps a file from being opened is reported when it is read.
    with suppress(AuditError), open_bytes(source) as (stream, _):
        stream.seek(0)
        return copy_with_digest(stream, None)
    return ""


def _held_as(book: Book, sha256: str, terms: Terms) -> Entry | None:
    alike = (each for each in entries_of_file(book, sha256) if terms.has_flags_of(each.terms))
    return next((each for each in alike if has_same_rules(book, each, terms)), None)


def has_same_rules(book: Book, entry: Entry, terms: Terms) -> bool:
    """Return whether some terms give all the rounds of an entry the rules that they have."""
    days = days_of(book, [entry])[entry.number]
    return terms.has_rules_of(entry.terms, ((day, table) for day in days for table in days[day]))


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
