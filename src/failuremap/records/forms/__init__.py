"""What the gate needs to know of each form."""

from collections.abc import Callable

from msgspec import Struct

from failuremap.execution.harness.values import same_checks, same_labels
from failuremap.model import Form, Mechanism, Observation, Variant
from failuremap.problems import Problem
from failuremap.records.forms import examples, pytest

Seen = tuple[Observation, ...]


class Referee(Struct, frozen=True):
    blind_spot: str = ""  # what its comparison cannot see, and what to do about that
    # Whether two runs that found their own fixtures found the same, and what to say if not.
    agree: Callable[[Seen, Seen], bool] = same_labels
    disagreement: str = ""
    agreement_remedy: str = ""
    # Where a repair's miss may be a slip in how the fixture, given by its place, is written.
    slip: Callable[[Mechanism, Variant, int, Observation], Problem | None] = lambda *_: None


REFEREES: dict[Form, Referee] = {
    "function": Referee(
        "Function form compares JSON, so it cannot tell a tuple or a generator from a list, or 0.0 "
        "from 0, and does not see a changed argument. Example form (examples.txt) sees those."
    ),
    "examples": Referee("A statement shows only its value and what it prints.", slip=examples.slip),
    "pytest": Referee(
        "Check that the tests import the name in `module`.",
        disagreement="pytest runs or skips other tests than with failure.py",
        agreement_remedy="List under `tests` those that run with every implementation.",
        slip=pytest.slip,
    ),
    "script": Referee(
        agree=same_checks,
        disagreement="the script reports other labels or expected values than failure.py",
        agreement_remedy="Give every implementation the same fixtures.",
    ),
}
