"""What a notebook's text says about an exercise, before any of it is run."""

import json
import re

from nbformat import NotebookNode

from coursekit.authorship import is_work
from coursekit.exercises import BEGIN_SOLUTION, FOOTER, PROMPT, SOLUTION, Exercise, definition
from coursekit.material import code_cells, tags
from coursekit.private import FOR_TEACHERS
from lessonlib.checking import PASSED

BEYOND_CHANCE = 100  # characters of a model answer that two people would not both write
AFTER_STUB = re.compile(r"^( +)raise NotImplementedError.*\n(?: *(?:#.*)?\n)*\1([^#\s].*)", re.M)


def is_solutions(notebook: NotebookNode) -> bool:
    has_title = any(re.match(r"# Solutions \d\d · ", cell.source) for cell in notebook.cells)
    has_answers = any(BEGIN_SOLUTION in cell.source for cell in notebook.cells)
    return has_title or (has_answers and any(tags(c) == ["explanation"] for c in notebook.cells))


def shows_pass(cell: NotebookNode) -> bool:
    return PASSED in json.dumps(cell.get("outputs"), ensure_ascii=False)


def passed_when_saved(notebook: NotebookNode, exercise: Exercise) -> bool:
    """Outputs can be forged, so this earns a second look and never a mark."""
    return any(_names_id(cell, exercise) and shows_pass(cell) for cell in notebook.cells)


def holds_model_answer(notebook: NotebookNode, exercise: Exercise) -> bool:
    lines = [
        _squeezed(line)
        for _, code in SOLUTION.findall(exercise.answer.source)
        for line in code.splitlines()
    ]
    given = _squeezed("".join(_given(exercise)))
    is_distinctive = sum(len(line) for line in lines if line not in given) >= BEYOND_CHANCE
    return any(
        BEGIN_SOLUTION in source or (is_distinctive and "".join(lines) in _squeezed(source))
        for source in _defining(notebook, exercise, exercise.names)
    )


def quotes_model_answer(written: str, exercise: Exercise) -> bool:
    """Whether a written answer holds the first paragraph of the model answer."""
    return _squeezed(exercise.answer.source.partition("\n\n")[0]) in _squeezed(written)


def defined_in_text(notebook: NotebookNode, exercise: Exercise) -> bool:
    given, pattern = "\n".join(_given(exercise)), re.compile(definition(exercise.names))
    return any(
        pattern.match(line.strip()) and line not in given
        for cell in notebook.cells
        if cell.cell_type != "code" and is_work(cell)
        for line in cell.source.splitlines()
    )


def has_added_text(notebook: NotebookNode, exercise: Exercise) -> bool:
    """Whether the student has written in a text cell under the prompt."""
    inside, given = False, _given(exercise)
    for cell in notebook.cells:
        if prompt := PROMPT.search(cell.source):
            inside = prompt[1] == exercise.id
        elif inside and cell.cell_type != "code" and is_work(cell) and cell.source not in given:
            if cell.source.strip("- \n") and not FOOTER.match(cell.source):
                return True
    return False


def is_left_blank(notebook: NotebookNode, exercise: Exercise) -> bool:
    """Whether a part of the answer is still its stub, or the exercise is not there at all."""
    if _has_repaired_in_place(notebook, exercise) or _goes_on_after_stub(notebook, exercise):
        return False
    for name in exercise.names:
        stub = re.compile(rf"raise NotImplementedError|^{name} = \.\.\.", re.M)
        sources = _defining(notebook, exercise, [name])
        if sources and all(map(stub.search, sources)):
            return True
    mentioned = any(_names_id(cell, exercise) for cell in notebook.cells)
    return not mentioned and not _defining(notebook, exercise, exercise.names)


def _has_repaired_in_place(notebook: NotebookNode, exercise: Exercise) -> bool:
    """Whether a function that came with the prompt, such as a colleague's, has been edited."""
    above = exercise.cells[: exercise.cells.index(exercise.answer)]
    names = re.findall(r"(?m)^def (\w+)", "\n".join(cell.source for cell in above))
    changed = _defining(notebook, exercise, names) if names else []
    return any(cell.source in changed and is_work(cell) for cell in notebook.cells)


def _goes_on_after_stub(notebook: NotebookNode, exercise: Exercise) -> bool:
    sources = "\n".join(_defining(notebook, exercise, exercise.names))
    return any(line not in exercise.stub for _, line in AFTER_STUB.findall(sources))


def _defining(notebook: NotebookNode, exercise: Exercise, names: list[str]) -> list[str]:
    """The student's code cells that define one of these names."""
    defines, given = re.compile(definition(names)), _given(exercise)
    return [code for code in code_cells(notebook) if defines.search(code) and code not in given]


def _given(exercise: Exercise) -> list[str]:
    return [cell.source for cell in exercise.cells if FOR_TEACHERS.isdisjoint(tags(cell))]


def _names_id(cell: NotebookNode, exercise: Exercise) -> bool:
    return bool(re.search(rf"{exercise.id}(?![\w-])", cell.source))


def _squeezed(text: str) -> str:
    return "".join(text.split())
