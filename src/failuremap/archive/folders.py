"""Finds the mechanisms' folders, and reads each one's bytes once."""

import hashlib
import marshal
import os
import re

from msgspec import Struct

from failuremap.archive.files import is_stray, link_problem, read_bytes, unreadable
from failuremap.archive.root import Archive
from failuremap.problems import Problem

CASE, FIXTURES = "case.md", "fixtures.json"
IMPLEMENTATION = re.compile(r"(failure|repair|attempt(-([2-9]|[1-9][0-9]+))?)\.py")
PRIVATE = "private/"  # marks the files that came from repairs_dir


class Folder(Struct, frozen=True, array_like=True, gc=False):
    """A folder that holds a case.md."""

    path: str  # relative to the archive, with forward slashes
    files: list[str]
    links: list[str]  # and special files: never read

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Snapshot(Struct, frozen=True):
    """A folder's content at one moment: what is hashed is what is parsed."""

    folder: Folder
    contents: dict[str, bytes]
    problems: list[Problem]

    def code_hash(self) -> str:
        """Covers all but the prose, and not the folder's place."""
        digest = hashlib.sha256()
        for name, data in self.contents.items():
            if not name.endswith(".md"):
                digest.update(b"%s %d %s" % (name.encode(), len(data), data))
        return digest.hexdigest()

    def fingerprint(self) -> str:
        """Covers all that loading depends on, the settings aside."""
        folder = self.folder
        layout = (folder.path, folder.files, folder.links, self.contents, ascii(self.problems))
        # Version 2 is the last whose bytes do not depend on which objects are shared.
        return hashlib.sha256(marshal.dumps(layout, 2)).hexdigest()


def find_folders(archive: Archive) -> tuple[list[Folder], list[Problem]]:
    """Every mechanism's folder, in order of path."""
    folders, problems, waiting = [], [], ["cases"]
    while waiting:
        path, files, links = waiting.pop(), [], []
        try:
            with os.scandir(f"{archive.root}/{path}") as entries:
                for entry in entries:
                    if entry.name in (CASE, FIXTURES) or not is_stray(entry.name):
                        if entry.is_file(follow_symlinks=False):
                            files.append(entry.name)
                        elif entry.is_dir(follow_symlinks=False):
                            waiting.append(f"{path}/{entry.name}")
                        elif entry.is_dir() or entry.name.endswith((".py", ".md", ".json")):
                            links.append(entry.name)
        except OSError as error:
            problems.append(unreadable(path, error))
        if CASE in files and path != "cases":
            folders.append(Folder(path, sorted(files), sorted(links)))
            continue
        problems += [link_problem(f"{path}/{name}") for name in links]
        if CASE in files:
            remedy = "Move the mechanism into a folder of its own under cases/."
            problems.append(Problem(f"{path}/{CASE}", None, "this mechanism has no folder", remedy))
        elif CASE not in links and any(map(belongs_to_mechanism, files)):
            twin = next((name for name in files if name.lower().startswith(CASE)), None)
            remedy = f"Rename {twin} to {CASE}." if twin else f"Add a {CASE}, or remove the folder."
            problems.append(Problem(path, None, f"this folder has no {CASE}", remedy))
    return sorted(folders, key=lambda folder: folder.path), problems


def belongs_to_mechanism(name: str) -> bool:
    return name.lower() in (CASE, FIXTURES) or IMPLEMENTATION.fullmatch(name.lower()) is not None


def take_snapshot(archive: Archive, folder: Folder) -> Snapshot:
    paths = {
        name: f"{archive.root}/{folder.path}/{name}"
        for name in folder.files
        if name in (CASE, FIXTURES) or IMPLEMENTATION.fullmatch(name)
    }
    if archive.repairs:
        for name in ("repair.py", "repair.md"):
            if os.path.lexists(path := f"{archive.repairs}/{folder.name}/{name}"):
                paths[PRIVATE + name] = path
    contents = {}
    problems = [link_problem(f"{folder.path}/{name}") for name in folder.links]
    for name, path in paths.items():
        try:
            contents[name] = read_bytes(path)
        except OSError as error:
            problems.append(unreadable(shown_path(archive, folder, name), error))
    return Snapshot(folder, contents, problems)


def shown_path(archive: Archive, folder: Folder, name: str) -> str:
    """Where a snapshot's file is, as its author would write it."""
    if name.startswith(PRIVATE):
        private = archive.settings.members.repairs_dir.rstrip("/")
        return f"{private}/{folder.name}/{name.removeprefix(PRIVATE)}"
    return f"{folder.path}/{name}"
