"""Was each side bet settled at its odds?"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from auditor.base.cards import Card
from auditor.base.columns import Column, Mask, judge
from auditor.base.phrases import say
from auditor.checks.basis import as_net
from auditor.checks.pairs import PossiblePairs
from auditor.checks.payouts import report_out_of_bounds
from auditor.checks.reasons import missettled
from auditor.checks.round import Extra, Finding, Listed, Round
from auditor.checks.verdicts import Verdicts, fits
from auditor.game.dealer import End
from auditor.game.rules import Odds, Rules
from auditor.game.settlement import Due, Units, at_odds, in_chips, nearest_due
from auditor.game.side_bets import ON_THE_DEALER, NoOdds, bust_pays, deal_pays
from auditor.logs.table.rows import Row, SideBet
from auditor.results.codes import Code

Pays = Odds | NoOdds
_NO_CARD = Card(0)
_UNCHECKED = (NoOdds.UNKNOWN_BET, NoOdds.CARDS_UNCLEAR)


def _due(stake: Units, pays: Pays, coin: int) -> Due[Units]:
    return at_odds(stake, pays, coin) if isinstance(pays, Odds) else Due(-stake, -stake)


def _is_right(paid: int, stake: int, pays: Pays, round: Round, row: Row) -> bool:
    """A house that rounds to its chip may round a side bet too, or pay it exactly."""
    sums = [_due(stake, pays, row.coin)]
    if isinstance(pays, Odds):
        sums.append(in_chips(stake, pays, round.rules, row.coin))
    return any(paid == nearest_due(each, paid) for each in sums)


def check_side_bets(round: Round) -> None:
    if not any(row.side_bets for row in round.rows):
        return
    pairs = PossiblePairs(round)
    for bet in round.bets.values():
        for side in bet.row.side_bets:
            if side.stake or side.payout:
                _check(round, bet.row, side, _possible(round, side, pairs.of(bet)))


def _possible(round: Round, side: SideBet, pairs: set[tuple[Card, Card]]) -> set[Pays]:
    pay_tables = round.rules.side_bets
    if not side.stake:
        return {NoOdds.LOST}
    if side.name == ON_THE_DEALER:
        return {bust_pays(end.bust, pay_tables) for end in round.draw.ends}
    up_card, by_value = (*round.dealer_cards, _NO_CARD)[0], round.log.notation.tens_by_value
    possible = {deal_pays(side.name, *pair, up_card, by_value, pay_tables) for pair in pairs}
    return possible or {NoOdds.CARDS_UNCLEAR}


def _check(round: Round, row: Row, side: SideBet, possible: set[Pays]) -> None:
    stake = side.stake or 0
    paid = as_net(side.payout or 0, stake, round.log.basis, loss=-stake)
    about = say("Side bet {name}", name=side.name)
    extras = round.extras.setdefault(row.place, [])
    if unchecked := [why for why in _UNCHECKED if why in possible]:
        extras.append(Extra(about, stake, paid, None))
        round.unchecked_side_bets.append((row.place, side.name, unchecked.pop()))
        return
    if side.name == ON_THE_DEALER and len(possible) > 1:
        extras.append(Extra(about, stake, paid, None))
        listed = Listed(
            row, paid, bounds=Due(-stake, max(_due(stake, p, row.coin).most for p in possible))
        )
        round.wait(listed)
        report_out_of_bounds(round, Code.SIDE_BET_PAYOUT, listed, side.name)
        return
    readings = {nearest_due(_due(stake, pays, row.coin), paid): pays for pays in possible}
    for pays in possible:
        if _is_right(paid, stake, pays, round, row):
            readings[paid] = pays
    due = min(readings, key=lambda units: (abs(units - paid), units))
    extras.append(Extra(about, stake, paid, due))
    if paid == due:
        return
    as_laid = round.draw.as_laid if side.name == ON_THE_DEALER else None
    if as_laid and _is_right(
        paid, stake, bust_pays(as_laid.bust, round.rules.side_bets), round, row
    ):
        round.paid_as_laid.append(Listed(row, paid, due))
        return
    pays = readings[due]
    if isinstance(pays, Odds):
        why = say("{bet} pays {wins}:{per} here", bet=about, wins=pays.wins, per=pays.per)
    else:
        why = say("{bet} has lost", bet=about) if stake else say("{bet} was not placed", bet=about)
    message = missettled(why, stake, paid, due)
    round.report(Finding(Code.SIDE_BET_PAYOUT, row, message, paid=paid, due=due, subject=side.name))


class SideBetColumns:
    """The same verdicts on whole columns, for the screen."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._pays = {name: self._judge(name) for name in verdicts.hands.log.layout.side_bets}

    def doubts(self) -> Iterator[Mask]:
        verdicts = self._verdicts
        may_be_split = verdicts.split | ~verdicts.hands.names("seat").given
        for name, pays in self._pays.items():
            stakes, payouts = verdicts.units(f"side_{name}"), verdicts.units(f"side_{name}_payout")
            least, most = -stakes, -stakes
            cases = judge(lambda *case: case, pays, verdicts.coins)
            for code, (each, coin) in enumerate(cases.values):
                rows = np.flatnonzero(cases.codes == code)
                least[rows], most[rows] = _due(stakes[rows], each or NoOdds.LOST, coin)
            unchecked = (stakes > 0) & pays.where(_UNCHECKED.__contains__)
            yield ~unchecked & ~fits(payouts, Due(least, most), stakes, verdicts.hands.log.basis)
            yield (stakes > 0) & (pays.where(lambda each: each is None) | may_be_split)

    def unchecked(self, rows: Mask) -> Counter[tuple[str, NoOdds]]:
        found: Counter[tuple[str, NoOdds]] = Counter()
        for name, pays in self._pays.items():
            staked = rows & (self._verdicts.units(f"side_{name}") > 0)
            for why in _UNCHECKED:
                found[name, why] = int((staked & pays.where({why}.__contains__)).sum())
        return +found

    def _judge(self, name: str) -> Column[Pays | None]:
        """None where the dealer has not finished."""
        verdicts, hands = self._verdicts, self._verdicts.hands
        if name == ON_THE_DEALER:
            return judge(_bust_pays, verdicts.ends, verdicts.rules)
        staked = verdicts.units(f"side_{name}") > 0
        up_cards = hands.dealer_cards.nth(0).take(verdicts.dealer_rows)
        cards = [hands.cards.nth(0), hands.cards.nth(1), up_cards]
        # Cards that cannot matter are left out of the key, or it would hardly repeat.
        matter = (staked, staked, staked & (name == "21_3"))
        keys = (
            Column(each.codes * rows, each.values) for each, rows in zip(cards, matter, strict=True)
        )
        return judge(
            partial(_deal_pays, name, hands.log.notation.tens_by_value), verdicts.rules, *keys
        )


def _bust_pays(ends: frozenset[End], rules: Rules) -> Pays | None:
    return bust_pays(min(ends).bust, rules.side_bets) if len(ends) == 1 else None


def _deal_pays(name: str, by_value: bool, rules: Rules, one: Card, other: Card, up: Card) -> Pays:
    return deal_pays(name, one, other, up, by_value, rules.side_bets)
