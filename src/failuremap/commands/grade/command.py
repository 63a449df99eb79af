"""One grading: reads the samples twice, first to learn which cases they name, then to run them."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from failuremap.archive.files import file_hash
from failuremap.archive.folders import Folder, find_folders
from failuremap.commands.grade.results import Result, Results
from failuremap.commands.grade.samples import SHAPE, Sample, read_samples
from failuremap.commands.grade.scores import Case, Score, Scoreboard
from failuremap.commands.grade.worker import Worker
from failuremap.model import long_integers
from failuremap.output import keys
from failuremap.output.spool import Spool
from failuremap.pipeline import Work, open_archive, open_work, problems_of
from failuremap.problems import Problem, ProblemError, misuse, refuse, reporting_os_errors
from failuremap.progress import Progress
from failuremap.records.gate import shorten

MOST_PROBLEMS = 50  # the results file has every one


class Grades(Struct, frozen=True, kw_only=True):
    """A grading that reached the end of its samples."""

    results: str  # the file's path
    overall: Score
    categories: dict[str, Score]
    not_graded: int  # lines
    resumed: int  # lines whose results an interrupted grading had left
    problems: tuple[Problem, ...]


@long_integers()
def grade(
    root: str | os.PathLike[str],
    samples: str | os.PathLike[str],
    *,
    k: Sequence[int] = (1, 10, 100),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_notes: Callable[[list[Problem]], None] | None = None,
) -> Grades:
    """Grade a file of samples against the archive at `root`, and write the results beside it.

    A line that cannot be graded is among the `problems`. ProblemError means there are no scores.
    `on_notes` takes the notes on missing guards, before any code runs, in place of `problems`.
    """
    archive, path = open_archive(root, repairs=False), os.fspath(samples)
    if any(each < 1 for each in k):
        raise misuse("pass@k needs a k of 1 or more", "Leave that one out.")
    if not os.path.isfile(path):  # nor a pipe: it is read more than once
        what = "this is not a plain file" if os.path.exists(path) else "there is no such file"
        raise misuse(what, "Name a JSON Lines file of samples.", path)
    beside = Path(path).absolute().parent
    private = [str(beside), os.path.realpath(path)]
    with (
        reporting_os_errors("grading"),
        open_work(
            archive, Worker, jobs, progress, scheduler=scheduler, private=private, revive=False
        ) as work,
        Spool(beside) as expectations,
    ):
        if on_notes:
            on_notes(work.notes)
        return Grading(path, work, expectations, [] if on_notes else work.notes).run(k)


class Grading:
    def __init__(
        self, path: str, work: Work[Worker], expectations: Spool, problems: list[Problem]
    ) -> None:
        self.path, self.work, self.expectations, self.problems = path, work, expectations, problems
        self.cases: dict[str, Case] = {}  # by id in capitals
        self.declined: dict[str, str] = {}  # by folder
        self.errors = 0

    def run(self, k: Sequence[int]) -> Grades:
        samples_hash, folders = file_hash(self.path), self.find_cases()
        lines, named = self.survey()
        fingerprints = self.prepare([each for each in folders if each.path in named], named)
        if not self.expectations.places:
            remedy = "Mend the lines above." if lines else SHAPE
            nothing = Problem(self.path, None, "there is no sample to grade", remedy)
            raise ProblemError(*self.problems, nothing)
        conditions = self.work.setup.run_key, keys.code_of(keys.PACKAGE / "commands/grade")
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
            for rows in self.grade(last_line, lines - resumed):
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

    def find_cases(self) -> list[Folder]:
        folders, problems = find_folders(self.work.setup.archive)
        outlines = self.work.read_ids(folders)
        # Any of these could make a good id seem unknown, or give it the wrong fixtures.
        if problems := problems + problems_of(outlines):
            raise ProblemError(*problems)
        for outline in outlines:
            self.cases |= {c.id.upper(): Case(c.id, outline.folder, "") for c in outline.claims}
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

    def prepare(self, folders: list[Folder], named: dict[str, int]) -> list[str]:
        """Runs each failure and attempt, to compare candidates with. Gives the fingerprints."""
        fingerprints, errors, categories = [], [], {}
        step = "Running failures and attempts"
        for some in self.work.map(step, Worker.prepare, folders, len(folders), 32):
            for each in some:
                fingerprints.append(each.fingerprint)
                errors += each.errors
                categories[each.folder] = each.category
                if each.declined:
                    self.declined[each.folder] = each.declined
                else:
                    self.expectations.put(each.folder, each.expectations)
        if errors:
            raise ProblemError(*errors)
        self.cases = {
            id: replace(case, category=categories[case.folder])
            for id, case in self.cases.items()
            if case.folder in categories
        }
        for reason, count in sorted(Counter(self.declined.values()).items()):
            line = min(named[folder] for folder, why in self.declined.items() if why == reason)
            others = f", nor are those of {count - 1:,} more like it" if count > 1 else ""
            message = f"this mechanism's samples are not graded{others}: {reason}"
            remedy = (
                "Leave them out. Only published cases in function or example form can be graded."
            )
            self.problems.append(Problem(self.path, line, message, remedy, "warning"))
        return fingerprints

    def grade(self, after: int, remaining: int) -> Iterator[list[tuple[Result, bytes]]]:
        """The rows of the samples past line `after`, in order, a batch at a time."""
        read = lru_cache(maxsize=32)(self.expectations.get)  # one object is pickled only once
        placed = map(self.place, read_samples(self.path, after))
        samples = ((sample, read(folder) if folder else b"") for sample, folder in placed)
        return self.work.map("Grading samples", Worker.grade, samples, remaining, 32)

    def count(self, board: Scoreboard, result: Result) -> None:
        if result.passed is not None:
            board.add(self.cases[result.task_id.strip().upper()], result)
        elif result.outcomes:  # it was run, so the fault is the machine's
            remedy = "Check for free memory and temporary space, then grade again."
            self.report(Problem(self.path, result.line, result.result, remedy))
