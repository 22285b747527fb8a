# %% [markdown]
# # 02 · Model complexity, bias and variance
#
# *Why does a model that fits better predict worse?*
#
# <slide>Two laboratories measure the same curve at the same 15 places, with equally good instruments. Each fits three polynomials by least squares: a straight line, a cubic, and one of degree 13 that passes close to every point. Then they compare notes.</slide>

# %% change={"15, 0.3, 0": "30, 0.5, 3"}
import numpy as np

from lessonlib import data, fit, path

n, sigma, seed = 15, 0.3, 0  # change these later, and run it all again


# %%
def polynomial(x, y, degree, at):
    """Fit a polynomial to (x, y) by least squares, and predict at the points `at`."""
    model = fit(data.polynomial_features(x, degree), y, lam=0)
    return model.predict(data.polynomial_features(at, degree))


# %% tags=["figure"]
# Figure: three polynomials, each fitted by two laboratories.
from functools import cache

from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BIAS, BLUE, FIT, HELD_OUT, NOISE, POINTS, RED, TOTAL, TRAIN
from lessonlib.plots import TRUTH, VARIANCE
from lessonlib.plots import curves, mark_off_frame, note, panels, show, stack_errors

grid = np.linspace(0, 1, 200)
verdicts = {1: "both wrong alike", 3: "both about right", 13: "each wrong its own way"}
fig, axes = panels(3, height=3.1, sharey=True)
for ax, (degree, verdict) in zip(axes, verdicts.items()):
    for lab, (color, marker, line) in enumerate([(BLUE, "o", "-"), (RED, "^", "-.")]):
        x, y = data.noisy_sine(n, sigma, seed=seed + lab)
        curve = polynomial(x, y, degree, grid)
        ax.plot(x, y, marker, color=color, markersize=3.5)
        ax.plot(grid, curve, line, color=color, label=f"laboratory {lab + 1}")
    ax.plot(grid, data.sine(grid), **TRUTH, label="truth")
    ax.set(title=f"Degree {degree}:\n{verdict}", xlabel="x", ylim=(-2.5, 2.5))
show(
    fig,
    "Two straight lines agree and both miss the sine wave. Two cubics agree and follow it. Two "
    "fits of degree 13 chase their own points and swing far apart near the ends.",
)

# %% [markdown]
# <slide>The lines agree with each other and are both wrong: they **underfit**. The fits of degree 13 come closest to their own data, but they swing wildly between the points, and disagree: they **overfit**. The two failures need opposite cures, so it pays to know which one you have. This lesson gives each a number.</slide>
#
# **After this lesson you can** split prediction error into bias, variance and noise, measure all three by simulation, and read from a learning curve whether more data would help.
#
# **You need** [lesson 01](01_loss_functions.ipynb). **New symbols:** the true curve $f$, the fitted curve $\hat f$, its average over samples $\bar f$, and the noise $\varepsilon$.
#
# ## Part 1 · Too stiff, too loose
#
# *About 25 minutes.*
#
# ### A world where we know the truth
#
# <slide lead>With real data we never see the true curve $f$, so we cannot see how a fit goes wrong. We therefore make our own world, and keep it for several lessons. Each measurement is a sine wave plus normal noise of standard deviation σ:</slide>
#
# $$y = f(x) + \varepsilon, \qquad f(x) = \sin 2\pi x, \qquad \varepsilon \sim N(0, \sigma^2).$$
#
# <slide lead>How well could anyone do here? Ask an **oracle**, who knows $f$ exactly and uses it to predict each $y$.</slide>


# %%
def oracle_error(x, y):
    return np.mean((y - data.sine(x)) ** 2)


# %% [markdown]
# **Predict.** Even the oracle misses each point. Will its mean squared error (MSE) fall toward zero as the sample grows? What will happen to it when σ doubles?

# %% tags=["figure"]
# Explorer: a sample, and the oracle's miss at each point.
fig, ax = panels(height=3)
ax.plot(grid, data.sine(grid), **TRUTH, label="f, the oracle's prediction")
ax.set(xlabel="x", ylabel="y", ylim=(-2.6, 2.6))


def draw(rows, noise):
    x, y = data.noisy_sine(rows, noise, seed=seed)
    curves(ax, np.c_[x, x], np.c_[y, data.sine(x)], color=RED, alpha=0.7, label="its misses")
    ax.plot(x, y, **POINTS)
    return f"The oracle's MSE is {oracle_error(x, y):.3f}."


explore(
    fig,
    draw,
    "Points scattered around a sine wave, each joined to the wave by a vertical line that shows "
    "the noise.",
    rows=slider("sample size n", [10, 15, 20, 30, 50, 75, 100, 150, 200, 300], start=30),
    noise=slider("noise σ", np.arange(9) / 10, start=0.3),
)

# %% [markdown]
# **Try this.** Take n to 300, then double σ to 0.6.
#
# <details><summary>What you should see</summary>
#
# The error settles near 0.09, which is $0.3^2$. Doubling σ quadruples it.
#
# </details>
#
# <slide>The oracle's miss is the noise itself, so its MSE settles at $\sigma^2$. This is the **noise floor**, also called the *irreducible error*. **On new data, no method beats the noise floor on average.** A training error well below it is therefore no triumph: it means that the model has fitted noise.</slide>

# %% tags=["claim"]
for sample in range(5):
    low, high = (oracle_error(*data.noisy_sine(300, noise, seed=sample)) for noise in (0.3, 0.6))
    assert np.isclose(low, 0.09, rtol=0.2) and np.isclose(high, 4 * low)

# %% [markdown]
# ### Turning up the degree
#
# <slide lead>A polynomial of degree $p$ is a linear model whose $p$ features are powers. We use powers of $2x - 1$, which runs from −1 to 1:</slide>
#
# $$\hat f(x) = b + w_1 (2x - 1) + w_2 (2x - 1)^2 + \dots + w_p (2x - 1)^p.$$
#
# Powers of $x$ itself would describe the same curves, but on $[0, 1]$ they all look alike, like lesson 01's thermometers. `data.polynomial_features` builds the columns, and `fit` with `lam=0` is least squares. scikit-learn agrees:

# %% tags=["nbval-check-output"]
from sklearn.linear_model import LinearRegression

x, y = data.noisy_sine(n, sigma, seed=seed)
cubic = data.polynomial_features(x, 3)
print("ours:          ", fit(cubic, y, lam=0).coef.round(3))
print("scikit-learn's:", LinearRegression().fit(cubic, y).coef_.round(3))

# %% [markdown]
# <slide more>Since we own this world, we can draw as many test points as we like, and score every degree on them.</slide>

# %%
x_test, y_test = data.noisy_sine(2000, sigma, seed=1000, random_x=True)
degrees = np.arange(1, 15)


def errors_by_degree(x, y):
    train = [np.mean((y - polynomial(x, y, degree, x)) ** 2) for degree in degrees]
    test = [np.mean((y_test - polynomial(x, y, degree, x_test)) ** 2) for degree in degrees]
    return np.array([train, test])


# %% [markdown]
# **Predict.** You are about to raise the degree, with 15 points. At what degree will the training error reach zero? Can it ever go *up* on the way? And where will the test error be lowest?

# %% tags=["figure"]
# Explorer: one polynomial, and its errors at every degree so far.
samples = {k: data.noisy_sine(n, sigma, seed=seed + k - 1) for k in range(1, 11)}
sample_errors = {k: errors_by_degree(*sample) for k, sample in samples.items()}
ceiling = 2 * (0.2 + sigma**2)  # twice the error of a straight line
fig, (left, right) = panels(2, height=3.4)
left.plot(grid, data.sine(grid), **TRUTH, label="truth")
left.set(xlabel="x", ylabel="y", ylim=(-2.5, 2.5))
right.axhline(sigma**2, **NOISE, label="noise floor")
right.set(xlabel="degree", ylabel="MSE", xlim=(0.5, 14.5), ylim=(-0.01, ceiling))


def draw(degree, sample):
    (x, y), (train, test) = samples[sample], sample_errors[sample][:, :degree]
    left.plot(x, y, **POINTS)
    left.plot(grid, polynomial(x, y, degree, grid), **FIT, label="fit")
    right.plot(degrees[:degree], train, **TRAIN, marker="s", markersize=4, label="training")
    right.plot(degrees[:degree], test, **HELD_OUT, marker="o", markersize=4, label="test")
    mark_off_frame(right, degrees[:degree], test, **HELD_OUT)
    return f"Training MSE {train[-1]:.3f}, test MSE {test[-1]:.3f}."


explore(
    fig,
    draw,
    "A straight line through 15 points misses the sine. Its training and test errors are both "
    "well above the noise floor.",
    degree=slider("degree", degrees, start=1),
    sample=slider("sample", samples, start=1),
)

# %% [markdown]
# **Try this.** (1) Go up to degree 14, one step at a time. (2) Stay there, step through the samples, and watch the lowest point of the test curve.
#
# <details><summary>What you should see</summary>
#
# (1) <slide>Fourteen weights and an intercept can match 15 points exactly, so the training error is zero, while the fit leaves the frame between the outer points.</slide> (2) <slide more>The best degree changes from sample to sample, and the test curve is bumpy.</slide> Degree 2 is seldom better than 1, or 4 than 3. Mirror the picture about $x = 1/2$: our sine flips its sign, and even powers do not, so they have only noise to fit.
#
# Why does the line do worse on its own training points than on test points? The 15 places include both ends, where a line misses most.
#
# </details>
#
# <slide lead>To smooth out the bumps, let 200 laboratories each draw a sample, and take their median errors.</slide>

# %%
many = [errors_by_degree(*data.noisy_sine(n, sigma, seed=seed + lab)) for lab in range(200)]
typical_train, typical_test = np.median(many, axis=0)

# %% tags=["figure"]
# Figure: training and test error over degree, in the median of 200 samples.
fig, ax = panels(height=3.4)
band = np.quantile(many, [0.1, 0.9], axis=0)[:, 1]
ax.fill_between(degrees, *band, color=RED, alpha=0.12, linewidth=0)
ax.plot(degrees, typical_test, **HELD_OUT, marker="o")
ax.plot(degrees, typical_train, **TRAIN, marker="s", markersize=4)
ax.axhline(sigma**2, **NOISE)
ax.set(xlabel="degree", ylabel="MSE", xticks=degrees, xlim=(0.5, 14.5), ylim=(0, 0.75 * ceiling))
ax.set(title="Training error only falls; test error makes a U")
mark_off_frame(ax, degrees, typical_test, **HELD_OUT)
note(ax, "test: median, and the\nmiddle 80% of samples", (6, band[1, 5]), (0, 12), **HELD_OUT)
note(ax, "training", (11, typical_train[10]), (3, 4), **TRAIN)
note(ax, "noise floor", (14.4, sigma**2), (-1, 3), **NOISE)
note(ax, "underfitting", (1.5, typical_test[0]), (1, 14))
note(ax, "overfitting", (12.3, 0.5 * ceiling), (1, 1))
show(
    fig,
    "Median test error is high at degrees 1 and 2, near the noise floor from 3 to about 8, and "
    "then climbs out of the frame. Training error falls through the noise floor to zero.",
)

# %% [markdown]
# <slide>Training error never rises with the degree, because the larger model can always set its new weight to zero and do as well as before. Test error falls while the new weights capture the sine, and climbs once they have only noise left to capture. **Training error always votes for the most flexible model, so let held-out error choose.**</slide>

# %% tags=["claim"]
assert typical_test.argmin() + 1 in (3, 5) and typical_test[-1] > 50 * typical_test.min()
assert (np.mean(np.diff(many)[:, 1, [0, 2]] < 0, axis=0) < 0.3).all()
assert len({errors[1].argmin() for errors in sample_errors.values()}) > 1
assert np.max(np.array(many)[:, 0, -1]) < 1e-12
for rows, noise in [(15, 0.1), (15, 0.6), (25, 0.3), (60, 0.5)]:
    places, values = data.noisy_sine(rows, noise, seed=1, draws=200)
    gaps = []
    for degree in degrees:
        fits = path(data.polynomial_features(places[0], degree), values, [0])
        misses = fits.predict(data.polynomial_features(grid, degree)) - data.sine(grid)
        gaps.append(np.median(np.mean(misses**2, axis=2)))
    assert np.argmin(gaps) + 1 in (3, 5) and min(gaps[0], gaps[-1]) > 2 * min(gaps)

# %% tags=["claim", "identity"]
assert (np.diff(many)[:, 0] < 1e-12).all()

# %% [markdown]
# ### Capacity is not a count
#
# <slide lead>A model's **capacity** is its ability to fit whatever it is shown, noise included. Whether there is too much of it depends on the data. Degree 14 memorizes 15 points, and is harmless with 300:</slide>

# %% tags=["nbval-check-output"] slide="printout"
for rows in [15, 30, 300]:
    train, test = errors_by_degree(*data.noisy_sine(rows, sigma, seed=seed))[:, -1]
    print(f"degree 14, n = {rows:3}:  training MSE {train:.2f}, test MSE {test:.2f}")

# %% tags=["claim"]
for sample in range(5):
    assert errors_by_degree(*data.noisy_sine(300, 0.3, seed=sample))[1, -1] < 0.11

# %% [markdown]
# <slide lead>Nor is capacity the number of parameters. The model $\hat y = \sin(\text{frequency} \cdot x)$ has just one. Give it four points of pure noise, and let it search.</slide>

# %%
x_noise, y_noise = np.random.default_rng(seed).uniform([[0], [-1]], 1, (2, 4))
frequencies = np.arange(0, 20000, 0.05)
misfit = np.mean((np.sin(np.outer(frequencies, x_noise)) - y_noise) ** 2, axis=1)
frequency = frequencies[misfit.argmin()]

# %% tags=["figure"]
# Figure: the winning wave, magnified around each of the four points.
fig, axes = panels(4, height=2.3, sharey=True)
for ax, x_i, y_i in zip(axes, np.sort(x_noise), y_noise[x_noise.argsort()]):
    near = x_i + np.linspace(-8, 8, 200) / frequency
    ax.plot(near, np.sin(frequency * near), **FIT)
    ax.plot(x_i, y_i, "o", color="black")
    ax.set_xticks([x_i], [f"x = {x_i:.3f}"])
fig.suptitle(f"One curve, sin({frequency:.2f} x), hits all four random points (magnified)", size=11)
show(
    fig,
    "Four close-ups of one very fast sine wave. In each, the wave passes almost exactly through "
    "a random point.",
)

# %% tags=["claim"]
assert misfit.min() < 0.003
others = np.random.default_rng(1).uniform([[0], [-1]], 1, (7, 2, 4))
least = [np.mean((np.sin(np.outer(frequencies, a)) - b) ** 2, axis=1).min() for a, b in others]
assert np.median(least) < 0.003

# %% [markdown]
# <slide>One parameter, a nearly perfect fit, and nothing learned.</slide> In the next lesson we meet the reverse: a model with many parameters, held so firmly that it behaves like one with few. <slide more>**What counts is how much the fit responds to the noise**, so let us measure that directly.</slide>
#
# ## Part 2 · Bias, variance and noise
#
# *About 30 minutes.*
#
# ### Many laboratories, one point
#
# <slide>Fix one point $x$. Each laboratory has its own sample, and so its own prediction $\hat f(x)$. Call the average of their predictions $\bar f(x)$.</slide> `simulate_fits` plays the laboratories for us, and returns their predictions at the 100 points of `GRID`.

# %%
from lessonlib.bias_variance import GRID, simulate_fits

truth = data.sine(GRID)


def laboratories(degree, n=n, sigma=sigma, draws=2000, random_x=False):
    fits = simulate_fits(n, sigma, degree, lams=[0], seed=seed, draws=draws, random_x=random_x)
    return fits[:, 0]  # a row for each laboratory, a column for each point


# %% tags=["figure"]
# Figure: what 2,000 laboratories predict at one point.
point, bins = 20, np.arange(-0.2, 2.1, 0.05)
shapes = {1: "narrow, but off target", 3: "narrow and on target", 13: "on target, but wide"}
fig, axes = panels(3, height=3, sharex=True, sharey=True)
for ax, (degree, shape) in zip(axes, shapes.items()):
    guesses = laboratories(degree)[:, point]
    ax.hist(guesses, bins, color=BLUE, alpha=0.5, label="2,000 predictions")
    ax.axvline(guesses.mean(), color=BIAS["color"], label="their average")
    ax.axvline(truth[point], **TRUTH, label="truth")
    ax.set(title=f"Degree {degree}:\n{shape}", xlabel=f"prediction at x = {GRID[point]}", yticks=[])
show(
    fig,
    "Histograms of predictions at one point. Degree 1 is narrow and far from the truth, degree "
    "3 is narrow and close, and degree 13 is centred on the truth but wide.",
)

# %% [markdown]
# <slide more>The line's histogram is in the wrong place: its **bias**, $\bar f(x) - f(x)$, is large. That of degree 13 is in the right place but wide: its **variance** is large.</slide> <slide lead>To see how bias and variance combine, walk from a new observation $y = f(x) + \varepsilon$ to our prediction in three steps: to the truth, then to the average fit, then to our own fit.</slide>
#
# $$y - \hat f(x) = \underbrace{\varepsilon}_{\text{new noise}} + \underbrace{f(x) - \bar f(x)}_{\text{a constant}} + \underbrace{\bar f(x) - \hat f(x)}_{\text{this sample's luck}}.$$
#
# <slide>Square the sum of the three steps, and average over both the training sample and the new noise. We get the three squares, and the products of each pair of steps. The new noise and the sample's luck average zero, so their products with the constant do too. They are also independent, since that noise was not in the training sample, so their own product averages zero.</slide> <slide lead>Only the squares remain:</slide>
#
# $$\mathbb{E}\big(y - \hat f(x)\big)^2 = \underbrace{\sigma^2}_{\text{noise}} + \underbrace{\big(\bar f(x) - f(x)\big)^2}_{\text{bias}^2} + \underbrace{\mathbb{E}\big(\hat f(x) - \bar f(x)\big)^2}_{\text{variance}}.$$
#
# <slide more>This is the **bias–variance decomposition**. It holds at every $x$, and averaging it over $x$ splits the expected test MSE in three.</slide> <slide>**Bias and variance belong to a procedure**, not to one fitted curve, nor even to a family of curves. Fit a cubic and then halve its weights, and you have the same family with more bias and less variance.</slide>
#
# ### Measuring the parts
#
# <slide>In a simulation, expectations become averages over the laboratories. This is called the **Monte Carlo** method.</slide>

# %% tags=["claim"]
from lessonlib.bias_variance import decompose

for rows, noise in [(15, 0.3), (100, 0.1), (30, 0.6)]:
    whole = laboratories(3, rows, noise)
    halved = (whole + whole.mean(axis=1, keepdims=True)) / 2
    change = np.mean(decompose(halved, truth), axis=1) - np.mean(decompose(whole, truth), axis=1)
    assert change[0] > 0 > change[1]

# %% tags=["inline"]
from lessonlib.bias_variance import decompose

# %% [markdown]
# Why the subtraction? An average of 200 fits is not quite $\bar f$. It wobbles, with 1/200 of the variance of a single fit, and squaring would count that wobble as bias. Subtracting it is right on average, but a huge variance can still fake a bias in one run. So we report bias only where it is five times the wobble's standard deviation, that is, where its square is 25 times the wobble's variance. To test the whole sum, we also measure the error directly, on fresh noise.


# %%
def error_parts(fits, sigma):
    bias2, variance = decompose(fits, truth)
    wobble = variance / len(fits)
    fresh = truth + np.random.default_rng(1000).normal(0, sigma, fits.shape)
    return np.where(bias2 > 25 * wobble, bias2, 0), variance, np.mean((fresh - fits) ** 2)


# %% [markdown]
# **Predict.** The lower panel stacks the three parts at each $x$, for a straight line. Which bands will shrink if the laboratories collect four times as much data? And at degree 14, where along $x$ will the variance be largest?

# %% tags=["figure"]
# Explorer: twenty of 200 fits, above the three parts of their error.
fig, (top, bottom) = panels(rows=2, height=3.7, sharex=True)
top.plot(GRID, truth, **TRUTH, zorder=3, label="truth")
top.set(ylabel="20 fits", ylim=(-1.9, 1.9))
bottom.set(xlabel="x", ylabel="squared error", xlim=(0, 1), ylim=(0, 0.8))


@cache
def simulated(degree, rows, noise, random_x):
    fits = laboratories(degree, rows, noise, 200, random_x)
    return fits[:20].copy(), fits.mean(axis=0), *error_parts(fits, noise)


def draw(degree, rows, noise, random_x):
    some, average, bias2, variance, measured = simulated(degree, rows, noise, random_x)
    curves(top, GRID, some)
    top.plot(GRID, average, **FIT, label="average of 200 fits")
    stack_errors(bottom, GRID, bias2, variance, noise**2)
    bias = f"{bias2.mean():.2g}" if bias2.any() else "(too small to detect)"
    return (
        f"Noise {noise**2:.2g} + bias² {bias} + variance {variance.mean():.2g} = "
        f"{noise**2 + bias2.mean() + variance.mean():.3g}. Measured test MSE: {measured:.3g}."
    )


explore(
    fig,
    draw,
    "Above, twenty straight-line fits huddle together and miss the sine. Below, the error over "
    "x is mostly squared bias, stacked on a flat band of noise, with a sliver of variance.",
    degree=slider("degree", degrees, start=1),
    rows=slider("sample size n", [15, 25, 50, 100], start=25),
    noise=slider("noise σ", [0.1, 0.2, 0.3, 0.4, 0.5], start=0.3),
    random_x=switch("places x", {"equally spaced": False, "random": True}),
)

# %% [markdown]
# **Try this.** (1) At degree 1, take n to 100. (2) Go back to n = 25 and raise the degree to 14, comparing the sum with the measured error as you go. (3) Now let every laboratory measure at its own random places.
#
# <details><summary>What you should see</summary>
#
# (1) Only the variance shrinks. No amount of data will bend a line. (2) The bias is gone by degree 5, and the variance keeps growing. The three parts add up to the measured error, up to the luck of the simulation.
#
# (3) The variance leaves the frame. Now and then a sample has no point near one end, the polynomial is free there, and that one fit can outweigh the other 199. Do not trust the digits: with another seed they can change tenfold or more. When errors have so heavy a tail, report a median.
#
# </details>
#
# <slide>**More data shrink the variance of these fits, and more flexibility shrinks their bias.** The variance is worst at the ends, where points have neighbours on one side only. At degree 14, random places can make it millions of times larger, so *where* you measure matters as well as how often.</slide>

# %% tags=["claim"]
wild = []
for sample in range(6):
    runs = {}
    for rows, degree in [(100, 1), (25, 1), (25, 3), (25, 5), (25, 14)]:
        fits = simulate_fits(rows, 0.3, degree, [0], seed=sample)[:, 0]
        bias2, variance, measured = error_parts(fits, 0.3)
        assert np.isclose(0.09 + bias2.mean() + variance.mean(), measured, rtol=0.03)
        assert degree < 5 or bias2.mean() < 0.001
        runs[rows, degree] = np.array([bias2.mean(), variance.mean()])
    assert variance.argmax() < 5 or variance.argmax() > 94
    bias_kept, variance_kept = runs[100, 1] / runs[25, 1]
    assert bias_kept > 0.9 and variance_kept < 0.4
    fits = simulate_fits(25, 0.3, 14, [0], seed=sample, random_x=True)[:, 0]
    bias2, variance, _ = error_parts(fits, 0.3)
    assert bias2.mean() < 0.001  # an enormous variance must not pass for bias
    wild.append(variance.mean() / runs[25, 14][1])
for rows in [15, 25]:
    for degree in range(7, 15):
        for random_x in [False, True]:
            assert error_parts(laboratories(degree, rows, 0.5, 200, random_x), 0.5)[0].max() < 0.01
worst = np.mean((laboratories(14, 25, 0.3, 200, True) - truth) ** 2, axis=1)
assert worst.max() > worst.sum() / 2 and np.median(wild) > 1e6 and max(wild) > 10 * min(wild)

# %% [markdown]
# ### The trade-off
#
# <slide lead>Test error falls and then rises with the degree. To see why, we average bias² and variance over $x$.</slide>


# %%
def parts_by_degree(n, sigma):
    parts = [decompose(laboratories(degree, n, sigma), truth) for degree in degrees]
    return np.mean(parts, axis=2).T  # bias² and variance, each averaged over x


# %% tags=["figure"]
# Figure: bias², variance and their sum over degree, with few points and with many.
fig, axes = panels(2, height=3.3)
for ax, rows in zip(axes, [n, 200]):
    bias2, variance = parts_by_degree(rows, sigma).clip(0)
    total = bias2 + variance
    ax.plot(degrees, total, **TOTAL, label="their sum: the error above the noise floor")
    ax.plot(degrees, bias2, **BIAS, label="bias²")
    ax.plot(degrees, variance, **VARIANCE, label="variance")
    ax.plot(degrees[total.argmin()], total.min(), **BEST)
    ax.set(xlabel="degree", xticks=degrees, ylim=np.array([-0.4, 22]) * sigma**2 / rows)
    ax.set(title=f"n = {rows}: degree {degrees[total.argmin()]} wins")
    mark_off_frame(ax, degrees, total)
axes[0].set(ylabel="squared error, averaged over x")
show(
    fig,
    "Squared bias drops to almost nothing by degree 3 and variance climbs steadily. With 15 "
    "points their sum is lowest at degree 3. With 200 the variance is far smaller, and 5 wins.",
)

# %% [markdown]
# <slide>With 15 points the cubic wins, although degree 5 has far less bias: its two extra weights cost more in variance than they save. With 200 points weights are cheap, and degree 5 wins.</slide> (Look at the scale on the right.) <slide more>**A little bias is worth accepting when it removes more variance.**</slide> Every regularizer in this course offers that bargain.
#
# <slide lead>For least squares, the price of a weight is known. The simplest fit, the mean of $n$ values, has variance $\sigma^2/n$, and each further weight adds the same again. With $p$ weights and an intercept, averaged over the training places,</slide>
#
# $$\text{variance} = \sigma^2\,\frac{p + 1}{n}.$$
#
# <slide more>Between those places it can be much more, which is why the variance for 15 points curves upward with the degree.</slide>
#
# <details><summary>Derivation: the price of a weight</summary>
#
# Think of the $n$ noise values as one vector. Along any $n$ perpendicular directions, it has variance $\sigma^2$ in each. A model with $p$ weights and an intercept can move its fitted values in $p + 1$ directions, if no column is redundant. Least squares copies the noise in those and ignores the rest. So the fitted values have a total variance of $\sigma^2(p + 1)$, to be shared among $n$ points.
#
# </details>

# %% tags=["claim"]
for rows, noise, winner in [(15, 0.3, 3), (200, 0.3, 5), (15, 0.1, 5), (100, 1, 3)]:
    bias2, variance = parts_by_degree(rows, noise)
    assert degrees[(bias2 + variance).argmin()] == winner and bias2[2] > 10 * abs(bias2[4])
    assert rows > 15 or variance[-1] > 10 * noise**2

# %% tags=["claim", "identity"]
for rows, degree in [(15, 1), (15, 13), (60, 6)]:
    places, values = data.noisy_sine(rows, sigma, seed=2, draws=4000)
    features = data.polynomial_features(places[0], degree)
    fitted = path(features, values, [0]).predict(features)[:, 0]
    variance = fitted.var(axis=0).mean()
    assert np.isclose(variance, sigma**2 * (degree + 1) / rows, rtol=0.05)
    again = data.noisy_sine(rows, sigma, seed=3, draws=4000)[1]
    gap = np.mean((again - fitted) ** 2) - np.mean((values - fitted) ** 2)
    assert np.isclose(gap, 2 * variance, rtol=0.15)

# %% [markdown]
# ## Part 3 · Diagnosis without the truth
#
# *About 20 minutes.*
#
# ### Learning curves
#
# <slide>With real data we have one sample and no $f$, so we cannot compute bias or variance. But they leave a trace. Least squares copies some of the noise into its fit, and that is its variance.</slide> <slide lead>The copied noise is missing from the training residuals, and is added to the misses on new data. So when both errors are measured at the training places, on average,</slide>
#
# $$\text{training MSE} = \sigma^2 + \text{bias}^2 - \text{variance}, \qquad \text{test MSE} = \sigma^2 + \text{bias}^2 + \text{variance}.$$
#
# <slide>A **learning curve** plots both errors as the training set grows. Let us draw some for 442 diabetes patients, with ten measurements each, and a score of how far the disease had progressed a year later.</slide> <slide lead>We compare a model that knows only body mass index (BMI), one with all ten measurements, and one that adds their 55 squares and products.</slide>

# %%
from sklearn.preprocessing import PolynomialFeatures

patients, progression = data.diabetes()
ten = data.standardize(patients)
expanded = PolynomialFeatures(2, include_bias=False).fit_transform(ten)
tables = {"BMI only": ten[["bmi"]].values, "10 features": ten.values, "65 features": expanded}


# %%
def train_and_held_out(X, y, rows, split):
    order = np.random.default_rng(split).permutation(len(y))
    train, held = order[:rows], order[-92:]
    squares = (y - fit(X[train], y[train], 0).predict(X)) ** 2
    return squares[train].mean(), squares[held].mean()


# %% tags=["figure"]
# Figure: three learning curves, each the median of 40 random splits.
sizes = [130, 160, 200, 250, 300, 350]
findings = ["no gap, but high", "small gap, and low", "a wide gap, closing"]
fig, axes = panels(3, height=3.2, sharey=True)
for ax, (name, table), finding in zip(axes, tables.items(), findings):
    runs = [[train_and_held_out(table, progression.values, m, k) for m in sizes] for k in range(40)]
    train, held_out = np.median(runs, axis=0).T
    ax.plot(sizes, train, **TRAIN)
    ax.plot(sizes, held_out, **HELD_OUT)
    ax.set(title=f"{name}:\n{finding}", xlabel="training patients", ylim=(0, 8000))
    note(ax, "held out", (sizes[3], held_out[3]), (1, 5), **HELD_OUT)
    note(ax, "training", (sizes[3], train[3]), (1, -5), **TRAIN)
    mark_off_frame(ax, sizes, held_out, **HELD_OUT)
axes[0].set(ylabel="MSE, median of 40 splits")
show(
    fig,
    "Three learning curves. With BMI only, training and held-out error meet at a high level. "
    "With ten features they nearly meet lower down. With 65 features a wide gap is still "
    "closing at 350 patients.",
)

# %% [markdown]
# <slide>**For least squares with more rows than weights, the gap between the curves is the sign of variance, and the level at which they meet is bias² plus noise.** With BMI alone they met long ago, so more patients would be wasted on that model: it needs more features. With 65 features the gap is wide and still closing: that model needs more patients, or restraint.</slide>
#
# <slide>A learning curve cannot separate bias from noise, though. We only know that the BMI model's level is not the noise floor because the model with ten features gets under it.</slide>

# %% tags=["claim"]
for splits in [range(40), range(40, 80), range(80, 120)]:
    one, middle, wide = (
        np.median([train_and_held_out(table, progression.values, 350, k) for k in splits], axis=0)
        for table in tables.values()
    )
    assert abs(one[1] / one[0] - 1) < 0.08 and wide[1] > 1.35 * wide[0]
    assert middle[1] < 0.85 * one[1] and middle[1] < 0.92 * wide[1]

# %% [markdown]
# ### When the gap misleads
#
# <slide>"A gap means variance" is often quoted as a law, and it has two limits. First, the held-out rows must be drawn like the training rows, as our patients were. A polynomial on equally spaced points is tested *between* them, and if the truth has a step or a sharp peak, much of its error there can be bias.</slide>
#
# <slide>Second, there must be more rows than weights. Take lesson 01's ridge regression with 50 rows and 200 features, each of which has a small true effect. We measure its bias and variance as before, and set it beside a polynomial that overfits.</slide>


# %%
def wide_ridge(lam, rows=50, p=200):
    w_true = np.full(p, np.sqrt(0.4 / p))
    X, y = data.linear_data(rows, w_true, sigma=sigma, seed=seed, draws=60)
    X_new, _ = data.linear_data(500, w_true, seed=1000)
    fits = path(X, y, [lam])
    training = np.mean((y - fits.predict(X)[:, 0]) ** 2)
    return training, *np.mean(decompose(fits.predict(X_new)[:, 0], X_new @ w_true), axis=1)


# %% tags=["figure"]
# Figure: two fits with a wide gap, and what their test errors are made of.
overfitted = np.mean(many, axis=0)[0, 10], *np.mean(decompose(laboratories(11), truth), axis=1)
cases = {"Least squares, degree 11": overfitted, "Ridge, 200 features, λ = 1": wide_ridge(1)}
fig, axes = panels(2, height=2.5, sharex=True, sharey=True)
for ax, (name, (training, bias2, variance)) in zip(axes, cases.items()):
    ax.barh("training", training, color=TRAIN["color"])
    start = 0
    parts = {"noise": sigma**2, "bias²": bias2, "variance": variance}
    for (part, size), color in zip(parts.items(), ["#D9D9D9", BIAS["color"], VARIANCE["color"]]):
        ax.barh("test", size, left=start, color=color)
        if size > 0.03:
            ax.text(
                start + size / 2, "test", f"{part}\n{size:.2f}", ha="center", va="center", size=9
            )
        start += size
    note(ax, f"{training:.2f}", (training, 0), (4, 0))
    ax.set(title=f"{name}:\nmore {'bias' if bias2 > variance else 'variance'}", xlabel="MSE")
axes[0].invert_yaxis()
show(
    fig,
    "Both fits have a training error near 0.02 and a test error many times larger. For the "
    "polynomial the excess is all variance. For ridge it is mostly squared bias.",
)

# %% [markdown]
# <slide more>The same symptom, and the opposite disease.</slide> <slide>Fifty rows can measure at most 50 combinations of 200 weights. Ridge fits those well, so its training error is tiny, and it sets all the other combinations to zero. Every laboratory therefore reports weights that are much too small, and an error that they all share is bias. It does not show on the training rows, only on new ones.</slide>
#
# <slide>More rows would help both fits. More restraint would help the polynomial, and make this ridge fit worse. **A wide gap does not prove that you should regularize more.** Try it, and let held-out rows decide.</slide> For the polynomial, our only restraint so far is to drop powers, all or nothing. The next lesson keeps them all and turns a dial.

# %% tags=["claim"]
assert round(overfitted[0], 2) == 0.02 and overfitted[2] > 100 * abs(overfitted[1])
training, bias2, variance = wide_ridge(1)
assert round(training, 2) == 0.02 and sum(wide_ridge(5)[1:]) > bias2 + variance
assert sum(wide_ridge(1, rows=100)[1:]) < 0.9 * (bias2 + variance)
for lam, rows, p in [(1, 50, 200), (0.3, 30, 200), (1, 20, 100), (2, 40, 400)]:
    training, bias2, variance = wide_ridge(lam, rows, p)
    assert training < 0.09 / 2 and bias2 > 2 * variance
for rough in [lambda x: 2.0 * (x > 0.47), lambda x: 3 / (1 + 25 * (2 * x - 1) ** 2)]:
    for rows, degree, noise in [(15, 12, 0.1), (15, 14, 0.05), (11, 10, 0.1)]:
        places = np.linspace(0, 1, rows)
        values = rough(places) + np.random.default_rng(0).normal(0, noise, (200, rows))
        features, between = (data.polynomial_features(at, degree) for at in (places, GRID))
        fits = path(features, values, [0])
        bias2, variance = np.mean(decompose(fits.predict(between)[:, 0], rough(GRID)), axis=1)
        assert bias2 > 2 * max(variance, np.mean((values - fits.predict(features)[:, 0]) ** 2))

# %% [markdown]
# ## Summary
#
# - Expected squared error is noise + bias² + variance, at each $x$ and on average.
# - Bias is the error of the average fit; variance is the scatter of fits around it. Both describe a procedure over repeated samples.
# - As the degree rises, training error falls, even below the noise floor. Test error falls and then rises, though seldom smoothly.
# - Capacity is how strongly a fit responds to noise. It depends on $n$ and on where the data lie, not just on a count of parameters.
# - A gap between training and test error means variance for least squares with more rows than weights, tested on rows drawn like its own. Otherwise it can be mostly bias.
# - Choosing a low degree is already regularization. It *assumes* that the high powers have weight exactly zero, which is false here and *defensible* anyway, and we *checked* it on test data.
#
# ## Quick checks
#
# **1.** Least squares with 30 weights is fitted to 40 random rows of a table. Its training MSE is 0.02, and its MSE on the other rows is 0.40. Repeated measurements show that σ² is 0.09. The main trouble is (a) bias, (b) variance, (c) noise.
#
# <details><summary>Answer</summary>
#
# **(b)**: a training error far under the floor means that noise was fitted. (a) would raise the training error too, though not for a model with more weights than rows. (c) accounts for only 0.09 of the 0.40.
#
# </details>
#
# **2.** A procedure ignores the data and always predicts 0. On our sine it has (a) no variance, (b) no bias, (c) no noise term.
#
# <details><summary>Answer</summary>
#
# **(a)**: every laboratory gives the same answer. (b) is false: its bias² is the average of $\sin^2$, which is 0.5. (c) is false for every procedure, because that noise is in the new observation.
#
# </details>
#
# **3.** You fit a straight line to the sine with ten times as much data. Test MSE falls (a) tenfold, (b) to the noise floor, (c) hardly at all.
#
# <details><summary>Answer</summary>
#
# **(c)**: only the variance shrinks, and it was a sliver. (a) describes the variance term alone. (b) would need the bias to vanish, and a line cannot bend.
#
# </details>
#
# **To reflect on.** Variance is defined over samples that you might have drawn and did not. For the last data set that you worked with, what would "drawing it again" mean?
#
# ## Further reading
#
# - scikit-learn's guide to [validation and learning curves](https://scikit-learn.org/stable/modules/learning_curve.html) shows the library's tools for these diagnoses.
# - Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning*, 2nd edition, section 7.3, works out the decomposition for nearest neighbours and for linear models.
