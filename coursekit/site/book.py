"""Pages as a book. Sphinx and its theme Furo give the navigation, search, and light and dark."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

from coursekit.material import CourseError, write_whole
from coursekit.site.flexible import make_flexible
from coursekit.site.pages import moved
from coursekit.site.prose import blocks


def chapter(name: str, html: str, beneath: list[str]) -> str:
    """A page as Sphinx's source: its headings, the HTML between them, and the pages under it."""
    parts, depth = [], 0
    for block in blocks(moved(html, name)):
        if block.name in ("h1", "h2", "h3"):
            depth = min(int(block.name[1]), depth + 1)  # Sphinx allows no level to be skipped
            title = re.sub(r"([^\w\s]|_)", r"\\\1", block.get_text())
            parts.append(f"{title}\n{' =-~'[depth] * 2 * len(title)}")
        else:
            make_flexible(block)
            parts.append(".. raw:: html\n\n" + textwrap.indent(block.decode(), "   "))
    contents = ".. toctree::\n   :hidden:\n\n" + "".join(f"   {entry}\n" for entry in beneath)
    return "\n\n".join([parts[0], contents if beneath else "", *parts[1:]]) + "\n"


def bind(chapters: dict[str, str], scratch: Path) -> dict[str, bytes]:
    """The files of the finished book, by address."""
    source, built = scratch / "source", scratch / "built"
    for name, text in chapters.items():
        write_whole(source / f"{name}.rst", text)
    settings = Path(__file__).with_name("sphinx_settings")
    options = ["--quiet", "--conf-dir", settings, "--doctree-dir", scratch / "trees"]
    command = [sys.executable, "-X", "utf8", "-m", "sphinx", *options, source, built]
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise CourseError(f"Sphinx did not finish. {done.stderr}")
    sys.stderr.write(done.stderr)
    files = (file for file in built.rglob("[!.]*.*") if file.suffix not in (".map", ".inv"))
    return {file.relative_to(built).as_posix(): file.read_bytes() for file in files}
