"""How often are patterns and leads right? `python -m tools.study` gives the manual's figures."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path

import auditor
from tests.analysis.pits import (
    HONEST,
    SKILLED,
    TWELVE_TENS,
    analysed,
    leads,
    pit,
    played_edge,
    result,
)
from tests.simulator import MONEY_FAULTS, simulate, write_csv
from tests.simulator.habits import Rig

HANDS, DEALERS, PLAYERS, TABLES, SLIPS = 60_000, 12, 60, 8, 0.02
RUNS, HONEST_SEEDS = 100, 100
GAMES, ROUNDS = ("spanish-21", "free-bet", "infinite"), 1_000_000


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


def patterns(pool):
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


def fairness_run(seed):
    """Say which of several things the analyses of one seed's four pits show."""
    honest = analysed(pit(seed, regulars=HONEST, tables=2, side_bets=True))
    luck, deviation = (float(result(honest)[key]) for key in ("luck", "deviation"))
    short = leads(analysed(pit(seed, rig=Rig(TWELVE_TENS, repeats_every=20))))
    skilled = leads(analysed(pit(seed, rig=Rig(unshuffled=50, redraws=0.5), regulars=SKILLED)))
    one_card = leads(analysed(pit(seed, 9_000, Rig(("7D",)))))
    return {
        "An honest pit raises a lead": bool(honest["leads"]),
        "Its luck lies within two deviations": abs(luck) < 2 * deviation,
        "Its luck is the house's": luck > 0,
        "Twelve tens are missing": ("cards-missing", "BJ1", None, None) in short,
        "One shoe in twenty is repeated": ("shuffle", "BJ1", None, None) in short,
        "One shoe is not shuffled": ("shuffle", "BJ1", None, None) in skilled,
        "The dealer draws again": any(lead[:2] == ("dealer-draws", "BJ1") for lead in skilled),
        "A player counts": ("counts-cards", None, None, "Counter") in skilled,
        "A player sees the hole card": ("sees-hole-card", None, None, "Seer") in skilled,
        "One card is missing": ("cards-missing", "BJ1", None, None) in one_card,
    }


def fairness(pool):
    runs = list(pool.map(fairness_run, range(RUNS)))
    for title in runs[0]:
        print(f"{title}: {sum(run[title] for run in runs)} of {RUNS}")


def edges(pool):
    for preset, (edge, error) in zip(
        GAMES, pool.map(partial(played_edge, rounds=ROUNDS, seed=1), GAMES), strict=True
    ):
        print(f"{preset}: {100 * edge:.2f}% ± {100 * error:.2f} in {ROUNDS:,} rounds")


if __name__ == "__main__":
    studies = {each.__name__: each for each in (patterns, fairness, edges)}
    with ProcessPoolExecutor() as pool:
        for name in sys.argv[1:] or studies:
            studies[name](pool)
