"""What a case page shows, and that it can be read back."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.lexers.python import PythonLexer

from failuremap.execution.harness.values import equal, plain, python_text
from failuremap.site import cells, highlight
from failuremap.site.diff import diff
from failuremap.site.page_reader import disagreements, read_case_page
from failuremap.text import HIDDEN
from support import gallery, made_up
from support.made_up import Read, case_page, record

quick = settings(max_examples=60, derandomize=True, deadline=None)


def words(html):
    return " ".join(Read(html).text.split())


def test_every_element_is_there_in_order():
    page = words(case_page(record(access="members")).partition("<body>")[2])
    elements = [
        "Failure Map",
        "← Case archive",
        "FA-00001 / Rate limits / Open access, repair for members",
        "Window too short · case 01",
        "Counters reset early.",
        "Verified by execution Variant 1 · 4 checks per implementation",
        "Download source bundle ↓ JSON ↗",
        "Root cause The divisor is wrong.",
        "The failure The code misses 2 of 4 fixtures. On the first, “mended”",
        "First failing fixture no. 1 of 4 mended Inputsolve([1, 2]) Actual[1, 9, 3]",
        "Unsuccessful approach Nearly a thousand",
        "▲ 1 fixed ✕ 1 still failing ▼ 1 newly broken",
        "Case contract Return the window.",
        "Why this case matters Bursts get through.",
        "1 / The failure 2 of 4 passed Exit 1",
        "Boundary fixtureInputActualExpectedOutcome",
        "SHA-256 / " + made_up.sha256(made_up.SOURCES["failure"].encode()),
        "2 / The unsuccessful fix 2 of 4 passed Exit 1",
        "Held in the member archive",
        "4 checks on record",
        "one repair serve every case",
        "by invitation",
        "Sign in to the archive ↗",
        "python check.py failure.py python check.py attempt.py Where",
        "Verification & scope One process.",
        "keep a mechanism’s variants together, and the mechanisms of an evaluation group",
        f"Python 3.12.1 at {made_up.AT}",
        "Case digest / " + record().digest,
    ]
    for element in elements:
        _, found, page = page.partition(element)
        assert found, element


def test_the_page_ends_in_the_repair_a_stub_or_a_plain_statement():
    stub, none, repair = (
        "Sign in to the archive",
        "No repair has been verified",
        "verified repair 4",
    )
    unrepaired = record(access="members", returned={"failure": made_up.RETURNED["failure"]})
    for made, ending in [(record(), repair), (record(access="members"), stub), (unrepaired, none)]:
        page = words(case_page(made))
        assert [each for each in (stub, none, repair) if each in page] == [ending]


def test_the_sign_in_link_leads_to_the_setting_or_else_the_stub():
    held = record(access="members")
    on = made_up.site(members={"sign_in_url": "https://example.org/in?a&b"})
    assert 'href="../../members/index.html">Sign in' in case_page(held)
    assert 'href="https://example.org/in?a&amp;b">Sign in' in case_page(held, on)


def test_the_matrix_says_how_each_fix_moved_each_fixture():
    rows = re.search('class="matrix">.*?<tbody>(.*?)</tbody>', case_page(record()), re.S)[1]
    assert [re.findall(">([^<]+)<", row) for row in rows.strip().split("\n")] == [
        ["mended", "✕ Failed", "▲ Fixed", "▲ Fixed"],
        ["stubborn", "✕ Failed", "✕ Still failing", "▲ Fixed"],
        ["fragile", "✓ Passed", "▼ Newly broken", "✓ Still passing"],
        ["control", "✓ Passed", "✓ Still passing", "✓ Still passing"],
    ]


def test_attempts_are_in_order_of_number():
    names = ["repair", "attempt-10", "attempt-2", "failure", "attempt"]
    returned = {name: made_up.RETURNED[name.partition("-")[0]] for name in names}
    shown = Read(case_page(record(returned=returned))).values("data-source")
    assert shown == ["failure", "attempt", "attempt-2", "attempt-10", "repair"]


@pytest.mark.parametrize(
    ("actual", "expected", "marked"),
    [
        ([1, 9, 3], [1, 2, 3], ("[1, «9», 3]", "[1, «2», 3]")),
        ([1, 3], [1, 2, 3], ("[1, 3]", "[1, «2», 3]")),
        ([True, 1.0], [1, 1], ("[«True», 1.0]", "[«1», 1]")),
        ([1.004, 2], [1, 3], ("[1.004, «2»]", "[1, «3»]")),
        ({"a": [0], "b": 1}, {"a": [1]}, ("{'a': [«0»], «'b': 1»}", "{'a': [«1»]}")),
        ("2024-W01", "2025-W01", ("'202«4»-W01'", "'202«5»-W01'")),
        ("allow", "deny", ("«'allow'»", "«'deny'»")),
        ({1}, {"$set": "{1}"}, ("«{1}»", "«{'$set': '{1}'}»")),
    ],
)
def test_the_elements_that_differ_are_marked(actual, expected, marked):
    texts = cells.contrasted(plain(actual), plain(expected), tolerance=0.01)
    assert tuple(t.replace(cells.START, "«").replace(cells.END, "»") for t in texts) == marked


texts = st.text("a$'\"<\\\ufdd0", max_size=4)
values = st.recursive(
    st.none() | st.integers(0, 2) | st.floats() | texts | st.sets(texts, max_size=1),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
).map(plain)


@quick
@given(values, values)
def test_marks_change_no_character_and_appear_when_values_differ(actual, expected):
    pair = cells.contrasted(actual, expected)
    shown = [Read(cells.cell(text, long=10_000)).text for text in pair]
    assert shown == [python_text(actual), python_text(expected)]
    assert (cells.START in "".join(pair)) != equal(actual, expected)


def test_a_long_value_folds_behind_its_first_difference():
    assert re.search("<summary>…[^<]*149, <mark>-1</mark>", case_page(gallery.troubled(1)))


def test_errors_timeouts_and_printed_text_are_readable():
    page = case_page(gallery.troubled(1))
    rows = read_case_page(page).implementations["failure"].rows
    assert rows[1:3] == [
        ("raises", "raises KeyError", "1.5", "Error"),
        ("hangs", "timeout", "raises ValueError", "Timed out"),
    ]
    for text in ("KeyError: '<k>' (line 2)", "within 0.01", r"<one> two \x1b[31m", "Draft"):
        assert text in words(page)
    assert "javascript:alert(1)" not in Read(page).values("href")


def test_an_integer_keeps_every_digit():
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        made = record(returned={"failure": [10**99_000, 0, 0, 0]})
        rows = read_case_page(case_page(made)).implementations["failure"].rows
    finally:
        sys.set_int_max_str_digits(limit)
    assert rows[0].actual == "1" + "0" * 99_000


def test_a_diff_marks_tokens_and_leaves_out_what_is_far_away():
    before = "".join(f"line_{number} = x // 100\n" for number in range(1, 31))
    after = before.replace("_5 = x // 100", "_5 = x // 1000").replace(
        "line_20 =", "a < b\nline_20 ="
    )
    html, removed, added = diff(before, after)
    assert "- line_5 = x // <del>100</del>" in html
    assert "+ line_5 = x // <ins>1000</ins>" in html
    assert "+ <ins>a &lt; b</ins>" in html
    assert " ".join(Read(html).values("data-line")) == "3 4 5 5 6 7 18 19 20 21 22"
    assert (removed, added) == ({5}, {5, 20})


def test_a_long_source_with_repeated_lines_still_gets_a_close_diff():
    before = "".join(f"x{number} = 1\n\n" for number in range(200))
    _, removed, added = diff(before, before.replace("x1 = 1", "y").replace("x198 = 1", "z"))
    assert removed == added == {3, 397}


pieces = [*"'\"#\\\n\t <&x1([\x0b\u202e\r", "'''", "f'{", "def ", "N = 1\n", "\nt = [" + "1," * 400]
sources = st.lists(st.sampled_from(pieces), max_size=14).map(lambda some: "".join(some) + "\n")


@quick
@given(sources, sources, st.sampled_from(["function", "script"]))
def test_any_source_is_shown_exactly(failure, attempt, form):
    page = case_page(record(code={"failure": failure, "attempt": attempt}, form=form))
    shown = read_case_page(page).implementations
    assert (shown["failure"].source, shown["attempt"].source) == (failure, attempt)
    assert not HIDDEN.search(page)


def test_colours_are_those_of_pygments_on_the_whole_file():
    source = (made_up.ROOT / "src/failuremap/site/cells.py").read_text(encoding="utf-8")
    tokens = PythonLexer().get_tokens_unprocessed(source)
    keywords = [text for _, kind, text in tokens if highlight._tags(kind)[0] == "<b>"]
    assert re.findall("<b>(.*?)</b>", "\n".join(highlight.highlighted(source))) == keywords


def test_a_script_has_its_data_folded_and_plain():
    made = gallery.script(1)
    folded = re.search("<details id=f4>.*?</summary><pre>(.*?)</pre>", case_page(made), re.S)[1]
    assert folded.startswith("table = [")
    assert folded in made.implementations["failure"].source


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({}, ["['first', "]),
        ({"variant": 2}, ["['second',"]),
        ({"variant": 3}, []),
        ({"label": "not what was reported"}, []),
        ({"loop": "for label, given, expected in table:"}, []),
        ({"loop": "for row in shuffle(table):"}, []),
    ],
)
def test_a_script_has_inputs_only_where_its_table_matches_its_report(options, shown):
    inputs = (
        read_case_page(case_page(gallery.script(1, **options))).implementations["failure"].inputs
    )
    assert [text[:10] for text in inputs] == shown


@pytest.mark.parametrize("made", gallery.records(), ids=lambda made: made.id)
def test_a_page_agrees_with_its_record(made):
    assert disagreements(case_page(made), made) == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (record().digest, "0" * 64, "another case digest"),
        (">100<", ">101<", "another source for failure"),
        (">100<", "><span data-char=49>7</span>00<", "another source for failure"),
        (record().implementations["attempt"].sha256, "0", "another SHA-256 for attempt"),
        ("Exit 0", "Exit 1", "another exit code for repair"),
        ("<mark>9</mark>", "2", 'another "actual" in row 1 for failure'),
        ("<mark>2</mark>", "9", 'another "expected" in row 1 for failure'),
        ("<td>Failed", "<td>Passed", 'another "outcome" in row 1 for failure'),
        ("<th>control", "<th>other", 'another "label" in row 4 for failure'),
        ("<td>[1, 2]</td>", "<td>[]</td>", "other inputs for failure"),
        ("</tbody>", "<tr><td>x</td></tr></tbody>", "another number of rows for failure"),
        ('="repair"', '="other"', "does not show repair"),
        ('="repair"', '="other"', "shows other, which the record does not hold"),
    ],
)
def test_an_altered_page_is_noticed(old, new, complaint):
    assert complaint in "\n".join(disagreements(case_page(record()).replace(old, new), record()))
