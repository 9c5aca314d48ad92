import ast
import subprocess
import sys
from pathlib import Path

import pytest

import attncourse

PACKAGE = Path(attncourse.__file__).parent
FLOORS = [
    {"errors"},
    {"attention", "by_hand", "corpora", "figures", "workspace"},
    {"models", "browser"},
    {"translation"},
    {"experiments", "exercises"},
    {"grading"},
    {"cli"},
]


def test_each_floor_imports_only_from_below():
    floor = {name: level for level, names in enumerate(FLOORS) for name in names}
    for path in PACKAGE.glob("*/*.py"):
        here = path.parent.name
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("attncourse."):
                there = node.module.split(".")[1]
                assert there == here or floor[there] < floor[here] or (here, there) == ("figures", "corpora"), path


@pytest.mark.parametrize(
    ("imports", "absent"),
    [
        ("attncourse.by_hand, attncourse.corpora.commands, attncourse.corpora.hindi, attncourse.cli.actions", "torch"),
        ("attncourse.cli", "numpy"),
    ],
)
def test_light_imports_stay_light(imports, absent):
    assert (
        subprocess.run([sys.executable, "-c", f"import sys, {imports}; sys.exit({absent!r} in sys.modules)"]).returncode
        == 0
    )
