"""How often are the patterns right? `python -m tests.patterns.study` gives the manual's figures."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import auditor
from tests.simulator import MONEY_FAULTS, simulate, write_csv

HANDS, DEALERS, PLAYERS, TABLES, SLIPS = 60_000, 12, 60, 8, 0.02
RUNS = 100


def pair_of(seed):
    return f"D{seed % DEALERS + 1:02d}", f"P{seed * 7 % PLAYERS + 1:03d}"


def audit_pit(seed, favoured, **options):
    favour = (*pair_of(seed), 1 / 3) if favoured else None
    pit = simulate(
        HANDS, seed=seed, tables=TABLES, dealers=DEALERS, players=PLAYERS, fault_rate=SLIPS,
        faults=(*MONEY_FAULTS, "dealer-overdraw"), favour=favour,
    )  # fmt: skip
    with tempfile.TemporaryDirectory() as folder:
        return auditor.check(write_csv(pit.rows, Path(folder, "pit.csv")), **options)


def is_named(seed):
    patterns = audit_pit(seed, favoured=True).to_dict()["patterns"]
    return pair_of(seed) in [(each["dealer"], each["player"]) for each in patterns]


def raises_a_pattern(seed):
    return bool(audit_pit(seed, favoured=False).to_dict()["patterns"])


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        named = sum(pool.map(is_named, range(RUNS)))
        raised = sum(pool.map(raises_a_pattern, range(RUNS, 2 * RUNS)))
    print(f"The dealer and his player are named in {named} of {RUNS} runs.")
    print(f"An honest pit raises a pattern in {raised} of {RUNS} runs.")
