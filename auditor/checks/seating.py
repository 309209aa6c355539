"""Sort the rows of a log into seats and hands, and set aside those that cannot be replayed.

In nearly every round the columns say how the rows belong together. The few irregular ones are
resolved one by one, and their seats then join the same columns.
"""

from collections.abc import Callable

import numpy as np

from auditor.base.columns import Mask, anywhere, departs, group, group_sizes, runs
from auditor.base.vocabulary import Decision, Result
from auditor.checks.findings import Collector, Finding
from auditor.checks.irregular_rounds import IrregularRound, Round, plain_rounds, seats_of
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, OF_UNREADABLE_EVENTS
from auditor.logs.events.hands import EventHands
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.results.codes import Code


class Seating:
    """How each row belongs to its round."""

    def __init__(self, rows: int) -> None:
        self.collector = Collector(rows)
        """What is wrong with the record itself."""
        self.hands, self.hand_count = np.arange(rows), np.ones(rows, np.int64)
        self.in_play, self.seated, self.void, self.dealer_in_doubt = np.zeros((4, rows), np.bool_)
        """A row is in play unless it is unplayable, repeated or void, or the dealer is disputed.
        It is seated if the other rows of its seat do not contradict it either."""
        self.whole = np.ones(rows, np.bool_)
        self.other_hand = np.zeros(rows, np.int64)
        self.dealer_rows = np.full(rows, -1)
        """For each row, the row that holds its round's dealer's cards, or -1."""
        self.resolved = np.zeros(rows, np.bool_)

    def resolve(self, plain: Round, log: Log) -> None:
        """Seat the rows of one round."""
        round = IrregularRound(plain, log, self.collector)
        every = np.array([row.at for row in round.rows])
        self.resolved[every] = True
        self.in_play[every] = self.seated[every] = False
        self.in_play[[row.at for row in round.in_play]] = True
        self.void[[row.at for row in round.voided]] = True
        self.dealer_rows[every] = round.dealer_row.at if round.dealer_row else -1
        self.dealer_in_doubt[every] = round.dealer_in_doubt
        for seat in seats_of(round):
            for hand in seat.hands:
                for at in (row.at for row in hand):
                    self.seated[at], self.hands[at] = True, len(self.hands) + hand[0].at
                    self.hand_count[at], self.whole[at] = seat.hand_count, seat.whole
                    self.other_hand[at] = seat.other_hand

    def count_uncertain(self) -> int:
        """Return a number that grows whenever resolving puts a split or a dealer in doubt."""
        return int(self.other_hand.sum() + self.dealer_in_doubt.sum())

    def resolve_rounds(self, hands: Hands, rows: Mask) -> None:
        """Seat one by one the rounds that these rows are in, unless that has been done."""
        for round in plain_rounds(hands, anywhere(rows & ~self.resolved, hands.rounds)):
            self.resolve(round, hands.log)


def seating_of(hands: Hands) -> Seating:
    """Return the seating of one part of a log."""
    seating = Seating(len(hands))
    seating.hands[:], seating.dealer_rows[:] = hands.hands, hands.dealer_rows
    seating.hand_count[:] = hands.hand_count
    seating.in_play[:] = seating.seated[:] = ~hands.unplayable
    _report_unreadable(hands, seating)
    seating.resolve_rounds(hands, np.any([find(hands) for find in IRREGULARITIES], axis=0))
    return seating


def _report_unreadable(hands: Hands, seating: Seating) -> None:
    rows = np.flatnonzero(hands.unreadable)
    seating.collector.unverified[rows] = True
    seating.dealer_rows[hands.hides_the_dealer] = -1
    for at, damage in zip(rows.tolist(), hands.damage_at(rows), strict=True):
        if damage.flaw not in OF_UNREADABLE_EVENTS:  # Such an event is reported by itself.
            code = (
                Code.INCOMPLETE_ROUND if damage.flaw in OF_MISSING_EVENTS else Code.UNREADABLE_ROW
            )
            why = damage.explanation
            seating.collector.report(Finding(code, at, why, subject=str(why.facts["cell"])))


def _unreadable_beside_others(hands: Hands) -> Mask:
    return hands.unplayable & (group_sizes(hands.rounds) > 1)


def _unreadable_dealer(hands: Hands) -> Mask:
    return hands.hides_the_dealer & ~hands.unplayable


def _unreadable_events(hands: Hands) -> Mask:
    events = hands.timeline if isinstance(hands, EventHands) else None
    return np.isin(hands.rounds, events.rounds[events.unreadable] if events else ())


def _void(hands: Hands) -> Mask:
    return hands.results.among(Result.VOID)


def _single_card(hands: Hands) -> Mask:
    return ~hands.cards.dealt & ~hands.unreadable


def _other_dealer_cards(hands: Hands) -> Mask:
    """Return the rows whose dealer's cards are not the beginning of their round's."""
    dealer, fullest = hands.dealer_cards, hands.dealer_rows
    shorter = np.flatnonzero(dealer.cell != dealer.cell[fullest])
    beginnings = runs(dealer.starts[dealer.cell[fullest[shorter]]], dealer.count[shorter])
    differs = dealer.flat(shorter) != dealer.numbers[beginnings]
    rows = np.zeros(len(hands), np.bool_)
    rows[np.repeat(shorter, dealer.count[shorter])[differs]] = True
    return rows


def _some_hands_numbered(hands: Hands) -> Mask:
    return departs(hands.names("hand").given, hands.seats)


def _other_cards_on_one_hand(hands: Hands) -> Mask:
    return departs(hands.cards.cell, hands.hands)


def _unnumbered_hands_of_no_pair(hands: Hands) -> Mask:
    rows = (hands.hand_count > 1) & ~hands.names("hand").given
    first_values = hands.cards.first.take(rows).numbers(lambda card: card.value)
    rows[rows] = departs(first_values, hands.seats[rows])
    return rows


def _unnumbered_hands_of_different_players(hands: Hands) -> Mask:
    rows = (hands.hand_count > 1) & ~hands.names("hand").given & hands.names("player").given
    rows[rows] = group_sizes(group(hands.seats[rows], hands.names("player").codes[rows])) == 1
    return rows


def _split_with_one_hand(hands: Hands) -> Mask:
    says_split = hands.decisions.where(lambda made: Decision.SPLIT in made)
    alone: Mask = (hands.hand_count == 1) & (hands.own_seats > 0)
    return says_split & alone


def _another_deal_at_a_shared_seat(hands: Hands) -> Mask:
    rows: Mask = hands.shared & (hands.own_seats > 0)
    if rows.any():
        dealt = hands.cards.take(np.flatnonzero(rows))
        seats = group(hands.rounds[rows], hands.names("seat").codes[rows])
        rows[rows] = departs(group(dealt.first.codes, dealt.nth(1).codes), seats)
    return rows


def _one_player_twice(hands: Hands) -> Mask:
    return hands.repeats_a_bettor & hands.names("player").given


def _whole_round_twice(hands: Hands) -> Mask:
    return ~anywhere(~hands.repeats_a_bettor, hands.rounds)


IRREGULARITIES: list[Callable[[Hands], Mask]] = [
    _unreadable_beside_others,
    _unreadable_dealer,
    _unreadable_events,
    _void,
    _single_card,
    _other_dealer_cards,
    _some_hands_numbered,
    _other_cards_on_one_hand,
    _unnumbered_hands_of_no_pair,
    _unnumbered_hands_of_different_players,
    _split_with_one_hand,
    _another_deal_at_a_shared_seat,
    _one_player_twice,
    _whole_round_twice,
]
"""Each returns the rows of some irregular rounds, which the columns cannot seat."""
