"""Answers and forms that would record or promise something wrong are asked about first."""

import json
import re
from pathlib import Path

import pytest

from tests.book.nights import BOOK, note, read_book, succeed
from tests.desk.pages import answer, drop, record_two_nights, text
from tests.helpers import HEADER

pytestmark = pytest.mark.slow

OVERDRAW = f"""time,table,player,{HEADER}
2025-06-01 21:00,BJ1,P1,1,1,20,10 9,stand,10 7 4,-20
2025-06-01 21:00,BJ1,P1,1,2,10,10 8,stand,10 7 4,-10
2025-06-01 21:00,BJ1,P2,1,3,500,10 10,stand,10 7 4,-500
"""


def test_a_remembered_gross_is_not_applied_to_negative_payouts(client):
    desk = client()
    drop(desk, f"time,{HEADER}\n2025-06-01 21:00,1,1,10,10 7,stand,10 8,0")
    assert "NO FINDINGS" in text(answer(desk, 1, payout="gross"))
    net = f"time,{HEADER}\n2025-06-02 21:00,1,1,10,10 6,stand,10 8,-10"
    assert "The payouts do not fit the answer" in text(drop(desk, net))
    assert read_book().cases == []
    answer(desk, 2, payout="net")
    assert (read_book().report["hands"], read_book().cases) == (2, [])


def test_an_undated_log_is_asked_for_its_day_although_the_rules_change(client):
    Path("house.toml").write_text('[[changes]]\nfrom = 2025-06-10\nblackjack_pays = "6:5"\n')
    desk = client("house.toml")
    assert "Which gaming day is this log of?" in text(drop(desk, f"{HEADER}\n1,1,10,A K,,9 8,15"))
    answer(desk, 1, day="2025-06-12")
    assert [case["difference"] for case in read_book().cases] == ["3.00"]


def test_a_line_without_a_test_is_refused_and_short_odds_are_queried_once(client):
    desk = client()
    version = re.search(r'name="version" value="(\w+)"', desk.get("/rules").text)[1]
    page = desk.post(
        "/rules/house/bonuses",
        version=version,
        **{"new.name": "777", "new.run": "false", "new.pays": "3"},
    )
    assert "This line tests nothing" in text(page)
    assert "Did you mean 3:2?" in text(
        desk.post("/rules/house", version=version, blackjack_pays="2:3")
    )
    assert not Path("rules.toml").exists()
    desk.post("/rules/house", version=version, blackjack_pays="2:3", queried="2:3")
    assert 'blackjack_pays = "2:3"' in Path("rules.toml").read_text()


def test_a_guests_page_gives_his_own_total_until_the_case_is_closed(client):
    Path("n.csv").write_text(OVERDRAW)
    succeed("check", "n.csv", *BOOK, code=1)
    desk, address = client(), "/disputes/page?day=2025-06-01&round=1&player=p1"
    assert "this guest is still owed 60.00" in text(desk.get(address))
    succeed(*note(read_book().cases[0], "The video shows no third card", "--status", "log-error"))
    page = text(desk.get(address))
    assert "Nothing is owed for it." in page
    assert "still owed" not in page
    assert "video" not in page


def test_a_player_is_found_by_his_alias(client, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    Path("n.csv").write_text(OVERDRAW.replace("P1", "Anna Müller"))
    succeed("check", "n.csv", *BOOK, code=1)
    listed = succeed("book", "cases", *BOOK, "--pseudonymise", "--format", "json")
    alias = json.loads(listed)["cases"][0]["hands"][0]["player"]
    desk = client(pseudonymise=True)
    page = text(desk.get("/disputes", player=alias))
    assert "still owed 60.00" in page
    assert "Müller" not in page
    assert "1 case is open" in text(desk.get("/", find=alias.upper()))
    assert "0 cases are open" in text(desk.get("/", find="Müller"))


def test_a_players_sum_is_his_own_under_any_spelling_of_his_surname(client):
    Path("n.csv").write_text(OVERDRAW.replace("P1", "Anna Müller-Weiß"), "utf-8")
    succeed("check", "n.csv", *BOOK, code=1)
    for typed in ("MUELLER", "muller", "weiss"):
        assert "underpaid 60.00" in text(client().get("/", find=typed))
    assert "underpaid 60.00" in succeed("book", "cases", *BOOK, "--player", "Weiß")
    succeed(*note(read_book().cases[0], "Paid to one", "--status", "corrected", "--amount", "60"))
    assert "still owed" not in text(client().get("/disputes/page", round="1", player="weiss"))


def test_a_stale_form_shows_every_new_note_and_no_name_under_aliases(client, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    cases = record_two_nights()[:2]
    for case, words in zip(cases, ("Barred", "Do not pay"), strict=True):
        succeed(*note(case, words, "--status", "in-progress"))
    form = {"case": [f"{case['day']}/{case['id']}" for case in cases], "seen": "0"}
    form |= {"reason": "Paid", "reviewer": "Tim", "status": "corrected"}
    assert all(words in text(client().post("/", **form)) for words in ("Barred", "Do not pay"))
    hidden = text(client(pseudonymise=True).post("/", **form))
    assert "A note was added" in hidden
    assert not any(words in hidden for words in ("Barred", "Anna Berger"))
