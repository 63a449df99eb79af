"""What the search box loads: Pagefind indexes, which the browser merges, and the ids of cases."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any
from urllib.parse import quote

from failuremap.model import File, Listing, Part, ReadRecord, Record, Site
from failuremap.site.addresses import case_path
from failuremap.site.escaping import plain_title
from failuremap.site.lists import Entry
from failuremap.site.pages import fixed_page
from failuremap.site.shards import shards
from failuremap.text import HIDDEN, slug, visible

SHARD_MECHANISMS = 1000
IDS_IN_ONE_FILE = 5000
INDEX = ("pagefind-entry.json", "pagefind.", "fragment/", "index/", "filter/")
RUNTIME = ("pagefind.js", "wasm.")  # its ready-made interfaces are not used
# Where no word starts with a term, Pagefind settles for one that the term starts with, so that
# "toml" would find every "to". These words are left out of the index, and out of each query.
SKIPPED = (
    "[a-z0-9]|an|as|at|be|by|do|if|in|is|it|no|of|on|or|so|to|up|we"
    "|all|and|any|are|but|can|for|has|its|not|one|out|per|the|was|with"
)
# None has over four letters, and saying so spares trying each of them on every longer word.
SKIPPED_WORD = re.compile(rf"\b(?=\w{{1,4}}\b)(?:{SKIPPED})\b", re.IGNORECASE)


def parts(listings: Sequence[Listing], categories: list[Entry]) -> Iterator[Part]:
    yield Part("search", fixed_page, ("search.html", "search/index.html"))
    labels: list[str] = []
    for label, shard in shards(listings, attrgetter("name"), lambda _: 1, SHARD_MECHANISMS):
        members = [(listing.ids[0], listing.content) for listing in shard]
        yield Part(
            f"search/shard/{label}", index, (label, not labels, members), heavy=True, themed=False
        )
        labels.append(label)

    # Ids are looked up apart: in the index, their shared prefix would match every mechanism.
    ids = [each for listing in listings for each in listing.ids]
    files: dict[str, list[str]] = defaultdict(list)
    if len(ids) <= IDS_IN_ONE_FILE:
        files["all"] = ids
    else:
        for each in ids:
            files[each[-2:]].append(each)
    for key, some in files.items():
        yield Part(f"search/ids/{key}", data_file, (f"ids-{key}", " ".join(some)))
    contents = {
        "shards": labels,
        "ids": sorted(files),
        "page": case_path("{id}"),
        "skipped": SKIPPED,
        "categories": [(each.folder.partition("/")[2], visible(each.name)) for each in categories],
    }
    yield Part("search/contents", data_file, ("contents", contents))


def data_file(site: Site, read_record: ReadRecord, name: str, data: Any) -> Iterator[File]:
    """A script, which unlike JSON a page may load from disk."""
    yield f"search/{name}.js", f"document.currentScript.data={json.dumps(data)}\n".encode()


def index(
    site: Site, read_record: ReadRecord, label: str, first: bool, members: list[tuple[str, str]]
) -> Iterator[File]:
    from failuremap.site import pagefind

    records = (_searchable(read_record(case_id)) for case_id, _ in members)
    for path, content in pagefind.index(records, site.settings.language.lower() or "en"):
        if first if path.startswith(RUNTIME) else path.startswith(INDEX):
            yield f"search/{label}/{path}", content


def _searchable(record: Record) -> dict[str, Any]:
    """Nothing of the repair, in either edition."""
    shown = [record.id, visible(plain_title(record.title)), visible(plain_title(record.summary))]
    texts = [record.title, record.summary, record.category, *record.tags, record.root_cause]
    texts += [record.failure, *record.approaches.values(), record.contract, record.why_it_matters]
    return {
        "url": quote(json.dumps(shown), safe=""),  # the one field that is kept but not indexed
        "content": _words(" ".join(texts)),
        "meta": {"title": _words(record.title), "summary": _words(record.summary)},
        "filters": {
            "category": [slug(record.category)],
            "access": [record.repair.access if record.repair.verified else "none"],
        },
    }


def _words(text: str) -> str:
    return SKIPPED_WORD.sub(" ", HIDDEN.sub(" ", text).replace("`", " "))
