"""How often are the patterns right? `python -m tools.study` gives the manual's figures."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path

import auditor
from tests.simulator import MONEY_FAULTS, simulate, write_csv

HANDS, DEALERS, PLAYERS, TABLES, SLIPS = 60_000, 12, 60, 8, 0.02
RUNS, HONEST_SEEDS = 100, 100


def pair_of(seed):
    return f"D{seed % DEALERS + 1:02d}", f"P{seed * 7 % PLAYERS + 1:03d}"


def deal(seed, favoured):
    return simulate(
        HANDS, seed=seed, tables=TABLES, dealers=DEALERS, players=PLAYERS, fault_rate=SLIPS,
        faults=(*MONEY_FAULTS, "dealer-overdraw"),
        favour=(*pair_of(seed), 1 / 3) if favoured else None,
    ).rows  # fmt: skip


def patterns_in(rows):
    with tempfile.TemporaryDirectory() as folder:
        return auditor.check(write_csv(rows, Path(folder, "pit.csv"))).to_dict()["patterns"]


def favoured_run(seed):
    """Whether the pair is named, and how many hands the dealer dealt to the player."""
    rows, pair = deal(seed, favoured=True), pair_of(seed)
    named = pair in [(each["dealer"], each["player"]) for each in patterns_in(rows)]
    return named, sum((row["dealer"], row["player"]) == pair for row in rows)


def raises_a_pattern(seed):
    return bool(patterns_in(deal(seed, favoured=False)))


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        runs, seeds = [], count()
        # A dealer who never meets the player has left none of his bets standing.
        while (wanted := RUNS - sum(hands > 0 for _, hands in runs)) > 0:
            runs += pool.map(favoured_run, islice(seeds, wanted))
        raised = sum(pool.map(raises_a_pattern, range(HONEST_SEEDS, HONEST_SEEDS + RUNS)))
    print(f"The pair is named in {sum(named for named, _ in runs)} of {RUNS} runs in which it met.")
    print(
        f"Its hands in the others: {sorted(hands for named, hands in runs if hands and not named)}"
    )
    print(f"It never met in {len(runs) - RUNS} further runs.")
    print(f"An honest pit raises a pattern in {raised} of {RUNS} runs.")
