"""A payout is held against every reading of what its log leaves open."""

import pytest

from tests.helpers import HEADER, found

PAIRS = f"{HEADER},side_perfect_pairs,side_perfect_pairs_payout"
TOTALS = "round,seat,hand,player,bet,player_total,decisions,dealer_total,payout"
BARE = "round,player,bet,player_cards,dealer_cards,payout"


@pytest.mark.parametrize(
    ("paid", "findings", "unverified"),
    [
        (30, [], 1),
        (125, [], 1),
        (5000, ["2 side-bet-payout 4875.00"], 0),
        (40, ["2 side-bet-payout 10.00"], 0),
        (-5, ["2 side-bet-payout -35.00"], 0),
    ],
)
def test_a_pair_without_suits(check, paid, findings, unverified):
    report = check(f"{PAIRS}\n1,1,10,K K,,9 8,10,5,{paid}")
    assert (found(report), report.summary.unverified_bets) == (findings, unverified)


def test_the_verdict_counts_the_unverified_bets(run, write):
    ran = run("check", write(f"{PAIRS}\n1,1,10,K K,,9 8,10,5,30\n2,1,10,K 9,,9 8,10,5,-5"))
    assert ran.code == 0
    assert "\nNO FINDINGS in 2 hands. 1 bet is UNVERIFIED." in ran.out


def test_a_blackjack_that_is_only_named_is_no_pair(check):
    header = "round,bet,player_total,dealer_total,payout,perfect pairs,perfect pairs payout"
    assert found(check(f"{header}\n1,10,BJ,20,15,5,125")) == ["2 side-bet-payout 130.00"]


@pytest.mark.parametrize(
    ("first", "second", "findings"),
    [
        ("10,18,split stand,20,-10", "10,17,split stand,20,0", []),
        ("10,18,split stand,20,-10", "10,17,split stand,20,-10", []),
        ("10,18,split stand,20,-10", "0,17,split stand,20,0", []),
        ("10,18,split stand,20,0", "10,17,split stand,20,0", ["2 false-standoff 10.00"]),
        ("10,18,split stand,20,-10", "0,17,split stand,20,500", ["3 loser-paid 500.00"]),
    ],
)
def test_only_the_later_hand_of_a_split_may_be_free(check, first, second, findings):
    report = check(f"{TOTALS}\n1,1,1,P,{first}\n1,1,2,P,{second}", "free-bet", payout="net")
    assert found(report) == findings


def test_a_loser_is_due_nothing_whatever_its_stake(check):
    rows = ["8S 9H,split stand,K 9,500", "8D 9H,split stand,K 9,0", "8C 9H,split stand,K 9,0"]
    log = "\n".join([HEADER, *(f"1,,0,{row}" for row in rows)])
    assert found(check(log, "free-bet")) == ["2 wrong-amount 500.00"]


@pytest.mark.parametrize(
    ("other", "findings"),
    [
        ("P,10,A 9", []),
        ("Q,10,A 9", ["2 blackjack-payout -5.00"]),
        ("P,20,A 9", ["2 blackjack-payout -5.00"]),
        ("P,10,K 10", ["2 blackjack-payout -5.00"]),
    ],
)
def test_an_ace_and_ten_may_be_split_where_nothing_could_show_it(check, other, findings):
    won = other.split(",")[1]
    assert found(check(f"{BARE}\n1,P,10,A K,9 8,10\n1,{other},9 8,{won}")) == findings


def test_a_double_that_was_rescued_unrecorded_is_no_wrong_sum(check):
    log = "round,bet,double,player_cards,dealer_cards,payout\n1,10,10,6 5 5,K 8,-10"
    assert found(check(log, "spanish-21")) == ["2 unrecorded-decision"]


def test_a_standoff_on_the_total_at_which_the_dealer_stopped_belongs_to_his_finding(check):
    rows = "1,1,10,K 4,stand,K 4,0\n1,2,10,K 4,stand,K 4,3"
    assert found(check(f"{HEADER}\n{rows}", payout="net")) == [
        "2 dealer-underdraw",
        "3 wrong-amount -7.00",
    ]


@pytest.mark.parametrize(
    ("column", "cells", "findings"),
    [
        ("double", "10,K 7,stand,K 9,500,n/a", ["loser-paid 510.00"]),
        ("insurance", "10,K 7,stand,K 9,500,n/a", ["loser-paid 510.00"]),
        ("time", "10,K 7,stand,K 9,500,soon", ["loser-paid 510.00"]),
        ("note", "10,K 7,zzz,K 9,500,", ["loser-paid 510.00"]),
        ("note", "10,K 7,stand,K 9 2,,", ["dealer-overdraw 0.00"]),
        ("note", "10,K 7 9 2,hit hit,K 9,,", ["card-after-bust"]),
    ],
)
def test_a_bad_cell_costs_only_the_checks_that_need_it(check, column, cells, findings):
    report = check(f"{HEADER},{column}\n1,1,{cells}")
    assert sorted(found(report)) == sorted(f"2 {each}" for each in [*findings, "unreadable-row"])


@pytest.mark.parametrize("back", ["**", "?", "XX"])
def test_a_face_down_card_matters_only_if_a_bet_depends_on_it(check, back):
    rows = f"1,1,10,K 6 9,hit,9 {back},-10\n2,1,10,K 9,stand,9 {back},10\n3,1,10,K {back},,9 8,10"
    assert found(check(f"{HEADER}\n{rows}")) == ["3 incomplete-round", "4 unreadable-row"]
