"""One build: finds what has changed, has the pipeline redo it, and publishes all or nothing."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from failuremap.archive.files import decode, read_bytes
from failuremap.archive.folders import Folder, find_folders, take_snapshot
from failuremap.archive.mechanism import load_mechanism
from failuremap.archive.root import CACHE_FOLDER, Archive, find_root, open_archive
from failuremap.archive.site import load_site
from failuremap.archive.uniqueness import clashes
from failuremap.commands.build import worker as pipeline
from failuremap.commands.build.planning import Plan, path_clashes
from failuremap.execution.cluster import Cluster, open_cluster
from failuremap.execution.policy import choose_policy
from failuremap.model import Edition, Listing, Site, id_order
from failuremap.output import keys
from failuremap.output.cache import Cache, MechanismReceipt
from failuremap.output.claim import claim_output
from failuremap.output.hosts import host_problems
from failuremap.output.ownership import MARKER, marker_text
from failuremap.output.publishing import Survey, publish, survey
from failuremap.output.staging import Stamps
from failuremap.problems import Problem, ProblemError, halted, stops, suggest
from failuremap.progress import STAGES, Progress, Summary, Tally
from failuremap.records.editions import fixed_time
from failuremap.records.twins import Print, text_print, twins
from failuremap.settings import SETTINGS_FILE, Settings
from failuremap.workers import Pool, batches, job_count

FILES_PER_CASE = 3
# Mechanisms to a task in `find_stale`. A worker is worth starting for each such task.
READ_AT_ONCE = 500


def build(
    root: str | os.PathLike[str] = ".",
    *,
    output: str | os.PathLike[str] | None = None,
    members: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    drafts: bool = False,
    cache: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Build the archive at `root`, or raise ProblemError with every problem and change nothing.

    `output` defaults to public/ or members/ in the archive, and `cache` to .failuremap/.
    """
    started, progress = time.perf_counter(), progress or Progress()
    edition: Edition = "members" if members else "public"
    archive, at = open_or_report(root, drafts), fixed_time()
    if missing := archive.missing_repairs():
        raise ProblemError(missing)
    cache_folder = Path(cache or Path(archive.root, CACHE_FOLDER), edition)
    try:
        with claim_output(archive, edition, output, cache_folder, progress.waiting) as staging:
            site, problems = load_site(archive, edition)
            private = [archive.root, staging.output, str(cache_folder), *archive.private_folders]
            policy, notes = choose_policy(archive.settings.run, private)
            run_key = keys.run_key(policy)
            page_keys = keys.page_key(site, run_key, at, drafts), keys.theme_key(site)
            setup = pipeline.Setup(archive, site, policy, staging, run_key, *page_keys, at, drafts)
            with (
                open_cluster(scheduler, archive.settings.run, policy, private) as cluster,
                contextlib.closing(Cache(cache_folder)) as kept,
                Pool(job_count(jobs), partial(pipeline.Workshop, setup, cluster)) as pool,
            ):
                work = Build(setup, kept, pool, cluster, progress, strict, notes + problems)
                return work.run(started)
    except OSError as error:
        remedy = "Free some space or mend the permissions, then build again."
        raise ProblemError(halted("build", error, remedy)) from error


def open_or_report(root: str | os.PathLike[str], drafts: bool) -> Archive:
    """Without usable settings nothing may run, but the report can still hold the cases' errors."""
    folder = find_root(root)
    try:
        return open_archive(folder)
    except ProblemError as error:
        archive = Archive(folder, Settings())
        folders, problems = find_folders(archive)
        claimed = []
        for each in folders:
            loaded = load_mechanism(archive, take_snapshot(archive, each), drafts)
            problems += loaded.problems
            claimed.append((each.path, loaded.claims))
        raise ProblemError(*error.problems, *problems, *clashes(claimed)) from None


class Build:
    def __init__(
        self,
        setup: pipeline.Setup,
        cache: Cache,
        pool: Pool[pipeline.Workshop],
        cluster: Cluster | None,
        progress: Progress,
        strict: bool,
        problems: list[Problem],
    ) -> None:
        self.setup, self.cache, self.pool, self.progress = setup, cache, pool, progress
        self.cluster, self.strict, self.problems = cluster, strict, problems
        self.tally = Tally()
        self.receipts: dict[str, MechanismReceipt] = {}
        self.case_paths: set[str] = set()  # of the mechanisms that were built anew

    def run(self, started: float) -> Summary:
        setup, settings = self.setup, self.setup.site.settings
        with self.tally.timing("load"):
            last = self.cache.receipts(MechanismReceipt)
            self.pool.start(len(last) // READ_AT_ONCE)  # they load while the folders are found
            folders, problems = find_folders(setup.archive)
            self.problems += problems
        stale = self.find_stale(folders, last)
        self.receipts = {each.path: last[each.path] for each in folders if each.path not in stale}
        untouched = {pipeline.case_folder(id) for each in self.listings() for id in each.ids}
        self.build_mechanisms([each for each in folders if each.path in stale], stale)
        self.cache.keep_only(MechanismReceipt, self.receipts)
        self.verify_together()
        self.restyle_mechanisms()

        listings = sorted(self.listings(), key=lambda listing: id_order(listing.ids[0]))
        cases = sum(len(listing.ids) for listing in listings)
        with self.tally.timing("write"):
            before = survey(setup.staging, untouched)
        stamps = self.build_parts(listings, before)
        sizes = [size for size, _ in stamps.values()]
        size = sum(sizes) + sum(each.size for each in self.receipts.values())
        largest = max(sizes + [each.largest for each in self.receipts.values()])
        files = len(stamps) + FILES_PER_CASE * cases
        self.problems += unknown_featured(settings, listings)
        self.problems += host_problems(settings.host, files, size, largest, cases)
        self.stop_on_problems()

        with self.tally.timing("write"):
            self.case_paths.update(stamps)
            removed = publish(setup.staging, before, self.case_paths, settings.keep)
        return Summary(
            output=setup.staging.output,
            mechanisms=len(listings),
            cases=cases,
            cases_run=self.tally.cases_run,
            cases_reused=cases - self.tally.cases_run,
            runs=self.tally.runs,
            files=files,
            files_written=self.tally.files_written,
            files_removed=removed,
            size=size,
            seconds=time.perf_counter() - started,
            stage_seconds={stage: self.tally.seconds.get(stage, 0.0) for stage in STAGES},
            problems=tuple(dict.fromkeys(self.problems)),
        )

    def listings(self) -> Iterator[Listing]:
        return (each.listing for each in self.receipts.values() if each.listing)

    def stop_on_problems(self) -> None:
        if stops(self.problems, self.strict):
            raise ProblemError(*dict.fromkeys(self.problems))

    def find_stale(
        self, folders: list[Folder], last: dict[str, MechanismReceipt]
    ) -> dict[str, str]:
        """The code hash of each mechanism whose sources or published files are not as last time."""
        if not last and not self.cache.has_runs():  # nothing to compare with, or to look up
            return {each.path: "" for each in folders}
        # Through a link, files would seem to be in place until the link was pruned.
        linked = os.path.islink(f"{self.setup.staging.output}/cases")

        def expected(folder: Folder) -> tuple[Folder, str, str, list[str]]:
            if linked or not (receipt := last.get(folder.path)):
                return folder, "", "", []
            return (
                folder,
                receipt.key,
                receipt.seal,
                list(receipt.listing.ids if receipt.listing else ()),
            )

        stale: dict[str, str] = {}
        self.progress.start("Reading mechanisms", len(folders))
        for found, count, tally in self.pool.map(
            pipeline.find_stale, batches(map(expected, folders), READ_AT_ONCE)
        ):
            stale |= found
            self.tally.add(tally)
            self.progress.advance(count)
        return stale

    def build_mechanisms(self, folders: list[Folder], codes: dict[str, str]) -> None:
        failing = stops(self.problems)
        orders = (
            pipeline.Order(each, self.cache.runs(each.path, codes[each.path]), not failing)
            for each in folders
        )
        size = max(1, min(8, len(folders) // (self.pool.jobs * 16)))
        if self.cluster:
            size = self.cluster.batch_size(len(folders), self.pool.jobs)
        self.progress.start("Building mechanisms", len(folders))
        for results, tally in self.pool.map(pipeline.build_mechanisms, batches(orders, size)):
            for built in results:
                self.receipts[built.folder] = built.receipt
                self.case_paths.update(built.paths)
                self.cache.keep_receipt(built.folder, built.receipt)
                if built.runs:
                    self.cache.keep_runs(built.folder, built.code, built.runs)
                failing = failing or stops(built.receipt.problems)
            self.tally.add(tally)
            self.progress.advance(len(results))

    def restyle_mechanisms(self) -> None:
        theme = self.setup.theme_key
        dated = [
            (path, each)
            for path, each in self.receipts.items()
            if each.listing and each.theme != theme
        ]
        self.progress.start("Applying the theme", len(dated))
        for restyled, problems, tally in self.pool.map(
            pipeline.restyle_mechanisms, batches(dated, 16)
        ):
            for path, receipt in restyled.items():
                self.cache.keep_receipt(path, receipt)
            self.receipts |= restyled
            self.problems += problems
            self.tally.add(tally)
            self.progress.advance(len(restyled))
            if problems:  # every other page would only say the same
                self.stop_on_problems()

    def verify_together(self) -> None:
        """Gather every mechanism's problems, in order of path, and those between mechanisms."""
        with self.tally.timing("verify"):
            receipts = sorted(self.receipts.items())
            self.problems += [problem for _, each in receipts for problem in each.problems]
            self.problems += clashes((path, each.claims) for path, each in receipts)
            if self.setup.site.edition == "public":
                published = [one for _, each in receipts for one in each.published_prints]
                held = [each.held_print for _, each in receipts if each.held_print]
                self.problems += twins([*published, *site_prints(self.setup.site)], held)
        self.stop_on_problems()

    def build_parts(self, listings: list[Listing], before: Survey) -> Stamps:
        """Everything outside the cases' folders."""
        setup = self.setup
        with self.tally.timing("render"):
            plan = Plan(setup, self.cache, listings, before.files)
        tasks = [[each] for each in plan.stale if each[0].heavy]
        tasks += batches((each for each in plan.stale if not each[0].heavy), 100)
        self.progress.start("Building lists and search", len(plan.stale))
        small = len(listings) < 200  # done before a new worker could have started
        for built, problems, tally in self.pool.map(pipeline.build_parts, tasks, small):
            plan.add(built)
            self.problems += problems
            self.tally.add(tally)
            self.progress.advance(len(built))
        plan.finish()
        stamps, written = setup.staging.stage([(MARKER, marker_text(setup.site.edition))])
        self.tally.files_written += written
        self.problems += path_clashes(plan.receipts, listings)
        for receipt in plan.receipts.values():
            stamps |= receipt.stamps
        return stamps


def unknown_featured(settings: Settings, listings: list[Listing]) -> Iterator[Problem]:
    names = [listing.name for listing in listings]
    for name in settings.featured:
        if name not in names:
            message = f'featured names "{name}", which is no published mechanism'
            yield Problem(SETTINGS_FILE, None, message, suggest(name, names), "note")


def site_prints(site: Site) -> Iterator[Print]:
    for page in site.pages:
        yield text_print(f"site_src/{page.path}", page.text)
    for folder, assets in (("site_src", site.assets), ("templates", site.theme)):
        for asset in assets:
            with contextlib.suppress(ProblemError):  # not text
                yield text_print(f"{folder}/{asset.path}", decode(read_bytes(asset.origin), ""))
