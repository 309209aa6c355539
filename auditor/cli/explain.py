"""The command `bj-audit explain` describes the finding codes."""

import sys
from typing import Annotated

import typer

from auditor.cli.console import Run
from auditor.cli.options import common_options, with_options
from auditor.results.codes import code_named


@with_options(run=common_options)
def explain(
    run: Run,
    code: Annotated[str | None, typer.Argument(help="A finding code. Without it: all.")] = None,
) -> None:
    """Say what a finding means, with an example."""
    from auditor.reports import manual
    from auditor.reports.printer import Printer

    out = Printer(sys.stdout, run.language)
    if code:
        manual.explain_code(out, code_named(code))
    else:
        manual.list_codes(out)
