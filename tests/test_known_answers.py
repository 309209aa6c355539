"""Logs whose right answers are written down beside them."""

import csv
import json
from decimal import Decimal

import jsonschema
import pytest

import auditor
from auditor.findings import CATALOGUE
from tests.generated import generated_files
from tests.helpers import CASES, ROOT, SAMPLES, as_planted, found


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


@pytest.mark.parametrize("code", CATALOGUE)
def test_each_example_shows_its_finding_alone(code, write):
    entry = CATALOGUE[code]
    report = auditor.check(write(entry.example), write(entry.rules, "rules.toml"), payout="net")
    assert list(report.findings["code"]) == [code]


def test_the_sample_shifts():
    assert found(auditor.check(SAMPLES / "clean-shift.csv")) == []
    findings = auditor.check(SAMPLES / "shift.csv").to_dict()["findings"]
    assert as_planted(findings) == as_planted(read(SAMPLES / "shift.planted.csv"))


def test_generated_files_are_current():
    stale = [path.name for path, text in generated_files() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m tests.generated"


def test_reports_and_rows_fit_their_schemas():
    report = auditor.check(CASES / "rounds.csv", CASES / "rules.toml").to_dict()
    jsonschema.validate(report, schema("report"))
    jsonschema.validate(read(SAMPLES / "shift.csv")[0], schema("log-row"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"round": 1, "player_cards": "A", "dealer_cards": "9"}, schema("log-row")
        )
