"""The controls of an explorer. `live=False` is for work too slow to follow a drag."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np


def slider(
    label: str, values: Iterable[float], start: float, *, live: bool = True
) -> widgets.SelectionSlider:
    """A slider over the given values, which starts at the one nearest to `start`."""
    numbers = np.array(list(values)).tolist()
    return widgets.SelectionSlider(
        description=label,
        options=[(str(v) if isinstance(v, int) else f"{round(v, 14) + 0:.3g}", v) for v in numbers],
        index=int(np.abs(np.subtract(numbers, start)).argmin()),
        continuous_update=live,
        style={"description_width": "initial"},
        layout={"width": "350px"},
    )


def switch(
    label: str, options: Iterable[str] | Mapping[str, Any], start: str | None = None
) -> widgets.ToggleButtons:
    """A row of buttons. With a mapping, the keys are shown and `draw` gets the values."""
    choices = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
    return widgets.ToggleButtons(
        description=label,
        options=choices,
        index=0 if start is None else list(choices).index(start),
        style={"description_width": "initial", "button_width": "auto"},
        layout={"min_width": "350px"},
    ).add_class("widget-inline-hbox")  # a slider's arrangement, with the label beside the control
