"""In whatever order nights and their wallets come, a book has the planted faults, and seals."""

import json
from collections import Counter
from datetime import datetime
from random import Random

import pytest

from tests.book.nights import BOOK, assert_seals, bj_audit
from tests.ledgers.test_simulated import of_the_wallet
from tests.simulator import simulate, write_csv
from tests.simulator.ledgers import wallet_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(4))
def test_nights_and_wallets_in_any_order(seed):
    rng, waiting, planted, transactions = Random(seed), [], [], []
    for day in range(3, 8):
        # Round numbers and ids start again each night. Some nights run over two gaming days.
        start = datetime(2025, 6, day, *rng.choice([(5, 50), (5, 50), (2, 0)]))
        rows = simulate(150, seed=10 * seed + day, start=start).rows
        wallet, faults = wallet_of(rows, seed=seed, fault_rate=0.1)
        planted += faults
        transactions += wallet
        waiting.append([write_csv(rows, f"log-{day}.csv")])
        waiting += [["--wallet", write_csv(wallet, f"wallet-{day}.csv")]] * (seed % 2)
    if not seed % 2:
        waiting.append(["--wallet", write_csv(transactions, "wallet.csv")])
    rng.shuffle(waiting)
    for given in waiting:
        ran = bj_audit("check", *given, *BOOK)
        assert ran.code in (0, 1), ran.err

    assert len(planted) > 10
    cases = json.loads(bj_audit("book", "cases", *BOOK, "--format", "json").out)["cases"]
    assert of_the_wallet(cases) == Counter(planted)
    assert_seals(("--from", "2025-06-04", "--to", "2025-06-04"))
