"""A round counts once, a changed copy is told, and the terms of a recorded round stay fixed."""

import gzip
import json
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.book.nights import BOOK, JUNE, assert_is_clear, bj_audit, read_book, succeed
from tests.helpers import COMMAND, HEADER

HEAD = f"time,table,{HEADER}"
# The blackjack is 5 short, and the dealer stops on 16.
SHORT_BLACKJACK = "2025-06-01 21:00,BJ1,1,1,10,A K,,9 8,10"
FAIR = "2025-06-01 21:01,BJ1,2,1,10,K 9,stand,K 8,10"
UNDERDRAW = "2025-06-01 21:02,BJ1,3,1,10,K 9,stand,K 6,10"
LAST = "2025-06-01 21:03,BJ1,4,1,10,K 7,stand,K 8,-10"
NIGHT = (SHORT_BLACKJACK, FAIR, UNDERDRAW, LAST)
FOUND = ["blackjack-payout", "dealer-underdraw"]


def log(name, *rows, head=HEAD):
    Path(name).write_text("\n".join([head, *rows, ""]))
    return name


def record(name, *rows, head=HEAD, flags=()):
    return bj_audit("check", log(name, *rows, head=head), *BOOK, "--payout", "net", *flags)


def state():
    """Return the book's hands, and the codes of the cases that are not superseded."""
    book = read_book()
    codes = sorted(case["code"] for case in book.cases if case["status"] != "superseded")
    return book.report["hands"], codes


def without_column(rows, position):
    return [",".join(row.split(",")[:position] + row.split(",")[position + 1 :]) for row in rows]


@pytest.fixture
def night():
    assert record("night.csv", *NIGHT).code == 1
    assert state() == (4, FOUND)


COPIES = {
    "in another order": (HEAD, NIGHT[::-1]),
    "in part": (HEAD, NIGHT[1:3]),
    "with suits": (HEAD, [SHORT_BLACKJACK.replace("A K", "AS KH"), *NIGHT[1:]]),
    "with players": (f"{HEAD},player", [f"{row},P1" for row in NIGHT]),
    "without tables": (HEAD.replace("table,", ""), without_column(NIGHT, 1)),
    "without a clock": (HEAD, [row[:10] + row[16:] for row in NIGHT]),
    "stamped later": (HEAD, [row.replace(",BJ1", ":40,BJ1") for row in NIGHT]),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_faithful_copy_counts_once(night, kind):
    head, rows = COPIES[kind]
    ids = [case["id"] for case in read_book().cases]
    assert "log-changed" not in record("copy.csv", *rows, head=head).out
    assert state() == (4, FOUND)
    assert [case["id"] for case in read_book().cases] == ids


EDITS = {
    "a sum": [SHORT_BLACKJACK[:-2] + "15", *NIGHT[1:]],
    "a stake": [SHORT_BLACKJACK, FAIR.replace(",10,K 9", ",20,K 9"), *NIGHT[2:]],
    "a card": [SHORT_BLACKJACK.replace("A K", "A 9"), *NIGHT[1:]],
    "a further card for the dealer": [*NIGHT[:2], UNDERDRAW.replace("K 6", "K 6 2"), LAST],
    "a decision that explains the sum": [SHORT_BLACKJACK.replace(",,", ",even-money,"), *NIGHT[1:]],
    "a round left out": [*NIGHT[:2], LAST],
    "several things": [SHORT_BLACKJACK[:-2] + "15", FAIR[:-2] + "5", LAST],
}


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_is_one_error_however_often_it_comes(night, kind):
    for _ in range(2):
        ran = record("night.csv", *EDITS[kind], flags=["--format", "json"])
        codes = [each["code"] for each in json.loads(ran.out)["findings"]]
        assert (ran.code, codes.count("log-changed")) == (1, 1)
        assert state() == (4, [*FOUND, "log-changed"])


def test_an_edited_log_is_told_under_any_name_and_order_and_cannot_be_superseded_away(night):
    edited = EDITS["a sum"]
    record("one.csv", *edited)
    assert "log-changed" in record("two.csv", *edited[::-1], flags=["--supersede", "Trust me"]).out
    assert state() == (4, [*FOUND, "log-changed", "log-changed"])


def test_files_that_follow_or_overlap_each_other_are_no_change():
    for name, rows in {"a.csv": NIGHT[:2], "c.csv": NIGHT[3:], "b.csv": NIGHT[1:]}.items():
        record(name, *rows)
    record("other-table.csv", *(row.replace("BJ1", "BJ2") for row in (FAIR, LAST)))
    assert state() == (6, FOUND)


def test_a_column_that_excuses_a_finding_supersedes_it_openly():
    doubled_for_less = "2025-06-01 21:00,BJ1,1,1,10,6 5 K,double,K 8,15"
    Path("r.toml").write_text("double_for_less = true")
    record("first.csv", doubled_for_less, flags=["--rules", "r.toml"])
    assert state() == (1, ["wrong-amount"])
    ran = record(
        "more.csv", f"{doubled_for_less},5", head=f"{HEAD},double", flags=["--rules", "r.toml"]
    )
    assert "superseded: 1" in " ".join(ran.out.split())
    assert state() == (1, [])


UNDATED = without_column(NIGHT, 0)
UNDATED_HEAD = HEAD.removeprefix("time,")


def test_a_log_with_no_dates_needs_its_day_and_keeps_its_ids():
    refused = record("undated.csv", *UNDATED, head=UNDATED_HEAD)
    assert_is_clear(refused)
    assert "--day" in refused.err
    assert not Path("book").exists()
    record("undated.csv", *UNDATED, head=UNDATED_HEAD, flags=["--day", "05.06.2025"])
    record("again.csv", *UNDATED[::-1], head=UNDATED_HEAD, flags=["--day", "2025-06-05"])
    plain = json.loads(succeed("check", "undated.csv", "--format", "json", code=1))["findings"]
    assert state() == (4, FOUND)
    assert [(case["id"], case["day"]) for case in read_book().cases] == [
        (each["id"], "2025-06-05") for each in plain
    ]
    record("cut.csv", *UNDATED[:2], UNDATED[3], head=UNDATED_HEAD, flags=["--day", "2025-06-05"])
    assert state() == (4, [*FOUND, "log-changed"])


def test_the_same_id_on_two_days_is_two_cases():
    for day in ("2025-06-05", "2025-06-06"):
        ran = record("undated.csv", *UNDATED, head=UNDATED_HEAD, flags=["--day", day])
    assert "2025-06-05" in ran.out
    note = ("book", "note", read_book().cases[0]["id"], *BOOK, "--reason", "r", "--reviewer", "R")
    assert "--day" in bj_audit(*note).err
    succeed(*note, "--day", "2025-06-06")
    assert [len(case["notes"]) for case in read_book().cases] == [0, 0, 1, 0]


def test_superseding_one_day_of_a_file_leaves_its_other_day():
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    undated = log("undated.csv", *UNDATED, head=UNDATED_HEAD)
    for day in ("2025-06-05", "2025-06-06"):
        succeed("check", undated, *BOOK, "--day", day, code=1)
    again = ("check", undated, *BOOK, "--supersede", "Corrected")
    succeed(*again, "--day", "2025-06-06", "--rules", "even.toml", code=1)
    assert state() == (8, [*FOUND, "dealer-underdraw"])
    said = " ".join(succeed(*again, "--day", "2025-06-07", code=1).split())
    assert "no longer counts for 2025-06-05, 2025-06-06" in said
    assert state() == (4, FOUND)
    assert {"2025-06-05", "2025-06-06"} <= set(read_book().report["days_missing"])


def test_a_wrong_day_beside_the_right_one_is_withdrawn_and_its_repayment_follows():
    undated = log("undated.csv", *UNDATED, head=UNDATED_HEAD)
    for day in ("2025-06-05", "2025-06-06"):
        succeed("check", undated, *BOOK, "--day", day, code=1)
    paid = ("--day=2025-06-05", "--status=corrected", "--reason=Paid", "--reviewer=R")
    succeed("book", "note", read_book().cases[0]["id"], *BOOK, *paid)
    succeed("check", undated, *BOOK, "--day", "2025-06-06", "--supersede", "Wrong day", code=1)
    book = read_book()
    assert (book.report["hands"], "2025-06-05" in book.report["days_missing"]) == (4, True)
    assert [case["status"] for case in book.cases if case["day"] == "2025-06-06"] == [
        "corrected",
        "open",
    ]


def test_the_day_chooses_the_rules_of_a_log_with_no_dates():
    Path("r.toml").write_text('[[changes]]\nfrom = 2025-06-06\nblackjack_pays = "1:1"\n')
    for day in ("2025-06-05", "2025-06-06"):
        record(
            f"{day}.csv", UNDATED[0], head=UNDATED_HEAD, flags=["--day", day, "--rules", "r.toml"]
        )
    assert [case["day"] for case in read_book().cases] == ["2025-06-05"]


def test_a_day_that_the_log_contradicts_is_refused():
    assert_is_clear(record("night.csv", *NIGHT, flags=["--day", "2025-06-09"]))


def test_an_unreadable_row_counts_once_too():
    for name, rows in (("a.csv", [*NIGHT, "x,BJ1"]), ("b.csv", ["x,BJ1", *NIGHT[::-1]])):
        record(name, *rows)
    assert state() == (5, [*FOUND, "unreadable-row"])


@pytest.mark.parametrize(
    "flags", [("--from", "2025-06-02"), ("--select", "bet-limit"), ("--pseudonymise",)]
)
def test_what_a_report_hides_still_reaches_the_book(flags, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "a key")
    rows = [f"{row},Eva" for row in (*NIGHT, FAIR.replace("06-01", "06-02"))]
    record("night.csv", *rows, head=f"{HEAD},dealer", flags=flags)
    assert state() == (5, FOUND)
    assert {case["dealer"] for case in read_book().cases} == {"Eva"}


@pytest.mark.parametrize(
    ("rules", "is_refused"),
    [
        ('blackjack_pays = "1:1"', True),
        ("[tables.BJ1]\ndecks = 8", True),
        ("[[changes]]\nfrom = 2025-06-01\ndecks = 8", True),
        ("# Only a comment is new.", False),
        ("[tables.BJ2]\ndecks = 8", False),
        ("[[changes]]\nfrom = 2025-06-02\ndecks = 8", False),
    ],
)
@pytest.mark.parametrize("rows", [NIGHT, NIGHT[1:]], ids=["the same file", "a copy"])
def test_only_the_rules_in_force_for_recorded_rounds_are_fixed(night, rules, is_refused, rows):
    Path("r.toml").write_text(rules)
    ran = record("again.csv", *rows, flags=["--rules", "r.toml"])
    assert (ran.code, "--supersede" in ran.err) == ((2, True) if is_refused else (1, False))
    assert state() == (4, FOUND)


@pytest.mark.parametrize("flags", [("--mapping", "m.toml"), ("--day-starts", "22")])
def test_another_reading_of_recorded_rounds_is_refused(night, flags):
    Path("m.toml").write_text("minor_units = true")
    assert "--supersede" in record("night.csv", *NIGHT, flags=flags).err


def test_superseding_a_copy_changes_only_its_own_rounds_and_can_be_undone(night):
    later = SHORT_BLACKJACK.replace("21:00,BJ1,1", "21:04,BJ1,5")
    record("later.csv", LAST, later)
    Path("even.toml").write_text('blackjack_pays = "1:1"')
    record(
        "part.csv", later, flags=["--rules", "even.toml", "--supersede", "Even money from round 5"]
    )
    assert state() == (5, FOUND)
    assert [case["round"] for case in read_book().cases if case["superseded"]] == ["5"]
    record("part.csv", later, flags=["--supersede", "It was 3:2 after all"])
    assert state() == (5, ["blackjack-payout", *FOUND])
    succeed("book", "seal", "june.zip", *BOOK, *JUNE)
    succeed("book", "verify", "june.zip")


def test_gaps_are_recorded_when_they_are_looked_for():
    record("night.csv", SHORT_BLACKJACK, LAST)
    record("night.csv", SHORT_BLACKJACK, LAST, flags=["--check-gaps"])
    record("copy.csv", LAST, SHORT_BLACKJACK)
    assert state() == (2, ["blackjack-payout", "round-gap"])
    succeed("book", "seal", "june.zip", *BOOK, *JUNE)
    succeed("book", "verify", "june.zip")


def in_a_zip():
    with zipfile.ZipFile("nights.zip", "w") as archive:
        archive.write(log("night.csv", *NIGHT), "june/night.csv")
    return "nights.zip"


def gzipped():
    Path("night.csv.gz").write_bytes(gzip.compress(Path(log("night.csv", *NIGHT)).read_bytes()))
    return "night.csv.gz"


def partitioned():
    Path("lake/table=BJ1").mkdir(parents=True)
    rows = [row.split(",") for row in without_column(NIGHT, 1)]
    columns = dict(zip(f"time,{HEADER}".split(","), zip(*rows, strict=True), strict=True))
    pq.write_table(pa.table(columns), "lake/table=BJ1/part.parquet")
    return "lake"


def a_database():
    with closing(sqlite3.connect("night.db")) as database, database:
        database.execute(f"CREATE TABLE hands ({HEAD.replace('table', 'Tisch')})")
        database.executemany(
            f"INSERT INTO hands VALUES (?{',?' * 8})", [r.split(",") for r in NIGHT]
        )
    return "night.db"


@pytest.mark.parametrize("export", [in_a_zip, gzipped, partitioned, a_database])
def test_any_container_can_be_audited_again_from_the_book(export):
    succeed("check", export(), *BOOK, code=1)
    record("copy.csv", *EDITS["a sum"])
    assert state() == (4, [*FOUND, "log-changed"])
    assert {case["table"] for case in read_book().cases} == {"BJ1"}
    succeed("book", "seal", "june.zip", *BOOK, *JUNE)
    succeed("book", "verify", "june.zip")


def test_a_log_from_a_pipe_is_stored():
    text = Path(log("night.csv", *NIGHT)).read_bytes()
    subprocess.run([*COMMAND, "check", "-", *BOOK], input=text, capture_output=True)
    assert [gzip.decompress(path.read_bytes()) for path in Path("book/logs").iterdir()] == [text]


def test_checking_the_original_again_mends_its_stored_copy(night):
    (copy,) = Path("book/logs").iterdir()
    copy.write_bytes(b"rot")
    record("night.csv", *NIGHT)
    assert gzip.decompress(copy.read_bytes()) == Path("night.csv").read_bytes()


def test_the_book_and_its_reports_are_no_logs_of_their_folder(night):
    succeed("book", "cases", *BOOK, "--report", "open.xlsx", "--report", "open.json")
    succeed("book", "report", *BOOK, *JUNE, "--lang=de", "--report=june.xlsx", "--report=june.json")
    succeed("book", "seal", "june.zip", *BOOK, *JUNE)
    report = json.loads(succeed("check", ".", *BOOK, "--format", "json", code=1))
    assert [each["file"] for each in report["inputs"]] == ["night.csv"]
    assert len(report["skipped_files"]) == 6


def test_without_a_book_nothing_is_stored_and_its_flags_are_refused():
    succeed("check", log("night.csv", *NIGHT), code=1)
    for flags in (["--day", "2025-06-01"], ["--supersede", "Why not"]):
        assert "--book" in bj_audit("check", "night.csv", *flags).err
    assert [path.name for path in Path().iterdir()] == ["night.csv"]


def test_the_settings_file_names_the_book_but_never_supersedes():
    Path("bj-audit.toml").write_text('book = "book"')
    succeed("check", log("night.csv", *NIGHT), code=1)
    assert len(json.loads(succeed("book", "cases", "--format", "json"))["cases"]) == 2
    Path("bj-audit.toml").write_text('book = "book"\nsupersede = "always"')
    assert_is_clear(bj_audit("check", "night.csv"))


def test_a_run_without_rules_takes_the_file_that_the_desk_would_use(write):
    write('blackjack_pays = "6:5"', "rules.toml")
    assert "underpaid 2.00" in bj_audit("check", log("night.csv", *NIGHT), *BOOK).out
