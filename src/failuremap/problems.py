"""What a user is told when something is wrong."""

import difflib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from failuremap.text import visible


class Problem(Struct, frozen=True):
    """An error stops a build, a warning stops a strict one, and a note stops none."""

    file: str
    line: int | None
    message: str
    remedy: str
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        head = f"{place}: {self.severity}" if place else self.severity
        # One line each: at the start of a line, a user's text could pass for a CI command.
        lines = (f"{head}: {self.message}", f"    fix: {self.remedy}")
        return "\n".join(visible(line).replace("\n", "\\n") for line in lines)


class ProblemError(Exception):
    """Carries problems to the user, who sees them without a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class UsageError(ProblemError):
    """The call is wrong, rather than the archive."""


def refuse(file: str, line: int | None, message: str, remedy: str) -> ProblemError:
    """One error, ready to raise."""
    return ProblemError(Problem(file, line, message, remedy))


def halted(work: str, error: OSError, remedy: str) -> Problem:
    """What to say when the system, rather than the archive, ends a command."""
    message = f"the {work} could not go on: {error.strerror or error}"
    return Problem(str(error.filename or ""), None, message, remedy)


def stops(problems: Iterable[Problem], strict: bool = False) -> bool:
    """Whether any of these ends a command with exit code 1."""
    fatal = ("error", "warning") if strict else ("error",)
    return any(problem.severity in fatal for problem in problems)


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a word that is none of the known ones."""
    choices = {choice.casefold(): choice for choice in known}
    if close := difflib.get_close_matches(word.casefold()[:100], choices, n=1):
        return f'Did you mean "{choices[close[0]]}"?'
    return f"Use one of: {', '.join(list(choices.values())[:20])}."
