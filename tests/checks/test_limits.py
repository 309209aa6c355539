"""Limits by bet, step, box, side bet and currency."""

import pytest

from tests.helpers import found

COLUMNS = "round,seat,hand,player,currency,bet,player_cards,dealer_cards,payout"


def log(*bets):
    """Each bet is its seat, hand, player, currency and size. All are on a stand-off."""
    return "\n".join([COLUMNS, *(f"1,{bet},9 K,K 9,0" for bet in bets)])


@pytest.mark.parametrize(
    ("bets", "rules", "lines"),
    [
        (["1,1,P,EUR,7.50", "2,1,P,EUR,6"], {"bet_step": "2.50"}, [3]),
        (["1,1,P,EUR,1"], {"bet_step": "2.50", "min_bet": 5}, [2]),
        (["1,1,P,EUR,5"], {"min_bet": 5, "max_bet": 5}, []),
        (["1,1,P,EUR,300", "1,1,Q,EUR,300"], {"max_box": 600}, []),
        (["2,1,R,EUR,300", "1,1,P,EUR,300", "1,1,Q,EUR,301"], {"max_box": 600}, [3]),
        (["1,1,P,EUR,400", "1,2,P,EUR,400"], {"max_box": 600}, []),
        (["1,1,P,EUR,400", "1,1,Q,CHF,400"], {"max_box": 600}, []),
        ([",1,P,EUR,400", ",1,Q,EUR,400"], {"max_box": 600}, []),
        (["1,1,P,EUR,700"], {"max_box": 600, "max_bet": 500}, [2]),
        (["1,1,P,EUR,400", "1,1,Q,EUR,400"], {"max_box": 600, "shared_hands": True}, [2]),
        (
            ["1,1,P,JPY,9000", "2,1,P,EUR,9000"],
            {"max_bet": 500, "currencies": {"jpy": {"max_bet": 9000}}},
            [3],
        ),
        (
            ["1,1,P,JPY,9000", "2,1,P,EUR,9000"],
            {"max_bet": 500, "currencies": {"€": {"max_bet": "none"}}},
            [2],
        ),
    ],
    ids=str,
)
def test_opening_bets(check, bets, rules, lines):
    assert found(check(log(*bets), rules)) == [f"{line} bet-limit" for line in lines]


def test_a_side_bets_limits_and_a_currencys_chip(check):
    text = f"""
        {COLUMNS},side_twins,side_twins_payout
        1,1,1,P,EUR,15,A K,K 9,22.50,100,-100
        1,2,1,P,JPY,1500,A K,K 9,2200,100,-100
        1,3,1,P,JPY,1500,A K,K 9,2200,50,-50
        1,4,1,P,JPY,1500,A K,K 9,2200,,
        """
    yen = {"chip": 100, "side_bets": {"twins": {"min_bet": 100, "max_bet": 500}}}
    rules = {
        "rounding": "down",
        "side_bets": {"twins": {"max_bet": 25}},
        "currencies": {"JPY": yen},
    }
    assert found(check(text, rules)) == ["2 bet-limit", "4 bet-limit"]
