"""Run mutation tests of the rules engine: `pip install mutmut`, then `python -m tools.mutation`.

Any arguments choose the mutants, as in `python -m tools.mutation "auditor.game.play.*"`. The work
is done on a copy in `build/mutation`, where `mutmut show NAME` then prints a mutant. This module
is also a plugin of the pytest runs that mutmut starts.
"""

import ast
import json
import shutil
import subprocess
import sys
from functools import cache

from tests.helpers import ROOT

COPY = ROOT / "build" / "mutation"
# A surviving mutant runs every test that reaches its function, so the selection has only quick
# tests. Those that audit a whole log take a hundred times as long as those that call the engine.
SETTINGS = """
[tool.mutmut]
source_paths = ["auditor"]
only_mutate = ["auditor/game/*"]
also_copy = ["tools"]
timeout_multiplier = 3.0
pytest_add_cli_args = [
    "-p", "tools.mutation", "-p", "no:cacheprovider", "-p", "no:unraisableexception", "--tb=no",
]
pytest_add_cli_args_test_selection = [
    "tests/game",
    "tests/config/test_bad_rules.py",
    "--deselect=tests/game/test_dealer.py::test_every_possible_hand",
    "--deselect=tests/game/test_edge.py::test_the_built_in_bets[21_3-",
]
"""


def without_decorators(source):
    """Return a module in which each `@decorator` has become `name = decorator(name)`.

    mutmut leaves decorated functions alone. This way it mutates them, and they still work as
    caches, properties and validators.
    """
    lines = source.splitlines()
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    for function in functions:
        wrapped = function.name
        for decorator in reversed(function.decorator_list):
            wrapped = f"{ast.unparse(decorator)}({wrapped})"
            for number in range(decorator.lineno - 1, decorator.end_lineno):
                lines[number] = ""
        if function.decorator_list:
            indent = " " * function.col_offset
            lines[function.end_lineno - 1] += f"\n{indent}{function.name} = {wrapped}"
    return "\n".join(lines) + "\n"


@cache
def _caches():
    modules = [module for name, module in sys.modules.items() if name.startswith("auditor.")]
    members = (member for module in modules for member in vars(module).values())
    return {member for member in members if isinstance(member, type(_caches))}


def pytest_runtest_setup():
    """Empty the caches, since an answer from an earlier test would hide the mutant."""
    for each in _caches():
        each.cache_clear()


def pytest_collection_modifyitems(config, items):
    """Run the quickest tests first, since the first failure ends a mutant's run."""
    measured = config.rootpath / "mutmut-stats.json"
    if measured.exists():
        seconds = json.loads(measured.read_text("utf-8"))["duration_by_test"]
        items.sort(key=lambda item: seconds.get(item.nodeid, 0))


def main(mutants):
    """Copy the project, try the mutants one at a time, and list those that were not killed."""
    shutil.rmtree(COPY, ignore_errors=True)
    for folder in ("auditor", "tests", "tools"):
        shutil.copytree(ROOT / folder, COPY / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (COPY / "pyproject.toml").write_text(SETTINGS, "utf-8")
    for path in COPY.glob("auditor/game/*.py"):
        path.write_text(without_decorators(path.read_text("utf-8")), "utf-8")
    for command in (["run", "--max-children", "1", *mutants], ["results"]):
        subprocess.run([sys.executable, "-m", "mutmut", *command], cwd=COPY, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
