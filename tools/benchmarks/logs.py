"""The simulated logs that the benchmark reads. Making them takes some minutes, so they are kept."""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

from tests.dialects import Dialect
from tests.simulator import MONEY_FAULTS, PLAY_FAULTS, simulate, write_csv
from tests.simulator.exports import EVOLUTION_RULES, evolution_games, write_json_lines

COLUMNS = (
    "time", "table", "shoe", "round", "dealer", "seat", "hand", "player", "bet", "player_cards",
    "decisions", "dealer_cards", "payout", "insurance", "insurance_payout",
)  # fmt: skip
SHIFT_HANDS, SHIFTS = 5_000, 1_000
_FAULTY_ROUNDS = 0.006  # About one hand in a thousand.


def make_logs(folder, hands):
    if not (folder / "evolution.jsonl").exists():
        _make_evolution_history(folder, hands)
    if not (folder / "notes.xlsx").exists():
        _make_odd_logs(folder)
    if (folder / "complete").exists():
        return
    (folder / "shifts").mkdir(parents=True, exist_ok=True)
    play = simulate(
        hands, seed=1, tables=20, dealers=40, players=500, plain_doubles=True,
        fault_rate=_FAULTY_ROUNDS, faults=[kind for kind in PLAY_FAULTS if kind != "void-hand"],
    )  # fmt: skip
    write_csv(play.each_event(), folder / "events.csv")
    # These columns cannot say that a hand is void.
    rows = [row for row in play.rows if row["result"] != "void"]
    del play
    for place, row in enumerate(rows):
        rows[place] = {key: row[key] for key in COLUMNS}
    write_csv(rows, folder / "hands.csv")
    german = Dialect("german", "german", "german", delimiter=";", line_end="\r\n")
    (folder / "german.csv").write_bytes(german.text(rows).encode("cp1252"))
    write_csv(
        (row | {"payout": f"{float(row['payout']) + 1:.2f}"} for row in rows), folder / "wrong.csv"
    )
    del rows

    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(COLUMNS, pa.string()))
    table = pyarrow.csv.read_csv(folder / "hands.csv", convert_options=as_text)
    tenfold = pa.concat_tables(_later(table, copy) for copy in range(10))
    _write(tenfold.take(np.random.default_rng(1).permutation(len(tenfold))), folder / "tenfold.csv")
    shift = table.filter(pc.less_equal(table["time"], table["time"][SHIFT_HANDS]))
    _write(shift, folder / "shift.csv")
    for night in range(SHIFTS):
        _write(_later(shift, night, days=1), folder / "shifts" / f"{night:04d}.csv")
    (folder / "complete").touch()


def _make_evolution_history(folder, hands):
    folder.mkdir(parents=True, exist_ok=True)
    play = simulate(
        hands, seed=2, rules=EVOLUTION_RULES, tables=20, dealers=40, players=500,
        fault_rate=_FAULTY_ROUNDS, faults=MONEY_FAULTS,
    )  # fmt: skip
    draft = write_json_lines(evolution_games(play.rows), folder / "draft.jsonl")
    draft.rename(folder / "evolution.jsonl")


def _make_odd_logs(folder):
    """Small files that could cost far more time or memory than their size suggests."""
    header = ["round", "seat", "player", "bet", "player_cards", "dealer_cards", "payout", "note"]
    rows = (f"1,1,P{bet},{bet},AS KH,9D 8C,{bet}," for bet in range(10, 20_010))
    (folder / "crowded.csv").write_text("\n".join([",".join(header), *rows]))
    with xlsxwriter.Workbook(folder / "notes.xlsx") as book:
        sheet, note = book.add_worksheet(), "a remark" * 4_000
        sheet.write_row(0, 0, header)
        for row in range(1, 50_001):
            sheet.write_row(row, 0, [row, 1, "P", 20, "A K", "9 8", 20, note])


def _later(table, copy, days=30):
    """The same play on other days, with ids that no other round or shoe has."""
    times = pc.add(
        table["time"].cast(pa.timestamp("s")), pa.scalar(timedelta(days * copy), pa.duration("s"))
    )
    table = table.set_column(0, "time", times.cast(pa.string()))
    for name in ("shoe", "round"):
        ids = pc.binary_join_element_wise(str(copy), table["table"], table[name], "-")
        table = table.set_column(COLUMNS.index(name), name, ids)
    return table


def _write(table, path):
    pyarrow.csv.write_csv(
        table, path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    )


if __name__ == "__main__":
    make_logs(Path(sys.argv[1]), 1_000_000)
