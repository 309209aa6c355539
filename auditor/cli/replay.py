"""The command `bj-audit replay` shows one round step by step."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.cli.console import HAS_FINDINGS, Run, reader_may_leave
from auditor.cli.options import (
    DayStartsOption,
    OpenOption,
    RulesOption,
    common_options,
    privacy_options,
    reading_options,
    with_options,
)
from auditor.config.privacy import Aliases
from auditor.config.settings import DAY_STARTS, Settings, Wanted, read_period
from auditor.logs.options import ReadOptions
from auditor.results.codes import Severity


@with_options(reading=reading_options, aliases=privacy_options, run=common_options)
def replay(
    log: Annotated[str, typer.Argument(metavar="LOG")],
    reading: ReadOptions,
    aliases: Aliases,
    run: Run,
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
    rules: RulesOption = "european",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page to print.")
    ] = None,
    open: OpenOption = False,
    day_starts: DayStartsOption = DAY_STARTS,
) -> None:
    """Show one round step by step. Exit code 1 if it has an error."""
    from auditor.config.rulebook import load_rulebook
    from auditor.pipeline.audit import audit
    from auditor.pipeline.dispute import check_wanted, find_round
    from auditor.pipeline.reviews import Reviews
    from auditor.reports import files, replay_text
    from auditor.reports.presenting import present

    if report:
        files.check_target(report, [log, rules], endings=[".html"])
    elif open:
        raise AuditError(say("--open needs a page to open: add --report FILE.html."))
    period = read_period(None, None, day_starts)
    settings = Settings(
        load_rulebook(rules, day_starts, reading.timezone),
        reading,
        period=period,
        language=run.language,
        config=run.config,
        aliases=aliases,
    )
    check_wanted(wanted := Wanted(round, at, table, shoe, seat, player))
    result = audit([log], replace(settings, wanted=wanted), Reviews([], []))
    dispute = find_round(present(result, settings), wanted)
    with reader_may_leave():
        replay_text.show(dispute, sys.stdout)
    if report:
        files.write_whole(report, files.report_module("html").replay_page(dispute))
        run.note(say("Wrote {file}.", file=report))
        if open:
            run.open_in_browser(report)
    has_error = Severity.ERROR in dispute.audit.findings["severity"].to_pylist()
    raise typer.Exit(HAS_FINDINGS if has_error else 0)
