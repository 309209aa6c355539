"""However nights are cut, spelt and ordered, a book says what the simulator and one check do."""

import json
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby, pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest

from tests.book.nights import BOOK, JUNE, assert_seals, bj_audit, read_book
from tests.simulator import MONEY_FAULTS, simulate, write_csv

pytestmark = pytest.mark.slow

HOUSE = "Europe/Berlin"
FLAGS = ("--timezone", HOUSE, "--payout", "net", "--format", "json")
ZONES = (None, HOUSE, "UTC", "America/New_York")
SPELLINGS = (str, str.lower, lambda table: table.replace("BJ", "BJ "))
# An event log cannot tell half a lost double from a double that was declined.
FAULTS = [each for each in MONEY_FAULTS if each != "wrong-amount"]
SEEDS = range(6)  # Each takes a quarter of a minute, and CI has 25 in all.


def round_of(row):
    return row["table"], row["round"]


def pieces_of(shift, rng):
    """Yield overlapping stretches of a night's rounds, as hands or as events, that cover it."""
    rounds = list(dict.fromkeys(map(round_of, shift.rows)))
    numbers = {each: each[1] for each in rounds}
    if rng.random() < 0.5:
        shoes = {round_of(row): (row["table"], row["shoe"]) for row in shift.rows}
        for _, own in groupby(sorted(rounds, key=shoes.get), shoes.get):
            numbers |= {each: str(number) for number, each in enumerate(own, 1)}
    has_shoes = rng.random() < 0.5
    cuts = [0, *sorted(rng.sample(range(1, len(rounds)), rng.randint(1, 4))), len(rounds)]
    stretches = [(max(a - rng.randint(0, 12), 0), z) for a, z in pairwise(cuts)]
    stretches += [(0, z) for z in cuts[1:] if rng.random() < 0.2]
    for start, end in stretches:
        own, spell, zone = set(rounds[start:end]), rng.choice(SPELLINGS), rng.choice(ZONES)
        yield [
            row
            | {"table": spell(row["table"]), "round": numbers[round_of(row)]}
            | {"time": stamp(row["time"], zone), "shoe": row["shoe"] * has_shoes}
            for row in rng.choice([shift.rows, shift.events])
            if round_of(row) in own
        ]


def stamp(time, zone):
    in_the_house = datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(HOUSE))
    return in_the_house.astimezone(ZoneInfo(zone)).isoformat() if zone else time


def errors_in(findings):
    return Counter(
        (each["code"], each["table"].upper().replace(" ", ""), each["seat"], each["difference"])
        for each in findings
        if each["code"] != "duplicate-round"
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_pieces_of_nights_in_any_order(seed):
    rng = Random(seed)
    # Some nights run past six in the morning, and so over two gaming days.
    starts = [datetime(2025, 6, day, 20) + timedelta(hours=rng.choice([0, 9.7])) for day in (3, 4)]
    nights = [
        simulate(
            rng.randint(80, 300),
            seed=2 * seed + number,
            start=start,
            fault_rate=0.15,
            faults=FAULTS,
            plain_doubles=True,
        )
        for number, start in enumerate(starts)
    ]
    pieces = [piece for night in nights for piece in pieces_of(night, rng)]
    logs = [write_csv(piece, f"{number:02}.csv") for number, piece in enumerate(pieces)]
    waiting = [*logs, *rng.sample(logs, 2)]
    rng.shuffle(waiting)
    while waiting:
        given = [waiting.pop() for _ in range(min(rng.choice([1, 1, 3]), len(waiting)))]
        assert bj_audit("check", *given, *BOOK, *FLAGS).code in (0, 1)

    book, check = read_book(), json.loads(bj_audit("check", *logs, *FLAGS).out)
    planted = Counter(
        (each.code, each.table, each.seat, f"{each.difference:.2f}" if each.difference else None)
        for night in nights
        for each in night.planted
    )
    assert errors_in(book.cases) == errors_in(check["findings"]) == planted
    hands = sum(len(night.rows) for night in nights)
    assert book.report["hands"] == check["summary"]["hands"] == hands
    for side in ("overpaid", "underpaid"):
        due = sum(getattr(night, side) for night in nights)
        assert book.money[side, "open"] == Decimal(check["summary"]["money"][0][side]) == due
    again = json.loads(bj_audit("check", *logs, *BOOK, *FLAGS).out)
    assert (errors_in(again["findings"]), again["summary"]["hands"]) == (planted, hands)
    assert_seals(JUNE)
