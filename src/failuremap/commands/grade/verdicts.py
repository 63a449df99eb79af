"""Runs candidates on every variant of their mechanisms, and judges them."""

import hashlib
from collections.abc import Sequence

from msgspec import Struct

from failuremap.commands.grade.replies import source_in
from failuremap.execution.harness.supervisor import FATAL
from failuremap.execution.runner import Job, RunsJobs
from failuremap.model import Fault, Fixture, Mechanism, Run, Runs
from failuremap.records.digest import canonical_json
from failuremap.records.gate import contrast, fixture, shorten

REPLY_LENGTH = 500_000
SKIPPED = "skipped"
ABOUT_SOURCE = "the source "  # how a `Runner` starts a fault that is the code's own


class Exam(Struct, frozen=True):
    """What a mechanism's candidates face. It holds no source."""

    name: str
    entry: str
    timeout: float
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


def make_exam(mechanism: Mechanism, runs: Runs) -> Exam:
    """`runs` are those of the failure and attempts, made in the same way as candidates'."""
    variants = mechanism.variants
    known = {
        name: {each.id: signature(runs[each.number, name]) for each in variants}
        for name in variants[0].sources
    }
    fixtures = {each.id: each.fixtures for each in variants}
    return Exam(mechanism.name, mechanism.entry, mechanism.timeout, fixtures, known)


def machine_fault(fault: Fault | None) -> bool:
    """Whether the fault says nothing of the source."""
    return fault is not None and not fault.message.startswith(ABOUT_SOURCE)


def run_with_retry(runner: RunsJobs, jobs: list[Job]) -> list[Run]:
    runs = runner.run_all(jobs)
    if again := [number for number, run in enumerate(runs) if machine_fault(run.fault)]:
        for number, run in zip(again, runner.run_all([jobs[n] for n in again]), strict=True):
            runs[number] = run
    return runs


class Trial:
    """One candidate, and its runs so far."""

    def __init__(self, exam: Exam, case_id: str, reply: str) -> None:
        self.exam, self.case_id = exam, case_id
        self.too_long = len(reply) > REPLY_LENGTH
        self.source = "" if self.too_long else source_in(reply, exam.entry)
        self.runs: dict[str, Run] = {}

    def due(self) -> list[str]:
        """Its own case first; then the others, unless it has shown that it hangs or dies."""
        if not (own := self.runs.get(self.case_id)):
            return [] if self.too_long else [self.case_id]
        if own.fault or own.observations[-1].outcome in FATAL:
            return []
        return [case_id for case_id in self.exam.fixtures if case_id not in self.runs]

    def job(self, case_id: str) -> Job:
        exam = self.exam
        return Job(self.source, "solution.py", exam.entry, exam.fixtures[case_id], exam.timeout)

    def verdict(self) -> Verdict:
        outcomes = {}
        for case_id, fixtures in self.exam.fixtures.items():
            run = self.runs.get(case_id)
            if run and run.fault and machine_fault(run.fault):
                return not_graded(run.fault.message)
            seen: list[str] = [each.outcome for each in run.observations] if run else []
            outcomes[case_id] = seen + [SKIPPED] * (len(fixtures) - len(seen))
        if all(outcome == "passed" for some in outcomes.values() for outcome in some):
            return Verdict(True, "passed", outcomes)
        return Verdict(False, self.first_miss(), outcomes, self.same_as())

    def first_miss(self) -> str:
        """Starts as human-eval's results do."""
        for case_id, run in self.runs.items():
            if run.fault:
                where = f" (line {run.fault.line})" if run.fault.line else ""
                return f"failed: {shorten(run.fault.message)}{where}"
            for number, seen in enumerate(run.observations, 1):
                if not seen.passed:
                    kind = "timed out" if seen.outcome == "timeout" else "failed"
                    return f"{kind}: {case_id} {fixture(number, seen)}: {contrast(seen)}"
        return f"failed: the reply is over {REPLY_LENGTH:,} characters long"

    def same_as(self) -> list[str]:
        shown = {case_id: signature(run) for case_id, run in self.runs.items()}.items()
        known = self.exam.known.items()
        return [name for name, theirs in known if shown and shown <= theirs.items()]


def judge(candidates: Sequence[tuple[Exam, str, str]], runner: RunsJobs) -> list[Verdict]:
    """Takes each one's exam, case id and reply. All run together, so that a cluster can fill."""
    trials: dict[tuple[str, str], Trial] = {}
    order = []
    for candidate in candidates:
        trial = Trial(*candidate)
        # Models repeat themselves, and the same code needs running only once.
        order.append(key := (trial.case_id, trial.source))
        trials.setdefault(key, trial)
    while due := [(trial, case_id) for trial in trials.values() for case_id in trial.due()]:
        runs = run_with_retry(runner, [trial.job(case_id) for trial, case_id in due])
        for (trial, case_id), run in zip(due, runs, strict=True):
            trial.runs[case_id] = run
    verdicts = {key: trial.verdict() for key, trial in trials.items()}
    return [verdicts[key] for key in order]
