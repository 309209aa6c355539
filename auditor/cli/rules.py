"""The commands under `bj-audit rules` list, show and infer house rules."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from auditor.cli.console import Run, reader_may_leave
from auditor.cli.options import audit_options, common_options, with_options
from auditor.config.options import Options


@with_options(run=common_options)
def list_rules(run: Run) -> None:
    """List the presets and the built-in side bets."""
    from auditor.reports import manual
    from auditor.reports.printer import Printer

    with reader_may_leave():
        manual.list_presets(Printer(sys.stdout, run.language))


@with_options(run=common_options)
def show_rules(
    run: Run, rules: Annotated[str, typer.Argument(metavar="PRESET|SIDE_BET|FILE")] = "european"
) -> None:
    """Print rules in full, or a built-in side bet, as TOML to copy and change."""
    from auditor.config.rulebook import load_rulebook
    from auditor.game.built_in import SIDE_BETS, side_bet_as_toml
    from auditor.reports.rules_files import rules_file

    if rules in SIDE_BETS and not Path(rules).is_file():
        text = side_bet_as_toml(rules)
    else:
        text = rules_file(load_rulebook(rules), run.language)
    with reader_may_leave():
        sys.stdout.buffer.write(text.encode())


@with_options(run=common_options)
def show_edges(
    run: Run, rules: Annotated[str, typer.Argument(metavar="PRESET|FILE")] = "european"
) -> None:
    """Print the house edge of the main game and each side bet, to hold against their approvals."""
    from auditor.config.rulebook import load_rulebook
    from auditor.reports import manual
    from auditor.reports.printer import Printer

    rulebook = load_rulebook(rules)
    with reader_may_leave():
        manual.list_edges(Printer(sys.stdout, run.language), rulebook)


@audit_options("rules", "day_starts")
def infer_rules(
    paths: Annotated[list[str], typer.Argument(metavar="LOG...")], options: Options, run: Run
) -> None:
    """Print the rules file that best explains a log, with the evidence for each key.

    Where the log cannot decide, --rules holds.
    """
    from auditor.audit.file import sample_of
    from auditor.patterns import inference
    from auditor.reports.rules_files import inferred_rules_file

    settings = options.settings(run.language)
    inferred = inference.infer_rules(*sample_of(paths, settings), settings.rulebook)
    with reader_may_leave():
        sys.stdout.buffer.write(inferred_rules_file(inferred, run.language).encode())
