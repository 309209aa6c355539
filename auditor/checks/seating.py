"""Sort a round's rows into seats and hands, and report those that clash or are missing."""

from collections import Counter
from collections.abc import Sequence

from auditor.checks.records import begins, strays_of
from auditor.checks.round import About, Bet, Finding, Round, Seat, Status
from auditor.findings import Code
from auditor.game.play import follow_play, recorded_decisions
from auditor.logs.rows import Row
from auditor.phrases import Phrase, say
from auditor.vocabulary import Decision, spell, values_of

Hand = list[Row]


def seat_rows(round: Round, played: Sequence[Row]) -> None:
    by_seat: dict[str | int, list[Row]] = {}
    for row in played:
        by_seat.setdefault(row.seat or row.place, []).append(row)
    for rows in by_seat.values():
        hands = _hands(rows)
        if clash := _clash(rows, hands):
            round.report(Finding(Code.ROUND_CONFLICT, rows[0], clash, About.SEAT))
            round.mark(rows, Status.UNVERIFIED)
        else:
            round.seats.append(_seat(round, rows, hands))


def _hands(rows: list[Row]) -> list[Hand]:
    """By their numbers, and by their cards where they have none; never by the order of rows."""
    if len(rows) == 1:
        return [rows]
    numbered = {row.cards: row.hand for row in sorted(rows, key=lambda row: row.hand) if row.hand}
    hands: dict[object, Hand] = {}
    for row in rows:
        hands.setdefault(row.hand or numbered.get(row.cards, row.cards), []).append(row)
    return list(hands.values())


def _says_split(rows: Sequence[Row]) -> bool:
    return any(Decision.SPLIT in row.decisions for row in rows)


def _clash(rows: list[Row], hands: list[Hand]) -> Phrase | None:
    if len(rows) == 1:
        return None
    split = len(hands) > 1 or _says_split(rows)
    for first, *others in hands:
        for row in others:
            if len(row.cards) != len(first.cards) or not begins(row.cards, first.cards):
                return _other_cards(first, row)
        for at, row in enumerate(others):
            twin = next((r for r in (first, *others[:at]) if r.player == row.player), None)
            if twin and row.player and (row.hand or twin.hand or not split):
                return say(
                    "Lines {line} and {other_line} settle the same player's hand twice. The seat "
                    "cannot be verified.",
                    line=str(twin.line),
                    other_line=str(row.line),
                )
    return _other_cards(hands[0][0], hands[1][0]) if _strangers(rows, hands) else None


def _strangers(rows: list[Row], hands: list[Hand]) -> bool:
    """Different players with different cards, and no sign of a split: one of the rows is wrong."""
    players = {row.player for row in rows}
    return (
        len(players) == len(rows)
        and len({hand[0].cards[0].value for hand in hands}) > 1
        and not ("" in players or _says_split(rows) or any(row.hand for row in rows))
    )


def _other_cards(one: Row, other: Row) -> Phrase:
    return say(
        "The rows disagree on the hand's cards: {one} on line {line}, {other} on line "
        "{other_line}. The seat cannot be verified.",
        one=spell(one.cards),
        line=str(one.line),
        other=spell(other.cards),
        other_line=str(other.line),
    )


def _seat(round: Round, rows: list[Row], hands: list[Hand]) -> Seat:
    unseen = [row for row in round.rows if row.damage] + round.voided
    beside = [row for row in unseen if rows[0].seat and _may_be_other_hand(row, rows)]
    count = sum(map(_hands_behind, hands))
    split = count > 1 or _says_split(rows) or any(_is_other_hand(row, rows) for row in beside)
    in_doubt = not split and _may_be_split(round, rows[0], beside)
    lone = split and count == 1 and bool(rows[0].seat) and not _has_twin(rows)
    if lone and not (beside or _may_have_lost_a_row(round, rows[0])):
        message = say("The hand was split, but the log does not hold its other hand.")
        round.report(Finding(Code.INCOMPLETE_ROUND, rows[0], message, About.SEAT))
    dealt = []
    for hand in hands:
        if len(hand[0].cards) > 1:
            dealt.append([_bet(round, row, split, in_doubt) for row in hand])
        else:
            message = say("The hand has only one card, and cannot be verified.")
            round.report(Finding(Code.INCOMPLETE_ROUND, hand[0], message, about_hand(hand)))
            round.mark(hand, Status.UNVERIFIED)
    whole = len(dealt) == len(hands) and not any(row.damage for row in beside)
    return Seat(dealt, rows, count, split, whole and not (lone and not beside))


def about_hand(rows: Sequence[object]) -> About:
    return About.HAND if len(rows) > 1 else About.BET


def _hands_behind(hand: Hand) -> int:
    """One player twice on the same cards, where that is no clash, holds two equal split hands."""
    if len(hand) == 1:
        return 1
    return max(Counter(row.player for row in hand if row.player).values(), default=1)


def _has_twin(rows: list[Row]) -> bool:
    bets = [row.bet for row in rows if not (row.hand or row.player)]
    return len(set(bets)) < len(bets)


def _may_be_other_hand(unseen: Row, rows: list[Row]) -> bool:
    return unseen.seat == rows[0].seat and not any(
        unseen.hand == row.hand != "" or (unseen.cards == row.cards and unseen.player != row.player)
        for row in rows
        if not (unseen.hand and row.hand and unseen.hand != row.hand)
    )


def _is_other_hand(unseen: Row, rows: list[Row]) -> bool:
    if unseen.damage and unseen.damage.ragged:
        return False
    return _says_split([unseen]) or bool(unseen.hand and all(row.hand for row in rows))


def _may_be_split(round: Round, row: Row, beside: list[Row]) -> bool:
    if not row.seat:
        return len({other.hand for other in round.rows}) > 1
    strays = strays_of(round)
    return any(other.damage for other in beside) or any(
        stray.seat == row.seat and stray.dealer_cards for stray in strays
    )


def _may_have_lost_a_row(round: Round, row: Row) -> bool:
    return any(
        other.damage and (other.damage.spoils("seat") or not other.seat) for other in round.rows
    ) or any(stray.seat in ("", row.seat) for stray in strays_of(round))


def _bet(round: Round, row: Row, split: bool, in_doubt: bool) -> Bet:
    values = values_of(row.cards)
    decisions = recorded_decisions(row.decisions, bool(row.double), row.result)
    play = follow_play(values, decisions, split, round.rules)
    if_split = follow_play(values, decisions, True, round.rules) if in_doubt else None
    return Bet(row, values, decisions, split, play, if_split)
