"""Make a notebook work alone, with no network and no second file, as it must on Colab."""

import ast
import base64
import re
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from coursekit.archive import Files, zipped
from coursekit.exercises import catalogue
from coursekit.handout_files import library_files, relinked
from coursekit.material import LIBRARY, code_cells

DATASETS = "lessonlib/datasets/"
TERMS = f"{DATASETS}SOURCES.md"
# It defines one name, so that it cannot be taken for an answer or replace one.
SET_UP = """# Run this cell first. It brings the code and the data that this notebook uses.
def _unpack_lessonlib(archive):
    import atexit, base64, io, shutil, sys, tempfile, zipfile

    if "lessonlib" in sys.modules:  # this cell has run before, or the notebook is being marked
        return
    folder = tempfile.mkdtemp()  # the data's terms are in {terms} there
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))).extractall(folder)
    sys.path.insert(0, folder)


_unpack_lessonlib("{archive}")"""

_course = cache(catalogue)


def standalone(notebook: NotebookNode) -> NotebookNode:
    """A copy whose folded first cell brings `lessonlib`, and which links to no other file."""
    archive = base64.b64encode(zipped(_needed_files(notebook))).decode()
    set_up = new_code_cell(SET_UP.format(terms=TERMS, archive=archive))
    set_up.metadata.jupyter = {"source_hidden": True}
    cells = [_titled(cell) if _is_folded(cell) else cell for cell in [set_up, *notebook.cells]]
    alone = relinked(NotebookNode(cells=cells), present=set())
    for cell in filter(_is_folded, alone.cells):
        cell.metadata["cellView"] = "form"
    return alone


def _is_folded(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and cell.metadata.get("jupyter", {}).get("source_hidden", False)


def _titled(cell: NotebookNode) -> NotebookNode:
    """Colab folds a cell into a form, which shows only the line that begins `# @title`."""
    comment = cell.source if cell.source.startswith("#") else f"# Code\n{cell.source}"
    return NotebookNode(cell | {"source": re.sub(r"^# *(@title *)?", "# @title ", comment)})


def _needed_files(notebook: NotebookNode) -> Files:
    code = "\n".join(code_cells(notebook))
    course = _course() if "lessonlib.checks" in code else {}
    files = library_files(
        {name: [e for e in course[name] if e.check_line in code] for name in course}
    )
    checks = [str(files[name]) for name in files if name.startswith("lessonlib/checks/lesson_")]
    # The text may suggest code to try, such as `data.nile()`.
    suggested = re.findall(r"`[^`]+`", "\n".join(cell.source for cell in notebook.cells))
    words = _reached("\n".join([code, *checks, *suggested]))
    unused = {name for name in files if name.startswith(DATASETS) and _subject(name) not in words}
    return {name: files[name] for name in files if name not in unused - {TERMS}}


def _subject(file: str) -> str:
    """The word that a data file shares with its licence: mnist1d.npz, mnist1d-LICENSE.txt."""
    return re.split(r"\W", PurePosixPath(file).relative_to(DATASETS).parts[0])[0]


def _reached(code: str) -> set[str]:
    """The words of `code`, of each definition in `lessonlib` that they name, and so on."""
    words: set[str] = set()
    new = _words(code)
    while new:
        words |= new
        new = {word for name in new for word in _definitions().get(name, ())} - words
    return words


@cache
def _definitions() -> dict[str, set[str]]:
    """The words in each of `lessonlib`'s top-level functions, classes and constants."""
    words: dict[str, set[str]] = defaultdict(set)
    for file in LIBRARY.glob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if found := re.search(r"^(?:def|class) (\w+)|^([^=\n]+) = ", ast.unparse(node), re.M):
                for name in _words(found[1] or found[2]):
                    words[name] |= _words(found.string)
    return words


def _words(code: str) -> set[str]:
    return {*re.findall(r"\w+", code)}
