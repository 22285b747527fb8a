"""The class report, and each student's feedback and code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from nbformat.v4 import new_markdown_cell, new_notebook

from coursekit.authorship import without_checks
from coursekit.exercises import PROMPT
from coursekit.grading import markup
from coursekit.grading.answers import cell_answer, pictures_in, printed
from coursekit.grading.assignment import Assignment
from coursekit.grading.attention import unmarked_files, why
from coursekit.grading.marking import Work, notebook_of
from coursekit.grading.notes import Note, by_topic
from coursekit.grading.record import Folder, Record, digest_of
from coursekit.grading.sheets import as_cell
from coursekit.grading.tables import waiting_for
from coursekit.grading.totals import Result
from coursekit.outcomes import SYMBOLS

PACKED = re.compile(r'"[A-Za-z0-9+/=]{10000,}"')  # the library, in a standalone notebook
TEMPLATES = Environment(
    loader=PackageLoader("coursekit.grading"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["points"] = lambda points: as_cell(points) or "–"
TEMPLATES.globals |= {"symbols": SYMBOLS, "why": why, "unmarked_files": unmarked_files}
TEMPLATES.globals |= {"waiting_for": waiting_for, "show": markup.rendered}


def all_pages(
    results: list[Result], assignment: Assignment, notes: list[Note], folder: Folder, record: Record
) -> dict[str, str]:
    pages = {}
    given = assignment.given.union(*(exercise.given_texts for exercise in assignment.exercises))
    for result in results:
        pages[f"feedback/{page_name(result)}"] = feedback_page(result)
        works = {a.work.upload.file: a.work for a in result.attempts if a.work.is_kept}
        files = {file: list(_cells(folder, work, given)) for file, work in works.items()}
        pages[f"code/{page_name(result)}"] = _render("code.html", result=result, files=files)
    tallies, mistakes = _tallies(results)
    pages["report.html"] = _render(
        "report.html",
        results=results,
        exercises=assignment.exercises,
        tallies=tallies,
        mistakes=mistakes.most_common(15),
        topics=by_topic(notes),
        record=record,
        page_name=page_name,
    )
    return pages


def feedback_page(result: Result) -> str:
    return _render("feedback.html", result=result)


def feedback_notebook(result: Result) -> str:
    body = " ".join(_render("marks.html", result=result, show=markup.as_typed).split())
    cell = new_markdown_cell(Markup("<h1>Feedback for {}</h1>").format(result.name) + Markup(body))
    cell.id, cell.source = "feedback", str(cell.source)
    return nbformat.writes(new_notebook(cells=[cell]))


def page_name(result: Result) -> str:
    """A safe file name, which stays apart from others that differ only in what was dropped."""
    readable = re.sub(r"\W+", "-", result.name).strip("-")[:50]
    return f"{readable or 'student'}-{digest_of(result.name)[:6]}.html"


def _render(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(**values)


def _tallies(results: list[Result]) -> tuple[dict[str, Counter], Counter]:
    """One vote for each student and lesson, from the upload that counts."""
    tallies: dict[str, Counter] = defaultdict(Counter)
    mistakes: Counter = Counter()
    for attempt in (a for result in results for a in result.attempts if a.counts):
        for id_, (status, message) in attempt.work.outcomes.items():
            tallies[id_][status] += 1
            if message:  # the same mistake shows different digits to each student
                mistakes[id_, re.sub(r"has \S+ where", "has another value where", message)] += 1
    return tallies, mistakes


def _cells(folder: Folder, work: Work, given: set[str]) -> Iterator[Markup]:
    """A notebook with its saved outputs, and without the text that was handed out."""
    for cell in notebook_of(folder, work.upload).cells:
        source = without_checks(cell).strip()
        if prompt := PROMPT.search(source):
            yield Markup('<h3 id="{0}">{0}</h3>').format(prompt[1])
        elif cell.cell_type != "code":
            if source not in given and (answer := cell_answer(cell)):
                yield markup.rendered(answer)
        elif source:
            yield Markup("<pre>{}</pre>").format(PACKED.sub('"…"', source))
            outputs = cell.get("outputs")
            for output in outputs if isinstance(outputs, list) else ():
                yield from _output(output)


def _output(output: object) -> Iterator[Markup]:
    if not isinstance(output, dict):
        return
    if pictures := pictures_in(output.get("data")):
        yield markup.picture(pictures[0])
    elif text := printed(output):
        yield Markup('<pre class="output">{}</pre>').format(text)
