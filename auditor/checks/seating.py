"""Sort the rows of a log into seats and hands, and set aside those that cannot be replayed.

In nearly every round the columns say how the rows belong together. The few irregular ones are
resolved one by one, and their seats then join the same columns.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np

from auditor.base.cards import (
    Cards,
    begins,
    ends_with_total,
    is_dealt,
    spell,
    values_of,
)
from auditor.base.columns import Mask, anywhere, departs, group, group_sizes, runs
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Decision, Event, Result, table_key
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.other_rules import setting
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, OF_UNREADABLE_EVENTS
from auditor.logs.cells.times import Has
from auditor.logs.events.hands import EventHands, events_of
from auditor.logs.events.timeline import Happening
from auditor.logs.table.hands import Hands
from auditor.logs.table.log import Log
from auditor.logs.table.rounds import PAUSE
from auditor.logs.table.rows import Row, first_of, rounds_at, time_of
from auditor.logs.table.without_round import RowWithoutRound
from auditor.results.codes import Code

HandRows = list[Row]
"""The rows of all who bet on one hand."""


class Round(NamedTuple):
    """One round as plain values, for all that is too rare to be worth columns."""

    number: int
    """Its number in `Hands.rounds`."""
    rows: list[Row]
    """Sorted by content, so that their order in the file decides nothing."""
    events: Sequence[Happening]


def plain_rounds(hands: Hands, rows: Mask) -> Iterator[Round]:
    """Yield the marked rows round by round, with their events if the log has any."""
    events = events_of(hands, rows)
    for of_round in rounds_at(hands, rows):
        number = int(hands.rounds[of_round[0].at])
        yield Round(number, of_round, events.get(number, ()))


class IrregularRound:
    """Sorts a round's rows into damaged, void and in play, and finds the dealer's cards."""

    def __init__(self, round: Round, log: Log, collector: Collector) -> None:
        self.rows = rows = round.rows
        self._events, self._log, self.collector = round.events, log, collector
        self.damaged = [row for row in rows if not row.is_playable]
        readable = self._without_repeats([row for row in rows if row.is_playable])
        self.voided = [row for row in readable if row.result is Result.VOID]
        self.in_play = [row for row in readable if row.result is not Result.VOID]
        """Empty if the rows disagree on the dealer's cards."""
        self.dealer_row: Row | None = None
        self.dealer_in_doubt = False
        """An unreadable row may hold more of the dealer's cards."""
        self.without_round: list[RowWithoutRound] = []
        """The log's rows without a round that may belong to this one."""
        self._report_unreadable_events()
        self._agree_on_dealer()

    def leave_unverified(self, rows: Iterable[Row]) -> None:
        """Note that some rows cannot be verified."""
        self.collector.unverified[[row.at for row in rows]] = True

    def _report_unreadable_events(self) -> None:
        # At a shared seat, an event may stand once for each player.
        for event in {(event.line, event.cells): event for event in self._events}.values():
            if event.damage:
                at_seat = next((row for row in self.rows if row.seat == event.seat), None)
                row, why = at_seat or first_of(self.rows), event.damage.explanation
                about, cell = About.SEAT if at_seat else About.ROUND, str(why.facts["cell"])
                self.collector.report(
                    Finding(Code.UNREADABLE_ROW, row.at, why, about, subject=cell, event=event)
                )
                may_be_his_card = event.of_dealer and event.event in (Event.CARD, None)
                self.dealer_in_doubt |= event.is_lost and may_be_his_card

    def _without_repeats(self, rows: list[Row]) -> list[Row]:
        equal_rows: dict[object, list[Row]] = {}
        for row in rows:
            # A mapping may unpack several hands from one row of the file.
            equal_rows.setdefault((row.seat, row.hand, row.cells, row.unread), []).append(row)
        if len(equal_rows) == len(rows):
            return rows
        twin_seats = _seats_that_may_hold_twins(rows)
        # In an event log each payout has a bet of its own, so equal ones are those of equal guests.
        times = 1 if self._events else _times_round_stands(list(equal_rows.values()), twin_seats)
        repeats = set()
        for equal in equal_rows.values():
            first = equal[0]
            one_bet_only = first.seat and first.player and first.own_seat not in twin_seats
            genuine = 1 if one_bet_only else ceil(len(equal) / times)
            for row in equal[genuine:]:
                message = say(
                    "This row repeats line {line}, and is left out of all sums.",
                    line=str(first.line),
                )
                self.collector.report(Finding(Code.DUPLICATE_ROW, row.at, message))
                repeats.add(row.at)
        return [row for row in rows if row.at not in repeats]

    def _agree_on_dealer(self) -> None:
        """Find the row with all the dealer's cards, or report that the rows dispute them."""
        self.dealer_in_doubt |= any(row.hides_the_dealer for row in self.rows)
        lists = {r.dealer_cards: r for r in reversed(self.in_play) if not r.hides_the_dealer}
        cards = max(lists, key=fullest, default=())
        if odd := next((other for other in sorted(lists) if not begins(cards, other)), None):
            self._report_dispute(*sorted((lists[cards], lists[odd]), key=lambda row: row.line))
            return
        self.dealer_row = lists.get(cards)
        # A void or unreadable row may be the one that carries them, but can dispute nothing.
        for row in sorted(self.damaged + self.voided, key=lambda row: fullest(row.dealer_cards)):
            has_more = len(row.dealer_cards) > len(cards) and begins(row.dealer_cards, cards)
            if has_more and not row.hides_the_dealer:
                self.dealer_row, cards = row, row.dealer_cards
        if self._log.rows_without_round and not self._events:
            self.without_round = list(self._fitting_rows_without_round(cards))
        for lost in self.without_round:
            self.dealer_in_doubt |= len(lost.dealer_cards) > len(cards) or not cards

    def _report_dispute(self, one: Row, other: Row) -> None:
        message = say(
            "The rows disagree on the dealer's cards: {one} on line {line}, {other} on line "
            "{other_line}. The round cannot be verified.",
            one=spell(one.dealer_cards),
            line=str(one.line),
            other=spell(other.dealer_cards),
            other_line=str(other.line),
        )
        first = first_of(self.rows)
        self.collector.report(Finding(Code.ROUND_CONFLICT, first.at, message, About.ROUND))
        self.leave_unverified(self.in_play)
        self.in_play = []

    def _fitting_rows_without_round(self, cards: Cards) -> Iterator[RowWithoutRound]:
        first, time = self.rows[0], time_of(self.rows)
        for names in product({"", table_key(first.table)}, {"", first.shoe}):
            for row in self._log.rows_without_round.get(names, ()):
                clocked = row.time.has == time.has and time.has & Has.CLOCK
                if clocked and abs(row.time.seconds - time.seconds) > PAUSE:
                    continue
                if begins(cards, row.dealer_cards) or begins(row.dealer_cards, cards):
                    yield row


def says_split(rows: Iterable[Row]) -> bool:
    """Return whether any of some rows records the decision to split."""
    return any(Decision.SPLIT in row.decisions for row in rows)


def _seats_that_may_hold_twins(rows: Sequence[Row]) -> set[str]:
    """Return the split seats with no hand numbers, where two equal hands make the same row."""
    seats: dict[str, list[Row]] = {}
    for row in rows:
        seats.setdefault(row.own_seat, []).append(row)
    return {
        seat
        for seat, at_seat in seats.items()
        if not any(row.hand for row in at_seat)
        and (says_split(at_seat) or len({row.cards for row in at_seat}) > 1)
    }


def _times_round_stands(equal_rows: Sequence[list[Row]], twin_seats: set[str]) -> int:
    """Return how often a round of several seats is repeated, which cannot happen by chance."""
    seats = {equal[0].own_seat for equal in equal_rows}
    if len(seats) < 2 or "" in seats:
        return 1
    all_twins = len(seats) == len(equal_rows) and seats <= twin_seats
    times = min(map(len, equal_rows))
    return max(1, times // 2 if all_twins else times)


def fullest(cards: Cards) -> tuple[int, int, Cards]:
    """Return a key that ranks lists of cards by how much they say."""
    # Of a blackjack, the two cards say more than the word.
    detail = sum([card.suit > 0 for card in cards]) + len(cards)
    return len(values_of(cards)), detail, cards


def may_share_the_deal(rows: list[Row]) -> bool:
    """Return whether several players at a seat began with the same cards."""
    unsplit = _unsplit(rows)
    return bool(unsplit) and len({row.player for row in rows}) > 1 and not another_deal(rows)


def _unsplit(rows: list[Row]) -> list[Row]:
    """Return the rows of named players who did not split, and whose cards are listed."""
    rows_of = Counter(row.player for row in rows)
    alone = (row for row in rows if row.player and rows_of[row.player] == 1)
    listed = (row for row in alone if len(row.cards) > 1 and not ends_with_total(row.cards))
    return [row for row in listed if not says_split([row])]


def another_deal(rows: list[Row]) -> tuple[Row, Row] | None:
    """Return two rows that cannot come from one deal, if there are any."""
    unsplit = _unsplit(rows)
    for row in unsplit[1:]:
        one, other = row.cards[:2]
        if not any(begins(unsplit[0].cards, deal) for deal in ((one, other), (other, one))):
            return unsplit[0], row
    dealt = {card.value for row in unsplit[:1] for card in row.cards[:2]}
    listed = (row for row in rows if dealt and not ends_with_total(row.cards))
    odd = next((row for row in listed if row.cards[0].value not in dealt), None)
    return (unsplit[0], odd) if odd else None


class OtherHand(IntEnum):
    """Whether a void or unreadable row is a further hand of a seat."""

    NO = 0
    PERHAPS = 1
    SURELY = 2


class SeatRows(NamedTuple):
    """The rows of a seat that do not contradict each other."""

    hands: list[HandRows]
    hand_count: int
    """The fewest hands that the rows can stand for."""
    whole: bool
    """No hand of the seat is missing or unreadable."""
    other_hand: OtherHand


def seats_of(round: IrregularRound) -> Iterator[SeatRows]:
    """Yield a round's seats, and report those whose rows clash or lack something."""
    by_seat: dict[str | int, list[Row]] = {}
    for row in _with_one_deal(round):
        by_seat.setdefault(row.own_seat or row.at, []).append(row)
    unseen = _Unseen(round)
    for rows in by_seat.values():
        hands = _hands(rows)
        if len(rows) > 1 and (clash := _clash(rows, hands)):
            _report_clash(round, rows, clash)
        else:
            yield _seat(round, rows, hands, unseen)


def _report_clash(round: IrregularRound, rows: list[Row], clash: Phrase) -> None:
    finding = Finding(Code.ROUND_CONFLICT, first_of(rows).at, clash, About.SEAT)
    if not rows[0].shared and may_share_the_deal(rows):
        finding = finding._replace(other_rules=[setting(shared_hands=True)])
    round.collector.report(finding)
    round.leave_unverified(rows)


def _with_one_deal(round: IrregularRound) -> Iterator[Row]:
    """Yield the rows in play, but for those of a shared seat whose players differ on the deal."""
    by_seat: dict[str, list[Row]] = {}
    for row in round.in_play:
        by_seat.setdefault(row.seat if row.shared else "", []).append(row)
    for seat, rows in by_seat.items():
        if seat and (odd := another_deal(rows)):
            _report_clash(round, rows, _other_cards(*odd))
        else:
            yield from rows


def most_telling_first(row: Row) -> tuple[bool, int]:
    """Return a key that puts rows with a hand's number first, and then those with suits."""
    return not row.hand, -sum([card.suit > 0 for card in row.cards])


def about_hand(bets: Sequence[object]) -> About:
    """Return what a finding about a hand concerns, given all the bets on that hand."""
    return About.HAND if len(bets) > 1 else About.BET


def _hands(rows: list[Row]) -> list[HandRows]:
    """Group a seat's rows by their hand numbers, and by their cards where they have none."""
    hands: dict[str | Cards, HandRows] = {}
    known: dict[Cards, str | Cards] = {}
    for row in sorted(rows, key=most_telling_first):
        if row.cards not in known:
            alike = (name for cards, name in known.items() if _same_cards(cards, row.cards))
            known[row.cards] = row.hand or next(alike, row.cards)
        hands.setdefault(row.hand or known[row.cards], []).append(row)
    return list(hands.values())


class _Unseen:
    """A round's void and unreadable rows, any of which may be a seat's other hand."""

    def __init__(self, round: IrregularRound) -> None:
        self._at_seat: dict[str, list[Row]] = {}
        for row in (*round.damaged, *round.voided):
            self._at_seat.setdefault(row.own_seat, []).append(row)
        self._without_round = round.without_round
        self._anywhere = any(
            row.damage.spoils("seat") or not row.seat for row in round.damaged if row.damage
        ) or any(row.shared and not row.player for row in round.rows)

    def beside(self, rows: list[Row]) -> list[Row]:
        """Return those at this seat that are not plainly another bet on one of its known hands."""
        return [
            unseen
            for unseen in self._at_seat.get(rows[0].own_seat, ())
            if unseen.own_seat and not any(_on_one_hand(unseen, row) for row in rows)
        ]

    def other_hand(self, rows: list[Row], beside: list[Row]) -> OtherHand:
        """Return whether the rows beside a seat, or those without a round, are a further hand."""
        for unseen in beside:
            numbered = unseen.hand and all(row.hand for row in rows)
            if (numbered or says_split([unseen])) and not (unseen.damage and unseen.damage.ragged):
                return OtherHand.SURELY
        seat = rows[0].seat
        is_lost = seat and any(row.seat == seat and row.dealer_cards for row in self._without_round)
        return (
            OtherHand.PERHAPS
            if is_lost or not all(row.is_playable for row in beside)
            else OtherHand.NO
        )

    def may_hide_a_hand_of(self, seat: str) -> bool:
        """Return whether a row whose seat or round is unknown may be one of this seat."""
        return self._anywhere or any(row.seat in ("", seat) for row in self._without_round)


def _seat(
    round: IrregularRound, rows: list[Row], hands: list[HandRows], unseen: _Unseen
) -> SeatRows:
    beside, count = unseen.beside(rows), sum(map(_hands_behind, hands))
    whole = all(row.is_playable for row in beside)
    if count == 1 and rows[0].own_seat and says_split(rows) and not beside and not _has_twin(rows):
        whole = False
        if unseen.may_hide_a_hand_of(rows[0].seat):
            round.leave_unverified(rows)
        else:
            message = say("The hand was split, but the log does not hold its other hand.")
            first = first_of(rows)
            round.collector.report(Finding(Code.INCOMPLETE_ROUND, first.at, message, About.SEAT))
    for hand in hands:
        if not is_dealt(hand[0].cards):
            whole = False
            message = say("The hand has only one card, and cannot be verified.")
            about = about_hand(hand)
            round.collector.report(Finding(Code.INCOMPLETE_ROUND, hand[0].at, message, about))
            round.leave_unverified(hand)
    return SeatRows(hands, count, whole, unseen.other_hand(rows, beside))


def _same_cards(one: Cards, other: Cards) -> bool:
    return len(values_of(one)) == len(values_of(other)) and begins(one, other)


def _clash(rows: list[Row], hands: list[HandRows]) -> Phrase | None:
    split = len(hands) > 1 or says_split(rows)
    for hand in hands:
        model = max(hand, key=lambda row: fullest(row.cards))
        if odd := next((row for row in hand if not _same_cards(row.cards, model.cards)), None):
            return _other_cards(model, odd)
        named = sorted((row for row in hand if row.player), key=lambda row: (row.player, row.line))
        for one, other in pairwise(named):
            if one.player == other.player and (one.hand or other.hand or not split):
                return say(
                    "Lines {line} and {other_line} settle the same player's hand twice. The seat "
                    "cannot be verified.",
                    line=str(one.line),
                    other_line=str(other.line),
                )
    return _other_cards(hands[0][0], hands[1][0]) if _are_unrelated_hands(rows, hands) else None


def _are_unrelated_hands(rows: list[Row], hands: list[HandRows]) -> bool:
    """Return whether a seat has several hands that nobody split, by all that the rows show."""
    players = [row.player for row in rows if row.player]
    if len(set(players)) < len(players) or says_split(rows) or any(row.hand for row in rows):
        return False
    is_one_deal = len(players) == len(rows) and len({row.cards[:2] for row in rows}) == 1
    return len({hand[0].cards[0].value for hand in hands}) > 1 or (is_one_deal and len(hands) > 1)


def _other_cards(*rows: Row) -> Phrase:
    one, other = sorted(rows, key=lambda row: row.line)
    return say(
        "The rows disagree on the hand's cards: {one} on line {line}, {other} on line "
        "{other_line}. The seat cannot be verified.",
        one=spell(one.cards),
        line=str(one.line),
        other=spell(other.cards),
        other_line=str(other.line),
    )


def _on_one_hand(one: Row, other: Row) -> bool:
    if one.hand and other.hand:
        return one.hand == other.hand
    return one.cards == other.cards and one.player != other.player


def _hands_behind(hand: HandRows) -> int:
    """Return how many hands some rows stand for. One player twice holds two equal hands."""
    if len(hand) == 1:
        return 1
    return max(Counter(row.player for row in hand if row.player).values(), default=1)


def _has_twin(rows: list[Row]) -> bool:
    bets = [row.bet for row in rows if not (row.hand or row.player)]
    return len(set(bets)) < len(bets)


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
