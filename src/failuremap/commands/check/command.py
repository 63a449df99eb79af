"""One check: chooses the mechanisms, has workers inspect them, and adds up what they find."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from failuremap.archive.folders import Folder, find_folders
from failuremap.archive.site import load_site
from failuremap.archive.uniqueness import clashes
from failuremap.commands.build.command import open_or_report, site_prints
from failuremap.commands.check.candidate import read_candidate
from failuremap.commands.check.findings import CheckedMechanism, CheckSummary
from failuremap.commands.check.selection import Claims, Selection
from failuremap.commands.check.worker import Inspected, Inspector, Request
from failuremap.execution.policy import choose_policy
from failuremap.problems import Problem, ProblemError, UsageError, halted, stops
from failuremap.progress import Progress
from failuremap.records.twins import Print, twins
from failuremap.settings import SETTINGS_FILE
from failuremap.workers import Pool, batches, job_count

Listener = Callable[[CheckedMechanism], object]


def check(
    root: str | os.PathLike[str] = ".",
    targets: Iterable[str | os.PathLike[str]] = (),
    *,
    candidate: str | os.PathLike[str] | None = None,
    mutants: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    on_mechanism: Listener | None = None,
) -> CheckSummary:
    """Verify the mechanisms that `targets` name by id, path or name, or all. Nothing is written.

    Problems in the archive come back in the summary; only a wrong call raises, with UsageError.
    `on_mechanism` is given each mechanism's findings, in order of path. They are not kept.
    """
    started, summary = time.perf_counter(), CheckSummary()
    given = [targets] if isinstance(targets, str | os.PathLike) else targets
    names = [os.fspath(target) for target in given]
    try:
        fix = None if candidate is None else read_candidate(candidate)
        archive = open_or_report(root, drafts=True)
        policy, notes = choose_policy(
            archive.settings.run, [archive.root, *archive.private_folders]
        )
        summary.problems += notes
        request = Request(archive, policy, frozenset(map(str.upper, names)), fix, mutants, strict)
        with Pool(job_count(jobs), partial(Inspector, request)) as pool:
            for checked in inspect_archive(
                request, names, pool, progress or Progress(), summary.problems
            ):
                summary.add(checked)
                if on_mechanism:
                    on_mechanism(checked)
    except UsageError:
        raise
    except ProblemError as error:
        summary.problems += error.problems
    except OSError as error:
        remedy = "Free some temporary space or mend the permissions, then check again."
        summary.problems.append(halted("check", error, remedy))
    summary.passed = not stops(summary.problems, strict)
    summary.seconds = time.perf_counter() - started
    return summary


def inspect_archive(
    request: Request,
    targets: Sequence[str],
    pool: Pool[Inspector],
    progress: Progress,
    problems: list[Problem],
) -> Iterator[CheckedMechanism]:
    """Each chosen mechanism's findings. What belongs to none of them is added to `problems`."""
    archive = request.archive
    folders, strays = find_folders(archive)
    claims: Claims = {}
    for found in pool.map(Inspector.find_claims, batches((each.path for each in folders), 1000)):
        claims |= found
    chosen, strays = Selection(archive, folders, claims, strays).choose(targets)
    if request.candidate and len(chosen) != 1 and (chosen or not strays):
        message = f"a candidate is tried on one mechanism, and this call covers {len(chosen)}"
        remedy = "Name it: failuremap check ID --with FILE."
        raise UsageError(Problem("", None, message, remedy))
    problems += [*strays, *clashes((each.path, claims.get(each.path, [])) for each in folders)]
    if archive.missing_repairs():
        folder = archive.settings.members.repairs_dir
        message = f"repairs_dir names {folder}, which is not here, so its repairs are skipped"
        remedy = "Check out the private repairs there to verify them too."
        problems.append(Problem(SETTINGS_FILE, None, message, remedy, "note"))
    published: list[Print] = []
    held: list[Print] = []
    if len(chosen) == len(folders):
        site, site_problems = load_site(archive, "public")
        problems += site_problems
        published += site_prints(site)
    progress.start("Checking mechanisms", len(chosen))
    for inspected in in_order(pool, chosen, 1 if request.mutants else 8, progress):
        published += inspected.published
        held += [inspected.held] if inspected.held else []
        yield inspected.checked
    problems += twins(published, held)


def in_order(
    pool: Pool[Inspector], folders: Sequence[Folder], most: int, progress: Progress
) -> Iterator[Inspected]:
    """Results wait here for those before them, so the report is the same with any --jobs."""
    size = max(1, min(most, len(folders) // (pool.jobs * 16)))
    early: dict[int, list[Inspected]] = {}
    turn = 0
    for number, results in pool.map(Inspector.inspect_all, enumerate(batches(folders, size))):
        progress.advance(len(results))
        early[number] = results
        while turn in early:
            yield from early.pop(turn)
            turn += 1
