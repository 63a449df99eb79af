"""The pages of this repository's own archive, as `failuremap build` writes them."""

# A test's argument has the name of an imported fixture.
# ruff: noqa: F811

import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import pytest

from failuremap.records.case_json import decode_record
from failuremap.site.page_reader import disagreements
from support import made_up
from support.archives import Archive
from support.browser import chromium, open_tab, serve, tab  # noqa: F401
from support.made_up import ROOT, Read


def build(folder, *flags):
    command = [sys.executable, "-m", "failuremap", "build", *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def cases(site):
    for file in sorted(site.glob("cases/*/case.json")):
        yield decode_record(file.read_bytes(), file.name), file.with_name("index.html")


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for name in ("cases", "site_src"):
        shutil.copytree(ROOT / name, folder / name)
    build(folder)
    return folder / "public"


def test_no_link_or_anchor_is_broken(public):
    siblings = {page for record, page in cases(public) if record.variant > 1}
    pages = {
        "/" + file.relative_to(public).as_posix(): Read(file.read_bytes())
        for file in public.rglob("*.html")
        if file not in siblings
    }
    assert len(pages) > 20
    ids = {path: set(page.values("id")) for path, page in pages.items()}
    for path, page in pages.items():
        for link in set(page.values("href", "src", "action")):
            target = urlsplit(urljoin(path, link))
            if not target.scheme:
                assert path == "/404.html" or not link.startswith("/"), (path, link)
                assert target.path in ids or (public / unquote(target.path[1:])).is_file(), link
                assert not target.fragment or target.fragment in ids[target.path], (path, link)


def test_pages_agree_with_their_records(public):
    first = [(record, page) for record, page in cases(public) if record.variant == 1]
    assert first
    for record, page in first:
        assert disagreements(page.read_text(encoding="utf-8"), record) == [], record.id


def test_pages_are_small(public):
    sizes = [page.stat().st_size for record, page in cases(public) if record.form == "function"]
    assert statistics.median(sizes) <= 30_000
    _, page = next(cases(public))
    loaded = re.findall(r'"([^":]+\.(?:css|js))"', page.read_text(encoding="utf-8"))
    assert 0 < sum((page.parent / file).stat().st_size for file in loaded) <= 30_000


def test_the_reference_scripts_have_small_pages_with_inputs(tmp_path):
    Archive(tmp_path).copy_reference()
    build(tmp_path)
    made = list(cases(tmp_path / "public"))
    assert len(made) == 10
    for record, page in made:
        html = page.read_text(encoding="utf-8")
        assert page.stat().st_size <= 70_000
        assert "<th>Input</th>" in html
        assert disagreements(html, record) == []


def test_the_first_screen_shows_the_bug(chromium, public):
    """On the five pages that have the most to show there."""

    def amount(case):
        html = case[1].read_text(encoding="utf-8")
        return len(case[0].title + case[0].summary + case[0].root_cause) + len(
            re.search('class="specimen">.*?</dl>', html, re.S)[0]
        )

    with open_tab(chromium, viewport={"width": 1280, "height": 800}) as page:
        for record, file in sorted(cases(public), key=amount)[-5:]:
            page.goto(file.as_uri())
            for part in ("h1", "#root-cause + *", ".specimen dl"):
                box = page.locator(part).bounding_box()
                assert box["y"] + box["height"] <= 800, (record.id, part)


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="the commands need sha256sum")
def test_a_reader_downloads_the_bundle_and_runs_the_page_s_commands(tab, public, tmp_path):
    record = next(record for record, _ in cases(public) if "repair" in record.implementations)
    with serve(public) as base:
        tab.goto(f"{base}cases/{record.id}/")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="Download source bundle").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
        commands = tab.locator("#reproduce + div pre").text_content().splitlines()
    script = "".join(f"{command} > /dev/null; echo $?\n" for command in commands)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    codes = subprocess.check_output(["sh", "-c", script], cwd=tmp_path, env=path, text=True)
    recorded = [each.exit_code for each in record.implementations.values()]
    assert list(map(int, codes.split())) == [0, 0, *recorded]


def test_no_address_is_a_name_that_windows_reserves(archive):
    archive.add(category="Aux", front='tags = ["nul", "COM1"]\nevaluation_group = "con"')
    archive.build("--strict")
    names = {path.name for path in archive.public.rglob("*")}
    assert not names & {"aux", "nul", "com1", "con"}
    links = re.findall(
        r'href="\.\./\.\./((?:tags|groups|categories)/[\w-]+/index.html)', archive.page()
    )
    assert len(links) == 4 and all((archive.public / link).is_file() for link in links)


@pytest.mark.parametrize(
    ("count", "variant", "linked"),
    [(1, 1, 1), (2, 2, 2), (12, 1, 12), (1000, 1, 12), (1000, 500, 23)],
)
def test_a_page_links_only_the_variants_near_it(count, variant, linked):
    ids = {str(number): f"FA-{number:05}" for number in range(1, count + 1)}
    page = made_up.case_page(made_up.record(id=ids[str(variant)], variant=variant, variants=ids))
    shown = re.findall(r">(FA-\d+)</a>", page.partition("<dt>Variants")[2])
    assert len(shown) == len({*shown}) == linked
    assert {ids["1"], ids[str(variant)], ids[str(count)]} <= {*shown}
