"""Open a marking folder of any format. In format 1, people wrote their marks into grades.csv."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from coursekit.exercises import EXERCISE_ID
from coursekit.grading.decisions import COLUMNS, Kind, lesson_word
from coursekit.grading.intake import find_canvas_names
from coursekit.grading.record import FORMAT, Folder, Record, Upload, digest_of, next_sheet
from coursekit.grading.sheets import number, read_records, sheet_bytes
from coursekit.material import CourseError
from coursekit.outcomes import Status

Row = dict[str, str]
UPLOADS_NOTE = re.compile(r" ?Of \d+ uploads .*?this one\.")
START_AGAIN = "copy by-hand into a new --out and give the submissions again."
TRANSLATED = {"file", "status", "points", "note"}


def open_record(folder: Folder) -> tuple[Record, dict[Path, bytes]]:
    """The record, and the files to write before it is saved."""
    file = folder.record_file
    if not file.exists():
        if (folder.path / ".finished").exists():
            raise CourseError(f"{file} is gone. Restore it, or {START_AGAIN}")
        return Record(), {}
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{file} comes from a newer version of the course. Update this one.")
        return _upgraded(stored, folder) if stored["format"] == 1 else (Record.of(stored), {})
    except (ValueError, TypeError, KeyError):
        raise CourseError(f"{file} is damaged. Restore it, or {START_AGAIN}") from None


def _upgraded(stored: dict[str, Any], folder: Folder) -> tuple[Record, dict[Path, bytes]]:
    record = Record(seed=stored["seed"], assigned=stored["assigned"], written=stored["uploads"])
    results = {file.strip(): result for file, result in stored["results"].items()}
    canvas_names = find_canvas_names(list(results))
    record.uploads = [_upload(f, result, canvas_names.get(f, "")) for f, result in results.items()]
    files = {folder.path / "format-1/run.json": folder.record_file.read_bytes()}
    edits, sheet = stored["edits"], folder.path / "grades.csv"
    if sheet.exists():
        files[folder.path / "format-1/grades.csv"] = sheet.read_bytes()
        record.written.append(digest_of(sheet.read_bytes()))
        edits = _with_unread(edits, stored["rows"], sheet)
    lessons = {result["lesson"] for result in results.values()} - {""}
    sole = lessons.pop() if len(lessons) == 1 else ""
    rows = [row for f, edit in edits.items() for row in _rows(f, edit, results.get(f), sole)]
    if rows:
        columns = list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)]))
        content = sheet_bytes([columns, *([row.get(c, "") for c in columns] for row in rows)])
        moved = next_sheet(folder.by_hand, "from-grades")
        files[moved] = content
        record.changes.append(
            f"Your edits of grades.csv are now in by-hand/{moved.name}. Write marks in by-hand."
        )
    return record, files


def _upload(file: str, result: dict[str, Any], canvas_name: str) -> Upload:
    has_folder = not result["platform_id"] and result["student"] in PurePosixPath(file).parts[:-1]
    statuses = {id_: status for id_, (status, _) in result["outcomes"].items()}
    known = (file, file, result["digest"], 1, result["student"], has_folder, canvas_name)
    return Upload(*known, statuses=statuses, findings=result)


def _with_unread(edits: dict[str, Row], written: dict[str, Row], sheet: Path) -> dict[str, Row]:
    """`edits`, and every cell that differs from what was last `written` to the sheet."""
    found = {key: _lowered(edit) for key, edit in edits.items()}
    seen = set()
    for row in read_records(sheet, ["file", "status", "points"]):
        key = row["file"] or row.get("student", "")
        if key in seen:
            raise CourseError(f"{sheet} has two rows for {key!r}. Keep one.")
        seen.add(key)
        before = _lowered(written.get(key, {}))
        changed = {name: c for name, c in row.items() if not _same(c, before.get(name, ""))}
        found[key] = {name: c for name, c in (found.get(key, {}) | changed).items() if c}
    return found


def _rows(file: str, edit: Row, result: dict[str, Any] | None, sole_lesson: str) -> list[Row]:
    """One file's edits as rows for by-hand."""
    marks = {name: cell for name, cell in edit.items() if EXERCISE_ID.fullmatch(name)}
    # Renamed, since a teacher's own column "comment" was never shown to students.
    others = {f"old {n}": cell for n, cell in edit.items() if n not in {*marks, *TRANSLATED}}
    if "points" in edit:
        lesson = (result or {}).get("lesson") or sole_lesson
        marks[lesson_word(Kind.CHECKS, lesson)] = edit["points"]
    if result:
        marks = _implied(edit, result) | marks
    rows = [{"exercise": what, "points": points} for what, points in marks.items()]
    if note := UPLOADS_NOTE.sub("", edit.get("note", "")).strip():
        rows.append({"exercise": Kind.COMMENT, "comment": note})
    whose = {"student": result["student"], "file": file} if result else {"student": file}
    return [whose | row | others for row in rows or [{}] * bool(others)]


def _implied(edit: Row, result: dict[str, Any]) -> Row:
    """What a change of status meant."""
    status = edit.get("status", "").lower()
    if status == "graded" and "points" not in edit:
        return {id_: "0" for id_, (s, _) in result["outcomes"].items() if s == Status.NOT_MARKED}
    meanings: dict[str, Row] = {"review": {Kind.HOLD: ""}, "unreadable": {Kind.WITHDRAW: ""}}
    return meanings.get(status, {})


def _lowered(row: Row) -> Row:
    return {name.lower(): cell for name, cell in row.items()}


def _same(cell: str, written: str) -> bool:
    both_numbers = number(cell) is not None and number(cell) == number(written)
    return both_numbers or cell.split() == written.split()
