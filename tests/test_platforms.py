"""Whose work a file is, and what goes back. The rules are those of Canvas's and Moodle's source."""

import json
import random
import zipfile

import pytest
from classroom import resaved, save, zipped
from desk import PDF, WEEK, canvas_export, moodle_worksheet, work
from nbformat.v4 import new_markdown_cell, new_notebook

from coursekit.grading import roster, submissions
from coursekit.grading.hand_back import read_roster
from coursekit.grading.notes import Topic
from coursekit.grading.owners import Owners
from coursekit.grading.record import Upload
from coursekit.grading.sheets import plain, read_sheet, sheet_bytes
from coursekit.material import CourseError

CANVAS = canvas_export({"11": "Núñez, Ana", "12": "Two, Student"}, "12.00")
MOODLE = moodle_worksheet({"11": ("Ana Núñez", ""), "12": ("Student Two", "")})
GERMAN = [
    ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert"],
    ["Teilnehmer/in11", "Ana Núñez", "Abgegeben", "", "12,00", "-"],
    ["Teilnehmer/in12", "Student Two", "Abgegeben", "7,50", "12,00", "-"],
]


@pytest.mark.parametrize(
    "names, students",
    [
        (["A B_7_assignsubmission_file_/h.ipynb"], ["A B"]),
        (["w/A_B_7_assignsubmission_file_h_1_2_x.ipynb"], ["A_B"]),
        (
            ["A_7_assignsubmission_file/h.ipynb", "A_8_assignsubmission_file/h.ipynb"],
            ["A (7)", "A (8)"],
        ),
        (["ab_LATE_7_55_03_ridge-1.ipynb", "cd_8_text.html"], ["ab", "cd"]),
        (["LATE_anon_x7Qp_55_h.ipynb"], ["anon_x7Qp"]),
        (["team_1_101_9001_h.ipynb", "team_2_102_9002_h.ipynb"], ["team_1", "team_2"]),
        (["a_a101_question_555_9001_h.ipynb", "b_b102_question_555_9002_h.ipynb"], ["a_a", "b_b"]),
        (
            ["one/a_1_5_h.ipynb", "one/b_2_6_h.ipynb", "two/c_3_7_h.ipynb", "two/d_4_8_h.ipynb"],
            [*"abcd"],
        ),
        (["hw_3_2001_a.ipynb", "hw_3_2002_b.ipynb"], ["hw_3_2001_a", "hw_3_2002_b"]),
        (["A/hw.ipynb", "B/hw_11_2027_x.ipynb"], ["A", "B"]),
        (["class/a/h.ipynb", "class/b/x/h.ipynb"], ["a", "b"]),
        (["class/a.ipynb", "class/b.ipynb"], ["a", "b"]),
    ],
)
def test_whose_file_it_is(desk, names, students):
    assert list(desk.grade(dict.fromkeys(names, PDF), packed=True)) == students


def test_two_zipped_downloads_in_one_folder(desk):
    first = zipped({"a_1_5_h.ipynb": work(), "b_2_6_h.ipynb": work("no")})
    second = zipped({"b_2_7_h-1.ipynb": work(), "c_3_8_h.ipynb": work("no")})
    assert desk.grade({"one.zip": first, "two.zip": second}) == {"a": 3, "b": 3, "c": 1}


@pytest.mark.parametrize("name", ["B/hw_11_2027_x.ipynb", "someoneelse_11_501_hw.ipynb"])
def test_an_id_is_believed_only_with_its_name(desk, name):
    desk.grade({name: work(), "twostudent_12_502_hw.ipynb": work("no")}, gradebook=CANVAS)
    assert desk.uploaded() == {"12": "2"} and desk.said(Topic.WHOSE)
    desk.write("who", ["u11", "owner", "", "", name])
    desk.grade()
    assert desk.uploaded() == {"11": "6", "12": "2"} and not desk.said(Topic.WHOSE)


def test_a_moodle_group_is_its_members(desk):
    people = {"11": ("A", "Red"), "12": ("B", "Blue"), "13": ("C", "Red"), "14": ("D", "Green")}
    files = {"Red_12_assignsubmission_file/h.ipynb": work()}
    files["Blue_13_assignsubmission_file/h.ipynb"] = work("no")
    desk.grade(files, gradebook=moodle_worksheet(people), packed=True)
    assert desk.uploaded() == {"11": "3", "12": "1", "13": "3"} and "D" in desk.said(Topic.MISSING)
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        # importziplib.php: five pieces, with the participant second and the plugin next.
        pages = {tuple(n.split("_", 4)[1:4]): archive.read(n) for n in archive.namelist()}
    whose = {key: b"Feedback for Red" in page for key, page in pages.items()}
    assert whose == {(id_, "assignsubmission", "file"): id_ != "12" for id_ in ("11", "12", "13")}


def test_moodle_feedback_needs_the_worksheet_since_an_id_may_be_a_groups(desk):
    desk.grade({"Red_12_assignsubmission_file/h.ipynb": work()})
    assert not (desk.out / "feedback.zip").exists()


def test_canvas_takes_the_feedback_back(desk):
    files = {"ana_11_99_hw.ipynb": work("no"), "ana_LATE_11_501_hw-1.ipynb": work(w="<b>$x$")}
    files |= {"team_1_102_502_hw.zip": zipped({"a.ipynb": work()}), "cy_13_503_hw.pdf": PDF}
    desk.grade(files, packed=True)
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        # infer_comment_context_from_filename: the first two numbers are the user and the upload.
        names = {(*[p for p in n.split("_") if p.isdigit()][:2],): n for n in archive.namelist()}
        assert set(names) == {("11", "501"), ("102", "502")}
        (cell,) = json.loads(archive.read(names["11", "501"]))["cells"]
        assert "pending" in (text := "".join(cell["source"])) and "&lt;b&gt;$x$" in text
        assert zipfile.ZipFile(archive.open(names["102", "502"])).namelist() == ["feedback.html"]
    assert "cy" in desk.said(Topic.UPLOAD)


def test_the_canvas_upload_has_one_assignment_and_no_empty_mark(desk):
    desk.grade({"nunezana_11_501_hw.ipynb": work()}, gradebook=CANVAS)
    assert [[*row.items()] for row in desk.rows("canvas-upload.csv")][1:] == [
        [*zip([*CANVAS[0][:4], "Week 2 (77)"], ["Núñez, Ana", "11", "u11", "A", "6"])]
    ]
    desk.write("mine", ["nunezana", "hold", ""])
    desk.grade()
    assert not (desk.out / "canvas-upload.csv").exists()


def test_a_regrade_replaces_our_mark_and_nobody_elses(desk):
    desk.grade({"u11/hw.ipynb": work(), "u12/hw.ipynb": work()}, gradebook=CANVAS)
    desk.write("regrade", ["u11", "adjust", 1])
    again = [[*row[:5], mark, ""] for row, mark in zip(CANVAS[2:], ["6.00", "11"])]
    desk.grade(gradebook=CANVAS[:2] + again)
    assert desk.uploaded() == {"11": "8"} and "keeps 11" in desk.said(Topic.UPLOAD)


def test_no_upload_is_scaled_by_a_guessed_maximum(desk):
    part = work()
    part.cells = part.cells[:3]
    desk.grade({"nunezana_11_501_hw.ipynb": part}, ids=None, gradebook=CANVAS)
    assert not desk.uploaded() and "Give --handout" in desk.said(Topic.UPLOAD)


def test_moodles_own_cells_go_back_unchanged(desk):
    comments = ["- see me", "é" * 140_000]
    rows = [MOODLE[0], *([*row[:-1], comment] for row, comment in zip(MOODLE[1:], comments))]
    files = {"ana_núñez/h.ipynb": work(), "Two Student/h.ipynb": work()}
    desk.grade(files, gradebook=resaved([row[::-1] for row in rows], ";", "cp1252"))
    assert [row["Feedback comments"] for row in desk.rows("moodle-upload.csv")] == comments
    assert desk.uploaded() == {"11": "3", "12": "3"}


@pytest.mark.parametrize("table, column", [(CANVAS, "Week 2"), (GERMAN, None)])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_gradebooks_as_spreadsheets_save_them(table, column, delimiter, encoding):
    untidy = [["Week 2"], [], *([*row, ""] for row in table), ["", ""]]
    read = read_roster(resaved(untidy, delimiter, encoding), "", column)
    assert read == read_roster(resaved(table), "", column)
    assert read.maximum == 12 and [person.id for person in read.named("ana_núñez")] == ["11"]


@pytest.mark.parametrize(
    "content, column, cause",
    [
        (resaved(CANVAS), None, "--column"),
        (resaved([*CANVAS, ["Five", "1.2E+07"]]), "Week 2", "reformatted"),
        (resaved([*CANVAS, CANVAS[2]]), "Week 2", "two rows"),
        (resaved(CANVAS).replace(b"12.00", b"1.2E+01"), "Week 2", "Points Possible"),
        (b"a,b\n1,2\n", None, "does not look like"),
    ],
    ids=range(5),
)
def test_an_ambiguous_gradebook_says_why(content, column, cause):
    with pytest.raises(CourseError, match=cause):
        read_roster(content, "export.csv", column)


def test_matching_names_is_linear(monkeypatch):
    calls, words, size = [], roster.words, 1000
    monkeypatch.setattr(roster, "words", lambda name: calls.append(name) or words(name))
    export = resaved(canvas_export({str(i): f"Name{i}, A" for i in range(1, size + 1)}))
    uploads = [Upload(f"{i}/h", f"{i}/h", "", 1, f"A Name{i}", True) for i in range(1, size + 1)]
    owners = Owners(uploads, read_roster(export, "", "Week 2")).all
    assert sum(len(owner.people) for owner in owners) == size and len(calls) < 5 * size


def test_a_zip_of_the_handouts_folder_is_marked_without_noise(desk):
    folder = {"91_one_exercises.ipynb": work(), "README.md": b"", "lessonlib/a.py": b""}
    folder["91_one.ipynb"] = new_notebook(cells=[new_markdown_cell("# 91 · One")])
    folder |= {"env/pyvenv.cfg": b"", "env/lib/a.ipynb": b"", "venv/a": b"", ".DS_Store": b""}
    inner = zipped({f"week/{name}": content for name, content in folder.items()})
    # A Mac writes UTF-8 names without the flag that says so.
    download = zipped({"Jos??.zip": inner}).replace(b"Jos??", "José".encode())
    assert desk.grade(submissions=save(desk.folder / "class.zip", download)) == {"José": 3}
    assert not desk.said() and len(desk.rows("grades.csv")) == 1


def test_sizes_past_the_limits_are_refused(tmp_path, monkeypatch):
    big = b" " * 2 * 10**6
    archive = save(tmp_path / "class.zip", zipped({"a.ipynb": big, "b.zip": zipped({"c": big})}))
    monkeypatch.setattr(submissions, "MAX_FILE_MB", 1)
    assert ["limit of 1 MB" in found.refusal for found in submissions.find(archive)] == [True] * 2
    monkeypatch.setattr(submissions, "MAX_CLASS_MB", 1)
    with pytest.raises(CourseError, match="unpacks to more"):
        list(submissions.find(archive))


def test_a_file_name_stays_text(desk):
    files = {"=1+1,<b>é_99_505_hw.ipynb": work(), "../../outside_98_506_hw.ipynb": work()}
    desk.grade(files, packed=True)
    assert "'=1+1,<b>é" in [row["student"] for row in desk.rows("grades.csv")]
    assert "<b>" not in "".join(page.read_text("utf-8") for page in desk.out.rglob("*.html"))
    assert not list(desk.folder.parent.glob("outside*"))


def test_any_text_survives_a_sheet_and_is_never_a_formula():
    rng = random.Random(0)
    cells = ["".join(rng.choices('=+-@,;"\n aé<', k=6)).strip() + "x" for _ in range(500)]
    content = sheet_bytes([["a", "b"], *([cell, cell] for cell in cells)])
    rows = read_sheet(content, "", lambda rows: rows[0] == ["a", "b"], "")[1:]
    assert [plain(row[0]) for row in rows] == cells
    assert not [row for row in rows if row[0][0] in "=+-@"]


@pytest.mark.parametrize(
    "files, total",
    [
        ({"ana/one.ipynb": work(), "ana/two.ipynb": work(lesson="92")}, 7),
        ({"ana/1/hw.ipynb": work(), "ana/2/hw.ipynb": work(lesson="92")}, 7),
        ({"one.ipynb": work(), "two.ipynb": work(lesson="92")}, 7),
        ({"1.ipynb": work("no"), "1b.ipynb": work(), "2.ipynb": work(lesson="92")}, 7),
        ({"ana/hw.ipynb": work(), "ana/answers.pdf": PDF}, None),
    ],
)
def test_one_students_files_get_no_marks_as_a_class(desk, files, total):
    totals = desk.grade(files, ids=[*WEEK, "92-a"])
    assert {*totals.values()} == {None} and "same student" in desk.said(Topic.WHOSE)
    desk.write("who", *(["ana", "owner", "", "", file] for file in files))
    assert desk.grade() == {"ana": total} and not desk.said(Topic.WHOSE)


def test_loose_files_with_a_lesson_twice_are_a_class(desk):
    files = {"class/a.ipynb": work(), "class/b.ipynb": work("no"), "class/c.pdf": PDF}
    assert desk.grade(files) == {"a": 3, "b": 1, "c": None} and not desk.said(Topic.WHOSE)


def test_a_canvas_group_is_the_members_that_an_owner_row_lists(desk):
    # content_zipper.rb: the group's name, and the id of one member.
    files = {"red_11_501_hw.ipynb": work(), "blue_13_502_hw.ipynb": work("no")}
    desk.grade(files, gradebook=canvas_export({"11": "A, Ana", "12": "B, Bo", "13": "C, Cy"}))
    assert not desk.uploaded()
    names = ["Ana A + u12", "Cy C"]
    desk.write("groups", *([name, "owner", "", "", file] for name, file in zip(names, files)))
    desk.grade()
    assert desk.uploaded() == {"11": "3", "12": "3", "13": "1"}
    assert not desk.said(Topic.MISSING) and not desk.said(Topic.WHOSE)
    assert {*zipfile.ZipFile(desk.out / "feedback.zip").namelist()} == {*files}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["", "\r\n"])
def test_an_empty_sheet_is_called_empty_and_nothing_else_is_said(text, encoding, caplog):
    with pytest.raises(CourseError, match="export.csv is empty"):
        read_roster(text.encode(encoding), "export.csv", None)
    assert not caplog.records
