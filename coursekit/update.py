"""Bring a learner's folder up to this release, with their answers and their old files kept."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode

from coursekit.carry_over import carry_over
from coursekit.exercises import PROMPT
from coursekit.home import KEPT, copy_missing, course_files, is_outdated, own_notebooks
from coursekit.material import ROOT, CourseError, is_untouched, read_notebook, write_whole

RENAME = "To update it, give it the name of the course's notebook, and run this again."


def update(folder: Path, root: Path = ROOT) -> Iterator[str]:
    """Update one file at a time, its old version kept first, so that stopping loses nothing."""
    kept = folder / KEPT / f"{datetime.now():%Y-%m-%d %H.%M.%S}"
    added, replaced = copy_missing(folder, root), 0
    for file in course_files(root):
        copy, original = folder / file, root / file
        try:
            if not is_outdated(copy, original):
                continue
            content, remark = _successor(copy, original)
        except CourseError as error:
            content, remark = original.read_bytes(), f"replaced, since {error.message}"
        if content:
            write_whole(kept / file, copy.read_bytes())
            write_whole(copy, content)
            replaced += 1
        if remark:
            yield f"{file}: {remark}"
    for own in own_notebooks(folder / "exercises", root):
        yield f"{own.relative_to(folder)}: left as it is. {RENAME}"
    if replaced:
        yield f"Updated {replaced} files and added {len(added)}. Your old files are in {kept}."
        yield "If a notebook is open in JupyterLab, choose File ▸ Reload Notebook from Disk."
    else:
        yield f"Added {len(added)} files." if added else f"Nothing to update in {folder}."


def _successor(copy: Path, original: Path) -> tuple[str | bytes | None, str]:
    """What takes the place of `copy`, if anything, and what the learner should know about it."""
    if copy.suffix != ".ipynb":
        return original.read_bytes(), ""
    old, new = read_notebook(copy), read_notebook(original)
    is_exercises = copy.parent.name == "exercises"
    if is_exercises and (unknown := ", ".join(sorted(_prompted(old) - _prompted(new)))):
        return None, f"left as it is: the course has no {unknown} there. Rename it for a new copy."
    if is_untouched(old):
        return original.read_bytes(), ""
    if not is_exercises:
        return original.read_bytes(), "you had changed it, and your version is with the old files."
    return json.dumps(carry_over(old, new), indent=1), "your work is carried over."


def _prompted(notebook: NotebookNode) -> set[str]:
    return {id_ for cell in notebook.cells for id_ in PROMPT.findall(cell.source)}
