"""The same play in every kind of file; cut, corrupt and oversized ones; folders."""

import gzip
import json
import subprocess
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

import auditor
from tests.dialects import write_german_workbook
from tests.helpers import COMMAND, HEADER, assert_finds_exactly, found
from tests.simulator import PLAY_FAULTS, simulate, write_csv

SHIFT = simulate(150, seed=21, fault_rate=0.3, faults=PLAY_FAULTS)
COLUMNS = HEADER.split(",")
SHORT_PAID = [1, 1, 20, "A K", "", "9 8", 20]


def typed():
    return pd.read_csv(write_csv(SHIFT.rows, "typed.csv"), parse_dates=["time"])


def write_xls(name):
    book = xlwt.Workbook()
    sheet = book.add_sheet("log")
    for at, cells in enumerate([SHIFT.rows[0], *(row.values() for row in SHIFT.rows)]):
        for place, cell in enumerate(cells):
            sheet.write(at, place, cell)
    book.save(name)


def write_ods(name, rows=None):
    def cell(text):
        if text.startswith("<"):
            return text
        opening = '<table:table-cell office:value-type="string">'
        return f"{opening}<text:p>{text}</text:p></table:table-cell>"

    rows = rows or [SHIFT.rows[0], *(row.values() for row in SHIFT.rows)]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{space}="urn:{space}"' for space in ("office", "table", "text"))
    with zipfile.ZipFile(name, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="log">{body}'
            "</table:table></office:document-content>",
        )


def write_workbook(name="log.xlsx", corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(name) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
    return name


WRITERS = {
    "log.tsv": lambda name: typed().to_csv(name, sep="\t", index=False),
    "log.csv.gz": lambda name: typed().to_csv(name, index=False),
    "log.parquet": lambda name: typed().to_parquet(name),
    "log.json": lambda name: typed().to_json(name, orient="records", date_format="iso"),
    "log.jsonl": lambda name: typed().to_json(
        name, orient="records", lines=True, date_format="iso"
    ),
    "wrapped.json": lambda name: Path(name).write_text(
        json.dumps({"pit": 2, "hands": SHIFT.rows}, indent=1)
    ),
    "log.xlsx": lambda name: write_german_workbook(SHIFT.rows, name),
    "log.xls": write_xls,
    "log.ods": write_ods,
    "really-text.xls": lambda name: write_csv(SHIFT.rows, name),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_findings_and_ids(name):
    WRITERS[name](name)
    report = auditor.check(name)
    assert_finds_exactly(report, SHIFT)
    assert set(report.findings["id"]) == set(
        auditor.check(write_csv(SHIFT.rows, "a.csv")).findings["id"]
    )


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("share", [0.02, 0.51, 0.93])
def test_a_cut_file_is_never_clean(run, name, share):
    WRITERS[name](name)
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: int(len(whole) * share)])
    ran = run("check", name, "--select", "unreadable-row")
    assert ran.code in (1, 2)
    assert "broke off" not in ran.err


def test_standard_input():
    log = Path(write_csv(SHIFT.rows, "log.csv")).read_bytes()
    command = [*COMMAND, "check", "-", "--format", "json"]
    ran = subprocess.run(command, input=gzip.compress(log), capture_output=True)
    assert len(json.loads(ran.stdout)["findings"]) == len(SHIFT.planted)


def test_every_sheet_with_a_log_is_audited_and_the_others_are_named():
    name = write_workbook(
        corner=(2, 1),
        Early=[COLUMNS, SHORT_PAID],
        Staff=[["dealer", "shift"], ["Eva", "early"]],
        Late=[COLUMNS, [1, 1, 15, "A K", "", "9 8", 22.499999999999996], [2, *SHORT_PAID[1:]]],
        Spare=[COLUMNS],
    )
    report = auditor.check(name)
    assert report.findings[["sheet", "line"]].values.tolist() == [["Early", 4], ["Late", 5]]
    assert report.to_dict()["inputs"][0]["skipped_sheets"] == ["Staff", "Spare"]
    assert list(auditor.check(name, sheet="late").findings["sheet"]) == ["Late"]
    with pytest.raises(auditor.AuditError, match='"Early", "Staff"'):
        auditor.check(name, sheet="Night")


def test_a_sheet_that_lacks_a_column_is_not_passed_over():
    name = write_workbook(Early=[COLUMNS, SHORT_PAID], Late=[COLUMNS[:-1], SHORT_PAID[:-1]])
    with pytest.raises(auditor.AuditError, match='Sheet "Late": No column for payout'):
        auditor.check(name)


@pytest.mark.parametrize(
    "late",
    [
        [SHORT_PAID],
        [list("uvwxyz"), SHORT_PAID],
        [["Runde", "Einsatz", "K1", "K2", "B1", "B2", "Auszahlung"], [1, 20, "A", "K", 9, 8, 20]],
    ],
)
def test_hands_under_unknown_headers_or_none_are_not_passed_over(late):
    name = write_workbook(Early=[COLUMNS, SHORT_PAID], Late=late)
    with pytest.raises(auditor.AuditError, match='Sheet "Late" seems to hold hands'):
        auditor.check(name)
    assert auditor.check(name, sheet="Early").summary.hands == 1


def test_a_roster_and_a_tables_totals_are_no_hands():
    roster = [["Croupier", "Schicht", "Mo", "Di"], ["Eva", "A", "10-6", "2-10"]]
    roster += [["JK", "AB", "BJ2", "BJ 3"]]
    totals = [["Tisch", "Einsatz", "Auszahlung"], ["BJ1", "10,5", "7,5"]]
    name = write_workbook(Roster=roster, Log=[COLUMNS, SHORT_PAID], Totals=totals)
    assert auditor.check(name).to_dict()["inputs"][0]["skipped_sheets"] == ["Roster", "Totals"]


def test_a_mapping_by_numbers_reads_a_workbook():
    name = write_workbook(Cover=[["March"]], Log=[list("tuvwxyz"), SHORT_PAID])
    mapping = {"columns": {field: place for place, field in enumerate(COLUMNS, 1)}}
    assert found(auditor.check(name, mapping=mapping)) == ["2 blackjack-payout -10.00"]


def test_only_a_report_and_nothing_more_is_skipped_as_one():
    log = write_workbook(Summary=[["March"]], Findings=[COLUMNS, SHORT_PAID])
    auditor.check(log).write("report.xlsx")
    book = openpyxl.load_workbook("report.xlsx")
    book.save("saved.xlsx")
    hands = book.create_sheet("Hands")
    hands.append(COLUMNS)
    hands.append(SHORT_PAID)
    book.save("with-hands.xlsx")
    report = auditor.check(".").to_dict()
    assert [each["file"] for each in report["skipped_files"]] == ["report.xlsx", "saved.xlsx"]
    assert [each["sheet"] for each in report["findings"]] == ["Findings", "Hands"]


def test_a_workbooks_numbers_say_nothing_of_the_decimal_mark_in_its_text():
    rows = [[1, 1, 1.125, "K K", "", "9 8", 1.125], [2, 1, "1.000,00", "K K", "", "9 8", "1.000"]]
    assert found(auditor.check(write_workbook(Log=[COLUMNS, *rows]))) == []


def test_merged_cells_in_ods():
    merged = (
        '<table:table-cell table:number-rows-spanned="2" office:value-type="string">'
        "<text:p>7</text:p></table:table-cell>"
    )
    hands = [[merged, "1"], ["<table:covered-table-cell/>", "2"]]
    write_ods("log.ods", [COLUMNS, *([*hand, "20", "A K", "", "9 8", "20"] for hand in hands)])
    assert list(auditor.check("log.ods").findings["round"]) == ["7", "7"]


def test_json_rows_keep_their_lines_and_a_bad_one_is_a_finding(write):
    row = json.dumps(
        {
            "round": 10**19,
            "bet": 20,
            "player_cards": ["A", "K"],
            "dealer_cards": [9, 8],
            "payout": 20,
        }
    )
    report = auditor.check(
        write(f'{row}\n\n{row[:30]}\n{row[:-1]}, "payout": 30}}\n[1]', "log.jsonl")
    )
    assert found(report) == [
        "1 blackjack-payout -10.00",
        *(f"{n} unreadable-row" for n in (3, 4, 5)),
    ]
    assert report.findings["round"][0] == str(10**19)
    assert found(auditor.check(write(f"[\n\n  {row}\n]", "log.json"))) == [
        "3 blackjack-payout -10.00"
    ]


def far_cell(name):
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        sheet.write("XFD1048576", "x")


def zip_bomb(name):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings.xml", b" " * (40 << 20))


def repeated_cells(name):
    cell = '<table:table-cell table:number-columns-repeated="99999999" office:value-type="float"/>'
    write_ods(name, [[cell]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "cell.csv",
            lambda: f"{HEADER}\n1,1,20,{'A' * 100_001},,9,20\n".encode(),
            "Line 2 .* has a cell",
        ),
        ("row.csv", lambda: f"{HEADER}\n".encode() + b"," * (5 << 20), "Line 2 is longer"),
        ("wide.csv", lambda: (HEADER + ",x" * 2_000).encode(), "2,000 columns"),
        ("binary.csv", lambda: f"{HEADER}\n1,1\0\0\0".encode(), "binary data"),
        ("deep.json", lambda: b"[" * 100_000, "nested more than 32"),
        ("deep.jsonl", lambda: b'{"a":' + b"[" * 40 + b"]" * 40 + b"}", "nested more than 32"),
        ("bomb.csv.gz", lambda: gzip.compress(b"\n" * (40 << 20)), "200 times its size"),
        ("far.xlsx", far_cell, "25,000,000 cells"),
        ("bomb.xlsx", zip_bomb, "past the limit"),
        ("repeated.ods", repeated_cells, "25,000,000 cells"),
    ],
)
def test_limits(name, content, message):
    if name.endswith((".xlsx", ".ods")):
        content(name)
    else:
        Path(name).write_bytes(content())
    with pytest.raises(auditor.AuditError, match=message):
        auditor.check(name)


def test_a_folder_and_a_wildcard(run, write):
    Path("logs/march").mkdir(parents=True)
    for name in ("logs/a.csv", "logs/march/b.CSV", "logs/~$a.xlsx"):
        write(f"{HEADER}\n1,1,20,A K,,9 8,20", name)
    write(b"%PDF-1.7\n", "logs/notes.pdf")
    assert run("check", "logs", "--report", "logs/report.json").code == 1
    report = auditor.check(["logs", "logs/*.csv"]).to_dict()
    assert [Path(each["file"]).name for each in report["inputs"]] == ["a.csv", "b.CSV"]
    skipped = [Path(each["file"]).name for each in report["skipped_files"]]
    assert skipped == ["notes.pdf", "report.json", "~$a.xlsx"]
    assert run("check", "logs/*.txt").code == 2


def test_one_unreadable_file_is_named_and_the_others_are_reported(run, write):
    ran = run(
        "check", write(f"{HEADER}\n1,1,20,A K,,9 8,30"), write(b"", "b.csv"), "--format", "json"
    )
    report = json.loads(ran.out)
    assert (ran.code, report["summary"]["passed"], report["summary"]["hands"]) == (2, False, 1)
    assert report["unreadable_files"][0]["file"] == "b.csv"
    assert "b.csv: The file is empty" in ran.err
    assert "Not audited: b.csv" in run("check", "log.csv", "b.csv", "--format", "csv").out


def test_error_cells_and_dates_for_ids_are_unreadable():
    with xlsxwriter.Workbook("log.xlsx") as book:
        book.add_worksheet("Legend").write_row(0, 0, ["Karten", "Wert"])
        sheet = book.add_worksheet("Log")
        for at, row in enumerate([[*COLUMNS, "double"], *[[1, 1, 20, "A K", "", "9 8", 30]] * 2]):
            sheet.write_row(at, 1, row)
        sheet.write_formula(1, 8, "=Z1", None, "#REF!")
        sheet.write_datetime(2, 1, date(2026, 3, 1), book.add_format({"num_format": "d-mmm"}))
    assert found(auditor.check("log.xlsx")) == ["2 unreadable-row", "3 unreadable-row"]


def test_an_error_cell_in_xls_is_unreadable():
    book = xlwt.Workbook()
    sheet = book.add_sheet("log")
    for at, row in enumerate([[*COLUMNS, "double"], [*SHORT_PAID[:-1], 30]]):
        for place, cell in enumerate(row):
            sheet.write(at, place, cell)
    sheet.row(1).set_cell_error(len(COLUMNS), "#REF!")
    book.save("log.xls")
    assert found(auditor.check("log.xls")) == ["2 unreadable-row"]


@pytest.mark.parametrize("stored", ['"string" office:string-value=""', '"float" office:value="0"'])
def test_an_error_cell_in_ods_is_unreadable(stored):
    error = (
        f'<table:table-cell table:formula="of:=1/0" office:value-type={stored} '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>'
    )
    write_ods("log.ods", [[*COLUMNS, "double"], ["1", "1", "20", "A K", "", "9 8", "30", error]])
    assert found(auditor.check("log.ods")) == ["2 unreadable-row"]


def test_parquet_with_lists_and_bytes():
    hand = {"round": 1, "bet": 20, "player_cards": ["A", "K"], "dealer_cards": [9, 8], "payout": 20}
    pd.DataFrame([hand | {"photo": b"\xff"}]).to_parquet("log.parquet")
    assert found(auditor.check("log.parquet")) == ["2 blackjack-payout -10.00"]


def test_rows_nested_deeper_in_json_are_not_dropped(write):
    nested = {"hands": SHIFT.rows[:1], "late": {"hands": SHIFT.rows[1:2]}}
    assert auditor.check(write(json.dumps(nested), "log.json")).summary.hands == 2
