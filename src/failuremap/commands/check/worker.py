"""What a worker does for `check`. It writes nothing."""

from msgspec import Struct
from msgspec.structs import replace

from failuremap import pipeline
from failuremap.archive.folders import Folder
from failuremap.commands.check.candidate import Candidate, candidate_problems, with_candidate
from failuremap.commands.check.findings import CANDIDATE, CheckedCase, CheckedMechanism
from failuremap.commands.check.repeatability import unrepeated
from failuremap.commands.check.sameness import sameness
from failuremap.commands.check.trials import try_mutants
from failuremap.execution.job import job_for
from failuremap.execution.runner import Runner
from failuremap.model import Mechanism, Outline, Runs
from failuremap.problems import ProblemError, stops


class Request(Struct, frozen=True):
    targets: frozenset[str]  # in upper case
    candidate: Candidate | None
    mutants: bool
    strict: bool


class Worker(pipeline.Worker):
    def __init__(self, request: Request, setup: pipeline.Setup) -> None:
        super().__init__(setup)
        self.request = request
        self.reseeded: dict[int, Runner] = {}

    def runner_for(self, hash_seed: int) -> Runner:
        if hash_seed not in self.reseeded:
            self.reseeded[hash_seed] = Runner(replace(self.setup.policy, hash_seed=hash_seed))
        return self.reseeded[hash_seed]

    def close(self) -> None:
        super().close()
        for runner in self.reseeded.values():
            runner.close()

    def check(self, folders: list[Folder]) -> list[tuple[CheckedMechanism, Outline]]:
        gated = self.load_run_gate((folder, b"") for folder in folders)
        return [(self.findings(each), each.outline) for each in gated]

    def findings(self, gated: pipeline.Gated) -> CheckedMechanism:
        request, folder = self.request, gated.snapshot.folder
        problems = list(gated.outline.problems)
        if not gated.schedule:
            return CheckedMechanism(
                name=folder.name, folder=folder.path, passed=False, problems=tuple(problems)
            )
        mechanism = tried = gated.schedule.mechanism
        runs, environment = gated.schedule.runs, gated.schedule.environment
        if request.candidate:
            try:
                tried = with_candidate(mechanism, request.candidate)
                jobs = {
                    (v.number, CANDIDATE): job_for(tried, v, CANDIDATE, environment)
                    for v in tried.variants
                }
                runs.update(zip(jobs, self.runner.run_all(list(jobs.values())), strict=True))
                problems += candidate_problems(tried, runs)
            except ProblemError as error:
                problems += error.problems
        problems += unrepeated(tried, runs, environment, self.runner_for)
        problems += sameness(mechanism, gated.snapshot, runs)
        mutants, not_loaded = None, 0
        if request.mutants:
            try:
                mutants, not_loaded = try_mutants(mechanism, runs, environment, self.local_runner)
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
