"""Pytest form: a long module folds the functions that no test called."""

from failuremap.model import Stretches
from failuremap.site import cells
from failuremap.site.forms import examples, function
from failuremap.site.highlight import Stretch, folded

COLUMNS = function.COLUMNS
COMMAND, PRINTED = function.COMMAND, function.PRINTED

inputs = examples.inputs
result_row, value_texts, specimen_values = (
    cells.result_row,
    cells.value_texts,
    cells.specimen_values,
)


def stretches(source: str, unreached: Stretches = ()) -> list[Stretch]:
    return folded(source, unreached, "Not called by the tests")
