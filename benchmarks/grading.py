"""Times a warm Grader's reply beside a one-sample `grade` command, for docs/research.md.

python benchmarks/grading.py [--starter]
"""

import argparse
import compileall
import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from functools import partial
from pathlib import Path

import failuremap
from failuremap.records.mutation import all_but_main, mutants_of, mutated

VARIANTS, FIXTURES = range(1, 6), 8
ROUNDS, REPLIES = 7, 15  # a round is one command, then this many replies each way
STARTER_ROUNDS = 3
TARGET = 0.05
PROSE = (
    "# Sums lose an item\n\nOne is left out.\n\n## Root cause\n\nA slice.\n\n## Contract\n\nAdd.\n"
)
REPLY = "<think>The slice drops one.</think>\nHere:\n```python\n{}```\n"
# What stands in the fault's place, and how many are drawn. A wrong reply never reaches a draw.
TRIALS = (("right", "", 0), ("wrong", "[2:]", 0), ("right", "", 1000))
LISTS = "from hypothesis import strategies as st\nlists = st.lists(st.integers(-99, 99))\n"
# By form: the source, with a place for the fault, and the contract.
FORMS = {
    "function": ("def solve(items):\n    return sum(items{})\n", "st.tuples(lists)"),
    "examples": (
        "class Bag:\n    def __init__(self, items):\n        self.items = items\n\n"
        "    def total(self):\n        return sum(self.items{})\n",
        'lists.map(lambda items: [f"bag = Bag({items})", "bag.total()"])',
    ),
}


def write_archive(root, form):
    source, inputs = FORMS[form]
    chance = random.Random(0)
    lists = {n: [chance.sample(range(1, 99), 5) for _ in range(FIXTURES)] for n in VARIANTS}
    ids = "".join(f'{n} = "FA-{n}"\n' for n in VARIANTS)
    files = {
        "case.md": f'+++\ncategory = "Sums"\n[variants]\n{ids}+++\n\n{PROSE}',
        "failure.py": source.format("[1:]"),
        "attempt.py": source.format("[:-1]"),
        "repair.py": source.format(""),
        "contract.py": f"{LISTS}inputs = {inputs}\n",
    }
    if form == "function":
        fixtures = {
            n: [{"label": str(each), "input": each, "expected": sum(each)} for each in some]
            for n, some in lists.items()
        }
        files["fixtures.json"] = json.dumps(fixtures)
    else:
        example = "Adds {0}\n>>> bag = Bag({0})\n>>> bag.total()\n{1}\n\n".format
        files["examples.txt"] = "".join(
            f"# Variant {n}\n\n" + "".join(example(each, sum(each)) for each in some)
            for n, some in lists.items()
        )
    (root / "cases/sums").mkdir(parents=True)
    for name, text in files.items():
        (root / "cases/sums" / name).write_text(text, encoding="utf-8")


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def measure(root, reply, right, draw, case_id="FA-1", rounds=ROUNDS):
    """Seconds for the first reply, then medians: the command, a reply, one with `all_variants`."""
    (root / "one.jsonl").write_text(json.dumps({"task_id": case_id, "solution": reply}))
    words = [sys.executable, "-m", "failuremap", "grade", "one.jsonl", "--draw", str(draw)]

    def command():
        subprocess.run(words, cwd=root, check=True, capture_output=True)

    def ask(**options):
        verdict = grader.grade(case_id, reply, **options)
        assert verdict.passed is right, verdict
        assert (verdict.drawn.count if verdict.drawn else 0) == draw, verdict

    commands, replies, whole = [], [], []
    with failuremap.Grader(root, draw=draw) as grader:
        first = seconds(ask)  # which also leaves the draw in the cache, for the command
        for _ in range(rounds):
            commands.append(seconds(command))
            replies += [seconds(ask) for _ in range(REPLIES)]
            whole += [seconds(partial(ask, all_variants=True)) for _ in range(REPLIES)]
    return first, *map(statistics.median, (commands, replies, whole))


def nearly_right(root, case_id, repair):
    """The repair's first mutant that passes this case and misses another variant, if any does."""
    with failuremap.Grader(root, draw=0) as grader:
        for mutant in mutants_of(repair, all_but_main(repair)):
            verdict = grader.grade(case_id, source := mutated(repair, mutant))
            if not verdict.passed and set(verdict.outcomes[case_id]) == {"passed"}:
                return source
    return None


def on_starter(root):
    """Each graded mechanism's repair, failure and a mutant, as replies to its first case."""
    shutil.copytree(Path(__file__).parents[1] / "cases", root / "cases")
    ratios = defaultdict(list)
    for form, fixtures in (("function", "fixtures.json"), ("examples", "examples.txt")):
        for folder in sorted(path.parent for path in root.glob(f"cases/*/*/{fixtures}")):
            front = tomllib.loads((folder / "case.md").read_text("utf-8").split("+++")[1])
            case_id = front["variants"]["1"]
            repair = (folder / "repair.py").read_text("utf-8")
            sources = {
                "right": repair,
                "wrong": (folder / "failure.py").read_text("utf-8"),
                "nearly right": nearly_right(root, case_id, repair),
            }
            for kind in filter(sources.get, sources):
                terms = REPLY.format(sources[kind]), kind == "right", 0, case_id, STARTER_ROUNDS
                _, command, warm, whole = measure(root, *terms)
                ratios[form, kind].append((warm / command, whole / command))
                figures = f"{warm / command:.3f}, {whole / command:.3f} of {command:.2f} s"
                print(f"{folder.name}, {form}, {kind}: {figures}", file=sys.stderr)
    print(f"| Form | Reply | Median ratio | Highest | Over {TARGET} | The same, `all_variants` |")
    print("|---|---|---|---|---|---|")
    for (form, kind), pairs in ratios.items():
        warm, whole = map(summary, zip(*pairs, strict=True))
        print(f"| {form} | {kind} | {' | '.join(warm)} | {', '.join(whole)} |")


def summary(ratios):
    over = f"{sum(each > TARGET for each in ratios)} of {len(ratios)}"
    return f"{statistics.median(ratios):.3f}", f"{max(ratios):.3f}", over


def on_small_mechanism():
    times = "First reply, s | Command, ms | Warm reply, ms"
    print(f"| Form | Reply | Drawn | {times} | Ratio | With `all_variants` |")
    print("|---|---|---|---|---|---|---|---|")
    for form, (source, _) in FORMS.items():
        with tempfile.TemporaryDirectory() as folder:
            write_archive(Path(folder), form)
            for kind, fault, draw in TRIALS:
                reply = REPLY.format(source.format(fault))
                first, command, warm, whole = measure(Path(folder), reply, kind == "right", draw)
                figures = f"{first:.1f} | {command * 1000:,.0f} | {warm * 1000:,.1f}"
                trial = f"{form} | {kind} | {draw:,}"
                ratios = f"{warm / command:.3f} | {whole / command:.3f}"
                print(f"| {trial} | {figures} | {ratios} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--starter", action="store_true", help="time the starter archive instead")
    options = parser.parse_args()
    compileall.compile_dir(Path(failuremap.__file__).parent, quiet=1)
    load = os.getloadavg()[0]
    if options.starter:
        with tempfile.TemporaryDirectory() as folder:
            on_starter(Path(folder))
    else:
        on_small_mechanism()
    machine = f"Python {platform.python_version()}, {os.cpu_count()} cores"
    print(f"\n{machine}; load average {load:.1f} before and {os.getloadavg()[0]:.1f} after.")


if __name__ == "__main__":
    main()
