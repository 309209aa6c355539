"""Load the cases of a book, each with its notes and the findings whose place it took."""

import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import Any

from auditor.book.cases import Case
from auditor.book.runs import runs_by_number
from auditor.book.store import Book
from auditor.checks.overlaps.agreement import fit
from auditor.results.cases import CaseNote
from auditor.results.codes import Code
from auditor.results.findings import STAKED

_APART_FROM_THE_HAND = (Code.INSURANCE_PAYOUT, Code.SIDE_BET_PAYOUT)


def load_cases(book: Book, first: str = str(date.min), last: str = str(date.max)) -> list[Case]:
    """Return all the cases of some gaming days, oldest first."""
    runs, cases = runs_by_number(book), {}
    for row in book.rows("SELECT * FROM findings WHERE day BETWEEN ? AND ?", first, last):
        finding, gone = json.loads(row["record"]), runs.get(row["superseded_by"])
        cases[row["day"], row["id"]] = Case(row["day"], finding, row["run"], gone)
    for row in book.rows("SELECT * FROM notes WHERE day BETWEEN ? AND ?", first, last):
        cases[row["day"], row["id"]].notes.append(CaseNote(**row))
    in_order = sorted(cases.values(), key=_age)
    by_round = defaultdict(list)
    for case in in_order:
        by_round[case.day, case.finding.get("table"), case.finding.get("round")].append(case)
    for of_round in by_round.values():
        _link_successors(of_round)
    return in_order


def _age(case: Case) -> tuple[object, ...]:
    finding = case.finding
    return case.day, finding.get("time", ""), finding["file"], finding["line"], case.id


def _link_successors(of_round: list[Case]) -> None:
    """Show the notes of each superseded finding on those that took its place, and credit them."""
    for gone in of_round:
        for case in of_round if gone.superseded_by else ():
            is_later = gone.superseded_by and case.run >= gone.superseded_by.number
            if case.superseded_by or not is_later or not _on_one_bet(gone.finding, case.finding):
                continue
            case.earlier.append(gone)
            if _stake_of(gone.finding) == _stake_of(case.finding):
                credit = (gone.repaid - gone.passed_on) & (case.found - case.credited)
                case.credited += credit
                gone.passed_on += credit


def _on_one_bet(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Return whether two findings of a round concern a common bet, as far as both name it."""
    return any(
        all(fit(a.get(key), b.get(key)) for key in ("seat", "hand", "player"))
        and ((a.get("seat") and b.get("seat")) or a.get("player_cards") == b.get("player_cards"))
        for a in one["hands"] or [one]
        for b in other["hands"] or [other]
    ) and fit(one.get("shoe"), other.get("shoe"))


def _stake_of(finding: Mapping[str, Any]) -> object:
    """Money that was repaid for an insurance or a side bet does not count for another stake."""
    if finding["code"] not in _APART_FROM_THE_HAND:
        return None
    return finding["code"], finding.get(STAKED), finding.get("paid")
