"""All the course's long formulas and tables on one page of the book, measured in Chromium."""

import io

import numpy as np
import pytest
from lab import CHROMIUM
from PIL import Image
from playwright.sync_api import sync_playwright

from coursekit.material import ROOT, read_notebook, write_whole
from coursekit.site.assets import assets
from coursekit.site.book import bind, chapter
from coursekit.site.prose import PARTS, blocks, code, markdown, parse

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
    pytest.mark.xdist_group("layout"),
]
SAMPLES = r"""
$\sqrt n$ $\sqrt{p_g}$ $\sqrt{2(1 - \rho)}$ $65{,}536$ $65\text{,}536$ $\overline{x^2}$

$$abcdef + ghijkl = mnopqr + stuvwx, \qquad abcdef = ghijklm$$
"""
TOO_WIDE = """all => all.filter(e => e.scrollWidth > e.clientWidth + 1
    || e.getBoundingClientRect().right > innerWidth).map(e => e.textContent.slice(0, 80))"""


def course_text():
    cells = (c for file in ROOT.glob("[ns]*/[0-9]*.ipynb") for c in read_notebook(file).cells)
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    return [*texts, *(file.read_text("utf-8") for file in ROOT.glob("notebooks/*.md"))]


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    texts = (text for text in course_text() if "$" in text or "|" in text)
    found = (str(block) for text in texts for block in blocks(markdown(text)))
    course = "".join(b for b in found if any(s in b for s in ('"formula"', '"parts"', "<table")))
    course = course.replace("<table", '<div class="wide"><table')
    course = course.replace("</table>", "</table></div>").replace("<details", "<details open")
    samples = markdown(SAMPLES)
    for line in ("x", "x " * 200):
        samples += f"{code(line)}{PARTS.printed(line)}{markdown(f'$${line}$$')}"
    samples += '<p class="notebook-only">Run it.</p>' * 2
    title = "<h1>Kernels, Gaussian processes and other long titles</h1>"
    chapters = {"index": chapter("index", title + course, ["samples", "last"])}
    chapters |= {name: chapter(name, title + samples, []) for name in ("samples", "last")}
    site = tmp_path_factory.mktemp("layout")
    files = bind(chapters, site / "scratch") | assets({*parse(course + samples).get_text()})
    for name, content in files.items():
        write_whole(site / name, content)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)

        def visit(name, width, scheme="light"):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            page.goto((site / f"{name}.html").as_uri())
            page.evaluate("document.fonts.ready")
            return page

        yield visit


def boxes(found):
    return [each.bounding_box() for each in found.all()]


@pytest.mark.parametrize("width", [390, 1280])
def test_every_formula_and_table_of_text_fits(visit, width):
    page = visit("index", width)
    assert page.locator(".formula").count() > 50 and page.locator("table").count() > 10
    assert page.locator(".formula, .maths, .wide").evaluate_all(TOO_WIDE) == []
    assert page.locator(".stacks .column").first.is_visible() == (width == 390)


@pytest.mark.parametrize("width, lines", [(700, "aaaaaa"), (420, "aaaabb"), (260, "aabbcc")])
def test_a_formula_breaks_only_as_far_as_it_must(visit, width, lines):
    formula = visit("samples", 1280).locator(".formula").first
    formula.evaluate("(formula, width) => formula.style.width = `${width}px`", width)
    tops = [box["y"] for box in boxes(formula.locator("math"))]
    steps = np.cumsum(np.diff(tops, prepend=tops[0]) > 15)
    assert "".join("abcdef"[step] for step in steps) == lines


def test_roots_stand_level_and_leave_no_gap(visit):
    page = visit("samples", 1280)
    roots, contents = boxes(page.locator("msqrt")), boxes(page.locator("msqrt > *"))
    assert len(roots) == 3 and np.ptp([[r["y"], r["height"]] for r in roots], axis=0).max() < 1
    for whole, inside in zip(boxes(page.locator("math:has(msqrt)")), contents):
        assert whole["x"] + whole["width"] - inside["x"] - inside["width"] < 1.5


def test_the_bar_of_a_mean_square_covers_the_square(visit):
    bar = visit("samples", 1280).locator(".barred:has(> msup, > mrow > msup)")
    assert bar.evaluate("bar => bar.clientTop") == 1


def test_a_comma_between_thousands_takes_no_space(visit):
    braced, as_text = boxes(visit("samples", 1280).locator("math", has_text="65,536"))
    assert braced["width"] == pytest.approx(as_text["width"], abs=1)


@pytest.mark.parametrize("kind", [".highlight pre", ".printed", ".formula"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_shadow_shows_only_where_there_is_more(visit, kind, scheme):
    def shade(box):
        top = np.asarray(Image.open(io.BytesIO(box.screenshot())).convert("L"), int)[6]
        return abs(top[len(top) // 2] - top[-4])

    *_, short, long = visit("samples", 390, scheme).locator(kind).all()
    assert shade(short) == 0 and shade(long) > 25


def test_directions_for_the_notebook_are_labelled_once_in_a_row(visit):
    labels = visit("samples", 390).locator(".notebook-only")
    shown = labels.evaluate_all("all => all.map(p => getComputedStyle(p, '::before').content)")
    assert shown == ['"In the notebook"', "none"]


def test_the_links_to_the_pages_before_and_after_keep_apart(visit):
    after, before = boxes(visit("samples", 390).locator(".related-pages a"))
    assert after["x"] - before["x"] - before["width"] > 16
