"""The page of each case of one mechanism."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from markupsafe import Markup

from failuremap.model import FAILURE, REPAIR, File, Implementation, Record, Site
from failuremap.site import markdown, results
from failuremap.site.addresses import FOLLOWED, case_path, resolve, root_of
from failuremap.site.diff import diff
from failuremap.site.forms import VIEWS
from failuremap.site.highlight import listing
from failuremap.site.theme import page_sources, render

SECTIONS = ("summary", "root_cause", "failure", "contract", "why_it_matters", "scope")
NEARBY = 10  # variants linked on either side


class Shown(NamedTuple):
    """One implementation, ready for the template."""

    name: str
    heading: str
    prose: Markup
    diff: Markup  # from the failure; empty for the failure itself
    listing: Markup
    rows: Markup
    tally: results.Tally
    run: Implementation


def case_pages(site: Site, records: Sequence[Record]) -> Iterator[File]:
    """What the variants share is rendered once: it is cached by its text, for this call alone."""
    link = partial(resolve, root=root_of(case_path("id")), pages=page_sources(site))
    prose = cache(partial(markdown.prose, link=link))
    compare = cache(diff)
    lay_out = cache(listing)

    def shown(record: Record, name: str, rows: Markup) -> Shown:
        run, failure = record.implementations[name], record.implementations[FAILURE]
        if name == FAILURE:
            repair = record.implementations.get(REPAIR, failure)
            changed, marked = Markup(), compare(run.source, repair.source).removed
        else:
            changed, _, marked = compare(failure.source, run.source)
        words = record.repair_explanation if name == REPAIR else record.approaches.get(name, "")
        source = lay_out(run.source, _anchor(name), marked, VIEWS[record.form].FOLDS_DATA)
        tally = results.tally(record, name)
        return Shown(name, _heading(name), prose(words), changed, source, rows, tally, run)

    for record in records:
        given = VIEWS[record.form].inputs(record)
        rows, matrix = results.tables(record, given)
        yield render(
            site,
            "case.html",
            case_path(record.id),
            record=record,
            prose={name: prose(getattr(record, name)) for name in SECTIONS},
            checks=len(record.implementations[FAILURE].observations),
            specimen=results.specimen(record, given),
            matrix=matrix,
            form=VIEWS[record.form],
            nearby=_nearby(record),
            implementations=[shown(record, name, html) for name, html in rows.items()],
            sources=[(source, bool(FOLLOWED.match(source))) for source in record.sources],
        )


def _nearby(record: Record) -> list[str | None]:
    """The variants to link to, with None for a gap. Linking all would be quadratic."""
    ids = list(record.variants.values())
    at = ids.index(record.id) if record.id in ids else 0
    start, stop = max(1, at - NEARBY), min(len(ids) - 1, at + NEARBY + 1)
    before, after = [None] * (start > 1), [None] * (stop < len(ids) - 1)
    return [*ids[:1], *before, *ids[start:stop], *after, *ids[1:][-1:]]


def _heading(name: str) -> str:
    if name in (FAILURE, REPAIR):
        return "The failure" if name == FAILURE else "The verified repair"
    number = name.partition("-")[2]
    return f"Unsuccessful fix {number}" if number else "The unsuccessful fix"


def _anchor(name: str) -> str:
    """Starts the id of each line: f12, a12, a2-12, r12. Short, since every line has it twice."""
    number = name.partition("-")[2]
    return name[0] + (number and number + "-")
