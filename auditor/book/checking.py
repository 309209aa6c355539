"""Audit logs, record them in a casebook, and apply the book's notes to the result."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from auditor.base.money import to_decimal
from auditor.base.phrases import Phrase, say
from auditor.book.cases import Case
from auditor.book.examining import Delivery, Examined, examine
from auditor.book.imports import import_notes
from auditor.book.loading import load_cases
from auditor.book.recording import Recorded, record
from auditor.book.store import open_to_read
from auditor.config.settings import Settings
from auditor.pipeline.audit import add_up, logs_in_order
from auditor.pipeline.reviews import Reviews, read_review_files
from auditor.pipeline.run import Progress, audit_files
from auditor.results.audit import Audit
from auditor.results.findings import FINDINGS, with_unique_ids
from auditor.results.report import Note, ReviewFile, ReviewStatus


def check_into_book(
    names: Sequence[str],
    settings: Settings,
    delivery: Delivery,
    reviewed: Sequence[str],
    progress: Progress,
) -> tuple[Audit, list[Phrase]]:
    """Record logs and then the notes in review files. Return the audit, and the refused rows."""
    review_files, rows = read_review_files(reviewed)
    with ExitStack() as stack:
        examined = examine(logs_in_order(names), settings, delivery, progress, stack)
        recorded, refused = record(examined, delivery), list[Phrase]()
        if review_files:
            remarks, refused = import_notes(delivery.folder, rows)
            recorded.remarks.extend(remarks)
        result = with_notes_of_the_book(examined, recorded, settings, delivery.folder, review_files)
    return result, refused


def with_notes_of_the_book(
    examined: Examined,
    recorded: Recorded,
    settings: Settings,
    folder: Path,
    reviews: list[ReviewFile],
) -> Audit:
    """Return the audit of recorded logs under the user's settings, with the book's notes."""
    files = examined.files
    if settings.period.is_limited:
        limited = replace(examined.settings, period=settings.period)
        files = audit_files(examined.sources, [limited] * len(files), lambda _: None)
    with open_to_read(folder) as book:
        cases = load_cases(book, min(recorded.days), max(recorded.days))
    cases = [case for case in cases if case.day in recorded.days and not case.superseded_by]
    tables = (table for file in files for table in file.findings)
    ids = set(with_unique_ids(pa.concat_tables(tables))["id"].to_pylist())
    further = [
        case
        for case in cases
        if (case.day, case.id) in recorded.to_show
        and case.id not in ids
        and settings.period.includes(case.day)
    ]
    last = next(file for file in reversed(files) if file.findings)
    last.findings.append(pa.Table.from_pylist([case.finding for case in further], FINDINGS))
    shown = {case.id: case for case in cases if case.id in ids or case in further}
    notes = [note for case in shown.values() if (note := as_review(case, folder))]
    result = add_up(files, examined.skipped, settings, Reviews(reviews, notes))
    remarks = [
        *result.head.notes,
        *recorded.remarks,
        *filter(None, map(_part_repaid, shown.values())),
    ]
    return replace(result, head=result.head.model_copy(update={"notes": remarks}))


def as_review(case: Case, folder: Path) -> Note | None:
    """Return what an audit's report shows of a case's notes: its verdict, or its last remark."""
    if not case.all_notes:
        return None
    is_closed = not case.status.is_open
    note = (is_closed and case.deciding) or case.all_notes[-1]
    return Note(
        id=case.id,
        file=str(folder),
        line=note.number,
        status=ReviewStatus(case.status) if is_closed else None,
        reason=note.reason,
        reviewer=note.reviewer,
        date=note.date,
    )


def _part_repaid(case: Case) -> Phrase | None:
    if not (case.status.is_open and (purse := case.only_purse) and case.repaid):
        return None
    return say(
        "Of {id}, {repaid} has been put right, and {open} is open. The sums above count it whole.",
        id=case.id,
        repaid=to_decimal(case.repaid[purse]),
        open=to_decimal(case.outstanding[purse]),
    )
