"""From a kept file to the work in it, and the judge's word on that work."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from coursekit.exercises import Exercise, auto_checked, definition, ids_in, owed, recognize
from coursekit.grading.answers import Answer, find_answers
from coursekit.grading.assignment import Assignment
from coursekit.grading.judge import Judgement, judge, recipe
from coursekit.grading.launcher import Launcher
from coursekit.grading.record import Folder, Record, Upload
from coursekit.grading.troubles import Trouble
from coursekit.material import CourseError, code_cells, is_untouched, parse_notebook, write_whole
from coursekit.outcomes import Outcome, Status, outcomes_of
from coursekit.parallel import in_parallel


@dataclass(eq=False)
class Work:
    """What one file holds for one lesson."""

    upload: Upload
    lesson: str = ""
    exercises: list[Exercise] = field(default_factory=list)
    fault: str = ""  # why it is unreadable
    is_stray: bool = False  # a sound notebook, but none of this assignment's
    is_elsewhere: bool = False  # a stray with another lesson's exercises
    is_kept: bool = False  # whether there is a notebook to judge
    is_untouched: bool = False
    shown: set[str] = field(default_factory=set)
    predates: set[str] = field(default_factory=set)  # assigned, but newer than the notebook
    answers: dict[str, Answer] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    troubles: list[Trouble] = field(default_factory=list)

    def status(self, id_: str) -> Status:
        return self.outcomes.get(id_, Outcome(Status.NOT_MARKED)).status

    def is_blank(self, exercise: Exercise) -> bool:
        if exercise.is_written:
            return exercise.id in self.answers and not self.answers[exercise.id]
        return self.status(exercise.id) is Status.NOT_ATTEMPTED

    @property
    def checked(self) -> list[Exercise]:
        return auto_checked(self.exercises)


def read_works(folder: Folder, uploads: list[Upload], assignment: Assignment) -> list[Work]:
    return [work for upload in uploads for work in _read(folder, upload, assignment)]


def only_of(lessons: set[str], works: list[Work]) -> list[Work]:
    """`works`, with those of any other lesson as strays."""
    return [w if w.lesson in {"", *lessons} else _elsewhere(w.upload, w.lesson) for w in works]


def judge_works(
    works: list[Work],
    folder: Folder,
    record: Record,
    launch: Callable[[], Launcher],
    given_again: set[str],
    jobs: int,
) -> None:
    """Fill in outcomes. Files `given_again` get another try at a limit or a missing package."""
    settings = (record.seed, record.seconds)
    files = {
        work: folder.finished(recipe(notebook_of(folder, work.upload), work.checked, *settings))
        for work in works
        if work.is_kept and work.checked
    }
    to_run = {
        file: work
        for work, file in files.items()
        if not (stored := _stored(file))
        or (not stored.is_lasting and work.upload.file in given_again)
    }
    if to_run:
        launcher = launch()

        def run(file: Path) -> None:
            notebook = notebook_of(folder, to_run[file].upload)
            write_whole(file, judge(notebook, to_run[file].checked, launcher, *settings).to_json())

        in_parallel("Marking", run, list(to_run), jobs)
    for work, file in files.items():
        judgement = Judgement.from_json(file.read_bytes())
        work.outcomes, work.troubles = judgement.outcomes, judgement.troubles


def notebook_of(folder: Folder, upload: Upload) -> NotebookNode:
    return parse_notebook(folder.content(upload.digest), "The file")


def _read(folder: Folder, upload: Upload, assignment: Assignment) -> list[Work]:
    if upload.refusal:
        return [Work(upload, fault=upload.refusal)]
    if upload.findings and not folder.holds(upload.digest):
        return [_recalled(upload, upload.findings, assignment)]
    try:
        notebook = notebook_of(folder, upload)
    except CourseError as error:
        is_meant_as_one = upload.path.lower().endswith(".ipynb")
        return [Work(upload, fault=error.message if is_meant_as_one else "It is not a notebook.")]
    try:
        found = recognize(notebook, assignment.course)
    except CourseError as error:
        return [Work(upload, fault=error.message, is_stray=not _may_answer(notebook, assignment))]
    lessons = [name for name in found if name in assignment.lessons]
    works = [_work(upload, notebook, name, assignment) for name in lessons]
    return works or [_elsewhere(upload, found[0])]


def _may_answer(notebook: NotebookNode, assignment: Assignment) -> bool:
    """Whether an answer seems to have been typed into a lesson or a scratch notebook."""
    names = [name for e in auto_checked(assignment.exercises) for name in e.names]
    code = "\n".join(code_cells(notebook))
    return bool(names and re.search(definition(names), code)) and not is_untouched(notebook)


def _work(upload: Upload, notebook: NotebookNode, lesson: str, assignment: Assignment) -> Work:
    assigned = assignment.lessons[lesson]
    had = owed(notebook, assigned)
    exercises = assigned if assignment.has_handout else had
    return Work(
        upload,
        lesson,
        exercises,
        is_kept=True,
        is_untouched=is_untouched(notebook),
        shown=ids_in(notebook),
        predates={e.id for e in exercises} - {e.id for e in had},
        answers=find_answers(notebook, exercises, assignment.given),
    )


def _recalled(upload: Upload, findings: dict, assignment: Assignment) -> Work:
    """A file that format 1 marked and did not keep."""
    lesson = findings["lesson"]
    if not lesson:
        return Work(upload, fault=" ".join(findings["troubles"]))
    if lesson not in assignment.lessons:
        return _elsewhere(upload, lesson)
    outcomes = outcomes_of(findings["outcomes"])
    answers = {id_: Answer(text) for id_, text in findings["written"].items()}
    exercises = [
        exercise
        for exercise in assignment.lessons[lesson]
        if assignment.has_handout or exercise.id in {*outcomes, *answers}
    ]
    shown = {*findings["prompts"]}
    return Work(upload, lesson, exercises, shown=shown, answers=answers, outcomes=outcomes)


def _elsewhere(upload: Upload, lesson: str) -> Work:
    fault = f"These are the exercises of {lesson}, which were not assigned."
    return Work(upload, fault=fault, is_stray=True, is_elsewhere=True)


def _stored(file: Path) -> Judgement | None:
    try:
        return Judgement.from_json(file.read_bytes())
    except (FileNotFoundError, ValueError):  # it can always be judged again
        return None
