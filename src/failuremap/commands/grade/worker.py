"""What a worker does for `grade`: finds cases, sets exams, and judges a batch of samples."""

import pickle
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from failuremap.archive.files import decode, read_bytes
from failuremap.archive.folders import CASE, Folder, take_snapshot
from failuremap.archive.front_matter import read_variants, split_case
from failuremap.archive.mechanism import load_mechanism
from failuremap.archive.root import Archive
from failuremap.commands.grade.results import Result, encode_result
from failuremap.commands.grade.samples import Sample
from failuremap.commands.grade.verdicts import judge, make_exam, not_graded
from failuremap.execution.cluster import Cluster, ClusterRunner
from failuremap.execution.policy import Policy
from failuremap.execution.runner import ImpatientRunner, RunsJobs
from failuremap.model import REPAIR, Claim, Mechanism
from failuremap.output.keys import key
from failuremap.problems import Problem, ProblemError
from failuremap.records.gate import gate
from failuremap.records.reuse import Schedule, complete


class Paper(Struct, frozen=True):
    """A mechanism that some sample names."""

    folder: str
    fingerprint: str
    errors: list[Problem]
    category: str = ""
    declined: str = ""  # why its samples are not graded
    exam: bytes = b""  # pickled, since the parent only stores it and hands it out


class Batch(Struct, frozen=True):
    number: int
    samples: list[tuple[Sample, str]]  # each with its mechanism's folder, if it can be graded
    exams: dict[str, bytes]  # by folder


class Examiner:
    """A worker's state."""

    def __init__(self, archive: Archive, policy: Policy, cluster: Cluster | None) -> None:
        self.archive = archive
        self.runner: RunsJobs = (
            ClusterRunner(cluster, impatient=True) if cluster else ImpatientRunner(policy)
        )

    def close(self) -> None:
        self.runner.close()

    def read_claims(self, folders: Sequence[str]) -> list[tuple[str, list[Claim], list[Problem]]]:
        """Reads no more than the ids, since samples may name a few cases of a large archive."""
        found: list[tuple[str, list[Claim], list[Problem]]] = []
        for folder in folders:
            file = f"{folder}/{CASE}"
            try:
                table = split_case(decode(read_bytes(f"{self.archive.root}/{file}"), file), file)[0]
                found.append((folder, list(read_variants(table).values()), []))
            except ProblemError as error:
                found.append((folder, [], list(error.problems)))
        return found

    def set_papers(self, folders: Sequence[Folder]) -> list[Paper]:
        papers, schedules = [], {}
        for folder in folders:
            snapshot = take_snapshot(self.archive, folder)
            loaded = load_mechanism(self.archive, snapshot)
            paper = Paper(folder.path, snapshot.fingerprint(), errors_in(loaded.problems))
            if not loaded.mechanism:
                papers.append(replace(paper, declined="it is a draft"))
            elif loaded.mechanism.form == "script":
                reason = "a script judges itself, so a candidate could simply claim to pass"
                papers.append(replace(paper, declined=reason))
            else:
                schedules[folder.path] = paper, Schedule(without_repair(loaded.mechanism), "public")
        complete([schedule for _, schedule in schedules.values()], self.runner)
        for paper, schedule in schedules.values():
            mechanism = schedule.mechanism
            exam = make_exam(mechanism, schedule.runs)
            papers.append(
                Paper(
                    paper.folder,
                    key(paper.fingerprint, mechanism.timeout),
                    errors_in(gate(mechanism, schedule.runs)),
                    mechanism.category,
                    exam=pickle.dumps(exam),
                )
            )
        return papers

    def mark(self, batch: Batch) -> tuple[int, list[tuple[Result, bytes]]]:
        exams = {folder: pickle.loads(exam) for folder, exam in batch.exams.items()}
        candidates = [
            (exams[folder], sample.task_id, sample.reply)
            for sample, folder in batch.samples
            if not sample.problem
        ]
        verdicts = iter(judge(candidates, self.runner))
        return batch.number, [
            encode_result(
                each, not_graded(each.problem.message) if each.problem else next(verdicts)
            )
            for each, _ in batch.samples
        ]


def errors_in(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def without_repair(mechanism: Mechanism) -> Mechanism:
    """Grading needs none, so it works in a fork that lacks them and sends none to a cluster."""
    variants = tuple(
        replace(each, sources={name: text for name, text in each.sources.items() if name != REPAIR})
        for each in mechanism.variants
    )
    return replace(mechanism, variants=variants)
