"""Give a learner their own copy of the course, and open it."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from coursekit.home import copy_missing, course_files, is_outdated
from coursekit.material import ROOT, CourseError, lesson_names


def copy_course(folder: Path, root: Path = ROOT) -> Iterator[str]:
    """Copy whatever is missing, and yield what the learner should know about the rest."""
    copy_missing(folder, root)
    outdated = 0
    for file in course_files(root):
        try:
            outdated += is_outdated(folder / file, root / file)
        except CourseError as error:
            yield f"In {folder / file.parent}, {error.message} Rename it to get a fresh copy."
    if outdated:
        yield f"{outdated} of your files have a newer version. `course update` keeps your answers."


def open_lab(folder: Path, jupyter_args: Sequence[str]) -> int:
    first = f"/lab/tree/notebooks/{lesson_names()[0]}.ipynb"
    lab = "import coursekit, jupyterlab.labapp as lab; lab.main()"  # starts sooner after coursekit
    command = [sys.executable, "-c", lab, f"--LabApp.default_url={first}"]
    # Defaults that show the glossary as a page, and keep pop-ups off the first lesson.
    command.append(f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}")
    command.append("--ServerApp.contents_manager_class=coursekit.stills.StillsManager")
    command.append(
        "--ServerApp.kernel_websocket_connection_class=coursekit.connection.PromptConnection"
    )
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    # So that `course` and `pytest` work in JupyterLab's terminal.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    os.chdir(folder)
    if os.name != "nt":
        # Named outright, the shell is not made a login shell, which would reset PATH.
        shell = os.environ.get("SHELL", "sh")
        command.append(f"--ServerApp.terminado_settings=shell_command={shell}")
        os.execv(sys.executable, [*command, *jupyter_args])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for JupyterLab to handle
    return subprocess.call([*command, *jupyter_args])
