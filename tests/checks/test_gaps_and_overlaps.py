import itertools
import re
from pathlib import Path

import pytest

import auditor
from tests.helpers import HEADER, assert_finds_exactly, found
from tests.simulator import MONEY_FAULTS, simulate, write_csv

HAND = "1,10,K K,,K 8,10"


@pytest.mark.parametrize(
    ("rounds", "due"),
    [
        (["21:00,A,1,1", "21:01,A,1,2", "21:02,B,1,7"], []),
        (["21:00,A,1,1", "21:01,A,1,4"], ["3 round-gap"]),
        ([",A,1,R09", ",A,1,R11"], ["3 round-gap"]),
        (["21:00,A,1,8", "21:01,A,1,9", "21:20,A,2,1", "21:21,A,2,2"], []),
        (["21:00,A,1,8", "21:01,A,1,9", "21:01,A,2,1", "21:02,A,2,2"], []),
        ([",A,1,1", ",A,1,2", ",A,1,3", ",A,2,1", ",A,2,3"], ["6 round-gap"]),
        (["23:59,A,1,1", "00:00,A,1,2", "00:01,A,1,3"], []),
    ],
)
def test_gaps(check, rounds, due):
    log = "\n".join([f"time,table,shoe,{HEADER}", *(f"{each},{HAND}" for each in rounds)])
    assert found(check(log, check_gaps=True)) == due
    assert found(check(log)) == []


def test_a_missing_round_is_found_in_a_shuffled_log():
    rows = [
        row
        for row in simulate(2_000, seed=51).rows
        if (row["table"], row["round"]) != ("BJ2", "77")
    ]
    report = auditor.check(write_csv(rows, "log.csv", shuffle_seed=1), check_gaps=True)
    assert report.findings[["code", "table", "round"]].values.tolist() == [
        ["round-gap", "BJ2", "78"]
    ]


def test_rounds_without_numbers_are_named_as_not_checked(check):
    report = check(f"{HEADER}\n18f9a,{HAND}", check_gaps=True).to_dict()
    assert "gaps" in [gap["check"] for gap in report["not_checked"]]


def test_a_round_in_two_files_is_reported_and_counted_once():
    shift = simulate(1_500, seed=52, tables=1, fault_rate=0.2, faults=MONEY_FAULTS)
    write_csv([row for row in shift.rows if int(row["round"]) <= 150], "a.csv")
    write_csv([row for row in shift.rows if int(row["round"]) > 100], "b.csv", shuffle_seed=1)
    repeats = auditor.check(["b.csv", "a.csv"], select="duplicate-round").findings
    assert sorted(map(int, repeats["round"])) == list(range(101, 151))
    assert set(repeats["file"]) == {"b.csv"}
    report = auditor.check(["a.csv", "b.csv"], ignore="duplicate-round")
    assert_finds_exactly(report, shift)
    assert report.summary.hands == len(shift.rows)


@pytest.mark.parametrize(
    ("copy", "due"),
    [
        (f"14.03.2026 21:04,7,1,{HAND}", ["2 duplicate-round"]),
        (f"2026-03-15 21:04:10,007,1,{HAND}", []),
        ("2026-03-14 21:04:10,007,1,1,10,K 9,,K 8,10", ["2 round-conflict"]),
        ("2026-03-14 21:04:10,007,1,1,10,K 9,,K 7,10", ["2 round-conflict"]),
        ("2026-03-14 21:07:10,007,1,1,10,K 9,,K 7,10", []),
        ("2026-03-14 21:04:10,007,1,1,10,K K,,K 8,50", ["2 round-conflict"]),
    ],
)
def test_what_makes_two_rounds_the_same(write, copy, due):
    header = f"time,table,{HEADER}"
    logs = [
        write(f"{header}\n2026-03-14 21:04:10,007,1,{HAND}", "a.csv"),
        write(f"{header}\n{copy}", "b.csv"),
    ]
    assert found(auditor.check(logs)) == due


@pytest.mark.parametrize(
    ("files", "due"),
    [
        ({"a": "14 21:01,1;14 21:02,2;14 21:04,4", "b": "14 21:03,3"}, []),
        ({"a": "14 21:01,1;14 21:02,2", "b": "14 21:05,5"}, ["2 round-gap"]),
        ({"a": "14 21:01,1;14 21:02,2", "b": "21 21:05,500"}, []),
        ({"a": "14,1;14,2;14,4;15,1;15,2;15,3;15,4"}, ["4 round-gap"]),
        ({"a": "14 21:01,1;14 21:02,2;15 21:01,1;15 21:03,3;,9"}, ["5 round-gap"]),
    ],
)
def test_gaps_are_looked_for_over_the_whole_run(write, files, due):
    for name, rounds in files.items():
        rows = (f"{'2026-03-' * each[0].isdigit()}{each},{HAND}" for each in rounds.split(";"))
        write("\n".join([f"time,{HEADER}", *rows]), f"{name}.csv")
    assert found(auditor.check(".", check_gaps=True)) == due


def test_copies_that_differ_in_a_side_bet_conflict(write):
    log = f"time,{HEADER},side_twins,side_twins_payout\n2026-03-14 21:04,1,1,10,K 9,,K 8,10,5,"
    logs = [write(log + "-5", "a.csv"), write(log + "500", "b.csv")]
    assert found(auditor.check(logs)) == ["2 round-conflict"]


@pytest.mark.parametrize("dated", list(itertools.product(["14.03.2026 ", ""], repeat=4)))
def test_a_date_on_some_rows_only_makes_no_gap(check, dated):
    rounds = zip(dated, (1, 2, 2, 3), strict=True)
    rows = (
        f"{date}21:0{round},{round},{seat},10,K 9,,K 8,10"
        for seat, (date, round) in enumerate(rounds, 1)
    )
    assert found(check("\n".join([f"time,{HEADER}", *rows]), check_gaps=True)) == []


def test_a_gap_is_found_below_a_date_that_was_typed_once(check):
    times = {1: "14.03.2026 21:01", 2: "21:02", 4: "21:04"}
    rows = (f"{time},{round},1,10,K 9,,K 8,10" for round, time in times.items())
    assert found(check("\n".join([f"time,{HEADER}", *rows]), check_gaps=True)) == ["4 round-gap"]


def test_a_round_is_drawn_alike_in_a_log_that_holds_only_its_void_hand(write):
    header = "time,table,round,seat,bet,player_cards,dealer_cards,payout,result"
    void = "2026-03-14 21:00,T,1,1,10,10 7,10 7 4,0,void"
    played = "2026-03-14 21:00,T,1,2,10,10 10,10 7 4,-10,lose"
    logs = [write(f"{header}\n{void}", "a.csv"), write(f"{header}\n{void}\n{played}", "b.csv")]
    auditor.check(logs).write("report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    drawn = re.findall(r'<tr class="dealer">.*', page)
    assert len(drawn) == 2
    assert all("surplus" in dealer and ">17<" in dealer for dealer in drawn)
