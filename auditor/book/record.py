"""Record the files of one `check` in a casebook: audit the new ones, then store all or none."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from auditor.audit.file import FileAudit, refusals
from auditor.audit.run import FileRun, Progress, in_one_currency, is_pipe
from auditor.audit.workers import workers_for
from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, count, joined, say
from auditor.base.threads import in_threads
from auditor.book.audit_days import AuditedDays, audit_stored, days_in
from auditor.book.audit_settings import Terms, on_day
from auditor.book.recorded_logs import (
    Days,
    Entry,
    add_entry,
    all_days_of,
    days_of,
    entries_numbered,
    entries_of_file,
    entries_that_count,
    runs_by_number,
    update_entry,
)
from auditor.book.store import Book, in_use, is_started, open_book
from auditor.book.stored_logs import copy_with_digest, is_cut_off_from, store_log, store_rows
from auditor.book.tallies import counts_in_full, has_summary, store_summary
from auditor.book.update_cases import Updated, enter, look_for_gaps
from auditor.config.settings import Period, Settings
from auditor.logs.cells.times import day_name
from auditor.logs.files.discovery import FoundLogs, no_log_found
from auditor.logs.files.sources import STANDARD_INPUT, LogFile, open_bytes
from auditor.notebook.notebook import now, storable
from auditor.results.cases import RecordedRun
from auditor.version import VERSION


class Delivery(NamedTuple):
    """This says into which casebook some logs go, and what is known of them."""

    folder: Path
    day: date | None = None
    """The rounds with no date belong to this gaming day."""
    supersede: str | None = None
    day_starts: int | None = None
    """The hour that was named. Without one, stored days keep theirs when they are superseded."""

    def check(self) -> None:
        """Refuse to supersede without a reason."""
        if self.supersede is not None and not self.supersede.strip():
            raise AuditError(say("--supersede needs a reason, which the casebook keeps."))


class Given(NamedTuple):
    """A file that is to be recorded."""

    source: LogFile
    terms: Terms
    audit: FileAudit | None
    """The file on its own. One that the book holds has not been read."""
    recorded_as: Entry | None = None


class Examined(NamedTuple):
    """These logs are ready to be recorded."""

    given: list[Given]
    skipped: dict[str, Phrase]
    settings: Settings

    @property
    def files(self) -> list[FileAudit]:
        """The audits of the files that had to be read."""
        return [each.audit for each in self.given if each.audit]


def examine(
    found: FoundLogs, settings: Settings, delivery: Delivery, progress: Progress, stack: ExitStack
) -> Examined:
    """Audit the logs that a casebook lacks. The stack keeps what came through a pipe."""
    delivery.check()
    sources = [_rereadable(each, stack) for each in found.files]
    whole = replace(
        on_day(settings, delivery.day),
        period=Period(day_starts=settings.period.day_starts),
        arrival=0,
    )
    terms, known = Terms.of(whole), dict[LogFile, Entry | None]()
    # A book that is newer or damaged is refused here, before a long audit.
    if is_started(delivery.folder):
        checksums = list(in_threads(_checksum, sources, settings.reading.threads))
        with open_book(delivery.folder, create=True) as book, book.transaction(writing=False):
            for source, sha256 in zip(sources, checksums, strict=True):
                known[source] = None if delivery.supersede else _held_as(book, sha256, terms)
    new = [source for source in sources if not known.get(source)]
    with workers_for(settings, len(new)) as workers:
        files = in_one_currency(FileRun(new, [whole] * len(new), workers, progress).alone())
    if any(file.refusal for file in files):
        raise AuditError(joined([refusals(files), say("Nothing was recorded.")], "\n"))
    audits, given = dict(zip(new, files, strict=True)), []
    for source in sources:
        if entry := known.get(source):
            given.append(Given(source, entry.terms, None, entry))
        elif not audits[source].skipped:
            given.append(Given(source, terms.having_read(audits[source].readings), audits[source]))
    if not given:
        raise AuditError(no_log_found([each.name for each in sources]))
    skipped = {file.file: file.skipped for file in files if file.skipped}
    return Examined(given, found.skipped | skipped, whole)


def _checksum(source: LogFile) -> str:
    # What keeps a file from being opened is reported when it is read.
    with suppress(AuditError), open_bytes(source) as (stream, _):
        stream.seek(0)
        return copy_with_digest(stream, None)
    return ""


def _held_as(book: Book, sha256: str, terms: Terms) -> Entry | None:
    alike = (each for each in entries_of_file(book, sha256) if terms.has_flags_of(each.terms))
    return next((each for each in alike if has_same_rules(book, each, terms)), None)


def has_same_rules(book: Book, entry: Entry, terms: Terms) -> bool:
    """Return whether some terms give all the rounds of an entry the rules that they have."""
    days = days_of(book, [entry])[entry.number]
    return terms.has_rules_of(entry.terms, ((day, table) for day in days for table in days[day]))


def _rereadable(source: LogFile, stack: ExitStack) -> LogFile:
    """Return a source whose bytes are all that will be read, and can be read again to be stored."""
    for journal in (
        Path(os.path.realpath(source.path) + ending) for ending in ("-wal", "-journal")
    ):
        if not source.copy_of and journal.is_file() and journal.stat().st_size:
            raise AuditError(
                say(
                    "{file} is a database in use, and some of its rows lie in {journal}. Close it, "
                    "or record a backup of it.",
                    file=source.name,
                    journal=journal.name,
                )
            )
    if not is_pipe(source) or (source.path != STANDARD_INPUT and not os.path.exists(source.path)):  # noqa: PTH110
        return source
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="bj-audit-")), "piped")
    with open_bytes(source) as (stream, _), copy.open("wb") as file:
        stream.seek(0)
        shutil.copyfileobj(stream, file)
    return LogFile(str(copy), copy_of=source.name)


class RecordedFile(NamedTuple):
    """A file that a casebook holds, under the name that it was just given with."""

    name: str
    entry: Entry
    audit: FileAudit | None
    """The file on its own, if it had to be read."""


class Recorded(NamedTuple):
    """What recording some logs has done."""

    files: list[RecordedFile]
    days: set[str]
    audited: AuditedDays | None
    remarks: list[Phrase]


def record(examined: Examined, delivery: Delivery) -> Recorded:
    """Record audited logs in a casebook, whole or not at all."""
    days = {each.source: days_in(each.audit) for each in examined.given if each.audit}
    has_the_day = any(str(delivery.day) in own for own in days.values())
    if delivery.day and len(days) == len(examined.given) and not has_the_day:
        raise AuditError(
            say(
                "The logs have dates of their own, and no round is of {day}.",
                day=When(str(delivery.day)),
            ).with_flag("Leave --day out.", asks=["day"])
        )
    with open_book(delivery.folder, create=True) as book, book.transaction(writing=True):
        run = Recording(book, delivery.supersede, examined.settings)
        for given in examined.given:
            run.admit(given, days.get(given.source, {}))
        run.judge()
        # The originals of known files too, which mends a copy that is damaged.
        sources = (given.source for given in examined.given)
        originals = dict(zip((each.entry.sha256 for each in run.files), sources, strict=True))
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
        self._new: list[Entry] = []
        self._alone: dict[int, FileAudit] = {}
        self._updates: list[Updated] = []
        self._remarks: list[Phrase] = []

    def admit(self, given: Given, days: Days) -> None:
        """Find a file's entry, or add one."""
        book, name, file = self._book, given.source.name, given.audit
        if not file:
            assert given.recorded_as
            (entry,) = entries_numbered(book, [given.recorded_as.number])
            if entry.replaced_by:
                raise AuditError(in_use(book.folder))
            return self._recognise(name, entry, None)
        earlier = [
            each for each in entries_of_file(book, file.sha256 or "") if each.run < self._run.number
        ]
        twins = [
            each
            for each in earlier
            if each.terms.day == given.terms.day or not all_days_of(book, [each]).isdisjoint(days)
        ]
        others = (each for each in entries_that_count(book, days) if each.sha256 != file.sha256)
        stored = (each for each in others if each.run < self._run.number)
        cut_off = [each for each in stored if is_cut_off_from(given.source, book.folder, each)]
        if self._run.supersede:
            is_up_to_date = not cut_off and any(self._is_up_to_date(each, given) for each in twins)
            if is_up_to_date and twins == earlier:
                return self._recognise(name, twins[0], file)
            # If all is right on the named day, what is corrected can only be the file's other days.
            corrected = twins if twins and not is_up_to_date else earlier
            replaces = [each for each in corrected if _includes(given.terms, each.terms)]
            self._remarks += _on_days_left(name, given.terms, replaces)
            return self.add(given.source, file, given.terms, days, [*replaces, *cut_off], replaces)
        for twin in twins:
            if not given.terms.reads_same_cells_as(twin.terms, _has_zones(file)):
                raise AuditError(_refusal(name, twin, is_read_otherwise=True))
            if _includes(twin.terms, given.terms) and has_same_rules(book, twin, given.terms):
                return self._recognise(name, twin, file)
        self._remarks += _on_other_days(name, [each for each in earlier if each not in twins])
        self._remarks += (_on_cut_off(name, each) for each in cut_off)
        return self.add(given.source, file, given.terms, days, [], twins)

    def _is_up_to_date(self, entry: Entry, given: Given) -> bool:
        """Return whether this version has judged all of a file under just these terms."""
        terms = entry.terms.model_copy(update={"rules_name": given.terms.rules_name})
        is_same_version = runs_by_number(self._book)[entry.run].version == VERSION
        assert given.audit
        return (
            terms == given.terms
            and is_same_version
            and counts_in_full(self._book, entry, given.audit)
        )

    def _recognise(self, name: str, entry: Entry, file: FileAudit | None) -> None:
        self.files.append(RecordedFile(name, entry, file))
        self._remarks.append(say("{file} is in the casebook already, and counts once.", file=name))

    def add(
        self,
        source: LogFile,
        file: FileAudit,
        terms: Terms,
        days: Days,
        replaces: Sequence[Entry],
        twins: Sequence[Entry],
    ) -> None:
        """Add an entry. Its rounds count as having come with the first of its `twins`."""
        run = self._run
        checks_gaps = self._settings.check_gaps or any(each.gaps_since for each in replaces)
        entry = Entry(
            number=self._book.next_number("entries"),
            run=run.number,
            arrival=min((each.arrival for each in twins), default=run.number),
            supersedes=bool(run.supersede),
            replaces=tuple(each.number for each in replaces),
            name=source.name,
            folders=source.partition_folders(),
            sha256=file.sha256 or "",
            terms=terms,
            gaps_since=run.number if checks_gaps else None,
        )
        add_entry(self._book, entry, days)
        self.files.append(RecordedFile(source.name, entry, file))
        self._new.append(entry)
        self._alone[entry.number] = file

    def judge(self) -> None:
        """Bring the cases of the files' days up to date, or refuse a file that does not fit in."""
        book, run = self._book, self._run
        known = [each.entry for each in self.files if each.entry.run < run.number]
        for entry in self._new if known else ():
            days = all_days_of(book, [entry])
            beside = (n for n, own in days_of(book, known).items() if not days.isdisjoint(own))
            update_entry(book, entry.number, came_with=sorted(beside))
        if self._new:
            self._updates.append(enter(book, run.number, self._new, self._alone))
            self._remarks += _on_copies(self._updates[0].audited, self._new)
            self._remarks += _on_refused(book, self._updates[0].audited)
        for entry in self._new:
            file = self._alone[entry.number]
            _refuse_another_currency(book, file)
            update_entry(book, entry.number, **store_rows(book.folder, file))
            if not self._settings.aliases:
                store_summary(book, entry, file)
        unasked = [each.entry for each in self.files if not each.entry.gaps_since]
        if self._settings.check_gaps and unasked:
            self._updates.append(look_for_gaps(book, run.number, unasked, self._alone))
        for entry in entries_numbered(
            book, (each.entry.number for each in self.files if not each.audit)
        ):
            if (
                not has_summary(book, entry)
                and not (file := audit_stored(book.folder, entry)).refusal
            ):
                store_summary(book, entry, file)

    def finish(self) -> Recorded:
        """Note the run, if it has changed anything, and say what it has done."""
        book = self._book
        opened = sum(len(each.opened) for each in self._updates)
        superseded = sum(len(each.superseded) for each in self._updates)
        if self._new or opened or superseded:
            book.insert("runs", [self._run.model_dump()])
        arrived = sum(each.arrival == each.run for each in self._new)
        summary = say(
            "Recorded in the casebook {folder}: {logs}, {cases}.",
            folder=book.folder,
            logs=count(arrived, "{n} new log", "{n} new logs"),
            cases=count(opened, "{n} new case", "{n} new cases"),
        )
        remarks = [summary, *self._remarks]
        if superseded:
            remarks.append(
                say("Earlier findings that are now superseded: {n}.", n=superseded).with_flag(
                    "`bj-audit book cases --all` lists them with their notes."
                )
            )
        now_stored = {
            n.number: n for n in entries_numbered(book, (n.entry.number for n in self.files))
        }
        files = [each._replace(entry=now_stored[each.entry.number]) for each in self.files]
        audited = self._updates[0].audited if self._updates else None
        return Recorded(files, all_days_of(book, now_stored.values()), audited, remarks)


def _has_zones(file: FileAudit) -> bool:
    return any(tally.with_zone for tally in file.tallies)


def _includes(one: Terms, other: Terms) -> bool:
    """Return whether one reading of a file takes in all the sheets of another."""
    return {each.sheet for each in other.read_as} <= {each.sheet for each in one.read_as}


def _on_copies(audited: AuditedDays, new: Sequence[Entry]) -> Iterator[Phrase]:
    """Say which rounds of new files count elsewhere. Refuse other terms for stored rounds."""
    plan, entries = audited.plan, {each.number: each for each in audited.entries}
    copied = np.flatnonzero(plan.is_copied)
    own, holders = audited.entry_of_round[copied], audited.entry_of_round[plan.first[copied]]
    for entry in new:
        held = 0
        for holder in map(entries.__getitem__, np.unique(holders[own == entry.number]).tolist()):
            rounds = plan.first[copied[(own == entry.number) & (holders == holder.number)]]
            if holder.run < entry.run:
                held += len(rounds)
                places = plan.rounds.index.select(["day", "table"]).take(rounds).to_pydict()
                first_day = min(audited.days_of[holder.number])
                pairs = {
                    (day_name(day) or first_day, table or "")
                    for day, table in set(zip(*places.values(), strict=True))
                }
                have_zones = all(_has_zones(audited.alone[n.number]) for n in (entry, holder))
                is_read_otherwise = not entry.terms.reads_like(holder.terms, have_zones)
                if is_read_otherwise or not entry.terms.has_rules_of(holder.terms, pairs):
                    raise AuditError(_refusal(entry.name, holder, is_read_otherwise))
        if held:
            yield say(
                "Rounds of {file} that the casebook held already, and that count once: {n}.",
                file=entry.name,
                n=held,
            )
        elif (holders[own == entry.number] != entry.number).any():
            yield say(
                "{file} repeats rounds of another log of this run, which count once.",
                file=entry.name,
            )


def _refusal(name: str, earlier: Entry, is_read_otherwise: bool) -> Phrase:
    how = (
        say("read with another mapping or other flags")
        if is_read_otherwise
        else say("under other rules ({rules})", rules=earlier.terms.rules_name)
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
    for entry in entries_numbered(book, audited.refused):
        if not audited.days.isdisjoint(audited.days_of[entry.number]):
            yield say(
                "The stored {file} cannot be audited again, so its cases stay as they are, and a "
                "copy of its rounds would count twice. {why}",
                file=entry.name,
                why=audited.refused[entry.number],
            )


def _on_other_days(name: str, entries: Sequence[Entry]) -> Iterator[Phrase]:
    if days := [When(str(each.terms.day)) for each in entries if each.terms.day]:
        yield say(
            "{file} is in the casebook for {days} too, and counts on each of its days.",
            file=name,
            days=joined(days, ", "),
        )


def _on_days_left(name: str, terms: Terms, replaced: Sequence[Entry]) -> Iterator[Phrase]:
    if days := {each.terms.day for each in replaced} - {terms.day, None}:
        yield say(
            "{file} no longer counts for {days}.",
            file=name,
            days=joined((When(day) for day in sorted(map(str, days))), ", "),
        )


def _on_cut_off(name: str, stored: Entry) -> Phrase:
    return say(
        "The stored {other} is the beginning of {file}, and ends in the middle of a line.",
        file=name,
        other=stored.name,
    ).with_flag('If it was cut off, replace it: check {file} again with --supersede "REASON".')
