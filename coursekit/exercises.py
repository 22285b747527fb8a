"""The exercises in a solutions source: their cells, and the rules that those cells follow."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jupytext
from nbformat import NotebookNode

from coursekit.material import NUMBERED, ROOT, CourseError, built_edition, tags

EXERCISE_ID = re.compile(r"\d\d(-[a-z0-9]+)+")
BEGIN_SOLUTION = "### BEGIN SOLUTION"
SOLUTION = re.compile(rf"^( *){BEGIN_SOLUTION}\n(.*?)^ *### END SOLUTION$", re.M | re.S)
# Not a double-click, which leaves JupyterLab in command mode, where typing runs shortcuts.
WRITE_HERE = "*Click this line, press Enter, and type your answer.*"
PLACEHOLDERS = (WRITE_HERE, "*Double-click this cell and write your answer here.*")  # every edition
PROMPT = re.compile(r"^`(\d\d-[\w-]+)` · \d+ point.*", re.M)
NOTEBOOK_LINK = r"\[[^][]+\]\([^)]+\.ipynb\)"
FOOTER = re.compile(rf"^---\s+{NOTEBOOK_LINK}(?: · {NOTEBOOK_LINK})*", re.M)
# A check cell, whether it is one line or written out.
CHECK_CELL = re.compile(
    r"""(?:^# (?:@title )?Check for |lessonlib\.checks\.run\(["'])(\d\d-[\w-]+)""", re.M
)


@dataclass(frozen=True)
class Exercise:
    """A prompt and the cells that follow it, up to the next prompt."""

    id: str
    points: int
    cells: list[NotebookNode]

    def tagged(self, tag: str) -> list[NotebookNode]:
        return [cell for cell in self.cells if tag in tags(cell)]

    @property
    def title(self) -> str:
        return self.cells[0].source.splitlines()[0].lstrip("# ")

    @property
    def edition(self) -> int:
        """The edition of the course that first had this exercise."""
        return self.cells[0].metadata.get("edition", 1)

    @property
    def answer(self) -> NotebookNode:
        return self.tagged("answer")[0]

    @property
    def given_texts(self) -> set[str]:
        """The text of each of its cells but the answer."""
        return {cell.source.strip() for cell in self.cells if cell is not self.answer}

    @property
    def is_written(self) -> bool:
        return self.answer.cell_type == "markdown"

    @property
    def check(self) -> str:
        """The check cell's code, under a line by which it is known wherever it ends up."""
        return f"# Check for {self.id}: run this cell.\n{self.tagged('check')[0].source}"

    @property
    def check_line(self) -> str:
        """What a notebook holds in place of `check`. It needs, and takes, none of its names."""
        return f'import lessonlib.checks; lessonlib.checks.run("{self.id}")'

    @cached_property
    def check_function(self) -> ast.FunctionDef:
        return next(n for n in ast.parse(self.check).body if isinstance(n, ast.FunctionDef))

    @property
    def names(self) -> list[str]:
        """What the learner has to define."""
        return [argument.arg for argument in self.check_function.args.args if argument.arg != "rng"]

    @property
    def stub(self) -> str:
        return WRITE_HERE if self.is_written else SOLUTION.sub(_blank, self.answer.source).strip()


Lessons = dict[str, list[Exercise]]  # by the lesson's name


def read_source(file: Path) -> list[NotebookNode]:
    return jupytext.read(file, fmt="py:percent").cells


def split(cells: list[NotebookNode]) -> tuple[list[NotebookNode], list[Exercise]]:
    """The cells before the first prompt, and the exercises."""
    starts = [i for i, cell in enumerate(cells) if "exercise" in cell.metadata] + [len(cells)]
    exercises = [
        Exercise(cells[i].metadata["exercise"], cells[i].metadata.get("points", 0), cells[i:end])
        for i, end in zip(starts, starts[1:])
    ]
    for exercise in exercises:
        if fault := _fault(exercise, [other.id for other in exercises]):
            raise CourseError(f"Exercise {exercise.id} {fault}.")
    return cells[: starts[0]], exercises


def catalogue(root: Path = ROOT, private: Path | None = None) -> Lessons:
    """Every exercise of the course and of a teacher's `private` folder, by its lesson's name."""
    from coursekit.private import with_private  # which builds on this module

    sources = sorted((root / "solutions/src").glob(f"{NUMBERED}.py"))
    course = {source.stem: split(read_source(source))[1] for source in sources}
    return with_private(course, private) if private else course


def all_of(lessons: Lessons) -> list[Exercise]:
    return [exercise for exercises in lessons.values() for exercise in exercises]


def auto_checked(exercises: list[Exercise]) -> list[Exercise]:
    return [exercise for exercise in exercises if not exercise.is_written]


def assigned_exercises(course: Lessons, ids: Sequence[str] | None) -> Lessons:
    """The part of `course` that has these ids; all of it for None."""
    known = [exercise.id for exercise in all_of(course)]
    if unknown := [id_ for id_ in ids or () if id_ not in known]:
        raise CourseError(f"There is no exercise {unknown[0]} here. There are: {', '.join(known)}.")
    chosen = {name: [e for e in course[name] if ids is None or e.id in ids] for name in course}
    return {name: exercises for name, exercises in chosen.items() if exercises}


def definition(names: list[str]) -> str:
    """A pattern for a line that defines one of these names."""
    name = f"(?:{'|'.join(names)})"
    return rf"(?m)^(?:[ \t`]*(?:def|class) +{name}\b|`*{name} *(?::[^=\n]*)?=(?!=))"


def ids_in(notebook: NotebookNode) -> set[str]:
    """The exercise ids under a notebook's headings or in its checks."""
    text = "\n".join(cell.source for cell in notebook.cells)
    return {*re.findall(r"^`(\d\d-[\w-]+)", text, re.M), *CHECK_CELL.findall(text)}


def owed(notebook: NotebookNode, exercises: list[Exercise]) -> list[Exercise]:
    """`exercises` without those that the course gained after this notebook was copied."""
    edition, shown = built_edition(notebook), ids_in(notebook)
    return [e for e in exercises if e.edition <= edition or e.id in shown]


def recognize(notebook: NotebookNode, course: Lessons) -> list[str]:
    """The lessons whose exercises a notebook holds, judged by its text alone, likeliest first."""
    text = "\n".join(cell.source for cell in notebook.cells)
    ids, defined = ids_in(notebook), set(re.findall(r"^def (\w+)", text, re.M))
    evidence = {name: sum(e.id in ids for e in course[name]) for name in course}
    if lesson := not any(evidence.values()) and re.search(r"^# (\d\d) · ", text, re.M):
        raise CourseError(f"This is lesson {lesson[1]} itself, not its exercises.")
    if not any(evidence.values()):  # answers pasted into a new notebook
        for name, exercises in course.items():
            answers = sum({*e.names} <= defined for e in auto_checked(exercises))
            evidence[name] = answers if answers > 1 else 0  # one name may be a coincidence
    if not any(evidence.values()):
        raise CourseError("This notebook holds none of the course's exercises.")
    return sorted(filter(evidence.get, course), key=lambda name: -evidence[name])


def _fault(exercise: Exercise, ids: list[str]) -> str:
    if not EXERCISE_ID.fullmatch(exercise.id) or ids.count(exercise.id) > 1:
        return "needs an id of its own, like 03-ridge-path"
    if not isinstance(exercise.points, int) or exercise.points < 1:
        return "needs a whole number of points, like points=2"
    if len(exercise.tagged("answer")) != 1:
        return "needs one cell tagged answer"
    if exercise.is_written:
        return ""
    if not SOLUTION.search(exercise.answer.source):
        return "needs its answer between ### BEGIN SOLUTION and ### END SOLUTION"
    if len(exercise.tagged("check")) != 1:
        return "needs one cell tagged check"
    return ""


def _blank(solution: re.Match) -> str:
    indent, code = solution.groups()
    if indent:
        return f"{indent}raise NotImplementedError  # replace this line with your code"
    # At the top level a raise would fail the answer cell, when only its check should fail.
    names = re.findall(r'^(\w+) = "\w"', code, re.M)
    return "\n".join(
        f"{name} = ...  # replace the dots with your letter, in quotes" for name in names
    )
