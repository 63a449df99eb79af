"""Pytest form: a repair's miss may only mean that a plugin is missing."""

import re

from failuremap.model import REPAIR, Mechanism, Observation, Variant
from failuremap.problems import Problem

NEEDS_PACKAGE = re.compile(
    r"fixture '.*' not found|async def functions are not|ModuleNotFoundError"
)


def slip(mechanism: Mechanism, variant: Variant, index: int, seen: Observation) -> Problem | None:
    remedy = "Add the plugin or package to an environment in site.toml, and name that in case.md."
    return (
        Problem(mechanism.files[REPAIR], None, "", remedy)
        if NEEDS_PACKAGE.match(seen.detail)
        else None
    )
