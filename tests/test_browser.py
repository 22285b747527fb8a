import re

import pytest
from lab import CHROMIUM, PICTURE, running_lab
from playwright.sync_api import expect

from coursekit.exercises import WRITE_HERE
from coursekit.stills import WIDGET_VIEW

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium or google-chrome on PATH")
STILL = ".jp-RenderedImage img"
CELL_COUNT = "jupyterapp.shell.currentWidget.model.cells.length"
FIRST = "notebooks/00_start_here.ipynb"


def test_a_learners_first_minutes(tmp_path):
    with running_lab(tmp_path) as lab:
        lab.open()
        lab.page.get_by_role("heading", name="00 · Start here").wait_for()
        lab.page.locator(STILL).first.wait_for()  # a picture before any run
        lab.run_all()
        explorer = lab.explorers().first
        picture = explorer.locator(PICTURE)
        before = picture.screenshot()
        lab.move(explorer, "End")
        assert picture.screenshot() != before
        expect(picture).to_have_css("background-image", re.compile("data:image/png"))
        assert picture.evaluate("img => img.naturalWidth >= img.clientWidth * devicePixelRatio")

        assert not lab.page.locator(STILL).first.is_visible()  # one picture, not two
        handle = explorer.get_by_role("slider", name="price λ")
        expect(handle).to_have_attribute("aria-valuetext", "100")
        expect(picture).to_have_attribute("alt", re.compile("^Fifteen points"))

        lab.page.get_by_role("link", name="glossary").click()
        lab.page.get_by_role("heading", name="Glossary").wait_for()

        lab.open("exercises/01_loss_functions.ipynb")
        answer = lab.page.locator(".jp-CodeCell .cm-content", has_text="def best_constant")
        answer.fill("def best_constant(y, tau): return np.median(y)")
        lab.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').catch(() => {})")
        verdict = lab.page.locator(".jp-OutputArea-output", has_text="Not yet").text_content()
        assert verdict.startswith("✗ Not yet: This is the median") and "Traceback" not in verdict

        count = lab.page.evaluate(CELL_COUNT)
        lab.page.locator(".jp-RenderedMarkdown em", has_text=WRITE_HERE.strip("*")).first.click()
        lab.page.keyboard.type("dd")  # too soon, when it is the shortcut that deletes a cell
        lab.page.keyboard.press("Enter")
        lab.page.locator(".jp-MarkdownCell .cm-focused").wait_for()
        lab.page.keyboard.type("added mixed data")
        expect(lab.page.locator(".cm-focused")).to_contain_text("added mixed data")
        assert lab.page.evaluate(CELL_COUNT) == count


def test_the_second_day_looks_like_the_first(tmp_path):
    def reopened(lab):
        lab.open(FIRST)
        expect(lab.page.locator(STILL).first).to_be_visible(timeout=60_000)

    with running_lab(tmp_path, plain_jupyter=True) as lab:
        lab.open(FIRST)
        lab.run_all()
        lab.explorers().first.wait_for()
        lab.command("docmanager:save")
    assert WIDGET_VIEW in (tmp_path / FIRST).read_text("utf-8")

    with running_lab(tmp_path, plain_jupyter=True) as lab:
        reopened(lab)

    with running_lab(tmp_path) as lab:
        reopened(lab)
        assert lab.page.locator(f'[data-mime-type="{WIDGET_VIEW}"]').count() == 0
        lab.run_all()
        lab.move(lab.explorers().first, "End")
        lab.command("docmanager:save")
    saved = (tmp_path / FIRST).read_text("utf-8")
    assert WIDGET_VIEW not in saved and "image/png" in saved
