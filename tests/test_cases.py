"""Small logs with their right answers, which are model-labelled.

A case's `run` follows `bj-audit check`. `codes` lists all findings, `sums` every difference other
than 0, and `says` and `never_says` are text in the report or the error. It runs in `folder`.
`exit` is the exit code, or those that are right; by default it is 1 if any finding is expected.
"""

import json
import tomllib
from decimal import Decimal

import pytest

from tests.helpers import CASES

ANSWERS = [
    pytest.param(path.parent, case, id=f"{path.parent.name}: {case['run']}")
    for path in sorted(CASES.glob("*/answers.toml"))
    for case in tomllib.loads(path.read_text("utf-8"))["case"]
]


@pytest.mark.parametrize(("folder", "case"), ANSWERS)
def test_case(folder, case, run, monkeypatch):
    monkeypatch.chdir(folder / case.get("folder", ""))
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
