"""A lesson's page as slides: its pictures, formulas and questions, and the passages marked."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np
from bs4 import Tag
from markupsafe import Markup

from coursekit.material import CourseError
from coursekit.site.pages import Page, moved
from coursekit.site.prose import TEMPLATES, inner, kind, lead_in, parse, sentences

Item = TypeVar("Item", bound=Markup | Tag)
SUMMARY_WORDS, LIST_WORDS = 70, 90  # to a slide
LINE_WORDS = 10  # the room that the shortest item takes
CONCLUSION_WORDS = 5  # bold text that is shorter than this names a term
NOTHING = Tag(name="hr")


@dataclass
class Slide:
    """`parts` are exhibits, as HTML, and marked passages, as they stand in the page."""

    kind: str
    heading: str
    parts: list[Markup | Tag] = field(default_factory=list)
    notes: list[Markup] = field(default_factory=list)

    @property
    def html(self) -> Markup:
        if self.kind == "story":
            return _told([part for part in self.parts if isinstance(part, Tag)])
        return Markup().join(_p(inner(p)) if isinstance(p, Tag) else p for p in self.parts)

    @property
    def is_waiting(self) -> bool:
        """Whether its last passage leads to something that is to share the slide."""
        return any(isinstance(part, Tag) and part.has_attr("lead") for part in self.parts[-1:])


def deck(lesson: Page) -> str:
    try:
        slides = list(_slides(lesson))
    except CourseError as error:
        raise CourseError(f"{lesson.name}: {error.message}") from None
    html = TEMPLATES.get_template("deck.html").render(lesson=lesson, slides=slides)
    return moved(html, f"slides/{lesson.name}")


def shared_out(items: Sequence[Item], room: int) -> list[Sequence[Item]]:
    """`items` in the fewest runs that average at most `room` words, as even as they can be."""
    totals = np.cumsum([0, *(max(_words(item), LINE_WORDS) for item in items)])
    count = math.ceil(totals[-1] / room)
    marks = [totals[-1] * k / count for k in range(1, count)]
    cuts = [int(np.abs(totals - mark).argmin()) for mark in marks]
    return [items[start:end] for start, end in pairwise(sorted({0, *cuts, len(items)}))]


def _slides(lesson: Page) -> Iterator[Slide]:
    yield Slide("title", lesson.title, [lesson.question] if lesson.question else [])
    for heading, body in _sections(lesson.body):
        title = Markup("The problem") if heading.name == "h1" else inner(heading)
        if title != "Further reading":
            yield from [Slide("part", title)] if title.startswith("Part ") else []
            yield from _section_slides(title, body)


def _sections(page: Tag) -> list[tuple[Tag, list[Tag]]]:
    """Each heading, with what is beneath it apart from folded code."""
    sections: list[tuple[Tag, list[Tag]]] = []
    for block in page.find_all(recursive=False):
        if block.name in ("h1", "h2", "h3"):
            sections.append((block, []))
        elif kind(block) != "drawing":
            sections[-1][1].append(block)
    return sections


def _section_slides(title: str, body: list[Tag]) -> list[Slide]:
    """Prose and code become the speaker's notes on the slide before them, or the first."""
    slides: list[Slide] = []
    notes: list[Markup] = []
    for before, block, after in zip([NOTHING, *body], body, [*body[1:], NOTHING]):
        if block.select("slide[skip]") and not _exhibits(title, after, NOTHING):
            raise CourseError(f"“{_text(block):.50}” has no formula, list or table to skip.")
        exhibits = [] if before.select("slide[skip]") else _exhibits(title, block, after)
        for slide in exhibits:
            _add(slides, slide, joins=slide.kind == "printed" and _is_shown_code(before))
        for passage in block.select("slide:not([skip])"):
            _add(slides, Slide("story", title, [passage]), joins=passage.has_attr("more"))
        if not exhibits and block.name != "figure":
            notes.append(Markup(block.decode()))
        if slides:
            slides[-1].notes += notes
            notes = []
    if slides and slides[-1].is_waiting:
        raise CourseError(f"“{_text(slides[-1].parts[-1]):.50}” leads to nothing in its section.")
    return slides


def _add(slides: list[Slide], new: Slide, joins: bool = False) -> None:
    if joins and not slides:
        raise CourseError(f"“{_text(new.parts[0]):.50}” has no slide to join in its section.")
    if joins or (slides and slides[-1].is_waiting):
        slides[-1].parts += new.parts
        if new.kind != "story":
            slides[-1].kind, slides[-1].heading = new.kind, new.heading
    else:
        slides.append(new)


def _exhibits(title: str, block: Tag, after: Tag) -> list[Slide]:
    """The slides for anything other than running prose."""
    whole = Markup(block.decode())
    if title == "Summary" and kind(block) in ("ol", "ul"):
        return [
            Slide("summary", title, [_p(first), *(_p(point, "fragment") for point in rest)])
            for first, *rest in shared_out([*map(inner, block("li"))], SUMMARY_WORDS)
        ]
    if kind(block) in ("ol", "ul", "wide"):
        return [Slide("list", title, [piece]) for piece in _pieces(block)]
    if kind(block) == "prompt":
        return [Slide("question", lead_in(block).rstrip("."), [*_question(block, after)])]
    if kind(block) == "explorer" and lead_in(after) == "Try this.":
        return [Slide("explorer", "", [_p(inner(after)), whole])]
    if kind(block) in ("formula", "explorer", "quick-check") or block.has_attr("data-slide"):
        return [Slide(kind(block), title, [whole])]
    return []


def _is_shown_code(block: Tag) -> bool:
    return kind(block) == "highlight" and block.has_attr("data-slide")


def _pieces(block: Tag) -> Iterator[Markup]:
    """A list or a table, a slideful at a time."""
    selector = "tbody > tr" if block.table else ":scope > li"
    done = 0
    for run in shared_out(block.select(selector), LIST_WORDS):
        piece = copy.copy(block)
        items = piece.select(selector)
        for item in items[:done] + items[done + len(run) :]:
            item.decompose()
        if piece.name == "ol":
            piece["start"] = str(int(str(block.get("start", "1"))) + done)
        done += len(run)
        yield Markup(piece.decode())


def _question(prompt: Tag, after: Tag) -> Iterator[Markup]:
    """The starting picture comes a step after the question, as it may give the answer away."""
    for asks, run in groupby(sentences(prompt)[1:], lambda line: _text(line).endswith("?")):
        yield _p(Markup("<br>" if asks else " ").join(run), "point" if asks else "")
    if kind(after) == "explorer":
        picture = Markup(after.select(".picture")[0].decode())
        yield Markup('<figure class="fragment">{}</figure>').format(picture)


def _told(passages: list[Tag]) -> Markup:
    """A sentence to a line; or a conclusion in large type, with the rest set quietly around it."""
    lines = [line for passage in passages for line in sentences(passage)]
    if not any(map(_concludes, lines)):
        return Markup().join(map(_p, lines))
    runs = groupby(lines, _concludes)
    return Markup().join(_p(Markup(" ").join(r), "point" if bold else "quiet") for bold, r in runs)


def _concludes(sentence: Markup) -> bool:
    return any(_words(bold) >= CONCLUSION_WORDS for bold in parse(sentence)("strong"))


def _p(text: Markup, kind: str = "") -> Markup:
    return Markup('<p class="{}">{}</p>').format(kind, text)


def _text(html: Markup | Tag) -> str:
    return Markup(str(html)).striptags()


def _words(html: Markup | Tag) -> int:
    return len(_text(html).split())
