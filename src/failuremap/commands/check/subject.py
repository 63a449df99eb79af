"""Tells a repair's code under test from what only feeds it and reports on it."""

import ast
from collections.abc import Iterator

from failuremap.commands.check.syntax import parse
from failuremap.model import FAILURE, REPAIR, Mechanism


def code_under_test(mechanism: Mechanism) -> list[ast.stmt]:
    """Top-level statements of the repair."""
    sources = mechanism.variants[0].sources
    repair, failure = (
        tree.body if (tree := parse(sources[name])) else [] for name in (REPAIR, FAILURE)
    )
    if mechanism.form == "function":
        return [each for each in repair if not is_main_guard(each)]
    tables = {"N"}.union(*(indexed_by_n(each) for each in repair))
    defining = [each for each in repair if defined(each) - tables and not reports(each)]
    # Start from the entry function and from what the repair changed, and follow their names.
    unchanged = {ast.dump(each) for each in failure}
    chosen = [
        each
        for each in defining
        if mechanism.entry in defined(each) or ast.dump(each) not in unchanged
    ]
    for statement in chosen:
        used = names(statement)
        chosen += [each for each in defining if each not in chosen and defined(each) & used]
    return chosen


def names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Assign(targets=targets):
            return set().union(*map(names, targets))
        case ast.AnnAssign(target=target):
            return names(target)
    return set()


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in names(statement.test)


def indexed_by_n(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript) and "N" in names(node.slice):
            yield from names(node.value)


def reports(statement: ast.stmt) -> bool:
    """Whether it spells out the keys of the script protocol."""
    words = {
        node.value if isinstance(node, ast.Constant) else node.arg
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant | ast.keyword)
    }
    return "passed" in words and not words.isdisjoint(("expected", "observations"))
