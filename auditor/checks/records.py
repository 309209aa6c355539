"""Is the record of a round sound? Unreadable and repeated rows, and the dealer's cards."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from auditor.base.cards import ACE, BLACKJACK_TOTAL, TEN, Card, Cards, Values, spell, values_of
from auditor.base.phrases import say
from auditor.base.vocabulary import Decision, Event, Result
from auditor.checks.round import About, Finding, Round, Status
from auditor.game.totals import is_ace_and_ten
from auditor.logs.cells.flaws import OF_MISSING_EVENTS, Flaw
from auditor.logs.cells.times import Has
from auditor.logs.table.rounds import LONGEST_PAUSE
from auditor.logs.table.rows import Row
from auditor.logs.table.strays import Stray
from auditor.results.codes import Code


def rows_to_replay(round: Round) -> list[Row]:
    """Report the rows that cannot be replayed, set the void ones aside, and return the rest."""
    readable = []
    for row in round.rows:
        if not row.damage:
            readable.append(row)
            continue
        round.damaged.append(row)
        round.mark([row], Status.UNVERIFIED)
        if row.damage.flaw is not Flaw.UNREADABLE_EVENT:
            code = (
                Code.INCOMPLETE_ROUND
                if row.damage.flaw in OF_MISSING_EVENTS
                else Code.UNREADABLE_ROW
            )
            why = row.damage.explanation
            round.report(Finding(code, row, why, subject=str(why.facts["cell"])))
    _report_unreadable_events(round)
    played: list[Row] = []
    for row in _without_duplicates(round, readable):
        (round.voided if row.result is Result.VOID else played).append(row)
    return played


def _report_unreadable_events(round: Round) -> None:
    for event in round.events:
        if event.damage:
            row = next((row for row in round.rows if row.seat == event.seat), round.first)
            about = About.SEAT if row.seat == event.seat else About.ROUND
            subject = str(event.damage.facts["cell"])
            round.report(
                Finding(Code.UNREADABLE_ROW, row, event.damage, about, subject=subject, event=event)
            )
            round.dealer_in_doubt |= event.of_dealer and event.event in (Event.CARD, None)


def says_split(rows: Iterable[Row]) -> bool:
    return any(Decision.SPLIT in row.decisions for row in rows)


def _without_duplicates(round: Round, rows: list[Row]) -> list[Row]:
    copies: dict[object, list[Row]] = {}
    for row in rows:
        # A mapping may unpack several hands from one row of the file.
        copies.setdefault((row.seat, row.hand, row.cells, row.unread), []).append(row)
    if len(copies) == len(rows):
        return rows
    twin_seats = _seats_that_may_hold_twins(rows)
    # In an event log each payout has a bet of its own, so equal ones are those of equal guests.
    times = 1 if round.events else _times_round_stands(list(copies.values()), twin_seats)
    repeats = set()
    for equal in copies.values():
        first = equal[0]
        one_bet_only = first.seat and first.player and first.seat not in twin_seats
        for row in equal[1 if one_bet_only else -(-len(equal) // times) :]:
            message = say(
                "This row repeats line {line}, and is left out of all sums.", line=str(first.line)
            )
            round.report(Finding(Code.DUPLICATE_ROW, row, message))
            repeats.add(row.place)
    return [row for row in rows if row.place not in repeats]


def _seats_that_may_hold_twins(rows: Sequence[Row]) -> set[str]:
    """Without hand numbers, two split hands with the same cards make the same row."""
    seats = ((seat, list(at_seat)) for seat, at_seat in groupby(rows, lambda row: row.seat))
    return {
        seat
        for seat, at_seat in seats
        if not any(row.hand for row in at_seat)
        and (says_split(at_seat) or len({row.cards for row in at_seat}) > 1)
    }


def _times_round_stands(copies: Sequence[list[Row]], twin_seats: set[str]) -> int:
    """A whole round of several seats does not repeat by chance, as one anonymous bet can."""
    seats = {equal[0].seat for equal in copies}
    if len(seats) < 2 or "" in seats:
        return 1
    all_twins = len(seats) == len(copies) and seats <= twin_seats
    return min(map(len, copies)) // (2 if all_twins else 1) or 1


def agree_on_dealer(round: Round, played: Sequence[Row]) -> bool:
    """Settle the dealer's cards, or report that the rows dispute them."""
    lists = {row.dealer_cards: row for row in reversed(played)}
    cards = max(lists, key=fullest, default=())
    if odd := next((other for other in sorted(lists) if not begins(cards, other)), None):
        one, other = sorted((lists[cards], lists[odd]), key=lambda row: row.line)
        message = say(
            "The rows disagree on the dealer's cards: {one} on line {line}, {other} on line "
            "{other_line}. The round cannot be verified.",
            one=spell(one.dealer_cards),
            line=str(one.line),
            other=spell(other.dealer_cards),
            other_line=str(other.line),
        )
        round.report(Finding(Code.ROUND_CONFLICT, round.first, message, About.ROUND))
        round.mark(played, Status.UNVERIFIED)
        return False
    # A void or unreadable row may be the one that carries them, but can dispute nothing.
    for row in sorted(round.damaged + round.voided, key=lambda row: fullest(row.dealer_cards)):
        if row.damage and any(map(row.damage.spoils, ("dealer_cards", "dealer_total", "up_card"))):
            round.dealer_in_doubt = True
        elif len(row.dealer_cards) > len(cards) and begins(row.dealer_cards, cards):
            cards = row.dealer_cards
    round.dealer_cards = cards
    if not round.events:
        round.strays = [stray for stray in round.log.strays if _may_belong(stray, round)]
    round.dealer_in_doubt |= any(
        len(s.dealer_cards) > len(cards) or not cards for s in round.strays
    )
    return True


def fullest(cards: Cards) -> tuple[int, int, Cards]:
    """A key that ranks lists of cards by how much they say."""
    # Of a blackjack, the two cards say more than the word.
    detail = sum([card.suit > 0 for card in cards]) + len(cards)
    return len(values_of(cards)), detail, cards


def begins(cards: Cards, start: Cards) -> bool:
    if cards[: len(start)] == start:
        return True
    if BLACKJACK_TOTAL in (*cards, *start):
        return all(_may_be_blackjack(values_of(each)) for each in (cards, start))
    return len(start) <= len(cards) and all(map(Card.could_be, cards, start))


def _may_be_blackjack(values: Values) -> bool:
    return values in ((), (ACE,), (TEN,)) or is_ace_and_ten(values)


def _may_belong(stray: Stray, round: Round) -> bool:
    row, cards, time = round.first, round.dealer_cards, round.time
    clocked = stray.time.has == time.has and time.has & Has.CLOCK
    return (
        not (clocked and abs(stray.time.seconds - time.seconds) > LONGEST_PAUSE)
        and stray.table in ("", row.table)
        and stray.shoe in ("", row.shoe)
        and (begins(cards, stray.dealer_cards) or begins(stray.dealer_cards, cards))
    )
