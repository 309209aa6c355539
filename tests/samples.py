"""The simulated logs in sample_logs/. `python -m tests.samples` writes them anew."""

from pathlib import Path

from tests.simulator import PLAY_FAULTS, simulate, write_csv

FOLDER = Path(__file__).parent.parent / "sample_logs"


def write_samples():
    write_csv(simulate(300, seed=1).rows, FOLDER / "clean-shift.csv")
    shift = simulate(2_400, seed=2, tables=3, dealers=5, fault_rate=0.025, faults=PLAY_FAULTS)
    write_csv(shift.rows, FOLDER / "shift.csv")
    planted = [
        {key: "" if value is None else str(value) for key, value in fault._asdict().items()}
        for fault in shift.planted
    ]
    write_csv(planted, FOLDER / "shift.planted.csv")


if __name__ == "__main__":
    write_samples()
