"""Make a casebook anew from the logs, runs and notes in a seal."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.base.errors import AuditError
from auditor.base.phrases import joined, say
from auditor.book.bags import BagReader
from auditor.book.entering import audit_again, enter
from auditor.book.entries import Entry
from auditor.book.file_results import FileResult, add_findings, result_of
from auditor.book.runs import RecordedRun
from auditor.book.seal import path_of_log
from auditor.book.store import Book
from auditor.book.stored_logs import store_log
from auditor.config.settings import CopyMatching
from auditor.results.cases import CaseRecord
from auditor.results.codes import Code
from auditor.results.report import REVIEW_COLUMNS, FindingRecord


def rebuild(
    book: Book,
    bag: BagReader,
    runs: Sequence[RecordedRun],
    entries: Sequence[Entry],
    cases: Sequence[CaseRecord],
) -> None:
    """Repeat the sealed runs in an empty book, and add the sealed notes."""
    try:
        for run in runs:
            new = [
                each.model_copy(update={"replaced_by": None})
                for each in entries
                if each.run == run.number
            ]
            replaced = [each for each in entries if each.replaced_by == run.number]
            enter(book, run, list(zip(new, _audited(book, bag, new), strict=True)), replaced)
        _add_gaps(book, cases)
        _add_notes(book, cases)
    except (sqlite3.IntegrityError, OverflowError) as error:
        raise AuditError(say("The seal's runs or notes contradict each other.")) from error


def _audited(book: Book, bag: BagReader, entries: Sequence[Entry]) -> list[FileResult]:
    if not entries:
        return []
    with TemporaryDirectory(prefix="bj-audit-") as scratch:
        sources = []
        for position, entry in enumerate(entries):
            with Path(scratch, str(position)).open("wb") as file:
                bag.copy(path_of_log(entry), file)
            sources.append(entry.source_at(Path(file.name)))
            store_log(book.folder, sources[-1], entry.sha256)
        files = audit_again(sources, [each.terms.settings(CopyMatching()) for each in entries])
    return list(map(result_of, files))


def _add_gaps(book: Book, cases: Sequence[CaseRecord]) -> None:
    """Take over the gaps in round numbers, which may rest on logs of other periods."""
    ((run, entry),) = book.rows("SELECT max(run), max(number) FROM entries")
    for case in cases:
        if case.code == Code.ROUND_GAP:
            own = case.model_dump(
                mode="json", include=FindingRecord.model_fields.keys() - {*REVIEW_COLUMNS}
            )
            # A gap has no sum, so none can be brought into the report in this way.
            own |= {"message": joined([case.message]).json, "difference": None, "hands": []}
            own = {name: value for name, value in own.items() if value is not None}
            add_findings(book, run, entry, {(case.day, case.id): own})


def _add_notes(book: Book, cases: Sequence[CaseRecord]) -> None:
    found = {tuple(row) for row in book.rows("SELECT day, id FROM findings")}
    notes = (
        note.model_dump() | {"day": case.day}
        for case in cases
        if (case.day, case.id) in found
        for note in case.notes
        if note.id == case.id
    )
    book.insert("notes", notes)
