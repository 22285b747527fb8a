"""How every lesson is laid out: short cells, folded drawing, parts, and one meaning per name."""

import ast
import re
import statistics
import symtable
from collections import defaultdict

import pytest

from coursekit import render
from coursekit.material import ROOT, lesson_names, tags
from coursekit.site.deck import CONCLUSION_WORDS
from coursekit.slide_marks import SLIDE_MARK

each_lesson = pytest.mark.parametrize("name", lesson_names())
each_full_lesson = pytest.mark.parametrize("name", lesson_names()[1:])


def cells_of(name, kind=None):
    return [c for c in render.lesson(ROOT, name).cells if kind in (None, c.cell_type)]


def prose_of(name):
    return "\n\n".join(cell.source for cell in cells_of(name, "markdown"))


def count_words(text):
    text = re.sub(r"\$\$.*?\$\$|\]\([^)]*\)|</?(details|summary)>", " ", text, flags=re.S)
    return len(re.findall(r"\S*\w\S*", re.sub(r"\$[^$]*\$", "x", text)))


@each_lesson
def test_cells_in_view_are_short(name):
    in_view = [c for c in cells_of(name, "code") if "jupyter" not in c.metadata]
    lengths = [sum(bool(line.strip()) for line in c.source.splitlines()) for c in in_view]
    assert statistics.median(lengths) <= 7
    assert sum(length > 15 for length in lengths) <= len(lengths) / 20


@each_lesson
def test_drawing_is_folded_under_a_line_that_says_what_it_shows(name):
    cells = cells_of(name, "code")
    folded = [cell for cell in cells if "figure" in tags(cell)]
    drawn_in_view = [c for c in cells if c not in folded and re.search(r"\bpanels\(", c.source)]
    assert all(re.match(r"# (Figure|Explorer): \S", cell.source) for cell in folded)
    assert len(drawn_in_view) <= 2 and not any("explore(" in c.source for c in drawn_in_view)


@each_full_lesson
def test_each_explorer_directly_follows_its_question(name):
    cells = cells_of(name)
    for before, cell in zip(cells, cells[1:]):
        explores = cell.cell_type == "code" and "explore(" in cell.source
        assert explores == ("**Predict.**" in before.source), before.source
        if explores:
            assert before.source.startswith("**Predict.**") and count_words(before.source) <= 70


@each_full_lesson
def test_parts_and_length(name):
    prose = prose_of(name)
    parts = re.findall(r"^## Part \d · .+\n+\*About \d+ minutes\.\*", prose, re.M)
    in_view = re.sub(r"<details>.*?</details>", "", prose, flags=re.S)
    assert 2 <= len(parts) <= 3
    assert 1800 <= count_words(prose) <= 3600 and count_words(in_view) <= 3000


@pytest.mark.parametrize("name", [n for n in lesson_names() if n[:2] not in ("00", "15")])
def test_enough_to_look_at(name):
    code = "\n".join(cell.source for cell in cells_of(name, "code"))
    explorers, stills = (len(re.findall(rf"^{call}\(", code, re.M)) for call in ("explore", "show"))
    assert explorers >= 2 and explorers + stills >= 6


@each_lesson
def test_a_name_that_cells_share_is_set_in_one_cell(name):
    setters, shared = defaultdict(set), set()
    for cell in cells_of(name, "code"):
        table = symtable.symtable(cell.source, "cell", "exec")
        own = {s.get_name() for s in table.get_symbols() if s.is_assigned()}
        used = {s.get_name() for s in table.get_symbols() if s.is_referenced()}
        for each in own:
            setters[each].add(cell.id)
        shared |= (used | globals_in(table.get_children())) - own
        if "figure" not in tags(cell):  # other cells may call its functions at any time
            defined = {n.name for n in ast.parse(cell.source).body if hasattr(n, "name")}
            shared |= globals_in(t for t in table.get_children() if t.get_name() in defined)
    assert [each for each in sorted(shared) if len(setters[each]) > 1] == []


def globals_in(tables):
    names = set()
    for table in tables:
        names |= {s.get_name() for s in table.get_symbols() if s.is_global()}
        names |= globals_in(table.get_children())
    return names


@each_full_lesson
def test_the_deck_opens_with_the_problem_and_shows_every_conclusion(name):
    cells = [c.source for c in render.marked_cells(ROOT, name) if c.cell_type == "markdown"]
    assert "<slide" in cells[0]
    body = "\n\n".join(cells).partition("\n## Summary")[0]
    unshown = re.sub(r"<details>.*?</details>", "", SLIDE_MARK.sub("", body), flags=re.S)
    prose = [line for line in unshown.splitlines() if not re.match(r"[-|]|\d+\. ", line)]
    bold = [passage for line in prose for passage in line.split("**")[1::2]]
    long = [passage for passage in bold if len(passage.split()) >= CONCLUSION_WORDS]
    assert long == ["After this lesson you can"]
