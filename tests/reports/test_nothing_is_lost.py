"""No note, no earlier checksum and no word on what was left out goes missing in a report."""

import hashlib
import json
import os
import shutil
import stat
from pathlib import Path

import openpyxl
import pytest

import auditor
from auditor.reports import csv_report
from tests.helpers import HEADER, ROOT
from tests.reports.test_review import fill_in

pytestmark = pytest.mark.slow

LOG = f"{HEADER}\n1,1,20,A K,,9 8,20"
ENDINGS = ["json", "csv", "xlsx", "html", "xml"]


def text_of(name):
    if name.endswith(".xlsx"):
        return str([list(sheet.values) for sheet in openpyxl.load_workbook(name)])
    return Path(name).read_text("utf-8")


@pytest.fixture
def notes(check, write):
    """Write a review file for each note on the log's one finding, and return the flags."""
    (id,) = check(LOG).findings["id"]

    def notes(*written):
        names = [
            write(f"id,status,reason,reviewer,date\n{id},{note}", f"notes{number}.csv")
            for number, note in enumerate(written)
        ]
        return [f"--reviewed={name}" for name in names]

    return notes


REPAID, REMARK = "corrected,receipt 4711,AM,2026-03-14", ",video asked for,BK,"


@pytest.mark.parametrize(
    ("date", "is_open"),
    [
        ("20/03/2026", True),
        ("03/20/2026", True),
        ("04/05/2026", True),
        ("13/03/2026", False),
        ("02/04/2026", False),
        ("", False),
    ],
)
def test_the_later_note_holds_if_it_is_later_however_its_date_is_read(run, notes, date, is_open):
    ran = run("check", "log.csv", *notes(REPAID, REMARK + date))
    assert ran.code == is_open
    said = " ".join(ran.out.split())
    assert all(words in said for words in ("receipt 4711", "video asked for", "is overruled by"))


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_report_shows_an_overruled_note(run, notes, ending):
    run("check", "log.csv", *notes(REPAID, REMARK + "2026-03-15"), "--report", f"report.{ending}")
    text = text_of(f"report.{ending}")
    assert all(words in text for words in ("receipt 4711", "video asked for", "overruled"))


@pytest.mark.parametrize("name", ["report.csv", "report.xlsx"])
def test_an_overruled_note_stays_in_a_report_that_is_replaced(run, notes, name):
    run("check", "log.csv", *notes(REPAID), "--report", name)
    for others in (notes(REMARK + "2026-03-15"), [], []):
        assert run("check", "log.csv", "--reviewed", name, *others, "--report", name).code == 1
    report = auditor.check("log.csv", reviewed=name).to_dict()
    assert [each["note"]["reason"] for each in report["overruled_reviews"]] == ["receipt 4711"]


def test_an_overruled_note_is_pseudonymised_too(run, notes):
    ran = run("check", "log.csv", *notes(REPAID, REMARK + "2026-03-15"), "--pseudonymise")
    assert ("overruled" in ran.out, "4711" in ran.out, "BK" in ran.out) == (True, False, False)


def test_the_same_note_twice_overrules_nothing(run, notes):
    assert "overruled" not in run("check", "log.csv", *notes(REPAID, REPAID)).out


def test_a_note_that_is_saved_during_the_run_is_kept(run, write, monkeypatch):
    run("check", write(LOG), "--report", "report.csv")
    write_report = csv_report.write

    def save_a_note_meanwhile(*arguments):
        write_report(*arguments)
        fill_in("report.csv", ["accepted", "just in time", "AM"])

    monkeypatch.setattr(csv_report, "write", save_a_note_meanwhile)
    ran = run("check", "log.csv", "--report", "report.csv")
    assert (ran.code, "saved by someone else" in ran.err) == (2, True)
    assert "just in time" in Path("report.csv").read_text("cp1252")


@pytest.mark.parametrize("cell", [None, "A3", "H1", "A4", "K5", "below"])
@pytest.mark.parametrize("released", [False, True])
def test_text_typed_on_the_summary_sheet_is_not_overwritten(run, write, cell, released):
    run("check", write(LOG), "--report", "report.xlsx")
    if released:
        shutil.copy(ROOT / "tests/released/1.0.0/de/report.xlsx", "report.xlsx")
    book = openpyxl.load_workbook("report.xlsx")
    summary = book.worksheets[0]
    if cell:
        summary[f"A{summary.max_row + 1}" if cell == "below" else cell] = "Seen by the pit boss"
    book.save("report.xlsx")
    ran = run("check", "log.csv", "--reviewed", "report.xlsx", "--report", "report.xlsx")
    assert ran.code == (2 if cell else 1)
    assert ("pit boss" in text_of("report.xlsx")) == bool(cell)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("lang", ["en", "de"])
def test_a_changed_log_leaves_its_earlier_checksums_in_the_report(run, write, ending, lang):
    name, checksums = f"report.{ending}", []
    for payout in (20, 25, 30, 30):
        log = write(f"{HEADER}\n1,1,20,A K,,9 8,{payout}", "R&D ü.csv")
        checksums.append(hashlib.sha256(Path(log).read_bytes()).hexdigest())
        ran = run("check", log, "--report", name, "--lang", lang, "--format", "json")
        changed = {each["sha256"] for each in json.loads(ran.out)["changed_logs"]}
        assert changed == set(checksums) - {checksums[-1]}
        assert all(checksum in text_of(name) for checksum in checksums)
        assert all(checksum in ran.err for checksum in changed)


def test_another_log_under_the_same_report_is_no_change(run, write):
    run("check", write(LOG, "monday.csv"), "--report", "report.json")
    ran = run("check", write(LOG + "0", "tuesday.csv"), "--report", "report.json")
    assert "has changed" not in ran.out


@pytest.mark.skipif(os.name == "nt" or os.geteuid(), reason="Only root may give a file any group")
def test_a_replaced_report_keeps_its_group(run, write):
    run("check", write(LOG), "--report", "report.json")
    os.chown("report.json", -1, 4242)
    Path("report.json").chmod(0o640)
    run("check", "log.csv", "--report", "report.json")
    status = Path("report.json").stat()
    assert (status.st_gid, stat.S_IMODE(status.st_mode)) == (4242, 0o640)


@pytest.mark.parametrize("format", ["text", "json", "csv", "junit", "github"])
@pytest.mark.parametrize("payout", [20, 30])
def test_every_format_names_what_was_left_out(run, write, format, payout):
    Path("logs").mkdir()
    write(b"%PDF-1.7", "logs/roster.pdf")
    book = openpyxl.Workbook()
    for row in ("Night shift", HEADER, f"1,1,20,A K,,9 8,{payout}"):
        book.active.append(row.split(","))
    book.create_sheet("Legend").append(["A means ace"])
    book.save("logs/log.xlsx")
    out = run("check", "logs", "--format", format).out
    assert all(words in out for words in ("roster.pdf", "Legend"))
    # On the screen, rows that show no play are listed only with the rest of how a file was read.
    assert "title" in (run("check", "logs", "--all").out if format == "text" else out)


def test_not_checked_adds_up_the_counts_of_all_logs(run, write):
    logs = [
        write("\n".join([HEADER, *(f"{n},1,10,K 2 8,,9 8,10" for n in range(hands))]), f"{at}.csv")
        for at, hands in enumerate((1, 2, 3))
    ]
    out = " ".join(run("check", *logs).out.split())
    assert (out.count("drew cards"), "6 hands drew cards" in out) == (1, True)
    assert out.count("Insurance was not checked: no columns") == 1


def test_the_table_by_code_has_the_sums_of_the_findings_that_it_counts(run, notes):
    summary = json.loads(run("check", "log.csv", *notes(REPAID), "--format", "json").out)["summary"]
    (by_code,) = summary["by_code"]
    assert (by_code["findings"], by_code["money"][0]["underpaid"]) == (1, "10.00")


@pytest.mark.parametrize(("cell", "typed"), [("H1", "✓"), ("B5", 999)])
def test_a_mark_or_a_changed_sum_on_the_summary_sheet_counts_too(run, write, cell, typed):
    run("check", write(LOG), "--report", "report.xlsx")
    book = openpyxl.load_workbook("report.xlsx")
    book.worksheets[0][cell] = typed
    book.save("report.xlsx")
    assert run("check", "log.csv", "--report", "report.xlsx").code == 2


def test_a_log_under_a_reports_name_is_not_replaced(run, write):
    assert run("check", ".", "--report", write(LOG, "night.html")).code == 2
    assert Path("night.html").read_text().strip() == LOG


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege on Windows")
@pytest.mark.parametrize("ending", ["json", "xlsx"])
def test_a_report_path_that_is_a_link_stays_one(run, write, ending):
    Path("archive").mkdir()
    link, target = Path(f"latest.{ending}"), Path("archive", f"night.{ending}")
    link.symlink_to(target)
    run("check", write(f"{HEADER}\n1,1,20,A K,,9 8,20"), "--report", link)
    assert (link.is_symlink(), target.stat().st_size > 0) == (True, True)


@pytest.mark.parametrize(
    "typed", ["Ask Otto", "id,status,reason,reviewer,remark\nF1,accepted,seen,AM,ask Otto"]
)
def test_a_file_that_someone_else_made_is_not_replaced(run, write, typed):
    name = write(typed, "mine.csv")
    passed_back = ("--reviewed", name) if "status" in typed else ()
    assert run("check", write(LOG), *passed_back, "--report", name).code == 2
    assert Path(name).read_text().strip() == typed


@pytest.mark.parametrize(("sheet", "cell"), [(0, None), (0, "A3"), (2, "B3"), (2, "E2")])
@pytest.mark.parametrize("lang", ["en", "de"])
def test_a_workbook_that_lost_its_digests_is_judged_by_its_shape(run, write, sheet, cell, lang):
    check = ("check", write(LOG), "--report", "report.xlsx", "--lang", lang)
    run(*check)
    book = openpyxl.load_workbook("report.xlsx")
    book.custom_doc_props.props.clear()
    if cell:
        book.worksheets[sheet][cell] = "Seen by the pit boss"
    book.save("report.xlsx")
    assert run(*check).code == (2 if cell else 1)


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize("released", [False, True])
def test_a_column_added_to_a_list_of_cases_is_not_overwritten(run, write, released, is_added):
    run("check", write(LOG), "--book", "book", "--day", "2026-03-14")
    listing = ("book", "cases", "--book", "book", "--report", "cases.xlsx")
    run(*listing)
    if released:
        shutil.copyfile(ROOT / "tests/released/1.1.0/history/cases.xlsx", "cases.xlsx")
    book = openpyxl.load_workbook("cases.xlsx")
    book.active.delete_rows(3, book.active.max_row)
    for cell in book.active[2][1:7]:
        cell.value = None
    if is_added:
        book.active.cell(2, book.active.max_column + 1, "ask Otto")
    book.save("cases.xlsx")
    assert run(*listing).code == (2 if is_added else 0)
