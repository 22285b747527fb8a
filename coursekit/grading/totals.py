"""From the judge's outcomes and people's decisions to each student's total, if it is final."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from coursekit.exercises import Exercise, Lessons
from coursekit.grading.decisions import FOR_A_LESSON, Decision, Kind, lesson_word
from coursekit.grading.marking import Work
from coursekit.grading.notes import Note, Topic
from coursekit.grading.record import Upload
from coursekit.grading.students import Student
from coursekit.outcomes import Status

NO_FILE = Upload(file="", path="", digest="", batch=0, name="")  # for work handed in on paper


@dataclass(frozen=True)
class Mark:
    points: float | None = None
    is_by_hand: bool = False
    comments: tuple[str, ...] = ()
    dispute: str = ""


@dataclass(eq=False)
class Attempt:
    """One file's marks for one lesson."""

    work: Work
    marks: dict[str, Mark]
    checks: Mark  # in place of all the auto-checked marks
    whole: Mark  # in place of all the marks
    counts: bool = False
    is_awaited: bool = False  # unfinished, and able to beat the best finished one

    @property
    def open(self) -> list[Exercise]:
        """The exercises that still need a mark."""
        return [e for e in self.counted_singly if self.marks[e.id].points is None]

    @property
    def points(self) -> float:
        """So far."""
        lump = self.whole.points if self.whole.is_by_hand else self.checks.points
        return (lump or 0) + sum(self.marks[e.id].points or 0 for e in self.counted_singly)

    @property
    def checked_points(self) -> float | None:
        """So far, for the auto-checked exercises alone."""
        if self.checks.is_by_hand:
            return self.checks.points
        marks = [self.marks[exercise.id].points for exercise in self.work.checked]
        so_far = sum(points or 0 for points in marks)
        return so_far if so_far or None not in marks else None

    @property
    def has_hand_marks(self) -> bool:
        return any(mark.is_by_hand for mark in (self.whole, self.checks, *self.marks.values()))

    @property
    def out_of(self) -> int:
        return sum(exercise.points for exercise in self.work.exercises)

    @property
    def counted_singly(self) -> list[Exercise]:
        if self.whole.is_by_hand:
            return []
        return [e for e in self.work.exercises if e.is_written or not self.checks.is_by_hand]


@dataclass
class Result:
    student: Student
    attempts: list[Attempt]
    missing: list[str]  # lessons that count 0
    out_of: int
    adjustments: dict[str, Mark] = field(default_factory=dict)
    obstacles: list[Note] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.student.name

    @property
    def awaited(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.is_awaited]

    @property
    def is_late(self) -> bool:
        return any(self.came_late(attempt) for attempt in self.attempts if attempt.counts)

    @property
    def comments(self) -> list[str]:
        """Those on no exercise in particular. One on a hold or an owner row is for colleagues."""
        rows = self.student.decided(Kind.COMMENT) + self.student.decided(Kind.WITHDRAW)
        return list(dict.fromkeys(row.comment for row in rows if row.comment))

    def came_late(self, attempt: Attempt) -> bool:
        claim = self.student.owner.claims.get(attempt.work.upload.file)
        return bool(claim and claim.is_late)

    def rivals(self, attempt: Attempt) -> int:
        """How many attempts there are at this one's lesson."""
        return sum(other.work.lesson == attempt.work.lesson for other in self.attempts)

    @property
    def total(self) -> float | None:
        if self.obstacles or self.awaited or not (self.attempts or self.adjustments):
            return None
        earned = sum(attempt.points for attempt in self.attempts if attempt.counts)
        adjusted = earned + sum(mark.points or 0 for mark in self.adjustments.values())
        return min(max(adjusted, 0), self.out_of)


def total_up(student: Student, assigned: Lessons) -> Result:
    result = Result(student, [], [], 0)
    for lesson, exercises in assigned.items():
        attempts = [_attempt(work, student) for work in _works(student, lesson, exercises)]
        result.attempts += attempts
        result.missing += [] if attempts else [lesson]
        result.out_of += _choose(attempts).out_of if attempts else sum(e.points for e in exercises)
    reasons = defaultdict(list)
    for decision in student.decided(Kind.ADJUST):
        reasons[decision.exercise].append(decision)
    result.adjustments = {reason: _agreed(rows) for reason, rows in reasons.items()}
    result.obstacles = student.obstacles + _obstacles(result)
    return result


def _works(student: Student, lesson: str, exercises: list[Exercise]) -> list[Work]:
    """The notebooks for a lesson, and whatever else has been marked or sent in place of one."""
    notebooks = [work for work in student.standing if work.lesson == lesson]
    others = [work for work in student.standing if work.fault]
    marked = {d.file for d in student.decisions if d.lesson == lesson and d.points is not None}
    on_paper = Work(NO_FILE, fault="No file was handed in.")
    stand_ins = [work for work in [*others, on_paper] if work.upload.file in marked]
    if not notebooks and not stand_ins:
        stand_ins = sorted(others, key=lambda work: work.is_stray)[:1]
    return notebooks + [replace(work, lesson=lesson, exercises=exercises) for work in stand_ins]


def _attempt(work: Work, student: Student) -> Attempt:
    rows = defaultdict(list)
    for decision in student.decisions:
        if decision.kind in FOR_A_LESSON and _applies(decision, work, student):
            rows[decision.exercise].append(decision)
    has_other_file = any(other.fault and not other.is_stray for other in student.standing)
    marks = {}
    for exercise in work.exercises:
        mark = _agreed(rows[exercise.id])
        marks[exercise.id] = (
            mark
            if mark.is_by_hand
            else replace(mark, points=_earned(work, exercise, has_other_file))
        )
    checks, whole = (_agreed(rows[lesson_word(k, work.lesson)]) for k in (Kind.CHECKS, Kind.LESSON))
    return Attempt(work, marks, checks, whole)


def _applies(decision: Decision, work: Work, student: Student) -> bool:
    """A mark holds for the file that it was given to, and for the same answer in another file."""
    if decision.file == work.upload.file:
        return True
    id_ = decision.exercise
    # The same code may fare differently, as when the import that it lacked has been added.
    answer = work.answers.get(id_), work.status(id_)
    return any(
        (work.upload.digest and other.upload.digest == work.upload.digest)
        or (id_ in work.answers and (other.answers.get(id_), other.status(id_)) == answer)
        for other in student.works
        if other.upload.file == decision.file
    )


def _earned(work: Work, exercise: Exercise, has_other_file: bool) -> float | None:
    """What needs no person. A zero needs evidence: a check's refusal, or a blank answer."""
    status = work.status(exercise.id)
    if status is Status.PASSED:
        return exercise.points
    if exercise.id in work.predates:
        return None
    if work.is_blank(exercise):  # the answer may be in a PDF or a script beside the notebook
        return None if has_other_file else 0
    return None if status is Status.NOT_MARKED else 0


def _agreed(decisions: list[Decision]) -> Mark:
    comments = tuple(dict.fromkeys(decision.comment for decision in decisions if decision.comment))
    given = {d.points: d.sheet for d in reversed(decisions) if d.points is not None}
    if len(given) > 1:
        dispute = " and ".join(f"{points:g} in {sheet}" for points, sheet in sorted(given.items()))
        return Mark(None, True, comments, dispute)
    return Mark(next(iter(given), None), bool(given), comments)


def _choose(attempts: list[Attempt]) -> Attempt:
    """The highest mark counts, and among equals the earliest."""
    best = max(attempts, key=lambda attempt: (attempt.points, not attempt.open))
    for attempt in attempts:
        possible = attempt.points + sum(exercise.points for exercise in attempt.open)
        attempt.counts = attempt is best
        attempt.is_awaited = bool(attempt.open) and possible > best.points
    return best


def _obstacles(result: Result) -> list[Note]:
    marks = list(result.adjustments.items())
    for attempt in result.attempts:
        lesson = attempt.work.lesson
        marks += attempt.marks.items()
        marks.append((lesson_word(Kind.CHECKS, lesson), attempt.checks))
        marks.append((lesson_word(Kind.LESSON, lesson), attempt.whole))
    notes = [
        Note(Topic.DISAGREEMENT, f"{result.name}, {what}: {mark.dispute}. Change or delete one.")
        for what, mark in marks
        if mark.dispute
    ]
    holds = result.student.decided(Kind.HOLD)
    notes += [Note(Topic.HELD, f"{result.name}, by a row in {hold.sheet}.") for hold in holds]
    owner = result.student.owner
    if owner.resembles and result.student.standing:
        file = min(result.student.standing, key=lambda work: bool(work.fault)).upload.file
        question = f"{file} may be from the same student as {owner.resembles}."
        notes.append(Note(Topic.WHOSE, f"{question} Add an owner row for it."))
    return notes
