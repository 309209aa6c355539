"""Load the cases of a book, each with its notes and the findings whose place it took."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from auditor.book.entries import without_folders
from auditor.book.findings import CaseKey, findings_where
from auditor.book.runs import runs_by_number
from auditor.book.store import Book
from auditor.notebook.cases import Case
from auditor.results.cases import CaseNote
from auditor.results.codes import Code
from auditor.results.findings import STAKED

_APART_FROM_THE_HAND = (Code.INSURANCE_PAYOUT, Code.SIDE_BET_PAYOUT)

_Links = Mapping[CaseKey, list[CaseKey]]


def load_cases(book: Book, first: str = str(date.min), last: str = str(date.max)) -> list[Case]:
    """Return all the cases of some gaming days, oldest first."""
    return [case for case in load_with_linked(book, first, last) if first <= case.day <= last]


def load_with_linked(book: Book, first: str, last: str) -> list[Case]:
    """Return the cases of some days, and those of other days that are on the same bets.

    Superseding may move a bet across a period's edge, and what was repaid must count on one side.
    """
    links = _predecessors(book)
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


def _predecessors(book: Book) -> _Links:
    """Return for each case that has any the cases whose place it took."""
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
    """Show a superseded finding's notes on its successor, and credit what was repaid there."""
    case.earlier.append(gone)
    if _stake_of(gone.finding) == _stake_of(case.finding):
        not_yet_passed_on = gone.repaid - gone.passed_on
        not_yet_credited = case.found - case.credited
        credit = not_yet_passed_on & not_yet_credited  # This is the lesser sum in each purse.
        case.credited += credit
        gone.passed_on += credit


def _stake_of(finding: Mapping[str, Any]) -> object:
    """Money that was repaid for an insurance or a side bet does not count for another stake."""
    if finding["code"] not in _APART_FROM_THE_HAND:
        return None
    return finding["code"], finding.get(STAKED), finding.get("paid")
