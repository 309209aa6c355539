"""The figures come from an independent combinatorial analyser: possibly-wrong/blackjack."""

import pytest

from auditor.config.rulebook import load_rulebook
from auditor.game.strategy import strategy_for
from tests.analysis.pits import played_edge

BASE = {"extends": "american-s17", "surrender": "none", "resplit_aces": False}
slow = pytest.mark.slow


def strategy(rules):
    return strategy_for(load_rulebook(rules).house)


@pytest.mark.parametrize(
    ("rules", "per_cent"),
    [
        (BASE, 0.4029),
        ("european", 0.4505),
        pytest.param(BASE | {"dealer_hits_soft_17": True}, 0.6154, marks=slow),
        pytest.param(BASE | {"decks": 8}, 0.4306, marks=slow),
        pytest.param(BASE | {"decks": 1}, -0.1819, marks=slow),
        pytest.param(BASE | {"max_hands": 2}, 0.4569, marks=slow),
        pytest.param("european-9-11", 0.5466, marks=slow),
        pytest.param("american-s17", 0.2614, marks=slow),
        pytest.param("american-h17", 0.4590, marks=slow),
        pytest.param("american-6-5", 1.9069, marks=slow),
    ],
)
def test_the_edge_of_the_main_game(rules, per_cent):
    assert 100 * strategy(rules).edge == pytest.approx(per_cent, abs=0.002)


@pytest.mark.parametrize(
    ("hand", "up", "decision", "value"),
    [
        ((10, 6), 10, "stand", -0.540954),
        ((10, 6), 10, "hit", -0.534676),
        ((1, 7), 9, "stand", -0.182640),
        ((1, 7), 9, "hit", -0.098469),
        ((6, 5), 6, "double", 0.682665),
        pytest.param((8, 8), 10, "split", -0.483199, marks=slow),
    ],
)
def test_the_value_of_a_decision(hand, up, decision, value):
    rules = BASE | {"max_hands": 2} if decision == "split" else BASE
    assert strategy(rules).values(hand, up)[decision] == pytest.approx(value, abs=1e-6)


def test_rules_edge_prints_the_main_game_first(run):
    name, edge = run("rules", "edge").out.split(":")[1].split()[:2]
    assert (name, float(edge)) == ("main", pytest.approx(0.4505, abs=0.002))


@slow
@pytest.mark.parametrize("preset", ["spanish-21", "free-bet", "infinite"])
def test_the_simulator_wins_the_edge_with_the_computed_strategy(preset):
    played, error = played_edge(preset, 100_000, seed=2)
    assert played == pytest.approx(strategy(preset).edge, abs=3 * error)
