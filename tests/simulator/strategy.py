"""How the guests play: roughly basic strategy. `up` is the dealer's up-card, an ace being 1."""

from .cards import PIPS

SPLIT_AGAINST = {
    1: range(1, 11),
    2: range(2, 8),
    3: range(2, 8),
    4: (5, 6),
    6: range(2, 7),
    7: range(2, 8),
    8: range(2, 10),
    9: (2, 3, 4, 5, 6, 8, 9),
}
HARD_DOUBLE_AGAINST = {9: range(3, 7), 10: range(2, 10), 11: range(2, 11)}
SOFT_DOUBLE_AGAINST = {
    13: (5, 6),
    14: (5, 6),
    15: (4, 5, 6),
    16: (4, 5, 6),
    17: range(3, 7),
    18: range(3, 7),
}
SURRENDER_AGAINST = {14: (1,), 15: (1, 10), 16: (1, 9, 10), 17: (1,)}

# Odd but lawful play is where an auditor's false alarms hide, so guests follow hunches.
HUNCH = 0.02
HUNCH_TO_SPLIT = 0.06
# How often a reckless guest makes a play that no strategy knows.
WHIM = 0.3


def wants_split(card, up, rng):
    return up in SPLIT_AGAINST.get(PIPS[card], ()) or rng.random() < HUNCH_TO_SPLIT


def wants_surrender(points, soft, up, rng):
    return not soft and up in SURRENDER_AGAINST.get(points, ()) and rng.random() < 0.7


def wants_double(points, soft, up, rng):
    against = SOFT_DOUBLE_AGAINST if soft else HARD_DOUBLE_AGAINST
    if up in against.get(points, ()):
        return rng.random() < 0.9
    return (soft or points <= 13) and rng.random() < HUNCH / 2


def wants_rescue(points, rng):
    return rng.random() < (0.5 if points < 17 else 0.05)


def wants_card(points, soft, up, rng):
    if soft:
        by_the_book = points <= 17 or (points == 18 and up in (1, 9, 10))
    elif points <= 11:
        return True
    elif points >= 18:
        return False
    else:
        dealer_is_weak = (4 if points == 12 else 2) <= up <= 6
        by_the_book = points <= 16 and not dealer_is_weak
    return by_the_book != (rng.random() < HUNCH)
