"""What a part of a log adds to the report besides its findings. Tallies add up, in any order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TypeVar

import numpy as np

from auditor.base.columns import Column, Ints, Mask, firsts, group
from auditor.base.money import UNIT
from auditor.base.vocabulary import PEOPLE, Basis
from auditor.checks.basis import BasisEvidence
from auditor.checks.overlaps.fingerprints import has_a_time
from auditor.checks.round import Status
from auditor.checks.verdicts import Verdicts, fits
from auditor.config.privacy import Aliases
from auditor.game.dealer import passes_soft_17
from auditor.game.settlement import Outcome
from auditor.game.side_bets import NoOdds
from auditor.logs.cells.flaws import RAGGED
from auditor.logs.cells.times import Has, day_name

T = TypeVar("T")


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    rows: int = 0
    """Counted or not."""
    rounds: int = 0
    unnumbered_rounds: int = 0
    untimed_rounds: int = 0
    """Rounds with no date or no time, whose copies in other logs cannot be recognised."""
    conflicting_rounds: int = 0
    outside_period: int = 0
    with_zone: int = 0
    """Hands whose time carries a zone."""
    with_decisions: int = 0
    drew_without_decisions: int = 0
    cashed_out: int = 0
    by_total: int = 0
    """Hands that are known by their total, and not card by card."""
    rounds_by_total: int = 0
    """Rounds in which that is so of the dealer's hand."""
    doubles_like_marks: int = 0
    """A double of 1 on a hand that was settled as for a full one."""
    doubles_like_sums: int = 0
    without_shoe: int = 0
    shuffled_continuously: int = 0
    unchecked_side_bets: Counter[tuple[str, NoOdds]] = field(default_factory=Counter)
    currencies: Counter[str] = field(default_factory=Counter)
    # Hands by name; "" counts those that give none.
    by_dealer: Counter[str] = field(default_factory=Counter)
    by_table: Counter[str] = field(default_factory=Counter)
    by_shift: Counter[str] = field(default_factory=Counter)
    by_day: Counter[str] = field(default_factory=Counter)
    by_dealer_and_player: Counter[tuple[str, str]] = field(default_factory=Counter)
    rounds_by_dealer: Counter[str] = field(default_factory=Counter)
    names: set[tuple[str, str]] = field(default_factory=set)
    """Each table, shift and person as the log spells it, with its field."""
    rule_followed: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By key, table and gaming day: the cases that bear out a rule which slips also break."""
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
    verdicts: Verdicts,
    counted: Mask,
    of_counted_round: Mask,
    days: Ints,
    statuses: Ints,
    aliases: Aliases,
) -> Tally:
    """Count some rows. A row may count although its round is counted in another log."""
    hands = verdicts.hands
    decided = hands.decisions.where(bool)
    named = of_counted_round & hands.names("round").given
    drew = counted & verdicts.judged & (hands.cards.count > 2)
    shuffled = verdicts.rules.where(lambda rules: rules.continuous_shuffler)
    # The cells of a ragged row may have slipped, and name no table or dealer at all.
    placed = counted & ~np.isin(hands.cells["flaw"].to_numpy(), RAGGED)
    if aliases:
        placed &= ~hands.unreadable
    dealers, players = (
        each.map(aliases.of) for each in (hands.of_round("dealer"), hands.names("player").column())
    )
    tables, gaming_days = hands.names("table").column(), Column.of(days).map(day_name)
    opens_round = firsts(hands.rounds)[hands.rounds] == np.arange(len(hands))
    opens_round &= of_counted_round
    followed: Counter[tuple[str, str, str]] = Counter()
    for key, rows in _rules_followed(verdicts, opens_round):
        cases = _count_pairs(tables, gaming_days, rows & counted & (statuses == Status.VERIFIED))
        followed.update({(key, *place): n for place, n in cases.items()})
    bets, doubles, payouts = map(verdicts.units, ("bet", "double", "payout"))
    marks = (doubles == UNIT) & (bets > UNIT) & (np.abs(payouts) == 2 * bets)
    return Tally(
        statuses=_count(Column(statuses, list(Status)), counted),
        rounds=int(np.count_nonzero(np.bincount(hands.rounds[named]))),
        untimed_rounds=int((opens_round & ~has_a_time(hands)).sum()),
        rows=len(hands),
        with_zone=int(np.count_nonzero(hands.times.has & Has.ZONE)),
        without_shoe=int(
            (counted & ~shuffled & ~hands.unreadable & ~hands.names("shoe").given).sum()
        ),
        shuffled_continuously=int((counted & shuffled).sum()),
        with_decisions=int((counted & decided).sum()),
        drew_without_decisions=int((drew & ~decided).sum()),
        cashed_out=int((counted & verdicts.cashed_out).sum()),
        by_total=int((counted & hands.cards.unlisted).sum()),
        rounds_by_total=int(
            (counted & opens_round & hands.dealer_cards.unlisted[verdicts.dealer_rows]).sum()
        ),
        doubles_like_marks=int(marks.sum()),
        doubles_like_sums=int(((doubles != 0) & (doubles != UNIT)).sum()),
        currencies=_count(hands.currencies, counted & ~hands.unreadable),
        by_dealer=_count(dealers, placed),
        by_table=_count(tables, placed),
        by_shift=_count(hands.of_round("shift"), placed),
        by_day=_count(gaming_days, counted),
        by_dealer_and_player=_count_pairs(dealers, players, placed & dealers.where(bool)),
        rounds_by_dealer=_count(dealers, placed & opens_round & dealers.where(bool)),
        names={
            (name, spelling)
            for name in filter(hands.log.has, ("table", "shift", *PEOPLE))
            for spelling in _count(hands.names(name).column(), placed)
        },
        rule_followed=followed,
        basis=_basis_evidence(verdicts) if hands.log.has_money else BasisEvidence(),
    )


def _rules_followed(verdicts: Verdicts, opens_round: Mask) -> Iterator[tuple[str, Mask]]:
    blackjacks = verdicts.outcomes.where(lambda settled: settled is Outcome.BLACKJACK)
    yield "blackjack_pays", blackjacks
    yield "rounding", blackjacks & (verdicts.units("payout") % UNIT != 0)
    for name in verdicts.hands.log.layout.side_bets:
        yield f"side_bets.{name}", verdicts.units(f"side_{name}_payout") > 0
    yield (
        "dealer_hits_soft_17",
        opens_round
        & verdicts.hands.dealer_cards.values.take(verdicts.dealer_rows).where(passes_soft_17),
    )


def _count(column: Column[T], rows: Mask) -> Counter[T]:
    times = np.bincount(column.codes[rows], minlength=len(column.values)).tolist()
    return +Counter(dict(zip(column.values, times, strict=True)))


def _count_pairs(one: Column[str], other: Column[str], rows: Mask) -> Counter[tuple[str, str]]:
    places = np.flatnonzero(rows)
    pairs = group(one.codes[places], other.codes[places])
    examples = places[firsts(pairs)]
    names = zip(one.at(examples), other.at(examples), strict=True)
    return Counter(dict(zip(names, np.bincount(pairs).tolist(), strict=True)))


def _basis_evidence(verdicts: Verdicts) -> BasisEvidence:
    judged = verdicts.judged
    payouts = [field for field in verdicts.hands.log.layout.amounts if field.endswith("payout")]
    shown_as_zero = verdicts.lost & (verdicts.units("payout") == 0) & (verdicts.stakes > 0)
    reversed_fits = fits(-verdicts.units("payout"), verdicts.due, verdicts.stakes, Basis.NET)
    return BasisEvidence(
        judged=int(judged.sum()),
        fits=Counter({basis: int((judged & verdicts.paid_right(basis)).sum()) for basis in Basis}),
        negative_payouts=sum(int((verdicts.units(field) < 0).sum()) for field in payouts),
        losses_shown_as_zero=int(shown_as_zero.sum()),
        fit_reversed=int((judged & reversed_fits).sum()),
    )
