"""A student's Markdown, maths and pictures as HTML that runs nothing and fetches nothing."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from coursekit.grading.answers import Answer

MAX_FORMULA = 2_000  # characters. A longer one is shown as typed
MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let)\b")  # can expand without end
TAGS = {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"}
TAGS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {"display", "displaystyle", "mathvariant", "accent", "stretchy", "fence", "form"}
ATTRIBUTES |= {"columnalign", "linethickness", "movablelimits", "width"}


@lru_cache(maxsize=256)
def rendered(answer: Answer | str) -> Markup:
    answer = Answer(answer) if isinstance(answer, str) else answer
    unshown = dict(answer.pictures)
    page = Markup(_MARKDOWN.render(answer.text, {"pictures": dict(unshown), "unshown": unshown}))
    page += Markup("").join(picture(address, name) for name, address in unshown.items())
    return page + (Markup("<pre>{}</pre>").format(answer.code) if answer.code else "")


def as_typed(answer: Answer | str) -> Markup:
    """For a notebook, where Jupyter sets the maths itself and a blank line would end the HTML."""
    text = answer if isinstance(answer, str) else f"{answer.text}\n{answer.code}".strip()
    return Markup("<p>{}</p>").format(Markup("<br>").join(text.splitlines()))


def picture(address: str, name: str = "") -> Markup:
    return Markup('<img src="{}" alt="{}">').format(address, name or "A picture in the notebook")


def _image(_: Any, tokens: Sequence[Token], at: int, options: Any, env: dict) -> str:
    source = unquote(str(tokens[at].attrs["src"]))
    name = source.removeprefix("attachment:")
    if name not in env["pictures"]:
        return Markup("<em>[A picture that is not in the notebook: {}]</em>").format(source[:200])
    env["unshown"].pop(name, None)
    return picture(env["pictures"][name], tokens[at].content)


def _maths(_: Any, tokens: Sequence[Token], at: int, options: Any, env: dict) -> str:
    source = tokens[at].content
    typed = Markup("<code>{}</code>").format(source)
    if len(source) > MAX_FORMULA or MACRO.search(source):
        return typed
    source = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", source)
    source = re.sub(r"\{align(?:ed)?\}", "{align*}", source)
    source = re.sub(r"\\arg(?![A-Za-z])", r"\\operatorname{arg}", source)  # the converter lacks it
    display = "inline" if tokens[at].type == "math_inline" else "block"
    try:
        return _mathml(convert_to_element(source, display=display))
    except Exception:  # the converter has an error class for each way to mistype
        return typed


def _mathml(element: Element) -> str:
    """Written out here, as the converter's own writer lets HTML through in \\text{}."""
    tag = element.tag if element.tag in TAGS else "mrow"
    kept = "".join(f' {k}="{escape(v)}"' for k, v in element.attrib.items() if k in ATTRIBUTES)
    text = escape(html.unescape(element.text or ""))
    if text == "‖" and not kept:  # a norm's bar would grow to the tallest thing on its line
        kept = ' stretchy="false"'
    return f"<{tag}{kept}>{text}{''.join(map(_mathml, element))}</{tag}>"


def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default").disable(["link", "autolink", "reference"])  # and no HTML
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_digits=False)
    parser.use(amsmath_plugin)
    # A Markup added to the parser's plain text would escape that text again.
    parser.add_render_rule("image", lambda *given: str(_image(*given)))
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, lambda *given: str(_maths(*given)))
    return parser


_MARKDOWN = _parser()
