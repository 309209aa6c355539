"""Another export of a simulated night counts once, and the run's report shows the book's cases."""

import json
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from tests.book.nights import BOOK, JUNE, Night, assert_seals, bj_audit, note, read_book, succeed
from tests.helpers import HEADER
from tests.simulator import write_csv
from tests.simulator.exports import with_totals

pytestmark = pytest.mark.slow

NIGHT = Night(4, hands=70)
ROWS = NIGHT.rows
TABLE = ROWS[0]["table"]
ROUNDS = list(dict.fromkeys(row["round"] for row in ROWS if row["table"] == TABLE))
FAULT = NIGHT.plain_fault
WRONG = NIGHT.row_of(FAULT)


def record(rows, name="copy.csv"):
    """Record some rows, and return the report."""
    return json.loads(bj_audit("check", write_csv(rows, name), *BOOK, "--format", "json").out)


def is_in(row, round):
    return (row["table"], row["round"]) == (TABLE, round)


def later(row, minutes):
    return row | {"time": str(datetime.fromisoformat(row["time"]) + timedelta(minutes=minutes))}


def edited(rows=ROWS, **cells):
    """Return the night with other cells in the row of a planted fault."""
    return [new | cells if old is WRONG else new for old, new in zip(ROWS, rows, strict=True)]


def ids(findings):
    return Counter(each["id"] for each in findings)


def assert_counts_once(report, changed):
    book = read_book()
    others = [case for case in book.cases if case["code"] != "log-changed"]
    assert len(book.cases) - len(others) == changed
    assert book._replace(cases=others).holds_just([NIGHT])
    assert ids(report["findings"]) == ids(book.cases)


FAITHFUL = {
    "totals for cards": with_totals(ROWS, name_blackjacks=True),
    "tables in small letters": [row | {"table": row["table"].lower()} for row in ROWS],
    "tables in German": [row | {"table": f"Tisch {row['table'][-1]}"} for row in ROWS],
    "an hour later": [later(row, 60) for row in ROWS],
    "one round ten minutes later": [later(r, 10) if is_in(r, ROUNDS[2]) else r for r in ROWS],
    "other numbers": [row | {"round": str(int(row["round"]) + 700)} for row in ROWS],
    "a payout left out": edited(payout=""),
}


@pytest.mark.parametrize("kind", FAITHFUL)
def test_a_faithful_copy_counts_once(kind):
    record(ROWS, "night.csv")
    assert_counts_once(record(FAITHFUL[kind]), changed=0)


def renumbered(row):
    is_behind = row["table"] == TABLE and int(row["round"]) > int(QUIET)
    return row | {"round": str(int(row["round"]) - 1)} if is_behind else row


QUIET = next(r for r in ROUNDS[1:] if all(f.key[2:4] != (TABLE, r) for f in NIGHT.faults))
HIDING = NIGHT.rows_hiding(FAULT)
EDITS = {
    "another wrong sum": edited(payout=str(Decimal(WRONG["payout"]) + 1)),
    "a player renamed and paid": edited(HIDING, player="Somebody"),
    "a seat changed": edited(seat="9"),
    "a bet given to another player": edited(player="Somebody"),
    "a round deleted and the rest renumbered": [renumbered(r) for r in ROWS if not is_in(r, QUIET)],
    "a sum changed and all an hour later": [later(row, 60) for row in HIDING],
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_is_told_and_nothing_counts_twice(kind):
    record(ROWS, "night.csv")
    assert_counts_once(record(EDITS[kind]), changed=1)


def test_copies_under_other_names_count_once_in_one_run_and_in_the_seal():
    logs = [write_csv(ROWS, "a.csv"), write_csv(FAITHFUL["tables in German"], "b.csv")]
    report = json.loads(succeed("check", *logs, *BOOK, "--format", "json", code=1))
    assert_counts_once(report, changed=0)
    assert_counts_once(record(FAITHFUL["an hour later"]), changed=0)
    assert_seals(JUNE)


def test_the_same_cards_count_once_under_any_name_of_their_table():
    record(ROWS, "night.csv")
    rows = [row | {"table": "Salon"} for row in ROWS if row["table"] == TABLE]
    assert any("count once" in remark for remark in record(rows)["notes"])
    assert read_book().holds_just([NIGHT])


def test_two_tables_with_no_name_are_no_copies_of_each_other():
    for table in dict.fromkeys(row["table"] for row in ROWS):
        rows = [row | {"table": ""} for row in ROWS if row["table"] == table]
        report = record(rows, f"{table}.csv")
        assert len(report["findings"]) == sum(fault.key[2] == table for fault in NIGHT.faults)
    assert not any("count once" in remark for remark in report["notes"])
    assert read_book().report["hands"] == len(ROWS)


def test_exports_of_other_seats_are_no_change():
    for parity in (0, 1):
        record([row for row in ROWS if int(row["seat"]) % 2 == parity], f"{parity}.csv")
    book = read_book()
    assert book._replace(cases=[c for c in book.cases if c["status"] == "open"]).holds_just([NIGHT])


def test_totals_and_cards_count_once_without_a_book_too():
    logs = write_csv(ROWS, "a.csv"), write_csv(FAITHFUL["totals for cards"], "b.csv")
    report = json.loads(succeed("check", *logs, "--format", "json", code=1))
    assert (report["summary"]["hands"], report["summary"]["errors"]) == (
        len(ROWS),
        len(NIGHT.faults),
    )


def test_a_part_repayment_stands_beside_its_finding():
    record(ROWS, "night.csv")
    case, part = read_book().case(FAULT), Decimal("0.25")
    succeed(*note(case, "First instalment", "--status", "corrected", "--amount", part))
    (shown,) = (each for each in record(ROWS)["findings"] if each["id"] == case["id"])
    assert f"0.25 has been put right, and {FAULT.sum - part:.2f} is open" in shown["message"]
    assert (shown["status"], shown["reason"]) == (None, "First instalment")


EVENTS = Night(5, hands=24, tables=1, plain_doubles=True)


def cut_in_a_round(event):
    """Return the night's events before and after a cut that follows an event of the third round."""
    events = EVENTS.shift.events
    third = list(dict.fromkeys(each["round"] for each in events))[2]
    found = [
        at for at, each in enumerate(events) if (each["round"], each["event"]) == (third, event)
    ]
    cut = found[len(found) // 2] + 1
    return events[:cut], events[cut:]


@pytest.mark.parametrize("piece", [0, 1], ids=["ends in a round", "starts in a round"])
@pytest.mark.parametrize("whole_first", [True, False])
def test_a_piece_of_a_round_of_events_gives_way_to_the_whole(piece, whole_first):
    logs = {"piece.csv": cut_in_a_round("card")[piece], "whole.csv": EVENTS.shift.events}
    for name in sorted(logs, reverse=whole_first):
        record(logs[name], name)
    book = read_book()
    standing = [case for case in book.cases if case["status"] != "superseded"]
    assert book._replace(cases=standing).holds_just([EVENTS])


def test_a_payout_that_is_taken_out_of_a_log_of_events_hides_nothing():
    events = EVENTS.shift.events
    record(events, "night.csv")
    cut = len(cut_in_a_round("card")[0])
    last = max(at for at, each in enumerate(events) if each["round"] == events[cut]["round"])
    record(events[:last] + events[last + 1 :])
    assert read_book().holds_just([EVENTS])


SHIFTS = {
    "early.csv": ("14:00", "20,A K,,9 8,30", "20,K 9,stand,T 8,20"),
    "late.csv": ("22:00", "50,A Q,,7 K,50", "50,K 8,stand,T 9,50"),
}


@pytest.mark.parametrize(
    "arrivals",
    [
        [("early.csv", False), ("late.csv", False)],
        [("early.csv", True), ("late.csv", True), ("early.csv", False)],
    ],
    ids=["dates only", "a copy with dates only"],
)
def test_a_short_second_shift_with_the_same_numbers_is_no_edit(write, arrivals):
    for name, with_clock in arrivals:
        clock, *bets = SHIFTS[name]
        time = f"2025-06-01 {clock if with_clock else ''}".strip()
        rows = [f"{time},BJ1,{round},1,{bet}" for round, bet in enumerate(bets, 1)]
        bj_audit("check", write("\n".join([f"time,table,{HEADER}", *rows]), name), *BOOK)
    book = read_book()
    found = [(case["status"], case["difference"]) for case in book.cases]
    assert (found, book.report["hands"]) == ([("open", "-25.00"), ("open", "100.00")], 4)


def test_a_log_that_is_rewritten_in_every_round_is_a_change(write):
    """With no card in common they are other rounds, and the stored ones are missing."""
    for bet in ("10,K 9,stand,T 8,10", "10,K 7,stand,9 K,-10"):
        rows = [f"2025-06-01 21:0{round},BJ1,{round},1,{bet}" for round in range(6)]
        bj_audit("check", write("\n".join([f"time,table,{HEADER}", *rows])), *BOOK)
    book = read_book()
    assert ([case["code"] for case in book.cases], book.report["hands"]) == (["log-changed"], 12)


def test_events_that_lack_their_bets_are_not_explained_away_by_a_hand_log(write, run):
    hands = write(f"time,table,{HEADER}\n2025-06-01 21:00,BJ1,1,1,20,KS 9H,stand,9C 8D,20", "a.csv")
    events = "card,1,2S card,dealer,TC card,1,3H decision,1,stand card,dealer,TD payout,1,2000"
    rows = [f"2025-06-01 21:00,BJ1,1,{event}" for event in events.split()]
    other = write("\n".join(["time,table,round,event,seat,value", *rows]), "b.csv")
    ran = run("check", hands, other, "--payout", "net")
    assert (ran.code, "incomplete-round" in ran.out) == (1, True)
