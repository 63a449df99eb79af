"""Function form: the record holds the inputs, and the bundle carries the harness."""

from failuremap.execution.harness.values import arguments
from failuremap.execution.standalone import check_program
from failuremap.model import Record
from failuremap.records.case_json import strict_json

COMMAND = "python check.py"
FOLDS_DATA = False
PRINTED = "while loading"


def inputs(record: Record) -> list[str]:
    return [", ".join(map(repr, arguments(fixture))) for fixture in record.fixtures or ()]


def bundle_files(record: Record) -> dict[str, bytes]:
    rows = b",\n  ".join(map(strict_json, record.fixtures or ()))
    return {"fixtures.json": b"[\n  %s\n]\n" % rows, "check.py": check_program()}
