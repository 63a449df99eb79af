"""How a source of each form is run."""

from typing import Protocol

from failuremap.execution.forms import function, script
from failuremap.execution.harness.supervisor import Conversation
from failuremap.execution.job import Job, Observed
from failuremap.model import Fault, Form


class Observer(Protocol):
    START_SECONDS: int  # allowed on top of the job's timeout

    def split_source(self, source: str) -> tuple[tuple[str, ...], int | None]:
        """The pieces that all variants have in common, and the number that joins them here."""

    def observe(self, conversation: Conversation, job: Job, revive: bool) -> Observed | Fault:
        """From a process that is about to run the source. May raise LoadError."""


OBSERVERS: dict[Form, Observer] = {"function": function, "script": script}
