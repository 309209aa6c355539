"""The house edge of lines that mix the seat's cards with the dealer's is that of a plain count."""

from fractions import Fraction

import pytest

from auditor.game.edge import house_edge
from auditor.game.rules import Rules

ONE_DECK = dict.fromkeys(range(1, 10), 4) | {10: 16}


def chance_of(line):
    """Return how likely a line is to hold with one deck, by the edge of a bet that pays 1:1."""
    rules = Rules(decks=1, side_bets={"own": {"lines": [line | {"pays": 1}]}})
    return (1 - house_edge(rules.pay_tables["own"], rules).mean) / 2


def dealer_stands_within(cards, held=()):
    """Return how likely the dealer is to end with at most so many cards from one deck."""
    if sum(held) >= 17 or (1 in held and 7 <= sum(held) <= 11):
        return 1
    if len(held) == cards:
        return 0
    return sum(
        Fraction(copies - held.count(value), 52 - len(held))
        * dealer_stands_within(cards, (*held, value))
        for value, copies in ONE_DECK.items()
    )


@pytest.mark.parametrize(
    ("line", "chance"),
    [
        ({"if": "player-blackjack", "cards": "p1", "is": "A"}, Fraction(4 * 16, 52 * 51)),
        ({"if": "dealer-blackjack", "cards": "p1 up", "is": "A 5"}, Fraction(256, 52 * 51 * 50)),
    ],
    ids=str,
)
def test_a_blackjack_together_with_a_test_on_the_cards(line, chance):
    assert chance_of(line) == pytest.approx(float(chance))


@pytest.mark.parametrize(("cards", "count"), [("dealer", 3), ("p1 dealer", 4)])
def test_the_dealer_ends_with_three_cards(cards, count):
    chance = dealer_stands_within(3) - dealer_stands_within(2)
    assert chance_of({"cards": cards, "count": count}) == pytest.approx(float(chance))


def test_the_last_card_is_one_card_however_long_the_dealer_draws():
    assert chance_of({"cards": "last", "count": 1}) == pytest.approx(1)
