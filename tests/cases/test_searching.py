import ast
from bisect import bisect_left
from itertools import groupby

from support.oracle import oracle


@oracle("midpoint-overflow")
def test_midpoint_overflow(bits, length, target):
    assert bits in (8, 16, 32, 64)
    assert 0 <= length < 2 ** (bits - 1)
    table = range(0, 10 * length, 10)
    index = bisect_left(table, target)
    return index if target in table else -1


@oracle("search-stops-at-any-match")
def test_search_stops_at_any_match(items, target):
    assert items == sorted(items)
    return items.index(target) if target in items else -1


@oracle("nested-interval-shrinks-merge")
def test_nested_interval_shrinks_merge(intervals):
    assert all(start <= end for start, end in intervals)
    # Half steps tell intervals that share a point from ones that are merely next to each other.
    halves = sorted({half for start, end in intervals for half in range(2 * start, 2 * end + 1)})
    runs = groupby(enumerate(halves), key=lambda pair: pair[1] - pair[0])
    spans = [[half for _, half in run] for _, run in runs]
    return [[span[0] // 2, span[-1] // 2] for span in spans]


def fixture_table(script):
    (table,) = (
        node.value
        for node in ast.parse(script.read_text(encoding="utf-8")).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "FIXTURES"
    )
    return ast.literal_eval(table)


def script_fixtures(folder):
    table = fixture_table(folder / "failure.py")
    for script in folder.glob("*.py"):
        assert fixture_table(script) == table, f"{script.name} has other fixtures"
    return {
        variant: [
            {"label": label, "input": text, "expected": expected} for label, text, expected in rows
        ]
        for variant, rows in table.items()
    }


@oracle("quicksort-drops-ties", fixtures=script_fixtures)
def test_quicksort_drops_ties(text):
    assert text == " ".join(text.split())
    return " ".join(sorted(text.split(), key=len))
