"""The four built-in side bets."""

from .cards import RANKS, total
from .money import odds

PAY_TABLES = {
    "perfect_pairs": {"mixed": 6, "coloured": 12, "perfect": 25},
    "21_3": {"flush": 5, "straight": 10, "trips": 30, "straight_flush": 40, "suited_trips": 100},
    "twins": {"same_rank": 11},
    "bust": {"bust": "5:2"},
}
STAKES = (200, 500, 1000)
# The ace runs at both ends, but not round the corner.
STRAIGHTS = {frozenset((RANKS + "A")[low : low + 3]) for low in range(12)}


def place(wanted, rng):
    """Return one seat's stakes: on each bet named in `wanted`, or on a few if it is just true."""
    if wanted is True:
        return {name: rng.choice(STAKES) for name in PAY_TABLES if rng.random() < 0.08}
    return {name: rng.choice(STAKES) for name in wanted}


def payout(name, stake, first_two, dealer_cards, rules):
    line = _winning_line(name, first_two, dealer_cards)
    if line is None:
        return -stake
    pays = PAY_TABLES[name] | rules.side_bets.get(name, {})
    return int(stake * odds(pays[line]))


def _winning_line(name, first_two, dealer_cards):
    if name == "bust":
        return "bust" if total(dealer_cards) > 21 else None
    if name == "21_3":
        return _poker_hand([*first_two, dealer_cards[0]])
    (rank, suit), (other_rank, other_suit) = first_two
    if rank != other_rank:
        return None
    if name == "twins":
        return "same_rank"
    if suit == other_suit:
        return "perfect"
    return "coloured" if (suit in "HD") == (other_suit in "HD") else "mixed"


def _poker_hand(cards):
    ranks = frozenset(card[0] for card in cards)
    suited = len({card[1] for card in cards}) == 1
    if len(ranks) == 1:
        return "suited_trips" if suited else "trips"
    if ranks in STRAIGHTS:
        return "straight_flush" if suited else "straight"
    return "flush" if suited else None
