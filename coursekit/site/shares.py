"""All that one notebook or Markdown file adds to the site, made again only if it would differ."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import nbformat

from coursekit.material import FOLDERS, LIBRARY, read_notebook
from coursekit.site.book import chapter
from coursekit.site.deck import deck
from coursekit.site.front import card_picture, opening
from coursekit.site.pages import Page, read_page
from coursekit.site.prose import PARTS, blocks
from coursekit.standalone import standalone


@dataclass
class Share:
    files: dict[str, bytes]
    chapter: str  # for Sphinx
    opening: str  # for the front page
    symbols: str  # for the maths font


def share_of(source: Path, site: Path, published: set[str]) -> Share:
    """Its files include a record, by which the next build knows that they are current."""
    marks = source.parent / f"src/{source.stem}.py"
    inputs = [_tools(), repr(sorted(published)).encode()]
    inputs += [file.read_bytes() for file in (source, marks) if file.exists()]
    record = f".records/{Page(source).name}.json"
    try:
        digest, texts, names = json.loads((site / record).read_bytes())
        share = Share({name: (site / name).read_bytes() for name in names}, *texts)
        is_current = digest == _digest([*inputs, *share.files.values()])
    except (OSError, ValueError):  # a first build, or a file has gone
        is_current = False
    if not is_current:
        share = _made(read_page(source, site, published), site, published)
    texts = share.chapter, share.opening, share.symbols
    digest = _digest([*inputs, *share.files.values()])
    share.files[record] = json.dumps([digest, texts, [*share.files]]).encode()
    return share


def _digest(parts: list[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


@cache
def _tools() -> bytes:
    """Our code, the `lessonlib` that downloads carry, and the libraries' versions."""
    files = [*Path(__file__).parents[1].glob("*.py"), *Path(__file__).parent.rglob("*.*")]
    files = [f for f in sorted([*files, *LIBRARY.rglob("*.*")]) if f.suffix != ".pyc"]
    versions = sorted(f"{each.name} {each.version}".encode() for each in distributions())
    return _digest([*versions, *(file.read_bytes() for file in files)]).encode()


def _made(page: Page, site: Path, published: set[str]) -> Share:
    files, first_words, beneath = dict(page.files), "", []
    companions = [f"{folder}/{page.source.stem}" for folder in FOLDERS[1:]]
    companions = [companion for companion in companions if f"{companion}.html" in published]
    if page.source.suffix == ".ipynb":
        if page.name == page.source.stem:  # the lesson itself
            files[f"slides/{page.name}.html"] = deck(page).encode()
            files[f"figures/{page.name}.webp"] = card_picture(page, site)
            first_words = opening(page)
            beneath = [f"{name.split('/')[0].title()} <{name}>" for name in companions]
        alone = standalone(read_notebook(page.source))
        files[_download(page.name)] = nbformat.writes(alone).encode()
        _add_links(page, companions)
    symbols = "".join(sorted({c for formula in page.body("math") for c in formula.get_text()}))
    return Share(files, chapter(page.name, page.body.decode(), beneath), first_words, symbols)


def _download(name: str) -> str:
    """Flat, so that a lesson and its exercises keep apart in a folder of downloads."""
    return f"downloads/{'_'.join(reversed(name.split('/')))}.ipynb"


def _add_links(page: Page, companions: list[str]) -> None:
    lesson = page.source.stem
    views = {"Lesson": lesson, "Slides": f"slides/{lesson}"}
    views |= {companion.split("/")[0].title(): companion for companion in companions}
    downloads = {"Notebook": _download(page.name)}
    if page.name == lesson and companions:
        downloads["Exercises"] = _download(companions[0])
    if heading := page.question or page.body.h1:
        links = PARTS.links(views, page.name, downloads)
        heading.insert_after(*blocks(links))
