"""Write a handout."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit import handout_files
from coursekit.archive import zipped
from coursekit.exercises import Exercise, Lessons, all_of, assigned_exercises, catalogue
from coursekit.grading.gradescope import autograder_files
from coursekit.grading.rehearsal import rehearse
from coursekit.manifest import MANIFEST, manifest_text
from coursekit.material import CourseError, lesson_names, select, write_whole
from coursekit.private import hidden_checks, private_lessons, read_private
from coursekit.standalone import standalone


def write_handout(
    wanted: Sequence[str],
    only: Sequence[str],
    out: Path,
    *,
    private: Path | None = None,
    lessons: bool = True,
    gradescope: bool = False,
    alone: bool = False,
) -> list[Exercise]:
    """Write the folder `out` and its zips beside it, and return the exercises in them."""
    out = out.resolve()
    archive, autograder = (out.with_name(out.name + end) for end in (".zip", "-autograder.zip"))
    _refuse_to_overwrite(out, archive, autograder)
    course = catalogue(private=private)
    names = _chosen(wanted, sorted({*lesson_names(), *course, *private_lessons(private)}))
    assigned = assigned_exercises({name: course.get(name, []) for name in names}, only or None)
    exercises = all_of(assigned)
    if not exercises and (gradescope or not lessons):
        raise CourseError(f"There are no exercises in {', '.join(names)}.")

    notebooks = _notebooks(names, assigned, private, lessons)
    files = handout_files.linked_files(notebooks, with_pages=lessons)
    if alone:
        files |= {name: nbformat.writes(standalone(notebooks[name])) for name in notebooks}
    else:
        files |= handout_files.library_files(assigned, private)
    some_hidden = any(map(hidden_checks, exercises))
    files |= handout_files.surroundings(out.name, [*notebooks], some_hidden, alone)
    files[MANIFEST] = manifest_text(exercises)

    for name, content in files.items():
        write_whole(out / name, content)
    write_whole(archive, zipped({f"{out.name}/{name}": files[name] for name in files}))
    if gradescope:
        write_whole(autograder, zipped(autograder_files(assigned)))
    return exercises


def _refuse_to_overwrite(out: Path, *zips: Path) -> None:
    if any(file.exists() for file in zips) or (out.exists() and any(out.iterdir())):
        raise CourseError(f"{out} or its zip is there already. Choose another --out, or move it.")


def _chosen(wanted: Sequence[str], names: list[str]) -> list[str]:
    for word in wanted:
        if len(found := select([word], names)) > 1:
            raise CourseError(f"{word} could be {' or '.join(found)}. Give the name in full.")
    return select(wanted, names)


def _notebooks(
    names: list[str], assigned: Lessons, private: Path | None, lessons: bool
) -> dict[str, NotebookNode]:
    notebooks = {}
    for name in names:
        if lessons and (lesson := handout_files.lesson_file(name, private)):
            notebooks[f"{name}.ipynb"] = _read_lesson(lesson)
        if exercises := assigned.get(name):
            sheet = handout_files.exercises_notebook(name, exercises, private)
            ids = {exercise.id for exercise in exercises}
            rehearse(sheet, [e for e in read_private(private, name)[1] if e.id in ids])
            notebooks[f"{name}_exercises.ipynb"] = sheet
    return notebooks


def _read_lesson(file: Path) -> NotebookNode:
    try:
        return nbformat.read(file, 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{file} is not a notebook ({error}).") from None
