"""Free doubles and splits, however a log writes their stakes."""

from itertools import permutations

import pytest

from tests.helpers import HEADER, found, not_checked


def audit(check, *rows, more="", **options):
    return check("\n".join([HEADER + more, *rows]), "free-bet", **options)


@pytest.mark.parametrize("double", ["", "0", "10", "25"])
@pytest.mark.parametrize(("card", "net", "gross"), [("9", 20, 30), ("8", 0, 10), ("2", -10, 0)])
def test_a_free_double_equals_the_bet_and_is_never_handed_back(check, double, card, net, gross):
    for basis, paid in (("net", net), ("gross", gross)):
        row = f"1,1,10,6 5 {card},double,K 9,{paid},{double}"
        assert found(audit(check, row, more=",double", payout=basis)) == []


@pytest.mark.parametrize(
    ("cards", "lost"), [("5 3 2", 20), ("5 4 2", 10), ("9 3 2", 20), ("A 9 2", 20)]
)
def test_only_a_hard_9_to_11_doubles_free(check, cards, lost):
    assert found(audit(check, f"1,1,10,{cards},double,K 9,-{lost}")) == []


@pytest.mark.parametrize("logged", [0, 10])
def test_the_hand_with_the_lowest_number_holds_the_money(check, logged):
    def split(first, second):
        rows = f"1,1,{logged},8 3 K,split double,K 9,{second},10", f"1,1,10,8 K,split,K 9,{first},9"
        return found(audit(check, *rows, more=",hand"))

    assert split(-10, 20) == []
    assert split(0, 10) == ["2 wrong-amount -10.00", "3 false-standoff 10.00"]


@pytest.mark.parametrize(
    ("paid", "wrong"), [((-10, 0), 0), ((0, -10), 0), ((-10, -10), 1), ((0, 0), 1)]
)
def test_with_no_hand_numbers_any_one_hand_holds_the_money(check, paid, wrong):
    rows = [f"1,1,10,8 {card},split,K 9,{each}" for card, each in zip("K9", paid, strict=True)]
    ids = {tuple(audit(check, *order, payout="net").findings["id"]) for order in permutations(rows)}
    assert [len(each) for each in ids] == [wrong]


def test_a_hand_that_is_logged_with_no_bet_does_not_hold_the_money(check):
    assert len(found(audit(check, "1,1,10,8 K,split,K 9,0", "1,1,0,8 9,split,K 9,-10"))) == 2


def test_a_free_hand_has_no_limit(check):
    log = f"{HEADER},hand\n1,1,10,8 K,split,K 9,-10,1\n1,1,0,8 9,split,K 9,0,2"
    assert found(check(log, {"extends": "free-bet", "min_bet": 5, "max_box": 10})) == []


def test_a_double_with_money_on_a_free_hand_is_all_that_it_loses(check):
    rows = "1,1,10,8 K,split,K 9,-10,1", "1,1,10,8 4 2,split double,K 9,-10,2"
    assert found(audit(check, *rows, more=",hand")) == []


def test_a_dealers_blackjack_counts_a_free_stake_as_nothing(check):
    rules = {"free_split": "not-tens", "dealer_blackjack_takes": "original-and-busted"}
    log = f"{HEADER},hand\n1,1,10,8 K,split,K A,-10,1\n1,1,10,8 6 K,split hit,K A,{{}},2"
    assert found(check(log.format(0), rules)) == []
    assert found(check(log.format(-10), rules)) == ["2 wrong-amount -10.00"]


@pytest.mark.parametrize(("row", "unverified"), [("13,double,19,-10", 1), ("20,double,19,20", 0)])
def test_a_total_cannot_show_whether_a_lost_double_was_free(check, row, unverified):
    report = check(f"round,bet,player_total,decisions,dealer_total,payout\n1,10,{row}", "free-bet")
    assert (found(report), report.summary.unverified_hands) == ([], unverified)
    assert ("was free" in not_checked(report, "money")) == bool(unverified)


def test_a_free_hand_that_was_settled_on_a_surplus_card_is_part_of_the_overdraw(check):
    rows = [f"1,1,10,7 K,split,9 J 3,0,{hand},standoff" for hand in (1, 2)]
    assert found(audit(check, *rows, more=",hand,result", payout="net")) == [
        "2 dealer-overdraw 10.00"
    ]


@pytest.mark.parametrize(
    ("rows", "findings", "unverified"),
    [
        (["10,8 K,,K 9,-10", "10,8 9,,K 9,0"], [], 2),
        (["10,8 K,,K 9,-10", "500,8 9,,K 9,0"], ["3 false-standoff 500.00"], 0),
        (["10,8 K,,K 9,-10", "0,8 3 9,,K 9,10"], [], 1),
        (
            [
                f"10,8 {card},split,K 9,{paid}"
                for card, paid in zip("KQJ9", (-10, 0) * 2, strict=True)
            ],
            [],
            4,
        ),
    ],
)
def test_with_no_seats_a_loss_that_may_be_free_is_not_checked(check, rows, findings, unverified):
    header = "round,player,bet,player_cards,decisions,dealer_cards,payout"
    report = check("\n".join([header, *(f"1,P,{row}" for row in rows)]), "free-bet")
    assert (found(report), report.summary.unverified_hands) == (findings, unverified)


def test_a_free_hand_has_its_own_players_bet_and_insurance(check):
    rows = (
        "1,1,10,8 K,split,A 6 K,10,1,P,,",
        "1,1,50,8 K,split,A 6 K,50,1,,,",
        "1,1,0,8 Q,split,A 6 K,10,2,P,5,-5",
    )
    assert found(audit(check, *rows, more=",hand,player,insurance,insurance_payout")) == []
