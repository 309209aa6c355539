"""The side bets that come with the auditor, each as a plain function.

A function takes a `Deal`, and returns the names of the lines that win. `ODDS` holds their odds.
"""

from .cards import RANKS, colour, is_natural, total

ODDS = {
    "perfect_pairs": {"mixed": 6, "coloured": 12, "perfect": 25},
    "21_3": {"flush": 5, "straight": 10, "trips": 30, "straight_flush": 40, "suited_trips": 100},
    "twins": {"same_rank": 11},
    "bust": {"bust": "5:2"},
    "any_pair": {"suited": 25, "pair": 8},
    "21_3_flat": {"any": 9},
    "hot_3": {"sevens": 100, "suited_21": 20, "21": 4, "20": 2, "19": 1},
    "lucky_ladies": {"with_blackjack": 1000, "queens": 125, "matched": 19, "suited": 9, "20": 4},
    "match_the_dealer": {"suited": 11, "rank": 4},
    "super_sevens": {"three_suited": 5000, "three": 500, "two_suited": 100, "two": 50, "one": 3},
    "buster": {"eight": 250, "seven": 50, "six": 12, "five": 4, "fewer": 2},
}
# These are checked at every table. The others are checked only where the rules name them.
STANDARD = ("perfect_pairs", "21_3", "twins", "bust")
ON_THE_DEALERS_HAND = ("bust", "buster")
# The ace runs at both ends, but not round the corner.
STRAIGHTS = {frozenset((RANKS + "A")[low : low + 3]) for low in range(12)}


def _perfect_pairs(deal):
    first, second = deal.first_two
    if first[0] != second[0]:
        return []
    if first == second:
        return ["perfect"]
    return ["coloured"] if colour(first) == colour(second) else ["mixed"]


def _poker_hand(deal):
    cards = [*deal.first_two, deal.dealer[0]]
    ranks = frozenset(card[0] for card in cards)
    if len(ranks) == 1:
        return ["suited_trips"] if _suited(cards) else ["trips"]
    if ranks in STRAIGHTS:
        return ["straight_flush"] if _suited(cards) else ["straight"]
    return ["flush"] if _suited(cards) else []


def _twins(deal):
    return ["same_rank"] if _perfect_pairs(deal) else []


def _bust(deal):
    return ["bust"] if total(deal.dealer) > 21 else []


def _any_pair(deal):
    if not _perfect_pairs(deal):
        return []
    return ["suited"] if _suited(deal.first_two) else ["pair"]


def _any_poker_hand(deal):
    return ["any"] if _poker_hand(deal) else []


def _hot_3(deal):
    cards = [*deal.first_two, deal.dealer[0]]
    points = total(cards)
    if all(card[0] == "7" for card in cards):
        return ["sevens"]
    if points == 21 and _suited(cards):
        return ["suited_21"]
    return [str(points)] if points in (19, 20, 21) else []


def _lucky_ladies(deal):
    first, second = deal.first_two
    if total(deal.first_two) != 20:
        return []
    if first == second == "QH":
        return ["with_blackjack"] if is_natural(deal.dealer) else ["queens"]
    if first == second:
        return ["matched"]
    return ["suited"] if _suited(deal.first_two) else ["20"]


def _match_the_dealer(deal):
    up_card = deal.dealer[0]
    matching = [card for card in deal.first_two if card[0] == up_card[0]]
    return ["suited" if card == up_card else "rank" for card in matching]


def _super_sevens(deal):
    first, second = deal.first_two
    if first[0] != "7":
        return []
    if second[0] != "7":
        return ["one"]
    if deal.third is None or deal.third[0] != "7":
        return ["two_suited"] if first == second else ["two"]
    return ["three_suited"] if first == second == deal.third else ["three"]


def _buster(deal):
    if total(deal.dealer) <= 21:
        return []
    if len(deal.dealer) >= 8:
        return ["eight"]
    return [{7: "seven", 6: "six", 5: "five"}.get(len(deal.dealer), "fewer")]


def _suited(cards):
    return len({card[1] for card in cards}) == 1


WINNING_LINES = {
    "perfect_pairs": _perfect_pairs,
    "21_3": _poker_hand,
    "twins": _twins,
    "bust": _bust,
    "any_pair": _any_pair,
    "21_3_flat": _any_poker_hand,
    "hot_3": _hot_3,
    "lucky_ladies": _lucky_ladies,
    "match_the_dealer": _match_the_dealer,
    "super_sevens": _super_sevens,
    "buster": _buster,
}
