"""Runs a file on this case's fixtures: python check.py failure.py

Prints the observations as JSON, and exits 0 if every fixture passed, else 1. It limits time and
memory but is no sandbox, so read a file before you run it. Needs Python 3.11 or later.
"""

from __future__ import annotations

import functools
import json
import os
import sys

from failuremap.execution.harness.child import (
    LoadError,
    Task,
    apply_limits,
    begin,
    execute,
    prepare,
)
from failuremap.execution.harness.fresh import FreshProcess
from failuremap.execution.harness.supervisor import Conversation, observe_all
from failuremap.execution.harness.values import MAX_DIGITS, arguments


def check(path: str) -> int:
    sys.set_int_max_str_digits(MAX_DIGITS)
    here = os.path.abspath(__file__)
    try:
        with open(os.path.join(os.path.dirname(here), "case.json"), "rb") as file:
            case = json.load(file)
        with open(os.path.join(os.path.dirname(here), "fixtures.json"), "rb") as file:
            fixtures = json.load(file)
        with open(path, "rb") as file:
            data = file.read()
        # Back to bytes, so that a coding line counts as it does for Python itself.
        text = data.decode(json.detect_encoding(data), "surrogateescape")
        source = text.encode(errors="surrogateescape")
    except (OSError, ValueError) as error:
        print(f"check.py: {error}", file=sys.stderr)
        return 2
    start = functools.partial(FreshProcess, [here, "--child"], 0)
    terms = os.path.basename(path), case["entry"], case["timeout"], case["limits"]
    conversation = Conversation(start, source, *terms)
    try:
        conversation.begin([(None, list(map(arguments, fixtures)))])
        conversation.load()
        seen = list(observe_all(conversation, fixtures))
    except LoadError as error:
        reason, line = error.args
        print(f"{path}:{line or 1}: {reason}", file=sys.stderr)
        seen = []
    finally:
        conversation.stop()
    passed = bool(seen) and all(observation["passed"] for observation in seen)
    print(json.dumps({"observations": seen, "passed": passed}))
    return 0 if passed else 1


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - a bundle meets any Python
        sys.exit("check.py needs Python 3.11 or later.")
    if sys.argv[1:] == ["--child"]:
        prepare()
        task = Task(0)
        apply_limits(task.memory, task.cpu_seconds)
        code = begin(task)
        task.report('{"value": null}')
        os._exit(execute(task, code, task.runs[0]))
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        print("usage: python check.py FILE", file=sys.stderr)
        return 2
    return check(sys.argv[1])


if __name__ == "__main__":
    sys.exit(main())
