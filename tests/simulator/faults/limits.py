"""Bets that break one of the table's limits, each settled rightly as it was placed."""

from .. import side_bets
from ..settle import settle
from .choosing import one_of


def bet_limit(round_, rng):
    bets = [(seat, bet) for seat, bet in _simple_bets(round_) if _stakes_outside(seat.rules)]
    for seat, bet in one_of(bets, rng):
        bet.stake = rng.choice(_stakes_outside(seat.rules))
        _record(round_, seat)


def bet_step(round_, rng):
    bets = []
    for seat, bet in _simple_bets(round_):
        rules, stake = seat.rules, bet.stake + 10
        if not rules.fits_step(stake) and rules.within_limits(stake) and rules.fits_box(stake):
            bets.append((seat, bet, stake))
    for seat, bet, stake in one_of(bets, rng):
        bet.stake = stake
        _record(round_, seat)


def box_limit(round_, rng):
    """Let every guest on a box bet the table's maximum, so that together they bet too much."""
    boxes = []
    for seats in round_.boxes():
        rules = seats[0].rules
        bets = [bet for seat in seats for hand in seat.hands for bet in hand.bets]
        split = any(len(seat.hands) > 1 for seat in seats)
        if split or not rules.max_bet or any(bet.double or bet.insurance for bet in bets):
            continue
        if rules.fits_step(rules.max_bet) and not rules.fits_box(rules.max_bet * len(bets)):
            boxes.append((seats[0], bets))
    for seat, bets in one_of(boxes, rng):
        for bet in bets:
            bet.stake = seat.rules.max_bet
        _record(round_, seat)


def side_bet_limit(round_, rng):
    stakes = []
    for seat, _, bet in round_.bets():
        for name in bet.sides:
            least, most = side_bets.limits(name, seat.rules)
            if least:
                stakes.append((seat, bet, name, least // 2))
            if most:
                stakes.append((seat, bet, name, most + 100))
    for seat, bet, name, stake in one_of(stakes, rng):
        bet.sides[name] = stake
        _record(round_, seat)


def _simple_bets(round_):
    """Return the bets whose stake can change without changing any other stake."""
    return [(seat, bet) for seat, hand, bet in round_.bets() if hand.plain and not bet.double]


def _stakes_outside(rules):
    """Return stakes that are below the minimum or above the maximum, and break no other limit."""
    outside = []
    if rules.min_bet:
        outside.append(rules.min_bet // 2)
    if rules.max_bet:
        outside += [rules.max_bet + 500, rules.max_bet * 2]
    return [stake for stake in outside if rules.fits_step(stake) and rules.fits_box(stake)]


def _record(round_, seat):
    settle(round_)
    round_.plant("bet-limit", seat)
