"""A repayment follows its bet into any other reading, and no finding outlives its reason."""

import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from tests.book.nights import (
    BOOK,
    JUNE,
    assert_seals,
    bj_audit,
    note,
    read_book,
    report_of,
    succeed,
)
from tests.book.test_recording import (
    FAIR,
    FOUND,
    HEAD,
    LAST,
    NIGHT,
    SHORT_BLACKJACK,
    UNDATED,
    UNDATED_HEAD,
    UNDERDRAW,
    record,
    state,
)

pytestmark = pytest.mark.slow

AGAIN = ("--supersede", "Corrected")
MAY = ("--from", "2025-05-01", "--to", "2025-05-31")
SHORT_BY = Decimal(5)  # A blackjack on 10 is due 15, and was paid 10.


def standing(code):
    return [c for c in read_book().cases if c["code"] == code and c["status"] != "superseded"]


def repay(*flags):
    (case,) = standing("blackjack-payout")
    succeed(*note(case, "Paid at the cage", "--status", "corrected", "--day", case["day"], *flags))


def underpaid(period):
    """Return what a period's report says was found, is open, and was put right."""
    sums = [money["underpaid"] for money in report_of(period)["money"]]
    return [sum(Decimal(each[key]) for each in sums) for key in ("found", "open", "corrected")]


READINGS = {
    "another day": (UNDATED_HEAD, UNDATED, ("--day", "2025-05-20"), ("--day", "2025-06-06")),
    "another start of the day": (HEAD, NIGHT, ("--day-starts", "22"), ()),
    "a mapping with the table": (
        HEAD.replace("table", "Ort X"),
        NIGHT,
        (),
        ("--mapping", "m.toml"),
    ),
}


@pytest.mark.parametrize("kind", READINGS)
def test_a_repayment_follows_its_bet_and_counts_in_one_month(kind):
    head, rows, before, after = READINGS[kind]
    Path("m.toml").write_text('[columns]\ntable = "Ort X"')
    record("night.csv", *rows, head=head, flags=before)
    repay()
    record("night.csv", *rows, head=head, flags=[*after, *AGAIN])
    (case,) = standing("blackjack-payout")
    assert (case["status"], len(case["notes"])) == ("corrected", 1)
    assert underpaid(JUNE) == [SHORT_BY, 0, SHORT_BY]
    assert underpaid(MAY) == [0, 0, 0]
    assert_seals(JUNE)
    if before:
        assert_seals(MAY)


def test_a_part_repayment_follows_through_several_readings_and_back():
    Path("two.toml").write_text('blackjack_pays = "2:1"')
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    record("night.csv", *UNDATED, head=UNDATED_HEAD, flags=["--day", "2025-06-01"])
    repay("--amount", "2")
    for day, rules, found in (
        ("2025-04-10", ("--rules", "even.toml"), 2),  # Only the repayment is left in the report.
        ("2025-06-20", ("--rules", "two.toml"), 10),
        ("2025-06-01", (), 5),
    ):
        record("night.csv", *UNDATED, head=UNDATED_HEAD, flags=["--day", day, *rules, *AGAIN])
        assert underpaid(JUNE) == [found, found - 2, 2]
    assert_seals(JUNE)
    with closing(sqlite3.connect("book/casebook.sqlite")) as database:
        query = "SELECT run, superseded_by FROM findings WHERE day = ? AND code = ? ORDER BY run"
        assert database.execute(query, ("2025-06-01", FOUND[0])).fetchall() == [(1, 2), (4, None)]


def test_a_repayment_does_not_count_for_the_same_file_on_a_second_night():
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    first = ["--day", "2025-06-05"]
    record("night.csv", *UNDATED, head=UNDATED_HEAD, flags=first)
    repay()
    record("night.csv", *UNDATED, head=UNDATED_HEAD, flags=[*first, "--rules", "even.toml", *AGAIN])
    record("night.csv", *UNDATED, head=UNDATED_HEAD, flags=["--day", "2025-06-06"])
    assert [case["status"] for case in standing("blackjack-payout")] == ["open"]


def test_a_gap_moves_with_its_log():
    rows = UNDATED[0], UNDATED[3]
    record("night.csv", *rows, head=UNDATED_HEAD, flags=["--day", "2025-06-05", "--check-gaps"])
    record("night.csv", *rows, head=UNDATED_HEAD, flags=["--day", "2025-06-09", *AGAIN])
    assert [case["day"] for case in standing("round-gap")] == ["2025-06-09"]
    assert_seals(JUNE)


def test_a_gap_is_withdrawn_once_it_is_filled_at_its_own_time():
    record("night.csv", SHORT_BLACKJACK, LAST, flags=["--check-gaps"])
    record(
        "later.csv",
        *(
            row.replace(" 21:", " 23:")
            for row in (FAIR.replace("K 9", "Q K"), UNDERDRAW.replace("K 6", "K 7"))
        ),
    )
    record("second.csv", FAIR)
    assert len(standing("round-gap")) == 1
    record("third.csv", UNDERDRAW)
    record("night.csv", SHORT_BLACKJACK, LAST, flags=["--check-gaps"])
    assert standing("round-gap") == []
    assert_seals(JUNE)


def test_a_gap_on_a_known_file_does_not_spoil_the_seal_of_its_period():
    record("night.csv", SHORT_BLACKJACK, LAST)
    record("night.csv", SHORT_BLACKJACK, LAST, flags=["--check-gaps"])
    next_night = FAIR.replace("06-01", "06-02")
    record("both.csv", LAST, next_night)
    record("next.csv", next_night, UNDERDRAW.replace("06-01", "06-02"))
    assert_seals(("--from", "2025-06-01", "--to", "2025-06-01"))


@pytest.mark.parametrize("moved", ["first.csv", "second.csv"])
def test_a_log_is_no_longer_changed_once_it_or_the_other_has_its_right_day(moved):
    logs = {"first.csv": UNDATED, "second.csv": [UNDATED[0][:-2] + "15", *UNDATED[1:]]}
    for name, rows in logs.items():
        record(name, *rows, head=UNDATED_HEAD, flags=["--day", "2025-06-05"])
    assert state() == (4, [*FOUND, "log-changed"])
    record(moved, *logs[moved], head=UNDATED_HEAD, flags=["--day", "2025-06-06", *AGAIN])
    assert state() == (8, [*FOUND, "dealer-underdraw"])
    assert_seals(JUNE)


@pytest.mark.parametrize("lost", ["0\n", "8,-10\n"])
def test_a_download_that_was_cut_off_gives_way_to_the_whole_file(lost):
    whole = "\n".join([HEAD, *NIGHT, ""])
    Path("cut.csv").write_text(whole.removesuffix(lost), newline="")
    Path("whole.csv").write_text(whole, newline="")
    succeed("check", "cut.csv", *BOOK, code=1)
    repay()
    assert "--supersede" in bj_audit("check", "whole.csv", *BOOK).out
    # A row that is cut short gives way by itself, but a sum that is cut short is another sum.
    assert state() == (4, [*FOUND, "log-changed", "wrong-amount"] if lost == "0\n" else FOUND)
    succeed("check", "whole.csv", *BOOK, *AGAIN, code=1)
    assert state() == (4, FOUND)
    assert underpaid(JUNE) == [SHORT_BY, 0, SHORT_BY]
    assert_seals(JUNE)


def test_a_run_that_changes_nothing_leaves_the_book_as_it_is():
    record("night.csv", *NIGHT)
    before = Path("book/casebook.sqlite").read_bytes()
    for flags in ([], ["--check-gaps"], AGAIN):
        record("night.csv", *NIGHT, flags=flags)
    assert Path("book/casebook.sqlite").read_bytes() == before


def supersede_stored(*flags, period=JUNE):
    return bj_audit("check", *BOOK, *period, *AGAIN, *flags)


def test_stored_days_are_judged_under_other_rules_without_their_logs():
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    record("night.csv", *NIGHT)
    Path("night.csv").unlink()
    supersede_stored("--rules", "even.toml")
    assert not standing("blackjack-payout")
    supersede_stored()
    assert underpaid(JUNE) == [SHORT_BY, SHORT_BY, 0]
    assert_seals(JUNE)


def test_stored_days_keep_their_hour_until_one_is_named_even_the_usual_one():
    both_months = (*MAY[:2], *JUNE[2:])
    record("night.csv", *NIGHT, flags=("--day-starts", "22"))
    supersede_stored(period=both_months)
    assert [case["day"] for case in standing("blackjack-payout")] == ["2025-05-31"]
    supersede_stored("--day-starts", "6", period=both_months)
    assert [case["day"] for case in standing("blackjack-payout")] == ["2025-06-01"]
