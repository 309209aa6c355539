"""The rules' verdicts on a whole part, as columns: asked for once for each distinct case."""

import numpy as np

from auditor.base.columns import Column, Ints, Mask, anywhere, flags, group, highest, judge, members
from auditor.base.money import smallest_unit
from auditor.base.threads import lazy
from auditor.base.vocabulary import Basis, Decision, Result
from auditor.checks.basis import as_written
from auditor.game.dealer import Draw, End, follow_draw
from auditor.game.play import (
    Finish,
    Play,
    follow_play,
    recorded_decisions,
)
from auditor.game.rules import Rulebook
from auditor.game.settlement import (
    BEST_WITHOUT_CASH_OUT,
    LOSSES,
    Due,
    Outcome,
    due,
    outcomes,
)
from auditor.logs.table.hands import Hands

# Larger sums could overflow 64 bits at the longest odds. The replay's integers have no such limit.
LARGEST = 4 * 10**14


class Verdicts:
    def __init__(self, hands: Hands, rulebook: Rulebook) -> None:
        self.hands = hands
        self.rules = hands.names("table").column().map(rulebook.at)
        self._units: dict[str, Ints] = {}

    def units(self, field: str) -> Ints:
        if field not in self._units:
            self._units[field] = self._read_units(field)
        return self._units[field]

    def _read_units(self, field: str) -> Ints:
        return self.hands.amounts(field).numbers(lambda n: max(-LARGEST, min(n or 0, LARGEST)))

    @lazy
    def judged(self) -> Mask:
        """Rows whose outcome the cards decide."""
        return self._played & self.outcomes.where(bool) & ~self.cashed_out

    @lazy
    def cashed_out(self) -> Mask:
        return self._played & self.outcomes.where(BEST_WITHOUT_CASH_OUT.__contains__)

    @lazy
    def _played(self) -> Mask:
        not_void = self.hands.results.where(lambda result: result is not Result.VOID)
        return not_void & ~self.hands.unreadable & self.hands.cards.dealt

    @lazy
    def lost(self) -> Mask:
        return self.judged & self.outcomes.where(LOSSES.__contains__)

    @lazy
    def hand_ids(self) -> Ints:
        numbers = self.hands.names("hand")
        return group(
            self.hands.seats, numbers.codes, self.hands.cards.values.codes * ~numbers.given
        )

    @lazy
    def hand_count(self) -> Ints:
        return members(self.hand_ids, self.hands.seats)

    @lazy
    def split(self) -> Mask:
        says_so = self.hands.decisions.where(lambda made: Decision.SPLIT in made)
        return anywhere(says_so, self.hands.seats) | (self.hand_count > 1)

    @lazy
    def dealer_rows(self) -> Ints:
        """For each row, the row of its round that lists the most of the dealer's cards."""
        rows, rounds = len(self.hands), self.hands.rounds
        fullest: Ints = highest(self.hands.dealer_cards.count * rows + np.arange(rows), rounds)
        return fullest[rounds] % rows

    @lazy
    def draws(self) -> Column[Draw]:
        return judge(follow_draw, self.hands.dealer_cards.values.take(self.dealer_rows), self.rules)

    @lazy
    def ends(self) -> Column[frozenset[End]]:
        return self.draws.map(lambda draw: draw.ends)

    @lazy
    def up_cards(self) -> Column[int]:
        return self.hands.dealer_cards.nth(0).take(self.dealer_rows).map(lambda card: card.value)

    @lazy
    def plays(self) -> Column[Play]:
        hands = self.hands
        double_staked = flags(self.units("double") > 0)
        surrendered = hands.results.map(lambda result: result is Result.SURRENDER)
        sold = hands.results.map(lambda result: result is Result.CASH_OUT)
        decisions = judge(recorded_decisions, hands.decisions, double_staked, surrendered, sold)
        return judge(follow_play, hands.cards.values, decisions, flags(self.split), self.rules)

    @lazy
    def finishes(self) -> Column[Finish]:
        return self.plays.map(lambda play: play.finish)

    @lazy
    def outcomes(self) -> Column[Outcome | None]:
        possible = judge(outcomes, self.finishes, self.ends, self.rules)
        return possible.map(lambda each: each[0] if len(each) == 1 else None)

    @lazy
    def stakes(self) -> Ints:
        bets = self.units("bet")
        unstated = self.hands.amounts("double").where(lambda units: units is None)
        doubles: Ints = np.where(unstated, bets, self.units("double"))
        return bets + doubles * self.plays.where(lambda play: play.doubled)

    @lazy
    def coins(self) -> Column[int]:
        """The smallest unit of each row's currency."""
        return self.hands.currencies.map(smallest_unit)

    @lazy
    def due(self) -> Due[Ints]:
        least, most = np.zeros((2, len(self.hands)), np.int64)
        cases = judge(lambda *case: case, self.outcomes, self.rules, self.coins)
        for code, (settled, rules, coin) in enumerate(cases.values):
            if settled:
                rows = np.flatnonzero(cases.codes == code)
                least[rows], most[rows] = due(settled, self.stakes[rows], rules, coin)
        return Due(least, most)

    def paid_right(self, basis: Basis) -> Mask:
        return fits(self.units("payout"), self.due, self.stakes, basis)


def fits(written: Ints, net: Due[Ints], stakes: Ints, basis: Basis) -> Mask:
    least, most = (as_written(bound, stakes, basis) for bound in net)
    return (least <= written) & (written <= most)
