"""Watch over the worker, and start it again without any step that broke a limit."""

import json
import os
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

from coursekit.grading.launcher import Census, Launcher
from coursekit.grading.troubles import Cause, Trouble
from coursekit.material import as_bytes
from coursekit.outcomes import Outcome, Status

MEMORY_BYTES, MAX_PROCESSES, MAX_ATTEMPTS = 2 * 10**9, 32, 8
STEP_SECONDS = 30  # of processor time for a statement or a check, unless a teacher says otherwise
WAITING_FACTOR = 4  # a busy machine may stretch a step this much; only sleepers should get there
NOTEBOOK_FACTOR = 10  # one pass through a notebook may use this many steps' worth of time


@dataclass
class Run:
    """What the worker has said. Students' code can write here too, so nothing is trusted."""

    outcomes: dict[str, Outcome]
    doubts: dict[str, Trouble] = field(default_factory=dict)  # attempts that could not be judged
    lacking: dict[str, str] = field(default_factory=dict)  # what may explain a last NameError
    step: str = ""
    steps: int = 0
    stopped: Cause = Cause.CRASH
    done: bool = False

    def listen(self, pipe: int) -> None:
        garbled = suppress(ValueError, TypeError, KeyError, RecursionError)  # ends as a crash does
        with open(pipe, "rb") as channel, garbled:
            while line := channel.readline(20_000):
                self._hear(json.loads(line))

    def _hear(self, event: dict[str, Any]) -> None:
        if "begin" in event:
            self.step, self.steps = _text(event["begin"]), self.steps + 1
        elif "fatal" in event:
            self.stopped = Cause.MEMORY if event["fatal"] == Cause.MEMORY else Cause.OUTPUT
        elif "done" in event:
            self.done = True
        elif "doubt" in event and (id_ := event["doubt"]) in self.outcomes:
            self.doubts[id_] = Trouble(Cause(event["cause"]), id_, _text(event["detail"]))
        elif (id_ := event["exercise"]) in self.outcomes:
            verdict, message = _text(event["verdict"]), _text(event["message"])
            failure = Outcome.of_error(verdict, message)
            self.outcomes[id_] = Outcome(Status.PASSED) if verdict == "Passed" else failure
            self.lacking[id_] = _text(event["lacking"])


def run_cells(
    cells: list[str], exercises: list[dict], launcher: Launcher, seed: int, seconds: float
) -> tuple[Run, list[Trouble]]:
    """The last pass through the notebook, and what stopped each pass that did not finish."""
    rlimits = {"RLIMIT_AS": 2 * MEMORY_BYTES, "RLIMIT_FSIZE": 10**8, "RLIMIT_CORE": 0}
    if launcher.sandboxed:  # outside one, this would count the teacher's processes too
        rlimits["RLIMIT_NPROC"] = 8 * MAX_PROCESSES
    skip: list[str] = []
    job = {"cells": cells, "exercises": exercises, "seed": seed, "skip": skip}
    job |= {"rlimits": rlimits, "sandboxed": launcher.sandboxed}
    ids, stops = [exercise["id"] for exercise in exercises], []
    for _ in range(MAX_ATTEMPTS):
        run = Run(dict.fromkeys(ids, Outcome(Status.NOT_ATTEMPTED)))
        cause = _supervise(job, run, launcher, seconds)
        if run.done:
            break
        checked = next((id_ for id_ in ids if id_ in run.step.split()), "")
        stops.append(Trouble(cause, checked, run.step or "the start"))
        if run.step in ("", *skip) or cause == Cause.NOTEBOOK_TIME:
            break
        skip.append(run.step)
    return run, stops


def _supervise(job: dict, run: Run, launcher: Launcher, seconds: float) -> Cause:
    """Run the worker until it ends or breaks a limit, and say which."""
    reading, writing = os.pipe()
    listener = threading.Thread(target=run.listen, args=[reading], daemon=True)
    listener.start()
    with tempfile.TemporaryFile() as request:
        request.write(json.dumps(job).encode())
        request.seek(0)
        with launcher.start(request, writing) as census:
            cause = _watch(census, listener, run, seconds, launcher.unbounded)
    listener.join(1)
    return cause


def _watch(
    census: Census, listener: threading.Thread, run: Run, seconds: float, unbounded: tuple[str, ...]
) -> Cause:
    steps, step_cpu, cpu = 0, 0.0, 0.0
    began = step_began = time.monotonic()
    while True:
        listener.join(0.1)
        if run.done or not listener.is_alive():
            return run.stopped
        with suppress(psutil.Error, OSError):  # a process may end while it is being measured
            living = census()
            if len(living) > MAX_PROCESSES:
                return Cause.PROCESSES
            if _memory(living, unbounded) > MEMORY_BYTES:
                return Cause.MEMORY
            cpu = sum(sum(process.cpu_times()[:4]) for process in living)
        now = time.monotonic()
        if run.steps != steps:
            steps, step_cpu, step_began = run.steps, cpu, now
        if cpu - step_cpu > seconds or now - step_began > WAITING_FACTOR * seconds:
            return Cause.TIME
        if now - began > NOTEBOOK_FACTOR * seconds:
            return Cause.NOTEBOOK_TIME


def _memory(living: list[psutil.Process], folders: tuple[str, ...]) -> int:
    """What the processes hold, with the sandbox's `folders` that are kept in memory."""
    paths = [f"/proc/{process.pid}/root{folder}" for process in living[:1] for folder in folders]
    files = sum(shutil.disk_usage(path).used for path in paths)
    return files + sum(process.memory_info().rss for process in living)


def _text(value: object) -> str:
    return as_bytes(str(value)[:500]).decode()
