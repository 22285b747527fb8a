# %% [markdown]
# # 09 · Regularized classification
#
# *What does a penalty do to a classifier's decisions, and to its confidence?*
#
# <slide>The Wisconsin breast cancer data describe 569 tumours by 30 measurements of their cell nuclei. We want to tell malignant ($y = +1$) from benign ($y = -1$). We lock 169 tumours away for a final test, train on 100 of the rest, and hold out the other 300.</slide>
#
# <slide>The model is **logistic regression**: a score $z = b + x^\top w$, read as the probability $q = 1/(1 + e^{-z})$ that $y = +1$, and fitted by the log loss $\log(1 + e^{-yz})$ of lesson 01.</slide> SciPy calls the map from $z$ to $q$ `expit`. <slide more>No formula gives the best weights, so we walk downhill and wait for them to settle.</slide>

# %%
import numpy as np
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import StratifiedKFold, train_test_split

from lessonlib import data, sklearn_args
from lessonlib.algorithms import gradient_descent

# %%
all_tumours, benign = load_breast_cancer(return_X_y=True)
tumours, tumours_test, diagnosis, diagnosis_test = train_test_split(
    all_tumours, 1 - 2 * benign, train_size=400, stratify=benign, random_state=0
)
scaled = (tumours - tumours[:100].mean(axis=0)) / tumours[:100].std(axis=0)
with_ones = np.column_stack([np.ones(400), scaled])  # the first parameter is the intercept


# %%
def log_loss(y, scores):
    return np.logaddexp(0, -y * scores).mean(axis=-1)  # log(e⁰ + e^(−yz)), without overflow


# %%
def descend(X, y, lam, steps):
    prices = np.r_[0, np.full(X.shape[1] - 1, lam)]  # the intercept is free

    def gradient(w):
        return X.T @ (expit(X @ w) - (y > 0)) / len(y) + prices * w

    return gradient_descent(gradient, np.zeros(X.shape[1]), step=1, steps=steps)


walk = descend(with_ones[:100], diagnosis[:100], lam=0, steps=20_000)

# %% tags=["figure"]
# Figure: the length of w, and the loss, along the walk.
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLACK, BLUE, ELASTIC_NET, FIT, GREY, GUIDE, HELD_OUT, LASSO
from lessonlib.plots import NOISE, ORANGE, POINTS, RED, RIDGE, TRAIN, TRUTH
from lessonlib.plots import bars, note, panels, show

steps = np.geomspace(3, 20_000, 60).astype(int)
training = log_loss(diagnosis[:100], walk[steps] @ with_ones[:100].T)
held = log_loss(diagnosis[100:], walk[steps] @ with_ones[100:].T)
fig, (left, right) = panels(2, height=3.1)
left.semilogx(steps, np.linalg.norm(walk[steps, 1:], axis=1), **FIT)
left.set(xlabel="step", ylabel="length of w", title="The weights never settle")
right.semilogx(steps, training, **TRAIN)
right.semilogx(steps, held, **HELD_OUT)
note(right, "training", (steps[48], training[48]), (0, 6), **TRAIN)
note(right, "held out", (steps[48], held[48]), (-5, 2), **HELD_OUT)
right.set(xlabel="step", ylabel="log loss", title="The held-out loss climbs")
show(
    fig,
    "Over 20,000 steps the weights keep growing. Training loss falls to zero, while held-out "
    "loss turns upward and more than triples.",
)

# %% [markdown]
# <slide more>The weights never settle. Long after all 100 training tumours are classified correctly, they are still growing and the held-out loss is climbing.</slide> <slide>The final model gets 95% of the held-out tumours right, which sounds respectable. But on six of its mistakes it is more than 99.9% sure. Nobody orders a second opinion at 99.9%.</slide>

# %% tags=["claim"]
margins = diagnosis * (with_ones @ walk[-1])
assert (margins[:100] > 0).all() and round(np.mean(margins[100:] > 0), 2) == 0.95
assert np.sum(expit(-margins[100:]) > 0.999) == 6
losses = log_loss(diagnosis[100:], walk[::20] @ with_ones[100:].T)
assert losses[-1] > 3 * losses.min()
for shuffle, size in enumerate([50, 100, 150]):
    rows = np.random.default_rng(shuffle).permutation(400)
    X, y = with_ones[rows], diagnosis[rows]
    stops = descend(X[:size], y[:size], 0, 5000)[[30, 1000, 5000]]
    assert (np.diff(np.linalg.norm(stops, axis=1)) > 1).all()
    assert (y * (X @ stops[-1]))[:size].min() > 0
    assert np.diff(log_loss(y[size:], stops @ X[size:].T)[[0, 2]]) > 0

# %% [markdown]
# **After this lesson you can** explain why logistic regression may have no solution without a penalty, translate scikit-learn's `C`, check whether probabilities mean what they say, adjust λ when rows are added, and choose a penalty for a decision with stated costs.
#
# **You need** [lesson 01](01_loss_functions.ipynb), [lesson 05](05_elastic_net.ipynb) and [lesson 07](07_cross_validation_without_leakage.ipynb). **New symbols:** the score $z$, the inverse strength $C$, the label as 0 or 1, $y^{01} = (y + 1)/2$, and the cost κ ("kappa") of a missed case.
#
# ## Part 1 · A minimum that is not there
#
# *About 25 minutes.*
#
# ### Separable data
#
# <slide>Data are **separable** if some $b$ and $w$ make every margin $y_i z_i$ positive. Take such a fit and double it. No decision changes, every margin doubles, and every term $\log(1 + e^{-y_i z_i})$ falls. Double it again and they fall again. The loss approaches zero and never arrives, so **on separable data there are no best weights.**</slide> <slide>What a solver reports is where it gave up. With many columns, separable data are the usual case: once $p + 1 \ge n$, rows can be separated whatever their labels, barring coincidences such as two equal rows.</slide>
#
# <slide lead>The cure is our usual penalty, with strength λ and L1 share $r$, added to a new loss:</slide>
#
# $$\frac1n\sum_i \log\big(1 + e^{-y_i z_i}\big) + \lambda\Big(r\lVert w\rVert_1 + \frac{1-r}{2}\lVert w\rVert^2\Big).$$
#
# <slide more>At $b = 0$ and $w = 0$ this equals $\log 2$, so the minimum is no higher. With $r = 0$ that forces $\lVert w\rVert^2 \le 2\log 2/\lambda$: the weights cannot run away.</slide>
#
# To find the minimum we need the slope of one row's loss in its score, as `descend` does. The slope of $q$ itself is $q(1 - q)$. So a positive row has loss $-\log q_i$ and slope $q_i - 1$. A negative row has loss $-\log(1 - q_i)$ and slope $q_i$.
#
# <slide lead>With the label written as $y^{01}_i$, which is 0 or 1, any row's loss has slope $q_i - y^{01}_i$ in its score. For $r = 0$, setting the gradients in $b$ and $w$ to zero gives</slide>
#
# $$\frac1n\sum_i (y^{01}_i - q_i) = 0, \qquad \frac1n X^\top (y^{01} - q) = \lambda w.$$
#
# <slide more>These are the conditions of ridge regression, with "label minus probability" as the residual.</slide>
#
# ### C is not λ
#
# <slide>scikit-learn's `LogisticRegression` minimizes $C\sum_i \text{loss}_i + \text{penalty}$. Divide by $Cn$ and compare: **$C = 1/(n\lambda)$**. A small $C$ is a strong penalty. The default is $C = 1$, so many people regularize without knowing it, by an amount that depends on their units.</slide>
#
# The names of the arguments change between versions. <slide more>From version 1.10, scikit-learn prefers `alpha` $= n\lambda$ to `C`.</slide> Before 1.8, it ignores `l1_ratio=1` and fits L2, unless you also set `penalty`. So we always build the model through `sklearn_args`, which gives your version what it needs.
#
# <slide lead>We walk downhill on the 100 tumours again, now with an L2 penalty of λ = 0.02.</slide>

# %%
from sklearn.linear_model import LogisticRegression


def classifier(lam, n, l1_ratio=0, tol=1e-6):
    arguments = sklearn_args(LogisticRegression, lam, n, l1_ratio)
    return LogisticRegression(**arguments, tol=tol, max_iter=20_000, random_state=0)


# %% tags=["nbval-check-output"] slide="printout"
ours = descend(with_ones[:100], diagnosis[:100], lam=0.02, steps=2000)[-1]
theirs = classifier(0.02, n=100).fit(scaled[:100], diagnosis[:100])
print("our first weights:", ours[1:5].round(2))
print("scikit-learn's:   ", theirs.coef_[0, :4].round(2))
print(f"held-out log loss: {log_loss(diagnosis[100:], with_ones[100:] @ ours):.2f}")

# %% [markdown]
# <slide more>This time the weights settle, on scikit-learn's answer, and the held-out loss is about a third of what it was.</slide> For an L1 part, `sklearn_args` asks for the solver `saga`, which needs standardized columns to converge in reasonable time, and can stop with the wrong intercept if the penalty zeroes every weight. The quicker `liblinear` would penalize the intercept too.

# %% tags=["claim"]
assert np.allclose(ours, np.r_[theirs.intercept_, theirs.coef_[0]], atol=1e-3)
residuals = (diagnosis[:100] + 1) / 2 - expit(with_ones[:100] @ ours)
assert np.allclose(with_ones[:100].T @ residuals / 100, np.r_[0, 0.02 * ours[1:]], atol=1e-6)
calm, wild = log_loss(diagnosis[100:], np.array([ours, walk[-1]]) @ with_ones[100:].T)
assert 0.28 < calm / wild < 0.39
X, y = scaled[:100], diagnosis[:100]
default, explicit = LogisticRegression(tol=1e-6), classifier(1 / 100, n=100)  # C = 1
assert np.allclose(default.fit(X, y).coef_, explicit.fit(X, y).coef_, atol=1e-3)
for r in (0.5, 1):  # the L1 part really is applied, at the stated price
    model = classifier(0.05, 100, r).fit(X, y)
    w, pull = model.coef_[0], X.T @ ((y > 0) - model.predict_proba(X)[:, 1]) / 100
    assert not w.all() and np.allclose(
        pull[w != 0], 0.05 * (r * np.sign(w) + (1 - r) * w)[w != 0], atol=1e-3
    )

# %% [markdown]
# ### Where the boundary goes
#
# <slide>The **decision boundary** is the set of points where $z = 0$ and $q = \frac12$. The direction of $w$ sets its tilt. The length of $w$ sets how fast $q$ changes as we walk away from it, since $z$ is $\lVert w\rVert$ times the distance.</slide> <slide lead>Here are two slanted clouds of ten points, side by side, which a line can separate.</slide>

# %%
side = np.repeat([-1, 1], 10)
clouds = data.linear_data(10, [0, 0], correlation=0.8, seed=0, draws=2)[0]
points = np.vstack(clouds - clouds.mean(axis=1, keepdims=True)) + np.outer(side, [1.2, 0])
lines = {lam: classifier(lam, 20, tol=1e-9).fit(points, side) for lam in np.logspace(-5, 1, 31)}

# %% [markdown]
# **Predict.** As λ grows, the band of doubt around the boundary must widen. Will the boundary itself move?

# %% tags=["figure"]
# Explorer: the boundary, its band of doubt, and the probability across it.
fig, (left, right) = panels(2, height=3.8)
left.plot(*points[side > 0].T, "^", color=RED, label="y = +1")
left.plot(*points[side < 0].T, "o", color=BLUE, label="y = −1")
left.set(xlabel="$x_1$", ylabel="$x_2$", xlim=(-4.5, 4.5), ylim=(-3.4, 3.4), aspect="equal")
right.set(xlabel="distance from the boundary", ylabel="q", xlim=(-4, 4), ylim=(-0.05, 1.05))


def draw(lam):
    b, w = lines[lam].intercept_[0], lines[lam].coef_[0]
    length, distances = np.linalg.norm(w), np.linspace(-4, 4, 401)
    along = np.outer([-20, 20], [-w[1], w[0]]) / length  # two far ends of a line across w
    low, middle, high = (along + (z - b) * w / length**2 for z in np.log([1 / 9, 1, 9]))
    left.fill(*np.r_[low, high[::-1]].T, color=GREY, alpha=0.25, label="q from 0.1 to 0.9")
    left.plot(*middle.T, color=BLACK, label="boundary")
    right.plot(distances, expit(length * distances), color=GREY)
    right.plot((b + points[side > 0] @ w) / length, np.ones(10), "^", color=RED)
    right.plot((b + points[side < 0] @ w) / length, np.zeros(10), "o", color=BLUE)
    wrong = np.sum(side * (b + points @ w) < 0)
    return f"C = {1 / (20 * lam):.4g}. Length of w: {length:.2f}. Training mistakes: {wrong}."


explore(
    fig,
    draw,
    "A tilted line separates ten triangles from ten circles, with a narrow grey band of doubt. "
    "Beside it, the probability jumps steeply from 0 to 1 at the boundary.",
    lam=slider("λ", lines, start=1e-3),
)

# %% [markdown]
# **Try this.** Go to each end of the slider. Which points seem to decide the tilt?
#
# <details><summary>What you should see</summary>
#
# At tiny λ the boundary runs down the middle of the gap, placed by the few points nearest to it. At large λ the band swallows the frame, and the boundary turns upright, ignoring the slant of the clouds.
#
# </details>
#
# <slide>**The penalty changes the direction of $w$ as well as its length.** The condition $\lambda w = X^\top (y^{01} - q)/n$ says that $w$ is a sum of the rows, each weighted by its residual.</slide> <slide>At tiny λ only the rows nearest the boundary have any residual left, and the boundary tends to the line with the widest empty corridor, the **maximum-margin** classifier. At large λ every $q_i$ is about the same, so all the rows of a class count equally, and $w$ points from one class mean to the other.</slide>

# %% tags=["claim"]
from sklearn.svm import SVC


def cosine(u, v):
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


weak, *_, strong = (model.coef_[0] for model in lines.values())
assert cosine(weak, strong) < 0.93 and abs(strong[0]) > 3 * abs(strong[1])
for p, rho in [(2, 0.8), (5, 0.3), (30, 0.6)]:
    X = data.linear_data(20, np.zeros(p), correlation=rho, seed=p)[0] + np.outer(
        side, 2 * np.eye(p)[0]
    )
    weak, strong = (classifier(lam, 20, tol=1e-10).fit(X, side).coef_[0] for lam in (1e-7, 1000))
    assert cosine(weak, SVC(kernel="linear", C=1e6).fit(X, side).coef_[0]) > 0.99
    assert cosine(strong, side @ X) > 0.999

# %% [markdown]
# ## Part 2 · Honest probabilities
#
# *About 35 minutes.*
#
# ### Does 90% mean 90%?
#
# <slide>A classifier is **calibrated** if, among the cases to which it gives probability $q$, a share $q$ are positive. To check, sort held-out cases into bins by $q$, and plot each bin's share of positives against its mean $q$. That is a **reliability diagram**, and a calibrated model lies on its diagonal.</slide>
#
# <slide lead>It takes many cases to draw the diagram well, so we simulate: 30 independent features, each with true weight 0.4, a few rows to train on and 20,000 held out.</slide>


# %%
def simulate(rows, truth, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, len(truth)))
    return X, np.where(rng.random(rows) < expit(X @ truth), 1, -1)


def reliability(y, scores):
    bins = np.argsort(scores).reshape(10, -1)  # ten bins, equally full
    return expit(scores)[bins].mean(axis=1), (y[bins] > 0).mean(axis=1)


# %% change={"n, seed = 150, 0": "n, seed = 300, 1"}
n, seed = 150, 0  # change these when you have read this part, and run it again
dense = np.full(30, 0.4)
(X_few, y_few), (X_many, y_many) = simulate(n, dense, seed), simulate(20_000, dense, seed + 100)
fits = {lam: classifier(lam, n).fit(X_few, y_few) for lam in np.logspace(-4, 0, 25)}
new_scores = {lam: model.decision_function(X_many) for lam, model in fits.items()}

# %% [markdown]
# **Predict.** Which will react more to λ: the log loss, or the share of wrong decisions?

# %% tags=["figure"]
# Explorer: the reliability diagram, and the validation curve so far.
losses = {lam: log_loss(y_many, scores) for lam, scores in new_scores.items()}
errors = {lam: np.mean(y_many * scores < 0) for lam, scores in new_scores.items()}
diagrams = {lam: reliability(y_many, scores) for lam, scores in new_scores.items()}
fig, (left, right) = panels(2)
left.plot([0, 1], [0, 1], **TRUTH, label="calibrated")
left.set(xlabel="predicted probability", ylabel="share that are positive", title="Reliability")
right.set(xlabel="λ", xscale="log", xlim=(7e-5, 1.4), ylim=(0, 1.1 * max(losses.values())))
right.set(title="Validation curve")


def draw(lam):
    (said, happened), so_far = diagrams[lam], [each for each in fits if each <= lam]
    left.plot(said, happened, "o-", color=BLUE, label="model")
    for score, look, name in [(losses, HELD_OUT, "log loss"), (errors, NOISE, "error rate")]:
        right.plot(
            so_far, [score[each] for each in so_far], **look, marker="o", markevery=[-1], label=name
        )
    return (
        f"Log loss {losses[lam]:.2f}, error rate {errors[lam]:.0%}. The lowest bin is given "
        f"{said[0]:.1%}, and {happened[0]:.1%} of it is positive."
    )


explore(
    fig,
    draw,
    "With a tiny penalty the reliability curve is flatter than the diagonal: cases given almost "
    "no chance are positive far more often than that.",
    lam=slider("λ", fits, start=1e-4),
)

# %% [markdown]
# **Try this.** Bring the blue curve closest to the diagonal, looking only at the left panel, and note that λ. Then go on to λ = 1. Where does your λ lie on the right panel's curves?
#
# <details><summary>What you should see</summary>
#
# <slide>The reliability curve is closest to the diagonal at the bottom of the log loss, near λ = 0.068. With less penalty it is too flat, and with more too steep.</slide> The error rate is almost level throughout.
#
# </details>
#
# <slide more>Too little penalty makes the model **overconfident**, as in the opening. Too much makes it **underconfident**: it says "maybe" about clear cases.</slide> <slide>The error rate sees only the sign of the score, so it notices λ only when the boundary turns, which with independent features it hardly does. **Tune λ by accuracy and you leave the probabilities to chance.**</slide>

# %% tags=["claim"]
losses = {lam: log_loss(y_many, scores) for lam, scores in new_scores.items()}
assert round(min(losses, key=losses.get), 3) == 0.068
for rows, truth in [(150, dense), (300, dense), (100, np.full(15, 0.7)), (250, np.full(60, 0.2))]:
    (X, y), (X_new, y_new) = simulate(rows, truth, rows), simulate(10_000, truth, 1)
    new = np.array(
        [classifier(lam, rows).fit(X, y).decision_function(X_new) for lam in list(fits)[::3]]
    )
    gaps = np.array([np.subtract(*reliability(y_new, each)) for each in new])
    assert np.abs(gaps[log_loss(y_new, new).argmin()]).mean() < 0.07
    assert gaps[0, 0] - gaps[0, -1] < 0 < gaps[-1, 0] - gaps[-1, -1]
    assert np.ptp((y_new * new[:7] < 0).mean(axis=1)) < np.ptp(log_loss(y_new, new[:7])) / 2

# %% [markdown]
# ### Why shrinking helps
#
# <slide>It may seem odd that biasing the weights makes the probabilities *more* honest. To see why, we need one number for confidence. Ask: **would the loss fall if we stretched every score by 1%?** If so, the model was too timid.</slide>
#
# <slide>The stretch moves score $i$ by $0.01\,z_i$, and that row's loss has slope $q_i - y^{01}_i$. So the mean loss falls by 0.01 times the average of $z_i\,(y^{01}_i - q_i)$. Call that average the *timidity*. It is positive when rows with high scores turn out positive even more often than the model said, and negative when the model is overconfident.</slide>
#
# <slide lead>On the training rows we can work out the timidity. Stretching the scores is the same as stretching $b$ and $w$, a move that the fit was free to make. At the minimum it gains nothing, so the fall in the loss must just equal the rise in the penalty. That rise is $\frac\lambda2\lVert w\rVert^2(1.01^2 - 1) \approx 0.01\,\lambda\lVert w\rVert^2$. Hence</slide>
#
# $$\underbrace{\frac1n\sum_i z_i\,(y^{01}_i - q_i)}_{\text{timidity on the training rows}} = \lambda\lVert w\rVert^2.$$


# %%
def timidity(model, X, y):
    scores = model.decision_function(X)
    return np.mean(scores * ((y > 0) - expit(scores)))


# %% tags=["figure"]
# Figure: timidity over λ, on the training rows and on new ones.
tried = np.array(list(fits))
on_training = np.array([timidity(model, X_few, y_few) for model in fits.values()])
on_new = np.array([timidity(model, X_many, y_many) for model in fits.values()])
lowest = np.argmin([log_loss(y_many, scores) for scores in new_scores.values()])
fig, ax = panels(height=3.2)
ax.axhline(0, **GUIDE)
ax.semilogx(tried, on_training, **TRAIN)
ax.semilogx(tried, [lam * np.sum(fits[lam].coef_ ** 2) for lam in fits], **POINTS)
ax.semilogx(tried, on_new, **HELD_OUT)
ax.plot(tried[lowest], on_new[lowest], **BEST)
note(ax, "training rows, and λ‖w‖² (dots)", (tried[11], on_training[11]), (-3, 5))
note(ax, "new rows", (tried[11], on_new[11]), (5, -3), **HELD_OUT)
note(ax, "lowest held-out loss", (tried[lowest], on_new[lowest]), (20, -28))
ax.set(xlabel="λ", ylabel="← overconfident      timid →", ylim=(-0.45, 0.22))
ax.set(title="To be honest about new rows, a model must be timid about its own")
show(
    fig,
    "Timidity on the training rows is always positive and equals lambda times the squared length "
    "of w. On new rows it starts far below zero, and crosses zero near the lowest held-out loss.",
)

# %% [markdown]
# <slide more>With no penalty, the model is exactly as sure as the *training* rows justify. But $w$ was chosen to suit those rows, noise included, so new rows bear it out less well, and their curve lies lower.</slide> <slide>A penalty raises the timidity on both kinds of row. **A good λ makes the model too modest about its training rows, by just enough to be right about new ones.**</slide>

# %% tags=["claim", "identity"]
for lam, model in fits.items():
    assert np.isclose(timidity(model, X_few, y_few), lam * np.sum(model.coef_**2), atol=1e-4)
    assert timidity(model, X_many, y_many) < timidity(model, X_few, y_few)
crossing = np.argmax([timidity(model, X_many, y_many) > 0 for model in fits.values()])
assert abs(crossing - np.argmin([log_loss(y_many, z) for z in new_scores.values()])) <= 2

# %% [markdown]
# ### When more rows arrive
#
# <slide>You tuned λ on a pilot study, and now have many more rows. Should you keep λ, or keep $C$, which lets λ fade as $1/n$, or something between? We try three rules, on a truth in which 5 of 100 features matter. L2 and L1 each start from their own best λ for the pilot. Plotting the loss against the number of rows gives a **learning curve**.</slide>

# %%
sparse, sizes = np.repeat([1.0, 0], [5, 95]), n * 2 ** np.arange(6)
X_future, y_future = simulate(10_000, sparse, seed + 100)
floor = log_loss(y_future, X_future @ sparse)  # the loss of the true weights
samples = [simulate(sizes[-1], sparse, seed + repeat) for repeat in range(3)]


# %%
def outcome(rows, lam, l1_ratio):
    """Training loss, held-out loss and noise features kept, averaged over the samples."""
    results = []
    for X, y in samples:
        model = classifier(lam, rows, l1_ratio, tol=1e-3).fit(X[:rows], y[:rows])
        own, new = model.decision_function(X[:rows]), model.decision_function(X_future)
        noise_kept = np.count_nonzero(model.coef_[0, sparse == 0])
        results.append([log_loss(y[:rows], own), log_loss(y_future, new), noise_kept])
    return np.mean(results, axis=0)


# %%
rules, learning = {"keep λ": 0, "λ ∝ 1/√n": 0.5, "keep C": 1}, {}
for penalty, r in [("L2", 0), ("L1", 1)]:
    pilot = min(np.logspace(-2, -0.5, 10), key=lambda lam: outcome(n, lam, r)[1])
    for rule, power in rules.items():
        plan = [outcome(rows, pilot * (n / rows) ** power, r) for rows in sizes]
        learning[penalty, rule] = np.transpose(plan)

# %% [markdown]
# **Predict.** With λ kept fixed, the learning curves level off above the loss of the true weights. Will the same rule repair that for L2 and for L1?

# %% tags=["figure"]
# Explorer: learning curves under one rule for λ, and the noise features that it lets in.
fig, (left, right) = panels(2, height=3.2, sharex=True)
left.axhline(floor, **NOISE, label="true weights")
left.set(
    xscale="log",
    xlim=(0.85 * n, 1.15 * sizes[-1]),
    ylim=(0.2, 0.65),
    xlabel="rows n",
    title="Log loss",
)
left.set_xticks(sizes, sizes)
left.minorticks_off()
right.set(xlabel="rows n", ylim=(-3, 100), title="Noise features kept, of 95")


def draw(penalty, rule):
    training, held, kept = learning[penalty, rule]
    left.plot(sizes, training, **TRAIN, label="training")
    left.plot(sizes, held, **HELD_OUT, label="held out")
    right.plot(sizes, kept, "o-", color=GREY)
    return f"At n = {sizes[-1]}: {held[-1] - floor:.3f} above the true weights' loss, with {kept[-1]:.0f} noise features."


explore(
    fig,
    draw,
    "With a fixed L2 penalty, training and held-out loss approach each other, but well above the "
    "loss of the true weights. All 95 noise features are kept.",
    penalty=switch("penalty", ["L2", "L1"]),
    rule=switch("rule", list(rules)),
)

# %% [markdown]
# **Try this.** Find the best rule for each penalty. Under L1, watch the right panel too.
#
# <details><summary>What you should see</summary>
#
# For L2, keep $C$. For L1, keeping $C$ lets in most of the noise features, while $1/\sqrt n$ holds their number roughly steady and has the lowest loss.
#
# </details>

# %% tags=["figure"]
# Figure: how far each rule stays above the loss of the true weights.
fig, axes = panels(2, height=3.2, sharey=True)
for ax, name in zip(axes, ["L2", "L1"]):
    gaps = {each: learning[name, each][1] - floor for each in rules}
    for (label, gap), color, style in zip(gaps.items(), [GREY, RED, BLUE], [":", "-.", "-"]):
        ax.loglog(sizes, gap, style, color=color)
        note(ax, label, (sizes[-1], gap[-1]), (4, 0), color=color)
    ax.set_xticks(sizes, sizes)
    ax.minorticks_off()
    ax.set(xlabel="rows n", xlim=(0.85 * n, 3 * sizes[-1]))
    ax.set(title=f"Best under {name}: {min(gaps, key=lambda each: gaps[each][-1])}")
axes[0].set(ylabel="excess log loss")
show(
    fig,
    "Under either penalty a fixed lambda stalls. Under L2 keeping C falls fastest. Under L1, "
    "lambda in proportion to one over the root of n is lowest.",
)

# %% [markdown]
# <slide more>A fixed λ goes on shrinking the weights, however much evidence there is. How fast it should fade depends on its job.</slide>
#
# <slide>Under L2, λ trades bias against variance, and the variance falls as $1/n$. In the language of lesson 06, $C$ is the variance of a Gaussian prior, which has no reason to change with $n$.</slide>
#
# <slide>Under L1, λ is also a gate: a weight stays at zero while its pull, $X_j^\top(y^{01} - q)/n$, is smaller than λ. For a noise feature that pull is an average of $n$ random terms, so it falls only as $1/\sqrt n$. Lower the gate faster than that and the noise walks in.</slide>
#
# <slide>**Under L2 keep $C$. Under L1, if most features are noise, let λ fall as $1/\sqrt n$.** Use either rule to centre a new search, and not to replace it.</slide>

# %% tags=["claim"]
gaps = {key: curves[1, -1] - floor for key, curves in learning.items()}
assert gaps["L2", "keep C"] < gaps["L2", "λ ∝ 1/√n"] < gaps["L2", "keep λ"]
assert 1.3 * gaps["L1", "λ ∝ 1/√n"] < gaps["L1", "keep C"] < gaps["L1", "keep λ"]
assert learning["L1", "keep C"][2, -1] > 70 and np.ptp(learning["L1", "λ ∝ 1/√n"][2]) < 15


def best_power(truth, rows, r):
    (X, y), (X_new, _) = simulate(16 * rows, truth, 7), simulate(5000, truth, 8)

    def risk(size, lam):
        z = classifier(lam, size, r, tol=1e-3).fit(X[:size], y[:size]).decision_function(X_new)
        return np.mean(np.logaddexp(0, z) - expit(X_new @ truth) * z)

    start = min(np.logspace(-2, -0.5, 10), key=lambda lam: risk(rows, lam))
    return min(rules.values(), key=lambda power: risk(16 * rows, start / 16**power))


assert best_power(dense, 150, 0) == best_power(np.full(50, 0.2), 200, 0) == 1
assert best_power(np.repeat([1.5, 0], [3, 57]), 100, 1) == 0.5
assert best_power(np.repeat([0.8, 0], [6, 144]), 250, 1) == 0.5

# %% [markdown]
# ## Part 3 · Which penalty?
#
# *About 30 minutes.*
#
# ### L1, L2, or both
#
# <slide>An L1 penalty is often said to find the features that matter. We can test that where we know the roles. Of 20 simulated columns, 4 are **informative**: the classes were generated in them. Another 4 are **redundant**, exact linear combinations of the first four. The last 12 are noise.</slide> Of 1,500 rows, we hold out 450.

# %%
from sklearn.datasets import make_classification
from sklearn.preprocessing import StandardScaler


def known_roles(seed):
    X, y = make_classification(
        1500, 20, n_informative=4, n_redundant=4, shuffle=False, random_state=seed
    )
    X, X_new, y, y_new = train_test_split(X, 2 * y - 1, test_size=450, stratify=y, random_state=0)
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), scaler.transform(X_new), y, y_new


# %%
roles = np.repeat(["informative", "redundant", "noise"], [4, 4, 12])
mixes, tasks = {"L2": 0, "elastic net": 0.5, "L1": 1}, [known_roles(task) for task in range(10)]


def weights_and_accuracy(task, lam, r):
    X, X_new, y, y_new = task
    model = classifier(lam, len(y), r, tol=1e-5).fit(X, y)
    return model.coef_[0], model.score(X_new, y_new)


# %% [markdown]
# **Predict.** Is there a λ at which L1 keeps exactly the four informative columns? Will it then be more accurate than L2?

# %% tags=["figure"]
# Explorer: the 20 weights, marked by their true role, and the accuracy so far.
looks = {"L2": RIDGE, "elastic net": ELASTIC_NET, "L1": LASSO}
stems = {"informative": (BLUE, "o"), "redundant": (ORANGE, "s"), "noise": (GREY, "x")}
strengths = [0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3]
results = {
    (name, lam): weights_and_accuracy(tasks[0], lam, mixes[name])
    for name in mixes
    for lam in strengths
}
limit = 1.1 * max(np.abs(w).max() for w, _ in results.values())
fig, (left, right) = panels(2, width_ratios=[3, 2])
left.axhline(0, **GUIDE)
left.set(xlabel="column", xlim=(0, 21), xticks=[1, 4, 8, 20], ylim=(-limit, limit), title="Weights")
right.set(xlabel="λ", xscale="log", xlim=(8e-4, 0.4), ylim=(0.45, 0.8), title="Held-out accuracy")


def draw(penalty, lam):
    (w, _), kept, readings = results[penalty, lam], [], []
    for role, (color, marker) in stems.items():
        columns = np.flatnonzero((roles == role) & (w != 0))
        left.plot(columns + 1, w[columns], marker, color=color, label=role)
        kept.append(f"{len(columns)} {role}")
    bars(left, range(1, 21), w, color=[stems[role][0] for role in roles])
    so_far = [each for each in strengths if each <= lam]
    for name, look in looks.items():
        accuracy = [results[name, each][1] for each in so_far]
        right.plot(so_far, accuracy, **look, marker="o", markevery=[-1], label=name)
        readings.append(f"{name} {accuracy[-1]:.1%}")
    return f"Non-zero: {', '.join(kept)}. Accuracy: {', '.join(readings)}."


explore(
    fig,
    draw,
    "Stems show 20 weights, marked by role. Under a weak L2 penalty all are non-zero, and those of "
    "the noise columns are small.",
    penalty=switch("penalty", list(mixes)),
    lam=slider("λ", strengths, start=0.001),
)

# %% [markdown]
# **Try this.** Choose L1, raise λ to 0.03, and see what is left once the noise has gone. Then switch to the elastic net.
#
# <details><summary>What you should see</summary>
#
# <slide>By λ = 0.03, L1 has dropped the noise and four columns are left, but two of them are redundant. The accuracy is within one point of L2's.</slide> Informative columns 3 and 4 never get in, at any λ on the slider. The elastic net spreads the weight over more of the first eight.
#
# </details>
#
# <slide more>**L1 finds a short list that suffices, which need not be the list that made the data.**</slide> The first eight columns span only four dimensions. <slide more>With redundant columns, many weight vectors give identical scores, and L1 takes the cheapest.</slide> It knows nothing of which columns came first. <slide lead>One data set could be a fluke, so here are the accuracy and the columns kept, averaged over ten.</slide>

# %% tags=["nbval-check-output"] slide="printout"
averages = {}
print("λ = 0.03     accuracy  informative  redundant  noise")
for name, mix in mixes.items():
    weights, accuracies = zip(*(weights_and_accuracy(task, 0.03, mix) for task in tasks))
    counts = [part.sum() for part in np.split(np.mean(np.array(weights) != 0, axis=0), [4, 8])]
    averages[name] = np.mean(accuracies), *counts
    print("{:12} {:8.2f} {:12.1f} {:10.1f} {:6.1f}".format(name, *averages[name]))

# %% [markdown]
# The accuracies are within a percentage point of each other. <slide more>With 1,050 rows for 20 weights there is little variance to remove, so the type of penalty changes the *description* much more than the predictions.</slide> L1 needs about four columns where L2 needs 20. Whether that is worth anything depends on what the model is for.

# %% tags=["claim"]
(w, accuracy), (_, rival) = results["L1", 0.03], results["L2", 0.03]
assert [np.count_nonzero(part) for part in np.split(w, [4, 8])] == [2, 2, 0]
assert not any(results["L1", lam][0][2:4].any() for lam in strengths)
assert abs(accuracy - rival) < 0.01 and np.count_nonzero(results["elastic net", 0.03][0][:8]) > 4
assert np.linalg.matrix_rank(tasks[0][0][:, :8], tol=1e-8) == 4
assert np.ptp([row[0] for row in averages.values()]) < 0.01
assert round(sum(averages["L1"][1:])) == 4 and averages["L1"][1] < 3 and averages["L1"][2] > 0.5
tuned = [  # it is no different when each penalty has its own best λ
    max(
        np.mean([weights_and_accuracy(task, lam, r)[1] for task in tasks])
        for lam in (0.01, 0.03, 0.1)
    )
    for r in (0, 1)
]
assert np.ptp(tuned) < 0.01

# %% [markdown]
# ### Choosing for a decision
#
# <slide>So we return to the tumours, and give the model a purpose. Imagine a clinic that refers suspicious tumours for a further test. A needless referral costs 1 unit, and a missed cancer costs κ = 10. Each measurement that the model uses costs 0.02 per patient. These prices are invented, and in practice they are for clinicians and patients to set.</slide>
#
# <slide lead>For a tumour with probability $q$, referring has expected cost $(1 - q) \cdot 1$ and not referring has $q \cdot \kappa$. So we refer when</slide>
#
# $$q > \frac{1}{1 + \kappa},$$
#
# <slide more>a **threshold** of 0.09. scikit-learn's `predict` uses 0.5, which silently declares the two mistakes equally bad. Away from 0.5, the length of $w$ changes decisions, so calibration now has a price.</slide>


# %%
def mistakes(y, q, kappa):
    refer = q > 1 / (1 + kappa)
    return np.sum(~refer & (y > 0)), np.sum(refer & (y < 0))  # missed, and needless


# %% [markdown]
# <slide lead>We cross-validate each type and strength of penalty on all 400 unlocked tumours.</slide> The scaler goes inside the pipeline, and we keep every held-out probability. A loose `tol` keeps this quick, at the price of a stray weight or two at the smallest λ.

# %%
from sklearn.pipeline import make_pipeline


def cross_validate(penalty, lam):
    q, used = np.zeros(400), []
    for train, held in StratifiedKFold(5, shuffle=True, random_state=0).split(tumours, diagnosis):
        model = make_pipeline(StandardScaler(), classifier(lam, len(train), mixes[penalty], 1e-4))
        q[held] = model.fit(tumours[train], diagnosis[train]).predict_proba(tumours[held])[:, 1]
        used.append(np.count_nonzero(model[-1].coef_))
    return q, np.mean(used)


# %%
clinic_lams = [0.003, 0.007, 0.015, 0.03, 0.07, 0.15, 0.3]
candidates = {(name, lam): cross_validate(name, lam) for name in mixes for lam in clinic_lams}


def cost(candidate, kappa=10, price=0.02):
    q, used = candidates[candidate]
    missed, needless = mistakes(diagnosis, q, kappa)
    return (kappa * missed + needless) / len(q) + price * used


# %% [markdown]
# **Predict.** A very strong penalty pulls every $q$ toward the overall share of malignant tumours, 37%. Will the clinic then miss more cancers, or refer more healthy patients?

# %% tags=["figure"]
# Explorer: the cost of every candidate, and the mistakes of the one that you pick.
fig, (left, right) = panels(2, width_ratios=[3, 2])
left.set(xlabel="λ", xscale="log", xlim=(2.5e-3, 0.4), ylim=(0, 1.5), title="Cost per patient")
right.set(xticks=[0, 1], xticklabels=["missed × κ", "needless × 1"], xlim=(-0.6, 1.6))
right.set(ylim=(0, 260), title="What your pick's mistakes cost")


def draw(penalty, lam, kappa, price):
    costs = {candidate: cost(candidate, kappa, price) for candidate in candidates}
    for name, look in looks.items():
        left.plot(clinic_lams, [costs[name, each] for each in clinic_lams], **look, label=name)
    best, (q, used) = min(costs, key=costs.get), candidates[penalty, lam]
    left.plot(best[1], costs[best], **BEST, label="cheapest")
    left.plot(
        lam,
        costs[penalty, lam],
        "o",
        color=BLACK,
        fillstyle="none",
        markersize=13,
        label="your pick",
    )
    missed, needless = mistakes(diagnosis, q, kappa)
    bars(right, [0, 1], [kappa * missed, needless], color=[RED, GREY], linewidth=50)
    return (
        f"It uses {used:.0f} measurements, misses {missed} of {np.sum(diagnosis > 0)} cancers and refers {needless} of "
        f"{np.sum(diagnosis < 0)} benign tumours. Cheapest: {best[0]}, λ = {best[1]}."
    )


explore(
    fig,
    draw,
    "Cost curves for three penalties. L1 with a light penalty is cheapest, because it uses far "
    "fewer measurements than L2.",
    penalty=switch("penalty", list(mixes), start="L1"),
    lam=slider("λ", clinic_lams, start=0.003),
    kappa=slider("miss costs κ", [1, 2, 5, 10, 20], start=10),
    price=slider("measuring costs", [0, 0.005, 0.01, 0.02, 0.03], start=0.02),
)

# %% [markdown]
# **Try this.** (1) Raise λ to 0.3. (2) Set κ = 1, and watch the star. (3) Restore κ = 10, and make measurements free.
#
# <details><summary>What you should see</summary>
#
# (1) It misses no cancer and refers all 251 benign tumours, since every $q$ is now above the threshold of 0.09. (2) The best penalty gets stronger: with the threshold at 0.5, timid probabilities do less harm. (3) L1 loses its advantage. The three best costs differ by about one missed cancer (10/400 = 0.025) or less, so do not read much into the star.
#
# </details>
#
# <slide>Under a very strong penalty the probabilities crowd around 37%, which is above the threshold, so the clinic refers more healthy patients. Do not count on that caution. If only 4% of tumours were malignant, the probabilities would crowd *below* the threshold, and the same penalty would send every cancer home.</slide>
#
# <slide>**L1 wins in our clinic because measurements cost money**, not because it predicts better.</slide> <slide more lead>We commit to the cheapest model at the stated prices, refit it on the 400 tumours, and open the locked rows, once.</slide>

# %% slide="printout"
best_penalty, best_lam = min(candidates, key=cost)
chosen = make_pipeline(StandardScaler(), classifier(best_lam, 400, mixes[best_penalty], 1e-5))
q_test = chosen.fit(tumours, diagnosis).predict_proba(tumours_test)[:, 1]
print(f"{best_penalty}, λ = {best_lam}, {np.count_nonzero(chosen[-1].coef_)} measurements")
for rule_name, assumed in [("threshold 0.50", 1), ("threshold 0.09", 10)]:
    misses, alarms = mistakes(diagnosis_test, q_test, assumed)
    print(f"{rule_name}: {misses} missed, {alarms} needless, cost {10 * misses + alarms}")

# %% [markdown]
# The model needs about a third of the measurements. <slide>The default threshold makes far fewer mistakes in total, but misses more cancers: **the most accurate rule need not be the cheapest.** The saving here is worth little more than one missed cancer, and for some other candidates it vanishes, so a real clinic would want a far larger test.</slide> But the order of work carries over: state the costs, derive the threshold, and let them choose the penalty.

# %% tags=["claim"]
assert 7 <= np.count_nonzero(chosen[-1].coef_) <= 12 and best_penalty == "L1"
held_out = [(diagnosis, candidates[name, best_lam][0]) for name in mixes]
for labels, q in [(diagnosis_test, q_test), *held_out]:
    default, derived = (np.array(mistakes(labels, q, kappa)) for kappa in (1, 10))
    assert 1.5 * default.sum() < derived.sum() and default[0] > derived[0]
savings = [
    np.subtract(mistakes(labels, q, 1), mistakes(labels, q, 10)) @ [10, 1]
    for labels, q in [(diagnosis_test, q_test), *((diagnosis, q) for q, _ in candidates.values())]
]
assert 10 < savings[0] < 15 and min(savings) < 0 < np.median(savings)
assert round(np.mean(diagnosis > 0), 2) == 0.37
assert mistakes(diagnosis, candidates["L1", 0.3][0], 10) == (0, 251)
assert np.ptp([min(cost((name, lam), price=0) for lam in clinic_lams) for name in mixes]) < 0.03
assert min(candidates, key=lambda candidate: cost(candidate, kappa=1))[1] > best_lam
assert max(cost(candidate, 20, 0.03) for candidate in candidates) < 1.5
for kappa in (1, 2, 5, 10, 20):  # the bar for missed cancers stays in its frame
    assert all(kappa * mistakes(diagnosis, q, kappa)[0] < 260 for q, _ in candidates.values())
for cancers in np.flatnonzero(diagnosis > 0)[:50].reshape(5, 10):
    rare = np.r_[cancers, np.flatnonzero(diagnosis < 0)]
    X = data.standardize(tumours[rare])
    q = np.full(len(rare), 10 / len(rare))  # the L1 fit, since no pull gets past λ = 0.3
    assert np.abs(X.T @ ((diagnosis[rare] > 0) - q)).max() / len(rare) < 0.3
    assert mistakes(diagnosis[rare], q, 10) == (10, 0) and round(q[0], 2) == 0.04

# %% [markdown]
# ## Summary
#
# - On separable data, log loss has no minimum. A penalty gives it one. In scikit-learn, $C = 1/(n\lambda)$, or `alpha` $= n\lambda$.
# - Too little penalty makes probabilities overconfident, and too much makes them timid. Accuracy can miss both.
# - As rows are added, keep $C$ under L2. Under L1 with mostly useless features, let λ fall only as $1/\sqrt n$.
# - L1 gives a short list of columns that suffices, which need not be the list that generated the data.
# - Costs set the threshold, and then choose the type and strength of penalty.
# - A penalized classifier *assumes* that no small change in the features turns doubt into certainty. That is *defensible* when the classes overlap in the world, even if they do not in your sample. *Check* it with held-out log loss, a reliability diagram and the cost of the real decision.
#
# ## Quick checks
#
# **1.** An unpenalized logistic regression has 100% training accuracy and warns that it has not converged. You should (a) add a penalty, (b) raise `max_iter`, (c) loosen `tol` until the warning goes.
#
# <details><summary>Answer</summary>
#
# **(a)**: perfect accuracy means that the data are separable, so there is nothing to converge to. (b) only lets the weights run further. (c) stops them somewhere, but then a solver setting has chosen your probabilities.
#
# </details>
#
# **2.** You multiply $b$ and $w$ by 10. What is sure to stay the same? (a) The log loss. (b) The referrals at a threshold of 0.09. (c) The accuracy at a threshold of 0.5.
#
# <details><summary>Answer</summary>
#
# **(c)**: no score changes sign. (a) depends on the size of each margin. For (b), a score of −1 has $q = 0.27$ and is referred, but a score of −10 is not.
#
# </details>
#
# **3.** You accidentally include every row twice, and keep $C = 1$. The weights become (a) shorter, (b) longer, (c) no different.
#
# <details><summary>Answer</summary>
#
# **(b)**: $n$ doubles, so $\lambda = 1/(nC)$ halves. The model believes it has twice the evidence. (a) would follow from halving $C$. (c) holds if you keep λ, since the mean loss is unchanged.
#
# </details>
#
# **4.** On 500 rows with thousands of mostly useless features, the best L1 penalty was λ = 0.04. With 8,000 rows, start your search near (a) 0.04, (b) 0.01, (c) 0.0025.
#
# <details><summary>Answer</summary>
#
# **(b)**: 16 times the rows divide the pull of a useless feature by 4. (a) shrinks the real weights more than it need. (c) keeps $C$, which suits L2, but here lets the noise in.
#
# </details>
#
# **To reflect on.** In our data 37% of tumours are malignant. Suppose that the model moves to a screening clinic where 2% are. Which of $w$, $b$ and the threshold would you expect to need changing?
#
# ## Further reading
#
# - Soudry, Hoffer, Nacson, Gunasekar and Srebro, [The Implicit Bias of Gradient Descent on Separable Data](https://arxiv.org/abs/1710.10345) (2018), prove that the runaway weights of our opening turn, very slowly, toward the maximum-margin direction.
# - Niculescu-Mizil and Caruana, *Predicting Good Probabilities with Supervised Learning* (2005), show how different kinds of classifier distort probabilities, and compare two repairs.
# - scikit-learn's [`FixedThresholdClassifier`](https://scikit-learn.org/stable/modules/generated/sklearn.model_selection.FixedThresholdClassifier.html) wraps a model so that `predict` uses your threshold.
