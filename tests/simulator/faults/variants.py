"""Slips that only a table with bonuses, free stakes or other special rules can make."""

from .. import side_bets
from ..bonuses import has_three_sevens_bonus
from ..cards import total
from ..money import odds
from .choosing import one_of
from .slips import LOSING, bets_that, mispay, record


def bonus_payout(round_, rng):
    """Pay a hand that earned a bonus at other odds, let its stake stay, or take it."""
    earned = [
        (seat, hand, bet)
        for seat, hand, bet in round_.bets()
        if hand.bonus
        and not has_three_sevens_bonus(hand, seat.rules)
        and _has_one_sum_due(hand, bet)
    ]
    for seat, hand, bet in one_of(earned, rng):
        stake = bet.whole_stake
        slips = (-bet.own_money, 0, stake, stake * 3 // 2, stake * 2, stake * 3)
        paid = rng.choice([amount for amount in slips if amount != bet.payout])
        code = "blackjack-payout" if hand.blackjack else "bonus-payout"
        mispay(round_, code, seat, bet, paid, _word_for(paid))


def free_stake_taken(round_, rng):
    """Take a lost free stake as if it were the player's money."""
    lost = [(seat, bet) for seat, _, bet in bets_that(round_, LOSING) if bet.has_free_stake]
    for seat, bet in one_of(lost, rng):
        mispay(round_, "wrong-amount", seat, bet, -bet.whole_stake, bet.result)


def free_stake_unpaid(round_, rng):
    """Pay a winner on his own money alone."""
    won = [(seat, bet) for seat, _, bet in bets_that(round_, ("win",)) if bet.has_free_stake]
    for seat, bet in one_of(won, rng):
        code = "wrong-amount" if bet.own_money else "false-standoff"
        mispay(round_, code, seat, bet, bet.own_money, _word_for(bet.own_money))


def dealer_22_paid(round_, rng):
    """Pay the whole table on a dealer's 22 that is a stand-off."""
    if total(round_.dealer_cards) == 22:
        for seat, _, bet in bets_that(round_, ("standoff",)):
            mispay(round_, "standoff-paid", seat, bet, bet.whole_stake, "win")


def rescue_taken(round_, rng):
    """Take the double of a rescued hand as well as its opening bet."""
    rescued = [(seat, bet) for seat, hand, bet in round_.bets() if hand.rescued and bet.double]
    for seat, bet in one_of(rescued, rng):
        mispay(round_, "wrong-amount", seat, bet, -bet.whole_stake, bet.result)


def side_bet_line(round_, rng):
    """Pay a winning side bet at the odds of another of its lines."""
    slips = []
    for seat, _, bet in round_.bets():
        # After a resplit, another line may be right for another of the seat's possible pairs.
        if len(seat.hands) > 2:
            continue
        for name, stake in bet.sides.items():
            due = bet.side_payouts[name]
            amounts = [int(stake * each) for each in side_bets.odds_on_offer(name, seat.rules)]
            slips += [(seat, bet, name, paid) for paid in amounts if due >= 0 and paid != due]
    for seat, bet, name, paid in one_of(slips, rng):
        record(round_, "side-bet-payout", seat, bet, paid - bet.side_payouts[name])
        bet.side_payouts[name] = paid


def _has_one_sum_due(hand, bet):
    # Where either of two cents is due, the difference has no single right value.
    if (bet.whole_stake * odds(hand.bonus["pays"])).denominator != 1:
        return False
    # An event log takes a guest behind who is paid on half his stake to have declined the double.
    return bet is hand.bets[0] or not bet.double


def _word_for(paid):
    if paid == 0:
        return "standoff"
    return "win" if paid > 0 else "lose"
