"""One part of a rules file is laid over another as "Which rule holds" in docs/rules.md says."""

from decimal import Decimal

import pytest

from auditor.game.rulebook import changed, in_currency, overlaid
from auditor.game.rules import Rules


def test_the_later_key_wins():
    assert overlaid({"decks": 8, "ties": "lose"}, {"decks": 2}) == {"decks": 2, "ties": "lose"}


def test_a_preset_resets_the_keys_in_which_games_differ_and_keeps_the_others():
    house = {"decks": 2, "max_bet": 500, "surrender": "late", "charlie": 5, "double_on": "none"}
    assert overlaid(house, {"extends": "european-9-11", "ties": "lose"}) == {
        "decks": 2,
        "max_bet": 500,
        "double_on": "9-11",
        "ties": "lose",
    }


@pytest.mark.parametrize(
    ("below", "own", "right"),
    [
        ({"bonuses": ["old"]}, {"bonuses": ["new"]}, ["new", "old"]),
        ({"bonuses": ["old"]}, {"bonuses": []}, []),
        ({"bonuses": ["old"]}, {}, ["old"]),
        ({}, {"bonuses": ["new"]}, ["new"]),
    ],
)
def test_bonuses_go_before_the_inherited_lines_and_an_empty_list_clears_those(below, own, right):
    assert overlaid(below, own) == {"bonuses": right}


@pytest.mark.parametrize(
    ("below", "own", "right"),
    [
        ({"cards": "p1", "top": 9, "low": 2}, {"top": 8}, {"cards": "p1", "top": 8, "low": 2}),
        ({"each": ["p1"]}, {"top": 8}, {"each": ["p1"], "top": 8}),
        ({"cards": "p1", "top": 9}, {"lines": ["new"]}, {"lines": ["new"]}),
        ({"cards": "p1", "top": 9}, {"each": ["up"]}, {"each": ["up"], "top": 9}),
        ({"each": ["up"], "top": 9}, {"cards": "p1"}, {"cards": "p1", "top": 9}),
    ],
)
def test_side_bets_merge_by_name_and_key_but_lines_start_a_bet_afresh(below, own, right):
    found = overlaid({"side_bets": {"own": below, "other": {}}}, {"side_bets": {"own": own}})
    assert found == {"side_bets": {"own": right, "other": {}}}


def test_a_layer_may_name_the_first_side_bet_and_the_first_currency():
    layer = {"side_bets": {"buster": {"max_bet": 5}}, "currencies": {"JPY": {"chip": 100}}}
    assert overlaid({}, layer) == layer


def test_dotted_keys_change_single_settings():
    settings = {"side_bets.any_pair.pair": 7, "side_bets.any_pair.suited_pair": 20, "decks": 8}
    right = Rules(ties="lose", decks=8, side_bets={"any_pair": {"pair": 7, "suited_pair": 20}})
    assert changed(Rules(ties="lose"), settings) == right


def test_a_currency_has_its_own_limits_and_inherits_the_others():
    yen = {"max_bet": "30000", "side_bets": {"twins": {"max_bet": "2000"}}}
    rules = Rules(min_bet=5, max_bet=200, currencies={"JPY": yen})
    found = in_currency(rules, "JPY")
    assert (found.min_bet, found.max_bet) == (Decimal(5), Decimal(30000))
    assert found.side_bets["twins"].max_bet == Decimal(2000)
    assert in_currency(rules, "EUR") == rules
