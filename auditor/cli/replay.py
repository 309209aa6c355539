"""The command `bj-audit replay` shows one round step by step."""

import sys
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.cli.console import HAS_FINDINGS, Run, reader_may_leave
from auditor.cli.options import ON_PRIVACY, OpenOption, audit_options
from auditor.config.options import Options
from auditor.config.settings import Settings, Wanted, read_day
from auditor.results.codes import Severity

if TYPE_CHECKING:
    from auditor.results.audit import Audit, Dispute


@audit_options("rules", "day_starts", "jobs", "wallet", "wallet_mapping", *ON_PRIVACY)
def replay(
    options: Options,
    run: Run,
    log: Annotated[str | None, typer.Argument(metavar="LOG")] = None,
    book: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Show this casebook's notes. With no LOG, search its logs."
        ),
    ] = None,
    day: Annotated[
        str | None,
        typer.Option("--day", metavar="DAY", help="The gaming day to search in the casebook."),
    ] = None,
    round: Annotated[str | None, typer.Option(metavar="R", help="The round's number.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="About when it was dealt, such as 21:04.")
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="T", help="The table's name.")] = None,
    shoe: Annotated[str | None, typer.Option(metavar="S", help="The shoe's number.")] = None,
    seat: Annotated[
        str | None, typer.Option(metavar="S", help="Show only this seat and the dealer.")
    ] = None,
    player: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Find this player's round, and show only his part."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page to print.")
    ] = None,
    open: OpenOption = False,
) -> None:
    """Show one round step by step. Exit code 1 if it has an error."""
    from auditor.reports import files, replay_text

    if report:
        files.check_target(report, [log or "", options.rules], endings=[".html"])
    elif open:
        raise AuditError(say("--open needs a page to open: add --report FILE.html."))
    settings = options.settings(run.language, run.config)
    wanted = Wanted(round, at, table, shoe, seat, player)
    dispute = _find(log, book, read_day(day), options, settings, wanted)
    with reader_may_leave():
        replay_text.show(dispute, sys.stdout)
        # What goes to standard output may be handed to the guest, and the notes are for staff.
        replay_text.show_cases(dispute, sys.stderr if wanted.is_for_guest else sys.stdout)
    if report:
        files.write_whole(report, files.report_module("html").replay_page(dispute))
        run.note(say("Wrote {file}.", file=report))
        if open:
            run.open_in_browser(report)
    has_error = Severity.ERROR in dispute.audit.findings["severity"].to_pylist()
    raise typer.Exit(HAS_FINDINGS if has_error else 0)


def _find(
    log: str | None,
    book: Path | None,
    day: date | None,
    options: Options,
    settings: Settings,
    wanted: Wanted,
) -> "Dispute":
    """Return the wanted round from a log, or else from a casebook, with any cases on it."""
    from auditor.audit.lookup import audit_wanted, check_wanted, find_round
    from auditor.book.lookup import Search, look_up, with_cases
    from auditor.ledgers.disputes import with_transactions
    from auditor.ledgers.run import audit_with_ledgers, ledgers_in
    from auditor.notebook.review_files import Reviews
    from auditor.reports.presenting import present

    if log is None:
        if book is None:
            raise AuditError(say("Name a log, or a casebook with --book."))
        return look_up(book, Search(wanted, day), settings)
    if day:
        raise AuditError(say("--day searches a casebook. Leave it out, or leave out the log."))
    check_wanted(wanted)

    def audit_log(meant: Wanted) -> "Audit":
        asking = replace(settings, wanted=meant)
        return present(
            audit_with_ledgers([log], ledgers_in(options), asking, Reviews([], [])), settings
        )

    # A name that is typed loosely takes a second audit, and standard input can be read only once.
    result = audit_log(wanted) if log == "-" else audit_wanted(audit_log, wanted, settings.aliases)
    dispute = with_transactions(find_round(result, wanted), result.wallets, settings.aliases)
    return with_cases(dispute, book, wanted, settings) if book else dispute
