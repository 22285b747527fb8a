"""A learner's own copy of the course: where it is, and how it stands to this release."""

from collections.abc import Iterator
from pathlib import Path

from coursekit.material import FOLDERS, ROOT, built_fingerprint, read_notebook, write_whole

HOME = Path("my-course")
KEPT = "before-update"  # the folder in it for the files that an update replaced


def find_home() -> Path:
    """The learner's folder that we are in, or else the usual place for one."""
    here = Path.cwd()
    return next(filter(is_home, [here, *here.parents]), HOME)


def is_home(folder: Path) -> bool:
    """Our lessons and exercises without their sources. Some learners delete the solutions."""
    present = {file.parent.name for file in course_files() if (folder / file).exists()}
    return {"notebooks", "exercises"} <= present and not (folder / "notebooks/src").exists()


def course_files(root: Path = ROOT) -> Iterator[Path]:
    """What a learner gets a copy of, relative to the folder."""
    for name in FOLDERS:
        for file in sorted([*(root / name).glob("*.ipynb"), *(root / name).glob("*.md")]):
            yield file.relative_to(root)


def own_notebooks(exercises: Path, root: Path = ROOT) -> list[Path]:
    """Those in a learner's exercises folder that are renamed, copied in or new."""
    names = {file.name for file in course_files(root)}
    return sorted(file for file in exercises.glob("[!.]*.ipynb") if file.name not in names)


def copy_missing(folder: Path, root: Path = ROOT) -> list[Path]:
    missing = [file for file in course_files(root) if not (folder / file).exists()]
    for file in missing:
        write_whole(folder / file, (root / file).read_bytes())
    return missing


def is_outdated(copy: Path, original: Path) -> bool:
    """Whether `copy` comes from another release, whatever the learner has done in it since."""
    if copy.read_bytes() == original.read_bytes():
        return False
    if copy.suffix != ".ipynb":
        return True
    return built_fingerprint(read_notebook(copy)) != built_fingerprint(read_notebook(original))
