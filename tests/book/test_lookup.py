"""`replay --book` finds a round in the stored logs, and shows what was noted on it."""

from pathlib import Path

import pytest

from tests.book.nights import BOOK, assert_is_clear, bj_audit, note, read_book, succeed
from tests.helpers import HEADER

LOG = f"""time,table,player,{HEADER}
2025-06-01 23:55,BJ1,P1,7,1,20,A K,,9 8,20
2025-06-01 23:55,BJ1,P2,7,2,10,K 9,stand,9 8,10
2025-06-02 00:20,BJ1,P2,8,2,10,K 9,stand,9 8,10
"""
PAID = "Paid at the cage"


@pytest.fixture(autouse=True)
def two_nights(write):
    """Record two nights whose logs are then deleted, and repay the first night's blackjack."""
    write(LOG, "first.csv")
    write(LOG.replace("06-02", "06-03").replace("06-01", "06-02"), "second.csv")
    succeed("check", "first.csv", "second.csv", *BOOK, code=1)
    succeed(*note(read_book().cases[0], PAID, "--status", "corrected", "--receipt", "R-7"))
    for name in ("first.csv", "second.csv"):
        Path(name).unlink()


@pytest.mark.parametrize(
    "flags",
    [("--round", "7", "--day", "2025-06-01"), ("--table", "BJ1", "--at", "2025-06-01 23:58")],
)
def test_a_round_is_shown_with_its_notes(flags):
    out = succeed("replay", *BOOK, *flags, "--report", "round.html", code=1)
    for text in (" ".join(out.split()), Path("round.html").read_text("utf-8")):
        assert all(each in text for each in ("first.csv", "10.00 put right", "R-7", PAID))


def test_the_same_round_of_another_night_has_its_own_case():
    out = succeed("replay", *BOOK, "--round", "7", "--day", "2025-06-02", code=1)
    assert "10.00 outstanding" in " ".join(out.split())
    assert PAID not in out


def test_the_small_hours_are_found_on_the_gaming_day_before():
    assert "first.csv:4" in succeed("replay", *BOOK, "--at", "02.06.2025 00:19")


def test_a_round_of_several_nights_or_none_is_refused():
    ran = bj_audit("replay", *BOOK, "--round", "7")
    assert "2025-06-01 – 2025-06-02" in ran.err
    assert_is_clear(ran)
    assert_is_clear(bj_audit("replay", *BOOK, "--round", "9"))
    assert_is_clear(bj_audit("replay", "--round", "7"))


@pytest.mark.parametrize(("player", "is_his"), [("P1", True), ("P2", False)])
def test_notes_on_a_guest_reach_staff_but_not_his_page(player, is_his):
    flags = ("--round", "7", "--day", "2025-06-01", "--player", player, "--report", "guest.html")
    ran = bj_audit("replay", *BOOK, *flags)
    assert (ran.code, PAID in " ".join(ran.err.split())) == (int(is_his), is_his)
    assert "cage" not in ran.out + Path("guest.html").read_text("utf-8")


def test_the_stored_copy_counts_and_an_edited_log_still_shows_the_notes(write):
    write(LOG.replace("9 8,20", "9 8,30"), "edited.csv")
    succeed("check", "edited.csv", *BOOK, code=1)
    assert "first.csv" in succeed("replay", *BOOK, "--round", "7", "--day", "2025-06-01", code=1)
    assert PAID in " ".join(succeed("replay", "edited.csv", *BOOK, "--round", "7").split())
