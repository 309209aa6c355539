"""Record the files of one run in a casebook, or its stored logs under other rules: all or none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from auditor.audit.file import FileAudit, refusals
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, count, joined, say
from auditor.base.threads import in_threads
from auditor.base.vocabulary import LedgerKind
from auditor.book.audit_days import AuditedDays, audit_stored, days_in, shifted
from auditor.book.cases import CaseKey, load_cases
from auditor.book.ledgers import (
    LedgerUpdate,
    days_changed_by,
    days_in_ledger,
    read_stored,
    update_ledger_cases,
)
from auditor.book.new_files import BookOptions, NewFile, PendingRun, RecordedFile, has_same_rules
from auditor.book.recorded_logs import (
    AuditSettings,
    Days,
    RecordedLog,
    add_log,
    all_days_of,
    days_of,
    days_of_ledgers,
    ledgers_between,
    logs_between,
    logs_numbered,
    logs_of_file,
    logs_that_count,
    runs_by_number,
    update_log,
)
from auditor.book.store import Book, in_use, open_book
from auditor.book.stored_logs import (
    counts_in_full,
    has_summary,
    is_cut_off_from,
    store_log,
    store_rows,
    store_summary,
)
from auditor.book.update_cases import Updated, look_for_gaps, update_cases
from auditor.config.settings import Period, Settings
from auditor.ledgers.reading import Ledger
from auditor.logs.cells.times import day_name
from auditor.logs.files.sources import LogFile
from auditor.notebook.notebook import now, storable
from auditor.reports.wording import some
from auditor.results.casebook import RecordedRun
from auditor.version import VERSION


class Recorded(NamedTuple):
    """What recording some logs has done."""

    files: list[RecordedFile]
    days: set[str]
    audited: AuditedDays | None
    remarks: list[Phrase]
    ledgers: Sequence[RecordedLog] = ()


def record(pending: PendingRun, options: BookOptions) -> Recorded:
    """Record audited logs in a casebook, whole or not at all."""
    days = {each.source: days_in(each.audit) for each in pending.given if each.audit}
    has_the_day = any(str(options.day) in own for own in days.values())
    if options.day and len(days) == len(pending.given) and not (has_the_day or pending.ledgers):
        raise AuditError(
            say(
                "The logs have dates of their own, and no round is of {day}.",
                day=When(str(options.day)),
            ).with_flag("Leave --day out.", asks=["day"])
        )
    with open_book(options.folder, create=True) as book, book.transaction(writing=True):
        run = Recording(book, options.supersede, pending.settings)
        for given in pending.given:
            if isinstance(given, NewFile):
                run.admit(given, days[given.source])
            else:
                run.recognise(given)
        for source, settings, ledger in pending.ledgers:
            store_log(book.folder, source, ledger.sha256 or "")
            run.admit_ledger(source, settings, ledger)
        run.judge()
        # The originals of known files too, which mends a copy that is damaged.
        originals = {each.log.sha256: each.source for each in run.files}
        list(in_threads(lambda n: store_log(book.folder, originals[n], n), originals, threads=2))
        return run.finish()


class Recording:
    """Gathers the files of one run within a transaction, and then judges their days."""

    def __init__(self, book: Book, supersede: str | None, settings: Settings) -> None:
        self._book, self._settings = book, settings
        self._run = RecordedRun(
            number=book.next_number("runs"),
            entered=now(),
            version=VERSION,
            supersede=supersede and storable(supersede),
        )
        self.files: list[RecordedFile] = []
        self._new: list[RecordedLog] = []
        self._alone: dict[int, FileAudit] = {}
        self._updates: list[Updated] = []
        self._remarks: list[Phrase] = []
        self._ledgers: list[RecordedLog] = []
        self._of_ledgers = LedgerUpdate()
        self._refusable: set[int] = set()

    def admit(self, given: NewFile, days: Days) -> None:
        """Add a file, unless it turns out to be recorded already. Refuse another way to read it."""
        book, name, file = self._book, given.source.name, given.audit
        earlier = [
            each for each in logs_of_file(book, file.sha256 or "") if each.run < self._run.number
        ]
        twins = [
            each
            for each in earlier
            if each.settings.day == given.settings.day
            or not all_days_of(book, [each]).isdisjoint(days)
        ]
        others = (each for each in logs_that_count(book, days) if each.sha256 != file.sha256)
        stored = (each for each in others if each.run < self._run.number)
        cut_off = [each for each in stored if is_cut_off_from(given.source, book.folder, each)]
        if self._run.supersede:
            is_up_to_date = not cut_off and any(self._is_up_to_date(each, given) for each in twins)
            if is_up_to_date and twins == earlier:
                return self.recognise(RecordedFile(given.source, twins[0], file))
            # If all is right on the named day, what is corrected can only be the file's other days.
            corrected = twins if twins and not is_up_to_date else earlier
            replaces = [each for each in corrected if _includes(given.settings, each.settings)]
            self._remarks += _on_days_left(name, given.settings, replaces)
            return self.add(given, days, [*replaces, *cut_off], replaces)
        for twin in twins:
            if not given.settings.reads_same_cells_as(twin.settings, file.has_zones):
                raise AuditError(_refusal(name, twin, is_read_otherwise=True))
            if _includes(twin.settings, given.settings) and has_same_rules(
                book, twin, given.settings
            ):
                return self.recognise(RecordedFile(given.source, twin, file))
        self._remarks += _on_other_days(name, [each for each in earlier if each not in twins])
        self._remarks += (_on_cut_off(name, each) for each in cut_off)
        return self.add(given, days, [], twins)

    def _is_up_to_date(self, log: RecordedLog, given: NewFile) -> bool:
        """Return whether this version has judged all of a file under just these settings."""
        settings = log.settings.model_copy(update={"rules_name": given.settings.rules_name})
        is_same_version = runs_by_number(self._book)[log.run].version == VERSION
        return (
            settings == given.settings
            and is_same_version
            and counts_in_full(self._book, log, given.audit)
        )

    def recognise(self, file: RecordedFile) -> None:
        """Take in a file that the book holds, unless another run has replaced it meanwhile."""
        (log,) = logs_numbered(self._book, [file.log.number])
        if log.replaced_by:
            raise AuditError(in_use(self._book.folder))
        self.files.append(file._replace(log=log))

    def add(
        self,
        given: NewFile,
        days: Days,
        replaces: Sequence[RecordedLog],
        twins: Sequence[RecordedLog],
    ) -> None:
        """Add a recorded log. Its rounds count as having come with the first of its `twins`."""
        run = self._run
        checks_gaps = self._settings.check_gaps or any(each.gaps_since for each in replaces)
        log = RecordedLog(
            number=self._book.next_number("entries"),
            run=run.number,
            arrival=min((each.arrival for each in twins), default=run.number),
            supersedes=bool(run.supersede),
            replaces=tuple(each.number for each in replaces),
            name=given.source.name,
            folders=given.source.partition_folders(),
            sha256=given.audit.sha256 or "",
            terms=given.settings,
            gaps_since=run.number if checks_gaps else None,
        )
        add_log(self._book, log, days)
        self.files.append(RecordedFile(given.source, log, given.audit))
        self._new.append(log)
        self._alone[log.number] = given.audit

    def admit_ledger(
        self,
        source: LogFile,
        settings: AuditSettings,
        ledger: Ledger,
        again: RecordedLog | None = None,
    ) -> None:
        """Add a ledger, unless the book holds it. Refuse another way to read or judge it.

        One that is only judged `again` gains no precedence over the others.
        """
        book, run, days = self._book, self._run, days_in_ledger(ledger)
        stored = logs_of_file(book, ledger.sha256 or "", ledger.kind)
        twins = [each for each in stored if run.supersede or each.settings.day == settings.day]
        twins = [again] if again else twins
        if twins and (not run.supersede or any(each.run == run.number for each in twins)):
            twin = twins[0]
            is_read_alike = settings.has_flags_of(twin.settings)
            # No rule bears on a wallet.
            ruled = days if ledger.kind is LedgerKind.COUNTS else {}
            places = [(day, table) for day, tables in ruled.items() for table in tables]
            if not (is_read_alike and settings.has_rules_of(twin.settings, places)):
                raise AuditError(_refusal(source.name, twin, not is_read_alike))
            return self._ledgers.append(twin)
        log = RecordedLog(
            number=book.next_number("entries"),
            run=run.number,
            arrival=min((each.arrival for each in twins), default=run.number),
            supersedes=again.supersedes if again else bool(run.supersede),
            replaces=tuple(each.number for each in twins),
            name=source.name,
            folders=source.partition_folders(),
            sha256=ledger.sha256 or "",
            terms=settings,
        )
        add_log(book, log, days)
        if not again:
            self._refusable.add(log.number)
            self._remarks += ledger.ignored_in_words(self._settings.aliases)
        return self._ledgers.append(log)

    def judge(self) -> None:
        """Bring the cases of the files' days up to date, or refuse a file that does not fit in."""
        book, run = self._book, self._run
        known = [each.log for each in self.files if each.log.run < run.number]
        days_of_known = days_of(book, known)
        for log in self._new if known else ():
            days = all_days_of(book, [log])
            beside = (n for n, own in days_of_known.items() if not days.isdisjoint(own))
            update_log(book, log.number, came_with=sorted(beside))
        if self._new:
            self._updates.append(update_cases(book, run.number, self._new, self._alone))
            self._remarks += _on_copies(self._updates[0].audited, self._new)
            self._remarks += _on_refused(book, self._updates[0].audited)
        for log in self._new:
            file = self._alone[log.number]
            _refuse_another_currency(book, file)
            update_log(book, log.number, **store_rows(book.folder, file))
            if not self._settings.aliases:
                store_summary(book, log, file)
        self._hold_against_ledgers(self._updates[0].audited.days if self._new else set())
        unasked = [each.log for each in self.files if not each.log.gaps_since]
        if self._settings.check_gaps and unasked:
            self._updates.append(look_for_gaps(book, run.number, unasked, self._alone))
        for log in logs_numbered(book, (each.log.number for each in self.files if not each.audit)):
            if not has_summary(book, log) and not (file := audit_stored(book.folder, log)).refusal:
                store_summary(book, log, file)

    def _hold_against_ledgers(self, days: set[str]) -> None:
        """A new wallet that hardly matches is refused. A stored one must not keep a log out."""
        book, run = self._book, self._run
        new = [each for each in self._ledgers if each.run == run.number]
        self._of_ledgers = update_ledger_cases(book, run.number, days | days_changed_by(book, new))
        for number, error in self._of_ledgers.left_out.items():
            why = error.under(self._settings.aliases)
            if number in self._refusable:
                raise AuditError(joined([why, say("Nothing was recorded.")], "\n"))
            left_out = say("It was left out.").with_flag('Give it again with --supersede "REASON".')
            self._remarks.insert(0, joined([why, left_out]))
        self._remarks += self._of_ledgers.remarks

    def finish(self) -> Recorded:
        """Note the run, if it has changed anything, and say what it has done."""
        book = self._book
        opened = sum(len(each.opened) for each in self._updates) + len(self._of_ledgers.opened)
        superseded = self._of_ledgers.superseded.union(*(each.superseded for each in self._updates))
        new = [*self._new, *(each for each in self._ledgers if each.run == self._run.number)]
        if new or opened or superseded:
            book.insert("runs", [self._run.model_dump()])
        arrived = [each for each in new if each.arrival == each.run]
        ledgers = sum(bool(each.settings.ledger) for each in arrived)
        parts = [count(len(arrived) - ledgers, "{n} new log", "{n} new logs")]
        parts += [count(ledgers, "{n} new ledger", "{n} new ledgers")] if ledgers else []
        summary = say(
            "Recorded in the casebook {folder}: {logs}, {cases}.",
            folder=book.folder,
            logs=joined(parts, ", "),
            cases=count(opened, "{n} new case", "{n} new cases"),
        )
        remarks = [summary, *_on_repaid_in_vain(book, superseded)]
        known = [each.source.name for each in self.files if each.log.run < self._run.number]
        if known := known + [each.name for each in self._ledgers if each not in new]:
            remarks.append(
                count(
                    len(known),
                    "{file} is in the casebook already, and counts once.",
                    "{n} files are in the casebook already, and count once: {file}.",
                    file=some(known, 3),
                )
            )
        remarks += self._remarks
        if superseded:
            remarks.append(
                say("Earlier findings that are now superseded: {n}.", n=len(superseded)).with_flag(
                    "`bj-audit book cases --all` lists them with their notes."
                )
            )
        now_stored = {n.number: n for n in logs_numbered(book, (n.log.number for n in self.files))}
        files = [each._replace(log=now_stored[each.log.number]) for each in self.files]
        audited = self._updates[0].audited if self._updates else None
        days = all_days_of(book, now_stored.values()) | days_of_ledgers(book, self._ledgers)
        if not files:
            # Ledgers that come alone are reported with the logs that they were held against.
            if not logs_that_count(book, days):
                days |= {shifted(day, -1) for day in days}  # They may hold only late credits.
            files = [RecordedFile(n.source_at(Path()), n) for n in logs_that_count(book, days)]
        return Recorded(files, days, audited, remarks, self._ledgers)


def _includes(one: AuditSettings, other: AuditSettings) -> bool:
    """Return whether one reading of a file takes in all the sheets of another."""
    return {each.sheet for each in other.read_as} <= {each.sheet for each in one.read_as}


def _on_copies(audited: AuditedDays, new: Sequence[RecordedLog]) -> Iterator[Phrase]:
    """Say which rounds of new files count elsewhere. Refuse other settings for stored ones."""
    plan, logs = audited.plan, {each.number: each for each in audited.logs}
    copied = np.flatnonzero(plan.is_copied)
    own, holders = audited.log_of_round[copied], audited.log_of_round[plan.first[copied]]
    for log in new:
        held = 0
        for holder in map(logs.__getitem__, np.unique(holders[own == log.number]).tolist()):
            rounds = plan.first[copied[(own == log.number) & (holders == holder.number)]]
            if holder.run < log.run:
                held += len(rounds)
                places = plan.rounds.index.select(["day", "table"]).take(rounds).to_pydict()
                first_day = min(audited.days_of[holder.number])
                pairs = {
                    (day_name(day) or first_day, table or "")
                    for day, table in set(zip(*places.values(), strict=True))
                }
                have_zones = all(audited.alone[n.number].has_zones for n in (log, holder))
                is_read_otherwise = not log.settings.reads_like(holder.settings, have_zones)
                if is_read_otherwise or not log.settings.has_rules_of(holder.settings, pairs):
                    raise AuditError(_refusal(log.name, holder, is_read_otherwise))
        if held:
            yield say(
                "Rounds of {file} that the casebook held already, and that count once: {n}.",
                file=log.name,
                n=held,
            )
        elif (holders[own == log.number] != log.number).any():
            yield say(
                "{file} repeats rounds of another log of this run, which count once.",
                file=log.name,
            )


def _refusal(name: str, earlier: RecordedLog, is_read_otherwise: bool) -> Phrase:
    how = (
        say("read with another mapping or other flags")
        if is_read_otherwise
        else say("under other rules ({rules})", rules=earlier.settings.rules_name)
    )
    return say(
        "{file}: the casebook holds rounds of this log already, from {other}, {how}. Nothing was "
        "recorded.",
        file=name,
        other=earlier.name,
        how=how,
    ).with_flag(
        'Check it in the same way, or correct the book with --supersede "REASON".',
        asks=["supersede"],
    )


def _refuse_another_currency(book: Book, file: FileAudit) -> None:
    query = "SELECT DISTINCT currency FROM entries WHERE currency NOT NULL AND replaced_by IS NULL"
    stored = {currency for (currency,) in book.rows(query)}
    if stored and file.implied_currencies - stored:
        raise AuditError(
            say(
                "{file} shows its sums in {currency}, and the casebook's logs show {stored}. These "
                "cannot be added together. Give the log a column currency, or its own casebook.",
                file=file.file,
                currency=", ".join(sorted(file.implied_currencies)),
                stored=", ".join(sorted(stored)),
            )
        )


def _on_refused(book: Book, audited: AuditedDays) -> Iterator[Phrase]:
    for log in logs_numbered(book, audited.refused):
        if not audited.days.isdisjoint(audited.days_of[log.number]):
            yield say(
                "The stored {file} cannot be audited again, so its cases stay as they are, and a "
                "copy of its rounds would count twice. {why}",
                file=log.name,
                why=audited.refused[log.number],
            )


def _on_other_days(name: str, logs: Sequence[RecordedLog]) -> Iterator[Phrase]:
    if days := [When(str(each.settings.day)) for each in logs if each.settings.day]:
        yield say(
            "{file} is in the casebook for {days} too, and counts on each of its days.",
            file=name,
            days=joined(days, ", "),
        )


def _on_days_left(
    name: str, settings: AuditSettings, replaced: Sequence[RecordedLog]
) -> Iterator[Phrase]:
    if days := {each.settings.day for each in replaced} - {settings.day, None}:
        yield say(
            "{file} no longer counts for {days}.",
            file=name,
            days=joined((When(day) for day in sorted(map(str, days))), ", "),
        )


def _on_repaid_in_vain(book: Book, superseded: set[CaseKey]) -> Iterator[Phrase]:
    """A credit that comes after the cage has paid it, for one, leaves the player paid twice."""
    cases = load_cases(book, min(superseded)[0], max(superseded)[0]) if superseded else []
    gone = (each for each in cases if (each.day, each.id) in superseded)
    if ids := [each.id for each in gone if each.repaid - each.passed_on]:
        yield say(
            "Money was put right on cases that are now gone, and may have to be claimed back: "
            "{ids}.",
            ids=some(ids, 8),
        )


def _on_cut_off(name: str, stored: RecordedLog) -> Phrase:
    return say(
        "The stored {other} is the beginning of {file}, and ends in the middle of a line.",
        file=name,
        other=stored.name,
    ).with_flag('If it was cut off, replace it: check {file} again with --supersede "REASON".')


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
        for log in ledgers_between(book, *settings.period.bounds):
            if not log.replaced_by:
                anew = log.model_copy(
                    update={"settings": _with_rules_of(given, log.settings, options)}
                )
                run.admit_ledger(log.source_at(Path()), anew.settings, read_stored(book, anew), log)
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
    return _with_rules_of(given, log.settings, options)


def _with_rules_of(
    given: AuditSettings, stored: AuditSettings, options: BookOptions
) -> AuditSettings:
    changed = {"rules", "rules_name", "rules_format", "tzdata"}
    changed |= {"timezone"} if given.timezone else set()
    changed |= {"day_starts"} if options.day_starts is not None else set()
    return stored.model_copy(update=given.model_dump(include=changed))


def _refuse_what_reaches_beyond(
    book: Book, log: RecordedLog, settings: AuditSettings, period: Period
) -> None:
    """A log has one set of rules, which must stay the same for its days outside the period."""
    for day, tables in days_of(book, [log])[log.number].items():
        places = ((day, table) for table in tables)
        if not (period.includes(day) or settings.has_rules_of(log.settings, places)):
            raise AuditError(
                say(
                    "The stored {file} also holds {day}, whose rules would change too. Widen the "
                    "period, or make the new rules a dated change.",
                    file=log.name,
                    day=When(day),
                )
            )
