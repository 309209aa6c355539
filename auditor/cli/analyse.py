"""The command `bj-audit analyse` asks whether the game was fair."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.cli.book import BookFormat, FormatOption
from auditor.cli.console import HAS_FINDINGS, Run, progress_bar, reader_may_leave
from auditor.cli.options import ON_PRIVACY, audit_options
from auditor.config.options import Options


@audit_options(
    "rules", "first_day", "last_day", "day_starts", "staff_statistics", "jobs", *ON_PRIVACY
)
def analyse(
    options: Options,
    run: Run,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="Logs, folders or wildcards.")
    ] = None,
    book: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="With no path, analyse this casebook.")
    ] = None,
    format: FormatOption = BookFormat.TEXT,
    report: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a .html, .xlsx or .json. Repeatable."),
    ] = None,
    require_coverage: Annotated[
        bool,
        typer.Option(
            "--require-coverage", help="Exit with 1 if a situation of the rules never occurred."
        ),
    ] = False,
) -> None:
    """Was the game fair? Exit code 0: no lead. 1: leads. 2: could not analyse."""
    from auditor.analysis.run import analyse_logs
    from auditor.book.analysis import analyse_days
    from auditor.reports import analysis_page, files

    settings = options.settings(run.language, run.config)
    for path in report or ():
        files.check_target(path, [options.rules, *(paths or ())], (".html", ".xlsx", ".json"))
    if paths:
        with progress_bar(run.language.word(say("Auditing"))) as progress:
            analysis = analyse_logs(paths, settings, progress)
    elif book:
        analysis = analyse_days(book, settings)
    else:
        raise AuditError(say("Name a log or a casebook, as in: bj-audit analyse shift.csv"))
    files.write_book_reports(
        report or [], analysis_page.writers(analysis, run.language), lambda _: False
    )
    with reader_may_leave():
        if format is BookFormat.JSON:
            sys.stdout.buffer.write(analysis_page.as_json(analysis))
        else:
            analysis_page.show(analysis, sys.stdout, run.language)
    for path in report or ():
        run.note(say("Wrote {file}.", file=path))
    if lacks_coverage := require_coverage and analysis.never_occurred:
        run.note(
            say(
                "Situations that never occurred: {names}.",
                names=", ".join(n.situation for n in analysis.never_occurred),
            )
        )
    raise typer.Exit(HAS_FINDINGS if analysis.leads or lacks_coverage else 0)
