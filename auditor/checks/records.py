"""Is the record of a round sound? Unreadable and repeated rows, and the dealer's cards."""

from collections import Counter
from collections.abc import Sequence

from auditor.checks.round import About, Finding, Round, Status
from auditor.findings import Code
from auditor.logs.log import Stray
from auditor.logs.rows import Row
from auditor.phrases import say
from auditor.vocabulary import Card, Cards, Decision, Result, spell


def rows_to_replay(round: Round) -> list[Row]:
    """Report the rows that cannot be replayed, set the void ones aside, and return the rest."""
    readable = []
    for row in round.rows:
        if row.damage:
            round.report(Finding(Code.UNREADABLE_ROW, row, row.damage.explanation))
            round.mark([row], Status.UNVERIFIED)
        else:
            readable.append(row)
    played = []
    for row in _without_duplicates(round, readable):
        if row.result is Result.VOID:
            round.voided.append(row)
        else:
            played.append(row)
    return played


def _without_duplicates(round: Round, rows: list[Row]) -> list[Row]:
    copies = Counter(row.cells for row in rows)
    if len(copies) == len(rows):
        return rows
    times = _times_round_stands(rows, copies)
    kept: list[Row] = []
    for row in rows:
        earlier = [other for other in kept if other.cells == row.cells]
        one_bet_only = row.seat and row.player and not _may_be_twin_hand(row, rows)
        if earlier and (one_bet_only or len(earlier) * times >= copies[row.cells]):
            message = say(
                "This row repeats line {line}, and is left out of all sums.",
                line=str(earlier[0].line),
            )
            round.report(Finding(Code.DUPLICATE_ROW, row, message))
        else:
            kept.append(row)
    return kept


def _times_round_stands(rows: Sequence[Row], copies: Counter[tuple[str, ...]]) -> int:
    """A whole round of several seats does not repeat by chance, as one anonymous bet can."""
    seats = {row.seat for row in rows}
    if len(seats) < 2 or "" in seats:
        return 1
    all_twins = len(seats) == len(copies) and all(_may_be_twin_hand(row, rows) for row in rows)
    return min(copies.values()) // (2 if all_twins else 1) or 1


def _may_be_twin_hand(row: Row, rows: Sequence[Row]) -> bool:
    """Without hand numbers, two split hands with the same cards make the same row."""
    at_seat = [other for other in rows if other.seat == row.seat]
    return not row.hand and any(
        Decision.SPLIT in other.decisions or other.cards != row.cards for other in at_seat
    )


def agree_on_dealer(round: Round, played: Sequence[Row]) -> bool:
    """Settle the dealer's cards, or report that the rows dispute them."""
    fullest = max(played, key=_how_much_it_says, default=round.rows[0])
    cards = fullest.dealer_cards if played else ()
    for row in played:
        if not begins(cards, row.dealer_cards):
            one, other = sorted((fullest, row), key=lambda each: each.line)
            message = say(
                "The rows disagree on the dealer's cards: {one} on line {line}, {other} on line "
                "{other_line}. The round cannot be verified.",
                one=spell(one.dealer_cards),
                line=str(one.line),
                other=spell(other.dealer_cards),
                other_line=str(other.line),
            )
            round.report(Finding(Code.ROUND_CONFLICT, round.rows[0], message, About.ROUND))
            round.mark(played, Status.UNVERIFIED)
            return False
    # A void or unreadable row may be the one that carries them, but can dispute nothing.
    for row in sorted(round.rows, key=_how_much_it_says):
        if row.damage and row.damage.spoils("dealer_cards"):
            round.dealer_in_doubt = True
        elif len(row.dealer_cards) > len(cards) and begins(row.dealer_cards, cards):
            cards = row.dealer_cards
    round.dealer_cards = cards
    round.dealer_in_doubt |= any(len(s.dealer_cards) > len(cards) for s in strays_of(round))
    return True


def _how_much_it_says(row: Row) -> tuple[int, int, Cards]:
    cards = row.dealer_cards
    return len(cards), sum(card.suit > 0 for card in cards), cards


def begins(cards: Cards, start: Cards) -> bool:
    if cards[: len(start)] == start:
        return True
    return len(start) <= len(cards) and all(map(Card.could_be, cards, start))


def strays_of(round: Round) -> list[Stray]:
    """The rows without a round that nothing rules out from being of this one."""
    row, cards = round.rows[0], round.dealer_cards
    return [
        stray
        for stray in round.log.strays
        if stray.table in ("", row.table)
        and stray.shoe in ("", row.shoe)
        and (begins(cards, stray.dealer_cards) or begins(stray.dealer_cards, cards))
    ]
