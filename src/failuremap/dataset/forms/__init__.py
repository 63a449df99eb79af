"""How each form's fixtures are put to a model."""

from collections.abc import Callable

from failuremap.dataset.forms import examples, function, pytest
from failuremap.model import Form, Record

# Each gives the examples to show, and what a repair must keep.
ASKERS: dict[Form, Callable[[Record], tuple[str, str]]] = {
    "function": function.ask,
    "examples": examples.ask,
    "pytest": pytest.ask,
    "script": lambda record: ("", "It must keep its checks and their output as they are,"),
}
