"""failuremap new"""

import argparse
import shlex
from typing import Any

from failuremap import new_mechanism
from failuremap.cli.options import positive
from failuremap.text import one_line

EXAMPLE = """\
  failuremap new money/lost-cent                start cases/money/lost-cent/
  failuremap new money/lost-cent --variants 5   with five ids and five sets of fixtures"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="the new folder, inside cases/")
    parser.add_argument("--variants", type=positive, default=1, metavar="N", help="default: 1")
    parser.add_argument(
        "--open", dest="open_repair", action="store_true", help="do not hold the repair back"
    )


def run(root: str, **options: Any) -> int:
    created = new_mechanism(root=root, **options)
    first, last = created.ids[0], created.ids[-1]
    print(f"Started a draft, {first}{f' to {last}' if last != first else ''}:")
    print("".join(f"  {one_line(file)}\n" for file in created.files))
    folder = shlex.quote(created.files[0].rpartition("/")[0])
    print(f"Replace each TODO, and try it with:  failuremap check {folder}")
    print("To publish it, delete `draft = true` from case.md.")
    return 0
