"""Sort a round's rows into seats and hands, and report those that clash or are missing."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from auditor.base.cards import Cards, is_dealt, spell, values_of
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Result
from auditor.checks.basis import as_net
from auditor.checks.records import begins, fullest, says_split
from auditor.checks.round import About, Bet, Finding, Round, Seat, Status, first_of, seat_of
from auditor.game.play import follow_play, recorded_decisions
from auditor.game.totals import is_ace_and_ten
from auditor.logs.table.rows import Row
from auditor.results.codes import Code

HandRows = list[Row]
"""The rows of all who bet on one hand."""


def seat_rows(round: Round, played: Sequence[Row]) -> None:
    by_seat: dict[str | int, list[Row]] = {}
    for row in played:
        by_seat.setdefault(seat_of(row), []).append(row)
    unseen = _Unseen(round)
    for rows in by_seat.values():
        hands = _hands(rows) if len(rows) > 1 else [rows]
        if len(rows) > 1 and (clash := _clash(rows, hands)):
            round.report(Finding(Code.ROUND_CONFLICT, first_of(rows), clash, About.SEAT))
            round.mark(rows, Status.UNVERIFIED)
        else:
            round.seats.append(_seat(round, rows, hands, unseen))
    round.bets = {bet.row.place: bet for seat in round.seats for hand in seat.hands for bet in hand}


def _hands(rows: list[Row]) -> list[HandRows]:
    """By their numbers, and by their cards where they have none; never by the order of rows."""
    hands: dict[str | Cards, HandRows] = {}
    known: dict[Cards, str | Cards] = {}
    for row in sorted(rows, key=lambda row: (not row.hand, -sum(c.suit > 0 for c in row.cards))):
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
    return _other_cards(hands[0][0], hands[1][0]) if _strangers(rows, hands) else None


def _strangers(rows: list[Row], hands: list[HandRows]) -> bool:
    """Different cards, no pair and no sign of a split: one of the rows is wrong."""
    players = [row.player for row in rows if row.player]
    return (
        len(set(players)) == len(players)
        and len({hand[0].cards[0].value for hand in hands}) > 1
        and not (says_split(rows) or any(row.hand for row in rows))
    )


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


class _Unseen:
    """The round's rows that are not replayed, any of which may be a seat's other hand."""

    def __init__(self, round: Round) -> None:
        self._at_seat: dict[str, list[Row]] = {}
        for row in (*round.damaged, *round.voided):
            self._at_seat.setdefault(row.seat, []).append(row)
        self._strays = round.strays
        self._anywhere = any(
            row.damage.spoils("seat") or not row.seat for row in round.damaged if row.damage
        )
        self.is_empty = not (self._at_seat or self._strays)
        self._hands_differ = len({row.hand for row in round.rows}) > 1

    def beside(self, rows: list[Row]) -> list[Row]:
        """Those at this seat that are not plainly another bet on one of its known hands."""
        return [
            unseen
            for unseen in self._at_seat.get(rows[0].seat, ())
            if unseen.seat and not any(_on_one_hand(unseen, row) for row in rows)
        ]

    def split(self, rows: list[Row], beside: list[Row]) -> bool | None:
        """Whether a seat that shows one hand was split; None if the log cannot tell."""
        seat = rows[0].seat
        if not seat:
            return None if self._hands_differ else False
        for unseen in beside:
            numbered = unseen.hand and all(row.hand for row in rows)
            if (numbered or says_split([unseen])) and not (unseen.damage and unseen.damage.ragged):
                return True
        astray = any(stray.seat == seat and stray.dealer_cards for stray in self._strays)
        return None if astray or any(unseen.damage for unseen in beside) else False

    def may_hide_a_hand_of(self, seat: str) -> bool:
        return self._anywhere or any(stray.seat in ("", seat) for stray in self._strays)


def _on_one_hand(one: Row, other: Row) -> bool:
    if one.hand and other.hand:
        return one.hand == other.hand
    return one.cards == other.cards and one.player != other.player


def _seat(round: Round, rows: list[Row], hands: list[HandRows], unseen: _Unseen) -> Seat:
    row = rows[0]
    if (
        len(rows) == 1
        and row.seat
        and is_dealt(row.cards)
        and unseen.is_empty
        and not says_split(rows)
    ):
        return Seat([[_bet(round, row, False)]], rows, 1, False, True)  # As nearly every seat is.
    beside = unseen.beside(rows)
    count = sum(map(_hands_behind, hands))
    split = count > 1 or says_split(rows) or unseen.split(rows, beside)
    whole = not any(row.damage for row in beside)
    if split and count == 1 and rows[0].seat and not beside and not _has_twin(rows):
        whole = False
        if unseen.may_hide_a_hand_of(rows[0].seat):
            round.mark(rows, Status.UNVERIFIED)
        else:
            message = say("The hand was split, but the log does not hold its other hand.")
            round.report(Finding(Code.INCOMPLETE_ROUND, first_of(rows), message, About.SEAT))
    dealt = []
    for hand in hands:
        if is_dealt(hand[0].cards):
            dealt.append([_bet(round, row, split) for row in hand])
        else:
            whole = False
            message = say("The hand has only one card, and cannot be verified.")
            round.report(Finding(Code.INCOMPLETE_ROUND, hand[0], message, about_hand(hand)))
            round.mark(hand, Status.UNVERIFIED)
    return Seat(dealt, rows, count, bool(split), whole)


def about_hand(rows: Sequence[object]) -> About:
    return About.HAND if len(rows) > 1 else About.BET


def _hands_behind(hand: HandRows) -> int:
    """One player twice on the same cards, where that is no clash, holds two equal split hands."""
    if len(hand) == 1:
        return 1
    return max(Counter(row.player for row in hand if row.player).values(), default=1)


def _has_twin(rows: list[Row]) -> bool:
    bets = [row.bet for row in rows if not (row.hand or row.player)]
    return len(set(bets)) < len(bets)


def _surrendered(round: Round, row: Row) -> bool:
    """The result word records a surrender, unless the sum is one that ordinary play gives."""
    if row.result is not Result.SURRENDER:
        return False
    if not (round.log.shows_losses and row.bet and row.payout is not None):
        return not row.payout
    net = as_net(row.payout, row.bet, round.log.basis, loss=0)
    too_late = round.rules.surrender == "late" and is_ace_and_ten(round.dealer_values)
    return net not in (row.bet, 0, -row.bet) or too_late


def _bet(round: Round, row: Row, split: bool | None) -> Bet:
    values = round.taken_for.hands.get(seat_of(row)) or values_of(row.cards)
    decisions = recorded_decisions(
        row.decisions, bool(row.double), _surrendered(round, row), row.result is Result.CASH_OUT
    )
    play = follow_play(values, decisions, bool(split), round.rules)
    if_split = follow_play(values, decisions, True, round.rules) if split is None else None
    return Bet(row, values, decisions, bool(split), play, if_split)
