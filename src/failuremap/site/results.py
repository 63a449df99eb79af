"""The rows of a case's tables. Built here, since a template takes several times longer a cell."""

from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from failuremap.model import FAILURE, REPAIR, Observation, Record
from failuremap.site.cells import (
    OUTCOMES,
    cell,
    contrasted,
    notes,
    result_row,
    row_head,
    tolerance_note,
)

# By whether the failure passed, and whether the fix did.
MOVES = {
    (False, True): "<td class=fixed>▲ Fixed</td>",
    (False, False): "<td class=bad>✕ Still failing</td>",
    (True, False): "<td class=broken>▼ Newly broken</td>",
    (True, True): "<td>✓ Still passing</td>",
}
ROOMY = 420  # characters that the first failing fixture shows unfolded


class Tally(NamedTuple):
    """How an implementation's checks went, and how that compares with the failure's."""

    passed: int
    failed: int
    fixed: int
    still_failing: int
    broken: int


class Specimen(NamedTuple):
    """The first fixture that the failure misses."""

    number: int
    label: str
    outcome: str
    input: Markup | None  # a script's may not be known
    actual: Markup
    expected: Markup


def tally(record: Record, name: str) -> Tally:
    before, after = (record.implementations[each].observations for each in (FAILURE, name))
    moves = Counter([(old.passed, new.passed) for old, new in zip(before, after, strict=True)])
    fixed, still, broken = moves[False, True], moves[False, False], moves[True, False]
    return Tally(len(after) - still - broken, still + broken, fixed, still, broken)


def specimen(record: Record, inputs: list[str]) -> Specimen:
    observations = record.implementations[FAILURE].observations
    at, seen = next((at, seen) for at, seen in enumerate(observations) if not seen.passed)
    fixture = record.fixtures[at] if record.fixtures else {}
    actual, expected = contrasted(seen.actual, seen.expected, fixture.get("tolerance", 0))
    given = inputs[at] if inputs else ""
    call = f"{record.entry}({given})" if record.entry else given
    return Specimen(
        at + 1,
        seen.check,
        seen.outcome,
        Markup(cell(call, ROOMY)) if call else None,
        Markup(cell(actual, ROOMY) + notes(seen)),
        Markup(cell(expected, ROOMY) + tolerance_note(fixture)),
    )


def tables(record: Record, inputs: list[str]) -> tuple[dict[str, Markup], Markup]:
    """The rows of each implementation's results, and those of the matrix that compares them."""
    rows: dict[str, list[str]] = {name: [] for name in sorted(record.implementations, key=_order)}
    matrix = []
    for at, first in enumerate(record.implementations[FAILURE].observations):
        fixture = record.fixtures[at] if record.fixtures else {}
        label, head = row_head(at, first), row_head(at, first, inputs[at] if inputs else None)
        row = result_row(head, first, fixture)
        verdict = "<td>✓ Passed</td>"
        if not first.passed:
            verdict = f"<td class=bad>✕ {OUTCOMES[first.outcome]}</td>"
        for name in rows:
            seen = record.implementations[name].observations[at]
            same = seen is first or _shows_alike(seen, first)
            rows[name].append(row if same else result_row(head, seen, fixture))
            verdict += "" if name == FAILURE else MOVES[first.passed, seen.passed]
        matrix.append(f"<tr>{label}{verdict}</tr>\n")
    return {name: Markup("".join(each)) for name, each in rows.items()}, Markup("".join(matrix))


def _order(name: str) -> tuple[bool, bool, int, str]:
    return name != FAILURE, name == REPAIR, len(name), name


def _shows_alike(one: Observation, other: Observation) -> bool:
    """Equality is not enough: 1, 1.0 and True are equal, and so are dicts in another order."""
    return one == other and repr((one.actual, one.expected)) == repr((other.actual, other.expected))
