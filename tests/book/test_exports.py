"""Longer exports, pages and corrections leave every case in view, and every seal sound."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.book.nights import BOOK, JUNE, assert_seals, bj_audit, note, read_book, succeed
from tests.book.test_recording import HEAD, UNDATED, UNDATED_HEAD, log, state
from tests.book.test_superseding import AGAIN, underpaid

pytestmark = pytest.mark.slow

FIRST = ("--from", "2025-06-01", "--to", "2025-06-01")
SUITS = "SHDC"


def rounds(first, last, short=(), table="BJ1", day="2025-06-01"):
    """Return blackjacks on 100 with cards of their own. Those in `short` are paid 50 too little."""
    return [
        f"{day} 21:{n:02},{table},{n},1,100,A{SUITS[n % 4]} K{SUITS[n // 4 % 4]},,"
        f"{2 + n % 7}D 9C,{100 if n in short else 150}"
        for n in range(first, last + 1)
    ]


def check(*arguments):
    return json.loads(bj_audit("check", *arguments, *BOOK, "--format", "json").out)


def codes(report):
    return [each["code"] for each in report["findings"]]


def test_every_cumulative_export_shows_the_case_whenever_it_is_checked():
    exports = [log(f"{last}.csv", *rounds(1, last, short=[3])) for last in (6, 12, 18)]
    for recorded in range(1, 4):
        for name in reversed(exports[:recorded]):
            assert codes(check(name)) == ["blackjack-payout"]
    assert state() == (18, ["blackjack-payout"])
    assert check(*exports)["summary"]["hands"] == 18
    assert_seals(JUNE)


def test_the_verdict_counts_the_open_cases_of_the_day_in_other_logs():
    check(log("one.csv", *rounds(1, 4, short=[2, 3])))
    said = succeed("check", log("two.csv", *rounds(5, 8)), *BOOK)
    assert "NO FINDINGS in 4 hands. 2 cases of these gaming days are open." in said


def test_a_known_log_gives_the_report_that_it_gave_when_it_was_new():
    first = check(log("night.csv", *rounds(1, 9, short=[2]), "2025-06-01 21:30,BJ1,x"))
    Path("book/rows").rename("elsewhere")  # Neither its rows nor its text are read again.
    assert check("night.csv") | {"notes": []} == first | {"notes": []}


def test_superseding_with_a_longer_file_cannot_make_its_edit_count():
    check(log("early.csv", *rounds(1, 6)))
    check(log("late.csv", *rounds(7, 12, short=[9])))
    report = check(log("edited.csv", *rounds(1, 12)), *AGAIN)
    assert [(each["code"], each["file"]) for each in report["findings"]] == [
        ("log-changed", "edited.csv"),
        ("blackjack-payout", "late.csv"),
    ]


def test_a_page_need_not_repeat_a_stored_one_that_is_given_beside_it():
    check(log("middle.csv", *rounds(6, 10)))
    assert codes(check(log("rest.csv", *rounds(1, 5), *rounds(11, 15)), "middle.csv")) == []
    check(log("other.csv", *rounds(16, 17)))
    assert state() == (17, [])
    assert_seals(JUNE)


def test_the_seal_of_a_day_that_a_log_has_left():
    check(log("night.csv", *rounds(1, 3)))
    check(
        log("undated.csv", UNDATED[1].replace("BJ1", "BJ2"), head=UNDATED_HEAD), "--day=2025-06-01"
    )
    check("undated.csv", "--day=2025-06-25", *AGAIN)
    assert_seals(FIRST)


def test_the_seal_of_a_day_does_not_rest_on_an_edit_of_another_day():
    for last, short in ((6, [2]), (12, [])):
        other = log(f"other{last}.csv", *rounds(1, 5, short, day="2025-06-20"))
        check(other, log(f"{last}.csv", *rounds(1, last, short=[3])))
    check(log("18.csv", *rounds(1, 18, short=[3])))
    assert_seals(FIRST)


def test_two_cases_that_turn_out_to_be_one_keep_the_repayment_of_either():
    for repaid in (0, 1):
        folder = Path("book")
        if folder.exists():
            folder.rename("before")
        check(log("two.csv", *rounds(3, 4, short=[3])))
        check(log("renamed.csv", *rounds(1, 10, short=[3], table="Tisch 1")))
        succeed(*note(read_book().cases[repaid], "Paid", "--status", "corrected"))
        check(log("whole.csv", *rounds(1, 10, short=[3])))
        assert underpaid(JUNE) == [50, 0, 50]


def test_a_receipt_counts_once_across_superseding():
    Path("two.toml").write_text('blackjack_pays = "2:1"')
    check(log("night.csv", *rounds(1, 1, short=[1])))
    payment = ("--status", "corrected", "--receipt", "R1", "--amount")
    succeed(*note(read_book().cases[0], "Paid", *payment, "30"))
    check(*FIRST, "--rules", "two.toml", *AGAIN)
    (successor,) = (each for each in read_book().cases if each["status"] == "open")
    succeed(*note(successor, "Paid", *payment, "35"))
    assert underpaid(JUNE) == [100, 65, 35]
    assert_seals(JUNE)


def test_a_payment_of_today_is_not_replaced_by_one_of_another_day(write):
    (case,) = check(log("night.csv", *rounds(1, 1, short=[1])))["findings"]
    succeed(*note(case, "Paid", "--status", "corrected", "--amount", "10", reviewer="R"))
    row = f"{case['id']},corrected,Paid,R,2025-06-02,10"
    succeed("check", *BOOK, "--reviewed", write(f"id,status,reason,reviewer,date,amount\n{row}"))
    assert underpaid(JUNE) == [50, 30, 20]


def test_the_bets_of_a_copy_name_the_case_that_the_book_has():
    for table in ("Tisch 1", "BJ1", "bj 1"):
        report = check(log("night.csv", *rounds(1, 6, [3], table)), "--report", "bets.parquet")
        named = pq.read_table("bets.parquet")["finding"].drop_null().to_pylist()
        assert named == [each["id"] for each in report["findings"]] == [read_book().cases[0]["id"]]


def test_a_report_that_cannot_be_made_says_that_the_log_was_recorded():
    ran = bj_audit("check", log("night.csv", *rounds(1, 2)), *BOOK, "--from", "2025-07-01")
    assert (ran.code, "1 new log" in ran.err) == (2, True)


def test_a_log_in_another_currency_than_the_book_is_refused():
    for day, currency, code in (("01", "EUR", 0), ("02", "CHF", 2), ("03", "EUR", 0)):
        head = HEAD.replace("bet", f"bet ({currency})")
        name = log("night.csv", *rounds(1, 2, day=f"2025-06-{day}"), head=head)
        succeed("check", name, *BOOK, code=code)
    assert state() == (4, [])


def test_superseding_days_keeps_the_clock_and_leaves_other_days_their_rules():
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    both = [*rounds(1, 2, short=[1, 2]), *rounds(3, 4, short=[3], day="2025-06-02")]
    check(log("both.csv", *both), "--timezone", "Asia/Tokyo")
    refused = bj_audit("check", *BOOK, *FIRST, "--rules", "even.toml", *AGAIN)
    assert (refused.code, "2025-06-02" in refused.err) == (2, True)
    Path("both.csv").unlink()
    assert codes(check(*JUNE, "--rules", "even.toml", *AGAIN)) == ["blackjack-payout"]
    log("both.csv", *both)
    report = check("both.csv", "--timezone", "Asia/Tokyo", "--rules", "even.toml")
    assert "0 new logs" in " ".join(report["notes"])
    assert_seals(JUNE)


def in_one_run(*logs):
    """Return the hands and the codes of a plain `check`, apart from the remarks on repeats."""
    report = json.loads(bj_audit("check", *logs, "--format", "json").out)
    return report["summary"]["hands"], [n for n in codes(report) if n != "duplicate-round"]


def assert_count_as(logs, hands, found):
    """Assert the result of one run over some logs, and of a book that gets them one by one."""
    assert in_one_run(*logs) == (hands, found)
    for name in logs:
        check(name)
    assert state() == (hands, found)


def quick_shoes(seconds):
    """Return two shoes of 20 wins with no shoe column. The 23rd is paid too little."""
    start = datetime(2025, 6, 1, 21)
    return [
        f"{start + timedelta(seconds=n * seconds)},BJ1,{n % 20 + 1},1,100,"
        f"K{SUITS[n % 4]} {7 + n % 3}{SUITS[n // 4 % 4]},stand,"
        f"6D KC {6 + n % 3}H,{100 - 50 * (n == 22)}"
        for n in range(40)
    ]


@pytest.mark.parametrize(("seconds", "overlap"), [(14, 0), (14, 2), (14, 5), (16, 5)])
def test_numbers_that_start_again_within_minutes_are_other_rounds(seconds, overlap):
    rows = quick_shoes(seconds)
    logs = log("a.csv", *rows[:20]), log("b.csv", *rows[20 - overlap :])
    assert_count_as(logs, 40, ["wrong-amount"])


SLOW = [
    *rounds(1, 3),
    "2025-06-01 21:04,BJ1,4,1,10,KS 9H,stand,KD 8C,10",
    "2025-06-01 21:12,BJ1,4,2,10,QS 9D,stand,KD 8C,50",
    *rounds(13, 15),
]


@pytest.mark.parametrize("order", [1, -1])
def test_an_export_that_begins_late_in_a_slow_round(order):
    logs = [log("whole.csv", *SLOW), log("tail.csv", *SLOW[4:])]
    assert_count_as(logs[::order], 8, ["wrong-amount"])


@pytest.mark.parametrize(
    ("column", "cell"),
    [("time", "#REF!"), ("round", ""), ("bet", ""), ("player_cards", "K#"), ("payout", "#REF!")],
)
def test_a_whole_export_clears_any_unreadable_cell(column, cell):
    rows = [*rounds(1, 3), *(row.replace("21:12", "21:04") for row in SLOW[3:])]
    damaged = dict(zip(HEAD.split(","), rows[4].split(","), strict=True)) | {column: cell}
    logs = log("a.csv", *rows[:4], ",".join(damaged.values()), *rows[5:]), log("b.csv", *rows)
    assert_count_as(logs, 8, ["wrong-amount"])


def test_the_table_of_bets_follows_the_copy_that_counts():
    check(log("night.csv", *rounds(1, 9, short=[3])))
    report = check(log("edited.csv", *rounds(1, 5)), "--report", "bets.parquet")
    bets = pq.read_table("bets.parquet").to_pylist()
    assert [bet["difference"] for bet in bets] == [0, 0, -50, 0, 0]
    assert bets[2]["finding"] == report["findings"][1]["id"]


def test_the_zone_is_another_reading_only_of_stamps_that_have_one():
    local, berlin = rounds(1, 5, short=[2]), ("--timezone", "Europe/Berlin")
    in_utc = [row.replace(" 21:", "T19:").replace(",BJ1", ":00Z,BJ1") for row in local]
    check(log("local.csv", *local))
    assert codes(check("local.csv", log("utc.csv", *in_utc), *berlin)) == ["blackjack-payout"]
    assert state() == (5, ["blackjack-payout"])
    assert "--supersede" in bj_audit("check", "utc.csv", *BOOK, "--timezone", "UTC").err


def test_one_edit_is_one_case_under_any_rules():
    Path("low.toml").write_text('blackjack_pays = "6:5"')
    check(log("night.csv", *rounds(1, 5, short=[3])))
    check(log("edited.csv", *rounds(1, 5)))
    check("night.csv", "--rules", "low.toml", *AGAIN)
    bj_audit("check", "edited.csv", *BOOK, "--rules", "low.toml")
    assert state()[1].count("log-changed") == 1


def test_a_row_that_was_refused_for_a_tie_is_refused_again():
    (case,) = check(log("night.csv", *rounds(1, 3, short=[2])))["findings"]
    verdicts = (f"{case['id']},{status},Why,Rita" for status in ("accepted", "log-error"))
    log("review.csv", *verdicts, head="id,status,reason,reviewer")
    for _ in range(2):
        assert "date both" in bj_audit("check", *BOOK, "--reviewed", "review.csv").err


def test_a_note_on_a_slow_round_that_version_1_1_took_for_two():
    log("review.csv", "F11c59a4941c6b24c,accepted,A gift,Rita", head="id,status,reason,reviewer")
    succeed("check", log("slow.csv", *SLOW[3:5]), "--reviewed", "review.csv")


def test_a_row_without_a_round_is_of_no_other_round_with_its_cards():
    twice = [
        f"2025-06-01 21:0{n},BJ1,{n},1,10,K Q,stand,K 9,{paid}" for n, paid in ((2, 10), (4, 0))
    ]
    whole = [*rounds(1, 1), twice[0], *rounds(3, 3), twice[1], *rounds(5, 5)]
    damaged = [row.replace("BJ1,2,", "BJ1,,") for row in whole]
    logs = log("a.csv", *damaged), log("b.csv", *whole[:2]), log("c.csv", *whole[2:])
    assert_count_as(logs, 5, ["false-standoff"])
    assert read_book().report["rounds"] == 5


def test_one_late_stamp_does_not_merge_the_rounds_of_two_shifts():
    late_row = "2025-06-01 22:30,BJ1,1,2,10,9S 9H,stand,3D 9C KC,10"
    early = [row.replace(" 21:", " 13:").replace("9C", "9C KC") for row in rounds(1, 1)]
    evening = "2025-06-01 21:00,BJ1,1,1,10,KS 7H,stand,KD QC,-10"
    assert in_one_run(log("early.csv", *early, late_row), log("late.csv", evening)) == (3, [])


def test_a_runs_workbook_and_a_casebooks_never_replace_each_other():
    night = log("night.csv", *rounds(1, 3, short=[2]))
    check(night, "--report", "run.xlsx")
    succeed("book", "cases", *BOOK, "--report", "cases.xlsx")
    assert "another name" in bj_audit("book", "report", *BOOK, *JUNE, "--report", "run.xlsx").err
    assert "another name" in bj_audit("check", night, *BOOK, "--report", "cases.xlsx").err


def test_an_edit_is_told_on_each_sheet_that_is_recorded_by_itself():
    with xlsxwriter.Workbook("edited.xlsx") as book:
        for table in ("BJ1", "BJ2"):
            sheet = book.add_worksheet(table)
            for at, row in enumerate([HEAD, *rounds(1, 2, table=table)]):
                sheet.write_row(at, 0, row.split(","))
    check(log("night.csv", *rounds(1, 2), *rounds(1, 2, short=[2], table="BJ2")))
    assert codes(check("edited.xlsx", "--sheet", "BJ1")) == []
    assert "log-changed" in codes(check("edited.xlsx", "--sheet", "BJ2"))
