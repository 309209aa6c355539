"""Whatever a release wrote still opens, and whatever programs rely on is still there."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from tests.released.record import STARTER_FILES
from tests.released.surface import surface

RELEASES = [Path(__file__).parent / version for version in ("1.0.0",)]
RUNS = [
    pytest.param(release, arguments, report, id=f"{release.name} {arguments}")
    for release in RELEASES
    for arguments, report in json.loads((release / "reports.json").read_text()).items()
]
FACTS = ("id", "code", "severity", "line", "currency", "paid", "due", "difference")
NOTE = ("id", "status", "reason", "reviewer", "date")


def keys_of(value, above=""):
    """Return the path of every key in a JSON value."""
    if isinstance(value, list):
        return {key for entry in value for key in keys_of(entry, above)}
    if not isinstance(value, dict):
        return set()
    paths = {f"{above}.{key}": inner for key, inner in value.items()}
    return set(paths).union(*(keys_of(inner, path) for path, inner in paths.items()))


def cells(report, keys):
    return [[finding[key] for key in keys] for finding in report["findings"]]


def sums_of(code, report):
    """Add up the findings of one code, which are all in one currency here."""
    findings = [each for each in report["findings"] if each["code"] == code]
    hands = [hand for each in findings for hand in each["hands"] or [each] if hand["difference"]]
    sums = [Decimal(hand["difference"]) for hand in hands]
    overpaid, underpaid = (sum(max(sign * each, 0) for each in sums) for sign in (1, -1))
    money = {"overpaid": f"{overpaid:.2f}", "underpaid": f"{underpaid:.2f}"}
    return [{"currency": hands[0]["currency"]} | money] if hands else []


def assert_says_the_same(report, released):
    assert cells(report, FACTS) == cells(released, FACTS)
    summary = released["summary"]
    if summary["reviewed"]:
        # Version 1.0 counted reviewed findings by code, but wrongly left out their sums.
        by_code = [each | {"money": sums_of(each["code"], released)} for each in summary["by_code"]]
        summary = summary | {"by_code": by_code}
    assert {key: report["summary"][key] for key in summary} == summary
    assert keys_of(released) <= keys_of(report)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return shutil.copytree(request.param, Path("release").resolve(), copy_function=shutil.copyfile)


CHANGED_DEFAULTS = {"flag bj-audit check --jobs=1": "flag bj-audit check --jobs=None"}
"""The changelog lists each of these, with the step that brings the old one back."""


def test_every_released_name_flag_and_default_is_still_there(release):
    released = set(json.loads((release / "surface.json").read_text()))
    assert {CHANGED_DEFAULTS.get(line, line) for line in released} <= set(surface())


@pytest.mark.parametrize(("folder", "arguments", "released"), RUNS)
def test_the_same_logs_give_the_same_ids_codes_sums_and_keys(
    folder, arguments, released, run, monkeypatch
):
    monkeypatch.chdir(folder)
    ran = run("check", *arguments.split(), "--format", "json")
    report = json.loads(ran.out)
    assert_says_the_same(report, released)
    assert ran.code == int(not released["summary"]["passed"])
    if released["pseudonymised"]:
        assert cells(report, ["dealer", "player"]) == cells(released, ["dealer", "player"])


@pytest.mark.parametrize("language", STARTER_FILES)
@pytest.mark.parametrize("notes", ["notes.csv", "report.csv", "report.xlsx"])
def test_settings_rules_entry_sheet_and_notes_still_open(
    release, language, notes, run, monkeypatch
):
    monkeypatch.chdir(release / language)
    released = json.loads(Path("report.json").read_text())
    logs = ["../logs/shift.csv", STARTER_FILES[language][0]]
    targets = [f"--report=report.{ending}" for ending in ("json", "csv", "xlsx")]
    assert run("check", *logs, "--reviewed", notes, *targets).code == 1

    report = json.loads(Path("report.json").read_text())
    assert_says_the_same(report, released)
    assert cells(report, NOTE) == cells(released, NOTE)
    assert report["summary"]["reviewed"] > 10
    assert (report["rules"]["house"] | released["rules"]["house"]) == report["rules"]["house"]
    assert report["config"] == released["config"]


@pytest.mark.parametrize("language", STARTER_FILES)
def test_released_reports_in_a_folder_are_not_taken_for_logs(release, language, run):
    (release / language / "notes.csv").unlink()
    report = json.loads(run("check", release / language, "--format", "json").out)
    assert [Path(each["file"]).name for each in report["inputs"]] == [STARTER_FILES[language][0]]
    assert report["unreadable_files"] == []
