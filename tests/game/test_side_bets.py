from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from auditor.base.cards import Card
from auditor.game.rules import SideBets
from auditor.game.side_bets import NoOdds, deal_pays

DECK = [Card(rank, suit) for rank in range(1, 14) for suit in range(1, 5)]


@pytest.mark.parametrize(
    ("name", "edge"), [("perfect_pairs", 6.109), ("21_3", 4.621), ("twins", 11.254)]
)
def test_the_published_house_edge_with_six_decks(name, edge):
    ways, pay_tables = Counter(), SideBets()
    for one, other, up in product(DECK, repeat=3):
        pays = deal_pays(name, one, other, up, False, pay_tables)
        ways[pays] += 6 * (6 - (other == one)) * (6 - (up == one) - (up == other))
    won = sum(n * (-1 if pays is NoOdds.LOST else Fraction(*pays)) for pays, n in ways.items())
    assert round(-100 * won / (312 * 311 * 310), 3) == Fraction(str(edge))
