"""Judge one notebook's auto-checked exercises.

A zero needs evidence: the check ran and refused, or the answer is as it was handed out.
Anything else is left unmarked, for a person.
"""

import hashlib
import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode

from coursekit.authorship import RELEASED_FILE, is_work
from coursekit.exercises import Exercise, definition
from coursekit.grading import evidence
from coursekit.grading.launcher import Launcher
from coursekit.grading.runner import Run, run_cells
from coursekit.grading.troubles import LIMITS, Cause, Trouble
from coursekit.material import LIBRARY, code_cells
from coursekit.outcomes import Outcome, Status, outcomes_of
from coursekit.private import hidden_checks

PACKAGES = ["ipython", "numpy", "pandas", "scikit-learn", "scipy"]


@dataclass(frozen=True)
class Judgement:
    outcomes: dict[str, Outcome]
    troubles: list[Trouble]

    @property
    def is_lasting(self) -> bool:
        """False if a quieter machine, or one with another package, might judge otherwise."""
        passing = {*LIMITS, Cause.MISSING, Cause.NOT_RUN, Cause.PASSED_THERE}
        return not any(trouble.cause in passing for trouble in self.troubles)

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Judgement":
        stored = json.loads(text)
        troubles = [Trouble(Cause(cause), *rest) for cause, *rest in stored["troubles"]]
        return cls(outcomes_of(stored["outcomes"]), troubles)


def judge(
    notebook: NotebookNode, exercises: list[Exercise], launcher: Launcher, seed: int, seconds: float
) -> Judgement:
    if not exercises:
        return Judgement({}, [])
    if evidence.is_solutions(notebook):
        unmarked = {exercise.id: Outcome(Status.NOT_MARKED) for exercise in exercises}
        return Judgement(unmarked, [Trouble(Cause.SOLUTIONS)])
    wanted = [
        {
            "id": exercise.id,
            "names": exercise.names,
            "definition": definition(exercise.names),
            "checks": [exercise.check, *hidden_checks(exercise)],
        }
        for exercise in exercises
    ]
    run, stops = run_cells(code_cells(notebook), wanted, launcher, seed, seconds)
    outcomes, troubles = dict(run.outcomes), list(stops)
    for exercise in exercises:
        if evidence.holds_model_answer(notebook, exercise):
            troubles.append(Trouble(Cause.MODEL_ANSWER, exercise.id))
        if outcomes[exercise.id].status == Status.PASSED:
            continue
        doubt = _doubt(notebook, exercise, run)
        if doubt or not run.done:
            outcomes[exercise.id] = Outcome(Status.NOT_MARKED)
        # A check that broke a limit is named among the stops.
        if doubt and not any(stop.exercise == exercise.id for stop in stops):
            troubles.append(doubt)
    return Judgement(outcomes, troubles)


def recipe(notebook: NotebookNode, exercises: list[Exercise], seed: int, seconds: float) -> str:
    """A digest of everything that a judgement depends on."""
    cells = [(c.cell_type, c.source, is_work(c), evidence.shows_pass(c)) for c in notebook.cells]
    sources = [(e.id, e.check, [cell.source for cell in e.cells]) for e in exercises]
    parts = [cells, evidence.is_solutions(notebook), sources, seed, float(seconds), _version()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _doubt(notebook: NotebookNode, exercise: Exercise, run: Run) -> Trouble | None:
    """Why an answer that did not pass may deserve its marks after all."""
    id_, status = exercise.id, run.outcomes[exercise.id].status
    if id_ in run.doubts:
        return run.doubts[id_]
    if run.lacking.get(id_):
        return Trouble(Cause.MISSING, id_, run.lacking[id_])
    unanswered = status == Status.NOT_ATTEMPTED
    if evidence.defined_in_text(notebook, exercise) or (
        unanswered and evidence.has_added_text(notebook, exercise)
    ):
        return Trouble(Cause.IN_TEXT, id_)
    if status != Status.WRONG and evidence.passed_when_saved(notebook, exercise):
        return Trouble(Cause.PASSED_THERE, id_)
    if unanswered and run.done and not evidence.is_left_blank(notebook, exercise):
        return Trouble(Cause.CHANGED, id_, ", ".join(exercise.names))
    return None


@cache
def _version() -> str:
    """A digest of the code and data that judge, so that any change to them judges afresh."""
    grading = Path(__file__).parent
    files = sorted([*grading.glob("*.py"), *grading.parent.glob("*.py"), RELEASED_FILE])
    files += sorted(f for f in LIBRARY.rglob("*") if f.is_file() and f.suffix != ".pyc")
    digest = hashlib.sha256(" ".join([sys.version, *map(version, PACKAGES)]).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()
