"""The rows that people write in by-hand/. The program reads these sheets and never changes one."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from coursekit.exercises import Lessons
from coursekit.grading.notes import Note, Topic
from coursekit.grading.sheets import number, read_records
from coursekit.grading.submissions import CLUTTER

COLUMNS = ["student", "exercise", "points", "comment"]


class Kind(StrEnum):
    """Apart from MARK and COMMENT, these are the words for the column `exercise`."""

    MARK = "mark"
    COMMENT = "comment"
    CHECKS = "checks"  # all the auto-checked points of one file
    LESSON = "lesson"  # all the points of one file
    ADJUST = "adjust"
    HOLD = "hold"
    OWNER = "owner"
    WITHDRAW = "withdraw"


FOR_A_LESSON = {Kind.MARK, Kind.CHECKS, Kind.LESSON}


@dataclass(frozen=True)
class Decision:
    sheet: str
    student: str
    exercise: str  # in one spelling: an id, "lesson 03", "adjust late"
    comment: str
    file: str
    kind: Kind = Kind.COMMENT
    lesson: str = ""
    points: float | None = None
    fault: str = ""

    @property
    def is_blank(self) -> bool:
        """A row of a sheet that nobody has filled in yet."""
        has_words = self.kind not in {*FOR_A_LESSON, Kind.COMMENT} or self.comment
        return self.points is None and not has_words and not self.fault

    def complaint(self, fault: str) -> Note:
        row = ", ".join(filter(None, [self.student or self.file, self.exercise]))
        return Note(Topic.BAD_ROW, f"{self.sheet}, the row for {row}: {fault}.")


def read_decisions(by_hand: Path, assigned: Lessons) -> tuple[list[Decision], list[Note]]:
    decisions, notes = [], []
    for file in sorted(by_hand.rglob("*")):
        sheet = file.relative_to(by_hand).as_posix()
        if re.search(r"(^|/)(\.|~\$)", sheet) or file.name in CLUTTER:  # a lock, or a backup
            continue
        if file.suffix.lower() == ".csv":
            decisions += [decide(sheet, row, assigned) for row in read_records(file, COLUMNS[:3])]
        elif file.is_file():
            notes.append(Note(Topic.BAD_ROW, f"{sheet} is not read. Save it as CSV, or move it."))
    return decisions, notes


def decide(sheet: str, row: dict[str, str], assigned: Lessons) -> Decision:
    student, exercise, file = (
        " ".join(row.get(name, "").split()) for name in ("student", "exercise", "file")
    )
    comment = row.get("comment") or row.get("comments", "")
    decision = Decision(
        sheet, student, exercise.lower(), comment, file, points=number(row["points"])
    )
    decision, maximum = _about(decision, assigned)
    if decision.fault:  # a row left blank asks for nothing, so it can do no harm
        is_filled = row["points"] or comment or not re.fullmatch(r"\d\d-\S+|lesson \d+", exercise)
        return decision if is_filled else replace(decision, fault="")
    return replace(decision, fault=_fault(decision, row["points"], maximum))


def lesson_word(kind: Kind, lesson: str) -> str:
    return f"{kind} {lesson[:2]}"


def _about(decision: Decision, assigned: Lessons) -> tuple[Decision, int]:
    """What a row concerns, and the most that it can give."""
    word, _, rest = decision.exercise.partition(" ")
    for lesson, exercises in assigned.items():
        for exercise in exercises:
            if decision.exercise == exercise.id:
                return replace(decision, kind=Kind.MARK, lesson=lesson), exercise.points
        if word in (Kind.CHECKS, Kind.LESSON) and rest.zfill(2) == lesson[:2]:
            kind = Kind(word)
            worth = sum(e.points for e in exercises if kind is Kind.LESSON or not e.is_written)
            return replace(
                decision, kind=kind, lesson=lesson, exercise=lesson_word(kind, lesson)
            ), worth
    if word == Kind.ADJUST or decision.exercise in (Kind.HOLD, Kind.OWNER, Kind.WITHDRAW):
        return replace(decision, kind=Kind(word)), 0
    if decision.exercise in ("", Kind.COMMENT):
        return decision, 0
    return replace(decision, fault="no such exercise is assigned"), 0


def _fault(decision: Decision, typed: str, maximum: int) -> str:
    if typed and decision.points is None:
        return f"{typed!r} is not a plain number"
    if decision.kind in FOR_A_LESSON:
        return (
            "" if 0 <= (decision.points or 0) <= maximum else f"{typed} is not from 0 to {maximum}"
        )
    if decision.kind is Kind.ADJUST:
        return "" if typed else "it needs the points to add, such as -2"
    if decision.kind is Kind.OWNER and not (decision.file and decision.student):
        return "it needs a student, and the column file"
    return "it has points, but no exercise to give them to" if typed else ""
