"""No command compiles a source, or parses it without bounds, outside a run's limits."""

import json
import subprocess
import sys

import pytest

from support import tampering
from support.archives import FAILURE, FIXTURES
from support.runs import fixtures_for, policy, run

# Python copies a `finally` block for each way out of it: gigabytes, from 700 characters.
BOMB = (
    "def solve(x):\n"
    + "".join(
        f"{' ' * depth}try:\n{' ' * depth} if x: return\n{' ' * depth}finally:\n"
        for depth in range(1, 15)
    )
    + " " * 15
    + "pass\n"
)
# Runs the command, and ends it if a marked source reaches Python's parser in that process.
WATCHED = """
import os, sys
def watch(event, arguments):
    if event == "compile" and "if x: return" in str(arguments[0]):
        os._exit(99)
sys.addaudithook(watch)
from failuremap.cli.main import main
sys.exit(main([*sys.argv[1:], "--jobs", "1"]))
"""


def watched(archive, *words):
    command = [sys.executable, "-c", WATCHED, *words]
    return subprocess.run(command, cwd=archive.root, capture_output=True, text=True)


@pytest.fixture
def limited(archive):
    policy(needs=["limits"])
    archive.configure(run="memory_mb = 64")
    return archive


@pytest.mark.parametrize("words", ["build", "export data", "check --mutants"])
@pytest.mark.parametrize("form", ["function", "script"])
def test_a_case(limited, form, words):
    fixtures = FIXTURES if form == "function" else None
    limited.add(front=f'form = "{form}"', failure=f"N = 1\n{BOMB}", fixtures=fixtures)
    result = watched(limited, *words.split())
    assert result.returncode == 1
    assert "failure.py: error: the source does not load: MemoryError" in result.stderr


def test_a_candidate_and_a_sample(limited):
    limited.add()
    limited.write("fix.py", BOMB)
    result = watched(limited, "check", "double", "--with", "fix.py")
    assert (result.returncode, "MemoryError" in result.stderr) == (1, True)
    replies = [BOMB, f" {BOMB}", f"{BOMB}'```'", f"Here:\n```python\n{BOMB}```"]
    lines = [json.dumps({"task_id": "FA-00001", "solution": reply}) for reply in replies]
    limited.write("s.jsonl", "\n".join(lines))
    assert "4 samples failed to load" in watched(limited, "grade", "s.jsonl").stdout


def test_a_forged_bundle(limited):
    limited.add()
    limited.build()
    bundle = limited.public / "cases/FA-00001/FA-00001.zip"
    tampering.forge(bundle, lambda record: record["implementations"]["failure"].update(source=BOMB))
    result = watched(limited, "verify", bundle, "--run")
    assert (result.returncode, "MemoryError" in result.stderr) == (1, True)


def test_a_warning_of_the_compiler_is_no_output():
    result = run(f"1 is 1\n{FAILURE}", fixtures_for(1))
    assert (result.fault, result.printed) == (None, "")
