"""What a learner runs."""

import sys
from pathlib import Path

import click

from coursekit.home import find_home, is_home, own_notebooks
from coursekit.material import CourseError, select


class _PassesOn(click.Command):
    """Keeps what follows `--` apart, so that it is never taken for the optional DIR."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.obj = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])


@click.command(cls=_PassesOn)
@click.argument("folder", metavar="[DIR] [-- JUPYTER_ARGS]", default=find_home, type=Path)
@click.pass_obj
def start(jupyter_args: list[str], folder: Path) -> None:
    """Open your copy of the course in JupyterLab.

    Copies the notebooks to DIR, never over a file of yours. DIR is my-course, unless you are
    already inside your copy.
    """
    from coursekit.start import copy_course, open_lab

    for line in copy_course(folder):
        click.echo(line)
    click.echo(f"Your work is in {folder.resolve()}. Press Ctrl+C here to stop JupyterLab.")
    sys.exit(open_lab(folder, jupyter_args))


@click.command()
@click.argument("folder", metavar="[DIR]", default=find_home, type=Path)
def update(folder: Path) -> None:
    """Bring your copy of the course up to this release.

    Your answers and added cells move into the new exercises. Every file that is replaced is
    first kept in a dated folder, under DIR/before-update.
    """
    from coursekit.update import update

    if not is_home(folder):
        raise CourseError(f"{folder} is not a copy made by `course start`. Give the folder of one.")
    for line in update(folder):
        click.echo(line)


@click.command()
@click.argument("wanted", metavar="[NN or FILE]...", nargs=-1)
@click.option("--dir", "folder", type=Path, help="Your copy of the course [default: my-course].")
def check(wanted: tuple[str, ...], folder: Path | None) -> None:
    """Check your exercises and show your progress.

    Exits with 1 unless every exercise that it checked has passed.
    """
    from coursekit.check import check_notebook, record_progress
    from coursekit.exercises import all_of, auto_checked, catalogue
    from coursekit.outcomes import SYMBOLS, Status

    course = catalogue()
    progress: dict[Path, set[str]] = {}
    all_passed = True
    for file in _files_to_check(wanted, folder, list(course)):
        click.secho(str(file), bold=True)
        try:
            outcomes = check_notebook(file, course)
        except CourseError as error:
            all_passed = False
            click.echo(f"  ! {error.message}")
            continue
        for id_, (status, message) in outcomes.items():
            detail = f": {message.splitlines()[0]}" if message else ""
            click.echo(f"  {SYMBOLS[status]} {id_:<28} {status}{detail}")
            all_passed &= status == Status.PASSED
        progress[file.parent] = record_progress(file.parent, outcomes)
    if progress:
        ids = {exercise.id for exercise in auto_checked(all_of(course))}
        passed = ids & set().union(*progress.values())
        click.echo(f"Whole course: {len(passed)} of {len(ids)} auto-checked exercises passed.")
    sys.exit(0 if all_passed else 1)


def _files_to_check(wanted: tuple[str, ...], folder: Path | None, lessons: list[str]) -> list[Path]:
    files = [Path(word) for word in wanted if Path(word).suffix or Path(word).is_file()]
    numbers = [word for word in wanted if Path(word) not in files]
    if files and not numbers:
        return files
    place = _exercises_folder(folder)
    for own in sorted({*own_notebooks(place)} - {*files}):
        click.echo(f'To check a notebook that you named, give its file: course check "{own}"')
    present = [name for name in lessons if (place / f"{name}.ipynb").exists()]
    return files + [place / f"{name}.ipynb" for name in select(numbers, present)]


def _exercises_folder(folder: Path | None) -> Path:
    for place in [folder] if folder else [find_home(), Path(), Path("..")]:
        if (place / "exercises").is_dir():
            return place / "exercises"
    raise CourseError("Found no exercises. Run `course start` first, or give --dir.")
