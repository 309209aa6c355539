"""A player's hand is followed and judged as docs/rules.md and `bj-audit explain` say."""

import pytest

from auditor.base.cards import ACE, JACK, KING, PICTURE, TEN
from auditor.game.play import (
    UNKNOWN_POINTS,
    Fault,
    Finish,
    State,
    double_stake_fault,
    doubles_free,
    drew_a_card,
    hands_behind_21,
    may_be_doubled,
    offered_moves,
    recorded_decisions,
    split_fault,
    splits_free,
    up_card_fault,
    with_implied_moves,
)
from auditor.game.rules import Rules
from tests.game.notation import decisions, play, values

AFTER_HIT = {"double_after_hit": True}
RESCUE = {"rescue": True}
LATE = {"surrender": "late"}
MUST_HIT = {"must_hit_below_12": True}
ACE_STAYS_1 = {"doubled_ace_counts_1": True}


@pytest.mark.parametrize(
    ("cards", "made", "keys", "state", "points"),
    [
        ("10 9", "stand", {}, State.STANDS, 19),
        ("A K", "", {}, State.BLACKJACK, 21),
        ("A K", "split", {}, State.STANDS, 21),
        ("A K", "even-money", {}, State.EVEN_MONEY, 21),
        ("10 6", "surrender", LATE, State.SURRENDERED, 16),
        ("10 6 6", "hit", {}, State.BUST, 22),
        ("10 6 6 2 3", "", {}, State.BUST, 22),
        ("(bust)", "", {}, State.BUST, UNKNOWN_POINTS),
        ("(23)", "", {}, State.BUST, 23),
        ("6 5 2", "double surrender", RESCUE, State.RESCUED, 13),
        ("6 5 10", "double surrender", RESCUE, State.RESCUED, 21),
        ("2 4 5 2", "hit double surrender", RESCUE | AFTER_HIT, State.RESCUED, 13),
        ("6 6 10", "double surrender", RESCUE, State.BUST, 22),
        ("10 6", "cash-out", {}, State.CASHED_OUT, 16),
        ("A K", "cash-out", {}, State.BLACKJACK_CASHED_OUT, 21),
        ("10 6 6", "hit cash-out", {}, State.BUST, 22),
        ("A 8 2", "double", {}, State.STANDS, 21),
        ("A 8 2", "hit", ACE_STAYS_1, State.STANDS, 21),
        ("A 7 2", "double", ACE_STAYS_1, State.STANDS, 20),
        ("A 9 A", "double", ACE_STAYS_1, State.STANDS, 21),
        ("A 8 A", "double", ACE_STAYS_1, State.STANDS, 20),
        ("10 A 5", "split double", ACE_STAYS_1, State.STANDS, 16),
    ],
)
def test_how_a_hand_finishes(cards, made, keys, state, points):
    assert play(cards, made, **keys).finish == Finish(state, points)


@pytest.mark.parametrize(
    ("cards", "made", "keys"),
    [
        ("2 3 4 5", "", {}),
        ("2 3 4 5", "cash-out", {"cash_out": True}),
        ("2 3 4 5", "hit hit stand", {}),
        ("10 6 6", "hit", {}),
        ("10 2 3 10", "hit hit", {}),
        ("10 6 5 2", "hit hit", {}),
        ("8 3 9", "split split double stand", {}),
        ("A K", "split", {}),
        ("A K", "even-money", {}),
        ("10 A 5", "split hit", {}),
        ("A 5 2", "hit", {}),
        ("A 5 2", "split hit", {"hit_split_aces": True}),
        ("10 6 5", "hit", {"no_card_on_21": True}),
        ("10 6", "surrender", LATE),
        ("10 6", "surrender", {"surrender": "early"}),
        ("(20)", "hit hit stand", {}),
        ("(20)", "double", {"double_on": "9-11"}),
        ("6 5 9", "double", {"double_after_split": False}),
        ("2 3 6 9", "hit double", AFTER_HIT | {"double_on": "10-11"}),
        ("2 3 2 4 9", "hit hit double", AFTER_HIT | {"double_on": "10-11"}),
        ("6 5 2", "double surrender", RESCUE),
        ("8 3 2", "split double surrender", RESCUE),
        ("2 4 5 2", "hit double surrender", RESCUE | AFTER_HIT),
        ("6 5", "stand", {}),
        ("10 2", "stand", MUST_HIT),
        ("6 5", "cash-out", MUST_HIT | {"cash_out": True}),
        ("2 3 4", "double", MUST_HIT),
        ("2 3 4", "", MUST_HIT),
        ("2 3 2 2", "", MUST_HIT | AFTER_HIT),
        ("2 3", "surrender", MUST_HIT | LATE),
    ],
)
def test_play_that_the_rules_allow(cards, made, keys):
    assert play(cards, made, **keys).fault is None


@pytest.mark.parametrize(
    ("cards", "made", "keys", "fault"),
    [
        ("10 6 6 2", "hit hit", {}, Fault.CARD_AFTER_BUST),
        ("5 4 6 4", "hit stand", {}, Fault.DRAWS_DIFFER),
        ("10 6", "hit", {}, Fault.DRAWS_DIFFER),
        ("10 6 2", "stand hit", {}, Fault.PLAYED_ON),
        ("2 3 4 5", "double hit", {}, Fault.PLAYED_ON),
        ("2 3 4 5 6", "hit double hit", AFTER_HIT, Fault.PLAYED_ON),
        ("6 5 2", "double surrender", LATE, Fault.PLAYED_ON),
        ("10 6 6", "hit surrender", LATE, Fault.PLAYED_ON),
        ("(20)", "stand hit", {}, Fault.PLAYED_ON),
        ("A K 5", "hit", {}, Fault.BLACKJACK_DREW),
        ("A 5 2", "split hit", {}, Fault.SPLIT_ACE_DREW),
        ("10 6 5 2", "hit hit", {"no_card_on_21": True}, Fault.DREW_ON_21),
        ("2 3 6 9", "hit double", {}, Fault.NOT_FIRST_DECISION),
        ("10 6 5", "hit surrender", LATE, Fault.NOT_FIRST_DECISION),
        ("10 2 3", "hit surrender", LATE | AFTER_HIT, Fault.NOT_FIRST_DECISION),
        ("2 3 6 9", "hit split double", AFTER_HIT, Fault.NOT_FIRST_DECISION),
        ("2 8 6 2", "hit double", AFTER_HIT | {"double_on": "10-11"}, Fault.DOUBLE_TOTAL),
        ("(20)", "double", {"double_on": "none"}, Fault.DOUBLE_TOTAL),
        ("8 3 9", "split double", {"double_after_split": False}, Fault.DOUBLE_AFTER_SPLIT),
        (
            "8 2 2 9",
            "split hit double",
            AFTER_HIT | {"double_after_split": False},
            Fault.DOUBLE_AFTER_SPLIT,
        ),
        ("10 6", "surrender", {}, Fault.SURRENDER_NOT_OFFERED),
        ("8 8", "split surrender", LATE, Fault.SURRENDER_AFTER_SPLIT),
        ("10 10", "even-money", {}, Fault.EVEN_MONEY_NO_BLACKJACK),
        ("A K", "split even-money", {}, Fault.EVEN_MONEY_NO_BLACKJACK),
        ("6 5", "stand", MUST_HIT, Fault.STOOD_BELOW_12),
        ("6 5", "", MUST_HIT, Fault.STOOD_BELOW_12),
        ("2 3 4", "hit stand", MUST_HIT, Fault.STOOD_BELOW_12),
        ("2 3 2 2", "", MUST_HIT, Fault.STOOD_BELOW_12),
    ],
)
def test_play_that_is_at_fault(cards, made, keys, fault):
    assert play(cards, made, **keys).fault is fault


TWO_CARDS = {
    2: "A A", 3: "A 2", 8: "5 3", 9: "A 8", 10: "6 4", 11: "6 5", 12: "10 2", 20: "K Q",
}  # fmt: skip


@pytest.mark.parametrize(
    ("double_on", "allowed"),
    [("any", set(TWO_CARDS)), ("9-11", {9, 10, 11}), ("10-11", {10, 11}), ("none", set())],
)
def test_the_totals_that_may_be_doubled(double_on, allowed):
    for points, cards in TWO_CARDS.items():
        fault = play(f"{cards} A", "double", double_on=double_on).fault
        assert fault is (None if points in allowed else Fault.DOUBLE_TOTAL), cards


@pytest.mark.parametrize(
    ("cards", "made", "doubled", "free"),
    [
        ("5 4 A", "double", True, True),
        ("6 5 9", "split double", True, True),
        ("6 5 2", "double surrender", True, True),
        ("5 3 2", "double", True, False),
        ("10 2 5", "double", True, False),
        ("8 A 5", "double", True, False),
        ("5 4 2 9", "hit double", True, False),
        ("5 4 9", "hit", False, False),
    ],
)
def test_a_double_is_free_on_two_cards_without_an_ace_that_make_9_to_11(cards, made, doubled, free):
    followed = play(cards, made, free_double="9-11", **RESCUE, **AFTER_HIT)
    assert (followed.doubled, followed.free_double) == (doubled, free)


def test_no_stake_is_free_by_default():
    assert not doubles_free(values("6 5"), Rules())
    assert not splits_free(values("8 5"), Rules())


@pytest.mark.parametrize(
    ("cards", "free"), [("9 K", True), ("A K", True), ("K 2", False), ("", False)]
)
def test_a_split_is_free_unless_the_pair_counts_ten(cards, free):
    assert splits_free(values(cards), Rules(free_split="not-tens")) is free


@pytest.mark.parametrize(
    ("written", "cells", "recorded"),
    [
        ("", {}, ""),
        ("hit", {}, "hit"),
        ("", {"surrendered": True}, "surrender"),
        ("stand", {"surrendered": True}, "stand"),
        ("", {"cashed_out": True}, "cash-out"),
        ("hit cash-out", {"cashed_out": True}, "hit cash-out"),
        ("hit", {"cashed_out": True, "double_staked": True}, "double cash-out"),
        ("", {"double_staked": True}, "double"),
        ("double", {"double_staked": True}, "double"),
        ("split hit hit stand", {"double_staked": True}, "split hit double stand"),
    ],
)
def test_other_cells_imply_decisions(written, cells, recorded):
    cells = {"double_staked": False} | cells
    assert recorded_decisions(decisions(written), **cells) == decisions(recorded)


@pytest.mark.parametrize(
    ("written", "cards", "says_surrender", "keys", "meant"),
    [
        ("double", "2 3 4 5", True, {}, "double"),
        ("double", "2 3 4", False, AFTER_HIT, "double"),
        ("split double stand", "2 3 4 5 6", False, AFTER_HIT, "split hit hit double stand"),
        ("hit double", "2 3 4 5 6", False, AFTER_HIT, "hit double"),
        ("double", "2 3 4 (20)", False, AFTER_HIT, "double"),
        ("double", "2 3 4", False, RESCUE, "double"),
        ("double", "2 3 4 5", True, RESCUE | AFTER_HIT, "hit double surrender"),
        ("split hit double", "2 3 4 5", True, RESCUE, "split hit double surrender"),
        ("double surrender", "2 3 4", True, RESCUE, "double surrender"),
    ],
)
def test_the_rules_imply_hits_before_a_double_and_a_rescue_after_it(
    written, cards, says_surrender, keys, meant
):
    found = with_implied_moves(decisions(written), values(cards), says_surrender, Rules(**keys))
    assert found == decisions(meant)


@pytest.mark.parametrize(
    ("cards", "made", "drew"),
    [
        ("10 6", "hit", False),
        ("10 6 2", "", True),
        ("(21)", "stand", False),
        ("(22)", "", True),
        ("(18)", "hit stand", True),
        ("(18)", "double", True),
    ],
)
def test_whether_a_hand_surely_took_a_third_card(cards, made, drew):
    assert drew_a_card(values(cards), decisions(made)) is drew


@pytest.mark.parametrize(
    ("made", "hands"),
    [
        ("", ["(21)", "A 10"]),
        ("cash-out", ["(21)", "A 10"]),
        ("stand", ["A 10"]),
        ("hit", ["(21)"]),
    ],
)
def test_the_decisions_show_whether_a_total_of_21_is_a_blackjack(made, hands):
    assert hands_behind_21(decisions(made)) == list(map(values, hands))


@pytest.mark.parametrize(
    ("cards", "by_default", "after_a_hit"),
    [("2 3", False, False), ("2 3 4", True, True), ("2 3 4 5", False, True), ("(20)", True, True)],
)
def test_how_many_cards_a_doubled_hand_may_have(cards, by_default, after_a_hit):
    assert may_be_doubled(values(cards), Rules()) is by_default
    assert may_be_doubled(values(cards), Rules(**AFTER_HIT)) is after_a_hit


@pytest.mark.parametrize(
    ("double", "for_less", "fault"),
    [
        (0, False, None),
        (1, False, Fault.DOUBLE_FOR_LESS),
        (9, True, None),
        (10, False, None),
        (11, True, Fault.DOUBLE_FOR_MORE),
    ],
)
def test_the_size_of_a_double_on_a_bet_of_10(double, for_less, fault):
    assert double_stake_fault(10, double, Rules(double_for_less=for_less)) is fault


@pytest.mark.parametrize(
    ("even_money", "offered"), [("ace", {ACE}), ("ace-or-ten", {ACE, TEN}), ("none", set())]
)
def test_the_up_cards_against_which_even_money_is_offered(even_money, offered):
    rules = Rules(even_money=even_money)
    for up_card in (ACE, 9, TEN):
        fault = up_card_fault(Finish(State.EVEN_MONEY, 21), up_card, rules)
        assert fault is (None if up_card in offered else Fault.EVEN_MONEY_NOT_OFFERED)
        assert up_card_fault(Finish(State.BLACKJACK, 21), up_card, rules) is None


@pytest.mark.parametrize(
    ("ranks", "hands", "keys", "fault"),
    [
        ([8, 8], 2, {"split_by": "none"}, Fault.SPLIT_NOT_OFFERED),
        ([TEN, KING], 2, {}, None),
        ([9, KING], 2, {}, Fault.SPLIT_NO_PAIR),
        ([JACK, KING], 2, {"split_by": "rank"}, Fault.SPLIT_NO_PAIR),
        ([PICTURE, KING], 2, {"split_by": "rank"}, None),
        ([8], 4, {}, None),
        ([8], 5, {}, Fault.SPLIT_TOO_OFTEN),
        ([ACE], 3, {}, None),
        ([ACE], 2, {"resplit_aces": False}, None),
        ([ACE], 3, {"resplit_aces": False}, Fault.ACES_RESPLIT),
        ([8], 3, {"resplit_aces": False}, None),
    ],
)
def test_which_splits_are_allowed(ranks, hands, keys, fault):
    assert split_fault(ranks, hands, Rules(**keys)) is fault


@pytest.mark.parametrize(
    ("cards", "up_card", "keys", "offered"),
    [
        ("10 6", TEN, {}, {}),
        ("10 6", TEN, LATE | RESCUE, {"surrender": "surrender"}),
        ("A K", ACE, {}, {"even-money": "even-money"}),
        ("A K", TEN, {}, {}),
        ("6 5 2", TEN, LATE, {"double": "double"}),
        ("6 5 2", TEN, RESCUE, {"double": "double", "rescue": "double surrender"}),
        ("2 3 4 5", TEN, {}, {}),
        (
            "2 3 4 5",
            TEN,
            AFTER_HIT | RESCUE,
            {"double": "hit double", "rescue": "hit double surrender"},
        ),
    ],
)
def test_the_offered_moves_that_fit_a_hands_cards(cards, up_card, keys, offered):
    assert offered_moves(values(cards), False, up_card, Rules(**keys)) == {
        move: decisions(made) for move, made in offered.items()
    }


def test_a_doubled_21_can_be_rescued_by_the_result_alone():
    made = with_implied_moves(decisions("double"), values("6 5 10"), True, Rules(**RESCUE))
    assert made == decisions("double surrender")


def test_a_doubled_ace_beside_a_ten_stays_1():
    assert play("A 10 2", "split double", **ACE_STAYS_1).finish.points == 13
    assert play("A 8 2", "double", **ACE_STAYS_1).finish.points == 11


def test_a_free_double_stays_free_whatever_is_recorded_after_it():
    assert play("6 4 2 5", "double hit", free_double="9-11").free_double
