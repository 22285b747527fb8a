# %% [markdown]
# # 16 · Inverse problems: undoing a blur
#
# *When the data have lost the detail, how much can a penalty bring back, and how much does it make up?*
#
# <slide>A lens out of focus replaces each pixel by a weighted average of its neighbours. Then the sensor adds a little noise, here 2.5 grey levels on a scale from 0 to 255, which you can hardly see. We do both to a real photograph, so we know the blur exactly. That leaves 65,536 linear equations in 65,536 unknown pixels, and they have exactly one solution. Let us solve them.</slide>

# %% change={"width, sigma, seed = 1.5, 2.5, 0": "width, sigma, seed = 1.2, 6, 1"}
import numpy as np
from scipy.fft import fft2, ifft2
from scipy.ndimage import gaussian_filter

from lessonlib import data, sklearn_args

width, sigma, seed = 1.5, 2.5, 0  # the blur in pixels, and the noise in grey levels
camera = data.photograph("camera")


# %%
def blur(w, width=width, border="wrap"):
    return gaussian_filter(w, width, mode=border, truncate=8)


noise = np.random.default_rng(seed).normal(0, sigma, camera.shape)
y = blur(camera) + noise


# %% [markdown]
# The next two cells undo the blur. Take them on trust for now: Part 1 explains every line.


# %%
def response(operation, shape):
    """The factor by which an operation multiplies each wave."""
    point = np.zeros(shape)
    point[0, 0] = 1
    return fft2(operation(point)).real


# %%
def tikhonov(y, d, n_lam, prices=1):
    return ifft2(d * fft2(y) / (d**2 + n_lam * prices)).real


d = response(blur, y.shape)
exact, restored = tikhonov(y, d, 0), tikhonov(y, d, 0.01)

# %% tags=["figure"]
# Figure: the blurred photograph, its exact inverse, and the inverse with a small penalty.
from functools import cache

from matplotlib.image import PcolorImage

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BLACK, BLUE, FIT, GREEN, GREY, GUIDE, LASSO, NOISE, POINTS
from lessonlib.plots import PURPLE, RED, RIDGE, TOTAL, TRUTH, bars, note, panels, show


def paint(ax, w):
    # Fewer greys than a screen has, but more than the eye sees here: the notebook stays small.
    greys = np.uint8(np.clip(w, 0, 252) / 6 + 0.5) * 6
    rgba = np.dstack([greys, greys, greys, np.full_like(greys, 255)])
    # Several times quicker to draw than imshow.
    ax.add_image(PcolorImage(ax, A=rgba, extent=(0, w.shape[1], w.shape[0], 0)))


def frame(ax, shape):
    ax.set(xlim=(0, shape[1]), ylim=(shape[0], 0), aspect="equal")
    ax.set_axis_off()


def picture(ax, w, title):
    frame(ax, w.shape)
    paint(ax, w)
    ax.set_title(title)


fig, axes = panels(3, height=3.25)
picture(axes[0], y, "What the sensor recorded")
picture(axes[1], exact, "The exact solution")
picture(axes[2], restored, "With a small ridge penalty")
show(
    fig,
    "A blurred photograph of a man with a camera. Its exact inverse is a fine black and white check, with no trace of him. "
    "With a small ridge penalty the man, his camera and the tripod come back much sharper.",
)

# %% [markdown]
# <slide more>The middle picture is no bug. Blur it, and you get the left one back. It fits the data perfectly, and its pixels are wrong by over a hundred million grey levels. The right one fits a little worse, and is a photograph.</slide>
#
# <slide>Recovering a cause from its smoothed effect is an **inverse problem**. A CT scanner solves one, and so does a geologist with a seismometer. When tiny changes in the data make huge changes in the answer, the problem is called **ill-posed**.</slide> In the other lessons the weights were mostly a means to a prediction. <slide more>Here the weights are the picture, and they are all that we want.</slide>

# %% tags=["claim"]
assert np.abs(blur(exact) - y).max() < 0.01 and exact.std() > 1e8 and y.size == 65536
assert 0 < d.min() < 1e-9 and np.abs(tikhonov(blur(camera), d, 0) - camera).max() < 0.01

# %% [markdown]
# **After this lesson you can** deblur a picture with ridge, choose λ without a truth to compare with, keep edges sharp, recover a sparse signal from fewer measurements than unknowns, and say which parts of a result came from the penalty.
#
# **You need** lessons [03](03_ridge_geometry_and_svd.ipynb) (shrinkage factors), [04](04_lasso_and_sparsity.ipynb) (the soft threshold) and [07](07_cross_validation_without_leakage.ipynb) (leave-one-out), but no Fourier analysis. **New symbols:** $D$, the matrix that takes differences between neighbouring pixels; $m_j$, the price of wave $j$; and $k$, a number of non-zeros.
#
# ## Part 1 · A blur is a regression
#
# *About 30 minutes.*
#
# ### Waves are its singular vectors
#
# <slide>String the true pixels into one long vector $w^\ast$. Each recorded pixel is a weighted sum of them, so $y = Xw^\ast + \text{noise}$, where row $i$ of $X$ holds the averaging weights around pixel $i$. This is a regression with $n = p = 65{,}536$ and no intercept. Its $X$ would fill 34 gigabytes, so we can neither store it nor ask for its SVD.</slide>
#
# We need not. <slide lead>Blur a sine wave, and see what comes out.</slide>

# %% tags=["figure"]
# Figure: three waves before and after the blur.
place = np.arange(48)
fig, axes = panels(3, height=2.3, sharey=True)
for ax, period in zip(axes, [24, 8, 4]):
    wave = np.cos(2 * np.pi * place / period)
    ax.plot(place[:25], wave[:25], **TRUTH, label="before")
    ax.plot(place[:25], blur(wave)[:25], **FIT, label="after the blur")
    ax.set(xlabel="pixel", title=f"Period {period}: multiplied by {blur(wave)[0]:.2f}")
show(
    fig, "A slow wave passes almost whole, a faster one is halved, and the fastest nearly vanishes."
)

# %% [markdown]
# <slide more>A symmetric average of shifted copies of a wave is the same wave, only weaker: $Xv_j = d_j v_j$. That is lesson 03's $Xv_j = d_j u_j$, with $u_j = v_j$.</slide> <slide>**The singular vectors of a blur are waves, and each singular value is the share of its wave that survives.** This needs the blur to be the same everywhere, even at the border, so ours wraps around from one side to the other.</slide> Part 2 counts the cost of that fiction.
#
# <slide more>The **fast Fourier transform** (FFT) splits a picture into its waves in about a millisecond.</slide> So `fft2` does the job of $U^\top$, and `ifft2` that of $V$. A single bright point contains every wave with strength 1, which is why `response` can read off all the $d_j$ by blurring one.
#
# <details><summary>Why the code has complex numbers</summary>
#
# Each frequency has a cosine and a sine. The FFT stores their two strengths as one complex number, whose absolute value is the size of the wave. A symmetric blur multiplies both by the same real $d_j$, so `.real` discards only rounding error. With `norm="ortho"` the waves have length 1, like the $u_j$. Without it there is a constant factor, which `ifft2` takes out again.
#
# </details>
#
# <slide lead>Now we can see what went wrong. The strength of wave $j$ in the data is</slide>
#
# $$u_j^\top y = d_j\, v_j^\top w^\ast + \text{noise of size } \sigma,$$
#
# <slide more>and the exact solution divides it by $d_j$.</slide>


# %%
def strengths(picture):
    return np.abs(fft2(picture, norm="ortho"))


# %% tags=["figure"]
# Figure: the typical strength of the waves at each frequency, before and after dividing by d.
cycles = np.fft.fftfreq(len(y))
ring = np.round(np.hypot(cycles[:, None], cycles) * len(y)).astype(int).ravel()
frequency = np.arange(1, len(y) // 2) / len(y)


def by_frequency(values):
    squares = np.bincount(ring, values.ravel() ** 2) / np.bincount(ring)
    return np.sqrt(squares[1 : len(y) // 2])


fig, ax = panels(height=3.4)
for image, look, name, at, offset in [
    (camera, TRUTH, "true picture", 112, (0, 5)),
    (y, FIT, "data", 45, (-5, -4)),
    (exact, LASSO, "exact solution: data ÷ d", 105, (-6, 3)),
]:
    curve = by_frequency(strengths(image))
    ax.semilogy(frequency, curve, **look)
    note(ax, name, (frequency[at], curve[at]), offset, **look)
ax.axhline(sigma, **NOISE)
note(ax, "noise σ", (0.03, sigma), (0, 3), **NOISE)
ax.set(xlabel="frequency, in cycles per pixel", ylabel="strength", ylim=(sigma / 2, 3e4))
ax.set(title="Where the data sink into the noise, the exact solution takes off")
show(
    fig,
    "The true picture's waves weaken slowly with frequency. The data's fall faster and level off "
    "at the noise. From that frequency on, the exact solution climbs out of the frame.",
)

# %% [markdown]
# <slide more>Up to about 0.2 cycles per pixel, dividing by $d_j$ restores the truth. Beyond that the data are mostly noise, while $d_j$ goes on falling, to a billionth for the finest diagonal wave.</slide> <slide>Without noise the exact solution would be right. With noise, **the waves that we know least about are the ones that we amplify most.**</slide>

# %% tags=["claim"]
signal = by_frequency(strengths(blur(camera)))
assert 0.19 < frequency[np.argmax(signal < sigma)] < 0.25 and round(8 * y.size**2 / 1e9) == 34

# %% [markdown]
# ### Tikhonov's filter
#
# <slide>Lesson 03 has the cure: multiply each wave by a shrinkage factor. In this field ridge is called **Tikhonov regularization**, and the list of factors is a **filter**.</slide> We allow one novelty. <slide>Ridge's $\lVert w\rVert^2$ says that dark pictures are plausible, which is an odd belief. A better one is that neighbouring pixels are alike, so let $Dw$ list the difference between each pixel and the next, down and across, and penalize $\frac{\lambda}{2}\lVert Dw\rVert^2$. The solution satisfies $(X^\top X + n\lambda D^\top D)\hat w = X^\top y$.</slide>
#
# <slide lead>Taking differences is also the same operation everywhere, so $D^\top D$ too just multiplies wave $j$ by a number, its price $m_j$. The price is 0 for a flat picture and rises with frequency. Wave by wave, the equation says</slide>
#
# $$\hat w = \sum_j \underbrace{\frac{d_j^2}{d_j^2 + n\lambda\, m_j}}_{s_j}\ \frac{u_j^\top y}{d_j}\, v_j.$$
#
# <slide more>Plain ridge, the penalty on size, has every $m_j = 1$. Since only the product $n\lambda$ appears, we quote that throughout.</slide> The formula is the one line of `tikhonov`.


# %%
def differences(w):  # D
    return np.array([np.roll(w, -1, axis) - w for axis in (0, 1)])


def gather(jumps):  # D transposed: each jump goes back to the two pixels that made it
    return sum(np.roll(jumps[axis], 1, axis) - jumps[axis] for axis in (0, 1))


# %%
def roughness(shape):
    return response(lambda w: gather(differences(w)), shape)


penalties = {"size": 1, "differences": roughness(y.shape)}

# %% [markdown]
# On a patch of 16 × 16 pixels we can afford to write $X$ out, and ask scikit-learn.

# %% tags=["nbval-check-output"]
from sklearn.linear_model import Ridge

patch = blur(camera[60:76, 120:136]) + noise[:16, :16]
X_patch = np.array([blur(point.reshape(16, 16)).ravel() for point in np.eye(256)]).T
theirs = Ridge(**sklearn_args(Ridge, 0.01 / 256, n=256), fit_intercept=False)
print("by the FFT:    ", tikhonov(patch, response(blur, (16, 16)), 0.01)[0, :5].round(2))
print("scikit-learn's:", theirs.fit(X_patch, patch.ravel()).coef_[:5].round(2))

# %% tags=["claim", "identity"]
assert np.allclose(theirs.coef_, tikhonov(patch, response(blur, (16, 16)), 0.01).ravel())
w = tikhonov(y, d, 0.03, penalties["differences"])
assert np.allclose(blur(y - blur(w)), 0.03 * gather(differences(w)))
assert np.isclose(np.sum(w * gather(differences(w))), np.sum(differences(w) ** 2))

# %% [markdown]
# <slide lead>We score a restoration by its **miss**: the root mean squared distance from the true picture, in grey levels.</slide>


# %% slide="printout"
def miss(w, truth):
    return np.sqrt(np.mean((w - truth) ** 2))


print(f"Doing nothing misses by {miss(y, camera):.1f}, and ridge by {miss(restored, camera):.1f}.")

# %% [markdown]
# **Predict.** A small λ leaves the picture grainy. What will a λ that is far too large do to the picture? Is it the same for the penalties on size and on differences?

# %% tags=["figure"]
# Explorer: the restored picture, and the filter that made it.
fig, (left, right) = panels(2, height=3.6, width_ratios=[1, 1.35])
frame(left, y.shape)
across = slice(1, len(y) // 2)
right.plot(frequency, d[0, across], **TRUTH, label="share that survives the blur, d")
right.set(xlabel="frequency, in cycles per pixel", ylim=(0, 1.03), title="The filter")


def draw(penalty, n_lam):
    w = tikhonov(y, d, n_lam, penalties[penalty])
    paint(left, w)
    factors = d**2 / (d**2 + n_lam * penalties[penalty])
    right.plot(frequency, factors[0, across], **FIT, label="share in the restoration, s")
    return f"Miss: {miss(w, camera):.1f} grey levels. df = {factors.sum():,.0f} of {y.size:,}."


explore(
    fig,
    draw,
    "With a weak penalty the photograph is covered in coarse grain. The filter keeps the waves "
    "whole up to a frequency at which almost nothing survived the blur, and then drops to zero.",
    penalty=switch("penalty on", list(penalties)),
    n_lam=slider("nλ", np.logspace(-6, 1, 22), start=1e-4),
)

# %% [markdown]
# **Try this.** (1) Find the smallest miss for each penalty, and look at the sky beside the coat. (2) Set nλ = 1 for both.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>The smallest miss is between 10 and 11 for both penalties, near nλ = 0.01. The sky is mottled, and a faint echo runs along the coat.</slide> (2) <slide more>At nλ = 1 both blur the picture again. The penalty on size also halves its brightness, while differences leave the average alone, as a free intercept would.</slide>
#
# </details>
#
# <slide>**λ sets the finest detail that you are willing to believe.** At its best the filter spends about 11,000 degrees of freedom on 65,536 pixels, and gives up on the rest. The echoes beside edges, called **ringing**, are the price: a sharp edge needs fine waves to cancel the ripples of the coarse ones.</slide>

# %% tags=["claim"]
for prices in penalties.values():
    tried = np.logspace(-6, 1, 22)
    misses = [miss(tikhonov(y, d, each, prices), camera) for each in tried]
    assert 10 < min(misses) < 11 and 0.004 < tried[np.argmin(misses)] < 0.011
    assert 10_000 < np.sum(d**2 / (d**2 + tried[np.argmin(misses)] * prices)) < 12_000
    assert np.isclose(tikhonov(y, d, 1, prices).mean(), y.mean() / (1 + np.min(prices)))

# %% [markdown]
# ## Part 2 · Choosing λ with no truth
#
# *About 25 minutes.*
#
# ### Three rules
#
# <slide>We found the best λ by comparing with the sharp photograph. Whoever has that does not need to deblur. Three classic rules use only $y$, and each needs at most three numbers for each λ: the mean squared residual, the size of the penalty, and the degrees of freedom $\operatorname{df} = \sum_j s_j$.</slide> The residual keeps the share $1 - s_j$ of each wave, so all three come from one FFT.

# %%
n_lams = np.logspace(-6, 1, 43)


def summaries(y, d, prices):
    power, rows = strengths(y) ** 2, []
    for n_lam in n_lams:
        gain = d / (d**2 + n_lam * prices)
        residual, penalty = np.mean((1 - gain * d) ** 2 * power), np.mean(prices * gain**2 * power)
        rows.append([residual, penalty, np.mean(gain * d)])  # the last is df / n
    return np.transpose(rows)


# %% [markdown]
# <slide>**The discrepancy principle.** The true picture would leave a residual of size σ, so a restoration that leaves less has fitted noise. Choose the λ at which the mean squared residual equals $\sigma^2$. You must know σ.</slide>
#
# <slide>**The L-curve.** Plot the penalty against the residual, on log axes. Down one arm, raising λ removes amplified noise at almost no cost in fit. Along the other it ruins the fit for little gain. Choose the corner, where the curve bends most.</slide>
#
# <slide lead>**Generalized cross-validation** (GCV). Lesson 07 showed that a left-out residual is the training residual divided by $1 - L_{ii}$, and that the leverages $L_{ii}$ add up to the degrees of freedom. Replace each by their average, and minimize</slide>
#
# $$\operatorname{GCV}(\lambda) = \frac{\lVert y - X\hat w\rVert^2/n}{(1 - \operatorname{df}/n)^2}.$$
#
# <slide more>Our blur treats all pixels alike, so here the leverages are equal, and GCV is exactly leave-one-out.</slide>


# %%
def bend(across, up):
    """The curvature at each point of a curve."""
    dx, dy = np.gradient(across), np.gradient(up)
    return (dx * np.gradient(dy) - dy * np.gradient(dx)) / np.hypot(dx, dy) ** 3


# %%
def choices(y, d, prices, sigma):
    """The position in n_lams that each rule picks."""
    residual, penalty, share = summaries(y, d, prices)
    return {
        "discrepancy": np.abs(residual - sigma**2).argmin(),
        "L-curve": bend(np.log(residual), np.log(penalty)).argmax(),
        "GCV": np.argmin(residual / (1 - share) ** 2),
    }


# %% tags=["figure"]
# Figure: what each rule looks at, with the penalty on differences.
marks = {"discrepancy": ("s", RED), "L-curve": ("^", GREEN), "GCV": ("o", PURPLE)}
residual, size, share = summaries(y, d, penalties["differences"])
picked = choices(y, d, penalties["differences"], sigma)
views = [(n_lams, residual), (residual, size), (n_lams, residual / (1 - share) ** 2)]
fig, axes = panels(3, height=2.9)
for ax, (rule, at), (horizontal, vertical) in zip(axes, picked.items(), views):
    ax.semilogx(horizontal, vertical, **TOTAL)
    ax.plot(horizontal[at], vertical[at], marks[rule][0], color=marks[rule][1], markersize=10)
    ax.set(title=f"{rule}: nλ = {n_lams[at]:.1g}")
axes[0].axhline(sigma**2, **NOISE)
note(axes[0], "σ²", (n_lams[2], sigma**2), (0, 3), **NOISE)
axes[0].set(xlabel="nλ", ylabel="mean squared residual", ylim=(0, 2.5 * sigma**2))
axes[1].set(xlabel="mean squared residual", ylabel="penalty", yscale="log")
axes[2].set(xlabel="nλ", ylabel="GCV", ylim=np.min(views[2][1]) * np.array([0.95, 1.4]))
show(
    fig,
    "The residual creeps up and crosses the noise variance. The L-curve drops steeply and turns "
    "a corner. GCV has a shallow minimum. All three choose a penalty between 0.005 and 0.03.",
)

# %% [markdown]
# <slide more>All three rules land near the best value.</slide> <slide>But this has been a very polite test. We made the data with the same model that we inverted, which people in this field call an **inverse crime**. In practice σ is a guess, neighbouring pixels may share their noise, and no lens wraps around.</slide>


# %%
def recording(truth, fault):
    """The data, and the σ that the analyst believes."""
    smeared = blur(noise, 0.6)  # neighbouring pixels share some of their noise
    return {
        "none": (blur(truth) + noise, sigma),
        "σ guessed 20% low": (blur(truth) + noise, 0.8 * sigma),
        "correlated noise": (blur(truth) + sigma * smeared / smeared.std(), sigma),
        "no wrapping": (blur(truth, border="reflect") + noise, sigma),
    }[fault]


# %% [markdown]
# **Predict.** Which rule will suffer when σ is guessed too low? And which when neighbouring pixels share their noise?

# %% tags=["figure"]
# Explorer: the true miss over λ, which no rule can see, and where each rule lands.
faults = ["none", "σ guessed 20% low", "correlated noise", "no wrapping"]


@cache
def trial(fault, penalty):
    recorded, believed = recording(camera, fault)
    prices, waves, true_waves = penalties[penalty], fft2(recorded), fft2(camera)
    gaps = (d / (d**2 + n_lam * prices) * waves - true_waves for n_lam in n_lams)
    misses = np.array([np.linalg.norm(gap) / y.size for gap in gaps])
    return misses, choices(recorded, d, prices, believed), miss(recorded, camera)


fig, ax = panels(height=3.3)
ax.set(xscale="log", yscale="log", xlim=(6e-7, 15), ylim=(7, 900), xlabel="nλ")
ax.set(ylabel="miss, in grey levels")
ax.set_yticks([10, 30, 100, 300], ["10", "30", "100", "300"])


def draw(fault, penalty):
    misses, picked, untouched = trial(fault, penalty)
    ax.plot(n_lams, misses, **TOTAL)
    ax.axhline(untouched, **NOISE, label="doing nothing")
    for rule, at in picked.items():
        marker, color = marks[rule]
        ax.plot(n_lams[at], misses[at], marker, color=color, markersize=10, label=rule)
    scores = ", ".join(f"{rule} {misses[at]:.1f}" for rule, at in picked.items())
    return f"Miss: {scores}. The best possible is {misses.min():.1f}."


explore(
    fig,
    draw,
    "The miss falls steeply as the penalty grows, then rises slowly. With no fault in the model, "
    "all three rules sit near the bottom, below the line for doing nothing.",
    fault=switch("fault", faults),
    penalty=switch("penalty on", list(penalties), start="differences"),
)

# %% [markdown]
# **Try this.** Go through the faults. Then return to none, and penalize size.
#
# <details><summary>What you should see</summary>
#
# <slide lead>A low σ sends the discrepancy principle to a miss of over 40. Correlated noise sends GCV to the smallest λ. With no wrapping both fail, and only the L-curve beats doing nothing.</slide> But with the penalty on size, the L-curve misses by more than 25 although the model is right.
#
# </details>

# %% tags=["figure"]
# Figure: what GCV returns when the model is right, and when it is slightly wrong.
fig, axes = panels(3, height=3.25)
for ax, fault in zip(axes, ["none", "correlated noise", "no wrapping"]):
    misses, picked, _ = trial(fault, "differences")
    w = tikhonov(recording(camera, fault)[0], d, n_lams[picked["GCV"]], penalties["differences"])
    name = "Model right" if fault == "none" else fault.capitalize()
    picture(ax, w[:160, 40:200], f"{name}: GCV misses by {misses[picked['GCV']]:.3g}")
show(
    fig,
    "With the right model GCV gives a clean picture. With correlated noise it gives coarse "
    "static. When the blur does not wrap around, stripes spread inward from the border.",
)

# %% [markdown]
# <slide>**Each rule has its own way to fail.** The discrepancy principle trusts σ, and under this much blur the residual is so flat in λ that a σ too low by a fifth moves λ by powers of ten. GCV trusts the noise to be independent: shared noise helps to predict a left-out pixel, so GCV keeps it.</slide> This is lesson 07's leak between near copies. <slide>A border that does not wrap looks like signal to both GCV and the discrepancy principle. The L-curve survives these faults here, but nothing ties its corner to the smallest miss. With the penalty on size it does worse than no deblurring at all, and under a milder blur a wrong border can fool it too.</slide>
#
# <slide>So compute all three rules, and when they disagree by powers of ten, suspect the model, and mend it. Our border is easily mended: tile the picture with its mirror images, so that it does wrap around, and GCV and the discrepancy principle work again.</slide> With the penalty on differences, lean toward the larger λ, for the left wall of the valley is much the steeper.

# %% tags=["claim"]
for fault, penalty, failing in [
    ("none", "differences", []),
    ("σ guessed 20% low", "differences", ["discrepancy"]),
    ("correlated noise", "differences", ["GCV"]),
    ("no wrapping", "differences", ["discrepancy", "GCV"]),
    ("none", "size", ["L-curve"]),
]:
    misses, picked, untouched = trial(fault, penalty)
    assert [rule for rule, at in picked.items() if misses[at] > untouched] == failing
    assert all(misses[picked[rule]] > (25 if penalty == "size" else 40) for rule in failing)
assert trial("correlated noise", "differences")[1]["GCV"] == 0


def misses_with_a_border(scene, spread, level, mirrored):
    view = np.s_[32:160, 64:192]  # light comes in from beyond the frame, as in a real camera
    truth = scene[view]
    white = np.random.default_rng(1).normal(0, level, truth.shape)
    recorded = blur(scene, spread)[view] + white
    tiled = np.pad(recorded, (0, mirrored * len(truth)), mode="symmetric")
    prices, factors = roughness(tiled.shape), response(lambda w: blur(w, spread), tiled.shape)
    picked = choices(tiled, factors, prices, level).values()
    fits = [tikhonov(tiled, factors, n_lams[i], prices)[: len(truth), : len(truth)] for i in picked]
    return np.array([miss(w, truth) for w in fits]) / miss(recorded, truth)


for spread, level in [(0.7, 2.5), (1, 1)]:
    wrong, mended = (misses_with_a_border(camera, spread, level, m)[1] for m in (False, True))
    assert wrong > 2 and mended < 1
for scene in [camera, data.photograph("gravel")]:
    for spread, level in [(0.7, 2.5), (1.5, 2.5), (2.5, 7)]:
        assert misses_with_a_border(scene, spread, level, True)[[0, 2]].max() < 1


def check_rules(truth, spread, level):
    prices, factors = roughness(truth.shape), response(lambda w: blur(w, spread), truth.shape)
    clean, white = blur(truth, spread), np.random.default_rng(1).normal(0, level, truth.shape)
    shared = level * blur(white, 0.6) / blur(white, 0.6).std()

    def scores(recorded, believed, prices=prices):
        picked = choices(recorded, factors, prices, believed).values()
        return [miss(tikhonov(recorded, factors, n_lams[i], prices), truth) for i in picked]

    grid = [miss(tikhonov(clean + white, factors, v, prices), truth) for v in n_lams[::2]]
    best, at = min(grid), np.argmin(grid)
    assert max(scores(clean + white, level)) < 1.2 * best and grid[at - 6] > grid[at + 6]
    assert scores(clean + white, 0.8 * level)[0] > 2 * best
    _, corner, gcv = scores(clean + shared, level)
    assert corner < 1.3 * best and gcv > 2 * best
    assert scores(clean + white, level, 1)[1] > scores(clean + white, level, 1)[0]


for name in ["camera", "gravel"]:
    for spread, level in [(1.5, 2.5), (1.3, 7), (2.5, 1), (2.5, 7)]:
        check_rules(data.photograph(name)[32:160, 64:192], spread, level)

# %% tags=["claim", "identity"]
small = response(blur, (16, 16))
kept = Ridge(0.01, fit_intercept=False).fit(X_patch[1:], patch.ravel()[1:])
shortcut = (patch - blur(tikhonov(patch, small, 0.01))) / (
    1 - np.mean(small**2 / (small**2 + 0.01))
)
assert np.isclose(patch[0, 0] - kept.predict(X_patch[:1])[0], shortcut[0, 0])
assert np.isclose(summaries(y, d, 1)[0, 24], miss(blur(restored), y) ** 2)

# %% [markdown]
# ## Part 3 · Beyond the filter
#
# *About 40 minutes.*
#
# ### Total variation keeps edges
#
# <slide>A filter can only rescale the waves that arrived. To get back those that drowned, we need a belief that links them to the survivors, such as "pictures are flat patches with sharp edges".</slide> <slide lead>Squared differences believe the opposite: a jump of 100 costs 10,000 if taken at once, and 1,000 as ten steps of 10. Absolute differences charge 100 either way. Their sum is the **total variation**, which lesson 11 applies to a time series. With it we minimize</slide>
#
# $$\frac{1}{2n}\lVert y - Xw\rVert^2 + \lambda\lVert Dw\rVert_1.$$
#
# <slide more>This is a lasso on the jumps, and has no closed form.</slide> But we can solve each half. <slide lead>To solve this lasso, the **alternating direction method of multipliers** (ADMM) keeps a separate copy of the jumps, and repeats three steps until the copy agrees with the picture.</slide>
#
# 1. Fit the data, while pulling $Dw$ toward the copy. That is Tikhonov's filter with a target other than zero.
# 2. Make a new copy by soft-thresholding the picture's jumps.
# 3. Remember what the threshold cut off. Next round, subtract it from the target in step 1, and add it to the jumps in step 2.
#
# The threshold is $n\lambda$ divided by the strength of the pull, so we may choose one and compute the other.

# %%
from lessonlib.algorithms import soft_threshold


def total_variation(y, d, n_lam, steps=60, threshold=10):
    pull = n_lam / threshold  # any threshold leads to the same answer, sooner or later
    from_data, curvature = d * fft2(y), d**2 + pull * roughness(y.shape)
    jumps = cut_off = np.zeros((2, *y.shape))
    for _ in range(steps):
        w = ifft2((from_data + pull * fft2(gather(jumps - cut_off))) / curvature).real
        proposed = differences(w) + cut_off
        jumps = soft_threshold(proposed, threshold)
        cut_off = proposed - jumps
    return w


# %% [markdown]
# SciPy's general solver can check this on twelve pixels. It dislikes corners, so we add twelve unknowns, each a cap on the size of one jump, and charge for the caps.

# %% tags=["nbval-check-output"]
from scipy.optimize import LinearConstraint, minimize

row, D = y[70:71, 120:132], np.roll(np.eye(12), 1, axis=1) - np.eye(12)
caps = LinearConstraint(np.block([[D, np.eye(12)], [-D, np.eye(12)]]), lb=0)
general = minimize(
    lambda v: np.sum((row - blur(v[None, :12])) ** 2) / 2 + 5 * v[12:].sum(),
    np.zeros(24), constraints=caps, jac="3-point", tol=1e-9,
)  # fmt: skip
print("ADMM: ", total_variation(row, response(blur, row.shape), 5, steps=2000)[0, :8].round(1))
print("SciPy:", general.x[:8].round(1))

# %% tags=["claim", "identity"]
for threshold in [3, 10]:
    ours = total_variation(row, response(blur, row.shape), 5, 2000, threshold)
    assert np.abs(ours - general.x[:12]).max() < 0.02

# %% [markdown]
# <slide>Now Tikhonov's filter meets total variation, on the photograph and on a close-up of gravel. To compare the beliefs and not the tuning, each method gets its best λ, chosen with the truth.</slide>


# %%
def contest(truth, noise, width=width):
    recorded, d = blur(truth, width) + noise, response(lambda w: blur(w, width), truth.shape)
    prices = roughness(truth.shape)
    smooth = (tikhonov(recorded, d, n_lam, prices) for n_lam in n_lams[12:32])
    scales = np.geomspace(0.01, 0.1, 5)  # the best λ grows with the noise
    patchy = (total_variation(recorded, d, c * noise.std() ** 1.5) for c in scales)
    return [min(fits, key=lambda w: miss(w, truth)) for fits in (smooth, patchy)]


# %% tags=["figure"]
# Figure: a detail of each picture, restored with squared and with absolute differences.
fig, axes = panels(3, 2, height=5.6)
for line, name in zip(axes, ["camera", "gravel"]):
    truth, detail = data.photograph(name), np.s_[40:120, 85:180]
    picture(line[0], truth[detail], "The truth")
    for ax, w, method in zip(line[1:], contest(truth, noise), ["Tikhonov", "Total variation"]):
        picture(ax, w[detail], f"{method} misses by {miss(w, truth):.1f}")
show(
    fig,
    "On the cameraman, total variation gives crisp edges and a clean sky where Tikhonov leaves "
    "ripples. On gravel it turns rounded stones into flat blocks, and misses by more.",
)

# %% [markdown]
# <slide>On the cameraman, total variation removes the ringing and the mottle together. On gravel it loses, and turns round stones into blocks, which are square because we charge separately for jumps down and across. **A penalty wins where its belief is true**, and at this scale gravel has hardly any flat patches.</slide>
#
# Nor is L1 a virtue in itself. Put it on the pixels themselves, and it has nothing to work with: they stay above zero, so $\lVert w\rVert_1$ is just the total brightness, the same for the sharp picture and the blurred one. L1 helps when it is applied to something that is mostly zero.

# %% tags=["claim"]
assert np.isclose(np.abs(camera).sum(), np.abs(blur(camera)).sum())
for name in ["camera", "gravel"]:
    truth = data.photograph(name)[32:160, 64:192]
    for spread, level in [(1.5, 2.5), (1, 1), (2.5, 7)]:
        white = np.random.default_rng(2).normal(0, level, truth.shape)
        smooth, patchy = (miss(w, truth) for w in contest(truth, white, spread))
        assert (patchy < smooth) == (name == "camera")

# %% [markdown]
# ### Compressed sensing
#
# <slide>When a penalty's belief is exactly true, it can do something startling. Take $p = 128$ unknowns, of which only $k$ are not zero, and measure $n$ random weighted sums of them, without noise. With $n < p$, infinitely many $w$ fit exactly. Ridge with λ near zero picks the shortest. The lasso picks the one with the least $\lVert w\rVert_1$, which is called **basis pursuit**.</slide> Writing $w$ as a positive part minus a negative part makes that a linear program.

# %%
from scipy.optimize import linprog


def basis_pursuit(X, y):
    parts = linprog(np.ones(2 * X.shape[1]), A_eq=np.hstack([X, -X]), b_eq=y).x
    return np.subtract(*np.split(parts, 2))


# %%
def sensing(n, k, draw=0, p=128):
    rng = np.random.default_rng([seed, draw])
    X, w = rng.normal(size=(p, p))[:n], np.zeros(p)
    w[rng.permutation(p)[:k]] = rng.choice([-1, 1], k) * rng.uniform(0.5, 1.5, k)
    return X, w


# %% [markdown]
# **Predict.** There are $k = 8$ non-zeros, or spikes, and we are not told where. As measurements are added, will L1's error fade gradually? How many will it need to be exactly right?

# %% tags=["figure"]
# Explorer: the two solutions that fit the measurements exactly, against the true spikes.
fig, axes = panels(2, height=3.1, sharey=True)
for ax, title in zip(axes, ["Least L2 norm", "Least L1 norm"]):
    ax.axhline(0, **GUIDE)
    ax.set(xlim=(-2, 129), ylim=(-1.9, 1.9), xlabel="position", title=title)


def solutions(n, k):
    X, w = sensing(n, k)
    return w, (np.linalg.lstsq(X, X @ w)[0], basis_pursuit(X, X @ w))


n_stops, k_stops = range(8, 97, 4), [2, 4, 8, 16, 32]
solved = {(n, k): solutions(n, k) for n in n_stops for k in k_stops}


def draw(n, k):
    w, fits = solved[n, k]
    for ax, found, color in zip(axes, fits, [BLUE, RED]):
        ax.plot(np.flatnonzero(w), w[w != 0], "o", color=BLACK, fillstyle="none", label="truth")
        bars(ax, range(len(w)), found, color=color)
    return "Largest error: L2 {:.3f}, L1 {:.3f}.".format(*(abs(v - w).max() for v in fits))


explore(
    fig,
    draw,
    "With 12 measurements of 8 spikes, both solutions are wrong. The L2 one is small everywhere, "
    "and the L1 one has a dozen spikes, mostly in the wrong places.",
    n=slider("measurements n", n_stops, start=12),
    k=slider("spikes k", k_stops, start=8),
)

# %% [markdown]
# **Try this.** (1) Raise $n$ one stop at a time. (2) Double $k$, and find the turning point again.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>L1 is badly wrong, and then, by 40 measurements, it is exact. L2 only creeps toward the spikes.</slide> (2) <slide more>Twice the spikes need fewer than twice the measurements.</slide>
#
# </details>
#
# <slide lead>Was that draw lucky? For many draws we find the turning point, the $n$ at which L1 becomes exact, and compare it with a prediction from geometry.</slide>
#
# <details><summary>Where the prediction comes from</summary>
#
# Basis pursuit fails when $w^\ast$ can move in a direction that the measurements do not feel and that does not raise the L1 norm. At a sparse $w^\ast$, a sharp corner of lesson 04's diamond, such directions form a narrow cone, and enough random measurements rule out all of it. Amelunxen and colleagues show that "enough" is close to the least value, over cut-offs $z_0$, of $k(1 + z_0^2) + (p - k)\,\mathrm{E}[S(z, z_0)^2]$, where $z$ is standard normal and $S$ is the soft threshold.
#
# </details>

# %%
from bisect import bisect_left


def measurements_needed(k, draw):
    def is_exact(n):
        X, w = sensing(n, k, draw)
        return np.allclose(basis_pursuit(X, X @ w), w, atol=1e-5)

    return k + bisect_left(range(k, 128), True, key=is_exact)  # more rows never hurt


# %%
from scipy.stats import norm


def predicted_need(k, p=128):
    z0 = np.linspace(0, 4, 200)
    beyond = 2 * ((1 + z0**2) * norm.sf(z0) - z0 * norm.pdf(z0))
    return np.min(k * (1 + z0**2) + (p - k) * beyond)


# %% tags=["figure"]
# Figure: the number of measurements at which recovery becomes exact.
counts = [2, 4, 8, 16, 24, 32, 48]
needed = np.array([[measurements_needed(k, draw) for draw in range(5)] for k in counts])
theory = [predicted_need(k) for k in range(53)]
fig, ax = panels(height=3.4)
ax.fill_between(range(53), theory, 128, color=BLUE, alpha=0.1, linewidth=0)
ax.plot(theory, **FIT, label="predicted threshold")
ax.plot(np.add.outer(counts, np.linspace(-0.5, 0.5, 5)).ravel(), needed.ravel(), **POINTS)
note(ax, "exact recovery", (8, 100), **FIT)
note(ax, "failure", (45, 10))
note(ax, "one draw's turning point", (24.5, needed[4, -1]), (20, -35))
ax.set(xlabel="spikes k", ylabel="measurements n", xlim=(0, 52), ylim=(0, 128))
ax.set(title="Every draw turns from failure to exact recovery near the predicted line")
show(
    fig,
    "The measurements needed rise from about 12 for 2 spikes to about 95 for 48. The turning "
    "points of 35 random draws lie close to the predicted curve.",
)

# %% [markdown]
# <slide>**Above a sharp threshold L1 recovers a sparse signal exactly, and below it L1 fails.** Eight spikes need about 31 measurements, not 128. This is **compressed sensing**. With a little noise, "exact" becomes "close".</slide> <slide>The threshold is for random measurements, in which no two unknowns look alike. Blurred neighbours do, so spikes that lie close together can be lost well above it. And as the signal fills up, the threshold climbs to $p$, and L1 buys nothing.</slide>

# %% tags=["claim"]
gaps = needed - np.array([predicted_need(k) for k in counts])[:, None]
assert np.abs(gaps).mean() < 5 and np.abs(gaps).max() < 14 and round(predicted_need(8)) == 31
assert 12 < needed[2, 0] <= 40 and needed[3, 0] < 2 * needed[2, 0] and predicted_need(128) == 128
assert measurements_needed(128, 0) == 128
for p, k in [(64, 5), (256, 10)]:
    for step, works in [(-1, False), (1, True)]:
        for each in range(4):
            X, w = sensing(round(predicted_need(k, p) + step * 1.2 * p**0.5), k, each, p)
            assert np.allclose(basis_pursuit(X, X @ w), w, atol=1e-5) == works
X, w = sensing(60, 8)
for spread in [3, 4]:
    lens = blur(np.eye(128), (0, spread))[np.linspace(0, 127, 48).astype(int)]
    crowded = np.r_[np.zeros(60), np.tile([1.0, -1], 4), np.zeros(60)]
    assert np.allclose(basis_pursuit(X[:48], X[:48] @ crowded), crowded, atol=1e-5)
    assert abs(basis_pursuit(lens, lens @ crowded) - crowded).max() > 0.5
assert 1e-4 < abs(basis_pursuit(X, X @ w + noise[0, :60] / 50) - w).max() < 0.05

# %% [markdown]
# ### What a prior invents
#
# <slide>A sharp result looks like a sure one. To see how little it proves, take two scenes, each a single row of pixels: a flat-topped bar, and a soft hill with the same mass and spread. Blur them heavily, add noise with σ = 1, and restore each with Tikhonov's filter and with total variation.</slide>

# %%
position = np.arange(-64, 64)[None]
bar = 100.0 * (np.abs(position) <= 8)
hill = bar.sum() * norm.pdf(position, scale=position[bar > 0].std())
heavy = response(lambda w: blur(w, 12), bar.shape)


# %%
def both_restorations(scene, draw=0):
    recorded = blur(scene, 12) + np.random.default_rng(draw).normal(0, 1, scene.shape)
    smooth = tikhonov(recorded, heavy, 0.05, roughness(scene.shape))
    return recorded, smooth, total_variation(recorded, heavy, 0.5, steps=1000)


# %% tags=["figure"]
# Figure: two scenes, their data, and what each penalty makes of them.
fig, axes = panels(3, 2, height=4.2, sharex=True, sharey=True)
for line, scene in zip(axes, [bar, hill]):
    looks = [{**POINTS, "markersize": 2}, RIDGE, LASSO]
    for ax, curve, look in zip(line, both_restorations(scene, seed), looks):
        ax.plot(position[0], scene[0], **{**TRUTH, "color": GREY}, label="true scene")
        ax.plot(position[0], curve[0], **look)
        ax.set(xlim=(-32, 32))
for ax, title in zip(
    axes[0], ["Nearly the same data", "Tikhonov: two hills", "Total variation: two bars"]
):
    ax.set(title=title)
axes[0, 0].set(ylabel="a bar")
axes[1, 0].set(ylabel="a hill")
axes[1, 1].set(xlabel="pixel")
show(
    fig,
    "A bar and a hill give almost the same blurred data. Tikhonov restores both as hills, and "
    "total variation restores both as flat-topped bars.",
)

# %% [markdown]
# <slide>The two blurred scenes differ by less than a quarter of σ at every pixel, and all four restorations fit their data to about σ. Position and mass come from the measurements. **Where the data are silent, the shape comes from the penalty**, and it looks just as convincing when it is wrong.</slide> <slide>A penalty learned from a million photographs can supply far more lifelike detail, with no more evidence behind it.</slide>
#
# <slide more>So before you believe a feature, try to do without it. Restore with a different penalty, or remove the feature, blur what is left, and see whether the residual gets worse than noise can explain.</slide>

# %% tags=["claim"]
assert np.abs(blur(bar - hill, 12)).max() < 0.25
for each in range(5):
    for scene in [bar, hill]:
        recorded, smooth, patchy = both_restorations(scene, each)
        assert np.abs(np.diff(patchy)).max() > 2.5 * np.abs(np.diff(smooth)).max()
        assert np.sum(patchy > 0.98 * patchy.max()) > 2 * np.sum(smooth > 0.98 * smooth.max())
        assert all(0.8 < miss(blur(w, 12), recorded) < 1.2 for w in (smooth, patchy))

# %% [markdown]
# ## Summary
#
# - A blur is a regression whose singular vectors are waves. Its exact inverse divides noise by tiny singular values.
# - Tikhonov regularization is lesson 03's filter, $s_j = d_j^2/(d_j^2 + n\lambda\,m_j)$, and the FFT makes it fast.
# - The discrepancy principle needs σ, GCV needs independent noise, and both need the right blur. The L-curve needs less and promises less.
# - Total variation keeps edges. It beats the filter on flat patches, and loses on texture.
# - L1 recovers a sparse signal exactly from enough random measurements, and "enough" is a sharp threshold.
# - A restoration *assumes* what the blur erased. That is *defensible* if you know what such scenes look like. *Check* a feature by asking whether the data fit as well without it.
#
# ## Quick checks
#
# **1.** A wave survives the blur with $d_j = 0.01$, and you use ridge with $n\lambda = 0.01$. The share of that true wave in the restoration is about (a) all, (b) a half, (c) 1%.
#
# <details><summary>Answer</summary>
#
# **(c)**: $0.0001/(0.0001 + 0.01)$. (a) is the exact inverse, which also multiplies the noise by 100. (b) compares $n\lambda$ with $d_j$, where it should be $d_j^2$.
#
# </details>
#
# **2.** You give the discrepancy principle a σ that is too small. The picture comes out (a) grainy, (b) too smooth, (c) as before.
#
# <details><summary>Answer</summary>
#
# **(a)**: to leave so small a residual, it must lower λ and fit noise. (b) follows from a σ that is too large. (c) is true of GCV and the L-curve, which never use σ.
#
# </details>
#
# **3.** A total-variation restoration shows a sharp edge, and its residuals look like noise. So (a) the true edge is sharp, (b) a sharp edge is consistent with the data, (c) λ is too large.
#
# <details><summary>Answer</summary>
#
# **(b)**: and a soft edge may be too. (a) credits the data with what the penalty prefers. (c) would show as a pattern in the residuals.
#
# </details>
#
# **To reflect on.** A hospital can halve the time of a scan by taking fewer measurements and using a stronger prior, learned mostly from healthy patients. Its average miss is no worse. What would you test before agreeing?
#
# ## Further reading
#
# - Hansen's *Regularization Tools* (Numerical Algorithms 6, 1994) describes a Matlab package with test problems and all three rules for choosing λ.
# - Amelunxen, Lotz, McCoy and Tropp, [Living on the Edge](https://arxiv.org/abs/1303.6672) (2014), explain why the threshold is sharp, and where it lies.
# - Bhadra, Kelkar, Brooks and Anastasio, [On Hallucinations in Tomographic Image Reconstruction](https://doi.org/10.1109/TMI.2021.3077857) (2021), split a reconstruction into what was measured and what the prior supplied.
# - Total variation for pictures is due to Rudin, Osher and Fatemi (1992). The cameraman is by Lav Varshney, and the gravel from CC0Textures, both by way of scikit-image.
