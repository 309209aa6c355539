"""The command `bj-audit init` writes the files for a first run."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from auditor.cli.console import Run
from auditor.cli.options import common_options, with_options


@with_options(run=common_options)
def init(
    run: Run, folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path()
) -> None:
    """Write an entry sheet, a rules file and two Windows launchers. Overwrites nothing."""
    from auditor.reports.printer import Printer
    from auditor.reports.starter import write_starter_files

    Printer(sys.stdout, run.language).bullets(write_starter_files(folder, run.language))
