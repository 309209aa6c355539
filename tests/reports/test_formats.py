"""Excel, CSV, JUnit and GitHub: what their readers need, and that a log's text stays text."""

import csv
import hashlib
import io
import json
import re
import zipfile
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import openpyxl
import pytest

import auditor
from auditor.reports import excel, junit
from tests.helpers import HEADER, ROOT, SAMPLES

LOG = f"time,table,{HEADER}\n2026-03-14 21:04:10,007,1,1,1500,A K,,9 8,1500"
HOSTILE = [
    '=HYPERLINK("x")',
    "@SUM(1)",
    "x;=1+1",
    "<script>alert(1)</script><b>",
    "<r><t>x</t><broken</r>",
    "a\n::error::forged",
    "##[error]forged",
    "\x1b[2J\x08\ufffe",
    "[link](x) | `y`",
]


def hostile_log():
    text = io.StringIO()
    rows = ([n, 1, 20, "A K", "", "9 8", 20, name, name, name] for n, name in enumerate(HOSTILE))
    csv.writer(text).writerows([[*HEADER.split(","), "dealer", "table", "note"], *rows])
    return text.getvalue().encode()


def many(count):
    return "\n".join([HEADER, *(f"{n},1,{n},K 8,,K 8,{-n}" for n in range(1, count + 1))])


def test_excel_has_real_numbers_and_dates_a_filter_and_a_frozen_header(run, write):
    run("check", write(LOG), "--report", "out.xlsx")
    summary, findings, _ = openpyxl.load_workbook("out.xlsx").worksheets
    row = dict(zip(*findings.values, strict=True))
    assert (row["difference"], row["time"], row["table"]) == (
        -750,
        datetime(2026, 3, 14, 21, 4, 10),
        "007",
    )
    assert [row[key] for key in ("status", "reason", "reviewer", "date")] == [None] * 4
    assert (findings.freeze_panes, findings.auto_filter.ref[:3]) == ("A2", "A1:")
    assert ("Still open", 0, 750) in [row[:3] for row in summary.values]


@pytest.mark.parametrize(
    ("lang", "delimiter", "difference", "time"),
    [("en", ",", "-750.00", "2026-03-14 21:04:10"), ("de", ";", "-750,00", "14.03.2026 21:04:10")],
)
def test_csv_is_written_for_excel_in_its_language(run, write, lang, delimiter, difference, time):
    out = run("check", write(LOG), "--report", "out.csv", "--lang", lang, "--format", "csv").out
    assert Path("out.csv").read_bytes() == b"\xef\xbb\xbf" + out.encode()
    (row,) = csv.DictReader(out.splitlines(), delimiter=delimiter)
    assert (row["difference"], row["time"], row["status"]) == (difference, time, "")


def test_no_cell_is_a_formula(run, write):
    run("check", write(hostile_log()), "--report", "out.xlsx", "--report", "out.csv")
    book = openpyxl.load_workbook("out.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {HOSTILE[0], f" {HOSTILE[4]}"} <= {cell.value for cell in cells}
    assert not re.search(r'(^|[,;])"?\s*[=+@]', Path("out.csv").read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("format", ["text", "json", "csv", "junit", "github"])
def test_nothing_on_standard_output_commands_a_terminal_or_a_runner(run, write, format):
    out = run("check", write(hostile_log()), "--format", format).out
    assert "forged" in out
    assert not re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe]|##\[|::error::", out)


@pytest.mark.parametrize("ending", [".html", ".xlsx", ".csv", ".json", ".xml"])
def test_each_report_carries_its_evidence(run, write, ending):
    run("check", write(LOG), "--report", f"out{ending}", "--ignore", "void-hand")
    text = Path(f"out{ending}").read_text("utf-8", "ignore")
    if ending == ".xlsx":
        with zipfile.ZipFile("out.xlsx") as package:
            text = package.read("xl/worksheets/sheet1.xml").decode()
    checksum = hashlib.sha256(Path("log.csv").read_bytes()).hexdigest()
    for evidence in (checksum, auditor.__version__, "dealer_hits_soft_17", "void-hand"):
        assert evidence in text


def test_the_same_run_gives_the_same_json(run):
    first, second = (run("check", SAMPLES, "--format", "json").out for _ in range(2))
    assert first == second
    assert '"findings": [\n    {' in first


def test_a_failure_while_writing_leaves_every_report_as_it_was(run, write, monkeypatch):
    def disk_full(audit, stream):
        stream.write(b"PK")
        raise OSError(28, "No space left on device")

    run("check", write(many(1)), "--report", "a.json")
    old = Path("a.json").read_text()
    monkeypatch.setattr(excel, "write", disk_full)
    ran = run("check", write(LOG), "--report", "a.json", "--report", "b.xlsx")
    assert (ran.code, "No space left" in ran.err, Path("a.json").read_text()) == (2, True, old)
    assert sorted(path.name for path in Path().iterdir()) == ["a.json", "log.csv"]


def test_junit(run, write):
    suite = ElementTree.fromstring(run("check", write(hostile_log()), "--format", "junit").out)[0]
    names = [case.get("name") for case in suite.iter("testcase")]
    assert len(set(names)) == len(names) == int(suite.get("tests"))
    assert int(suite.get("failures")) == len(HOSTILE)
    clean = ElementTree.fromstring(
        run("check", SAMPLES / "clean-shift.csv", "--format", "junit").out
    )
    assert (clean.get("tests"), clean.get("failures")) == ("1", "0")


def test_junit_stays_under_its_size_and_says_what_is_left_out(run, write, monkeypatch):
    monkeypatch.setattr(junit, "_MOST_BYTES", 5_000)
    out = run("check", write(many(100)), "--format", "junit").out
    assert len(out) < 9_000
    assert "log.csv:101" in out
    assert "of 100 findings" in out


def test_github_annotates_the_ten_largest_and_sums_up_the_rest(run, write, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", write("earlier", "summary.md"))
    out = run("check", write(many(25), "a,b.csv"), "--format", "github").out
    annotations = [line for line in out.splitlines() if line.startswith("::")]
    assert len(annotations) == 10
    assert annotations[0].startswith("::error file=a%2Cb.csv,line=17,title=standoff-taken::18 ")
    run("check", write(hostile_log()), "--format", "github")
    summary = Path("summary.md").read_text("utf-8")
    assert summary.startswith("earlier\n")
    findings, hint = summary.split("would explain 25 of the 25 standoff-taken findings")
    assert (findings + hint).count("standoff-taken") == 25
    assert not re.search(r"<script|\[link\]|`y`", summary)


@pytest.mark.parametrize("name", ["a;-1+cmd|x!A0", "a,-1 +cmd", "a;-1,5+cmd", 'a;"=cmd', "a;@cmd"])
@pytest.mark.parametrize("lang", ["en", "de"])
def test_no_piece_of_a_csv_report_is_a_formula_wherever_it_is_split(run, write, name, lang):
    dealer = name.replace('"', '""')
    log = write(f'dealer,{HEADER}\n"{dealer}",1,1,20,A K,,9 8,20')
    report = run("check", log, "--format", "csv", "--lang", lang).out
    pieces = [piece for mark in ";," for piece in report.split(mark) if "cmd" in piece]
    assert len(pieces) == 2
    assert not any(piece.lstrip('" ').startswith(tuple("=+-@")) for piece in pieces)


def test_the_schema_allows_the_rule_keys_of_later_versions(check):
    report = check(f"{HEADER}\n1,1,20,A K,,9 8,20").to_dict()
    report["rules"]["house"]["a_later_key"] = True
    schema = json.loads((ROOT / "schemas" / "report.schema.json").read_text("utf-8"))
    assert list(jsonschema.Draft202012Validator(schema).iter_errors(report)) == []
