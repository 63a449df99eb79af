"""The archive's own pages and files, the theme's files, and the pages that every site has."""

import base64
import contextlib
import hashlib
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from markupsafe import Markup

from failuremap.archive.files import as_text
from failuremap.model import File, Page, Part, ReadRecord, Site
from failuremap.problems import refuse
from failuremap.site import addresses, markdown, theme
from failuremap.site.accent import accent_rules
from failuremap.text import visible

STYLE = "style.css"
CUSTOM_STYLE = "custom.css"
TEMPLATE_ENDINGS = (".html", ".xml", ".txt")


def parts(site: Site, taken: set[str]) -> Iterator[Part]:
    """`taken` has the paths that site_src/ fills, where the archive's file replaces ours."""
    yield Part("theme", theme_files)
    yield Part("members", fixed_page, ("members.html", "members/index.html"))
    if addresses.NOT_FOUND not in taken:
        yield Part("404", not_found)
    for page in site.pages:
        yield Part(f"page/{page.path}", markdown_page, (page,))
    for asset in site.assets:
        yield Part(f"asset/{asset.path}", copied, (asset.path, asset.sha256))


def fixed_page(site: Site, read_record: ReadRecord, template: str, path: str) -> Iterator[File]:
    yield theme.render(site, template, path)


def copied(site: Site, read_record: ReadRecord, path: str, sha256: str) -> list[File]:
    """The part is cached under `sha256`, so it may publish no other content."""
    origin = next(each.origin for each in site.assets if each.path == path)
    with contextlib.suppress(OSError):
        if hashlib.sha256(data := Path(origin).read_bytes()).hexdigest() == sha256:
            return [(path, data)]
    raise refuse(f"site_src/{path}", None, "this file changed during the build", "Build again.")


def markdown_page(site: Site, read_record: ReadRecord, page: Page) -> Iterator[File]:
    path = addresses.page_path(page.path)
    folder, name = posixpath.split(posixpath.splitext(page.path)[0])
    root, sources = theme.root_for(site, path), theme.page_sources(site)
    link = partial(addresses.resolve, root=root, pages=sources, folder=folder)
    title, body = markdown.document(page.text, link)
    if not title:
        name = posixpath.basename(folder) if name == "index" else name
        title = name.replace("-", " ").capitalize() or site.settings.title
    if path == addresses.NOT_FOUND:
        yield from not_found(site, read_record, title, body)
    else:
        yield theme.render(site, "page.html", path, title=title, body=body)


def not_found(
    site: Site, read_record: ReadRecord, title: str = "", body: str = ""
) -> Iterator[File]:
    """Carries its style, which the security policy admits by its hash."""
    sheets = _sheet(site, STYLE) + _sheet(site, CUSTOM_STYLE)
    style = visible(sheets.replace("</", r"<\/"))  # as the page will have it
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    values = {"title": title, "body": body, "style": Markup(style), "style_hash": digest}
    yield theme.render(site, "404.html", addresses.NOT_FOUND, **values)


def theme_files(site: Site, read_record: ReadRecord) -> Iterator[File]:
    yield ".nojekyll", b""  # or GitHub Pages drops files whose names start with an underscore
    for path, data in site.theme:
        if not path.endswith(TEMPLATE_ENDINGS):
            yield f"theme/{path}", _sheet(site, path).encode() if path == STYLE else data


def _sheet(site: Site, name: str) -> str:
    text = as_text(dict(site.theme).get(name, b""), theme.FOLDER + name)
    return text + (accent_rules(site.settings.accent) if name == STYLE else "")
