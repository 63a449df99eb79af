"""What a worker does for `grade`: finds what each mechanism expects, and judges samples."""

import pickle

from msgspec import Struct
from msgspec.structs import replace

from failuremap import pipeline
from failuremap.archive.folders import Folder
from failuremap.commands.grade.results import Result, encode_result
from failuremap.commands.grade.samples import Sample
from failuremap.commands.grade.verdicts import expectations_of, judge, not_graded
from failuremap.execution.environments import versions_of
from failuremap.model import REPAIR, TRAITS, Mechanism
from failuremap.output.keys import key
from failuremap.problems import Problem


class Prepared(Struct, frozen=True):
    """A mechanism that some sample names."""

    folder: str
    fingerprint: str
    errors: list[Problem]
    category: str = ""
    declined: str = ""  # why its samples are not graded
    expectations: bytes = b""  # pickled, since the command only stores them and hands them out


class Worker(pipeline.Worker):
    def to_run(self, mechanism: Mechanism) -> Mechanism | None:
        """Never the repair, so that grading works in a fork and sends none to a cluster."""
        variants = tuple(
            replace(each, sources={n: text for n, text in each.sources.items() if n != REPAIR})
            for each in mechanism.variants
        )
        return replace(mechanism, variants=variants) if TRAITS[mechanism.form].graded else None

    def prepare(self, folders: list[Folder]) -> list[Prepared]:
        return [prepared(each) for each in self.load_run_gate((each, b"") for each in folders)]

    def grade(self, samples: list[tuple[Sample, bytes]]) -> list[tuple[Result, bytes]]:
        """Takes each sample with its mechanism's expectations."""
        known = {data: pickle.loads(data) for data in {data for _, data in samples if data}}
        candidates = [(known[data], each.task_id, each.reply) for each, data in samples if data]
        verdicts = iter(judge(candidates, self.runner))
        return [
            encode_result(one, not_graded(one.problem.message) if one.problem else next(verdicts))
            for one, _ in samples
        ]


def prepared(gated: pipeline.Gated) -> Prepared:
    folder, fingerprint = gated.outline.folder, gated.snapshot.fingerprint()
    errors = [problem for problem in gated.outline.problems if problem.severity == "error"]
    if not gated.mechanism:
        return Prepared(folder, fingerprint, errors, declined="it is a draft")
    if not gated.schedule:
        reason = (
            f"{gated.mechanism.form} form judges itself, so a candidate could simply claim to pass"
        )
        return Prepared(folder, fingerprint, errors, declined=reason)
    mechanism = gated.schedule.mechanism
    environment = gated.schedule.environment
    data = pickle.dumps(expectations_of(mechanism, gated.schedule.runs, environment))
    return Prepared(
        folder,
        key(fingerprint, mechanism.timeout, versions_of(environment)),
        errors,
        mechanism.category,
        "",
        data,
    )
