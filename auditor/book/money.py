"""Add up what has become of the money of some cases, and say who is still owed what."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from auditor.base.money import to_decimal
from auditor.book.cases import Case, Purse, Purses, as_money
from auditor.config.privacy import Aliases
from auditor.results.cases import CaseStatus
from auditor.results.period import CaseMoney, Owed, Progression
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


def still_owed(cases: Sequence[Case], aliases: Aliases) -> list[Owed]:
    """Return what each player is owed on the open cases, the largest sums first."""
    owed, ids = Counter[tuple[tuple[str, ...], str]](), defaultdict(list)
    for case in cases:
        for purse, units in case.still_open.items():
            if purse.side == "underpaid":
                for players, share in _shares(case, purse, units).items():
                    key = tuple(sorted(map(aliases.of, players))), purse.currency or ""
                    owed[key] += share
                    ids[key].append(case.id)
    return [
        Owed(
            players=list(key[0]),
            currency=key[1] or None,
            amount=to_decimal(owed[key]),
            ids=ids[key],
        )
        for key in sorted(owed, key=lambda key: (key[1], -owed[key], key[0]))
    ]


def _shares(case: Case, purse: Purse, still_open: int) -> Counter[tuple[str, ...]]:
    """Return a case's open sum by player. After a part repayment, it is theirs together."""
    shares = Counter[tuple[str, ...]]()
    for player, own, units in case.wrong_sums():
        if own == purse:
            shares[(player,) if player else ()] += units
    if shares.total() == still_open:
        return shares
    return Counter({tuple(name for names in shares for name in names): still_open})
