"""Reads what the builder needs of Python source, in linear time and memory.

Python's own parser and compiler can take gigabytes over a few hundred characters, so only a run
gives them a source, inside its limits.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from failuremap.archive.bounds import NESTING
from failuremap.model import MAX_DIGITS

# No closing quote is required, so that a scan never has to start again.
STRING = (
    r"""(?:'{3}(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:'{3})?|"{3}(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"{3})?"""
    r"""|'(?:[^'\\\n]++|\\[\s\S])*+'?|"(?:[^"\\\n]++|\\[\s\S])*+"?)"""
)
NOT_CODE = re.compile(rf"{STRING}|#.*+")
STRUCTURE = re.compile(rf"{STRING}|#.*+|\\\n|([(\[{{])|([)\]}}])|([;\n])")
COMPOUND = re.compile(r"[ \t@]|(if|elif|else|for|while|try|except|finally|with|def|class|async)\b")
UNINDENTED = re.compile(r"^\S.*", re.MULTILINE)
GAP = r"(?:\s|\\\n|#.*+)*+"
# In a literal: a mark, an integer, plain text, or any other value that has no brackets.
TOKEN = re.compile(
    rf"""{GAP}(?:([][(){{}},:])|(-?[1-9][0-9]*+|0)(?=[],)}}])|'([^'\\\n]*+)'(?=[],:)}}])"""
    rf"""|((?:[rRbBuU]{{0,2}}{STRING}{GAP})++|set\( *\)"""
    rf"""|[-+]{GAP}\([\w. ]{{1,100}}\)|(?:[-+]{GAP})?[-+\w. ]{{1,{MAX_DIGITS}}}+)|\Z)"""
)
# The last choice passes over ordinary code in one step.
DEFINITION = re.compile(
    rf"""{STRING}|#.*+|^(?:async +)?def +(\w++) *+(?:\[[^(\n]*+)?\(|[^'"#\n]++""", re.M
)
SIGNATURE = re.compile(rf"{STRING}|#.*+|([(\[{{])|([)\]}}])|(,|\*|\w++)")
WORDS = {"True": True, "False": False, "None": None}
CLOSERS = {"[": "]", "(": ")", "{": "}"}


def top_statements(source: str) -> Iterator[tuple[int, int]]:
    """Where each simple statement at the top level starts and stops."""
    depth = line = start = 0
    for found in STRUCTURE.finditer(source + "\n"):
        depth += bool(found[1]) - bool(found[2])
        if found[3] and depth <= 0:
            if not COMPOUND.match(source, line):
                yield start, found.start()
            depth, start = 0, found.end()
            line = start if found[3] == "\n" else line
    # A bracket stayed open: a syntax error, or quotes nested in an f-string. Go on by lines.
    for found in UNINDENTED.finditer(source, start):
        yield found.span()


@lru_cache(maxsize=8)
def parameters(source: str, function: str) -> tuple[str, ...]:
    """The names that positional arguments get, if the top level has one `def` of this function."""
    places = [found.end() for found in DEFINITION.finditer(source) if found[1] == function]
    if len(places) != 1:
        return ()
    names, depth, is_next = [], 0, True
    for found in SIGNATURE.finditer(source, places[0]):
        depth += bool(found[1]) - bool(found[2])
        word = found[3] if depth == 0 else None
        if depth < 0 or (is_next and word == "*"):
            break
        if word == "lambda":  # its commas are not the signature's
            return ()
        if word:
            names += [word] if is_next and word != "," else []
            is_next = word == ","
    return tuple(names)


def literal(text: str) -> Any:
    """What `ast.literal_eval` gives for valid Python. Raises ValueError if it is no literal."""
    opened: list[tuple[str, list[Any], list[str]]] = [("(", [], [])]  # with items and separators
    at = 0
    while found := TOKEN.match(text, at):
        mark, number, plain, other = found.groups()
        opener, items, separators = opened[-1]
        at = found.end()
        if mark in (",", ":"):
            separators.append(mark)
        elif found.lastindex is None and len(opened) == 1:
            return container(*opened[0])
        elif mark == CLOSERS[opener] and len(opened) > 1:
            value = container(*opened.pop())
            opened[-1][1].append(value)
        elif len(items) > len(separators) or found.lastindex is None or len(opened) > 2 * NESTING:
            break
        elif mark in CLOSERS:
            opened.append((mark, [], []))
        elif mark:
            break
        else:
            items.append(int(number) if number else scalar(other) if other else plain)
    raise ValueError("not a literal")


def container(opener: str, items: list[Any], separators: list[str]) -> Any:
    if opener == "{" and (not items or ":" in separators):
        return dict(zip(items[::2], items[1::2], strict=True))
    if opener == "(":
        return items[0] if items and not separators else tuple(items)
    return items if opener == "[" else set(items)


def scalar(text: str) -> Any:
    if text in WORDS:
        return WORDS[text]
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes
            return ast.literal_eval(f"({text}\n)")  # flat, so the parser's work is linear
    except (SyntaxError, MemoryError, RecursionError) as error:
        raise ValueError(text) from error
