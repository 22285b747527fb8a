"""One run of `course grade`: take in what is new, judge it, and write every output afresh."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coursekit.archive import Files
from coursekit.grading import hand_back, outputs, pages, sandbox, tables
from coursekit.grading.assignment import Assignment, adopt_handout, assignment_of, note_release
from coursekit.grading.attention import needing_attention
from coursekit.grading.decisions import read_decisions
from coursekit.grading.intake import take_in
from coursekit.grading.launcher import Launcher
from coursekit.grading.marking import Work, judge_works, only_of, read_works
from coursekit.grading.notes import Note, Topic
from coursekit.grading.owners import Owners
from coursekit.grading.record import Folder, Record, next_sheet
from coursekit.grading.roster import Roster
from coursekit.grading.sheets import sheet_bytes, sheet_content
from coursekit.grading.students import gather
from coursekit.grading.submissions import find
from coursekit.grading.totals import Result, total_up
from coursekit.grading.upgrade import open_record
from coursekit.material import CourseError, write_whole


@dataclass(frozen=True)
class Request:
    """The command's options. Those left as None stay as the folder remembers them."""

    out: Path
    submissions: Path | None = None
    handout: Path | None = None
    private: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    written: bool | None = None
    seed: int | None = None
    timeout: int | None = None
    jobs: int | None = None
    no_sandbox: bool = False


@dataclass(frozen=True)
class Summary:
    results: list[Result]
    notes: list[Note]
    seed: int


@dataclass(frozen=True)
class _Inputs:
    folder: Folder
    record: Record
    assignment: Assignment
    roster: Roster | None


def grade(request: Request) -> Summary:
    folder = Folder(request.out)
    if not request.submissions and not folder.record_file.exists():
        raise CourseError(f"Nothing has been marked into {request.out}. Give the submissions.")
    if request.submissions and request.submissions.resolve() == request.out.resolve():
        raise CourseError(f"{request.out} holds the submissions. Give --out a folder of its own.")
    with folder.locked():
        record, upgrade_files = open_record(folder)
        changes_told = 0 if upgrade_files else len(record.changes)
        batch = record.next_batch
        with folder.keeping_nothing_if_refused():
            _remember(request, folder, record)
            roster, assignment = _roster(request, folder, record), assignment_of(folder, record)
            inputs = _Inputs(folder, record, assignment, roster)
            given = _take_in(request, inputs)
            works = read_works(folder, record.uploads, assignment)
            _refuse_another_week([work for work in works if work.upload.file in given], inputs)
        works = works if assignment.has_handout else _narrow_to_what_was_done(works, inputs)
        note_release(assignment, record)
        for file, content in upgrade_files.items():
            write_whole(file, content)
        folder.save(record)

        launch = partial(_launcher, request, record)
        judge_works(works, folder, record, launch, given, request.jobs or -1)
        results, notes = _total_up(works, batch, inputs)
        record.changes += _changed_outcomes(results)
        notes += _publish(results, notes, inputs)
        notes += [Note(Topic.CHANGED, change) for change in record.changes[changes_told:]]
        return Summary(results, notes, record.seed)


def _remember(request: Request, folder: Folder, record: Record) -> None:
    if request.handout:
        adopt_handout(request.handout, folder, record)
    record.private = str(request.private.resolve()) if request.private else record.private
    record.with_written = record.with_written if request.written is None else request.written
    record.seed = request.seed or record.seed
    record.seconds = request.timeout or record.seconds
    record.column = request.column or record.column


def _roster(request: Request, folder: Folder, record: Record) -> Roster | None:
    if request.gradebook:
        record.roster = folder.keep(sheet_content(request.gradebook))
    if not record.roster:
        return None
    name = str(request.gradebook or "the gradebook")
    return hand_back.read_roster(folder.content(record.roster), name, record.column)


def _take_in(request: Request, inputs: _Inputs) -> set[str]:
    """The files given in this run, whether new or known."""
    if not (source := request.submissions):
        return set()
    others = [request.out, request.handout, request.gradebook, request.private]
    found, lessons = find(source, filter(None, others)), inputs.assignment.course
    uploads = take_in(found, inputs.folder, inputs.record, lessons, inputs.roster, source.is_file())
    return {upload.file for upload in uploads}


def _lessons_so_far(inputs: _Inputs) -> set[str]:
    lessons, recorded = inputs.assignment.lessons, inputs.record.points
    return {name for name in lessons if any(e.id in recorded for e in lessons[name])}


def _refuse_another_week(given: list[Work], inputs: _Inputs) -> None:
    ours = (
        {*inputs.assignment.lessons} if inputs.assignment.has_handout else _lessons_so_far(inputs)
    )
    theirs = {work.lesson for work in given if work.lesson or work.is_elsewhere}
    if ours and theirs and ours.isdisjoint(theirs):
        raise CourseError(
            f"{inputs.folder.path} is for {', '.join(sorted(ours))}, and none of these files is. "
            "Each handout needs its own --out."
        )


def _narrow_to_what_was_done(works: list[Work], inputs: _Inputs) -> list[Work]:
    """With no handout, the lessons that count are those on which someone has worked."""
    worked = {work.lesson for work in works if work.lesson and not work.is_untouched}
    lessons = (_lessons_so_far(inputs) | worked) or {work.lesson for work in works}
    assignment = inputs.assignment
    assignment.lessons = {
        name: some for name, some in assignment.lessons.items() if name in lessons
    }
    return only_of(lessons, works)


def _launcher(request: Request, record: Record) -> Launcher:
    if request.no_sandbox:
        return sandbox.unsandboxed()
    hidden = [request.submissions, request.out, record.private]
    return sandbox.sandboxed([Path(path) for path in hidden if path])


def _total_up(works: list[Work], batch: int, inputs: _Inputs) -> tuple[list[Result], list[Note]]:
    folder, record, assignment = inputs.folder, inputs.record, inputs.assignment
    decisions, notes = read_decisions(folder.by_hand, assignment.lessons)
    owners = Owners(record.uploads, inputs.roster)
    students, unreached = gather(owners, works, decisions, record.given_to, batch)
    results = [total_up(student, assignment.lessons) for student in students]
    folder.by_hand.mkdir(exist_ok=True)
    if rows := tables.still_to_mark(results, decisions):
        sheet = next_sheet(folder.by_hand, "to-mark")
        write_whole(sheet, sheet_bytes(rows))
        notes.append(Note(Topic.TO_MARK, f"There are new rows in by-hand/{sheet.name}."))
    return results, needing_attention(results) + unreached + notes


def _changed_outcomes(results: list[Result]) -> list[str]:
    changes = []
    for result in results:
        for work in result.student.works:
            before = work.upload.statuses
            changes += [
                f"{result.name}, {id_}: was {before[id_]}, is now {outcome.status}."
                for id_, outcome in work.outcomes.items()
                if before.get(id_, outcome.status) != outcome.status
            ]
            before |= {id_: outcome.status for id_, outcome in work.outcomes.items()}
    return changes


def _publish(results: list[Result], notes: list[Note], inputs: _Inputs) -> list[Note]:
    """Write the outputs, and return what there is to say about them."""
    folder, record, assignment = inputs.folder, inputs.record, inputs.assignment
    files: Files = {}
    said: list[Note] = []
    if roster := inputs.roster:
        files, said = hand_back.marks_file(results, roster, assignment, record.sent)
    zipped, left_out = hand_back.feedback_zip(results, roster)
    said += left_out + outputs.set_edits_aside(folder, record)
    files["grades.csv"] = sheet_bytes(tables.grades(results, assignment.exercises))
    files["totals.csv"] = sheet_bytes(tables.totals(results))
    files |= zipped | pages.all_pages(results, assignment, notes + said, folder, record)
    outputs.publish(files, folder, record)
    return said
