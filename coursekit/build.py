"""Write the notebooks from their sources, never over one that someone has edited."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from coursekit import render
from coursekit.material import (
    CourseError,
    built_fingerprint,
    fingerprint,
    read_notebook,
    write_whole,
)
from coursekit.stills import drop_widgets
from coursekit.worksheet import checks_module, worksheet


@dataclass(frozen=True)
class Target:
    file: Path
    notebook: NotebookNode
    modules: dict[Path, str] = field(default_factory=dict)  # generated code that it imports

    def __str__(self) -> str:
        return f"{self.file.parent.name}/{self.file.name}"

    def is_current(self) -> bool:
        if not all(file.exists() for file in [self.file, *self.modules]):
            return False
        if any(file.read_text("utf-8") != code for file, code in self.modules.items()):
            return False
        return fingerprint(read_notebook(self.file)) == fingerprint(self.notebook)

    def write(self) -> None:
        for file, code in self.modules.items():
            write_whole(file, code)
        if self.file.parent.name != "exercises":
            self._execute()
        # Asked last, because someone may have saved the notebook while it ran.
        if self.file.exists():
            old = read_notebook(self.file)
            if fingerprint(old) not in (built_fingerprint(old), fingerprint(self.notebook)):
                raise CourseError(
                    f"{self} has been edited, so it was left alone. Move what you want to keep "
                    "into its source, delete the notebook, and build again."
                )
        write_whole(self.file, nbformat.writes(self.notebook) + "\n")

    def _execute(self) -> None:
        self.file.parent.mkdir(exist_ok=True)
        client = NotebookClient(
            self.notebook,
            timeout=600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            config=Config(KernelManager={"transport_encryption": "auto"}),
            resources={"metadata": {"path": str(self.file.parent)}},
        )
        try:
            # Kernels run side by side, where BLAS threads would only wait for each other.
            client.execute(env=os.environ | {"OMP_NUM_THREADS": "1"})
        except CellExecutionError as error:
            plain = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            raise CourseError(f"{self} was not built. {plain}") from None
        self.notebook.metadata.language_info = {"name": "python"}
        drop_widgets(self.notebook)


def targets(root: Path, name: str) -> list[Target]:
    lesson = Target(root / f"notebooks/{name}.ipynb", render.lesson(root, name))
    if not (root / f"solutions/src/{name}.py").exists():
        return [lesson]
    module, code = checks_module(root, name)
    checks = {root / module: code}
    return [
        lesson,
        Target(root / f"exercises/{name}.ipynb", worksheet(root, name, solved=False)),
        Target(root / f"solutions/{name}.ipynb", worksheet(root, name, solved=True), checks),
    ]
