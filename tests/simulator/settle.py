"""Pay and take every bet of a round, against the dealer's cards as they lie."""

from fractions import Fraction
from math import ceil, floor

from . import side_bets
from .bonuses import bonus_line, is_charlie
from .cards import PIPS, is_natural, total
from .money import odds


def settle(round_):
    dealer_total = total(round_.dealer_cards)
    dealer_blackjack = is_natural(round_.dealer_cards)
    for seat in round_.seats:
        for hand in seat.hands:
            result = _result(hand, dealer_total, dealer_blackjack, seat.rules)
            hand.bonus = _bonus_due(hand, result, dealer_blackjack, seat.rules)
            for bet in hand.bets:
                bet.result = result
                bet.payout = _payout(bet, hand, seat, dealer_blackjack)
                bet.insurance_payout = bet.insurance * (2 if dealer_blackjack else -1)
                if hand.bonus:
                    _pay_bonus(bet, hand, seat)
        if is_booked_by_seat(round_, seat):
            _give_back_extra_stakes(seat, round_.table.rng)
        if seat.hands[0].bets[0].sides:
            _settle_side_bets(round_, seat)


def ordinary_payout(bet, result):
    """Return what a result pays at 1:1. A free stake wins like any other, and loses nothing."""
    if result == "win":
        return bet.whole_stake
    return -bet.own_money if result in ("lose", "bust") else 0


def is_booked_by_seat(round_, seat):
    """Whether a dealer's blackjack costs this seat less than all that it staked."""
    return (
        round_.table.rules.dealer_blackjack_takes != "all"
        and is_natural(round_.dealer_cards)
        and (len(seat.hands) > 1 or "double" in seat.hands[0].decisions)
    )


def in_chips(amount, seat):
    """Round an exact sum the way the house does."""
    rules = seat.rules
    if rules.rounding == "exact":
        return _in_cents(amount, seat)
    to_whole = floor if rules.rounding == "down" else ceil
    return to_whole(amount / rules.chip) * rules.chip


def _bonus_due(hand, result, dealer_blackjack, rules):
    """Return the bonus line that the hand is paid, or None."""
    line = bonus_line(hand, rules)
    if line is None or (line["wins"] == "unless-blackjack" and dealer_blackjack):
        return None
    if line["wins"] == "if-won" and result not in ("win", "blackjack"):
        return None
    return line


def _pay_bonus(bet, hand, seat):
    exact = bet.whole_stake * odds(hand.bonus["pays"])
    if hand.bonus["wins"] == "on-top":
        bet.payout += in_chips(exact, seat)
    else:
        bet.result = "blackjack" if hand.blackjack else "win"
        bet.payout = in_chips(exact, seat)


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
    if dealer_blackjack:
        return "lose"
    return "win" if is_charlie(hand, rules) else _compare(points, dealer_total, rules)


def _compare(points, dealer_total, rules):
    if dealer_total == 22 and rules.dealer_22 == "standoff":
        return "standoff"
    if points == dealer_total:
        return "lose" if rules.ties == "lose" else "standoff"
    return "lose" if points < dealer_total <= 21 else "win"


def _payout(bet, hand, seat, dealer_blackjack):
    if bet.result == "blackjack":
        return in_chips(bet.stake * seat.rules.blackjack_pays, seat)
    if bet.result != "surrender":
        return ordinary_payout(bet, bet.result)
    if hand.rescued:
        return -bet.own_opening_stake
    if dealer_blackjack and seat.rules.surrender == "late":
        return -bet.stake
    return in_chips(Fraction(bet.stake, 2), seat) - bet.stake


def _give_back_extra_stakes(seat, rng):
    takes = seat.rules.dealer_blackjack_takes
    # A hand that earned a bonus or was rescued is settled alone.
    hands = [hand for hand in seat.hands if not (hand.bonus or hand.rescued)]
    for opening in seat.hands[0].bets:
        bets = [bet for hand in hands for bet in hand.bets if bet.player == opening.player]
        if takes != "original":
            bets = [bet for bet in bets if bet.result != "bust"]
        for bet in bets:
            bet.payout = -bet.own_opening_stake if takes == "original-and-busted" else 0
        paid_for = [bet for bet in bets if not bet.free_split]
        if paid_for and takes != "original-and-busted":
            # Houses book the one lost bet on any of the hands.
            rng.choice(paid_for).payout = -opening.stake


def _settle_side_bets(round_, seat):
    bet, deal = seat.hands[0].bets[0], side_bets.deal_of(seat, round_.dealer_cards)
    for name, stake in bet.sides.items():
        bet.side_payouts[name] = side_bets.payout(name, stake, deal, seat.rules)
