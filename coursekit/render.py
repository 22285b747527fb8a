"""From a source's cells to a lesson, and what all built notebooks share."""

import ast
import hashlib
import importlib
import inspect
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from coursekit.exercises import read_source
from coursekit.material import EDITION, fingerprint, lesson_names, tags
from coursekit.slide_marks import check_marks, unmarked

FOR_TESTS = {"claim", "mistake", "alternative"}
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}


def lesson_cells(root: Path, name: str) -> list[NotebookNode]:
    """A lesson's cells with its claims still in."""
    return [NotebookNode(cell, source=unmarked(cell.source)) for cell in marked_cells(root, name)]


def marked_cells(root: Path, name: str) -> list[NotebookNode]:
    """The same, with the `<slide>` marks that say what goes in the deck."""
    cells = read_source(root / f"notebooks/src/{name}.py")
    for cell in cells:
        check_marks(name, cell)
        if "inline" in tags(cell):
            cell.source = _inlined(cell.source)
        if "figure" in tags(cell):
            cell.metadata.jupyter = {"source_hidden": True}
        if "contents" in tags(cell):
            cell.source += "\n\n" + _contents(root)
    return [part for cell in cells for part in _cut_after_folds(cell)]


def lesson(root: Path, name: str) -> NotebookNode:
    names = lesson_names(root)
    links = []
    if (root / f"solutions/src/{name}.py").exists():
        links.append(f"**[Do the exercises](../exercises/{name}.ipynb)**")
    for following in names[names.index(name) + 1 :][:1]:
        links.append(f"Next: [{heading(root, following)[0]}]({following}.ipynb)")
    if name != names[0]:
        links.append(f"[All lessons]({names[0]}.ipynb)")
    return as_notebook([*lesson_cells(root, name), footer(links)])


def _cut_after_folds(cell: NotebookNode) -> list[NotebookNode]:
    """JupyterLab leaves no gap below a closed fold, so what follows would look like its inside."""
    parts = re.split(r"(?<=</details>)\n\n(?!<details)", cell.source)
    return (
        [*map(new_markdown_cell, parts)] if cell.cell_type == "markdown" and parts[1:] else [cell]
    )


def as_notebook(cells: list[NotebookNode]) -> NotebookNode:
    """A notebook with stable cell ids, which remembers what its cells were."""
    notebook = new_notebook(metadata={"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook.cells = [cell for cell in cells if not FOR_TESTS & {*tags(cell)}]
    sources: list[str] = []
    for cell in notebook.cells:
        twins = sources.count(cell.source)
        sources.append(cell.source)
        kept = {"tags", "nbgrader", "jupyter"}
        cell.metadata = {key: value for key, value in cell.metadata.items() if key in kept}
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
        cell.id = grade_id or cell_id(cell.source, twins)
    notebook.metadata.course = {"edition": EDITION, "fingerprint": fingerprint(notebook)}
    return notebook


def cell_id(source: str, twins: int) -> str:
    """Released notebooks hold these ids, and `course update` relies on them: never change it."""
    return hashlib.sha256(f"{twins} {source}".encode(errors="replace")).hexdigest()[:10]


def _inlined(source: str) -> str:
    """Put each imported function's own source in place of its import."""
    functions = [
        inspect.getsource(getattr(importlib.import_module(node.module or ""), alias.name))
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    code = "\n\n".join(functions).strip()
    return "from collections.abc import Callable\n\n\n" * ("Callable" in code) + code


def heading(root: Path, name: str) -> tuple[str, str]:
    """A lesson's title, and the question in italics beneath it."""
    source = (root / f"notebooks/src/{name}.py").read_text(encoding="utf-8")
    found = re.search(r"^# # (.+)(?:\n#\n# \*(.+)\*$)?", source, re.M)
    return (found[1], found[2] or "") if found else (name, "")


def _contents(root: Path) -> str:
    rows = ["| Lesson | The question it answers |", "|:--|:--|"]
    for name in lesson_names(root)[1:]:
        title, question = heading(root, name)
        rows.append(f"| [{title}]({name}.ipynb) | {question} |")
    return "\n".join(rows)


def footer(links: list[str]) -> NotebookNode:
    return new_markdown_cell("---\n\n" + " · ".join(links))
