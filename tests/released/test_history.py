"""A book of format 1 with every kind of history is migrated whole, or not at all."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.book.nights import BOOK, assert_seals, bj_audit, report_of, succeed
from tests.released.record_history import MARCH, night
from tools.messages import german_texts

pytestmark = pytest.mark.slow

HISTORY = Path(__file__).parent / "1.1.0" / "history"
DATABASE = Path("book/casebook.sqlite")
FLAGS = {
    "repaid.csv": ["--check-gaps"],
    "undated.csv": ["--day", "2026-03-06"],
    "layered.csv": ["--rules", "layers.toml"],
}
LOGS = [*sorted(path.name for path in HISTORY.glob("*.csv")), "night.xlsx"]


@pytest.fixture(autouse=True)
def released_book():
    shutil.copytree(HISTORY, ".", copy_function=shutil.copy, dirs_exist_ok=True)


def cases():
    return json.loads(succeed("book", "cases", *BOOK, "--all", "--format", "json"))["cases"]


def as_released(found, released):
    """Return what is found, less the keys that the release did not have."""
    if isinstance(released, dict):
        return {key: as_released(found[key], released[key]) for key in released}
    if isinstance(released, list) and len(found) == len(released):
        return list(map(as_released, found, released))
    return found


def assert_is_as_released():
    released = json.loads((HISTORY / "cases.json").read_text("utf-8"))["cases"]
    assert as_released(cases(), released) == released
    report = json.loads((HISTORY / "report.json").read_text("utf-8"))
    lasting = {key: report[key] for key in report.keys() - {"tool", "made", "open_by_age"}}
    assert as_released(report_of(MARCH), lasting) == lasting


def query(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


def test_every_case_note_and_sum_stays_and_the_old_database_is_kept():
    assert_is_as_released()
    assert query(DATABASE, "PRAGMA user_version") == [(2,)]
    assert Path("book/casebook-format-1.sqlite").read_bytes() == (HISTORY / DATABASE).read_bytes()


def test_a_migrated_book_has_the_layout_of_a_new_one():
    cases()
    bj_audit("check", "honest.csv", "--book", "new")
    layout = (
        "SELECT m.type, m.name, c.* FROM sqlite_master AS m "
        "LEFT JOIN pragma_table_info(m.name) AS c ORDER BY m.name, cid"
    )
    assert query(DATABASE, layout) == query("new/casebook.sqlite", layout)


def test_checking_the_logs_again_as_before_changes_nothing():
    for name in LOGS:
        ran = bj_audit("check", name, *BOOK, *FLAGS.get(name, []), "--format", "json")
        assert ran.code in (0, 1), ran
        report = json.loads(ran.out)
        assert "0 new logs, 0 new cases" in " ".join(report["notes"])
        own = [c["id"] for c in cases() if c["file"] == name and c["status"] != "superseded"]
        assert set(own) <= {each["id"] for each in report["findings"]}
    assert_is_as_released()


def test_a_list_of_cases_that_the_release_wrote_brings_no_further_note():
    succeed("check", *BOOK, "--reviewed", "cases.xlsx")
    assert_is_as_released()


@pytest.mark.parametrize(
    ("name", "flags"),
    [("cash-out.csv", []), ("layered.csv", FLAGS["layered.csv"]), ("utc.csv", ["--timezone=UTC"])],
)
def test_a_copy_is_held_against_the_old_meaning_of_the_rules_and_the_old_clock(name, flags):
    header, *rows = Path(name).read_text().splitlines()
    Path("copy.csv").write_text("\n".join([header, *rows[::-1]]))
    before = [(each["id"], each["status"], each["open"]) for each in cases()]
    succeed("check", "copy.csv", *BOOK, *flags, code=1)
    assert [(each["id"], each["status"], each["open"]) for each in cases()] == before


def test_a_new_night_leaves_the_days_beside_it_alone():
    before = cases()
    Path("new.csv").write_text(night(12).replace("AS KH", "AD QS").replace("9D 8H", "9C 8S"))
    succeed("check", "new.csv", *BOOK, code=1)
    assert [each for each in cases() if each["day"] != "2026-03-12"] == before


def test_superseding_without_a_path_judges_those_days_by_this_version():
    def standing(day):
        own = (c for c in cases() if c["day"] == day and c["status"] != "superseded")
        return sorted(each["code"] for each in own)

    others = [each for each in cases() if each["day"] < "2026-03-08"]
    days = ("--from", "2026-03-08", "--to", "2026-03-10")
    succeed("check", *BOOK, *days, "--supersede", "New version", code=1)
    assert "illegal-decision" in standing("2026-03-08")
    assert "unchecked-bet" in standing("2026-03-10")
    assert [each for each in cases() if each["day"] < "2026-03-08"] == others
    assert_seals(MARCH)


def test_a_log_that_can_no_longer_be_read_keeps_its_cases():
    for stored in Path("book/logs").iterdir():
        stored.unlink()
    assert_is_as_released()
    before = cases()
    Path("more.csv").write_text(night(1).replace("BJ1", "BJ2").replace("9D 8", "TD 7"))
    assert "cannot be audited again" in " ".join(
        succeed("check", "more.csv", *BOOK, code=1).split()
    )
    assert [each for each in cases() if each["file"] != "more.csv"] == before


def test_every_stored_sentence_has_its_german():
    def templates(content):
        if isinstance(content, list) and content[:1] == ["Phrase"]:
            yield content[1]
        for each in content.values() if isinstance(content, dict) else content:
            yield from templates(each) if isinstance(each, dict | list) else ()

    stored = "SELECT json_extract(record, '$.message') FROM findings UNION "
    stored += "SELECT not_checked FROM entries UNION SELECT unverified FROM entries"
    found = {each for (text,) in query(DATABASE, stored) for each in templates(json.loads(text))}
    assert len(found) > 10
    assert {each for each in found if not each.startswith("{p0}")} <= german_texts().keys()


def test_the_seal_verifies():
    digest = Path("seal.sha256").read_text()
    assert succeed("book", "verify", "seal.zip", "--digest", digest).startswith("UNCHANGED")


# The process ends at once, before the nth statement that it sends or file that it puts in place.
KILLED = """
import os, sqlite3, sys
from itertools import count
from auditor.cli import main

steps, last, connect = count(1), int(sys.argv.pop(1)), sqlite3.connect

def step(*_):
    if next(steps) == last:
        os._exit(9)

def traced(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")  # So changes reach the file before their commit.
    database.set_trace_callback(step)
    return database

sqlite3.connect = traced
sys.addaudithook(lambda event, _: event == "os.rename" and step())
main()
"""


def test_a_migration_that_is_killed_at_any_step_loses_nothing():
    versions = []
    for last in range(1, 1000, 3):
        shutil.rmtree("book")
        shutil.copytree(HISTORY / "book", "book", copy_function=shutil.copy)
        command = [sys.executable, "-c", KILLED, str(last), "book", "cases", *BOOK]
        if subprocess.run(command, capture_output=True).returncode != 9:
            break
        versions += query(DATABASE, "PRAGMA user_version")[0]
        if versions[-1] == 1:
            assert DATABASE.read_bytes() == (HISTORY / DATABASE).read_bytes()
        assert_is_as_released()
    assert versions == sorted(versions)
    assert versions.count(1) > 20
    assert 2 in versions
