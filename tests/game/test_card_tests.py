"""The tests of a line, against a plain reading of them on every card that a log's may be."""

from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.base.cards import BUST_TOTAL, PICTURE, Card, total_of
from auditor.game.card_tests import Holds, holds, seen
from auditor.game.pay_tables import Line

RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
SUITS = "SHDC"
TESTS = [
    *({"same": [each]} for each in ("rank", "suit", "colour")),
    *({"is": each} for each in ("QH QH", "6 7 8", "7 *", "*D *D", "10 K", "A *S *", "QH")),
    *({"total": each} for each in (20, 21, [12, 16], [22, 26])),
    {"hard_total": [2, 11]},
    {"count": 2},
    {"run": True},
]


def judged(tests, cards, tens_by_value=False):
    line = Line.model_validate(tests | {"pays": 1})
    return holds(line.tests, tuple(seen(card, tens_by_value) for card in cards))


def passes(test, cards):
    """Judge one test on cards whose rank, from 1, and suit letter are known."""
    ((key, wanted),) = test.items()
    ranks = sorted(rank for rank, _ in cards)
    hard = sum(min(rank, 10) for rank in ranks)
    if key == "same":
        shared = {"rank": lambda c: c[0], "suit": lambda c: c[1], "colour": lambda c: c[1] in "HD"}
        return len(set(map(shared[wanted[0]], cards))) == 1
    if key == "is":
        names = [{RANKS[r - 1], RANKS[r - 1] + s, "*", "*" + s} for r, s in cards]
        orders = permutations(wanted.split()) if len(wanted.split()) == len(cards) else []
        return any(all(map(set.__contains__, names, order)) for order in orders)
    if key == "run":
        ace_high = sorted(14 if rank == 1 else rank for rank in ranks)
        return any(each == list(range(each[0], each[0] + len(each))) for each in (ranks, ace_high))
    best = hard + 10 if 1 in ranks and hard <= 11 else hard
    least, most = wanted if isinstance(wanted, list) else (wanted, wanted)
    return least <= {"total": best, "hard_total": hard, "count": len(cards)}[key] <= most


def readings(card, tens_by_value):
    vague = {PICTURE: [11, 12, 13], 10: [10, 11, 12, 13] if tens_by_value else [10]}
    return product(vague.get(card.rank, [card.rank]), SUITS[card.suit - 1] if card.suit else SUITS)


LIKELY = st.sampled_from([1, 6, 7, 8, 10, 12, 13, PICTURE])
CARDS = st.builds(Card, LIKELY | st.integers(1, PICTURE), st.integers(0, 4))


@settings(max_examples=400)
@given(st.lists(CARDS, min_size=1, max_size=3), st.booleans())
def test_a_test_is_unclear_only_if_the_readings_of_the_cards_disagree(cards, tens_by_value):
    every = list(product(*(readings(card, tens_by_value) for card in cards)))
    for test in TESTS:
        answers = {passes(test, each) for each in every}
        right = Holds.UNCLEAR if len(answers) == 2 else Holds.YES if True in answers else Holds.NO
        assert judged(test, cards, tens_by_value) is right, test


@pytest.mark.parametrize(
    ("ranks", "is_run"),
    [((1, 2, 3), True), ((12, 13, 1), True), ((13, 1, 2), False), ((3, 4, 5, 6), True)],
)
def test_an_ace_is_high_or_low_but_not_both(ranks, is_run):
    assert bool(judged({"run": True}, map(Card, ranks))) is is_run


@pytest.mark.parametrize(
    ("tests", "stated", "right"),
    [
        ({"total": [22, 26]}, BUST_TOTAL, Holds.YES),
        ({"total": 22}, BUST_TOTAL, Holds.UNCLEAR),
        ({"total": 26}, BUST_TOTAL, Holds.UNCLEAR),
        ({"total": 22}, total_of(22), Holds.YES),
        ({"total": 22}, total_of(23), Holds.NO),
        ({"hard_total": 7}, total_of(17), Holds.UNCLEAR),
        ({"hard_total": 2}, total_of(12), Holds.UNCLEAR),
        ({"hard_total": 11}, total_of(21), Holds.UNCLEAR),
        ({"hard_total": 1}, total_of(11), Holds.NO),
        ({"hard_total": 12}, total_of(22), Holds.NO),
        ({"count": 2}, total_of(22), Holds.NO),
        ({"count": 3}, total_of(22), Holds.UNCLEAR),
        ({"count": 2}, total_of(21), Holds.UNCLEAR),
        ({"count": 5}, total_of(5), Holds.UNCLEAR),
        ({"count": 6}, total_of(5), Holds.NO),
        ({"is": "7 7 7"}, total_of(21), Holds.UNCLEAR),
        ({"is": "7 7 7"}, total_of(20), Holds.NO),
        ({"same": ["suit"]}, total_of(20), Holds.UNCLEAR),
        ({"run": True}, total_of(20), Holds.UNCLEAR),
    ],
)
def test_what_a_total_in_place_of_the_cards_decides(tests, stated, right):
    assert judged(tests, [stated]) is right
