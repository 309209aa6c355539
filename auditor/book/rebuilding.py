"""Make a casebook anew from the logs, runs and notes in a seal."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.phrases import joined, say
from auditor.book.bags import BagReader
from auditor.book.entering import enter
from auditor.book.entries import Entry
from auditor.book.file_results import FileResult, result_of
from auditor.book.findings import CaseKey
from auditor.book.seal import SealedGap, SealedNote, SealedRuns, path_of_log
from auditor.book.store import Book
from auditor.book.stored_audits import audit_again
from auditor.book.stored_logs import store_log
from auditor.config.settings import CopyMatching
from auditor.results.codes import Code

# A gap has no sum, so none can be brought into the report by way of one.
_OF_A_GAP = (
    "id",
    "severity",
    "file",
    "sheet",
    "line",
    "time",
    "gaming_day",
    "table",
    "shoe",
    "round",
)


def rebuild(
    book: Book,
    bag: BagReader,
    sealed: SealedRuns,
    entries: Sequence[Entry],
    cases: Mapping[CaseKey, Mapping[str, Any]],
) -> None:
    """Repeat the sealed runs in an empty book, and add the sealed gaps and notes."""
    try:
        for run in sealed.runs:
            new = [
                each.model_copy(update={"replaced_by": None})
                for each in entries
                if each.run == run.number
            ]
            replaced = [each for each in entries if each.replaced_by == run.number]
            book.insert("runs", [run.model_dump()])
            enter(book, run.number, list(zip(new, _audited(book, bag, new), strict=True)), replaced)
        _add_gaps(book, sealed.gaps, cases)
        _add_notes(book, sealed.notes)
        if book.rows("PRAGMA foreign_key_check"):
            raise sqlite3.IntegrityError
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


def _add_gaps(
    book: Book, gaps: Sequence[SealedGap], cases: Mapping[CaseKey, Mapping[str, Any]]
) -> None:
    """Take over the gaps in round numbers, which may rest on logs of other periods."""
    code = {"code": Code.ROUND_GAP.value}
    for gap in gaps:
        if case := cases.get((gap.day, gap.id)):
            finding = {name: case[name] for name in _OF_A_GAP if case[name] is not None}
            finding |= code | {"message": joined([case["message"]]).json, "hands": []}
            book.insert("findings", [gap.model_dump() | code | {"record": json.dumps(finding)}])


def _add_notes(book: Book, notes: Sequence[SealedNote]) -> None:
    found = {tuple(row) for row in book.rows("SELECT day, id FROM findings")}
    book.insert("notes", (note.model_dump() for note in notes if (note.day, note.id) in found))
