"""A pytest plugin that gets more out of nbval's run of each lesson and solution.

In the same kernel, it tries the source's claims, compares the figures and moves the controls.
"""

import base64
import io
import os
import re
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex

import nbval.kernel
import numpy as np
import pytest
from jupyter_client import KernelManager
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile
from PIL import Image

from coursekit.exercises import read_source
from coursekit.material import ROOT, tags
from coursekit.render import FOR_TESTS

PINS = (ROOT / "pins.txt").read_text("utf-8")
DRAWS_AS_COMMITTED = version("matplotlib") == re.search(r"^matplotlib==(\S+)", PINS, re.M)[1]
NOT_BUILT = FOR_TESTS | {"equivalent"}
PROFILES = tempfile.TemporaryDirectory()
STRICT = Path(PROFILES.name, "strict/profile_default/ipython_config.py")
STRICT.parent.mkdir(parents=True)
STRICT.write_text(
    f"__import__('sys').path.append({str(Path(__file__).parent)!a})\n"
    "c.InteractiveShellApp.extensions = ['strict_kernel']"
)


def kernel_on_socket_files(**options):
    """A kernel binds its TCP ports well after they are chosen, and by then one may be taken."""
    return KernelManager(transport="ipc", ip=str(Path(PROFILES.name, token_hex(4))), **options)


def pytest_configure():
    if os.name == "posix":
        nbval.kernel.KernelManager = kernel_on_socket_files


def pytest_unconfigure():
    PROFILES.cleanup()


def is_in(node, *folders):
    return isinstance(node, IPyNbFile | IPyNbCell) and node.path.parent.name in folders


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Lessons and solutions get the strict kernel, but a learner's notebook does not."""
    strict = is_in(item, "notebooks", "solutions")
    os.environ["IPYTHONDIR"] = str(Path(PROFILES.name, "strict" if strict else "plain"))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    source = collector.path.parent / f"src/{collector.path.stem}.py"
    if is_in(collector, "notebooks", "solutions") and source.exists() and report.passed:
        cells = [cell for cell in read_source(source) if cell.cell_type == "code"]
        cells = [cell for cell in cells if "claim" in tags(cell) or not NOT_BUILT & {*tags(cell)}]
        claims = [(i, cell) for i, cell in enumerate(cells) if "claim" in tags(cell)]
        for number, (position, claim) in enumerate(claims):
            item = extra(
                collector, f"Claim {number}", position - number, f"%%claim\n{claim.source}"
            )
            report.result.insert(position, item)
        if is_in(collector, "notebooks"):
            last = len(cells) - len(claims)
            report.result.append(extra(collector, "Controls", last, "%move_every_control"))
    return report


def extra(notebook, name, cells_above, code):
    """A cell that nbval runs, though the notebook does not hold it."""
    cell, options = new_code_cell(code), defaultdict(bool)
    return IPyNbCell.from_parent(
        notebook, name=name, cell_num=cells_above - 1, cell=cell, options=options
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb":  # a notebook's cells need the same worker
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{item.path.stem}"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    if is_in(item, "notebooks") and DRAWS_AS_COMMITTED:
        drawn = thumbnails(item.test_outputs)
        for alt, committed in thumbnails(item.cell.outputs).items():
            if alt not in drawn or not look_alike(drawn[alt], committed):
                item.raise_cell_error("The committed figure is stale. Run `course build`.")


def thumbnails(outputs):
    """Small copies of the figures, by their alt text."""
    found = {}
    for output in outputs:
        if png := output.get("data", {}).get("image/png"):
            picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
            found[output.metadata["image/png"]["alt"]] = np.asarray(picture.reduce(8), int)
    return found


def look_alike(one, other):
    """The same, but for what another CPU's rounding does."""
    return one.shape == other.shape and np.mean(np.abs(one - other) > 32) <= 0.005
