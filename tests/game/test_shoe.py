"""Cards are held against what a shoe holds, as `bj-audit explain shoe-overflow` says."""

import pytest

from auditor.base.cards import JACK, PICTURE, SPADES, TEN, Card
from auditor.game.shoe import Shoe, excesses, is_missing
from tests.game.notation import card

NO_TENS = Shoe(2, frozenset({TEN}))


@pytest.mark.parametrize(
    ("dealt", "shoe", "by_value", "found"),
    [
        ({"KS": 2, "KH": 3}, Shoe(2), False, [("KH", 3, 2)]),
        ({"9S": 9}, Shoe(2), False, [("9S", 9, 2)]),
        ({"9S": 3, "8": 9}, Shoe(2), False, [("9S", 3, 2), ("8", 9, 8)]),
        ({"K": 17, "10": 16, "9": 8}, Shoe(2), False, [("10", 33, 32)]),
        ({"K": 25}, NO_TENS, False, [("10", 25, 24)]),
        ({"K": 24, "10S": 3}, NO_TENS, False, []),
        ({"10S": 6, "10H": 7}, NO_TENS, True, [("10H", 7, 6)]),
    ],
)
def test_the_cards_that_two_decks_cannot_have_dealt(dealt, shoe, by_value, found):
    counts = {card(word): times for word, times in dealt.items()}
    assert [(str(each), *rest) for each, *rest in excesses(counts, shoe, by_value)] == found


def test_an_unnamed_picture_is_counted_by_its_value_alone():
    assert excesses({Card(PICTURE, SPADES): 3}, Shoe(1), False) == []


@pytest.mark.parametrize(
    ("rank", "by_value", "missing"), [(TEN, False, True), (TEN, True, False), (JACK, False, False)]
)
def test_a_10_that_may_be_a_picture_is_not_of_a_missing_rank(rank, by_value, missing):
    assert is_missing(rank, NO_TENS, by_value) is missing
