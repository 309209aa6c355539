"""The command line: arguments in, exit code out.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import io
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from auditor.cli_options import RulesOption, reading_options, with_options
from auditor.errors import AuditError, reason
from auditor.findings import code_named
from auditor.logs.options import ReadOptions
from auditor.phrases import ENGLISH, Phrase, joined, say
from auditor.reports.printer import Printer
from auditor.settings import Check, FailOn, Settings, choose, codes_switched_off, listed
from auditor.version import VERSION

FINDINGS, CANNOT_AUDIT = 1, 2

app = typer.Typer(
    help="Replay blackjack hand histories, and report every draw and settlement error.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
rules_app = typer.Typer(help="Show house rules.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(rules_app, name="rules")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"bj-audit {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
@with_options(reading=reading_options)
def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Logs, folders or wildcards; - is standard input."),
    ],
    reading: ReadOptions,
    rules: RulesOption = "european",
    format: Annotated[Format, typer.Option(help="What goes to standard output.")] = Format.TEXT,
    report: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also write this .json file.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every finding, not only the largest.")
    ] = False,
    select: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Report only this code. Repeatable.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Leave out this code. Repeatable.")
    ] = None,
    fail_on: Annotated[FailOn, typer.Option(help="What gives exit code 1.")] = FailOn.ERROR,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="|".join(Check), help="Stop if this check cannot run. Repeatable."),
    ] = None,
) -> None:
    """Audit logs. Exit code 0: passed. 1: findings. 2: could not audit."""
    from auditor.audit import audit
    from auditor.logs.discovery import find_logs
    from auditor.reports import files, terminal
    from auditor.rulebook import load_rulebook

    settings = Settings(
        rulebook=load_rulebook(rules),
        reading=reading,
        switched_off=codes_switched_off(select, ignore),
        require=frozenset(choose(Check, name, "--require") for name in listed(require)),
        fail_on=fail_on,
    )
    for path in report or []:
        files.check_target(path, [*find_logs(paths).files, rules])
    result = audit(paths, settings)
    for path in report or []:
        files.write_report(result, path)
    if format is Format.TEXT:
        terminal.show(result, sys.stdout, everything)
    else:
        files.writer(".json")(result, sys.stdout.buffer)
    if unreadable := result.head.unreadable_files:
        _give_up(joined((f"{each.file}: {each.reason}" for each in unreadable), "\n"))
    raise typer.Exit(0 if result.head.summary.passed else FINDINGS)


@app.command()
def explain(
    code: Annotated[str | None, typer.Argument(help="A finding code. Without it: all.")] = None,
) -> None:
    """Say what a finding means, with an example."""
    from auditor.reports import manual

    out = Printer(sys.stdout, ENGLISH)
    if code:
        manual.explain_code(out, code_named(code))
    else:
        manual.list_codes(out)


@rules_app.command("list")
def list_rules() -> None:
    """List the presets."""
    from auditor.reports import manual

    manual.list_presets(Printer(sys.stdout, ENGLISH))


@rules_app.command("show")
def show_rules(rules: Annotated[str, typer.Argument(metavar="PRESET|FILE")] = "european") -> None:
    """Print rules in full, as a rules file to edit."""
    from auditor.reports import manual
    from auditor.rulebook import load_rulebook

    sys.stdout.write(manual.rules_file(load_rulebook(rules)))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has no ♠, and a name in a log must not end the run.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bj-audit")
    except AuditError as error:
        _give_up(reason(error))
    except Exception as error:
        if os.environ.get("BJ_AUDIT_DEBUG"):
            raise
        # Python's own exit code would be 1, which a CI job would take for findings.
        _give_up(
            say(
                "The audit broke off ({cause}). If the machine is not out of memory or disk "
                "space, this is a fault in bj-audit: please report it, with what the command "
                "prints when BJ_AUDIT_DEBUG=1 is set.",
                cause=f"{type(error).__name__}: {error}",
            )
        )


def _give_up(why: Phrase) -> None:
    out = Printer(sys.stderr, ENGLISH)
    for line in out.language.word(say("Error: {why}", why=why)).split("\n"):
        out.verbatim(line)
    sys.exit(CANNOT_AUDIT)
