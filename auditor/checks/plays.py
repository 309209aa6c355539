"""Were the hands played by the rules, and do the decisions and stated totals fit their cards?"""

from typing import Any

import numpy as np

from auditor.base.cards import ACE, TEN, Card, Cards, Values, spell, values_of
from auditor.base.columns import Column, Mask, group, judge, size
from auditor.base.money import to_decimal
from auditor.base.phrases import say
from auditor.base.vocabulary import Decision
from auditor.checks.findings import About, Collector, Finding
from auditor.checks.other_rules import each_value, setting
from auditor.checks.replay import Replay, first_bet, seats_in
from auditor.checks.seating import about_hand
from auditor.config.rules_in_words import value_in_words
from auditor.game.play import Fault, double_stake_fault, split_fault, up_card_fault
from auditor.game.totals import adds_up_to, is_unlisted, total
from auditor.logs.cells.card_lists import RANK_BITS, ranks_in
from auditor.results.codes import Code

_CODES = {
    Fault.CARD_AFTER_BUST: Code.CARD_AFTER_BUST,
    Fault.DRAWS_DIFFER: Code.DECISION_MISMATCH,
    Fault.PLAYED_ON: Code.DECISION_MISMATCH,
}
"""Every other fault is an illegal decision."""
_KEYS = {
    Fault.PLAYED_ON: "rescue",
    Fault.NOT_FIRST_DECISION: "double_after_hit",
    Fault.SPLIT_ACE_DREW: "hit_split_aces",
    Fault.DREW_ON_21: "no_card_on_21",
    Fault.STOOD_BELOW_12: "must_hit_below_12",
    Fault.DOUBLE_TOTAL: "double_on",
    Fault.DOUBLE_AFTER_SPLIT: "double_after_split",
    Fault.DOUBLE_FOR_LESS: "double_for_less",
    Fault.SURRENDER_NOT_OFFERED: "surrender",
    Fault.EVEN_MONEY_NOT_OFFERED: "even_money",
    Fault.SPLIT_NOT_OFFERED: "split_by",
    Fault.SPLIT_NO_PAIR: "split_by",
    Fault.ACES_RESPLIT: "resplit_aces",
    Fault.CASH_OUT_NOT_OFFERED: "cash_out",
}
"""Another value of this rule key may allow the play."""
_MESSAGES = {
    Fault.CARD_AFTER_BUST: say("The hand was over 21 and got another card."),
    Fault.DRAWS_DIFFER: say(
        "The decisions do not explain the cards: {asked} asked for, {drawn} drawn."
    ),
    Fault.PLAYED_ON: say("The decisions go on after the hand was closed."),
    Fault.BLACKJACK_DREW: say("A blackjack takes no further card, but this one drew."),
    Fault.SPLIT_ACE_DREW: say("A split ace takes one card only, but this one drew more."),
    Fault.DREW_ON_21: say("A hand that counts 21 takes no further card here, but this one drew."),
    Fault.STOOD_BELOW_12: say("A hand below 12 must take a card here, but this one stood."),
    Fault.NOT_FIRST_DECISION: say(
        "A hand that has drawn a card may only hit or stand (no double, split, surrender or even "
        "money)."
    ),
    Fault.DOUBLE_TOTAL: say(
        '{first_two} may not be doubled here (double_on = "{double_on}").'
    ).on_pages("{first_two} may not be doubled here (Doubling: {allowed})."),
    Fault.DOUBLE_AFTER_SPLIT: say("A split hand may not be doubled here."),
    Fault.DOUBLE_FOR_MORE: say("The double of {double} is more than the bet of {bet}."),
    Fault.DOUBLE_FOR_LESS: say("The double of {double} must equal the bet of {bet} here."),
    Fault.SURRENDER_NOT_OFFERED: say("The hand was surrendered, which this table does not offer."),
    Fault.SURRENDER_AFTER_SPLIT: say("A split hand may not be surrendered."),
    Fault.EVEN_MONEY_NO_BLACKJACK: say("Even money was given to a hand that is no blackjack."),
    Fault.EVEN_MONEY_NOT_OFFERED: say("Even money is not offered against this up-card here."),
    Fault.SPLIT_NOT_OFFERED: say("The hand was split, which this table does not offer."),
    Fault.SPLIT_NO_PAIR: say(
        'The seat has split hands that begin with {pair}: no pair here (split_by = "{split_by}").'
    ).on_pages("The seat has split hands that begin with {pair}: no pair here."),
    Fault.SPLIT_TOO_OFTEN: say("The seat was split into {hands} hands; {most} are allowed."),
    Fault.ACES_RESPLIT: say("Aces may be split only once here, but the seat has {hands} hands."),
    Fault.CASH_OUT_NOT_OFFERED: say(
        "The hand was cashed out, which this table does not offer (cash_out = false)."
    ).on_pages("The hand was cashed out, which this table does not offer."),
}


def check_plays(replay: Replay, collector: Collector) -> None:
    """Report what the house rules forbid, and decisions that do not explain the cards."""
    ended_by_peek = replay.dealer_blackjack & replay.peeked
    _check_hands(replay, collector, ended_by_peek)
    _check_splits(replay, collector)
    _check_peek(replay, collector, ended_by_peek)


def _finding(fault: Fault, at: int, about: About, **facts: object) -> Finding:
    code, message = _CODES.get(fault, Code.ILLEGAL_DECISION), _MESSAGES[fault].filled(facts)
    others = each_value(_KEYS[fault]) if fault in _KEYS else ()
    return Finding(code, at, message, about, subject=fault.name, other_rules=others)


def _check_hands(replay: Replay, collector: Collector, ended_by_peek: Mask) -> None:
    """A hand gets one finding for its play, however many have bet on it."""
    faults = _faults(replay, ended_by_peek)
    faulty = replay.played & faults.where()
    for bets in replay.together(faulty, replay.bets.hands):
        ((hand,),) = seats_in(bets)
        at_fault = [bet for bet in hand if faulty[bet.at]]
        bet = min(at_fault, key=lambda each: faults[each.at].value)
        # A message with a sum among its facts is kept from the other guests on the hand.
        sums = {"bet": to_decimal(bet.row.bet or 0), "double": to_decimal(bet.row.double or 0)}
        finding = _finding(
            faults[bet.at],
            bet.at,
            about_hand(hand),
            asked=sum(made in (Decision.HIT, Decision.DOUBLE) for made in bet.decisions),
            drawn=len(bet.values) - 2,
            first_two=spell(bet.row.cards[: max(2, len(bet.row.cards) - 1)]),
            double_on=bet.rules.double_on,
            allowed=value_in_words("double_on", bet.rules.double_on),
            **(sums if faults[bet.at] in (Fault.DOUBLE_FOR_MORE, Fault.DOUBLE_FOR_LESS) else {}),
        )
        collector.report(finding, (each.at for each in at_fault))


def _faults(replay: Replay, ended_by_peek: Mask) -> Column[Any]:
    """Return the first thing that is wrong with each bet, or None."""
    bets, rules = replay.bets, replay.rules
    faults: Column[Any] = judge(up_card_fault, replay.finishes, replay.up_values, rules)
    unknown = np.flatnonzero(~replay.up_values.where())
    faults = faults.replaced(unknown, Column.repeating(None, len(unknown)))

    opening, doubles = bets.amounts["bet"], bets.units("double")
    rows = np.flatnonzero(
        opening.given & (doubles != 0) & ~replay.plays.where(lambda play: play.free_double)
    )
    stakes = map(Column.of, (replay.opening_bets[rows], doubles[rows]))
    faults = faults.replaced(rows, judge(double_stake_fault, *stakes, rules.take(rows)))

    # A play is held against a hand only if it is wrong under both readings.
    own = replay.plays.map(lambda play: play.fault)
    wrong = own.where() & replay.plays_if_split.where(lambda play: play.fault)
    rows = np.flatnonzero(wrong & ~(ended_by_peek & own.among(Fault.STOOD_BELOW_12)))
    return faults.replaced(rows, own.take(rows))


def _check_splits(replay: Replay, collector: Collector) -> None:
    bets = replay.bets
    rows = np.flatnonzero(replay.split & bets.seated)
    seats = group(replay.split_seats[rows])
    # The ranks that a seat's hands begin with are gathered as the bits of one number.
    bits = RANK_BITS[bets.cards.take(rows).first.codes]
    gathered = np.zeros(size(seats), np.int64)
    np.bitwise_or.at(gathered, seats, bits)
    ranks = Column.of(gathered[seats]).map(ranks_in)
    judged = judge(split_fault, ranks, Column.of(replay.hand_count[rows]), replay.rules.take(rows))
    faults: Column[Any] = Column.repeating(None, len(bets))
    faults = faults.replaced(rows, judged)
    for box in replay.together(faults.where(), replay.split_seats):
        seat = [bet for bet in box if bets.seated[bet.at]]
        first = first_bet(seat)
        finding = _finding(
            faults[first.at],
            first.at,
            About.SEAT,
            pair=spell(sorted({bet.row.cards[0] for bet in seat if not is_unlisted(bet.values)})),
            split_by=first.rules.split_by,
            hands=first.hand_count,
            most=first.rules.max_hands,
        )
        if faults[first.at] is Fault.SPLIT_TOO_OFTEN:
            finding = finding._replace(other_rules=[setting(max_hands=first.hand_count)])
        collector.report(finding, (bet.at for bet in seat))


def _check_peek(replay: Replay, collector: Collector, ended_by_peek: Mask) -> None:
    """A dealer who peeks and finds a blackjack deals no more cards: one mistake for the round."""
    played_on = replay.played_on(ended_by_peek)
    collector.flagged |= played_on
    message = say(
        "The dealer peeks at this table and had a blackjack, but the hands were played on."
    )
    others = each_value("hole_card")
    for at in replay.bets.openings(played_on).tolist():
        collector.report(
            Finding(Code.ILLEGAL_DECISION, at, message, About.ROUND, other_rules=others)
        )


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
