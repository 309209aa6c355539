"""Logs whose right answers are written down beside them."""

import csv
import json
import pickle
from decimal import Decimal

import jsonschema
import pytest

import auditor
from auditor.results.codes import Code
from tests.helpers import CASES, ROOT, SAMPLES, as_planted, found
from tools.generated import generated_files


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def schema(name):
    return json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())


def test_reported_faults_and_lawful_rounds_that_look_like_them():
    expected = [
        f"{line} {row['expect']}"
        + (f" {Decimal(row['expect_difference']):.2f}" if row["expect_difference"] else "")
        for line, row in enumerate(read(CASES / "rounds.csv"), 2)
        if row["expect"]
    ]
    assert found(auditor.check(CASES / "rounds.csv", CASES / "rules.toml")) == expected


@pytest.mark.parametrize("code", Code)
def test_each_example_shows_its_finding_alone(code, write, run):
    log, rules, arguments, earlier, ledger = code.example
    write(ledger, "ledger.csv")
    write(log, "copy.csv")
    flags = ["--rules", write(rules, "rules.toml"), "--payout", "net", "--format", "json"]
    if earlier:
        run("check", write(earlier), *arguments.split(), *flags)
    out = run("check", write(log), *arguments.split(), *flags).out
    assert [finding["code"] for finding in json.loads(out)["findings"]] == [code]


def test_a_code_reaches_a_worker_as_itself():
    assert all(pickle.loads(pickle.dumps(code)) is code for code in Code)


@pytest.mark.parametrize(
    "name", ["clean-shift.csv", "shift.csv", "events.csv", "Schichtprotokoll.xlsx"]
)
def test_the_samples_show_the_errors_listed_beside_them(name):
    table = (SAMPLES / "planted-errors.md").read_text().splitlines()[4:]
    keys, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table)
    planted = [dict(zip(keys, row, strict=True)) for row in rows if row[0] == name]
    assert as_planted(auditor.check(SAMPLES / name).to_dict()["findings"]) == as_planted(planted)


@pytest.mark.parametrize("name", ["clean.csv", "german-excel.csv", "swiss.csv", "unicode-text.txt"])
def test_five_hands_as_four_spreadsheets_save_them(name):
    report = auditor.check(CASES / name)
    keys = ("code", "difference", "time", "table", "round", "seat", "dealer")
    assert [[each[key] for key in keys] for each in report.to_dict()["findings"]] == [
        ["blackjack-payout", "-500.00", "2026-03-14T23:58:00", "007", "1", "1", "Jürgen"],
        ["standoff-taken", "-15.00", "2026-03-14T23:58:00", "007", "1", "2", "Jürgen"],
    ]
    assert report.summary.hands == 5
    assert list(report.findings["id"]) == list(auditor.check(CASES / "clean.csv").findings["id"])


def test_ambiguous_thousands_stop_the_audit_until_a_flag_settles_them():
    with pytest.raises(auditor.AuditError, match=r"decimal mark .* --decimal comma"):
        auditor.check(CASES / "ambiguous-thousands.csv")
    for mark, difference in (("comma", "-500.00"), ("point", "-0.50")):
        report = auditor.check(CASES / "ambiguous-thousands.csv", decimal=mark)
        assert found(report) == [f"2 blackjack-payout {difference}"]


def test_cells_that_a_spreadsheet_made_dates_of():
    report = auditor.check(CASES / "excel-made-dates.csv")
    assert found(report) == ["2 unreadable-row", "3 unreadable-row"]
    assert report.findings["message"].str.contains("turned the cell into a date").all()


def test_generated_files_are_current():
    stale = [path.name for path, text in generated_files() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m tools.generated"


def test_reports_and_rows_fit_their_schemas():
    report = auditor.check(CASES / "rounds.csv", CASES / "rules.toml").to_dict()
    jsonschema.validate(report, schema("report"))
    jsonschema.validate(read(SAMPLES / "shift.csv")[0], schema("log-row"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"round": 1, "player_cards": "A", "dealer_cards": "9"}, schema("log-row")
        )


def test_every_kind_of_table():
    folder = CASES / "tables"
    with (folder / "rounds.csv").open(encoding="utf-8") as file:
        rows = list(enumerate(csv.DictReader(file), 2))
    expected = [
        (line, row["expect"], Decimal(row["expect_difference"] or 0))
        for line, row in rows
        if row["expect"]
    ]
    findings = auditor.check(folder / "rounds.csv", folder / "rules.toml").to_dict()["findings"]
    assert [(f["line"], f["code"], Decimal(f["difference"] or 0)) for f in findings] == expected
