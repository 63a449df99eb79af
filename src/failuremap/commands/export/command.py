"""One export. It needs no build, and writes no site."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from failuremap.archive.folders import find_folders
from failuremap.archive.root import CACHE_FOLDER, Archive
from failuremap.commands.export.worker import Worker
from failuremap.dataset.card import CARD, card
from failuremap.dataset.splits import SPLITS
from failuremap.lock import locked
from failuremap.model import Edition, Outline, id_order, long_integers
from failuremap.output.cache import Cache
from failuremap.output.destination import Destination, claim_destination
from failuremap.output.spool import Spool
from failuremap.pipeline import open_archive, open_work, problems_of
from failuremap.problems import Problem, ProblemError, reporting_os_errors, stops
from failuremap.progress import Progress


class Exported(Struct, frozen=True, kw_only=True):
    """An export that succeeded."""

    folder: str
    cases: dict[str, int]  # by split
    runs: int  # those that no build had kept
    problems: tuple[Problem, ...]  # warnings and notes


@long_integers()
def export(
    root: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    members: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Write the dataset of the archive at `root`, or raise ProblemError and change nothing."""
    archive, progress = open_archive(root), progress or Progress()
    edition: Edition = "members" if members else "public"
    with (
        reporting_os_errors("export"),
        claim_destination(folder, archive, edition, progress.waiting) as destination,
        Spool(destination.staging) as spool,
        kept_runs(Path(archive.root, CACHE_FOLDER, edition), progress) as runs_of,
        open_work(
            archive,
            Worker,
            jobs,
            progress,
            edition=edition,
            scheduler=scheduler,
            private=[str(destination.folder)],
        ) as work,
    ):
        folders, problems = find_folders(archive)
        orders = ((each, runs_of(each.path)) for each in folders)
        outlines, splits, runs = [], defaultdict(list), 0
        for made in work.map("Exporting mechanisms", Worker.export, orders, len(folders), 16):
            for outline, split, new_runs, rows in made:
                outlines.append(outline)
                splits[split].append(outline)
                spool.put(outline.folder, rows)
                runs += new_runs
        problems = work.notes + problems + problems_of(outlines)
        if stops(problems, strict):
            raise ProblemError(*problems)
        cases = write(destination, archive, splits, spool)
    return Exported(
        folder=str(destination.folder), cases=cases, runs=runs, problems=tuple(problems)
    )


@contextlib.contextmanager
def kept_runs(cache: Path, progress: Progress) -> Iterator[Callable[[str], bytes]]:
    """Reads what earlier builds kept of a mechanism's folder. An export adds nothing to it."""
    if not os.access(cache / "lock", os.W_OK):
        yield lambda _: b""
        return
    with (
        locked(cache / "lock", lambda: progress.waiting(str(cache))),
        contextlib.closing(Cache(cache)) as kept,
    ):
        yield lambda folder: kept.runs(folder, "")


def write(
    destination: Destination, archive: Archive, splits: dict[str, list[Outline]], spool: Spool
) -> dict[str, int]:
    """Gives the number of cases in each split."""
    files = {}
    for split in SPLITS:
        outlines = sorted(splits[split], key=lambda each: id_order(each.claims[0].id))
        destination.write(f"{split}.jsonl", (spool.get(each.folder) for each in outlines))
        files[split] = {f"{split}.jsonl": sum(len(each.claims) for each in outlines)}
    destination.write(CARD, [card(archive.settings, destination.edition, files)])
    destination.publish()
    return {split: sum(rows.values()) for split, rows in files.items()}
