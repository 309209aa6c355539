"""Write a casebook with every kind of history, which every later version must open unchanged.

`python -m tests.released.record_history FOLDER COMMAND`, where COMMAND is the release's `bj-audit`.
"""

import json
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

MARCH = ("--from", "2026-03-01", "--to", "2026-03-31")
HEADER = "time,table,round,dealer,seat,player,bet,player_cards,decisions,dealer_cards,payout"
NIGHT = """\
{day}T21:00:00{zone},BJ1,1,D1,1,P1,200,AS KH,,9D 8C,200
{day}T21:01:00{zone},BJ1,2,D1,1,P1,20,9S KH,stand,9D 8H,20
{day}T21:01:00{zone},BJ1,2,D1,2,P2,50,6S KD,stand,9D 8H,50
{day}T21:02:00{zone},BJ1,3,D1,1,P1,20,AH QH,,TD 8C,30
{day}T21:03:00{zone},BJ1,6,D1,1,P1,20,7S KD,stand,9H TC,-20
"""
EVENTS = """\
time,table,round,event,seat,value
2026-03-04 21:00:00,BJ1,1,bet,1,10
2026-03-04 21:00:10,BJ1,1,card,1,KS
2026-03-04 21:00:12,BJ1,1,card,dealer,10H
2026-03-04 21:00:14,BJ1,1,card,1,8H
2026-03-04 21:00:30,BJ1,1,card,dealer,8S
2026-03-04 21:00:40,BJ1,1,payout,1,-10
"""
LAYERS = """\
extends = "infinite"
shared_hands = false
[tables.BJ1]
extends = "european"
[[changes]]
from = 2026-03-01
blackjack_pays = "6:5"
"""


def night(day, zone=""):
    return f"{HEADER}\n" + NIGHT.format(day=f"2026-03-{day:02}", zone=zone)


def with_columns(log, titles, *cells):
    header, *rows = log.splitlines()
    rows = map(",".join, zip(rows, cells, strict=True))
    return "\n".join([f"{header},{titles}", *rows]) + "\n"


LOGS = {
    "repaid.csv": night(1),
    "misjudged.csv": night(2),
    "honest.csv": night(3),
    "edited.csv": night(3).replace("9D 8H,50", "9D 8H,-50"),
    "events.csv": EVENTS,
    "undated.csv": "".join(line.partition(",")[2] for line in night(6).splitlines(keepends=True)),
    "utc.csv": night(7, "Z"),
    "cash-out.csv": night(8).replace("stand,9H TC,-20", "cash-out,9H TC,-7"),
    "misfit.csv": with_columns(night(9), "hand total", "21", "n/a", "16", "21", "17"),
    "side-bet.csv": with_columns(night(10), "side_dragon,side_dragon_payout", "5,50", *[","] * 4),
    "layered.csv": night(11),
    "moved.csv": night(20).replace("T21:", "T05:"),
    "slow.csv": night(13).replace("21:01:00,BJ1,2,D1,2", "21:09:00,BJ1,2,D1,2"),
    "currencies.csv": night(14).replace("bet,", "bet (EUR),", 1),
}


def record_history(folder, command):
    """Play the story in a temporary folder, and keep the logs, the book and what it says."""

    def run(*arguments):
        ran = subprocess.run(
            [command, *arguments, "--book", "book"], capture_output=True, text=True, check=False
        )
        assert ran.returncode in (0, 1), ran.stderr
        return ran.stdout

    def note(day, code, *flags):
        cases = json.loads(run("book", "cases", "--format", "json"))["cases"]
        case = next(each for each in cases if (each["day"][-2:], each["code"]) == (day, code))
        run("book", "note", case["id"], "--reason", "Seen", "--reviewer", "R1", *flags)

    def repay(day, amount, *flags):
        note(day, "blackjack-payout", "--status", "corrected", "--amount", amount, *flags)

    with TemporaryDirectory() as scratch, chdir(scratch):
        for name, text in LOGS.items():
            Path(name).write_text(text, newline="\n")
        workbook = openpyxl.Workbook()
        for line in night(5).splitlines():
            workbook.active.append(line.split(","))
        workbook.save("night.xlsx")
        Path("wrong.toml").write_text('blackjack_pays = "6:5"\n')
        Path("layers.toml").write_text(LAYERS)

        run("check", "repaid.csv", "--check-gaps")
        repay("01", "30")
        repay("01", "30")
        repay("01", "10", "--receipt", "Q7")
        repay("01", "5", "--receipt", "Q7")
        repay("01", "20")
        note("01", "blackjack-payout", "--withdraw", "5")
        note("01", "loser-paid", "--status", "accepted")
        run("check", "misjudged.csv", "--rules", "wrong.toml")
        repay("02", "25")
        run("check", "misjudged.csv", "--supersede", "The house pays 3:2.")
        for name in ("honest.csv", "edited.csv", "events.csv", "night.xlsx", "utc.csv"):
            run("check", name)
        note("04", "standoff-taken", "--status", "log-error")
        run("check", "undated.csv", "--day", "2026-03-06")
        for name in ("cash-out.csv", "misfit.csv", "side-bet.csv", "slow.csv", "currencies.csv"):
            run("check", name)
        run("check", "layered.csv", "--rules", "layers.toml")
        run("check", "moved.csv", "--day-starts", "4")
        repay("20", "40")
        run("check", "moved.csv", "--supersede", "The day turns at six.")

        printed = run("book", "seal", "seal.zip", *MARCH, "--house", "Simulated")
        Path("seal.sha256").write_text(printed.split()[-1] + "\n")
        run("book", "cases", "--all", "--report", "cases.json", "--report", "cases.xlsx")
        run("book", "report", *MARCH, "--report", "report.json")
        shutil.copytree(scratch, folder)


if __name__ == "__main__":
    record_history(Path(sys.argv[1]).resolve(), sys.argv[2])
