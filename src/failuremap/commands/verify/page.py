"""Whether a case's page shows what its record holds."""

import html
import re
from collections.abc import Callable, Iterator

from markupsafe import Markup

from failuremap.model import FAILURE, REPAIR, Record
from failuremap.problems import ProblemError
from failuremap.site import markdown, results
from failuremap.site.escaping import escape, title_html
from failuremap.site.page_reader import ShownCase, disagreements, read_case_page, shown_inputs
from failuremap.site.shared_files import shared_listings
from failuremap.site.unified_diff import diff
from failuremap.text import visible

CONTRACT = ('<h2 id="contract">', "</h2>", "</div>")
TAG = re.compile(r"<[^<>]*>")
# What a passage is, the marks that lead to it and end it, and the HTML that belongs there.
Passage = tuple[str, tuple[str, ...], str]


def page_mismatches(page: str, record: Record) -> Iterator[str]:
    """Every theme must show the sources, results and digests. The rest is checked where the page
    has the default theme's markup for it."""
    read = read_case_page(page)
    yield from (found := disagreements(read, record))
    if not any(each.failing_first for each in read.implementations.values()):
        page = without_remarks(page)
    for what, marks, expected in evidence(record, read, tables=not found):
        shown = between(page, marks)
        if shown is not None and text_of(shown) != text_of(expected):
            yield f"the page differs from the record in {what}"
    differences = list(prose_differences(page, record, markdown.sections))
    if differences and not any(prose_differences(page, record, as_first_released)):
        return
    yield from (f"the page differs from the record in {what}" for what in differences)


def prose_differences(
    page: str, record: Record, render: Callable[[dict[str, str]], dict[str, Markup]]
) -> Iterator[str]:
    try:
        prose = render(markdown.texts_of(record))
    except ProblemError:
        yield "its prose, which is over a limit"
        return
    shown = between(page, CONTRACT)
    if shown is not None and text_of(shown) != text_of(prose["contract"]):
        yield "the contract"
    for what, marks, expected in explanations(record, prose):
        shown = between(page, marks)  # to which a theme may add words of its own
        if shown is not None and text_of(expected) not in text_of(shown):
            yield what


def as_first_released(texts: dict[str, str]) -> dict[str, Markup]:
    return {name: markdown.commonmark(text) for name, text in texts.items()}


def explanations(record: Record, prose: dict[str, Markup]) -> Iterator[Passage]:
    yield "its title", ('<header class="lead">', "<h1>", "</h1>"), title_html(record.title)
    yield "its summary", ('<div class="summary">', "</div>"), prose["summary"]
    sections = {
        "root-cause": "root_cause",
        "the-failure": "failure",
        "why": "why_it_matters",
        "verification": "scope",
        **{f"{name}-change": name for name in (REPAIR, *record.approaches)},
    }
    for anchor, name in sections.items():
        if prose[name]:
            yield f"the section #{anchor}", (f' id="{anchor}">', "</div>"), prose[name]


def evidence(record: Record, read: ShownCase, tables: bool) -> Iterator[Passage]:
    given, failure = shown_inputs(read, record), record.implementations[FAILURE]
    rows, matrix = results.tables(record, given)
    yield "its id", ('<p class="trail">', '<b class="id">', "</b>"), record.id
    yield "the matrix", ('<table class="matrix">', "<tbody>", "</tbody>"), matrix
    if not all(seen.passed for seen in failure.observations):
        first, box = results.specimen(record, given), '<div class="specimen">'
        what = "the first failing fixture"
        yield what, (box, "<p>", "</p>"), escape(first.label)
        yield what, (box, '<dd class="actual">', "</dd>"), first.actual
        yield what, (box, '<dd class="expected">', "</dd>"), first.expected
        if first.input:
            yield what, (box, "<dt>Input</dt><dd>", "</dd>"), first.input
    for number, (file, listing) in enumerate(shared_listings(record), 1):
        yield f"the listing of {file}", (f'data-listing="{number}">', "</div>"), listing
    for name, each in record.implementations.items():
        if tables:  # adds the messages, printed output and tolerances beside the values
            yield from table(name, rows[name], read.implementations[name].failing_first)
        if each.printed:
            marks = (f'data-source="{name}">', "</summary><samp>", "</samp>")
            yield f"what the {name} printed", marks, escape(each.printed)
        if changes := diff(failure.source, each.source).html:
            marks = (f' id="{name}-change">', '<pre class="diff" tabindex="0">', "</pre>")
            yield f"the {name}'s diff", marks, changes


def table(name: str, rows: results.Rows, failing_first: bool) -> Iterator[Passage]:
    what, body = f"the notes on the {name}'s results", ("<tbody>", "</tbody>")
    if not failing_first:
        yield what, (f'data-results="{name}">', *body), without_remarks(str(rows.joined()))
        return
    start = f'data-results="{name}" data-failing-first>'
    if not all(rows.folded):
        yield what, (start, *body), rows.joined(folded=False)
    if any(rows.folded):
        yield what, (start, '<details class="more">', *body), rows.joined(folded=True)


def without_remarks(markup: str) -> str:
    """Earlier releases made no remark on a script's verdicts."""
    for remark in results.REMARKS.values():
        markup = markup.replace(remark, "")
    return markup


def between(page: str, marks: tuple[str, ...]) -> str | None:
    """What stands between the last two of these marks, each found after the one before."""
    start = end = 0
    for mark in marks:
        start, found = end, page.find(mark, end)
        if found < 0:
            return None
        end = found + len(mark)
    return page[start:found]


def text_of(markup: str) -> str:
    return visible(html.unescape(TAG.sub("", str(markup)))).strip()
