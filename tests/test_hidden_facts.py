"""Whatever a log hides, an impossible payout never passes, and an honest one is never wrong."""

import os
from functools import cache
from random import Random

import pytest

import auditor
from tests.helpers import found
from tests.simulator import exports, simulate, write_csv
from tests.test_simulated_tables import HOUSE_BETS, HOUSES

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("BJ_AUDIT_EXAMPLES", "39"))
SIDE_BETS = {"lucky_ladies": {}, "super_sevens": {}, "buster": {}, **HOUSE_BETS}
del SIDE_BETS["colours"]  # It has a line on a 10, which Spanish decks lack.
TABLES = [
    *(
        {"extends": preset}
        for preset in ("european", "american-h17", "spanish-21", "free-bet", "infinite")
    ),
    {"dealer_blackjack_takes": "busted-plus-one", "three_sevens": "on-top", "surrender": "early"},
    *HOUSES.values(),
]
CELLS = (
    "bet", "double", "player_cards", "dealer_cards", "decisions", "result", "payout", "insurance",
    "insurance_payout", "side_perfect_pairs", "side_perfect_pairs_payout", "time",
)  # fmt: skip


def without(*columns):
    def hide(rows, _):
        return [{key: row[key] for key in row if key not in columns} for row in rows]

    return hide


def without_suits(rows, _):
    def ranks(cards):
        return " ".join(card[:-1] for card in cards.split())

    return [row | {key: ranks(row[key]) for key in row if key.endswith("_cards")} for row in rows]


def behind_totals(rows, rng):
    return exports.with_totals(rows, name_blackjacks=rng.random() < 0.5)


def with_bad_cells(rows, rng):
    rows = [dict(row) for row in rows]
    for row in rng.sample(rows, len(rows) // 10):
        row[rng.choice([column for column in CELLS if column in row])] = "#REF!"
    return rows


def ways_to_hide(rng):
    ways = [
        rng.choice([without_suits, behind_totals]),
        *map(without, ("seat", "hand", "player", "result")),
        without("decisions"),
        without("double"),
    ]
    return [way for way in ways if rng.random() < 0.4]


@cache
def honest_rows(table, stacked):
    rules = TABLES[table] | {"side_bets": SIDE_BETS}
    bets = ("perfect_pairs", "21_3", *SIDE_BETS)
    shift = simulate(
        120,
        seed=table,
        rules=rules,
        side_bets=bets,
        stacked=stacked,
        plain_doubles=True,
        resplit_side_bets=True,
    )
    # Without its result, a void hand would be a wrong one.
    void = {(row["table"], row["round"]) for row in shift.rows if row["result"] == "void"}
    return rules, [row for row in shift.rows if (row["table"], row["round"]) not in void]


def log_of(seed):
    """Return some rules, and honest play under them with some of its facts hidden."""
    rng = Random(seed)
    rules, rows = honest_rows(seed % len(TABLES), rng.choice(["", "8", "A7", "56"]))
    for hide in ways_to_hide(rng):
        rows = hide(rows, rng)
    return rules, rows, rng


@pytest.mark.parametrize("seed", range(SEEDS))
def test_honest_play_has_no_wrong_sum(seed):
    rules, rows, rng = log_of(seed)
    if seed % 2:
        rows = with_bad_cells(rows, rng)
    report = auditor.check(write_csv(rows, "log.csv"), rules)
    assert [each for each in found(report) if len(each.split()) > 2] == []


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_payout_that_no_hand_could_earn_is_a_finding(seed):
    rules, rows, rng = log_of(seed)
    rounds = {(row["table"], row["round"]): at for at, row in enumerate(rows)}
    planted, rows = {}, [dict(row) for row in rows]
    for name in rng.sample(sorted(rounds), len(rounds) // 2):
        row = rng.choice([row for row in rows if (row["table"], row["round"]) == name])
        payouts = [key for key in row if key.endswith("payout") and row[key]]
        column = rng.choice(["payout", rng.choice(payouts)])
        # No stake of the simulator wins or loses a million.
        row[column] = planted[name] = rng.choice(["1000000.07", "-1000000.07"])
    report = auditor.check(write_csv(rows, "log.csv"), rules, payout="net")
    wrong = report.findings[report.findings["difference"].notna()]
    assert set(zip(wrong["table"], wrong["round"], strict=True)) == planted.keys()
    assert not report.passed
