"""The desk lists the cases that the command lists, and stores each note once."""

import io
import re
from pathlib import Path

import openpyxl
import pytest

from tests.book.nights import BOOK, bj_audit, read_book, succeed
from tests.desk.pages import NIGHT, drop, link, path_of, record_two_nights, text
from tests.helpers import HEADER

PAID = {"reason": "Paid", "reviewer": "Anna", "status": "corrected", "seen": "0"}


@pytest.fixture
def cases():
    return record_two_nights()


def listed(response):
    return re.findall(r'name="case" value="([^"]+)"', response.text)


def keys(cases):
    return [f"{case['day']}/{case['id']}" for case in cases]


@pytest.mark.parametrize("path", ["/", "/periods"])
def test_an_empty_book_says_what_to_do(client, path):
    assert "Drop the log of a night on this page" in text(client().get(path))


def test_the_first_page_has_the_open_cases_oldest_first_and_the_missing_nights(client, cases):
    page = client().get("/")
    assert listed(page) == keys(cases)
    assert re.search(r"2025-06-01 21:00 BJ1 Eva Roth [\w ]+ P1 -10.00 ", text(page))
    assert "No log for: 2025-06-02." in text(page)
    assert "02.06.2025" in text(client(language="de").get("/"))


@pytest.mark.parametrize(
    ("query", "positions"),
    [
        ({"table": "BJ2"}, [1, 3]),
        ({"dealer": "Eva Roth", "from": "2025-06-02"}, [2]),
        ({"code": "blackjack-payout", "to": "2025-06-02"}, [0]),
        ({"find": "p1"}, [0, 2]),
        ({"table": "BJ"}, []),
    ],
)
def test_filters_are_exact_and_the_workbook_follows_them(client, cases, query, positions):
    desk, fitting = client(), [cases[at] for at in positions]
    assert listed(desk.get("/", **query)) == keys(fitting)
    sheet = openpyxl.load_workbook(io.BytesIO(desk.get("/cases.xlsx", **query).data)).active
    assert [row[0] for row in list(sheet.values)[1:]] == [case["id"] for case in fitting]


def test_a_long_list_has_pages_that_leave_nothing_out(client, write):
    rows = (f"2025-06-01,{round},1,20,A K,,9 8,20" for round in range(130))
    succeed("check", write("\n".join([f"time,{HEADER}", *rows])), *BOOK, code=1)
    desk = client()
    first = desk.get("/")
    assert listed(first) + listed(desk.get(link(first, "Newer"))) == keys(read_book().cases)


def test_a_case_shows_its_round_in_cards_and_takes_a_part_repayment(client, cases):
    page = client().post(path_of(cases[0]), **PAID, amount="4,50", receipt="R1")
    assert "open, 4.50 put right, -5.50 outstanding" in text(page)
    assert "Anna, corrected, 4.50, receipt R1: Paid" in text(page)
    assert all(f'title="{card}"' in page.text for card in ("ace of spades", "king of spades"))
    assert read_book().cases[0]["open"] == "5.50"


@pytest.mark.parametrize("note", [{"amount": "4"}, {}, {"status": ""}, {"reason": "A\r\nb "}])
def test_a_form_that_is_sent_again_even_after_a_restart_stores_one_note(client, cases, note):
    for _ in range(2):
        assert client().post(path_of(cases[0]), **PAID | note).status_code == 200
    assert len(read_book().cases[0]["notes"]) == 1


def test_a_second_tab_loses_no_remark_and_pays_only_with_open_eyes(client, cases):
    desk, path = client(), path_of(cases[0])
    desk.post(path, **PAID, amount="4")
    desk.post(path, **PAID | {"reason": "Seen on video", "status": ""})
    second = PAID | {"reason": "Paid at the <cage>", "amount": "4"}
    refused = desk.post(path, **second)
    assert "A note was added while this form was open" in text(refused)
    assert "Paid at the &lt;cage&gt;</textarea>" in refused.text
    assert 'name="seen" value="2"' in refused.text
    desk.post(path, **second | {"seen": "2"})
    assert (len(read_book().cases[0]["notes"]), read_book().cases[0]["open"]) == (3, "2.00")


def test_several_cases_are_closed_at_once_or_none_is(client, cases):
    desk, note = client(), PAID | {"status": "accepted", "case": keys(cases[:3])}
    refused = desk.post("/", **note | {"reviewer": "Tom Lang"})
    assert "own dealer or supervisor cannot close it" in text(refused)
    assert (len(listed(refused)), refused.text.count('" checked>')) == (4, 3)
    assert listed(desk.post("/", **note)) == keys(cases[3:])
    desk.post("/", **note)
    assert [len(case["notes"]) for case in read_book().cases] == [1, 1, 1, 0]
    assert listed(desk.get("/", all="on")) == keys(cases)


def test_a_filled_in_workbook_comes_back_by_drag_and_drop(client, cases):
    desk, filled = client(language="de"), io.BytesIO()
    workbook = openpyxl.load_workbook(io.BytesIO(desk.get("/cases.xlsx").data))
    for row, status in ((2, "korrigiert"), (3, "erledigt")):
        for column, value in enumerate((status, "Bezahlt", "Anna"), 2):
            workbook.active.cell(row, column, value)
    workbook.save(filled)
    assert "offen.xlsx:3:" in text(drop(desk, filled.getvalue(), "offen.xlsx"))
    assert [case["status"] for case in read_book().cases] == ["corrected", "open", "open", "open"]


def test_a_case_shows_its_own_round_where_the_logs_name_no_tables(client, write):
    other = "2025-06-01 21:00,1,1,50,2S 8H TC,hit,7C KD,50\n2025-06-01 21:00,1,2,5,KS KC,,7C KD,5"
    for name, rows in (("a.csv", other), ("b.csv", "2025-06-01 21:00,1,1,20,AS KH,,9C 8D,20")):
        bj_audit("check", write(f"time,{HEADER}\n{rows}", name), *BOOK)
    desk = client()
    page = desk.get(path_of(read_book().cases[0]))
    for each in (page, desk.get(link(page, "the whole round"))):
        assert 'title="ace of spades"' in each.text
        assert 'title="king of clubs"' not in each.text
    choice = desk.get("/disputes", round="1")
    assert "2 rounds fit" in text(choice)
    assert "Cases of this round" not in text(desk.get(link(choice, "2025-06-01 21:00")))


def test_a_note_that_cannot_reach_the_book_is_handed_back(client, cases):
    Path("book").rename("elsewhere")
    assert "Paid</textarea>" in client().post(path_of(cases[0]), **PAID).text


def test_text_from_a_log_stays_text_on_every_page(client):
    desk, marked = client(), re.sub("Eva Roth|BJ1|P1", "<u>'x", NIGHT)
    pages = [drop(desk, marked, "<u>.csv"), desk.get("/"), desk.get("/disputes", player="<u>'x")]
    pages += [desk.get(path_of(case)) for case in read_book().cases[:1]]
    assert all("<u>" in text(page) and "<u>" not in page.text for page in pages)


def test_no_name_is_on_a_pseudonymised_desk(client, cases, write):
    desk = client(key_file=write("a key", "aliases.key"))
    for page in (
        desk.get("/"),
        desk.get(path_of(cases[0])),
        desk.get("/disputes", at="2025-06-01 21:00"),
    ):
        assert "anon-" in page.text
        assert not re.search(r"Eva|Tom|\bP[12]\b", page.text)


def test_a_case_can_be_worked_on_although_its_stored_log_is_lost(client, cases):
    for path in Path("book").glob("*/*"):
        path.chmod(0o600)
        path.write_bytes(b"")
    page = client().post(path_of(cases[0]), **PAID)
    assert "missing or damaged" in text(page)
    assert 'title="ace of spades"' in page.text
    assert read_book().cases[0]["status"] == "corrected"


@pytest.mark.parametrize(
    "path", ["/cases/2025-06-01/F0", "/?from=soon", "/logs/7", "/periods?to=1"]
)
def test_a_wrong_address_gets_a_page_that_says_so(client, cases, path):
    page = client().get(path)
    assert 400 <= page.status_code < 500
    assert 'role="alert" tabindex' in page.text
