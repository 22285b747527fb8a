"""What a student put under each prompt, told apart from what was handed out."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from nbformat import NotebookNode

from coursekit.authorship import typed_in, without_checks
from coursekit.exercises import FOOTER, PLACEHOLDERS, PROMPT, Exercise, definition
from coursekit.material import as_bytes, is_untouched

MAX_CHARACTERS, MAX_PRINTED = 100_000, 2_000  # that are shown of an answer, and of an output
ENDING = re.compile(rf"{FOOTER.pattern}|\A---\s*\Z", re.M)  # our footer, or a rule on its own
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
INLINE_PICTURE = re.compile(rf"data:(?:{'|'.join(PICTURE_TYPES)});base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Answer:
    """Equal answers share a mark given by hand."""

    text: str = ""  # Markdown
    code: str = ""
    pictures: tuple[tuple[str, str], ...] = ()  # the name after "attachment:", and a data: address

    def __bool__(self) -> bool:
        return bool(self.text or self.code or self.pictures)


def find_answers(
    notebook: NotebookNode, exercises: list[Exercise], given: set[str]
) -> dict[str, Answer]:
    """`given` has the text of the handout's cells, where that is known."""
    under = _sections(notebook, {exercise.id for exercise in exercises})
    answers = {}
    for exercise in exercises:
        if not exercise.is_written:
            answers[exercise.id] = _code(notebook, exercise, under.get(exercise.id, []))
        elif is_untouched(notebook):
            answers[exercise.id] = Answer()
        else:
            # With its prompt gone, an answer may be any text that is under no other prompt.
            cells = under.get(exercise.id) or [c for c in under[""] if c.cell_type != "code"]
            answers[exercise.id] = _written(cells, exercise, given)
    return answers


def printed(output: dict) -> str:
    """The start of an output's text."""
    data = output.get("data")
    text = data.get("text/plain") if isinstance(data, dict) else output.get("text")
    return _joined(text or "")[:MAX_PRINTED]


def cell_answer(cell: NotebookNode) -> Answer:
    """What a student typed in one text cell, as it is shown among their code."""
    return _with_pictures(_without_filler(typed_in(cell)), "", [cell])


def pictures_in(bundle: object) -> list[str]:
    """The data: addresses of the pictures in an attachment or an output."""
    items = bundle.items() if isinstance(bundle, dict) else ()
    found = [
        f"data:{kind};base64,{''.join(_joined(data).split())}"
        for kind, data in items
        if kind in PICTURE_TYPES
    ]
    return [address for address in found if INLINE_PICTURE.fullmatch(address)]


def _joined(text: object) -> str:
    """A notebook may store any text as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _sections(notebook: NotebookNode, ids: set[str]) -> dict[str, list[NotebookNode]]:
    """The cells from each prompt to the next, and under "" those before the first."""
    under: dict[str, list[NotebookNode]] = defaultdict(list)
    current, has_ended = "", False
    for cell in notebook.cells:
        if prompt := PROMPT.search(cell.source):
            current, has_ended = prompt[1], False
        elif str(cell.get("id")) in ids:
            under[cell.id].append(cell)
            continue
        is_scratch = has_ended and cell.cell_type == "code" and not _is_prose(cell.source)
        if not is_scratch:
            under[current].append(cell)
        has_ended = has_ended or bool(ENDING.search(cell.source))
    return under


def _code(notebook: NotebookNode, exercise: Exercise, under: list[NotebookNode]) -> Answer:
    defines, own = re.compile(definition(exercise.names)), {id(cell) for cell in under}
    sources = [
        without_checks(cell).strip()
        for cell in notebook.cells
        if cell.cell_type == "code" and (id(cell) in own or defines.search(cell.source))
    ]
    return Answer(code=_paragraphs(sources))


def _written(cells: list[NotebookNode], exercise: Exercise, given: set[str]) -> Answer:
    given = given | exercise.given_texts
    added = [
        NotebookNode(cell | {"source": typed_in(cell)})
        for cell in cells
        if cell.source.strip() not in given
    ]
    others = [cell for cell in added if not PROMPT.search(cell.source)]
    code = [_without_filler(cell.source) for cell in others if cell.cell_type == "code"]
    texts = [_without_filler(cell.source) for cell in others if cell.cell_type != "code"]
    for prompt in filter(PROMPT.search, [cell.source for cell in added]):
        # In an edited prompt, other wording cannot be told from an answer, so it is a last resort.
        if {*exercise.cells[0].source.splitlines()} <= {*prompt.splitlines()} or not any(texts):
            texts.insert(0, _typed_into(prompt, given))
    return _with_pictures(_paragraphs(texts), _paragraphs(code), added)


def _typed_into(prompt: str, given: set[str]) -> str:
    known = {line for source in given for line in source.splitlines()}
    lines = PROMPT.sub("", prompt).splitlines()
    return _without_filler("\n".join(line for line in lines if not line or line not in known))


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _without_filler(source: str) -> str:
    for placeholder in PLACEHOLDERS:
        source = source.replace(placeholder, "")
    return ENDING.sub("", source).strip()


def _with_pictures(text: str, code: str, cells: list[NotebookNode]) -> Answer:
    pictures: dict[str, str] = {}
    for cell in cells:
        attachments = cell.get("attachments")
        for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
            for address in pictures_in(bundle)[:1]:
                # Every screenshot is pasted as image.png, so a second cell's needs its own name.
                own = name if name not in pictures else f"{len(pictures)}-{name}"
                renamed = cell.source.strip().replace(f"attachment:{name}", f"attachment:{own}")
                text = text.replace(cell.source.strip(), renamed)
                pictures[own] = address

    def attach(found: re.Match) -> str:  # as Colab pastes them
        name = f"picture-{len(pictures)}"
        pictures[name] = found[0]
        return f"attachment:{name}"

    text = INLINE_PICTURE.sub(attach, text)
    return Answer(_shortened(text), _shortened(code), tuple(pictures.items()))


def _shortened(text: str) -> str:
    cut = f"\n\n[Cut at {MAX_CHARACTERS:,} characters.]" if len(text) > MAX_CHARACTERS else ""
    return as_bytes(text[:MAX_CHARACTERS]).decode() + cut


def _is_prose(source: str) -> bool:
    """Whether a code cell holds only comments and strings, or is not Python at all."""
    try:
        statements = ast.parse(re.sub(r"(?m)^\s*[%!].*", "pass", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return all(isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in statements)
