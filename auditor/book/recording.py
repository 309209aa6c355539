"""Gather the audited files of one `check`, and record them in a casebook in one transaction."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, count, joined, say
from auditor.book.admission import Admission, admit, on_another_clock
from auditor.book.entering import enter, gaps_among
from auditor.book.entries import Entry
from auditor.book.examining import Delivery, Examined
from auditor.book.file_results import CaseKey, FileResult, add_findings, result_of
from auditor.book.notes import storable
from auditor.book.runs import RecordedRun
from auditor.book.store import Book, now, open_book
from auditor.book.stored_logs import store_log
from auditor.book.terms import Terms
from auditor.logs.files.sources import LogFile
from auditor.results.codes import Code
from auditor.version import VERSION


class Recorded(NamedTuple):
    """This says what recording some logs has done."""

    days: set[str]
    """The logs have rounds on these gaming days."""
    to_show: set[CaseKey]
    """These cases belong in the report, even if the logs alone do not show them."""
    remarks: list[Phrase]


def record(examined: Examined, delivery: Delivery) -> Recorded:
    """Record audited logs in a casebook, whole or not at all."""
    pairs = zip(examined.sources, examined.files, strict=True)
    logs = [(source, file, result_of(file)) for source, file in pairs if not file.skipped]
    days = {day for *_, found in logs for day in found.days}
    if delivery.day and str(delivery.day) not in days:
        raise AuditError(
            say(
                "The logs have dates of their own, and no round is of {day}. Leave --day out.",
                day=When(str(delivery.day)),
            )
        )
    with open_book(delivery.folder, create=True) as book, book.transaction(writing=True):
        run = _Run(book, delivery.supersede)
        for source, file, found in logs:
            run.admit(source, file.sha256 or "", Terms.of(examined.settings, file.readings), found)
        return Recorded(days, run.finish(), run.remarks)


class _Run:
    """This gathers the files of one run within a transaction, and then enters them."""

    def __init__(self, book: Book, supersede: str | None) -> None:
        self._book, self._first_entry = book, book.next_number("entries")
        self._run = RecordedRun(
            number=book.next_number("runs"),
            entered=now(),
            version=VERSION,
            supersede=supersede and storable(supersede),
        )
        self._new: list[tuple[Entry, FileResult]] = []
        self._known: list[tuple[Entry, FileResult]] = []
        self._replaced: dict[int, Entry] = {}
        self._other_clock: list[tuple[str, Entry]] = []
        self._sources: list[tuple[LogFile, str]] = []
        self.remarks: list[Phrase] = []

    def admit(self, source: LogFile, sha256: str, terms: Terms, found: FileResult) -> None:
        run = self._run
        admission = admit(self._book, source.name, sha256, terms, found, bool(run.supersede))
        self._sources.append((source, sha256))
        self.remarks += _remarks_on(source.name, admission)
        if admission.recorded_as:
            self._known.append((admission.recorded_as, found))
            return
        self._replaced |= {each.number: each for each in admission.replaces}
        self._other_clock += [(source.name, each) for each in admission.on_another_clock]
        entry = Entry(
            number=self._first_entry + len(self._new),
            run=run.number,
            arrival=min((each.arrival for each in admission.replaces), default=run.number),
            supersedes=admission.supersedes,
            name=source.name,
            folders=source.partition_folders(),
            sha256=sha256,
            terms=terms,
        )
        self._new.append((entry, found))

    def finish(self) -> set[CaseKey]:
        """Enter the files, and return the cases that the report on them must show."""
        book, run = self._book, self._run
        for name, entry in self._other_clock:
            if entry.number not in self._replaced:
                raise AuditError(on_another_clock(name, entry))
        for source, sha256 in self._sources:
            store_log(book.folder, source, sha256)
        opened, superseded = enter(book, run, self._new, list(self._replaced.values()))
        query = "SELECT day, id FROM findings WHERE entry = ? AND code = ?"
        shown = set(opened)
        for entry, found in (*self._known, *self._new):
            opened |= add_findings(book, run.number, entry.number, gaps_among(found))
            shown |= {
                (day, id) for day, id in book.rows(query, entry.number, Code.LOG_CHANGED.value)
            }
        summary = say(
            "Recorded in the casebook {folder}: {logs}, {cases}.",
            folder=book.folder,
            logs=count(len(self._new), "{n} new log", "{n} new logs"),
            cases=count(len(opened), "{n} new case", "{n} new cases"),
        )
        self.remarks.insert(0, summary)
        if superseded:
            self.remarks.append(
                say(
                    "Earlier findings that are now superseded: {n}. `bj-audit book cases --all` "
                    "lists them with their notes.",
                    n=len(superseded),
                )
            )
        return shown


def _remarks_on(name: str, admission: Admission) -> Iterator[Phrase]:
    if admission.recorded_as:
        yield say("{file} is in the casebook already, and counts once.", file=name)
    elif admission.rounds_held and not admission.supersedes:
        yield say(
            "Rounds of {file} that the casebook held already, and that count once: {n}.",
            file=name,
            n=admission.rounds_held,
        )
    if admission.other_days:
        yield say(
            "{file} is in the casebook for {days} too. If that was a mistake, check it again with "
            "--supersede.",
            file=name,
            days=joined(map(When, admission.other_days), ", "),
        )
