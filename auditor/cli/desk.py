"""The command `bj-audit desk` shows a casebook in the browser."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

from auditor.base.phrases import say
from auditor.cli.console import Run
from auditor.cli.options import (
    BookOption,
    DayStartsOption,
    GapsOption,
    HouseOption,
    RulesOption,
    StaffOption,
    common_options,
    privacy_options,
    reading_options,
    with_options,
)
from auditor.config.privacy import Aliases
from auditor.config.settings import DAY_STARTS, read_period
from auditor.logs.options import ReadOptions


@with_options(reading=reading_options, aliases=privacy_options, run=common_options)
def desk(
    reading: ReadOptions,
    aliases: Aliases,
    run: Run,
    book: BookOption = Path("casebook"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="With 0, a free port is taken.")
    ] = 0,
    open: Annotated[bool, typer.Option(help="Open the desk in a browser.")] = True,
    rules: RulesOption = "european",
    house: HouseOption = None,
    day_starts: DayStartsOption = DAY_STARTS,
    check_gaps: GapsOption = False,
    staff_statistics: StaffOption = True,
) -> None:
    """Work on a casebook in the browser, on this machine alone."""
    from auditor.desk.server import Server
    from auditor.desk.state import Desk

    with TemporaryDirectory(prefix="bj-audit-", ignore_cleanup_errors=True) as scratch:
        state = Desk(
            folder=book,
            rules=rules,
            scratch=Path(scratch),
            reading=reading,
            aliases=aliases,
            day_starts=read_period(None, None, day_starts).day_starts,
            house=house,
            staff_statistics=staff_statistics,
            check_gaps=check_gaps,
            config=run.config,
        )
        server = Server(state, port)
        address = server.address(run.language)
        print(address, flush=True)
        run.note(say("The desk runs while this window is open. Ctrl-C ends it."))
        if open:
            # With some browsers, opening a page returns only when its window is closed.
            Thread(target=run.open_in_browser, args=[address], daemon=True).start()
        server.run()
