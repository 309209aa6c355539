"""The simulated logs in sample_logs/. `python -m tools.samples` writes them anew."""

from pathlib import Path

from tests.dialects import write_german_workbook
from tests.simulator import EVENT_FAULTS, PLAY_FAULTS, Planted, simulate, write_csv
from tests.simulator.habits import Rig
from tests.simulator.ledgers import counts_of, wallet_of

FOLDER = Path(__file__).parent.parent / "sample_logs"


def write_samples():
    clean = simulate(300, seed=1).rows
    write_csv(clean, FOLDER / "clean-shift.csv")
    write_csv(wallet_of(clean, seed=1, fault_rate=0.05)[0], FOLDER / "wallet.csv")
    write_csv(
        counts_of(clean, seed=1, missing={("2026-03-14", "BJ2"): 10_000}), FOLDER / "counts.csv"
    )
    shift = simulate(
        4_500,
        seed=2,
        tables=2,
        dealers=4,
        side_bets=True,
        fault_rate=0.03,
        faults=(*PLAY_FAULTS, "side-bet-payout"),
    )
    write_csv(shift.rows, FOLDER / "shift.csv")
    events = simulate(
        400, seed=3, fault_rate=0.1, faults=PLAY_FAULTS + EVENT_FAULTS, plain_doubles=True
    )
    write_csv(events.events, FOLDER / "events.csv")
    german = simulate(250, seed=4, fault_rate=0.15, faults=PLAY_FAULTS)
    write_german_workbook(german.rows, FOLDER / "Schichtprotokoll.xlsx")
    rigs = {"BJ2": Rig(removed=tuple(rank + suit for rank in "TJQK" for suit in "SHDC"))}
    write_csv(simulate(6_000, seed=5, rigs=rigs).rows, FOLDER / "rigged.csv")
    shifts = {"shift.csv": shift, "events.csv": events, "Schichtprotokoll.xlsx": german}
    lines = ["# The planted errors", "", "As the simulator recorded them.", ""]
    lines += ["| file | " + " | ".join(Planted._fields) + " |", "|---" * 7 + "|"]
    for name, each in shifts.items():
        for fault in each.planted:
            cells = ("" if value is None else str(value) for value in fault)
            lines.append(f"| {name} | {' | '.join(cells)} |")
    (FOLDER / "planted-errors.md").write_text("\n".join(lines) + "\n", newline="\n")


if __name__ == "__main__":
    write_samples()
