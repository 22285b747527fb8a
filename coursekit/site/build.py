"""Put the site together in a folder, and touch nothing there that it did not write."""

import json
import tempfile
from pathlib import Path

from coursekit.material import FOLDERS, ROOT, CourseError, write_whole
from coursekit.parallel import in_parallel
from coursekit.site import states
from coursekit.site.assets import assets
from coursekit.site.book import bind, chapter
from coursekit.site.front import front_page
from coursekit.site.pages import Page, address
from coursekit.site.prose import parse
from coursekit.site.shares import Share, share_of

INVENTORY = ".course-site.json"  # the files of the last build, apart from explorers


def build_site(names: list[str], site: Path, root: Path = ROOT) -> None:
    sources = [root / folder / f"{name}.ipynb" for name in names for folder in FOLDERS]
    lessons = sources[:: len(FOLDERS)]
    for lesson in lessons:
        if not lesson.exists():
            raise CourseError(f"{lesson.name} is not built yet. Run `course build` first.")
    _claim(site)
    _draw_explorers(lessons, site)
    sources = [*filter(Path.exists, sources), *sorted((root / "notebooks").glob("*.md"))]
    published = {address(source.relative_to(root).as_posix()) for source in sources}
    shares = {source: share_of(source, site, published) for source in sources}
    _replace(site, _files(shares, lessons))


def _claim(site: Path) -> None:
    if not (site / INVENTORY).exists():
        if any(site.glob("[!.]*")):
            raise CourseError(f"{site} holds other files. Choose a new or empty folder.")
        write_whole(site / INVENTORY, "[]")


def _draw_explorers(lessons: list[Path], site: Path) -> None:
    def draw(lesson: Path) -> str:
        return states.draw_missing(lesson, site / "explorers" / lesson.stem)

    if faults := [fault for fault in in_parallel("Drawing explorers", draw, lessons) if fault]:
        raise CourseError("\n".join(faults))


def _files(shares: dict[Path, Share], lessons: list[Path]) -> dict[str, bytes]:
    front = front_page([Page(lesson, parse(shares[lesson].opening)) for lesson in lessons])
    contents = [source.stem for source in shares if source.parent.name == "notebooks"]
    chapters = {"index": chapter("index", front, contents)}
    chapters |= {Page(source).name: share.chapter for source, share in shares.items()}
    files = {name: file for share in shares.values() for name, file in share.files.items()}
    symbols = {symbol for share in shares.values() for symbol in share.symbols}
    with tempfile.TemporaryDirectory() as scratch:
        return files | bind(chapters, Path(scratch)) | assets(symbols)


def _replace(site: Path, files: dict[str, bytes]) -> None:
    for name in {*json.loads((site / INVENTORY).read_bytes())} - {*files}:
        (site / name).unlink(missing_ok=True)
    write_whole(site / INVENTORY, json.dumps(sorted(files)))
    for name, content in files.items():
        if not (site / name).exists() or (site / name).read_bytes() != content:
            write_whole(site / name, content)
