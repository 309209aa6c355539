"""Slips in settling a bet. The result word follows what the dealer did, as it would in a pit."""

from ..cards import total
from ..settle import in_chips, is_booked_by_seat, ordinary_payout
from .choosing import one_of

LOSING = ("lose", "bust")


def standoff_paid(round_, rng):
    _settle_as(round_, rng, "standoff-paid", ("standoff",), "win")


def standoff_taken(round_, rng):
    _settle_as(round_, rng, "standoff-taken", ("standoff",), "lose")


def false_standoff(round_, rng):
    _settle_as(round_, rng, "false-standoff", ("win", *LOSING), "standoff")


def winner_taken(round_, rng):
    _settle_as(round_, rng, "winner-taken", ("win",), "lose")


def loser_paid(round_, rng):
    _settle_as(round_, rng, "loser-paid", LOSING, "win")


def favour(round_, rng, dealer, player, share):
    if round_.dealer != dealer:
        return
    for seat, _, bet in bets_that(round_, LOSING):
        if bet.player == player and bet.payout and rng.random() < share:
            mispay(round_, "false-standoff", seat, bet, 0, "standoff")


def blackjack_payout(round_, rng):
    ratio = round_.table.rules.blackjack_pays
    for seat, _, bet in one_of(bets_that(round_, ("blackjack",)), rng):
        stake = bet.stake
        # Where either of two cents is due, the difference has no single right value.
        if (stake * ratio).denominator == 1:
            usual_slips = (stake, stake, stake * 6 // 5, stake * 3 // 2, stake * 2, 0)
            paid = rng.choice([amount for amount in usual_slips if amount != bet.payout])
            result = "blackjack" if paid else "standoff"
            mispay(round_, "blackjack-payout", seat, bet, paid, result)


def false_blackjack(round_, rng):
    rules = round_.table.rules
    for seat, hand, bet in bets_that(round_, ("win",)):
        paid = bet.stake * rules.blackjack_pays
        plainly_the_ratio = paid == in_chips(paid, seat) and paid != bet.payout
        if total(hand.cards) == 21 and not bet.double and plainly_the_ratio:
            mispay(round_, "false-blackjack", seat, bet, int(paid), "blackjack")
            return


def wrong_amount(round_, rng):
    for seat, hand, bet in one_of(bets_that(round_, ("win", "surrender", *LOSING)), rng):
        due = bet.payout
        if bet.result == "surrender":
            amounts = [-bet.stake] if bet.stake % 2 == 0 else []
        elif bet.result in LOSING:
            amounts = [-bet.stake, due // 2]
        elif total(hand.cards) == 21:
            # Anything above the stake might pass for the blackjack ratio.
            amounts = [bet.stake // 2]
        else:
            amounts = [bet.stake, due * 2, due + 500, due - 250, due + 1]
        # A slip that changes the sign has a finding of its own.
        for paid in one_of((paid for paid in amounts if paid != due and paid * due > 0), rng):
            mispay(round_, "wrong-amount", seat, bet, paid, bet.result)


def result_mismatch(round_, rng):
    for seat, _, bet in one_of(bets_that(round_, ("win", "standoff", "lose")), rng):
        bet.result = rng.choice(
            [word for word in ("win", "standoff", "lose") if word != bet.result]
        )
        # A house may call it a stand-off when a dealer's blackjack leaves part of a stake standing.
        if bet.result == "standoff" and is_booked_by_seat(round_, seat):
            bet.result = "win"
        round_.plant("result-mismatch", seat)


def insurance_payout(round_, rng):
    insured = [(seat, bet) for seat, _, bet in round_.bets() if bet.insurance]
    for seat, bet in one_of(insured, rng):
        due = bet.insurance_payout
        bet.insurance_payout = _other_odds(bet.insurance, due, rng)
        record(round_, "insurance-payout", seat, bet, bet.insurance_payout - due)


def side_bet_payout(round_, rng):
    sides = [
        (seat, bet, name)
        for seat, hand, bet in round_.bets()
        for name in bet.sides
        if not hand.split
    ]
    for seat, bet, name in one_of(sides, rng):
        due = bet.side_payouts[name]
        bet.side_payouts[name] = _other_odds(bet.sides[name], due, rng)
        record(round_, "side-bet-payout", seat, bet, bet.side_payouts[name] - due)


def bets_that(round_, results):
    """Bets with one of these results, leaving out those where a slip could be named two ways."""
    return [
        (seat, hand, bet)
        for seat, hand, bet in round_.bets()
        if bet.result in results
        and "even-money" not in hand.decisions
        and not hand.bonus
        and not (hand.split and is_booked_by_seat(round_, seat))
    ]


def _settle_as(round_, rng, code, true_results, result):
    # A hand that holds none of the player's money cannot be taken, nor be left standing in error.
    bets = [
        (seat, bet)
        for seat, _, bet in bets_that(round_, true_results)
        if bet.own_money or result == "win" or (result == "standoff" and bet.result == "win")
    ]
    for seat, bet in one_of(bets, rng):
        mispay(round_, code, seat, bet, ordinary_payout(bet, result), result)


def _other_odds(stake, due, rng):
    return rng.choice([stake * times for times in (-1, 0, 1, 2, 3) if stake * times != due])


def mispay(round_, code, seat, bet, paid, result):
    record(round_, code, seat, bet, paid - bet.payout)
    bet.payout, bet.result = paid, result


def record(round_, code, seat, bet, difference):
    round_.errors.append(difference)
    round_.plant(code, seat, bet.player, difference)
