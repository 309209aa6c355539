"""A casebook and a seal that a release wrote still open, and the book can be carried on."""

import shutil
from pathlib import Path

import pytest

from auditor.config.options import Options
from auditor.desk.app import create_app
from auditor.desk.pages import Desk
from tests.book.nights import (
    BOOK,
    JUNE,
    Night,
    assert_seals,
    faults_of,
    money_of,
    note,
    read_book,
    succeed,
)
from tests.desk.conftest import KEY, Client
from tests.desk.pages import text
from tests.released.record_book import PART, REMARK, nights
from tests.simulator import write_csv

FIRST, SECOND = nights()
RELEASES = [Path(__file__).parent / name for name in ("1.1.0", "1.2.0")]
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def assert_holds(recorded):
    book = read_book()
    changed = [case for case in book.cases if case["code"] == "log-changed"]
    gone = [case for case in book.cases if case["status"] == "superseded"]
    assert [case["file"] for case in changed] == ["edited.csv"]
    assert {case["superseded"] for case in gone} == {"The house pays 3:2."}
    assert book._replace(cases=[c for c in book.cases if c not in changed + gone]).holds_just(
        recorded
    )
    assert book.money == money_of(faults_of(recorded), corrected={FIRST.plain_fault: PART})
    return book.case(FIRST.plain_fault)


def test_the_book_opens_whole_and_takes_a_note_and_a_night(release):
    shutil.copytree(release / "book", "book", copy_function=shutil.copy)
    case = assert_holds([FIRST, SECOND])
    assert [each["reason"] for each in case["notes"]] == ["First instalment", REMARK]
    succeed("book", "report", *BOOK, *JUNE, "--lang", "de", "--report", "june.html")

    third = Night(3, hands=30)
    succeed(*note(case, "Asked again"))
    succeed("check", third.write(), *BOOK, code=1)
    # Only the stored numbers of the rounds' cards show that this is a copy.
    renamed = [row | {"table": f"Tisch {row['table'][-1]}"} for row in SECOND.rows]
    succeed("check", write_csv(renamed, "copy.csv"), *BOOK, code=1)
    assert len(assert_holds([FIRST, SECOND, third])["notes"]) == 3
    assert_seals(JUNE)


def test_the_desk_knows_the_answers_that_were_given(release):
    shutil.copytree(release / "book", "book", copy_function=shutil.copy)
    desk = Client(create_app(Desk(Path("book"), Options(), Path()), KEY), "en")
    assert all(each in text(desk.get("/logs")) for each in ("Posten → Bet", "thousand? 1.000,00"))


def test_the_seal_verifies(release):
    digest = (release / "seal.sha256").read_text()
    said = succeed("book", "verify", release / "seal.zip", "--digest", digest)
    assert "the same cases and report" in said
