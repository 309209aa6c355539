"""The rules of a table are validated, compared and summed up."""

import pytest
from pydantic import ValidationError

from auditor.game.rules import Rules, changed_settings, flat_settings, flattened


@pytest.mark.parametrize("of_a_side_bet", [False, True])
def test_a_minimum_may_equal_the_maximum_but_not_exceed_it(of_a_side_bet):
    def rules(**limits):
        return Rules(side_bets={"twins": limits}) if of_a_side_bet else Rules(**limits)

    rules(min_bet=10, max_bet=10)
    rules(min_bet=10)
    rules(max_bet=10)
    with pytest.raises(ValidationError) as refusal:
        rules(min_bet=11, max_bet=10)
    assert refusal.value.errors()[0]["type"] == "limits"


@pytest.mark.parametrize(("three_sevens", "wins"), [("on-top", "on-top"), ("instead", "always")])
def test_three_sevens_become_the_first_line(three_sevens, wins):
    rules = Rules(three_sevens=three_sevens, three_sevens_pays="2:1", bonuses=[{"pays": 9}])
    sevens, other = rules.bonus_lines
    assert (sevens.pattern, sevens.pays, sevens.wins, other.pays) == ("7 7 7", "2:1", wins, "9:1")


def lines(*odds):
    return [{"pays": pays} for pays in odds]


@pytest.mark.parametrize(
    ("keys", "longest"),
    [
        ({}, 100),
        ({"bonuses": lines("jackpot", 700, "3:2")}, 700),
        ({"side_bets": {"own": {"lines": lines(700, "3:2")}}}, 700),
        ({"side_bets": {"own": {"lines": lines(700), "each": ["p1", "p2"]}}}, 1400),
        # Two wins of 700:1 are 2800:2 when they are counted in halves.
        ({"side_bets": {"own": {"lines": lines(700, "3:2"), "each": ["p1", "p2"]}}}, 2800),
    ],
)
def test_the_largest_factor_by_which_a_stake_is_multiplied(keys, longest):
    assert Rules(**keys).longest_odds == longest


@pytest.mark.parametrize(
    ("keys", "counts_shoes", "has_free_stakes"),
    [
        ({}, True, False),
        ({"continuous_shuffler": True, "free_double": "9-11"}, False, True),
        ({"shared_hands": True, "free_split": "not-tens"}, False, True),
    ],
)
def test_whether_shoes_are_counted_and_stakes_can_be_free(keys, counts_shoes, has_free_stakes):
    rules = Rules(**keys)
    assert (rules.counts_shoes, rules.has_free_stakes) == (counts_shoes, has_free_stakes)


def test_rules_are_equal_if_their_keys_are():
    assert Rules(decks=6) == Rules() != Rules(decks=8)
    assert hash(Rules(decks=6)) == hash(Rules()) != hash(Rules(decks=8))
    assert Rules() != "european"


def test_only_the_settings_that_differ_are_changed():
    base = Rules(min_bet="25", max_bet="500")
    rules = Rules(min_bet="25.00", decks=8, chip="0.50", side_bets={"any_pair": {"pair": 7}})
    assert changed_settings(rules, base) == {
        "decks": 8,
        "chip": "0.50",
        "max_bet": "none",
        "side_bets.any_pair.suited_pair": "25:1",
        "side_bets.any_pair.pair": "7:1",
    }


def test_settings_are_flattened_to_plain_values_under_dotted_keys():
    settings = flat_settings(Rules())
    assert (settings["chip"], settings["side_bets.bust.bust"]) == ("0.01", "5:2")


def test_an_empty_section_is_kept_only_within_another():
    keys = {"currencies": {}, "side_bets": {"buster": {}, "my bet": {"top": 9}}, "decks": 6}
    assert flattened(keys) == {"side_bets.buster": {}, 'side_bets."my bet".top': 9, "decks": 6}
