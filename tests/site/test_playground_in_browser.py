"""The playground in Chromium. Pyodide is the npm package, also where the address is the CDN's."""

# A test's argument has the name of an imported fixture.
# ruff: noqa: F811

import json
import subprocess
import sys

import pytest
from test_site_in_browser import COLOUR_RULES, violations

from failuremap.archive.runtime import CDN
from support.archives import Archive
from support.browser import chromium, node_file, open_tab, serve, tab  # noqa: F401

CASE, SCRIPT_CASE = "cases/FA-00001/", "cases/FA-00002/"
FIXTURES = [
    {"label": "past 2**53", "input": 2**63 + 1, "expected": 2**64 + 2},
    {"label": "a float <b>\u202e", "input": 1.0, "expected": 2.01, "tolerance": 0.1},
    {"label": "long", "input": [0] * 50 + [1], "expected": ([0] * 50 + [1]) * 2},
    {"label": "nothing", "args": [None], "raises": "ValueError"},
]
FAILURE = """\
def solve(x):
    if isinstance(x, list):
        print("<i>a list</i>")
        x.append({1})
    if x is None:
        raise KeyError("none")
    return x * 3
"""
REPAIR = """\
def solve(x):
    if x is None:
        raise ValueError
    return x * 2
"""
SCRIPT = """\
import json, sys
print("starting")
actual = 3 + 2
seen = {"check": "three", "actual": actual, "expected": 6, "passed": actual == 6}
print(json.dumps({"observations": [seen], "passed": seen["passed"]}))
sys.exit(0 if seen["passed"] else 1)
"""


def built(folder, settings):
    archive = Archive(folder)
    archive.configure(settings)
    sources = {"failure": FAILURE, "attempt": None, "repair": REPAIR}
    archive.add(front="timeout = 0.25", fixtures=FIXTURES, **sources)
    sources |= {"failure": SCRIPT, "repair": SCRIPT.replace("+", "*")}
    archive.add("script", front='form = "script"', fixtures=None, **sources)
    archive.build()
    return archive.public


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    runtime = json.dumps(str(node_file("pyodide")))
    return built(tmp_path_factory.mktemp("own"), f"[playground]\nruntime = {runtime}")


@pytest.fixture(scope="module")
def base(public):
    with serve(public) as address:
        yield address


@pytest.fixture(scope="module")
def cdn_base(tmp_path_factory):
    with serve(built(tmp_path_factory.mktemp("cdn"), "")) as address:
        yield address


@pytest.fixture(scope="module")
def opened(chromium, base):
    with open_tab(chromium) as page:
        open_editor(page, base + CASE)
        yield page


@pytest.fixture
def editor(opened):
    """One page for many tests, since its first Python is slow to start."""
    opened.errors.clear()
    return opened


def open_editor(page, address):
    page.set_default_timeout(120_000)
    page.goto(address)
    page.get_by_role("button", name="Try your fix").click()
    page.locator("textarea").wait_for()


def status(page):
    return page.locator(".playground").get_by_role("status")


def run(page, source=None):
    if source is not None:
        page.locator("textarea").fill(source)
    page.locator("textarea").press("Control+Enter")
    page.get_by_role("button", name="Run").wait_for()
    return status(page).text_content()


def rows(page, table=".playground"):
    return page.locator(f"{table} tbody tr").evaluate_all("rows => rows.map(row => row.outerHTML)")


def column(page, name):
    at = {"actual": 3, "outcome": 1}[name]
    return page.locator(f".playground td:nth-last-child({at})").all_text_contents()


def test_the_failure_gives_the_recorded_table_and_it_is_accessible(editor):
    assert run(editor, FAILURE) == "0 of 4 passed"
    recorded = rows(editor, "[data-results=failure]")
    assert [row.replace(">x=", ">") for row in rows(editor)] == [
        row.replace(">x=", ">") for row in recorded
    ]
    assert column(editor, "actual")[:2] == [str(3 * (2**63 + 1)), "3.0"]
    assert violations(editor) == []
    editor.emulate_media(color_scheme="dark")
    editor.set_viewport_size({"width": 360, "height": 740})
    assert violations(editor, *COLOUR_RULES, "scrollable-region-focusable") == []
    assert editor.evaluate("document.documentElement.scrollWidth") == 360
    assert editor.errors == []


def test_the_repair_passes_whatever_an_earlier_run_left(editor):
    spoiler = "import builtins\nbuiltins.ValueError = KeyError\nprint('x' * 9000)\n1 / 0\n"
    assert run(editor, spoiler).endswith("ZeroDivisionError: division by zero (line 4)")
    assert editor.locator(".playground > details samp").text_content() == (
        "x" * 2000 + "\n[cut short]"
    )
    assert run(editor, REPAIR) == "4 of 4 passed"
    assert editor.errors == []


def test_runaway_code_is_stopped_and_the_other_fixtures_still_run(editor):
    runaway = """\
    if type(x) is int:
        print("looping", end="")
        while True: pass
    if type(x) is float:
        __import__("os")._exit(0)
    while type(x) is list:
        print("x" * 5000)
    if x is"""
    assert run(editor, REPAIR.replace("    if x is", runaway)) == "1 of 4 passed"
    assert column(editor, "outcome") == ["Timed out", "Crashed", "Crashed", "Passed"]
    looped, _, flooded, _ = column(editor, "actual")
    assert looped.endswith("Stopped after 2.75 s.Printed outputlooping")
    assert "more than 1024 KB" in flooded and len(flooded) < 2200


def test_the_reader_can_stop_a_run(editor):
    editor.locator("textarea").fill("while True: pass")
    editor.get_by_role("button", name="Run").click()
    editor.get_by_role("button", name="Stop").click()
    status(editor).get_by_text("Stopped.").wait_for()
    assert run(editor, "\ndef solve(:").startswith("The code does not load: SyntaxError")
    assert status(editor).text_content().endswith("(line 2)")


def test_the_page_s_policy_binds_the_reader_s_code(editor, base, cdn_base):
    """The other site is on another port, and would answer."""
    source = """\
from js import XMLHttpRequest
def solve(x):
    request = XMLHttpRequest.new()
    request.open("GET", {!r} if x else {!r}, False)
    request.send()
    return request.status
"""
    editor.route(cdn_base, lambda r: r.fulfill(headers={"Access-Control-Allow-Origin": "*"}))
    run(editor, source.format(base, cdn_base))
    own, *_, other = column(editor, "actual")
    assert own == "200"
    assert "NetworkError" in other


def test_a_script_runs_with_pyodide_from_the_cdn_s_address(tab, cdn_base):
    package = node_file("pyodide")  # here, since a skip inside the handler would be an error

    def from_the_package(route):
        file = package / route.request.url.removeprefix(CDN)
        kind = "text/javascript" if file.suffix == ".mjs" else "text/plain"  # wrong for .wasm
        route.fulfill(path=file, content_type=kind, headers={"Access-Control-Allow-Origin": "*"})

    tab.context.route(CDN + "*", from_the_package)
    open_editor(tab, cdn_base + SCRIPT_CASE)
    assert run(tab) == "0 of 1 passed"
    assert rows(tab) == rows(tab, "[data-results=failure]")
    assert tab.errors and all(f"another host: {CDN}" in each for each in tab.errors)
    tab.errors.clear()


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("+", "*", "<td>Passed</td>"),
        ("6", "5", "other labels or expected values"),
        ("else 1", "else 0", "disagree"),
        ("sys.exit", "print", "did not print its observations"),
        ("+ 2", "/ 0", "did not finish: ZeroDivisionError"),
    ],
)
def test_a_script_is_held_to_its_protocol(public, tmp_path, old, new, told):
    """The published Python alone, which starts far sooner outside a browser."""
    folder, library = public / "theme/playground", Archive(tmp_path)
    for path, text in json.loads((folder / "modules.json").read_bytes()).items():
        library.write(path, text)
    library.write("session.py", (folder / "session.py").read_bytes())
    program = """if True:
        import io, session, sys, types
        answers, sys.stdout = sys.stdout, io.StringIO()
        output = types.SimpleNamespace(to_bytes=lambda: sys.stdout.getvalue().encode())
        answers.write(session.Session(sys.argv[1], lambda: output).answer("script", sys.argv[2]))
    """
    case = (public / SCRIPT_CASE / "case.json").read_text(encoding="utf-8")
    command = [sys.executable, "-S", "-c", program, case, SCRIPT.replace(old, new)]
    assert told in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_it_loads_on_request_works_by_keyboard_and_keeps_the_draft(tab, base):
    requested = []
    tab.context.on("request", lambda request: requested.append(request.url.rpartition("/")[2]))
    tab.context.route("**/pyodide.mjs", lambda route: None)  # no Python is needed here
    tab.goto(base + CASE, wait_until="networkidle")
    assert set(requested) <= {"", "style.css", "site.js", "icon.svg"}
    tab.get_by_role("link", name="Try your fix").press("Enter")
    area = tab.locator("textarea:focus")
    assert area.input_value() == FAILURE
    tab.keyboard.press("Control+a")
    tab.keyboard.type("def solve(x):\nif x:\nreturn 1\n")
    tab.keyboard.press("Control+[")
    tab.keyboard.type("pass")
    tab.keyboard.press("Control+]")
    tab.keyboard.press("Control+z")
    draft = "def solve(x):\n    if x:\n        return 1\n    pass"
    assert area.input_value() == draft
    tab.keyboard.press("Tab")
    assert tab.locator(":focus").text_content() == "Run"

    tab.goto(base + CASE + "index.html")
    tab.get_by_role("button", name="Try your fix").press("Enter")
    assert area.input_value() == draft
    tab.keyboard.press("Shift+Tab")
    for text in (FAILURE, draft):  # Reset, then Undo reset
        tab.keyboard.press("Enter")
        assert tab.locator("textarea").input_value() == text
    open_editor(tab, base + SCRIPT_CASE)
    assert tab.locator("textarea").input_value() == SCRIPT


@pytest.mark.parametrize("lost", ["pyodide.mjs", "pyodide.asm.wasm"])
def test_a_load_that_fails_says_so(tab, base, lost):
    tab.context.route(f"**/{lost}", lambda route: route.abort())
    open_editor(tab, base + CASE)
    status(tab).get_by_text("Python could not be loaded from 127.0.0.1").wait_for()
    assert lost in status(tab).text_content()
    tab.errors.clear()


def test_a_load_that_stalls_says_so_and_run_tries_again(tab, base):
    tab.context.route("**/worker.js", lambda route: None)
    tab.clock.install()
    open_editor(tab, base + CASE)
    tab.clock.fast_forward(61_000)
    status(tab).get_by_text("nothing arrived for 60 s").wait_for()
    tab.context.route("**/worker.js", lambda route: route.abort())
    assert "its worker did not start" in run(tab)
    tab.errors.clear()


def test_without_javascript_or_from_disk_the_page_says_what_it_needs(chromium, base, public):
    for scripts, address in ((False, base + CASE), (True, (public / CASE / "index.html").as_uri())):
        with open_tab(chromium, java_script_enabled=scripts) as page:
            page.goto(address)
            assert "needs JavaScript and a web server" in page.inner_text("#playground + p")
