"""Analyse the stored logs of some gaming days, each under its own rules."""

from pathlib import Path

from auditor.analysis.run import analyse
from auditor.audit.result import add_up
from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.book.audit_days import AuditedDays
from auditor.book.recorded_logs import all_days_of, logs_between, without_folders
from auditor.book.store import open_to_read
from auditor.config.settings import Settings
from auditor.notebook.review_files import Reviews
from auditor.results.analysis import AnalysisReport


def analyse_days(folder: Path, settings: Settings) -> AnalysisReport:
    """Return the analysis of the settings' period."""
    period = settings.period
    with open_to_read(folder) as book:
        logs = [each for each in logs_between(book, *period.bounds) if not each.replaced_by]
        if not logs:
            raise AuditError(
                say("The casebook has no log for these days.").with_flag("Check --from and --to.")
            )
        days = set(filter(period.includes, all_days_of(book, logs)))
        audited = AuditedDays(
            book,
            days,
            {},
            period=period,
            aliases=settings.aliases,
            list_bets=True,
            for_analysis=True,
        )
    files = [audited.files.get(each.number) or audited.alone.get(each.number) for each in logs]
    rules = {each.sha256: without_folders(each.settings.rules_name) for each in logs}
    return analyse(
        add_up(list(filter(None, files)), {}, settings, Reviews([], [])), settings, rules
    )
