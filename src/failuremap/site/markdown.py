"""Markdown as HTML that runs nothing, loads nothing from afar, and keeps code as it was typed."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from failuremap.site.addresses import SCHEME, is_followed
from failuremap.site.escaping import escape
from failuremap.text import name_key, visible

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

ESCAPABLE = frozenset("*_`[]|#<>\n")
OPENERS = frozenset("([{\"'“‘«—–")
CLOSERS = frozenset(")]}\"'”’»—–-.,;:!?")


def prose(text: str, link: Callable[[str], str]) -> Markup:
    """A section of a case. `link` gives the address to use for each one written."""
    text = visible(text).strip("\n")
    return _html(_parser().parse(text), link, top=3) if text else Markup()


def document(text: str, link: Callable[[str], str]) -> tuple[str, Markup]:
    """A page's opening heading, as typed, and the rest with an anchor on each heading."""
    tokens, title = _parser().parse(visible(text)), ""
    if tokens and tokens[0].tag == "h1":
        title, tokens = tokens[1].content, tokens[3:]
    taken = {"main", "q"}  # the theme's own
    for token, inline in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            anchor = name_key(re.sub(r"[^\w\s-]", "", inline.content))
            while anchor in taken:
                anchor += "-1"
            taken.add(anchor)
            token.attrSet("id", anchor)
    return title, _html(tokens, link, top=2)


def _html(tokens: list["Token"], link: Callable[[str], str], top: int) -> Markup:
    levels = sorted({token.tag for token in tokens if token.type == "heading_open"})
    for token in tokens:
        if token.type.startswith("heading_"):  # the outline carries on from the page's
            token.tag = f"h{min(6, top + levels.index(token.tag))}"
        elif token.type in ("fence", "code_block"):
            token.type, token.content = "html_block", _code_block(token.info, token.content)
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")  # it may scroll
        elif style := token.attrs.pop("style", None):  # the security policy forbids these
            token.attrSet("class", str(style).removeprefix("text-align:"))
        inside_link = False
        for child in token.children or ():
            inside_link = child.nesting > 0 if child.tag == "a" else inside_link
            if child.type == "link_open":
                child.attrSet("href", link(str(child.attrs["href"])))
            elif child.type == "image":
                _place_image(child, link, inside_link)
    parser = _parser()
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _place_image(image: "Token", link: Callable[[str], str], inside_link: bool) -> None:
    address = str(image.attrs["src"])
    if not SCHEME.match(address):
        image.attrSet("src", link(address))
        return
    shape = Markup("{1}" if inside_link else '<a href="{0}">{1}</a>')
    image.type, image.content = "html_inline", str(shape.format(address, image.content or address))


def _code_block(language: str, code: str) -> str:
    from failuremap.site.highlight import highlighted

    is_python = language.strip().lower() in ("python", "py")
    shown = "\n".join(highlighted(code)) if is_python else escape(code)
    return f'<pre tabindex="0"><code>{shown}</code></pre>\n'


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "xhtmlOut": False})
    parser.enable("table").disable("entity")
    parser.validateLink = is_followed  # type: ignore[method-assign]
    parser.inline.ruler.before("escape", "keep_code", _keep_code)
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser


def _keep_code(state: "StateInline", silent: bool) -> bool:
    """Takes as text the bracket of `fns[i](x)` and the backslashes of `\\d\\.` and `\\\\`."""
    text, at = state.src, state.pos
    before = text[at - 1] if at else " "
    if text[at] == "[" and (before in "])" or _is_word(before)):
        kept = "["
    elif text[at] == "\\" and text[at + 1 : at + 2] not in ESCAPABLE:
        kept = "\\\\" if text.startswith("\\\\", at, state.posMax) else "\\"
    else:
        return False
    if not silent:
        state.pending += kept
    state.pos += len(kept)
    return True


def _emphasis(state: "StateInline", silent: bool) -> bool:
    """Emphasis only round whole words, and never by two underscores."""
    from markdown_it.rules_inline import emphasis

    text, start = state.src, state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before = text[max(0, start - 8) : start].rstrip("*_")[-1:] or " "
    after = text[state.pos : state.pos + 8].lstrip("*_")[:1] or " "
    dunder = text.startswith("__", start)
    opens = (_is_gap(before) or before in OPENERS) and after not in ")]},.;:/="
    closes = (_is_gap(after) or after in CLOSERS) and before not in "([{/"
    for delimiter in state.delimiters[start - state.pos :]:
        delimiter.open = delimiter.open and opens and not dunder
        delimiter.close = delimiter.close and closes and not dunder
    return True


def _is_gap(character: str) -> bool:
    """Chinese and Japanese put no space between words."""
    return character.isspace() or unicodedata.east_asian_width(character) in ("W", "F")


def _is_word(character: str) -> bool:
    return character.isalnum() and not _is_gap(character)
