"""The simulated pits on which the tests and `tools.study` try the analysis."""

import tempfile
from pathlib import Path
from random import Random
from statistics import fmean, stdev

import auditor
from auditor.config.rulebook import load_rulebook
from auditor.game.strategy import strategy_for
from tests.simulator import habits, simulate, write_csv
from tests.simulator.cards import PIPS, Shoe
from tests.simulator.habits import Guest
from tests.simulator.play import play
from tests.simulator.rulebook import Rulebook
from tests.simulator.shift import OPENING_TIME
from tests.simulator.table import Bet, Hand, Round, Seat, Table

RULES = {"extends": "american-s17"}
HONEST = {
    "Martin": Guest(1, habits.doubles_after_a_loss),
    "Paroli": Guest(2, habits.presses_a_win, habits.mimics_the_dealer),
    "Drift": Guest(3, habits.drifts, habits.never_busts),
}
SKILLED = {
    "Counter": Guest(1, habits.counts_cards),
    "Seer": Guest(7, plays=habits.sees_the_hole_card),
}
TWELVE_TENS = tuple(rank + suit for rank in "TJQ" for suit in "SHDC")


def pit(seed, rounds=3_000, rig=None, regulars=None, rules=RULES, tables=1, **options):
    """Return the rows of a pit whose first table has this rig and these guests."""
    rigs = {"BJ1": rig} if rig else {}
    return simulate(
        10**9,
        seed=seed,
        rounds=rounds,
        rules=rules,
        tables=tables,
        rigs=rigs,
        regulars=regulars,
        **options,
    ).rows


def analysed(rows, rules=RULES, **options):
    with tempfile.TemporaryDirectory() as folder:
        return auditor.analyse(write_csv(rows, Path(folder, "pit.csv")), rules, **options).to_dict()


def leads(analysis):
    return {
        (each["kind"], each["table"], each["dealer"], each["player"]) for each in analysis["leads"]
    }


def result(analysis, by="all", name=None):
    (found,) = (each for each in analysis["results"] if (each["by"], each["name"]) == (by, name))
    return found


def best_play(rules):
    """Return the computed strategy as the habit of a simulated guest."""
    strategy, known = strategy_for(load_rulebook(rules).house), {}

    def choose(round_, hand, lawful):
        first, *others = (PIPS[card] for card in hand.cards)
        state = PIPS[round_.dealer_cards[0]], hand.split, hand.number > 1
        if "rescue" in lawful:
            values = strategy.values_after_double((first, *others), *state)
            return "rescue" if values["surrender"] > values["stand"] else "stand"
        key = (first, *sorted(others)), *state
        if key not in known:
            known[key] = {str(move): value for move, value in strategy.values(*key).items()}
        return max(lawful, key=known[key].__getitem__)

    return choose


def played_edge(preset, rounds, seed):
    """Return the house's win for each bet from fresh shoes, and its standard error."""
    rng, rules = Random(seed), {"extends": preset, "continuous_shuffler": True}
    guest = {"Best": Guest(1, plays=best_play(rules))}
    table = Table("T", Rulebook(rules, "T"), Shoe(rng), rng, False, True, False, regulars=guest)
    table.follow_rules(OPENING_TIME)
    wins = []
    for _ in range(rounds):
        seat = Seat(1, [Hand(1, [], [Bet("Best", 1000)])], table.rules)
        play(round_ := Round(table, 0, OPENING_TIME, "", "", "", [seat]))
        if not round_.void:
            wins.append(-sum(bet.payout for *_, bet in round_.bets()) / 1000)
    return fmean(wins), stdev(wins) / len(wins) ** 0.5
