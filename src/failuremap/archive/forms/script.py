"""Script form: each source holds the fixtures, and a variant is made by setting its N."""

import ast
import warnings

from failuremap.model import Fixture
from failuremap.problems import refuse


def read_fixtures(text: str | None, file: str, numbers: list[int]) -> dict[int, list[Fixture]]:
    if text is not None:
        remedy = 'Remove it, or remove form = "script".'
        raise refuse(file, None, "a script holds its own fixtures", remedy)
    return {number: [] for number in numbers}


def variant_sources(source: str, file: str, numbers: list[int]) -> dict[int, str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return dict.fromkeys(numbers, source)  # its run reports why it does not load
    values = [
        statement.value
        for statement in statements
        if isinstance(statement, ast.Assign)
        and [getattr(target, "id", None) for target in statement.targets] == ["N"]
        and isinstance(statement.value, ast.Constant)
        and type(statement.value.value) is int
    ]
    if len(values) > 1:
        raise refuse(file, values[1].lineno, "N is set twice", "Keep one top-level N = <integer>.")
    if not values:
        if len(numbers) > 1:
            remedy = "Add N = 1 at the top level, and choose the fixtures by it."
            raise refuse(file, None, "the script has several variants but no N", remedy)
        return {numbers[0]: source}
    value, lines = values[0], source.encode().split(b"\n")  # columns count UTF-8 bytes
    line = lines[value.lineno - 1]
    head = b"\n".join([*lines[: value.lineno - 1], line[: value.col_offset]]).decode()
    tail = b"\n".join([line[value.end_col_offset :], *lines[value.lineno :]]).decode()
    return {number: f"{head}{number}{tail}" for number in numbers}
