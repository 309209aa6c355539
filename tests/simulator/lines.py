"""Read the tests in a line of a pay table, on cards whose ranks and suits are all known."""

from itertools import permutations

from .cards import RANKS, colour, hard_total, short_name, total

FEATURES = {"rank": lambda card: card[0], "suit": lambda card: card[1], "colour": colour}
MEASURES = {"total": total, "hard_total": hard_total, "count": len}


def fits(line, cards):
    """Say whether the cards pass every test that the line makes of them."""
    for test, measure in MEASURES.items():
        if test in line and not _lies_in(measure(cards), line[test]):
            return False
    for feature in line.get("same", ()):
        if len({FEATURES[feature](card) for card in cards}) > 1:
            return False
    if line.get("run") and not _is_run(cards):
        return False
    return "is" not in line or _are_exactly(cards, line["is"].split())


def _lies_in(number, wanted):
    if isinstance(wanted, int):
        return number == wanted
    least, most = wanted
    return least <= number <= most


def _is_run(cards):
    ace_low, ace_high = RANKS, RANKS[1:] + "A"
    for order in (ace_low, ace_high):
        ranks = sorted((card[0] for card in cards), key=order.index)
        if "".join(ranks) in order:
            return True
    return False


def _are_exactly(cards, patterns):
    if len(cards) != len(patterns):
        return False
    return any(all(map(_matches, order, patterns)) for order in permutations(cards))


def _matches(card, pattern):
    pattern = short_name(pattern)
    rank, suit = pattern[0], pattern[1:]
    return rank in ("*", card[0]) and suit in ("", card[1])
