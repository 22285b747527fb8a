"""Kernel time per move, for every slider of every lesson, in a real kernel."""

import numpy as np
from measure import USUAL, header, kernel, row

from coursekit import render
from coursekit.material import ROOT, code_cells, lesson_names

TIMER = """
import time as _time

def _move(control, trait, value):
    start = _time.perf_counter()
    setattr(control, trait, value)
    return _time.perf_counter() - start
"""
SWEEP = """
import itertools as _itertools, numpy as _np
from lessonlib.explorer import OPEN as _OPEN

def _sizes():
    # The bytes of each explorer's move, and of its whole picture as a good JPEG.
    import io
    from PIL import Image
    for each in _OPEN.values():
        for control in each.controls.values():
            control.index = len(control.options) // 2
        picture = Image.fromarray(_np.asarray(each.canvas.buffer_rgba())).convert("RGB")
        picture.save(whole := io.BytesIO(), "JPEG", quality=90, subsampling=0)
        yield len(each.image.value) + len(each.readout.value), whole.tell()

def _sweep(each):
    sliders = [c for c in each.controls.values() if hasattr(c, "continuous_update")]
    switches = [c for c in each.controls.values() if c not in sliders]
    for slider in sliders:
        start, modes = slider.index, []
        for mode in _itertools.product(*(range(len(s.options)) for s in switches)):
            for switch, index in zip(switches, mode):
                switch.index = index
            stops = [i for i in range(len(slider.options)) if i != start]
            stops = stops[:: 1 + len(stops) // 12]
            modes.append(float(_np.median([_move(slider, "index", i) for i in stops])))
            slider.index = start
        yield slider.description, slider.continuous_update, max(modes)
"""
USUAL_MOVES = "[_move(usual.widget.children[0], 'value', k) for k in range(1, 4)]"


def main():
    header(
        "explorer", "slider, in its slowest mode", "median move, ms", "usual redraw", "faster by"
    )
    live, sizes = [], []
    with kernel() as baseline:
        baseline(USUAL + TIMER)
        for name in lesson_names():
            with kernel() as run:
                for source in code_cells(render.lesson(ROOT, name)):
                    run(source)
                for k in range(run(TIMER + SWEEP, "len(_OPEN)")):
                    # Timed anew beside each explorer, because a machine's speed drifts.
                    usual = float(np.median(baseline("", USUAL_MOVES)))
                    for label, is_live, ours in run("", f"[*_sweep([*_OPEN.values()][{k}])]"):
                        label += " (on release)" * (not is_live)
                        row(f"{name[:2]}.{k + 1}", label, 1e3 * ours, 1e3 * usual, usual / ours)
                        live += [usual / ours] * is_live
                sizes += run("", "list(_sizes())")
    print(f"\n{len(live)} live sliders: median {np.median(live):.1f}×, slowest {min(live):.1f}×.")
    sent, whole = np.median(sizes, axis=0) / 1e3
    print(f"A move sends {sent:.0f} kB in the median, where the whole picture is {whole:.0f} kB.")
