"""Let a release write the files that every later version must open.

`python -m tests.released.record PYTHON FOLDER`, where PYTHON has that release installed.
"""

import csv
import json
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from tests.dialects import write_german_workbook
from tests.simulator import PLAY_FAULTS, simulate, write_csv

STARTER_FILES = {"en": ("hand-log.xlsx", "rules.toml"), "de": ("protokoll.xlsx", "regeln.toml")}
SETTINGS = 'rules = "{rules}"\nlang = "{language}"\nday-starts = 8\ncheck-gaps = true\n'
SPLIT_LISTS = 'split_lists = ["player_cards"]\nignore = ["profit"]\n[columns]\nround = "Nr"\n'
ALIAS_KEY = "the key of a simulated house\n"


def record(python, folder):
    """Write the logs, then the release's own files and its reports on those logs."""

    def release(*arguments, inside=folder):
        command = [python, "-I", "-m", "auditor", *arguments]
        ran = subprocess.run(command, cwd=inside, capture_output=True, text=True)
        assert ran.returncode in (0, 1), ran.stderr
        return ran.stdout

    (folder / "logs").mkdir(parents=True)
    runs = _write_logs(folder / "logs")
    reports = {run: json.loads(release("check", *run.split(), "--format", "json")) for run in runs}
    (folder / "reports.json").write_text(json.dumps(reports) + "\n")

    for language, (sheet, rules) in STARTER_FILES.items():
        own = folder / language
        release("init", "--lang", language, language)
        for launcher in own.glob("*.cmd"):
            launcher.unlink()  # It names the Python that wrote it.
        _type_a_hand(own / sheet)
        (own / "bj-audit.toml").write_text(SETTINGS.format(rules=rules, language=language))
        logs = ["../logs/shift.csv", sheet]
        findings = json.loads(release("check", *logs, "--format", "json", inside=own))["findings"]
        _write_notes(own / "notes.csv", findings)
        targets = [f"--report=report.{ending}" for ending in ("json", "csv", "xlsx")]
        release("check", *logs, "--reviewed", "notes.csv", *targets, inside=own)

    script = Path(__file__).with_name("surface.py")
    (folder / "surface.json").write_bytes(subprocess.check_output([python, "-I", script]))


def _write_logs(folder):
    """Write simulated logs, and return the arguments with which each is audited."""
    shift = simulate(300, seed=3, fault_rate=0.5, side_bets=True)
    write_csv(shift.rows, folder / "shift.csv")
    play = simulate(60, seed=4, fault_rate=0.6, faults=PLAY_FAULTS, plain_doubles=True)
    write_csv(play.events, folder / "events.csv")
    write_german_workbook(play.rows, folder / "german.xlsx")
    (folder / "aliases.key").write_text(ALIAS_KEY)
    (folder / "lists.toml").write_text(SPLIT_LISTS)
    (folder / "lists.csv").write_text(
        'Nr,bet,player_cards,dealer_cards,payout,profit\n1,20,"[[A, K]]",9 8,20,x\n'
    )

    # These logs hold things that a later version may learn to read.
    short_paid = {"seat": 1, "bet": 20, "player_cards": "A K", "dealer_cards": "9 8", "payout": 20}
    rows = [{"round": number} | short_paid for number in (1, 3)]
    extras = {
        "objects.jsonl": {"table": {"id": 7, "name": "BJ1"}, "dealer": {"name": "D01"}},
        "paths.jsonl": {"meta": {"table": "BJ1", "shoe": 4, "time": "2026-03-14 21:04"}},
        "misfits.jsonl": {"meta": {"time": "late"}, "player": {"double": True, "total": 950}},
        "headers.csv": {"start_time": "2026-03-14 21:04", "winner": "Gast", "player_total": 21},
        "misfits.csv": {"start_time": "late", "winner": "P7", "dealer_total": 1250, "up_card": "?"},
        "eastern.csv": {"time": "2026-03-14 21:04:00 EDT"},
        "unix.csv": {"time": 1773522240},
    }
    for name, extra in extras.items():
        extended = [row | extra for row in rows]
        if name.endswith(".csv"):
            write_csv(extended, folder / name)
        else:
            (folder / name).write_text("".join(json.dumps(row) + "\n" for row in extended))
    partition = folder / "lake" / "date=2026-03-14" / "table=BJ1"
    partition.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows), partition / "part.parquet")

    return [
        "logs/events.csv",
        "logs/german.xlsx",
        "logs/german.xlsx --key-file logs/aliases.key",
        "logs/lists.csv --mapping logs/lists.toml",
        *(f"logs/{name} --check-gaps" for name in (*extras, "lake")),
    ]


def _type_a_hand(path):
    book = openpyxl.load_workbook(path)
    cells = ["2026-03-14 21:04", "BJ9", "1", "D07", "1", None, "P1", 20, "A K", None, "9 8", 20]
    for column, cell in enumerate(cells, 1):
        book.worksheets[0].cell(2, column, cell)
    book.save(path)


def _write_notes(path, findings):
    statuses = cycle(["accepted", "corrected", "log-error"])
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "status", "reason", "reviewer", "date"])
        for number, finding in enumerate(findings[::2]):
            reason = f"Video geprüft; Beleg {number}"
            writer.writerow([finding["id"], next(statuses), reason, "R1", "2026-03-20"])


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]).resolve())
