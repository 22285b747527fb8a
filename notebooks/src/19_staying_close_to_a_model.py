# %% [markdown]
# # 19 · Staying close to a model
#
# *You have a good model and fifty new examples. How far should you let it move?*
#
# <slide>A network has learned to read the signals of **MNIST-1D**: 40 generated numbers that hide one of ten shapes. Now the sensor is moved to a room with an echo, and we can afford to label only fifty signals there.</slide> <slide more>We could train a new network on those, keep the old one as it is, or **fine-tune**: carry on training from the old weights.</slide>

# %%
import numpy as np
from scipy.special import expit, rel_entr, softmax

from lessonlib import data, fit, path

# %% change={"n, seed = 50, 0": "n, seed = 20, 1"}
n, seed = 50, 0  # change these and run again: try n = 300
signals, labels = data.mnist1d()
signals = np.float32(signals)
echoed = (signals + 0.8 * np.roll(signals, 2, axis=1)) / 1.28  # about as loud as before
old_rows, new_rows, validation, test = np.split(np.arange(5000), [3000, 3500, 4000])

# %% [markdown]
# You need little about networks here. <slide>Our network is that of lesson 13: three linear **layers** in a row, with negative values set to zero between them.</slide> It turns a signal into ten scores, and the **softmax** turns those into probabilities, $q_k \propto e^{\text{score}_k}$. Each layer is a matrix $W$, with its intercepts as the last row. `gradients` applies the chain rule to lesson 01's log loss, and you may take it on trust.


# %%
def forward(net, X):
    """The input to each layer, and the scores."""
    inputs = [X]
    for W in net[:-1]:
        inputs.append(np.maximum(inputs[-1] @ W[:-1] + W[-1], 0))
    return inputs, inputs[-1] @ net[-1][:-1] + net[-1][-1]


# %%
def error(net, X, rows):
    return 100 * np.mean(forward(net, X[rows])[1].argmax(axis=1) != labels[rows])


# %%
def gradients(net, X, y):
    inputs, scores = forward(net, X)
    slope, found = (softmax(scores, axis=1) - (y[:, None] == np.arange(10))) / len(y), []
    for W, x in zip(net[::-1], inputs[::-1]):
        found.insert(0, np.vstack([x.T @ slope, slope.sum(axis=0)]))
        slope = slope @ W[:-1].T * (x > 0)
    return found


# %% [markdown]
# <slide more>First comes **pretraining**, on 3,000 clean signals, with a little ridge and random shifts to make the most of them.</slide>


# %%
def pretrain(seed, steps=8000):
    rng, shapes = np.random.default_rng(seed), [(41, 64), (65, 64), (65, 10)]
    net = [np.float32(rng.normal(0, np.sqrt(2 / shape[0]), shape)) for shape in shapes]
    for t in range(steps):
        rows = rng.choice(old_rows, 50)
        shifted = np.roll(signals[rows], rng.integers(-4, 5), axis=1)
        for W, gradient in zip(net, gradients(net, shifted, labels[rows])):
            W -= 0.4 * (1 - t / steps) * (gradient + 0.002 * W)
    return net


# %%
pretrained = pretrain(seed)

# %% [markdown]
# <slide more>Fine-tuning is gradient descent on the new examples.</slide> Our function begins at the `start` that we give it. Ignore `lam`, `centre` and `replay` for now. <slide lead>We follow the error in both rooms, averaged over four samples of fifty. For comparison, we also train a network from random weights.</slide>

# %%
times = [0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 300]


def fine_tune(start, rows, eta=0.03, lam=0, centre=1, replay=0):
    """A copy of the network at each of `times`."""
    rng, net, checkpoints = np.random.default_rng(0), start, [start]
    for t in range(1, times[-1] + 1):
        again = rng.choice(old_rows, replay)
        X, y = np.vstack([echoed[rows], signals[again]]), labels[np.r_[rows, again]]
        layers = zip(net, gradients(net, X, y), start)
        net = [np.float32(W - eta * (slope + lam * (W - centre * W0))) for W, slope, W0 in layers]
        checkpoints += [net] * (t in times)
    return checkpoints


# %%
def both_errors(checkpoints):
    """Test errors with the echo (first row) and without it (second row)."""
    return np.array([[error(net, X, test) for net in checkpoints] for X in (echoed, signals)])


# %%
samples = [np.random.default_rng([seed, k]).choice(new_rows, n, replace=False) for k in range(4)]
plain = np.mean([both_errors(fine_tune(pretrained, rows)) for rows in samples], axis=0)
from_scratch = both_errors(fine_tune(pretrain(seed, steps=0), samples[0], eta=0.1))[0]

# %% tags=["figure"]
# Figure: a signal and its echo, and the errors during fine-tuning.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLACK, BLUE, FIT, GREEN, GREY, GUIDE, HELD_OUT, POINTS, RED
from lessonlib.plots import LEAST_SQUARES, note, panels, show

OLD_TASK = {"color": BLUE, "linestyle": "-."}


def frame_steps(ax):
    ax.set_xscale("symlog", linthresh=1, linscale=0.4)
    ax.set_xticks([0, 1, 10, 100], [0, 1, 10, 100])
    ax.set(xlabel="step t", ylabel="test error (%)", xlim=(0, times[-1]), ylim=(15, 95))


fig, (left, right) = panels(2, height=3.6, width_ratios=[2, 5])
left.plot(signals[0] + 5, color=BLUE, linewidth=1.3)
left.plot(echoed[0], color=RED, linewidth=1.3)
left.set_yticks([5, 0], ["old", "new"])
left.set(xlabel="position", title="One signal, two rooms")
frame_steps(right)
for errors, look, name, at, side in [
    (from_scratch, LEAST_SQUARES, "new room, from scratch", 11, 6),
    (plain[0], HELD_OUT, "new room, fine-tuned", 1, 6),
    (plain[1], OLD_TASK, "old room, fine-tuned", 2, -6),
]:
    right.plot(times, errors, **look)
    note(right, name, (times[at], errors[at]), (0 if at == 11 else 4, side), **look)
right.plot(times[plain[0].argmin()], plain[0].min(), **BEST)
right.set_title(f"After step {times[plain[0].argmin()]}, training makes both tasks worse")
show(
    fig,
    "A network trained from scratch stays above 75% error. The fine-tuned one improves quickly on "
    "echoed signals and then worsens, while its error on the old signals climbs throughout.",
)

# %% [markdown]
# <slide more>From scratch, fifty examples teach almost nothing: guessing would be 90% wrong.</slide> <slide>In the new room the old network starts at about 60% error, and a few steps bring it to about 45%. But then it memorizes the fifty and gets worse again, and all the while it is losing the task that it knew. The old weights were worth far more than the new data, and nothing in the loss says so.</slide>

# %% tags=["claim"]
assert from_scratch.min() > 75 and abs(plain[0, 0] - 60) < 5 and abs(plain[0].min() - 45) < 4
assert plain[0, -1] > plain[0].min() + 5 and plain[1, -1] > 2 * plain[1, 0]
for eta in (0.03, 0.3):
    assert both_errors(fine_tune(pretrain(1, steps=0), samples[1], eta))[0].min() > 75

# %% tags=["claim", "identity"]
from scipy.special import log_softmax

rng, X, y = np.random.default_rng(0), np.float64(echoed[:20]), labels[:20]
nudges = [1e-7 * rng.normal(size=W.shape) for W in pretrained]
moved = ([W + sign * nudge for W, nudge in zip(pretrained, nudges)] for sign in (1, -1))
above, below = (-log_softmax(forward(net, X)[1], axis=1)[range(20), y].mean() for net in moved)
predicted = sum(np.sum(g * nudge) for g, nudge in zip(gradients(pretrained, X, y), nudges))
assert np.isclose((above - below) / 2, predicted, rtol=1e-4, atol=0)

# %% [markdown]
# **After this lesson you can** keep a model near its starting point in three senses (in its weights, in the rank of the change, and in its outputs), and say what each buys over simply stopping early.
#
# **You need** the SVD of [lesson 03](03_ridge_geometry_and_svd.ipynb), the soft threshold of [lesson 04](04_lasso_and_sparsity.ipynb) and the priors of [lesson 06](06_bayesian_map.ipynb). **New symbols:** old weights $W_0$, their change $\Delta = W - W_0$, its rank $k$ and factors $P$ and $Q$, an old model's probabilities $q_0$, and a reward $R$.
#
# ## Part 1 · Close in the weights
#
# *About 40 minutes.*
#
# ### Move the centre of the penalty
#
# <slide lead>Ridge is a prior centred on zero, which says "before the data, I expect nothing". We know better: we expect the old weights, $W_0$. So, as lesson 06 suggested, we move the centre. Writing $\lVert\cdot\rVert^2$ for the sum of squared entries, we minimize</slide>
#
# $$\text{loss}(W) + \frac\lambda2\lVert W - W_0\rVert^2.$$
#
# <slide more>This is known as **L2-SP**, for "starting point".</slide> <slide>For a linear model the penalty needs no new solver. Put $w = w_0 + \Delta$, and the residual becomes $(y - Xw_0) - X\Delta$: ordinary ridge, fitted to the old model's mistakes. Each direction keeps lesson 03's share $s_j$ of the change that the new data ask for, and **where the data say nothing, the old model stands**.</slide> <slide lead>We can pull the network toward $W_0$, or toward zero, which is the usual ridge, or **weight decay**.</slide> In `fine_tune` these are `centre=1` and `centre=0`.

# %% [markdown]
# **Predict.** The faint curves, almost hidden for now, have no penalty. Will a pull toward the old weights lower the *bottom* of the new room's curve? And what will a pull toward zero do?

# %% tags=["figure"]
# Explorer: fine-tuning with a pull toward the old weights or toward zero.
strengths = [0, 0.03, 0.1, 0.3, 1, 3, 10]
pulled = {
    (lam, centre): both_errors(fine_tune(pretrained, samples[0], lam=lam, centre=centre))
    for lam in strengths
    for centre in (0, 1)
}
fig, ax = panels(height=3.4)
frame_steps(ax)
for errors, look in zip(pulled[0, 1], [HELD_OUT, OLD_TASK]):
    ax.plot(times, errors, **look, alpha=0.25)


def draw(lam, centre):
    new, old = pulled[lam, centre]
    ax.plot(times, new, **HELD_OUT, label="new room")
    ax.plot(times, old, **OLD_TASK, label="old room")
    return (
        f"New room: {new.min():.0f}% at best, {new[-1]:.0f}% at the end. Old room: {old[-1]:.0f}%."
    )


explore(
    fig,
    draw,
    "With a very weak penalty, the error in the new room dips and rises again, and the error in the old "
    "room rises throughout.",
    lam=slider("λ", strengths, start=0.03),
    centre=switch("pull toward", {"the old weights": 1, "zero": 0}),
)

# %% [markdown]
# **Try this.** Raise λ to 1, and then to 10. Go back to 1, and pull toward zero.
#
# <details><summary>What you should see</summary>
#
# <slide>At λ = 1 the curves level off near the dip, where early stopping would halt, and do not go below it by more than a point or so. At 10 the network is held too near its start to adapt fully. A pull of 1 toward zero erases what it knew: both errors end near guessing.</slide>
#
# </details>
#
# <slide>**The pull toward $W_0$ holds the network about where early stopping would have left it.**</slide> <slide more>That is no accident. Take one direction in which the data ask for a change Δ of 1, so that the loss is $\frac h2(\Delta - 1)^2$, with curvature $h$.</slide> <slide more>A gradient step of size η closes the share $\eta h$ of the remaining gap.</slide> <slide lead>The penalty settles where the two slopes cancel, $h(\Delta - 1) + \lambda\Delta = 0$. So early stopping and the penalty move by</slide>
#
# $$\underbrace{1 - (1 - \eta h)^t}_{t \text{ steps from } W_0} \qquad\text{and}\qquad \underbrace{\frac{h}{h + \lambda}}_{\text{the penalty}}.$$
#
# <slide more>Both are near 1 for large $h$. For small $h$ they are about $\eta t h$ and $h/\lambda$, which agree when $\lambda = 1/(\eta t)$. Early stopping was already shrinking toward the start.</slide> (Lesson 12 has the full story.)

# %% tags=["claim"]
free, held, tight = (pulled[lam, 1][0] for lam in (0, 1, 10))
assert abs(held[-1] - free.min()) < 4 and held.min() > free.min() - 1.5 and tight[-1] > held[-1] + 3
assert pulled[1, 0][:, -1].min() > 85
h = np.logspace(-3, 1, 50)
assert np.abs(1 - (1 - 0.03 * h) ** 30 - h / (h + 1 / 0.9)).max() < 0.22

# %% [markdown]
# ### Forgetting, and replay
#
# <slide>The loss of an old skill is called **catastrophic forgetting**. Staying near $W_0$ limits it, but treats every direction alike, whether the old task needs it or not.</slide> <slide more>If we still have the old data, we can ask for what we really want. **Replay** mixes old examples into every step, so that the old loss itself is the penalty.</slide> <slide lead>Our replay adds as many old examples as new ones, drawn afresh each time. We trace what each method trades, with our fifty new examples and with ten times as many.</slide>


# %%
def trade_offs(rows):
    stopped, replayed = (fine_tune(pretrained, rows, replay=each) for each in (0, len(rows)))
    held = [fine_tune(pretrained, rows, lam=lam)[-1] for lam in (10, 3, 1, 0.1)]
    return [both_errors(nets) for nets in (stopped, held, replayed)]


trades = {len(rows): trade_offs(rows) for rows in (samples[0], new_rows)}

# %% tags=["figure"]
# Figure: error on the new task against error on the old one, for three ways to stay close.
fig, axes = panels(len(trades), height=3.6, sharex=True, sharey=True, squeeze=False)
for ax, (size, (stopped, held, replayed)) in zip(axes[0], trades.items()):
    ax.plot(*stopped[::-1], ".-", color=RED, label="plain, step by step")
    ax.plot(*held[::-1], "s--", color=BLUE, label="pulled to the old weights, λ = 10 to 0.1")
    ax.plot(*replayed[::-1], "^:", color=GREEN, label="replay, step by step")
    note(ax, "the old network", stopped[::-1, 0], (8, 0))
    ax.set(xlabel="error in the old room (%)", title=f"{size} new examples: lower left is better")
axes[0, 0].set_ylabel("error in the new room (%)")
show(
    fig,
    "With fifty examples all three methods lie near one curve, on which the old error rises as "
    "the new one falls. With 500, replay leaves that curve toward the lower left.",
)

# %% [markdown]
# <slide>With fifty examples, stopping, the pull and replay lie near one curve.</slide> Replay makes long training safe for the old task, but a few plain steps reach much the same place. <slide more>With 500 there is enough to learn both rooms, and **replay reaches a pair of errors that neither stopping nor the pull can.**</slide> <slide more>If you care about both tasks, measure both: the new one's validation error will never warn you of forgetting.</slide>

# %% tags=["claim"]


def lead(rival, replayed):
    """How far replay ends below the rival's new error, at the same error on the old task."""
    new, old = rival[:, rival[1].argsort()]
    return np.interp(replayed[1, -1], old, new) - replayed[0, -1]


for size, (stopped, held, replayed) in trades.items():
    assert replayed[1, -1] < stopped[1, -1] - 10
    assert min(lead(stopped, replayed), lead(held, replayed)) > 5 or size == 50
assert lead(trades[50][0], trades[50][2]) < 5
other = pretrain(1)
for rows, escapes in [(samples[1], False), (samples[2], False), (new_rows, True)]:
    stopped, replayed = (both_errors(fine_tune(other, rows, replay=k)) for k in (0, len(rows)))
    assert (lead(stopped, replayed) > 5) == escapes

# %% [markdown]
# ### On real data: from spring to summer
#
# <slide>Lesson 07 forecast Washington's hourly bike rentals by ridge, with a column for each hour of a working day and of a day off, and three for the weather. We fit that model on winter and spring. Then we get the counts for a few summer days, picked at random, and predict the rest of the summer.</slide>

# %%
hours = data.bikeshare()
hour_of_week = np.eye(48)[hours["hr"] + 24 * hours["workingday"]]
table = np.c_[hour_of_week, hours[["temp", "hum", "windspeed"]]]
rentals, day = hours["bikers"].to_numpy(float), hours["day"].to_numpy()

# %% [markdown]
# <slide lead>The pull toward the old weights is ridge on the old model's mistakes. Its rivals are ordinary ridge on the summer days, the old model untouched, and the old model **rescaled** by a new slope and intercept.</slide>


# %%
def summer_errors(old, known, unknown):
    """Mean squared errors on the unknown rows, from the old model's predictions and known rows."""
    X, y, X_new, lams = table[known], rentals[known], table[unknown], np.logspace(-5, 2, 15)
    guesses = {
        "toward the old weights": old[unknown] + path(X, y - old[known], lams).predict(X_new),
        "toward zero": path(X, y, lams).predict(X_new),
        "old model, rescaled": np.polyval(np.polyfit(old[known], y, 1), old[unknown]),
        "old model": old[unknown],
    }
    return {name: np.mean((g - rentals[unknown]) ** 2, axis=-1) for name, g in guesses.items()}


# %%
def best_misses(days, old_until=171, season=range(172, 266), seed=seed):
    """Each method's root mean squared error over 30 draws of the days, at its best λ."""
    old = fit(table[day <= old_until], rentals[day <= old_until], 1e-4).predict(table)
    rng, runs = np.random.default_rng(seed), []
    for _ in range(30):
        known = np.isin(day, rng.choice(season, days, replace=False))
        runs.append(summer_errors(old, known, np.isin(day, season) & ~known))
    return {name: np.sqrt(np.mean([run[name] for run in runs], axis=0).min()) for name in runs[0]}


# %%
by_days = {days: best_misses(days) for days in (1, 2, 4, 8, 16, 32)}

# %% tags=["figure"]
# Figure: error on summer's rentals against the number of summer days seen.
fig, ax = panels(height=3.4)
for name, look, at, offset in [
    ("toward zero", {"color": RED, "marker": "."}, 2, (5, 3)),
    ("old model", LEAST_SQUARES, 16, (0, 4)),
    ("old model, rescaled", {"color": GREEN, "linestyle": ":", "marker": "^"}, 16, (0, 5)),
    ("toward the old weights", {"color": BLUE, "linestyle": "--", "marker": "s"}, 4, (-4, -6)),
]:
    ax.semilogx(list(by_days), [misses[name] for misses in by_days.values()], **look)
    note(ax, name, (at, by_days[at][name]), offset, color=look["color"])
ax.set_xticks(list(by_days), list(by_days))
ax.minorticks_off()
ax.set(xlabel="summer days seen", ylabel="typical miss, bikes an hour")
saving = 1 - by_days[2]["toward the old weights"] / by_days[2]["toward zero"]
ax.set_title(f"With two days, centring on the old weights misses by {saving:.0%} less than on zero")
show(
    fig,
    "With one or two summer days, shrinking toward the old weights is far better than shrinking "
    "toward zero. By sixteen days they agree. With one day the untouched model does as well.",
)

# %% [markdown]
# <slide>With a day or two the centre matters greatly, though rescaling, with only two numbers to learn, does nearly as well. By sixteen days the data have outvoted the prior, and either centre will do. And a single day buys nothing over the untouched model: no λ holds the intercept, so one odd day shifts the whole summer's forecast.</slide> A model that knew only winter (`old_until=79`) has more to learn, and gains even from that. <slide>**The old model is worth most when new data are scarce, and leaving it alone is a rival to be beaten.** (Each λ was chosen with hindsight, which flatters the two ridges a little.)</slide>

# %% tags=["claim"]
for run in range(3):
    spring, winter = (best_misses(1, last, seed=run) for last in (171, 79))
    assert spring["toward the old weights"] > 0.95 * spring["old model"]
    assert winter["toward the old weights"] < 0.9 * winter["old model"]
for setting in [{}, {"seed": 1}, {"old_until": 79}, {"old_until": 265, "season": range(266, 355)}]:
    few, many = (best_misses(days, **setting) for days in (2, 16))
    near, zero, rescaled, _ = few
    assert few[near] < 0.9 * few[zero] and few[rescaled] < 1.12 * few[near]
    assert abs(many[near] / many[zero] - 1) < 0.05 and many[near] < 0.85 * many["old model"]

# %% [markdown]
# ## Part 2 · Close in rank
#
# *About 30 minutes.*
#
# ### A lasso on singular values
#
# A change can be large and still be simple. <slide>By the SVD, any change to a layer is a sum $\Delta = \sum_j d_j u_j v_j^\top$, in which each term reads one pattern in the layer's input and writes one pattern to its output. The number of terms is the **rank**.</slide> <slide more>A low rank means a sparse list of singular values $d_j$, and we know how to ask for sparsity: penalize their sum, the **nuclear norm**.</slide>
#
# <slide lead>Take the simplest case, in which we see the change directly, as a noisy matrix $Z$. Then</slide>
#
# $$\frac12\lVert Z - \Delta\rVert^2 + \lambda\sum_j d_j(\Delta) \quad\text{is least at}\quad \hat\Delta = \sum_j S\big(d_j(Z), \lambda\big)\,u_j v_j^\top,$$
#
# <slide more>where $u_j$ and $v_j$ belong to $Z$, and $S$ is lesson 04's soft threshold: subtract λ, and stop at zero.</slide>
#
# <details><summary>Derivation</summary>
#
# Multiplying by $U^\top$ and $V$ changes neither a sum of squares nor any singular value, so we may suppose that $Z$ is diagonal. Now set the other entries of Δ to zero. That lowers the squared error, and cannot raise the penalty, since a matrix's nuclear norm is at least the sum of the sizes of its diagonal entries. What remains is $\frac12(Z_{jj} - \Delta_{jj})^2 + \lambda\lvert\Delta_{jj}\rvert$ for each $j$: the lasso in one dimension.
#
# </details>


# %%
def shrink_rank(Z, lam):
    U, d, Vt = np.linalg.svd(Z, full_matrices=False)
    return U * np.maximum(d - lam, 0) @ Vt


# %%
def noisy_change(rank, seed, size=30, sigma=1):
    """A true change with `rank` equal singular values and entries of size 1, and a noisy view."""
    rng, waves = np.random.default_rng(seed), np.pi * (np.arange(size)[:, None] + 0.5) / size
    patterns = np.cos(waves * np.roll(np.arange(size), -1)[:rank])
    patterns /= np.linalg.norm(patterns, axis=0)
    change = size / np.sqrt(rank) * patterns @ patterns[:, ::-1].T
    return change, change + rng.normal(0, sigma, change.shape)


# %% [markdown]
# **Predict.** The true change has rank 2, and the noise is as strong as the change. Where would you put the threshold? Will it still beat ridge, which shrinks every singular value by one factor, when the true rank is 30?


# %% tags=["figure"]
# Explorer: soft-thresholding the singular values of a noisy matrix.
def show_matrix(ax, matrix):
    ax.imshow(matrix, cmap="RdBu_r", vmin=-3, vmax=3, interpolation="nearest")


fig, axes = panels(3, height=3.2, width_ratios=[1, 1, 1.3])
for ax, title in zip(axes, ["Truth", "Estimate"]):
    ax.set(title=title, xticks=[], yticks=[], xlim=(-0.5, 29.5), ylim=(29.5, -0.5), aspect="equal")
axes[2].set(title="Singular values", xlabel="j", xlim=(0, 31), ylim=(-1, 34))


def draw(lam, rank):
    change, Z = noisy_change(rank, seed)
    estimate, d = shrink_rank(Z, lam), np.linalg.svd(Z, compute_uv=False)
    show_matrix(axes[0], change)
    show_matrix(axes[1], estimate)
    axes[2].plot(1 + np.arange(30), d, "o", color=GREY, fillstyle="none", label="seen")
    axes[2].plot(1 + np.arange(30), np.maximum(d - lam, 0), ".", color=RED, label="kept")
    ridge = Z * np.sum(Z * change) / np.sum(Z**2)
    ours, theirs = (np.mean((each - change) ** 2) for each in (estimate, ridge))
    return f"{np.sum(d > lam)} kept. Squared error {ours:.2f}; ridge at its best gets {theirs:.2f}."


explore(
    fig,
    draw,
    "A smooth pattern of rank 2, and a speckled view of it. Two singular values stand far above "
    "the other 28.",
    lam=slider("λ", range(0, 21), start=0),
    rank=slider("true rank", [1, 2, 4, 8, 16, 30], start=2),
)

# %% [markdown]
# **Try this.** Find the best λ at rank 2, and again at rank 30.
#
# <details><summary>What you should see</summary>
#
# Near λ = 7 most of the noise's singular values are gone. <slide lead>At rank 2 the best threshold leaves under half of ridge's error. At rank 30 nothing stands out from the noise, and no λ beats ridge.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: a change of rank 2, seen through noise and recovered.
change, Z = noisy_change(2, seed)
fig, axes = panels(3, height=2.9)
views = {"Truth": change, "Seen": Z, "Thresholded at 7": shrink_rank(Z, 7)}
for ax, (name, matrix) in zip(axes, views.items()):
    show_matrix(ax, matrix)
    ax.set(
        title=name if name == "Truth" else f"{name}: error {np.mean((matrix - change) ** 2):.2f}",
        xticks=[],
        yticks=[],
    )
show(
    fig,
    "A smooth pattern, a speckled copy, and the thresholded copy, which is nearly smooth again.",
)

# %% [markdown]
# <slide>Noise spreads itself over all the singular values, while a simple change piles into a few.</slide> <slide more>So **the nuclear norm beats ridge when a few singular values stand clear of the noise**, just as the lasso does with a few large weights. It loses when the change is spread evenly, and low rank is no help if the noise buries it.</slide>

# %% tags=["claim"]
for size, sigma in [(30, 1), (20, 0.5), (50, 2)]:
    for rank in (2, size):
        change, Z = noisy_change(rank, size, size, sigma)
        best = min(np.sum((shrink_rank(Z, lam) - change) ** 2) for lam in range(25))
        ratio = best / np.sum((Z * np.sum(Z * change) / np.sum(Z**2) - change) ** 2)
        assert ratio < 0.65 if rank == 2 else ratio > 1
change, Z = noisy_change(2, 1, sigma=6)
best = min(np.sum((shrink_rank(Z, lam) - change) ** 2) for lam in range(0, 72, 3))
assert best > 0.95 * np.sum((Z * np.sum(Z * change) / np.sum(Z**2) - change) ** 2)
change, Z = noisy_change(2, seed)
assert np.mean((shrink_rank(Z, 7) - change) ** 2) < 0.25

# %% [markdown]
# ### LoRA
#
# <slide lead>An SVD at every step would be slow for a large layer. **Low-rank adaptation** (LoRA) builds in a limit on the rank. It freezes $W_0$, and trains two thin matrices, the factors, with $k$ columns and $k$ rows:</slide>
#
# $$W = W_0 + PQ.$$
#
# If ∇ is the gradient in $W$, the chain rule gives the matrix products $\nabla\,Q^\top$ as the gradient in $P$, and $P^\top\nabla$ in $Q$. <slide more>We start with $P$ random and $Q$ zero, so that training begins at the old model.</slide>
#
# <slide>Weight decay on $P$ and $Q$ pulls toward $W_0$, and it is the nuclear norm in disguise. For one number, the cheapest way to write $d = PQ$ at the price $\frac12(P^2 + Q^2)$ is $P = Q = \sqrt d$, which costs $d$. The same holds for each singular value of a matrix, provided that $k$ is large enough.</slide> So gradient descent on decayed factors should find the same matrix as `shrink_rank`, without any SVD.


# %% tags=["nbval-check-output"]
def decayed_factors(Z, lam, k=8, eta=0.02):
    P, Q = np.random.default_rng(0).normal(size=(len(Z), k)), np.zeros((k, Z.shape[1]))
    for _ in range(3000):
        slope = P @ Q - Z
        P, Q = P - eta * (slope @ Q.T + lam * P), Q - eta * (P.T @ slope + lam * Q)
    return P @ Q


seen = noisy_change(2, seed)[1]
print("The same matrix:", np.allclose(decayed_factors(seen, 12), shrink_rank(seen, 12), atol=1e-4))

# %% [markdown]
# Now for the network. We use $k = 4$ in every layer.


# %%
def lora(start, rows, eta=0.03, k=4):
    rng, net, checkpoints = np.random.default_rng(0), start, [start]
    Ps = [rng.normal(0, len(W) ** -0.5, (len(W), k)) for W in start]
    Qs = [np.zeros((k, W.shape[1])) for W in start]
    for t in range(1, times[-1] + 1):
        for P, Q, slope in zip(Ps, Qs, gradients(net, echoed[rows], labels[rows])):
            P[:], Q[:] = P - eta * slope @ Q.T, Q - eta * P.T @ slope
        net = [np.float32(W0 + P @ Q) for W0, P, Q in zip(start, Ps, Qs)]
        checkpoints += [net] * (t in times)
    return checkpoints


# %% [markdown]
# ### A fair race
#
# <slide>Back in the room with the echo, we race plain fine-tuning, the pull toward $W_0$, and LoRA of rank 4. Each gets three settings, of λ for the pull and of η for the others. Untuned, we take the middle one and train to the end. Tuned, we let 500 validation signals choose both the setting and when to stop.</slide> (So many validation labels are a luxury, which lets us see each method at its best. The study in the exercises does without.)

# %%
methods = {
    "plain": lambda start, s: [fine_tune(start, s, eta) for eta in (0.01, 0.03, 0.1)],
    "pulled to old weights": lambda start, s: [fine_tune(start, s, lam=lam) for lam in (0.3, 1, 3)],
    "LoRA": lambda start, s: [lora(start, s, eta) for eta in (0.01, 0.03, 0.1)],
}


# %%
def race(start, rows):
    """For each method, the test error untuned and tuned."""
    results = []
    for method in methods.values():
        runs = method(start, rows)
        nets = [net for run in runs for net in run]
        tuned = min(nets, key=lambda net: error(net, echoed, validation))
        results.append([error(net, echoed, test) for net in (runs[1][-1], tuned)])
    return results


# %%
raced = np.array([race(pretrained, rows) for rows in samples])

# %% tags=["figure"]
# Figure: test error of the three methods, on four samples of new examples.
fig, axes = panels(2, height=2.6, sharex=True, sharey=True)
for ax, errors, title in zip(axes, raced.T, ["Untuned", "Tuned, and stopped early"]):
    ax.plot(errors.ravel(), np.repeat(list(methods), len(samples)), **POINTS, label="one sample")
    ax.plot(errors.mean(axis=1), list(methods), "|", color=RED, markersize=24, mew=3, label="mean")
    ax.set(xlabel="test error in the new room (%)", ylim=(2.5, -0.5))
    ax.set_title(f"{title}: {np.ptp(errors.mean(axis=1)):.1f} points apart")
show(
    fig,
    "Untuned, the pull toward the old weights has the lowest error. With tuning and early "
    "stopping, all three methods have about the same error.",
)

# %% [markdown]
# <slide>**Against a tuned step size with early stopping, neither the pull nor LoRA gains reliably.** With some pretraining seeds one leads by two or three points, and with others the lead is gone. The pull's clear win comes when nobody stops the training.</slide> <slide>LoRA still overfits, for its 1,236 parameters are plenty to memorize fifty labels. Its real merit is size: for a layer of 4,096 by 4,096, rank 8 trains and stores 256 times fewer numbers.</slide>

# %% tags=["claim"]
assert sum(4 * sum(W.shape) for W in pretrained) == 1236 and 4096**2 / (2 * 8 * 4096) == 256
assert error(lora(pretrained, samples[0], 0.1)[-1], echoed, samples[0]) == 0
others = [[race(net, new_rows[:size]) for size in (25, 50, 100)] for net in map(pretrain, (1, 2))]
assert np.ptp(raced.mean(axis=0)[:, 1]) < 1
for results in [raced, *others]:
    last, stopped = np.mean(results, axis=0).T
    assert np.ptp(stopped) < 3.5 and last.argmin() == 1 and last[2] > stopped[2] + 1

# %% [markdown]
# ## Part 3 · Close in the outputs
#
# *About 30 minutes.*
#
# ### The KL penalty
#
# <slide lead>A language model gives a probability $q(x)$ to every text $x$. It is often tuned to raise a **reward** $R(x)$, a score learned from people's preferences, and held near the old model $q_0$ by the **Kullback–Leibler divergence**:</slide>
#
# $$\text{maximize}\quad \sum_x q(x)\,R(x) - \lambda\operatorname{KL}(q \,\|\, q_0), \qquad \operatorname{KL}(q \,\|\, q_0) = \sum_x q(x)\log\frac{q(x)}{q_0(x)}.$$
#
# <slide>The divergence is zero when $q = q_0$, and positive otherwise. It charges most for saying often what the old model would hardly ever say, and never looks at the weights.</slide>
#
# <slide lead>At the optimum, moving a little probability from one text to another gains nothing. So the objective's derivative in $q(x)$, which is $R(x) - \lambda\log\big(q(x)/q_0(x)\big) - \lambda$, is the same for every $x$. Solve for $q$:</slide>
#
# $$q(x) \propto q_0(x)\,e^{R(x)/\lambda}.$$
#
# <slide>**The optimum follows Bayes' rule, with the old model as the prior** and $e^{R/\lambda}$ as the likelihood. We say that the reward *tilts* $q_0$. A large λ returns $q_0$, and a small one puts everything on the text with the highest reward.</slide>


# %%
def tilt(q0, reward, lam):
    return softmax(np.log(q0) + reward / lam)


# %% [markdown]
# ### A reward that can be gamed
#
# <slide>Why not take the highest reward? Consider a toy language of six-word restaurant reviews, small enough to list all 15,625. The old model seldom says a word twice running. Our simulated readers like praise, and hate such stutters.</slide>

# %%
words = np.array(["superb", "good", "food", "slow", "cold"])
appeal = np.array([1, 0.5, 0, -0.5, -1])
texts = np.indices([5] * 6).reshape(6, -1).T  # every review, as six word numbers
counts = np.eye(5)[texts].sum(axis=1)  # how often each review uses each word
stutters = np.sum(texts[:, 1:] == texts[:, :-1], axis=1)
q0 = softmax(-4.0 * stutters)
true_reward = counts @ appeal - 2.5 * stutters

# %% [markdown]
# <slide>We do not know the readers' tastes, so we show them 300 pairs of the old model's reviews, and ask which is better. A logistic regression on the difference in word counts learns a reward from their answers.</slide>


# %%
def learned_reward(features, pairs=300, seed=seed):
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(seed)
    first, second = rng.choice(len(texts), (2, pairs), p=q0)
    prefers_first = rng.random(pairs) < expit(true_reward[first] - true_reward[second])
    judge = LogisticRegression(fit_intercept=False)
    reward = features @ judge.fit(features[first] - features[second], prefers_first).coef_[0]
    return reward - q0 @ (reward - true_reward)  # preferences cannot tell us the level


rewards = {"counts words": learned_reward(counts)}
rewards["also sees stutters"] = learned_reward(np.c_[counts, stutters])

# %% [markdown]
# **Predict.** On the old model's reviews, the learned reward agrees well with the true one. As λ falls, the learned reward can only rise. What will the true reward do, and what will the model write?

# %% tags=["figure"]
# Explorer: the learned and the true reward as the penalty is relaxed.
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, ScaledTranslation

leashes = [10, 5, 3, 2, 1.5, 1, 0.7, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02]
LEARNED = FIT | {"linestyle": "--"}


def outlines(lines):
    """Text as one shape, which draws much faster than its letters do."""
    font = {"size": 10, "prop": "DejaVu Sans Mono"}
    shapes = [TextPath((0, -24 * row), line, **font) for row, line in enumerate(lines)]
    return Path.make_compound_path(*shapes)


@cache
def outcomes(judge):
    """For each λ: both mean rewards, the divergence, and five reviews."""
    tuned, chance = [tilt(q0, rewards[judge], lam) for lam in leashes], [0.1, 0.3, 0.5, 0.7, 0.9]
    order = np.random.default_rng(0).permutation(len(texts))
    picks = [order[q[order].cumsum().searchsorted(chance)] for q in tuned]
    reviews = [[" ".join(words[text]) for text in texts[rows]] for rows in picks]
    return tuned @ rewards[judge], tuned @ true_reward, rel_entr(tuned, q0).sum(axis=1), reviews


def frame_rewards(ax):
    ax.axhline(q0 @ true_reward, **GUIDE)
    ax.set(xscale="log", xlim=(12, 0.017), ylim=(-7.5, 7.5), ylabel="mean reward")
    ax.set_xlabel("λ, weaker to the right")
    ax.set_xticks([10, 1, 0.1], [10, 1, 0.1])


fig, (left, right) = panels(2, height=3.3)
frame_rewards(left)
right.set(title="What the model writes", xlim=(0, 1), ylim=(0, 1))
right.axis("off")
in_points = Affine2D().scale(fig.dpi / 72) + ScaledTranslation(0, 0.85, right.transAxes)
by_judge = {judge: outcomes(judge) for judge in rewards}
written = {judge: [*map(outlines, by_judge[judge][-1])] for judge in rewards}


def draw(lam, judge):
    (learned, true, divergence, _), at = by_judge[judge], leashes.index(lam)
    tip = {"marker": "o", "markevery": [-1]}
    left.plot(leashes[: at + 1], learned[: at + 1], **LEARNED, **tip, label="learned reward")
    left.plot(leashes[: at + 1], true[: at + 1], **HELD_OUT, **tip, label="true reward")
    right.add_artist(PathPatch(written[judge][at], color=BLACK, lw=0, transform=in_points))
    return f"Learned {learned[at]:.1f}, true {true[at]:.1f}. KL divergence {divergence[at]:.1f}."


explore(
    fig,
    draw,
    "With a strong penalty both rewards have risen a little and agree, and the model writes "
    "varied reviews.",
    lam=slider("λ", leashes, start=2),
    judge=switch("the reward", rewards.keys()),
)

# %% [markdown]
# **Try this.** Weaken the penalty all the way. Then let the reward see stutters.
#
# <details><summary>What you should see</summary>
#
# <slide>The true reward peaks, and then falls far below where it began, as the model learns to say "superb" six times. A reward that can see stutters is not gamed in this way, though the reviews still lose their variety.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: the whole course of both rewards.
learned, true, _, reviews = by_judge["counts words"]
fig, ax = panels(height=3.2)
frame_rewards(ax)
ax.plot(leashes, learned, **LEARNED)
ax.plot(leashes, true, **HELD_OUT)
ax.plot(leashes[true.argmax()], true.max(), **BEST)
note(ax, "learned reward", (leashes[10], learned[10]), (-4, 4), **LEARNED)
note(ax, "true reward", (leashes[12], true[12]), (6, 3), **HELD_OUT)
note(ax, reviews[-1][2], (leashes[-3], true[-3]), (-90, 1), color=BLACK)
ax.set_title(f"The true reward rises to {true.max():.1f}, and then falls to {true[-1]:.1f}")
show(
    fig,
    "As the penalty weakens, the learned reward keeps rising. The true reward follows it at "
    "first, and then falls far below its starting level.",
)

# %% [markdown]
# <slide more>Raising the learned reward at the cost of the true one is **reward hacking**, and it has the shape of overfitting.</slide> <slide>The learned reward is blind to stutters, which hardly mattered on the old model's reviews. The optimizer went looking for the place where it does matter. **The KL penalty keeps the model where the reward was tested.**</slide> <slide>More preferences would not mend a reward that only counts words. Nor can the reward choose λ, since it always votes for a weaker penalty. Choosing λ takes fresh judgements of the *tuned* model's texts.</slide>

# %% tags=["claim"]
start, hacked = q0 @ true_reward, []
for run, pairs in enumerate([100, 300, 300, 300, 1000, 10_000]):
    reward = learned_reward(counts, pairs, run)
    tuned = np.array([tilt(q0, reward, lam) for lam in leashes])
    assert (np.diff(tuned @ reward) > 0).all() and (tuned @ true_reward).max() > start + 1.5
    assert tuned[-1] @ true_reward < start - 3
    assert np.cov(reward, true_reward, aweights=q0)[0, 1] > 0.8 * np.sqrt(
        np.cov(reward, aweights=q0) * np.cov(true_reward, aweights=q0)
    )
assert by_judge["also sees stutters"][1][-1] > start + 3
assert "superb " * 5 + "superb" in by_judge["counts words"][3][-1]

# %% tags=["claim", "identity"]
from scipy.optimize import minimize

prior, gains = np.array([0.6, 0.3, 0.1]), np.array([0, 1, 2.5])
found = minimize(lambda z: 0.7 * rel_entr(softmax(z), prior).sum() - softmax(z) @ gains, [0, 0, 0])
assert np.allclose(softmax(found.x), tilt(prior, gains, 0.7), atol=1e-4)

# %% [markdown]
# ### What holds for large models
#
# <slide>The algebra holds at any size: the soft threshold, the price of LoRA's factors, the tilted optimum. Our measurements come from a tiny network and a toy language, and prove nothing about large ones.</slide> <slide lead>Here is what others have measured.</slide>
#
# - **L2-SP** beat ordinary fine-tuning of image networks (Li and others). The tie in our race says that you should still try a tuned early stop.
# - **Replay**, with a suitable schedule for η, let language models take in new text about as well as retraining on everything (Ibrahim and others).
# - **LoRA** matched full fine-tuning on its authors' tasks (Hu and others). At the usual ranks, on code and mathematics, it learned less and forgot less, and the full change was far from low in rank (Biderman and others).
# - **Reward hacking** appears in language models too, with a second model standing in for the readers (Gao and others). In their runs the KL penalty did much the same as stopping early.
#
# None of this says in advance which rank or λ your task needs. And a real model only approaches the tilted optimum, by gradient steps, so stopping regularizes it as well.<slide skip/>
#
# | Method | In PyTorch | Watch for |
# |:--|:--|:--|
# | L2-SP | Add `lam / 2 * ((w - w0) ** 2).sum()` to the loss | `weight_decay` pulls toward zero, and `w0` must be a detached copy |
# | LoRA | `peft.LoraConfig(r=k, lora_alpha=k)` | The change is scaled by `lora_alpha / r` |
# | KL | `F.kl_div(log_q0, log_q, log_target=True, reduction="batchmean")` | For $\operatorname{KL}(q \Vert q_0)$, the old model comes *first* |
#
# ## Summary
#
# - Fine-tuning on a few examples overfits them, and forgets the old task.
# - Shrink toward $W_0$, not toward zero. Early stopping does nearly the same, with $\lambda \approx 1/(\eta t)$.
# - The centre matters most when new data are few. With very few, changing nothing may do as well.
# - Replay makes the old loss the penalty.
# - The nuclear norm is a lasso on singular values. LoRA caps the rank, and weight decay on its factors is the nuclear norm.
# - Under a KL penalty the best model is $q_0\,e^{R/\lambda}$, rescaled to sum to 1.
# - All these *assume* that the old model is nearly right. That is *defensible* when the tasks are alike. *Check* against the untouched model and a tuned early stop, on both tasks, and never with the reward that you optimized.
#
# ## Quick checks
#
# **1.** You fine-tune all the weights with an enormous ordinary weight decay. The network ends as (a) the old model, (b) a constant guess, (c) the best fit to the new examples.
#
# <details><summary>Answer</summary>
#
# **(b)**: decay pulls to zero, wherever you started. (a) is the limit of L2-SP, or of decay on LoRA's factors. (c) is the limit of no penalty.
#
# </details>
#
# **2.** A noisy change has singular values 9, 4 and 1. With a nuclear penalty of λ = 3 they become (a) 9, 4, 0, (b) 6, 1, 0, (c) 2.25, 1, 0.25.
#
# <details><summary>Answer</summary>
#
# **(b)**: subtract λ, and stop at zero. (a) is a cap of 2 on the rank, which shrinks nothing that it keeps. (c) is ridge, which divides them all by $1 + \lambda$.
#
# </details>
#
# **3.** The old model gives some text probability zero, and its reward is enormous. At the KL optimum its probability is (a) zero, (b) nearly 1, (c) dependent on λ.
#
# <details><summary>Answer</summary>
#
# **(a)**: the optimum multiplies $q_0$, and no factor lifts a zero. (b) and (c) would be fair for a tiny positive probability, which a small enough λ overcomes.
#
# </details>
#
# **To reflect on.** Staying close also preserves a model's faults. Think of one that you would want fine-tuning to remove. Which of the three kinds of closeness would stand most in your way?
#
# ## Further reading
#
# - Li, Grandvalet and Davoine, [Explicit Inductive Bias for Transfer Learning with Convolutional Networks](https://arxiv.org/abs/1802.01483) (2018).
# - Ibrahim and others, [Simple and Scalable Strategies to Continually Pre-train Large Language Models](https://arxiv.org/abs/2403.08763) (2024).
# - Hu and others, [LoRA: Low-Rank Adaptation of Large Language Models](https://arxiv.org/abs/2106.09685) (2021), and Biderman and others, [LoRA Learns Less and Forgets Less](https://arxiv.org/abs/2405.09673) (2024).
# - Gao, Schulman and Hilton, [Scaling Laws for Reward Model Overoptimization](https://arxiv.org/abs/2210.10760) (2022).
#
# The signals are from Greydanus and Kobak, [Scaling Down Deep Learning with MNIST-1D](https://github.com/greydanus/mnist1d) (2024). The rentals are Capital Bikeshare's, prepared by Fanaee-T and Gama (2013).
