"""Find the submitted files. Zips are read in place and never unpacked."""

import io
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from coursekit.home import KEPT
from coursekit.manifest import MANIFEST
from coursekit.material import CourseError

MAX_FILE_MB, MAX_ZIP_MB, MAX_CLASS_MB, MAX_FILES = 50, 500, 2000, 20_000
MAX_DEPTH = 2  # a student's zip, in a download, in a folder of downloads
CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", "lessonlib"}
CLUTTER |= {".ipynb_checkpoints", ".DS_Store", ".git", ".virtual_documents", ".progress.json"}
CLUTTER |= {".venv", "venv", ".pytest_cache", ".idea", ".vscode", KEPT}
HANDED_OUT = {MANIFEST, "README.md", "environment.yml", "requirements.txt", "pins.txt"}
HANDED_OUT |= {"glossary.md", "reference.md", "SOURCES.md"}
SIGNS_OF_NO_WORK = ("pyvenv.cfg", "conda-meta", ".finished")  # in an environment or marking folder


class Submitted(NamedTuple):
    path: str
    content: bytes
    refusal: str = ""  # why there is no content


class _Entry(NamedTuple):
    path: str
    size: int
    open: Callable[[], IO[bytes]]


def find(source: Path, ignored: Iterable[Path] = ()) -> Iterator[Submitted]:
    """One file at a time, so that a class is never in memory at once."""
    if source.is_dir():
        entries = _work_among(list(_walk(source, {path.resolve() for path in ignored})))
    elif source.suffix.lower() == ".zip":
        entries = _members(source, source.name, MAX_CLASS_MB)
    else:
        entries = [_on_disk(source.resolve(), source.name)]
    count = size = 0
    for submitted in _opened(entries, MAX_DEPTH):
        count, size = count + 1, size + len(submitted.content)
        if count > MAX_FILES or size > MAX_CLASS_MB * 1e6:
            limits = f"{MAX_FILES:,} files and {MAX_CLASS_MB:,} MB"
            raise CourseError(f"At {submitted.path!r}, {source} passes the limit of {limits}.")
        yield submitted
    if not count:
        raise CourseError(f"There are no submissions in {source}.")


def tidy_path(path: str) -> str:
    """One spelling of a path, whichever system zipped it."""
    with suppress(UnicodeError):  # macOS and Linux write UTF-8 without the flag that says so
        path = path.encode("cp437").decode()
    path = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
    return " ".join(path.replace("\\", "/").split())


def _opened(entries: list[_Entry], depth: int) -> Iterator[Submitted]:
    for entry in entries:
        try:
            if depth and entry.path.lower().endswith(".zip"):
                inside = _members(io.BytesIO(_read(entry, MAX_ZIP_MB)), "It", MAX_ZIP_MB)
                if not inside:
                    raise CourseError("This zip holds no work.")
                within = [member._replace(path=f"{entry.path}/{member.path}") for member in inside]
                yield from _opened(within, depth - 1)
            else:
                yield Submitted(entry.path, _read(entry, MAX_FILE_MB))
        except CourseError as error:
            yield Submitted(entry.path, b"", error.message)


def _work_among(entries: list[_Entry]) -> list[_Entry]:
    """Without clutter, Python environments, and what the course itself put there."""
    paths = [PurePosixPath(entry.path) for entry in entries]
    places = {place for path in paths for place in (path, *path.parents)}
    dropped = {p.parent for p in places if p.name in SIGNS_OF_NO_WORK and p.parent.name}
    dropped |= {p.with_name("solutions") for p in places if p.name == "exercises"}

    def is_work(path: PurePosixPath) -> bool:
        is_clutter = CLUTTER & {*path.parts} or path.name.startswith("._")
        return not (is_clutter or path.name in HANDED_OUT or dropped & {*path.parents})

    return [entry for entry, path in zip(entries, paths) if path.name and is_work(path)]


def _members(archive: Path | io.BytesIO, name: str, limit_mb: int) -> list[_Entry]:
    try:
        zipped = zipfile.ZipFile(archive)
    except Exception as error:  # damage shows as many kinds of error
        raise CourseError(f"{name} is not a whole zip file ({error}).") from None
    files = [member for member in zipped.infolist() if not member.filename.endswith(("/", "\\"))]
    work = _work_among(
        [
            _Entry(tidy_path(file.filename), file.file_size, partial(zipped.open, file))
            for file in files
        ]
    )
    if sum(entry.size for entry in work) > limit_mb * 1e6:
        raise CourseError(f"{name} unpacks to more than the limit of {limit_mb:,} MB.")
    if len(work) > MAX_FILES:
        raise CourseError(f"{name} holds more than the limit of {MAX_FILES:,} files.")
    return work


def _walk(source: Path, ignored: set[Path]) -> Iterator[_Entry]:
    top = source.resolve()
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(
            f for f in folders if f not in CLUTTER and Path(folder, f) not in ignored
        )
        for file in (Path(folder, name) for name in sorted(files)):
            if file not in ignored:
                yield _on_disk(file, file.relative_to(top).as_posix())


def _on_disk(file: Path, path: str) -> _Entry:
    def open_file() -> IO[bytes]:
        if file.is_symlink() or not file.is_file():
            raise OSError("it is a link, not a file")
        return file.open("rb")

    return _Entry(tidy_path(path), file.lstat().st_size, open_file)


def _read(entry: _Entry, limit_mb: int) -> bytes:
    if entry.size > limit_mb * 1e6:
        raise CourseError(f"The file is larger than the limit of {limit_mb} MB.")
    try:
        with entry.open() as stream:
            return stream.read(entry.size)
    except Exception as error:  # encrypted, damaged or not ours to read
        raise CourseError(f"The file cannot be read ({error}).") from None
