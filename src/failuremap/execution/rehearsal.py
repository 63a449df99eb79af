"""Takes a fork server through a run's steps, on a job of no consequence.

Python rewrites its code and fills its caches as it warms up. A child that did so would first have
to copy each page that it wrote to, and those copies are most of what a run costs.
"""

import marshal
import os
import sys

from failuremap.execution.harness.child import execute, receive
from failuremap.execution.sandbox.confinement import Confinement

TIMES = 10  # Python 3.11 specialises a function from its eighth call
SOURCE = """
import math

def solve(items):
    found = []
    for item in items:
        found.append(item)
    return found
"""
CALLS = [[[1, 1000, True, None, "text", 1.5, {"key": (1,)}]]] * 3


def rehearse(guards: Confinement) -> None:
    message = marshal.dumps((0, 0, (b"", compile(SOURCE, "", "exec"), "solve", CALLS, 1000)))
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for _ in range(TIMES):
        reading, writing = os.pipe()
        os.write(writing, message)
        os.close(writing)
        guards.rehearse()
        execute(receive(reading)[2], nowhere)
        os.close(reading)
        del sys.modules["case"]
    os.close(nowhere)
