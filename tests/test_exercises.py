"""Every exercise, found by glob: right answers pass, and wrong ones get their own diagnosis."""

import ast
import json
import signal
import time
import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import pytest
from mutation import mutants

from coursekit.exercises import catalogue, read_source, split
from coursekit.material import ROOT, lesson_names, tags
from lessonlib import checking

COURSE = catalogue()
LESSON_OF = {e.id: name for name, exercises in COURSE.items() for e in exercises}
CHECKED = [e for exercises in COURSE.values() for e in exercises if not e.is_written]
RELEASED = json.loads((Path(__file__).parent / "stored/answers.json").read_bytes())
NOT_IN_ORDER = {"mistake", "alternative", "equivalent", "check"}
STUDY = checking.study
BASELINES = {}  # what a study's own rival predicts, which is the same whatever the answer


def each(exercises):
    return pytest.mark.parametrize("exercise", exercises, ids=lambda exercise: exercise.id)


def is_scored(exercise):
    """Whether any sound method passes, so that most changes to the model answer do."""
    return exercise.id.endswith("-study") or exercise.cells[0].metadata.get("scored", False)


def some(seeds):
    return seeds[: max(1, len(seeds) // 3)]


@cache
def opening(name):
    return split(read_source(ROOT / f"solutions/src/{name}.py"))[0]


def code_of(cells):
    return [cell for cell in cells if cell.cell_type == "code" and not NOT_IN_ORDER & {*tags(cell)}]


@pytest.fixture
def attempt(exercise, monkeypatch):
    """Check an answer with no other exercise around it, as in a handout of one."""
    above = opening(LESSON_OF[exercise.id]) + exercise.cells
    above = code_of(above[: above.index(exercise.answer)])
    given = "\n".join(cell.source for cell in above if "claim" not in tags(cell))

    def attempt(answer, seed=0, *, given=given, wrap=lambda answer: answer, room=1):
        """A study's margins are raised to the power `room`."""

        def study(procedure, baseline, *args, margin, honesty=None, **options):
            def remembered(*rows):
                key = exercise.id, seed, options["what"], joblib.hash(rows)
                if key not in BASELINES:
                    BASELINES[key] = baseline(*rows)
                return BASELINES[key]

            limits = {"margin": margin**room, "honesty": honesty and honesty**room}
            STUDY(procedure, remembered, *args, **limits, **options)

        monkeypatch.setenv(checking.SEED_VARIABLE, str(seed))
        monkeypatch.setattr(checking, "study", study)
        namespace = {"__name__": "__main__"}
        with warnings.catch_warnings(action="error"):
            exec(f"{given}\n{answer}", namespace)
            wrapped = {name: wrap(namespace[name]) for name in exercise.names}
            exec(exercise.check, namespace | wrapped)

    return attempt


@each(CHECKED)
def test_right_answers_pass_with_room_to_spare(exercise, attempt, seeds, capsys):
    answers = [exercise.answer, *exercise.tagged("alternative")]
    seeds = some(seeds) if is_scored(exercise) else seeds
    for answer in answers:
        for seed in seeds:
            attempt(answer.source, seed, room=0.7)
    assert capsys.readouterr().out.count(checking.PASSED) == len(answers) * len(seeds)


@each(CHECKED)
def test_stub_is_not_attempted(exercise, attempt):
    with pytest.raises(checking.NotAttempted):
        attempt(exercise.stub)


@each(CHECKED)
def test_each_mistake_gets_its_diagnosis(exercise, attempt, seeds):
    assert exercise.tagged("mistake")
    for mistake in exercise.tagged("mistake"):
        for seed in some(seeds) if is_scored(exercise) else seeds:
            with pytest.raises(checking.Wrong) as verdict:
                attempt(mistake.source, seed)
                pytest.fail(f"On seed {seed} this passed:\n{mistake.source}")
            message, never = str(verdict.value), mistake.metadata.get("never")
            assert mistake.metadata["diagnosis"] in message, mistake.source
            assert not never or never not in message, mistake.source
        if "checking.study" in exercise.check:
            with pytest.raises(checking.Wrong):
                attempt(mistake.source, room=1.3)
                pytest.fail(f"This only just fails:\n{mistake.source}")


def single(value):
    if type(value) in (tuple, list):
        return type(value)(map(single, value))
    return value.astype(np.float32) if getattr(value, "dtype", None) == np.float64 else value


def in_float32(answer):
    return lambda *args, **named: single(answer(*single(args), **named))


@each([exercise for exercise in CHECKED if "checking.choice" not in exercise.check])
def test_model_answer_passes_in_float32(exercise, attempt, seeds, capsys):
    for seed in some(seeds):
        attempt(exercise.answer.source, seed, wrap=in_float32)
    assert checking.PASSED in capsys.readouterr().out


class Endless(BaseException):
    """Not an Exception, which an answer might catch."""


@contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise Endless

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer to end endless loops")
@each([exercise for exercise in CHECKED if not is_scored(exercise)])
def test_every_mutant_is_refused(exercise, attempt, seeds, capsys):
    def passes(code, seed):
        try:
            with cpu_limit(limit):
                attempt(code, seed)
        except (Exception, Endless):
            return False
        return True

    excused = {}
    for cell in exercise.tagged("equivalent"):
        excused |= ast.literal_eval(cell.source)
    attempt(exercise.answer.source)  # so that no import is timed
    start = time.process_time()
    attempt(exercise.answer.source)
    limit = 0.5 + 10 * (time.process_time() - start)
    faults = []
    for name, line, code in mutants(exercise.answer.source):
        is_right = bool(excused.pop(name, ""))
        if odd := [seed for seed in some(seeds) if passes(code, seed) != is_right]:
            verdict = "is listed, but is refused" if is_right else "passes"
            faults.append(f'"{name}" {verdict} on seeds {odd}, in: {line}')
    faults += [f'"{name}" is listed, but there is no such mutant' for name in excused]
    capsys.readouterr()  # the survivors' verdicts would bury the list
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


@each([exercise for exercise in CHECKED if exercise.id in RELEASED["exercises"]])
def test_released_answers_stay_right(exercise, attempt, capsys):
    stored = RELEASED["exercises"][exercise.id]
    given = f"{RELEASED['openings'][exercise.id[:2]]}\n{stored['given']}"
    # An exception is a mistake cell that holds the answer and says why: released="the reason".
    refused = [cell for cell in exercise.tagged("mistake") if cell.metadata.get("released")]
    refused = {ast.dump(ast.parse(cell.source)) for cell in refused}
    answers = [code for code in stored["answers"] if ast.dump(ast.parse(code)) not in refused]
    assert len(answers) + len(refused) == len(stored["answers"])
    for answer in answers:
        attempt(answer, given=given)
        attempt(answer)  # as after `course update`, among today's given cells
    assert capsys.readouterr().out.count(checking.PASSED) == 2 * len(answers)


@pytest.mark.parametrize("name", [name for name in COURSE if name[:2] in RELEASED["openings"]])
def test_the_opening_still_gives_what_an_updated_answer_may_use(name):
    then, now = {}, {}
    exec(RELEASED["openings"][name[:2]], then)
    exec("\n".join(cell.source for cell in code_of(opening(name))), now)
    assert set(then) - set(now) == set()


@pytest.mark.parametrize("name", lesson_names()[1:])
def test_lesson_has_a_study(name):
    (study,) = [exercise for exercise in COURSE[name] if exercise.id == f"{name[:2]}-study"]
    assert (study.edition, study.points) == (2, 3)
    assert study.tagged("plot") and study.tagged("claim")
    assert len(study.tagged("alternative")) >= 2 and len(study.tagged("mistake")) >= 2


@pytest.mark.parametrize("name", COURSE)
def test_shape_of_a_worksheet(name):
    exercises = COURSE[name]
    names = [each for e in exercises if not e.is_written for each in e.names]
    assert len(names) == len(set(names))
    assert any(exercise.tagged("alternative") for exercise in exercises)
    for exercise in exercises:
        assert exercise.id.startswith(name[:2])
        assert exercise.is_written or exercise.cells[0].source.count("<details>") == 2
        assert exercise.is_written or exercise.tagged("explanation")
