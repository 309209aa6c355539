"""No way of spreading the work may change a finding, and stopping leaves nothing behind."""

import io
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import auditor
from auditor.audit import workers
from auditor.cli import console
from auditor.logs.formats import text_files
from auditor.logs.table import parts
from tests.helpers import COMMAND, HEADER, SAMPLES
from tests.simulator import PLAY_FAULTS, simulate, write_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def folder():
    """Shift logs, of which two overlap."""
    Path("logs").mkdir()
    rows = simulate(4_000, seed=81, tables=1, fault_rate=0.1).rows
    for night in range(8):
        own = [row for row in rows if 0 <= int(row["round"]) - 80 * night < 80 + 5 * (night == 2)]
        write_csv(own, f"logs/{night}.csv")
    return "logs"


@pytest.mark.parametrize("form", ["rows", "events"])
@pytest.mark.parametrize(("block", "part"), [(3_000, 200), (50_000, 1_500)])
def test_tiny_blocks_and_parts_change_nothing(monkeypatch, tmp_path, form, block, part):
    faults = PLAY_FAULTS if form == "events" else None
    shift = simulate(
        2_000,
        seed=82,
        rules={"decks": 8},
        tables=4,
        fault_rate=0.2,
        faults=faults,
        plain_doubles=True,
    )
    log = write_csv(getattr(shift, form), "log.csv", shuffle_seed=1 if form == "rows" else None)
    whole = auditor.check(log, check_gaps=True).to_dict()
    assert "shoe-overflow" in str(whole["summary"])
    monkeypatch.setattr(text_files, "BLOCK_BYTES", block)
    monkeypatch.setattr(parts, "PART_ROWS", part)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert auditor.check(log, check_gaps=True).to_dict() == whole
    assert os.listdir() == ["log.csv"]  # noqa: PTH208


def test_any_number_of_workers_gives_the_same_report(run, write, folder, monkeypatch):
    write(b"", "logs/empty.csv")
    alone = run("check", folder, "--format", "json", "--jobs", 1)
    assert (alone.code, "duplicate-round" in alone.out) == (2, True)
    for jobs in (2, 3):
        assert run("check", folder, "--format", "json", "--jobs", jobs) == alone
    monkeypatch.setattr(workers, "_BYTES_FOR_A_WORKER", 1)
    assert run("check", folder, "--format", "json") == alone


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_that_loses_a_worker_gives_the_same_report(folder):
    from distributed import Client, LocalCluster

    from tests.kill_worker import KillOnce

    alone = auditor.check(folder).to_dict()
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(KillOnce(str(Path("killed").resolve())))
        assert auditor.check(folder, scheduler=cluster.scheduler_address).to_dict() == alone
    assert Path("killed").exists()


def test_a_scheduler_without_dask_names_the_remedy(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = run("check", SAMPLES / "shift.csv", "--scheduler", "tcp://127.0.0.1:1")
    assert (ran.code, '".[dask]"' in ran.err) == (2, True)


def test_a_progress_bar_on_a_terminal_only(run, monkeypatch):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    assert run("check", SAMPLES / "shift.csv").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Auditing" in run("check", SAMPLES / "shift.csv").err


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_leaves_no_report_and_no_temporary_file(write, name, code):
    write("\n".join([HEADER, *(f"{n},1,10,K 8,,K 8,-10" for n in range(30_000))]))
    Path("temp").mkdir()
    command = [*COMMAND, "check", "log.csv", "--report", "a.json", "--report", "b.xlsx"]
    environment = os.environ | {"TMPDIR": str(Path("temp").resolve())}
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:  # fmt: skip
        while process.poll() is None and not any(Path("temp").glob("*/*")):
            time.sleep(0.01)
        process.send_signal(signal.Signals[name])
        assert (process.wait(), process.stderr.read().strip()) == (code, b"")
    assert sorted(path.name for path in Path().rglob("*")) == ["log.csv", "temp"]


def test_help_loads_no_heavy_library():
    code = "import sys, auditor.cli; print({'pandas', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("part", [2, 1_000])
def test_gaps_do_not_depend_on_the_parts(check, monkeypatch, part):
    shoes = {"A": range(1, 11), "B": range(2, 11), "C": (15, 16, 18)}
    rows = [f"{shoe},{n},1,10,K K,,K 8,10" for shoe, rounds in shoes.items() for n in rounds]
    monkeypatch.setattr(parts, "PART_ROWS", part)
    report = check(
        "\n".join([f"shoe,{HEADER}", *rows]), {"continuous_shuffler": True}, check_gaps=True
    )
    assert list(report.findings["round"]) == ["18"]


def test_a_full_temporary_folder_is_named(monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(parts, "PART_ROWS", 100)
    monkeypatch.setattr(parts, "TemporaryFile", Full)
    with pytest.raises(auditor.AuditError, match="TMPDIR"):
        auditor.check(SAMPLES / "shift.csv")


def test_a_cluster_with_another_version_is_refused(folder, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "VERSION", "0.0.1")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        pytest.raises(auditor.AuditError, match="same version on every worker"),
    ):
        auditor.check(folder, scheduler=cluster.scheduler_address)
