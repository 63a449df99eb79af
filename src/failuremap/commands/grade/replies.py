"""Finds the source in a model's reply."""

import re
import textwrap

from markdown_it import MarkdownIt

from failuremap.archive.python_text import NOT_CODE

MARKDOWN = MarkdownIt("zero").enable(["fence", "list", "blockquote"]).disable("inline")
FENCE = re.compile("```|~~~")
# Models often open a block on the line of the sentence that introduces it.
LATE_OPENING = re.compile(r"(?<=[^`\s])[ \t]?(```+py(?:thon3?)?)$", re.MULTILINE)
DEFINITION = re.compile(
    r"^(?:(?:(?:async +)?def|class) +(\w++)|(\w++) *(?::[^=\n]++)?=(?!=))", re.M
)
PYTHON = ("", "py", "python", "python3")


def defined_names(source: str) -> tuple[str, ...]:
    """Those that it binds at the top level, imports aside."""
    found = DEFINITION.findall(NOT_CODE.sub("_", source))
    return tuple(dict.fromkeys(keyword or assigned for keyword, assigned in found))


def source_in(reply: str, *names: str) -> str:
    """The reply itself if it is Python, or else its last fenced block with most of these names.

    The last, because a reply tends to quote the faulty code before it gives the repair.
    """
    text = reply.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip() + "\n"
    # No file starts indented, but a completion often starts with a space.
    if text.removesuffix(text.lstrip()).rpartition("\n")[2]:
        text = (textwrap.dedent(text) if is_indented(text) else text).lstrip()
    if not FENCE.search(text) or fences_are_quoted(text):
        return text
    text = LATE_OPENING.sub(r"\n\1", text)
    fences = [token for token in MARKDOWN.parse(text) if token.type == "fence"]
    if not fences or not fences[0].map:
        return text
    blocks = [each.content for each in fences]
    python = [each.content for each in fences if each.info.strip().lower() in PYTHON]
    # Where the prompt opened the block, the reply starts with code and only closes it.
    lead = "\n".join(text.split("\n")[: fences[0].map[0]]) + "\n"
    wanted = set(names)
    counts = {
        each: len(wanted.intersection(defined_names(each)))
        for each in (*reversed(python), *reversed(blocks), lead)
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else (python or blocks)[-1]


def is_indented(text: str) -> bool:
    """Whether all of the code is, rather than its first line alone."""
    lines = [line for line in NOT_CODE.sub("_", text).split("\n") if line.strip()]
    first, *others = [len(line) - len(line.lstrip()) for line in lines]
    return first in others and not (lines[0].rstrip("_ ").endswith(":") and others[0] == first)


def fences_are_quoted(text: str) -> bool:
    """Whether this is code with fences in its strings or comments, rather than prose."""
    for piece in NOT_CODE.findall(text):
        if piece[0] == "#":
            if LATE_OPENING.search(piece):
                return False
            continue
        quote = piece[:3] if piece.startswith(piece[0] * 3) else piece[0]
        if not piece.removeprefix(quote).endswith(quote):  # an apostrophe, most likely
            return False
    return not re.search("`|~~~", NOT_CODE.sub("", text))
