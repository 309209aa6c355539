"""The page on a month prints on two sheets, however full the month was."""

import pytest

from auditor.base.phrases import Language
from auditor.results.codes import Code
from tests.book.nights import (
    BOOK,
    JUNE,
    Night,
    assert_seals,
    faults_of,
    note,
    read_book,
    report_of,
    succeed,
)
from tests.book.test_recording import EDITS, NIGHT, record
from tests.browser import is_too_wide, laid_out, on_paper, printed_pages, texts
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS, write_csv

pytestmark = pytest.mark.slow

LONG_NAME = "Maximiliane Freifrau von Hohenzollern-Sigmaringen zu Salm"


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_full_month_prints_on_two_sheets_with_room_to_sign(opened, language):
    faults = [*MONEY_FAULTS, *PLAY_FAULTS]
    nights = [
        Night(day, hands=400, faults=faults, tables=20, dealers=60) for day in range(1, 31, 6)
    ]
    for night, currency in zip(nights, ("EUR", "CHF") * 3, strict=False):
        for row in night.rows:
            row["currency"] = currency
            row["dealer"] = LONG_NAME if row["dealer"] == "D01" else row["dealer"] + night.day[-2:]
    nights[1].rows[0]["payout"] = "much"
    succeed("check", *(night.write() for night in nights), *BOOK, code=1)
    edited = write_csv([nights[0].rows[0] | {"payout": "1"}, *nights[0].rows[1:]], "edited.csv")
    succeed("check", edited, *BOOK, code=1)
    page = opened("book", "report", *BOOK, *JUNE, "--lang", language, "--house", "Am <b>See</b>")
    assert printed_pages(page) == 2
    with on_paper(page):
        assert not is_too_wide(page)
        assert len(texts(page, ".sign-off p")) == 3
    with laid_out(page, 375):
        assert not is_too_wide(page)
    assert "Am <b>See</b>" in texts(page, ".eyebrow")[0]
    assert len(texts(page, ".days .missing")) == 25
    assert "Am <b>See</b>" in texts(page, ".closing .eyebrow")[0]
    remarks = " ".join(texts(page, ".remarks li"))
    assert "edited.csv" in remarks
    for code in (Code.UNREADABLE_ROW, Code.DEALER_UNDERDRAW):
        assert Language(language).word(code.headline) in remarks


def test_the_text_tells_of_an_open_changed_log_and_why_hands_are_unverified():
    cashed_out = "2025-06-01 21:04,BJ1,5,1,10,K 6,cash-out,K 8,-4"
    record("night.csv", *NIGHT, cashed_out)
    record("edited.csv", *EDITS["a sum"])
    said = " ".join(succeed("book", "report", *BOOK, *JUNE).split())
    assert "1 log was changed." in said
    assert "edited.csv (2025-06-01)" in said
    reasons = said.partition("Why hands are unverified:")[2].partition("Turnover")[0]
    assert "stopped short (1 case). 1 hand ended in a cash-out" in reasons
    (case,) = (case for case in read_book().cases if case["code"] == "log-changed")
    succeed(*note(case, "A test export", "--status", "accepted"))
    assert "changed" not in succeed("book", "report", *BOOK, *JUNE)


def test_a_table_that_lacks_nights_is_named_although_every_day_has_a_log():
    nights = [Night(number) for number in (1, 2, 3, 4)]
    for night in nights:
        kept = [row for row in night.rows if row["table"] == "BJ1" or night.day < "2025-06-03"]
        write_csv(kept, night.name)
    succeed("check", *(night.name for night in nights), *BOOK, code=1)
    period = ("--from", "2025-06-03", "--to", "2025-06-04")
    first, second = report_of(period)["tables"]
    hands = sum(row["table"] == "BJ1" for night in nights[2:] for row in night.rows)
    found = sum(fault.planted.table == "BJ1" for fault in faults_of(nights[2:]))
    assert (first["days_received"], first["hands"], first["findings"]) == (2, hands, found)
    assert (second["name"], second["days_missing"]) == ("BJ2", ["2025-06-03", "2025-06-04"])
    assert "Not every table has a log" in succeed("book", "report", *BOOK, *period)
    assert_seals(period)
