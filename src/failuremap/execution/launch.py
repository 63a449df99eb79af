"""The program that a run's interpreter starts with.

launch.py probe MEMORY
launch.py fresh|fork GUARD,... MODULE,... [READABLE ...]
"""

import os
import sys
from os import _exit, dup

# The interpreter has no site-packages, and runs must not find this package either.
sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
from failuremap.execution.harness.child import execute, prepare, receive
from failuremap.execution.sandbox import confinement

if sys.argv[1:2] == ["fork"]:
    from failuremap.execution.forkserver import Server
sys.path.pop()


def main() -> None:
    mode, *options = sys.argv[1:]
    if mode == "probe":
        print(ascii((confinement.working_guards(int(options[0])), sys.path)))
        return
    wanted, modules, readable = options[0].split(","), options[1].split(","), options[2:]
    for name in [name for name in sys.modules if name.startswith("failuremap")]:
        del sys.modules[name]
    prepare()
    guards = confinement.Confinement(wanted, readable)
    # In both modes, since a module that is loaded can show: `collections` then has an `abc`.
    for name in modules:
        try:  # noqa: SIM105
            __import__(name)
        except ImportError:
            pass
    if mode == "fork":
        server = Server(alone="seccomp" in wanted)
        server.fork_children()
    status = 70
    try:
        guards.die_with_parent()
        memory, seconds, job = receive(0)
        guards.enter(memory, seconds)
        execute(job, dup(1))
        status = 0
    finally:
        _exit(status)


if __name__ == "__main__":
    main()
