"""Function form: the record holds the inputs, and the bundle carries the harness."""

from failuremap.archive.python_text import parameters
from failuremap.execution.standalone import check_program
from failuremap.model import FAILURE, Record
from failuremap.records.case_json import strict_json
from failuremap.site.cells import call_arguments
from failuremap.site.highlight import Stretch

COMMAND = "python check.py"
PRINTED = "while loading"


def inputs(record: Record, named: bool = True) -> list[str]:
    source = record.implementations[FAILURE].source
    names = parameters(source, record.entry or "") if named else ()
    return [call_arguments(fixture, names) for fixture in record.fixtures or ()]


def shared_files(record: Record) -> dict[str, str]:
    return {}


def stretches(source: str) -> list[Stretch]:
    return [Stretch(source)]


def bundle_files(record: Record) -> dict[str, bytes]:
    rows = b",\n  ".join(map(strict_json, record.fixtures or ()))
    return {"fixtures.json": b"[\n  %s\n]\n" % rows, "check.py": check_program()}
