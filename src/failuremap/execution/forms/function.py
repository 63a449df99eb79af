"""Function form: the entry is called once for each fixture, and judged outside its process."""

from types import CodeType

from msgspec.structs import asdict

from failuremap.execution.harness.supervisor import observe_all
from failuremap.execution.job import Job, Observed, Start
from failuremap.execution.policy import Policy

START_SECONDS = 0


def observe(start: Start, code: CodeType, job: Job, policy: Policy) -> Observed:
    limits = asdict(policy.limits)
    return observe_all(
        start, code, job.entry or "", job.fixtures, job.timeout, limits, policy.revive
    )
