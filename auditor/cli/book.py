"""The commands under `bj-audit book` work on a casebook."""

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from auditor.audit.tuning import load_arrow_without_pandas
from auditor.base.phrases import say
from auditor.cli.console import HAS_FINDINGS, Run, reader_may_leave
from auditor.cli.options import (
    BookOption,
    HouseOption,
    common_options,
    privacy_options,
    with_options,
)
from auditor.config.options import StaffOption
from auditor.config.privacy import Aliases
from auditor.config.settings import DAY_STARTS, read_day, read_period


class BookFormat(StrEnum):
    """The formats that can go to standard output."""

    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[BookFormat, typer.Option(help="What goes to standard output.")]
_FROM = typer.Option("--from", metavar="DAY", help="The first gaming day.")
_TO = typer.Option("--to", metavar="DAY", help="The last gaming day.")


def before_each() -> None:
    """Prepare the process for any of these commands."""
    load_arrow_without_pandas()


@with_options(aliases=privacy_options, run=common_options)
def cases(
    aliases: Aliases,
    run: Run,
    book: BookOption,
    everything: Annotated[
        bool, typer.Option("--all", help="List every case, closed ones too.")
    ] = False,
    most: Annotated[int, typer.Option(min=1, metavar="N", help="How many to show.")] = 10,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Only this player's.")] = None,
    dealer: Annotated[str | None, typer.Option(metavar="NAME", help="Only this dealer's.")] = None,
    table: Annotated[str | None, typer.Option(metavar="T", help="Only this table's.")] = None,
    first_day: Annotated[str | None, _FROM] = None,
    last_day: Annotated[str | None, _TO] = None,
    format: FormatOption = BookFormat.TEXT,
    report: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a .xlsx to fill in, or a .json."),
    ] = None,
) -> None:
    """Show the largest open cases, or write them all to a file."""
    from auditor.book.cases import CaseFilter, case_records, kept_in, largest_cases, overview
    from auditor.reports import case_list
    from auditor.reports.files import write_book_reports

    found = overview(book, read_period(first_day, last_day, DAY_STARTS), everything)
    found = CaseFilter(player, dealer, table).applied_to(found, aliases)
    is_whole = everything or report or format is BookFormat.JSON
    shown = found.cases if is_whole else largest_cases(found.cases, most)
    records, summary = case_records(shown, run.language, aliases), list(found.summary())
    if len(shown) < len(found.cases):
        summary.insert(0, say("These are the {n} largest. --most N shows more.", n=len(shown)))
    writers = {
        ".xlsx": partial(case_list.as_workbook, records, run.language),
        ".json": partial(case_list.as_json, records),
    }
    write_book_reports(report or [], writers, kept_in(book))
    with reader_may_leave():
        if format is BookFormat.JSON:
            sys.stdout.buffer.write(case_list.as_json(records))
        else:
            case_list.show([] if report else records, sys.stdout, run.language, summary)
    _say_written(run, report)


def _say_written(run: Run, paths: list[Path] | None) -> None:
    for path in paths or ():
        run.note(say("Wrote {file}.", file=path))


@with_options(run=common_options)
def note(
    run: Run,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The cases.")],
    book: BookOption,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What was found out, or done.")],
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Who says so.")],
    status: Annotated[
        str, typer.Option(metavar="S", help="open, in-progress, accepted, corrected or log-error.")
    ] = "",
    amount: Annotated[
        str, typer.Option(metavar="SUM", help="What was put right. [default: all that is open]")
    ] = "",
    receipt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The number of the receipt.")
    ] = None,
    withdraw: Annotated[
        int | None, typer.Option(metavar="N", help="Note N was a mistake, and no longer counts.")
    ] = None,
    day: Annotated[
        str | None, typer.Option("--day", metavar="DAY", help="For an id that several days have.")
    ] = None,
) -> None:
    """Add a note to cases. Without a status, it is a remark."""
    from auditor.book.cases import add_notes, case_records
    from auditor.notebook.notebook import Draft, amount_typed, status_typed
    from auditor.reports import case_list

    verdict, paid = status_typed(status), amount_typed(amount)
    draft = Draft(reason, reviewer, verdict, paid, receipt, withdraws=withdraw)
    on_day = day and str(read_day(day))
    noted, remarks = add_notes(book, [(on_day, id) for id in ids], draft)
    with reader_may_leave():
        case_list.show(case_records(noted, run.language, Aliases()), sys.stdout, run.language)
    for remark in remarks:
        run.note(remark)


@with_options(aliases=privacy_options, run=common_options)
def report(
    aliases: Aliases,
    run: Run,
    book: BookOption,
    first_day: Annotated[str, _FROM],
    last_day: Annotated[str, _TO],
    house: HouseOption = None,
    staff_statistics: StaffOption = True,
    format: FormatOption = BookFormat.TEXT,
    report: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a .html, .xlsx or .json. Repeatable."),
    ] = None,
) -> None:
    """Report on a period: its nights, cases, money and dealers."""
    from auditor.book.cases import kept_in
    from auditor.book.period import period_report, scope_for
    from auditor.book.store import open_to_read
    from auditor.reports import period_page
    from auditor.reports.files import write_book_reports

    scope = scope_for(house, first_day, last_day, staff_statistics)
    with open_to_read(book) as opened:
        result = period_report(opened, scope, run.language, aliases)
    write_book_reports(report or [], period_page.writers(result, run.language), kept_in(book))
    with reader_may_leave():
        if format is BookFormat.JSON:
            sys.stdout.buffer.write(period_page.as_json(result))
        else:
            period_page.show(result, sys.stdout, run.language)
    _say_written(run, report)


@with_options(run=common_options)
def seal(
    run: Run,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    book: BookOption,
    first_day: Annotated[str, _FROM],
    last_day: Annotated[str, _TO],
    house: HouseOption = None,
    staff_statistics: StaffOption = True,
) -> None:
    """Put a period's logs, rules, notes and report into one file, and print its SHA-256."""
    from auditor.book.period import scope_for
    from auditor.book.seal import KEEP_THE_DIGEST, write_seal

    sha256 = write_seal(
        book, scope_for(house, first_day, last_day, staff_statistics), run.language, file
    )
    with reader_may_leave():
        print(f"SHA-256 {sha256}")
    _say_written(run, [file])
    run.note(KEEP_THE_DIGEST)


@with_options(run=common_options)
def verify(
    run: Run,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    digest: Annotated[
        str | None, typer.Option(metavar="HEX", help="The SHA-256 on the signed page.")
    ] = None,
) -> None:
    """Check a seal. Exit code 0: unchanged. 1: altered. 2: no seal."""
    from auditor.base.safe import for_console
    from auditor.book.verify import verify_seal

    verdict = verify_seal(file, digest)
    with reader_may_leave():
        for line in verdict.lines(digest_given=digest is not None):
            print(for_console(run.language.word(line)))
    raise typer.Exit(0 if verdict.is_unchanged else HAS_FINDINGS)
