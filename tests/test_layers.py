"""Data flows one way, and imports follow it."""

import ast
import sys

import pytest

from support.archives import REPOSITORY

PACKAGE = REPOSITORY / "src/failuremap"
FOUNDATION = {"model", "problems", "report", "settings", "text"}
STAGES = ["archive", "execution", "records", "site", "output", "dataset"]


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_imports_a_later_one(stage):
    ours = {
        name.split(".")[1] for name in imports(PACKAGE / stage) if name.startswith("failuremap.")
    }
    assert ours
    assert ours <= FOUNDATION | {"__version__", *STAGES[: STAGES.index(stage) + 1]}


def test_the_harness_needs_only_the_standard_library():
    names = set(imports(PACKAGE / "execution/harness"))
    foreign = {name for name in names if name.split(".")[0] not in sys.stdlib_module_names}
    assert all(name.startswith("failuremap.execution.harness.") for name in foreign)
