"""Runs candidates on every variant of their mechanisms, and judges them."""

import hashlib
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from failuremap.commands.grade.replies import defined_names, source_in
from failuremap.execution.harness.supervisor import FATAL
from failuremap.execution.job import Job, job_for
from failuremap.execution.runner import RunsJobs
from failuremap.model import FAILURE, Environment, Fault, Fixture, Mechanism, Run, Runs
from failuremap.records.digest import canonical_json
from failuremap.records.gate import contrast, fixture, misses, shorten

REPLY_LENGTH = 500_000
SKIPPED = "skipped"


class Expectations(Struct, frozen=True):
    """What a mechanism's candidates are compared with. It holds no source."""

    blank: Job  # with neither source nor fixtures
    names: tuple[str, ...]  # a reply's code is the block that defines these
    fixtures: dict[str, list[Fixture]]  # by case id
    known: dict[str, dict[str, bytes]]  # the failure's and attempts' signatures, by case id


class Verdict(Struct, frozen=True):
    """What a result adds to its sample."""

    passed: bool | None  # None if it was not graded
    result: str
    outcomes: dict[str, list[str]] = {}  # by case id, one for each fixture
    same_as: list[str] = []  # the implementations whose observations it repeats


def not_graded(reason: str) -> Verdict:
    return Verdict(None, f"not graded: {reason}")


def signature(run: Run) -> bytes:
    seen = [(each.outcome, each.actual) for each in run.observations]
    return hashlib.sha256(canonical_json(seen).encode()).digest()[:12]


def expectations_of(
    mechanism: Mechanism, runs: Runs, environment: Environment | None
) -> Expectations:
    """`runs` are those of the failure and attempts, made in the same way as candidates'."""
    variants = mechanism.variants
    known = {
        name: {each.id: signature(runs[each.number, name]) for each in variants}
        for name in variants[0].sources
    }
    fixtures = {each.id: each.fixtures for each in variants}
    job = job_for(mechanism, variants[0], FAILURE, environment)
    names = (job.entry,) if job.entry else defined_names(job.source)
    return Expectations(
        replace(job, source="", filename="solution.py", fixtures=[]), names, fixtures, known
    )


def machine_fault(fault: Fault | None) -> bool:
    """Whether the fault says nothing of the source."""
    return fault is not None and fault.kind == "harness"


def run_with_retry(runner: RunsJobs, jobs: list[Job]) -> list[Run]:
    runs = runner.run_all(jobs)
    if again := [number for number, run in enumerate(runs) if machine_fault(run.fault)]:
        for number, run in zip(again, runner.run_all([jobs[n] for n in again]), strict=True):
            runs[number] = run
    return runs


class Candidate:
    """One candidate, and its runs so far."""

    def __init__(self, expected: Expectations, case_id: str, reply: str) -> None:
        self.expected, self.case_id = expected, case_id
        if len(reply) > REPLY_LENGTH:
            self.source, self.refusal = "", f"the reply is over {REPLY_LENGTH:,} characters long"
        else:
            self.source = source_in(reply, *expected.names)
            self.refusal = "" if self.source else "the answer holds no code"
        self.runs: dict[str, Run] = {}

    def due(self) -> list[str]:
        """Its own case first; then the others, unless it has shown that it hangs or dies."""
        if not (own := self.runs.get(self.case_id)):
            return [] if self.refusal else [self.case_id]
        if own.fault or own.observations[-1].outcome in FATAL:
            return []
        return [case_id for case_id in self.expected.fixtures if case_id not in self.runs]

    def job(self, case_id: str) -> Job:
        expected = self.expected
        return replace(expected.blank, source=self.source, fixtures=expected.fixtures[case_id])

    def verdict(self) -> Verdict:
        outcomes = {}
        for case_id, fixtures in self.expected.fixtures.items():
            run = self.runs.get(case_id)
            seen: list[str] = [each.outcome for each in run.observations] if run else []
            outcomes[case_id] = seen + [SKIPPED] * (len(fixtures) - len(seen))
        for run in self.runs.values():
            if run.fault and machine_fault(run.fault):
                return replace(not_graded(run.fault.message), outcomes=outcomes)
        if all(outcome == "passed" for some in outcomes.values() for outcome in some):
            return Verdict(True, "passed", outcomes)
        return Verdict(False, self.first_miss(), outcomes, self.same_as())

    def first_miss(self) -> str:
        """Starts as human-eval's results do."""
        for case_id, run in self.runs.items():
            if run.fault:
                where = f" (line {run.fault.line})" if run.fault.line else ""
                return f"failed: {shorten(run.fault.message)}{where}"
            for number, seen in misses(run):
                kind = "timed out" if seen.outcome == "timeout" else "failed"
                return f"{kind}: {case_id} {fixture(number, seen)}: {contrast(seen)}"
        return f"failed: {self.refusal}"

    def same_as(self) -> list[str]:
        shown = {case_id: signature(run) for case_id, run in self.runs.items()}.items()
        known = self.expected.known.items()
        return [name for name, theirs in known if shown and shown <= theirs.items()]


def judge(samples: Sequence[tuple[Expectations, str, str]], runner: RunsJobs) -> list[Verdict]:
    """Takes each one's expectations, case id and reply. All run at once, to fill a cluster."""
    candidates: dict[tuple[str, str, str], Candidate] = {}
    order = []
    for sample in samples:
        candidate = Candidate(*sample)
        # Models repeat themselves, and the same code needs running only once.
        order.append(key := (candidate.case_id, candidate.source, candidate.refusal))
        candidates.setdefault(key, candidate)
    while due := [
        (candidate, case_id) for candidate in candidates.values() for case_id in candidate.due()
    ]:
        runs = run_with_retry(runner, [candidate.job(case_id) for candidate, case_id in due])
        for (candidate, case_id), run in zip(due, runs, strict=True):
            candidate.runs[case_id] = run
    verdicts = {key: candidate.verdict() for key, candidate in candidates.items()}
    return [verdicts[key] for key in order]
