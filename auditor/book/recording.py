"""Gather the audited files of one `check`, and record them in a casebook in one transaction."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.base.errors import AuditError
from auditor.base.phrases import Phrase, When, count, joined, say
from auditor.book.admission import Admission, admit, on_another_clock
from auditor.book.entering import enter
from auditor.book.entries import Entry, entries_numbered
from auditor.book.examining import Delivery, Examined
from auditor.book.file_results import FileResult, result_of
from auditor.book.findings import CaseKey, standing_in
from auditor.book.gaps import store_gaps
from auditor.book.lookalikes import lookalikes
from auditor.book.neighbours import as_named_by, may_be_copies
from auditor.book.registers import registers_near, round_of
from auditor.book.store import Book, open_book
from auditor.book.stored_logs import store_log
from auditor.book.terms import Terms
from auditor.logs.files.sources import LogFile
from auditor.notebook.notebook import now, storable
from auditor.results.cases import RecordedRun
from auditor.results.codes import Code
from auditor.version import VERSION


class Recorded(NamedTuple):
    """This says what recording some logs has done."""

    days: set[str]
    """The logs have rounds on these gaming days."""
    to_show: set[CaseKey]
    """These cases stand on the logs' rounds, whichever copy of a round they were found in."""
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
        admission = admit(self._book, source, sha256, terms, found, bool(run.supersede))
        self._sources.append((source, sha256))
        self.remarks += _remarks_on(source.name, admission, found, terms)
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
            replaces=tuple(each.number for each in admission.replaces),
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
        files, replaced = [*self._known, *self._new], list(self._replaced.values())
        of_rounds = enter(book, run.number, self._new, replaced)
        of_gaps = store_gaps(book, run.number, files, replaced)
        opened = of_rounds.opened | of_gaps.opened
        superseded = of_rounds.superseded | of_gaps.superseded
        if self._new or opened or superseded:
            book.insert("runs", [run.model_dump()])
        shown: set[CaseKey] = set()
        for entry, found in files:
            shown |= _cases_on(book, entry, found)
            self.remarks += _remarks_on_lookalikes(book, entry, found)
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


def _cases_on(book: Book, entry: Entry, found: FileResult) -> set[CaseKey]:
    """Return the cases that stand on a file's rounds, in its own entry or in those of copies."""
    cases = {each.key for each in standing_in(book, [entry.number])}
    for number, other in registers_near(book, found.register).items():
        if number == entry.number:
            continue
        own = as_named_by(found.register, other)
        standing = (each for each in standing_in(book, [number]) if each.code != Code.LOG_CHANGED)
        is_a_copy = may_be_copies(own, other)
        for each in standing:
            is_on_a_copy = is_a_copy and own.copy_of(round_of(each.day, each.finding))
            if is_on_a_copy or each.key in found.findings:
                cases.add(each.key)
    return cases


def _remarks_on(
    name: str, admission: Admission, found: FileResult, terms: Terms
) -> Iterator[Phrase]:
    if admission.recorded_as:
        yield say("{file} is in the casebook already, and counts once.", file=name)
    elif admission.rounds_held and not admission.supersedes:
        yield say(
            "Rounds of {file} that the casebook held already, and that count once: {n}.",
            file=name,
            n=admission.rounds_held,
        )
    elif found.has_copies:
        yield say("{file} repeats rounds of another log of this run, which count once.", file=name)
    if admission.other_days:
        yield say(
            "{file} is in the casebook for {days} too, and counts on each of its days.",
            file=name,
            days=joined(map(When, admission.other_days), ", "),
        )
    if days := {each.terms.day for each in admission.replaces} - {terms.day, None}:
        yield say(
            "{file} no longer counts for {days}.",
            file=name,
            days=joined((When(day) for day in sorted(map(str, days))), ", "),
        )
    for entry in admission.cut_off:
        yield say(
            "The stored {other} is the beginning of {file}, and ends in the middle of a line. If "
            'it was cut off, replace it: check {file} again with --supersede "REASON".',
            file=name,
            other=entry.name,
        )


def _remarks_on_lookalikes(book: Book, entry: Entry, found: FileResult) -> Iterator[Phrase]:
    near = registers_near(book, found.register)
    for earlier in entries_numbered(book, (number for number in near if number < entry.number)):
        same, doubtful = lookalikes(found.register, near[earlier.number])
        if same:
            yield say(
                "Rounds of {file} that {other} holds under another table, number or time, and "
                "that count once: {n}.",
                file=entry.name,
                other=earlier.name,
                n=len(same),
            )
        if doubtful:
            yield say(
                "Rounds of {file} with the same cards as rounds of {other}, but at another table "
                "or time: {n}. They cannot be matched with certainty, and count in both logs. If "
                "they are the same rounds, close their second cases as log-error.",
                file=entry.name,
                other=earlier.name,
                n=doubtful,
            )
