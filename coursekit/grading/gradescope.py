"""The files of a Gradescope autograder. `autograder.py` is the part that runs there."""

import json
import secrets
from pathlib import Path

from coursekit.archive import Files
from coursekit.exercises import Lessons
from coursekit.handout_files import environment_files, library_files, package_files

PLAN = "plan.json"
LIBRARIES = ["click", "ipython", "ipywidgets", "jupytext", "matplotlib", "matplotlib-inline"]
LIBRARIES += ["nbformat", "numpy", "pandas", "psutil", "scikit-learn", "scipy"]
SETUP = """#!/usr/bin/env bash
set -euo pipefail
umask 022  # students' code runs as another user, who has to read the packages

# Ubuntu 22.04, Gradescope's default, comes with Python 3.10.
python=python3
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes "$python-venv" libseccomp2
"$python" -m venv /opt/course
/opt/course/bin/python -m pip install --no-cache-dir -r /autograder/source/requirements.txt
"""
RUN = """#!/usr/bin/env bash
cd /autograder/source
exec /opt/course/bin/python -X utf8 -m coursekit.grading.autograder
"""


def autograder_files(assigned: Lessons) -> Files:
    """Everything that marks these exercises, model answers and hidden checks included."""
    cells = {name: [c for e in exercises for c in e.cells] for name, exercises in assigned.items()}
    # The hidden checks have their own seed, since a student can learn the other from feedback.
    plan = {"cells": cells, "seeds": [1 + secrets.randbelow(10**9) for _ in range(2)]}
    return {
        "setup.sh": SETUP,
        "run_autograder": RUN,
        PLAN: json.dumps(plan, indent=1),
        **environment_files(LIBRARIES),
        **package_files(Path(__file__).parents[1], left_out="material/"),
        **library_files({}),
    }
