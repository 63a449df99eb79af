"""Turns jobs into runs, each in a process of its own."""

import re
import time
import warnings
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from types import CodeType
from typing import Protocol, Self

from failuremap.execution.forked import ForkServer
from failuremap.execution.forms import OBSERVERS
from failuremap.execution.harness.fresh import FreshProcess
from failuremap.execution.harness.supervisor import LoadError, Process, compile_source
from failuremap.execution.job import Job
from failuremap.execution.policy import LAUNCH, Policy
from failuremap.model import Fault, Observation, Run

# Each loaded module slows every fork, so sources get the smallest server that suits them.
WARM_MODULES = (
    ("bisect", "heapq", "itertools", "math"),
    ("collections", "collections.abc", "contextlib", "functools", "json", "re"),
    ("base64", "calendar", "datetime", "decimal", "fractions", "string", "unicodedata", "zlib"),
    ("copy", "csv", "dataclasses", "hashlib", "random", "statistics", "textwrap", "typing"),
)
# The first row will do for these alone. Most other modules import some of the second.
LIGHT = frozenset(("__future__", "ctypes", "os", "struct", "sys", "time", *WARM_MODULES[0]))
# The last three may import anything, so they count as modules that are not light.
IMPORT = re.compile(r"\b(?:from +([\w.]+) +import|import +([\w., ]+)|(__import__|eval|exec))\b")


class RunsJobs(Protocol):
    def run_all(self, jobs: Sequence[Job]) -> list[Run]:
        """One run per job, in order."""

    def close(self) -> None:
        """End every process that is left."""


class Runner:
    """Runs jobs on this machine, one after another."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.servers: dict[int, ForkServer] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self.servers:
            self.servers.popitem()[1].close()

    def run_all(self, jobs: Sequence[Job]) -> list[Run]:
        return [self.run(job) for job in jobs]

    def run(self, job: Job) -> Run:
        at = timestamp(int(time.time()))
        try:
            code, warmth = compiled(job.source, job.filename)
            result = OBSERVERS[job.form].observe(self.starter(warmth), code, job, self.policy)
        except LoadError as error:
            reason, line = error.args
            remedy = f"Mend {job.filename} so that it loads with the standard library alone"
            remedy += f" and defines {job.entry}()." if job.entry else "."
            result = Fault(f"the source {reason}", remedy, line, "load")
        except OSError as error:
            self.close()
            remedy = "Try again. If it recurs, check for free memory and temporary space."
            result = Fault(f"the harness failed: {error}", remedy, kind="harness")
        if isinstance(result, Fault):
            return Run((), at, fault=result)
        return Run(tuple(Observation(**seen) for seen in result[0]), at, result[1])

    def starter(self, warmth: int) -> Callable[[bytes], Process]:
        if "fork" not in self.policy.guards:
            return partial(FreshProcess, self.command("fresh", warmth), self.policy.hash_seed)
        if warmth not in self.servers:
            self.servers[warmth] = ForkServer()
            self.servers[warmth].open(self.command("fork", warmth), self.policy.hash_seed)
        return self.servers[warmth].start

    def command(self, mode: str, warmth: int) -> list[str]:
        modules = [name for names in WARM_MODULES[: warmth + 1] for name in names]
        guards = ",".join(self.policy.guards)
        return [LAUNCH, mode, guards, ",".join(modules), *self.policy.readable]


@lru_cache(maxsize=16)
def compiled(source: str, filename: str) -> tuple[CodeType, int]:
    """The code, compiled once for all variants, and the last row of WARM_MODULES that it needs."""
    with warnings.catch_warnings(action="ignore"):
        # As bytes, so that a coding line means what it does in the bundle.
        code = compile_source(source.encode(errors="surrogatepass"), filename)
    names = ",".join(map("".join, IMPORT.findall(source))).replace(".", " ").split(",")
    imported = {name.split()[0] for name in names if name.strip()}
    needed = [row for row, each in enumerate(WARM_MODULES) if imported.intersection(each)]
    return code, max([0 if imported <= LIGHT else 1, *needed])


@lru_cache(maxsize=1)
def timestamp(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).isoformat()
