"""Verifies all the cases at a path, spread over workers that each hold one case at a time."""

import os
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from failuremap.commands.verify.copies import Copy, find_copies
from failuremap.commands.verify.rerun import fresh_policy
from failuremap.commands.verify.worker import Examination
from failuremap.execution.policy import Policy
from failuremap.problems import Problem, stops
from failuremap.progress import Progress
from failuremap.workers import Pool, batches, job_count

BATCH, RUN_BATCH = 50, 4  # cases in a task
CHECKED = {"record": (), "zip": ("bundle",), "bundle": ("bundle",)}


class Verification(Struct, frozen=True, kw_only=True):
    """What `verify` found."""

    cases: int
    runs: int
    checked: tuple[str, ...]  # of "digests", "record", "bundle" and "page"
    failed: tuple[str, ...]  # the ids of the cases with an error
    problems: tuple[Problem, ...]
    digest: str | None  # where there is one case and it passed

    @property
    def ok(self) -> bool:
        return not self.failed


class Examiner(Struct, frozen=True):
    """A worker's state."""

    policy: Policy | None

    def close(self) -> None:
        """Each case ends its own processes."""


def examine(examiner: Examiner, copies: Sequence[Copy]) -> list[Examination]:
    return [Examination(copy, examiner.policy) for copy in copies]


def verify(
    path: str | os.PathLike[str],
    *,
    run: bool = False,
    require_sandbox: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Check a built site, a case's folder, a zip, an unzipped bundle or a case.json.

    What is wrong with a case is in the result. ProblemError means that nothing could be checked.
    """
    copies, progress = find_copies(path), progress or Progress()
    policy, notes = fresh_policy(os.fspath(path), require_sandbox) if run else (None, [])
    runs, digest = 0, ""
    found: dict[Copy, Examination] = {}
    progress.start("Verifying cases", len(copies))
    with Pool(job_count(jobs), partial(Examiner, policy)) as pool:
        for done in pool.map(examine, batches(copies, RUN_BATCH if run else BATCH)):
            runs += sum(each.runs for each in done)
            found |= {each.copy: each for each in done if each.problems}
            digest = done[0].digest
            progress.advance(len(done))
    troubled = [found[copy] for copy in copies if copy in found]
    failed = tuple(each.id for each in troubled if stops(each.problems))
    return Verification(
        cases=len(copies),
        runs=runs,
        checked=("digests", "record", *CHECKED.get(copies[0].kind, ("bundle", "page"))),
        failed=failed,
        problems=tuple(dict.fromkeys(notes + [p for each in troubled for p in each.problems])),
        digest=digest if len(copies) == 1 and not failed else None,
    )
