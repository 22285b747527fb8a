"""From a key press on a slider to the new picture, in real JupyterLab."""

import ast
import tempfile
from pathlib import Path

import nbformat
import numpy as np
from lab import running_lab
from measure import header, row
from nbformat.v4 import new_code_cell

from coursekit import render
from coursekit.material import ROOT, code_cells, lesson_names

# The explorer just shown, as it is written under @interact: a new figure for each move.
UNDER_INTERACT = """
def _twin(making, names):
    import ipywidgets, matplotlib.pyplot as plt
    from lessonlib.explorer import OPEN
    from lessonlib.plots import add_legend
    plt.close(plt.figure())  # which starts the inline backend
    controls = list(OPEN.values())[-1].controls
    name, model = next((n, c) for n, c in controls.items() if hasattr(c, "continuous_update"))

    @ipywidgets.interact(value=ipywidgets.SelectionSlider(options=model.options, index=model.index))
    def redraw(value):
        exec(making, names)
        print(names["_draw"](**{{n: c.value for n, c in controls.items()}} | {{name: value}}))
        add_legend(names["_fig"])
        display(names["_fig"])

_twin(compile({making!r}, "twin", "exec"), dict(globals()))
"""
# What JupyterLab itself costs: a slider that only swaps between two ready pictures.
NO_WORK = """
import io, ipywidgets, PIL.Image
ready = [io.BytesIO(), io.BytesIO()]
for shade, png in enumerate(ready):
    PIL.Image.new("L", (1440, 560), 100 * shade).save(png, "PNG")
slider, image = ipywidgets.IntSlider(), ipywidgets.Image(value=ready[0].getvalue(), width=720)
slider.observe(lambda change: image.set_trait("value", ready[change.new % 2].getvalue()), "value")
ipywidgets.VBox([slider, image])
"""
SLOW_LINK = {
    "offline": False,
    "latency": 40,
    "downloadThroughput": 250e3,
    "uploadThroughput": 125e3,
}
MOVES = """async ([box, count]) => {
    const times = [], handle = box.querySelector(".noUi-handle");
    const frame = () => new Promise(requestAnimationFrame);
    const last = Number(handle.getAttribute("aria-valuemax"));
    let key = "ArrowRight";
    box.scrollIntoView();
    await new Promise(done => setTimeout(done, 300));  // for the cells that come into view
    for (let i = 0; i < count; i++) {
        const at = Number(handle.getAttribute("aria-valuenow"));
        key = at >= last ? "ArrowLeft" : at <= 0 ? "ArrowRight" : key;
        const start = performance.now();
        await new Promise(done => {
            box.addEventListener("load", done, {capture: true, once: true});
            setTimeout(done, 3000);  // a step that leaves the picture as it was
            handle.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        });
        await box.querySelector("img").decode().catch(() => {});
        times.push(performance.now() - start);
        await frame();
        await frame();
    }
    return times;
}"""


def figure_making(source):
    """An explorer's cell without what it works out ahead, which `@interact` could also keep."""
    *statements, call = ast.parse(source).body
    kept, drawn_on = [], {"panels"}
    for statement in statements:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        if drawn_on & {name.id for name in names}:
            kept.append(ast.unparse(statement))
            made = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            drawn_on |= {statement.name} if isinstance(statement, ast.FunctionDef) else made
    fig, draw = map(ast.unparse, call.value.args[:2])
    return "\n".join([*kept, f"_fig, _draw = {fig}, {draw}"])


def run(lab, folder, name, sources):
    nbformat.write(render.as_notebook([*map(new_code_cell, sources)]), folder / f"{name}.ipynb")
    lab.open(f"{name}.ipynb")
    lab.run_all()


def open_lesson(lab, folder, name):
    """Run a lesson, and return each explorer that has a slider with its twin under @interact."""
    sources, follows_the_hand = [], []
    for source in code_cells(render.lesson(ROOT, name)):
        sources.append(source)
        if "\nexplore(" in source and ("slider(" in source or "**controls(" in source):
            sources.append(UNDER_INTERACT.format(making=figure_making(source)))
            follows_the_hand.append("live=False" not in source)
    run(lab, folder, name, sources)
    twins = lab.page.locator(".widget-interact")
    twins.nth(len(follows_the_hand) - 1).locator("img").wait_for(state="attached")
    ours = lab.explorers().filter(has=lab.page.locator(".noUi-handle"))
    return list(zip(ours.all(), twins.all(), follows_the_hand, strict=True))


def main():
    with tempfile.TemporaryDirectory() as temporary, running_lab(folder := Path(temporary)) as lab:

        def compare(label, ours, theirs):
            ours, theirs = (
                float(np.median(lab.page.evaluate(MOVES, [box.element_handle(), count])))
                for box, count in [(ours, 25), (theirs, 5)]
            )
            row(label, ours, theirs, theirs / ours)
            return theirs / ours

        run(lab, folder, "no_work", [NO_WORK])
        floor = np.median(lab.page.evaluate(MOVES, [lab.explorers().element_handle(), 25]))
        print(f"\nA slider that draws nothing takes {floor:.0f} ms.")
        header("explorer", "ours, ms", "same figure under `@interact`", "faster by")
        ratios = []
        for name in lesson_names():
            for number, (*pair, is_live) in enumerate(open_lesson(lab, folder, name), start=1):
                ratio = compare(f"{name[:2]}.{number}" + " (on release)" * (not is_live), *pair)
                ratios += [ratio] * is_live
            lab.command("notebook:shutdown-kernel")
        print(f"\n{len(ratios)} live explorers: median {np.median(ratios):.1f}× faster, ", end="")
        print(f"slowest {min(ratios):.1f}×, {sum(ratio < 5 for ratio in ratios)} under 5×.")

        header("over 2 Mbit/s", "ours, ms", "same figure under `@interact`", "faster by")
        session = lab.page.context.new_cdp_session(lab.page)
        session.send("Network.enable")
        pairs = open_lesson(lab, folder, lesson_names()[3])
        session.send("Network.emulateNetworkConditions", SLOW_LINK)
        for number, (*pair, _) in enumerate(pairs, start=1):
            compare(f"03.{number}", *pair)
