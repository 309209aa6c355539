"""The command `bj-audit hands` prints the hands of a log as they were read."""

import sys
from typing import Annotated

import typer

from auditor.base.phrases import joined
from auditor.cli.console import Run, reader_may_leave
from auditor.cli.options import ON_PRIVACY, audit_options
from auditor.config.options import Options


@audit_options("rules", *ON_PRIVACY)
def hands(
    paths: Annotated[list[str], typer.Argument(metavar="LOG...")], options: Options, run: Run
) -> None:
    """Print the hands as they were read, as a plain hand log in CSV. Audits nothing.

    The rules say which side bets and shared seats to read.
    """
    from auditor.reports import hand_log

    log = hand_log.restate(paths, options.settings(run.language))
    with reader_may_leave():
        hand_log.show(log.rows, sys.stdout.buffer)
    for note in dict.fromkeys(map(run.language.word, log.notes)):
        run.note(joined([note]))
    if log.refusals:
        run.give_up(joined(log.refusals, "\n"))
