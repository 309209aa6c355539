"""The package keeps a layout that one can guess."""

import ast
from collections import defaultdict

from tests.helpers import ROOT

PACKAGE = ROOT / "auditor"


def test_no_public_class_name_is_defined_twice():
    files = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def test_only_the_entry_points_stand_at_the_top():
    modules = {path.stem for path in PACKAGE.glob("*.py")}
    assert modules == {"__init__", "__main__", "api", "version"}
