"""Mistakes in running the game: the draw, the order of things, the limits."""

from ..cards import is_natural, total
from ..settle import settle
from .choosing import one_of


def overdraw(round_, rng):
    table, cards = round_.table, round_.dealer_cards
    if table.rules.dealer_must_draw(cards) or total(cards) > 21 or is_natural(cards):
        return
    cards.append(table.shoe.draw())
    if total(cards) < 21 and rng.random() < 0.2:
        cards.append(table.shoe.draw())
    # A bust bet paid on the surplus card could belong to this finding or to its own.
    if rng.random() < 0.6 and not round_.has_bust_bet():
        due = [(bet, bet.payout) for _, _, bet in round_.bets()]
        settle(round_)
        round_.errors += [bet.payout - amount for bet, amount in due]
    round_.plant("dealer-overdraw", difference=sum(round_.errors))


def underdraw(round_, rng):
    cards = round_.dealer_cards
    if len(cards) > 2 and round_.has_live_hand() and not round_.has_bust_bet():
        del cards[rng.randrange(2, len(cards)) :]
        # Paying on the short total always stays between the least and the most that could be due.
        settle(round_)
        round_.plant("dealer-underdraw")


def card_after_bust(round_, rng):
    busted = [
        (seat, hand) for seat, hand in round_.hands() if hand.bust and "hit" in hand.decisions
    ]
    for seat, hand in one_of(busted, rng):
        hand.cards.append(round_.table.shoe.draw())
        hand.decisions.append("hit")
        round_.plant("card-after-bust", seat)


def decision_mismatch(round_, rng):
    stood = [
        (seat, hand)
        for seat, hand in round_.hands()
        if not hand.split and hand.decisions[-1:] == ["stand"]
    ]
    for seat, hand in one_of(stood, rng):
        hits = hand.decisions[:-1]
        stories = [[*hits, "hit", "stand"]]
        if hits:
            stories += [[*hits[1:], "stand"], [*hits[1:], "stand", "hit"]]
        hand.decisions = rng.choice(stories)
        round_.plant("decision-mismatch", seat)


def bet_limit(round_, rng):
    rules = round_.table.rules
    outside = []
    if rules.min_bet:
        outside.append(rules.min_bet // 2)
    if rules.max_bet:
        outside += [rules.max_bet + 500, rules.max_bet * 2]
    bets = [(seat, bet) for seat, hand, bet in round_.bets() if hand.plain and not bet.double]
    for seat, bet in one_of(bets if outside else (), rng):
        bet.stake = rng.choice(outside)
        settle(round_)
        round_.plant("bet-limit", seat)


def void_hand(round_, rng):
    busted = [(seat, hand) for seat, hand in round_.hands() if hand.plain and hand.bust]
    for seat, hand in one_of(busted, rng):
        hand.void = True
        # A void hand is due 0, so the stake given back is no overpayment.
        hand.bets[0].result, hand.bets[0].payout = "void", 0
        round_.plant("void-hand", seat)


def deal_order(round_, rng):
    for seat in one_of(round_.seats[1:], rng):
        round_.dealt_out_of_turn = seat
        round_.plant("deal-order", seat)


def late_bet(round_, rng):
    for seat in one_of((seat for seat in round_.seats[1:] if len(seat.hands[0].bets) == 1), rng):
        round_.bet_late = seat
        round_.plant("late-bet", seat)
