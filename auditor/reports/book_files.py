"""Write the reports on a casebook into files, and never over a log or something that was typed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from auditor.base.errors import AuditError
from auditor.base.phrases import Language
from auditor.logs.files.own_reports import is_workbook_of_a_casebook
from auditor.notebook.review_files import NoteRow, read_entries
from auditor.reports import case_list, period_page, period_tables
from auditor.reports.files import check_target, explained, write_whole
from auditor.reports.replacing import has_comments, holds_a_table, holds_more, refuse_to_lose
from auditor.reports.summary_sheet import differs_from_its_seal, first_sheet_of
from auditor.results.period import PeriodReport

Writers = Mapping[str, Callable[[], bytes]]
"""For each ending, this function returns the content of a file."""


def write_book_files(
    paths: Sequence[Path], writers: Writers, is_kept: Callable[[NoteRow], bool]
) -> None:
    """Write a file for each path. `is_kept` says whether the casebook holds a row's note."""
    for path in paths:
        check_target(path, [], endings=list(writers))
        with explained(path):
            _refuse_to_lose(path, is_kept)
    for path in paths:
        write_whole(path, writers[path.suffix.lower()]())


def _refuse_to_lose(path: Path, is_kept: Callable[[NoteRow], bool]) -> None:
    if not path.is_file() or not holds_a_table(path):
        return
    if not is_workbook_of_a_casebook(path) or has_comments(path):
        raise AuditError(holds_more(path))
    _, rows, columns = read_entries(str(path))
    was_typed_on = rows is None and differs_from_its_seal(path, first_sheet_of(path))
    if was_typed_on or columns > len(case_list.COLUMNS):
        raise AuditError(holds_more(path))
    refuse_to_lose(path, [row for row in rows or () if not is_kept(row)])


def period_writers(report: PeriodReport, language: Language) -> Writers:
    """Return the ways to write the report on a period."""
    return {
        ".html": partial(period_page.as_html, report, language),
        ".xlsx": partial(period_tables.as_workbook, report, language),
        ".json": partial(period_page.as_json, report),
    }
