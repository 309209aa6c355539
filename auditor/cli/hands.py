"""The command `bj-audit hands` prints the hands of a log as they were read."""

import sys
from typing import Annotated

import typer

from auditor.base.phrases import joined
from auditor.cli.console import Run, reader_may_leave
from auditor.cli.options import common_options, privacy_options, reading_options, with_options
from auditor.config.privacy import Aliases
from auditor.config.settings import Settings
from auditor.logs.options import ReadOptions


@with_options(reading=reading_options, aliases=privacy_options, run=common_options)
def hands(
    paths: Annotated[list[str], typer.Argument(metavar="LOG...")],
    reading: ReadOptions,
    aliases: Aliases,
    run: Run,
    rules: Annotated[
        str,
        typer.Option(metavar="PRESET|FILE", help="Says which side bets and shared seats to read."),
    ] = "european",
) -> None:
    """Print the hands as they were read, as a plain hand log in CSV. Audits nothing."""
    from auditor.config.rulebook import load_rulebook
    from auditor.reports import hand_log

    rulebook = load_rulebook(rules, zone=reading.timezone)
    settings = Settings(rulebook, reading, aliases=aliases, language=run.language)
    log = hand_log.restate(paths, settings)
    with reader_may_leave():
        hand_log.show(log.rows, sys.stdout.buffer)
    for note in dict.fromkeys(map(run.language.word, log.notes)):
        run.note(joined([note]))
    if log.refusals:
        run.give_up(joined(log.refusals, "\n"))
