"""Handing out and marking through the command, with today's files and the first release's."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from classroom import (
    ACTIVATED,
    CHECKED,
    EXERCISES,
    FULL,
    LESSON,
    SANDBOX,
    course,
    mistake,
    notebook,
    read_rows,
    save,
)

from coursekit.assign import write_handout
from coursekit.check import record_progress
from coursekit.exercises import catalogue
from coursekit.material import ROOT, lesson_names, read_notebook
from coursekit.outcomes import Outcome, Status

QUICK = ["03-target-df", "03-copied-column"]
STORED = Path(__file__).parent / "stored"


def test_handout_of_the_whole_course_has_no_answers_and_no_dead_links(tmp_path):
    course("assign", *lesson_names(), "--out", tmp_path / "all")
    shutil.unpack_archive(tmp_path / "all.zip", tmp_path / "unpacked")
    folder = tmp_path / "unpacked/all"
    for name, exercises in catalogue().items():
        text = "\n".join(c.source for c in read_notebook(folder / f"{name}_exercises.ipynb").cells)
        assert "SOLUTION" not in text
        for exercise in exercises:
            hidden = [exercise.answer, *exercise.tagged("mistake")]
            hidden += [c for c in exercise.tagged("explanation") if c.cell_type == "markdown"]
            assert not [cell for cell in hidden if cell.source in text]
    for file in folder.glob("*.ipynb"):
        text = "\n".join(c.source for c in read_notebook(file).cells if c.cell_type == "markdown")
        links = re.findall(r"\]\((?!http)([^)#]+\.(?:ipynb|md))", text)
        assert all((folder / link).exists() for link in links)
    probe = "from lessonlib import data; data.longley(); print(data.__file__)"
    assert str(folder) in subprocess.check_output(
        [sys.executable, "-c", probe], cwd=folder, text=True
    )


def test_assign_refuses_to_overwrite_or_guess(tmp_path):
    save(tmp_path / "week/notes.txt", b"mine")
    assert "already" in course("assign", "3", "--out", tmp_path / "week", succeeds=False)
    typo = course("assign", "3", "--only", "03-svd", "--out", tmp_path / "new", succeeds=False)
    assert "03-svd-path" in typo and not (tmp_path / "new").exists()


@pytest.mark.skipif(os.name == "nt", reason="sends a Unix signal")
def test_an_interrupted_run_keeps_what_was_finished(tmp_path):
    save(tmp_path / "in/a.ipynb", notebook(solved=False))
    save(tmp_path / "in/b.ipynb", notebook(before=["import time; time.sleep(2)"]))
    handout = save(tmp_path / "assignment.json", {"format": 1, "exercises": QUICK[1:]}).parent
    arguments = [
        "grade",
        tmp_path / "in",
        "--out",
        tmp_path / "out",
        "--handout",
        handout,
        *SANDBOX,
    ]
    with subprocess.Popen([sys.executable, "-m", "coursekit", *arguments]) as run:
        while not (finished := list(tmp_path.glob("out/.finished/*.json"))):
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
    written_at = finished[0].stat().st_mtime_ns
    course(*arguments)
    assert finished[0].stat().st_mtime_ns == written_at
    assert [row["points"] for row in read_rows(tmp_path / "out/grades.csv")] == ["0", "1"]


@pytest.mark.skipif(Path(sys.executable).with_name("bwrap").exists(), reason="cannot hide bwrap")
def test_without_a_sandbox_it_stops_unless_told(tmp_path):
    command = ["grade", save(tmp_path / "a.ipynb", notebook()), "--out", tmp_path / "out"]
    bare = os.environ | {"PATH": str(tmp_path)}
    said = course(*command, succeeds=False, env=bare)
    assert "apt install bubblewrap" in said and "--no-sandbox" in said
    course(*command, "--no-sandbox", env=bare)
    assert read_rows(tmp_path / "out/grades.csv")[0]["points"] == str(FULL)


def test_round_trip_through_nbgrader(tmp_path):
    def nbgrader(*args):
        subprocess.run(
            [sys.executable, "-m", "nbgrader", *args], cwd=tmp_path, env=ACTIVATED, check=True
        )

    name = f"{LESSON}.ipynb"
    save(tmp_path / "source/week2" / name, (ROOT / "exercises" / name).read_bytes())
    nbgrader("generate_assignment", "week2", "--ClearSolutions.enabled=False")
    released = json.loads((tmp_path / "release/week2" / name).read_bytes())
    answers = {cell.id: cell.source for cell in notebook({CHECKED[0]: mistake(CHECKED[0])}).cells}
    for cell in released["cells"]:
        cell["source"] = answers[cell["id"]]
    save(tmp_path / "submitted/ana/week2" / name, released)
    nbgrader("autograde", "week2")
    nbgrader("export")
    row = read_rows(tmp_path / "grades.csv")[0]
    assert (float(row["score"]), float(row["max_score"])) == (
        FULL - EXERCISES[CHECKED[0]].points,
        sum(e.points for e in EXERCISES.values()),
    )


def test_a_handout_and_notebook_of_the_first_release_are_still_marked(tmp_path):
    course("grade", STORED / "answered-03.json", "--handout", STORED, "--out", tmp_path, *SANDBOX)
    (row,) = read_rows(tmp_path / "grades.csv")
    assert (row["status"], row["points"], row["max_points"]) == ("graded", "11", "11")
    assert "It rests on an assumption." in (tmp_path / "report.html").read_text("utf-8")


def test_a_marking_folder_of_the_first_release_keeps_every_hand_mark(tmp_path):
    old = shutil.copytree(STORED / "marks-format-1", tmp_path / "old")
    out, sheet = old / "marks", (old / "marks/grades.csv").read_bytes()
    # two's 2, four's 3 and its status, and five's 1,5 and 0 were typed after the last run.
    expected = {"11": "5.5", "12": "4", "13": "4", "14": "4", "15": "1.5"}
    said = course("grade", "--out", out, "--gradebook", old / "export.csv")
    assert "by-hand/from-grades-1.csv" in said and "Edits that do not count" not in said
    assert (out / "format-1/grades.csv").read_bytes() == sheet
    assert "first" in [row["old marker"] for row in read_rows(out / "by-hand/from-grades-1.csv")]
    (page,) = out.glob("feedback/twostudent-*")
    assert "Right but for a factor of n." in page.read_text("utf-8")
    for again in [], [old / "submissions", "--handout", old / "handout", *SANDBOX]:
        course("grade", "--out", out, *again)
        upload = read_rows(out / "canvas-upload.csv")[1:]
        assert {row["ID"]: row["Week 2 (77)"] for row in upload} == expected
        assert len(read_rows(out / "grades.csv")) == 5 and len(list(out.glob("by-hand/*"))) == 1


def test_a_private_exam_is_marked_by_its_hidden_checks(tmp_path, monkeypatch):
    private = shutil.copytree(ROOT / "examples/exam", tmp_path / "mine")
    monkeypatch.setattr("coursekit.assign.rehearse", lambda *args: None)  # test_handouts does it
    write_handout(["90"], [], tmp_path / "exam", private=private, lessons=False)
    exam = {e.id: e for e in catalogue(private=private)["90_midterm"] if not e.is_written}
    sat, wrong = read_notebook(tmp_path / "exam/90_midterm_exercises.ipynb"), [*exam.values()][-1]
    for cell in (cell for cell in sat.cells if cell.id in exam):
        cell.source = exam[cell.id].tagged("mistake" if cell.id == wrong.id else "answer")[0].source
    command = ["grade", save(tmp_path / "ana.ipynb", sat), "--out", tmp_path / "marks", *SANDBOX]
    command += ["--handout", tmp_path / "exam.zip"]
    assert "--private" in course(*command, succeeds=False)
    course(*command, "--private", private)
    course("grade", "--out", tmp_path / "marks")
    (row,) = read_rows(tmp_path / "marks/totals.csv")
    assert int(row["total"]) == sum(e.points for e in exam.values()) - wrong.points


def test_progress_is_revoked_when_an_answer_stops_passing(tmp_path):
    record_progress(tmp_path, dict.fromkeys(QUICK, Outcome(Status.PASSED)))
    assert record_progress(tmp_path, {QUICK[0]: Outcome(Status.WRONG)}) == {QUICK[1]}
    assert record_progress(tmp_path, {}) == {QUICK[1]}


def test_the_manual_names_only_exercises_that_exist():
    named = re.findall(r"\b\d\d(?:-[a-z0-9]+)+", (ROOT / "docs/teaching.md").read_text("utf-8"))
    assert named and {*named} <= {e.id for exercises in catalogue().values() for e in exercises}


def test_each_set_of_the_six_week_plan_is_from_its_lessons_and_has_one_written_answer():
    manual = (ROOT / "docs/teaching.md").read_text("utf-8")
    weeks = re.findall(r"^\| \d \| ([\d, ]+) \|.*`(.+)` \|$", manual, re.M)
    written = {e.id for exercises in catalogue().values() for e in exercises if e.is_written}
    assert len(weeks) == 6
    for lessons, ids in weeks:
        assert {id_[:2] for id_ in ids.split(",")} <= {*lessons.split(", ")}
        assert len(written & {*ids.split(",")}) == 1
