import compileall
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import auditor
from auditor.cli import main
from tests.browser import browser  # noqa: F401  (Importing a fixture offers it to every test.)
from tests.helpers import ROOT, Ran, lines

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    # Many tests start the command anew, and some machines are set not to keep bytecode.
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(ROOT / "auditor", quiet=2)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("BJ_AUDIT_DEBUG", "FORCE_COLOR", "NO_COLOR", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write():
    def write(text, name="log.csv"):
        Path(name).write_bytes(text if isinstance(text, bytes) else lines(text).encode())
        return name

    return write


@pytest.fixture
def check(write):
    """Audit a log given as text. Rules are a dict of settings."""

    def check(text, rules="european", **options):
        return auditor.check(write(text), rules, **options)

    return check


@pytest.fixture
def opened(browser, run):  # noqa: F811
    """Run a command that writes a page, and open that in the browser."""

    def opened(*arguments):
        ran = run(*arguments, "--report", "out.html")
        assert ran.code in (0, 1), ran.err
        # Coming from the same address, the browser would not load the file again.
        browser.get("about:blank")
        browser.get(Path("out.html").resolve().as_uri())
        assert browser.get_log("browser") == []
        return browser

    return opened


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bj-audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run
