"""Reads a case page back, to check that it shows what its record holds."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

from failuremap.model import FAILURE, Record
from failuremap.site.cells import OUTCOMES
from failuremap.site.forms import VIEWS
from failuremap.site.results import is_folded
from failuremap.text import visible

VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"]
)


class Row(NamedTuple):
    label: str
    actual: str
    expected: str
    outcome: str


@dataclass
class ShownImplementation:
    """What the page leaves out is None, or empty."""

    source: str | None = None
    sha256: str | None = None
    exit_code: int | None = None
    rows: list[Row] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    failing_first: bool = False  # the rows that fold come last


@dataclass
class ShownCase:
    digest: str | None = None
    implementations: dict[str, ShownImplementation] = field(default_factory=dict)


def read_case_page(html: str) -> ShownCase:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return reader.case


def shown_inputs(page: ShownCase, record: Record) -> list[str]:
    """The inputs that the page should have. One that keeps the fixtures' order may be of an earlier
    release, which named no arguments, and found the inputs of fewer scripts."""
    inputs, shown = VIEWS[record.form].inputs, page.implementations.get(FAILURE)
    if shown and not shown.failing_first:
        if not shown.inputs and not record.fixtures:
            return []
        if shown.inputs == list(map(visible, unnamed := inputs(record, named=False))):
            return unnamed
    return inputs(record)


def disagreements(page: ShownCase, record: Record) -> list[str]:
    """Each way in which the page differs from the record. Empty when they agree."""
    found = [] if page.digest == record.digest else ["the page shows another case digest"]
    found += [
        f"the page shows {name}, which the record does not hold"
        for name in page.implementations
        if name not in record.implementations
    ]
    given = [visible(text) for text in shown_inputs(page, record)]
    for name in record.implementations:
        if shown := page.implementations.get(name):
            wrong = _wrong(shown, record, name, given)
            found += [f"the page shows {what} for {name}" for what in wrong]
        else:
            found.append(f"the page does not show {name}")
    return found


def _wrong(shown: ShownImplementation, record: Record, name: str, given: list[str]) -> list[str]:
    run = record.implementations[name]
    order = list(range(len(run.observations)))
    if shown.failing_first:
        order.sort(key=lambda at: is_folded(record, run.observations[at]))
    pairs = {
        "another source": (shown.source, run.source),
        "another SHA-256": (shown.sha256, run.sha256),
        "another exit code": (shown.exit_code, run.exit_code),
        "another number of rows": (len(shown.rows), len(run.observations)),
        "other inputs": (shown.inputs, given and [given[at] for at in order]),
    }
    wrong = [what for what, (one, other) in pairs.items() if one != other]
    for row, at in zip(shown.rows, order, strict=False):
        number, seen = at + 1, run.observations[at]
        values = VIEWS[record.form].value_texts(
            seen, record.fixtures[at] if record.fixtures else {}
        )
        recorded = (seen.check or str(number), *values, OUTCOMES[seen.outcome], "")[:4]
        for column, one, other in zip(Row._fields, row, recorded, strict=True):
            if one != visible(other):
                wrong.append(f'another "{column}" in row {number}')
    return wrong


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, str | None]
    start: int  # where its text begins, among all the pieces of text read


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.case = ShownCase()
        self.open: list[_Element] = []
        self.texts: list[str] = []
        self.cells: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in VOID:
            self.open.append(_Element(tag, dict(attrs), len(self.texts)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def handle_endtag(self, tag: str) -> None:
        if any(element.tag == tag for element in self.open):
            while self._close(self.open.pop()) != tag:
                pass

    def _close(self, element: _Element) -> str:
        tag, attributes, start = element
        if tag == "summary" or attributes.get("class") in ("note", "doubt"):
            del self.texts[start:]  # said about the source or value, and no part of it
        elif "data-char" in attributes:
            self._unescape(attributes["data-char"] or "", start)
        elif tag in ("th", "td"):
            self.cells.append("".join(self.texts[start:]))
        elif tag == "tr":
            self._end_row()
        elif "data-digest" in attributes:
            self.case.digest = "".join(self.texts[start:]).strip()
        elif name := attributes.get("data-results"):
            self._shown(name).failing_first = "data-failing-first" in attributes
        elif name := attributes.get("data-source"):
            self._shown(name).source = "".join(self.texts[start:])
        elif name := attributes.get("data-sha256"):
            self._shown(name).sha256 = "".join(self.texts[start:]).strip()
        elif name := attributes.get("data-exit"):
            code = "".join(self.texts[start:]).strip().rpartition(" ")[2]
            self._shown(name).exit_code = {"0": 0, "1": 1}.get(code)
        return tag

    def _unescape(self, code: str, start: int) -> None:
        """Puts the character back only if the escape that a reader sees is really its own."""
        is_character = code.isdecimal() and len(code) < 6
        if is_character and visible(chr(int(code))) == "".join(self.texts[start:]):
            self.texts[start:] = [chr(int(code))]

    def _end_row(self) -> None:
        cells, self.cells = self.cells, []
        names = [name for each in self.open if (name := each.attributes.get("data-results"))]
        if names and self.open[-1].tag != "thead":
            label, *given, actual, expected, outcome = cells + [""] * (4 - len(cells))
            self._shown(names[-1]).rows.append(Row(label, actual, expected, outcome))
            self._shown(names[-1]).inputs += given

    def _shown(self, name: str) -> ShownImplementation:
        return self.case.implementations.setdefault(name, ShownImplementation())
