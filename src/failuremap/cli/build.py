"""failuremap build"""

import argparse
import os

from failuremap.cli.options import add_jobs
from failuremap.cli.terminal import TerminalProgress, counted, show_problems
from failuremap.commands.build.command import build
from failuremap.progress import Summary
from failuremap.text import visible
from failuremap.workers import collect_seldom

EXAMPLE = """\
  failuremap build             write the public site to public/
  failuremap build --members   write the edition with every repair to members/"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", "-o", metavar="DIR", help="default: public/, or members/")
    parser.add_argument("--members", action="store_true", help="include held-back repairs")
    parser.add_argument("--strict", action="store_true", help="make every warning an error")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send runs to this Dask cluster")
    add_jobs(parser)


def run(arguments: argparse.Namespace, root: str) -> int:
    collect_seldom()
    with TerminalProgress() as progress:
        summary = build(
            root,
            output=arguments.output,
            members=arguments.members,
            strict=arguments.strict,
            jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=progress,
        )
    show_problems(summary.problems)
    print(describe(summary))
    return 0


def describe(summary: Summary) -> str:
    home = os.path.join(summary.output, "index.html").removeprefix(os.getcwd() + os.sep)
    stages = ", ".join(
        f"{stage} {seconds:.1f} s" for stage, seconds in summary.stage_seconds.items()
    )
    return (
        f"Built {counted(summary.cases, 'case')} of {counted(summary.mechanisms, 'mechanism')} "
        f"in {summary.seconds:.1f} s: {visible(home)}\n"
        f"  cases  {summary.cases_run:,} run, {summary.cases_reused:,} reused\n"
        f"  files  {summary.files_written:,} written, {summary.files_removed:,} removed, "
        f"{summary.files:,} in all ({summary.size / 1e6:,.1f} MB)\n"
        f"  work   {stages}"
    )
