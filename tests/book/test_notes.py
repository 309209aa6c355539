"""Notes are only added, the last status decides, and every cent is accounted for."""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import jsonschema
import openpyxl
import pytest

from tests.book.nights import BOOK, JUNE, assert_is_clear, bj_audit, note, read_book, succeed
from tests.helpers import HEADER, ROOT

pytestmark = pytest.mark.slow

# Round 1 is 10 short. In round 2 a surplus card makes the dealer bust: one hand gets 20 too much
# and the other is a stand-off that wins 10. In round 3 it gives him 21, so two winners lose.
LOG = f"""time,dealer,supervisor,player,{HEADER}
2025-06-01 21:00,Eva Roth,Max,P1,1,1,20,A K,,9 8,20
2025-06-01 21:01,Eva Roth,Max,P1,2,1,10,K 7,stand,K 8 5,10
2025-06-01 21:01,Eva Roth,Max,P2,2,2,10,K 8,stand,K 8 5,10
2025-06-01 21:02,Eva Roth,Max,P1,3,1,10,K 9,stand,K 8 3,-10
2025-06-01 21:02,Eva Roth,Max,P2,3,2,5,K K,stand,K 8 3,-5
"""
COLUMNS = "id,status,reason,reviewer,date,amount,receipt"


@pytest.fixture
def cases(write):
    succeed("check", write(LOG), *BOOK, code=1)
    return read_book().cases


@pytest.fixture
def short(cases):
    assert cases[0]["difference"] == "-10.00"
    return cases[0]


def now(case):
    """Return a case's status and open sum."""
    (found,) = (each for each in read_book().cases if each["id"] == case["id"])
    return found["status"], found["open"]


def take_in(case, *rows):
    Path("notes.csv").write_text("\n".join([COLUMNS, *(f"{case['id']},{row}" for row in rows)]))
    return bj_audit("check", *BOOK, "--reviewed", "notes.csv")


def underpaid():
    (money,) = read_book().report["money"]
    return [Decimal(money["underpaid"][key]) for key in ("found", "open", "corrected", "accepted")]


@pytest.mark.parametrize(
    ("steps", "status", "still_open"),
    [
        (["in-progress"], "in-progress", "10.00"),
        (["corrected --amount 4", "corrected --amount 4"], "open", "2.00"),
        (["corrected --amount 4", "corrected --amount 6,00"], "corrected", "0.00"),
        (["corrected --amount 4", "corrected"], "corrected", "0.00"),
        (["corrected --amount 4", "accepted"], "accepted", "0.00"),
        (["accepted", "open"], "open", "10.00"),
        (["corrected", "open"], "open", "10.00"),
        (["corrected --receipt R1", "open"], "open", "0.00"),
        (["corrected --amount 4 --receipt R1"] * 2, "open", "6.00"),
        (
            ["corrected --amount 4 --receipt R1", "corrected --amount 3 --receipt R1"],
            "open",
            "7.00",
        ),
        (["corrected --amount 4", "corrected --amount 3 --withdraw 1"], "open", "7.00"),
        (["corrected --amount 9", "corrected --amount 10 --withdraw 1"], "corrected", "0.00"),
        (["corrected --receipt R1", "open --withdraw 1"], "open", "10.00"),
        (["korrigiert"], "corrected", "0.00"),
    ],
)
def test_the_last_status_decides_and_payments_add_up(short, steps, status, still_open):
    for step in steps:
        succeed(*note(short, "A reason", "--status", *step.split()))
    assert now(short) == (status, still_open)
    found, *parts = underpaid()
    assert found == sum(parts) == 40


@pytest.mark.parametrize(
    "flags",
    [
        ("--status", "corrected", "--amount", "10.01"),
        ("--status", "corrected", "--amount", "0"),
        ("--status", "corrected", "--amount", "-5"),
        ("--status", "corrected", "--amount", "1,000"),
        ("--status", "corrected", "--amount", "some"),
        ("--status", "accepted", "--amount", "5"),
        ("--amount", "5"),
        ("--status", "superseded"),
        ("--status", "accepted", "--reviewer", " eva  ROTH"),
        ("--status", "log-error", "--reviewer", "Max"),
        ("--reason", " "),
        ("--withdraw", "1"),
        ("F0000000000000000",),
    ],
)
def test_a_refused_note_is_not_stored(short, flags):
    assert_is_clear(bj_audit(*note(short, "A reason"), *flags))
    assert [case["notes"] for case in read_book().cases] == [[], [], []]


def test_the_dealer_may_have_his_say(short):
    succeed(*note(short, "I paid 30", "--status", "in-progress", reviewer="Eva Roth"))
    assert now(short) == ("in-progress", "10.00")


def test_a_case_with_sums_that_cannot_be_added_is_closed_whole(write):
    # A surplus 2 turns the dealer's 17 into 19, which costs two winners in two currencies.
    log = f"""
        time,{HEADER},currency
        2025-06-01,1,1,10,K 9,stand,K 7 2,0,EUR
        2025-06-01,1,2,10,K 8,stand,K 7 2,-10,CHF
    """
    succeed("check", write(log), *BOOK, code=1)
    (case,) = read_book().cases
    assert (case["open"], len(case["open_money"])) == (None, 2)
    assert_is_clear(bj_audit(*note(case, "Part", "--status", "corrected", "--amount", "5")))
    succeed(*note(case, "Both paid", "--status", "corrected"))
    sums = {
        each["currency"]: each["underpaid"]["corrected"] for each in read_book().report["money"]
    }
    assert sums == {"CHF": "20.00", "EUR": "10.00"}


def test_the_date_decides_before_the_order_of_entry(short):
    take_in(short, "accepted,Later,Anna,2025-06-09,,", "log-error,Earlier,Ben,05.06.2025,,")
    assert now(short)[0] == "accepted"
    take_in(short, "open,As late,Ben,2025-06-09,,")
    assert now(short)[0] == "open"


def test_an_edited_row_is_a_new_note_but_no_new_payment(short):
    for amount in (3, 3, 4):
        ran = take_in(short, f"corrected,Paid,Anna,2025-06-09,{amount},")
    assert "not counted again" in ran.err
    assert (len(read_book().cases[0]["notes"]), now(short)) == (2, ("open", "6.00"))
    take_in(short, "corrected,Paid,Anna,2025-06-16,4,")
    assert now(short) == ("open", "2.00")


@pytest.mark.parametrize(
    ("edited", "still_open"),
    [
        ([",4,", ",4,R1"], "2.00"),
        ([",4,", "2025-06-09,4,"], "2.00"),  # An undated note bears the day of its entry.
        ([",4,R1", ",5,R1"], "5.00"),
        ([",4,R1", ",4,R2"], "2.00"),
        ([",4,", ",5,"], "5.00"),
    ],
)
def test_a_changed_row_is_the_same_payment_unless_its_receipt_or_date_differs(
    short, edited, still_open
):
    for payment in edited:
        assert take_in(short, f"corrected,Paid,Anna,{payment}").code == 0
    assert (len(read_book().cases[0]["notes"]), now(short)) == (2, ("open", still_open))


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_newer_workbook_holds_a_further_instalment_or_is_told_why_not(short, language):
    def fill_in(receipt):
        succeed("book", "cases", *BOOK, "--report", "open.xlsx", "--lang", language)
        workbook = openpyxl.load_workbook("open.xlsx")
        for column, value in enumerate(("corrected", "Paid", "Anna", None, 4, receipt), 2):
            workbook.active.cell(2, column, value)
        workbook.save("open.xlsx")
        return bj_audit("check", *BOOK, "--reviewed", "open.xlsx").err

    assert "equals note" not in fill_in(None)
    assert "equals note 1" in fill_in(None)
    assert now(short) == ("open", "6.00")
    fill_in("R2")
    assert now(short) == ("open", "2.00")


def test_a_second_repayment_and_a_date_still_to_come_are_pointed_out(short):
    succeed(*note(short, "Paid", "--status", "corrected", "--receipt", "R1"))
    again = bj_audit(*note(short, "Paid", "--status", "corrected", "--receipt", "R2"))
    assert "paid twice" in again.err
    assert "withdraw note 3" in take_in(short, "log-error,Mistyped,Anna,2099-01-01,,").err
    succeed(*note(short, "The year was wrong", "--withdraw", "3"))
    assert now(short) == ("corrected", "0.00")


def test_no_withdrawal_makes_a_repayment_count_twice(short):
    for status in ("corrected", "open", "corrected"):
        succeed(*note(short, "A reason", "--status", status))
    assert_is_clear(bj_audit(*note(short, "Never mind", "--withdraw", "2")))
    assert underpaid() == [40, 30, 10, 0]


def test_a_row_with_other_words_names_the_earlier_payment(short):
    take_in(short, "corrected,Paid,Anna,,4,")
    assert "beside the payment in note 1" in take_in(short, "corrected,Again,Anna,,5,").err


def test_every_bad_row_is_named_by_its_line(short):
    ran = take_in(
        short, "done,r,Anna,,,", ",r,Anna,04/05/2025,,", ",Kept,Anna,,,", ",r,,,,", ",,,,5,"
    )
    assert ran.code == 2
    assert [f"notes.csv:{line}:" in ran.err for line in range(2, 7)] == [
        True,
        True,
        False,
        True,
        True,
    ]
    assert [each["reason"] for each in read_book().cases[0]["notes"]] == ["Kept"]


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_report_shows_the_books_notes_and_brings_none_back(cases, language, ending):
    succeed(*note(cases[0], "=Paid\nin part", "--status", "corrected", "--amount", "4"))
    for case in cases[1:]:
        succeed(*note(case, "Let it go", "--status", "accepted"))
    check = ("check", "log.csv", *BOOK, "--lang", language, f"--report=r.{ending}", "--format=json")
    report = json.loads(succeed(*check, code=1))
    assert [each["status"] for each in report["findings"]] == [None, "accepted", "accepted"]
    succeed(*note(cases[0], "The rest", "--status", "corrected"))
    succeed(*check)
    succeed(*check, "--reviewed", f"r.{ending}")
    assert [len(case["notes"]) for case in read_book().cases] == [2, 1, 1]


def test_a_workbook_is_replaced_only_once_its_notes_are_in_the_book(short):
    listing = ("book", "cases", *BOOK, "--report", "open.xlsx")
    succeed(*listing)
    workbook = openpyxl.load_workbook("open.xlsx")
    for column, value in enumerate(("corrected", "Paid", "Anna", datetime(2025, 6, 9), 1.12), 2):
        workbook.active.cell(2, column, value)
    workbook.save("open.xlsx")
    assert_is_clear(bj_audit(*listing))
    succeed("check", *BOOK, "--reviewed", "open.xlsx")
    succeed(*listing)
    heading, first, *_ = openpyxl.load_workbook("open.xlsx").active.values
    row = dict(zip(heading, first, strict=True))
    assert (row["status"], row["open"], "Anna" in row["notes"]) == (None, 8.88, True)


def test_no_report_of_the_book_replaces_a_log_or_a_typed_word(cases):
    report = ("book", "report", *BOOK, *JUNE, "--report", "june.xlsx")
    succeed(*report)
    succeed(*report)
    workbook = openpyxl.load_workbook("june.xlsx")
    workbook.active["H3"] = "Ask the cage"
    workbook.save("june.xlsx")
    assert_is_clear(bj_audit(*report))
    Path("log.json").write_text('{"cases": [{"round": 1, "bet": 5}]}')
    assert_is_clear(bj_audit("book", "cases", *BOOK, "--report", "log.json"))


def test_money_that_was_repaid_stays_when_its_finding_goes(short):
    succeed(*note(short, "Paid", "--status", "corrected"))
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    succeed("check", "log.csv", *BOOK, "--rules", "even.toml", "--supersede", "It is 1:1", code=1)
    assert underpaid() == [40, 30, 10, 0]
    assert read_book().report["repaid_without_finding"][0]["underpaid"] == "10.00"
    assert_is_clear(bj_audit(*note(short, "Again", "--status", "corrected")))


def test_what_is_owed_is_by_player_until_a_part_repayment_leaves_that_unknown(cases):
    def owed():
        return [(each["players"], each["amount"]) for each in read_book().report["owed"]]

    assert owed() == [(["P1"], "30.00"), (["P2"], "10.00")]
    succeed("book", "report", *BOOK, *JUNE, "--report", "june.xlsx")
    rows = [row[:2] for row in openpyxl.load_workbook("june.xlsx").active.values]
    assert {("P1", 30), ("P2", 10)} <= set(rows)
    succeed(*note(cases[2], "Some", "--status", "corrected", "--amount", "12"))
    assert owed() == [(["P1", "P2"], "18.00"), (["P1"], "10.00")]


@pytest.mark.parametrize("language", ["en", "de"])
def test_no_name_is_in_a_pseudonymised_report_of_the_book(short, language, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "a key")
    succeed(
        *note(short, "Eva Roth paid", "--status", "corrected", "--amount=1", "--receipt=Eva Roth 1")
    )
    succeed("check", "log.csv", *BOOK, "--supersede", "Eva Roth asked", code=1)
    flags = (*BOOK, *JUNE, "--pseudonymise", "--lang", language)
    texts = [
        succeed("book", "cases", *flags),
        succeed("book", "cases", *flags, "--report=cases.xlsx", "--format=json"),
        succeed("book", "report", *flags, "--report=r.html", "--report=r.json", "--report=r.xlsx"),
        *(Path(name).read_text("utf-8") for name in ("r.html", "r.json")),
        *(
            str(list(openpyxl.load_workbook(name).active.values))
            for name in ("cases.xlsx", "r.xlsx")
        ),
    ]
    for text in texts:
        assert "anon-" in text
        assert not any(name in text for name in ("Eva", "Anna", "P1", "P2"))


def test_the_report_has_rates_beside_the_month_before_and_can_leave_out_staff(cases, write):
    succeed("check", write(LOG.replace("06-01", "05-01"), "may.csv"), *BOOK, code=1)
    succeed(*note(cases[0], "Mistyped", "--status", "log-error"))
    report = read_book().report
    before, rates, (dealer,) = report["rates_before"], report["rates"], report["dealers"]
    assert (before["first_day"], before["last_day"], before["per_1000"]) == (
        "2025-05-01",
        "2025-05-31",
        600,
    )
    assert [day["per_1000"] for day in rates["days"][:2]] == [400, None]
    assert (dealer["name"], dealer["hands"], dealer["commonest"]) == (
        "Eva Roth",
        5,
        "dealer-overdraw",
    )
    assert report["turnover"] == [{"currency": None, "amount": "55.00"}]
    assert report["log_errors"][0]["underpaid"] == "10.00"
    assert [group["cases"] for group in report["open_by_age"]] == [0, 0, 0, 2]
    assert "Eva" not in succeed(
        "book", "report", *BOOK, *JUNE, "--no-staff-statistics", "--format=json"
    )


def test_the_json_follows_the_published_schemas(short):
    succeed(*note(short, "Some", "--status", "corrected", "--amount", "4"))
    book = read_book()
    for name, document in (("cases", {"cases": book.cases}), ("period", book.report)):
        jsonschema.validate(
            document, json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
        )
