"""Store findings, and load them as cases with their notes. None is ever deleted."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple

from auditor.book.recorded_logs import runs_by_number, without_folders
from auditor.book.store import Book
from auditor.notebook.cases import Case
from auditor.results.casebook import CaseNote
from auditor.results.codes import Code
from auditor.results.findings import STAKED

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


def cases_on(book: Book, days: Iterable[str]) -> dict[CaseKey, StoredFinding]:
    """Return the latest row of each case of some gaming days."""
    return {row.key: row for day in sorted(days) for row in findings_where(book, "day = ?", day)}


def standing_on(book: Book, days: Iterable[str]) -> list[StoredFinding]:
    """Return the findings of some gaming days that are not superseded."""
    return [row for row in cases_on(book, days).values() if not row.superseded_by]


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
