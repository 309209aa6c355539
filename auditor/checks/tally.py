"""What a part of a log adds to the report besides its findings. Tallies add up, in any order."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from auditor.checks.basis import BasisEvidence
from auditor.checks.round import Status
from auditor.checks.verdicts import Verdicts
from auditor.columns import Ints
from auditor.vocabulary import Basis


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    rounds: int = 0
    conflicting_rounds: int = 0
    with_decisions: int = 0
    drew_without_decisions: int = 0
    currencies: set[str] = field(default_factory=set)
    tables: set[str] = field(default_factory=set)
    basis: BasisEvidence = field(default_factory=BasisEvidence)

    @property
    def hands(self) -> int:
        return self.statuses.total()

    def add(self, other: "Tally") -> None:
        self.statuses.update(other.statuses)
        self.rounds += other.rounds
        self.conflicting_rounds += other.conflicting_rounds
        self.with_decisions += other.with_decisions
        self.drew_without_decisions += other.drew_without_decisions
        self.currencies |= other.currencies
        self.tables |= other.tables
        self.basis.add(other.basis)


def count_part(verdicts: Verdicts, statuses: Ints, conflicting_rounds: int) -> Tally:
    hands = verdicts.hands
    decided = hands.decisions.where(bool)
    readable = ~hands.unreadable
    by_status = np.bincount(statuses, minlength=len(Status)).tolist()
    currencies = np.flatnonzero(np.bincount(hands.currencies.codes[readable])).tolist()
    return Tally(
        statuses=Counter(dict(zip(Status, by_status, strict=True))),
        rounds=int(np.count_nonzero(np.bincount(hands.rounds[hands.names("round").given]))),
        conflicting_rounds=conflicting_rounds,
        with_decisions=int(decided.sum()),
        drew_without_decisions=int((verdicts.judged & ~decided & (hands.cards.count > 2)).sum()),
        currencies={hands.currencies.values[code] for code in currencies},
        tables=set(hands.names("table").distinct.to_pylist()),
        basis=_basis_evidence(verdicts) if hands.log.has_money else BasisEvidence(),
    )


def _basis_evidence(verdicts: Verdicts) -> BasisEvidence:
    payouts = [field for field in verdicts.hands.log.layout.amounts if field.endswith("payout")]
    shown_as_zero = verdicts.lost & (verdicts.units("payout") == 0) & (verdicts.stakes > 0)
    return BasisEvidence(
        judged=int(verdicts.judged.sum()),
        fits=Counter(
            {basis: int((verdicts.judged & verdicts.paid_right(basis)).sum()) for basis in Basis}
        ),
        negative_payouts=sum(int((verdicts.units(field) < 0).sum()) for field in payouts),
        losses_shown_as_zero=int(shown_as_zero.sum()),
    )
