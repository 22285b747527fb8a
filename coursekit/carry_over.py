"""Move a learner's work from an older exercises notebook into this release's."""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterator

from nbformat import NotebookNode

from coursekit.authorship import checks_in, is_work, typed_in, without_checks
from coursekit.exercises import FOOTER, PROMPT, definition
from coursekit.render import cell_id

Pair = tuple[NotebookNode, NotebookNode | None]  # an old cell, and its like in this release


def carry_over(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    """`new`, with each cell that the learner wrote or changed in `old`, in the order they had."""
    pairs = list(_with_heirs(old, new))
    groups = _grouped(_still_needed(new, pairs), anchors={heir.id for _, heir in pairs if heir})
    cells = groups.pop("start", [])
    for cell, heir in pairs:
        if heir and heir.id in groups:
            cells += groups.pop(heir.id)
            if cell.source == heir.source:
                continue
            if is_work(cell) and heir.id in (_grade_id(cell), cell.get("id")):
                identity = {"id": heir.id, "metadata": heir.metadata}
                heir.clear()
                heir.update(cell | identity)
                continue
        if is_work(cell):
            cells.append(_as_own(cell))
    new.cells = cells + groups["end"]
    return new


def _with_heirs(old: NotebookNode, new: NotebookNode) -> Iterator[Pair]:
    heirs = {key: cell for cell in new.cells for key in _keys(cell)}
    for whole in old.cells:
        for cell in _apart_from_checks(whole):
            yield cell, next((heirs[key] for key in _keys(cell) if key in heirs), None)


def _still_needed(new: NotebookNode, pairs: list[Pair]) -> list[NotebookNode]:
    """Not a stub that the learner has put a cell in the place of: it might blank their answer."""
    code = "\n".join(c.source for c, _ in pairs if c.cell_type == "code" and is_work(c))
    kept = {heir.id for _, heir in pairs if heir}
    return [cell for cell in new.cells if cell.id in kept or not _is_answered(cell, code)]


def _keys(cell: NotebookNode) -> list[str]:
    """What a cell can be known by from one release to the next, surest first."""
    if checked := checks_in(cell):
        return [f"check of {checked[0]}"]
    if prompt := PROMPT.search(cell.source):
        return [f"prompt of {prompt[1]}"]
    if FOOTER.match(cell.source):
        return ["footer"]
    return [key for key in (_grade_id(cell), cell.get("id"), cell_id(cell.source, 0)) if key]


def _apart_from_checks(cell: NotebookNode) -> Iterator[NotebookNode]:
    """What was typed into a check cell or merged with it, and then a stand-in for each check."""
    checked = checks_in(cell)
    if not checked:
        yield cell
    elif typed := without_checks(cell):
        yield NotebookNode(cell | {"source": typed, "outputs": []})
    for id_ in checked:
        yield NotebookNode(cell_type="code", source=f"# Check for {id_}", metadata={})


def _grouped(cells: list[NotebookNode], anchors: set[str]) -> dict[str, list[NotebookNode]]:
    """Each cell goes with a neighbour that the old notebook has too.

    Given cells come as early as they can, since the learner's may use them. Prompts, answers
    and checks come as late as they can, so as not to part the learner's from their exercise.
    """
    groups: dict[str, list[NotebookNode]] = defaultdict(list)
    last = "start"
    for cell in cells:
        if cell.id in anchors:
            last = cell.id
            groups[last] = [*groups.pop("end", []), cell]
        elif "end" in groups or _grade_id(cell) or PROMPT.search(cell.source):
            groups["end"].append(cell)
        else:
            groups[last].append(cell)
    return groups


def _is_answered(cell: NotebookNode, code: str) -> bool:
    names = re.findall(r"^(?:def )?(\w+)(?:\(| = )", cell.source, re.M)
    return bool(_grade_id(cell) and names and re.search(definition(names), code))


def _as_own(cell: NotebookNode) -> NotebookNode:
    """What the learner typed in `cell`, as a cell that they added."""
    own = {"id": uuid.uuid4().hex[:8], "metadata": {}, "source": typed_in(cell)}
    return NotebookNode(cell | own)


def _grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")
