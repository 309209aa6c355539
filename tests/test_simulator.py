"""The oracle must be sound before its word counts against the auditor."""

import tomllib
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

from tests.simulator import (
    EVENT_FAULTS,
    LOG_FAULTS,
    PLAY_FAULTS,
    as_basis,
    rules_toml,
    simulate,
)

LIMITS = {"min_bet": "5", "max_bet": "100"}


def test_the_seed_decides_everything():
    first, again, other = (simulate(500, seed=seed, fault_rate=0.3) for seed in (1, 1, 2))
    assert (first.rows, first.planted) == (again.rows, again.planted)
    assert first.rows != other.rows


def test_every_kind_is_planted_at_the_rate_asked_and_one_to_a_round():
    faults = LOG_FAULTS + EVENT_FAULTS
    shift = simulate(6000, seed=3, rules=LIMITS, fault_rate=0.3, faults=faults, side_bets=True)
    kinds = Counter(fault.code for fault in shift.planted)
    assert min(kinds[code] for code in faults) >= 5
    rounds = {(row["table"], row["round"]) for row in shift.rows}
    assert len({(fault.table, fault.round) for fault in shift.planted}) == len(shift.planted)
    assert 0.25 < len(shift.planted) / len(rounds) < 0.35
    assert shift.overpaid - shift.underpaid == sum(f.difference or 0 for f in shift.planted)


@pytest.mark.parametrize("decks", [1, 6])
def test_no_shoe_shows_a_card_too_often(decks):
    shift = simulate(
        3000, seed=4, rules={"decks": decks}, fault_rate=0.5, faults=PLAY_FAULTS, plain_doubles=True
    )
    seen = Counter(
        (event["table"], event["shoe"], event["value"])
        for event in shift.events
        if event["event"] in ("card", "burn")
    )
    assert max(seen.values()) == decks


@pytest.mark.parametrize("hole_card", ["none", "peek"])
def test_both_logs_show_the_same_cards(hole_card):
    rules = {"hole_card": hole_card}
    shift = simulate(
        3000, seed=5, rules=rules, fault_rate=0.5, faults=PLAY_FAULTS, plain_doubles=True
    )
    boxes = defaultdict(lambda: [[]])
    for event in shift.events:
        hands = boxes[event["table"], event["round"], event["seat"]]
        cards = hands[int(event["hand"] or 1) - 1]
        if event["event"] == "card":
            cards.append(event["value"])
        elif event["value"] == "split":
            hands.append([cards.pop()])
    for row in shift.rows:
        round_ = row["table"], row["round"]
        assert boxes[*round_, row["seat"]][int(row["hand"]) - 1] == row["player_cards"].split()
        assert boxes[*round_, "dealer"] == [row["dealer_cards"].split()]


def test_the_house_edge_is_plausible():
    shift = simulate(40_000, seed=6, rules={"min_bet": "10", "max_bet": "10"})
    won = sum(Decimal(row["payout"]) for row in shift.rows)
    assert -0.04 < won / (10 * len(shift.rows)) < 0.015
    assert not shift.planted


def test_a_stacked_shoe_brings_its_ranks_early_and_holds_no_extra_card():
    events = simulate(1000, seed=8, stacked="7", plain_doubles=True).events
    cards = [event for event in events if event["event"] in ("card", "burn")]
    assert sum(card["value"][0] == "7" for card in cards[:40]) > 15
    seen = Counter((card["table"], card["shoe"], card["value"]) for card in cards)
    assert max(seen.values()) == 6


def test_named_side_bets_are_on_every_seat():
    seats = defaultdict(list)
    for row in simulate(500, seed=9, side_bets=("twins",)).rows:
        if row["result"] != "void":
            seats[row["table"], row["round"], row["seat"]].append(row)
    assert all(rows[0]["side_twins"] and not rows[0]["side_bust"] for rows in seats.values())


def test_events_need_plain_doubles():
    with pytest.raises(ValueError, match="plain_doubles"):
        _ = simulate(10, seed=7).events


def test_other_payout_bases():
    row = {"bet": "10", "double": "5", "payout": "-15", "insurance": "5", "insurance_payout": "10"}
    assert as_basis([row], "gross") == [row | {"payout": "0", "insurance_payout": "15"}]
    assert as_basis([row], "winnings") == [row | {"payout": "0"}]


def test_rules_survive_as_toml():
    rules = {"tables": {"BJ 2": {"blackjack_pays": "6:5"}}, "decks": 2, "insurance": False}
    assert tomllib.loads(rules_toml(rules)) == rules
