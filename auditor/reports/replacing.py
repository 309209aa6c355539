"""Keep a new report from overwriting a log, a review note or anything else that someone added."""

import re
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import pyarrow.compute as pc

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, count, say
from auditor.logs.files.own_reports import has_further_sheets, is_own_report
from auditor.notebook.review_files import NoteRow, Reviews, read_entries
from auditor.notebook.reviewing import current_ids, note_of
from auditor.reports import grid
from auditor.reports.summary_sheet import was_typed_on
from auditor.results.audit import Audit, LeftOver
from auditor.results.cases import CaseStatus


def check_notes_are_among(path: Path, reviews: Reviews) -> None:
    """Refuse to replace a file that holds a note on an id for which `reviews` has none."""
    passed_back = {row.id for row in reviews.rows}
    refuse_to_lose(path, [entry for entry in _entries(path) if entry.id not in passed_back])


def notes_left_over(path: Path, audit: Audit, is_kept: Callable[[NoteRow], bool]) -> list[LeftOver]:
    """Return the file's notes on findings that the audit lacks. Refuse if any would be lost.

    `is_kept` says whether a casebook holds a row's note, which is then safe anyway.
    """
    entries = [entry for entry in _entries(path) if not is_kept(entry)]
    if not entries:
        return []
    now = current_ids(audit.findings)
    notes = [note_of(entry, now.get(entry.id)) for entry in entries]
    noted = audit.findings.filter(pc.field("id").isin([note.id for note in notes]))
    carried = set(map(_content, grid.rows(noted, audit)))
    ids = set(noted["id"].to_pylist())
    lost, left_over = [], []
    for entry, note in zip(entries, notes, strict=True):
        if _content(note.model_dump()) in carried:
            continue
        # A left-over row is copied unchanged and may name people, so aliases rule that out.
        if note.id in ids or audit.head.pseudonymised:
            lost.append(entry)
        else:
            cells = entry.about().items()
            about = [text for position, text in cells if text and position < len(grid.COLUMNS)]
            left_over.append(LeftOver(note, about))
    refuse_to_lose(path, lost)
    return left_over


def _content(row: Mapping[str, object]) -> tuple[object, ...]:
    status = None if row["status"] == CaseStatus.OPEN else row["status"]
    return status, *(row[key] for key in ("id", *grid.TO_FILL_IN) if key != "status")


def _entries(path: Path) -> list[NoteRow]:
    """Return the notes in a file about to be replaced. Refuse if it holds more than a report."""
    if not path.is_file() or not holds_a_table(path):
        return []
    with suppress(AuditError, KeyError):
        _, entries, columns = read_entries(str(path))
        fits = columns <= grid.COLUMN_COUNTS.get(path.suffix.lower(), 0)
        if entries is not None and fits and not _has_been_added_to(path):
            return entries
    raise AuditError(holds_more(path))


def holds_more(path: Path) -> Phrase:
    """Return why a file that is not just a report is left as it is."""
    return say(
        "{file} exists, and is a log or holds more than a report would. Give the report another "
        "name, or delete the file yourself.",
        file=path,
    )


def holds_a_table(path: Path) -> bool:
    """Return whether a file may be a log, or hold something that staff have typed."""
    with path.open("rb") as file:
        head = file.read(4096)
    is_table = head.startswith(b"PK") or re.search(rb"[,;\t|]", head) is not None
    if path.suffix.lower() == ".parquet":
        return bool(head) and not is_own_report(path)
    if path.suffix.lower() == ".json":
        return is_table and not is_own_report(path)
    return is_table and path.suffix.lower() in grid.COLUMN_COUNTS


def _has_been_added_to(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as package:
        listed = package.read("xl/workbook.xml").decode(errors="ignore")
    return has_further_sheets(listed) or has_comments(path) or was_typed_on(path)


def has_comments(path: Path) -> bool:
    """Return whether a cell of a workbook has a comment."""
    with zipfile.ZipFile(path) as package:
        return any("comments" in part.lower() for part in package.namelist())


def refuse_to_lose(path: Path, entries: list[NoteRow]) -> None:
    """Refuse to replace a file if there are any such rows in it."""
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
