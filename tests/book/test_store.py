"""What goes wrong is put down to its true cause, and stored sentences outlive their wording."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from auditor.base.errors import AuditError
from auditor.book.store import open_book
from auditor.reports import files
from tests.book.nights import BOOK, assert_is_clear, bj_audit, succeed
from tests.book.test_recording import NIGHT, log, record
from tests.helpers import COMMAND, HEADER


def alter(statement):
    with closing(sqlite3.connect("book/casebook.sqlite")) as database, database:
        database.execute(statement)


@pytest.mark.parametrize("command", [("check", "night.csv"), ("book", "cases")])
def test_a_file_is_no_casebook(command):
    ran = bj_audit(*command, "--book", log("night.csv", *NIGHT))
    assert_is_clear(ran)
    assert "night.csv is a file" in ran.err


def test_a_fault_elsewhere_is_not_blamed_on_the_book():
    record("night.csv", *NIGHT)
    with pytest.raises(AuditError, match=r"^absent\.csv"), open_book(Path("book")):
        Path("absent.csv").read_bytes()
    with pytest.raises(AuditError, match=r"^A step"), open_book(Path("book")) as book:
        book.rows("SELECT nonsense")
    alter("DROP TABLE tallies")
    assert "damaged" in bj_audit("book", "cases", *BOOK).err


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_sentence_that_this_version_no_longer_has_is_shown_as_it_was_stored(language):
    record("night.csv", *NIGHT)
    alter("UPDATE findings SET record = replace(record, 'where he must draw', 'in older words')")
    listed = succeed("book", "cases", *BOOK, "--lang", language, "--format", "json")
    assert "The dealer stopped on 16, in older words." in listed


def test_a_file_that_windows_holds_for_a_moment_is_put_in_place(monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "In use")] * 2

    def held_by_a_scanner(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held_by_a_scanner)
    monkeypatch.setattr(files, "_PAUSES", (0, 0))
    assert record("night.csv", *NIGHT).code == 1
    assert len(list(Path("book/logs").iterdir())) == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_the_wait_for_a_locked_book(write):
    log = write(f"time,{HEADER}\n2025-06-01 21:00,1,1,20,A K,,9 8,30")
    succeed("check", log, *BOOK)
    with closing(sqlite3.connect("book/casebook.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with subprocess.Popen(
            [*COMMAND, "book", "cases", *BOOK],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as waiting:
            files = psutil.Process(waiting.pid).open_files
            while not any(each.path.endswith(".sqlite") for each in files()):
                time.sleep(0.05)
            waiting.send_signal(signal.SIGINT)
            assert waiting.wait(30) == 130
