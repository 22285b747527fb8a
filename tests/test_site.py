"""Two lessons as a site, driven in Chromium from a folder with the network cut."""

import io
import re
import shutil
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import unquote, urlparse

import nbformat
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from click.testing import CliRunner
from lab import CHROMIUM
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from coursekit.commands.site import site as command
from coursekit.material import FOLDERS, ROOT, code_cells, read_notebook
from coursekit.site import shares
from coursekit.site.build import build_site
from coursekit.site.pages import moved
from coursekit.site.prose import markdown
from lessonlib.explorer import OPEN

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
    pytest.mark.xdist_group("site"),
]
START, CAUSES = "00_start_here", "08_causal_pitfalls"  # few states, of sliders and switches
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}
# Anything drawn outside its slide, or squeezed until it cannot be read from the back.
SPILLS = """sheets => sheets.flatMap((sheet, number) => {
    Reveal.slide(number);
    const kinds = "h1, h2, p, li, td, pre, math, img, button, form, .readout";
    const parts = [...sheet.querySelectorAll(kinds)];
    const top = sheet.querySelector(".matter").getBoundingClientRect().top - 1;
    return parts.filter(part => {
        const box = part.getBoundingClientRect();
        return box.left < 0 || box.right > 1280 || box.bottom > 700 || !box.height
            || box.top < (part.closest(".matter") ? top : 0)
            || !part.matches("math") && parseFloat(getComputedStyle(part).fontSize) < 24
            || part.matches("img") && box.height < 280;
    }).map(part => `${number + 1}: ${part.outerHTML.slice(0, 200)}`);
})"""


def build(folder, *lessons):
    result = CliRunner().invoke(command, [*lessons, "--out", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0 and "WARNING" not in result.output, result.output


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    build(folder := tmp_path_factory.mktemp("site") / "my site é", "00", "8")
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(site, browser):
    troubles, pages = [], []

    def visit(name, query="", viewport=LAPTOP, **options):
        pages.append(page := browser.new_page(offline=True, viewport=viewport, **options))
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or troubles.append(r))
        page.on("requestfailed", lambda r: "ABORTED" in r.failure or troubles.append(r))
        page.goto((site / f"{name}.html").as_uri() + query)
        if name.startswith("slides/"):
            page.wait_for_function("Reveal.isReady()")
        return page

    yield visit
    for page in pages:
        page.close()
    assert troubles == []


def live(explorer):
    explorer.evaluate("figure => figure.scrollIntoView({behavior: 'instant'})")
    expect(explorer).to_have_class(re.compile("live"))
    return explorer


def picture_of(explorer):
    return explorer.locator(".moving").evaluate("async i => (await i.decode(), i.src)")


@pytest.mark.parametrize("name, count", [("index", 1), (START, 2), (CAUSES, 3)])
def test_each_control_changes_the_picture_by_keyboard(visit, name, count):
    explorers = visit(name).locator(".explorer").all()
    assert len(explorers) == count
    for explorer in map(live, explorers):
        for control in explorer.locator("[type=range], [type=radio]:checked").all():
            before = picture_of(explorer), explorer.get_by_role("status").inner_text()
            control.press("End" if control.get_attribute("max") else "ArrowRight")
            assert picture_of(explorer) != before[0]
            assert explorer.get_by_role("status").inner_text() != before[1]


def test_a_picture_and_its_readout_equal_the_notebooks(visit):
    names = {}
    for source in code_cells(read_notebook(ROOT / f"notebooks/{START}.ipynb"))[:3]:
        exec(source, names)
    notebooks = OPEN.popitem()[1]
    page = visit(START, viewport={"width": 1500, "height": 720})
    explorer = live(page.locator(".explorer").nth(1))
    full_size = "position: fixed; top: 0; left: 0; width: 1440px; padding: 0; z-index: 999"
    explorer.locator(".picture").evaluate("(e, s) => e.style = s + '; border-radius: 0'", full_size)
    for setting in [(4, 3), (1, 20)]:
        sliders = explorer.get_by_role("slider").all()
        for control, slider, index in zip(notebooks.controls.values(), sliders, setting):
            control.index = index
            slider.fill(str(index))
            assert slider.get_attribute("aria-valuetext") == control.label
        picture_of(explorer)
        shown = Image.open(io.BytesIO(explorer.locator(".picture").screenshot())).convert("RGBA")
        gaps = np.abs(np.asarray(shown, int) - np.asarray(notebooks.canvas.buffer_rgba()))
        assert np.mean(gaps.max(axis=2) > 16) < 1e-4
        assert explorer.get_by_role("status").inner_text() == notebooks.text


def test_a_quick_check_explains_the_option_chosen(visit):
    check = visit(CAUSES).locator(".quick-check").first
    verdict = check.locator(".verdicts p:visible")
    expect(verdict).to_have_count(0)
    check.get_by_role("button", name="put it in").click()
    expect(verdict).to_have_text("✗ Not this one. (b) answers a question about prediction.")
    check.get_by_role("button", name="leave it out").press("Enter")
    expect(verdict).to_contain_text("✓ Yes. (a): the drug may work")


def test_search_finds_a_word_of_the_prose(visit):
    results = visit("search", "?q=collider").locator("ul.search a")
    expect(results.filter(has_text=re.compile("^08 · Causal"))).to_have_count(1)


def test_no_link_is_broken_and_no_formula_is_raw(site):
    pages = [*site.rglob("*.html")]
    assert {f"{CAUSES}.html", "glossary.html", "reference.html"} < {page.name for page in pages}
    for page in pages:
        soup = BeautifulSoup(page.read_bytes(), "html.parser")
        for tag in soup.select("[href], [src]"):
            address = urlparse(tag.get("href") or tag["src"])
            assert address.scheme or (page.parent / unquote(address.path)).exists(), (page, tag)
        for code in soup.select("pre, code, script, style"):
            code.extract()
        assert not re.findall(r".{0,20}[$\\].{0,20}", soup.get_text()), page


def test_downloads_work_alone(site):
    for name in (CAUSES, f"{CAUSES}_exercises"):
        assert f'href="downloads/{name}.ipynb"' in (site / f"{CAUSES}.html").read_text("utf-8")
        notebook = nbformat.read(site / f"downloads/{name}.ipynb", 4)
        nbformat.validate(notebook)
        assert "_unpack_lessonlib" in notebook.cells[0].source


@pytest.mark.parametrize("name", ["index", START, CAUSES])
def test_a_first_view_is_light(visit, name):
    page, addresses = visit(name), set()
    page.on("request", lambda request: addresses.add(request.url))
    page.reload(wait_until="networkidle")
    files = [Path(unquote(urlparse(a).path)) for a in addresses if a.startswith("file:")]
    assert 100_000 < sum(file.stat().st_size for file in files) < 1_500_000


def test_a_phone_needs_no_sideways_scrolling_and_takes_taps(visit):
    for name in ["reference", CAUSES, "index"]:
        page = visit(name, viewport=PHONE, has_touch=True)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    explorer = live(page.locator(".explorer"))
    before = picture_of(explorer)
    explorer.get_by_role("slider").tap()
    assert picture_of(explorer) != before
    explorer.get_by_label("Enlarge").tap()
    assert explorer.locator(".moving").bounding_box()["width"] == 720


@pytest.mark.parametrize(
    "name, viewport, scheme",
    [
        ("index", PHONE, "light"),
        (CAUSES, LAPTOP, "light"),
        (START, PHONE, "dark"),
        (f"slides/{START}", LAPTOP, "light"),
    ],
)
def test_axe_finds_nothing_serious(visit, name, viewport, scheme):
    page = visit(name, viewport=viewport, color_scheme=scheme)
    found = (
        Axe()
        .run(page, options={"preload": False, "resultTypes": ["violations"]})
        .response["violations"]
    )
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


@pytest.mark.parametrize("name", [START, CAUSES])
def test_nothing_spills_from_a_slide(visit, name):
    sheets = visit(f"slides/{name}").locator(".sheet")
    assert sheets.count() > 5 and sheets.evaluate_all(SPILLS) == []


def test_a_deck_asks_then_explores_and_keeps_its_keys(visit):
    page = visit(f"slides/{CAUSES}")
    kinds = page.locator(".sheet").evaluate_all("all => all.map(s => s.classList[1].slice(0, -6))")
    assert [kinds[i - 1] for i, kind in enumerate(kinds) if kind == "explorer"] == ["question"] * 3
    assert {"story", "formula", "still", "summary"} < {*kinds}

    page.evaluate("number => Reveal.slide(number - 1)", at := kinds.index("explorer"))
    expect(page.locator(".present .picture")).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(page.locator(".present .picture")).to_be_visible()
    page.keyboard.press("PageDown")
    explorer = page.locator(".present .explorer.live")
    before = picture_of(explorer)
    explorer.get_by_role("slider").first.click()
    assert picture_of(explorer) != before
    expect(explorer.get_by_role("slider").first).not_to_be_focused()
    page.keyboard.press("PageDown")
    assert page.evaluate("Reveal.getIndices().h") == at + 1

    page.evaluate("number => Reveal.slide(number)", kinds.index("quick-check"))
    expect(page.locator(".present .right")).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(page.locator(".present .right")).to_be_visible()


def test_a_formula_wraps_at_its_equals_sign_and_keeps_its_comma(visit):
    article = visit("search").locator("article")
    narrow = f'<div style="width: 1px">{moved(markdown("$a + b = c + d$, so"), "")}</div>'
    article.evaluate("(article, html) => article.innerHTML = html", narrow)
    left, right = (piece.bounding_box() for piece in article.locator("math").all())
    assert left["x"] == right["x"] and left["y"] < right["y"]
    assert article.locator(".maths").bounding_box()["width"] > right["width"] + 2
    assert article.locator(".maths").text_content().endswith(",")


def test_a_deck_prints_a_page_for_each_slide(visit):
    page = visit(f"slides/{START}", "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(count := page.locator(".sheet").count())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == count


def test_a_later_build_draws_nothing_again_and_removes_only_its_own_pages(site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "copy")
    (copy / "CNAME").write_text("mine")
    kept = [*copy.glob(f"explorers/{START}/*/*"), copy / "_static/reveal.js"]
    times = [file.stat().st_mtime_ns for file in kept]
    build(copy, "00")
    assert [file.stat().st_mtime_ns for file in kept] == times
    assert not [*copy.rglob(f"{CAUSES}*.*")] and (copy / "CNAME").exists()


def test_a_later_build_sets_only_the_pages_that_changed(site, tmp_path, monkeypatch):
    copy, root = shutil.copytree(site, tmp_path / "copy"), tmp_path / "course"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, root / folder)
    source = root / f"notebooks/src/{START}.py"
    source.write_text(re.sub("<slide more>", "<slide>", source.read_text("utf-8")), "utf-8")
    (copy / f"downloads/{CAUSES}_exercises.ipynb").write_text("damaged")
    (copy / f"downloads/{CAUSES}_solutions.ipynb").unlink()
    monkeypatch.setattr(shares, "read_page", reading := Mock(wraps=shares.read_page))
    build_site([START, CAUSES], copy, root)
    read = [call.args[0].parent.name for call in reading.call_args_list]
    assert read == ["notebooks", "exercises", "solutions"]
    files = [file.relative_to(site) for file in site.rglob("*.*") if file.is_file()]
    changed = {file for file in files if (site / file).read_bytes() != (copy / file).read_bytes()}
    assert changed == {Path(f"slides/{START}.html"), Path(f".records/{START}.json")}
