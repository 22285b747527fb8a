"""A notebook or a Markdown file as the body of a page, with the pictures that it needs."""

import base64
import hashlib
import io
import json
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from bs4 import BeautifulSoup, NavigableString, Tag
from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image

from coursekit import render
from coursekit.authorship import checks_in
from coursekit.exercises import PLACEHOLDERS
from coursekit.material import CourseError, read_notebook
from coursekit.site import states
from coursekit.site.prose import PARTS, blocks, code, kind, lead_in, markdown, parse
from coursekit.site.quick_checks import make_clickable
from coursekit.slide_marks import unmarked

ON_SLIDES = {"highlight": "code", "printed": "printout", "still": "figure"}
PROMPTS = ("Predict.", "To reflect on.")
NOTEBOOK_ONLY = re.compile(r"▸|Run All|Shift\+Enter|Jupyter|\b[Rr]un\b[^.]*\bcells?\b")


@dataclass
class Page:
    """Addresses in `body` start from the site's top folder. `moved` fits them to a subfolder."""

    source: Path
    body: BeautifulSoup = field(default_factory=lambda: parse(""))
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return address(f"{self.source.parent.name}/{self.source.name}").removesuffix(".html")

    @property
    def title(self) -> str:
        return self.body.h1.get_text() if self.body.h1 else self.source.stem

    @property
    def question(self) -> Tag | None:
        """The line in italics beneath a lesson's title."""
        return self.body.select_one("h1 + p.aside")


def address(file: str) -> str:
    """The page for one of the course's files."""
    return re.sub(r"\.(ipynb|md)$", ".html", file.removeprefix("notebooks/"))


def read_page(source: Path, site: Path, published: set[str]) -> Page:
    page = Page(source)
    if source.suffix == ".md":
        page.body = parse(markdown(source.read_text("utf-8")))
    else:
        page.body = parse("\n".join(_cells(page, site)))
    for link in page.body.select("a[href]:not([href*=':'], [href^='#'])"):
        file = str(link["href"]).partition("#")[0]
        link["href"] = address(posixpath.normpath(f"{source.parent.name}/{file}"))
        if link["href"] not in published:
            link.unwrap()
    for table in page.body("table"):
        table.wrap(page.body.new_tag("div", attrs={"class": "wide", "tabindex": "0"}))
    for paragraph in page.body.find_all("p", recursive=False):
        if [child.name for child in paragraph.contents] == ["em"]:  # type: ignore[attr-defined]
            paragraph["class"] = "aside"
        elif lead_in(paragraph) in PROMPTS:
            paragraph["class"] = "prompt"
        elif NOTEBOOK_ONLY.search(paragraph.get_text()):
            paragraph["class"] = "notebook-only"
    make_clickable(page.body)
    return page


def moved(html: str, name: str) -> str:
    """`html` as it has to read on the page called `name`."""
    page = parse(html)
    for attribute in ("href", "src", "data-folder"):
        for tag in page.select(f"[{attribute}]:not([{attribute}*=':'], [{attribute}^='#'])"):
            tag[attribute] = "../" * name.count("/") + str(tag[attribute])
    for mark in page("slide"):
        mark.unwrap()
    for formula in page.select(".maths"):
        _keep_punctuation(formula)
    _tie_values(page)
    return page.decode()


def _tie_values(page: Tag) -> None:
    """Keep "λ = 0.1" on one line where it is written as plain text."""
    for text in page.find_all(string=re.compile(" [=≈] ")):
        if not text.find_parent(["pre", "code", "figure"]):
            text.replace_with(re.sub(" ([=≈]) ", "\xa0\\1\xa0", text))


def _keep_punctuation(formula: Tag) -> None:
    """A browser would begin a line with the comma that follows a formula, unless it is inside."""
    text = formula.next_sibling
    if isinstance(text, NavigableString) and (marks := re.match(r"[,.;:?!)]+", text)):
        formula("math")[-1].wrap(Tag(name="span")).append(marks[0])
        text.replace_with(text[marks.end() :])


def _cells(page: Page, site: Path) -> list[str]:
    keys, parts = states.explorer_keys(page.source), []
    is_lesson = page.source.parent.name == "notebooks"
    cells = read_notebook(page.source).cells
    originals = _originals(page.source, cells) if is_lesson else {}
    for i, cell in enumerate(cells):
        original = originals.get(cell.source, cell)
        if cell.source in PLACEHOLDERS or checks_in(cell):
            continue  # they mean something only where they can be run
        if cell.cell_type == "markdown":
            parts.append(markdown(original.source))
            continue
        if is_lesson and i in keys:
            printed = [_output(output, page) for output in cell.outputs if "text" in output]
            shown = [*printed, _explorer(cell, f"explorers/{page.source.stem}/{keys[i]}", site)]
        else:
            shown = [_output(output, page) for output in cell.outputs]
        listing = code(re.sub(r"^ *### (BEGIN|END) SOLUTION\n?", "", cell.source, flags=re.M))
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            pieces = [*shown, PARTS.folded(_label(cell.source), listing)]
        else:
            pieces = [listing, *shown]
        parts += _flagged(pieces, original.metadata.get("slide", "figure")) if is_lesson else pieces
    return parts


def _originals(lesson: Path, built: list[NotebookNode]) -> dict[str, NotebookNode]:
    """The source's cells, with their marks, by the text that they have in the notebook."""
    marked = render.marked_cells(lesson.parents[1], lesson.stem)
    originals = {unmarked(cell.source): cell for cell in marked}
    texts = {cell.source for cell in built}
    for text, cell in originals.items():
        if text not in texts and (text != cell.source or "slide" in cell.metadata):
            raise CourseError(
                f"{lesson.name} does not match its source, so its deck would lose slides. "
                f"Run `course build {lesson.stem[:2]}` first."
            )
    return originals


def _flagged(pieces: list[Markup], wanted: str) -> list[str]:
    """A cell's pieces, with `data-slide` on those that its `slide=` names for the deck."""
    if unknown := {*str(wanted).split()} - {*ON_SLIDES.values(), "nothing"}:
        raise CourseError(f"slide= takes code, printout, figure or nothing, not {unknown.pop()}.")
    tags = blocks("".join(pieces))
    for tag in tags:
        if ON_SLIDES.get(kind(tag)) in wanted.split():
            tag["data-slide"] = ""
    return [tag.decode() for tag in tags]


def _label(source: str) -> str:
    comment = re.match(
        r"# (?:(?:Figure|Explorer): )?(.+?)\.?(?: Click to unfold\.)?$", source, re.M
    )
    return f"Code: {comment[1]}" if comment else "Code"


def _output(output: NotebookNode, page: Page) -> Markup:
    data = output.get("data", {})
    if "image/png" in data:
        png = base64.b64decode("".join(data["image/png"]))
        file = f"figures/{hashlib.sha256(png).hexdigest()[:12]}.png"
        page.files[file] = png
        return PARTS.figure(file, "".join(data["text/plain"]), *Image.open(io.BytesIO(png)).size)
    if "text/html" in data:
        return Markup("".join(data["text/html"]))
    return PARTS.printed("".join(output.get("text") or data.get("text/plain", "")).rstrip())


def _explorer(cell: NotebookNode, folder: str, site: Path) -> Markup:
    facts = json.loads((site / folder / states.DESCRIPTION).read_text("utf-8"))
    still = [output.data for output in cell.outputs if "image/png" in output.get("data", {})][-1]
    return PARTS.explorer(folder, "".join(still["text/plain"]), **facts)
