"""Every state of a lesson's explorers, drawn ahead by the lesson's own `draw`.

Run as a program, with a notebook and a folder, so that each lesson has a process of its own.
"""

import base64
import hashlib
import html
import io
import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from coursekit.material import LIBRARY, CourseError, read_notebook, write_whole

if TYPE_CHECKING:
    from lessonlib.explorer import Explorer

MAX_STATES = 6_000
SHADE_TOLERANCE = 6  # of 255
DESCRIPTION = "explorer.json"  # written last, so a folder that has one is whole
TUNING = {
    "OMP_NUM_THREADS": "1",  # lessons run side by side
    # Linux would hand each picture's memory back and clear it anew, for a quarter of the time.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


def explorer_keys(lesson: Path) -> dict[int, str]:
    """For each cell that opens an explorer, a digest of all that its pictures depend on."""
    digest, keys = hashlib.sha256(_libraries()), {}
    for i, cell in enumerate(read_notebook(lesson).cells):
        if cell.cell_type == "code":
            digest.update(cell.source.encode())
            if re.search(r"^explore\(", cell.source, re.M):
                keys[i] = digest.hexdigest()[:10]
    return keys


def missing(lesson: Path, folder: Path) -> dict[int, str]:
    keys = explorer_keys(lesson)
    return {i: key for i, key in keys.items() if not (folder / key / DESCRIPTION).exists()}


def draw_missing(lesson: Path, folder: Path) -> str:
    """Bring `folder` up to date with the lesson. Returns what went wrong, if anything."""
    wanted = explorer_keys(lesson).values()
    for old in folder.glob("*/"):
        if old.name not in wanted:
            shutil.rmtree(old)
    if not missing(lesson, folder):
        return ""
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", __name__, lesson.resolve(), folder.resolve()],
        cwd=LIBRARY.parent,
        env=os.environ | TUNING,
        capture_output=True,
        encoding="utf-8",
    )
    return f"{lesson.stem} was not drawn. {done.stderr.strip()}" if done.returncode else ""


@cache
def _libraries() -> bytes:
    files = [f for f in LIBRARY.rglob("*.*") if not {"checks", "__pycache__"} & {*f.parts[-2:]}]
    versions = [version(name) for name in ("matplotlib", "numpy", "scikit-learn", "scipy")]
    return (
        b"".join(f.read_bytes() for f in [*sorted(files), Path(__file__)]) + repr(versions).encode()
    )


def _run(lesson: Path, folder: Path) -> None:
    from IPython.display import display

    from lessonlib.explorer import OPEN

    todo, names = missing(lesson, folder), {"__name__": "__main__", "display": display}
    for i, cell in enumerate(read_notebook(lesson).cells[: max(todo) + 1]):
        if cell.cell_type == "code":
            OPEN.clear()
            exec(compile(cell.source, f"cell {i + 1}", "exec"), names)
        if i in todo:
            if len(OPEN) != 1:
                raise CourseError(f"Cell {i + 1} opens {len(OPEN)} explorers. Give each its own.")
            _save(OPEN.popitem()[1], folder / todo[i])


def _save(explorer: "Explorer", folder: Path) -> None:
    controls = list(explorer.controls.values())
    description = [
        {
            "label": control.description,
            "stops": list(control._options_labels),
            "start": control.index,
            "is_slider": hasattr(control, "continuous_update"),
        }
        for control in controls
    ]
    sizes = [len(control.options) for control in controls]
    if math.prod(sizes) > MAX_STATES:
        labels = ", ".join(control.description for control in controls)
        raise CourseError(
            f"The explorer of {labels} has {math.prod(sizes):,} states, and the limit is "
            f"{MAX_STATES:,}. Give its controls fewer stops."
        )
    folder.mkdir(parents=True, exist_ok=True)
    _write_webp(Image.fromarray(explorer.backdrop), folder / "backdrop.webp")
    first_text, states = explorer.text, {}
    numbers: dict[bytes, int] = {}  # equal pictures share a file, and the first is number 0
    for state in [tuple(control.index for control in controls), *_tour(sizes)]:
        for control, index in zip(controls, state):
            control.index = index
        if "role='alert'" in explorer.readout.value:
            raise CourseError(html.unescape(re.sub("<.*?>", "", explorer.readout.value)))
        if (url := bytes(explorer.image.value)) not in numbers:
            numbers[url] = len(numbers)
            _write_webp(_fewer_shades(url), folder / f"{numbers[url]}.webp")
        states[state] = numbers[url], explorer.text
    table = json.dumps([states[state] for state in sorted(states)], separators=(",", ":"))
    write_whole(folder / "states.js", f"document.currentScript.states = {table};")
    height, width = explorer.backdrop.shape[:2]
    longest = max((text for _, text in states.values()), key=len)
    facts = {"width": width, "height": height, "text": first_text, "longest": longest}
    write_whole(folder / DESCRIPTION, json.dumps({"controls": description, **facts}))


def _tour(sizes: list[int]) -> list[tuple[int, ...]]:
    """Every state, in an order that moves one control at a time: each move costs a drawing."""
    tour: list[tuple[int, ...]] = [()]
    for size in sizes:
        sweeps = itertools.cycle([range(size), range(size)[::-1]])
        tour = [(*state, index) for state, sweep in zip(tour, sweeps) for index in sweep]
    return tour


def _fewer_shades(data_url: bytes) -> Image.Image:
    """Merge the shades that no eye tells apart, which saves a quarter of the bytes."""
    layer = Image.open(io.BytesIO(base64.b64decode(data_url.partition(b",")[2])))
    shades = np.reshape(layer.getpalette() or [], (-1, 3))
    alike = np.abs(shades[:, None] - shades).max(axis=2) <= SHADE_TOLERANCE
    free = np.arange(len(shades)) > 0  # the first is see-through
    for i in range(len(shades)):  # the commonest come first, so lines and fills stay exact
        if free[i]:
            shades[free & alike[i]] = shades[i]
            free &= ~alike[i]
    layer.putpalette(shades.astype(np.uint8).tobytes())
    return layer


def _write_webp(picture: Image.Image, file: Path) -> None:
    # More effort than this doubles the time, to save 3% of the bytes.
    picture.convert("RGBA").save(file, lossless=True, method=1, quality=20)


if __name__ == "__main__":
    try:
        _run(*map(Path, sys.argv[1:]))
    except CourseError as error:
        sys.exit(error.message)
