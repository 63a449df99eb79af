"""Splits the Markdown of a case.md into its sections.

The held-back "Repair" section must never be taken for part of another, so whatever looks like
its heading is either read as that or refused.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator

from failuremap.archive.bounds import PROBLEMS_PER_FILE
from failuremap.model import Prose
from failuremap.problems import Problem, ProblemError, refuse, suggest
from failuremap.text import HIDDEN

SECTIONS = {
    "Root cause": "root_cause",
    "The failure": "failure",
    "Unsuccessful approach": "attempt",
    "Unsuccessful approach 1": "attempt",
    "Contract": "contract",
    "Case contract": "contract",
    "Why this case matters": "why_it_matters",
    "Scope": "scope",
    "Repair": "repair",
}
FIELDS = {heading.casefold(): field for heading, field in SECTIONS.items()}
LABEL = 7  # the level of a line that is no heading, but seems meant as that of "Repair"
HEADING = re.compile(r"[^\S\t]{0,3}(#{1,6})(\s*)(.*)")
UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*")
CODE_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
# The word alone on a line, however it is dressed; or leading a paragraph, in bold or with a colon.
REPAIR_LABEL = re.compile(
    r"(\s*+[-+]\s++(?=#))?[\s>#*_\u200b\ufeff]*+"
    r"(<\w+>\s*+)?(the )?repair[\s:#*_\u200b]*+(</\w+>\s*+)?"
    r"|[\s>]*+(\*\*repair[:.]\*\*|\*\*repair\*\*:|(?-i:Repair:)).*",
    re.IGNORECASE,
)
# A heading that lacks its space or has wide marks, or that was joined to the line before it.
STRAY_HEADING = re.compile(
    r"(?:^ {0,3}#|(?<![#(/\w])##|[.!?] #(?= Repair\W*$))[#\s*_]*+((the|a|verified) )*+repair\b",
    re.IGNORECASE,
)
CODE_SPAN = re.compile(r"`[^`]*+`")
REPAIR_WORD = re.compile(r"\W*+(\d++\W++)?((the|a|verified) )*+repair\b")


def heading_key(heading: str) -> str:
    return " ".join(heading.strip("#:*_ \t\u00a0").casefold().split())


def field_of(heading: str) -> str | None:
    key = heading_key(heading)
    if numbered := re.fullmatch(r"unsuccessful approach ([2-9]|[1-9][0-9])", key):
        return f"attempt-{numbered[1]}"
    return FIELDS.get(key)


def resembles_repair(heading: str) -> bool:
    words = heading_key(heading).removeprefix("the ")
    if REPAIR_WORD.match(words):
        return True
    return 4 <= len(words) <= 11 and bool(difflib.get_close_matches(words, ["repair"], cutoff=0.7))


def is_repair_label(line: str) -> bool:
    line = unicodedata.normalize("NFKC", line)
    alone = REPAIR_LABEL.fullmatch(line) and line.strip() != "repair"
    prose = "#" in line and not line.startswith(("    ", "\t"))
    return bool(alone or (prose and STRAY_HEADING.search(CODE_SPAN.sub("`", line))))


def scan(body: str, file: str, offset: int) -> Iterator[tuple[int, int, str]]:
    """Each line as its number, its heading level (0 for text) and its text."""
    lines = body.split("\n")
    fence, opened, underline = "", 0, -1
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    for index, line in enumerate(lines):
        number, marker = offset + index + 1, CODE_FENCE.fullmatch(line)
        if index == underline:
            continue
        if fence:
            if line.lstrip().startswith(("##", "＃＃")) and REPAIR_LABEL.fullmatch(
                line.replace("＃", "#")
            ):
                break
            if marker and marker[1].startswith(fence) and not marker[2].strip():
                fence = ""
        elif marker:
            fence, opened = marker[1], number
        elif (found := HEADING.fullmatch(line)) and (
            found[2] or found[1] == "##" or index == first
        ):
            yield number, len(found[1]), re.sub(r"\s#+$", "", found[3].strip()).strip()
            continue
        elif line.strip() and (ruled := UNDERLINE.fullmatch(lines[index + 1])):
            underline = index + 1
            yield number, 1 if "=" in ruled[1] else 2, line.strip()
            continue
        elif is_repair_label(line):
            yield number, LABEL, line
            continue
        yield number, 0, line
    if fence:
        raise refuse(file, opened, "this code block is never closed", f"End it with {fence}.")


def read_prose(body: str, file: str, offset: int) -> tuple[Prose, dict[str, int]]:
    """The prose, and the line of each section's heading."""
    title = ""
    problems: list[Problem] = []
    sections: dict[str, list[str]] = {}
    starts: dict[str, int] = {}
    current: list[str] | None = None
    for number, level, text in scan(body, file, offset):
        if len(problems) >= PROBLEMS_PER_FILE:
            raise ProblemError(*problems)
        field = field_of(text) if 0 < level < LABEL else None
        held_back = current is not None and current is sections.get("repair")
        if level == LABEL and held_back:
            level = 0
        if level == 1 and current is None:
            title, current, starts["summary"] = text, sections.setdefault("summary", []), number
        elif field and level <= 2:
            if field in starts:
                message = f'"{text}" repeats the section on line {starts[field]}'
                problems.append(Problem(file, number, message, "Merge the two."))
            current, starts[field] = sections.setdefault(field, []), number
        elif level == LABEL or (level > 2 and (field or not held_back and resembles_repair(text))):
            shown = text.strip()[:60]
            message = f'"{shown}" looks like a section\'s heading, but would be published as text'
            remedy = f'Write "## {text if field else "Repair"}" to start a section, or reword it.'
            problems.append(Problem(file, number, message, remedy))
        elif level in (1, 2):
            message = f'unknown heading "{text[:60]}"'
            problems.append(Problem(file, number, message, suggest(text, SECTIONS)))
            current = []
        elif current is not None:
            current.append(f"{'#' * level} {text}" if level else text)
        elif text.strip() and not problems:
            remedy = "Move it down."
            if hidden := HIDDEN.search(text):
                remedy = f"Remove the invisible character U+{ord(hidden[0]):04X} from this line."
            problems.append(Problem(file, number, "there is text above the title", remedy))
    texts = {field: join(lines) for field, lines in sections.items()}
    if not title:
        remedy = 'Add a "# Title" line after the front matter.'
        problems.append(Problem(file, offset + 1, "there is no title", remedy))
    elif not texts["summary"]:
        remedy = "Add a sentence under the title that says what goes wrong."
        problems.append(Problem(file, starts["summary"], "there is no summary", remedy))
    for heading in ("Root cause", "Contract"):
        if not texts.get(SECTIONS[heading]):
            message, remedy = f'"{heading}" is missing or empty', f'Write it under "## {heading}".'
            problems.append(Problem(file, starts.get(SECTIONS[heading]), message, remedy))
    if problems:
        raise ProblemError(*problems)
    approaches = {name: texts.pop(name) for name in sorted(texts) if name.startswith("attempt")}
    return Prose(title=title, approaches=approaches, **texts), starts


def join(lines: list[str]) -> str:
    """The lines without blank ones at either end; the first keeps its indent."""
    return re.sub(r"\A\s*\n", "", "\n".join(lines)).rstrip()
