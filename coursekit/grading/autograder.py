"""Mark one submission inside Gradescope's container, where this starts as root.

Students see `results.json`. What is printed is shown to teachers alone.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode

from coursekit.exercises import Exercise, Lessons, all_of, auto_checked, recognize, split
from coursekit.grading import evidence
from coursekit.grading.gradescope import PLAN
from coursekit.grading.judge import Judgement, judge
from coursekit.grading.launcher import Launcher
from coursekit.grading.runner import STEP_SECONDS
from coursekit.grading.sandbox import WORKER, bare_environment
from coursekit.grading.submissions import MAX_FILE_MB
from coursekit.grading.troubles import reasons
from coursekit.material import LIBRARY, CourseError, read_notebook, tags, write_whole
from coursekit.outcomes import Outcome, Status
from coursekit.private import HIDDEN, hidden_checks

HOME = Path("/autograder")
MAX_NOTEBOOKS = 100
REVIEW = "NEEDS REVIEW"
UNFINISHED = f"{REVIEW}: marking did not finish, so this 0 is not your mark. Tell your teacher."


class Candidate(NamedTuple):
    """A notebook that may be the one to count for a lesson."""

    file: str
    notebook: NotebookNode
    judged: Judgement


def results(submission: Path, plan: dict, launcher: Launcher) -> dict:
    """The content of `results.json`."""
    course = {name: split(nbformat.from_dict(cells))[1] for name, cells in plan["cells"].items()}
    checked = {name: auto_checked(course[name]) for name in course}
    (open_seed, hidden_seed), (notebooks, notes) = plan["seeds"], _notebooks(submission, course)

    # No hidden check has run when the feedback that students see at once is made.
    best = {name: _best(notebooks[name], checked[name], launcher, open_seed) for name in checked}
    tests = []
    for name, candidate in best.items():
        if candidate is None:
            notes.append(f"No notebook holds the exercises of {name}.")
            nothing = dict.fromkeys((e.id for e in checked[name]), Outcome(Status.NOT_ATTEMPTED))
            tests += [_test(exercise, Judgement(nothing, [])) for exercise in checked[name]]
        else:
            notes.append(f"Marked {candidate.file}.")
            tests += _tests(candidate, checked[name], launcher, hidden_seed)
    written = [e.id for e in all_of(course) if e.is_written]
    notes += [f"A person will mark {', '.join(written)}."] if written else []
    score = sum(test.get("score", 0) for test in tests)
    return {"score": score, "output": "\n".join(notes), "output_format": "text", "tests": tests}


def _notebooks(
    submission: Path, course: Lessons
) -> tuple[dict[str, dict[str, NotebookNode]], list[str]]:
    """The notebooks that hold each lesson's exercises, and why any other was passed over."""
    found: dict[str, dict[str, NotebookNode]] = {name: {} for name in course}
    files = {f.relative_to(submission).as_posix(): f for f in sorted(submission.rglob("*.ipynb"))}
    names = [
        n for n, f in files.items() if f.is_file() and not f.is_symlink() and "/." not in f"/{n}"
    ]
    if len(names) > MAX_NOTEBOOKS:
        return found, [f"There are over {MAX_NOTEBOOKS} notebooks. Hand in only your exercises."]
    notes = []
    for name in names:
        try:
            if files[name].stat().st_size > MAX_FILE_MB * 1e6:
                raise CourseError(f"It is over {MAX_FILE_MB} MB. Clear its outputs.")
            notebook = read_notebook(files[name])
            lessons = recognize(notebook, course)
            if evidence.is_solutions(notebook):
                raise CourseError("This is the solutions notebook.")
        except CourseError as error:
            notes.append(f"Passed over {name}. {error.message}")
            continue
        for lesson in lessons:
            found[lesson][name] = notebook
    return found, notes


def _best(
    notebooks: dict[str, NotebookNode], exercises: list[Exercise], launcher: Launcher, seed: int
) -> Candidate | None:
    shown = list(map(_without_hidden, exercises))
    candidates = [
        Candidate(file, notebook, judge(notebook, shown, launcher, seed, STEP_SECONDS))
        for file, notebook in notebooks.items()
    ]
    return max(candidates, key=lambda candidate: _merit(candidate.judged, shown), default=None)


def _without_hidden(exercise: Exercise) -> Exercise:
    return replace(exercise, cells=[cell for cell in exercise.cells if HIDDEN not in tags(cell)])


def _merit(judged: Judgement, exercises: list[Exercise]) -> tuple[int, int]:
    """Of several notebooks the one with most points counts, and then the one with most work."""
    statuses = {exercise.id: judged.outcomes[exercise.id].status for exercise in exercises}
    points = sum(e.points for e in exercises if statuses[e.id] == Status.PASSED)
    return points, sum(status != Status.NOT_ATTEMPTED for status in statuses.values())


def _tests(
    candidate: Candidate, exercises: list[Exercise], launcher: Launcher, seed: int
) -> list[dict]:
    with_hidden = [exercise for exercise in exercises if hidden_checks(exercise)]
    final = judge(candidate.notebook, with_hidden, launcher, seed, STEP_SECONDS)
    for trouble in dict.fromkeys(candidate.judged.troubles + final.troubles):
        print(f"{candidate.file}: {trouble}")
    tests = []
    for exercise in exercises:
        tests.append(shown := _test(exercise, candidate.judged))
        if exercise.id in final.outcomes:
            shown["name"] += ": the notebook's own check, which carries no points"
            del shown["score"], shown["max_score"]
            tests.append(_test(exercise, final) | {"visibility": "after_published"})
    return tests


def _test(exercise: Exercise, judged: Judgement) -> dict:
    status, message = judged.outcomes[exercise.id]
    name, passed = f"{exercise.title} ({exercise.id})", status == Status.PASSED
    if status == Status.NOT_MARKED:  # Gradescope has no blank mark
        causes = " ".join(reasons(judged.troubles, exercise.id))
        name, message = f"{REVIEW}: {name}", f"{causes} Hand it in again, or ask for a regrade."
    return {
        "name": name,
        "score": exercise.points if passed else 0,
        "max_score": exercise.points,
        "status": "passed" if passed else "failed",
        "output": f"{status.capitalize()}. {message}".strip(),
        "output_format": "text",
        "visibility": "visible",
    }


def _confined(public: Path) -> Launcher:
    """Run the worker as a user who can read `public`, and nothing under /autograder."""
    HOME.chmod(0o700)
    shutil.copytree(LIBRARY, public / "lessonlib")
    worker = shutil.copy(WORKER, public)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", public], check=True)
    python = [sys.executable, "-P", str(WORKER.with_name("confine.py")), sys.executable]
    environment = bare_environment([str(public)])
    with TemporaryDirectory() as scratch:  # a fault here shows its cause, and stops the marking
        subprocess.run(
            [*python, "-c", "import lessonlib"], env=environment, cwd=scratch, check=True
        )
    return Launcher([*python, str(worker)], environment, sandboxed=True)


def main() -> None:
    file = HOME / "results/results.json"
    write_whole(file, json.dumps({"score": 0, "output": UNFINISHED}))  # in case we are stopped
    plan = json.loads((HOME / "source" / PLAN).read_bytes())
    with TemporaryDirectory() as public:
        marked = results(HOME / "submission", plan, _confined(Path(public)))
    write_whole(file, json.dumps(marked, indent=1))


if __name__ == "__main__":
    main()
