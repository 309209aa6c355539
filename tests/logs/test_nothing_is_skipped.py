"""A log with an error never passes, however people have mishandled it."""

import csv
import io
import itertools
import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import auditor
from tests.helpers import HEADER, SAMPLES, found
from tests.simulator import simulate

RIGHT, WRONG = "1,1,20,A K,,9 8,30", "2,1,20,A K,,9 8,20"
COLUMNS = ["time", "table", "round", "seat", "hand", "player", "bet", "double", "player_cards"]
COLUMNS += ["decisions", "dealer_cards", "payout", "insurance", "insurance_payout"]
CLEAN = [[row[name] for name in COLUMNS] for row in simulate(14, seed=7, tables=1).rows]
PLANTED = ["2026-03-14 23:59:00", "BJ9", "1", "1", "", "P1", "20", "", "AS KH", "", "9D 8C", "20"]
PLANTED += ["", ""]
TEXT_ENDINGS = ["csv", "txt", "log", "dat", "bak", "CSV.old", "1", "xls", "json"]


def passes(*paths):
    try:
        return auditor.check(list(paths)).passed
    except auditor.AuditError:
        return False


def mishandled(draw, rows):
    """Return a piece of a log as rows, with its header in place, moved or dropped."""
    rows = [list(row) for row in rows]
    header = draw(st.sampled_from(["top", "top", "top", "dropped", "moved", "twice", "titled"]))
    if header in ("moved", "twice"):
        rows.insert(draw(st.integers(0, len(rows))), COLUMNS)
    if header in ("top", "twice", "titled"):
        rows.insert(0, COLUMNS)
    if header == "titled":
        rows[:0] = [["Night shift"], *[[]] * draw(st.sampled_from([0, 1, 60]))]
    return rows


def save_as_text(draw, rows, folder, name):
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t")), lineterminator="\n").writerows(rows)
    content = text.getvalue()
    for _ in range(draw(st.sampled_from([0, 0, 1, 2]))):
        starts = [0, *(at + 1 for at, letter in enumerate(content) if letter in ",;\t\n")]
        at = draw(st.sampled_from(starts))
        content = f'{content[:at]}"{content[at:]}'
    is_joined = draw(st.booleans())
    path = folder / ("joined.csv" if is_joined else f"{name}.{draw(st.sampled_from(TEXT_ENDINGS))}")
    with path.open("a", encoding="utf-8") as file:
        file.write(content)


def save_as_sheet(draw, rows, book):
    sheet = book.create_sheet()
    for row in rows:
        sheet.append([cell or None for cell in row])
    if draw(st.booleans()):
        top, left = draw(st.integers(1, len(rows))), draw(st.integers(1, len(COLUMNS)))
        down, across = draw(st.sampled_from([(1, 0), (2, 0), (0, 1), (0, 4)]))
        sheet.merge_cells(
            start_row=top, start_column=left, end_row=top + down, end_column=left + across
        )


def test_the_log_that_is_mishandled_has_just_the_planted_error(check):
    text = "\n".join(map(",".join, [COLUMNS, *CLEAN]))
    assert found(check(text)) == []
    assert found(check(f"{text}\n{','.join(PLANTED)}"))[0].endswith("blackjack-payout -10.00")


@pytest.mark.slow
@settings(max_examples=int(os.environ.get("BJ_AUDIT_EXAMPLES", "250")))
@given(st.data())
def test_a_mishandled_log_with_an_error_never_passes(data):
    draw, rows = data.draw, list(CLEAN)
    rows.insert(draw(st.integers(0, len(rows))), PLANTED)
    # The planted row is often alone in its piece, where nothing else can fail the run.
    near = st.sampled_from([rows.index(PLANTED), rows.index(PLANTED) + 1])
    cuts = sorted({0, len(rows), *draw(st.lists(near | st.integers(0, len(rows)), max_size=3))})
    book = openpyxl.Workbook()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for start, end in itertools.pairwise(cuts):
            piece = rows[start:end]
            if PLANTED not in piece and draw(st.booleans()):
                text = "\n".join(map(",".join, [COLUMNS, *piece]))
                (folder / f"sound{start}.csv").write_text(text)
            elif draw(st.booleans()):
                save_as_text(draw, mishandled(draw, piece), folder, start)
            else:
                save_as_sheet(draw, mishandled(draw, piece), book)
        if len(book.worksheets) > 1:
            book.save(folder / f"book.{draw(st.sampled_from(['xlsx', 'xlsx', 'bak', 'csv']))}")
        assert not passes(folder)


@pytest.fixture
def folder(write):
    Path("logs").mkdir()
    write(f"{HEADER}\n{RIGHT}", "logs/a.csv")
    return Path("logs")


@pytest.mark.parametrize("name", ["b.log", "b", "b.pdf", "b.csv.1", "b.db"])
def test_a_log_is_read_whatever_its_ending(folder, write, name):
    write(f"{HEADER}\n{WRONG}", folder / name)
    assert found(auditor.check(folder)) == ["2 blackjack-payout -10.00"]


def test_files_that_show_no_play_are_skipped_and_named(folder, write):
    others = {
        "export.log": b"2026-03-14 21:00 export started\n2026-03-14 21:01 wrote 2 files\n",
        "photo.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
        "README.md": b"Write a hand as `AS KH 9D`, with spaces.\n",
        ".b.csv": f"{HEADER}\n{WRONG}\n".encode(),
    }
    for name, content in others.items():
        write(content, folder / name)
    report = auditor.check(folder).to_dict()
    assert report["summary"]["passed"]
    assert {Path(each["file"]).name for each in report["skipped_files"]} == set(others)
    assert not passes(folder, folder / ".b.csv")


@pytest.mark.skipif(os.name == "nt", reason="Links take special rights on Windows")
def test_linked_folders_are_read_once(folder, write):
    Path("elsewhere").mkdir()
    write(f"{HEADER}\n{WRONG}", "elsewhere/b.csv")
    (folder / "link").symlink_to(Path("elsewhere").resolve())
    Path("elsewhere/back").symlink_to(folder.resolve())
    assert found(auditor.check(folder)) == ["2 blackjack-payout -10.00"]


def test_a_closed_folder_under_a_wildcard_is_an_error(folder, run, monkeypatch):
    Path("locked").mkdir()
    listdir = os.listdir

    def refuse(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refuse)
    ran = run("check", "*/*.csv")
    assert (ran.code, "locked" in ran.err) == (2, True)


@pytest.mark.parametrize(
    "cards", ["2 3 4 / 2 5 4", "2 3 4 | 2 5 4", "2 3 4, 2 5 4", "2-3-4 2-5-4", "2 3 4 + 2 5 4"]
)
def test_two_hands_in_a_cell_are_not_one(check, cards):
    assert found(check(f'{HEADER}\n1,1,10,"{cards}",,9 8,10')) == ["2 unreadable-row"]


@pytest.mark.parametrize("word", ["press", "shed", "dress"])
def test_an_unknown_word_is_not_spelt_out(check, word):
    assert found(check(f"{HEADER}\n1,1,10,K 9,{word},9 8,10")) == ["2 unreadable-row"]


@pytest.mark.parametrize(("event", "verified"), [("amend", 0), ("end of round", 1)])
def test_only_an_event_of_housekeeping_casts_no_doubt_on_its_round(check, event, verified):
    steps = ["bet,1,10", "card,1,K", "card,dealer,9", "card,1,K", "card,dealer,8", "payout,1,10"]
    log = "\n".join(["round,event,seat,value", *(f"1,{step}" for step in [*steps, f"{event},,"])])
    assert check(log).summary.verified_hands == verified


@pytest.mark.parametrize("word", ["Patt", "Remis"])
def test_german_words_for_a_stand_off(check, word):
    log = f"round,player_cards,dealer_cards,result\n1,K 8,K 8,{word}\n2,K 9,K 8,{word}"
    assert found(check(log)) == ["3 false-standoff"]


def workbook(times, *cells):
    with xlsxwriter.Workbook("log.xlsx") as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "dd.mm.yyyy hh:mm"})
        sheet.write_row(0, 0, ["time", *HEADER.split(","), "double"])
        for row, time in enumerate(times, 1):
            sheet.write_row(row, 1, [row, 1, 20, "A K", "", "9 8", 20])
            sheet.write(row, 0, time, clock)
        for cell in cells:
            sheet.write_formula(*cell)
    return "log.xlsx"


def test_midnight_keeps_its_clock():
    report = auditor.check(workbook([datetime(2026, 3, 14, 23, 59), datetime(2026, 3, 15)]))
    assert list(report.findings["gaming_day"]) == ["2026-03-14"] * 2


def test_an_error_cell_needs_no_address():
    workbook([datetime(2026, 3, 14, 21)], ("I2", "=Z1", None, "#REF!"))
    with zipfile.ZipFile("log.xlsx") as old, zipfile.ZipFile("bare.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="I2"', b"<c"))
    assert found(auditor.check("bare.xlsx")) == ["2 blackjack-payout -10.00", "2 unreadable-row"]


@pytest.mark.parametrize(
    "text",
    [
        "round bet player_total dealer_total payout\n1 10 19 17 500",
        "round=1 player=K,9 dealer=K,7 bet=10 payout=500",
    ],
)
def test_play_in_a_form_that_cannot_be_read_is_not_skipped(folder, write, text):
    write(text, folder / "b.prn")
    assert not passes(folder)


@pytest.mark.parametrize("title", ["WARNINGS: 0", "INCOMPLETE export of 14.03.2026"])
def test_a_title_does_not_make_a_log_a_report(folder, write, title):
    write(f"{title}\n{HEADER}\n{WRONG}", folder / "b.csv")
    assert not passes(folder)


@pytest.mark.parametrize("lang", ["en", "de"])
@pytest.mark.parametrize("log", ["shift.csv", "clean-shift.csv", "unverified.csv"])
def test_the_saved_output_of_a_run_is_no_log(folder, write, run, lang, log):
    log = SAMPLES / log if "shift" in log else write(f"{HEADER}\n1,1,10,19,stand,18,10", log)
    (folder / "output.txt").write_text(run("check", log, "--lang", lang).out, "utf-8")
    assert passes(folder)


@pytest.mark.parametrize(
    ("name", "content"),
    [("b.log", f"{HEADER}\n{WRONG}\n\0\0\0".encode()), ("b.zip", b""), ("b.gz", bytes(range(30)))],
)
def test_a_damaged_file_in_a_folder_is_not_skipped(folder, write, name, content):
    write(content, folder / name)
    assert not passes(folder)


def test_a_database_that_is_cut_inside_a_page_is_not_skipped(folder):
    with closing(sqlite3.connect(folder / "b.db")) as database, database:
        database.execute(f"CREATE TABLE log ({HEADER})")
        database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", WRONG.split(","))
    os.truncate(folder / "b.db", 5_000)
    with pytest.raises(auditor.AuditError, match="cut or damaged"):
        auditor.check(folder)


@pytest.mark.parametrize(
    ("remark", "passed"),
    [
        ("3 Meier 1 20 as kh 9d 8c 20", False),
        ("3 Meier 1 20 A-K 9-8 20", False),
        ("Round 3 seat 1 bet 20 player 20 dealer 18 paid 200", False),
        ("Round 3 bet 10 player 17 dealer 20 paid 200", False),
        ("Printed on 14.03.2026 at 21:04 as page 1 of 3", True),
        ("Tables 1 2 3 4 closed early", True),
    ],
)
def test_a_remark_is_skipped_unless_it_tells_of_a_hand(check, remark, passed):
    assert check(f"{HEADER}\n{RIGHT}\n{remark}").passed == passed


def test_hands_beside_the_log_are_not_ignored(write):
    assert not passes(write(f"{HEADER},,,,,,,\n{RIGHT},{WRONG}"))


@pytest.mark.parametrize(
    ("rows", "passed"),
    [
        (["Denomination,5,25,100,500", "Opening,100,80,40,10"], True),
        (["Denomination,2.50,5,25,100", "Opening,100,80,40,10"], True),
        (["Round,Player cards,Dealer cards"], True),
        (["Round,Player cards,Dealer cards", "3,A K,9 8"], False),
        (["Dealer,Supervisor,Drop,Win", "AK,JT,5000,800"], True),
        (["Runde,Einsatz,Gast,Bank,Zahlung", "3,20,20,18,200"], False),
    ],
)
def test_a_second_sheet_is_skipped_unless_it_shows_play(rows, passed):
    book = openpyxl.Workbook()
    for sheet, texts in ((book.active, [HEADER, RIGHT]), (book.create_sheet(), rows)):
        for text in texts:
            sheet.append(text.split(","))
    book.save("log.xlsx")
    assert passes("log.xlsx") == passed
