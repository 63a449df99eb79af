"""What a worker does with a handful of mechanisms. It writes nothing."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from failuremap.archive.folders import Folder, Snapshot, take_snapshot
from failuremap.archive.mechanism import load_mechanism
from failuremap.archive.root import Archive
from failuremap.commands.check.candidate import Candidate, candidate_problems, with_candidate
from failuremap.commands.check.findings import CheckedCase, CheckedMechanism
from failuremap.commands.check.repeatability import unrepeated
from failuremap.commands.check.sameness import sameness
from failuremap.commands.check.selection import Claims, read_claims
from failuremap.commands.check.trials import MutantRunner, try_mutants
from failuremap.execution.policy import Policy
from failuremap.execution.runner import Runner
from failuremap.model import REPAIR, Mechanism, Runs
from failuremap.problems import Problem, ProblemError, stops
from failuremap.records.gate import gate
from failuremap.records.reuse import Schedule, complete
from failuremap.records.twins import Print, source_prints


class Request(Struct, frozen=True):
    """What every task of one check shares."""

    archive: Archive
    policy: Policy
    targets: frozenset[str]  # in upper case
    candidate: Candidate | None
    mutants: bool
    strict: bool


class Inspected(Struct, frozen=True):
    checked: CheckedMechanism
    published: list[Print] = []
    held: Print | None = None


class Inspector:
    """A worker's state."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.runners: dict[int, Runner] = {}
        self.mutant_runner = MutantRunner(request.policy)

    def runner_for(self, hash_seed: int) -> Runner:
        if hash_seed not in self.runners:
            self.runners[hash_seed] = Runner(replace(self.request.policy, hash_seed=hash_seed))
        return self.runners[hash_seed]

    def close(self) -> None:
        for runner in (*self.runners.values(), self.mutant_runner):
            runner.close()

    def find_claims(self, paths: Sequence[str]) -> Claims:
        found = {path: read_claims(self.request.archive, path) for path in paths}
        return {path: claims for path, claims in found.items() if claims}

    def inspect_all(self, task: tuple[int, Sequence[Folder]]) -> tuple[int, list[Inspected]]:
        return task[0], [self.inspect(folder) for folder in task[1]]

    def inspect(self, folder: Folder) -> Inspected:
        request = self.request
        snapshot = take_snapshot(request.archive, folder)
        loaded = load_mechanism(request.archive, snapshot, drafts=True)
        if not (mechanism := loaded.mechanism):
            return Inspected(
                CheckedMechanism(
                    name=folder.name,
                    folder=folder.path,
                    passed=False,
                    problems=tuple(loaded.problems),
                )
            )
        checked = self.verify(mechanism, snapshot, list(loaded.problems))
        # A draft is not published, so it cannot give a repair away.
        return (
            Inspected(checked) if mechanism.draft else Inspected(checked, *source_prints(mechanism))
        )

    def verify(
        self, mechanism: Mechanism, snapshot: Snapshot, problems: list[Problem]
    ) -> CheckedMechanism:
        request, tried = self.request, mechanism
        if request.candidate:
            try:
                tried = with_candidate(mechanism, request.candidate)
            except ProblemError as error:
                problems += error.problems
        schedule = Schedule(tried, "members")
        complete([schedule], self.runner_for(request.policy.hash_seed))
        runs = schedule.runs
        objections = gate(mechanism, runs)
        if request.archive.missing_repairs() and REPAIR not in mechanism.files:
            # The repair is out of reach, not absent: the archive has one note for them all.
            objections = [problem for problem in objections if problem.severity == "error"]
        problems += objections
        if tried is not mechanism:
            problems += candidate_problems(tried, runs)
        problems += unrepeated(tried, runs, self.runner_for)
        problems += sameness(mechanism, snapshot, runs)
        mutants, not_loaded = None, 0
        if request.mutants:
            try:
                mutants, not_loaded = try_mutants(mechanism, runs, self.mutant_runner)
            except ProblemError as error:
                problems += error.problems
        return CheckedMechanism(
            name=mechanism.name,
            folder=mechanism.folder,
            draft=mechanism.draft,
            passed=not stops(problems, request.strict),
            files=tried.files,
            cases=checked_cases(tried, runs, request.targets),
            mutants=mutants,
            mutants_not_loaded=not_loaded,
            problems=tuple(problems),
        )


def checked_cases(
    mechanism: Mechanism, runs: Runs, targets: frozenset[str]
) -> tuple[CheckedCase, ...]:
    return tuple(
        CheckedCase(
            variant.id,
            variant.number,
            variant.id.upper() in targets,
            {name: runs[variant.number, name].observations for name in variant.sources},
            tuple(fixture.get("tolerance", 0) for fixture in variant.fixtures),
        )
        for variant in mechanism.variants
    )
