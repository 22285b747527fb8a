"""assignment.json, in which a handout says what it assigned."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from coursekit.exercises import Exercise
from coursekit.material import CourseError

MANIFEST, FORMAT = "assignment.json", 2


@dataclass(frozen=True)
class Handout:
    ids: list[str]
    points: dict[str, int] | None  # format 1 did not record them


def manifest_text(exercises: list[Exercise]) -> str:
    points = {exercise.id: exercise.points for exercise in exercises}
    return json.dumps({"format": FORMAT, "exercises": list(points), "points": points}, indent=1)


def read_handout(path: Path) -> Handout:
    """A handout, given as its folder or its zip."""
    try:
        top = path if path.is_dir() else zipfile.Path(path)
        places = [top / MANIFEST, *(child / MANIFEST for child in top.iterdir())]
        found = [place for place in places if place.exists()]
        (file,) = found[:1] if places[0].exists() else found
        manifest = json.loads(file.read_bytes())
        if manifest["format"] > FORMAT:
            raise CourseError(f"{path} comes from a newer version of the course. Update this one.")
        return Handout(list(manifest["exercises"]), manifest.get("points"))
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        raise CourseError(f"{path} is not one handout with a readable {MANIFEST}.") from None
