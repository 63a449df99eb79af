"""What a command prints can neither stop it nor be obeyed by a CI runner."""

import json
import os
import re
import shlex
import subprocess

import pytest

from support.archives import COMMAND, REPAIR

OBEYED = re.compile(r"^\s*::|##\[", re.MULTILINE)


def shell(archive, words):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs a shell and /dev/full")
    line = f"{shlex.join(COMMAND)} {words}"
    return subprocess.run(line, shell=True, cwd=archive.root, capture_output=True, text=True)


@pytest.mark.parametrize(
    "streams", [">/dev/full", ">&-", "2>&-", "<&- >&- 2>&-", ">/dev/full 2>&1", "2>&1 | true"]
)
def test_the_site_is_built_whatever_becomes_of_the_output(archive, streams):
    archive.add()
    archive.add("warned of", repair=None)
    result = shell(archive, f"build {streams}")
    assert (result.returncode, "Traceback" in result.stderr) == (0, False)
    assert archive.run("verify", "public").code == 0


def test_a_report_that_is_lost_is_a_failure(archive):
    archive.add()
    result = shell(archive, "check --json >/dev/full")
    assert result.returncode == 1
    assert result.stderr.endswith("The output could not be written: No space left on device.\n")


@pytest.mark.parametrize("words", ["build", "check", "check --json", "grade s.jsonl", "export d"])
def test_no_text_of_a_case_is_a_command_to_a_runner(archive, words):
    raises = "def solve(x):\n    raise ValueError('##[error]a\\n::error::b')\n"
    archive.add(category="::error::x", failure=raises, repair=raises + "\n")
    archive.write("s.jsonl", json.dumps({"task_id": "FA-00001", "solution": REPAIR}))
    result = archive.run(*words.split())
    assert "[error]a" in result.out + result.err or "error::x" in result.out
    assert not OBEYED.search(result.out + result.err)
    if "--json" in words:
        assert "##[error]a" in json.loads(result.out)["summary"]["problems"][0]["message"]
