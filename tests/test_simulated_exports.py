"""Simulated play gives the same findings in every shape that it is exported in."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import auditor
from auditor.checks import seating
from tests.helpers import assert_finds_exactly, found, without_places
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS, as_basis, exports, simulate, write_csv

pytestmark = pytest.mark.slow

FAULTS = [fault for fault in PLAY_FAULTS if fault not in ("illegal-decision", "bet-limit")]
SHIFT = simulate(3_000, seed=31, rules=exports.EVOLUTION_RULES, fault_rate=0.2, faults=FAULTS)
JOIN = """
    WITH held AS (
        SELECT h.id, h.round_id, h.seat, h.hand, h.decisions, list(c.card ORDER BY c.line) AS cards
        FROM hands h JOIN cards c ON c.hand_id = h.id GROUP BY ALL
    )
    SELECT b.* EXCLUDE (id, hand_id), r.dealt AS time, r.pit_table AS "table", r.shoe,
           r.number AS round, r.dealer, p.seat, p.hand, p.decisions,
           p.cards AS player_cards, d.cards AS dealer_cards
    FROM bets b JOIN held p ON p.id = b.hand_id JOIN rounds r ON r.id = p.round_id
    JOIN held d ON d.round_id = r.id AND d.seat = '0'
"""


def audit(log, mapping=None):
    return auditor.check(log, exports.EVOLUTION_RULES, mapping=mapping)


def assert_same_as_the_hand_log(report, columns=None, gross=False):
    assert_finds_exactly(report, SHIFT)
    rows = as_basis(SHIFT.rows, "gross") if gross else SHIFT.rows
    mapping = {"payout": "gross" if gross else "net"}
    hand_log = audit(write_csv(rows, "hands.csv", columns=columns), mapping)
    assert without_places(report) == without_places(hand_log)
    counts = ("rounds", "hands", "verified_hands", "void_hands", "unverified_hands")
    assert [getattr(report.summary, key) for key in counts] == [
        getattr(hand_log.summary, key) for key in counts
    ]


def test_the_shift_has_all_that_the_exports_must_carry():
    assert {fault.code for fault in SHIFT.planted} == set(FAULTS)
    assert any(row["hand"] == "2" and "double" in row["decisions"] for row in SHIFT.rows)
    assert any(row["double"] == "0" for row in SHIFT.rows)
    assert any(row["insurance"] for row in SHIFT.rows)


@pytest.mark.parametrize("name", ["log.jsonl", "log.json", "log.parquet"])
def test_nested_records(name):
    records = exports.nested_records(SHIFT.rows)
    exports.write_json_lines(records, "log.jsonl")
    Path("log.json").write_text(json.dumps({"links": [{"rel": "self"}], "rounds": records}))
    pq.write_table(pa.Table.from_pylist(records), "log.parquet")
    assert_same_as_the_hand_log(audit(name, {"rows": "seats.hands"}))


def test_sqlite_tables():
    report = audit(exports.write_tables(SHIFT.rows, "log.db"), {"query": JOIN})
    assert_same_as_the_hand_log(report)
    assert set(report.findings["sheet"]) == {"bets"}


@pytest.mark.parametrize("shape", ["lines", "list", "envelope", "indented envelope", "pages"])
def test_evolution_records(shape):
    games = list(exports.evolution_games(SHIFT.rows))
    pages = [{"uuid": "u", "data": [{"date": "d", "games": games[n::9]}]} for n in range(9)]
    envelope = {"uuid": "u", "data": [{"date": "d", "games": games}], "timestamp": "t"}
    text = {
        "lines": "\n".join(map(json.dumps, games)),
        "list": json.dumps(games),
        "envelope": json.dumps(envelope),
        "indented envelope": json.dumps(envelope, indent=2),
        "pages": "\n".join(map(json.dumps, pages)),
    }[shape]
    Path("log.json").write_text(text + "\n")
    # The history names no shoe.
    columns = [column for column in SHIFT.rows[0] if column != "shoe"]
    assert_same_as_the_hand_log(audit("log.json", "evolution"), columns, gross=True)


@pytest.mark.parametrize("basis", ["net", "gross"])
def test_the_output_of_hands_is_audited_alike_with_no_flag(run, basis):
    rows = SHIFT.rows if basis == "net" else as_basis(SHIFT.rows, basis)
    ran = run("hands", write_csv(rows, "log.csv"), "--payout", basis)
    assert ran.code == 0
    Path("restated.csv").write_text(ran.out)
    assert_same_as_the_hand_log(audit("restated.csv"))


HOUSES = [{}, {"hole_card": "peek", "surrender": "late"}, {"dealer_blackjack_takes": "original"}]


@pytest.mark.parametrize("rules", HOUSES)
def test_totals_that_name_blackjacks_show_every_slip_in_the_money(rules):
    shift = simulate(4_000, seed=32, rules=rules, fault_rate=0.2, faults=MONEY_FAULTS)
    rows = exports.with_totals(shift.rows, name_blackjacks=True)
    report = auditor.check(write_csv(rows, "log.csv"), rules)
    # A dealer's bare 21 may be a blackjack, so slips against one can fit the other reading.
    unclear = {(row["table"], row["round"]) for row in rows if row["dealer_total"] == "21"}
    unclear |= {
        (row["table"], row["round"])
        for row in rows
        if row["player_total"] == "21" and not row["decisions"]
    }
    assert sorted(
        (each.code, each.table, each.round, each.difference)
        for each in report.findings.itertuples()
        if (each.table, each.round) not in unclear
    ) == sorted(
        (each.code, each.table, each.round, each.difference)
        for each in shift.planted
        if (each.table, each.round) not in unclear
    )


@pytest.mark.parametrize("rules", HOUSES)
@pytest.mark.parametrize("dropped", [[], ["up_card"], ["hand", "player"]])
def test_honest_play_in_bare_totals_raises_no_alarm(rules, dropped):
    rows = simulate(4_000, seed=33, rules=rules, side_bets=True).rows
    rows = exports.with_totals(rows, name_blackjacks=False)
    columns = [column for column in rows[0] if column not in dropped]
    assert found(auditor.check(write_csv(rows, "log.csv", columns=columns), rules)) == []


@pytest.mark.parametrize("rules", HOUSES)
@pytest.mark.parametrize("dropped", [[], ["decisions"], ["result", "up_card"], ["seat", "hand"]])
def test_resolving_changes_no_finding_on_totals(rules, dropped, monkeypatch):
    shift = simulate(2_000, seed=34, rules=rules, fault_rate=0.3, faults=PLAY_FAULTS)
    rows = exports.with_totals(shift.rows, name_blackjacks=False)
    for row in rows[::40]:
        row["result"] = "cash-out"
    columns = [column for column in rows[0] if column not in dropped]
    on_columns = auditor.check(write_csv(rows, "log.csv", columns=columns), rules).to_dict()
    monkeypatch.setattr(seating, "IRREGULARITIES", [lambda hands: np.ones(len(hands), bool)])
    assert auditor.check("log.csv", rules).to_dict() == on_columns
