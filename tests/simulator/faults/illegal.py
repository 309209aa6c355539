"""Plays that the house rules forbid, each settled rightly as it was played.

Each way takes a round, a seat and a hand, and says whether it could break a rule there.
"""

from ..cards import PIPS, is_natural, total
from ..play import split
from ..settle import settle
from ..side_bets import asks_for_player_blackjack
from .choosing import one_of


def illegal_decision(round_, rng):
    cards = round_.dealer_cards
    # Against a finished hand that is no blackjack, any play is settled without a further card.
    if round_.table.rules.dealer_must_draw(cards) or is_natural(cards):
        return
    hands = rng.sample(round_.hands(), len(round_.hands()))
    # A way that cannot apply stays out of the draw, so that it changes no other house's log.
    ways = [*WAYS, *(way for key, way in WAYS_BY_RULE.items() if getattr(round_.table.rules, key))]
    # The rare openings go first, or they would hardly ever be taken.
    for way in [*RARE_WAYS, *rng.sample(ways, len(ways))]:
        for seat, hand in hands:
            if way(round_, seat, hand):
                settle(round_)
                round_.plant("illegal-decision", seat)
                return


def missed_peek(round_, rng):
    """Deal a player a card, although the dealer has looked at his blackjack."""
    cards = round_.dealer_cards
    if not (round_.table.rules.peeks_under(cards[0]) and is_natural(cards)):
        return
    waiting = [hand for _, hand in round_.hands() if not hand.decisions and not hand.blackjack]
    for hand in one_of(waiting, rng):
        _hit(round_, hand)
        _draw_until_it_may_stand(round_.table, hand)
        settle(round_)
        round_.plant("illegal-decision")


def _draws(hand):
    return [word for word in hand.decisions if word != "stand"]


def _double(round_, seat, hand):
    """On three cards, on a total that is not offered, or after a split."""
    draws = _draws(hand)
    if draws[-1:] != ["hit"] or hand.split_ace:
        return False
    if round_.table.rules.may_double(hand.cards[:-1], hand.split):
        return False
    # The rules do not say what an ace counts in a double on three cards.
    ace_in_doubt = len(hand.cards) > 3 and any(PIPS[card] == 1 for card in hand.cards)
    if ace_in_doubt and round_.table.rules.doubled_ace_counts_1:
        return False
    hand.decisions = [*draws[:-1], "double"]
    for bet in hand.bets:
        bet.double, bet.free_double = bet.stake, seat.rules.double_is_free(hand.cards[:-1])
    return True


def _double_for_another_amount(round_, seat, hand):
    table, bet = round_.table, hand.bets[0]
    if table.plain_doubles or not bet.double or bet.free_double:
        return False
    for_less = not table.rules.double_for_less and table.rng.random() < 0.7
    bet.double = bet.stake // 2 if for_less else bet.stake * 2
    return True


def _split(round_, seat, hand):
    """Two cards that are no pair, or a pair that may not be split (again)."""
    table = round_.table
    if len(hand.cards) != 2 or _draws(hand) or hand.blackjack or seat.hands[0].bets[0].sides:
        return False
    # Hands are numbered in the order of splitting, which a split slipped in earlier would upset.
    if any(later.split_off for later in seat.hands[hand.number :]):
        return False
    if table.rules.may_split(hand.cards, len(seat.hands)):
        return False
    is_pair = PIPS[hand.cards[0]] == PIPS[hand.cards[1]]
    # The rules do not say whether a split of two cards that are no pair is free.
    if not is_pair and (hand.split or table.rules.free_split != "none"):
        return False
    hand.decisions = []
    other = split(seat, hand, table.shoe)
    other.cards.append(table.shoe.draw())
    for each in (hand, other):
        _draw_until_it_may_stand(table, each)
    return True


def _draw_until_it_may_stand(table, hand):
    while not table.rules.may_stand(hand.cards):
        hand.cards.append(table.shoe.draw())
        hand.decisions.append("hit")


def _resplit(round_, seat, hand):
    return hand.split and _split(round_, seat, hand)


def _hit_split_ace(round_, seat, hand):
    return hand.split_ace and not round_.table.rules.hit_split_aces and _hit(round_, hand)


def _hit_blackjack(round_, seat, hand):
    # The rules do not say whether a side bet still counts such a hand as a blackjack.
    if any(asks_for_player_blackjack(name, seat.rules) for name in hand.bets[0].sides):
        return False
    return hand.blackjack and not hand.decisions and _hit(round_, hand)


def _hit(round_, hand):
    hand.cards.append(round_.table.shoe.draw())
    hand.decisions = ["hit"]
    return True


def _stand_below_12(round_, seat, hand):
    if hand.decisions[:1] != ["hit"] or total(hand.cards[:2]) >= 12:
        return False
    del hand.cards[2:]
    hand.decisions = ["stand"]
    return True


def _hit_21(round_, seat, hand):
    if hand.decisions[-1:] != ["hit"] or total(hand.cards) != 21:
        return False
    hand.cards.append(round_.table.shoe.draw())
    hand.decisions.append("hit")
    return True


def _surrender(round_, seat, hand):
    """Where none is offered, or after a card."""
    draws = _draws(hand)
    if hand.split or hand.decisions[-1:] != ["stand"]:
        return False
    if not draws and round_.table.rules.surrender != "none":
        return False
    hand.decisions = [*draws, "surrender"]
    return True


def _even_money(round_, seat, hand):
    if not hand.blackjack or round_.table.rules.offers_even_money(round_.dealer_cards[0]):
        return False
    hand.decisions = ["even-money"]
    return True


def _insure(round_, seat, hand):
    """For the whole bet, against a ten, or where none is offered."""
    up, bet = PIPS[round_.dealer_cards[0]], hand.bets[0]
    if not hand.plain or up not in (1, 10) or "even-money" in hand.decisions:
        return False
    offered = up == 1 and round_.table.rules.insurance
    bet.insurance = bet.stake if offered else bet.stake // 2
    return True


RARE_WAYS = (_resplit, _hit_split_ace)
WAYS = (
    _double,
    _double_for_another_amount,
    _split,
    _hit_blackjack,
    _surrender,
    _even_money,
    _insure,
)
WAYS_BY_RULE = {"must_hit_below_12": _stand_below_12, "no_card_on_21": _hit_21}
