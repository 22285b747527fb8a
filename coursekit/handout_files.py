"""The files of a handout: one flat folder, so that its notebooks find `lessonlib` anywhere."""

import re
from collections import defaultdict
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from coursekit import render
from coursekit.archive import Files
from coursekit.exercises import Exercise, Lessons
from coursekit.material import LIBRARY, ROOT, tags
from coursekit.private import FOR_TEACHERS, HIDDEN, private_lessons, read_private
from coursekit.worksheet import checks_module, exercise_cells, worksheet

LIBRARIES = ["jupyterlab", "ipywidgets", "matplotlib", "numpy", "pandas", "scikit-learn", "scipy"]
LINK = re.compile(r"\[([^][]+)\]\((?:\.\./(\w+)/)?(\w+)(\.ipynb|\.md)(#[^)]*)?\)")
README = """# {title}

Work through these in order.

{rows}

{how}

Hand in the saved `_exercises.ipynb` files. They are marked on other random data, so an answer has
to work in general.{hidden}

To get Jupyter, install Python 3.11 to 3.14 and run this in the folder:

    python -m pip install -r requirements.txt
    python -m jupyterlab

For conda there is `environment.yml`.
"""
TOGETHER = """Unpack the whole folder, open it in Jupyter, and keep the notebooks by `lessonlib`.
The data's terms are in `lessonlib/datasets/SOURCES.md`."""
ALONE = """Each notebook works alone, in Jupyter or in Colab (**File ▸ Upload notebook**). Run its
first cell at the start of every visit. To hand in from Colab, use **File ▸ Download ▸ .ipynb**.
The data's terms are in `SOURCES.md`."""
SOME_HIDDEN = (
    " Some checks are kept back for marking,\nso a pass in the notebook is not yet a mark."
)


def lesson_file(name: str, private: Path | None) -> Path | None:
    own = private_lessons(private).get(name)
    in_course = (ROOT / f"notebooks/src/{name}.py").exists()
    return own or (ROOT / f"notebooks/{name}.ipynb" if in_course else None)


def exercises_notebook(name: str, exercises: list[Exercise], private: Path | None) -> NotebookNode:
    """These exercises without their answers: the course's first, and then the private ones."""
    ids, (opening, own) = {exercise.id for exercise in exercises}, read_private(private, name)
    added = [cell for cell in opening if FOR_TEACHERS.isdisjoint(tags(cell))]
    for exercise in own:
        # Written out, the check travels in the notebook, and `lessonlib` need not know of it.
        added += exercise_cells(exercise, False, in_full=True) if exercise.id in ids else []
    if in_course := ids - {exercise.id for exercise in own}:
        *cells, footer = worksheet(ROOT, name, False, in_course).cells
        cells += [*added, footer] if any(exercise.id in ids for exercise in own) else [footer]
    else:
        title = new_markdown_cell(f"# Exercises {name[:2]} · {name[3:].replace('_', ' ')}")
        has_title = added[0].cell_type == "markdown" and added[0].source.startswith("# ")
        cells = added if has_title else [title, *added]
    return render.as_notebook([cell for cell in cells if HIDDEN not in tags(cell)])


def linked_files(notebooks: dict[str, NotebookNode], with_pages: bool) -> Files:
    """The notebooks and reference pages, with links to each other and to nothing else."""
    pages = {page.name: page for page in (ROOT / "notebooks").glob("*.md") if with_pages}
    present = {*notebooks, *pages}
    files: Files = {name: _relink(page.read_text("utf-8"), present) for name, page in pages.items()}
    return files | {name: nbformat.writes(relinked(notebooks[name], present)) for name in notebooks}


def relinked(notebook: NotebookNode, present: set[str]) -> NotebookNode:
    """A copy in which a link to any file but those `present` beside it is plain text."""
    cells = deepcopy(notebook.cells)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = _relink(cell.source, present)
    linked = render.as_notebook(_with_live_footer(cells))
    for cell in linked.cells:
        cell.metadata |= {"deletable": False} if "nbgrader" in cell.metadata else {}
    return linked


def library_files(assigned: Lessons, private: Path | None = None) -> Files:
    """`lessonlib`, with the checks of the course's exercises among these, and of no others."""
    modules: dict[str, str] = defaultdict(str)  # two lessons may share a number
    for name, exercises in assigned.items():
        own = {exercise.id for exercise in read_private(private, name)[1]}
        if wanted := {exercise.id for exercise in exercises} - own:
            module, code = checks_module(ROOT, name, wanted)
            modules[module] += code
    return {**package_files(LIBRARY, r"checks/lesson_"), **modules}


def package_files(package: Path, left_out: str) -> Files:
    names = {f: f.relative_to(package.parent).as_posix() for f in sorted(package.rglob("*"))}
    unwanted = re.compile(rf"/(\.|__pycache__|{left_out})")
    return {n: f.read_bytes() for f, n in names.items() if f.is_file() and not unwanted.search(n)}


def environment_files(libraries: list[str]) -> Files:
    requirements = "\n".join(["--constraint pins.txt", *libraries, ""])
    return {"pins.txt": (ROOT / "pins.txt").read_bytes(), "requirements.txt": requirements}


def surroundings(title: str, notebooks: list[str], some_hidden: bool, alone: bool) -> Files:
    rows = "\n".join(f"- [{name.removesuffix('.ipynb')}]({name})" for name in notebooks)
    how, hidden = ALONE if alone else TOGETHER, SOME_HIDDEN * some_hidden
    terms = {"SOURCES.md": (LIBRARY / "datasets/SOURCES.md").read_bytes()} if alone else {}
    return environment_files(LIBRARIES) | {
        **terms,
        "README.md": README.format(title=title, rows=rows, how=how, hidden=hidden),
        "environment.yml": (ROOT / "environment.yml").read_text("utf-8").partition("  - pip\n")[0],
    }


def _relink(markdown: str, present: set[str]) -> str:
    def relink(link: re.Match) -> str:
        text, folder, stem, suffix, anchor = link.groups("")
        target = stem + ("_exercises" if folder == "exercises" else "") + suffix
        there = folder != "solutions" and target in present
        return f"[{text}]({target}{anchor})" if there else text

    return LINK.sub(relink, markdown)


def _with_live_footer(cells: list[NotebookNode]) -> list[NotebookNode]:
    if not cells or not re.fullmatch(r"---\n\n.*", cells[-1].source):
        return cells
    links = [link[0] for link in LINK.finditer(cells[-1].source)]
    return [*cells[:-1], render.footer(links)] if links else cells[:-1]
