"""A teacher's own exercises and lessons, kept in a folder outside the course."""

import ast
import re
from collections import Counter
from pathlib import Path

import jupytext
from nbformat import NotebookNode

from coursekit.exercises import Exercise, Lessons, all_of, split
from coursekit.material import NUMBERED, CourseError, tags

HIDDEN = "hidden-check"
FOR_TEACHERS = {"answer", "mistake", "alternative", "explanation", HIDDEN}
KNOWN_TAGS = FOR_TEACHERS | {"check", "plot", "nbval-check-output", "nbval-ignore-output"}


def hidden_checks(exercise: Exercise) -> list[str]:
    """The code of the checks that count towards the mark and are in no handout."""
    return [cell.source for cell in exercise.tagged(HIDDEN)]


def private_lessons(folder: Path | None) -> dict[str, Path]:
    files = folder.glob(f"lessons/{NUMBERED}.ipynb") if folder else []
    return {file.stem: file for file in files}


def read_private(folder: Path | None, name: str) -> tuple[list[NotebookNode], list[Exercise]]:
    """The opening cells and the exercises of the private file of this name, if there is one."""
    if folder is None or not (file := folder / f"{name}.py").exists():
        return [], []
    try:
        text = re.sub(r"(SOLUTION)[ \t]+$", r"\1", file.read_text("utf-8-sig"), flags=re.M)
        cells = jupytext.reads(text, "py:percent").cells
        _refuse_leaks(cells)
        opening, exercises = split(cells)
        for exercise in exercises:
            _refuse_broken_checks(exercise)
            _refuse_stray_answers(exercise)
    except (CourseError, SyntaxError, UnicodeError) as error:
        raise CourseError(f"{file}: {error}") from None
    return opening, exercises


def with_private(course: Lessons, folder: Path) -> Lessons:
    """A file with a lesson's name adds to its exercises. Any other is a worksheet of its own.

    A private exercise replaces the course's of the same id, which a later release may have taken.
    """
    names = [file.stem for file in folder.glob(f"{NUMBERED}.py")]
    if not names and not private_lessons(folder):
        raise CourseError(f"{folder} has no exercises. They go in files named like 90_exam.py.")
    own = {name: read_private(folder, name)[1] for name in names}
    ids = Counter(exercise.id for exercise in all_of(own))
    if twice := [id_ for id_, count in ids.items() if count > 1]:
        raise CourseError(f"Exercise {twice[0]} in {folder} needs an id of its own.")
    return {
        name: [e for e in course.get(name, []) if e.id not in ids] + own.get(name, [])
        for name in sorted({*course, *own})
    }


def _refuse_leaks(cells: list[NotebookNode]) -> None:
    """A cell whose tag is mistyped or forgotten would go to the students."""
    for cell in cells:
        if garbled := cell.metadata.get("incorrectly_encoded_metadata"):
            raise CourseError(f'Cannot read `{garbled}`. Write it like tags=["answer"].')
        if unknown := {*tags(cell)} - KNOWN_TAGS:
            known = ", ".join(sorted(KNOWN_TAGS))
            raise CourseError(f"There is no tag '{unknown.pop()}'. The tags are {known}.")
        if not tags(cell) and ("@checking.check" in cell.source or "SOLUTION" in cell.source):
            raise CourseError(f"This check or answer needs its tag:\n{cell.source}")


def _refuse_stray_answers(exercise: Exercise) -> None:
    if "SOLUTION" in exercise.stub:
        raise CourseError(f"The SOLUTION markers of {exercise.id} do not come in pairs.")
    if exercise.is_written:
        return
    names = "|".join(exercise.names)
    defines = re.compile(rf"^((def|class) ({names})\b|({names}) *=)", re.M)
    for cell in exercise.cells[exercise.cells.index(exercise.answer) :]:
        if cell.cell_type == "code" and not tags(cell) and defines.search(cell.source):
            raise CourseError(f"This answer needs its tag:\n{cell.source}")


def _refuse_broken_checks(exercise: Exercise) -> None:
    for cell in exercise.tagged("check") + exercise.tagged(HIDDEN):
        if sum(isinstance(node, ast.FunctionDef) for node in ast.parse(cell.source).body) != 1:
            raise CourseError(f"Each check cell of {exercise.id} needs exactly one function.")
