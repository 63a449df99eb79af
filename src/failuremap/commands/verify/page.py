"""Whether a case's page shows what its record holds."""

import html
import re
from collections.abc import Iterator

from failuremap.model import FAILURE, Record
from failuremap.site import markdown, results
from failuremap.site.diff import diff
from failuremap.site.escaping import escape, title_html
from failuremap.site.forms import VIEWS
from failuremap.site.page_reader import disagreements
from failuremap.text import visible

TAG = re.compile(r"<[^<>]*>")
# What a passage is, the marks that lead to it and end it, and the HTML that belongs there.
Passage = tuple[str, tuple[str, ...], str]


def page_mismatches(page: str, record: Record) -> Iterator[str]:
    """Every theme must show the sources, results and digests. The rest is checked where the page
    has the default theme's markup for it."""
    yield from (found := disagreements(page, record))
    for what, marks, expected in evidence(record, tables=not found):
        shown = between(page, marks)
        if shown is not None and text_of(shown) != text_of(expected):
            yield f"the page differs from the record in {what}"
    for what, marks, expected in explanations(record):
        shown = between(page, marks)  # to which a theme may add words of its own
        if shown is not None and text_of(expected) not in text_of(shown):
            yield f"the page differs from the record in {what}"


def explanations(record: Record) -> Iterator[Passage]:
    yield "its title", ('<header class="lead">', "<h1>", "</h1>"), title_html(record.title)
    yield "its summary", ('<div class="summary">', "</div>"), prose(record.summary)
    sections = {
        "root-cause": record.root_cause,
        "the-failure": record.failure,
        "why": record.why_it_matters,
        "verification": record.scope,
        "repair-change": record.repair_explanation,
        **{f"{name}-change": words for name, words in record.approaches.items()},
    }
    for anchor, words in sections.items():
        if words:
            yield f"the section #{anchor}", (f'<h2 id="{anchor}">', "</div>"), prose(words)


def evidence(record: Record, tables: bool) -> Iterator[Passage]:
    given, failure = VIEWS[record.form].inputs(record), record.implementations[FAILURE]
    rows, matrix = results.tables(record, given)
    yield "its id", ('<p class="trail">', '<b class="id">', "</b>"), record.id
    yield "the contract", ('<h2 id="contract">', "</h2>", "</div>"), prose(record.contract)
    yield "the matrix", ('<table class="matrix">', "<tbody>", "</tbody>"), matrix
    if not all(seen.passed for seen in failure.observations):
        first, box = results.specimen(record, given), '<div class="specimen">'
        what = "the first failing fixture"
        yield what, (box, "<p>", "</p>"), escape(first.label)
        yield what, (box, '<dd class="actual">', "</dd>"), first.actual
        yield what, (box, '<dd class="expected">', "</dd>"), first.expected
        if first.input:
            yield what, (box, "<dt>Input</dt><dd>", "</dd>"), first.input
    for name, each in record.implementations.items():
        if tables:  # adds the messages, printed output and tolerances beside the values
            marks = (f'data-results="{name}"', "<tbody>", "</tbody>")
            yield f"the notes on the {name}'s results", marks, rows[name]
        if each.printed:
            marks = (f'data-source="{name}"', "</summary><samp>", "</samp>")
            yield f"what the {name} printed", marks, escape(each.printed)
        if changes := diff(failure.source, each.source).html:
            marks = (f'<h2 id="{name}-change">', '<pre class="diff" tabindex="0">', "</pre>")
            yield f"the {name}'s diff", marks, changes


def prose(words: str) -> str:
    return markdown.prose(words, link=str)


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
