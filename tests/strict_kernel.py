"""An IPython extension for the kernels that test lessons and solutions. Warnings are errors."""

import gc
import re
import warnings

from IPython import get_ipython


def load_ipython_extension(shell):
    gc.set_threshold(50_000)  # the kernel is short-lived, and its imports leave little garbage
    # From the first cell on, because the kernel's own start-up is not ours to judge.
    shell.events.register("pre_run_cell", lambda _: warnings.simplefilter("error"))
    shell.register_magic_function(claim, "cell")
    shell.register_magic_function(move_every_control)


def claim(_, source):
    """A claim gets a copy of the names, so that later cells cannot come to depend on it."""
    shell = get_ipython()
    exec(compile(source, shell.compile.cache(source), "exec"), dict(shell.user_ns))


def move_every_control(_):
    from lessonlib.explorer import OPEN

    get_ipython().reset()  # an explorer must not need the notebook's variables any more
    assert OPEN
    for (_, alt), explorer in OPEN.items():
        background = explorer.background
        move_controls_of(explorer)
        assert explorer.background is background, f"slow, since draw changes the background: {alt}"


def move_controls_of(explorer):
    def picture_at(control, index):
        control.index = index
        assert "Traceback" not in explorer.readout.value, explorer.readout.value
        assert not re.search(r"\bnan\b", explorer.text), explorer.text
        return bytes(explorer.image.value)

    controls = list(explorer.controls.values())
    for control in controls:
        start, count = control.index, len(control.options)
        stops = [0, count - 1] if hasattr(control, "continuous_update") else range(count)
        pictures = {picture_at(control, index) for index in stops}
        assert len(pictures) > 1, f"{control.description} changes nothing"
        control.index = start
    for end in (0, 1):  # and all of them at one end together
        for control in controls:
            picture_at(control, end * (len(control.options) - 1))
