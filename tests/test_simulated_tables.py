"""The audit against the simulator, at tables with side bets, bonuses and rules of their own."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import auditor
from tests.helpers import as_planted, assert_finds_exactly, found
from tests.simulator import (
    EVENT_FAULTS,
    LOG_FAULTS,
    MONEY_FAULTS,
    PLAY_FAULTS,
    VARIANT_FAULTS,
    as_basis,
    rules_toml,
    simulate,
    write_csv,
)
from tests.simulator.money import odds
from tests.simulator.shipped_bets import ODDS

pytestmark = pytest.mark.slow

PRESETS = ("spanish-21", "free-bet", "infinite")
FAULTS = {
    "hands": (*LOG_FAULTS, *VARIANT_FAULTS, "missed-peek"),
    "events": (*PLAY_FAULTS, *EVENT_FAULTS, *VARIANT_FAULTS, "side-bet-payout", "missed-peek"),
}
SIDE_BET_FAULTS = ("side-bet-payout", "side-bet-line", "side-bet-underdraw", "dealer-overdraw")
both_logs = pytest.mark.parametrize("log", FAULTS)

# The ranks that a shoe must favour, for a short log to show every line of the bet.
SHIPPED_BETS = {
    "perfect_pairs": "89",
    "21_3": "QKA",
    "twins": "",
    "bust": "",
    "any_pair": "89",
    "21_3_flat": "",
    "hot_3": "678",
    "lucky_ladies": "QA",
    "match_the_dealer": "89",
    "super_sevens": "7",
    "buster": "2",
}
HOUSE_BETS = {
    "colours": {
        "lines": [
            {"is": "*D *D", "pays": 6},
            {"is": "A *", "same": ["colour"], "pays": "5:2"},
            {"is": "10 *S", "pays": 3},
            {"hard_total": [2, 8], "pays": 1},
            {"total": 13, "pays": 0},
        ]
    },
    "neighbours": {
        "each": ["p1 up", "p2 up", "p3 up"],
        "lines": [
            {"run": True, "same": ["suit"], "pays": 7},
            {"run": True, "pays": 2},
            {"same": ["rank"], "pays": "3:2"},
        ],
    },
    "third_card": {
        "cards": "p1 p2 p3",
        "lines": [
            {"run": True, "pays": 20},
            {"total": [20, 21], "pays": 3},
            {"cards": "p3", "is": "*H", "pays": 2},
            {"cards": "p1", "is": "A", "pays": 1},
        ],
    },
    "naturals": {
        "lines": [
            {"if": "dealer-blackjack", "same": ["colour"], "pays": 15},
            {"if": "player-blackjack", "same": ["suit"], "pays": 30},
            {"if": "player-blackjack", "pays": 10},
        ]
    },
    "last_card": {
        "cards": "last",
        "lines": [
            {"cards": "p1 last", "same": ["rank"], "pays": 8},
            {"is": "*S", "pays": 2},
            {"cards": "up last", "same": ["colour"], "pays": 0},
        ],
    },
    "long_draw": {
        "cards": "dealer",
        "lines": [
            {"if": "player-blackjack", "pays": 0},
            {"total": [22, 26], "same": ["colour"], "pays": 12},
            {"total": 22, "pays": 8},
            {"count": [4, 17], "pays": 2},
        ],
    },
}
MIXED_BONUSES = [
    {"blackjack": True, "same": ["suit"], "pays": 2},
    {"blackjack": True, "is": "A J", "pays": 1, "wins": "on-top"},
    {"count": [5, 21], "total": [19, 21], "pays": 3, "after_double": False},
    {"run": True, "count": 3, "pays": "3:2", "wins": "unless-blackjack", "after_split": False},
    {"same": ["suit"], "count": [3, 21], "pays": 2, "wins": "always"},
    {"hard_total": 21, "pays": "1:2", "wins": "on-top"},
]
HOUSES = {
    "mixed bonuses": {"bonuses": MIXED_BONUSES, "rounding": "down", "chip": "1"},
    "bonuses with a Charlie": {"bonuses": MIXED_BONUSES, "charlie": 4, "ties": "lose"},
    "bonuses before Spanish 21's": {"extends": "spanish-21", "bonuses": MIXED_BONUSES[1:4]},
    "Spanish 21 with no hole card": {"extends": "spanish-21", "hole_card": "none"},
    "Free Bet with no hole card": {"extends": "free-bet", "hole_card": "none", "charlie": 5},
    "shared free hands": {"extends": "free-bet", "shared_hands": True, "rescue": True},
    "a game at each table": {
        "extends": "spanish-21",
        "tables": {"BJ2": {"extends": "free-bet"}},
    },
}
LIMITS = {"min_bet": "5", "max_bet": "50", "max_box": "80", "bet_step": "2.50"}


def play(rules, log, hands=400, **options):
    """Simulate play, and return it with the path of its hand log or its event log."""
    shift = simulate(hands, rules=rules, plain_doubles=log == "events", **{"seed": 41} | options)
    return shift, write_csv(shift.rows if log == "hands" else shift.events, "log.csv")


def audit(path, rules, **options):
    Path("rules.toml").write_text(rules_toml(rules), encoding="utf-8")
    return auditor.check(path, "rules.toml", **options)


def assert_honest_play_is_clean(rules, log, **options):
    shift, path = play(rules, log, **options)
    report = audit(path, rules, require=["side-bets"] if "side_bets" in options else [])
    assert found(report) == []
    assert report.summary.unverified_hands == 0
    return shift


def assert_faults_are_found(rules, log, faults=None, **options):
    shift, path = play(rules, log, fault_rate=0.6, faults=faults or FAULTS[log], **options)
    assert shift.planted
    assert_finds_exactly(audit(path, rules), shift)


def assert_audit_agrees(rules, log, faults=None, **options):
    """Check both honest play and play with faults, and return the honest play."""
    assert_faults_are_found(rules, log, faults, **options)
    return assert_honest_play_is_clean(rules, log, **options)


@both_logs
@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset(preset, log):
    assert_audit_agrees({"extends": preset}, log, hands=1_200)


@both_logs
@pytest.mark.parametrize(
    ("preset", "stacked"), [("spanish-21", "678"), ("spanish-21", "A234"), ("infinite", "A234")]
)
def test_the_rare_hands_of_a_preset(preset, stacked, log):
    rules = {"extends": preset, "continuous_shuffler": True}
    assert_audit_agrees(rules, log, ["bonus-payout"], stacked=stacked, reckless=True)


@both_logs
@pytest.mark.parametrize("free_stakes", ["zero", "bet"])
def test_a_free_stake_may_be_logged_as_0_or_as_the_opening_bet(free_stakes, log):
    assert_audit_agrees({"extends": "free-bet"}, log, free_stakes=free_stakes, stacked="2458")


@pytest.mark.parametrize("free_stakes", ["zero", "bet"])
def test_gross_payouts_never_hand_back_a_free_stake(free_stakes):
    rules = {"extends": "free-bet"}
    options = {"fault_rate": 0.3, "faults": (*MONEY_FAULTS, "free-stake-unpaid")}
    with_zeros, _ = play(rules, "hands", free_stakes="zero", **options)
    shift, _ = play(rules, "hands", free_stakes=free_stakes, **options)
    rows = [
        gross | {"bet": row["bet"], "double": row["double"]}
        for row, gross in zip(shift.rows, as_basis(with_zeros.rows, "gross"), strict=True)
    ]
    assert_finds_exactly(audit(write_csv(rows, "log.csv"), rules, payout="gross"), shift)


@pytest.mark.parametrize("preset", PRESETS)
def test_honest_play_is_clean_in_any_order_with_no_hand_column(preset):
    rows = simulate(1_200, seed=42, rules={"extends": preset}).rows
    columns = [column for column in rows[0] if column != "hand"]
    path = write_csv(rows, "log.csv", columns=columns, shuffle_seed=1)
    assert found(auditor.check(path, preset)) == []


def test_an_event_log_may_repeat_a_shared_deal_for_each_player():
    rules = {"extends": "infinite", "side_bets": {"hot_3": {}, "super_sevens": {}}}
    assert_audit_agrees(rules, "events", deal_per_player=True, side_bets=tuple(rules["side_bets"]))


@both_logs
@pytest.mark.parametrize("name", SHIPPED_BETS)
def test_every_line_of_a_shipped_side_bet(name, log):
    rules = {"continuous_shuffler": True, "side_bets": {name: {}}}
    # This seed deals the rarest lines too, as the last assertion makes sure.
    options = {"side_bets": (name,), "stacked": SHIPPED_BETS[name], "seed": 116}
    shift = assert_audit_agrees(rules, log, SIDE_BET_FAULTS, **options)
    staked = [row for row in shift.rows if row[f"side_{name}"]]
    paid = {Decimal(row[f"side_{name}_payout"]) / Decimal(row[f"side_{name}"]) for row in staked}
    assert paid >= {odds(each) for each in ODDS[name].values()}


def test_every_shipped_side_bet_is_played():
    assert SHIPPED_BETS.keys() == ODDS.keys()


@both_logs
@pytest.mark.parametrize("name", HOUSE_BETS)
def test_a_side_bet_of_the_house(name, log):
    rules = {"side_bets": {name: HOUSE_BETS[name]}}
    assert_audit_agrees(rules, log, side_bets=(name,))


@both_logs
def test_side_bets_after_a_resplit(log):
    rules = {"side_bets": {"lucky_ladies": {}, "super_sevens": {}, **HOUSE_BETS}}
    names = ("perfect_pairs", *rules["side_bets"])
    _, path = play(rules, log, side_bets=names, resplit_side_bets=True, stacked="78")
    assert found(audit(path, rules)) == []


@both_logs
@pytest.mark.parametrize("house", HOUSES)
def test_a_game_of_the_house(house, log):
    assert_audit_agrees(HOUSES[house], log, reckless=True)


@both_logs
@pytest.mark.parametrize("wins", ["if-won", "always", "unless-blackjack", "on-top"])
def test_each_way_in_which_a_bonus_wins(wins, log):
    lines = [
        {"blackjack": True, "same": ["colour"], "pays": 2, "wins": wins},
        {"total": [19, 21], "same": ["colour"], "pays": 3, "wins": wins},
    ]
    rules = {"bonuses": lines, "dealer_blackjack_takes": "original", "dealer_22": "standoff"}
    assert_audit_agrees(rules, log, stacked="AK8")


@pytest.mark.parametrize("takes", ["original", "busted-plus-one", "original-and-busted"])
def test_what_a_dealers_blackjack_takes_from_free_stakes_and_rescued_hands(takes):
    rules = {
        "extends": "free-bet",
        "hole_card": "none",
        "rescue": True,
        "dealer_blackjack_takes": takes,
    }
    assert_audit_agrees(rules, "hands", stacked="AK83")


@both_logs
@pytest.mark.parametrize("preset", ["european", "infinite"])
def test_the_limits_of_a_bet_a_box_and_a_side_bet(preset, log):
    rules = {"extends": preset, **LIMITS, "side_bets": {"twins": {"min_bet": "2", "max_bet": "5"}}}
    faults = ("bet-limit", "bet-step", "box-limit", "side-bet-limit")
    assert_audit_agrees(rules, log, faults, side_bets=True)


@both_logs
def test_each_currency_has_its_own_limits_and_chip(log):
    yen = {"min_bet": "550", "max_bet": "9950", "max_box": "none", "bet_step": "50", "chip": "100"}
    rules = {**LIMITS, "rounding": "down", "chip": "1", "currencies": {"JPY": yen}}
    options = {"currencies": ("EUR", "JPY")}
    assert_honest_play_is_clean(rules, log, **options)
    faults = ("bet-limit", "box-limit", "blackjack-payout", "loser-paid")
    shift, path = play(rules, log, fault_rate=0.6, faults=faults, **options)
    findings = audit(path, rules).to_dict()["findings"]
    assert as_planted(findings) == as_planted(fault._asdict() for fault in shift.planted)


@both_logs
def test_rules_that_change_on_a_day_and_at_a_time(log):
    changes = [
        {"from": datetime(2026, 3, 15, 6, 10), "table": "BJ2", "extends": "spanish-21"},
        {"from": date(2026, 3, 15), "blackjack_pays": "6:5", "max_bet": "20"},
        {"from": datetime(2026, 3, 15, 6, 20), "side_bets": {"twins": {"same_rank": 10}}},
    ]
    rules = {"max_bet": "100", "changes": changes}
    options = {"start": datetime(2026, 3, 15, 5, 45), "hands": 700, "side_bets": ("twins",)}
    assert_audit_agrees(rules, log, **options)
    unchanged = audit("log.csv", {"max_bet": "100"}).to_dict()["findings"]
    assert min(finding["time"] for finding in unchanged).startswith("2026-03-15T06:0")


@pytest.mark.parametrize("preset", ["free-bet", "spanish-21"])
def test_a_table_audited_as_another_game_is_told_so_once(preset):
    _, path = play({"extends": preset}, "hands", hands=1_500, tables=1)
    (hint,) = auditor.check(path, "european").to_dict()["rule_hints"]
    assert hint["setting"] == {"extends": preset}


@pytest.mark.parametrize("preset", PRESETS)
def test_honest_play_is_clean_under_the_rules_inferred_from_it(run, write, preset):
    _, path = play({"extends": preset}, "hands", hands=1_000)
    inferred = write(run("rules", "infer", path).out, "inferred.toml")
    assert found(auditor.check(path, inferred)) == []
