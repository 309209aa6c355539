"""Pay and take every bet of a round, against the dealer's cards as they lie."""

from fractions import Fraction
from math import ceil, floor

from . import side_bets
from .cards import PIPS, is_natural, total

STAKES_WON = {"win": 1, "standoff": 0, "void": 0, "lose": -1, "bust": -1}


def settle(round_):
    rules = round_.table.rules
    dealer_total = total(round_.dealer_cards)
    dealer_blackjack = is_natural(round_.dealer_cards)
    for seat in round_.seats:
        for hand in seat.hands:
            result = _result(hand, dealer_total, dealer_blackjack, rules)
            for bet in hand.bets:
                bet.result = result
                bet.payout = _payout(bet, seat, dealer_blackjack, rules)
                bet.insurance_payout = bet.insurance * (2 if dealer_blackjack else -1)
        if is_booked_by_seat(round_, seat):
            _give_back_extra_stakes(seat, rules, round_.table.rng)
        if earns_bonus(seat.hands[0], rules):
            _pay_three_sevens(seat, rules)
        if seat.hands[0].bets[0].sides:
            _settle_side_bets(round_, seat)


def is_booked_by_seat(round_, seat):
    """Whether a dealer's blackjack costs this seat less than all that it staked."""
    return (
        round_.table.rules.dealer_blackjack_takes != "all"
        and is_natural(round_.dealer_cards)
        and (len(seat.hands) > 1 or "double" in seat.hands[0].decisions)
    )


def in_chips(amount, seat, rules):
    """Round an exact sum the way the house does."""
    if rules.rounding == "exact":
        return _in_cents(amount, seat)
    to_whole = floor if rules.rounding == "down" else ceil
    return to_whole(amount / rules.chip) * rules.chip


def earns_bonus(hand, rules):
    return rules.three_sevens != "none" and hand.three_sevens and not hand.void


def _pay_three_sevens(seat, rules):
    for bet in seat.hands[0].bets:
        bonus = _in_cents(bet.at_risk * rules.three_sevens_pays, seat)
        if rules.three_sevens == "on-top":
            bet.payout += bonus
        else:
            bet.result, bet.payout = "win", bonus


def _in_cents(amount, seat):
    # Between two cents either is right, so the seats take turns.
    return ceil(amount) if seat.number % 2 else floor(amount)


def _points(hand, rules):
    if rules.doubled_ace_counts_1 and "double" in hand.decisions:
        first_two = sum(PIPS[card] for card in hand.cards[:2])
        if first_two in (9, 10, 11):
            # Only the first two cards are fixed: an ace drawn to them may still count 11.
            drawn = [PIPS[card] for card in hand.cards[2:]]
            hard = first_two + sum(drawn)
            return hard + 10 if 1 in drawn and hard <= 11 else hard
    return total(hand.cards)


def _result(hand, dealer_total, dealer_blackjack, rules):
    if hand.void:
        return "void"
    if "surrender" in hand.decisions:
        return "surrender"
    if "even-money" in hand.decisions:
        return "win"
    points = _points(hand, rules)
    if points > 21:
        return "bust"
    if points == 21 and hand.blackjack:
        return "standoff" if dealer_blackjack else "blackjack"
    if dealer_blackjack or points < dealer_total <= 21:
        return "lose"
    return "standoff" if points == dealer_total else "win"


def _payout(bet, seat, dealer_blackjack, rules):
    if bet.result == "blackjack":
        return in_chips(bet.stake * rules.blackjack_pays, seat, rules)
    if bet.result != "surrender":
        return bet.at_risk * STAKES_WON[bet.result]
    if dealer_blackjack and rules.surrender == "late":
        return -bet.stake
    return in_chips(Fraction(bet.stake, 2), seat, rules) - bet.stake


def _give_back_extra_stakes(seat, rules, rng):
    takes = rules.dealer_blackjack_takes
    for opening in seat.hands[0].bets:
        bets = [bet for hand in seat.hands for bet in hand.bets if bet.player == opening.player]
        if takes != "original":
            bets = [bet for bet in bets if bet.result != "bust"]
        for bet in bets:
            bet.payout = -bet.stake if takes == "original-and-busted" else 0
        if bets and takes != "original-and-busted":
            # Houses book the one lost bet on any of the hands.
            rng.choice(bets).payout = -opening.stake


def _settle_side_bets(round_, seat):
    hand = seat.hands[0]
    second = hand.split_off[0].cards[0] if hand.split else hand.cards[1]
    bet = hand.bets[0]
    for name, stake in bet.sides.items():
        bet.side_payouts[name] = side_bets.payout(
            name, stake, (hand.cards[0], second), round_.dealer_cards, round_.table.rules
        )
