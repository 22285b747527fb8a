"""What goes back to the platform: the final marks, and a zip of feedback."""

from collections import defaultdict

from coursekit.archive import Files, zipped
from coursekit.grading import canvas, moodle
from coursekit.grading.assignment import Assignment
from coursekit.grading.notes import Note, Topic, listing
from coursekit.grading.pages import feedback_notebook, feedback_page
from coursekit.grading.roster import Platform, Roster
from coursekit.grading.sheets import (
    Rows,
    as_cell,
    csv_bytes,
    number,
    plain,
    read_sheet,
    sheet_bytes,
)
from coursekit.grading.totals import Result


def read_roster(content: bytes, name: str, column: str | None) -> Roster:
    def is_roster(rows: Rows) -> bool:
        return canvas.is_export(rows) or moodle.is_worksheet(rows)

    kind = "a Canvas gradebook export or a Moodle grading worksheet"
    rows = read_sheet(content, name, is_roster, kind)
    read = canvas.read_export if canvas.is_export(rows) else moodle.read_worksheet
    return read(rows, name, column)


def marks_file(
    results: list[Result], roster: Roster, assignment: Assignment, sent: dict[str, list[float]]
) -> tuple[Files, list[Note]]:
    """Only rows with a final mark, since Canvas takes an empty cell as an order to clear one.

    `sent` has the marks of earlier uploads, which alone may be replaced, and gains these.
    """
    matched, notes = _matched(results, roster)
    if not assignment.has_handout and not _scope_is_plain(results):
        said = "None, as the files do not show what was assigned. Give --handout."
        return {}, [*notes, Note(Topic.UPLOAD, said)]
    own_rows = {person.row for person in roster.people.values()}
    head = [row for i, row in enumerate(roster.rows) if i not in own_rows]
    rows = []
    for id_, result in matched.items():
        if result.total is None:
            continue
        mark = round(result.total * (roster.maximum or result.out_of) / result.out_of, 2)
        row = [*roster.rows[roster.people[id_].row]]
        present = plain(row[roster.column])
        if present in ("", "-") or number(present) in (mark, *sent.get(id_, ())):
            sent[id_] = sorted({mark, *sent.get(id_, ())})
            row[roster.column] = as_cell(mark)
            rows.append(row)
        else:
            said = f"{roster.people[id_].name} keeps {present} in the gradebook. Ours is {mark:g}."
            notes.append(Note(Topic.UPLOAD, said))
    name = f"{roster.platform}-upload.csv"
    # Moodle stores its comments as they come back, so they may not gain an apostrophe.
    write = csv_bytes if roster.platform is Platform.MOODLE else sheet_bytes
    notes.append(_summary(name, len(rows), results, roster))
    return {name: write(head + rows)} if rows else {}, notes


def feedback_zip(results: list[Result], roster: Roster | None) -> tuple[Files, list[Note]]:
    """Each student's feedback, under the name by which their platform knows whose it is."""
    if roster and roster.platform is Platform.MOODLE:
        pages = {
            moodle.feedback_name(roster.people[id_]): feedback_page(result)
            for id_, result in _matched(results, roster)[0].items()
        }
        return {"feedback.zip": zipped(pages)} if pages else {}, []
    names = {r.name: canvas.reply_name(r.student.owner.own_claims) for r in results}
    files = {name: _like_upload(name, r) for r in results if (name := names[r.name])}
    if not files:
        return {}, []
    left_out = [student for student, name in names.items() if not name]
    lead = "Not in feedback.zip, so send their pages yourself: "
    return {"feedback.zip": zipped(files)}, listing(Topic.UPLOAD, left_out, lead)


def _like_upload(name: str, result: Result) -> str | bytes:
    """Canvas shows a returned file under the student's own name for it, so the type must fit."""
    if name.lower().endswith(".zip"):
        return zipped({"feedback.html": feedback_page(result)})
    return feedback_notebook(result)


def _matched(results: list[Result], roster: Roster) -> tuple[dict[str, Result], list[Note]]:
    """The result of each person in the roster who has exactly one."""
    claims = defaultdict(list)
    for result in results:
        for person in result.student.owner.people:
            claims[person.id].append(result)
    notes = [
        Note(Topic.WHOSE, f"{r.name} fits no single row of the gradebook. Add an owner row.")
        for r in results
        if not r.student.owner.people and not r.student.owner.resembles and r.student.standing
    ]
    for id_, several in claims.items():
        if len(several) > 1:
            names = " and ".join(result.name for result in several)
            said = f"{roster.people[id_].name} has work as {names}. Add an owner row."
            notes.append(Note(Topic.WHOSE, said))
    absent = [person.name for id_, person in roster.people.items() if id_ not in claims]
    matched = {id_: claims[id_][0] for id_ in roster.people if len(claims.get(id_, ())) == 1}
    return matched, notes + listing(Topic.MISSING, absent)


def _summary(name: str, count: int, results: list[Result], roster: Roster) -> Note:
    if not count:
        return Note(Topic.UPLOAD, "There is no mark to upload.")
    maxima = sorted({result.out_of for result in results})
    out_of = " or ".join(map(str, maxima))
    scale = f"out of {out_of}"
    if roster.maximum and maxima != [roster.maximum]:
        scale = f"scaled from {out_of} to the gradebook's {roster.maximum:g}"
    return Note(Topic.UPLOAD, f"{name} has {count} of {len(roster.people)} marks, {scale}.")


def _scope_is_plain(results: list[Result]) -> bool:
    """Whether everyone did the same whole lessons, so that the maximum is not a guess."""
    works = [a.work for result in results for a in result.attempts if not a.work.fault]
    shown = {id_ for work in works for id_ in work.shown}
    is_whole = all(exercise.id in shown for work in works for exercise in work.exercises)
    return is_whole and not any(result.missing and result.attempts for result in results)
