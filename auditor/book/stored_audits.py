"""Audit a casebook's stored logs again, each under the terms with which it was recorded."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.book.entries import Entry, entries_numbered
from auditor.book.neighbours import first_names, sharing_with
from auditor.book.registers import matching_for, register_stored
from auditor.book.store import Book
from auditor.book.stored_logs import unpack_log
from auditor.config.settings import Period, Settings
from auditor.logs.files.sources import LogFile
from auditor.pipeline.file import FileAudit, refusals
from auditor.pipeline.run import audit_files


def audit_stored(
    book: Book,
    numbers: Iterable[int],
    days: tuple[date, date] | tuple[None, None] = (None, None),
    **changes: Any,
) -> tuple[list[Entry], list[FileAudit]]:
    """Audit stored files beside those that share their rounds, perhaps on some days only."""
    wanted = set(numbers)
    wanted = wanted.union(*(sharing_with(book, number) for number in wanted))
    entries = entries_numbered(book, wanted)
    registers = {number: register_stored(book, number) for number in wanted}
    matching, renamed = matching_for(registers.values()), first_names(entries, registers)
    settings = [
        replace(
            each.terms.settings(
                matching._replace(arrival=each.arrival, renamed=renamed[each.number])
            ),
            period=Period(days[0], days[1], each.terms.day_starts),
            **changes,
        )
        for each in entries
    ]
    with TemporaryDirectory(prefix="bj-audit-") as scratch:
        sources = [unpack_log(book.folder, each, Path(scratch)) for each in entries]
        return entries, audit_again(sources, settings)


def audit_again(sources: Sequence[LogFile], settings: Sequence[Settings]) -> list[FileAudit]:
    """Audit the copies of recorded files, each under its own settings."""
    files = audit_files(sources, settings, lambda _: None)
    if any(file.refusal for file in files):
        raise AuditError(say("A stored log cannot be audited again.\n{why}", why=refusals(files)))
    return files
