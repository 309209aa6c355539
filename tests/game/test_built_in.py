"""The presets and the side bets that come with bj-audit are those of the manual."""

import runpy
import tomllib

import pytest

from auditor.game import built_in

AMERICAN_S17 = {"hole_card": "peek", "surrender": "late", "dealer_blackjack_takes": "original"}


def test_a_preset_has_the_keys_of_the_one_that_it_extends():
    # The presets are read on import, so the module is run afresh for mutation tests to reach that.
    presets = runpy.run_path(built_in.__file__, run_name=built_in.__name__)["PRESETS"]
    assert presets["european"] == {}
    assert presets["american-s17"] == AMERICAN_S17
    assert presets["american-6-5"] == AMERICAN_S17 | {
        "dealer_hits_soft_17": True,
        "blackjack_pays": "6:5",
        "surrender": "none",
        "even_money": "none",
    }


@pytest.mark.parametrize("name", ["perfect_pairs", "21_3", "buster"])
def test_a_side_bet_is_printed_alone_and_in_full(name):
    printed = tomllib.loads(built_in.side_bet_as_toml(name))
    assert printed == {"side_bets": {name: built_in.SIDE_BETS[name]}}
