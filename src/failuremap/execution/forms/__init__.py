"""How a source of each form is run."""

from types import CodeType
from typing import Protocol

from failuremap.execution.forms import function, script
from failuremap.execution.job import Job, Observed, Start
from failuremap.execution.policy import Policy
from failuremap.model import Fault, Form


class Observer(Protocol):
    START_SECONDS: int  # allowed on top of the job's timeout

    def observe(self, start: Start, code: CodeType, job: Job, policy: Policy) -> Observed | Fault:
        """May raise LoadError."""


OBSERVERS: dict[Form, Observer] = {"function": function, "script": script}
