"""The gate: what a mechanism's runs must show before any of it is published."""

from collections.abc import Iterator

from failuremap.execution.harness.values import python_text, same_checks
from failuremap.model import FAILURE, REPAIR, TRAITS, Mechanism, Observation, Run, Runs, Variant
from failuremap.problems import Problem


def gate(mechanism: Mechanism, runs: Runs, expect_repair: bool) -> list[Problem]:
    """Every problem, each told once with all the variants that have it."""
    found: dict[Problem, list[str]] = {}
    for variant in mechanism.variants:
        for name in variant.sources:
            for problem in objections(mechanism, variant, name, runs):
                found.setdefault(problem, []).append(f"{variant.number} ({variant.id})")
    problems = [
        Problem(each.file, each.line, f"{each.message}, {naming(variants)}", each.remedy)
        for each, variants in found.items()
    ]
    if expect_repair and REPAIR not in mechanism.files:
        message = "there is no repair, so its pages will say that none has been verified"
        problems.append(Problem(mechanism.folder, None, message, "Add repair.py.", "warning"))
    return problems


def naming(variants: list[str]) -> str:
    more = f" and {len(variants) - 5} more" if len(variants) > 5 else ""
    return f"in variant{'s' * (len(variants) > 1)} {', '.join(variants[:5])}{more}"


def objections(mechanism: Mechanism, variant: Variant, name: str, runs: Runs) -> Iterator[Problem]:
    run, file = runs[variant.number, name], mechanism.files[name]
    if run.fault:
        yield Problem(file, run.fault.line, run.fault.message.rstrip("."), run.fault.remedy)
        return
    missed = misses(run)
    if name == REPAIR and missed:
        others = f" (and {len(missed) - 1} more)" if len(missed) > 1 else ""
        message = f"the repair fails {fixture(*missed[0])}{others}: {contrast(missed[0][1])}"
        yield Problem(file, None, message, "Mend the repair, or the fixture if that is wrong.")
    elif name != REPAIR and not missed:
        remedy = "Add a fixture that exposes its fault, or check that the fault is still there."
        yield Problem(file, None, f"the {name} passes every fixture", remedy)
    elif undeclared_timeout(mechanism, name, run):
        first = next(each for each in missed if each[1].outcome == "timeout")
        message = f"the {name} timed out after {mechanism.timeout:g} s on {fixture(*first)}"
        remedy = f'If the hang is the bug, add hangs = ["{name}"] to case.md; else raise timeout.'
        yield Problem(file, None, message, remedy)
    if TRAITS[mechanism.form].judges_itself and not same_fixtures(
        run, runs[variant.number, FAILURE]
    ):
        message = "the script reports other labels or expected values than failure.py"
        yield Problem(file, None, message, "Give every implementation the same fixtures.")


def misses(run: Run) -> list[tuple[int, Observation]]:
    """Each with its fixture's number."""
    return [(number, seen) for number, seen in enumerate(run.observations, 1) if not seen.passed]


def undeclared_timeout(mechanism: Mechanism, name: str, run: Run) -> bool:
    return run.timed_out and name not in mechanism.hangs


def same_fixtures(run: Run, other: Run) -> bool:
    if not run.observations or not other.observations:
        return True  # a fault is reported elsewhere, and a cached verdict has been checked
    return same_checks(run.observations, other.observations)


def fixture(number: int, seen: Observation) -> str:
    return f'fixture {number} "{shorten(seen.check)}"'


def contrast(seen: Observation) -> str:
    actual, expected = (shorten(python_text(value)) for value in (seen.actual, seen.expected))
    return f"got {shorten(seen.detail.rstrip('.')) or actual}, expected {expected}"


def shorten(text: str) -> str:
    return text if len(text) <= 120 else text[:117] + "..."
