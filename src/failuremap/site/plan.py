"""Everything outside cases/, as parts that are cached by their arguments."""

from collections.abc import Iterator, Sequence

from failuremap.model import Listing, Part, Site
from failuremap.site import downloads, feeds, home, lists, pages, playground, schemas, search
from failuremap.site.addresses import HOME, NOT_FOUND, page_path


def plan(site: Site, listings: Sequence[Listing]) -> Iterator[Part]:
    rows = [lists.row(listing) for listing in listings]
    by_category = lists.shelves("categories", rows, ((each.category,) for each in listings))
    by_tag = lists.shelves("tags", rows, (each.tags for each in listings))
    by_group = lists.shelves("groups", rows, ((each.evaluation_group,) for each in listings))
    categories = lists.entries(by_category)

    size = site.settings.page_size
    listed = lists.paginated(lists.EVERYTHING, "All mechanisms", rows, size)
    listed += lists.paginated("categories", "Categories", categories, lists.NAMES_PER_PAGE)
    listed += lists.paginated("tags", "Tags", lists.entries(by_tag), lists.NAMES_PER_PAGE)
    for shelf in (*by_category, *by_tag, *by_group):
        listed += lists.paginated(shelf.folder, shelf.name, shelf.rows, size)

    written = {page_path(page.path) for page in site.pages}
    taken = written | {asset.path for asset in site.assets}
    paths = sorted((written | {HOME}) - {NOT_FOUND}) + [page.path for page in listed]

    yield from search.parts(listings, categories)
    if HOME not in taken:
        yield home.part(site, listings, categories)
    yield from lists.parts(listed)
    yield from pages.parts(site, taken)
    yield from playground.parts(site)
    yield Part("schemas", schemas.schema_files)
    yield from feeds.parts(site, listings, paths, taken)
    yield from downloads.parts(site, listings, taken)
