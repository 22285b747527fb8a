"""One look for every figure, and the few drawing helpers that several lessons share."""

import base64
import io
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import matplotlib.style
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike
from PIL import Image

matplotlib.style.use(str(files("lessonlib") / "course.mplstyle"))

WIDTH_INCHES, DPI = 9, 160
DENSITY = 2  # image pixels per page pixel, for high-density screens

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
BLUE, RED, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY, BLACK = "#E69F00", "#56B4E9", "#8C8C8C", "#222222"

# One look per role, as in ax.plot(x, y, **TRUTH). Roles that meet differ in more than colour.
Look = dict[str, Any]
POINTS: Look = {"color": BLACK, "marker": "o", "linestyle": "none", "markersize": 4, "alpha": 0.7}
TRUTH: Look = {"color": BLACK, "linestyle": "--", "linewidth": 1.4}
FIT: Look = {"color": BLUE, "linestyle": "-"}
TRAIN: Look = {"color": SKY, "linestyle": "-."}
HELD_OUT: Look = {"color": RED, "linestyle": "-"}
LEAST_SQUARES: Look = {"color": GREY, "linestyle": (0, (4, 1.5))}
RIDGE: Look = {"color": BLUE, "linestyle": "-"}
LASSO: Look = {"color": RED, "linestyle": "-."}
ELASTIC_NET: Look = {"color": GREEN, "linestyle": (0, (1, 1))}
BIAS: Look = {"color": ORANGE, "linestyle": "--"}
VARIANCE: Look = {"color": PURPLE, "linestyle": "-."}
NOISE: Look = {"color": GREY, "linestyle": ":"}
TOTAL: Look = {"color": BLACK, "linestyle": "-"}
GUIDE: Look = {"color": GREY, "linestyle": "-", "linewidth": 0.9}
BEST: Look = {"color": BLACK, "marker": "*", "linestyle": "none", "markersize": 13, "zorder": 5}


def panels(columns: int = 1, rows: int = 1, height: float = 3.5, **options: Any) -> tuple:
    """A page-wide figure and its axes. `options` go to `Figure.subplots`."""
    fig = Figure(figsize=(WIDTH_INCHES, height), dpi=DPI, layout="constrained")
    FigureCanvasAgg(fig)
    return fig, fig.subplots(rows, columns, **options)


def show(fig: Figure, alt: str) -> None:
    """Display a finished figure. `alt` says what it shows, for readers who cannot see it."""
    add_legend(fig)
    canvas: Any = fig.canvas
    canvas.draw()
    data, metadata = bundle(np.asarray(canvas.buffer_rgba()), alt)
    display(data, metadata=metadata, raw=True)


def curves(ax: Axes, x: ArrayLike, ys: ArrayLike, **look: Any) -> None:
    """Draw each row of `ys` as a faint line; much quicker than one `plot` call each."""
    points = np.stack(np.broadcast_arrays(x, ys), axis=-1)
    look = {"color": BLUE, "alpha": 0.25, "linewidth": 0.8, **look}
    ax.add_collection(LineCollection(list(points), **look), autolim=ax.get_autoscale_on())


def bars(ax: Axes, x: ArrayLike, heights: ArrayLike, base: float = 0, **look: Any) -> None:
    """Draw an upright line from `base` to each height; much quicker than `bar` or `vlines`."""
    ends = np.c_[np.full(np.shape(heights), base), heights]
    curves(ax, np.c_[x, x], ends, **{"alpha": 1, "linewidth": 1.8, **look})


def stack_errors(
    ax: Axes, x: np.ndarray, bias_squared: np.ndarray, variance: np.ndarray, noise: float
) -> None:
    """Stack noise, bias² and variance over x. A bias² estimated below zero is drawn as zero."""
    top = noise + np.maximum(bias_squared, 0) + variance
    edges = [0 * x + ax.get_ylim()[0], 0 * x + noise, top - variance, top]
    layers = [("noise", "#D9D9D9"), ("bias²", ORANGE), ("variance", "#9C4F7C")]
    for (label, color), low, high in zip(layers, edges, edges[1:]):
        outline = np.c_[np.r_[x, x[::-1]], np.r_[high, low[::-1]]]
        # Not `fill`, which spends longer on updating the axis limits than on drawing.
        ax.add_artist(Polygon(outline, color=color, label=label, linewidth=0))


def note(ax: Axes, text: str, xy: tuple, offset: tuple = (0, 5), **look: Any) -> None:
    """Write `text` at `offset` points from the data point `xy`; from afar, with an arrow to it.

    A role such as `**RIDGE` lends its colour. The text runs on in the direction of the offset.
    """
    color = np.multiply(to_rgb(look.get("color", BLACK)), 0.8)  # darker, to be read on white
    ha = ("right", "center", "left")[int(np.sign(offset[0])) + 1]
    va = ("top", "center", "bottom")[int(np.sign(offset[1])) + 1]
    arrow = {"arrowstyle": "->", "color": color} if np.hypot(*offset) > 18 else None
    style: Look = {"color": color, "ha": ha, "va": va, "arrowprops": arrow}
    ax.annotate(text, xy, offset, textcoords="offset points", **style)


def mark_off_frame(ax: Axes, x: ArrayLike, y: ArrayLike, **look: Any) -> None:
    """Put a triangle on the top or bottom edge for each point that lies beyond it."""
    (x, y), (low, high) = np.broadcast_arrays(x, y), ax.get_ylim()
    for beyond, edge, marker in [(y > high, high, "^"), (y < low, low, "v")]:
        style: Look = {"color": look.get("color", BLACK), "clip_on": False, "scaley": False}
        ax.plot(x[beyond], np.full(beyond.sum(), edge), marker, in_layout=False, **style)


def label_lines(ax: Axes, names: Sequence[str], end: int = 0) -> None:
    """Name the first lines of `ax` beside their left (0) or right (-1) ends, without overlap."""
    lines, outward = ax.lines[: len(names)], 1 if end else -1
    points = [np.asarray(line.get_xydata()) for line in lines]
    tips = np.array([xy[xy[:, 0].argsort()[end]] for xy in points])
    ax.autoscale_view()
    to_axes = ax.transData + ax.transAxes.inverted()
    x, y = to_axes.transform(tips).T
    order, steps = y.argsort(), np.arange(len(y)) * 30 / ax.bbox.height
    pushed_up = np.maximum.accumulate(y[order] - steps)
    pushed_down = np.minimum.accumulate((y[order] - steps)[::-1])[::-1]
    for i, height in zip(
        order, np.clip((pushed_up + pushed_down) / 2, 0.03, 1 - steps[-1]) + steps
    ):
        color, place = lines[i].get_color(), (x[i] + 0.04 * outward, height)
        leader = {"arrowstyle": "-", "color": color, "linewidth": 0.6, "relpos": (not end, 0.5)}
        look: Look = {"ha": "left" if end else "right", "va": "center", "arrowprops": leader}
        ax.annotate(names[i], tips[i], place, textcoords="axes fraction", size=9.5, **look)


def add_legend(fig: Figure) -> None:
    """Put one legend under the figure, where it cannot cover a curve, for all that has a label."""
    entries: dict[str, Any] = {}
    for ax in fig.axes:
        if ax.get_legend() is None:
            handles, labels = ax.get_legend_handles_labels()
            entries.update(zip(labels, handles))
    if entries and not fig.legends:
        rows = math.ceil(sum(len(label) + 9 for label in entries) / 112)
        columns = math.ceil(len(entries) / rows)
        fig.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def bundle(pixels: np.ndarray, alt: str) -> tuple[dict, dict]:
    """A canvas's pixels as notebook output. A palette makes it a third of the size."""
    picture, png = Image.fromarray(pixels).convert("RGB"), io.BytesIO()
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(png, "PNG")
    metadata = {"image/png": {"width": picture.width // DENSITY, "alt": alt}}
    return {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": alt}, metadata
