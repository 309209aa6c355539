"""Each fault that the simulator plants in a ledger is found with its sum, and nothing else is."""

import re
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

import auditor
from tests.helpers import as_planted
from tests.simulator import MONEY_FAULTS, simulate, write_csv
from tests.simulator.ledgers import counts_of, wallet_of


def of_the_wallet(findings):
    return Counter(
        (each["code"], each["round"], each["player"], Decimal(each["difference"]))
        for each in findings
        if each["code"].startswith("wallet")
    )


def assert_held_and_clean(report, at_least):
    """A check that compared nothing would find nothing either."""
    report = report.to_dict()
    assert report["findings"] == []
    held = re.search(r"were held against the wallet: ([\d,]+)", " ".join(report["notes"]))
    assert int(held[1].replace(",", "")) >= at_least


@pytest.mark.parametrize(
    ("seed", "pit"),
    [
        (1, {}),
        (2, {"currencies": ("EUR", "CHF"), "side_bets": True}),
        (3, {"start": datetime(2026, 3, 14, 23, 30)}),
        (4, {"start": datetime(2026, 3, 15, 5), "tables": 3}),
    ],
)
def test_a_wallets_faults_are_found_and_a_dealers_error_stays_one_finding(seed, pit):
    shift = simulate(2_000, seed=seed, fault_rate=0.05, faults=MONEY_FAULTS, **pit)
    wallet, planted = wallet_of(shift.rows, seed=seed, fault_rate=0.08)
    log, ledger = write_csv(shift.rows, "log.csv"), write_csv(wallet, "wallet.csv")
    findings = auditor.check(log, wallet=ledger).to_dict()["findings"]
    assert len(planted) > 20
    assert of_the_wallet(findings) == Counter(planted)
    others = (each for each in findings if not each["code"].startswith("wallet"))
    assert as_planted(others) == as_planted(fault._asdict() for fault in shift.planted)


def test_exports_of_a_wallet_that_overlap_count_once():
    rows = simulate(1_500, seed=5).rows
    wallet, planted = wallet_of(rows, seed=5, fault_rate=0.05)
    halves = [write_csv(wallet[:1_500], "a.csv"), write_csv(wallet[800:], "b.csv")]
    report = auditor.check(write_csv(rows, "log.csv"), wallet=halves)
    assert of_the_wallet(report.to_dict()["findings"]) == Counter(planted)


@pytest.mark.parametrize("cut", [slice(400, None), slice(None, 901), slice(333, 1_204)])
def test_a_wallet_that_begins_or_ends_in_the_middle_of_the_log_accuses_nobody(cut):
    rows = simulate(1_500, seed=6).rows
    wallet, _ = wallet_of(rows, seed=6, mishap_rate=0)
    report = auditor.check(write_csv(rows, "log.csv"), wallet=write_csv(wallet[cut], "wallet.csv"))
    assert_held_and_clean(report, 400)


def later(rows, **by):
    return [
        row | {"time": str(datetime.fromisoformat(row["time"]) + timedelta(**by))} for row in rows
    ]


@pytest.mark.parametrize("minutes", [-60, -4, 4, 60, 120])
def test_a_wallet_whose_clock_is_off_makes_no_orphans_of_the_rounds_beside_the_log(minutes):
    rows = simulate(3_000, seed=8).rows
    wallet, planted = wallet_of(rows, seed=8, fault_rate=0.05)
    times = sorted(row["time"] for row in rows)
    middle = [row for row in rows if times[300] <= row["time"] <= times[-300]]
    ledger = write_csv(later(wallet, minutes=minutes), "wallet.csv")
    report = auditor.check(write_csv(middle, "log.csv"), wallet=ledger)
    assert of_the_wallet(report.to_dict()["findings"]) == Counter(planted)


@pytest.mark.parametrize("lacking", ["log", "wallet"])
def test_a_night_that_one_side_lacks_accuses_nobody_though_the_night_before_spills_over(lacking):
    starts = [datetime(2026, 3, 14, 5, 50), datetime(2026, 3, 14, 20), datetime(2026, 3, 15, 20)]
    nights = [simulate(400, seed=at, start=start).rows for at, start in enumerate(starts)]
    files = {"log": [], "wallet": []}
    for at, rows in enumerate(nights):
        for side, own in {
            "log": rows,
            "wallet": wallet_of(rows, seed=at, mishap_rate=0)[0],
        }.items():
            if (side, at) != (lacking, 1):
                files[side].append(write_csv(own, f"{side}-{at}.csv"))
    assert_held_and_clean(auditor.check(files["log"], wallet=files["wallet"]), 250)


@pytest.mark.parametrize("columns", [(), ("table",), ("time",)])
def test_a_table_that_the_wallet_leaves_out_accuses_nobody(columns):
    rows = simulate(1_500, seed=11).rows
    rows = [row | {"round": f"{row['table']}-{row['round']}"} for row in rows]
    wallet, planted = wallet_of(
        [row for row in rows if row["table"] == "BJ1"], seed=11, fault_rate=0.05
    )
    wallet = [{key: row[key] for key in row if key not in columns} for row in wallet]
    report = auditor.check(write_csv(rows, "log.csv"), wallet=write_csv(wallet, "wallet.csv"))
    assert of_the_wallet(report.to_dict()["findings"]) == Counter(planted) != Counter()


def test_a_gap_between_two_exports_accuses_nobody():
    rows = simulate(1_500, seed=12).rows
    wallet, _ = wallet_of(rows, seed=12, mishap_rate=0)
    parts = [write_csv(wallet[:701], "a.csv"), write_csv(wallet[1_203:], "b.csv")]
    assert_held_and_clean(auditor.check(write_csv(rows, "log.csv"), wallet=parts), 900)


def signed(wallet):
    return [
        {key: row[key] for key in ("time", "table", "round", "player")}
        | {"amount": "-" * (row["type"] == "debit") + row["amount"]}
        for row in wallet
    ]


@pytest.mark.parametrize("as_exported", [list, signed])
def test_a_credit_of_the_next_evening_belongs_to_its_round(as_exported):
    rows = simulate(300, seed=9).rows
    wallet, _ = wallet_of(rows, seed=9, mishap_rate=0)
    late = [row for row in wallet if row["type"] == "credit"][40:45]
    wallet = [row for row in wallet if row not in late] + later(late, hours=20)
    ledger = write_csv(as_exported(wallet), "wallet.csv")
    assert_held_and_clean(auditor.check(write_csv(rows, "log.csv"), wallet=ledger), 250)


@pytest.mark.parametrize("days", [-1, 1])
def test_the_net_sums_of_another_night_with_the_same_numbers_are_no_late_credits(days):
    rows = simulate(300, seed=10).rows
    nets = [
        {key: row[key] for key in ("time", "table", "round", "player")} | {"amount": row["payout"]}
        for row in rows
    ]
    nets += [row | {"amount": row["insurance_payout"]} for row in rows if row["insurance_payout"]]
    nets = [{key: row[key] for key in nets[0]} for row in nets]
    other_night = [row | {"amount": "35"} for row in later(nets, days=3 * days)]
    ledger = write_csv(nets + other_night, "wallet.csv")
    assert_held_and_clean(auditor.check(write_csv(rows, "log.csv"), wallet=ledger), 250)


@pytest.mark.parametrize("currencies", [(), ("EUR", "CHF")])
def test_only_the_tray_that_lacks_chips_is_reported(currencies):
    rows = simulate(2_000, seed=7, start=datetime(2026, 3, 15, 5), currencies=currencies).rows
    counts = counts_of(rows, seed=7, missing={("2026-03-14", "BJ2"): 12_550})
    report = auditor.check(write_csv(rows, "log.csv"), counts=write_csv(counts, "counts.csv"))
    assert {each["date"] for each in counts} == {"2026-03-14", "2026-03-15"}
    assert [
        (each["code"], each["table"], Decimal(each["difference"]))
        for each in report.to_dict()["findings"]
    ] == [("count-mismatch", "BJ2", Decimal("125.50"))] * (len(currencies) or 1)
