"""The `<slide>` marks in a lesson's source: taking them out, and refusing one that is misplaced."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from coursekit.material import CourseError

SLIDE_MARK = re.compile(
    r"<slide(?: more)?(?: lead)?>((?:(?!<slide|\n\s*\n).)+?)</slide>| *<slide skip/>", re.S
)
ANY_SPELLING = re.compile(r"(?:</?slide\b|<[ /\\]*slides?\b[\w /]*>).{0,50}", re.I)
# What the deck knows by its form, which a mark would hide: as HTML.
TAKEN_UNASKED = re.compile(
    r"<h\d>.*<slide|</h1>\n<p><slide[^>]*><em>"
    r"|<p>(?:<strong>)?<slide[^>]*>(?:<strong>)?"
    r"(?:(?:Predict|To reflect on|Try this|\d+)\.|\([a-h]\))(?:</slide>)?</strong>"
)


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table")
    return parser.use(dollarmath_plugin, double_inline=True, allow_labels=False)


_MARKDOWN = markdown_parser()


def unmarked(source: str) -> str:
    return SLIDE_MARK.sub(lambda mark: mark[1] or "", source)


def check_marks(name: str, cell: NotebookNode) -> None:
    """Refuse a mark in a lesson that would reach the notebook, spoil the page or do nothing."""
    is_prose = cell.cell_type == "markdown"
    unread = cell.metadata.get("incorrectly_encoded_metadata", "")  # jupytext's name
    if "slide=" in unread or (is_prose and "slide" in cell.metadata):
        raise CourseError(f'{name}: slide= goes on a code cell, in quotes, like slide="printout".')
    if not is_prose:
        refuse_marks(name, cell)
    for text, fault in _faults(cell.source):
        raise CourseError(f"{name}: “{text[:70]}” {fault}.")


def refuse_marks(name: str, cell: NotebookNode) -> None:
    if mark := ANY_SPELLING.search(cell.source):
        raise CourseError(f"{name}: “{mark[0]}” is out of place. Marks go in a lesson's prose.")


def _faults(source: str) -> Iterator[tuple[str, str]]:
    if stray := ANY_SPELLING.search(unmarked(source)):
        yield (
            stray[0],
            "is no mark. Write <slide>, <slide more>, <slide lead> or <slide more lead>, in small "
            "letters, and close it with </slide> within one paragraph. <slide skip/> stands alone",
        )
    for mark in SLIDE_MARK.finditer(source):
        if fault := _misplacement(source, mark):
            yield " ".join(mark[0].split()), fault


def _misplacement(source: str, mark: re.Match[str]) -> str:
    """A mark is in its place if it changes neither how its passage reads, nor the rest."""
    html = _MARKDOWN.render(
        unmarked(source[: mark.start()]) + mark[0] + unmarked(source[mark.end() :])
    )
    is_harmless = unmarked(html) == _MARKDOWN.render(unmarked(source))
    if not mark[1]:
        return "" if is_harmless else "goes at the end of a paragraph, on the same line"
    if TAKEN_UNASKED.search(html):
        return "marks a heading or a prompt, which the deck takes unasked"
    if not is_harmless or f">{_MARKDOWN.renderInline(mark[1])}</slide>" not in html:
        return (
            "must hold running text, on the same lines, with any bold, link, code or formula "
            "whole. Headings, lists, tables and display formulas need no marks"
        )
    return ""
