"""Totals in place of cards, totals beside cards, and cash-outs."""

import pytest

import auditor
from tests.helpers import HEADER, found, not_checked

TOTALS = "round,seat,bet,player_total,decisions,up_card,dealer_total,result,payout"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("19,,,18,,10", []),
        ("19,,,bust,,-10", ["winner-taken -20.00"]),
        ("bust,,,25,,10", ["loser-paid 20.00"]),
        ("soft 18,,,7/17,,10", []),
        ("18,,,16,,10", ["dealer-underdraw"]),
        ("23,,10,10,,-10", []),
        ("BJ,,10,10,,15", ["dealer-underdraw"]),
        ("BJ,,9,9,,15", []),
        ("blackjack,,,BJ,,0", []),
        ("20,double,,18,,20", []),
        ("20,double,,18,,10", ["wrong-amount -10.00"]),
        ("20,stand hit,,18,,10", ["decision-mismatch"]),
        ("45,,,18,,10", ["unreadable-row"]),
        ("20,,,28,,10", ["unreadable-row"]),
        (",,,18,,10", ["unreadable-row"]),
        ("20,,5,BJ,,-10", ["total-mismatch"]),
        # The player's bare 21.
        ("21,,,20,,10", []),
        ("21,,,20,,15", []),
        ("21,,,20,,14", ["blackjack-payout -1.00"]),
        ("21,,,20,,11", ["wrong-amount 1.00"]),
        ("21,hit,,20,,15", ["false-blackjack 5.00"]),
        ("21,stand,,20,,10", ["blackjack-payout -5.00"]),
        ("21,,,20,blackjack,10", ["blackjack-payout -5.00"]),
        # The dealer's bare 21.
        ("21,hit,,21,,0", []),
        ("21,hit,A,21,,-10", []),
        ("21,hit,5,21,,-10", ["standoff-taken -10.00"]),
        ("BJ,,10,21,,0", []),
        ("BJ,,3,21,,0", ["blackjack-payout -15.00"]),
        ("21,hit,10,21,lose,0", ["false-standoff 10.00"]),
    ],
)
def test_one_hand(check, row, expected):
    report = check(f"{TOTALS}\n1,1,10,{row}", payout="net")
    assert found(report) == [f"2 {each}" for each in expected]


def test_one_reading_of_the_dealers_21_holds_for_the_whole_round(check):
    log = f"{TOTALS}\n1,1,10,21,hit,A,21,,0\n1,2,50,21,hit,A,21,,-50"
    assert found(check(log)) == ["2 false-standoff 10.00"]


def test_a_dealer_who_peeks_and_lets_play_go_on_has_no_blackjack(check):
    log = f"{TOTALS}\n1,1,10,21,hit,A,21,,-10"
    assert found(check(log, "american-s17")) == ["2 standoff-taken -10.00"]


def test_a_bare_21_may_be_three_sevens(check):
    log = f"{TOTALS}\n1,1,10,21,hit,,20,,25"
    assert found(check(log, {"three_sevens": "on-top"})) == []
    assert found(check(log)) == ["2 wrong-amount 15.00"]


def test_a_double_that_totals_cannot_show_is_no_error(check):
    log = "round,bet,player_total,dealer_total,payout\n1,10,20,18,20"
    assert found(check(log)) == ["2 unrecorded-decision"]


def test_what_needs_the_cards_is_not_checked(check):
    log = f"shoe,{TOTALS}\n1,1,1,10,19,hit,,18,,10"
    report = check(log)
    assert "draw on a standing total" in not_checked(report, "cards")
    assert "not held against cards" in not_checked(report, "decisions")
    for name in ("decisions", "shoe"):
        with pytest.raises(auditor.AuditError, match=f"--require {name}"):
            check(log, require=name)


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ("10 9,19,10 8,18", []),
        ("A 8,9,10 8,", []),
        ("10 9,20,10 8,18", ["total-mismatch"]),
        ("10 9,BJ,10 8,18", ["total-mismatch"]),
        ("10 9,19,10 8,17", ["total-mismatch"]),
        ("10 9 = 19,,10 8 (18),", []),
        ("10 9=20,,10 8,", ["total-mismatch"]),
        (",19,,18", []),
    ],
)
def test_a_total_beside_the_cards(check, cells, codes):
    header = "round,bet,payout,player_cards,player_total,dealer_cards,dealer_total"
    assert list(check(f"{header}\n1,10,10,{cells}").findings["code"]) == codes


def test_the_dealers_cards_on_one_row_and_his_total_on_all(check):
    log = f"{HEADER},dealer_total\n1,1,10,10 9,,10 8,10,18\n1,2,10,10 8,,,0,18"
    assert found(check(log)) == []


def test_bj_on_one_row_agrees_with_its_cards_on_another(check):
    log = f"{HEADER}\n1,1,10,BJ,,BJ,0\n1,2,10,10 8,,A K,-10\n1,3,10,10 8,,A,-10"
    assert found(check(log)) == []


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("6 4,cash-out,5,7.40,", []),
        ("6 4,,5,-20,EarlyCashOut", []),
        ("6 4 5,hit,5 8,20,cashed out", []),
        ("6 4,Cash Out,5 8,3,lose", []),
        ("6 4,cash-out,5 8,21,", ["2 wrong-amount 1.00"]),
        ("6 4,cash-out,5 8,-25,", ["2 wrong-amount -5.00"]),
        ("A K,cash-out,A,30,", []),
        ("A K,cash-out,A,31,", ["2 wrong-amount 1.00"]),
    ],
)
def test_a_cash_out_is_unverified_and_judged_by_its_bounds_alone(check, row, expected):
    report = check(f"{HEADER},result\n1,1,20,{row}", {"must_hit_below_12": True, "cash_out": True})
    assert (found(report), report.summary.unverified_hands) == (expected, 1)
    assert not_checked(report, "cash-out").startswith("1 hand ")


def test_a_busted_hand_has_nothing_to_sell(check):
    log = f"{HEADER},result\n1,1,20,10 6 9,hit,5,5,cash-out"
    assert found(check(log, {"cash_out": True})) == ["2 loser-paid 25.00"]


def test_a_cash_out_is_illegal_where_the_table_offers_none(check):
    rows = "\n".join(f"{n},1,20,10 6,cash-out,K,-9" for n in range(1, 7))
    report = check(f"{HEADER}\n{rows}")
    assert found(report) == [f"{line} illegal-decision" for line in range(2, 8)]
    assert "cash_out = true" in str(report.to_dict()["rule_hints"])


def test_replay_shows_a_round_of_totals(run, write):
    ran = run(
        "replay", write(f"{TOTALS}\n1,1,10,BJ,,9,20,,10"), "--round", "1", "--report", "r.html"
    )
    assert ran.code == 1
    assert "(20)" in ran.out
    assert "stake 10.00, paid 10.00, due 15.00" in ran.out
