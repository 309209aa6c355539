"""Staff fill in a report, and pass it back."""

import csv
import json
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from tests.helpers import HEADER

LOG = f"""time,dealer,{HEADER}
2026-03-14 21:00,Eva,1,1,20,A K,,9 8,20
2026-03-14 21:01,Eva,2,1,20,K 8,,K 8,20
2026-03-14 21:02,Eva,3,1,50,K 8,,K 8,-50"""


@pytest.fixture
def audit(run, write):
    write(LOG)

    def audit(*flags):
        ran = run("check", "log.csv", "--format", "json", *flags)
        return ran.code, json.loads(ran.out) if ran.out else ran.err

    return audit


def fill_in(name, *notes):
    if name.endswith(".xlsx"):
        book = openpyxl.load_workbook(name)
        for row, note in enumerate(notes, 2):
            for column, value in enumerate(note, 2):
                book.worksheets[1].cell(row, column, value)
        book.save(name)
        return
    text = Path(name).read_text("utf-8-sig")
    delimiter = text[2]
    rows = list(csv.reader(text.splitlines(), delimiter=delimiter))
    for row, note in zip(rows[1:], notes, strict=False):
        row[1 : 1 + len(note)] = note
    with Path(name).open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
@pytest.mark.parametrize("lang", ["en", "de"])
def test_reviewed_findings_stay_marked_and_leave_the_open_sums(audit, name, lang):
    audit("--report", name, "--lang", lang)
    day = datetime(2026, 3, 15) if name.endswith("xlsx") else "15.03.2026"
    fill_in(name, ["Korrigiert", "- paid out\nnext day", "Müller", day], ["log-error", "typo", "M"])
    for _ in range(2):  # The second run reads what the first carried forward.
        code, report = audit("--reviewed", name, "--report", name, "--lang", lang)
        first = report["findings"][0]
        assert [each["status"] for each in report["findings"]] == ["corrected", "log-error", None]
        assert (first["reason"], first["reviewer"], first["date"]) == (
            "- paid out\nnext day",
            "Müller",
            "2026-03-15",
        )
    summary = report["summary"]
    assert (code, summary["findings"], summary["errors"]) == (1, 3, 1)
    assert summary["money"] == [{"currency": None, "overpaid": "0.00", "underpaid": "50.00"}]
    assert summary["log_error_money"][0]["overpaid"] == "20.00"
    (card,) = report["scorecards"]["dealer"]
    assert (card["errors"], card["money"][0]["overpaid"]) == (2, "0.00")


def test_a_folder_of_bare_reviews_passes_the_run_and_lists_what_matches_nothing(audit, run, write):
    Path("reviews").mkdir()
    ids = [each["id"] for each in audit()[1]["findings"]] + ["F0"]
    for id in ids:
        write(f"reviewer;ID;Status;reason\nM;{id};accepted;seen", f"reviews/{id}.csv")
    code, report = audit("--reviewed", "reviews")
    assert (code, [each["id"] for each in report["unmatched_reviews"]]) == (0, ["F0"])
    out = run("check", "log.csv", "--reviewed", "reviews").out
    assert "\nNOTHING OPEN" in out
    assert "(accepted)" in out
    assert "F0" in out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("F1,accepted,,M,", "r.csv:2: A note needs a reason"),
        ("F1,corrected,seen,,", "and a reviewer"),
        ("F1,korrigirt,seen,M,", 'Did you mean "korrigiert"?'),
        ("F1,accepted,paid 1,000,M,today", "runs past the header"),
        ("F1,acepted,seen,M,", 'Did you mean "accepted"?'),
    ],
)
def test_an_entry_that_will_not_do_is_refused(audit, write, rows, message):
    code, error = audit("--reviewed", write(f"id,status,reason,reviewer,date\n{rows}", "r.csv"))
    assert code == 2
    assert message in error


def test_the_later_of_two_verdicts_holds(audit, write):
    id = audit()[1]["findings"][0]["id"]
    rows = f"{id},log-error,typo,M,2026-03-16\n{id},accepted,seen,M,2026-03-15"
    _, report = audit("--reviewed", write(f"id,status,reason,reviewer,date\n{rows}", "r.csv"))
    assert report["findings"][0]["status"] == "log-error"


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
def test_notes_are_never_lost_by_an_overwrite(audit, name, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "a secret")
    audit("--report", name)
    assert audit("--report", name)[0] == 1
    fill_in(name, ["", "asked surveillance", ""])
    before = Path(name).read_bytes()
    assert audit("--report", name)[0] == 2
    assert audit("--report", name, "--reviewed", name, "--pseudonymise")[0] == 2
    assert Path(name).read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["log.csv", name]


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
@pytest.mark.parametrize("lang", ["en", "de"])
def test_a_note_outlives_its_finding_and_is_there_when_it_returns(audit, write, name, lang):
    again = ("--report", name, "--reviewed", name, "--lang", lang)
    audit("--report", name, "--lang", lang)
    fill_in(name, ["log-error", "- typo, 20 for 30", "Müller"])
    write(LOG.replace("9 8,20", "9 8,30"))
    for _ in range(2):
        code, report = audit(*again)
        assert (code, len(report["findings"])) == (1, 2)
        assert [note["reason"] for note in report["unmatched_reviews"]] == ["- typo, 20 for 30"]
        assert " ".join(map(str, last_row(name))).count("blackjack-payout | ") == 1
    write(LOG)
    audit(*again, "--ignore", "blackjack-payout")
    first = audit(*again)[1]["findings"][0]
    assert (first["status"], first["reviewer"]) == ("log-error", "Müller")


def last_row(name):
    if name.endswith(".xlsx"):
        return list(openpyxl.load_workbook(name).worksheets[1].values)[-1]
    return Path(name).read_text("utf-8-sig").splitlines()[-1:]


def test_a_pseudonymised_copy_does_not_displace_a_note(audit, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "a secret")
    audit("--report", "a.csv")
    fill_in("a.csv", ["accepted", "seen", "Müller"])
    audit("--reviewed", "a.csv", "--report", "b.csv", "--pseudonymise")
    first = audit("--reviewed", "a.csv", "--reviewed", "b.csv")[1]["findings"][0]
    assert (first["reason"], first["reviewer"]) == ("seen", "Müller")


def test_a_report_never_overwrites_a_log(audit, run):
    assert "is an input" in audit("--report", "./log.csv")[1]
    assert run("check", ".", "--report", "log.csv").code == 2
    assert Path("log.csv").read_text() == LOG + "\n"


@pytest.mark.parametrize("content", [LOG, "id,Erledigt,reason,reviewer\nF1,ja,gesehen,M"])
def test_a_table_that_is_no_report_is_not_replaced(audit, write, content):
    assert "delete the file yourself" in audit("--report", write(content, "other.csv"))[1]


def test_json_that_is_no_report_is_not_replaced(audit, write):
    log = write('[{"Runde": 1, "Einsatz": 20}]', "other.json")
    assert "delete the file yourself" in audit("--report", log)[1]


@pytest.mark.parametrize("added", ["column", "sheet", "comment"])
def test_what_someone_added_to_a_workbook_is_not_replaced(audit, added):
    audit("--report", "r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    if added == "column":
        book.worksheets[1]["AZ2"] = "ask Otto"
    elif added == "sheet":
        book.create_sheet()["A1"] = "ask Otto"
    else:
        book.worksheets[1]["F2"].comment = openpyxl.comments.Comment("ask Otto", "M")
    book.save("r.xlsx")
    assert audit("--report", "r.xlsx", "--reviewed", "r.xlsx")[0] == 2


def test_a_later_note_opens_a_finding_again(audit, write):
    id = audit()[1]["findings"][0]["id"]
    rows = f"{id},offen,Gast widerspricht,M,18.03.2026\n{id},korrigiert,seen,M,16.03.2026"
    _, report = audit("--reviewed", write(f"id,status,reason,reviewer,date\n{rows}", "r.csv"))
    assert (report["findings"][0]["status"], report["findings"][0]["reason"]) == (
        None,
        "Gast widerspricht",
    )


SHORT_PAID = f"dealer,{HEADER}\nD1,1,1,200,A K,,9 8,200"


@pytest.fixture(params=[(), ("--book", "book", "--day", "2026-03-14")], ids=["no book", "book"])
def review(request, run, write):
    """Pass some notes on a debt of 100, and return the exit code and what is then open."""
    check = ("check", write(SHORT_PAID), *request.param, "--format", "json")
    id = json.loads(run(*check).out)["findings"][0]["id"]

    def review(*rows, flags=()):
        notes = "\n".join(["id,status,reason,reviewer,date,amount,receipt", *rows])
        ran = run(*check, "--reviewed", write(notes.replace("ID", id), "notes.csv"), *flags)
        return ran.code, ran.out and json.loads(ran.out)["summary"]["money"][0]["underpaid"]

    return review


@pytest.mark.parametrize(
    ("rows", "code", "still_open"),
    [
        (["corrected,cage,R1,,30,"], 1, "70.00"),
        (["corrected,cage,R1,,30,", "corrected,table,R2,,30,"], 1, "40.00"),
        (["corrected,cage,R1,,30,", "corrected,cage,R1,,35,"], 1, "65.00"),
        (["corrected,cage,R1,2026-03-15,30,", "corrected,cage,R1,2026-03-16,30,"], 1, "40.00"),
        (["corrected,cage,R1,,30,Q7", "corrected,mistyped,R2,,3,Q7"], 1, "97.00"),
        (["corrected,the rest,R1,,,", "corrected,cage,R1,,30,Q7"], 0, "0.00"),
        (["accepted,waived,R1,,,", "corrected,cage,R1,,30,"], 0, "0.00"),
    ],
)
def test_payments_count_alike_with_a_book_and_without(review, rows, code, still_open):
    assert review(*(f"ID,{row}" for row in rows)) == (code, still_open)


@pytest.mark.parametrize(
    "rows",
    [
        ["corrected,my own round,D1,,5,"],
        ["corrected,cage,R1,,101,"],
        ["accepted,seen,R1,,,", "log-error,typo,R2,,,"],
    ],
)
def test_the_same_notes_are_refused_with_a_book_and_without(review, rows):
    assert review(*(f"ID,{row}" for row in rows))[0] == 2


@pytest.mark.parametrize("name", ["report.csv", "report.xlsx"])
def test_a_report_carries_every_payment_forward(review, run, name):
    review("ID,corrected,cage,R1,,30,Q7", "ID,corrected,table,R2,,20,", flags=("--report", name))
    if Path("book").exists():
        assert review(flags=("--reviewed", name, "--report", name)) == (1, "50.00")
        return
    for _ in range(2):
        ran = run("check", "log.csv", "--reviewed", name, "--report", name)
        assert "underpaid 50.00" in ran.out
