"""Stamps that carry a zone, and the house's own clock."""

import json
import os
import subprocess
from importlib.resources import files

import pytest

import auditor
from tests.helpers import COMMAND, HEADER


def log(*stamps):
    rows = (f'"{stamp}",1,{seat},20,A K,,9 8,20' for seat, stamp in enumerate(stamps, 1))
    return "\n".join([f"time,{HEADER}", *rows])


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-03-14T18:00:05+01:00[Europe/Berlin]",
        "2026-03-14T17:00:05Z[UTC]",
        "2026-03-14T14:00:05-03:00[America/Argentina/Buenos_Aires]",
        "2026-03-14 18:00:05.123 +0100 CET",
        "2026-03-14 18:00:05.123456789 +0100 CET m=+0.002",
        "Sat Mar 14 2026 18:00:05 GMT+0100 (Central European Standard Time)",
        "Sat Mar 14 2026 18:00:05 GMT+0100 (Mitteleuropäische Normalzeit)",
        "Sat, 14 Mar 2026 17:00:05 GMT",
        "Sat Mar 14 13:00:05 EDT 2026",
        "2026-03-14 13:00:05 America/New_York",
        "1773507605",
    ],
)
def test_one_instant_on_the_houses_clock(check, stamp):
    moved = check(log(stamp), timezone="Europe/Berlin").findings
    assert moved["time"][0] == "2026-03-14T18:00:05+01:00"
    assert moved["id"][0] == check(log(stamp)).findings["id"][0]


def test_a_stamp_of_db2(check):
    assert check(log("2026-03-14-18.00.05.123456")).findings["time"][0] == "2026-03-14T18:00:05"


@pytest.mark.parametrize(
    ("first", "second", "zone", "rounds"),
    [
        ("2026-11-01 01:59:50 EDT", "2026-11-01 01:00:10 EST", None, 1),
        ("2026-11-01 01:30:00 EDT", "2026-11-01 01:30:00 EST", None, 2),
        ("2026-03-14 21:04:00", "2026-03-14 21:04:10 EDT", None, 1),
        ("2026-03-14 21:04:00", "2026-03-14T20:04:10Z", "Europe/Berlin", 1),
        ("2026-03-29 00:59:50 GMT", "2026-03-29 02:00:10 BST", None, 1),
        ("2026-11-01 01:59:50", "2026-11-01 01:00:10", "UTC", 2),
    ],
)
def test_a_pause_is_measured_between_instants(check, first, second, zone, rounds):
    other_dealer = log(first, second).removesuffix("9 8,20") + "9 9,20"
    assert check(other_dealer, timezone=zone).summary.rounds == rounds


def test_an_abbreviation_is_the_houses_own_first(check):
    found = check(log("2026-03-14 18:00 CST"), timezone="Asia/Macau").findings
    assert found["time"][0] == "2026-03-14T18:00:00+08:00"


def test_the_gaming_day_follows_the_houses_clock_and_the_report_says_which(check):
    stamps = log("2026-03-15T07:30:00Z")
    as_written, moved = check(stamps), check(stamps, timezone="America/Los_Angeles")
    assert [each.findings["gaming_day"][0] for each in (as_written, moved)] == [
        "2026-03-15",
        "2026-03-14",
    ]
    assert "--timezone" in as_written.to_dict()["notes"][0]
    assert moved.to_dict()["notes"] == []
    assert moved.to_dict()["gaming_days"]["timezone"] == "America/Los_Angeles"


def test_the_id_of_a_gap_does_not_depend_on_the_zone(check):
    rows = [f"2026-03-15T07:3{n}:00Z,{n},1,20,K K,,9 8,20" for n in (1, 3)]
    (one,), (other,) = (
        check("\n".join([f"time,{HEADER}", *rows]), check_gaps=True, timezone=zone).findings["id"]
        for zone in (None, "Asia/Tokyo")
    )
    assert one == other


def test_an_unknown_zone_gets_the_nearest(check):
    with pytest.raises(auditor.AuditError, match="Did you mean Europe/Vienna"):
        check(log("21:04"), timezone="Europe/Viena")


def test_zones_come_from_the_package_whatever_the_system_says(check, tmp_path):
    # This system would take Berlin for Tokyo, where the round lies on the next gaming day.
    (tmp_path / "Europe").mkdir()
    tokyo = files("tzdata").joinpath("zoneinfo", "Asia", "Tokyo").read_bytes()
    (tmp_path / "Europe" / "Berlin").write_bytes(tokyo)
    command = [*COMMAND, "check", "log.csv", "--timezone", "Europe/Berlin", "--format", "json"]
    check(log("2026-03-14T22:00:00Z"))
    environment = os.environ | {"PYTHONTZPATH": str(tmp_path)}
    ran = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert json.loads(ran.stdout)["findings"][0]["gaming_day"] == "2026-03-14"


def test_the_systems_own_zone_is_no_zone(check):
    with pytest.raises(auditor.AuditError, match="not a time zone"):
        check(log("2026-03-14T22:00:00Z"), timezone="localtime")
