"""What a learner and an author run: set-up, start, check and build."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from classroom import CHECKED, LESSON, course, mistake, notebook, right, save
from click.testing import CliRunner
from nbformat.v4 import new_output
from notebook_runs import DRAWS_AS_COMMITTED

from coursekit.build import targets
from coursekit.commands import author
from coursekit.exercises import catalogue
from coursekit.material import ROOT, CourseError, read_notebook
from coursekit.start import copy_course
from lessonlib.plots import bundle

SOURCE = """# %% [markdown]
# # 01 · Tiny

# %%
import numpy as np

# %% tags=["inline"]
from lessonlib.algorithms import gradient_descent

# %%
print(6 * 7)

# %% tags=["claim"]
assert "never built"
"""


@pytest.fixture
def tiny(tmp_path):
    return save(tmp_path / "course/notebooks/src/01_tiny.py", SOURCE.encode()).parents[2]


def build(root):
    (target,) = targets(root, "01_tiny")
    target.write()
    return target.file


def test_build_is_repeatable_and_respects_edits(tiny):
    file = build(tiny)
    first = file.read_bytes()
    assert b"def gradient_descent" in first and b"42" in first and b"never built" not in first
    assert build(tiny).read_bytes() == first
    save(tiny / "notebooks/src/01_tiny.py", SOURCE.replace("6 * 7", "6 * 9").encode())
    assert not targets(tiny, "01_tiny")[0].is_current()
    edited = save(file, first.replace(b"6 * 7", b"'mine'")).read_bytes()
    with pytest.raises(CourseError, match="has been edited"):
        build(tiny)
    assert file.read_bytes() == edited


def test_start_never_overwrites_and_names_newer_lessons(tiny, tmp_path):
    def release(version):
        made = {"cells": [], "metadata": {"course": {"fingerprint": version}}}
        return save(tiny / "notebooks/01_tiny.ipynb", made)

    release("one")
    assert list(copy_course(tmp_path / "mine", tiny)) == []
    mine = tmp_path / "mine/notebooks/01_tiny.ipynb"
    work = save(mine, mine.read_bytes().replace(b"[]", b'[{"cell_type": "code", "source": "1"}]'))
    before = work.read_bytes()
    assert list(copy_course(tmp_path / "mine", tiny)) == []
    newer = release("two")
    news = "\n".join(copy_course(tmp_path / "mine", tiny))
    assert "course update" in news and "\n" not in news and mine.read_bytes() == before
    mine.rename(mine.with_name("old.ipynb"))
    assert list(copy_course(tmp_path / "mine", tiny)) == []
    assert mine.read_bytes() == newer.read_bytes()
    assert "cut short" in "".join(copy_course(save(mine, b"{").parents[1], tiny))


def test_check_gives_a_line_per_exercise_and_remembers_progress(tmp_path):
    list(copy_course(tmp_path / "my-course"))
    answers = {CHECKED[0]: mistake(CHECKED[0]), CHECKED[1]: "def ridge_path(X, y, lams): 1 / 0"}
    answers |= {CHECKED[2]: "def lam_for_df(X df): pass", CHECKED[4]: "share_kept = ..."}
    save(tmp_path / f"my-course/exercises/{LESSON}.ipynb", notebook(answers))
    lines = course("check", "3", cwd=tmp_path, succeeds=False).splitlines()[1:]
    wanted = ["penalizes the intercept", "ZeroDivision", "SyntaxError", "passed", "not attempted"]
    assert [word in line for word, line in zip(wanted, lines)] == [True] * 5, lines
    assert "Whole course: 2 of" in course("check", "01", cwd=tmp_path, succeeds=False)
    assert "no '77'" in course("check", "77", cwd=tmp_path, succeeds=False)
    untidy = save(tmp_path / "hw [1].ipynb.txt", json.dumps(notebook()).encode("utf-8-sig"))
    assert f"Whole course: {len(CHECKED)} of" in course("check", untidy)


def test_check_blames_only_what_it_has_evidence_for(tmp_path):
    made = notebook({CHECKED[4]: "share_kept = c"}, solved=False, before=["1 / 0"])
    (answer,) = [cell for cell in made.cells if cell.id == CHECKED[1]]
    answer.update(cell_type="markdown", source=right(CHECKED[1]))
    save(tmp_path / ".progress.json", b"")
    lines = course("check", save(tmp_path / "mine.ipynb", made), succeeds=False).splitlines()[1:]
    assert lines[0].endswith("not attempted") and "text cell" in lines[1]
    assert lines[2].endswith("not attempted") and 'in quotes, as "c"' in lines[4]
    said = course("check", ROOT / f"notebooks/{LESSON}.ipynb", succeeds=False)
    assert "lesson 03 itself" in said and "Whole course" not in said


def test_plain_nbval_fails_exactly_the_unanswered_checks():
    file = ROOT / f"exercises/{LESSON}.ipynb"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--nbval-lax",
        "--nbval-current-env",
        "--tb=no",
        file,
    ]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    code = [cell for cell in read_notebook(file).cells if cell.cell_type == "code"]
    failed = [i for i in range(len(code)) if f"::Cell {i} " in output]
    assert [code[i].id for i in failed] == [f"{id_}-check" for id_ in CHECKED]


def test_no_command_waits_for_jsonschemas_grammar_of_iris():
    probe = "import sys, coursekit.check; sys.exit('lark' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", probe]) == 0


def test_released_exercises_keep_their_ids_names_and_points():
    released = json.loads((Path(__file__).parent / "stored/exercises.json").read_bytes())
    now = {e.id: [] if e.is_written else e.names for some in catalogue().values() for e in some}
    assert {id_: now.get(id_) for id_ in released} == released
    released = json.loads((Path(__file__).parent / "stored/exercises-2.json").read_bytes())
    now = {e.id: [e.points, now[e.id]] for some in catalogue().values() for e in some}
    assert {id_: now.get(id_) for id_ in released} == released


def test_each_fault_in_a_lesson_fails_nbvals_run_at_its_place(tiny):
    faults = {
        "Cell 1": "import warnings; warnings.warn('old', FutureWarning)",
        "Claim 1": "assert n == 3",
        "Cell 3": "fig, ax = panels(); ax.set_facecolor('k'); show(fig, 'Grey.')",
        "Controls": "explore(panels()[0], lambda k: None, 'Idle.', k=slider('k', [1, 2], 1))",
    }
    opening = "from lessonlib.plots import *; from lessonlib.explorer import *; n = 1"
    cells = [opening, faults["Cell 1"], "assert n == 1; n = 3", "n += 1", *[*faults.values()][1:]]
    heads = ['# %% tags=["claim"]' if cell.startswith("assert") else "# %%" for cell in cells]
    source = "\n\n".join(f"{head}\n{cell}" for head, cell in zip(heads, cells))
    save(tiny / "notebooks/src/01_tiny.py", source.encode())
    (target,) = targets(tiny, "01_tiny")
    data, metadata = bundle(np.full((560, 1440, 4), 128, np.uint8), "Grey.")
    target.notebook.cells[3].update(
        outputs=[new_output("display_data", data, metadata=metadata)], execution_count=1
    )
    save(target.file, target.notebook)
    save(tiny / "conftest.py", (ROOT / "conftest.py").read_bytes())
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env"]
    command += ["-o", f"pythonpath='{ROOT / 'tests'}'"]
    output = subprocess.run(command, cwd=tiny, capture_output=True, text=True).stdout
    expected = [place for place in faults if place != "Cell 3" or DRAWS_AS_COMMITTED]
    assert re.findall(r"^FAILED .*::(\w+(?: \d)?)", output, re.M) == expected, output


def test_the_tests_say_how_to_get_the_libraries_that_they_lack(monkeypatch):
    monkeypatch.setitem(sys.modules, "xdist", None)
    result = CliRunner().invoke(author.test, ["--version"])
    assert result.exit_code == 1 and "python course.py test" in result.output
