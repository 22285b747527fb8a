"""Data, the Monte Carlo and explorers."""

import functools
from urllib.request import urlopen

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

from lessonlib import data, explorer
from lessonlib.bias_variance import GRID, decompose, simulate_fits
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import ORANGE, bars, mark_off_frame, panels, show, stack_errors
from lessonlib.snapshot import snapshot


def test_bundled_data():
    assert data.longley()[0].shape == (16, 6) and data.nile()[1].iloc[0] == 1120
    assert len(data.tecator(keep_duplicates=True)[1]) - len(data.tecator()[1]) == 22
    assert len(data.nhefs()) == 1566 and len(data.bikeshare()) == 8645


def test_generators_follow_their_seed_and_their_description():
    assert np.array_equal(data.noisy_sine(9, 1, seed=3)[1], data.noisy_sine(9, 1, seed=3)[1])
    X, y = data.linear_data(50_000, [1, -2], sigma=0.5, correlation=0.7, seed=0)
    np.testing.assert_allclose(np.cov(X.T), [[1, 0.7], [0.7, 1]], atol=0.03)
    assert np.std(y - X @ [1, -2]) == pytest.approx(0.5, abs=0.01)


def test_standardize_keeps_a_frame_and_zeroes_a_constant():
    frame = data.standardize(pd.DataFrame({"a": [1, 2, 3], "b": [0.1] * 3}))
    assert frame["a"].std(ddof=0) == pytest.approx(1) and not frame["b"].any()


@pytest.mark.parametrize("degree", [1, 5, 12])
def test_monte_carlo_matches_the_formula_for_least_squares(degree):
    x = np.linspace(0, 1, 25)
    smoother = np.vander(2 * GRID - 1, degree + 1) @ np.linalg.pinv(
        np.vander(2 * x - 1, degree + 1)
    )
    fits = simulate_fits(25, 0.3, degree, [0], seed=degree, draws=8000)[:, 0]
    bias2, variance = decompose(fits, data.sine(GRID))
    np.testing.assert_allclose(variance, 0.09 * np.sum(smoother**2, axis=1), rtol=0.07)
    np.testing.assert_allclose(bias2, (smoother @ data.sine(x) - data.sine(GRID)) ** 2, atol=0.005)


def test_squared_bias_is_right_on_average_with_few_draws():
    bias2, _ = decompose(np.random.default_rng(0).normal(size=(3, 100_000)), 0)
    assert abs(bias2.mean()) < 0.01


def test_a_snapshot_is_safe_from_later_cells():
    notebook = {"np": np, "cache": functools.cache}
    exec(
        "x, k = np.ones(2), 3\n@cache\ndef total(): return sum(k * v for v in x)\n"
        "table = {'f': lambda: k}\ndef draw(): return total() + table['f']()",
        notebook,
    )
    frozen = snapshot(notebook["draw"])
    exec("x += 1; k = 0; total = None", notebook)
    assert frozen() == 9


def test_a_snapshot_reaches_the_methods_of_a_notebook_class():
    notebook = {"k": 3}
    exec(
        "class A:\n def f(self): return k\nclass B(A):\n def g(self): return self.f() + A().f()\n"
        "def draw(): return B().g()",
        notebook,
    )
    frozen = snapshot(notebook["draw"])
    notebook.clear()
    assert frozen() == 6


@pytest.fixture
def open_explorer(monkeypatch):
    monkeypatch.setattr(explorer, "OPEN", {})

    def open_explorer():
        fig, ax = panels()
        ax.set(xlim=(0, 1), ylim=(0, 1))

        def draw(height, kind):
            ax.bar([0.5], [1 / height], width=0.1, label=kind)
            return "<b>"

        explore(fig, draw, "alt", height=slider("h", range(4), 2), kind=switch("k", ["a", "b"]))
        return explorer.OPEN[None, "alt"]

    return open_explorer


def test_a_move_leaves_no_trace_and_an_error_shows(open_explorer):
    opened = open_explorer()
    first, control = bytes(opened.image.value), opened.controls["height"]
    control.value = 3
    assert bytes(opened.image.value) != first and "&lt;b&gt;" in opened.readout.value
    control.value = 0
    assert "ZeroDivisionError" in opened.readout.value
    control.value = 2
    assert bytes(opened.image.value) == first and "Error" not in opened.readout.value


def test_running_a_cell_again_frees_its_widgets(open_explorer):
    alive = ipywidgets.widgets.widget._instances
    open_explorer()
    count = len(alive)
    open_explorer()
    assert len(alive) == count


def test_an_interrupted_move_says_so():
    def draw(k):
        if k == 2:
            raise KeyboardInterrupt

    opened = explorer.Explorer(panels()[0], draw, {"k": slider("k", [1, 2], 1)})
    opened.controls["k"].value = 2
    assert "KeyboardInterrupt" in opened.readout.value


def test_autoscaling_in_draw_gives_a_whole_new_picture():
    fig, ax = panels()

    def draw(k):
        ax.plot([0, k], [0, k])
        ax.autoscale()

    opened = explorer.Explorer(fig, draw, {"k": slider("k", [1, 100], 1)})
    first = opened.background
    opened.controls["k"].value = 100
    sent = Image.open(urlopen(bytes(opened.image.value).decode())).convert("RGBA")
    assert opened.background is not first and np.asarray(sent)[..., 3].all()


def test_a_figure_and_a_slider_from_earlier_cells_serve_again(monkeypatch):
    monkeypatch.setattr(explorer, "OPEN", {})
    (fig, ax), height, pictures = panels(), slider("h", [0.2, 0.8], 0.2), []
    ax.set(xlim=(0, 1), ylim=(0, 1))
    show(fig, "alt")
    for _ in range(2):
        explore(fig, lambda height: ax.axhline(height) and None, "alt", height=height)
        opened = explorer.OPEN[None, "alt"]
        for height.index in (1, 0):
            pictures.append(bytes(opened.image.value))
    assert pictures[0] != pictures[1] and pictures[2:] == pictures[:2]
    assert height.comm is not None and not ax.lines


def test_a_move_takes_one_blas_thread_and_gives_the_rest_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        controls = {"k": slider("k", [1, 2], 1)}
        opened = explorer.Explorer(panels()[0], lambda k: str(threads()), controls)
        before, controls["k"].value = threads(), 2
        assert opened.text == "{1}" and threads() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda ax, k: ax.set_title(f"k = {k}"),
        lambda ax, k: ax.set_xlabel(f"k = {k}"),
        lambda ax, k: ax.set_ylim(0, k + 1),
        lambda ax, k: ax.set_yscale(["linear", "log"][k - 1]),
        lambda ax, k: ax.yaxis.set_inverted(k == 2),
        lambda ax, k: ax.figure.set_facecolor(str(k / 4)),
        lambda ax, k: ax.set_xticks([k / 4]),
        lambda ax, k: ax.lines[0].set_ydata([0.5, k / 4 + 0.5]),
        lambda ax, k: ax.figure.suptitle(f"k = {k}"),
    ],
)
def test_draw_may_change_the_background(change):
    fig, ax = panels()
    ax.plot([0, 1], [0.5, 1])
    opened = explorer.Explorer(fig, lambda k: change(ax, k) and None, {"k": slider("k", [1, 2], 1)})
    pictures = []
    for k in (2, 1, 2):
        opened.controls["k"].value = k
        pictures.append(np.asarray(fig.canvas.buffer_rgba()).astype(int))
    moved, returned = (np.abs(pictures[0] - other).sum() for other in pictures[1:])
    assert moved > 10 * returned and "Error" not in opened.readout.value


@pytest.mark.parametrize("change", [lambda ax: ax.clear(), lambda ax: ax.twinx()])
def test_what_draw_cannot_do_says_so(change):
    fig, ax = panels()
    with pytest.raises(RuntimeError, match="cannot clear axes or add any"):
        explorer.Explorer(fig, lambda: change(ax), {})


def test_errors_are_stacked_as_noise_then_bias_then_variance():
    _, ax = panels()
    stack_errors(ax, np.array([0.0, 1]), np.array([2, -1]), np.array([4, 4]), noise=1)
    tops = {patch.get_label(): patch.get_xy()[:2, 1].tolist() for patch in ax.patches}
    assert tops == {"noise": [1, 1], "bias²": [3, 1], "variance": [7, 5]}


@pytest.mark.parametrize(("bias2", "variance", "wanted"), [(8, 1, ORANGE), (1, 8, "#9C4F7C")])
def test_the_larger_error_paints_the_middle_of_the_stack(bias2, variance, wanted):
    fig, ax = panels()
    ax.set(xlim=(0, 1), ylim=(0, 10))
    stack_errors(ax, np.array([0.0, 1]), np.full(2, bias2), np.full(2, variance), noise=1)
    fig.canvas.draw()
    picture = np.asarray(fig.canvas.buffer_rgba())
    red, green, blue, _ = picture[len(picture) // 2, picture.shape[1] // 2]
    assert f"#{red:02X}{green:02X}{blue:02X}" == wanted


def test_points_beyond_the_frame_are_marked_on_its_edge():
    _, ax = panels()
    ax.set(ylim=(0, 1))
    mark_off_frame(ax, [1, 2, 3], [5, 0.5, -2])
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[1, 1]], [[3, 0]]]


def test_bars_rise_from_their_base():
    _, ax = panels()
    bars(ax, range(1, 3), [5, -2], base=0.5)
    ends = [bar.tolist() for bar in ax.collections[0].get_segments()]
    assert ends == [[[1, 0.5], [1, 5]], [[2, 0.5], [2, -2]]]
