"""Every rule has words, in both languages."""

from typing import Literal, get_args, get_origin

import pytest

from auditor.base.phrases import Language
from auditor.config.rulebook import load_rulebook
from auditor.config.rules_in_words import rules_in_words, title_of, value_in_words
from auditor.game.built_in import PRESETS, SIDE_BETS
from auditor.game.pay_tables import BonusLine, SideLine
from auditor.game.rules import RuleKeys, Rules
from tests.helpers import CASES

DEFAULTS = Rules().model_dump(mode="json")


def in_words(source, language=Language.ENGLISH):
    word = language.word
    return {
        word(title): {word(name): word(words) for name, words in lines}
        for title, lines in rules_in_words(load_rulebook(source))
    }


@pytest.mark.parametrize("language", Language)
def test_every_key_has_a_title_of_its_own(language):
    titles = {language.word(title_of(key)) for key in RuleKeys.model_fields}
    assert len(titles) == len(RuleKeys.model_fields)
    assert [title for title in titles if "_" in title or len(title) > 40] == []


@pytest.mark.parametrize("key", RuleKeys.model_fields)
def test_every_value_has_words_of_its_own(key):
    kind = RuleKeys.model_fields[key].annotation
    is_choice = get_origin(kind) is Literal
    values = get_args(kind) if is_choice else [True, False] if kind is bool else [DEFAULTS[key]]
    words = [value_in_words(key, value) for value in values]
    for language in Language:
        assert len(set(map(language.word, words)) - {"", "None"}) == len(values)
    # A value that is only repeated has no words.
    assert not (is_choice and any(each.facts for each in words))


def test_every_key_of_a_line_changes_its_words():
    keys = {
        "name": "x", "is": "7 7", "same": ["rank"], "total": 20, "hard_total": 20, "count": 3,
        "run": True, "if": "dealer-blackjack", "pays": 3, "blackjack": True, "after_double": False,
        "after_split": False, "wins": "always", "cards": "p1 p2 p3 up last",
    }  # fmt: skip
    for model in (BonusLine, SideLine):
        fields = {field.alias or name for name, field in model.model_fields.items()} - {"key"}
        lines = [{"pays": 2}, *({"pays": 2, key: keys[key]} for key in fields)]
        words = {
            str(value_in_words("bonuses", [line]))
            if model is BonusLine
            else str(value_in_words("side_bets", {"own": {"lines": [line]}}))
            for line in lines
        }
        assert len(words) == len(lines)


def test_every_choice_in_a_line_has_words():
    choices = [{"wins": each} for each in get_args(BonusLine.model_fields["wins"].annotation)]
    for field, key in (("condition", "if"), ("same", "same")):
        literal = get_args(BonusLine.model_fields[field].annotation)[0]
        choices += [{key: [each] if key == "same" else each} for each in get_args(literal)]
    words = {str(value_in_words("bonuses", [{"pays": 2} | each])) for each in choices}
    assert len(words) == len(choices)


@pytest.mark.parametrize("preset", PRESETS)
def test_all_that_is_built_in_is_worded_without_keys(preset):
    rules = {"extends": preset, "side_bets": {name: {} for name in SIDE_BETS}}
    assert "_" not in str(in_words(rules, Language.GERMAN))


def test_tables_and_changes_state_only_what_they_alter():
    groups = in_words(CASES / "tables" / "rules.toml")
    assert groups["Rules of the house"]["Blackjack pays"] == "3:2"
    assert groups["Rules at table CHARLIE"] == {"Charlie": "from 5 cards"}
    assert groups["Rules at table DATED from 2026-11-15 06:00"] == {"Blackjack pays": "6:5"}
    assert groups["Rules at table PROMO"]["Bonus 2"] == (
        "3:2 for 6-7-8 (6 + 7 + 8, not after a double), if the hand wins"
    )
    ladies = groups["Rules of the house"]["Side bet Ladies"]
    assert "125:1 for queens of hearts (queen of hearts + queen of hearts)" in ladies
    assert ladies.endswith("Maximum bet: 25.00")


def test_limits_by_currency_and_a_limit_that_is_taken_away():
    yen = {"min_bet": "1000", "side_bets": {"perfect_pairs": {"max_bet": "500"}}}
    rules = {"max_bet": "5000", "currencies": {"JPY": yen}, "tables": {"VIP": {"max_bet": "none"}}}
    groups = in_words(rules)
    assert groups["Rules of the house"]["Limits in JPY"] == (
        "Minimum bet: 1,000.00; Side bet Perfect Pairs (Maximum bet: 500.00)"
    )
    assert groups["Rules at table VIP"] == {"Maximum bet": "not set"}
