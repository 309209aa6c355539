"""Enter the files of a run into a casebook, so that every round counts once.

What the book keeps of a file is the result of auditing it together with the stored files that share
its rounds. So when a file arrives, those files are audited again beside it, and their results are
replaced. A file that shares no round needs no second audit.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.book.changes import log_changed
from auditor.book.entries import Entry, entries_numbered
from auditor.book.file_results import (
    CaseChanges,
    CaseKey,
    FileResult,
    result_of,
    store_counts,
    store_findings,
)
from auditor.book.registers import (
    matching_for,
    register_stored,
    registers_on,
    sharing_with,
    store_register,
)
from auditor.book.runs import RecordedRun
from auditor.book.store import Book
from auditor.book.stored_logs import unpack_log
from auditor.config.settings import CopyMatching, Period, Settings
from auditor.logs.files.sources import LogFile
from auditor.pipeline.days import Registered
from auditor.pipeline.file import FileAudit, refusals
from auditor.pipeline.run import audit_files
from auditor.results.codes import Code


def enter(
    book: Book, run: RecordedRun, new: Sequence[tuple[Entry, FileResult]], replaced: Sequence[Entry]
) -> CaseChanges:
    """Record a run within a transaction. Its files must be among the book's stored logs."""
    book.insert("runs", [run.model_dump()])
    for entry in replaced:
        book.rows("UPDATE entries SET replaced_by = ? WHERE number = ?", run.number, entry.number)
        store_counts(book, entry.number, {}, [])
    registers = [found.register for _, found in new]
    affected = sharing_with(
        book, [*registers, *(register_stored(book, each.number) for each in replaced)]
    )
    for entry, found in new:
        book.insert("entries", [entry.as_row()])
        store_register(book, entry.number, found.register)

    results = {entry.number: found for entry, found in new}
    arrivals = {entry.arrival for entry, _ in new}
    if affected or len(arrivals) > 1 or matching_for(registers) != CopyMatching():
        results = _audited_together(book, affected | results.keys())
    findings: dict[int, dict[CaseKey, dict[str, Any]]] = {each.number: {} for each in replaced}
    for number, found in results.items():
        store_counts(book, number, found.daily, found.not_checked)
        findings[number] = dict(found.findings)
    for entry, alone in new:
        findings[entry.number] |= gaps_among(alone)
        findings[entry.number] |= log_changed(
            entry, results[entry.number], _missing(book, entry, results)
        )
    return store_findings(book, run.number, findings)


def gaps_among(found: FileResult) -> dict[CaseKey, dict[str, Any]]:
    """Return the gaps in round numbers, which only a run that was asked to looks for."""
    return {key: each for key, each in found.findings.items() if each["code"] == Code.ROUND_GAP}


def _audited_together(book: Book, numbers: set[int]) -> dict[int, FileResult]:
    entries, files = audit_stored(book, numbers)
    pairs = zip(entries, files, strict=True)
    return {entry.number: result_of(file) for entry, file in pairs if entry.number in numbers}


def audit_stored(
    book: Book,
    numbers: Iterable[int],
    days: tuple[date, date] | tuple[None, None] = (None, None),
    **changes: Any,
) -> tuple[list[Entry], list[FileAudit]]:
    """Audit stored files beside those that share their rounds, perhaps on some days only."""
    registers = {number: register_stored(book, number) for number in numbers}
    for number in sharing_with(book, registers.values()) - registers.keys():
        registers[number] = register_stored(book, number)
    entries, matching = entries_numbered(book, registers), matching_for(registers.values())
    settings = [
        replace(
            each.terms.settings(matching._replace(arrival=each.arrival)),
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


def _missing(
    book: Book, entry: Entry, results: Mapping[int, FileResult]
) -> list[tuple[Entry, Registered]]:
    """Return the rounds that arrived before a file, and that it covers but lacks."""
    own = results[entry.number]
    stored, missing = registers_on(book, own.register.days), []
    for earlier in entries_numbered(book, stored):
        if earlier.arrival < entry.arrival:
            theirs = results.get(earlier.number)
            is_a_copy = theirs is not None and (own.has_copies or theirs.has_copies)
            lacking = own.register.lacking(stored[earlier.number], is_a_copy)
            missing += [(earlier, each) for each in lacking]
    return missing
