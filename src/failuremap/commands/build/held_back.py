"""What an author should know of a repair's explanation. None of it may reach the cache."""

import contextlib
from collections.abc import Mapping
from itertools import islice

from failuremap.archive.bounds import PROBLEMS_PER_FILE
from failuremap.archive.files import decode, line_at
from failuremap.archive.folders import CASE, Snapshot
from failuremap.archive.images import ENDINGS
from failuremap.model import REPAIR, Mechanism, Site
from failuremap.problems import Problem, ProblemError
from failuremap.site import markdown
from failuremap.site.addresses import resolve
from failuremap.site.links import SOURCES, split


def borrowing(mechanism: Mechanism, texts: Mapping[str, str], snapshot: Snapshot) -> list[Problem]:
    """A warning for each link or footnote that another section would take from the repair's."""
    file, warnings = f"{mechanism.folder}/{CASE}", []
    labels = dict.fromkeys(markdown.borrowed({**texts, REPAIR: mechanism.prose.repair}))
    for label in islice(labels, PROBLEMS_PER_FILE):
        text = decode(snapshot.contents[CASE], file).lower()
        line = line_at(text, text.index(label)) if label in text else None
        message = f'{label[:60]} is defined under "Repair", so other sections show it as text'
        remedy = "Move its definition to a section that is always published."
        warnings.append(Problem(file, line, message, remedy, "warning"))
    return warnings


def published_images(site: Site, mechanism: Mechanism) -> list[str]:
    """The images of site_src/ that the explanation shows, which cannot be held back."""
    text, paths = mechanism.prose.repair, set[str]()
    if site.assets and any(map(text.lower().__contains__, ENDINGS)):
        with contextlib.suppress(ProblemError):  # for the build that publishes it to report
            urls = (url for kind, url in markdown.references({REPAIR: text}) if kind != "id")
            paths = {split(resolve(url, "", ()))[0].removeprefix(f"{SOURCES}/") for url in urls}
    images = {path for path in paths if path.lower().endswith(ENDINGS)}
    return [asset.path for asset in site.assets if asset.path in images] if images else []
