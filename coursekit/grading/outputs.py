"""Put a run's outputs in place. A sheet that someone has edited is set aside, not overwritten."""

from coursekit.archive import Files
from coursekit.grading.notes import Note, Topic
from coursekit.grading.record import Folder, Record, digest_of, next_sheet
from coursekit.material import as_bytes, write_whole

SHEETS = ["grades.csv", "totals.csv", "canvas-upload.csv", "moodle-upload.csv"]
PAGE = f"*-{'[0-9a-f]' * 6}.html"
OURS = [*SHEETS, "feedback.zip", f"feedback/{PAGE}", f"code/{PAGE}"]


def set_edits_aside(folder: Folder, record: Record) -> list[Note]:
    for file in (folder.path / name for name in SHEETS):
        if file.exists() and digest_of(file.read_bytes()) not in record.written:
            file.rename(next_sheet(folder.path, f"{file.stem}-edited"))
    advice = "has edits that are in no total. Put them in a sheet in by-hand, then delete it."
    edited = sorted(folder.path.glob("*-edited-*.csv"))
    return [Note(Topic.EDITED, f"{file.name} {advice}") for file in edited]


def publish(files: Files, folder: Folder, record: Record) -> None:
    """The record goes first, so that an interruption leaves no sheet that looks edited."""
    digests = [digest_of(files[name]) for name in SHEETS if name in files]
    record.written = list(dict.fromkeys(record.written + digests))
    folder.save(record)
    wanted = {folder.path / name: as_bytes(content) for name, content in files.items()}
    for outdated in {file for name in OURS for file in folder.path.glob(name)} - {*wanted}:
        outdated.unlink()
    for file, content in wanted.items():
        if not file.exists() or file.read_bytes() != content:
            write_whole(file, content)
