"""Every exercise's check. `course build` writes the modules beside this one, one per lesson."""

import inspect
from importlib import import_module

from lessonlib import checking


def run(exercise_id: str) -> None:
    """Check the answer to an exercise, as the calling notebook has defined it."""
    module = import_module(f"{__name__}.lesson_{exercise_id[:2]}")
    test = getattr(module, f"check_{exercise_id.replace('-', '_')}")
    checking.check(test, inspect.stack(0)[1].frame.f_globals)
