"""Starts a mechanism as a draft that passes the gate."""

import contextlib
import json
import os
import re
from collections import Counter
from pathlib import Path, PurePosixPath

from failuremap.archive.bounds import VARIANTS_PER_MECHANISM
from failuremap.archive.files import is_stray, read_bytes, unreadable
from failuremap.archive.folders import CASE, FIXTURES, Folder, find_folders
from failuremap.archive.front_matter import CASE_ID
from failuremap.archive.ids import read_ids, read_table
from failuremap.archive.root import Archive, read_archive
from failuremap.commands.author.writing import Created, quoted, scaffold, title_from, write_new
from failuremap.model import id_order
from failuremap.problems import ProblemError, UsageError, misuse, refuse
from failuremap.text import HIDDEN, UNPORTABLE, tidy


def new_mechanism(
    path: str | os.PathLike[str],
    root: str | os.PathLike[str] = ".",
    *,
    variants: int = 1,
    open_repair: bool = False,
) -> Created:
    """Write a draft in cases/`path` of the archive at `root`, with the next free ids."""
    if not 1 <= variants <= VARIANTS_PER_MECHANISM:
        message = f"a mechanism has from 1 to {VARIANTS_PER_MECHANISM} variants"
        raise misuse(message, "Ask for a number in that range.")
    archive = read_archive(root)
    neighbours = find_folders(archive)[0]
    folder = place(archive, os.fspath(path), neighbours)
    ids = next_ids([id for each in neighbours for id in taken_ids(archive, each)], variants)
    private = None if open_repair else private_place(archive, folder.name, neighbours)
    explanation = scaffold("draft/repair.md")
    case = scaffold(
        "draft/case.md",
        title=title_from(folder.name),
        category=quoted(category_for(archive, folder, neighbours)),
        access=quoted("open" if open_repair else "members"),
        variants="\n".join(f'{number} = "{id}"' for number, id in enumerate(ids, 1)),
    )
    files = {
        f"{folder}/{CASE}": case if private else f"{case}\n## Repair\n\n{explanation}",
        f"{folder}/{FIXTURES}": draft_fixtures(variants),
        f"{folder}/failure.py": scaffold("draft/failure.py"),
        f"{folder}/attempt.py": scaffold("draft/attempt.py"),
        # With the id in it, so that it is no twin of another draft's open repair.
        f"{private or folder}/repair.py": scaffold("draft/repair.py", id=ids[0]),
    }
    if private:
        files[f"{private}/repair.md"] = explanation
    write_new(archive.root, {os.path.expanduser(name): text for name, text in files.items()})
    return Created(str(Path(archive.root, folder)), tuple(files), tuple(ids))


def taken_ids(archive: Archive, folder: Folder) -> list[str]:
    if claims := read_ids(archive, folder).claims:
        return [claim.id for claim in claims]
    file = f"{folder.path}/{CASE}"
    try:
        data = read_bytes(f"{archive.root}/{file}")
    except OSError as error:
        raise ProblemError(unreadable(file, error)) from None
    # A file that is being edited, and does not parse, still holds its ids.
    text = data.decode(json.detect_encoding(data), "ignore")
    return re.findall(rf"""\d["']?\s*[=:][\s"']*({CASE_ID.pattern})""", text)


def place(archive: Archive, path: str, neighbours: list[Folder]) -> PurePosixPath:
    """The new folder, relative to the archive."""

    def wrong(message: str, remedy: str = "Choose another name.") -> UsageError:
        return misuse(message, remedy, path)

    given = PurePosixPath(path.replace("\\", "/"))
    parts = given.parts[1:] if given.parts[:1] == ("cases",) else given.parts
    if not parts or given.is_absolute() or ".." in parts:
        raise wrong("this is not a path inside cases/", "Write one such as money/lost-cent.")
    for part in parts:
        if is_stray(part):
            raise wrong(f'a build would take "{part}" for a stray file, and ignore it')
        if HIDDEN.search(part) or UNPORTABLE.fullmatch(part) or not tidy(part):
            raise wrong(f'"{part}" cannot name a folder on every system')
    folder = PurePosixPath("cases", *parts)
    for other in neighbours:
        if tidy(other.name).casefold() == tidy(folder.name).casefold():
            raise wrong(f"{other.path} already has this name")
        if folder.is_relative_to(other.path):
            raise wrong(f"this is inside the mechanism {other.path}", "Put it beside that one.")
    target = Path(os.path.realpath(f"{archive.root}/cases"), *parts)
    if os.path.realpath(target) != str(target):
        raise wrong("this leads through a symbolic link, which a build refuses")
    if os.path.isdir(target) and any(not is_stray(each.name) for each in target.glob("*")):
        raise wrong(f"{folder} is not empty")
    return folder


def private_place(archive: Archive, name: str, neighbours: list[Folder]) -> str | None:
    """The folder for the repair, where the archive keeps repairs apart."""
    if not archive.repairs:
        return None
    missing = archive.missing_repairs()
    # Making the folder in a fork would pass for the real one, with every other repair gone.
    if missing and any("repair.py" not in each.files for each in neighbours):
        remedy = "Check out the private repairs there, or use --open to publish this repair."
        raise refuse(missing.file, None, missing.message, remedy)
    return f"{archive.settings.members.repairs_dir.rstrip('/')}/{name}"


def next_ids(taken: list[str], count: int) -> list[str]:
    """They follow the highest id that has the commonest prefix, so a gap is never filled."""
    prefixes = Counter(id_order(id)[0] for id in taken)
    highest = max(taken, key=lambda id: (prefixes[id_order(id)[0]], id_order(id)), default=None)
    prefix, _, digits = (highest or "FA-00000").partition("-")
    ids = [f"{prefix}-{int(digits) + step:0{len(digits)}}" for step in range(1, count + 1)]
    if not CASE_ID.fullmatch(ids[-1]):
        raise refuse("cases", None, f"no id is left after {highest}", "Give that case a lower one.")
    return ids


def category_for(archive: Archive, folder: PurePosixPath, neighbours: list[Folder]) -> str:
    if len(folder.parts) < 3:
        return "Uncategorised"
    beside = Counter[str]()
    for other in neighbours:
        if other.path.rpartition("/")[0] == str(folder.parent):
            with contextlib.suppress(ProblemError):
                beside[tidy(str(read_table(archive, other).data.get("category", "")))] += 1
    del beside[""]
    return beside.most_common(1)[0][0] if beside else title_from(folder.parent.name)


def draft_fixtures(variants: int) -> str:
    def variant(number: int) -> str:
        examples = {
            "TODO: an input that the failure gets wrong": [-number - 1, -number],
            "TODO: an input that the attempt gets wrong": [number, -number, 0],
            "TODO: an ordinary input": [number, number + 1],
        }
        rows = [
            "    " + json.dumps({"label": label, "input": numbers, "expected": max(numbers)})
            for label, numbers in examples.items()
        ]
        return f'  "{number}": [\n' + ",\n".join(rows) + "\n  ]"

    return "{\n" + ",\n".join(map(variant, range(1, variants + 1))) + "\n}\n"
