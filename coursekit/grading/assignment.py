"""What a marking folder is for: one handout's exercises, at the points that it promised."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from coursekit.exercises import Exercise, Lessons, all_of, assigned_exercises, catalogue
from coursekit.grading.record import Folder, Record, digest_of
from coursekit.grading.submissions import find
from coursekit.manifest import read_handout
from coursekit.material import CourseError, parse_notebook


@dataclass
class Assignment:
    course: Lessons
    lessons: Lessons  # the part of the course that counts
    has_handout: bool
    given: set[str]  # the text of each cell that was handed out, where that is known

    @property
    def exercises(self) -> list[Exercise]:
        return all_of(self.lessons)


def adopt_handout(path: Path, folder: Folder, record: Record) -> None:
    """Tie a folder to a handout, unless it is another's."""
    handout = read_handout(path)
    ids = {*handout.ids}
    if ids != {*(record.assigned or ids)} or ids.isdisjoint(record.points or ids):
        raise CourseError(
            f"{folder.path} holds the marks of another handout than {path}. Use another --out."
        )
    if record.assigned and handout.points:
        record.changes += [
            f"{id_} was worth {record.points[id_]}, and in {path.name} it is worth {points}."
            for id_, points in handout.points.items()
            if record.points.get(id_, points) != points
        ]
    record.assigned = handout.ids
    record.points |= handout.points or {}
    with suppress(CourseError):  # the manifest alone will do
        sheets = [file for file in find(path) if file.path.endswith("_exercises.ipynb")]
        record.handed_out = sorted({*record.handed_out, *(folder.keep(s.content) for s in sheets)})


def assignment_of(folder: Folder, record: Record) -> Assignment:
    private = Path(record.private) if record.private else None
    course = catalogue(private=private)
    known = {exercise.id for exercise in all_of(course)}
    if unknown := [id_ for id_ in record.assigned or record.points if id_ not in known]:
        raise CourseError(
            f"This course has no exercise {unknown[0]}. If it is your own, give --private. "
            "Otherwise update the course."
        )
    lessons = {
        name: [
            replace(exercise, points=record.points.get(exercise.id, exercise.points))
            for exercise in exercises
            if record.with_written or not exercise.is_written
        ]
        for name, exercises in assigned_exercises(course, record.assigned).items()
    }
    if not any(lessons.values()):
        raise CourseError("There is nothing to mark. Give --written, or a handout with exercises.")
    lessons = {name: exercises for name, exercises in lessons.items() if exercises}
    return Assignment(course, lessons, record.assigned is not None, _given(folder, record))


def note_release(assignment: Assignment, record: Record) -> None:
    """Record each exercise's points the first time, and say when a release has changed it."""
    today = {exercise.id: exercise.points for exercise in all_of(assignment.course)}
    for exercise in assignment.exercises:
        id_, points = exercise.id, record.points.setdefault(exercise.id, exercise.points)
        version = digest_of(repr([today[id_], [cell.source for cell in exercise.cells]]))
        if record.versions.get(id_, version) != version:
            record.changes.append(f"{id_} has been changed since the last run.")
        if record.versions.get(id_) != version and today[id_] != points:
            record.changes.append(
                f"{id_} is now worth {today[id_]} in the course. Here it stays at {points}."
            )
        record.versions[id_] = version


def _given(folder: Folder, record: Record) -> set[str]:
    contents = [folder.content(digest) for digest in record.handed_out if folder.holds(digest)]
    notebooks = [parse_notebook(content, "The handout's notebook") for content in contents]
    return {cell.source.strip() for notebook in notebooks for cell in notebook.cells}
