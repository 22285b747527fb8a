"""Try a teacher's own checks on the teacher's own answers, before a class depends on them."""

import copy
from itertools import zip_longest

from nbformat import NotebookNode

from coursekit.exercises import Exercise, auto_checked
from coursekit.grading import sandbox
from coursekit.grading.judge import judge
from coursekit.grading.runner import STEP_SECONDS
from coursekit.material import CourseError
from coursekit.outcomes import Status


def rehearse(worksheet: NotebookNode, exercises: list[Exercise]) -> None:
    """Require that model answers and alternatives pass, and that stubs and mistakes do not."""
    checked = auto_checked(exercises)
    # Each pass through the worksheet tries one more answer to every exercise, on a new seed.
    for seed, trials in enumerate(zip_longest(*map(_trials, checked))):
        tried = [(exercise, *trial) for exercise, trial in zip(checked, trials) if trial]
        answers = {e.id: e.answer.source for e in checked} | {e.id: c for e, _, c, _ in tried}
        filled = copy.deepcopy(worksheet)
        for cell in filled.cells:
            cell.source = answers.get(cell.id, cell.source)
        judged = judge(filled, [e for e, *_ in tried], sandbox.unsandboxed(), seed, STEP_SECONDS)
        for exercise, kind, _, is_right in tried:
            status, message = judged.outcomes[exercise.id]
            if (status == Status.PASSED) != is_right:
                causes = [str(t) for t in judged.troubles if status == Status.NOT_MARKED]
                said = " ".join([f"{status} (seed {seed}).", message, *causes]).strip()
                raise CourseError(f"Nothing was written. For {exercise.id}, {kind} is {said}")


def _trials(exercise: Exercise) -> list[tuple[str, str, bool]]:
    model = ("the model answer", exercise.answer.source, True)
    return [
        model,
        ("the blank answer", exercise.stub, False),
        model,
        *[("an alternative", cell.source, True) for cell in exercise.tagged("alternative")],
        *[("a mistake", cell.source, False) for cell in exercise.tagged("mistake")],
    ]
