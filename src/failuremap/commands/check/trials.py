"""Runs a repair's mutants, to see which variants catch each."""

import time

from msgspec.structs import replace

from failuremap.commands.check.findings import Mutant
from failuremap.commands.check.mutation import mutants_of, mutated
from failuremap.commands.check.subject import code_under_test
from failuremap.execution.runner import ImpatientRunner, Job, compiled, job_for
from failuremap.execution.script import START_SECONDS, run_script
from failuremap.model import REPAIR, Fault, Mechanism, Observation, Runs
from failuremap.problems import Problem, ProblemError, refuse

# Many mutants loop for ever. Each gets this much more than the repair took, not the full timeout.
SLOWDOWN, GRACE_SECONDS = 10, 0.1
TOO_SLOW = Observation("", None, None, False, "timeout")
BROKE = Observation("", None, None, False, "error")


class MutantRunner(ImpatientRunner):
    """A script that hangs or breaks is a miss here, where elsewhere it is a fault."""

    def observe(self, job: Job) -> tuple[list[Observation], str] | Fault:
        if job.entry:
            return super().observe(job)
        code, warmth = compiled(job.source, job.filename)
        # The limit comes from timing whole runs, so it has their start in it already.
        result = run_script(self.starter(warmth), code, job.timeout - START_SECONDS, self.limits)
        if isinstance(result, Fault):
            return [TOO_SLOW if result.kind == "hang" else BROKE], ""
        return result


def try_mutants(
    mechanism: Mechanism, runs: Runs, runner: MutantRunner
) -> tuple[tuple[Mutant, ...], int]:
    """Every mutant that loads, with the cases that catch it, and the number that do not load."""
    file = mechanism.files.get(REPAIR)
    if not file or not all(runs[each.number, REPAIR].passed for each in mechanism.variants):
        raise skipped(mechanism, "it has no passing repair here", "Mutants need one.")
    source = mechanism.variants[0].sources[REPAIR]
    mutants = mutants_of(source, code_under_test(mechanism))
    if not mutants:
        remedy = f"Mutants change comparisons, constants and operators in {mechanism.entry}()."
        raise skipped(mechanism, "its repair has nothing to change", remedy)
    jobs = {
        variant.id: with_short_limit(
            job_for(mechanism, variant, REPAIR, variant.sources[REPAIR]), runner
        )
        for variant in mechanism.variants
    }
    tried = [try_mutant(mutant, jobs, runner, file) for mutant in mutants]
    return tuple(mutant for mutant in tried if mutant), tried.count(None)


def skipped(mechanism: Mechanism, reason: str, remedy: str) -> ProblemError:
    message = f"no mutants were tried, since {reason}"
    return ProblemError(Problem(mechanism.folder, None, message, remedy, "note"))


def with_short_limit(job: Job, runner: MutantRunner) -> Job:
    full = replace(job, timeout=job.timeout + START_SECONDS * (job.entry is None))

    def seconds() -> float:
        started = time.perf_counter()
        runner.run(full)
        return time.perf_counter() - started

    taken = min(seconds(), seconds())  # the first may have had to start a fork server
    return replace(job, timeout=min(full.timeout, GRACE_SECONDS + SLOWDOWN * taken))


def try_mutant(
    mutant: Mutant, jobs: dict[str, Job], runner: MutantRunner, file: str
) -> Mutant | None:
    misses = {}
    for case_id, job in jobs.items():
        run = runner.run(replace(job, source=mutated(job.source, mutant)))
        if run.fault and run.fault.kind == "load":
            return None
        if run.fault:  # the machine's, which must not pass for a catch
            raise refuse(file, None, run.fault.message, run.fault.remedy)
        if not run.passed:
            misses[case_id] = all(
                seen.passed or seen.outcome == "timeout" for seen in run.observations
            )
    return replace(mutant, caught_by=tuple(misses), timed_out=bool(misses) and all(misses.values()))
