"""What a marking folder keeps between runs: run.json, and every file that it was given."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coursekit.grading.runner import STEP_SECONDS
from coursekit.material import CourseError, as_bytes, write_whole

FORMAT = 2


@dataclass
class Upload:
    """One version of one submitted file."""

    file: str  # `path`, numbered if another version came first
    path: str
    digest: str
    batch: int  # the run that brought it
    name: str  # whose it seems to be, if no platform says
    has_folder: bool = False  # whether `name` is a student's folder, and so more than a guess
    canvas_name: str = ""  # the part of `path` that its neighbours show to be Canvas's work
    refusal: str = ""
    statuses: dict[str, str] = field(default_factory=dict)  # at the last run, to list changes
    findings: dict[str, Any] | None = None  # all that format 1 kept of a file


@dataclass
class Record:
    format: int = FORMAT
    seed: int = field(default_factory=lambda: 10**6 + secrets.randbelow(10**9))
    seconds: int = STEP_SECONDS
    assigned: list[str] | None = None
    points: dict[str, int] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # a digest of each exercise
    handed_out: list[str] = field(default_factory=list)  # digests of the handout's notebooks
    private: str | None = None
    with_written: bool = True
    roster: str | None = None  # a digest
    column: str | None = None
    uploads: list[Upload] = field(default_factory=list)
    given_to: dict[str, str] = field(default_factory=dict)  # the file, for a row that names none
    changes: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)  # digests of our sheets, to know an edit
    sent: dict[str, list[float]] = field(default_factory=dict)  # each id's marks in any upload

    @property
    def next_batch(self) -> int:
        return 1 + max((upload.batch for upload in self.uploads), default=0)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Record":
        record = cls(**stored)
        record.uploads = [Upload(**upload) for upload in stored["uploads"]]
        return record


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def by_hand(self) -> Path:
        return self.path / "by-hand"

    @property
    def record_file(self) -> Path:
        return self.path / "run.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / ".lock", timeout=0):
                yield
        except Timeout:
            raise CourseError(f"Another run is marking into {self.path}. Wait for it.") from None

    @contextmanager
    def keeping_nothing_if_refused(self) -> Iterator[None]:
        before = {*self.path.glob("kept/*")}
        try:
            yield
        except CourseError:
            for file in {*self.path.glob("kept/*")} - before:
                file.unlink()
            raise

    def finished(self, recipe: str) -> Path:
        """Where a judgement is stored as soon as it is made, so that no run is lost."""
        return self.path / ".finished" / f"{recipe}.json"

    def save(self, record: Record) -> None:
        write_whole(self.record_file, json.dumps(asdict(record), indent=1))

    def keep(self, content: bytes) -> str:
        digest = digest_of(content)
        if not self.holds(digest):
            write_whole(self._kept(digest), content)
        return digest

    def holds(self, digest: str) -> bool:
        return self._kept(digest).is_file()

    def content(self, digest: str) -> bytes:
        if not self.holds(digest):
            raise CourseError(f"Its copy is gone from {self.path / 'kept'}. Give the file again.")
        return self._kept(digest).read_bytes()

    def _kept(self, digest: str) -> Path:
        return self.path / "kept" / digest


def digest_of(content: str | bytes) -> str:
    return hashlib.sha256(as_bytes(content)).hexdigest()


def next_sheet(folder: Path, stem: str) -> Path:
    """The first of stem-1.csv, stem-2.csv, ... that is not there."""
    number = 1
    while (file := folder / f"{stem}-{number}.csv").exists():
        number += 1
    return file
