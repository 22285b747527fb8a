"""What is still to be done about each student's work, and why."""

from collections import Counter
from collections.abc import Iterator

from coursekit.exercises import Exercise
from coursekit.grading.evidence import quotes_model_answer
from coursekit.grading.marking import Work
from coursekit.grading.notes import Note, Topic, listing
from coursekit.grading.totals import Attempt, Result
from coursekit.grading.troubles import Cause, reasons

ELSEWHERE = "What is blank here may be answered in the student's other files."


def needing_attention(results: list[Result]) -> list[Note]:
    notes = [note for result in results for note in (*result.obstacles, *_on_files(result))]
    late = [result.name for result in results if result.is_late and not result.adjustments]
    return [
        *notes,
        *_unmarked(results),
        *listing(Topic.LATE, late),
        *_missing(results),
        *_to_look_at(results),
    ]


def to_mark(result: Result) -> Iterator[tuple[Attempt, Exercise | None]]:
    """Each different answer that waits for a person. None stands for a whole unreadable file."""
    seen = set()
    for attempt in result.awaited:
        work = attempt.work
        if work.fault and len(attempt.open) == len(work.exercises) and not attempt.has_hand_marks:
            yield attempt, None
            continue
        for exercise in attempt.open:
            answer = (exercise.id, work.answers.get(exercise.id, work))
            if answer not in seen and not attempt.marks[exercise.id].dispute:
                seen.add(answer)
                yield attempt, exercise


def why(work: Work, exercise: Exercise | None = None) -> str:
    """What kept the judge from marking an exercise, or else anything in the file."""
    id_ = exercise.id if exercise else ""
    said = reasons(work.troubles, id_)
    said += [f"The notebook is older than {new}." for new in work.predates if id_ in ("", new)]
    if work.upload.findings and not work.is_kept:
        said += work.upload.findings["troubles"]
    return work.fault or " ".join(said)


def unmarked_files(result: Result) -> list[Work]:
    """Files that are in no attempt, apart from the course's own that came along in a zip."""
    used = {attempt.work.upload.file for attempt in result.attempts}
    has_notebook = any(not attempt.work.fault for attempt in result.attempts)
    return [
        work
        for work in result.student.standing
        if work.upload.file not in used and not (work.is_stray and has_notebook)
    ]


def _unmarked(results: list[Result]) -> Iterator[Note]:
    written = Counter(e.id for r in results for _, e in to_mark(r) if e and e.is_written)
    for id_, count in written.items():
        yield Note(Topic.TO_MARK, f"{id_}: {count} answer{'s' * (count > 1)}.")


def _missing(results: list[Result]) -> Iterator[Note]:
    for lesson in sorted({lesson for result in results for lesson in result.missing}):
        names = [result.name for result in results if result.attempts and lesson in result.missing]
        yield from listing(Topic.MISSING, names, f"For {lesson}, which counts 0: ")


def _to_look_at(results: list[Result]) -> Iterator[Note]:
    copied = [f"{r.name} ({', '.join(ids)})" for r in results if (ids := _model_answers(r))]
    yield from listing(Topic.LOOK, copied, "The model answer, word for word: ")
    works = [work for result in results for work in result.student.standing]
    lead = "An earlier release kept no copy of these, so give them again to have them re-marked: "
    yield from listing(
        Topic.LOOK, [w.upload.file for w in works if w.lesson and not w.is_kept], lead
    )


def _on_files(result: Result) -> Iterator[Note]:
    for attempt, exercise in to_mark(result):
        work = attempt.work
        where = ", ".join(filter(None, [result.name, work.upload.file]))
        if exercise is None:
            yield Note(Topic.UNREADABLE, f"{where}: {work.fault}")
        elif not exercise.is_written:
            yield Note(Topic.REVIEW, f"{where}: {why(work, exercise) or ELSEWHERE}")
    for work in unmarked_files(result):
        yield Note(Topic.LOOK, f"{result.name} also sent {work.upload.file}. {work.fault}")


def _model_answers(result: Result) -> list[str]:
    works = [attempt.work for attempt in result.attempts]
    ids = {t.exercise for w in works for t in w.troubles if t.cause is Cause.MODEL_ANSWER}
    for work in works:
        for exercise in work.exercises:
            answer = work.answers.get(exercise.id)
            if exercise.is_written and answer and quotes_model_answer(answer.text, exercise):
                ids.add(exercise.id)
    return sorted(ids)
