"""Checks an environment as site.toml or a record declares it."""

import re
from collections.abc import Iterator

from failuremap.archive.bounds import PACKAGES
from failuremap.settings import Needs

PYTHON = re.compile(r"3\.(1[1-9]|[2-9][0-9])(\.[0-9]{1,3})?")
MOST_LENGTH = 500


def needs_mistakes(needs: Needs) -> Iterator[tuple[str, str, str]]:
    """Each with its key, and a remedy."""
    if needs.python and not PYTHON.fullmatch(needs.python):
        message = f'"{needs.python[:60]}" is not a version of Python from 3.11 on'
        yield "python", message, 'Write it as "3.12" or "3.12.4".'
    if len(needs.packages) > PACKAGES:
        yield "packages", f"there are over {PACKAGES} packages, which is the limit", "Keep fewer."
        return
    for text in needs.packages:
        if not is_requirement(text):
            remedy = 'Write a name and versions, as in "numpy==2.3.4": no address, path or option.'
            yield "packages", f'"{text[:60]}" is not a requirement specifier', remedy


def is_requirement(text: str) -> bool:
    """Not one with an address: pip would build what is there, outside the sandbox."""
    from packaging.requirements import InvalidRequirement, Requirement  # slow to load

    try:
        return len(text) <= MOST_LENGTH and not Requirement(text).url
    except (InvalidRequirement, RecursionError):
        return False
