"""Add up what has become of the money of some cases, and say who is still owed what."""

from collections.abc import Iterable
from typing import NamedTuple

from auditor.base.money import to_decimal
from auditor.notebook.cases import Case, Purse, Purses, as_money
from auditor.results.cases import CaseStatus
from auditor.results.period import CaseMoney, Progression
from auditor.results.report import Money


class MoneyOfCases(NamedTuple):
    """These are the sums of a period's report, under its keys."""

    money: list[CaseMoney]
    log_errors: list[Money]
    repaid_without_finding: list[Money]


def money_of(cases: Iterable[Case], currencies: Iterable[str | None]) -> MoneyOfCases:
    """Return the sums of some cases, with zeros for those of `currencies` that have none.

    Money that has changed hands counts as found and corrected, even if its finding is gone.
    """
    still_open, corrected, accepted, log_errors, unfounded = (Purses() for _ in range(5))
    for case in cases:
        status, repaid = case.status, case.repaid - case.passed_on
        stands = status not in (CaseStatus.LOG_ERROR, CaseStatus.SUPERSEDED)
        corrected += repaid
        unfounded += repaid - case.found if stands else repaid
        still_open += case.still_open
        if status is CaseStatus.ACCEPTED:
            accepted += case.outstanding
        elif status is CaseStatus.LOG_ERROR:
            log_errors += case.outstanding
    found = still_open + corrected + accepted

    def progression(purse: Purse) -> Progression:
        sums = {"found": found, "open": still_open, "corrected": corrected, "accepted": accepted}
        return Progression(**{name: to_decimal(own[purse]) for name, own in sums.items()})

    named = {*currencies, *(purse.currency for purse in found + log_errors)}
    money = [
        CaseMoney(
            currency=currency,
            overpaid=progression(Purse(currency, "overpaid")),
            underpaid=progression(Purse(currency, "underpaid")),
        )
        for currency in sorted(named, key=lambda name: name or "")
    ]
    return MoneyOfCases(money, as_money(log_errors), as_money(unfounded))
