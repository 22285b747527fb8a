"""What an author runs."""

import subprocess
import sys
from importlib.util import find_spec

import click

from coursekit.material import ROOT, CourseError, lesson_names, select
from coursekit.parallel import in_parallel


@click.command()
@click.argument("wanted", metavar="[NN]...", nargs=-1)
@click.option("--check", "only_compare", is_flag=True, help="Write nothing; fail if out of date.")
def build(wanted: tuple[str, ...], only_compare: bool) -> None:
    """Build notebooks from their sources (for authors).

    Runs each lesson and solution. A notebook that someone has edited is left alone.
    """
    from coursekit.build import Target, targets

    def write(target: Target) -> str:
        try:
            target.write()
        except CourseError as error:
            return error.message
        return ""

    _require_checkout("build")
    todo = [target for name in select(wanted, lesson_names()) for target in targets(ROOT, name)]
    if only_compare:
        faults = [f"{t} does not match its source." for t in todo if not t.is_current()]
    else:
        faults = [fault for fault in in_parallel("Building", write, todo) if fault]
    if faults:
        raise CourseError("\n".join(faults))
    click.echo(f"Every notebook matches its source ({len(todo)} in all).")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pytest_args", nargs=-1, type=click.UNPROCESSED)
def test(pytest_args: tuple[str, ...]) -> None:
    """Run the project's tests (in a clone)."""
    _require_checkout("test")
    if not all(map(find_spec, ["xdist", "mpmath", "playwright"])):
        raise CourseError("The tests need more libraries. Run `python course.py test`.")
    options = ["--nbval-lax", "--nbval-current-env", "-n", "auto", "--dist", "loadgroup", "-rsfE"]
    sys.exit(subprocess.call([sys.executable, "-m", "pytest", *options, *pytest_args], cwd=ROOT))


def _require_checkout(command: str) -> None:
    if not (ROOT / "pyproject.toml").exists():
        raise CourseError(f"`course {command}` works in a clone: run `python course.py {command}`.")
