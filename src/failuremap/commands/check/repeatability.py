"""Runs everything again under other hash seeds, and flags what comes out differently."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from failuremap.commands.check.forms import CHECKERS
from failuremap.execution.harness.values import equal, python_text
from failuremap.execution.job import job_for
from failuremap.execution.runner import Runner
from failuremap.model import Environment, Mechanism, Run, Runs
from failuremap.problems import Problem
from failuremap.records.gate import fixture, naming, shorten, undeclared_timeout

# Under one other seed a set of two keeps its order half the time, so code with sets gets more.
SEEDS, SEEDS_FOR_SETS = (1,), (1, 2, 3, 4, 5)
USES_HASHES = re.compile(r"\b(set|frozenset|hash)\(|[ (]\{[^:{}]+\}")
REMEDY = "Sort what comes out of a set, seed any randomness, and leave out hash() and the clock."


def unrepeated(
    mechanism: Mechanism,
    runs: Runs,
    environment: Environment | None,
    runner_for: Callable[[int], Runner],
) -> Iterator[Problem]:
    """One warning for each implementation that does not repeat."""
    for name, file in mechanism.files.items():
        found: dict[str, str] = {}
        for variant in mechanism.variants:
            first, source = runs[variant.number, name], variant.sources[name]
            if first.fault or undeclared_timeout(mechanism, name, first):
                continue  # an error already, and slow to see again
            job = job_for(mechanism, variant, name, environment)
            many = USES_HASHES.search(source) and not first.timed_out
            settled = CHECKERS[mechanism.form].settled
            for seed in SEEDS_FOR_SETS if many else SEEDS:
                if change := first_change(first, runner_for(seed).run(job), settled):
                    found[f"{variant.number} ({variant.id})"] = change
                    break
        if found:
            message = (
                f"the {name} does not repeat under another hash seed, {naming(list(found))}: "
                f"{next(iter(found.values()))}"
            )
            yield Problem(file, None, message, REMEDY, "warning")


def first_change(first: Run, second: Run, settled: Callable[[Any], Any]) -> str | None:
    if second.fault:
        return second.fault.message
    if len(first.observations) != len(second.observations):
        return f"it made {len(first.observations)} checks, then {len(second.observations)}"
    for number, pair in enumerate(zip(first.observations, second.observations, strict=True), 1):
        for field, verb in (
            ("actual", "gave"),
            ("expected", "expected"),
            ("outcome", "ended as"),
            ("check", "was labelled"),
        ):
            before, after = (getattr(seen, field) for seen in pair)
            if not equal(before, after) and not equal(settled(before), settled(after)):
                texts = (shorten(python_text(value)) for value in (before, after))
                return f"{fixture(number, pair[0])} {verb} {', then '.join(texts)}"
    return None
