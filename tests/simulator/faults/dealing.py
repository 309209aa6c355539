"""Mistakes in running the game: the draw, the order of things, the decks."""

from ..cards import is_natural, total
from ..settle import settle
from ..shipped_bets import ON_THE_DEALERS_HAND
from .choosing import one_of

TEN_VALUES = "TJQK"


def overdraw(round_, rng):
    table, cards = round_.table, round_.dealer_cards
    if table.rules.dealer_must_draw(cards) or total(cards) > 21 or is_natural(cards):
        return
    cards.append(table.shoe.draw())
    if total(cards) < 21 and rng.random() < 0.2:
        cards.append(table.shoe.draw())
    # A bust bet paid on the surplus card could belong to this finding or to its own.
    if rng.random() < 0.6 and not round_.has_bet_on_dealer():
        due = [(bet, bet.payout) for _, _, bet in round_.bets()]
        settle(round_)
        round_.errors += [bet.payout - amount for bet, amount in due]
    round_.plant("dealer-overdraw", difference=sum(round_.errors))


def underdraw(round_, rng):
    cards = round_.dealer_cards
    if len(cards) > 2 and round_.has_live_hand() and not round_.has_bet_on_dealer():
        _stop_short(round_, rng)


def side_bet_underdraw(round_, rng):
    """Stop drawing because no hand is left, although a side bet rides on the dealer's bust."""
    on_his_bust = any(name in ON_THE_DEALERS_HAND for _, name in round_.side_bets())
    if len(round_.dealer_cards) > 2 and on_his_bust and not round_.has_live_hand():
        _stop_short(round_, rng)


def _stop_short(round_, rng):
    cards = round_.dealer_cards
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


def removed_rank(round_, rng):
    """Deal a ten-value of a rank that the decks should lack, in place of another ten-value."""
    rules = round_.table.rules
    ranks = [rank for rank in rules.ranks_removed if rank in TEN_VALUES]
    # In these hands another rank could change a pair, a bonus or another player's cards.
    hands = [
        hand.cards for _, hand in round_.hands() if not (hand.split or hand.shared or hand.bonus)
    ]
    places = [
        (cards, place, rank)
        for cards in (round_.dealer_cards, *hands)
        for place, card in enumerate(cards)
        for rank in ranks
        if card[0] in TEN_VALUES
    ]
    for cards, place, rank in one_of(places, rng):
        cards[place] = rank + cards[place][1]
        settle(round_)
        round_.plant("shoe-overflow")


def void_hand(round_, rng):
    busted = [(seat, hand) for seat, hand in round_.hands() if hand.plain and hand.bust]
    for seat, hand in one_of(busted, rng):
        hand.void = True
        # A void hand is due 0, so the stake given back is no overpayment.
        hand.bets[0].result, hand.bets[0].payout = "void", 0
        round_.plant("void-hand", seat)


def deal_order(round_, rng):
    for seats in one_of(round_.boxes()[1:], rng):
        round_.dealt_out_of_turn = seats[0]
        round_.plant("deal-order", seats[0])


def late_bet(round_, rng):
    alone = [seat for seat in round_.seats[1:] if not seat.hands[0].shared]
    for seat in one_of((seat for seat in alone if len(seat.hands[0].bets) == 1), rng):
        round_.bet_late = seat
        round_.plant("late-bet", seat)
