"""What a check can say about an answer."""

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    PASSED = "passed"
    NOT_ATTEMPTED = "not attempted"
    WRONG = "wrong"
    ERROR = "error"
    NOT_MARKED = "not marked"


SYMBOLS = dict(zip(Status, "✓○✗!?"))


class Outcome(NamedTuple):
    status: Status
    message: str = ""

    @classmethod
    def of_error(cls, name: str, message: str) -> "Outcome":
        if name in ("NotAttempted", "NotImplementedError"):
            return cls(Status.NOT_ATTEMPTED)
        if name == "Wrong":
            return cls(Status.WRONG, message)
        return cls(Status.ERROR, f"{name}: {message}")


def outcomes_of(stored: dict[str, list[str]]) -> dict[str, Outcome]:
    """Outcomes by exercise id, as JSON gave them back."""
    return {id_: Outcome(Status(status), message) for id_, (status, message) in stored.items()}
