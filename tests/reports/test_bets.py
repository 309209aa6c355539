"""The table of bets has every stake once, and every cent of error on the stake that it concerns."""

import json
from collections import Counter
from decimal import Decimal

import jsonschema
import openpyxl
import pyarrow.parquet as pq
import pytest

import auditor
from auditor.logs.table import parts
from tests.helpers import HEADER, ROOT
from tests.simulator import PLAY_FAULTS, simulate, write_csv

LOG = f"""
    {HEADER},player,insurance,insurance_payout,side_twins,side_twins_payout
    1,1,10,K 9,stand,A 8 2,-10,P1,5,-5,,
    1,2,20,9 9 2,hit,A 8 2,-20,P2,,,5,50
    2,1,10,K 9,stand,K 4,10,P1,,,,
    3,1,10,A K,,9 8,10,P1,,,,
"""


def rows_of(bets, *columns):
    plain = bets[list(columns)].astype(object)
    return [tuple(row) for row in plain.where(plain.notna(), None).itertuples(index=False)]


def test_each_stake_has_its_sums_its_status_and_its_finding(check):
    report = check(LOG)
    ids = dict(zip(report.findings["code"], report.findings["id"], strict=True))
    columns = ("line", "kind", "stake", "paid", "due", "difference", "status", "finding")
    assert rows_of(report.bets, *columns) == [
        (2, "hand", 10, -10, 0, -10, "flagged", ids["dealer-overdraw"]),
        (2, "insurance", 5, -5, -5, 0, "verified", None),
        (3, "hand", 20, -20, 20, -40, "flagged", ids["dealer-overdraw"]),
        (3, "twins", 5, 50, 55, -5, "flagged", ids["side-bet-payout"]),
        (4, "hand", 10, 10, None, None, "unverified", None),
        (5, "hand", 10, 10, 15, -5, "flagged", ids["blackjack-payout"]),
    ]


@pytest.mark.parametrize("preset", ["european", "american-h17", "spanish-21", "free-bet"])
@pytest.mark.parametrize("log", ["rows", "events"])
def test_the_bets_add_up_to_the_simulators_money(preset, log, monkeypatch):
    shift = simulate(
        1_000, seed=91, rules={"extends": preset}, side_bets=True, plain_doubles=True,
        fault_rate=0.3, faults=[*PLAY_FAULTS, "side-bet-payout"],
    )  # fmt: skip
    monkeypatch.setattr(parts, "PART_ROWS", 2_000 if log == "events" else 400)
    report = auditor.check(write_csv(getattr(shift, log), "log.csv"), preset)
    bets, paid = report.bets, Counter()
    for row in shift.rows:
        for column in (each for each in row if each.endswith("payout") and row[each]):
            kind = column.removeprefix("side_").removesuffix("_payout")
            paid["hand" if kind == "payout" else kind] += Decimal(row[column])
    assert dict(bets.groupby("kind")["paid"].sum()) == paid
    assert (bets["kind"] == "hand").sum() == len(shift.rows)

    wrong = bets[bets["difference"].map(bool)]
    assert wrong["difference"][wrong["difference"] > 0].sum() == shift.overpaid
    assert -wrong["difference"][wrong["difference"] < 0].sum() == shift.underpaid
    assert wrong["finding"].notna().all()
    held = report.findings.set_index("id")["difference"]
    assert all(
        held[id] == total for id, total in wrong.groupby("finding")["difference"].sum().items()
    )


def test_a_bet_in_two_logs_stands_once_and_alike_findings_keep_their_own(write):
    night = f"time,{HEADER}\n2026-03-14 21:00,1,1,10,A K,,9 8,10"
    undated = f"{HEADER}\n1,1,10,A Q,,9 8,10"
    logs = [night, night + "\n2026-03-14 21:00,1,2,10,K K,,9 8,10", undated, undated + "\n\n"]
    report = auditor.check([write(log.encode(), f"{n}.csv") for n, log in enumerate(logs)])
    assert list(report.bets["file"]) == ["0.csv", "1.csv", "2.csv", "3.csv"]
    wrong = report.findings[report.findings["code"] == "blackjack-payout"]
    assert rows_of(report.bets.dropna(subset="finding"), "file", "finding") == rows_of(
        wrong, "file", "id"
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_parquet_file_follows_its_schema_and_is_no_log(run, write, jobs, monkeypatch):
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    write(LOG), write(f"{HEADER}\n9,1,10,K K,,9 8,10", "other.csv")
    for _ in range(2):
        assert (
            run("check", ".", "--report", "bets.parquet", "--pseudonymise", "--jobs", jobs).code
            == 1
        )
    rows = json.loads(json.dumps(pq.read_table("bets.parquet").to_pylist(), default="{:f}".format))
    schema = json.loads((ROOT / "schemas" / "bets.schema.json").read_text("utf-8"))
    assert len(rows) == 7
    for row in rows:
        jsonschema.validate(row, schema)
    assert {"P1", "P2"}.isdisjoint(row["player"] for row in rows)


def test_another_parquet_file_is_never_replaced(run, write, check):
    check(LOG).findings[["round"]].to_parquet("own.parquet")
    assert run("check", "log.csv", "--report", "own.parquet").code == 2


def test_the_workbook_says_what_each_player_is_still_owed(check, write):
    short_paid = check(LOG).findings["id"].iloc[-1]
    notes = write(
        f"id,status,reason,reviewer,amount\n{short_paid},corrected,cage,R1,2", "notes.csv"
    )
    check(LOG, reviewed=notes).write("report.xlsx")
    owed = list(openpyxl.load_workbook("report.xlsx")["Owed"].values)
    assert [row[:2] for row in owed[1:]] == [("P2", 45), ("P1", 13)]
