"""An explorer sends only what moves. Laid over the background, that must be the whole picture."""

import io
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image

from lessonlib.overlay import overlay
from lessonlib.plots import BLUE, RED, curves, panels


def rebuilt(background, picture):
    layer = Image.open(urlopen(overlay(background, picture))).convert("RGBA")
    return np.asarray(Image.alpha_composite(Image.fromarray(background), layer)).astype(int)


def drawn(fig):
    fig.canvas.draw()
    return np.array(fig.canvas.buffer_rgba())


@pytest.mark.parametrize("seed", range(3))
def test_a_busy_figure_is_truer_than_a_good_jpeg(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 30)
    fig, ax = panels(height=2)
    ax.plot(x, rng.random(30), "k.")
    ax.set(xlim=(0, 1), ylim=(0, 1))
    background = drawn(fig)
    curves(ax, x, rng.random((20, 30)))
    ax.fill_between(x, 0, rng.random(30), color=RED, alpha=0.3)
    ax.plot(x, rng.random(30), "o-", color=BLUE, markerfacecolor="white")
    picture = drawn(fig)
    Image.fromarray(picture[..., :3]).save(jpeg := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    theirs = np.abs(np.asarray(Image.open(jpeg)).astype(int) - picture[..., :3])
    ours = np.abs(rebuilt(background, picture) - picture)
    assert (ours > 8).sum() < (theirs > 8).sum() / 2


def test_a_photograph_keeps_its_greys_and_no_change_changes_nothing():
    white = np.full((40, 256, 4), 255, np.uint8)
    greys = white.copy()
    greys[..., :3] = np.random.default_rng(0).integers(0, 256, (40, 256, 1))
    assert np.abs(rebuilt(white, greys) - greys).max() <= 3
    assert np.array_equal(rebuilt(greys, white), white)
    assert np.array_equal(rebuilt(greys, greys), greys)
