"""Slider figures that follow the hand: the background is drawn once, and only what moves again."""

import gc
import html
import textwrap
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from threadpoolctl import ThreadpoolController

from lessonlib import plots
from lessonlib.controls import slider, switch
from lessonlib.overlay import overlay
from lessonlib.snapshot import snapshot

__all__ = ["explore", "slider", "switch"]

OPEN: dict[tuple, "Explorer"] = {}  # by notebook cell, so that running one again frees the old
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
LABELLER = html.escape(Path(__file__).with_name("labeller.js").read_text("utf-8"))


def explore(fig: Figure, draw: Callable[..., str | None], alt: str, **controls: Any) -> None:
    """Show `fig` under its controls, and call `draw(**values)` whenever one of them moves.

    Set limits and labels beforehand. `draw` adds what moves and may return a line of text, which
    appears under the figure. `alt` describes the starting picture for readers who cannot see it.
    """
    request = getattr(get_ipython(), "parent_header", None) or {}
    key = request.get("metadata", {}).get("cellId"), alt
    if key in OPEN:
        OPEN.pop(key).close(*controls.values())
        gc.collect()  # a figure is a web of cycles, and holds megabytes of pixels
    OPEN[key] = explorer = Explorer(fig, snapshot(draw), controls)
    still, metadata = plots.bundle(explorer.still(), alt)
    backdrop = overlay(0 * explorer.backdrop, explorer.backdrop)
    explorer.box.add_class(name := f"explorer-{explorer.image.model_id}")
    # The still is an output of its own, so it outlives the kernel. A live explorer hides it.
    explorer.trimmings.value = (
        f'<style data-alt="{html.escape(alt)}" onload="{LABELLER}">'
        f".{name} img {{background: url({backdrop}) 0 0 / 100% 100%}}"
        f".{name} .widget-label {{min-width: 110px}}"
        ".widget-toggle-button.mod-active {outline: 2px solid #2196f3; outline-offset: -2px}"
        f'img[src*="{still["image/png"][-64:]}"] {{display: none}}</style>'
    )
    view = {"version_major": 2, "version_minor": 0, "model_id": explorer.box.model_id}
    display({WIDGET_VIEW: view}, raw=True)
    display(still, metadata=metadata, raw=True)


class Explorer:
    def __init__(self, fig: Figure, draw: Callable, controls: dict[str, Any]) -> None:
        self.fig, self.axes, self.draw, self.controls = fig, fig.axes, draw, controls
        self.canvas: Any = fig.canvas
        for ax in self.axes:
            ax.autoscale_view()
            ax.set_autoscale_on(False)
        self.fixed, self.pools = set(self._artists()), ThreadpoolController()
        fig.patch.stale = True  # even if the figure has been drawn before
        self._paint()
        self.backdrop = np.array(self.background)  # sent once; moves are laid over it

        width = f"{int(fig.bbox.width) // plots.DENSITY}px"
        # A URL is a third longer than the bytes, but the browser shows it sooner.
        self.image = widgets.Image(format="url", layout={"width": width, "max_width": "100%"})
        self.readout = widgets.HTML(layout={"max_width": width}).add_class("readout")
        self.trimmings = widgets.HTML(layout={"display": "none"})
        row = widgets.Box(list(controls.values()), layout={"flex_flow": "wrap", "max_width": width})
        self.box = widgets.VBox([row, self.image, self.readout, self.trimmings])
        self._send()
        for control in controls.values():
            control.observe(self._on_move, "value")

    def still(self) -> np.ndarray:
        """The picture with its settings and readout beneath, for where no kernel runs."""
        settings = [
            f"{c.description}: {c.label}".replace(" ", "\xa0") for c in self.controls.values()
        ]
        texts = self.text, "Run the cell for live controls.  " + ",  ".join(settings)
        lines = [
            line for text in texts for line in textwrap.wrap(text, 120, break_on_hyphens=False)
        ]
        strip, ax = plots.panels(height=0.1 + 0.2 * len(lines))
        ax.remove()
        strip.text(0.01, 0.5, "\n".join(lines), va="center", size=9.5, parse_math=False)
        strip.canvas.draw()
        return np.vstack([self.canvas.buffer_rgba(), strip.canvas.buffer_rgba()])

    def close(self, *still_in_use: widgets.Widget) -> None:
        for control in self.controls.values():
            control.unobserve(self._on_move, "value")
        for widget in {*self.controls.values(), *self.box.children, self.box} - {*still_in_use}:
            for part in (widget, widget.layout, getattr(widget, "style", None)):
                if part is not None:
                    part.close()

    def _on_move(self, change: dict) -> None:
        if not all(getattr(c, "continuous_update", True) for c in self.controls.values()):
            self.readout.value = "Working…"
        try:  # BLAS's spare threads would go on spinning, on cores that the browser needs
            with self.pools.limit(limits=1, user_api="blas"):
                self._paint()
                self._send()
        except (Exception, KeyboardInterrupt):  # or the picture would seem stuck, with no word why
            self.readout.value = f"<pre role='alert'>{html.escape(traceback.format_exc())}</pre>"

    def _send(self) -> None:
        self.image.value = overlay(self.backdrop, np.asarray(self.canvas.buffer_rgba())).encode()
        self.readout.value = f'<div style="line-height: 1.5">{html.escape(self.text)}</div>'

    def _paint(self) -> None:
        for ax in self.axes:
            ax.set_prop_cycle(None)
        try:
            self.text = self.draw(**{name: c.value for name, c in self.controls.items()}) or ""
            self._lay_over_background([artist for artist in self._moving() if artist.get_visible()])
        finally:
            if self.fig.axes != self.axes or not self.fixed <= set(self._artists()):
                raise RuntimeError("`draw` cannot clear axes or add any. Do that before `explore`.")
            for artist in self._moving():
                artist.remove()
            for ax in self.axes:
                ax.containers.clear()

    def _lay_over_background(self, moving: list[Artist]) -> None:
        for ax in self.axes:
            ax.get_xlim()  # which carries out a pending `autoscale`
        if any(artist.stale for artist in self.fixed):  # at first, or if `draw` set a title, say
            plots.add_legend(self.fig)
            for artist in moving:
                artist.set_visible(False)
            self.canvas.draw()
            self.background = self.canvas.copy_from_bbox(self.fig.bbox)
            self.backdrop = np.zeros_like(self.background)  # so that none of the old shows through
            for artist in self.fixed:
                artist.stale = False
        self.canvas.restore_region(self.background)
        for artist in sorted(moving, key=lambda artist: artist.zorder):
            artist.set_visible(True)
            self.fig.draw_artist(artist)

    def _moving(self) -> list[Artist]:
        return [artist for artist in self._artists() if artist not in self.fixed]

    def _artists(self) -> list[Artist]:
        in_axes = [artist for ax in self.axes for artist in ax.get_children()]
        return [self.fig.patch, *self.fig.texts, *in_axes]
