"""Deal one round and play it out, lawfully."""

from . import side_bets, strategy
from .bonuses import has_three_sevens_bonus, wins_always, wins_whatever_the_total
from .cards import PIPS, count, hard_total, is_natural, total
from .settle import settle
from .table import Bet, Hand

# With fewer cards left than this nobody splits, so that even a single deck lasts the round.
CARDS_FOR_A_SPLIT = 30


def play(round_):
    table = round_.table
    _deal(round_)
    if table.rng.random() < 0.002:
        _call_misdeal(round_)
    else:
        if table.rules.hole_card != "none":
            round_.dealer_cards.append(table.shoe.draw())
        _play_seats(round_)
        _play_dealer(round_)
    settle(round_)


def dispute_a_hand(round_):
    """Let the pit look at a hand that has not lost, and say whether there was one.

    The log does not tell when a hand was voided, so the pit voids only a stand-off, which is
    beyond suspicion.
    """
    for _, hand, bet in round_.bets():
        if hand.plain and len(hand.cards) == 2 and bet.result in ("win", "standoff") and hand.live:
            if bet.result == "standoff":
                hand.void = True
                hand.decisions.clear()
                settle(round_)
            return True
    return False


def split(seat, hand, shoe):
    """Move the hand's second card to a new hand, and deal the old one another."""
    free = seat.rules.split_is_free(hand.cards[0])
    following = [bet for bet in hand.bets if not bet.declined_split]
    bets = [Bet(bet.player, bet.stake, free_split=free) for bet in following]
    other = Hand(len(seat.hands) + 1, [hand.cards.pop()], bets, split=True)
    seat.hands.append(other)
    hand.split = True
    hand.split_off.append(other)
    hand.cards.append(shoe.draw())
    return other


def _deal(round_):
    shoe = round_.table.shoe
    round_.burnt = shoe.prepare()
    round_.shoe_number = shoe.number
    boxes = round_.boxes()
    _deal_a_card_to_each(boxes, shoe)
    round_.dealer_cards.append(shoe.draw())
    _deal_a_card_to_each(boxes, shoe)


def _deal_a_card_to_each(boxes, shoe):
    for seats in boxes:
        card = shoe.draw()
        for seat in seats:
            seat.hands[0].cards.append(card)


def _call_misdeal(round_):
    round_.void = True
    for _, hand in round_.hands():
        hand.void = True
    # The misdeal is of a card that would have decided a hand at once, and was the dealer's.
    for seats in round_.boxes():
        if seats[0].hands[0].blackjack:
            up_card, cards = round_.dealer_cards[0], seats[0].hands[0].cards
            wrong = 0 if PIPS[cards[1]] == PIPS[up_card] else 1
            round_.dealer_cards[0] = cards[wrong]
            for seat in seats:
                seat.hands[0].cards[wrong] = up_card


def _play_seats(round_):
    table, up_card = round_.table, round_.dealer_cards[0]
    for seat in round_.seats:
        if table.side_bets:
            seat.hands[0].bets[0].sides = side_bets.place(table.side_bets, seat.rules, table.rng)
        _make_early_offers(table, seat.hands[0], up_card)
    if table.rules.peeks_under(up_card) and is_natural(round_.dealer_cards):
        return
    for seat in round_.seats:
        # A split appends to the list, and so the new hand gets its turn.
        for hand in seat.hands:
            if not hand.decisions and not hand.blackjack:
                if habit := _habit(table, hand):
                    _play_by_habit(round_, seat, hand, habit)
                else:
                    _play_hand(table, seat, hand, PIPS[up_card])


def _habit(table, hand):
    regular = table.regulars.get(hand.bets[0].player)
    return regular and regular.plays


def _play_by_habit(round_, seat, hand, habit):
    table, rules, cards = round_.table, round_.table.rules, hand.cards
    if len(cards) == 1:
        cards.append(table.shoe.draw())
    while not hand.bust:
        may_draw = rules.may_draw(cards) and (rules.hit_split_aces or not hand.split_ace)
        offers = {
            "stand": rules.may_stand(cards) or not may_draw,
            "hit": may_draw,
            "double": may_draw and rules.may_double(cards, hand.split) and hard_total(cards) < 21,
            "split": len(cards) == 2 and rules.may_split(cards, len(seat.hands)),
            "surrender": rules.surrender == "late" and len(cards) == 2 and not hand.split,
        }
        decision = habit(round_, hand, {name for name, is_lawful in offers.items() if is_lawful})
        if decision is None:
            decision = (
                "hit" if may_draw and _hits(table, cards, PIPS[round_.dealer_cards[0]]) else "stand"
            )
        if decision == "split":
            split(seat, hand, table.shoe)
            continue
        if decision == "double":
            return _double(
                table, hand, lambda: habit(round_, hand, {"stand", "rescue"}) == "rescue"
            )
        hand.decisions.append(decision)
        if decision != "hit":
            return None
        cards.append(table.shoe.draw())
    return None


def _make_early_offers(table, hand, up_card):
    """Even money, early surrender and insurance: all that comes before a peek."""
    rules, rng = table.rules, table.rng
    if _habit(table, hand):
        return
    if rules.offers_even_money(up_card) and hand.blackjack and rng.random() < 0.4:
        hand.decisions.append("even-money")
    elif rules.surrender == "early" and _surrenders(hand, PIPS[up_card], rng):
        hand.decisions.append("surrender")
    elif rules.insurance and PIPS[up_card] == 1:
        for bet in hand.bets:
            if rng.random() < 0.25:
                half = (bet.stake + 1) // 2
                bet.insurance = half if rng.random() < 0.8 else min(half, 200)


def _surrenders(hand, up, rng):
    return strategy.wants_surrender(*count(hand.cards), up, rng)


def _play_hand(table, seat, hand, up):
    rules, rng, cards = table.rules, table.rng, hand.cards
    if len(cards) == 1:
        cards.append(table.shoe.draw())
    while _splits(table, seat, hand, up):
        if not (hand.split or table.plain_doubles or rules.split_is_free(cards[0])):
            for behind in hand.bets[1:]:
                behind.declined_split = rng.random() < 0.3
        split(seat, hand, table.shoe)
    if hand.split_ace and not rules.hit_split_aces:
        return
    if rules.surrender == "late" and not hand.split and _surrenders(hand, up, rng):
        hand.decisions.append("surrender")
        return
    _draw_or_double(table, hand, up)


def _draw_or_double(table, hand, up):
    rules, rng, cards = table.rules, table.rng, hand.cards
    while not (_may_double(rules, hand) and _doubles(table, cards, up)):
        if not _hits(table, cards, up):
            # The closing stand is optional in a log, and some go unwritten.
            if total(cards) < 21 and rng.random() < 0.9:
                hand.decisions.append("stand")
            return
        hand.decisions.append("hit")
        cards.append(table.shoe.draw())
    _double(table, hand, lambda: strategy.wants_rescue(total(cards), rng))


def _may_double(rules, hand):
    # Houses that let a split ace draw differ on whether it may double, so nobody asks.
    if hand.split_ace:
        return False
    return rules.may_double(hand.cards, hand.split) and rules.may_draw(hand.cards)


def _doubles(table, cards, up):
    points, soft = count(cards)
    if table.rules.double_is_free(cards):
        return table.rng.random() < 0.9
    if soft and _acts_on_a_whim(table):
        return True
    return strategy.wants_double(points, soft, up, table.rng)


def _hits(table, cards, up):
    points, soft = count(cards)
    if not table.rules.may_stand(cards):
        return True
    if not table.rules.may_draw(cards):
        return False
    if _hopes_for_three_sevens(table, cards):
        return True
    if table.rules.charlie and table.rng.random() < 0.7:
        # Most guests draw to a Charlie that is one card away, and stand on one that they have.
        if len(cards) >= table.rules.charlie:
            return False
        if len(cards) == table.rules.charlie - 1 and points < 18:
            return True
    if (points < 12 or points == 21) and _acts_on_a_whim(table):
        return points == 21
    return strategy.wants_card(points, soft, up, table.rng)


def _hopes_for_three_sevens(table, cards):
    return table.rules.three_sevens != "none" and [card[0] for card in cards] == ["7", "7"]


def _acts_on_a_whim(table):
    return table.reckless and table.rng.random() < strategy.WHIM


def _splits(table, seat, hand, up):
    if not table.rules.may_split(hand.cards, len(seat.hands)):
        return False
    # Some split their sevens all the same, to show that a split hand gets no bonus.
    if _hopes_for_three_sevens(table, hand.cards) and table.rng.random() < 0.7:
        return False
    # After a resplit a hand log no longer shows which two cards a side bet was decided on.
    if hand.split and seat.hands[0].bets[0].sides and not table.resplit_side_bets:
        return False
    if table.shoe.left < CARDS_FOR_A_SPLIT:
        return False
    if table.rules.split_is_free(hand.cards[0]):
        return table.rng.random() < 0.9
    return strategy.wants_split(hand.cards[0], up, table.rng)


def _double(table, hand, wants_rescue):
    free = table.rules.double_is_free(hand.cards)
    hand.decisions.append("double")
    hand.cards.append(table.shoe.draw())
    for bet in hand.bets:
        bet.double, bet.free_double = bet.stake, free
        if table.plain_doubles or free:
            continue
        if bet is not hand.bets[0] and table.rng.random() < 0.3:
            bet.double = 0
        elif table.rules.double_for_less and table.rng.random() < 0.3:
            bet.double = bet.stake // 2
    if table.rules.rescue and not hand.bust and wants_rescue():
        hand.decisions.append("surrender")


def _play_dealer(round_):
    table, cards = round_.table, round_.dealer_cards
    # He also plays against three sevens that are paid whatever he draws, to give them a result.
    three_sevens = any(has_three_sevens_bonus(hand, table.rules) for _, hand in round_.hands())
    must_finish = round_.has_live_hand() or three_sevens or round_.has_bet_on_dealer()
    if len(cards) == 1 and (must_finish or _needs_second_card(round_)):
        cards.append(table.shoe.draw())
    while table.rules.dealer_must_draw(cards) and (must_finish or table.rng.random() < 0.4):
        cards.append(table.shoe.draw())
        cheats = table.rig.redraws and table.rig.dealer in (None, round_.dealer)
        if cheats and total(cards) > 21 and table.rng.random() < table.rig.redraws:
            cards[-1] = table.shoe.draw()


def _needs_second_card(round_):
    """Whether any money turns on a dealer's blackjack."""
    if PIPS[round_.dealer_cards[0]] not in (1, 10):
        return False
    for seat, name in round_.side_bets():
        deal = side_bets.deal_of(seat, round_.dealer_cards)
        if side_bets.turns_on_dealer_blackjack(name, deal, seat.rules):
            return True
    return any(
        bet.insurance or _turns_on_dealer_blackjack(hand, bet, seat.rules)
        for seat, hand, bet in round_.bets()
    )


def _turns_on_dealer_blackjack(hand, bet, rules):
    if hand.rescued or wins_always(hand, rules):
        return False
    return (
        wins_whatever_the_total(hand, rules)
        or (hand.blackjack and "even-money" not in hand.decisions)
        or (rules.surrender == "late" and "surrender" in hand.decisions)
        # Under this rule a dealer's blackjack gives back even busted doubles and splits.
        or (rules.dealer_blackjack_takes == "original" and (hand.split or bet.double))
    )
