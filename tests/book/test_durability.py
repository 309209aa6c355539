"""Whatever befalls a writer, every acknowledged note stays, and every run is whole or absent."""

import gzip
import os
import shutil
import sqlite3
from contextlib import chdir, closing
from decimal import Decimal
from pathlib import Path

import pytest

from tests.book.bags import sha256
from tests.book.nights import (
    BOOK,
    JUNE,
    Night,
    assert_is_clear,
    bj_audit,
    note,
    read_book,
    succeed,
)
from tests.book.writers import FORKS, KILLED, Job, Writers

pytestmark = pytest.mark.slow

DATABASE = Path("book/casebook.sqlite")
NIGHTS = FIRST, SECOND, THIRD, FOURTH = [Night(day, hands=40) for day in (1, 2, 3, 4)]
RECORD_TWO_NIGHTS = ("check", SECOND.name, THIRD.name, *BOOK)
EARLIER_NOTE = "Asked for the video"
MOST_POINTS = 16 if FORKS else 2
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


@pytest.fixture(scope="module")
def writers():
    with closing(Writers()) as writers:
        yield writers


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Return a folder with all the logs, and a book of the first night with one note."""
    with chdir(folder := tmp_path_factory.mktemp("original")):
        for night in NIGHTS:
            night.write()
        succeed("check", FIRST.name, *BOOK, code=1)
        succeed(*note(read_book().case(FIRST.faults[0]), EARLIER_NOTE))
    return folder


@pytest.fixture
def restore(original):
    """Copy the original into the working folder, and return a function that does so again."""

    def restore(with_book=True):
        shutil.rmtree("book", ignore_errors=True)
        if with_book:
            shutil.copytree(original / "book", "book", copy_function=shutil.copy)

    for night in NIGHTS:
        shutil.copy(original / night.name, night.name)
    restore()
    return restore


@pytest.fixture
def cases(restore):
    """Return the first night's cases. Only the first has a note."""
    return list(map(read_book().case, FIRST.faults))


def reasons(case):
    return [each["reason"] for each in case["notes"]]


def stored_copy(night):
    return Path("book/logs", f"{sha256(Path(night.name).read_bytes())}.gz")


def all_bytes():
    return {path: path.read_bytes() for path in Path("book").rglob("*") if path.is_file()}


def spread(points, most=MOST_POINTS):
    """Return at most this many of the points, evenly spread, with the first and the last."""
    if len(points) <= most:
        return list(points)
    return [points[turn * (len(points) - 1) // (most - 1)] for turn in range(most)]


def points_to_die_at(steps):
    """Return the indexes of steps: those around a commit or a file's move first, then others."""
    critical = {
        index
        for at, step in enumerate(steps)
        if step.upper().startswith(("COMMIT", "END", "FSYNC", "LINK", "RENAME", "REPLACE"))
        for index in (at, at + 1)
        if index < len(steps)
    }
    others = [index for index in range(len(steps)) if index not in critical]
    assert critical, f"No commit was seen among {steps}"
    return sorted({*spread(sorted(critical)), *spread(others, max(2, MOST_POINTS // 2))})


def assert_holds(nights):
    """Assert that the book has just these nights and their logs, and that it is sound."""
    book = read_book()
    assert book.holds_just(nights)
    if FIRST in nights:
        assert reasons(book.case(FIRST.faults[0]))[0] == EARLIER_NOTE
    for night in nights:
        assert gzip.decompress(stored_copy(night).read_bytes()) == Path(night.name).read_bytes()
    with closing(sqlite3.connect(DATABASE)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def recover_from_run(outcome, earlier):
    """Assert that RECORD_TWO_NIGHTS is whole or absent, and that it works when it is run again."""
    whole = [*earlier, SECOND, THIRD]
    if earlier or bj_audit("book", "cases", *BOOK).code == 0:
        is_absent = read_book().holds_just(earlier)
        assert not (is_absent and outcome.code == 1), "An acknowledged run is gone."
        assert_holds(earlier if is_absent else whole)
    else:
        assert outcome.code != 1, "An acknowledged run left no book."
        assert_is_clear(bj_audit("book", "cases", *BOOK))
    succeed(*RECORD_TWO_NIGHTS, code=1)
    assert_holds(whole)


def note_on_two(cases, reason):
    """Return the arguments of one command that closes two cases."""
    command, name, *rest = note(cases[1], reason, "--status", "accepted")
    return command, name, cases[2]["id"], *rest


def recover_from_note(outcome, cases, reason):
    """Assert that `note_on_two` reached both cases or neither, and that the next note is taken."""
    book = read_book()
    one, other = (reasons(book.case(fault)) for fault in FIRST.faults[1:3])
    assert one == other
    assert one in {0: [[reason]], 2: [[]]}.get(outcome.code, [[], [reason]])
    succeed(*note(cases[0], "The video came"))
    assert reasons(read_book().case(FIRST.faults[0])) == [EARLIER_NOTE, "The video came"]
    assert_holds([FIRST])


@pytest.mark.parametrize("earlier", [[FIRST], []], ids=["in a book", "making the book"])
def test_a_run_that_is_killed_is_whole_or_absent(writers, restore, earlier):
    restore(with_book=bool(earlier))
    undisturbed = writers.run(RECORD_TWO_NIGHTS)
    assert undisturbed.code == 1, undisturbed
    for point in points_to_die_at(undisturbed.steps):
        print(f"Killed before step {point}: {undisturbed.steps[point]}")
        restore(with_book=bool(earlier))
        outcome = writers.run(RECORD_TWO_NIGHTS, die_at=point)
        assert outcome.code == KILLED
        recover_from_run(outcome, earlier)


def test_a_note_that_is_killed_is_whole_or_absent(writers, restore, cases):
    command = note_on_two(cases, "Too small to pursue")
    undisturbed = writers.run(command)
    assert undisturbed.code == 0, undisturbed
    recover_from_note(undisturbed, cases, "Too small to pursue")
    for point in points_to_die_at(undisturbed.steps):
        print(f"Killed before step {point}: {undisturbed.steps[point]}")
        restore()
        outcome = writers.run(command, die_at=point)
        assert outcome.code == KILLED
        recover_from_note(outcome, cases, "Too small to pursue")


def disk_sizes():
    """Return limits that stop a stored log, the journal, and the database at several places."""
    database = DATABASE.stat().st_size
    return spread([0, 300, 5_000, database // 2, database - 100, database + 100])


@needs_posix
@pytest.mark.parametrize(
    ("earlier", "dies"),
    [([FIRST], False), ([FIRST], True), ([], False)],
    ids=["in a book", "dying in mid-write", "making the book"],
)
def test_a_run_on_a_full_disk_is_whole_or_absent(writers, restore, earlier, dies):
    for size in disk_sizes():
        print(f"No file may pass {size} bytes.")
        restore(with_book=bool(earlier))
        outcome = writers.run(RECORD_TWO_NIGHTS, most_bytes=size, die_when_full=dies)
        assert size or outcome.code != 1
        if not dies and outcome.code != 1:
            assert_is_clear(outcome)
        recover_from_run(outcome, earlier)


@needs_posix
@pytest.mark.parametrize("dies", [False, True], ids=["refused", "dying in mid-write"])
def test_a_note_on_a_full_disk_is_whole_or_absent(writers, restore, cases, dies):
    # A reason of this length makes the database grow.
    reason = " ".join(["The video shows nothing."] * 250)
    for size in disk_sizes():
        print(f"No file may pass {size} bytes.")
        restore()
        outcome = writers.run(note_on_two(cases, reason), most_bytes=size, die_when_full=dies)
        assert outcome.code != 0
        if not dies:
            assert_is_clear(outcome)
        recover_from_note(outcome, cases, reason)


@needs_posix
def test_a_full_disk_leaves_no_half_of_a_seal(writers, restore):
    before = set(Path().iterdir())
    assert_is_clear(writers.run(("book", "seal", "june.zip", *BOOK, *JUNE), most_bytes=5_000))
    assert set(Path().iterdir()) == before


def test_a_run_with_one_unreadable_file_records_nothing(restore):
    Path("torn.xlsx").write_bytes(b"PK\x03\x04 and no more")
    assert bj_audit("check", SECOND.name, "torn.xlsx", *BOOK).code == 2
    assert_holds([FIRST])


def test_runs_and_notes_at_once_are_all_kept(writers, cases):
    remarks = [f"Remark {number}" for number in range(4)]
    runs = [Job(("check", night.name, *BOOK)) for night in (SECOND, THIRD, FOURTH)]
    outcomes = writers.run_at_once([*runs, *(Job(note(cases[1], each)) for each in remarks)])
    assert [each.code for each in outcomes] == [1, 1, 1, 0, 0, 0, 0], [e.err for e in outcomes]
    assert_holds(NIGHTS)
    assert sorted(reasons(read_book().case(FIRST.faults[1]))) == remarks


def test_writers_that_make_the_book_at_once_share_it_and_count_a_night_once(writers, restore):
    nights = (SECOND, THIRD, FOURTH, SECOND)
    for _ in range(3 if FORKS else 1):
        restore(with_book=False)
        outcomes = writers.run_at_once([Job(("check", night.name, *BOOK)) for night in nights])
        assert [each.code for each in outcomes] == [1, 1, 1, 1], [each.err for each in outcomes]
        assert_holds([SECOND, THIRD, FOURTH])


def test_of_several_repayments_at_once_only_one_is_taken(writers, cases):
    fault = FIRST.faults[1]
    repay = ("--status", "corrected", "--amount", fault.sum)
    jobs = [Job(note(cases[1], f"Paid at cage {number}", *repay)) for number in range(4)]
    assert sorted(each.code for each in writers.run_at_once(jobs)) == [0, 2, 2, 2]
    case = read_book().case(fault)
    assert (len(case["notes"]), Decimal(case["repaid"])) == (1, fault.sum)


def assert_every_command_refuses(case):
    """Assert that no command takes the book or changes it, and return their messages."""
    before, messages = all_bytes(), []
    for command in (
        ("book", "cases", *BOOK),
        ("book", "report", *BOOK, *JUNE),
        ("book", "seal", "june.zip", *BOOK, *JUNE),
        ("replay", *BOOK, "--table", "BJ1", "--round", "1"),
        note(case, "A remark"),
        RECORD_TWO_NIGHTS,
    ):
        print(*command)
        ran = bj_audit(*command)
        assert_is_clear(ran)
        assert all_bytes() == before
        messages.append(ran.err)
    return messages


def test_a_newer_book_is_refused_untouched(cases):
    with closing(sqlite3.connect(DATABASE)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        database.execute(f"PRAGMA user_version = {version + 1}")
    assert version >= 1
    for message in assert_every_command_refuses(cases[0]):
        assert "newer" in message or "later" in message


PAGE = 4096
DAMAGE_TO_A_DATABASE = {
    "emptied": lambda data: b"",
    "overwritten": lambda data: b"no database " * 1000,
    "cut short": lambda data: data[: 2 * PAGE],
    "wiped after its first page": lambda data: data[:PAGE].ljust(len(data), b"\xff"),
}


@pytest.mark.parametrize("damage", DAMAGE_TO_A_DATABASE)
def test_a_damaged_database_gets_a_clear_error(cases, damage):
    DATABASE.write_bytes(DAMAGE_TO_A_DATABASE[damage](DATABASE.read_bytes()))
    assert_every_command_refuses(cases[0])


DAMAGE_TO_A_LOG = {
    "missing": None,
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "garbled": lambda data: data[:100] + bytes(50) + data[150:],
    "edited": lambda data: gzip.compress(gzip.decompress(data).replace(b"D01", b"D09")),
}


@pytest.mark.parametrize("damage", DAMAGE_TO_A_LOG)
def test_a_damaged_stored_log_gets_a_clear_error(restore, damage):
    copy = stored_copy(FIRST)
    data = copy.read_bytes()
    copy.chmod(0o600)
    copy.unlink()
    if spoil := DAMAGE_TO_A_LOG[damage]:
        copy.write_bytes(spoil(data))
    replay = ("replay", *BOOK, "--table", "BJ1", "--round", "1")
    assert bj_audit(*replay).code in (0, 1)  # It needs only the rows.
    for rows in Path("book/rows").iterdir():
        rows.write_bytes(rows.read_bytes()[:-1])
    for command in (("book", "seal", "june.zip", *BOOK, *JUNE), replay):
        ran = bj_audit(*command)
        assert_is_clear(ran)
        assert copy.name in ran.err or FIRST.name in ran.err
    assert not Path("june.zip").exists()


def test_reading_a_book_that_does_not_exist_makes_none():
    assert_is_clear(bj_audit("book", "cases", *BOOK))
    assert not Path("book").exists()


def modes_after_recording():
    """Record a night under the usual umask, and return the modes of what lies in the book."""
    earlier = os.umask(0o022)
    try:
        succeed("check", FIRST.write(), *BOOK, code=1)
    finally:
        os.umask(earlier)
    modes = {"files": set(), "folders": set()}
    for path in Path("book").rglob("*"):
        modes["folders" if path.is_dir() else "files"].add(path.stat().st_mode & 0o777)
    return modes


@needs_posix
def test_a_new_book_is_private():
    assert modes_after_recording() == {"files": {0o600}, "folders": {0o700}}
    assert Path("book").stat().st_mode & 0o777 == 0o700


@needs_posix
def test_a_book_in_a_folder_that_others_can_only_read_is_private():
    Path("book").mkdir()
    Path("book").chmod(0o755)
    assert modes_after_recording() == {"files": {0o600}, "folders": {0o700}}


@needs_posix
def test_a_book_in_a_folder_that_the_group_can_write_is_shared_with_the_group():
    Path("book").mkdir()
    Path("book").chmod(0o770)
    assert modes_after_recording() == {"files": {0o660}, "folders": {0o770}}
