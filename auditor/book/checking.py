"""Audit logs, record them in a casebook, and apply the book's notes to the result."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from auditor.base.phrases import Phrase
from auditor.book.examining import Delivery, Examined, examine
from auditor.book.loading import load_cases
from auditor.book.notes import import_notes
from auditor.book.recording import Recorded, record
from auditor.book.store import open_to_read
from auditor.config.settings import Settings
from auditor.notebook.cases import Case, as_reported
from auditor.notebook.review_files import Reviews, read_review_files
from auditor.pipeline.audit import add_up, logs_in_order
from auditor.pipeline.file import FileAudit
from auditor.pipeline.run import Progress, audit_files
from auditor.results.audit import Audit
from auditor.results.findings import FINDINGS, with_unique_ids
from auditor.results.report import ReviewFile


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
            _, remarks, refused = import_notes(delivery.folder, rows)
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
    days = [day for day, _ in recorded.to_show]
    with open_to_read(folder) as book:
        cases = load_cases(book, min(days), max(days)) if days else []
    shown = [
        case
        for case in cases
        if (case.day, case.id) in recorded.to_show
        and not case.superseded_by
        and settings.period.includes(case.day)
    ]
    _put_in_place_of_findings(shown, files)
    result = add_up(files, examined.skipped, settings, Reviews(reviews, []))
    remarks = [*result.head.notes, *recorded.remarks]
    return replace(result, head=result.head.model_copy(update={"notes": remarks}))


def _put_in_place_of_findings(cases: Sequence[Case], files: Sequence[FileAudit]) -> None:
    """Give audited files the book's cases as their findings.

    A log alone may show other findings than the book does, which knows every copy of its rounds.
    Where the two agree, the report points to the log that was just given.
    """
    by_id: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_id[case.id].append(case)
    audited = [file for file in files if file.findings]
    for file in audited:
        rows = []
        for own in with_unique_ids(pa.concat_tables(file.findings)).to_pylist():
            alike = by_id[own["id"]]
            if same := next((each for each in alike if _agree(each.finding, own)), None):
                alike.remove(same)
                rows.append(as_reported(replace(same, finding=own)))
        file.findings[:] = [pa.Table.from_pylist(rows, FINDINGS)]
    further = [as_reported(case) for case in cases if case in by_id[case.id]]
    audited[-1].findings.append(pa.Table.from_pylist(further, FINDINGS))


def _agree(stored: Mapping[str, Any], own: Mapping[str, Any]) -> bool:
    """Return whether two findings of one id list the same money, as a fuller copy may add bets."""
    stored_sums = [hand["difference"] for hand in stored["hands"]]
    own_sums = [hand["difference"] for hand in own["hands"]]
    return Counter(stored_sums) == Counter(own_sums)
