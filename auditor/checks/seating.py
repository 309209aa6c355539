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
from auditor.base.columns import Mask, anywhere, departs, group, group_sizes, grouped, runs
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
from auditor.logs.table.rounds import PAUSE, RowWithoutRound
from auditor.logs.table.rows import Row, first_of, rounds_at, time_of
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


class OtherHand(IntEnum):
    """Whether a void or unreadable row is a further hand of a seat."""

    NO = 0
    PERHAPS = 1
    SURELY = 2


class Seating:
    """How each row belongs to its round."""

    def __init__(self, rows: int) -> None:
        self.collector = Collector(rows)
        """What is wrong with the record itself."""
        self.hands, self.hand_count = np.arange(rows), np.ones(rows, np.int64)
        """The count is that of the fewest hands that a seat's rows can stand for."""
        self.in_play, self.seated, self.void, self.dealer_in_doubt = np.zeros((4, rows), np.bool_)
        """A row is in play unless it is unplayable, repeated or void, or the dealer is disputed.
        It is seated if the other rows of its seat do not contradict it either."""
        self.whole = np.ones(rows, np.bool_)
        """No hand of the row's seat is missing or unreadable."""
        self.other_hand = np.zeros(rows, np.int64)
        self.dealer_rows = np.full(rows, -1)
        """For each row, the row that holds its round's dealer's cards, or -1."""
        self.resolved = np.zeros(rows, np.bool_)

    def resolve(self, round: Round, log: Log) -> None:
        """Seat the rows of one round."""
        _Resolver(round, log, self).seat_rows()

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


class _Resolver:
    """Seats an irregular round row by row: its repeats, the dealer's cards, seats and hands."""

    def __init__(self, round: Round, log: Log, seating: Seating) -> None:
        self.rows, self._events, self._log = round.rows, round.events, log
        self._seating, self.collector = seating, seating.collector
        self.damaged = [row for row in self.rows if not row.is_playable]
        readable = self._without_repeats([row for row in self.rows if row.is_playable])
        self.voided = [row for row in readable if row.result is Result.VOID]
        self.in_play = [row for row in readable if row.result is not Result.VOID]
        """Emptied if the rows disagree on the dealer's cards."""
        self.dealer_row: Row | None = None
        self.dealer_in_doubt = False
        """An unreadable row may hold more of the dealer's cards."""
        self.without_round: list[RowWithoutRound] = []
        """The log's rows without a round that may belong to this one."""
        self._has_a_row_of_any_seat = any(
            row.spoils("seat") or not row.seat for row in self.damaged if row.damage
        ) or any(row.shared and not row.player for row in self.rows)

    def seat_rows(self) -> None:
        """Fill in the seating, and report the rows that clash or lack something."""
        self._report_unreadable_events()
        self._agree_on_dealer()
        seating, every = self._seating, _positions(self.rows)
        seating.resolved[every] = True
        seating.in_play[every] = seating.seated[every] = False
        seating.in_play[_positions(self.in_play)] = seating.void[_positions(self.voided)] = True
        seating.dealer_rows[every] = self.dealer_row.at if self.dealer_row else -1
        seating.dealer_in_doubt[every] = self.dealer_in_doubt
        unseen = grouped(self.damaged + self.voided, lambda row: row.own_seat or row.at)
        for seat, rows in grouped(self._with_one_deal(), lambda r: r.own_seat or r.at).items():
            hands = _hands(rows)
            if len(rows) > 1 and (clash := _clash(rows, hands)):
                self._report_clash(rows, clash)
            else:
                self._seat(rows, hands, unseen.get(seat, []))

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
        # A mapping may unpack several hands from one row of the file.
        equal_rows = grouped(rows, lambda row: (row.seat, row.hand, row.cells, row.unread))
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
        self.collector.unverified[_positions(self.in_play)] = True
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

    def _with_one_deal(self) -> Iterator[Row]:
        """Yield the rows in play, less those of a shared seat whose players differ on the deal."""
        for seat, rows in grouped(self.in_play, lambda row: row.shared and row.seat).items():
            if seat and (odd := _another_deal(rows)):
                self._report_clash(rows, _other_cards(*odd))
            else:
                yield from rows

    def _report_clash(self, rows: list[Row], clash: Phrase) -> None:
        finding = Finding(Code.ROUND_CONFLICT, first_of(rows).at, clash, About.SEAT)
        if not rows[0].shared and _may_share_the_deal(rows):
            finding = finding._replace(other_rules=[setting(shared_hands=True)])
        self.collector.report(finding)
        self.collector.unverified[_positions(rows)] = True

    def _seat(self, rows: list[Row], hands: list[HandRows], unseen: list[Row]) -> None:
        """Enter a seat. Each of its void and unreadable rows, `unseen`, may be a further hand."""
        seating, collector = self._seating, self.collector
        beside = [each for each in unseen if not any(_on_one_hand(each, row) for row in rows)]
        count, whole = sum(map(_hands_behind, hands)), all(row.is_playable for row in beside)
        if count == 1 and rows[0].own_seat and says_split(rows) and not (beside or _has_twin(rows)):
            whole = False
            self._report_missing_hand(rows)
        for hand in hands:
            if not is_dealt(hand[0].cards):
                whole = False
                message = say("The hand has only one card, and cannot be verified.")
                finding = Finding(Code.INCOMPLETE_ROUND, hand[0].at, message, about_hand(hand))
                collector.report(finding)
                collector.unverified[_positions(hand)] = True
        other_hand = self._other_hand(rows, beside)
        for hand in hands:
            for at in _positions(hand):
                seating.seated[at], seating.hands[at] = True, len(seating.hands) + hand[0].at
                seating.hand_count[at], seating.whole[at] = count, whole
                seating.other_hand[at] = other_hand

    def _report_missing_hand(self, rows: list[Row]) -> None:
        """The other hand is not missing for sure if a row's seat or round is unknown."""
        may_be_lost = any(row.seat in ("", rows[0].seat) for row in self.without_round)
        if may_be_lost or self._has_a_row_of_any_seat:
            self.collector.unverified[_positions(rows)] = True
            return
        message = say("The hand was split, but the log does not hold its other hand.")
        at = first_of(rows).at
        self.collector.report(Finding(Code.INCOMPLETE_ROUND, at, message, About.SEAT))

    def _other_hand(self, rows: list[Row], beside: list[Row]) -> OtherHand:
        """Return whether the rows beside a seat, or those without a round, are a further hand."""
        for unseen in beside:
            numbered = unseen.hand and all(row.hand for row in rows)
            if (numbered or says_split([unseen])) and not (unseen.damage and unseen.damage.ragged):
                return OtherHand.SURELY
        seat = rows[0].seat
        is_lost = seat and any(row.seat == seat and row.dealer_cards for row in self.without_round)
        is_unreadable = not all(row.is_playable for row in beside)
        return OtherHand.PERHAPS if is_lost or is_unreadable else OtherHand.NO


def _positions(rows: Iterable[Row]) -> list[int]:
    return [row.at for row in rows]


def says_split(rows: Iterable[Row]) -> bool:
    """Return whether any of some rows records the decision to split."""
    return any(Decision.SPLIT in row.decisions for row in rows)


def _seats_that_may_hold_twins(rows: Sequence[Row]) -> set[str]:
    """Return the split seats with no hand numbers, where two equal hands make the same row."""
    return {
        seat
        for seat, at_seat in grouped(rows, lambda row: row.own_seat).items()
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


def _may_share_the_deal(rows: list[Row]) -> bool:
    """Return whether several players at a seat began with the same cards."""
    unsplit = _unsplit(rows)
    return bool(unsplit) and len({row.player for row in rows}) > 1 and not _another_deal(rows)


def _unsplit(rows: list[Row]) -> list[Row]:
    """Return the rows of named players who did not split, and whose cards are listed."""
    rows_of = Counter(row.player for row in rows)
    alone = (row for row in rows if row.player and rows_of[row.player] == 1)
    listed = (row for row in alone if len(row.cards) > 1 and not ends_with_total(row.cards))
    return [row for row in listed if not says_split([row])]


def _another_deal(rows: list[Row]) -> tuple[Row, Row] | None:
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
