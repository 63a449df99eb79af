"""Markdown keeps what was typed, runs nothing and loads nothing."""

import pytest

from failuremap.site import markdown
from support import made_up
from support.made_up import Read


def html(text):
    return str(markdown.prose(text, lambda url: url))


@pytest.mark.parametrize(
    "typed",
    [
        "a*b*c",
        "2**3**4",
        "__init__ and __main__.py",
        "fns[i](x) and grid[i][j](x) and f(x)[0](y)",
        "<stdin> and <std:vector>",
        "(a+b)*(c+d)*(e+f)",
        "f(*args, **kwargs)*2",
        "SELECT *, count(*)",
        "*.py or **/*.md or /* a comment */",
        "snake_case_name and x_*y*_z",
        r"\d+\.\d and \\server\share",
        "&amp; and &lt; and &#65;",
        "{{ 7*7 }} and {% x",
        '<script>alert("x")</script> <img src=x onerror=y>',
        "[x](javascript:alert(1)) [y](JaVaScRiPt:z) [z](data:text/html,x) <javascript:x>",
    ],
)
def test_code_typed_without_backticks_survives(typed):
    assert Read(html(typed)).text == typed + "\n"
    assert [tag for tag, _ in Read(html(typed)).tags] == ["p"]
    assert typed in Read(made_up.case_page(made_up.record(contract=typed))).text


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("It is *not* so.", "<em>not</em>"),
        ("It is (**very**) so.", "<strong>very</strong>"),
        ("It is _**not**_.", "<em><strong>not</strong></em>"),
        ("It is _not_.", "<em>not</em>"),
        ("**Note:** this", "<strong>Note:</strong>"),
        ("这是**重要**的", "<strong>重要</strong>"),
        (r"A \*star\*", "A *star*"),
        ("See [it](https://example.org/a_b).", '<a href="https://example.org/a_b">it</a>'),
        ("See [it][1].\n\n[1]: https://example.org/", '<a href="https://example.org/">it</a>'),
        ("| a |\n|--:|\n| 1 |", '<td class="right">1</td>'),
        ("```python\nreturn 1\n```", "<b>return</b> <span class=n>1</span>"),
        ("```\n<b>\n```", "<code>&lt;b&gt;\n</code>"),
        ("##### Deep", "<h3>Deep</h3>"),
        ("![plot](plot.png)", '<img src="plot.png" alt="plot">'),
        ("![plot](https://example.org/p.png)", '<p><a href="https://example.org/p.png">plot</a>'),
        ("![plot](//example.org/p.png)", "<p>![plot](//example.org/p.png)</p>"),
        ("[![ci](https://example.org/b.svg)](a)", '<p><a href="a">ci</a></p>'),
    ],
)
def test_markdown_is_still_markdown(typed, shown):
    assert shown in html(typed)


def test_plain_sentences_and_spans():
    assert html('One "a" & `b < c`\ntwo.\n\nThree') == (
        "<p>One &quot;a&quot; &amp; <code>b &lt; c</code>\ntwo.</p>\n<p>Three</p>\n"
    )


def test_links_in_a_page_follow_it_to_its_address():
    pages = {
        "about.md": "# About `us`\n\n## Main\n\n## Main\n\n[a](docs/a.md#x) [b](/) ![c](c.png)",
        "docs/a.md": "[up](../about.md) [list](/tags/) [same](index.md) [bare](../about)",
        "docs/index.md": "Text.",
    }
    files = made_up.files(made_up.site(pages=pages), [])
    about = Read(files["about/index.html"])
    assert {"../docs/a/index.html#x", "../index.html", "../c.png"} <= {*about.values("href", "src")}
    assert about.values("id") == ["q", "main", "main-1", "main-1-1"]
    assert "About us · Failure Map" in about.text
    body = Read(files["docs/a/index.html"].decode().partition("<article")[2].partition("</art")[0])
    expected = ["about/index.html", "tags/index.html", "docs/index.html", "about/index.html"]
    assert body.values("href") == ["../../" + each for each in expected]
    assert b"<h1>Docs</h1>" in files["docs/index.html"]
