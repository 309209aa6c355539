"""What could be misread is read rightly, or refused with its cause."""

from pathlib import Path

import openpyxl
import pytest
import xlwt

import auditor
from tests.helpers import HEADER, found

ROWS = [[1, 1, 20, "A K", "", "9 8", 20], [2, 1, 2000, "A K", "", "9 8", 2000]]
SUMS = (2, 6)


def write_xlsx(formats):
    book = openpyxl.Workbook()
    for row in (HEADER.split(","), *ROWS):
        book.active.append(row)
    for line, shown in enumerate(formats, 2):
        for column in SUMS:
            book.active.cell(line, column + 1).number_format = shown
    book.save("log.xlsx")
    return "log.xlsx"


def write_xls(formats):
    book = xlwt.Workbook()
    sheet = book.add_sheet("log")
    for line, (row, shown) in enumerate(
        zip([HEADER.split(","), *ROWS], ["@", *formats], strict=True)
    ):
        for column, cell in enumerate(row):
            style = xlwt.easyxf(num_format_str=shown if column in SUMS else "General")
            sheet.write(line, column, cell, style)
    book.save("log.xls")
    return "log.xls"


@pytest.mark.parametrize("write_book", [write_xlsx, write_xls])
@pytest.mark.parametrize("other", ["[$¥-411]#,##0", '#,##0.00 "CHF"', '"$"#,##0_);("$"#,##0)'])
def test_cell_formats_in_two_currencies_are_never_added(write_book, other):
    euros = "#,##0.00 [$€-407]"
    with pytest.raises(auditor.AuditError, match="several currencies"):
        auditor.check(write_book([euros, other]))
    assert len(found(auditor.check(write_book([other, other])))) == 2


def test_logs_that_are_headed_in_two_currencies_are_never_added(write):
    logs = [
        write(f"round,bet ({unit}),player_cards,dealer_cards,payout\n{n},20,A K,9 8,20", f"{n}.csv")
        for n, unit in enumerate(["EUR", "USD"])
    ]
    with pytest.raises(auditor.AuditError, match="several currencies"):
        auditor.check(logs)


@pytest.mark.parametrize("units", [",,EUR,,,,EUR", ",,[€],,,,[€]", "no.,,EUR,Karten,,Karten,EUR"])
def test_a_row_of_units_is_no_hand(check, units):
    report = check(f"{HEADER}\n{units}\n1,1,20,A K,,9 8,20")
    assert (found(report), report.summary.hands) == (["3 blackjack-payout -10.00"], 1)


def test_losses_with_no_sign_are_refused_unless_the_basis_is_given(check):
    log = "\n".join([HEADER, *(f"{n},1,10,K 7,,K 9,10" for n in range(1, 5))])
    with pytest.raises(auditor.AuditError, match="no sign"):
        check(log)
    assert found(check(log, payout="net")) == [f"{n} loser-paid 20.00" for n in range(2, 6)]


@pytest.mark.parametrize(
    ("date", "order", "day"),
    [
        ("26-03-14", "ymd", "2026-03-14"),
        ("26-03-14", "dmy", "2014-03-26"),
        ("14.03.26", None, "2026-03-14"),
    ],
)
def test_a_year_of_two_digits_may_come_first_unless_the_date_has_dots(check, date, order, day):
    log = f"time,{HEADER}\n{date} 21:00,1,1,20,A K,,9 8,20"
    report = check(log, date_order=order, first_day="2000-01-01")
    assert list(report.findings["gaming_day"]) == [day]


@pytest.mark.parametrize(
    ("stamp", "flag"), [("26-03-14 21:00", "--date-order"), ("2026-03-14T21:00:00Z", "--timezone")]
)
@pytest.mark.parametrize("days_matter", [("--from", "2000-01-01"), ("--book", "book")])
def test_an_unclear_gaming_day_is_refused_only_where_it_matters(
    run, write, stamp, flag, days_matter
):
    log = write(f"time,{HEADER}\n{stamp},1,1,20,A K,,9 8,30")
    assert run("check", log).code == 0
    ran = run("check", log, *days_matter)
    assert (ran.code, flag in ran.err) == (2, True)
    assert not Path("book", "logs").exists() or not any(Path("book", "logs").iterdir())
