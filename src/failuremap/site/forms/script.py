"""Script form: a source runs by itself, and holds its own inputs."""

import re
from functools import lru_cache
from typing import Any

from failuremap.archive.python_text import literal
from failuremap.execution.harness.values import TooLargeError, equal, plain
from failuremap.model import FAILURE, Record
from failuremap.site.cells import written
from failuremap.site.highlight import ASSIGNMENT

COMMAND = "python"
FOLDS_DATA = True
PRINTED = "by the script"
TABLE_LOOP = re.compile(r"\nfor \w+, *\w+, *\w+ in (\w+)(\[N *- *1\])?:")


def bundle_files(record: Record) -> dict[str, bytes]:
    return {}


def inputs(record: Record) -> list[str]:
    """Known only when the source loops over a literal table of (label, input, expected) that every
    implementation shares, and whose labels and expected values are the ones that it reported."""
    failure = record.implementations[FAILURE]
    loops = TABLE_LOOP.findall(failure.source)
    if len(loops) != 1:
        return []
    name, by_variant = loops[0]
    tables = [each[0] for each in ASSIGNMENT.finditer(failure.source) if each[1] == name]
    if len(tables) != 1 or any(tables[0] not in r.source for r in record.implementations.values()):
        return []
    try:
        table = _literal(tables[0])
        rows = plain(table[record.variant - 1] if by_variant else table)
        pairs = list(zip(rows, failure.observations, strict=True))
        if all(
            type(row) is list and len(row) == 3 and equal(row[::2], [seen.check, seen.expected])
            for row, seen in pairs
        ):
            return [written(row[1]) for row in rows]
    except (LookupError, TypeError, ValueError, TooLargeError):
        pass
    return []


@lru_cache(maxsize=2)
def _literal(assignment: str) -> Any:
    try:
        return literal(assignment.partition("=")[2])
    except (ValueError, TypeError):
        return None
