"""Whole-process time and memory beside pandas.read_csv: `python -m tools.benchmarks`.

Linux and macOS only, because it asks the system for each process's peak memory.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.helpers import ROOT

PYTHON = sys.executable
BOOK_COPY = "book-copy"
FOR_BOOKS = ["next-night.csv", "book", "nights", "book-of-exports"]
MIB_IN_RSS = 1 << (20 if sys.platform == "darwin" else 10)


class Cost(NamedTuple):
    seconds: float
    mib: int

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mib} MiB"


class Case(NamedTuple):
    """A command to measure, and another to hold it against."""

    title: str
    command: list
    against: list | None = None
    runs: int = 5
    book: str | None = None
    """Each run gets a fresh copy of this casebook."""


def audit(log, *flags):
    report = ["--report", "report.json", "--fail-on", "never", "--check-gaps"]
    return [PYTHON, "-m", "auditor", "check", log, *report, *flags]


def analyse(log):
    return [PYTHON, "-m", "auditor", "analyse", log, "--report", "report.json"]


def on_the_book(command, *flags):
    return [PYTHON, "-m", "auditor", "book", command, "--book", BOOK_COPY, *flags]


def rival(kind, log, *dialect):
    return [PYTHON, "-m", "tools.benchmarks.rivals", kind, log, *dialect]


def beside_read_csv(title, log, *dialect, runs=5):
    """Return the case that holds a log's audit against pandas merely reading the same log."""
    return Case(f"{title}; its `read_csv`", audit(log), rival("read_csv", log, *dialect), runs)


READ_CSV = rival("read_csv", "hands.csv")
IMPORT_PANDAS = [PYTHON, "-c", "import pandas"]
CASES = (
    beside_read_csv("1 million hands", "hands.csv"),
    beside_read_csv("With bets of any cents", "cents.csv"),
    beside_read_csv("With two side bets on every seat", "side-bets.csv"),
    Case(
        "1 million hands of Spanish 21 with two side bets; its `read_csv`",
        audit("spanish-21.csv", "--rules", "spanish-21.toml"),
        rival("read_csv", "spanish-21.csv"),
    ),
    beside_read_csv("With 50 rows cut short", "cut.csv"),
    beside_read_csv("With no round on 5% of rows", "no-round.csv"),
    beside_read_csv("As German Excel CSV", "german.csv", ";", "cp1252"),
    beside_read_csv("As an event log", "events.csv"),
    beside_read_csv("1 million all wrong", "wrong.csv", runs=1),
    Case(
        "10 million shuffled; 1 million",
        audit("tenfold.csv"),
        audit("hands.csv"),
        runs=1,
    ),
    Case("10 million with every shoe called 1", audit("one-shoe.csv"), runs=1),
    Case(
        "10 million with their table of bets",
        audit("tenfold.csv", "--report", "bets.parquet"),
        runs=1,
    ),
    Case(
        "10 million into a new casebook",
        audit("tenfold.csv", "--book", BOOK_COPY),
        runs=1,
    ),
    Case(
        "1 million hands with 2 million transactions; their plain `check`",
        audit("hands.csv", "--wallet", "wallet.csv"),
        audit("hands.csv"),
        runs=3,
    ),
    Case(
        "`analyse` on 1 million hands; their `check`",
        analyse("hands.csv"),
        audit("hands.csv"),
        runs=3,
    ),
    Case("`analyse` on 10 million", analyse("tenfold.csv"), runs=1),
    Case(
        "1,000 shifts; with `--jobs 1`",
        audit("shifts"),
        audit("shifts", "--jobs", "1"),
        runs=1,
    ),
    Case("100 shifts", audit("shifts/00*"), runs=1),
    Case(
        "1 million hands of Evolution JSON Lines",
        audit("evolution.jsonl", "--mapping", "evolution"),
        runs=1,
    ),
    Case("20,000 different bets on one hand, all wrong", audit("crowded.csv"), runs=1),
    Case(
        "A note of 32,000 characters on 50,000 wrong rows",
        audit("notes.xlsx"),
        runs=1,
    ),
    Case(
        "A casebook of 365 nights: recording 20,000 more hands; their plain `check`",
        audit("next-night.csv", "--book", BOOK_COPY),
        audit("next-night.csv"),
        book="book",
    ),
    Case(
        "A casebook of 365 nights: checking 60 of them again; a plain `check` of one",
        audit("nights", "--book", BOOK_COPY),
        audit("next-night.csv"),
        book="book",
    ),
    Case(
        "A casebook with 39 cumulative exports: the fortieth; the same file as a night's first",
        audit("next-night.csv", "--book", BOOK_COPY),
        audit("next-night.csv", "--book", f"{BOOK_COPY}/empty"),
        book="book-of-exports",
    ),
    Case(
        "A casebook of 365 nights: `book cases`",
        on_the_book("cases"),
        book="book",
    ),
    Case(
        "A casebook of 365 nights: a month's `book report`",
        on_the_book("report", "--from", "2025-12-01", "--to", "2025-12-31"),
        book="book",
    ),
    Case(
        "`--help`; `import pandas`",
        [PYTHON, "-m", "auditor", "--help"],
        IMPORT_PANDAS,
    ),
    Case("5,000 hands; `import pandas`", audit("shift.csv"), IMPORT_PANDAS),
    Case("Three checks in a pandas row loop; `read_csv`", rival("row_loop", "hands.csv"), READ_CSV),
    Case("Three checks in DuckDB; `read_csv`", rival("duckdb", "hands.csv"), READ_CSV),
)


def once(command, folder):
    """Run a command in the folder of the logs, with this checkout's code, and return its cost."""
    environment = os.environ | {"PYTHONPATH": str(ROOT.resolve())}
    # Replacing a report means reading it first, which would charge one case for another's.
    (folder / "report.json").unlink(missing_ok=True)
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    # A log that repeats its shoes to become long gives an analysis a lead.
    if os.waitstatus_to_exitcode(status) not in (0, int("analyse" in command)):
        sys.exit(f"{command} failed: {said.decode()}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss // MIB_IN_RSS)


def copy_book(book):
    """Make a fresh copy of the kept casebook, so that no run finds its night recorded already."""
    shutil.copytree(book, book.with_name(BOOK_COPY))
    # The measured command's first sync would otherwise wait for the copy to reach the disk.
    os.sync()


def measure(case, folder):
    """Return the cost of each of a case's commands: the median time, and the most memory.

    The commands take turns, so that a busy moment of the machine hits them alike.
    """
    commands = [case.command, case.against] if case.against else [case.command]
    turns = []
    for _ in range(case.runs):
        shutil.rmtree(folder / BOOK_COPY, ignore_errors=True)
        if case.book:
            copy_book(folder / case.book)
        turns.append([once(command, folder) for command in commands])
    shutil.rmtree(folder / BOOK_COPY, ignore_errors=True)
    return [
        Cost(statistics.median(c.seconds for c in each), max(c.mib for c in each))
        for each in zip(*turns, strict=True)
    ]


def table_row(case, own, other=None):
    """Return a case's costs as a row of Markdown."""
    compared = f"{other} | {own.seconds / other.seconds:.2f}" if other else " | "
    return f"| {case.title} | {own} | {compared} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=Path("build/benchmark"), help="for 3.5 GB of logs"
    )
    parser.add_argument("--only", default="", help="the cases whose title holds this")
    options = parser.parse_args()
    # As pip does on installing, and has done for pandas.
    compileall.compile_dir(ROOT / "auditor", quiet=1)
    cases = [case for case in CASES if options.only in case.title]
    # The casebook is made from no other log, so it can be measured without waiting for those.
    needed = FOR_BOOKS if all(case.book for case in cases) else []
    # In a process of its own: a child's peak memory starts from its parent's.
    subprocess.run([PYTHON, "-m", "tools.benchmarks.logs", options.folder, *needed], check=True)
    print("| Measured; against | Measured | Against | Ratio |\n|---|---|---|--:|")
    for case in cases:
        print(table_row(case, *measure(case, options.folder)), flush=True)


if __name__ == "__main__":
    main()
