"""Store a casebook's findings and notes, load them as cases, and list those for a reader."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from auditor.base.errors import AuditError
from auditor.base.money import to_text
from auditor.base.phrases import FreeText, Language, Person, Phrase, Worded, count, joined, say
from auditor.base.vocabulary import LedgerKind, table_key
from auditor.book.recorded_logs import (
    days_missing,
    days_recorded,
    days_without_ledger,
    last_day_due,
    runs_by_number,
    without_folders,
)
from auditor.book.store import Book, open_book, open_to_read
from auditor.config.privacy import WITHHELD, Aliases
from auditor.config.settings import Period
from auditor.notebook.cases import Case, CurrencyAndDirection, Sums, as_finding, as_money
from auditor.notebook.notebook import Draft, Notebook
from auditor.notebook.review_files import NoteRow
from auditor.notebook.reviewing import Imported, import_rows, stored_as
from auditor.reports import case_wording, wording
from auditor.reports.presenting import Presenter
from auditor.results.casebook import CaseNote, RecordedRun
from auditor.results.codes import Code
from auditor.results.findings import FINDINGS, PLAIN_MESSAGE, STAKED, with_usual_spellings
from auditor.results.report import FindingRecord

CaseKey = tuple[str, str]
"""A case is known by its gaming day and its id."""

_OF_A_STANDING_CASE = "WHERE day = ? AND id = ? AND superseded_by IS NULL"


class StoredFinding(NamedTuple):
    """A row of the SQL table `findings`. Its column `entry` is the number of a recorded log."""

    day: str
    id: str
    entry: int
    run: int
    superseded_by: int | None
    code: str
    record: str

    @property
    def key(self) -> CaseKey:
        """The finding's case."""
        return self.day, self.id

    @property
    def finding(self) -> dict[str, Any]:
        """The finding itself, without the columns that are empty."""
        return dict(json.loads(self.record))


def findings_where(book: Book, condition: str, *values: object) -> list[StoredFinding]:
    """Return the rows that meet a condition in SQL. A case's latest row comes last."""
    columns = ", ".join(StoredFinding._fields)
    rows = book.rows(f"SELECT {columns} FROM findings WHERE {condition} ORDER BY run", *values)
    return [StoredFinding(*row) for row in rows]


def cases_on(
    book: Book, days: Iterable[str], ledger: LedgerKind | None = None
) -> dict[CaseKey, StoredFinding]:
    """Return the latest row of each case of some days: the logs', or one kind of ledger's."""
    of_kind = "(SELECT kind FROM ledger_days WHERE entry = findings.entry) IS ?"
    rows = (
        row
        for day in sorted(days)
        for row in findings_where(book, f"day = ? AND {of_kind}", day, ledger)
    )
    return {row.key: row for row in rows}


def standing_on(
    book: Book, days: Iterable[str], ledger: LedgerKind | None = None
) -> list[StoredFinding]:
    """Return those of them that are not superseded."""
    return [row for row in cases_on(book, days, ledger).values() if not row.superseded_by]


def store_finding(book: Book, run: int, log: int, finding: dict[str, Any]) -> bool:
    """Add a finding, or bring it up to date if it stands. Return whether it is new."""
    key = finding["gaming_day"], finding["id"]
    record = json.dumps({name: value for name, value in finding.items() if value is not None})
    update = f"UPDATE findings SET entry = ?, record = ? {_OF_A_STANDING_CASE}"
    book.rows(update, log, record, *key)
    if is_new := not book.rows("SELECT changes()")[0][0]:
        row = StoredFinding(*key, log, run, None, finding["code"], record)
        book.insert("findings", [row._asdict()])
    return is_new


def supersede(book: Book, run: int, cases: Iterable[CaseKey]) -> None:
    """Note that some findings are gone with this run."""
    for key in cases:
        book.rows(f"UPDATE findings SET superseded_by = ? {_OF_A_STANDING_CASE}", run, *key)


_APART_FROM_THE_HAND = (Code.INSURANCE_PAYOUT, Code.SIDE_BET_PAYOUT)

_Links = Mapping[CaseKey, list[CaseKey]]


def load_cases(book: Book, first: str = str(date.min), last: str = str(date.max)) -> list[Case]:
    """Return all the cases of some gaming days, oldest first."""
    return [case for case in load_with_linked(book, first, last) if first <= case.day <= last]


def load_with_linked(book: Book, first: str, last: str) -> list[Case]:
    """Return the cases of some days, and those of other days that are on the same bets.

    Superseding may move a bet across a period's edge, and what was repaid must count on one side.
    """
    links = _replaced_findings(book)
    cases = _cases_between(book, first, last)
    beyond = _reached(cases, _both_ways(links)) - cases.keys()
    for other_day in {day for day, _ in beyond}:
        of_day = _cases_between(book, other_day, other_day)
        cases |= {key: case for key, case in of_day.items() if key in beyond}
    in_order = sorted(cases.values(), key=_age)
    withdrawn = {note.withdraws for case in in_order for note in case.notes}
    for case in (each for each in in_order if each.superseded_by):
        case.withdrawn = {note.number for note in case.notes} & withdrawn
    superseded = {key for key, case in cases.items() if case.superseded_by}
    among_superseded = {
        key: [each for each in own if each in superseded] for key, own in links.items()
    }
    for case in in_order:
        if not case.superseded_by and (case.day, case.id) in links:
            earlier = (cases[key] for key in _reached([(case.day, case.id)], among_superseded))
            for gone in sorted(earlier, key=lambda each: (each.run, _age(each))):
                _take_over(case, gone)
    return in_order


def _replaced_findings(book: Book) -> _Links:
    """Return the findings that each case has replaced, if it has replaced any."""
    earlier = defaultdict(list)
    for row in book.rows("SELECT * FROM successions"):
        earlier[row["day"], row["id"]].append((row["earlier_day"], row["earlier_id"]))
    return dict(earlier)


def _cases_between(book: Book, first: str, last: str) -> dict[CaseKey, Case]:
    runs, cases = runs_by_number(book), {}
    for row in findings_where(book, "day BETWEEN ? AND ?", first, last):
        gone = None if row.superseded_by is None else runs[row.superseded_by]
        cases[row.key] = Case(row.day, row.finding, row.run, gone)
    for note in book.rows("SELECT * FROM notes WHERE day BETWEEN ? AND ?", first, last):
        cases[note["day"], note["id"]].notes.append(CaseNote(**note))
    return cases


def _both_ways(links: _Links) -> _Links:
    both = defaultdict(list)
    for key, earlier in links.items():
        for each in earlier:
            both[key].append(each)
            both[each].append(key)
    return both


def _reached(starts: Iterable[CaseKey], links: _Links) -> set[CaseKey]:
    """Return the cases to which one link or several lead."""
    reached: set[CaseKey] = set()
    to_follow = list(starts)
    while to_follow:
        new = set(links.get(to_follow.pop(), ())) - reached
        reached |= new
        to_follow += new
    return reached


def _age(case: Case) -> tuple[object, ...]:
    """Folders are left out, so that a seal, which holds none, has its cases in the same order."""
    finding = case.finding
    file = without_folders(finding["file"])
    return case.day, finding.get("time", ""), file, finding["line"], case.id


def _take_over(case: Case, gone: Case) -> None:
    """Show a replaced finding's notes on the case, and credit what was repaid on it."""
    case.earlier.append(gone)
    if _stake_of(gone.finding) == _stake_of(case.finding):
        not_yet_passed_on = gone.repaid - gone.passed_on
        not_yet_credited = case.found - case.credited
        credit = not_yet_passed_on & not_yet_credited  # The lesser of each pair of sums.
        case.credited += credit
        gone.passed_on += credit


def _stake_of(finding: Mapping[str, Any]) -> object:
    """Money that was repaid for an insurance or a side bet does not count for another stake."""
    if finding["code"] not in _APART_FROM_THE_HAND:
        return None
    return finding["code"], finding.get(STAKED), finding.get("paid")


@contextmanager
def _notebook_of(folder: Path) -> Iterator[Notebook]:
    """Yield a book's cases, and store the notes that are added to them, all or none."""
    with open_book(folder) as book, book.transaction(writing=True):
        notebook = Notebook(load_cases(book), book.next_number("notes"))
        yield notebook
        book.insert(
            "notes", (note.model_dump() | {"day": case.day} for case, note in notebook.added)
        )


def import_notes(folder: Path, rows: Sequence[NoteRow]) -> Imported:
    """Store the note of each row that is new. A bad row is named, and costs no other."""
    with _notebook_of(folder) as notebook:
        imported = import_rows(notebook, rows, for_good=True)
    summary = say(
        "Notes taken into the casebook: {added}. There already: {known}. Refused: {refused}.",
        added=len(imported.rows),
        known=len(rows) - len(imported.rows) - len(imported.refused),
        refused=len(imported.refused),
    )
    return imported._replace(remarks=[summary, *imported.remarks])


def kept_in(folder: Path) -> Callable[[NoteRow], bool]:
    """Return a function that says whether a casebook holds the note in a row."""

    @cache
    def notebook() -> Notebook:
        with open_to_read(folder) as book:
            return Notebook(load_cases(book))

    return lambda row: stored_as(notebook(), row) is not None


class NotesAdded(NamedTuple):
    """The cases that have got a note, and what its writer should know."""

    cases: list[Case]
    remarks: list[Phrase]


def add_notes(folder: Path, keys: Sequence[tuple[str | None, str]], draft: Draft) -> NotesAdded:
    """Add one note to each case, which is named by its day and id, or to none."""
    with _notebook_of(folder) as notebook:
        remarks = []
        cases = list(dict.fromkeys(notebook.case_named(id, day) for day, id in keys))
        if draft.amount is not None and len(cases) > 1:
            raise AuditError(say("An amount belongs to one case. Write a note for each."))
        unseen = {case: list(filter(draft.is_unaware_of, case.notes)) for case in cases}
        unseen = {
            case: notes
            for case, notes in unseen.items()
            if not any(_is_sent_twice(draft, note) for note in notes)
        }
        if (draft.status or draft.withdraws) and any(unseen.values()):
            raise AuditError(_overtaken_by(unseen))
        for case in unseen:
            remarks += notebook.add(case, draft)
        return NotesAdded(cases, remarks)


def _is_sent_twice(draft: Draft, note: CaseNote) -> bool:
    has_same_payment = draft.has_amount_of(note) and draft.has_receipt_of(note)
    has_same_effect = draft.status == note.status and draft.withdraws in (None, note.withdraws)
    return has_same_payment and has_same_effect and draft.has_words_of(note)


def _overtaken_by(unseen: Mapping[Case, Sequence[CaseNote]]) -> Phrase:
    """Return the refusal of a note whose writer has not seen some others. It shows them all."""
    lines = [
        joined(
            [f"{case.id}:", case_wording.note_line(_facts_of(note), case.finding.get("currency"))]
        )
        for case, notes in unseen.items()
        for note in notes
    ]
    return say(
        "A note was added while this form was open. Yours is not stored yet: send it again if it "
        "still holds.\n{notes}",
        notes=joined(lines, "\n"),
    )


class Overview(NamedTuple):
    """Some cases of a book, oldest first, with the days for which it has logs."""

    cases: list[Case]
    recorded: tuple[date, date] | None
    """The first and the last gaming day of the book, unless it has no log."""
    missing: list[date]
    without_ledger: Mapping[LedgerKind, list[date]] = {}
    is_wanted: Callable[[str], bool] | None = None
    """Whether a player's money counts, if the cases were chosen by their player."""

    def summary(self, with_missing: bool = True) -> Iterator[Phrase]:
        """Yield how many of the cases are open, their sums, and the nights that are missing."""
        open_cases, still_open = [case for case in self.cases if case.status.is_open], Sums()
        for case in open_cases:
            own = Sums()
            for player, kind, units in case.wrong_sums():
                own[kind] += units * (not self.is_wanted or self.is_wanted(player or ""))
            still_open.update(own & case.outstanding)
        yield count(len(open_cases), "{n} case is open.", "{n} cases are open.")
        yield from map(wording.money_line, as_money(still_open))
        if self.recorded:
            yield say("The casebook runs over {days}.", days=case_wording.span(*self.recorded))
        if self.missing and with_missing:
            yield case_wording.missing_nights(self.missing)
        yield from case_wording.missing_ledgers(self.without_ledger)


class CaseFilter(NamedTuple):
    """The player, dealer and table whose cases are wanted, as someone has typed them."""

    player: str | None = None
    dealer: str | None = None
    table: str | None = None

    def applied_to(self, whole: Overview, aliases: Aliases) -> Overview:
        """Return the cases that have all that is named. A player's sums are his alone."""
        is_wanted = partial(aliases.is_called, typed=self.player) if self.player else None
        cases = [case for case in whole.cases if self._fits(case, aliases)]
        return whole._replace(cases=cases, is_wanted=is_wanted)

    def _fits(self, case: Case, aliases: Aliases) -> bool:
        finding = case.finding
        players = (bet.get("player") or "" for bet in (finding, *finding["hands"]))
        return (
            (not self.player or any(aliases.is_called(each, self.player) for each in players))
            and (not self.dealer or aliases.is_called(finding.get("dealer", ""), self.dealer))
            and (not self.table or table_key(finding.get("table", "")) == table_key(self.table))
        )


def largest_cases(cases: Sequence[Case], most: int) -> list[Case]:
    """Return the cases with the most money open. A changed log goes before them all."""
    return sorted(
        cases, key=lambda case: (case.finding["code"] != Code.LOG_CHANGED, -case.still_open.total())
    )[:most]


def overview(folder: Path, period: Period, everything: bool) -> Overview:
    """Return the open cases of a period, or all of them. Its ends default to the book's own."""
    with open_to_read(folder) as book:
        cases, recorded = load_cases(book, *period.bounds), days_recorded(book)
        missing, without_ledger = [], {}
        if recorded:
            last = last_day_due(period.last or recorded[1], recorded[1])
            first = period.first or recorded[0]
            missing = days_missing(book, first, last)
            without_ledger = days_without_ledger(book, first, last)
    return Overview(
        [case for case in cases if everything or case.status.is_open],
        recorded,
        missing,
        without_ledger,
    )


def findings_of(cases: Sequence[Case]) -> pa.Table:
    """Return the findings of some cases as a table, each with the status of its review."""
    rows = list(map(as_finding, cases))
    tables = Counter(str(row["table"]) for row in rows if row.get("table"))
    # This takes a quarter of the time of `from_pylist`, which goes over the rows for each column.
    findings = pa.Table.from_struct_array(pa.array(rows, pa.struct(FINDINGS)))
    return with_usual_spellings(findings, tables)


def case_records(
    cases: Sequence[Case], language: Language, aliases: Aliases
) -> list[dict[str, Any]]:
    """Return each case with the keys of a `CaseRecord`."""
    presenter, keys = Presenter(language, aliases), list(FindingRecord.model_fields)
    batches = map(presenter.findings, findings_of(cases).to_batches()) if cases else ()
    findings = [
        row for batch in batches for row in batch.select([*keys, PLAIN_MESSAGE]).to_pylist()
    ]
    for finding in findings:
        finding["message"] = Worded.of(finding["message"], finding.pop(PLAIN_MESSAGE))
    return [
        finding | _standing_of(case) | _written_on(case, presenter)
        for finding, case in zip(findings, cases, strict=True)
    ]


def _standing_of(case: Case) -> dict[str, Any]:
    kind, still_open = case.currency_and_direction, case.still_open
    return {
        "day": case.day,
        "status": case.status.value,
        "open": kind and to_text(still_open[kind]),
        "repaid": kind and to_text(case.repaid[kind]),
        "open_money": _as_json(*still_open.items()),
    }


@lru_cache(maxsize=1 << 12)
def _as_json(*sums: tuple[CurrencyAndDirection, int]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json") for each in as_money(Sums(dict(sums)))]


def _written_on(case: Case, presenter: Presenter) -> dict[str, Any]:
    """Return what people have written about a case, which may need aliases."""
    notes = [presenter.shown(_facts_of(note)) for note in case.all_notes]
    verdict = presenter.shown(_facts_of(case.deciding)) if case.deciding else {}
    return {key: verdict.get(key) for key in ("reason", "reviewer", "date")} | {
        "notes": notes,
        "superseded": case.superseded_by and presenter.shown(why_superseded(case.superseded_by)),
    }


def _facts_of(note: CaseNote) -> dict[str, Any]:
    return note.model_dump(mode="json") | {
        "reason": FreeText(note.reason, WITHHELD),
        "reviewer": Person(note.reviewer),
        "receipt": note.receipt and FreeText(note.receipt, WITHHELD),
    }


def why_superseded(run: RecordedRun) -> Phrase:
    """Return the reason for which a run has superseded findings."""
    if run.supersede:
        return joined([FreeText(run.supersede, WITHHELD)])
    return say("A later log has supplied what was missing.")
