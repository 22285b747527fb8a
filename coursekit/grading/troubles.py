"""What the judge could not settle, or thinks that a person should see."""

from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    TIME = "time"
    NOTEBOOK_TIME = "notebook time"
    MEMORY = "memory"
    OUTPUT = "output"
    PROCESSES = "processes"
    CRASH = "crash"
    MISSING = "missing"
    NOT_RUN = "not run"
    IN_TEXT = "in text"
    CHANGED = "changed"
    PASSED_THERE = "passed there"
    OTHER_DATA = "other data"
    SOLUTIONS = "solutions"
    MODEL_ANSWER = "model answer"


LIMITS = {
    Cause.TIME: "ran past the time limit (an endless loop?)",
    Cause.NOTEBOOK_TIME: "reached the time limit for the whole notebook",
    Cause.MEMORY: "ran out of memory",
    Cause.OUTPUT: "printed endless output",
    Cause.PROCESSES: "started too many processes",
    Cause.CRASH: "crashed Python (a dead kernel)",
}
SENTENCES = {cause: f"Stopped at {{detail}}: it {did}." for cause, did in LIMITS.items()} | {
    Cause.MISSING: "{exercise} may need something that is not installed here ({detail}).",
    Cause.NOT_RUN: "The answer to {exercise} could not be run here ({detail}).",
    Cause.IN_TEXT: "The answer to {exercise} may be in a text cell, which cannot be run.",
    Cause.CHANGED: "{exercise} has been worked on, but its check found no answer in {detail}.",
    Cause.PASSED_THERE: "{exercise} had passed when the notebook was saved, but not here.",
    Cause.OTHER_DATA: "{exercise} passes on the notebook's data, but not on others ({detail}).",
    Cause.SOLUTIONS: "This is the solutions notebook.",
    Cause.MODEL_ANSWER: "The answer to {exercise} is the model answer, word for word.",
}


class Trouble(NamedTuple):
    cause: Cause
    exercise: str = ""  # empty if it concerns the whole notebook
    detail: str = ""  # may hold a student's text

    def __str__(self) -> str:
        return SENTENCES[self.cause].format(exercise=self.exercise, detail=self.detail)


def reasons(troubles: list[Trouble], exercise: str = "") -> list[str]:
    """What kept the judge from marking an exercise, or else anything in the notebook."""
    relevant = [t for t in troubles if not exercise or t.exercise in ("", exercise)]
    return [str(trouble) for trouble in relevant if trouble.cause is not Cause.MODEL_ANSWER]
