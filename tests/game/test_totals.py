"""A hand's points are counted, and compared with a total that the log gives beside its cards."""

import pytest

from auditor.base.cards import BLACKJACK_TOTAL
from auditor.game.totals import Total, adds_up_to, total
from tests.game.notation import card, values


@pytest.mark.parametrize(
    ("cards", "points", "soft"),
    [
        ("A A", 12, True),
        ("A 5 5", 21, True),
        ("A 5 6", 12, False),
        ("5 6", 11, False),
        ("(17)", 17, False),
        ("A (17)", 17, False),
        ("(bust)", 22, False),
        ("10 (bust)", 22, False),
    ],
)
def test_an_ace_counts_11_unless_that_busts_the_hand(cards, points, soft):
    assert total(values(cards)) == Total(points, soft)


@pytest.mark.parametrize(
    ("cards", "stated", "agrees"),
    [
        ("A 6", "(17)", True),
        ("A 6", "(7)", True),
        ("A 6", "(16)", False),
        ("10 6 6", "(bust)", True),
        ("10 6 5", "(bust)", False),
    ],
)
def test_a_stated_total_may_count_an_ace_as_11_or_as_1(cards, stated, agrees):
    assert adds_up_to(values(cards), card(stated)) is agrees


def test_only_an_ace_and_a_ten_value_add_up_to_a_blackjack():
    assert adds_up_to(values("K A"), BLACKJACK_TOTAL)
    assert not adds_up_to(values("7 7 7"), BLACKJACK_TOTAL)
