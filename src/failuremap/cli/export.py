"""failuremap export"""

import argparse

from failuremap.cli.options import add_jobs
from failuremap.cli.terminal import TerminalProgress, counted, show_problems
from failuremap.commands.export.command import export
from failuremap.text import visible

EXAMPLE = """\
  failuremap export dataset               write the splits, a card and checksums to dataset/
  failuremap export ../private --members  the same, with the held-back repairs"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="where to write it")
    parser.add_argument("--members", action="store_true", help="include held-back repairs")
    add_jobs(parser)


def run(arguments: argparse.Namespace, root: str) -> int:
    with TerminalProgress() as progress:
        exported = export(
            root,
            arguments.folder,
            members=arguments.members,
            jobs=arguments.jobs,
            progress=progress,
        )
    show_problems(exported.problems)
    print(f"Exported {counted(sum(exported.cases.values()), 'case')}: {visible(arguments.folder)}")
    print("  " + ", ".join(f"{split} {cases:,}" for split, cases in exported.cases.items()))
    if arguments.members:
        print("  These files hold the held-back repairs. Keep them out of public repositories.")
    return 0
