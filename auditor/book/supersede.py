"""Judge the stored logs of some gaming days again, under other rules or on another clock."""

from pathlib import Path

from auditor.audit.file import refusals
from auditor.base.errors import AuditError
from auditor.base.phrases import When, joined, say
from auditor.book.audit_days import audit_stored, days_in
from auditor.book.audit_settings import Terms
from auditor.book.record import Delivery, Recorded, Recording
from auditor.book.recorded_logs import Entry, days_of, entries_between
from auditor.book.store import Book, open_book
from auditor.config.settings import Settings


def supersede_days(settings: Settings, delivery: Delivery) -> Recorded:
    """Record the logs of the settings' period anew, from the rows that the casebook has kept."""
    delivery.check()
    given = Terms.of(settings)
    with open_book(delivery.folder) as book, book.transaction(writing=True):
        stored = [n for n in entries_between(book, *settings.period.bounds) if not n.replaced_by]
        if not stored:
            raise AuditError(
                say("The casebook has no log for these days.").with_flag("Check --from and --to.")
            )
        run = Recording(book, delivery.supersede, settings)
        for entry in stored:
            anew = entry.model_copy(update={"terms": _terms_for(entry, given, delivery)})
            _refuse_what_reaches_beyond(book, entry, anew.terms, settings)
            # The rules say which columns are side bets, so other side bets need the original.
            if anew.terms.rulebook.side_bet_titles() != entry.terms.rulebook.side_bet_titles():
                anew = anew.model_copy(update={"rows": ()})
            checks_gaps = settings.check_gaps or bool(entry.gaps_since)
            file = audit_stored(book.folder, anew, check_gaps=checks_gaps, **settings.wishes)
            if file.refusal:
                raise AuditError(joined([refusals([file]), say("Nothing was recorded.")], "\n"))
            run.add(entry.source_at(Path()), file, anew.terms, days_in(file), [entry], [entry])
        run.judge()
        return run.finish()


def _terms_for(entry: Entry, given: Terms, delivery: Delivery) -> Terms:
    """Return a file's terms with the given rules, and with the given clock if one was named."""
    detected = {
        name: {getattr(each, name) for each in entry.terms.read_as} - {None}
        for name in ("payout", "decimal", "date_order")
    }
    for name, stored in (detected | {"mapping": {entry.terms.mapping}}).items():
        if stored and getattr(given, name) not in {None, *stored}:
            raise AuditError(
                say(
                    "The stored {file} was read with another {flag}. To read it otherwise, name "
                    "the log itself.",
                    file=entry.name,
                    flag="--" + name.replace("_", "-"),
                )
            )
    changed = {"rules", "rules_name", "rules_format", "tzdata"}
    changed |= {"timezone"} if given.timezone else set()
    changed |= {"day_starts"} if delivery.day_starts is not None else set()
    return entry.terms.model_copy(update=given.model_dump(include=changed))


def _refuse_what_reaches_beyond(book: Book, entry: Entry, terms: Terms, settings: Settings) -> None:
    """A file has one set of terms, so its days outside the period must keep their rules by it."""
    for day, tables in days_of(book, [entry])[entry.number].items():
        places = ((day, table) for table in tables)
        if not (settings.period.includes(day) or terms.has_rules_of(entry.terms, places)):
            raise AuditError(
                say(
                    "The stored {file} also holds {day}, whose rules would change too. Widen "
                    "--from and --to, or date the new rules with [[changes]].",
                    file=entry.name,
                    day=When(day),
                )
            )
