"""Does a total that the log states agree with the cards beside it? The cards decide the money."""

import numpy as np

from auditor.base.cards import ACE, TEN, Card, Cards, Values, spell, values_of
from auditor.base.columns import Column, Mask, judge
from auditor.base.phrases import say
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.irregular_rounds import about_hand
from auditor.checks.replay import Replay, seats_in
from auditor.game.totals import adds_up_to, is_unlisted, total
from auditor.results.codes import Code


def check_totals(replay: Replay, collector: Collector) -> None:
    """Report each hand once, however many have bet on it, and the dealer once."""
    bets = replay.bets
    odd = replay.played & _contradicted(bets.values, bets.totals)
    for on_hand in replay.together(odd, bets.hands):
        ((hand,),) = seats_in(on_hand)
        at, row = next((bet.at, bet.row) for bet in hand if odd[bet.at])
        message = say(
            "The hand's cards {cards} count {points}, but the log gives its total as {stated}.",
            **_facts(row.cards, row.total),
        )
        finding = Finding(Code.TOTAL_MISMATCH, at, message, about_hand(hand))
        collector.report(finding._replace(subject=str(row.total)))
    _check_dealer(replay, collector)


def _contradicted(values: Column[Values], stated: Column[Card | None]) -> Mask:
    """Return where cards are listed, and make another total than the stated one."""

    def contradicts(values: Values, stated: Card) -> bool:
        return bool(values) and not is_unlisted(values) and not adds_up_to(values, stated)

    rows = stated.where()
    rows[rows] = judge(contradicts, values.take(rows), stated.take(rows)).where()
    return rows


def _check_dealer(replay: Replay, collector: Collector) -> None:
    bets, stated = replay.bets, replay.bets.dealer_totals
    no_blackjack = replay.dealer_blackjack & ~replay.up_values.among(0, ACE, TEN)
    # The total may be that of all his cards, of those on its own row, or of those that count.
    odd = replay.played & _contradicted(bets.dealer_values, stated)
    odd &= _contradicted(bets.own_dealer_values, stated)
    cases = bets.dealer_values.take(odd), replay.draws.take(odd)
    counted = judge(lambda values, draw: values[: draw.counted], *cases)
    odd[odd] = _contradicted(counted, stated.take(odd))
    contradicting = reversed(replay.bets_at(np.flatnonzero(odd)))
    totals = {bets.rounds[bet.at]: bet.row.dealer_total for bet in contradicting}
    rows = bets.openings(odd | (no_blackjack & bets.in_play))
    for at, cards in zip(rows.tolist(), bets.dealer_cards.at(rows), strict=True):
        if no_blackjack[at]:
            message = say(
                "The log gives the dealer a blackjack, but his up-card is {card}.",
                card=str(cards[0]),
            )
        else:
            message = say(
                "The dealer's cards {cards} count {points}, but the log gives his total as "
                "{stated}.",
                **_facts(cards, totals[bets.rounds[at]]),
            )
        collector.report(Finding(Code.TOTAL_MISMATCH, at, message, About.ROUND))


def _facts(cards: Cards, stated: Card | None) -> dict[str, object]:
    points = total(values_of(cards)).points
    return {"cards": spell(cards), "points": points, "stated": str(stated).strip("()")}
