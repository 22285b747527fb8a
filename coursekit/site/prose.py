"""A lesson's Markdown as HTML, and the pieces that pages and decks cut it into."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from coursekit.site.maths import mathml
from coursekit.slide_marks import markdown_parser

TEMPLATES = Environment(
    loader=PackageLoader("coursekit.site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PARTS: Any = TEMPLATES.get_template("parts.html").module


def parse(page: str) -> BeautifulSoup:
    return BeautifulSoup(page, "html.parser")


def blocks(page: str) -> list[Tag]:
    return list(parse(page).find_all(recursive=False))


def inner(block: Tag) -> Markup:
    return Markup(block.decode_contents())


def kind(block: Tag) -> str:
    return block.get_attribute_list("class")[0] if block.has_attr("class") else block.name


def markdown(text: str) -> str:
    return _MARKDOWN.render(text)


def code(source: str, language: str = "python") -> Markup:
    lexer = PythonLexer() if language == "python" else TextLexer()
    return PARTS.code(Markup(highlight(source, lexer, HtmlFormatter(nowrap=True))))


def lead_in(block: Tag) -> str:
    """The bold words that open a paragraph, such as "Predict."."""
    first = block.contents[0] if block.name == "p" and block.contents else None
    return first.get_text() if isinstance(first, Tag) and first.name == "strong" else ""


def sentences(paragraph: Tag) -> list[Markup]:
    """A paragraph's sentences, as HTML. None ends inside a formula, link, bracket or bold text."""
    whole, masked = "", ""
    for child in paragraph.children:
        if isinstance(child, Tag):
            whole += (part := child.decode())
            masked += child.get_text()[-1:].upper().rjust(len(part), "X")
        else:
            whole += (part := html.escape(str(child), quote=False))
            masked += part
    masked = re.sub(r"\([^()]*(.\))", lambda aside: aside[1].rjust(len(aside[0]), "X"), masked)
    gaps = re.finditer(r"(?<!\bal)(?<!\b[A-Z])[.?!][\")]?\s+(?![a-z])", masked)
    cuts = [0, *(gap.end() for gap in gaps), len(whole)]
    return [Markup(whole[start:end].strip()) for start, end in pairwise(cuts) if start < end]


def _maths(_: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    if tokens[at].type == "math_inline":
        return f'<span class="maths">{mathml(tokens[at].content, display=False)}</span>'
    formula = mathml(tokens[at].content, display=True)
    tag = "div" if tokens[at].block else "span"
    return f'<{tag} class="formula" tabindex="0">{formula}</{tag}>\n'


def _parser() -> MarkdownIt:
    parser = markdown_parser()
    for token in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(token, _maths)
    parser.add_render_rule(
        "fence", lambda _, tokens, at, *rest: str(code(tokens[at].content, tokens[at].info))
    )
    return parser


_MARKDOWN = _parser()
