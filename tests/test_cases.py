"""Small logs with their right answers, which are model-labelled.

A case's `run` follows `bj-audit check`. `codes` lists all findings, `sums` every difference other
than 0, and `says` and `never_says` are text in the report or the error. It runs in a copy of
`folder`, after the commands in `before`. `open` has the report's open sums, and `book` what the
casebook then says of March 2026.
`exit` is the exit code, or those that are right; by default it is 1 if any finding is expected.
"""

import json
import shutil
import tomllib
from decimal import Decimal

import pytest

from tests.helpers import CASES

ANSWERS = [
    pytest.param(path.parent, case, id=f"{path.parent.name}: {case['run']}")
    for path in sorted(CASES.glob("*/answers.toml"))
    for case in tomllib.loads(path.read_text("utf-8"))["case"]
]


MARCH = ("--book", "B", "--from", "2026-03-01", "--to", "2026-03-31", "--format", "json")


@pytest.mark.parametrize(("folder", "case"), ANSWERS)
def test_case(folder, case, run, monkeypatch):
    if "folder" in case:
        folder = shutil.copytree(folder / case["folder"], "case", copy_function=shutil.copy)
    monkeypatch.chdir(folder)
    for command in case.get("before", ()):
        assert run(*command.split()).code in (0, 1)
    ran = run("check", *case["run"].split(), "--format", "json")
    report = json.loads(ran.out) if ran.out else {"findings": []}
    codes = [finding["code"] for finding in report["findings"]]
    sums = [Decimal(finding["difference"] or 0) for finding in report["findings"]]

    exits = case.get("exit", int(bool(case.get("codes") or case.get("sums"))))
    assert ran.code in (exits if isinstance(exits, list) else [exits]), ran.err
    assert "broke off" not in ran.err
    if "codes" in case:
        assert sorted(codes) == sorted(case["codes"])
    if "sums" in case:
        assert sorted(filter(None, sums)) == sorted(map(Decimal, case["sums"]))
    if "hands" in case:
        assert report["summary"]["hands"] == case["hands"]
    if "says" in case:
        assert case["says"] in json.dumps(report, ensure_ascii=False) + ran.err
    if "never_says" in case:
        assert case["never_says"] not in json.dumps(report, ensure_ascii=False) + ran.err
    for side, expected in case.get("open", {}).items():
        assert sum(Decimal(each[side]) for each in report["summary"]["money"]) == Decimal(expected)
    if "book" in case:
        assert_book(case["book"], run)


def assert_book(expected, run):
    report = json.loads(run("book", "report", *MARCH).out)
    cases = json.loads(run("book", "cases", *MARCH).out)["cases"]
    found = {"hands": report["hands"], "codes": sorted(each["code"] for each in cases)}
    for side in ("overpaid", "underpaid"):
        found[side] = f"{sum(Decimal(each[side]['open']) for each in report['money']):.0f}"
    assert {key: found[key] for key in expected} == expected
