"""Mutation tests of the rules engine: `pip install mutmut`, then `python -m tools.mutation`.

mutmut leaves decorated functions alone, so it works on a copy without the caches.
"""

import re
import shutil
import subprocess
import sys

from tests.helpers import ROOT

COPY = ROOT / "build" / "mutation"
SETTINGS = """
[tool.mutmut]
source_paths = ["auditor"]
only_mutate = ["auditor/game/*"]
pytest_add_cli_args_test_selection = ["tests/game", "tests/checks/test_single_hands.py",
    "tests/checks/test_rounds.py", "tests/checks/test_side_bets.py", "tests/checks/test_shoes.py"]
"""

if __name__ == "__main__":
    shutil.rmtree(COPY, ignore_errors=True)
    for folder in ("auditor", "tests", "tools"):
        shutil.copytree(ROOT / folder, COPY / folder)
    (COPY / "pyproject.toml").write_text(SETTINGS)
    for path in [*COPY.glob("auditor/game/*.py"), COPY / "auditor/checks/payouts.py"]:
        path.write_text(re.sub(r"@lru_cache.*\n", "", path.read_text("utf-8")), "utf-8")
    for command in ("run", "results"):
        subprocess.run([sys.executable, "-m", "mutmut", command], cwd=COPY, check=True)
