"""The desk finds the rounds, and writes the files, that the commands do."""

import hashlib
import re
from pathlib import Path

import pytest

from tests.book.nights import BOOK, JUNE, note, read_book, succeed
from tests.desk.pages import link, record_two_nights, text

IN_JUNE = {"from": "2025-06-01", "to": "2025-06-30"}


@pytest.fixture
def desk(client):
    record_two_nights()
    return client()


def test_a_round_is_found_by_time_and_table_and_a_guest_gets_the_commands_page(desk):
    page = desk.get("/disputes", day="2025-06-03", at="20:58", table="bj1")
    assert "2025-06-03 21:00:00, table BJ1, round 1" in text(page)
    assert "Cases of this round A blackjack" in text(page)
    flags = "--day=2025-06-03", "--round=1", "--player=P2", "--report=guest.html"
    succeed("replay", *BOOK, *flags)
    assert desk.get(link(page, "for the guest P2")).data == Path("guest.html").read_bytes()


def test_a_guests_page_says_that_money_was_put_right_and_shows_no_note(desk):
    paid = "--status", "corrected", "--amount", "4"
    succeed(*note(read_book().cases[0], "For staff only", *paid))
    pages = [
        text(desk.get("/disputes/page", day="2025-06-01", round="1", player=name))
        for name in ("P1", "P2")
    ]
    assert ["has been put right" in page for page in pages] == [True, False]
    assert "For staff only" not in pages[0]


def test_a_player_gets_a_choice_of_his_rounds_and_sees_no_other_guest(desk):
    page = desk.get("/disputes", player="P1")
    assert "4 rounds fit" in text(page)
    chosen = text(desk.get(link(page, "2025-06-01 21:00")))
    assert "Step by step" in chosen
    assert "P2" not in chosen


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ({"table": "BJ1"}, "Give a time, a round or a player."),
        ({"at": "21:00"}, "Such rounds were dealt on 2025-06-01, 2025-06-03."),
        ({"at": "nine"}, '"nine"'),
        ({"player": "P9"}, 'The player "P9" has no bet on these days.'),
        ({"day": "2025-06-02", "at": "21:00"}, "The casebook has no such round."),
    ],
)
def test_a_search_that_finds_nothing_says_why_and_names_no_flag(desk, query, why):
    page = text(desk.get("/disputes", **query))
    assert why in page
    assert "--" not in page


@pytest.mark.parametrize("ending", ["html", "json"])
def test_the_report_is_the_commands(desk, ending):
    succeed("book", "report", *BOOK, *JUNE, "--report", f"june.{ending}")
    downloaded = desk.get(f"/periods/report.{ending}", **IN_JUNE)
    assert downloaded.data == Path(f"june.{ending}").read_bytes()


def test_the_seal_has_the_digest_that_is_shown_and_verifies(desk):
    assert "no log for 28 of 30 gaming days" in text(desk.get("/periods"))
    page = desk.post("/periods/seals", **IN_JUNE)
    digest = re.search(r"SHA-256 (\w{64})", text(page))[1]
    with desk.get(link(page, "Download the seal")) as download:
        Path("june.zip").write_bytes(download.data)
    assert hashlib.sha256(Path("june.zip").read_bytes()).hexdigest() == digest
    succeed("book", "verify", "june.zip", "--digest", digest)


def test_fairness_is_the_commands_analysis_of_the_typed_days(desk):
    assert "LEAD" not in text(desk.get("/fairness"))
    # Each night, the players won 20, 50, 10 and 10.
    page = desk.get("/fairness", **{"from": "2025-06-02", "to": "2025-06-30"})
    assert "The house's win is -90.00" in text(page)
    succeed("analyse", *BOOK, *JUNE, "--report", "fair.html")
    assert desk.get("/fairness/analysis.html", **IN_JUNE).data == Path("fair.html").read_bytes()
    assert desk.get("/fairness", **{"from": "2024-01-01", "to": "2024-01-02"}).status_code == 422
