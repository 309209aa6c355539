"""Enter the files of a run into a casebook, so that every round counts once.

What the book keeps of a file is the result of auditing it together with the stored files that share
its rounds. So when a file arrives, those files are audited again beside it, and their results are
replaced. A file that shares no round needs no second audit.
"""

from collections.abc import Sequence

from auditor.book.changes import log_changed
from auditor.book.entries import Entry, entries_numbered
from auditor.book.file_results import FileResult, result_of, store_counts
from auditor.book.findings import CaseChanges, Findings, standing_on, store_findings
from auditor.book.neighbours import sharing_with
from auditor.book.registers import register_stored, store_register
from auditor.book.store import Book
from auditor.book.stored_audits import audit_stored
from auditor.book.successions import store_successions
from auditor.results.codes import Code


def enter(
    book: Book, run: int, new: Sequence[tuple[Entry, FileResult]], replaced: Sequence[Entry]
) -> CaseChanges:
    """Record a run's files within a transaction. They must be among the book's stored logs."""
    for entry in replaced:
        book.rows("UPDATE entries SET replaced_by = ? WHERE number = ?", run, entry.number)
        store_counts(book, entry.number, None)
    for entry, found in new:
        book.insert("entries", [entry.as_row()])
        store_register(book, entry.number, found.register)

    results = {entry.number: found for entry, found in new}
    if affected := _affected(book, [entry for entry, _ in new], replaced):
        for entry, file in zip(*audit_stored(book, affected), strict=True):
            if entry.number in affected:
                results[entry.number] = result_of(file)
    findings: dict[int, Findings] = {each.number: {} for each in replaced}
    for entry in entries_numbered(book, results):
        found = results[entry.number]
        store_counts(book, entry.number, found)
        findings[entry.number] = found.findings | log_changed(book, entry, results)
    changes = store_findings(book, run, findings)
    store_successions(book, run, findings, changes)
    return changes


def _affected(book: Book, new: Sequence[Entry], replaced: Sequence[Entry]) -> set[int]:
    """Return the entries whose results depend on a file that has come or gone."""
    affected: set[int] = set()
    for entry in new:
        if others := sharing_with(book, entry.number):
            affected |= {entry.number, *others}
    for entry in replaced:
        affected |= sharing_with(book, entry.number)
        # A log may have been called changed only for lacking the rounds of this one.
        standing = standing_on(book, register_stored(book, entry.number).days)
        affected |= {each.entry for each in standing if each.code == Code.LOG_CHANGED}
    return affected - {entry.number for entry in replaced}
