"""Where the course's files are, and how they are read and safely written."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from nbformat import NotebookNode

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "material" if (_PACKAGE / "material").is_dir() else _PACKAGE.parent
LIBRARY = _PACKAGE.with_name("lessonlib")  # installed side by side
FOLDERS = ("notebooks", "exercises", "solutions")
NUMBERED = "[0-9][0-9]_*"
EDITION = 2  # rises with each release that adds exercises to existing lessons


class CourseError(click.ClickException):
    """A problem that the user can put right, shown without a traceback."""


def lesson_names(root: Path = ROOT) -> list[str]:
    return sorted(file.stem for file in (root / "notebooks/src").glob(f"{NUMBERED}.py"))


def select(wanted: Iterable[str], names: list[str]) -> list[str]:
    """The names that `wanted` picks by number (3, 03) or in full; all of them if it is empty."""
    chosen = set()
    for word in wanted:
        found = [name for name in names if word.zfill(2) in (name[:2], name)]
        if not found:
            numbers = ", ".join(name[:2] for name in names)
            raise CourseError(f"There is no '{word}' to choose here. The choices are {numbers}.")
        chosen.update(found)
    return sorted(chosen) or names


def read_notebook(file: Path) -> NotebookNode:
    return parse_notebook(file.read_bytes(), file.name)


def parse_notebook(content: bytes, name: str) -> NotebookNode:
    """Cells and metadata, without the schema's strictness, which other editors break."""
    import nbformat  # which takes seconds, and `course --help` should not

    if not content.strip():
        raise CourseError(f"{name} is empty.")
    if content.startswith(b"%PDF"):
        raise CourseError(f"{name} is a PDF, not a notebook.")
    try:
        notebook = nbformat.from_dict(json.loads(content))
        for cell in notebook.cells:
            cell.source = "".join(cell.source).replace("\r\n", "\n")
            cell.cell_type, cell.metadata = str(cell.cell_type), dict(cell.get("metadata") or {})
        notebook.metadata = dict(notebook.get("metadata") or {})
    except (ValueError, RecursionError) as error:
        raise CourseError(f"{name} is cut short or is not a notebook ({error}).") from None
    except (AttributeError, TypeError):
        raise CourseError(f"{name} is JSON, but does not hold a notebook's cells.") from None
    return notebook


def tags(cell: NotebookNode) -> list[str]:
    return _typed(cell.metadata, "tags", [])


def code_cells(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def fingerprint(notebook: NotebookNode) -> str:
    """Changes when a cell is edited, and not when the notebook is merely run and saved."""
    cells = [(c.cell_type, c.source, tags(c)) for c in notebook.cells if c.source.strip()]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def built_fingerprint(notebook: NotebookNode) -> str | None:
    """The fingerprint that the notebook had when it was built."""
    return _typed(notebook.metadata, "course", {}).get("fingerprint")


def is_untouched(notebook: NotebookNode) -> bool:
    return fingerprint(notebook) == built_fingerprint(notebook)


def built_edition(notebook: NotebookNode) -> int:
    """The edition that a notebook comes from. The first one did not say."""
    return _typed(_typed(notebook.metadata, "course", {}), "edition", 1)


def _typed(metadata: dict, key: str, default: Any) -> Any:
    """Metadata can hold anything, so a value of the wrong type counts as absent."""
    value = metadata.get(key)
    return value if isinstance(value, type(default)) else default


def as_bytes(content: str | bytes) -> bytes:
    """JSON lets a notebook hold half of a surrogate pair, which UTF-8 cannot write."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def write_whole(file: Path, content: str | bytes) -> None:
    """Write all of `content` or none of it, so that an interruption leaves no half a file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{uuid.uuid4().hex}.part")
    partial.write_bytes(as_bytes(content))
    partial.replace(file)
