"""Assemble the command line, and turn its errors into exit codes.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

import atexit
import io
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from typing import Annotated, TextIO, cast

import typer

from auditor.audit.tuning import tune_interpreter
from auditor.base.errors import AuditError, broke_off, reason
from auditor.cli import (
    analyse,
    book,
    check,
    console,
    desk,
    dropped,
    explain,
    hands,
    init,
    replay,
    rules,
)
from auditor.cli.help import GroupedCommand
from auditor.version import VERSION

app = typer.Typer(
    help="Replay blackjack hand histories, and report every draw and settlement error.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
command: Callable[..., None]
for command in (
    check.check,
    analyse.analyse,
    replay.replay,
    desk.desk,
    hands.hands,
    init.init,
    explain.explain,
):
    app.command(cls=GroupedCommand)(command)
app.command("analyze", cls=GroupedCommand, hidden=True)(analyse.analyse)
app.command(hidden=True, context_settings={"ignore_unknown_options": True})(dropped.dropped)

about_book = typer.Typer(
    help="Follow up the findings in a casebook, report on them, and seal them.",
    callback=book.before_each,
    no_args_is_help=True,
)
for command in (book.cases, book.note, book.report, book.seal, book.verify):
    about_book.command(cls=GroupedCommand)(command)
app.add_typer(about_book, name="book")
about_rules = typer.Typer(
    help="Show house rules and their edge, or infer them from a log.",
    no_args_is_help=True,
)
about_rules.command("list", cls=GroupedCommand)(rules.list_rules)
about_rules.command("show", cls=GroupedCommand)(rules.show_rules)
about_rules.command("edge", cls=GroupedCommand)(rules.show_edges)
about_rules.command("infer", cls=GroupedCommand)(rules.infer_rules)
app.add_typer(about_rules, name="rules")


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


def run_as_process() -> None:
    """Run the `bj-audit` command in a process that does nothing else."""
    code = console.CANNOT_AUDIT

    # Registered first, it runs last. Taking Python apart costs time, and a thread of Arrow's that
    # lets go of a buffer just then would abort the process, with exit code 134.
    @atexit.register
    def leave() -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()
        os._exit(code)

    try:
        main()
    except SystemExit as stop:
        code = int(stop.code or 0)
        raise


def main() -> None:
    """Run the command that `sys.argv` names. It ends with SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows cannot encode ♠, and such text in a log must not end the run.
            stream.reconfigure(errors="backslashreplace")
    tune_interpreter()
    with redirect_stderr(cast("TextIO", console.Expendable(sys.stderr))):
        _run(console.Run())


def _run(run: console.Run) -> None:
    try:
        with console.ended_like_ctrl_c():
            # On Windows, Typer would take shift[1].csv for a pattern, and find shift1.csv.
            app(prog_name="bj-audit", obj=run, windows_expand_args=False)
    except AuditError as error:
        run.give_up(reason(error))
    except Exception as error:
        if os.environ.get("BJ_AUDIT_DEBUG"):
            raise
        # Python's own exit code would be 1, which a CI job would take for findings.
        run.give_up(broke_off(f"{type(error).__name__}: {error}"))
