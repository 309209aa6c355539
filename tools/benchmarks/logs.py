"""The simulated logs that the benchmark reads. Making them takes some minutes, so they are kept."""

import csv
import os
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

from tests.dialects import Dialect
from tests.helpers import COMMAND, ROOT
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS, rules_toml, simulate, write_csv
from tests.simulator.exports import EVOLUTION_RULES, evolution_games, write_json_lines
from tests.simulator.ledgers import wallet_of

COLUMNS = (
    "time", "table", "shoe", "round", "dealer", "seat", "hand", "player", "bet", "player_cards",
    "decisions", "dealer_cards", "payout", "insurance", "insurance_payout",
)  # fmt: skip
HANDS, SHIFT_HANDS, SHIFTS = 1_000_000, 5_000, 1_000
NIGHT_HANDS, NIGHTS = 20_000, 365
_FIRST_NIGHT = datetime(2025, 1, 1, 18)
_SIMULATED_NIGHTS, _NIGHTS_IN_A_RUN, _EXPORTS = 5, 30, 40
_PIT = {"tables": 20, "dealers": 40, "players": 500}
_FAULTY_ROUNDS = 0.006  # About one hand in a thousand.
# COLUMNS cannot say that a hand is void, so the logs hold no void hands.
_FAULTS = [kind for kind in PLAY_FAULTS if kind != "void-hand"]
_SIDE_BETS = ("perfect_pairs", "21_3")
_SPANISH_SIDE_BETS = ("match_the_dealer", "21_3")
_SPANISH_RULES = {"extends": "spanish-21", "side_bets": {"match_the_dealer": {}}}
_CUT_ROWS = 50
_SHARE_WITHOUT_ROUND = 0.05
_SMALL_HEADER = ["round", "seat", "player", "bet", "player_cards", "dealer_cards", "payout", "note"]


def make_logs(folder, names=()):
    """Make the named logs, or all, if the folder lacks them. A log is named only once whole."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names or _MAKERS:
        if not (folder / name).exists():
            draft = folder / f"draft-{name}"
            _MAKERS[name](draft)
            draft.rename(folder / name)


def _make_hands(path):
    """Write the usual log, from which most of the others are derived."""
    write_csv(_without_void_hands(_play().rows), path, columns=COLUMNS)


def _make_events(path):
    """Write the usual play as an event log."""
    write_csv(_play().each_event(), path)


def _make_wallet(path):
    """Write the usual log's wallet, with so many retries that it has two million rows."""
    write_csv(wallet_of(_usual_rows(path), seed=1, fault_rate=0.002, mishap_rate=0.5)[0], path)


def _make_german(path):
    """Write the usual log as a German Excel would."""
    german = Dialect("german", "german", "german", delimiter=";", line_end="\r\n")
    path.write_bytes(german.text(list(_usual_rows(path))).encode("cp1252"))


def _make_wrong(path):
    """Write the usual log with every hand overpaid by 1."""
    rows = (row | {"payout": f"{float(row['payout']) + 1:.2f}"} for row in _usual_rows(path))
    write_csv(rows, path)


def _make_cents(path):
    """Write the usual log with bets of any cents, and every other sum in its old proportion.

    So what was paid rightly still is, and a planted fault stays one.
    """
    table = _usual_table(path)
    owners = pc.binary_join_element_wise(
        *(table[name] for name in ("table", "round", "seat", "player")), "-"
    )
    # All the hands of one player's split have the same owner, and so get the same bet.
    owners = owners.combine_chunks().dictionary_encode()
    bets = np.random.default_rng(1).integers(500, 50_000, len(owners.dictionary), endpoint=True)
    old = {
        name: _in_cents(table[name]) for name in ("bet", "payout", "insurance", "insurance_payout")
    }
    new = {"bet": bets[owners.indices.to_numpy()]}
    for name, base in (("payout", "bet"), ("insurance", "bet"), ("insurance_payout", "insurance")):
        new[name] = _scaled(old[name], new[base], old[base])
    for name, cents in new.items():
        table = _with(table, name, pc.if_else(pc.equal(table[name], ""), "", _as_amounts(cents)))
    _write(table, path)


def _make_side_bets(path):
    """Write play like the usual, with two side bets on every seat."""
    rows = _play(faults=[*_FAULTS, "side-bet-payout"], side_bets=_SIDE_BETS).rows
    write_csv(_without_void_hands(rows), path, columns=_columns_with(_SIDE_BETS))


def _make_spanish(path):
    """Write Spanish 21, with two side bets on every seat."""
    faults = [*_FAULTS, "side-bet-payout", "bonus-payout"]
    rows = _play(faults=faults, side_bets=_SPANISH_SIDE_BETS, rules=_SPANISH_RULES).rows
    write_csv(_without_void_hands(rows), path, columns=_columns_with(_SPANISH_SIDE_BETS))


def _make_spanish_rules(path):
    """Write the rules file for the log of Spanish 21."""
    path.write_text(rules_toml(_SPANISH_RULES))


def _make_cut(path):
    """Write the usual log with a few evenly spread rows cut off in the middle."""
    lines = path.with_name("hands.csv").read_bytes().splitlines()
    step = len(lines) // _CUT_ROWS
    for place in range(step // 2, step * _CUT_ROWS, step):
        lines[place] = lines[place][: len(lines[place]) // 2]
    path.write_bytes(b"\n".join(lines) + b"\n")


def _make_no_round(path):
    """Write the usual log with the round's number missing from some rows."""
    table = _usual_table(path)
    emptied = np.random.default_rng(1).random(len(table)) < _SHARE_WITHOUT_ROUND
    _write(_with(table, "round", pc.if_else(emptied, "", table["round"])), path)


def _make_tenfold(path):
    """Write the usual log ten times over, on different days, with its rows shuffled."""
    table = _usual_table(path)
    tenfold = pa.concat_tables(_later(table, copy) for copy in range(10))
    _write(tenfold.take(np.random.default_rng(1).permutation(len(tenfold))), path)


def _make_one_shoe(path):
    """Write the tenfold log with every shoe called 1, so that it cannot be divided by shoe."""
    table = _read(path.with_name("tenfold.csv"))
    _write(_with(table, "shoe", pa.repeat("1", len(table))), path)


def _make_shift(path):
    """Write the beginning of the usual log, up to the end of a round."""
    table = _usual_table(path)
    _write(table.filter(pc.less_equal(table["time"], table["time"][SHIFT_HANDS])), path)


def _make_shifts(folder):
    """Write the same shift for many nights, a file for each."""
    folder.mkdir(exist_ok=True)
    shift = _read(folder.with_name("shift.csv"))
    for night in range(SHIFTS):
        _write(_later(shift, night, days=1), folder / f"{night:04d}.csv")


def _make_evolution(path):
    """Write play as Evolution's game history."""
    play = simulate(
        HANDS, seed=2, rules=EVOLUTION_RULES, fault_rate=_FAULTY_ROUNDS, faults=MONEY_FAULTS, **_PIT
    )
    write_json_lines(evolution_games(play.rows), path)


def _make_crowded(path):
    """Write a small log that could cost much time: thousands of different bets on one hand."""
    rows = (f"1,1,P{bet},{bet},AS KH,9D 8C,{bet}," for bet in range(10, 20_010))
    path.write_text("\n".join([",".join(_SMALL_HEADER), *rows]))


def _make_notes(path):
    """Write a small workbook that could cost much memory: one long note on every row."""
    with xlsxwriter.Workbook(path) as book:
        sheet, note = book.add_worksheet(), "a remark" * 4_000
        sheet.write_row(0, 0, _SMALL_HEADER)
        for row in range(1, 50_001):
            sheet.write_row(row, 0, [row, 1, "P", 20, "A K", "9 8", 20, note])


def _make_next_night(path):
    """Write the night that follows those in the casebook."""
    _write(_on_night(_simulated_night(_SIMULATED_NIGHTS), NIGHTS), path)


def _write_nights(nights, folder):
    """Write some nights of the year. A few simulated nights take turns, on new dates."""
    folder.mkdir(exist_ok=True)
    for night in nights:
        play = _simulated_night(night % _SIMULATED_NIGHTS)
        _write(_on_night(play, night), folder / f"{night:03d}.csv")


def _record(logs, book):
    flags = ["--book", book.resolve(), "--fail-on", "never", "--check-gaps", "--jobs", "2"]
    environment = os.environ | {"PYTHONPATH": str(ROOT.resolve())}
    command = [*COMMAND, "check", logs.name, *flags]
    subprocess.run(command, cwd=logs.parent, env=environment, stdout=subprocess.DEVNULL, check=True)


def _make_book(folder):
    """Record a year of nights in a casebook."""
    shutil.rmtree(folder, ignore_errors=True)
    for first in range(0, NIGHTS, _NIGHTS_IN_A_RUN):
        with TemporaryDirectory(dir=folder.parent) as scratch:
            _write_nights(range(NIGHTS)[first : first + _NIGHTS_IN_A_RUN], Path(scratch, "nights"))
            _record(Path(scratch, "nights"), folder)


def _make_book_of_exports(folder):
    """Record a night's cumulative exports one by one, up to the last but one."""
    shutil.rmtree(folder, ignore_errors=True)
    night, export = _read(folder.with_name("next-night.csv")), folder.with_name("export.csv")
    for number in range(1, _EXPORTS):
        _write(night.slice(0, len(night) * number // _EXPORTS), export)
        _record(export, folder)


# A log comes after the one that it is derived from.
_MAKERS = {
    "hands.csv": _make_hands,
    "events.csv": _make_events,
    "wallet.csv": _make_wallet,
    "german.csv": _make_german,
    "wrong.csv": _make_wrong,
    "cents.csv": _make_cents,
    "cut.csv": _make_cut,
    "no-round.csv": _make_no_round,
    "tenfold.csv": _make_tenfold,
    "one-shoe.csv": _make_one_shoe,
    "shift.csv": _make_shift,
    "shifts": _make_shifts,
    "side-bets.csv": _make_side_bets,
    "spanish-21.csv": _make_spanish,
    "spanish-21.toml": _make_spanish_rules,
    "evolution.jsonl": _make_evolution,
    "crowded.csv": _make_crowded,
    "notes.xlsx": _make_notes,
    "next-night.csv": _make_next_night,
    "book": _make_book,
    "nights": partial(_write_nights, range(60)),
    "book-of-exports": _make_book_of_exports,
}


def _play(faults=_FAULTS, side_bets=False, rules=None):
    return simulate(
        HANDS, seed=1, plain_doubles=True, fault_rate=_FAULTY_ROUNDS, faults=faults,
        side_bets=side_bets, rules=rules, **_PIT,
    )  # fmt: skip


@cache
def _simulated_night(seed):
    """Return some play on the year's first night as a table."""
    play = simulate(
        NIGHT_HANDS, seed=seed, start=_FIRST_NIGHT, plain_doubles=True, fault_rate=_FAULTY_ROUNDS,
        faults=_FAULTS, **_PIT,
    )  # fmt: skip
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "play.csv")
        return _read(write_csv(_without_void_hands(play.rows), path, columns=COLUMNS))


def _columns_with(side_bets):
    return [*COLUMNS, *(f"side_{name}{ending}" for name in side_bets for ending in ("", "_payout"))]


def _without_void_hands(rows):
    return (row for row in rows if row["result"] != "void")


def _usual_rows(beside):
    with beside.with_name("hands.csv").open(newline="", encoding="utf-8") as file:
        yield from csv.DictReader(file)


def _usual_table(beside):
    return _read(beside.with_name("hands.csv"))


def _on_night(table, night):
    """Return the same play this many days later. Its rounds and shoes keep their numbers."""
    times = pc.add(
        table["time"].cast(pa.timestamp("s")), pa.scalar(timedelta(night), pa.duration("s"))
    )
    return _with(table, "time", times.cast(pa.string()))


def _later(table, copy, days=30):
    """Return the same play on other days, with ids that no other round or shoe has."""
    table = _on_night(table, days * copy)
    for name in ("shoe", "round"):
        ids = pc.binary_join_element_wise(str(copy), table["table"], table[name], "-")
        table = _with(table, name, ids)
    return table


def _in_cents(amounts):
    """Read a column of amounts as whole cents. An empty cell counts 0."""
    numbers = pc.if_else(pc.equal(amounts, ""), "0", amounts).cast(pa.float64())
    return np.rint(numbers.to_numpy() * 100).astype(np.int64)


def _as_amounts(cents):
    return pa.array(cents / 100).cast(pa.decimal128(12, 2)).cast(pa.string())


def _scaled(cents, new_base, old_base):
    """Multiply by `new_base / old_base`, rounding away from 0 so that a slip of a cent survives."""
    whole, rest = np.divmod(np.abs(cents) * new_base, np.maximum(old_base, 1))
    return np.sign(cents) * (whole + (rest > 0))


def _with(table, name, column):
    return table.set_column(COLUMNS.index(name), name, column)


def _read(path):
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(COLUMNS, pa.string()))
    return pyarrow.csv.read_csv(path, convert_options=as_text)


def _write(table, path):
    pyarrow.csv.write_csv(
        table, path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    )


if __name__ == "__main__":
    make_logs(Path(sys.argv[1]), sys.argv[2:])
