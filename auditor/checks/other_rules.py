"""Would a finding vanish under another setting? Then the rules may be wrong, and not the dealer."""

import json
from collections.abc import Hashable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, get_args

from auditor.base.money import to_units
from auditor.base.threads import lazy
from auditor.base.vocabulary import Event
from auditor.checks.replay import replay
from auditor.checks.round import About, Finding, Round
from auditor.game.dealer import BLACKJACK, STANDS_ON
from auditor.game.play import Fault, State
from auditor.game.rules import Rules, changed, flat_settings
from auditor.logs.table.rows import Recorded, Row
from auditor.results.codes import Code

Setting = str
"""One or two keys with their values, as JSON: text, so that it can stand in a column."""

CHIPS = {chip: to_units(Decimal(chip)) for chip in ("0.50", "1", "0.25", "2.50", "5", "0.10")}
_OF_THE_DRAW = (Code.DEALER_OVERDRAW, Code.DEALER_UNDERDRAW)
_SIMPLEST_TERMS = 5
_CROWD = 30  # Rows at one seat.
_KEY_BY_SUBJECT = {
    Fault.DOUBLE_TOTAL.name: "double_on",
    Fault.DOUBLE_AFTER_SPLIT.name: "double_after_split",
    Fault.DOUBLE_FOR_LESS.name: "double_for_less",
    Fault.SURRENDER_NOT_OFFERED.name: "surrender",
    Fault.EVEN_MONEY_NOT_OFFERED.name: "even_money",
    Fault.SPLIT_ACE_DREW.name: "hit_split_aces",
    Fault.SPLIT_NOT_OFFERED.name: "split_by",
    Fault.SPLIT_NO_PAIR.name: "split_by",
    Fault.ACES_RESPLIT.name: "resplit_aces",
    Fault.STOOD_BELOW_12.name: "must_hit_below_12",
    Fault.DREW_ON_21.name: "no_card_on_21",
    Event.INSURANCE: "insurance",
    "": "hole_card",
}


@lru_cache(maxsize=1 << 10, typed=True)
def setting(**values: Any) -> Setting:
    return json.dumps(values)


def each_value(key: str) -> list[Setting]:
    kind = Rules.model_fields[key].annotation
    return [
        setting(**{key: value}) for value in ((False, True) if kind is bool else get_args(kind))
    ]


@lru_cache(maxsize=1 << 10)
def under(rules: Rules, other: Setting) -> Rules:
    return changed(rules, json.loads(other))


class Explainer:
    """Tries other settings on the findings of one round."""

    def __init__(self, round: Round) -> None:
        self._round = round
        self._tried: dict[Hashable, list[Setting]] = {}

    def explained(self, finding: Finding) -> Finding:
        """Add the settings under which the finding would vanish, and no other take its place."""
        rules = self._round.rules
        others = [s for s in _worth_trying(self._round, finding) if under(rules, s) != rules]
        if not others:
            return finding
        # On a hand that thousands share, the same mistake is tried only once.
        row, paid = finding.row, finding.paid or 0
        share = (paid < 0, _ratio(abs(paid), row.bet or 1))
        bet = self._round.bets.get(row.place)
        hand = (row.cards, row.decisions, bet.split if bet else row.seat)
        case = (finding.code, finding.subject, hand, share)
        if (case, *others) not in self._tried:
            self._tried[case, *others] = self._those_that_explain(finding, others)
        return finding._replace(explained_by=self._tried[case, *others])

    def _those_that_explain(self, finding: Finding, others: list[Setting]) -> list[Setting]:
        round = self._round
        rows, before = round.rows, round.findings
        if finding.about not in (About.ROUND, About.SHOE) and (kin := self._kin(finding.row)):
            # A seat can be judged without its neighbours, once it has the dealer's cards.
            rows = [row._replace(dealer_cards=round.dealer_cards) for row in kin]
            before = replay(Recorded(rows, []), round.log, round.rules).findings
        codes = [each.code for each in before]

        def explains(other: Setting) -> bool:
            after = replay(Recorded(rows, []), round.log, under(round.rules, other)).findings
            fewer = [each.code for each in after].count(finding.code) < codes.count(finding.code)
            return fewer and len(after) < len(before)

        return list(filter(explains, others))

    def _kin(self, row: Row) -> list[Row]:
        """Return the rows that a row is judged with, or none if it takes the whole round."""
        at_seat = self._seats[row.seat]
        if len(at_seat) <= _CROWD:
            return at_seat if row.seat else []
        if not row.seat:
            return [row]
        # A seat's rows are sorted by hand, so its first and last show whether it was split.
        hands = {(each.hand, each.cards): each for each in (at_seat[0], at_seat[-1], row)}
        return list(hands.values())

    @lazy
    def _seats(self) -> dict[str, list[Row]]:
        seats: dict[str, list[Row]] = {}
        for row in self._round.rows:
            seats.setdefault(row.seat, []).append(row)
        return seats


def _worth_trying(round: Round, finding: Finding) -> Iterator[Setting]:
    if finding.code in _OF_THE_DRAW:
        if round.draw.total == (STANDS_ON, True):
            yield from each_value("dealer_hits_soft_17")
        elif len(round.dealer_cards) == 1:
            yield from each_value("hole_card")
    elif finding.code is Code.ILLEGAL_DECISION:
        if finding.subject == Fault.SPLIT_TOO_OFTEN.name:
            yield setting(max_hands=max(seat.hand_count for seat in round.seats))
        elif finding.subject in _KEY_BY_SUBJECT:
            yield from each_value(_KEY_BY_SUBJECT[finding.subject])
    elif finding.code is Code.SIDE_BET_PAYOUT:
        yield from _other_odds(round, finding)
    elif finding.due is not None and finding.code is not Code.INSURANCE_PAYOUT:
        yield from _other_settlements(round, finding)


def _other_settlements(round: Round, finding: Finding) -> Iterator[Setting]:
    bet = round.bets.get(finding.row.place)
    if not (bet and bet.row.bet) or finding.paid is None or finding.due is None:
        return
    state, paid, stake = bet.play.finish.state, finding.paid, bet.row.bet
    if finding.code is Code.BLACKJACK_PAYOUT:
        yield from (setting(blackjack_pays=ratio) for ratio in _ratio(paid, stake))
    if state in (State.BLACKJACK, State.SURRENDERED):
        back = paid + stake * (state is State.SURRENDERED)
        for chip, units in CHIPS.items():
            if back % units == 0 and abs(paid - finding.due) < units:
                yield setting(rounding="down" if paid < finding.due else "up", chip=chip)
        yield setting(rounding="exact")
    may_be_spared = bet.split or bet.play.doubled or state is State.SURRENDERED
    if may_be_spared and round.draw.ends == {BLACKJACK}:
        yield from each_value(
            "surrender" if state is State.SURRENDERED else "dealer_blackjack_takes"
        )
    if bet.values == (7, 7, 7):
        for way, bonus in (("on-top", paid - finding.due), ("instead", paid)):
            for ratio in _ratio(bonus, stake):
                yield setting(three_sevens=way, three_sevens_pays=ratio)
    if bet.play.doubled and 1 in bet.values[:2]:
        yield from each_value("doubled_ace_counts_1")


def _other_odds(round: Round, finding: Finding) -> Iterator[Setting]:
    (side,) = (side for side in finding.row.side_bets if side.name == finding.subject)
    if side.stake and finding.paid and finding.due and finding.due > 0:
        for key in flat_settings(round.rules):
            if key.startswith(f"side_bets.{side.name}."):
                yield from (setting(**{key: ratio}) for ratio in _ratio(finding.paid, side.stake))


@lru_cache(maxsize=1 << 10)
def _ratio(won: int, stake: int) -> tuple[str, ...]:
    """As a ratio that a house might print on its felt, if it is one."""
    ratio = Fraction(won, stake)
    printable = 0 < ratio.numerator < 10_000 and ratio.denominator <= _SIMPLEST_TERMS
    return (f"{ratio.numerator}:{ratio.denominator}",) if printable else ()
