"""Replay the bets on columns: how each hand was played, how it ended, and what it is due.

Every check takes these facts from here, so that each is derived once.
"""

from collections.abc import Callable, Iterable
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from auditor.base.cards import ACE, TEN, Values
from auditor.base.columns import (
    Column,
    Ints,
    Mask,
    Selection,
    anywhere,
    cases,
    departs,
    first_where,
    judge,
)
from auditor.base.money import as_net
from auditor.base.threads import lazy
from auditor.base.vocabulary import Decision, Decisions, Result
from auditor.checks.bets import Bets
from auditor.checks.split_hands import OtherHand, most_telling_first
from auditor.game.dealer import BLACKJACK, Draw, End, follow_draw, has_seen_blackjack
from auditor.game.play import Finish, Play, State, drew_a_card, follow_play, recorded_decisions
from auditor.game.rules import Rules
from auditor.game.settlement import Due, Outcome, due, outcomes, surrender_waits, whole_stake
from auditor.game.totals import is_ace_and_ten, is_unlisted
from auditor.logs.table.rows import Row, by_content

OUTCOMES = (None, *Outcome)
"""A column of outcomes holds their `value`, which is their position here."""


class Settlement(NamedTuple):
    """What some bets are due, under one reading of how they were played and how they ended."""

    rows: Selection
    plays: Column[Play]
    outcomes: Column[Outcome]
    stakes: Ints
    due: Due[Ints]


class Bet(NamedTuple):
    """One row with the facts of its replay, for a check that looks at a few bets together."""

    at: int
    row: Row
    seat: int
    hand: int
    played: bool
    whole: bool
    hand_count: int
    split: bool
    maybe_split: bool
    values: Values
    decisions: Decisions
    play: Play
    stake: int
    spared: bool
    draw: Draw
    rules: Rules


Hand = list[Bet]
Seat = list[Hand]


class Replay:
    """Derives each fact when it is first asked for. They mean nothing on rows not `played`."""

    def __init__(self, bets: Bets) -> None:
        self.bets, self.log, self.rules = bets, bets.log, bets.rules

    @lazy
    def dealt(self) -> Mask:
        """The hands that have two cards or a total."""
        return self.bets.values.where(lambda values: len(values) > 1 or is_unlisted(values))

    @lazy
    def played(self) -> Mask:
        """The bets that are settled."""
        return self.bets.seated & self.dealt

    @lazy
    def split(self) -> Mask:
        """The hands that come from a split."""
        bets = self.bets
        says_so = bets.decisions.where(lambda made: Decision.SPLIT in made)
        split: Mask = anywhere(says_so & bets.seated, bets.seats) | (bets.hand_count > 1)
        split |= bets.other_hand == OtherHand.SURELY
        if not bets.void.any():
            return split
        # A box that was dealt again after a void also has two hands, but not two numbers for them.
        numbered = bets.hand_names > 0
        other = numbered & (bets.hand_names != bets.hand_names[first_where(numbered, bets.seats)])
        return np.where(bets.void, anywhere(says_so | other, bets.seats), split)

    @lazy
    def maybe_split(self) -> Mask:
        """The hands of which the log cannot tell whether they come from a split."""
        bets = self.bets
        in_doubt: Mask = bets.other_hand == OtherHand.PERHAPS
        if not bets.seat_names.all():
            several_numbers = anywhere(departs(bets.hand_names, bets.rounds), bets.rounds)
            in_doubt |= (bets.seat_names == 0) & several_numbers
        return in_doubt & ~self.split

    @lazy
    def decisions(self) -> Column[Decisions]:
        """The decisions that each row records, in whichever of its cells."""
        bets = self.bets
        doubled = Column.of(bets.units("double") > 0)
        cashed_out = bets.results.map(lambda result: result is Result.CASH_OUT)
        surrendered = Column.of(self._surrendered())
        return judge(recorded_decisions, bets.decisions, doubled, surrendered, cashed_out)

    def _surrendered(self) -> Mask:
        """Return where the result says so, and the sum is not one that ordinary play gives."""
        bets, says_so = self.bets, self.bets.results.among(Result.SURRENDER)
        if not says_so.any():
            return says_so
        stakes, payouts = bets.units("bet"), bets.amounts["payout"]
        net = as_net(payouts.units, stakes, self.log.basis, loss=0)
        too_late = self.rules.where(surrender_waits) & bets.dealer_values.where(is_ace_and_ten)
        shows_size = (stakes != 0) & payouts.given & self.log.shows_losses
        unusual = (abs(net) != stakes) & (net != 0)
        surrendered: Mask = says_so & np.where(shows_size, unusual | too_late, payouts.units == 0)
        return surrendered

    @lazy
    def plays(self) -> Column[Play]:
        """How each hand was played."""
        return self._plays(self.split)

    @lazy
    def plays_if_split(self) -> Column[Play]:
        """The other reading of the hands that are `maybe_split`, and the only one of the rest."""
        return self._plays(self.split | self.maybe_split) if self.maybe_split.any() else self.plays

    def _plays(self, split: Mask) -> Column[Play]:
        return judge(follow_play, self.bets.values, self.decisions, Column.of(split), self.rules)

    @lazy
    def finishes(self) -> Column[Finish]:
        """How each hand ended."""
        return self.plays.map(lambda play: play.finish)

    def in_state(self, *states: State) -> Mask:
        """Return the hands that ended in one of these states."""
        return self.finishes.where(lambda finish: finish.state in states)

    def played_on(self, among: Mask) -> Mask:
        """Return which of some bets drew or were split, which a peek at a blackjack rules out."""
        rows = among & self.played
        drew = judge(drew_a_card, self.bets.values.take(rows), self.decisions.take(rows)).where()
        rows[rows] = drew | self.split[rows]
        return rows

    @lazy
    def up_values(self) -> Column[int]:
        """The value of the dealer's up-card, or 0 where it is unknown."""
        return self.bets.up_cards.map(lambda card: card.value)

    @lazy
    def peeked(self) -> Mask:
        """The rounds in which a dealer with a blackjack knew of it before play."""
        return judge(has_seen_blackjack, self.up_values, self.rules).where()

    @lazy
    def _only_peeked(self) -> Mask:
        alone = self.bets.dealer_values.where(lambda values: values in ((ACE,), (TEN,)))
        return alone & self.peeked

    @lazy
    def _went_on_after_peek(self) -> Mask:
        late = self.rules.where(surrender_waits)
        gave_up = late & self.in_state(State.SURRENDERED) & self.played & self._only_peeked
        return anywhere(self.played_on(self._only_peeked) | gave_up, self.bets.rounds)

    @lazy
    def draws(self) -> Column[Draw]:
        """The dealer's cards in each row's round, as the rules read them."""
        went_on = Column.of(self._went_on_after_peek)
        return judge(follow_draw, self.bets.dealer_values, self.rules, went_on)

    @lazy
    def draw_in_doubt(self) -> Mask:
        """The rounds in which an unreadable row may show that the dealer's hand is complete."""
        stopped = self._only_peeked & ~self._went_on_after_peek
        return self.bets.dealer_in_doubt | (stopped & anywhere(self.bets.damaged, self.bets.rounds))

    @lazy
    def ends(self) -> Column[frozenset[End]]:
        """The end of the dealer's hand, or each that it could still reach."""
        return self.draws.map(lambda draw: draw.ends)

    @lazy
    def dealer_blackjack(self) -> Mask:
        """The rounds in which the dealer has a blackjack."""
        return self.ends.among({BLACKJACK})

    @lazy
    def spared(self) -> Mask:
        """The rounds in which the dealer has a blackjack that may take less than every stake."""
        takes_less = self.rules.where(lambda rules: rules.dealer_blackjack_takes != "all")
        return self.dealer_blackjack & takes_less

    @lazy
    def possible(self) -> Column[tuple[Outcome, ...]]:
        """Each outcome that a bet may have. There are several if the dealer did not finish."""
        return judge(outcomes, self.finishes, self.ends, self.rules)

    @lazy
    def certain(self) -> Mask:
        """The bets whose outcome the cards decide."""
        return self.possible.where(lambda each: len(each) == 1)

    @lazy
    def doubled(self) -> Mask:
        """The bets that were doubled."""
        return self.plays.where(attrgetter("doubled"))

    @lazy
    def cashed_out(self) -> Mask:
        """The hands that were sold at the house's price."""
        return self.played & self.in_state(State.CASHED_OUT, State.BLACKJACK_CASHED_OUT)

    @lazy
    def settlement(self) -> Settlement:
        """What every bet is due as it was played, if it has the first of its possible outcomes."""
        return self.settle(slice(None), self.plays, self.possible.map(itemgetter(0)))

    def settle(self, rows: Selection, plays: Column[Play], ended: Column[Outcome]) -> Settlement:
        """Return what some bets are due if they were played and ended so."""
        bets, doubles = self.bets.units("bet")[rows], self.bets.amounts["double"].take(rows)
        doubled = plays.where(attrgetter("doubled"))
        stakes = whole_stake(bets, doubles.units, doubles.given, doubled)
        return Settlement(rows, plays, ended, stakes, self.sums_due(rows, due, ended, stakes))

    def sums_due(
        self, rows: Selection, rule: Callable[..., Due[Ints]], verdicts: Column[Any], stakes: Ints
    ) -> Due[Ints]:
        """Return `rule(verdict, stakes, rules, coin)` for some rows, asking once for each case."""
        least, most = np.zeros((2, len(stakes)), stakes.dtype)
        columns = verdicts, self.rules.take(rows), self.bets.coins.take(rows)
        for (verdict, rules, coin), own in cases(*columns):
            least[own], most[own] = rule(verdict, stakes[own], rules, coin)
        return Due(least, most)

    def bets_at(self, rows: Ints) -> list[Bet]:
        """Return some rows as plain values, sorted by their content."""
        bets = self.bets
        arrays = (bets.seats, bets.hands, self.played, bets.whole, bets.hand_count)
        found = map(
            Bet,
            rows.tolist(),
            bets.rows(rows),
            *(array[rows].tolist() for array in (*arrays, self.split, self.maybe_split)),
            *(column.at(rows) for column in (bets.values, self.decisions, self.plays)),
            self.settlement.stakes[rows].tolist(),
            self.spared[rows].tolist(),
            self.draws.at(rows),
            self.rules.at(rows),
        )
        return sorted(found, key=lambda bet: by_content(bet.row))

    def together(self, rows: Mask, groups: Ints) -> Iterable[list[Bet]]:
        """Return all the rows of each group that has one of these rows, sorted by their content."""
        found: dict[int, list[Bet]] = {}
        if rows.any():
            for bet in self.bets_at(np.flatnonzero(anywhere(rows, groups))):
                found.setdefault(groups[bet.at], []).append(bet)
        return found.values()


def seats_in(bets: Iterable[Bet]) -> list[Seat]:
    """Return the played bets of a box, grouped by seat and then by hand."""
    played = [bet for bet in bets if bet.played]
    seats: dict[int, dict[int, Hand]] = {bet.seat: {} for bet in played}
    for bet in sorted(played, key=lambda bet: most_telling_first(bet.row)):
        seats[bet.seat].setdefault(bet.hand, []).append(bet)
    return [list(hands.values()) for hands in seats.values()]


def first_bet(bets: Iterable[Bet]) -> Bet:
    """Return the bet that stands first in the file."""
    return min(bets, key=lambda bet: bet.row.line)
