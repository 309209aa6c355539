"""Stakes that must agree with each other, and correct play that looks as if they did not."""

import csv
from pathlib import Path

import pytest

from tests.helpers import CASES, found, not_checked
from tests.logs.test_events import log as event_log

HEADER = "round,seat,hand,player,bet,player_cards,decisions,dealer_cards,payout"
SPLIT = "card 1 8; card dealer 9; card 1 8; decision 1 split; {}card 1 K; card 1 K 2; card dealer 8"
TWENTY = "card 1 K; card dealer 9; card 1 K; card dealer 8"


def codes(report):
    return [each.split()[1] for each in found(report)]


def split(first, second, seat="1", player="P", more="", ends=("", "")):
    rows = [
        f"1,{seat},{hand},{player},{bet},8 K,split,9 8,{bet}{end}"
        for hand, bet, end in zip((1, 2), (first, second), ends, strict=True)
    ]
    return "\n".join([HEADER + more, *rows])


@pytest.mark.parametrize("seat", ["1", ""])
@pytest.mark.parametrize("player", ["P", ""])
@pytest.mark.parametrize(("second", "due"), [(10, 0), (50, 1), (0, 1)])
def test_both_hands_of_a_split_hold_the_same_bet(check, seat, player, second, due):
    assert codes(check(split(10, second, seat, player))) == ["illegal-decision"] * due


def test_a_player_who_is_named_on_one_hand_only_holds_the_same_bet_on_the_other(check):
    log = f"{HEADER}\n1,1,1,P,10,8 K,split,9 8,10\n1,1,2,,50,8 Q,split,9 8,50"
    assert found(check(log)) == ["2 illegal-decision"]


def test_one_who_bets_behind_may_stay_on_one_hand(check):
    assert found(check(split(10, 10) + "\n1,1,1,Q,50,8 K,split,9 8,50")) == []


@pytest.mark.parametrize(("ends", "due"), [((",5,-5", ",5,-5"), 1), ((",5,-5", ",,"), 0)])
def test_a_side_bet_stands_on_one_hand_of_a_split(check, ends, due):
    log = split(10, 10, more=",side_bust,side_bust_payout", ends=ends)
    assert codes(check(log)) == ["illegal-decision"] * due


@pytest.mark.parametrize(("stake", "due"), [("5", 1), ("2.50", 0)])
def test_a_seat_is_insured_once(check, stake, due):
    log = split(10, 10, more=",insurance,insurance_payout", ends=[f",{stake},-{stake}"] * 2)
    assert codes(check(log.replace("9 8", "A 6"))) == ["illegal-decision"] * due


@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        (("bet 1 10", SPLIT.format("bet 1 10 2; "), "payout 1 10; payout 1 10 2"), True),
        (("bet 1 10", SPLIT.format("bet 1 50 2; "), "payout 1 10; payout 1 10 2"), False),
        (("bet 1 10", SPLIT.format("bet 1 50 2; "), "payout 1 10; payout 1 50 2"), False),
        (("bet 1 10; bet 1 10 3", SPLIT.format(""), "payout 1 10; payout 1 10 2"), False),
        (("bet 1 10; bet 2 10", TWENTY, "payout 1 10"), False),
        (("bet 1 10; bet 1 10; bet 1 10", TWENTY, "payout 1 10; payout 1 10; payout 1 10"), True),
    ],
)
def test_every_bet_of_an_event_log_is_accounted_for(check, steps, passes):
    assert check(event_log(*steps)).passed == passes


def test_a_side_bet_whose_pair_the_log_cannot_show_is_not_checked(check):
    log = f"""{HEADER},side_perfect_pairs,side_perfect_pairs_payout
1,,,P,10,8S KH,split,9D 8C,10,5,125"""
    report = check(log)
    assert found(report) == []
    assert "Bets not checked: 1" in not_checked(report, "side-bets")


@pytest.mark.parametrize(("rounding", "noted"), [("exact", True), ("down", False)])
def test_a_chip_that_has_no_effect_gets_a_note(check, rounding, noted):
    notes = check(split(10, 10), {"chip": "0.50", "rounding": rounding}).to_dict()["notes"]
    assert any("chip" in note for note in notes) == noted


@pytest.mark.parametrize(
    ("currency", "bet", "paid", "right"),
    [
        ("JPY", "5", "7", True),
        ("JPY", "5", "8", True),
        ("JPY", "5", "6", False),
        ("EUR", "5", "7", False),
        ("KWD", "0.005", "0.007", True),
        ("KWD", "0.005", "0.01", False),
        ("ETH", "0.00000005", "0.00000007", True),
        ("ETH", "0.01", "0.02", False),
        ("chips", "0.01", "0.02", True),
        ("", "0.01", "0.01", True),
    ],
)
def test_half_of_a_currencys_smallest_unit_may_go_either_way(check, currency, bet, paid, right):
    log = f"currency,{HEADER}\n{currency},1,1,,P,{bet},A K,,9 8,{paid}"
    assert codes(check(log, decimal="point")) == ["blackjack-payout"] * (not right)


def test_an_accounts_id_does_not_depend_on_the_order_of_rows(check, write):
    header, *rows = (CASES / "faults" / "row-order.csv").read_text().splitlines()
    rules = CASES / "faults" / "row-order.toml"
    logs = ["\n".join([header, *each]) for each in (rows, rows[::-1])]
    assert len({tuple(check(log, rules).findings["id"]) for log in logs}) == 1
    # These are the ids that version 1.0.0 gave the finding in the two orders.
    for released in ("F83c8fbc21a218f2c", "F8b9af6e3a425d061"):
        notes = write(f"id,status,reason,reviewer\n{released},accepted,seen,AM", "notes.csv")
        report = check(logs[0], rules, reviewed=notes)
        assert (report.passed, report.to_dict()["unmatched_reviews"]) == (True, [])


def test_such_a_note_is_carried_into_a_replaced_report(check):
    log, rules = (CASES / "faults" / f"row-order.{end}" for end in ("csv", "toml"))
    for released in ("F83c8fbc21a218f2c", "F8b9af6e3a425d061"):
        notes = Path(f"{released}.csv")
        check(log.read_text(), rules).write(notes)
        (row,) = csv.DictReader(notes.read_text("utf-8-sig").splitlines())
        row |= {"id": released, "status": "accepted", "reason": "seen", "reviewer": "AM"}
        with notes.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([row, row.values()])
        check(log.read_text(), rules, reviewed=notes).write(notes)
        (row,) = csv.DictReader(notes.read_text("utf-8-sig").splitlines())
        assert (row["code"] != "", row["reason"]) == (True, "seen")


def test_a_resplit_with_no_seat_and_no_name_is_known_by_its_hand_numbers(check):
    log = split(10, 10, "", "") + "\n1,,3,,500,8 Q,split,9 8,500"
    assert codes(check(log)) == ["illegal-decision"]
