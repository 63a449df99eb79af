"""Verifies mechanisms without publishing them, and measures how much their fixtures catch."""

from failuremap.commands.check.command import check
from failuremap.commands.check.findings import CheckedCase, CheckedMechanism, CheckSummary, Mutant

__all__ = ["CheckSummary", "CheckedCase", "CheckedMechanism", "Mutant", "check"]
