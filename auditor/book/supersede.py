"""Judge the stored logs of some gaming days again, under other rules or on another clock."""

from pathlib import Path

from auditor.audit.file import refusals
from auditor.base.errors import AuditError
from auditor.base.phrases import When, joined, say
from auditor.book.audit_days import audit_stored, days_in
from auditor.book.audit_settings import AuditSettings
from auditor.book.new_files import BookOptions, NewFile
from auditor.book.record import Recorded, Recording
from auditor.book.recorded_logs import RecordedLog, days_of, logs_between
from auditor.book.store import Book, open_book
from auditor.config.settings import Period, Settings


def supersede_days(settings: Settings, options: BookOptions) -> Recorded:
    """Record the logs of the settings' period anew, from the rows that the casebook has kept."""
    options.check()
    given = AuditSettings.of(settings)
    with open_book(options.folder) as book, book.transaction(writing=True):
        stored = [n for n in logs_between(book, *settings.period.bounds) if not n.replaced_by]
        if not stored:
            raise AuditError(
                say("The casebook has no log for these days.").with_flag("Check --from and --to.")
            )
        run = Recording(book, options.supersede, settings)
        for log in stored:
            anew = log.model_copy(update={"settings": _settings_for(log, given, options)})
            _refuse_what_reaches_beyond(book, log, anew.settings, settings.period)
            # The rules say which columns are side bets, so other side bets need the original.
            if anew.settings.rulebook.side_bet_titles() != log.settings.rulebook.side_bet_titles():
                anew = anew.model_copy(update={"rows": ()})
            checks_gaps = settings.check_gaps or bool(log.gaps_since)
            file = audit_stored(book.folder, anew, check_gaps=checks_gaps, **settings.report_needs)
            if file.refusal:
                raise AuditError(joined([refusals([file]), say("Nothing was recorded.")], "\n"))
            run.add(
                NewFile(log.source_at(Path()), anew.settings, file), days_in(file), [log], [log]
            )
        run.judge()
        return run.finish()


def _settings_for(log: RecordedLog, given: AuditSettings, options: BookOptions) -> AuditSettings:
    """Return a log's settings with the given rules, and with the given clock if one was named."""
    detected = {
        name: {getattr(each, name) for each in log.settings.read_as} - {None}
        for name in ("payout", "decimal", "date_order")
    }
    for name, stored in (detected | {"mapping": {log.settings.mapping}}).items():
        if stored and getattr(given, name) not in {None, *stored}:
            raise AuditError(
                say(
                    "The stored {file} was read with another {flag}. To read it otherwise, name "
                    "the log itself.",
                    file=log.name,
                    flag="--" + name.replace("_", "-"),
                )
            )
    changed = {"rules", "rules_name", "rules_format", "tzdata"}
    changed |= {"timezone"} if given.timezone else set()
    changed |= {"day_starts"} if options.day_starts is not None else set()
    return log.settings.model_copy(update=given.model_dump(include=changed))


def _refuse_what_reaches_beyond(
    book: Book, log: RecordedLog, settings: AuditSettings, period: Period
) -> None:
    """A log has one set of rules, which must stay the same for its days outside the period."""
    for day, tables in days_of(book, [log])[log.number].items():
        places = ((day, table) for table in tables)
        if not (period.includes(day) or settings.has_rules_of(log.settings, places)):
            raise AuditError(
                say(
                    "The stored {file} also holds {day}, whose rules would change too. Widen "
                    "--from and --to, or date the new rules with [[changes]].",
                    file=log.name,
                    day=When(day),
                )
            )
