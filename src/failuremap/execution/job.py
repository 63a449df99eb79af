"""What there is to run."""

from typing import Any, TypeAlias

from msgspec import Struct

from failuremap.model import TRAITS, Fixture, Form, Mechanism, Variant

# The fields of each observation, and what else was printed.
Observed: TypeAlias = tuple[list[dict[str, Any]], str]


class Job(Struct, frozen=True):
    """All that one run depends on, the policy aside."""

    source: str
    filename: str
    entry: str | None
    fixtures: list[Fixture]
    timeout: float
    form: Form = "function"


def job_for(mechanism: Mechanism, variant: Variant, name: str) -> Job:
    entry, form = mechanism.entry if TRAITS[mechanism.form].has_entry else None, mechanism.form
    return Job(
        variant.sources[name], f"{name}.py", entry, variant.fixtures, mechanism.timeout, form
    )
