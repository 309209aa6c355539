"""A hand claims the bonuses that docs/pay-tables.md gives it."""

import pytest

from auditor.game.bonuses import Bonus, narrowed
from auditor.game.card_tests import seen
from tests.game.notation import card, play


def in_words(claims):
    """Return the name of each claim, with a question mark if the cards do not decide it."""
    return [each.bonus.name + "?" * bool(each.unclear) for each in claims]


@pytest.mark.parametrize(
    ("line", "cards", "made", "claimed"),
    [
        ({"total": 21}, "7 7 7", "hit", ["b"]),
        ({"total": 21}, "7 7 6", "hit", []),
        ({"total": 21}, "(21)", "", ["b"]),
        ({"total": 21}, "A K", "", []),
        ({"total": 21}, "A K", "split", ["b"]),
        ({"blackjack": True}, "A K", "", ["b"]),
        ({"blackjack": True}, "7 7 7", "", []),
        ({"blackjack": True}, "A K", "even-money", []),
        ({"blackjack": True, "if": "player-blackjack"}, "A K", "", ["b"]),
        ({"if": "player-blackjack"}, "7 7 7", "", []),
        ({"count": 3}, "7 7 8", "hit", []),
        ({"count": 2}, "10 6", "surrender", []),
        ({"count": 3}, "6 5 9", "split double", ["b"]),
        ({"after_double": False}, "6 5 9", "double", []),
        ({"after_double": False}, "6 5 9", "split hit", ["b"]),
        ({"after_split": False}, "6 5 9", "double", ["b"]),
        ({"after_split": False}, "6 5 9", "split hit", []),
        ({"is": "6 7 8"}, "8 6 7", "", ["b"]),
        ({"is": "6 7 8"}, "9 6 6", "", []),
        ({"is": "6S 7S 8S"}, "8 6 7", "hit", ["b?"]),
        ({"is": "6 7 8", "same": ["suit"]}, "8 6 7", "hit", ["b?"]),
        ({"is": "7 7 7"}, "(20)", "hit", []),
        ({"count": 5}, "(21)", "", ["b?"]),
        ({"count": 5}, "(21)", "hit hit hit", ["b"]),
        ({"count": 5}, "(21)", "hit hit", []),
        ({"count": 5, "total": 21}, "(21)", "hit hit hit", ["b"]),
    ],
)
def test_which_hands_pass_a_line(line, cards, made, claimed):
    finish = play(cards, made, bonuses=[line | {"name": "b", "pays": 2}]).finish
    assert in_words(finish.claims) == claimed


@pytest.mark.parametrize(("total", "claimed"), [(11, ["b"]), (21, [])])
def test_a_doubled_ace_that_stays_1_does_so_for_a_bonus_too(total, claimed):
    bonuses = [{"name": "b", "total": total, "pays": 2}]
    finish = play("A 8 2", "double", bonuses=bonuses, doubled_ace_counts_1=True).finish
    assert in_words(finish.claims) == claimed


def test_three_sevens_are_the_first_line_and_have_no_code_of_their_own():
    bonuses = [
        {"name": "late", "total": 21, "if": "dealer-blackjack", "pays": 5, "wins": "always"},
        {"name": "plain", "total": 21, "pays": 2},
    ]
    finish = play("7 7 7", bonuses=bonuses, three_sevens="on-top").finish
    assert [each.bonus for each in finish.claims] == [
        Bonus("three sevens", "3:2", "on-top", only_against_blackjack=False, has_own_code=False),
        Bonus("late", "5:1", "always", only_against_blackjack=True, has_own_code=True),
        Bonus("plain", "2:1", "if-won", only_against_blackjack=False, has_own_code=True),
    ]


def test_three_sevens_are_for_an_unsplit_hand():
    assert play("7 7 7", "split hit", three_sevens="instead").finish.claims == ()


@pytest.mark.parametrize(
    ("cards", "charlie", "claimed"),
    [
        ("2 3 4 5", 5, []),
        ("2 3 4 5 6", 5, ["a Charlie"]),
        ("2 3 4 5 6 A", 5, ["a Charlie"]),
        ("2 3 4 5 10", 5, []),
        ("(20)", 5, ["a Charlie?"]),
        ("A " * 21, 21, ["a Charlie"]),
    ],
)
def test_a_charlie_is_an_unbusted_hand_of_so_many_cards_or_more(cards, charlie, claimed):
    assert in_words(filter(None, [play(cards, charlie=charlie).finish.charlie])) == claimed


@pytest.mark.parametrize(
    ("cards", "left"),
    [
        ("6S 7S 8S", ["spades", "any"]),
        ("6S 7H 8S", ["any"]),
        ("6S 7 8S", ["spades?", "any"]),
    ],
)
def test_the_suits_decide_what_the_values_left_open(cards, left):
    bonuses = [
        {"name": "spades", "is": "6S 7S 8S", "pays": 3},
        {"name": "any", "is": "6 7 8", "pays": 2},
    ]
    shown = tuple(seen(card(word), False) for word in cards.split())
    assert in_words(narrowed(play(cards, bonuses=bonuses).finish.claims, shown)) == left
