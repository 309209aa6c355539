"""Does a total that the log states agree with the cards beside it? The cards decide the money."""

from auditor.base.cards import ACE, BLACKJACK_TOTAL, TEN, Card, Cards, Values, spell, values_of
from auditor.base.phrases import Phrase, say
from auditor.checks.round import About, Finding, Round
from auditor.checks.seating import about_hand
from auditor.game.totals import adds_up_to, is_unlisted, total
from auditor.results.codes import Code


def contradicts(values: Values, stated: Card | None) -> bool:
    """Return whether cards are listed, and make another total than the stated one."""
    return bool(stated and values and not is_unlisted(values) and not adds_up_to(values, stated))


def check_totals(round: Round) -> None:
    """Report each hand once, however many have bet on it, and the dealer once."""
    for hand in (hand for seat in round.seats for hand in seat.hands):
        rows = [bet.row for bet in hand]
        if odd := next((row for row in rows if contradicts(values_of(row.cards), row.total)), None):
            message = say(
                "The hand's cards {cards} count {points}, but the log gives its total as {stated}.",
                **_facts(odd.cards, odd.total),
            )
            about, subject = about_hand(hand), str(odd.total)
            round.report(Finding(Code.TOTAL_MISMATCH, odd, message, about, subject=subject))
    if objection := _objection_to_dealer(round):
        round.report(Finding(Code.TOTAL_MISMATCH, round.first, objection, About.ROUND))


def _objection_to_dealer(round: Round) -> Phrase | None:
    cards = round.dealer_cards
    if cards[1:] == (BLACKJACK_TOTAL,) and round.up_card not in (ACE, TEN):
        return say(
            "The log gives the dealer a blackjack, but his up-card is {card}.", card=str(cards[0])
        )
    # The total may be that of all his cards, of those that count, or of those on its own row.
    for row in (bet.row for bet in round.bets.values()):
        lists = [cards, cards[: round.draw.counted], row.dealer_cards or cards]
        if row.dealer_total and all(
            contradicts(values_of(each), row.dealer_total) for each in lists
        ):
            return say(
                "The dealer's cards {cards} count {points}, but the log gives his total as "
                "{stated}.",
                **_facts(cards, row.dealer_total),
            )
    return None


def _facts(cards: Cards, stated: Card | None) -> dict[str, object]:
    points = total(values_of(cards)).points
    return {"cards": spell(cards), "points": points, "stated": str(stated).strip("()")}
