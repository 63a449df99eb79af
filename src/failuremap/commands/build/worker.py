"""Load, run, verify, render, write: the one place that joins the stages.

These functions are what a worker does with a handful of mechanisms or parts. Only receipts leave
them, so no process ever holds the archive. `building` decides which ones need doing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from failuremap.archive.folders import Folder, take_snapshot
from failuremap.archive.mechanism import load_mechanism
from failuremap.archive.root import Archive
from failuremap.execution.cluster import Cluster, ClusterRunner
from failuremap.execution.policy import Policy
from failuremap.execution.runner import Runner, RunsJobs
from failuremap.model import File, Part, Record, Site
from failuremap.output.cache import MechanismReceipt, PartReceipt
from failuremap.output.keys import key
from failuremap.output.staging import Staging, Stamps, seal
from failuremap.problems import Problem, ProblemError, stops
from failuremap.progress import Tally
from failuremap.records.case_json import decode_record, encode_record
from failuremap.records.editions import make_listing, make_records
from failuremap.records.gate import gate
from failuremap.records.reuse import Schedule, complete
from failuremap.records.twins import source_prints


class Setup(Struct, frozen=True):
    """What every task of one build shares."""

    archive: Archive
    site: Site
    policy: Policy
    staging: Staging
    run_key: str
    page_key: str
    theme_key: str
    at: str | None
    drafts: bool


class Workshop:
    """A worker's state."""

    def __init__(self, setup: Setup, cluster: Cluster | None = None) -> None:
        self.setup = setup
        self.runner: RunsJobs = ClusterRunner(cluster) if cluster else Runner(setup.policy)

    def close(self) -> None:
        self.runner.close()


class Order(Struct, frozen=True):
    """A mechanism to build."""

    folder: Folder
    kept_runs: bytes
    render: bool  # not once the build is known to fail


class Built(Struct, frozen=True):
    folder: str
    receipt: MechanismReceipt  # with a key only if the next build may rely on it
    paths: list[str] = []
    code: str = ""
    runs: bytes = b""


def case_folder(case_id: str) -> str:
    return f"cases/{case_id}"


def case_folders(ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The names of the files in each case's folder."""
    return {case_folder(id): ("index.html", "case.json", f"{id}.zip") for id in ids}


def find_stale(
    workshop: Workshop, expected: Sequence[tuple[Folder, str, str, list[str]]]
) -> tuple[dict[str, str], int, Tally]:
    """Given each folder's last key, seal and ids: the code hash of each that must be built."""
    setup, stale, tally = workshop.setup, {}, Tally()
    with tally.timing("load"):
        for folder, last_key, last_seal, ids in expected:
            snapshot = take_snapshot(setup.archive, folder)
            if last_key != key(setup.page_key, snapshot.fingerprint()) or (
                ids and last_seal != seal(setup.staging.published(case_folders(ids)))
            ):
                stale[folder.path] = snapshot.code_hash()
    return stale, len(expected), tally


def build_mechanisms(workshop: Workshop, orders: Sequence[Order]) -> tuple[list[Built], Tally]:
    setup, tally = workshop.setup, Tally()
    with tally.timing("load"):
        snapshots = [take_snapshot(setup.archive, order.folder) for order in orders]
        loaded = [load_mechanism(setup.archive, each, setup.drafts) for each in snapshots]
        schedules = {
            order.folder.path: Schedule(
                each.mechanism, setup.site.edition, setup.run_key, order.kept_runs
            )
            for order, each in zip(orders, loaded, strict=True)
            if each.mechanism
        }
    with tally.timing("run"):
        complete(list(schedules.values()), workshop.runner)
    results = []
    for order, snapshot, each in zip(orders, snapshots, loaded, strict=True):
        receipt = MechanismReceipt(
            key(setup.page_key, snapshot.fingerprint()), each.claims, each.problems
        )
        built = Built(order.folder.path, receipt, code=snapshot.code_hash())
        if schedule := schedules.get(order.folder.path):
            built = verify_and_write(setup, order, schedule, built, tally)
        if stops(built.receipt.problems) or (schedule and not built.receipt.listing):
            built = replace(built, receipt=replace(built.receipt, key=""))
        results.append(built)
    return results, tally


def verify_and_write(
    setup: Setup, order: Order, schedule: Schedule, built: Built, tally: Tally
) -> Built:
    mechanism, edition = schedule.mechanism, setup.site.edition
    tally.runs += len(schedule.jobs)
    tally.cases_run += len({variant for variant, _ in schedule.jobs})
    with tally.timing("verify"):
        problems = built.receipt.problems + gate(mechanism, schedule.runs)
        published, held = source_prints(mechanism)
        receipt = replace(
            built.receipt, problems=problems, published_prints=published, held_print=held
        )
        built = replace(built, receipt=receipt, runs=schedule.pack(not stops(problems)))
        if stops(problems) or not order.render:
            return built
        records = make_records(mechanism, schedule.runs, edition, setup.policy.limits, setup.at)
        encoded = [encode_record(record) for record in records]
    stamps = write(setup, partial(case_files, setup.site, records, encoded), problems, tally)
    if stamps is None:
        return replace(built, receipt=replace(receipt, problems=problems))
    setup.staging.mark_staged(case_folder(record.id) for record in records)
    receipt = stamped(setup, replace(receipt, listing=make_listing(records, encoded)), stamps)
    return replace(built, receipt=receipt, paths=list(stamps))


def stamped(setup: Setup, receipt: MechanismReceipt, stamps: Stamps) -> MechanismReceipt:
    sizes = [size for size, _ in stamps.values()]
    return replace(
        receipt, theme=setup.theme_key, seal=seal(stamps), size=sum(sizes), largest=max(sizes)
    )


def restyle_mechanisms(
    workshop: Workshop, receipts: Sequence[tuple[str, MechanismReceipt]]
) -> tuple[dict[str, MechanismReceipt], list[Problem], Tally]:
    """New pages from the published records, for mechanisms that only lack the current theme."""
    from failuremap.site.case_page import case_pages

    setup, restyled, tally = workshop.setup, {}, Tally()
    problems: list[Problem] = []
    for folder, receipt in receipts:
        ids = receipt.listing.ids if receipt.listing else ()
        with tally.timing("load"):
            records = [read_record(setup.staging, case_id) for case_id in ids]
        if stamps := write(setup, partial(case_pages, setup.site, records), problems, tally):
            published = setup.staging.published(case_folders(ids))
            restyled[folder] = stamped(setup, receipt, published | stamps)
    return restyled, problems, tally


def read_record(staging: Staging, case_id: str) -> Record:
    path = f"{case_folder(case_id)}/case.json"
    return decode_record(staging.read(path), path)


def case_files(site: Site, records: Sequence[Record], encoded: Sequence[bytes]) -> Iterator[File]:
    # Imported here, since a build that changes nothing needs no highlighter.
    from failuremap.site.bundle import make_bundle
    from failuremap.site.case_page import case_pages

    yield from case_pages(site, records)
    for record, case_json in zip(records, encoded, strict=True):
        yield f"{case_folder(record.id)}/case.json", case_json
        yield f"{case_folder(record.id)}/{record.id}.zip", make_bundle(record, case_json)


def build_parts(
    workshop: Workshop, parts: Sequence[tuple[Part, str]]
) -> tuple[dict[str, PartReceipt], list[Problem], Tally]:
    setup, receipts, tally = workshop.setup, {}, Tally()
    problems: list[Problem] = []
    read = partial(read_record, setup.staging)
    for part, part_key in parts:
        stamps = write(
            setup, partial(part.render, setup.site, read, *part.arguments), problems, tally
        )
        if stamps is not None:
            receipts[part.name] = PartReceipt(part_key, stamps)
    return receipts, problems, tally


def write(
    setup: Setup, render: Callable[[], Iterable[File]], problems: list[Problem], tally: Tally
) -> Stamps | None:
    """Render and stage some files or, if that fails, add to the problems."""
    try:
        with tally.timing("render"):
            files = list(render())
        with tally.timing("write"):
            stamps, written = setup.staging.stage(files)
    except ProblemError as error:
        problems += error.problems
        return None
    tally.files_written += written
    return stamps
