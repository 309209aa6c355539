"""Whole-process time and memory beside pandas.read_csv: `python -m tools.benchmarks`.

Linux and macOS only, because it asks the system for each process's peak memory.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.helpers import ROOT

PYTHON = sys.executable
MIB_IN_RSS = 1 << (20 if sys.platform == "darwin" else 10)


class Cost(NamedTuple):
    seconds: float
    mib: int

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mib} MiB"


def once(command):
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 0:
        sys.exit(f"{command} failed: {said.decode()}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss // MIB_IN_RSS)


def side_by_side(runs, *commands):
    """Taking turns, so that a busy moment of the machine hits them alike."""
    costs = zip(*([once(command) for command in commands] for _ in range(runs)), strict=True)
    return [
        Cost(statistics.median(c.seconds for c in each), max(c.mib for c in each)) for each in costs
    ]


def cases(folder):
    """A title, the command, what it is held against, the most times that, and the most MiB.

    A case that is held against nothing has its limit in seconds.
    """

    def audit(name, *flags):
        report = ["--report", folder / "report.json", "--fail-on", "never", "--check-gaps"]
        return [PYTHON, "-m", "auditor", "check", folder / name, *report, *flags]

    def rival(kind, name, *dialect):
        return [PYTHON, "-m", "tools.benchmarks.rivals", kind, folder / name, *dialect]

    read, pandas = rival("read_csv", "hands.csv"), [PYTHON, "-c", "import pandas"]
    yield "1 million hands; `read_csv`", audit("hands.csv"), read, 3, None
    yield (
        "As German Excel CSV; its `read_csv`",
        audit("german.csv"),
        rival("read_csv", "german.csv", ";", "cp1252"),
        4,
        None,
    )
    yield (
        "As an event log; its `read_csv`",
        audit("events.csv"),
        rival("read_csv", "events.csv"),
        4,
        None,
    )
    yield "10 million shuffled; 1 million", audit("tenfold.csv"), audit("hands.csv"), 12, 768
    yield (
        "1,000 shifts, 2 workers; 1 worker",
        audit("shifts", "--jobs", "2"),
        audit("shifts"),
        1 / 1.5,
        None,
    )
    yield "1,000 shifts; 100 shifts", audit("shifts"), audit("shifts/00*"), None, None
    yield (
        "1 million all wrong; `read_csv`",
        audit("wrong.csv"),
        rival("read_csv", "wrong.csv"),
        60,
        1024,
    )
    evolution = audit("evolution.jsonl", "--mapping", "evolution")
    yield "1 million hands of Evolution JSON Lines", evolution, None, 60, 1536
    yield "20,000 different bets on one hand, all wrong", audit("crowded.csv"), None, 5, None
    yield "A note of 32,000 characters on 50,000 wrong rows", audit("notes.xlsx"), None, None, 1024
    yield "`--help`; `import pandas`", [PYTHON, "-m", "auditor", "--help"], pandas, 1, None
    yield "5,000 hands; `import pandas`", audit("shift.csv"), pandas, 3, None
    yield (
        "Three checks in a pandas row loop; `read_csv`",
        rival("row_loop", "hands.csv"),
        read,
        None,
        None,
    )
    yield "Three checks in DuckDB; `read_csv`", rival("duckdb", "hands.csv"), read, None, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=Path("build/benchmark"), help="for 3 GB of logs"
    )
    parser.add_argument("--only", default="", help="the cases whose title holds this")
    options = parser.parse_args()
    # As pip does on installing, and has done for pandas.
    compileall.compile_dir(ROOT / "auditor", quiet=1)
    # In a process of its own: a child's peak memory starts from its parent's.
    subprocess.run([PYTHON, "-m", "tools.benchmarks.logs", options.folder], check=True)
    print(
        "| Measured; against | Measured | Against | Ratio | Target | |\n|---|---|---|--:|---|---|"
    )
    for title, command, against, most_times, most_mib in cases(options.folder):
        if options.only in title:
            takes_long = any(
                word in title for word in ("10 million", "shifts", "wrong", "Evolution")
            )
            own, *others = side_by_side(1 if takes_long else 5, *filter(None, [command, against]))
            ratio = own.seconds / (others[0].seconds if others else 1)
            compared = f"{others[0]} | {ratio:.2f}" if others else " | "
            target = f"{most_times:.2g}{'' if others else ' s'}" if most_times else ""
            target += f" and {most_mib} MiB" if most_mib else ""
            met = ratio <= (most_times or ratio) and own.mib <= (most_mib or own.mib)
            verdict = ("met" if met else "**missed**") if target else ""
            print(f"| {title} | {own} | {compared} | {target} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
