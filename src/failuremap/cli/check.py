"""failuremap check"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial

import msgspec

from failuremap.cli.check_report import Report
from failuremap.cli.options import add_jobs
from failuremap.cli.terminal import TerminalProgress, show_problems
from failuremap.commands.check import CheckedMechanism, CheckSummary, check

EXAMPLE = """\
  failuremap check                          verify every mechanism, drafts included
  failuremap check cases/calendars          verify those in a folder
  failuremap check FA-00041 --with fix.py   try a fix on every variant of one mechanism
  failuremap check FA-00041 --mutants       find wrong repairs that the fixtures let through"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="ID_OR_PATH", help="default: the whole archive")
    add("--with", dest="candidate", metavar="FILE", help="try this fix; exit 0 only if it passes")
    add("--mutants", action="store_true", help="list changes to the repair that no fixture catches")
    add("--matrix", action="store_true", help="print every matrix, however many there are")
    add("--json", action="store_true", help="print the findings as one JSON object")
    add("--strict", action="store_true", help="make every warning an error")
    add_jobs(parser)


def run(arguments: argparse.Namespace, root: str) -> int:
    def checked(listener: Callable[[CheckedMechanism], object]) -> CheckSummary:
        with TerminalProgress() as progress:
            return check(
                root,
                arguments.targets,
                candidate=arguments.candidate,
                mutants=arguments.mutants,
                strict=arguments.strict,
                jobs=arguments.jobs,
                progress=progress,
                on_mechanism=listener,
            )

    if arguments.json:
        summary = print_json(checked)
        show_problems(summary.problems)
    else:
        report = Report(len(arguments.targets), arguments.matrix)
        summary = checked(report.add)
        report.show_mechanisms()
        show_problems(summary.problems)
        report.show_summary(summary, arguments.candidate)
    return 0 if summary.passed else 1


def print_json(
    checked: Callable[[Callable[[CheckedMechanism], object]], CheckSummary],
) -> CheckSummary:
    """Findings wait on disk: a large archive's would fill memory, and half an object is no JSON."""
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        write = partial(print, end="", file=waiting)
        summary = checked(lambda each: write("," * bool(waiting.tell()) + "\n" + as_json(each)))
        waiting.seek(0)
        print(f'{{"schema": 1, "summary": {as_json(summary)}, "mechanisms": [', end="")
        shutil.copyfileobj(waiting, sys.stdout)
        print("\n]}")
    return summary


def as_json(value: object) -> str:
    # Not msgspec's encoder, which refuses a lone surrogate.
    return json.dumps(msgspec.to_builtins(value))
