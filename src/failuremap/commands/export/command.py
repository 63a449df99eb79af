"""One export: load, run, verify, and write the rows. It needs no build and writes no site."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from failuremap.archive.folders import Folder, find_folders, take_snapshot
from failuremap.archive.mechanism import load_mechanism
from failuremap.archive.root import CACHE_FOLDER, Archive, open_archive
from failuremap.archive.uniqueness import clashes
from failuremap.dataset.card import CARD, card
from failuremap.dataset.rows import encode_row
from failuremap.dataset.splits import SPLITS, split_of
from failuremap.execution.policy import Policy, choose_policy
from failuremap.execution.runner import Runner
from failuremap.model import Claim, Edition, id_order
from failuremap.output import keys
from failuremap.output.cache import Cache
from failuremap.output.destination import Destination, claim_destination
from failuremap.output.lock import locked
from failuremap.output.spool import Spool
from failuremap.problems import Problem, ProblemError, halted, stops
from failuremap.progress import Progress
from failuremap.records.editions import make_records
from failuremap.records.gate import gate
from failuremap.records.reuse import Schedule, complete
from failuremap.records.twins import Print, source_prints, twins
from failuremap.workers import Pool, batches, job_count


class Exported(Struct, frozen=True, kw_only=True):
    """An export that succeeded."""

    folder: str
    cases: dict[str, int]  # by split
    runs: int  # those that no build had kept
    problems: tuple[Problem, ...]  # warnings and notes


class Entry(Struct, kw_only=True):
    """What an export remembers of a mechanism, while its rows wait on disk."""

    folder: str
    claims: list[Claim]
    problems: list[Problem]
    split: str = ""  # empty for a draft, and after an error
    runs: int = 0
    published: list[Print] = []
    held: Print | None = None


class Exporter:
    """A worker's state."""

    def __init__(self, archive: Archive, edition: Edition, policy: Policy, run_key: str) -> None:
        self.archive, self.edition, self.run_key = archive, edition, run_key
        self.runner = Runner(policy)

    def close(self) -> None:
        self.runner.close()

    def make_all(self, orders: Sequence[tuple[Folder, bytes]]) -> list[tuple[Entry, bytes]]:
        return [self.make(*order) for order in orders]

    def make(self, folder: Folder, kept_runs: bytes) -> tuple[Entry, bytes]:
        loaded = load_mechanism(self.archive, take_snapshot(self.archive, folder))
        entry = Entry(folder=folder.path, claims=loaded.claims, problems=loaded.problems)
        if not (mechanism := loaded.mechanism):
            return entry, b""
        schedule = Schedule(mechanism, self.edition, self.run_key, kept_runs)
        complete([schedule], self.runner)
        entry.runs = len(schedule.jobs)
        entry.problems += gate(mechanism, schedule.runs)
        if stops(entry.problems):
            return entry, b""
        entry.split = split_of(mechanism.evaluation_group)
        entry.published, entry.held = source_prints(mechanism)
        limits = self.runner.policy.limits
        records = make_records(mechanism, schedule.runs, self.edition, limits, None)
        return entry, b"".join(map(encode_row, records))


def export(
    root: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    members: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Write the dataset of the archive at `root`, or raise ProblemError and change nothing."""
    archive, progress = open_archive(root), progress or Progress()
    edition: Edition = "members" if members else "public"
    if missing := archive.missing_repairs():
        raise ProblemError(missing)
    try:
        with (
            claim_destination(folder, archive, edition, progress.waiting) as destination,
            Spool[str](destination.staging) as spool,
        ):
            private = [archive.root, str(destination.folder), *archive.private_folders]
            policy, problems = choose_policy(archive.settings.run, private)
            folders, misplaced = find_folders(archive)
            make_state = partial(Exporter, archive, edition, policy, keys.run_key(policy))
            entries = []
            with (
                kept_runs(Path(archive.root, CACHE_FOLDER, edition), progress) as runs_of,
                Pool(job_count(jobs), make_state) as pool,
            ):
                orders = ((each, runs_of(each.path)) for each in folders)
                size = max(1, min(16, len(folders) // (pool.jobs * 16)))
                progress.start("Exporting mechanisms", len(folders))
                for made in pool.map(Exporter.make_all, batches(orders, size)):
                    for entry, rows in made:
                        entries.append(entry)
                        spool.put(entry.folder, rows)
                    progress.advance(len(made))
            problems += misplaced + problems_of(entries, edition)
            if stops(problems):
                raise ProblemError(*problems)
            cases = write(destination, archive, entries, spool)
    except OSError as error:
        remedy = "Free some space or mend the permissions, then export again."
        raise ProblemError(halted("export", error, remedy)) from error
    runs = sum(entry.runs for entry in entries)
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


def problems_of(entries: list[Entry], edition: Edition) -> list[Problem]:
    entries = sorted(entries, key=lambda entry: entry.folder)
    problems = [problem for entry in entries for problem in entry.problems]
    problems += clashes((entry.folder, entry.claims) for entry in entries)
    if edition == "public":
        published = (each for entry in entries for each in entry.published)
        problems += twins(published, (entry.held for entry in entries if entry.held))
    return problems


def write(
    destination: Destination, archive: Archive, entries: list[Entry], spool: Spool[str]
) -> dict[str, int]:
    """The number of cases in each split."""
    files = {}
    for split in SPLITS:
        members = [entry for entry in entries if entry.split == split]
        members.sort(key=lambda entry: id_order(entry.claims[0].id))
        destination.write(f"{split}.jsonl", (spool.get(entry.folder) for entry in members))
        files[split] = {f"{split}.jsonl": sum(len(entry.claims) for entry in members)}
    destination.write(CARD, [card(archive.settings, destination.edition, files)])
    destination.publish()
    return {split: sum(rows.values()) for split, rows in files.items()}
