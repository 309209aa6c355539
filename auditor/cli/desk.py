"""The command `bj-audit desk` shows a casebook in the browser."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

from auditor.base.phrases import say
from auditor.cli.console import Run
from auditor.cli.options import ON_PRIVACY, BookOption, HouseOption, audit_options
from auditor.config.options import Options


@audit_options(
    "rules",
    "day_starts",
    "check_gaps",
    "staff_statistics",
    "jobs",
    "wallet_mapping",
    "counts_mapping",
    *ON_PRIVACY,
)
def desk(
    options: Options,
    run: Run,
    book: BookOption = Path("casebook"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="With 0, a free port is taken.")
    ] = 0,
    open: Annotated[bool, typer.Option(help="Open the desk in a browser.")] = True,
    house: HouseOption = None,
) -> None:
    """Work on a casebook in the browser, on this machine alone."""
    from auditor.desk.app import listen
    from auditor.desk.pages import Desk

    with TemporaryDirectory(prefix="bj-audit-", ignore_cleanup_errors=True) as scratch:
        state = Desk(book, options, Path(scratch), house, run.config)
        address, serve = listen(state, port, run.language)
        print(address, flush=True)
        run.note(say("The desk runs while this window is open. Ctrl-C ends it."))
        if open:
            # With some browsers, opening a page returns only when its window is closed.
            Thread(target=run.open_in_browser, args=[address], daemon=True).start()
        serve()
