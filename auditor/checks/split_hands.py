"""Untangle the seats of a damaged round: which rows are one hand, and which hands are missing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from auditor.base.cards import Cards, begins, is_dealt, spell, values_of
from auditor.base.phrases import Phrase, say
from auditor.checks.ledger import About, Finding
from auditor.checks.records import Tangle, fullest, says_split
from auditor.checks.settings import setting
from auditor.checks.shared_seats import another_deal, may_share_the_deal
from auditor.logs.table.rows import Row, first_of
from auditor.results.codes import Code

HandRows = list[Row]
"""These are the rows of all who bet on one hand."""


class OtherHand(IntEnum):
    """Whether a void or unreadable row is a further hand of a seat."""

    NO = 0
    PERHAPS = 1
    SURELY = 2


class SeatRows(NamedTuple):
    """The rows of a seat that do not contradict each other."""

    hands: list[HandRows]
    hand_count: int
    """This is the fewest hands that the rows can stand for."""
    whole: bool
    """No hand of the seat is missing or unreadable."""
    other_hand: OtherHand


def seats_of(round: Tangle) -> Iterator[SeatRows]:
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


def _report_clash(round: Tangle, rows: list[Row], clash: Phrase) -> None:
    finding = Finding(Code.ROUND_CONFLICT, first_of(rows).at, clash, About.SEAT)
    if not rows[0].shared and may_share_the_deal(rows):
        finding = finding._replace(other_rules=[setting(shared_hands=True)])
    round.ledger.report(finding)
    round.leave_unverified(rows)


def _with_one_deal(round: Tangle) -> Iterator[Row]:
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
    """The round's rows that are not in play, any of which may be a seat's other hand."""

    def __init__(self, round: Tangle) -> None:
        self._at_seat: dict[str, list[Row]] = {}
        for row in (*round.damaged, *round.voided):
            self._at_seat.setdefault(row.own_seat, []).append(row)
        self._strays = round.strays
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
        """Return whether the rows beside a seat, or the strays, are a further hand of it."""
        for unseen in beside:
            numbered = unseen.hand and all(row.hand for row in rows)
            if (numbered or says_split([unseen])) and not (unseen.damage and unseen.damage.ragged):
                return OtherHand.SURELY
        seat = rows[0].seat
        astray = seat and any(stray.seat == seat and stray.dealer_cards for stray in self._strays)
        return (
            OtherHand.PERHAPS
            if astray or not all(row.is_playable for row in beside)
            else OtherHand.NO
        )

    def may_hide_a_hand_of(self, seat: str) -> bool:
        """Return whether a row whose seat or round is unknown may be one of this seat."""
        return self._anywhere or any(stray.seat in ("", seat) for stray in self._strays)


def _seat(round: Tangle, rows: list[Row], hands: list[HandRows], unseen: _Unseen) -> SeatRows:
    beside, count = unseen.beside(rows), sum(map(_hands_behind, hands))
    whole = all(row.is_playable for row in beside)
    if count == 1 and rows[0].own_seat and says_split(rows) and not beside and not _has_twin(rows):
        whole = False
        if unseen.may_hide_a_hand_of(rows[0].seat):
            round.leave_unverified(rows)
        else:
            message = say("The hand was split, but the log does not hold its other hand.")
            first = first_of(rows)
            round.ledger.report(Finding(Code.INCOMPLETE_ROUND, first.at, message, About.SEAT))
    for hand in hands:
        if not is_dealt(hand[0].cards):
            whole = False
            message = say("The hand has only one card, and cannot be verified.")
            about = about_hand(hand)
            round.ledger.report(Finding(Code.INCOMPLETE_ROUND, hand[0].at, message, about))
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
    return _other_cards(hands[0][0], hands[1][0]) if _strangers(rows, hands) else None


def _strangers(rows: list[Row], hands: list[HandRows]) -> bool:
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
