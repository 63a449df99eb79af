"""Turns jobs into runs. Those of one source go to one process, for as long as it will share."""

import contextlib
import secrets
import time
from collections import defaultdict
from collections.abc import Generator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Protocol, Self

from msgspec.structs import asdict

from failuremap.execution.forms import OBSERVERS
from failuremap.execution.harness.child import LoadError
from failuremap.execution.harness.supervisor import LOAD_SECONDS, Conversation
from failuremap.execution.harness.values import tag
from failuremap.execution.job import Job, Observed
from failuremap.execution.kept_code import KeptCode, code_key
from failuremap.execution.policy import Policy, policy_in
from failuremap.execution.starter import Starter
from failuremap.model import TRAITS, Environment, Fault, Observation, Run
from failuremap.workers import batches

NO_MEMORY = tag("raises", "MemoryError")
UNRUN = Run((), "")
MOST_SHARING = 20  # runs in a process: when one ends it, the rest are sent again
MOST_ENVIRONMENTS = 4  # whose fork servers are kept


class RunsJobs(Protocol):
    def run_all(self, jobs: Sequence[Job]) -> list[Run]:
        """One run per job, in order."""

    def close(self) -> None:
        """End every process that is left."""


class Runner:
    """Runs jobs on this machine, one after another."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.starters: dict[Environment | None, Starter] = {}  # the latest used last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self.starters:
            self.starters.popitem()[1].close()

    def starter_for(self, environment: Environment | None) -> Starter:
        if not (starter := self.starters.pop(environment, None)):
            starter = Starter(policy_in(environment, self.policy) if environment else self.policy)
            if len(self.starters) == MOST_ENVIRONMENTS:
                self.starters.pop(next(iter(self.starters))).close()
        self.starters[environment] = starter
        return starter

    def run(self, job: Job) -> Run:
        (run,) = self.run_series([job], (job.source,), [None])
        return run

    def run_all(self, jobs: Sequence[Job]) -> list[Run]:
        runs = [UNRUN] * len(jobs)
        for pieces, members in self.series_in(jobs):
            places, numbers = zip(*members, strict=True)
            made = self.run_series([jobs[at] for at in places], pieces, numbers)
            with contextlib.closing(made):
                for at, run in zip(places, made, strict=True):
                    runs[at] = run
                    if jobs[at].decisive and not run.passed:
                        return runs
        return runs

    def series_in(
        self, jobs: Sequence[Job]
    ) -> list[tuple[tuple[str, ...], Sequence[tuple[int, int | None]]]]:
        """The pieces of each one's source, and the place and number of each of its jobs."""
        if not self.policy.share:
            return [((job.source,), [(at, None)]) for at, job in enumerate(jobs)]
        series = defaultdict(list)
        for at, job in enumerate(jobs):
            pieces, number = OBSERVERS[job.form].split_source(job.source)
            terms = job.form, job.filename, job.entry, job.timeout, job.environment, job.awaits
            scene = job.hopeful, tuple(job.shared_files.items())
            # Tests import the source from a file, so code that is handed on is no use to them.
            series[pieces, at if job.module else (terms, scene)].append((at, number))
        return [
            (pieces, some)
            for (pieces, _), members in series.items()
            for some in batches(members, MOST_SHARING)
        ]

    def run_series(
        self, jobs: list[Job], pieces: tuple[str, ...], numbers: Sequence[int | None]
    ) -> Generator[Run, None, None]:
        """Jobs whose sources are all these pieces, joined by their own number."""
        first, placeholder = jobs[0], secrets.randbits(100) | 1 << 100
        # As bytes, so that a coding line means what it does in the bundle.
        source = str(placeholder).join(pieces).encode(errors="surrogatepass")
        observer, starter = OBSERVERS[first.form], self.starter_for(first.environment)
        # In pytest form, the source is not the first thing that is imported.
        start = starter.for_source("" if first.module else first.source)
        terms = first.filename, first.entry, first.timeout, asdict(self.policy.limits)
        scene = first.scene() | {"hopeful": first.hopeful, "provable": observer.SHARES}
        conversation = Conversation(start, source, *terms, scene)
        conversation.placeholder = placeholder
        runs = [(n, observer.calls(job.fixtures)) for n, job in zip(numbers, jobs, strict=True)]
        keeps = TRAITS[first.form].has_statements and self.policy.share
        series = Series(conversation, runs, starter.kept if keeps else None)
        try:
            for job in jobs:
                yield self.run_next(series, job, len(jobs) == 1)
        finally:
            series.stop()

    def run_next(self, series: "Series", job: Job, is_alone: bool) -> Run:
        at = timestamp(int(time.time()))
        result = self.observe(series, job)
        if series.unproved and not passes(result) and series.give_up():
            return self.run(job)
        if isinstance(result, Fault):
            series.stop()
            return Run((), at, fault=result)
        if not is_alone and ran_out_of_memory(result, job):
            series.stop()
            return self.run(job)  # alone, it may have just enough
        observations = tuple(Observation(**seen) for seen in result.observations)
        return Run(observations, at, result.printed, unreached=result.unreached)

    def observe(self, series: "Series", job: Job) -> Observed | Fault:
        try:
            return OBSERVERS[job.form].observe(series.next_run(), job, self.policy.revive)
        except LoadError as error:
            reason, line = error.args
            others = "its environment" if job.environment else "the standard library alone"
            remedy = f"Mend {job.filename} so that it loads with {others}"
            remedy += f" and defines {job.entry}()." if job.entry else "."
            if "ModuleNotFoundError" in reason:
                remedy += " A package can come from an environment in site.toml."
            return Fault(f"the source {reason}", remedy, line, "load")
        except OSError as error:
            series.stop()
            for starter in self.starters.values():  # kept, since the series goes on with one
                starter.close()
            remedy = "Try again. If it recurs, check for free memory and temporary space."
            return Fault(f"the harness failed: {error}", remedy, kind="harness")


def passes(result: Observed | Fault) -> bool:
    return isinstance(result, Observed) and all(seen["passed"] for seen in result.observations)


def ran_out_of_memory(result: Observed, job: Job) -> bool:
    values = [seen["actual"] for seen in result.observations]
    if TRAITS[job.form].has_statements:
        values = [each for some in values for each in some]
    return NO_MEMORY in values


class Series:
    """The runs of one source that are still to come, and the process that has them."""

    def __init__(
        self,
        conversation: Conversation,
        runs: list[tuple[int | None, list[Any]]],
        kept: KeptCode | None,
    ) -> None:
        self.conversation, self.waiting, self.kept = conversation, runs, kept
        self.may_share = True
        self.unproved = False  # its process shares, although a run could leave a trace
        self.used = False  # the latest run was not the first in its process
        self.mark = b""  # tells the process that shares from one that replaced it after a hang
        self.uncompiled: LoadError | None = None

    def next_run(self) -> Conversation:
        conversation, runs = self.conversation, self.waiting
        self.waiting, self.used = runs[1:], False
        if self.uncompiled:
            raise self.uncompiled
        if conversation.running and conversation.mark == self.mark:
            report, _ = conversation.next_report(conversation.seconds + LOAD_SECONDS)
            if "value" in report:
                self.used = True
                return conversation
        runs, scene = runs if self.may_share else runs[:1], conversation.scene
        hopes = scene["hopeful"] and len(runs) > 1
        if self.kept:
            key = code_key(runs if hopes else runs[:1], scene.get("files", {}))
            scene["kept"] = self.kept.get(key)
        try:
            answer = conversation.begin(runs)
        except LoadError as error:
            self.uncompiled = error
            raise
        proved = answer is True  # see `sharing.shared_runs`
        self.may_share, self.unproved = proved or hopes, hopes and not proved
        if self.may_share:
            self.mark = conversation.mark
        if not proved:  # sent before any of the source ran, and never unmarshalled here
            code, compiled = map(bytes.fromhex, answer.split(","))
            conversation.code = code or conversation.code
            if self.kept and compiled:
                self.kept.put(key, compiled)
        return conversation

    def give_up(self) -> bool:
        """Share no more. Says whether the latest run could have met another's traces."""
        self.stop()
        self.may_share = False
        return self.used

    def stop(self) -> None:
        with contextlib.suppress(OSError):  # a server that has gone is noticed at the next start
            self.conversation.stop()


@lru_cache(maxsize=1)
def timestamp(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).isoformat()
