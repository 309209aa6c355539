"""What a part of a log adds to the report besides its findings. Tallies add up, in any order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from auditor.audit.bets_table import stake_results
from auditor.audit.unchecked_bets import UncheckedBets
from auditor.base.columns import Column, Ints, Mask, cases, count_together
from auditor.base.money import UNIT
from auditor.checks.checked import Checked
from auditor.checks.findings import Status
from auditor.checks.misread_payouts import BasisEvidence
from auditor.checks.replay import Replay
from auditor.copies.index import has_a_date
from auditor.game.dealer import LOWEST_BUST, passes_soft_17
from auditor.game.expected_win import HAND, sums_with_a_rate
from auditor.game.play import State
from auditor.game.settlement import LOSSES, Outcome, Ruling, Unchecked
from auditor.game.totals import BEST
from auditor.logs.cells.flaws import RAGGED
from auditor.logs.cells.times import STAMPED, Has, day_name
from auditor.logs.fields import PEOPLE, payout_of, side_field

T = TypeVar("T")

_CARDS_OF_ANY_CHARLIE = 6
"""A hand of five cards that lost does not speak against a Charlie of six."""


@dataclass
class Tally:
    """The counts of a part, a log or a run. Those of hands leave out what is counted elsewhere."""

    statuses: Counter[Status] = field(default_factory=Counter)
    rows: int = 0
    """Every row, also those outside the period and those that other logs repeat."""
    rounds: int = 0
    unnumbered_rounds: int = 0
    undated_rounds: int = 0
    """The rounds with no date, whose copies in other logs cannot be recognised."""
    conflicting_rounds: int = 0
    outside_period: int = 0
    with_zone: int = 0
    """The hands whose time carries a zone."""
    in_utc: int = 0
    """Those whose zone is UTC, which few houses have on their clock."""
    with_decisions: int = 0
    drew_without_decisions: int = 0
    cashed_out: int = 0
    by_total: int = 0
    """The hands that are known by their total, and not card by card."""
    rounds_by_total: int = 0
    """The rounds in which the dealer's hand is known only by its total."""
    doubles_like_marks: int = 0
    """The hands with a double of 1 that were settled as for a full one."""
    doubles_like_sums: int = 0
    shoes: int = 0
    overfull_shoes: int = 0
    """The shoes that hold over twice the cards of their decks."""
    without_shoe: int = 0
    shuffled_continuously: int = 0
    shared: int = 0
    """The hands played at a seat whose players share the deal."""
    undated: int = 0
    """The rows with no date, among all the `rows`."""
    unchecked: Counter[tuple[str, Unchecked]] = field(default_factory=Counter)
    """The unverified side bets by name and reason. The name of a hand is ""."""
    unchecked_bets: UncheckedBets = field(default_factory=UncheckedBets)
    side_bets: set[str] = field(default_factory=set)
    currencies: Counter[str] = field(default_factory=Counter)
    # Hands by name; "" counts those that give none.
    by_dealer: Counter[str] = field(default_factory=Counter)
    by_table: Counter[str] = field(default_factory=Counter)
    by_shift: Counter[str] = field(default_factory=Counter)
    by_day: Counter[str] = field(default_factory=Counter)
    by_dealer_and_player: Counter[tuple[str, str]] = field(default_factory=Counter)
    rounds_by_dealer: Counter[str] = field(default_factory=Counter)
    names: set[tuple[str, str]] = field(default_factory=set)
    """Each shift and person as the log spells it, with its field."""
    rule_followed: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """By key, `table_key` and gaming day, the cases that bear out a rule in force."""
    basis: BasisEvidence = field(default_factory=BasisEvidence)
    situations: Counter[tuple[str, str]] = field(default_factory=Counter)
    """For an analysis, how often each situation occurred, by its key and its title in JSON."""
    daily: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """The counts that a casebook keeps, by gaming day, `Counted` and names."""

    @property
    def hands(self) -> int:
        """The number of hands."""
        return self.statuses.total()

    @property
    def tells_shoes_apart(self) -> bool:
        """Whether the numbers in the log's column of shoes can be those of shoes."""
        return 2 * self.overfull_shoes <= self.shoes

    @property
    def unverified_bets(self) -> int:
        """The number of hands, insurances and side bets that are unverified."""
        side_bets = sum(bets for (name, _), bets in self.unchecked.items() if name)
        return self.statuses[Status.UNVERIFIED] + side_bets + self.unchecked_bets.total

    def add(self, other: "Tally") -> None:
        """Add another tally to this one."""
        for each in fields(self):
            own = getattr(self, each.name)
            if isinstance(own, int):
                setattr(self, each.name, own + getattr(other, each.name))
            else:
                own.update(getattr(other, each.name))


def count_part(
    checked: Checked, counted: Mask, of_counted_round: Mask, named: Mask, days: Ints, statuses: Ints
) -> Tally:
    """Count some rows of a part.

    A row may count although its round is counted in another log. Only the `named` rows are counted
    under the names that they give.
    """
    hands, replay = checked.hands, checked.replay
    judged = replay.dealt & ~hands.unreadable & ~replay.bets.void & replay.certain
    judged &= ~replay.cashed_out & ~replay.open_facts.among(Unchecked.FREE_STAKE)
    decided, opens_round = hands.decisions.where(), hands.opens_round & of_counted_round
    shuffled = replay.rules.where(lambda rules: rules.continuous_shuffler)
    bets, doubles, payouts = map(replay.bets.units, ("bet", "double", "payout"))
    columns = {field: hands.names(field).column() for field in ("shift", *PEOPLE)}
    dealers, gaming_days = hands.of_round("dealer").column(), Column.of(days).map(day_name)

    def total(rows: Mask) -> int:
        return int(np.count_nonzero(rows & counted))

    verified = counted & (statuses == Status.VERIFIED)
    followed: Counter[tuple[str, str, str]] = Counter()
    for key, rows in _rules_followed(replay, judged, opens_round):
        by_day = count_together(rows & verified, hands.tables.column(), gaming_days)
        followed.update({(key, table, day): n for (table, day), n in by_day.items()})
    return Tally(
        statuses=_count(Column(statuses, list(Status)), counted),
        rows=len(hands),
        rounds=int(np.count_nonzero(opens_round & hands.names("round").given)),
        undated_rounds=int(np.count_nonzero(opens_round & ~has_a_date(hands))),
        conflicting_rounds=total(opens_round & checked.misnumbered),
        with_zone=int(np.count_nonzero(hands.times.has & Has.ZONE)),
        in_utc=int(np.count_nonzero((hands.times.has == STAMPED) & (hands.times.offset == 0))),
        without_shoe=total(
            ~shuffled & ~hands.shared & ~hands.unreadable & ~hands.names("shoe").given
        ),
        shuffled_continuously=total(shuffled),
        side_bets=set(replay.bets.side_bets),
        shared=total(hands.shared & ~shuffled),
        undated=int(np.count_nonzero(hands.placed.has & Has.DATE == 0)),
        with_decisions=total(decided),
        drew_without_decisions=total(judged & (hands.cards.count > 2) & ~decided),
        cashed_out=total(replay.cashed_out),
        by_total=total(hands.cards.unlisted),
        rounds_by_total=total(opens_round & hands.dealer_cards.unlisted[hands.dealer_rows]),
        doubles_like_marks=int(
            ((doubles == UNIT) & (bets > UNIT) & (abs(payouts) == 2 * bets)).sum()
        ),
        doubles_like_sums=int(((doubles != 0) & (doubles != UNIT)).sum()),
        currencies=_count(hands.currencies, counted & ~hands.unreadable),
        by_dealer=_count(dealers, named),
        by_table=_count(hands.names("table").column(), named),
        by_shift=_count(hands.of_round("shift").column(), named),
        by_day=_count(gaming_days, counted),
        by_dealer_and_player=count_together(named & dealers.where(), dealers, columns["player"]),
        rounds_by_dealer=_count(dealers, named & opens_round & dealers.where()),
        names={
            (field, spelling)
            for field in filter(hands.log.has, columns)
            for spelling in _count(columns[field], named)
        },
        rule_followed=followed,
        basis=BasisEvidence.of(replay, judged) if hands.log.has_money else BasisEvidence(),
    )


def _rules_followed(replay: Replay, judged: Mask, opens_round: Mask) -> Iterator[tuple[str, Mask]]:
    bets = replay.bets
    blackjacks = judged & replay.settlement.rulings.among(Ruling(Outcome.BLACKJACK))
    yield "rounding", blackjacks & (bets.units("payout") % UNIT != 0)
    yield "blackjack_pays", blackjacks
    for name in bets.side_bets:
        yield f"side_bets.{name}", bets.units(payout_of(side_field(name))) > 0
    yield "dealer_hits_soft_17", opens_round & bets.dealer_values.where(passes_soft_17)

    stands = judged & replay.in_state(State.STANDS)
    points = replay.finishes.numbers(lambda finish: finish.points)
    dealer = replay.draws.numbers(lambda draw: draw.total.points)
    yield "dealer_22", stands & (dealer == LOWEST_BUST)
    yield "ties", stands & (dealer == points)
    # A hand that beats the dealer wins the same in every game.
    unwon = judged & (points <= dealer) & (dealer <= BEST)
    yield "charlie", stands & unwon & (bets.cards.count >= _CARDS_OF_ANY_CHARLIE)
    yield "bonuses", stands & unwon & (points == BEST)
    lost = judged & replay.settlement.rulings.where(lambda each: each.outcome in LOSSES)
    yield "free_double", lost & replay.doubled
    yield "free_split", lost & replay.split


def _count(column: Column[T], rows: Mask) -> Counter[T]:
    times = np.bincount(column.codes[rows], minlength=len(column.values)).tolist()
    return +Counter(dict(zip(column.values, times, strict=True)))


class Counted(StrEnum):
    """What is counted for each gaming day. Casebooks store these words, so they never change."""

    HANDS = "hands"
    """Hands are counted by their status."""
    ROUNDS = "rounds"
    """Rounds are counted by their dealer."""
    DEALT = "dealt"
    """Hands are counted by their dealer and their player."""
    TABLE = "table"
    """Hands are counted by their table."""
    TURNOVER = "turnover"
    """The players' own money in bets and doubles is added up by currency, in units."""
    FOLLOWED = "followed"
    """The cases that bear out a rule in force are counted by its key and their table."""
    AT_STAKE = "at stake"
    """All the players' own money is added up by table and currency, in units. So is the next."""
    WIN = "win"
    UNSETTLED = "unsettled"
    """The stakes whose payout is unknown are counted by table and currency."""
    DROP = "drop"
    """The counts of chips are added up by table and currency, in units. So is the next."""
    COUNTED_WIN = "counted win"
    OUTCOME = "outcome"
    """What was held against a ledger, or why it was not, is counted by that outcome."""
    RATED = "rated"
    """The `sums_with_a_rate` are added up by table, currency, their name and the rules in JSON."""


OF_TABLES = (Counted.TABLE, Counted.AT_STAKE, Counted.WIN, Counted.UNSETTLED, Counted.RATED)


def count_days(
    checked: Checked, counted: Mask, of_counted_round: Mask, days: Column[str], statuses: Ints
) -> Counter[tuple[str, ...]]:
    """Count some rows of a part. A row may count although its round is counted in another log."""
    hands, replay = checked.hands, checked.replay
    # Any cell of an unreadable row may have slipped, so such a row is counted under no name.
    sound = counted & ~hands.unreadable
    dealers, players = hands.of_round("dealer").column(), hands.names("player").column()
    opens_round = hands.opens_round & of_counted_round & hands.names("round").given
    nobody = Column.repeating("", len(hands))
    status_names = Column(statuses, [status.name.lower() for status in Status])
    counts = {
        Counted.HANDS: count_together(counted, days, status_names),
        Counted.ROUNDS: count_together(opens_round & sound, days, dealers)
        + count_together(opens_round & ~sound, days, nobody),
        Counted.DEALT: count_together(sound & dealers.where(), days, dealers, players),
        Counted.TABLE: count_together(sound, days, hands.names("table").column()),
        Counted.TURNOVER: Counter(),
    }
    if hands.log.has_money:
        staked, money = sound & ~replay.bets.void, replay.settlement.stakes.money
        for day_and_currency, rows in cases(days, hands.currencies):
            # Python's integers cannot overflow, however many stakes are added.
            counts[Counted.TURNOVER][day_and_currency] = sum(money[rows[staked[rows]]].tolist())
    counts |= _money_of_tables(checked, counted, days)
    return Counter(
        {
            (day, kind, *names): number
            for kind, own in counts.items()
            for (day, *names), number in own.items()
        }
    )


def _money_of_tables(
    checked: Checked, rows: Mask, days: Column[str]
) -> dict[Counted, Counter[Any]]:
    replay, hands = checked.replay, checked.hands
    at_stake, win, unsettled, rated = (Counter[Any]() for _ in range(4))
    # Any cell of a ragged row may have slipped, so it may be of any table.
    is_ragged = np.isin(hands.cells["flaw"].to_numpy(), RAGGED)
    blank = Column.repeating("", int(is_ragged.sum()))
    names = (
        each.replaced(is_ragged, blank)
        for each in (hands.names("table").column(), hands.currencies)
    )
    places = [(key, own) for key, own in cases(days, *names, replay.rules) if rows[own].any()]
    opening_bets = replay.opening_bets * replay.opens_seat
    for each in stake_results(checked):
        played = rows & each.stake.known & each.paid.known & ~replay.bets.void
        is_hand, stakes = each.kind == HAND, each.stake.units
        money = replay.settlement.stakes.money if is_hand else stakes
        for (*place, rules), own in places if each.placed.any() else ():
            win[*place] -= sum(each.paid.units[own[rows[own]]].tolist())
            unsettled[*place] += int(
                (rows & each.placed & ~each.paid.known & ~replay.bets.void)[own].sum()
            )
            own = own[played[own]]
            at_stake[*place] += sum(money[own].tolist())
            for name, sums in sums_with_a_rate(
                each.kind, (opening_bets if is_hand else stakes)[own], rules
            ):
                rated[*place, name, rules.as_json] += sum(sums.tolist())
    return {
        Counted.AT_STAKE: at_stake,
        Counted.WIN: win,
        Counted.UNSETTLED: unsettled,
        Counted.RATED: rated,
    }
