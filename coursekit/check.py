"""Run a learner's exercises through nbval, and keep track of their progress."""

import io
import json
import re
from collections.abc import Generator
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import pytest
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from coursekit.exercises import (
    BEGIN_SOLUTION,
    CHECK_CELL,
    Exercise,
    Lessons,
    auto_checked,
    definition,
    owed,
    recognize,
)
from coursekit.grading.evidence import defined_in_text
from coursekit.material import code_cells, is_untouched, read_notebook, write_whole
from coursekit.outcomes import Outcome, Status
from lessonlib.checking import PASSED

CELL_SECONDS = 60
PROGRESS_FILE = ".progress.json"


def check_notebook(file: Path, course: Lessons) -> dict[str, Outcome]:
    """The outcome of each auto-checked exercise, by id."""
    notebook = read_notebook(file)
    exercises = auto_checked(owed(notebook, course[recognize(notebook, course)[0]]))
    if is_untouched(notebook) and not any(BEGIN_SOLUTION in c.source for c in notebook.cells):
        return {exercise.id: Outcome(Status.NOT_ATTEMPTED) for exercise in exercises}
    listener = _Listener()
    options = ["--nbval-lax", "--nbval-current-env", f"--nbval-cell-timeout={CELL_SECONDS}"]
    options += ["--noconftest", "-p", "no:cacheprovider", "--tb=no", "--rootdir=."]
    # A clean copy, because nbval is particular about a file's name and how it was saved.
    code = [f"__import__('os').chdir({str(file.resolve().parent)!r})", *code_cells(notebook)]
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        nbformat.write(new_notebook(cells=[*map(new_code_cell, code)]), "exercises.ipynb")
        with redirect_stdout(io.StringIO()):
            pytest.main([*options, "exercises.ipynb"], plugins=[listener])
    return {e.id: _explained(e, notebook, listener) for e in exercises}


def _explained(exercise: Exercise, notebook: NotebookNode, listener: "_Listener") -> Outcome:
    """The check's verdict or, where it found no answer, the reason that the notebook shows."""
    if exercise.id not in listener.outcomes:
        return Outcome(Status.ERROR, f"Its check is missing. Add a cell: {exercise.check_line}")
    outcome = listener.outcomes[exercise.id]
    if outcome.status != Status.NOT_ATTEMPTED:
        return outcome
    for source, error in listener.broken_cells[::-1]:
        if re.search(definition(exercise.names), source):
            if bare := re.fullmatch(r"NameError: name '(\w)' is not defined", error.message):
                return Outcome(Status.ERROR, f'Write the letter in quotes, as "{bare[1]}".')
            return error
    if defined_in_text(notebook, exercise):
        return outcome._replace(message="your answer is in a text cell. Make it a code cell.")
    return outcome


def record_progress(folder: Path, outcomes: dict[str, Outcome]) -> set[str]:
    """The ids of all exercises that passed when they were last checked in this folder."""
    file = folder / PROGRESS_FILE
    before: set[str] = set()
    with suppress(OSError, ValueError, TypeError):  # checking again brings all of it back
        before = {*map(str, json.loads(file.read_bytes()))}
    now = {id_ for id_, outcome in outcomes.items() if outcome.status == Status.PASSED}
    passed = before - set(outcomes) | now
    if passed != before:
        write_whole(file, json.dumps(sorted(passed)))
    return passed


class _Listener:
    """A pytest plugin that reads each check cell's output as nbval runs it."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.broken_cells: list[tuple[str, Outcome]] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: Any) -> Generator:
        try:
            return (yield)
        finally:
            outcome = _outcome(item.test_outputs or [])
            if found := CHECK_CELL.search(item.cell.source):
                self.outcomes[found[1]] = outcome
            elif any(output.output_type == "error" for output in item.test_outputs or []):
                self.broken_cells.append((item.cell.source, outcome))


def _outcome(outputs: list) -> Outcome:
    for output in outputs:
        if output.output_type == "error":
            if output.ename == "KeyboardInterrupt":
                return Outcome(Status.ERROR, f"Stopped after {CELL_SECONDS} seconds.")
            return Outcome.of_error(output.ename, output.evalue)
    if any(PASSED in output.get("text", "") for output in outputs):
        return Outcome(Status.PASSED)
    return Outcome(Status.ERROR, "The check did not finish: it was edited, or the kernel died.")
