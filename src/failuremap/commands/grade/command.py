"""One grading: reads the samples twice, first to learn which cases they name, then to run them."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from failuremap.archive.folders import Folder, find_folders
from failuremap.archive.root import Archive, open_archive
from failuremap.archive.uniqueness import clashes
from failuremap.commands.grade.results import Result, Results
from failuremap.commands.grade.samples import SHAPE, Sample, file_hash, read_samples
from failuremap.commands.grade.scores import Case, Score, Scoreboard
from failuremap.commands.grade.worker import Batch, Examiner
from failuremap.execution.cluster import Cluster, open_cluster
from failuremap.execution.policy import Policy, choose_policy
from failuremap.output import keys
from failuremap.output.spool import Spool
from failuremap.problems import Problem, ProblemError, UsageError, halted, refuse
from failuremap.progress import Progress
from failuremap.records.gate import shorten
from failuremap.workers import Pool, batches, job_count

MOST_PROBLEMS = 50  # the results file has every one


class Grades(Struct, frozen=True, kw_only=True):
    """A grading that reached the end of its samples."""

    results: str  # the file's path
    overall: Score
    categories: dict[str, Score]
    not_graded: int  # lines
    resumed: int  # lines whose results an interrupted grading had left
    problems: tuple[Problem, ...]


def grade(
    root: str | os.PathLike[str],
    samples: str | os.PathLike[str],
    *,
    k: Sequence[int] = (1, 10, 100),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    forewarn: Callable[[list[Problem]], None] | None = None,
) -> Grades:
    """Grade a file of samples against the archive at `root`, and write the results beside it.

    A line that cannot be graded is among the `problems`. ProblemError means there are no scores.
    `forewarn` takes the notes on missing guards, before any code runs, in place of `problems`.
    """
    archive, path = open_archive(root), os.fspath(samples)
    if any(each < 1 for each in k):
        raise UsageError(Problem("", None, "pass@k needs a k of 1 or more", "Leave that one out."))
    try:
        samples_hash = file_hash(path)
        beside = Path(path).absolute().parent
        private = [archive.root, str(beside), os.path.realpath(path), *archive.private_folders]
        policy, notes = choose_policy(archive.settings.run, private)
        if forewarn:
            forewarn(notes)
            notes = []
        with (
            open_cluster(scheduler, archive.settings.run, policy, private) as cluster,
            Pool(job_count(jobs), partial(Examiner, archive, policy, cluster)) as pool,
            Spool[str](beside) as exams,
        ):
            grading = Grading(path, pool, cluster, exams, progress or Progress(), notes)
            return grading.run(archive, policy, samples_hash, k)
    except OSError as error:
        remedy = "Free some space or mend the permissions, then grade again. It will resume."
        raise ProblemError(halted("grading", error, remedy)) from error


class Grading:
    def __init__(
        self,
        path: str,
        pool: Pool[Examiner],
        cluster: Cluster | None,
        exams: Spool[str],
        progress: Progress,
        problems: list[Problem],
    ) -> None:
        self.path, self.pool, self.cluster, self.exams = path, pool, cluster, exams
        self.progress, self.problems = progress, problems
        self.cases: dict[str, Case] = {}  # by id in capitals
        self.declined: dict[str, str] = {}  # by folder
        self.errors = 0

    def run(self, archive: Archive, policy: Policy, samples_hash: str, k: Sequence[int]) -> Grades:
        folders = self.find_cases(archive)
        lines, named = self.survey()
        fingerprints = self.set_exams([each for each in folders if each.path in named], named)
        if not self.exams.places:
            remedy = "Mend the lines above." if lines else SHAPE
            nothing = Problem(self.path, None, "there is no sample to grade", remedy)
            raise ProblemError(*self.problems, nothing)
        conditions = keys.run_key(policy), keys.code_of(keys.PACKAGE / "commands/grade")
        key = keys.key(samples_hash, fingerprints, conditions)
        with Results(self.path, key) as results:
            if results.drop_others():
                message = "the samples, the archive or the sandbox changed since the interruption"
                remedy = "None is needed: every sample was graded afresh."
                self.problems.append(Problem(self.path, None, message, remedy, "note"))
            board, resumed, last_line = Scoreboard(), 0, 0
            for result in results.kept():
                self.count(board, result)
                resumed, last_line = resumed + 1, result.line
            for rows in self.mark(last_line, lines - resumed):
                results.append(b"".join(row for _, row in rows))
                for result, _ in rows:
                    self.count(board, result)
            if file_hash(self.path) != samples_hash:
                results.discard()
                remedy = "Wait until it is complete, then grade again."
                raise refuse(self.path, None, "the file changed while it was graded", remedy)
            results.finish()
        ks = board.reachable(k)
        overall = board.score(board.counts, ks)
        return Grades(
            results=str(results.path),
            overall=overall,
            categories=board.by_category(ks),
            not_graded=lines - overall.samples,
            resumed=resumed,
            problems=tuple(self.problems),
        )

    def batch_size(self, items: int) -> int:
        if self.cluster:
            return self.cluster.batch_size(items, self.pool.jobs)
        return max(1, min(32, items // (self.pool.jobs * 16)))

    def find_cases(self, archive: Archive) -> list[Folder]:
        folders, problems = find_folders(archive)
        claimed = []
        self.progress.start("Reading mechanisms", len(folders))
        for found in self.pool.map(Examiner.read_claims, batches((f.path for f in folders), 500)):
            claimed += found
            self.progress.advance(len(found))
        claimed.sort(key=lambda each: each[0])
        for folder, claims, mistakes in claimed:
            problems += mistakes
            self.cases |= {claim.id.upper(): Case(claim.id, folder, "") for claim in claims}
        # Any of these could make a good id seem unknown, or give it the wrong fixtures.
        if problems := [*problems, *clashes((folder, claims) for folder, claims, _ in claimed)]:
            raise ProblemError(*problems)
        return folders

    def place(self, sample: Sample) -> tuple[Sample, str]:
        """The sample with its id as the archive writes it, and its folder; or with a problem."""
        if sample.problem:
            return sample, ""
        if not (case := self.cases.get(sample.task_id.upper())):
            message = f'no case has the id "{shorten(sample.task_id)}"'
            remedy = "Use the task_id of a row that this archive exports."
            return replace(sample, problem=Problem(self.path, sample.line, message, remedy)), ""
        if reason := self.declined.get(case.folder):
            return replace(sample, problem=Problem(self.path, sample.line, reason, "")), ""
        return replace(sample, task_id=case.id), case.folder

    def report(self, problem: Problem) -> None:
        self.errors += 1
        if self.errors <= MOST_PROBLEMS:
            self.problems.append(problem)
        elif self.errors == MOST_PROBLEMS + 1:
            message = "more lines cannot be graded, from this one on"
            remedy = 'Look in the results for those whose "passed" is null.'
            self.problems.append(Problem(self.path, problem.line, message, remedy))

    def survey(self) -> tuple[int, dict[str, int]]:
        """The number of samples, and the first line that names each mechanism's folder."""
        lines, named = 0, dict[str, int]()
        for sample, folder in map(self.place, read_samples(self.path)):
            lines += 1
            if sample.problem:
                self.report(sample.problem)
            else:
                named.setdefault(folder, sample.line)
        return lines, named

    def set_exams(self, folders: list[Folder], named: dict[str, int]) -> list[str]:
        """Runs each failure and attempt, to compare candidates with. Gives the fingerprints."""
        fingerprints, errors, categories = [], [], {}
        self.progress.start("Running failures and attempts", len(folders))
        some = batches(folders, self.batch_size(len(folders)))
        for papers in self.pool.map(Examiner.set_papers, some):
            for paper in papers:
                fingerprints.append(paper.fingerprint)
                errors += paper.errors
                categories[paper.folder] = paper.category
                if paper.declined:
                    self.declined[paper.folder] = paper.declined
                else:
                    self.exams.put(paper.folder, paper.exam)
            self.progress.advance(len(papers))
        if errors:
            raise ProblemError(*sorted(errors, key=lambda problem: problem.file))
        self.cases = {
            id: replace(case, category=categories[case.folder])
            for id, case in self.cases.items()
            if case.folder in categories
        }
        for reason, count in sorted(Counter(self.declined.values()).items()):
            line = min(named[folder] for folder, why in self.declined.items() if why == reason)
            others = f", nor are those of {count - 1:,} more like it" if count > 1 else ""
            message = f"this mechanism's samples are not graded{others}: {reason}"
            remedy = "Leave them out. Only published cases in function form can be graded."
            self.problems.append(Problem(self.path, line, message, remedy, "warning"))
        return sorted(fingerprints)

    def mark(self, after: int, remaining: int) -> Iterator[list[tuple[Result, bytes]]]:
        """The rows of the samples past line `after`, in order, a batch at a time."""
        placed = map(self.place, read_samples(self.path, after))
        tasks = self.with_exams(batches(placed, self.batch_size(remaining)))
        early, due = {}, 0
        self.progress.start("Grading samples", remaining)
        for number, rows in self.pool.map(Examiner.mark, tasks):
            early[number] = rows
            while due in early:
                yield early.pop(due)
                due += 1
            self.progress.advance(len(rows))

    def with_exams(self, groups: Iterable[list[tuple[Sample, str]]]) -> Iterator[Batch]:
        for number, samples in enumerate(groups):
            folders = {folder for _, folder in samples if folder}
            yield Batch(number, samples, {folder: self.exams.get(folder) for folder in folders})

    def count(self, board: Scoreboard, result: Result) -> None:
        if result.passed is not None:
            board.add(self.cases[result.task_id.strip().upper()], result)
        elif result.result.startswith("not graded: the harness"):
            remedy = "Check for free memory and temporary space, then grade again."
            self.report(Problem(self.path, result.line, result.result, remedy))
