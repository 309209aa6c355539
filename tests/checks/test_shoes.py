import re

import pytest

import auditor
from tests.helpers import found, not_checked
from tests.simulator import simulate, write_csv

HEADER = "time,shoe,round,seat,bet,player_cards,dealer_cards,payout"
ONE_DECK = {"decks": 1}


def log(*rows):
    return "\n".join([HEADER, *rows])


def test_one_finding_names_each_card_and_a_shared_hand_counts_once(check):
    rows = [
        "21:00,1,1,1,10,KS 9H,QS 8D,10",
        "21:00,1,1,1,20,KS 9H,QS 8D,20",
        "21:00,1,1,2,10,KH KD,QS 8D,10",
    ]
    assert found(check(log(*rows), ONE_DECK, require="shoe")) == []
    again = log(*rows, "21:01,1,2,1,10,KS 9H,JS 8C,10")
    (finding,) = check(again, ONE_DECK).to_dict()["findings"]
    assert (finding["code"], finding["line"], finding["shoe"]) == ("shoe-overflow", 2, "1")
    assert finding["message"].endswith("9H 2 times, of 1; KS 2 times, of 1.")
    assert found(check(again, {"decks": 2})) == []
    assert found(check(again.replace("21:01", "21:36"), ONE_DECK)) == ["2 shoe-overflow"]
    assert found(check(again, ONE_DECK | {"continuous_shuffler": True})) == []


@pytest.mark.parametrize(("hands", "due"), [(8, []), (9, ["2 shoe-overflow"])])
def test_without_suits_the_ten_values_are_counted_together(check, hands, due):
    rows = (f",1,1,{seat},10,K K,9 9,10" for seat in range(hands))
    assert found(check(log(*rows), ONE_DECK)) == due


def test_a_burnt_card_counts(check):
    events = [
        "burn,,KS",
        "bet,1,10",
        "card,1,KS",
        "card,dealer,9D",
        "card,1,QS",
        "card,dealer,9H",
        "payout,1,10",
    ]
    text = "\n".join(["shoe,round,event,seat,value", *(f"1,1,{event}" for event in events)])
    assert found(check(text, ONE_DECK)) == ["2 shoe-overflow"]


@pytest.mark.parametrize(
    ("change", "dropped"),
    [
        (lambda row: row | {"shoe": str(int(row["shoe"]) % 3)}, None),
        (lambda row: row | {"shoe": str(int(row["shoe"]) % 3)}, "time"),
        (
            lambda row: {
                k: re.sub("[TJQK]", "10", v) if "cards" in k else v for k, v in row.items()
            },
            None,
        ),
    ],
    ids=["restarting numbers", "restarting numbers and no time", "tens by value"],
)
def test_no_false_alarm(change, dropped):
    rows = list(map(change, simulate(5_000, seed=41).rows))
    columns = [column for column in rows[0] if column != dropped]
    assert found(auditor.check(write_csv(rows, "log.csv", columns=columns), require="shoe")) == []


def test_eight_decks_where_six_should_be():
    rows = simulate(3_000, seed=42, rules={"decks": 8}, tables=1).rows
    report = auditor.check(write_csv(rows, "log.csv")).to_dict()
    assert len({finding["shoe"] for finding in report["findings"]}) == len(report["findings"]) > 8
    assert [hint["setting"] for hint in report["rule_hints"]] == [{"decks": 8}]


def test_a_shoe_that_began_before_the_first_gaming_day_still_overflows(check):
    rows = ["2026-03-15 05:59,1,1,1,10,KS 9H,QS 8D,10", "2026-03-15 06:01,1,2,1,10,KS 9C,JS 8C,10"]
    assert found(check(log(*rows), ONE_DECK, first_day="2026-03-15")) == ["3 shoe-overflow"]


def test_a_void_hand_does_not_hide_the_dealers_cards(check, write):
    header = "shoe,round,seat,bet,player_cards,dealer_cards,payout,result"
    rows = ["1,1,1,10,KH 9S,AS 7D,10,win", "1,2,1,10,KH 9D,AS 7C,10,win"]
    text = "\n".join([header, *rows, "1,2,2,10,5H 5D,AS 7C,0,void"])
    findings = check(text, ONE_DECK).to_dict()["findings"]
    (message,) = (each["message"] for each in findings if each["code"] == "shoe-overflow")
    assert message.endswith("AS 2 times, of 1; KH 2 times, of 1.")
    # Version 1.0.0 missed the second ace, and gave the finding this id.
    notes = write("id,status,reason,reviewer\nF65b72fe3be1a42fc,accepted,seen,AM", "notes.csv")
    report = check(text, ONE_DECK, reviewed=notes)
    assert (report.passed, report.to_dict()["unmatched_reviews"]) == (True, [])


@pytest.mark.parametrize(
    "later",
    [
        ["2026-03-14 21:01,2,3,1,10,2S 3H,QC 8H,-10", "2026-03-14 21:02,1,4,1,10,KS 9H,JS 8C,10"],
        ["2026-03-14 21:01,1,1,1,10,KS 9H,JS 8C,10"],
        ["2026-03-15 09:01,1,3,1,10,KS 9H,JS 8C,10"],
    ],
    ids=["another shoe between", "the numbering starts again", "twelve hours later"],
)
def test_a_shoes_number_comes_again(check, later):
    assert found(check(log("2026-03-14 21:00,1,2,1,10,KS 9H,QS 8D,10", *later), ONE_DECK)) == []


def test_a_column_that_calls_every_shoe_alike_is_not_used():
    rows = [row | {"shoe": "1"} for row in simulate(1_000, seed=43).rows]
    report = auditor.check(write_csv(rows, "log.csv"))
    assert (found(report), "tells no shoes apart" in not_checked(report, "shoe")) == ([], True)
