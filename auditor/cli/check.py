"""The command `bj-audit check` audits logs."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from auditor.base.errors import AuditError, said_once
from auditor.base.phrases import joined, say
from auditor.cli.console import HAS_FINDINGS, Run, progress_bar, reader_may_leave
from auditor.cli.options import OpenOption, audit_options
from auditor.config.options import Options
from auditor.config.settings import read_day

if TYPE_CHECKING:
    from auditor.results.audit import Audit


class Format(StrEnum):
    """The formats that can go to standard output."""

    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    JUNIT = "junit"
    GITHUB = "github"


_MODULES = {Format.JSON: "json_report", Format.CSV: "csv_report"}


@audit_options(*Options.__annotations__)
def check(
    options: Options,
    run: Run,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Logs, folders or wildcards; - is standard input."),
    ] = None,
    format: Annotated[Format, typer.Option(help="What goes to standard output.")] = Format.TEXT,
    report: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A .html, .xlsx, .csv, .json, .xml or .parquet. Repeatable."
        ),
    ] = None,
    open: OpenOption = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every finding, and how each file was read.")
    ] = False,
    reviewed: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A filled-in report, or a folder of them. Repeatable."),
    ] = None,
    book: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Record the logs in this casebook.")
    ] = None,
    day: Annotated[
        str | None,
        typer.Option("--day", metavar="DAY", help="The gaming day of a log with no dates."),
    ] = None,
    supersede: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Audit recorded rounds again, under these rules."),
    ] = None,
) -> None:
    """Audit logs. Exit code 0: passed. 1: findings. 2: could not audit."""
    from auditor.ledgers.run import audit_with_ledgers, ledgers_in
    from auditor.notebook.review_files import read_review_files
    from auditor.reports import files
    from auditor.reports.presenting import present

    if not book and (day or supersede is not None):
        raise AuditError(say("--day and --supersede are for a casebook. Add --book FOLDER."))
    ledgers = ledgers_in(options)
    has_files = paths or (book and ledgers)
    if not has_files and supersede is not None and not (options.first_day and options.last_day):
        raise AuditError(say("Name the logs to supersede, or their days with --from and --to."))
    if not has_files and supersede is None:
        _only_import(run, book, reviewed or [])
    paths = paths or []
    reports, reviews = report or [], read_review_files([] if book else reviewed or [])
    pages = [path for path in reports if path.suffix.lower() == ".html"]
    if open and not pages:
        raise AuditError(say("--open needs a page to open: add --report FILE.html."))
    settings = replace(
        options.settings(run.language, run.config),
        draw_rounds=bool(pages),
        list_bets=any(path.suffix.lower() == ".parquet" for path in reports),
    )
    inputs = [options.rules, *(_logs_at(paths) if reports and paths else ())]
    inputs += (each.source.path for each in ledgers)
    for path in reports:
        files.check_target(path, inputs)
        if not book:
            files.check_notes_are_passed_back(path, reviews)

    with progress_bar(run.language.word(say("Auditing"))) as progress:
        if book:
            from auditor.book.cases import kept_in
            from auditor.book.check import check_into_book
            from auditor.book.new_files import BookOptions

            hour = options.day_starts if "day_starts" in run.named else None
            book_options = BookOptions(book, read_day(day), supersede, hour)
            result, refused = check_into_book(
                paths, ledgers, settings, book_options, reviewed or [], progress
            )
            result = files.write_reports(present(result, settings), reports, kept_in(book))
        else:
            result, refused = audit_with_ledgers(paths, ledgers, settings, reviews, progress), []
            result = files.write_reports(present(result, settings), reports)
    _show(result, format, everything, reports, run)
    if open:
        run.open_in_browser(pages[0])
    unreadable = said_once((each.file, each.reason) for each in result.head.unreadable_files)
    if faults := [*unreadable, *refused]:
        run.give_up(joined(faults, "\n"))
    raise typer.Exit(0 if result.head.summary.passed else HAS_FINDINGS)


def _show(result: "Audit", format: Format, everything: bool, written: list[Path], run: Run) -> None:
    from auditor.reports import files

    with reader_may_leave():
        if format is Format.TEXT:
            files.report_module("terminal").show(result, sys.stdout, everything)
        else:
            files.report_module(_MODULES.get(format, format)).show(result, sys.stdout.buffer)
    for path in written:
        run.note(say("Wrote {file}.", file=path))
    if format in (Format.JSON, Format.CSV):
        for warning in files.report_module("provenance").changed_logs(result.head):
            run.note(warning)


def _only_import(run: Run, book: Path | None, reviewed: list[str]) -> NoReturn:
    """Take the notes of filled-in reports into a casebook, when no log is named."""
    if not (book and reviewed):
        raise AuditError(say("Name a log to audit, as in: bj-audit check shift.csv"))
    from auditor.book.cases import import_notes
    from auditor.notebook.review_files import read_review_files

    imported = import_notes(book, read_review_files(reviewed)[1])
    for remark in imported.remarks:
        run.note(remark)
    if imported.refused:
        run.give_up(joined(imported.refused, "\n"))
    raise typer.Exit


def _logs_at(paths: list[str]) -> list[str]:
    """Return the logs, which no report may replace.

    Files that are only tried as logs are left out, since one may be an earlier HTML report.
    """
    from auditor.logs.files.discovery import find_logs

    return [file.path for file in find_logs(paths).files if not file.may_be_no_log]
