"""Fills in scaffold files and writes them: all or none, and never over another file."""

import contextlib
import json
import os
import re
from pathlib import Path

from msgspec import Struct

from failuremap.problems import Problem, refuse
from failuremap.text import visible

SCAFFOLD = Path(__file__).with_name("scaffold")
BLANK = re.compile(r"@([A-Z_]+)@")


class Created(Struct, frozen=True):
    """What `init_archive` or `new_mechanism` wrote."""

    folder: str  # absolute
    files: tuple[str, ...]  # relative to the archive
    ids: tuple[str, ...]
    problems: tuple[Problem, ...] = ()  # warnings and notes


def scaffold(name: str, **values: str) -> str:
    """The text of a scaffold file, with each @BLANK@ filled in."""
    text = (SCAFFOLD / f"{name}.in").read_text(encoding="utf-8")
    return BLANK.sub(lambda blank: values[blank[1].lower()], text)


def quoted(text: str) -> str:
    """The text as a string of TOML or YAML."""
    return json.dumps(visible(text), ensure_ascii=False)


def title_from(name: str) -> str:
    words = " ".join(re.findall(r"[^\s_#-]+", name)) or "Untitled"
    return words[0].upper() + words[1:]


def write_new(root: str, files: dict[str, str]) -> None:
    try:
        with contextlib.ExitStack() as undo:
            for name, text in files.items():
                path = Path(root, name)
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(os.rmdir, folder)
                with open(
                    path, "x", encoding="utf-8", errors="surrogateescape", newline="\n"
                ) as file:
                    undo.callback(os.unlink, path)
                    file.write(text)
            undo.pop_all()
    except OSError as error:
        message = f"cannot be created, so nothing was written: {error.strerror}"
        remedy = "Move what is in the way, mend the permissions, or choose another name."
        raise refuse(str(error.filename or root), None, message, remedy) from None
