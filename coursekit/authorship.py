"""Tell what a learner typed from what the course wrote, in this release or an earlier one.

Run as a script, this adds today's exercises to the cells that it knows.
"""

import re
import textwrap
from pathlib import Path

from nbformat import NotebookNode

from coursekit.exercises import CHECK_CELL, PLACEHOLDERS
from coursekit.material import ROOT, read_notebook, write_whole
from coursekit.render import cell_id

# A digest of every cell but the checks in released exercises. By these we know our own text after
# an editor has given it a new id, or none. Add to them, never remove.
RELEASED_FILE = Path(__file__).with_name("released_cells.txt")
RELEASED = {*RELEASED_FILE.read_text("ascii").split()}
LONGEST_CELL = 10_000  # characters, among ours
# Our part of a check cell, be it one line or written out.
CHECK_CODE = re.compile(
    r"^(?:# (?:@title )?Check for .*|from lessonlib import checking"
    r"|(?:import lessonlib\.checks; )?lessonlib\.checks\.run\(.*|import lessonlib\.checks"
    r"|@checking\.check\ndef _\(.*(?:\n+[ \t)].*)*)$",
    re.M,
)


def checks_in(cell: NotebookNode) -> list[str]:
    """The ids of the exercises that a cell checks."""
    return CHECK_CELL.findall(cell.source) if cell.cell_type == "code" else []


def without_checks(cell: NotebookNode) -> str:
    """A cell's text. Of a check cell, only what was typed into it or merged with it."""
    return CHECK_CODE.sub("", cell.source).strip("\n") if checks_in(cell) else cell.source


def is_work(cell: NotebookNode) -> bool:
    """Whether a learner wrote or changed a cell that is not a check."""
    is_blank = cell.source.strip() in ("", *PLACEHOLDERS) and not cell.get("attachments")
    return not (_is_ours(cell) or is_blank or checks_in(cell))


def typed_in(cell: NotebookNode) -> str:
    """A cell's text without our checks, and without a text cell of ours that it begins with."""
    if _is_ours(cell):
        return ""
    source = without_checks(cell)
    start = source[:LONGEST_CELL] if cell.cell_type == "markdown" else ""
    ends = [line.end() for line in re.finditer(r".+", start)]
    ours = max((end for end in ends if _digest(source[:end]) in RELEASED), default=0)
    return source[ours:].lstrip("\n")


def _is_ours(cell: NotebookNode) -> bool:
    """A built cell's id is a digest of its text, so an edit shows without the old release."""
    is_as_built = any(cell.get("id") == cell_id(cell.source, twins) for twins in range(5))
    return is_as_built or _digest(cell.source) in RELEASED


def _digest(source: str) -> str:
    return cell_id(source, twins=0)


if __name__ == "__main__":
    cells = [cell for file in ROOT.glob("exercises/*.ipynb") for cell in read_notebook(file).cells]
    known = RELEASED | {_digest(cell.source) for cell in cells if not checks_in(cell)}
    write_whole(RELEASED_FILE, textwrap.fill(" ".join(sorted(known)), 100) + "\n")
    print(f"Added {len(known - RELEASED)} cells to {RELEASED_FILE.name}.")
