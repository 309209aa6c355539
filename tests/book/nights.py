"""Simulate nights, run commands on a casebook, and work out what the book ought to say."""

import io
import json
import sys
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from auditor.cli import main
from tests.helpers import Ran
from tests.simulator import MONEY_FAULTS, Planted, simulate, write_csv

BOOK = ("--book", "book")
JUNE = ("--from", "2025-06-01", "--to", "2025-06-30")


def bj_audit(*arguments):
    """Run the command in this process. Unlike the `run` fixture, this serves a whole module."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    code = 0
    argv = ["bj-audit", *map(str, arguments)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    return Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def succeed(*arguments, code=0):
    """Run a command that must end with this exit code, and return its standard output."""
    ran = bj_audit(*arguments)
    assert ran.code == code, f"{arguments} gave {ran}"
    return ran.out


def assert_is_clear(ran, codes=(2,)):
    """Assert that a command failed with a message of its own, and not on an unforeseen error."""
    said = ran.out + ran.err
    assert ran.code in codes, ran
    assert said.strip(), ran
    assert "broke off" not in said, ran
    assert "Traceback" not in said, ran


class Fault(NamedTuple):
    """A planted fault, with the gaming day on which it happened."""

    day: str
    planted: Planted

    @property
    def key(self):
        """The fault in the form that `key_of` gives to its case."""
        code, table, round_, seat, _, difference = self.planted
        return self.day, code, table, round_, seat, difference

    @property
    def sum(self):
        return abs(self.planted.difference or Decimal(0))

    @property
    def direction(self):
        if not self.planted.difference:
            return None
        return "overpaid" if self.planted.difference > 0 else "underpaid"


class Night:
    """A short night of June 2025, in which dealers made some mistakes with money."""

    def __init__(self, number, hands=60, faults=MONEY_FAULTS, **options):
        day = date(2025, 6, number)
        start = datetime.combine(day, time(20))
        shift = simulate(hands, seed=number, start=start, fault_rate=0.4, faults=faults, **options)
        self.day, self.name, self.rows = str(day), f"night-{number:02}.csv", shift.rows
        self.shift = shift
        self.faults = [Fault(self.day, planted) for planted in shift.planted]

    def write(self):
        """Write the night's log into the working folder, and return its name."""
        return write_csv(self.rows, self.name)

    def row_of(self, fault):
        """Return the first row of the bet on which a fault was planted."""
        _, table, round_, seat, player, _ = fault.planted
        return next(
            row
            for row in self.rows
            if (row["table"], row["round"], row["seat"], row["player"])
            == (table, round_, seat, player)
        )

    @property
    def plain_fault(self):
        """The first fault on a hand that was not split, so that its row is beyond doubt."""
        return next(each for each in self.faults if "split" not in self.row_of(each)["decisions"])

    def rows_hiding(self, fault):
        """Return the rows with a wrong payout changed into the right one, as a cheat would."""
        wrong = self.row_of(fault)
        assert "split" not in wrong["decisions"]
        due = Decimal(wrong["payout"]) - fault.planted.difference
        result = "win" if due > 0 else "lose" if due < 0 else "standoff"
        right = wrong | {"payout": str(due), "result": result}
        return [right if row is wrong else row for row in self.rows]


def faults_of(nights):
    return [fault for night in nights for fault in night.faults]


def key_of(case):
    difference = Decimal(case["difference"]) if case["difference"] else None
    return case["day"], case["code"], case["table"], case["round"], case["seat"], difference


class Contents(NamedTuple):
    """What a book says of June: all its cases, closed ones too, and its report."""

    cases: list
    report: dict

    def case(self, fault):
        (case,) = (case for case in self.cases if key_of(case) == fault.key)
        return case

    def holds_just(self, nights):
        """Return whether the book has exactly the hands and the faults of these nights."""
        hands = sum(len(night.rows) for night in nights)
        planted = Counter(fault.key for fault in faults_of(nights))
        return self.report["hands"] == hands and Counter(map(key_of, self.cases)) == planted

    @property
    def money(self):
        """The report's sums in its only currency, in the form that `money_of` returns."""
        (money,) = self.report["money"]
        return {
            (direction, state): Decimal(money[direction][state])
            for direction in ("overpaid", "underpaid")
            for state in ("found", "open", "corrected", "accepted")
        }


def read_book():
    cases = succeed("book", "cases", *BOOK, "--all", "--format", "json")
    report = succeed("book", "report", *BOOK, *JUNE, "--format", "json")
    return Contents(json.loads(cases)["cases"], json.loads(report))


def report_of(period):
    return json.loads(succeed("book", "report", *BOOK, *period, "--format", "json"))


def assert_seals(period):
    """Assert that a seal of the period verifies."""
    Path("period.zip").unlink(missing_ok=True)
    succeed("book", "seal", "period.zip", *BOOK, *period)
    succeed("book", "verify", "period.zip")


def money_of(faults, corrected=None, accepted=None):
    """Return the sums that a report owes. The options say, by fault, how much was closed."""
    money = {}
    for direction in ("overpaid", "underpaid"):
        own = [fault for fault in faults if fault.direction == direction]
        found = sum(fault.sum for fault in own)
        put_right = sum((corrected or {}).get(fault, 0) for fault in own)
        left_alone = sum((accepted or {}).get(fault, 0) for fault in own)
        money[direction, "found"] = found
        money[direction, "open"] = found - put_right - left_alone
        money[direction, "corrected"] = put_right
        money[direction, "accepted"] = left_alone
    return money


def note(case, reason, *flags, reviewer="Anna Berger"):
    """Return the arguments of the command that adds a note to a case."""
    return "book", "note", case["id"], *BOOK, "--reason", reason, "--reviewer", reviewer, *flags
