"""CSV files as spreadsheets open and save them."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from bs4 import UnicodeDammit

from coursekit.material import CourseError

MAX_SHEET_MB = 50
BLANK = codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n"  # the bytes of an empty sheet, as saved
Rows = list[list[str]]

csv.field_size_limit(MAX_SHEET_MB * 10**6)  # Moodle puts a whole online text in one cell


def sheet_content(file: Path) -> bytes:
    if file.stat().st_size > MAX_SHEET_MB * 1e6:
        raise CourseError(f"{file} is larger than the limit of {MAX_SHEET_MB} MB.")
    return file.read_bytes()


def read_sheet(content: bytes, name: str, is_table: Callable[[Rows], bool], kind: str) -> Rows:
    """The rows, from the first at which `is_table` accepts them, all as wide as that header."""
    if not content.strip(BLANK):
        raise CourseError(f"{name} is empty. It should be {kind}.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in reader if any(map(str.strip, row))]
        for top in range(min(10, len(rows))):
            if is_table(rows[top:]):
                return _squared(name, rows[top:])
    raise CourseError(f"{name} does not look like {kind}.")


def read_records(file: Path, needed: list[str]) -> list[dict[str, str]]:
    """The rows of a sheet that has the `needed` columns in any order, by lower-case heading."""

    def has_header(rows: Rows) -> bool:
        return {*needed} <= {*headings(rows)}

    kind = f"a CSV file with the columns {', '.join(needed)}"
    rows = read_sheet(sheet_content(file), str(file), has_header, kind)
    names = headings(rows)
    if twice := [name for name in needed if names.count(name) > 1]:
        raise CourseError(f"{file} has two columns headed {twice[0]}. Keep one.")
    return [dict(zip(names, map(plain, row))) for row in rows[1:]]


def headings(rows: Rows) -> list[str]:
    return [plain(name).lower() for name in rows[0]]


def csv_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the mark for accents


def sheet_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """For a person to open, so no cell may be taken for a formula."""
    return csv_bytes([_as_text(cell) for cell in row] for row in rows)


def plain(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell).strip()


def number(cell: str) -> float | None:
    """The value of 7.5 or 7,5, or None for anything else."""
    found = re.fullmatch(r"[+-]?\d*[.,]?\d+", plain(cell).replace("\N{MINUS SIGN}", "-"))
    return float(found[0].replace(",", ".")) if found else None


def as_cell(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):g}"


def _as_text(cell: str) -> str:
    is_formula = re.match(r"\s*[=+@-]", cell) and cell != "-" and number(cell) is None
    return f"'{cell}" if is_formula else cell


def _squared(name: str, rows: Rows) -> Rows:
    width = max(i for i, heading in enumerate(rows[0], start=1) if heading.strip())
    for row in rows:
        if any(map(str.strip, row[width:])):
            raise CourseError(f"In {name}, the row of {row[0]!r} has a value with no heading.")
    return [(row + [""] * width)[:width] for row in rows]
