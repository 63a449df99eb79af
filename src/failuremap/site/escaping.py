"""Text as HTML."""

import re

from markupsafe import Markup

from failuremap.text import HIDDEN, visible

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def escape(text: str) -> str:
    """For an element's content only. Quotes stay, as code is full of them and pages stay small."""
    if "&" not in text and "<" not in text and ">" not in text:
        return text
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape_code(text: str) -> str:
    """Also shows each hidden character as an escape that remembers it, for the copy button."""
    if text.isascii() and text.isprintable():
        return escape(text)
    return HIDDEN.sub(
        lambda found: f"<span data-char={ord(found[0])}>{visible(found[0])}</span>", escape(text)
    )


def title_html(title: str) -> Markup:
    """A title is plain text, but for spans in backticks."""
    return Markup(CODE_SPAN.sub(r"<code>\2</code>", escape(title)))


def plain_title(title: str) -> str:
    return CODE_SPAN.sub(r"\2", title)
