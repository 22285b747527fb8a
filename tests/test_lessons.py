"""Every lesson, found by glob: at other settings, and as built. `notebook_runs` has the rest."""

import ast
import io
import re
import warnings
import zlib
from contextlib import redirect_stdout
from urllib.parse import unquote

import pytest

from coursekit import render
from coursekit.build import targets
from coursekit.material import ROOT, lesson_names, read_notebook, tags
from lessonlib import explorer, plots

each_lesson = pytest.mark.parametrize("name", lesson_names())
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.md")]
PAGES += [f for d in ("notebooks", "exercises", "solutions") for f in ROOT.glob(f"{d}/*.ipynb")]
README = (ROOT / "README.md").read_text("utf-8")
# At changed settings no conclusion is drawn from a simulation, so a few repeats of it will do.
FEWER_REPEATS = {
    "02": {"lab in range(200)": "lab in range(40)"},
    "04": {"draws=16": "draws=4"},
    "05": {"(20, 2 * n": "(4, 2 * n", "reshape(20,": "reshape(4,", "[range(20),": "[range(4),"},
    "07": {"range(40)": "range(8)", "draws=60": "draws=15", "range(20)": "range(5)"},
    "08": {"count=200": "count=40", "12_800 //": "3_200 //", "range(100)": "range(20)"},
    "09": {
        "0.007, 0.015, 0.03, 0.07, 0.15, ": "0.03, ",
        "range(10)]": "range(2)]",
        "t in range(3)": "t in [0]",
    },
    "10": {"count=150": "count=40", "i in range(10)], 0": "i in range(3)], 0"},
    "12": {"range(30)": "range(7)", "range(20)": "range(5)"},
    "13": {"seed + 4": "seed + 3", "steps=300": "steps=60"},
    "15": {"range(10, 22)": "range(10, 12)", "range(1, 201)": "range(1, 41)"},
    "16": {"range(5)]": "range(2)]", "0.5, 5))": "0.5, 2))"},
    "17": {"patience=20": "patience=5"},
    "18": {"split in range(10)": "split in range(3)"},
    "19": {"steps=8000": "steps=2000", "k in range(4)": "k in range(2)"},
}


class Kernel:
    """Runs a lesson's cells as Jupyter would, and returns what each prints and draws."""

    def __init__(self, monkeypatch):
        self.names, self.pictures = {"__name__": "__main__"}, []
        monkeypatch.setattr(explorer, "OPEN", {})
        monkeypatch.setattr(plots, "bundle", self.bundle)
        monkeypatch.chdir(ROOT / "notebooks")

    def bundle(self, picture, alt):
        self.pictures.append(zlib.crc32(picture.tobytes()))
        return {"image/png": ""}, {}

    def run(self, cell):
        # A claim gets a copy, so that later cells cannot come to depend on it.
        scope = dict(self.names) if "claim" in tags(cell) else self.names
        tree, self.pictures = ast.parse(cell.source), []
        if tree.body and isinstance(last := tree.body[-1], ast.Expr):
            last.value = ast.Call(ast.Name("_show", ast.Load()), [last.value], [])
        scope["_show"] = lambda value: value is None or print(value)
        code = compile(ast.fix_missing_locations(tree), f"<cell: {first_line(cell)}>", "exec")
        with warnings.catch_warnings(action="error"), redirect_stdout(io.StringIO()) as printed:
            exec(code, scope)
        return re.sub(r"0x[0-9a-f]+", "", printed.getvalue()), self.pictures


def changed_cells(name):
    cells = [cell for cell in render.lesson_cells(ROOT, name) if cell.cell_type == "code"]
    assert any("change" in cell.metadata for cell in cells)
    for cell in cells:
        for old, new in cell.metadata.get("change", {}).items():
            assert cell.source.count(old) == 1
            cell.source = cell.source.replace(old, new)
    for old, new in FEWER_REPEATS.get(name[:2], {}).items():
        (cell,) = [cell for cell in cells if old in cell.source and "claim" not in tags(cell)]
        cell.source = cell.source.replace(old, new)
    return cells


def first_line(cell):
    return cell.source.partition("\n")[0]


@each_lesson
def test_a_learner_can_change_the_settings_and_run_any_cell_again(name, monkeypatch):
    kernel, results = Kernel(monkeypatch), []
    for cell in changed_cells(name):
        if "claim" not in tags(cell) or "identity" in tags(cell):
            printed, _ = result = kernel.run(cell)
            assert not re.search(r"\b(False|nan)\b", printed), printed
            results.append((cell, result))
    for cell, result in reversed(results):
        if "claim" not in tags(cell):
            assert kernel.run(cell) == result, f"changes when run again: {first_line(cell)}"
    for each in explorer.OPEN.values():
        assert not re.search(r"\bnan\b", each.text), each.text
        each.close()


@each_lesson
def test_built_notebooks_match_their_sources(name):
    assert [str(target) for target in targets(ROOT, name) if not target.is_current()] == []


@each_lesson
def test_lesson_reads_well_before_it_is_run(name):
    file = ROOT / f"notebooks/{name}.ipynb"
    cells = read_notebook(file).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert figures and all(len(figure.metadata["image/png"].alt) > 40 for figure in figures)
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert any("nbval-check-output" in tags(cell) for cell in cells)
    assert b"jupyter.widget" not in file.read_bytes()
    assert str(ROOT).encode() not in file.read_bytes()
    assert file.stat().st_size < 1_050_000


@each_lesson
def test_code_fits_a_laptop_screen(name):
    cells = [cell for target in targets(ROOT, name) for cell in target.notebook.cells]
    shown = [c.source for c in cells if c.cell_type == "code" and "jupyter" not in c.metadata]
    assert [line for source in shown for line in source.splitlines() if len(line) > 100] == []


def test_the_readme_lists_every_lesson():
    rows = re.findall(r"^\| \[(.+)\]\(notebooks/(\w+)\.ipynb\) \| (.+) \|$", README, re.M)
    listed = {name: (title, question) for title, name, question in rows}
    assert listed == {name: render.heading(ROOT, name) for name in lesson_names()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links_resolve(page):
    if page.suffix == ".md":
        text = page.read_text(encoding="utf-8")
    else:
        text = "\n".join(c.source for c in read_notebook(page).cells if c.cell_type == "markdown")
    links = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)(?:#[^)]*)?\)", text)
    assert [link for link in links if not (page.parent / unquote(link)).exists()] == []
