"""A written answer is found wherever it was typed, and is shown without running anything."""

import random

import pytest
from bs4 import BeautifulSoup
from desk import exercise, work
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from coursekit.grading import markup
from coursekit.grading.answers import Answer, find_answers

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
PNG += "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
PROMPT, ANSWER, FOOTER = -3, -2, -1


def answer_in(notebook):
    return find_answers(notebook, [exercise(id_) for id_ in ("91-a", "91-b", "91-w")], set())[
        "91-w"
    ]


@pytest.mark.parametrize("at", [PROMPT, ANSWER, FOOTER])
def test_typed_into_a_cell_that_was_there(at):
    made = work()
    made.cells[at].source += "\n\nMine."
    assert answer_in(made) == Answer("Mine.")


@pytest.mark.parametrize("make", [new_markdown_cell, new_raw_cell, new_code_cell])
@pytest.mark.parametrize("at", [ANSWER, FOOTER, 99])
def test_typed_into_a_new_cell(make, at):
    made = work()
    made.cells.insert(at, make("It is mine."))
    assert "It is mine." in markup.rendered(answer_in(made))


def test_scratch_cells_at_the_end_are_no_answer_but_a_comment_is():
    made = work()
    made.cells += map(new_code_cell, ["print(1 + 1)", "x = 1", "'Try this.'\nprint(x)"])
    assert not answer_in(made)
    made.cells.append(new_code_cell("# It is mine."))
    assert answer_in(made) == Answer(code="# It is mine.")


def test_pasted_pictures_are_shown():
    made = work(w=f"![one](attachment:image.png) ![two](data:image/png;base64,{PNG})")
    made.cells[ANSWER].attachments = {"image.png": {"image/png": PNG}}
    page = BeautifulSoup(markup.rendered(answer_in(made)), "html.parser")
    assert [image["src"] for image in page("img")] == [f"data:image/png;base64,{PNG}"] * 2


def test_markdown_and_maths_are_set():
    text = "**Bold** $a_1 < b_1$\n\n$$\\frac{1}{\\lambda}$$\n\n|a|b|\n|-|-|\n|1|2|\n\n$\\frac{$"
    page = BeautifulSoup(markup.rendered(text), "html.parser")
    assert page.strong.text == "Bold" and page.math.text == "a1<b1" and page.mfrac.text == "1λ"
    assert page.td.text == "1" and page.code.text == "\\frac{"


def test_prices_are_not_maths_and_argmin_is():
    page = BeautifulSoup(markup.rendered("$5 or $6"), "html.parser")
    assert page.text.strip() == "$5 or $6" and "\\" not in markup.rendered(r"$\arg\min_w$")


def test_no_text_becomes_a_tag_or_an_address():
    pieces = ["<script>", "<img src=x onerror=a>", "![a](//a.invalid/b)", "[a](javascript:a)", "$"]
    pieces += ["$", "$$", "\\text{<b>&lt;b&gt;", "}", "\\href{a}{b}", '\\hspace{"a=}', "\n\n", "`"]
    pieces += ["\\style{a}{b}", "\\def\\a{\\a\\a}\\a", "\\begin{align}", "\\end{align}", "<a:b>"]
    rng = random.Random(0)
    for _ in range(400):
        page = BeautifulSoup(markup.rendered("".join(rng.choices(pieces, k=7))), "html.parser")
        for tag in page.find_all():
            assert tag.name in {*markup.TAGS, "p", "em", "code", "pre"}
            assert {*tag.attrs} <= {*markup.ATTRIBUTES, "class"}


def test_the_code_is_one_link_from_the_answer(desk):
    made = work(w="See my plot.")
    plot = new_output("display_data", {"image/png": PNG, "text/html": "<script></script>"})
    made.cells.insert(0, new_code_cell("plot(a < b)", outputs=[plot]))
    desk.grade({"ana/hw.ipynb": made})
    report = BeautifulSoup((desk.out / "report.html").read_bytes(), "html.parser")
    assert "See my plot." in report.section.text
    code = BeautifulSoup((desk.out / report.section.a["href"]).read_bytes(), "html.parser")
    assert code.pre.text == "plot(a < b)" and code.img and not code.script


def test_code_typed_into_a_check_cell_is_shown_as_the_answer(desk):
    made = work(a=None)
    made.cells[2].source += '\nanswer_91a = "absent"'
    desk.grade({"ana/hw.ipynb": made})
    (row,) = desk.rows("by-hand/to-mark-1.csv")
    assert row["answer"].endswith('answer_91a = "absent"')
    (page,) = desk.out.glob("code/*.html")
    code = BeautifulSoup(page.read_bytes(), "html.parser").text
    assert 'answer_91a = "absent"' in code and "lessonlib.checks" not in code
