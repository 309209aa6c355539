"""One hand under one rule: each fault beside the near miss that must pass.

A case is `bet, cards, decisions, dealer's cards, payout`, the rules, and the findings due.
"""

import pytest

from tests.helpers import HEADER, found

LATE, EARLY = {"surrender": "late"}, {"surrender": "early"}
PEEK = {"hole_card": "peek"}
DOWN, UP = ({"rounding": way, "chip": "0.50"} for way in ("down", "up"))

SETTLEMENT = [
    ("20,A K,,9 8,30", {}, ""),
    ("20,A K,,9 8,0", {}, "blackjack-payout -30.00"),
    ("20,A K,,9 8,-20", {}, "blackjack-payout -50.00"),
    ("20,A K,,10 5 6,30", {}, ""),
    ("20,A K,,A 10,30", {}, "standoff-paid 30.00"),
    ("10,A K,,9 8,14", {"blackjack_pays": "7:5"}, ""),
    ("0.05,A K,,9 8,0.07", {}, ""),
    ("0.05,A K,,9 8,0.075", {}, ""),
    ("0.05,A K,,9 8,0.08", {}, ""),
    ("0.05,A K,,9 8,0.09", {}, "blackjack-payout 0.01"),
    ("0.0002,A K,,9 8,0.0003", {}, ""),
    ("0.0002,A K,,9 8,0", {}, "blackjack-payout -0.0003"),
    ("600000000000000,A K,,9 8,900000000000000", {}, ""),
    ("600000000000000,A K,,9 8,899999999999999", {}, "blackjack-payout -1.00"),
    ("7.50,A K,,9 8,11.25", DOWN, "blackjack-payout 0.25"),
    ("7.50,A K,,9 8,11.50", UP, ""),
    ("10,A K,,9 8,15", UP, ""),
    ("10,10 9,stand,10 8,15", {}, "wrong-amount 5.00"),
    ("10,5 6 10,double,10 8,30", {}, "false-blackjack 10.00"),
    ("10,10 2,stand,10 6 6,10", {}, ""),
    ("10,10 6 6,hit,10 6 6,10", {}, "loser-paid 20.00"),
    ("10,A K,even-money,A K,10", {}, ""),
    ("10,A K,even-money,A 9,15", {}, "wrong-amount 5.00"),
    ("10,A K,even-money,A K,0", {}, "false-standoff -10.00"),
    ("10,10 6,surrender,A K,-5", EARLY, ""),
    ("10,10 6,surrender,A K,-10", LATE, ""),
    ("10,10 6,surrender,A K,-5", LATE, "wrong-amount 5.00"),
    ("10,10 6,surrender,10 6 10,5", LATE, "loser-paid 10.00"),
    ("7.50,10 6,surrender,10 9,-4", LATE | DOWN, ""),
    ("7.50,10 6,surrender,10 9,-3.50", LATE | UP, ""),
    ("10,10 6,,10 9,-5", LATE, "wrong-amount 5.00"),
    ("10,6 5 9,,10 8,20", {}, "wrong-amount 10.00"),
]
DRAW = [
    ("10,10 8,stand,A 6,10", {}, ""),
    ("10,10 8,stand,A 6,10", {"dealer_hits_soft_17": True}, "dealer-underdraw"),
    ("10,10 8,stand,10 6 A,10", {"dealer_hits_soft_17": True}, ""),
    ("10,10 4,stand,A 6 5,10", {}, "dealer-overdraw 20.00"),
    ("10,10 4,stand,10 6 9 2,10", {}, "dealer-overdraw 0.00"),
    ("10,10 9,stand,A K 5,10", {}, "dealer-overdraw 20.00"),
    ("10,10 6 9,hit,10 8 2,-10", {}, "dealer-overdraw 0.00"),
    ("10,10 6 9,hit,10 2,-10", {}, ""),
    ("10,10 8,stand,10 6,25", {}, "dealer-underdraw; wrong-amount 15.00"),
    ("10,A K,,10 2,15", {}, ""),
    ("10,A K,,A,15", {}, "dealer-underdraw"),
    ("10,A K,,10,15", PEEK, "dealer-underdraw"),
    ("10,10 6,surrender,10,-5", EARLY, ""),
    ("10,10 6,surrender,9,-5", LATE, ""),
    ("10,10 6,surrender,10,-5", LATE, "dealer-underdraw"),
    ("10,10 6,surrender,10,-5", LATE | PEEK, ""),
    ("10,10 6,surrender,10,-5", LATE | {"hole_card": "peek-ace"}, "dealer-underdraw"),
    ("10,10 6,surrender,A,-5", LATE | {"hole_card": "peek-ace"}, ""),
    ("10,10 6,surrender,A,-5", LATE | {"hole_card": "no-peek"}, "dealer-underdraw"),
    ("10,10 9,stand,,10", {}, "incomplete-round"),
    ("10,10,,10 8,10", {}, "incomplete-round"),
]
PLAY = [
    ("10,5 4 6 4,,10 7,10", {}, ""),
    ("10,5 4 6 4,H H,10 7,10", {}, ""),
    ("10,10 9,hit,10 7,10", {}, "decision-mismatch"),
    ("10,5 4 10,stand hit,10 7,10", {}, "decision-mismatch"),
    ("10,5 4 2 8,double hit,10 7,20", {}, "decision-mismatch"),
    ("10,5 4 10,double stand,10 7,20", {}, ""),
    ("10,10 6 9,hit stand,10 7,-10", {}, ""),
    ("10,10 6 9,hit surrender,10 7,-10", LATE, "decision-mismatch"),
    ("10,10 6 9 2,stand,10 7,-10", {}, "card-after-bust"),
    ("10,A K 8,hit,10 7,10", {}, "illegal-decision"),
    ("10,A 5 5 8,hit hit,10 7,10", {}, ""),
    ("10,2 3 6 9,hit double,10 7,20", {}, "illegal-decision"),
    ("10,5 3 10,double,10 7,20", {"double_on": "9-11"}, "illegal-decision"),
    ("10,5 4 10,double,10 7,20", {"double_on": "9-11"}, ""),
    ("10,6 5 9,double,10 7,20", {"double_on": "9-11"}, ""),
    ("10,6 6 7,double,10 7,20", {"double_on": "9-11"}, "illegal-decision"),
    ("10,A 8 2,double,10 7,20", {"double_on": "9-11"}, ""),
    ("10,5 4 10,double,10 7,20", {"double_on": "10-11"}, "illegal-decision"),
    ("10,6 4 10,double,10 7,20", {"double_on": "10-11"}, ""),
    ("10,6 5 9,double,10 7,20", {"double_on": "10-11"}, ""),
    ("10,6 6 7,double,10 7,20", {"double_on": "10-11"}, "illegal-decision"),
    ("10,6 5 9,double,10 7,20", {"double_on": "none"}, "illegal-decision"),
    ("10,A A 9,double,10 7,20", {}, ""),
    ("10,10 10 A,double,10 7,20", {}, ""),
    ("10,10 2 4,hit surrender,10 7,-5", LATE, "illegal-decision"),
    ("10,A K,even-money,10 7,10", {}, "illegal-decision"),
    ("10,A K,even-money,10,10", {"even_money": "ace-or-ten"}, ""),
    ("10,A K,even-money,A,10", {"even_money": "none"}, "illegal-decision"),
    ("10,10 9,even-money,A 9,10", {}, "illegal-decision"),
    ("10,10 2 5,hit,A K,-10", PEEK, "illegal-decision"),
    ("10,10 2 5,hit,K A,-10", {"hole_card": "peek-ace"}, ""),
    ("5,10 9,,10 8,5", {"min_bet": 5, "max_bet": 5}, ""),
    ("4.99,10 9,,10 8,4.99", {"min_bet": 5}, "bet-limit"),
    ("500,6 5 9,double,10 8,1000", {"max_bet": 500}, ""),
]
ON_TOP, INSTEAD = (
    {"three_sevens": way, "three_sevens_pays": "3:1"} for way in ("on-top", "instead")
)
BELOW_12, ON_21, ACE_1 = (
    {key: True} for key in ("must_hit_below_12", "no_card_on_21", "doubled_ace_counts_1")
)
RARER_RULES = [
    ("10,7 7 7,,10 8,40", ON_TOP, ""),
    ("10,7 7 7,,10 8,10", ON_TOP, "wrong-amount -30.00"),
    ("10,7 7 7,,10 6 5,30", ON_TOP, ""),
    ("10,7 7 7,,A K,20", ON_TOP, ""),
    ("10,7 7 7,,10,40", ON_TOP, "dealer-underdraw"),
    ("10,7 7 7,,A K,30", INSTEAD, ""),
    ("10,7 7 7,,10,30", INSTEAD, ""),
    ("10,7 7 7,,10 8,40", INSTEAD, "wrong-amount 10.00"),
    ("10,7 8 6,,10 8,10", INSTEAD, ""),
    ("10,6 5,stand,10 8,-10", {}, ""),
    ("10,6 5,stand,10 8,-10", BELOW_12, "illegal-decision"),
    ("10,2 3 6,hit,10 8,-10", BELOW_12, "illegal-decision"),
    ("10,6 6,stand,10 8,-10", BELOW_12, ""),
    ("10,A 2,stand,10 8,-10", BELOW_12, ""),
    ("10,5 4 2,double,10 8,-20", BELOW_12, ""),
    ("10,5 4 2,,10 8,-10", BELOW_12, ""),
    ("10,6 5,,A K,-10", BELOW_12 | PEEK, ""),
    ("10,A 5 5 8,hit hit,10 8,10", ON_21, "illegal-decision"),
    ("10,A 5 4 A,hit hit,10 8,10", ON_21, ""),
    ("10,A 8 2,double,10 8,-20", ACE_1, ""),
    ("10,A 8 2,double,10 8,20", ACE_1, "loser-paid 40.00"),
    ("10,A 8 A,double,10 9,20", ACE_1, ""),
    ("10,A 7 3,double,10 8,20", ACE_1, ""),
    ("10,A 8 2,hit,10 8,10", ACE_1, ""),
]


@pytest.mark.parametrize(("row", "rules", "due"), SETTLEMENT + DRAW + PLAY + RARER_RULES)
def test_hand(check, row, rules, due):
    assert found(check(f"{HEADER}\n1,1,{row}", rules)) == on_line_2(due)


def on_line_2(due):
    return [f"2 {finding}" for finding in due.split("; ") if finding]


@pytest.mark.parametrize(
    ("row", "rules", "due"),
    [
        ("double,20,", {}, ""),
        ("double,20,10", {}, ""),
        (",20,10", {}, ""),
        ("hit,20,10", {}, ""),
        ("double,10,0", {}, ""),
        ("double,20,0", {}, "wrong-amount 10.00"),
        ("double,15,5", {}, "illegal-decision"),
        ("double,15,5", {"double_for_less": True}, ""),
        ("double,25,15", {"double_for_less": True}, "illegal-decision"),
    ],
)
def test_double_column(check, row, rules, due):
    log = f"round,bet,player_cards,dealer_cards,decisions,payout,double\n1,10,6 5 9,10 8,{row}"
    assert found(check(log, rules)) == on_line_2(due)


@pytest.mark.parametrize(
    ("row", "rules", "due"),
    [
        ("10,10 9,,A K,-10,5,10", {}, ""),
        ("10,10 9,,A 7,10,5,-5", {}, ""),
        ("10,10 9,,A 7,10,5,0", {}, "insurance-payout 5.00"),
        ("10,10 9,,A 5 5,-10,5,10", {}, "insurance-payout 15.00"),
        ("10,10 9,,A 7,10,,10", {}, "insurance-payout 10.00"),
        ("10,10 9,,A 7,10,0,0", {}, ""),
        ("10,10 9,,A 7,10,5,", {}, "unreadable-row"),
        ("0.05,10 9,,A 7,0.05,0.03,-0.03", {}, ""),
        ("10,10 9,,A 7,10,5.01,-5.01", {}, "illegal-decision"),
        ("10,10 9,,K A,-10,5,10", {}, "illegal-decision"),
        ("10,10 9,,A 7,10,5,-5", {"insurance": False}, "illegal-decision"),
        ("10,10 6 9,hit,A,-10,5,-5", {}, "dealer-underdraw"),
        ("10,10 6 9,hit,A,-10,5,15", {}, "dealer-underdraw; insurance-payout 5.00"),
        ("10,10 6 9,hit,A,-10,5,-5", PEEK, ""),
        ("10,10 6 9,hit,A 2,-10,5,-5", {}, ""),
    ],
)
def test_insurance(check, row, rules, due):
    report = check(f"{HEADER},insurance,insurance_payout\n1,1,{row}", rules)
    assert found(report) == on_line_2(due)


@pytest.mark.parametrize(
    ("row", "rules", "due"),
    [
        ("6 5 9,10 8,20", {}, "unrecorded-decision"),
        ("6 5 9,10 8,20", {"double_on": "none"}, "wrong-amount 10.00"),
        ("2 3 6 9,10 8,20", {}, "wrong-amount 10.00"),
        ("10 6,10 9,-5", LATE, "unrecorded-decision"),
        ("10 6,10,-5", EARLY, "unrecorded-decision"),
        ("10 6,10 9,-5", {}, "wrong-amount 5.00"),
        ("A K,A 7,10", {}, "unrecorded-decision"),
        ("A K,A,10", {}, "unrecorded-decision"),
        ("A K,9 8,10", {}, "blackjack-payout -5.00"),
        ("6 5 9,10 4,20", {}, "dealer-underdraw; unrecorded-decision"),
    ],
)
def test_log_without_decisions(check, row, rules, due):
    report = check(f"round,bet,player_cards,dealer_cards,payout\n1,10,{row}", rules)
    assert found(report) == on_line_2(due)
    assert report.summary.unverified_hands == ("unrecorded" in due)


@pytest.mark.parametrize(
    ("row", "due"),
    [
        ("A K,9 8,win", ""),
        ("A K,9 8,Black Jack", ""),
        ("A K,9 8,push", "blackjack-payout"),
        ("10 6 9,10 8,verloren", ""),
        ("10 8,10 8,Egalité", ""),
        ("10 8,10 8,win", "standoff-paid"),
        ("10 8,10 8,lose", "standoff-taken"),
        ("10 9,10 8,en carte", "false-standoff"),
        ("7 7 7,10 8,blackjack", "false-blackjack"),
        ("10 9,10 8,lose", "winner-taken"),
        ("10 7,10 8,win", "loser-paid"),
        ("10 7,10 8,überkauft", "result-mismatch"),
        ("10 4,10 8 5,win", "dealer-overdraw"),
        ("10 4,10 8,", "unreadable-row"),
    ],
)
def test_log_of_results_alone(check, row, due):
    assert found(check(f"round,player_cards,dealer_cards,result\n1,{row}")) == on_line_2(due)


@pytest.mark.parametrize(
    ("row", "due"),
    [
        ("10,10 8,,10 8,0", ""),
        ("10,10 9,,10 8,0", "void-hand"),
        ("10,A K,,6,0", "void-hand"),
        ("10,A K,,10,0", ""),
        (",,,,", ""),
        ("10,10 7,,10,0", ""),
        ("10,10 7,,10 8,0", "void-hand"),
        ("10,10 8,,10 8,10", "wrong-amount 10.00"),
    ],
)
def test_void_hand(check, row, due):
    report = check(f"{HEADER},result\n1,1,{row},void", payout="net")
    assert found(report) == on_line_2(due)
    assert report.summary.void_hands == (not due)


@pytest.mark.parametrize(
    ("cards", "payout", "expected"),
    [("5 4 (9)", -10, ["2 unreadable-row"]), ("(5) (4) (9)", 0, []), ("5 3 (10)", 0, [])],
)
def test_a_total_in_brackets_is_no_card(check, cards, payout, expected):
    assert found(check(f"{HEADER}\n1,1,10,{cards},,10 8,{payout}")) == expected
