"""The site's parts, without a browser: all the course's text, and explorers made to go wrong."""

import json
import random
import re

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.commands.site import site
from coursekit.material import ROOT, CourseError, lesson_names, read_notebook
from coursekit.render import as_notebook
from coursekit.site import states
from coursekit.site.book import chapter
from coursekit.site.maths import mathml
from coursekit.site.prose import blocks, markdown, parse, sentences
from coursekit.site.quick_checks import make_clickable

EXPLORER = """
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import panels
fig, ax = panels(height=1)
ax.set(xlim=(0, 1))
def draw(at, side):
    ax.axvline(abs(at) / 3)
    return f"<{{at}} {{side}}> {{{extra}}}"
explore(fig, draw, "A line.", at=slider("at", {stops}, start=1), side=switch("side", ["l", "r"]))
"""


def lesson(folder, stops="[-1, 1, 2]", extra="0", prose="Hello."):
    cells = [new_markdown_cell(prose), new_code_cell(EXPLORER.format(stops=stops, extra=extra))]
    nbformat.write(as_notebook(cells), file := folder / "50_tiny.ipynb")
    return file


@pytest.mark.parametrize("name", lesson_names())
def test_every_formula_is_set_and_every_quick_check_is_clickable(name):
    for file in ROOT.glob(f"[ns]*/{name}.ipynb"):
        cells = read_notebook(file).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        make_clickable(page := parse(markdown(text)))
        for code in page("code"):
            code.extract()
        assert not re.findall(r".{0,20}\\.{0,20}", page.get_text())
        quick = text.partition("## Quick checks")[2]
        assert len(page.select(".quick-check")) == len(re.findall(r"^\*\*\d\.\*\*", quick, re.M))


@pytest.mark.parametrize(
    "latex, letters",
    [(r"\mathbb E", "𝔼"), (r"\mathbb R", "ℝ"), (r"\texttt{a\_b}", "𝚊_𝚋"), (r"\text{5\%}", "5%")],
)
def test_styled_letters_and_escapes_are_spelled_out(latex, letters):
    assert parse(mathml(latex, display=False)).get_text() == letters


def test_a_formula_that_cannot_be_set_is_named():
    with pytest.raises(CourseError, match=r"unknown command \\lamda"):
        mathml(r"1 + \lamda", display=False)


def lines(latex):
    """The formula at its narrowest."""
    return [" ".join(part.get_text().split()) for part in parse(mathml(latex, True))("math")]


@pytest.mark.parametrize(
    "latex, narrowest",
    [
        ("a + b = c + d", ["a+b=c+d"]),
        (r"w = abcd \;+\; ef - ghijk = -ijklmn", ["w=abcd", "+ef", "−ghijk", "=−ijklmn"]),
        (r"P(a = b | c) + \lVert d - e\rVert^2 - |f + g|", ["P(a=b|c)", "+‖d−e‖2", "−|f+g|"]),
        (r"abcdefgh \cdot -ijklmnop", ["abcdefgh·−ijklmnop"]),
        (r"c = abcdef \text{ if } w \ne 0, \qquad d = 1", ["c=abcdef", "if w≠0,", "d=1"]),
    ],
)
def test_where_a_formula_may_break(latex, narrowest):
    assert lines(latex) == narrowest


def test_breaks_lose_nothing_and_fall_outside_every_bracket():
    pairs = ["()", "[]", "||", (r"\lVert ", r"\rVert^2"), (r"\Big(", r"\Big)^2"), (r"\{", r"\}")]

    def term(chance, depth):
        if not depth:
            return chance.choice(["x", "w_j", "2"])
        opener, closer = chance.choice(pairs)
        inside = (term(chance, chance.randrange(depth)) for _ in range(3))
        return opener + chance.choice("+-=").join(inside) + closer

    for chance in map(random.Random, range(40)):
        terms = [term(chance, 3) for _ in range(4)]
        whole = ["".join(lines(each)) for each in terms]
        assert lines("+".join(terms)) == [whole[0], *(f"+{each}" for each in whole[1:])]


def test_a_value_is_tied_to_its_name_in_prose_and_not_in_code():
    page = chapter("page", markdown("# Title\n\nAt λ = 1, set `lam = 1`."), [])
    assert "At λ\xa0=\xa01, set <code>lam = 1</code>" in page


def test_a_long_call_may_wrap_between_its_names():
    page = chapter("page", markdown("# Title\n\n`torch.optim.SGD(params, lr=0.125)`"), [])
    assert "torch.<wbr/>optim.<wbr/>SGD(<wbr/>params, lr=0.125)" in page


def test_sentences_keep_every_word_and_split_nothing_inside():
    some = ["It is 0.5 & <1.", "**Stop. Go on.**", "Is $a. B$ so?", "Ask [Ann. B](x).", "(a) no."]
    for seed in range(20):
        chosen = random.Random(seed).choices(some, k=4)
        wanted = [blocks(markdown(sentence))[0].decode_contents() for sentence in chosen]
        assert sentences(blocks(markdown(" ".join(chosen)))[0]) == wanted


def test_states_are_in_order_share_pictures_and_follow_the_code_alone(tmp_path):
    assert states.draw_missing(lesson(tmp_path), out := tmp_path / "out") == ""
    (script,) = out.glob("*/states.js")
    numbers, texts = zip(*json.loads(script.read_text().partition("=")[2].rstrip(";")))
    assert texts == tuple(f"<{at} {side}> 0" for at in (-1, 1, 2) for side in "lr")
    assert numbers == (0, 0, 0, 0, 1, 1)
    assert not states.missing(lesson(tmp_path, prose="Reworded."), out)
    assert states.missing(lesson(tmp_path, extra="1"), out)


@pytest.mark.parametrize(
    "change, cause",
    [({"extra": "1 / (at - 2)"}, "ZeroDivisionError"), ({"stops": "range(4000)"}, "8,000 states")],
)
def test_an_explorer_that_cannot_be_drawn_is_named_and_tried_again(tmp_path, change, cause):
    fault = states.draw_missing(file := lesson(tmp_path, **change), tmp_path / "out")
    assert "50_tiny" in fault and cause in fault
    assert states.missing(file, tmp_path / "out")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = CliRunner().invoke(site, ["00", "--out", str(tmp_path)])
    assert result.exit_code == 1 and "holds other files" in result.output
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
