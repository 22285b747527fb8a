"""Every exercise's check. `course build` writes the modules beside this one, one per lesson."""

import inspect
from importlib import import_module

from lessonlib import checking


def run(exercise_id: str) -> None:
    """Check the answer to an exercise, as the calling notebook has defined it."""
    module = import_module(f"{__name__}.{module_of(exercise_id)}")
    checking.check(getattr(module, name_of(exercise_id)), inspect.stack(0)[1].frame.f_globals)


def module_of(lesson_or_id: str) -> str:
    return f"lesson_{lesson_or_id[:2]}"


def name_of(exercise_id: str) -> str:
    return f"check_{exercise_id.replace('-', '_')}"
