"""A six-week unit through the real command and the real judge, against totals worked out first."""

import os
import re
import shutil

import nbformat
from classroom import SANDBOX, course, read_rows, resaved, save, zipped

from coursekit.exercises import catalogue
from coursekit.material import ROOT

EXERCISES = {exercise.id: exercise for some in catalogue().values() for exercise in some}
IDS = {"ana": "11", "bo": "12", "cy": "13"}
WEEKS = {
    1: ["01-shared-drift", "01-worse-fit"],  # 1 + 3 points
    2: ["02-shrunk-mean", "02-buy-more-data"],  # 2 + 3
    3: ["03-copied-column"],  # 1
    4: ["04-two-units", "04-gene-list"],  # 1 + 3
    5: ["05-copies", "07-paired-rule"],  # 2 + 2
    6: ["08-needless-control", "08-loyalty-card"],  # 2 + 4
}
# The gradebook has 20 points for each week.
EXPECTED = {
    1: {"ana": (4, 20), "bo": (1.5, 7.5), "cy": (2, 10)},  # cy: 1 + 2, less 1 for lateness
    2: {"ana": (4, 16), "bo": (3, 12)},  # bo: the markers settle on 1
    3: {"ana": (1, 20), "bo": (0, 0), "cy": (1, 20)},  # ana by the mended check, cy late
    4: {"ana": (4, 20), "bo": (3, 15)},  # ana: regraded from 1 to 3. bo: resubmitted
    5: {"ana": (4, 20), "bo": (2, 10)},  # bo did one lesson of the two
    6: {"ana": (5, 16.67), "cy": (3.5, 11.67)},  # ana: 1 for a refused answer. cy: a PDF
}


class Unit:
    def __init__(self, folder):
        self.folder, self.clone, self.uploads = folder, folder / "clone", 500
        for part in ["coursekit", "lessonlib", "notebooks", "solutions/src"]:
            later_lessons = shutil.ignore_patterns("09_*", "1[0-9]_*")  # each run would read them
            shutil.copytree(ROOT / part, self.clone / part, ignore=later_lessons)
        for name in ["pins.txt", "environment.yml"]:
            shutil.copy(ROOT / name, self.clone)
        columns = ["Student", "ID", "Section", *(f"Week {week} (7{week})" for week in WEEKS)]
        rows = [[name, id_, "A", *[""] * 6] for name, id_ in IDS.items()]
        save(
            folder / "export.csv", resaved([columns, ["Points Possible", "", "", *[20] * 6], *rows])
        )

    def run(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(self.clone)}
        return course(*arguments, cwd=self.folder, env=environment)

    def assign(self, week):
        lessons = [id_[:2] for id_ in WEEKS[week]]
        self.run("assign", *lessons, "--only", ",".join(WEEKS[week]), "--out", f"week{week}")

    def work(self, week, student, right=True, written=None, late=False, lesson=""):
        sheet = min(self.folder.glob(f"week{week}/{lesson}*_exercises.ipynb"))
        notebook = nbformat.read(sheet, 4)
        for cell in notebook.cells:
            if (exercise := EXERCISES.get(cell.id)) and exercise.is_written:
                cell.source = written or cell.source
            elif exercise:
                answer = exercise.answer if right else exercise.tagged("mistake")[0]
                cell.source = re.sub(r" *### .* SOLUTION\n?", "", answer.source)
        self.uploads += 1
        return {f"{student}{'_LATE' * late}_{IDS[student]}_{self.uploads}_{sheet.name}": notebook}

    def grade(self, week, files=None):
        arguments = ["grade", "--out", f"marks{week}", *SANDBOX]
        arguments += ["--jobs", "1"] * (week > 1)  # each job's sandbox takes seconds to start
        if files:
            arguments.append(save(self.folder / "submissions.zip", zipped(files)))
        if not (self.folder / f"marks{week}").exists():
            arguments += ["--handout", f"week{week}.zip", "--gradebook", "export.csv"]
            arguments += ["--column", f"Week {week}"]
        return self.run(*arguments)

    def fill(self, week, marker, marks):
        """A marker's own copy of the first sheet."""
        rows = read_rows(self.folder / f"marks{week}/by-hand/to-mark-1.csv")
        table = [(row | {"points": marks.get(row["student"], "")}).values() for row in rows]
        save(self.folder / f"marks{week}/by-hand/{marker}.csv", resaved([rows[0], *table], ";"))

    def write(self, week, *rows):
        table = [["student", "exercise", "points", "comment"], *rows]
        save(self.folder / f"marks{week}/by-hand/lecturer.csv", resaved(table))

    def edit(self, lesson, pattern, replacement):
        (file,) = self.clone.glob(f"solutions/src/{lesson}_*.py")
        text, found = re.subn(pattern, replacement, file.read_text("utf-8"))
        assert found == 1
        file.write_text(text, "utf-8")

    def marks(self, week):
        totals = read_rows(self.folder / f"marks{week}/totals.csv")
        sent = read_rows(self.folder / f"marks{week}/canvas-upload.csv")[1:]
        uploaded = {row["Student"]: float(row[f"Week {week} (7{week})"]) for row in sent}
        final = {row["student"]: float(row["total"]) for row in totals if row["total"]}
        assert final.keys() == uploaded.keys()
        return {student: (final[student], uploaded[student]) for student in final}


def test_six_weeks(tmp_path):
    unit = Unit(tmp_path)
    work = unit.work

    # Week 1: two markers share the sheet, and one student is late.
    unit.assign(1)
    said = unit.grade(1, work(1, "ana", written="A.") | work(1, "bo", False, "B."))
    assert "0 of 2 totals are final" in said
    unit.fill(1, "first", {"ana": 3})
    unit.fill(1, "second", {"bo": "1,5"})
    unit.write(1, ["cy", "01-worse-fit", 2], ["cy", "adjust late", -1, "One day."])
    unit.grade(1, work(1, "cy", written="C.", late=True))

    # Week 2: the markers disagree, and settle it.
    unit.assign(2)
    unit.grade(2, work(2, "ana", written="A.") | work(2, "bo", written="B."))
    unit.fill(2, "first", {"ana": 2, "bo": 1})
    unit.fill(2, "second", {"bo": 3})
    assert "1 in first.csv and 3 in second.csv" in unit.grade(2) and "bo" not in unit.marks(2)
    unit.fill(2, "second", {"bo": 1})
    unit.grade(2)

    # Week 3: a check refuses the right answer, and is mended after the first upload.
    unit.assign(3)
    fault = '    raise checking.Wrong("No.")\n'
    unit.edit("03", r"(def _\(share_kept\b.*\n)", r"\1" + fault)
    unit.grade(3, work(3, "ana") | work(3, "bo", False))
    assert unit.marks(3)["ana"] == (0, 0)
    unit.edit("03", re.escape(fault), "")
    said = unit.grade(3, work(3, "cy", late=True))
    assert "ana, 03-copied-column: was wrong, is now passed" in said

    # Week 4: a release changes an exercise that is out. Then a regrade and a resubmission.
    unit.assign(4)
    unit.grade(4, work(4, "ana", written="A.") | work(4, "bo", False, "B."))
    unit.edit("04", r'(exercise="04-two-units" points=)1', r"\g<1>5")
    unit.fill(4, "first", {"ana": 1, "bo": 2})
    assert "Here it stays at 1" in unit.grade(4) and unit.marks(4) == {
        "ana": (2, 10),
        "bo": (2, 10),
    }
    unit.fill(4, "first", {"ana": 3, "bo": 2})
    unit.grade(4, work(4, "bo", written="B."))

    # Week 5: two lessons in one handout.
    unit.assign(5)
    unit.grade(5, work(5, "ana") | work(5, "ana", lesson="07") | work(5, "bo"))

    # Week 6: a check is overruled, and a PDF is marked by hand.
    unit.assign(6)
    unit.grade(6, work(6, "ana", False, "A.") | {"cy_13_900_work.pdf": b"%PDF-1.4"})
    unit.fill(6, "first", {"ana": 4, "cy": 3.5})
    unit.write(6, ["ana", "08-needless-control", 1, "Half right."])
    unit.grade(6)

    assert {week: unit.marks(week) for week in WEEKS} == EXPECTED
