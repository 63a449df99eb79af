"""Finds published files that are the same as a held-back repair."""

import contextlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from failuremap.archive.files import decode, read_text
from failuremap.model import REPAIR, FileDigest, Mechanism, Outline, Site
from failuremap.problems import Problem, ProblemError
from failuremap.records.digest import source_digest


def text_digest(file: str, text: str) -> FileDigest:
    """Blank lines and trailing spaces do not make a copy a different program."""
    lines = filter(None, map(str.rstrip, text.split("\n")))
    return file, source_digest("\n".join(lines))[:32]


def with_digests(outline: Outline, mechanism: Mechanism) -> Outline:
    sources = mechanism.variants[0].sources
    digests = {name: text_digest(mechanism.files[name], sources[name]) for name in sources}
    held = digests.pop(REPAIR, None) if mechanism.access == "members" else None
    shared = (
        text_digest(f"{mechanism.folder}/{name}", text)
        for name, text in mechanism.shared_files.items()
        if text.strip()
    )
    return replace(outline, published=list(digests.values()), held=held, shared=list(shared))


def site_digests(site: Site) -> Iterator[FileDigest]:
    for page in site.pages:
        yield text_digest(f"site_src/{page.path}", page.text)
    for asset in site.assets:
        with contextlib.suppress(ProblemError):  # not text
            yield text_digest(f"site_src/{asset.path}", read_text(asset.origin, ""))
    for path, data in site.theme:
        with contextlib.suppress(ProblemError):
            yield text_digest(f"templates/{path}", decode(data, ""))


def twins(outlines: Sequence[Outline], site: Site | None) -> Iterator[Problem]:
    repairs = {each.held[1]: each.held[0] for each in outlines if each.held}
    published = [one for each in outlines for one in each.published]
    published += site_digests(site) if site and repairs else ()
    # A package that is copied into support/ brings its repaired module along all too easily.
    shared = {one: None for each in outlines for one in each.shared}
    for file, digest in (*published, *shared):
        if digest in repairs:
            message = f"this published file is the same as the held-back {repairs[digest]}"
            remedy = 'Change or remove this file, or set repair = "open" for that mechanism.'
            yield Problem(
                file, None, message, remedy, "error" if (file, digest) in shared else "warning"
            )
