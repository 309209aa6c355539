"""Were the hands played by the rules? Cards, decisions, splits and the table's limits."""

from collections import Counter
from decimal import Decimal

from auditor.base.cards import spell
from auditor.base.money import tidy, to_decimal
from auditor.base.phrases import Phrase, say
from auditor.base.vocabulary import Decision
from auditor.checks.round import About, Bet, Finding, Round, Seat, Status, first_of
from auditor.checks.seating import about_hand
from auditor.game.dealer import BLACKJACK, has_seen_blackjack
from auditor.game.play import Fault, double_stake_fault, even_money_fault, split_fault
from auditor.game.settlement import limit_broken
from auditor.results.codes import Code

_CODES = {
    Fault.CARD_AFTER_BUST: Code.CARD_AFTER_BUST,
    Fault.DRAWS_DIFFER: Code.DECISION_MISMATCH,
    Fault.PLAYED_ON: Code.DECISION_MISMATCH,
}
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
    Fault.DOUBLE_TOTAL: say('{first_two} may not be doubled here (double_on = "{double_on}").'),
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
    ),
    Fault.SPLIT_TOO_OFTEN: say("The seat was split into {hands} hands; {most} are allowed."),
    Fault.ACES_RESPLIT: say("Aces may be split only once here, but the seat has {hands} hands."),
}


def check_plays(round: Round) -> None:
    for seat in round.seats:
        for hand in seat.hands:
            _check_hand(round, hand)
        if seat.split:
            _check_split(round, seat)
        if round.rules.min_bet or round.rules.max_bet:
            _check_limits(round, seat)
    _check_peek(round)


def _check_hand(round: Round, hand: list[Bet]) -> None:
    """One finding for the play, however many have bet on it."""
    faults = [(fault, bet) for bet in hand if (fault := _fault(round, bet))]
    if not faults:
        return
    fault, bet = min(faults, key=lambda found: found[0].value)
    facts = {
        "asked": sum(made in (Decision.HIT, Decision.DOUBLE) for made in bet.decisions),
        "drawn": len(bet.values) - 2,
        "first_two": spell(bet.row.cards[:2]),
        "double_on": round.rules.double_on,
        "bet": to_decimal(bet.row.bet or 0),
        "double": to_decimal(bet.row.double or 0),
    }
    message = _MESSAGES[fault].filled(facts)
    code = _CODES.get(fault, Code.ILLEGAL_DECISION)
    round.report(Finding(code, bet.row, message, about_hand(hand), subject=fault.name))
    round.mark((each.row for _, each in faults), Status.FLAGGED)


def _fault(round: Round, bet: Bet) -> Fault | None:
    if bet.play.fault and all(play.fault for play in bet.readings):
        never_played = bet.play.fault is Fault.STOOD_BELOW_12 and _ended_by_peek(round)
        return None if never_played else bet.play.fault
    if bet.row.bet is not None and bet.row.double:
        return double_stake_fault(bet.row.bet, bet.row.double, round.rules)
    up_card = round.up_card
    return even_money_fault(bet.play.finish, up_card, round.rules) if up_card else None


def _check_split(round: Round, seat: Seat) -> None:
    first_cards = sorted({row.cards[0] for row in seat.rows if not row.cards[0].is_total})
    fault = split_fault({card.rank for card in first_cards}, seat.hand_count, round.rules)
    if fault:
        facts = {
            "pair": spell(first_cards),
            "split_by": round.rules.split_by,
            "hands": seat.hand_count,
            "most": round.rules.max_hands,
        }
        message = _MESSAGES[fault].filled(facts)
        round.report(
            Finding(
                Code.ILLEGAL_DECISION, first_of(seat.rows), message, About.SEAT, subject=fault.name
            )
        )
        round.mark(seat.rows, Status.FLAGGED)


def _check_limits(round: Round, seat: Seat) -> None:
    """A split repeats the opening bet, so each player's bet is reported once."""
    reported: Counter[tuple[str, int | None]] = Counter()
    for hand in seat.hands:
        on_hand: Counter[tuple[str, int | None]] = Counter()
        for row in (bet.row for bet in hand):
            bettor = (row.player, row.bet)
            on_hand[bettor] = 1 if row.player else on_hand[bettor] + 1
            limit = None if row.bet is None else limit_broken(row.bet, round.rules)
            if limit and on_hand[bettor] > reported[bettor]:
                reported[bettor] += 1
                message = _over_limit(to_decimal(row.bet or 0), tidy(limit))
                round.report(Finding(Code.BET_LIMIT, row, message))


def _over_limit(bet: Decimal, limit: Decimal) -> Phrase:
    if bet > limit:
        return say("The bet of {bet} is above the table's maximum of {most}.", bet=bet, most=limit)
    return say("The bet of {bet} is below the table's minimum of {least}.", bet=bet, least=limit)


def _ended_by_peek(round: Round) -> bool:
    return round.draw.ends == {BLACKJACK} and has_seen_blackjack(round.up_card, round.rules)


def _check_peek(round: Round) -> None:
    """A dealer who peeks and finds a blackjack deals no more cards: one mistake for the round."""
    if not _ended_by_peek(round):
        return
    played_on = [bet.row for bet in round.bets.values() if bet.was_played]
    if played_on:
        message = say(
            "The dealer peeks at this table and had a blackjack, but the hands were played on."
        )
        round.report(Finding(Code.ILLEGAL_DECISION, round.first, message, About.ROUND))
        round.mark(played_on, Status.FLAGGED)
