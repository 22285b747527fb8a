"""Notebooks of release 0.2.0, after every text in the course's exercises has been reworded."""

import copy
import tarfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from desk import exercise, work
from nbformat.v4 import new_markdown_cell

from coursekit.carry_over import carry_over
from coursekit.exercises import PROMPT, catalogue, owed
from coursekit.grading.answers import Answer, find_answers
from coursekit.grading.evidence import defined_in_text, has_added_text
from coursekit.material import ROOT, parse_notebook, read_notebook
from coursekit.render import as_notebook

MINE = "It is mine."
course = cache(catalogue)


@pytest.fixture(params=["ids kept", "ids renewed"])
def released(request):
    with tarfile.open(Path(__file__).parent / "stored/exercises-0.2.0.tar.xz") as stored:
        files = {Path(f.name).stem: stored.extractfile(f).read() for f in stored if f.isfile()}
    notebooks = {name: parse_notebook(content, name) for name, content in files.items()}
    for notebook in notebooks.values():
        del notebook.metadata["course"]["fingerprint"]  # or it would be known as untouched
        for number, cell in enumerate(notebook.cells if request.param == "ids renewed" else []):
            cell.id = f"cell-{number}"
    return notebooks


def reworded(cells):
    cells = copy.deepcopy(cells)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace(" the ", " that ")
    return cells


def reworded_exercises(notebook, name):
    return [replace(e, cells=reworded(e.cells)) for e in owed(notebook, course()[name])]


def test_an_update_leaves_none_of_the_old_wording(released):
    for name, old in released.items():
        new = as_notebook(reworded(read_notebook(ROOT / f"exercises/{name}.ipynb").cells))
        wanted = [cell.source for cell in new.cells]
        assert [cell.source for cell in carry_over(old, new).cells] == wanted


def test_old_wording_is_no_answer(released):
    for name, old in released.items():
        exercises = reworded_exercises(old, name)
        answers = find_answers(old, exercises, set())
        assert not [e.id for e in exercises if e.is_written and answers[e.id]]
        checked = [e for e in exercises if not e.is_written]
        assert not [e.id for e in checked if has_added_text(old, e) or defined_in_text(old, e)]


def test_an_answer_begun_in_an_old_prompt_is_shown_whole(released):
    for name, old in released.items():
        written = [e for e in reworded_exercises(old, name) if e.is_written]
        for at, cell in reversed([*enumerate(old.cells)]):
            if PROMPT.search(cell.source):
                cell.source += f"\n\n{MINE}"
                old.cells.insert(at + 1, new_markdown_cell("So is this."))
        answers = find_answers(old, written, set())
        assert [*answers.values()] == [Answer(f"{MINE}\n\nSo is this.")] * len(written)


def test_an_answer_in_text_is_noticed_after_the_exercise_has_gained_a_hint():
    made, hinted = work(a=None), exercise("91-a")
    hinted.cells.insert(1, new_markdown_cell("A hint."))
    assert not has_added_text(made, hinted)
    made.cells.insert(1, new_markdown_cell(MINE))
    assert has_added_text(made, hinted)
