"""The audit against an independent simulator: every planted fault, its sum, and nothing else."""

import random
import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import auditor
from auditor.checks import seating
from auditor.logs.table import parts
from tests.helpers import assert_finds_exactly, found, without_places
from tests.simulator import LOG_FAULTS, MONEY_FAULTS, simulate, write_csv

HOUSES = {
    "european": {"min_bet": "5", "max_bet": "500"},
    "american": {"hole_card": "peek", "dealer_hits_soft_17": True, "surrender": "late", "decks": 8},
    "strict": {
        "double_on": "9-11",
        "double_after_split": False,
        "split_by": "rank",
        "max_hands": 3,
        "resplit_aces": False,
        "blackjack_pays": "6:5",
        "rounding": "down",
        "chip": "0.50",
        "even_money": "none",
    },
    "generous": {
        "surrender": "early",
        "double_for_less": True,
        "hit_split_aces": True,
        "even_money": "ace-or-ten",
        "rounding": "up",
        "chip": "1",
        "dealer_blackjack_takes": "original",
    },
    "by table": {
        "dealer_blackjack_takes": "busted-plus-one",
        "tables": {"BJ2": {"hole_card": "peek-ace", "blackjack_pays": "7:5", "insurance": False}},
    },
}
ANY_HOUSE = st.fixed_dictionaries(
    {
        "hole_card": st.sampled_from(["none", "peek", "peek-ace", "no-peek"]),
        "dealer_hits_soft_17": st.booleans(),
        "blackjack_pays": st.sampled_from(["3:2", "6:5", "7:3"]),
        "rounding": st.sampled_from(["exact", "down", "up"]),
        "chip": st.sampled_from(["0.50", "1"]),
        "double_on": st.sampled_from(["any", "9-11", "10-11", "none"]),
        "split_by": st.sampled_from(["value", "rank", "none"]),
        "surrender": st.sampled_from(["none", "early", "late"]),
        "dealer_blackjack_takes": st.sampled_from(
            ["all", "original", "busted-plus-one", "original-and-busted"]
        ),
    }
)
SEEDS = st.integers(0, 10**6)


def audit(rows, rules="european", **layout):
    return auditor.check(write_csv(rows, "log.csv", **layout), rules)


@pytest.mark.parametrize("house", HOUSES)
def test_every_planted_fault_and_nothing_else_in_any_order(house):
    shift = simulate(12_000, seed=11, rules=HOUSES[house], fault_rate=0.2, side_bets=True)
    in_order = audit(shift.rows, HOUSES[house])
    assert_finds_exactly(in_order, shift)
    shuffled = audit(shift.rows, HOUSES[house], shuffle_seed=1)
    assert without_places(shuffled) == without_places(in_order)
    assert shuffled.summary == in_order.summary


def test_the_simulator_plants_every_kind():
    shift = simulate(12_000, seed=11, rules=HOUSES["european"], fault_rate=0.2, side_bets=True)
    assert {fault.code for fault in shift.planted} == set(LOG_FAULTS)


@pytest.mark.slow
@pytest.mark.parametrize("house", HOUSES)
@pytest.mark.parametrize(
    "dropped", [["player"], ["hand"], ["hand", "player"], ["seat", "hand"], ["result", "time"]]
)
def test_honest_play_raises_no_alarm_when_columns_are_missing(house, dropped):
    rows = simulate(6_000, seed=12, rules=HOUSES[house], side_bets=True).rows
    if "result" in dropped:  # Nothing else says that a hand is void.
        void = {(row["table"], row["round"]) for row in rows if row["result"] == "void"}
        rows = [row for row in rows if (row["table"], row["round"]) not in void]
    columns = [column for column in rows[0] if column not in dropped]
    assert found(audit(rows, HOUSES[house], columns=columns, shuffle_seed=2)) == []


def test_one_part_and_many_agree(monkeypatch):
    rows = simulate(4_000, seed=13, tables=5, fault_rate=0.2).rows
    whole = audit(rows, shuffle_seed=3).to_dict()
    monkeypatch.setattr(parts, "PART_ROWS", 300)
    assert audit(rows, shuffle_seed=3).to_dict() == whole


@pytest.mark.slow
@settings(max_examples=25)
@given(
    seed=SEEDS,
    rules=ANY_HOUSE,
    dropped=st.sets(
        st.sampled_from(
            ["seat", "hand", "player", "decisions", "double", "result", "insurance_payout"]
        )
    ),
)
def test_neither_resolving_nor_the_order_of_rows_changes_a_finding(seed, rules, dropped):
    """On logs with cells swapped at random, which no simulator would think of."""
    rows, chance = (
        simulate(600, seed=seed, rules=rules, fault_rate=0.1, side_bets=True).rows,
        random.Random(seed),
    )
    for _ in range(100):
        at, column = chance.randrange(len(rows) - 3), chance.choice(list(rows[0])[7:])
        rows[at] = rows[at] | {column: rows[at + chance.randint(1, 3)][column]}
    columns = [column for column in rows[0] if column not in dropped]
    on_columns = audit(rows, rules, columns=columns)
    shuffled = audit(rows, rules, columns=columns, shuffle_seed=seed)
    assert shuffled.summary == on_columns.summary
    assert sorted(shuffled.findings["id"]) == sorted(on_columns.findings["id"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seating, "IRREGULARITIES", [lambda hands: np.ones(len(hands), bool)])
        assert audit(rows, rules, columns=columns).to_dict() == on_columns.to_dict()


@settings(max_examples=25)
@given(seed=SEEDS, rules=ANY_HOUSE)
def test_differences_add_up_to_paid_minus_due(seed, rules):
    """Honest play is paid its due, so whatever is added to its payouts must be found in full."""
    rows, chance = simulate(300, seed=seed, rules=rules).rows, random.Random(seed)
    added = Decimal(0)
    # A blackjack may be due either of two cents, and so has no one sum to depart from.
    for row in chance.sample([row for row in rows if row["result"] != "blackjack"], 20):
        slip = Decimal(chance.randint(-5_000, 5_000)) / 100
        row["payout"], added = str(Decimal(row["payout"]) + slip), added + slip
    report = audit(rows, rules)
    assert sum(report.findings["difference"].dropna()) == added
    assert report.summary.money[0].overpaid - report.summary.money[0].underpaid == added


@settings(max_examples=15)
@given(seed=SEEDS, rules=ANY_HOUSE)
def test_order_and_suits_change_nothing(seed, rules):
    shift = simulate(400, seed=seed, rules=rules, fault_rate=0.2, faults=MONEY_FAULTS)
    cards = ("player_cards", "dealer_cards")
    rows = [row | {key: re.sub("[SHDC]", "", row[key]) for key in cards} for row in shift.rows]
    assert_finds_exactly(audit(rows, rules, shuffle_seed=seed), shift)
