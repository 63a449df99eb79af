"""Writes changed files aside, so that the published site is untouched until all is well."""

import contextlib
import hashlib
import marshal
import os
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from failuremap.model import File
from failuremap.problems import Problem, ProblemError

# Size and modification time, by path. Only for noticing that someone else changed a file that we
# wrote: sources are always hashed.
Stamps: TypeAlias = dict[str, tuple[int, int]]
# The modification time, 1 January 2000, that we give a folder that holds our files and no other.
# Adding or removing anything changes it, so a folder that still has it need not be listed.
TIDY = 946_684_800 * 10**9


def keeps_folder_times(folder: str) -> bool:
    """Whether this disk can be relied on for that. Some network and FAT disks cannot."""
    try:
        os.utime(folder, ns=(TIDY, TIDY))
        before = os.stat(folder).st_mtime_ns
        os.mkdir(f"{folder}/probe")
        os.rmdir(f"{folder}/probe")
        return before == TIDY != os.stat(folder).st_mtime_ns
    except OSError:
        return False


def stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def seal(stamps: Stamps) -> str:
    # Version 2 is the last whose bytes do not depend on which objects are shared.
    return hashlib.sha256(marshal.dumps(sorted(stamps.items()), 2)).hexdigest()[:32]


def taken(path: str) -> Problem:
    """Only site_src/ can cause this, by using a name that the build uses too."""
    message = f"a file here and another of the site's files both need the place of {path}"
    return Problem("site_src", None, message, "Rename that file.")


def folder_clashes(paths: Collection[str]) -> list[Problem]:
    """A file that has the name of another's folder would replace that folder."""
    folders = {"cases"}
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return [taken(path) for path in sorted(folders) if path in paths]


class Staging(Struct, frozen=True):
    output: str
    folder: str  # on the same disk, so that a move is atomic and keeps the stamp
    folder_times: bool

    def stage(self, files: Iterable[File]) -> tuple[Stamps, int]:
        """The stamps that the files will have once published, and how many had to be written."""
        stamps, written = {}, 0
        for path, data in files:
            if not (status := self.unchanged(path, data)):
                status = self.write(path, data)
                written += 1
            stamps[path] = stamp(status)
        return stamps, written

    def unchanged(self, path: str, data: bytes) -> os.stat_result | None:
        published = os.path.normpath(f"{self.output}/{path}")
        try:
            status = os.lstat(published)
            alike = status.st_size == len(data) and stat.S_ISREG(status.st_mode)
            # What is reached through a link is not ours, and the link will be removed.
            if alike and os.path.realpath(published) == published:
                with open(published, "rb", buffering=0) as file:
                    return status if file.readall() == data else None
        except OSError:
            pass
        return None

    def write(self, path: str, data: bytes) -> os.stat_result:
        staged = f"{self.folder}/{path}"
        try:
            if not os.path.isdir(parent := os.path.dirname(staged)):
                os.makedirs(parent, exist_ok=True)
            with open(staged, "wb") as file:
                file.write(data)
                file.flush()
                return os.fstat(file.fileno())
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise ProblemError(taken(path)) from None

    def read(self, path: str) -> bytes:
        """A file as it will be once published."""
        staged = f"{self.folder}/{path}"
        with open(staged if os.path.exists(staged) else f"{self.output}/{path}", "rb") as file:
            return file.read()

    def mark_staged(self, folders: Iterable[str]) -> None:
        """Of use where a folder is new, and so is moved into place whole."""
        for folder in folders:
            self.mark_tidy(f"{self.folder}/{folder}")

    def mark_tidy(self, path: str) -> None:
        if self.folder_times:
            with contextlib.suppress(OSError):  # not there, or not ours: it will be listed
                os.utime(path, ns=(TIDY, TIDY))

    def published(self, folders: Mapping[str, Sequence[str]]) -> Stamps:
        """The stamps of these files, by folder, or none unless the folders hold just them."""
        stamps = {}
        try:
            for folder, names in folders.items():
                status = os.lstat(path := f"{self.output}/{folder}")
                if not stat.S_ISDIR(status.st_mode):
                    return {}
                if not (self.folder_times and status.st_mtime_ns == TIDY):
                    if sorted(os.listdir(path)) != sorted(names):
                        return {}
                    self.mark_tidy(path)
                for name in names:
                    stamps[f"{folder}/{name}"] = stamp(os.lstat(f"{path}/{name}"))
        except OSError:
            return {}
        return stamps
