"""What a part of a log adds to the report besides its findings. Tallies add up, in any order."""

from collections import Counter
from dataclasses import dataclass, field, fields
from datetime import date
from typing import TypeVar

import numpy as np

from auditor.checks.basis import BasisEvidence
from auditor.checks.round import Status
from auditor.checks.selection import NO_DAY
from auditor.checks.verdicts import Verdicts
from auditor.columns import Column, Ints, Mask
from auditor.vocabulary import Basis

T = TypeVar("T")


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    rounds: int = 0
    conflicting_rounds: int = 0
    outside_period: int = 0
    with_decisions: int = 0
    drew_without_decisions: int = 0
    currencies: Counter[str] = field(default_factory=Counter)
    # Hands by name; "" counts those that give none.
    by_dealer: Counter[str] = field(default_factory=Counter)
    by_table: Counter[str] = field(default_factory=Counter)
    by_shift: Counter[str] = field(default_factory=Counter)
    by_day: Counter[str] = field(default_factory=Counter)
    basis: BasisEvidence = field(default_factory=BasisEvidence)

    @property
    def hands(self) -> int:
        return self.statuses.total()

    def add(self, other: "Tally") -> None:
        for each in fields(self):
            own = getattr(self, each.name)
            if isinstance(own, int):
                setattr(self, each.name, own + getattr(other, each.name))
            else:
                own.update(getattr(other, each.name))


def count_part(
    verdicts: Verdicts, counted: Mask, days: Ints, statuses: Ints, conflicting_rounds: int
) -> Tally:
    hands = verdicts.hands
    decided = hands.decisions.where(bool)
    named = counted & hands.names("round").given
    drew = counted & verdicts.judged & (hands.cards.count > 2)
    return Tally(
        statuses=_count(Column(statuses, list(Status)), counted),
        rounds=int(np.count_nonzero(np.bincount(hands.rounds[named]))),
        conflicting_rounds=conflicting_rounds,
        outside_period=int((~counted).sum()),
        with_decisions=int((counted & decided).sum()),
        drew_without_decisions=int((drew & ~decided).sum()),
        currencies=_count(hands.currencies, counted & ~hands.unreadable),
        by_dealer=_count(hands.of_round("dealer"), counted),
        by_table=_count(hands.names("table").column(), counted),
        by_shift=_count(hands.of_round("shift"), counted),
        by_day=_count(Column.of(days).map(day_name), counted),
        basis=_basis_evidence(verdicts) if hands.log.has_money else BasisEvidence(),
    )


def day_name(day: int) -> str:
    return "" if day == NO_DAY else date.fromordinal(day).isoformat()


def _count(column: Column[T], rows: Mask) -> Counter[T]:
    times = np.bincount(column.codes[rows], minlength=len(column.values)).tolist()
    return +Counter(dict(zip(column.values, times, strict=True)))


def _basis_evidence(verdicts: Verdicts) -> BasisEvidence:
    judged = verdicts.judged
    payouts = [field for field in verdicts.hands.log.layout.amounts if field.endswith("payout")]
    shown_as_zero = verdicts.lost & (verdicts.units("payout") == 0) & (verdicts.stakes > 0)
    return BasisEvidence(
        judged=int(judged.sum()),
        fits=Counter({basis: int((judged & verdicts.paid_right(basis)).sum()) for basis in Basis}),
        negative_payouts=sum(int((verdicts.units(field) < 0).sum()) for field in payouts),
        losses_shown_as_zero=int(shown_as_zero.sum()),
    )
