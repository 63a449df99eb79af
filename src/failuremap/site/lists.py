"""Pages that list mechanisms: all of them, and by category, tag and evaluation group."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from failuremap.model import File, Listing, Part, ReadRecord, Site
from failuremap.site.addresses import list_path
from failuremap.site.theme import render
from failuremap.text import slug

Repair: TypeAlias = Literal["open", "members", "none"]

EVERYTHING = "mechanisms"
KINDS = {"categories": "Category", "tags": "Tag", "groups": "Evaluation group"}
BATCHES = 256
NAMES_PER_PAGE = 500
NEARBY = 2  # pages linked on either side


class Row(Struct, frozen=True, array_like=True, gc=False):
    """What a list shows of a mechanism."""

    id: str  # of its first case
    cases: int
    title: str
    summary: str
    category: str
    repair: Repair
    draft: bool


class Shelf(Struct, array_like=True, gc=False):
    """The mechanisms under one address. The first of them decides how its name is spelt."""

    folder: str
    name: str
    rows: list[Row]


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A category or a tag, counted."""

    folder: str
    name: str
    mechanisms: int
    cases: int
    open_cases: int


class ListPage(Struct, frozen=True, array_like=True, gc=False):
    """Only the first page knows the totals, so that a new mechanism leaves the others alone."""

    path: str
    folder: str
    name: str
    number: int
    last: int  # the furthest page that this one links to
    total: int
    items: Sequence[Row] | Sequence[Entry]


def row(listing: Listing) -> Row:
    ids = listing.ids
    repair: Repair = listing.access if listing.verified else "none"
    return Row(
        ids[0], len(ids), listing.title, listing.summary, listing.category, repair, listing.draft
    )


def shelves(kind: str, rows: list[Row], names: Iterator[tuple[str, ...]]) -> list[Shelf]:
    """`names` has the names that each row is listed under."""
    found: dict[str, Shelf] = {}
    for each, own in zip(rows, names, strict=True):
        for name in own:
            if (shelf := found.get(key := slug(name))) is None:
                found[key] = Shelf(f"{kind}/{key}", name, [each])
            elif shelf.rows[-1] is not each:  # two spellings of a tag on one mechanism
                shelf.rows.append(each)
    return list(found.values())


def entries(found: list[Shelf]) -> list[Entry]:
    def entry(shelf: Shelf) -> Entry:
        cases = sum([each.cases for each in shelf.rows])
        opened = sum([each.cases for each in shelf.rows if each.repair == "open"])
        return Entry(shelf.folder, shelf.name, len(shelf.rows), cases, opened)

    return sorted(map(entry, found), key=lambda each: (each.name.casefold(), each.folder))


def paginated(
    folder: str, name: str, items: Sequence[Row] | Sequence[Entry], size: int
) -> list[ListPage]:
    count = -(-len(items) // size) or 1
    first = items if count == 1 else items[:size]
    pages = [ListPage(list_path(folder), folder, name, 1, count, len(items), first)]
    for number in range(2, count + 1):
        last, shown = min(count, number + NEARBY), items[(number - 1) * size : number * size]
        pages.append(ListPage(list_path(folder, number), folder, name, number, last, 0, shown))
    return pages


def parts(pages: list[ListPage]) -> Iterator[Part]:
    """In batches, since caching each page as a part would cost more than rendering it."""
    batches = defaultdict(list)
    for page in pages:
        batches[zlib.crc32(page.path.encode()) % BATCHES].append(page)
    return (Part(f"lists/{number}", list_pages, (batch,)) for number, batch in batches.items())


def list_pages(site: Site, read_record: ReadRecord, pages: list[ListPage]) -> Iterator[File]:
    for page in pages:
        near = range(max(1, page.number - NEARBY), min(page.last, page.number + NEARBY) + 1)
        template = "directory.html" if page.folder in KINDS else "list.html"
        kind, numbers = KINDS.get(page.folder.partition("/")[0], ""), sorted({1, *near, page.last})
        yield render(site, template, page.path, page=page, kind=kind, numbers=numbers)
