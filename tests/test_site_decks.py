"""What each kind of passage and mark becomes in a deck."""

import random
from pathlib import Path

import nbformat
import pytest
from markupsafe import Markup
from nbformat.v4 import new_output

from coursekit import render
from coursekit.material import CourseError
from coursekit.site.deck import deck, shared_out
from coursekit.site.pages import moved, read_page
from coursekit.site.prose import parse
from coursekit.worksheet import worksheet

FILLER = "Here are some more words that only fill the paragraph up. " * 4


@pytest.fixture
def page(tmp_path):
    def page(*paragraphs, heading="## Topic", cell=None):
        text = "\n\n".join(["# 50 · Tiny", "*Why?*", heading, *paragraphs])
        source = "# %% [markdown]\n" + "".join(f"# {line}\n" for line in text.splitlines())
        source += "" if cell is None else f"\n# %% {cell}\nprint(6 * 7)\n"
        (tmp_path / "notebooks/src").mkdir(parents=True, exist_ok=True)
        (tmp_path / "notebooks/src/50_tiny.py").write_text(source, "utf-8")
        notebook = render.as_notebook(render.lesson_cells(tmp_path, "50_tiny"))
        if cell is not None:
            notebook.cells[-1].outputs = [new_output("stream", text="42\n")]
        nbformat.write(notebook, file := tmp_path / "notebooks/50_tiny.ipynb")
        return read_page(file, Path(), set())

    return page


@pytest.fixture
def slides(page):
    def slides(*paragraphs, **options):
        sheets = parse(deck(page(*paragraphs, **options))).select(".matter")[1:]
        return [" ".join(sheet.get_text(" ").split()) for sheet in sheets]

    return slides


@pytest.mark.parametrize(
    "paragraphs, wanted",
    [
        (["Plain words, **even with a bold conclusion**."], []),
        (["No. <slide>One.</slide> No. <slide>Two.</slide>"], ["One.", "Two."]),
        (["<slide>One.</slide>", "No. <slide more>Two.</slide>"], ["One. Two."]),
        (["<slide>One.</slide>", "$$w$$"], ["One.", "w"]),
        (["<slide lead>One</slide>", "$$w$$", "<slide more>two.</slide>"], ["One w two."]),
        (["$$v$$", "<slide more lead>so</slide>", "$$w$$", "$$x$$"], ["v so w", "x"]),
        (["No.<slide skip/>", "$$v$$", "$$w$$"], ["w"]),
        (["No. <slide skip/>", "$$v$$", "$$w$$"], ["w"]),
        (["<slide>On two\nlines.</slide>"], ["On two lines."]),
        (["<slide lead>Steps:</slide>", "1. One.\n2. Two."], ["Steps: One. Two."]),
        (["<slide lead>A clinic.</slide>", "**Predict.** Up?"], ["A clinic. Up?"]),
        (["<details><summary>Why</summary>", "<slide>So.</slide> No.", "</details>"], ["So."]),
        (["<slide>**Bold** at both **ends.**</slide>"], ["Bold at both ends."]),
    ],
)
def test_a_passage_becomes_these_slides(slides, paragraphs, wanted):
    assert slides(*paragraphs) == wanted


@pytest.mark.parametrize(
    "cell, wanted",
    [
        ("", []),
        ('slide="printout"', ["42"]),
        ('slide="code printout"', ["print ( 6 * 7 ) 42"]),
    ],
)
def test_a_cell_shows_the_parts_that_it_names(slides, cell, wanted):
    assert slides(cell=cell) == wanted


@pytest.mark.parametrize(
    "paragraph, cell, message",
    [
        ("<slide more>Lost.</slide>", None, "50_tiny: “Lost.” has no slide to join"),
        ("<slide lead>Lost.</slide>", None, "50_tiny: “Lost.” leads to nothing"),
        ("<slide>Lost.", None, "50_tiny: .*Lost.*within one paragraph"),
        ("<slide>Lost.\n\nToo.</slide>", None, "50_tiny: .*Lost.*within one paragraph"),
        ("<slide mroe>Lost.</slide>", None, "50_tiny: .*mroe"),
        ("Fine.", 'slide="output"', "not output"),
        ("Fine.", "slide=code", "in quotes"),
        ("Fine.", '[markdown] slide="nothing"', "on a code cell"),
        ("Fine.", "\n# <slide>Lost.</slide>", "Lost.*in a lesson's prose"),
        ("<Slide>Lost.</Slide>", None, "Lost.*small letters"),
        ("<slides>Lost.</slides>", None, "Lost.*is no mark"),
        ("< slide>Lost.</ slide>", None, "Lost.*is no mark"),
        ("<slide lead more>Lost.</slide>", None, "Lost.*<slide more lead>"),
        ("<slide>Lost.\n \nToo.</slide>", None, "Lost.*within one paragraph"),
        ("No.<slide skip>\n\n$$w$$", None, "<slide skip/> stands alone"),
        ("No.\n\n<slide skip/>\n\n$$w$$", None, "at the end of a paragraph"),
        ("Lost.<slide skip/>\n\nProse.", None, "Lost.*no formula, list or table to skip"),
        ("<slide>1. Lost.</slide>\n2. Two.", None, "Lost.*running text"),
        ("- <slide>Lost.\n- Too.</slide>", None, "Lost.*running text"),
        ("<slide>## Lost</slide>", None, "Lost.*running text"),
        ("<slide>\nLost.\n</slide>", None, "Lost.*on the same lines"),
        ("<slide>$$lost$$</slide>", None, "lost.*running text"),
        ("**Half <slide>lost.** So.</slide>", None, "lost.*running text"),
        ("<slide>**Lost</slide> half.**", None, "Lost.*running text"),
        ("`<slide>lost</slide>`", None, "lost.*running text"),
        ("$a + <slide>lost</slide>$", None, "lost.*running text"),
        ("## <slide>Lost</slide>", None, "Lost.*takes unasked"),
        ("<slide>**Predict.** Lost?</slide>", None, "Lost.*takes unasked"),
        ("<slide>**1.** Lost? (a) No, (b) yes.</slide>", None, "Lost.*takes unasked"),
    ],
)
def test_a_misplaced_mark_is_named(slides, paragraph, cell, message):
    with pytest.raises(CourseError, match=message):
        slides(paragraph, cell=cell)


def test_marks_are_not_lost_to_a_notebook_that_is_out_of_date(page, tmp_path):
    built, source = page("No. One.").source, tmp_path / "notebooks/src/50_tiny.py"
    source.write_text(source.read_text("utf-8").replace("One.", "<slide>One.</slide>"), "utf-8")
    assert read_page(built, Path(), set()).body.slide.text == "One."
    source.write_text(source.read_text("utf-8").replace("No.", "Reworded."), "utf-8")
    with pytest.raises(CourseError, match="course build 50"):
        read_page(built, Path(), set())


def test_a_mark_never_reaches_the_exercises(page, tmp_path):
    page("Fine.")
    (tmp_path / "solutions/src").mkdir(parents=True)
    (tmp_path / "solutions/src/50_tiny.py").write_text("# %% [markdown]\n# <slide>Lost.</slide>\n")
    with pytest.raises(CourseError, match="Lost.*in a lesson's prose"):
        worksheet(tmp_path, "50_tiny", solved=False)


def test_only_the_deck_is_changed_by_marks(page):
    marked = page("No. <slide lead>So $x$,</slide>", "$$w$$", cell='slide="code"')
    shown, notebook = moved(marked.body.decode(), ""), marked.source.read_bytes()
    plain = page("No. So $x$,", "$$w$$", cell="")
    assert notebook == plain.source.read_bytes()
    assert shown.replace(' data-slide=""', "") == moved(plain.body.decode(), "")


def test_a_conclusion_is_set_large_and_the_whole_paragraph_is_in_the_notes(page):
    text = "Aside. <slide>Look. **Small weights are more plausible.** So.</slide>"
    slide = parse(deck(page(text)))("section")[1]
    assert [p["class"] for p in slide.select(".matter p")] == [["quiet"], ["point"], ["quiet"]]
    assert slide.aside.get_text().startswith("Aside. Look.")


def test_a_summary_in_a_table_is_shown_and_each_piece_has_its_header(slides):
    rows = "".join(f"| row{i} | {FILLER} |\n" for i in range(4))
    pieces = slides(f"| Name | Use |\n|--|--|\n{rows}", heading="## Summary")
    assert len(pieces) > 1 and all(piece.startswith("Name Use") for piece in pieces)
    assert [word for word in " ".join(pieces).split() if "row" in word] == [
        f"row{i}" for i in range(4)
    ]


def test_sharing_out_keeps_every_item_in_order():
    for seed in range(50):
        rng = random.Random(seed)
        items = [Markup(f"{i} " * rng.randint(1, 90)) for i in range(rng.randint(0, 9))]
        runs = shared_out(items, 65)
        assert all(runs) and [item for run in runs for item in run] == items


def test_a_long_table_of_short_rows_is_split(slides):
    assert len(slides("| a | b |\n|--|--|\n" + "| 1 | 2 |\n" * 11)) == 2


def test_a_summary_keeps_a_marked_caveat(slides):
    shown = slides("- One.\n- At λ = 3.", "<slide>But.</slide>", heading="## Summary")
    assert shown == ["One. At λ = 3.", "But."]


def test_a_value_is_tied_to_its_name_on_a_slide(page):
    (slide,) = parse(deck(page("<slide>At λ = 1, set `lam = 1`.</slide>"))).select(".story-sheet p")
    assert slide.get_text() == "At λ\xa0=\xa01, set lam = 1."
