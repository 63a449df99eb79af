"""What a worker does for `export`: turns mechanisms into rows."""

from failuremap import pipeline
from failuremap.archive.folders import Folder
from failuremap.dataset.rows import encode_row
from failuremap.dataset.splits import split_of
from failuremap.model import Outline
from failuremap.problems import stops
from failuremap.records.editions import make_records


class Worker(pipeline.Worker):
    def export(self, orders: list[tuple[Folder, bytes]]) -> list[tuple[Outline, str, int, bytes]]:
        """Each outline with its split, its number of new runs and its rows, if it has any."""
        return [(gated.outline, *self.rows(gated)) for gated in self.load_run_gate(orders)]

    def rows(self, gated: pipeline.Gated) -> tuple[str, int, bytes]:
        if not (schedule := gated.schedule) or stops(gated.outline.problems):
            return "", 0, b""
        mechanism, setup = schedule.mechanism, self.setup
        terms = schedule.environment, setup.edition, setup.policy.limits, None
        records = make_records(mechanism, schedule.runs, *terms)
        rows = b"".join(map(encode_row, records))
        return split_of(mechanism.evaluation_group), len(schedule.jobs), rows
