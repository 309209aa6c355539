"""Money that nothing can judge is a finding, until the house accepts it."""

import pytest

from tests.helpers import HEADER, found, not_checked

HAND = "1,1,10,K Q,,A 8,10"


@pytest.mark.parametrize(
    ("columns", "cells", "name"),
    [
        ("side_dragon,side_dragon_payout", "5,500", "dragon"),
        ("Royal Match,Royal Match payout", "5,500", "royal_match"),
        ("lucky ladies,lucky ladies payout", "5,20", "lucky_ladies"),
        ("side_perfect_pairs", "5", "perfect_pairs"),
        ("side_dragon_payout", "500", "dragon"),
        ("insurance", "5", "insurance"),
        ("unchecked_bet", "Jackpot", "Jackpot"),
    ],
)
def test_one_finding_for_each_bet_unless_the_rules_name_it(check, columns, cells, name):
    log = f"{HEADER},{columns}\n{HAND},{cells}\n2{HAND[1:]},{cells}"
    report = check(log)
    assert found(report) == ["2 unchecked-bet"]
    assert f"2 bets on {name}" in report.findings["message"][0]

    accepted = check(log, {"unchecked_bets": [name]})
    assert (found(accepted), accepted.summary.unverified_bets) == ([], 2)
    assert not_checked(accepted, "side-bets") or not_checked(accepted, "insurance")


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("side_dragon,side_dragon_payout", "0,0"),
        ("total bet,total payout", "10,10"),
        ("side_bet_type", "dragon"),
    ],
)
def test_columns_with_no_such_money_are_no_finding(check, columns, cells):
    assert found(check(f"{HEADER},{columns}\n{HAND},{cells}")) == []


def test_it_counts_against_no_dealer(check):
    report = check(f"{HEADER},dealer,side_dragon\n{HAND},D1,5").to_dict()
    assert [each["errors"] for each in report["scorecards"]["dealer"]] == [0]


def test_a_payout_on_a_void_hand_is_not_passed_over(check):
    log = f"{HEADER},result,side_dragon_payout\n1,1,10,K 2,,K,0,void,500"
    assert found(check(log)) == ["2 unchecked-bet"]


def test_no_stake_could_win_insurance_without_a_blackjack(check):
    log = f"{HEADER},insurance_payout\n{HAND},500"
    assert found(check(log, {"unchecked_bets": ["insurance"]})) == ["2 insurance-payout 500.00"]


def test_a_note_does_not_cover_other_sums(check):
    def id_with(paid):
        return check(f"{HEADER},side_dragon,side_dragon_payout\n{HAND},5,{paid}").findings["id"][0]

    assert id_with(-5) != id_with(5000)
