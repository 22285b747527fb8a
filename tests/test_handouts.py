"""What a handout holds and keeps back, with the course's exercises and with a teacher's own."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from classroom import LESSON, course, save
from nbformat.v4 import new_markdown_cell, new_notebook

from coursekit.assign import write_handout
from coursekit.exercises import SOLUTION, Exercise, assigned_exercises, catalogue, recognize
from coursekit.grading import sandbox
from coursekit.grading.judge import judge
from coursekit.manifest import read_handout
from coursekit.material import ROOT, CourseError, lesson_names, read_notebook
from coursekit.outcomes import Status
from coursekit.private import FOR_TEACHERS, read_private

EXAM, STORED = ROOT / "examples/exam", Path(__file__).parent / "stored"
OWN = """# %%
import numpy as np

# %% [markdown] exercise="ID" points=2
# ## The length of a vector
#
# Write `length(w)`.


# %% tags=["answer"]
def length(w):
    ### BEGIN SOLUTION
    return np.sqrt(w @ w)
    ### END SOLUTION


# %% tags=["check"]
from lessonlib import checking


@checking.check
def _(length, rng):
    w = rng.normal(size=5)
    checking.expect(length(w), np.linalg.norm(w), {"Take the root.": w @ w})


# %% tags=["mistake"] diagnosis="Take the root"
def length(w):
    return w @ w


# %% [markdown] tags=["explanation"]
# Pythagoras, in as many dimensions as you like.
"""


@pytest.fixture(scope="module")
def launcher():
    return sandbox.sandboxed([]) if shutil.which("bwrap") else sandbox.unsandboxed()


@pytest.fixture
def unrehearsed(monkeypatch):
    monkeypatch.setattr("coursekit.assign.rehearse", lambda *args: None)


def private(folder, name, source):
    (folder / "mine").mkdir(exist_ok=True)
    (folder / f"mine/{name}.py").write_bytes(source.encode())
    return folder / "mine"


def answered(file, answers):
    made = read_notebook(file)
    for cell in made.cells:
        cell.source = answers.get(cell.id, cell.source)
    return made


def squeezed(text):
    return "".join(text.split())


def leaks(text, exercises):
    """The ids of the exercises of which `text` holds an answer, however it is laid out."""

    def secrets(exercise):
        blocks = [code for _, code in SOLUTION.findall(exercise.answer.source)]
        cells = [cell for tag in FOR_TEACHERS for cell in exercise.tagged(tag)]
        # A prompt may quote a faulty answer for repair, and a short line proves nothing.
        public = squeezed("".join(c.source for c in exercise.cells if c not in cells))
        others = [squeezed(cell.source) for cell in cells if len(cell.source) > 60]
        return [*map(squeezed, blocks), *(other for other in others if other not in public)]

    text = squeezed(text)
    return [e.id for e in exercises if any(secret in text for secret in secrets(e))]


def text_of(file):
    return "\n".join(cell.source for cell in read_notebook(file).cells)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    write_handout(lesson_names(), [], folder / "all")
    shutil.unpack_archive(folder / "all.zip", folder / "unpacked")
    return folder / "unpacked/all"


def test_no_worksheet_holds_an_answer(everything):
    for name, exercises in catalogue().items():
        assert leaks(text_of(everything / f"{name}_exercises.ipynb"), exercises) == []
    assert not [file for file in everything.rglob("*.*") if b"SOLUTION" in file.read_bytes()]


def test_the_search_for_answers_finds_every_one_that_has_lost_its_markers(tmp_path, monkeypatch):
    unmarked = property(lambda self: re.sub(r" *### \w+ SOLUTION\n?", "", self.answer.source))
    monkeypatch.setattr(Exercise, "stub", unmarked)
    write_handout([LESSON], [], tmp_path / "leaky", lessons=False)
    exercises = catalogue()[LESSON]
    found = leaks(text_of(tmp_path / f"leaky/{LESSON}_exercises.ipynb"), exercises)
    assert found == [exercise.id for exercise in exercises]


def test_a_handout_has_the_checks_of_what_it_assigns_and_no_others(tmp_path):
    write_handout(["3"], ["03-svd-path"], tmp_path / "quiz", lessons=False)
    assert [file.name for file in tmp_path.glob("quiz/*.ipynb")] == [f"{LESSON}_exercises.ipynb"]
    modules = "".join(f.read_text("utf-8") for f in tmp_path.glob("quiz/lessonlib/checks/lesson*"))
    assert re.findall(r"^def (\w+)", modules, re.M) == ["check_03_svd_path"]


def test_the_example_exam_keeps_back_what_decides_the_mark(tmp_path, launcher):
    said = course("assign", "90", "--private", EXAM, "--no-lessons", "--out", tmp_path / "exam")
    assert "10 points: 7 auto-checked, 3 written" in said
    exercises = catalogue(private=EXAM)["90_midterm"]
    sheet = tmp_path / "exam/90_midterm_exercises.ipynb"
    assert [*tmp_path.glob("exam/*.ipynb")] == [sheet]
    others = [f.read_text("utf-8") for f in tmp_path.rglob("*") if f.suffix in (".py", ".md")]
    assert leaks("".join([text_of(sheet), *others]), exercises) == []

    checked = [exercise for exercise in exercises if not exercise.is_written]
    wrong = answered(sheet, {e.id: e.tagged("mistake")[0].source for e in checked})
    code = "\n".join(cell.source for cell in wrong.cells if cell.cell_type == "code")
    command = [sys.executable, "-X", "utf8", "-c", code]
    at_home = subprocess.check_output(command, cwd=sheet.parent, encoding="utf-8")
    assert at_home.count("Passed") == 3
    judged = judge(wrong, checked, launcher, 7, 30)
    assert [o.status for o in judged.outcomes.values()] == [Status.WRONG] * 3
    assert not judged.troubles


def test_private_exercises_join_a_lesson_only_when_asked_for(tmp_path, unrehearsed):
    mine = private(tmp_path, LESSON, OWN.replace("ID", "03-ours"))
    write_handout(["3"], [], tmp_path / "homework")
    write_handout(["3"], ["03-ours", "03-svd-path"], tmp_path / "test", private=mine)
    assert "03-ours" not in read_handout(tmp_path / "homework.zip").ids
    assert read_handout(tmp_path / "test.zip").points == {"03-svd-path": 3, "03-ours": 2}
    assert "def length" in text_of(tmp_path / f"test/{LESSON}_exercises.ipynb")


@pytest.mark.parametrize("id_", ["03-length", "03-svd-path"], ids=["number", "number and id"])
def test_a_private_lesson_outlives_the_course_taking_its(id_, tmp_path, launcher, unrehearsed):
    """As happens to a lesson `16_name`, written when the course ended at 15."""
    mine = private(tmp_path, "03_name", OWN.replace("ID", id_))
    (mine / "lessons").mkdir()
    lesson = new_markdown_cell("# 03 · Ours\n\n[Do the exercises](../exercises/03_name.ipynb)")
    nbformat.write(new_notebook(cells=[lesson]), mine / "lessons/03_name.ipynb")
    with pytest.raises(CourseError, match=f"03_name or {LESSON}"):
        write_handout(["3"], [], tmp_path / "new", private=mine)
    write_handout(["03_name"], [], tmp_path / "new", private=mine)
    assert "(03_name_exercises.ipynb)" in text_of(tmp_path / "new/03_name.ipynb")
    assert not [*tmp_path.glob("new/lessonlib/checks/lesson*")]

    (tmp_path / "old").mkdir()
    (tmp_path / "old/assignment.json").write_text(json.dumps({"format": 1, "exercises": [id_]}))
    both = catalogue(private=mine)
    made = answered(tmp_path / "new/03_name_exercises.ipynb", {id_: "length = np.linalg.norm"})
    assert recognize(made, both) == ["03_name"]
    for handout in ("old", "new.zip"):
        assigned = assigned_exercises(both, read_handout(tmp_path / handout).ids)
        assert [*assigned] == ["03_name"]
        assert judge(made, assigned["03_name"], launcher, 7, 30).outcomes[id_][0] == Status.PASSED


def test_a_handout_of_the_first_release_is_read_and_judged(launcher):
    handout = read_handout(STORED)
    (exercises,) = assigned_exercises(catalogue(), handout.ids).values()
    checked = [exercise for exercise in exercises if not exercise.is_written]
    judged = judge(read_notebook(STORED / "answered-03.json"), checked, launcher, 7, 30)
    assert handout.points is None and len(exercises) == 6
    assert [outcome.status for outcome in judged.outcomes.values()] == [Status.PASSED] * 5


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("SOLUTION\n", "SOLUTION \n"),
        lambda text: text.rstrip(),
    ],
    ids=["Windows", "trailing spaces", "no last newline"],
)
def test_a_private_file_as_editors_save_it(saved, tmp_path):
    def read(text):
        (exercise,) = read_private(private(tmp_path, "90_a", text), "90_a")[1]
        return exercise.stub, [cell.source for cell in exercise.cells]

    clean = OWN.replace("ID", "90-a")
    assert read(saved(clean)) == read(clean)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('["mistake"]', '["mistkae"]', "no tag 'mistkae'"),
        ('["explanation"]', "[explanation]", "Cannot read"),
        (' tags=["mistake"] diagnosis="Take the root"', "", "needs its tag"),
        (' tags=["check"]', "", "needs its tag"),
        ("END SOLUTION\n", "END SOLUTION\n    ### BEGIN SOLUTION\n    pass\n", "in pairs"),
        ("def _(length, rng):", "def _(length, rng)", "90_a.py"),
        (" points=2", "", "whole number of points"),
        ("np.sqrt(w @ w)", "w.sum()", "the model answer is wrong"),
        ("return w @ w", "return (w @ w) ** 0.5", "a mistake is passed"),
    ],
)
def test_a_slip_in_a_private_file_stops_the_handout(old, new, cause, tmp_path):
    mine = private(tmp_path, "90_a", OWN.replace("ID", "90-a").replace(old, new))
    with pytest.raises(CourseError, match=cause):
        write_handout(["90"], [], tmp_path / "out", private=mine)
    assert [*tmp_path.iterdir()] == [mine]


def test_the_autograder_is_not_in_the_students_zip(tmp_path, unrehearsed):
    write_handout(["90"], [], tmp_path / "exam", private=EXAM, gradescope=True)
    students, site = (zipfile.ZipFile(tmp_path / n) for n in ("exam.zip", "exam-autograder.zip"))
    with students, site:
        assert not [name for name in students.namelist() if re.search("plan|coursekit", name)]
        assert {"setup.sh", "run_autograder"} <= {*site.namelist()}
        assert site.getinfo("run_autograder").external_attr >> 16 & 0o111


def test_the_exercise_in_the_authors_guide_can_be_assigned(tmp_path):
    guide = (ROOT / "docs/writing-lessons.md").read_text("utf-8")
    (example,) = [code for code in guide.split("```")[1::2] if 'exercise="03-length"' in code]
    save(tmp_path / f"mine/{LESSON}.py", example.removeprefix("python\n").encode())
    options = ["--private", tmp_path / "mine", "--only", "03-length", "--out", tmp_path / "out"]
    assert "1 auto-checked" in course("assign", "03", *options)
