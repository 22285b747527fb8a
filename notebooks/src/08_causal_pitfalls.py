# %% [markdown]
# # 08 · Causal pitfalls
#
# *The model predicts well. Does it tell us what would happen if we acted?*
#
# <slide>A school district is deciding whether to pay for private tutoring. For 400 pupils it has the exam score $y$, the weekly hours of tutoring $a$ (above or below the average), and 100 background columns $X$. Five describe the family's advantages, which buy a lot of tutoring and help a little in the exam. Five are earlier marks. The rest are irrelevant.</slide>
#
# <slide>We simulate the district, so we know something that it does not: **an hour of tutoring adds 0.15 points**.</slide>

# %%
import numpy as np
from sklearn.linear_model import LassoCV, LinearRegression

from lessonlib import data, fit, path

# %% change={"n, p, seed = 400, 100, 0": "n, p, seed = 600, 60, 1"}
n, p, seed = 400, 100, 0  # change these, then Run All
effect = 0.15


# %%
def district(n, p, rng, assigned=None):
    X = rng.normal(size=(n, p))
    family, marks = X[:, :5].sum(axis=1), X[:, 5:10].sum(axis=1)
    a = family + rng.normal(size=n) if assigned is None else np.full(n, assigned)
    return X, a, effect * a + 0.2 * family + marks + rng.normal(size=n)


# %% [markdown]
# <slide more>Its analyst does all that lesson 07 asked, choosing a lasso by cross-validation and testing it on held-out pupils.</slide>

# %%
rng = np.random.default_rng(seed)
X, a, y = district(n, p, rng)
X_new, a_new, y_new = district(2000, p, rng)
table, table_new = np.column_stack([a, X]), np.column_stack([a_new, X_new])

# %% tags=["nbval-check-output"]
lams = np.logspace(-3, 0, 31)
analyst = LassoCV(alphas=lams, cv=5, max_iter=10_000).fit(table, y)
print(f"held-out error {np.mean((analyst.predict(table_new) - y_new) ** 2):.2f} (noise floor 1)")
print(f"λ = {analyst.alpha_:.2f}, weight of tutoring {analyst.coef_[0]:.2f}")

# %% [markdown]
# <slide more>Then we do what the district plans to do, and set the hours ourselves.</slide>

# %%
hours, promised, delivered = np.arange(-4, 5, 2), [], []
for assigned in hours:
    X_trial, a_trial, y_trial = district(5000, p, np.random.default_rng(seed), assigned)
    promised.append(analyst.predict(np.column_stack([a_trial, X_trial])).mean())
    delivered.append(y_trial.mean())

# %% tags=["figure"]
# Figure: the model's predictions when we watch, and when we act
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BEST, BLUE, FIT, GREEN, GREY, GUIDE, HELD_OUT, NOISE, ORANGE, POINTS
from lessonlib.plots import RED, TRUTH, label_lines, mark_off_frame, note, panels, show

fig, (left, right) = panels(2, height=3.3)
left.plot(analyst.predict(table_new[:200]), y_new[:200], **POINTS)
left.axline((0, 0), slope=1, **GUIDE)
left.set(xlabel="predicted score", ylabel="actual score", title="Watching: it predicts well")
right.plot(hours, promised, "o", **FIT)
right.plot(hours, delivered, marker="s", **TRUTH)
note(right, "promised", (hours[3], promised[3]), (-6, 4), **FIT)
note(right, "delivered", (hours[3], delivered[3]), (4, -6), **TRUTH)
right.set(xlabel="hours that we assign, above average", ylabel="average score")
right.set_title(f"Acting: it promises {analyst.coef_[0] / effect:.1f} times the real gain")
show(
    fig,
    "On the left, predicted and actual scores agree closely. On the right, the promised average "
    "score rises with assigned hours twice as steeply as the real one.",
)

# %% [markdown]
# <slide more>The predictions are close to the noise floor, and the promised benefit is double the real one. Nothing leaked and nothing overfitted. Stranger still, a method famous for shrinking has *inflated* the weight of tutoring.</slide>

# %% tags=["claim"]
assert round(analyst.coef_[0] / effect) == 2
assert np.mean((analyst.predict(table_new) - y_new) ** 2) < 1.15
rng, inflation = np.random.default_rng(1), []
for rows, width in [(400, 100), (150, 100), (1500, 100), (200, 300), (400, 10)]:
    found = []
    for _ in range(6):
        X, a, y = district(rows, width, rng)
        found.append(LassoCV(alphas=lams[12 * (width > 10) :], cv=3).fit(np.c_[a, X], y).coef_[0])
    inflation.append(np.mean(found) / effect)
assert 1.5 < min(inflation[:-1]) and max(inflation) < 2.4 and inflation[-1] < 1.4

# %% [markdown]
# **After this lesson you can** read from a causal graph which columns belong in a model, explain how a penalty biases an effect, and estimate one with an honest interval among hundreds of columns.
#
# **You need** [lesson 04](04_lasso_and_sparsity.ipynb) and [lesson 07](07_cross_validation_without_leakage.ipynb).
#
# **New symbols:** the **treatment** $a$, which we could change; its effect $\theta$ on the **outcome** $y$; the slope $\gamma$ of an auxiliary regression; and a tilde, as in $\tilde a$, for what is left of a variable after predicting it.
#
# ## Part 1 · Identify first
#
# *About 25 minutes.*
#
# ### Watching and doing
#
# <slide>Start with a smaller world, a school with five variables. Each has its own equation, which *produces* it from earlier variables and noise. An **intervention** changes one equation from outside, by pushing its value up or setting it outright, and lets the later ones run as usual.</slide> Each equation is a line of this function.


# %%
def school(n, rng, **push):
    def noise(name):  # school(n, rng, practice=1) gives everybody one more unit of practice
        return rng.normal(size=n) + push.get(name, 0)

    family = noise("family")
    tutoring = family + noise("tutoring")
    practice = tutoring + noise("practice")
    score = practice + family + noise("score")
    prize = tutoring + 2 * score + noise("prize")  # tutors help with the application
    return dict(family=family, tutoring=tutoring, practice=practice, prize=prize, score=score)


# %% [markdown]
# <slide lead>A **causal graph** shows the equations without the numbers: an arrow runs into each variable from everything that produces it.</slide>

# %% tags=["figure"]
# Figure: the school's causal graph, before and after an intervention
places = dict(family=(0, 1), tutoring=(-1, 0), practice=(0, 0), score=(1, 0), prize=(0, -1))
arrows = ["family → tutoring", "family → score", "tutoring → practice", "practice → score"]
arrows += ["tutoring → prize", "score → prize"]


def draw_box(ax, name, color="white"):
    box = {"boxstyle": "round,pad=0.4", "facecolor": color, "edgecolor": "black"}
    return ax.text(*places[name], name, ha="center", va="center", bbox=box)


def draw_graph(ax, arrows, title):
    boxes = {name: draw_box(ax, name).get_bbox_patch() for name in places}
    for start, end in (arrow.split(" → ") for arrow in arrows):
        look = {"arrowstyle": "-|>", "color": "black", "mutation_scale": 16}
        ends = {"patchA": boxes[start], "patchB": boxes[end]}
        ax.annotate("", places[end], places[start], arrowprops=look | ends, zorder=4)
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.3, 1.3), title=title)
    ax.axis("off")


fig, (left, right) = panels(2, height=2.7)
draw_graph(left, arrows, "Watching: families choose the hours")
draw_graph(right, arrows[1:], "Doing: we choose them, and one arrow goes")
show(
    fig,
    "Two graphs. Family points to tutoring and score. Tutoring points to practice, which points "
    "to score. Tutoring and score point to prize. In the second graph the arrow from family to "
    "tutoring is gone.",
)

# %% [markdown]
# <slide more>Our data come from the left graph, and our question is about the right one.</slide> <slide>The **causal effect** θ is the change in the average outcome $y$, the score, when we add one unit of the treatment $a$, tutoring. Here it is 1, all by way of practice. To **adjust for** a variable is to include it in the regression, so that we compare pupils who are alike in it.</slide>
#
# - Family is a **confounder**, a cause of both treatment and outcome. Tutored pupils would have done better anyway. *Adjust for it.*
# - Practice is a **mediator**, a step on the way. Among pupils who practise equally, tutoring has nothing left to do. *Leave it out*, if you want the whole effect.
# - The prize is a **collider**, where two arrows meet. Of two pupils with the same prize, the one with less tutoring probably had the higher score. Adjusting creates a link that was not there. *Leave it out.*
#
# <slide lead>What does leaving out a confounder cost? Suppose that $y = \theta a + w \cdot \text{family} + \varepsilon$, and we regress $y$ on $a$ alone. Substitute for $y$ in the formula for a slope:</slide>
#
# $$\frac{\operatorname{Cov}(a, y)}{\operatorname{Var}(a)} = \theta + w\gamma, \qquad \gamma = \frac{\operatorname{Cov}(a, \text{family})}{\operatorname{Var}(a)}.$$
#
# <slide more>The extra term is the **omitted-variable bias**: the confounder's link to the outcome, *times* its link to the treatment.</slide> In the school $w = 1$ and $\gamma = 1/2$. <slide more>No $n$ appears, so more pupils will not help.</slide>
#
# ### Important for what?
#
# <slide>"Which variables matter?" is at least four questions. *Prediction*: how much does the error rise without this column? *Compression*: how much of the score's variance does it account for alone? *Explanation*: what is its weight in the equation that produces the score? *Intervention*: how far does the score move when we push it?</slide>

# %%
names = ["family", "tutoring", "practice", "prize"]
pupils = school(20_000, np.random.default_rng(seed))


def error_with(chosen):  # with so many rows, training error is as good as held-out error
    columns = np.column_stack([pupils[name] for name in chosen])
    return np.mean((fit(columns, pupils["score"], 0).predict(columns) - pupils["score"]) ** 2)


# %%
def score_after(**push):  # the same seed, so the same pupils with and without the push
    return school(1000, np.random.default_rng(seed), **push)["score"].mean()


# %%
importance = {
    "Prediction": [error_with(set(names) - {name}) - error_with(names) for name in names],
    "Compression": [1 - error_with([name]) / pupils["score"].var() for name in names],
    "Explanation": [1, 0, 1, 0],  # read off the line `score = ...`
    "Intervention": [score_after(**{name: 1}) - score_after() for name in names],
}

# %% tags=["figure"]
# Figure: four kinds of importance
units = ["error added if dropped", "variance share, alone", "direct weight", "effect of a push"]
fig, axes = panels(4, height=2.6, sharey=True)
for ax, (question, values), unit in zip(axes, importance.items(), units):
    ax.bar_label(ax.barh(names, values, color=[BLUE] * 3 + [ORANGE]), fmt="{:z.2f}", padding=2)
    ax.set(title=question, xlabel=unit, xticks=[], xlim=(0, 1.3 * max(values)), ylim=(3.6, -0.6))
fig.suptitle("The prize predicts best, and changes nothing", x=0.01, ha="left")
show(
    fig,
    "Four bar charts. The prize leads for prediction and compression, and is zero for "
    "explanation and intervention. Tutoring is zero for explanation and 1 for intervention, "
    "where family leads with 2.",
)

# %% [markdown]
# <slide more>The prize is the best predictor and the best summary, yet handing out prizes would change nobody's score. Tutoring is absent from the score's own equation, yet it works.</slide>
#
# <slide lead>Which question does the lasso answer? We give it tutoring and 20 columns of noise, and offer it nothing more, or family, or family with practice or the prize.</slide>

# %% tags=["claim", "identity"]
assert np.argmax(importance["Prediction"]) == np.argmax(importance["Compression"]) == 3
assert np.allclose(importance["Intervention"], [2, 1, 1, 0])
assert np.allclose(np.diff(delivered) / np.diff(hours), effect)
assert abs(np.polyfit(pupils["tutoring"], pupils["score"], 1)[0] - 1.5) < 0.04


# %%
def lasso_on_offer(extra, lams, rng):
    sample, noise = school(4000, rng), rng.normal(size=(4000, 20))
    raw = np.column_stack([sample[name] for name in ["tutoring", *extra]] + [noise])
    train, held_out = np.split(np.arange(len(raw)), 2)
    scale = raw[train].std(axis=0)
    fits = path(raw[train] / scale, sample["score"][train], lams, l1_ratio=1)
    misses = fits.predict(raw[held_out] / scale) - sample["score"][held_out]
    return fits.coef / scale, np.mean(misses**2, axis=1)  # weights in the original units


# %% [markdown]
# **Predict.** Offered the prize, will the lasso turn it down? Which offer will predict best, and which will get θ right?

# %% tags=["figure"]
# Explorer: the weight of tutoring, for each set of columns on offer
offers = {
    "nothing": [],
    "family": ["family"],
    "family, practice": ["family", "practice"],
    "family, prize": ["family", "prize"],
}
strengths, rng = np.logspace(-3, 0.5, 36), np.random.default_rng(seed)
results = {offer: lasso_on_offer(extra, strengths, rng) for offer, extra in offers.items()}

fig, (left, right) = panels(2, height=3.2)
draw_graph(left, arrows, "Shaded: kept by the lasso")
right.axhline(1, **TRUTH)
right.axhline(0, **GUIDE)
note(right, "true effect", (3.8, 1), (-1, 4), **TRUTH)
right.set(xlabel="λ", xscale="log", xlim=(8e-4, 4), ylim=(-0.5, 1.7), title="Weight of tutoring")


def draw(offer, lam):
    weights, held_out = results[offer]
    i = np.searchsorted(strengths, lam)
    for name, weight in zip(["tutoring", *offers[offer]], weights[i]):
        if weight != 0:
            draw_box(left, name, ORANGE)
    right.plot(strengths, weights[:, 0], **FIT)
    right.plot(lam, weights[i, 0], "o", color=BLUE, markersize=8)
    noise = weights[i, 1 + len(offers[offer]) :]
    return (
        f"Weight of tutoring {weights[i, 0]:z.2f}, held-out error {held_out[i]:.2f}. Noise "
        f"columns kept: {np.count_nonzero(noise)} of {len(noise)}."
    )


explore(
    fig,
    draw,
    "Offered nothing else, the lasso gives tutoring a weight of 1.5 at small penalties, half as "
    "much again as its true effect of 1.",
    offer=switch("also offer", list(offers)),
    lam=slider("λ", strengths, start=0.01),
)

# %% [markdown]
# **Try this.** (1) At λ = 0.01, go through the four offers. (2) With the prize on offer, raise λ. Which goes first, the noise or the prize?
#
# <details><summary>What you should see</summary>
#
# (1) The weights are about 1.5, 1, 0 and −0.3, and the errors about 2.5, 2, 1 and 0.25. (2) The noise goes early, and the prize is the last column standing.
#
# </details>
#
# <slide>Offering family alone gets θ right, yet predicts second *worst*. Adding the prize predicts best, and at small λ says that tutoring does harm. **The lasso keeps mediators and colliders**, because they carry real information about the score.</slide>
#
# <slide>So **identify first**: decide, from how the data arose, which columns would give the effect if you had unlimited rows. They are the **controls**. Nothing that the treatment can influence belongs among them. Being recorded before the treatment is a good sign, though an early column can still be a collider of two unseen causes.</slide>

# %% tags=["claim"]
for trial in range(5):
    runs = [lasso_on_offer(e, strengths, np.random.default_rng(trial)) for e in offers.values()]
    assert np.allclose([w[10, 0] for w, _ in runs], [1.5, 1, 0, -0.3], atol=0.12)
    assert np.allclose([e[10] for _, e in runs], [2.5, 2, 1, 0.25], rtol=0.17)
    for w, _ in runs[2:]:
        assert np.count_nonzero(w, axis=0).argmax() == 2 and not w[22:, 3:].any()

# %% [markdown]
# ## Part 2 · Bias, or bad luck?
#
# *About 35 minutes.*
#
# ### A confounder shrunk away
#
# <slide lead>Back in the district, the analyst had the right controls: the five family columns, which are the confounders, were all in the table. But being in the table is not being in the model.</slide> We follow the whole lasso path.

# %%
district_path = path(table, y, lams, l1_ratio=1)
errors = np.mean((district_path.predict(table_new) - y_new) ** 2, axis=1)

# %% [markdown]
# **Predict.** As λ rises, the family weights shrink. What happens to the weight of tutoring, and will the held-out error warn us?

# %% tags=["figure"]
# Explorer: the district's weights and held-out error, traced as λ rises
fig, (left, right) = panels(2, height=3.3, sharex=True)
left.axhline(effect, **TRUTH, label="true effect")
left.set(xlabel="λ", xscale="log", xlim=(8e-4, 1.2), ylim=(-0.02, 0.4), title="Weights")
right.axhline(1, **NOISE)
note(right, "noise floor", (1e-3, 1), (1, 3), **NOISE)
right.set(xlabel="λ", ylim=(0.95, 1.6), title="Held-out error")


def draw(lam):
    seen, weights = lams <= lam, district_path.coef[lams <= lam]
    tip = {"marker": "o", "markevery": [-1]}
    left.plot(lams[seen], weights[:, 0], **FIT, **tip, label="tutoring")
    family = weights[:, 1:6].mean(axis=1)
    left.plot(lams[seen], family, "-.", color=GREEN, **tip, label="family (mean of 5)")
    right.plot(lams[seen], errors[seen], **HELD_OUT, **tip)
    mark_off_frame(right, lam, errors[seen][-1:], **HELD_OUT)
    if seen[errors.argmin()]:
        right.plot(lams[errors.argmin()], errors.min(), **BEST)
    return (
        f"Tutoring {weights[-1, 0]:.2f}, with {np.count_nonzero(weights[-1, 1:6])} of 5 "
        f"confounders in the model. Held-out error {errors[seen][-1]:.2f}."
    )


explore(
    fig,
    draw,
    "The start of the lasso path. At a small penalty the confounders are in the model, and the "
    "weight of tutoring is near the truth.",
    lam=slider("λ", lams, start=0.003),
)

# %% [markdown]
# **Try this.** Raise λ until a star marks the lowest error, and count the confounders that are left.
#
# <details><summary>What you should see</summary>
#
# None or nearly none. Far to the right the weight passes through the truth again, but only because two biases cancel, at a λ that no data would point you to.
#
# </details>

# %% tags=["figure"]
# Figure: the whole path, with the λ that predicts best
best = errors.argmin()
fig, ax = panels(height=2.9)
family = district_path.coef[:, 1:6].mean(axis=1)
ax.axhline(effect, **TRUTH)
ax.axvline(lams[best], **GUIDE)
ax.semilogx(lams, district_path.coef[:, 0], **FIT)
ax.semilogx(lams, family, "-.", color=GREEN)
note(ax, "true effect", (lams[best], effect), (6, -4), **TRUTH)
note(ax, "lowest held-out error", (lams[best], 0.06), (6, 0), color=GREY)
note(ax, "tutoring", (lams[11], district_path.coef[11, 0]), (-4, 4), **FIT)
note(ax, "family (mean of 5)", (lams[11], family[11]), (-4, -4), color=GREEN)
ax.set(xlabel="λ", ylabel="weight", title="As the confounders shrink, tutoring takes their credit")
show(
    fig,
    "The family weights fall to zero as the penalty grows, while the weight of tutoring doubles. "
    "It is near its peak where held-out error is lowest.",
)

# %% [markdown]
# <slide more>**The confounders leave, the treatment inherits their credit, and held-out error does not object.**</slide> <slide>Tutoring is nearly the sum of the five family columns, so one weight of 0.2 on it predicts almost as well as five weights of 0.2, for a fifth of the penalty. And the error *improves*, since the useless columns are leaving too. Without those, cross-validation would choose a small λ and do little harm.</slide>
#
# <slide>This is **regularization bias**: omitted-variable bias, with the penalty doing the omitting. Like that bias it can have either sign. Standardizing does not cure it. Nor does ridge, which omits a part of every confounder.</slide>
#
# <details><summary>Derivation: 4λ at first</summary>
#
# Let the fit be *over* by some amount on tutoring and *short* by some amount on each family column, so that the residual contains $\text{short} \cdot (X_1 + \dots + X_5) - \text{over} \cdot a$. By lesson 04's optimality conditions, each column with a positive weight has covariance λ with the residual. Now $\operatorname{Var}(a) = 6$, and $a$ has covariance 1 with each family column. So in a large sample, for tutoring and for a family column,
#
# $$5\,\text{short} - 6\,\text{over} = \lambda, \qquad \text{short} - \text{over} = \lambda.$$
#
# Hence over = 4λ and short = 5λ. By λ = 0.04 the shortfall is the whole 0.2, and the effect is overstated by 0.16.
#
# </details>

# %% tags=["claim"]
best = errors.argmin()
assert np.count_nonzero(district_path.coef[best, 1:6]) <= 1 and errors[best] < errors[0] - 0.1
assert district_path.coef[best, 0] > 0.27 and district_path.coef[-1, 0] < effect + 0.02
for trial in range(2):
    X, a, y = district(200_000, 10, np.random.default_rng(trial))
    big = np.column_stack([a, X])
    w = path(big, y, [0, 0.02, 0.045], 1).coef
    assert np.allclose(w[1, :6] - w[0, :6], [0.08] + [-0.1] * 5, atol=0.005)
    assert np.abs(w[2, 1:6]).max() < 0.01 and abs(w[2, 0] - effect - 0.16) < 0.01
    assert fit(big / big.std(axis=0), y, 0.1, 1).coef[0] / a.std() > effect + 0.08
    assert fit(big, y, 0.3).coef[0] > effect + 0.06
    assert fit(big, y - 0.4 * X[:, :5].sum(axis=1), 0.02, 1).coef[0] < effect - 0.08

# %% [markdown]
# ### How sure is an estimate?
#
# <slide>To judge a repair we must tell bias from bad luck, so set penalties aside for a moment. Predict $a$ from the controls $X$ by least squares and keep the residual $\tilde a$: the tutoring that background does not account for. Do the same for $y$ to get $\tilde y$.</slide> <slide lead>Taking residuals is linear, and sends the intercept and controls to zero, so $y = b + \theta a + Xw + \varepsilon$ becomes $\tilde y = \theta\tilde a + \tilde\varepsilon$. That is a regression on one column:</slide>
#
# $$\hat\theta = \frac{\tilde a^\top\tilde y}{\tilde a^\top\tilde a}.$$
#
# <slide more>The **Frisch–Waugh–Lovell theorem** says that this is exactly the weight of $a$ in the full regression.</slide>


# %%
def left_over(controls, a, y):
    known, both = np.column_stack([np.ones(len(y)), controls]), np.column_stack([a, y])
    return (both - known @ np.linalg.lstsq(known, both)[0]).T


# %% tags=["nbval-check-output"]
a_tilde, y_tilde = left_over(X, a, y)
print(f"slope of the residuals: {a_tilde @ y_tilde / (a_tilde @ a_tilde):.4f}")
print(f"full regression:        {LinearRegression().fit(table, y).coef_[0]:.4f}")

# %% [markdown]
# How far off might $\hat\theta$ be? Substitute for $\tilde y$. The tilde on ε can go: it only subtracts a combination of the controls, and $\tilde a$ is perpendicular to them all. <slide lead>The error in $\hat\theta$ is a weighted sum of the pupils' independent noises $\varepsilon_i$, whose variances $\sigma_i^2$ add:</slide>
#
# $$\hat\theta - \theta = \frac{\sum_i \tilde a_i\varepsilon_i}{\lVert\tilde a\rVert^2}, \qquad \operatorname{Var}(\hat\theta) = \frac{\sum_i \tilde a_i^2\sigma_i^2}{\lVert\tilde a\rVert^4}.$$
#
# <slide>An estimate of the square root of $\operatorname{Var}(\hat\theta)$ is a **standard error**. The *classical* one supposes that every pupil has the same σ, which leaves $\sigma/\lVert\tilde a\rVert$. The **robust standard error** lets each pupil's own squared residual stand in for $\sigma_i^2$: a poor guess singly, but good in the sum.</slide>


# %%
def slope(a_left, y_left, parameters, robust=True):
    estimate = a_left @ y_left / (a_left @ a_left)
    squares = (y_left - estimate * a_left) ** 2
    squares *= len(squares) / (len(squares) - parameters)  # fitting makes residuals too small
    variances = squares if robust else squares.mean()
    return estimate, np.sqrt(np.sum(a_left**2 * variances)) / (a_left @ a_left)


# %% [markdown]
# <slide>A sum of many noises is close to normal, and a normal variable lands within 1.96 standard deviations of its mean 95% of the time. So $\hat\theta \pm 1.96$ standard errors should contain θ in 95% of studies. This is a 95% **confidence interval**. The share of studies in which it really does is its **coverage**.</slide>


# %%
def adjusted(controls, a, y, robust=True):
    return slope(*left_over(controls, a, y), controls.shape[1] + 2, robust)


def covers(studies, truth):
    estimates, standard_errors = np.transpose(studies)
    return np.abs(estimates - truth) <= 1.96 * standard_errors


# %% [markdown]
# In a simulation we can count. <slide lead>Each study samples $n$ pupils afresh from the small school. With *uneven* noise, scores are noisier where tutoring is unusual.</slide>


# %%
def school_study(n, rng, adjust=True, uneven=False, robust=True):
    sample = school(n, rng)
    controls = sample["family"][:, None] if adjust else np.empty((n, 0))
    extra_noise = uneven * 2 * (sample["tutoring"] - sample["family"]) * rng.normal(size=n)
    return adjusted(controls, sample["tutoring"], sample["score"] + extra_noise, robust)


# %% [markdown]
# **Predict.** As $n$ grows, does coverage rise, fall or stay put? And if we forget to adjust for family?

# %% tags=["figure"]
# Explorer: forty studies of the school, each with its 95% interval
from functools import cache


def draw_intervals(ax, studies, truth):
    estimate, error = np.transpose(studies[:40])
    low, high, place = estimate - 1.96 * error, estimate + 1.96 * error, np.arange(1, 41)
    hit = covers(studies[:40], truth)
    ax.vlines(place[hit], low[hit], high[hit], color=BLUE, linewidth=1, label="interval covers it")
    ax.vlines(place[~hit], low[~hit], high[~hit], color=RED, linewidth=2.5, label="interval misses")


@cache
def school_studies(size, *settings):
    rng = np.random.default_rng(seed)
    return np.array([school_study(size, rng, *settings) for _ in range(500)])


fig, ax = panels(height=2.9)
ax.axhline(1, **TRUTH, label="true effect")
ax.set(xlabel="study", ylabel="effect of tutoring", xlim=(0, 41), ylim=(-0.4, 2.4))


def draw(size, adjust, uneven, robust):
    studies = school_studies(size, adjust, uneven, robust)
    draw_intervals(ax, studies, 1)
    return (
        f"Over {len(studies)} studies: bias {studies[:, 0].mean() - 1:+z.2f}, standard error "
        f"{studies[:, 1].mean():.2f}, coverage {covers(studies, 1).mean():.0%}."
    )


explore(
    fig,
    draw,
    "Forty confidence intervals scattered around the true effect of 1. Nearly all cross it.",
    size=slider("pupils n", [50, 100, 200, 400, 800], start=50, live=False),
    adjust=switch("adjust for", {"family": True, "nothing": False}),
    uneven=switch("noise", {"even": False, "uneven": True}),
    robust=switch("standard error", {"robust": True, "classical": False}),
)

# %% [markdown]
# **Try this.** (1) Take $n$ from 50 to 800, with and without adjusting. (2) At 800, adjusting for family, make the noise uneven and compare the standard errors.
#
# <details><summary>What you should see</summary>
#
# (1) Four times the pupils halves the width. <slide>Adjusted, coverage stays near 95%. Unadjusted, the intervals close in on 1.5.</slide> (2) The classical interval covers about 80%, and the robust one about 95%. At $n = 50$ even the robust one falls a few points short.
#
# </details>
#
# <slide more>**A standard error measures noise and knows nothing of bias**, so more data makes a biased method more confidently wrong. Uneven noise can fool the classical standard error at any $n$, so we use the robust one from here on.</slide>

# %% tags=["claim"]
for size in (50, 200, 800):
    assert 0.91 < covers(school_studies(size, True, False, True), 1).mean() < 0.975
wide, narrow = (school_studies(size, True, False, True)[:, 1].mean() for size in (200, 800))
assert abs(wide / narrow - 2) < 0.1
unadjusted = school_studies(800, False, False, True)
assert not covers(unadjusted, 1).any() and abs(unadjusted[:, 0].mean() - 1.5) < 0.02
for size in (200, 800):
    assert 0.74 < covers(school_studies(size, True, True, False), 1).mean() < 0.86
    assert covers(school_studies(size, True, True, True), 1).mean() > 0.92
assert 0.87 < covers(school_studies(50, True, True, True), 1).mean() < 0.94

# %% tags=["claim", "identity"]
design = np.column_stack([table, np.ones(n)])
solver = np.linalg.pinv(design)
squares = (y - design @ solver @ y) ** 2 * n / (n - p - 2)
assert np.allclose(adjusted(X, a, y), [solver[0] @ y, np.sqrt(solver[0] ** 2 @ squares)])
assert np.isclose(adjusted(X, a, y, False)[1], np.linalg.norm(solver[0]) * squares.mean() ** 0.5)

# %% [markdown]
# ### Regularize second
#
# <slide>With 400 pupils and 100 controls, least squares is a sound way to avoid regularization bias. In a district with 200 of each it has no unique answer. The tempting plan is **single selection**: let a lasso predict $y$ from $a$ and the controls, then refit on $a$ and the controls that it kept. But refitting cannot bring back a column that was dropped.</slide>
#
# <slide>Omitted-variable bias is a product of two links, and single selection looks at only one. **Double selection** runs one lasso to predict $y$ from the controls and another to predict $a$, and adjusts for every column that *either* keeps. A column now escapes only if both its links are weak, and the product of two small numbers is very small.</slide>
#
# <slide>What λ should these lassos use? A useless column's pull, its covariance with the residual, is noise of size $\sigma/\sqrt n$, and the largest of $p$ such pulls is roughly $\sigma\sqrt{2\log p\,/\,n}$. A λ at this *noise level* keeps most useless columns out.</slide> Here σ is 1. <slide lead>We try both methods on districts of 200 pupils and 200 controls.</slide>


# %%
def noise_level(X):
    return np.sqrt(2 * np.log(X.shape[1]) / len(X))


def kept(X, target):
    return fit(X, target, noise_level(X), l1_ratio=1).coef != 0


# %%
def single_selection(X, a, y):
    return adjusted(X[:, kept(np.column_stack([a, X]), y)[1:]], a, y)


def double_selection(X, a, y):
    return adjusted(X[:, kept(X, y) | kept(X, a)], a, y)


# %%
def race(method, n=200, p=200, seed=seed, count=200):
    rng = np.random.default_rng(seed)
    return np.array([method(*district(n, p, rng)) for _ in range(count)])


selections = {"Single": race(single_selection), "Double": race(double_selection)}


# %% tags=["figure"]
# Figure: the intervals of single and double selection
def draw_race(outcomes, title):
    fig, axes = panels(len(outcomes), height=3.1, sharey=True)
    for ax, (name, studies) in zip(axes, outcomes.items()):
        ax.axhline(effect, **TRUTH, label="true effect")
        draw_intervals(ax, studies, effect)
        bias, coverage = studies[:, 0].mean() - effect, covers(studies, effect).mean()
        ax.set_title(f"{name}{title}bias {bias:+z.2f}, coverage {coverage:.0%}")
        ax.set_xlabel(f"first studies of {len(studies)}")
    axes[0].set(ylabel="effect of tutoring")
    return fig


show(
    draw_race(selections, " selection: "),
    "Single selection gives short intervals that all lie above the truth. Double selection "
    "gives longer ones that nearly all cover it.",
)

# %% [markdown]
# <slide more>Single selection's short intervals almost never contain the truth, and tuning its λ does not save it.</slide> <slide>**Here double selection removes the bias**, and covers 90 to 95%.</slide> (A count from 200 studies is itself uncertain, by about four points.) <slide more>Its intervals are over twice as wide, and rightly: family accounts for five sixths of the variance in tutoring, and only the other sixth can teach us its effect.</slide>

# %% tags=["claim"]
for setting in [(200, 200, seed), (400, 100, 1, 100), (150, 300, 2, 100)]:
    single, double = (race(method, *setting) for method in (single_selection, double_selection))
    assert covers(single, effect).mean() < 0.04 and covers(double, effect).mean() > 0.87
    assert abs(double[:, 0].mean() - effect) < 0.025
    assert double[:, 1].mean() > 2 * single[:, 1].mean()
for family_link in (0.2, 1):  # single selection is biased at any λ, and by strong confounders too
    draws, misses = np.random.default_rng(1), []
    for _ in range(40):
        columns, dose, result = district(200, 200, draws)
        result += (family_link - 0.2) * columns[:, :5].sum(axis=1)
        fits = path(np.column_stack([dose, columns]), result, [0.03, 0.06, 0.1, 0.23, 0.5], 1)
        misses.append([adjusted(columns[:, w[1:] != 0], dose, result)[0] for w in fits.coef])
    assert (np.mean(misses, axis=0) - effect > 0.05).all()
assert kept(*district(200, 200, np.random.default_rng(0))[:2])[10:].mean() < 0.03

# %% [markdown]
# ## Part 3 · Flexible models and real people
#
# *About 30 minutes.*
#
# ### Double machine learning
#
# <slide>Frisch–Waugh–Lovell suggests a bolder plan: compute $\tilde a$ and $\tilde y$ with *whatever predicts well*, and take the slope. This is **double machine learning** (DML). Imperfect predictions add errors to the ideal residuals, so we get $\tilde a + \text{err}_a$ and $\theta\tilde a + \varepsilon + \text{err}_y$.</slide> Put these in the slope and multiply out. <slide lead>If the errors are unrelated to $\tilde a$ and ε, the cross terms average zero, and the slope tends to</slide>
#
# $$\frac{\theta\,\mathbb{E}[\tilde a^2] + \mathbb{E}[\text{err}_a\,\text{err}_y]}{\mathbb{E}[\tilde a^2] + \mathbb{E}[\text{err}_a^2]} = \theta + \frac{\mathbb{E}[\text{err}_a\,\text{err}_y] - \theta\,\mathbb{E}[\text{err}_a^2]}{\mathbb{E}[\tilde a^2] + \mathbb{E}[\text{err}_a^2]}.$$
#
# <slide more>As with double selection, the bias holds only *products* of errors.</slide> <slide>But a model that trained on a pupil has absorbed some of that pupil's noise, so its errors *are* related to $\tilde a$ and ε. We therefore use **cross-fitting**: predict each fold from the others.</slide> That is cross-validation too, so when a predictor tries several λ we can keep the best.


# %%
def cross_fitted(X, target, predict):
    guesses = []
    for held in np.array_split(np.arange(len(target)), 4):
        guesses.append(predict(np.delete(X, held, axis=0), np.delete(target, held), X[held]))
    residuals = np.atleast_2d(target - np.hstack(guesses))  # one row for each λ
    return min(residuals, key=np.linalg.norm)


# %%
def double_ml(X, a, y, predict):
    return slope(cross_fitted(X, a, predict), cross_fitted(X, y, predict), parameters=1)


# %% [markdown]
# <slide lead>We try three predictors: the plain lasso at the noise level, the lasso at a cross-validated λ, and the lasso with its shrinkage undone by a refit.</slide>


# %%
def plain_lasso(X, target, X_held):
    return fit(X, target, noise_level(X), l1_ratio=1).predict(X_held)


def tuned_lasso(X, target, X_held):
    candidates = noise_level(X) * np.array([0.3, 0.45, 0.65, 1])
    return path(X, target, candidates, l1_ratio=1).predict(X_held)


# %%
def refitted_lasso(X, target, X_held):
    keep = kept(X, target)
    if not keep.any():
        return np.full(len(X_held), target.mean())
    return fit(X[:, keep], target, 0).predict(X_held[:, keep])


# %%
from functools import partial

predictors = {"Plain": plain_lasso, "Cross-validated": tuned_lasso, "Refitted": refitted_lasso}
learners = {name: race(partial(double_ml, predict=each)) for name, each in predictors.items()}

# %% tags=["figure"]
# Figure: the intervals of double machine learning, with three predictors
show(
    draw_race(learners, " lasso\n"),
    "With the plain lasso most intervals lie above the truth. With a cross-validated penalty "
    "several still do. With the refitted lasso nearly all cover.",
)

# %% [markdown]
# <slide>**A product of errors is small only if the errors are.** The plain lassos for $a$ and $y$ both shrink the family weights, so their errors point the same way.</slide> Each weight loses about λ, which makes the product about $5\lambda^2$. <slide more>Cross-validation picks a smaller λ and more than halves the bias, but it aims at prediction, and coverage still falls short.</slide> With 400 pupils and 100 controls it would come close. <slide more>The refit does best here because a few strong columns are easy to find.</slide>

# %% tags=["claim"]
other = {k: race(partial(double_ml, predict=f), 400, 100, 1, 100) for k, f in predictors.items()}
for run, rows, width in [(learners, 200, 200), (other, 400, 100)]:
    bias = [studies[:, 0].mean() - effect for studies in run.values()]
    cover = [covers(studies, effect).mean() for studies in run.values()]
    assert cover[0] < 0.5 and cover[1] < cover[2] and cover[2] > 0.88
    assert cover[1] < 0.9 if rows == 200 else cover[1] > 0.87 and bias[1] < 0.035
    assert 0 < bias[1] < bias[0] / 2 and abs(bias[2]) < 0.03
    product = 5 * 2 * np.log(width) / (0.75 * rows)
    assert abs(bias[0] - product * (1 - effect) / (1 + product)) < 0.04

# %% tags=["claim", "identity"]
from sklearn.linear_model import Lasso
from sklearn.model_selection import cross_val_predict

lasso = Lasso(alpha=noise_level(X[: n * 3 // 4]), tol=1e-10)
a_left, y_left = (each - cross_val_predict(lasso, X, each, cv=4) for each in (a, y))
assert np.isclose(double_ml(X, a, y, plain_lasso)[0], a_left @ y_left / (a_left @ a_left))
lasso = Lasso(alpha=noise_level(X), tol=1e-10)
union = (lasso.fit(X, a).coef_ != 0) | (lasso.fit(X, y).coef_ != 0)
theirs = LinearRegression().fit(np.column_stack([a, X[:, union]]), y).coef_[0]
assert np.isclose(double_selection(X, a, y)[0], theirs)

# %% [markdown]
# ### What no penalty mends
#
# <slide>Our district was kind to these methods. Let us spoil it in four ways: correlate the controls, spread the confounding over many weak columns, let it act through a square, or hide it altogether. We also try a **randomized trial**, in which a lottery sets the hours.</slide>


# %%
def flawed_district(flaw, n, rng):
    correlation = 0.3 if flaw == "correlated" else 0
    X, _ = data.linear_data(n, np.zeros(200), seed=rng, correlation=correlation)
    family = {
        "many weak": X[:, 100:].sum(axis=1) / 5,
        "curved": X[:, 0] ** 2,
        "hidden": rng.normal(size=n),
        "hidden, lottery": rng.normal(size=n),
    }.get(flaw, X[:, :5].sum(axis=1))
    a = rng.normal(size=n) + (0 if "lottery" in flaw else family)
    return X, a, effect * a + 0.3 * family + X[:, 5:10].sum(axis=1) + rng.normal(size=n)


# %%
def bias_with(flaw, n, seed=seed):
    rng = np.random.default_rng(seed)
    studies = [double_selection(*flawed_district(flaw, n, rng)) for _ in range(12_800 // n)]
    return np.mean(studies, axis=0)[0] - effect


# %% tags=["figure"]
# Figure: the bias of double selection in flawed districts, as they grow
sizes = [200, 800, 3200]
groups = {
    "More pupils cure these": ["many weak", "correlated", "no flaw"],
    "No number of pupils cures these; a lottery does": ["curved", "hidden", "hidden, lottery"],
}
biases = {flaw: [bias_with(flaw, size) for size in sizes] for flaw in sum(groups.values(), [])}

fig, axes = panels(2, height=3.2, sharey=True)
for ax, (title, flaws) in zip(axes, groups.items()):
    for flaw, style, color in zip(flaws, ["s-", "^-.", "o:"], [RED, GREEN, BLUE]):
        ax.semilogx(sizes, biases[flaw], style, color=color)
    ax.set(xlabel="pupils n, with 200 controls", xlim=(45, 3800), title=title)
    ax.set_xticks(sizes, labels=sizes)
    ax.minorticks_off()
    label_lines(ax, flaws)
    ax.plot([200, 3800], [0, 0], **GUIDE)
axes[0].set(ylabel="bias of double selection")
show(
    fig,
    "Bias against the number of pupils. With correlated controls or many weak confounders it "
    "falls toward zero. With a curved or a hidden confounder it stays level. A lottery has none.",
)

# %% [markdown]
# <slide more>On the left the lasso misses confounders that are in the table, and more pupils let it find them. On the right, no column holds what it needs.</slide> <slide lead>Double selection rests on four assumptions.</slide>
#
# - **Sparsity.** Few controls matter, relative to $n$, and the lasso can find them. Otherwise many small products add up.
# - **Linearity.** The controls act through the columns that we supply. Add squares and products, or use DML with a flexible predictor. (If the effect itself differs among pupils, we get a weighted average.)
# - **Overlap.** Every kind of pupil might have had more tutoring, or less. If background fixed the hours, $\tilde a$ would be zero, with nothing to compare.
# - **No hidden confounder.** Our hidden one turns 0.15 into 0.3, and a district with no confounder and a true effect of 0.3 could produce *the same distribution of records*. No penalty or held-out score can tell them apart. The lottery can, because it cuts every arrow into the treatment, including those that nobody thought of.

# %% tags=["claim"]
again = {flaw: [bias_with(flaw, size, seed=1) for size in (200, 3200)] for flaw in biases}
for run in (biases, again):
    assert run["many weak"][0] > 0.15 and run["correlated"][0] > 0.04
    assert all(abs(run[flaw][-1]) < 0.035 for flaw in [*list(biases)[:3], "hidden, lottery"])
    assert np.allclose([run["curved"], run["hidden"]], [[0.2], [0.15]], atol=0.03)
X, a, y = flawed_district("curved", 5000, np.random.default_rng(0))
assert abs(double_selection(np.column_stack([X, X**2]), a, y)[0] - effect) < 0.04

# %% [markdown]
# ### Does quitting smoking make you gain weight?
#
# <slide>The US survey NHEFS weighed 1,566 smokers in 1971 and again in 1982, by when a quarter had quit. Quitters were older, and older people gain less, so the raw comparison is confounded. Hernán and Robins adjust for nine variables from 1971, with squares of the four numeric ones, and report that quitting adds **3.46 kg**.</slide> First we reproduce that.

# %%
import pandas as pd

people = data.nhefs()
quit_smoking, gain = people["qsmk"].to_numpy(float), people["wt82_71"].to_numpy()
numeric = data.standardize(people[["age", "smokeintensity", "smokeyrs", "wt71"]])
categories = people[["sex", "race", "education", "exercise", "active"]].astype("category")
baseline = numeric.join(pd.get_dummies(categories, drop_first=True)).to_numpy(float)

# %% tags=["nbval-check-output"]
textbook = data.standardize(np.column_stack([baseline, numeric**2]))
raw_difference = gain[quit_smoking == 1].mean() - gain[quit_smoking == 0].mean()
print(f"raw difference: {raw_difference:.2f} kg")
print(f"adjusted:       {adjusted(textbook, quit_smoking, gain)[0]:.2f} kg")

# %% [markdown]
# To check overlap, predict each person's chance of quitting with lesson 01's log loss. Nobody is certain to quit or to carry on, though for a few the chance is small.

# %%
from sklearn.linear_model import LogisticRegression

from lessonlib import sklearn_args

quitting = LogisticRegression(**sklearn_args(LogisticRegression, 1e-4, len(gain)))
chance = quitting.fit(textbook, quit_smoking).predict_proba(textbook)[:, 1]
print(f"chance of quitting: from {chance.min():.2f} to {chance.max():.2f}")

# %% [markdown]
# <slide lead>To relax linearity we supply every square and product, 101 columns, and now a penalty is tempting.</slide> Our λ expects noise of size 1. Treatment and outcome are both mostly noise here, so we standardize them, and convert the answer back.

# %%
from sklearn.preprocessing import PolynomialFeatures

products = np.unique(PolynomialFeatures(2).fit_transform(baseline), axis=1)  # 0/1 squared is a copy
expanded = data.standardize(products[:, products.std(axis=0) > 0])


def in_kilograms(method, a, y):
    return np.multiply(method(expanded, a / a.std(), y / y.std()), y.std() / a.std())


# %%
def lasso_weight(X, a, y):
    tuned = LassoCV(alphas=lams[10:], cv=5).fit(np.column_stack([a, X]), y)
    return tuned.coef_[0]


# %%
methods = {
    "least squares": adjusted,
    "single selection": single_selection,
    "double selection": double_selection,
    "DML, cross-validated": partial(double_ml, predict=tuned_lasso),
}
findings = {name: in_kilograms(method, quit_smoking, gain) for name, method in methods.items()}
shrunk = in_kilograms(lasso_weight, quit_smoking, gain)

# %% tags=["figure"]
# Figure: six estimates of the weight gained by quitting, beside the published one
fig, ax = panels(height=3.0)
ax.axvline(3.46, **TRUTH)
note(ax, "published", (3.46, -0.2), (4, 0), **TRUTH)
for row, value, color in [(0, raw_difference, GREY), (1, shrunk, RED)]:
    ax.plot(value, row, "s", color=color, markersize=7)
    note(ax, f"{value:.2f}", (value, row), (-8, 0), color=color)
for row, (estimate, error) in enumerate(findings.values(), start=2):
    ax.errorbar(estimate, row, xerr=1.96 * error, fmt="o", color=BLUE)
    note(ax, f"{estimate:.2f} ± {1.96 * error:.2f}", (estimate + 1.96 * error, row), (6, 0), **FIT)
ax.set_yticks(range(6), labels=["raw difference", "cross-validated lasso", *findings])
ax.set(xlabel="kg gained by quitting, with 95% intervals", xlim=(2, 5), ylim=(5.6, -0.7))
ax.set_title(f"The lasso's own weight is {3.46 - shrunk:.1f} kg short. The other four agree")
show(
    fig,
    "The raw difference and the lasso's weight lie well below the published 3.46 kg. Least "
    "squares, single and double selection and double machine learning are all close to it.",
)

# %% [markdown]
# <slide>Reading the effect off the lasso loses over half of what adjusting gained.</slide> This time the cause is plain shrinkage of the treatment's weight. <slide more>Double selection and DML recover the effect. But **least squares does as well**, with as short an interval, and so does single selection. With 15 people to a column and weak confounding, there was little for the new methods to repair. They earn their keep when $p$ nears $n$.</slide>
#
# <slide lead>Can we trust the intervals? Make *replicas* of the study: keep these people, plant an effect of 3.46, and draw new quitters and new noise, each person's residual with a random sign.</slide>


# %%
published = fit(np.column_stack([quit_smoking, textbook]), gain, 0)
background = published.intercept + textbook @ published.coef[1:]
residual = gain - background - published.coef[0] * quit_smoking


def replica(rng, planted=3.46):
    quits = 1.0 * (rng.random(len(gain)) < chance)
    return quits, planted * quits + background + rng.choice([-1, 1], len(gain)) * residual


# %% slide="printout"
rng = np.random.default_rng(seed)
replicas = [in_kilograms(double_selection, *replica(rng)) for _ in range(100)]
print(f"double selection covers in {covers(replicas, 3.46).mean():.0%} of {len(replicas)} replicas")

# %% [markdown]
# <slide more>Least squares, single selection and DML cover about as often. But replicas have no hidden confounder, by construction. If illness made some people both quit and lose weight, all four are wrong together.</slide>

# %% tags=["claim", "identity"]
assert np.allclose(adjusted(textbook, quit_smoking, gain, False), [3.4626, 0.4385], atol=1e-4)
assert len(people) == 1566 and abs(quit_smoking.mean() - 0.25) < 0.01
assert people["age"].corr(people["qsmk"]) > 0.1 and people["age"].corr(people["wt82_71"]) < -0.2
assert 0.03 < chance.min() and chance.max() < 0.85 and expanded.shape[1] == 101
assert raw_difference < shrunk < (raw_difference + 3.46) / 2
assert np.allclose(list(findings.values()), findings["least squares"], atol=[0.3, 0.03])

# %% tags=["claim"]
assert covers(replicas, 3.46).mean() >= 0.9
rng = np.random.default_rng(1)
samples = [replica(rng) for _ in range(100)]
for name in ["least squares", "single selection", "DML, cross-validated"]:
    studies = [in_kilograms(methods[name], *sample) for sample in samples]
    assert covers(studies, 3.46).mean() > 0.88

# %% [markdown]
# ## Summary
#
# - Prediction, compression, explanation and intervention want different variables. Say which you are after.
# - Identify first: adjust for confounders, and keep mediators and colliders out. The lasso will not do it for you.
# - A penalty drops confounders that the treatment can stand in for, and held-out error does not object.
# - Regularize second, if you must: predict the treatment as well as the outcome, so that errors enter only as products.
# - Double selection *assumes* sparsity, linearity, overlap and no hidden confounder. That is *defensible* when you know how treatment was decided. *Check* coverage on replicas of your study. Data can refute a graph, but records alone cannot prove one.
#
# ## Quick checks
#
# **1.** You want the whole effect of a drug on strokes. Adding blood pressure, measured a month into treatment, cuts held-out error by a third. You should (a) leave it out, (b) put it in, (c) let the lasso decide.
#
# <details><summary>Answer</summary>
#
# **(a)**: the drug may work by lowering blood pressure, and adjusting would hide that. (b) answers a question about prediction. (c) comes to the same as (b), since the lasso keeps good predictors.
#
# </details>
#
# **2.** Single selection is most at risk from a column that (a) strongly affects only the outcome, (b) strongly affects only the treatment, (c) strongly affects the treatment and weakly the outcome.
#
# <details><summary>Answer</summary>
#
# **(c)**: it is dropped, though the product of its links is large. Omitting (a) would cost only precision. (b) is dropped too, but one of its links is zero, and so is the bias. Even a column that strongly affects both can be dropped, if the treatment stands in for it well enough.
#
# </details>
#
# **3.** An estimate's bias equals its standard error. With 16 times the data and the same bias, the coverage of its 95% interval (a) approaches 95%, (b) falls to about 2%, (c) stays as it was.
#
# <details><summary>Answer</summary>
#
# **(b)**: the bias is now four standard errors, and the interval reaches only 1.96. (a) needs the bias to vanish faster than the standard error, and (c) needs it to shrink in step.
#
# </details>
#
# **To reflect on.** Think of a model whose weights somebody has read as advice. Draw its graph. Which columns were recorded after the decision, and what did the person deciding know that the table does not?
#
# ## Further reading
#
# - Belloni, Chernozhukov and Hansen, [Inference on Treatment Effects After Selection Amongst High-Dimensional Controls](https://arxiv.org/abs/1201.0224) (2014), introduces double selection, and shows that its intervals survive imperfect selection.
# - Chernozhukov and colleagues, [Double/Debiased Machine Learning for Treatment and Structural Parameters](https://arxiv.org/abs/1608.00060) (2018), develops cross-fitting for forests, networks and other predictors.
# - Hernán and Robins, *Causal Inference: What If* (2020), works through NHEFS in chapters 12 to 15; 3.46 kg is its outcome regression without a product term. The data are from the US National Center for Health Statistics.

# %% tags=["claim"]
from scipy.stats import norm

assert round(norm.cdf(1.96 - 4) - norm.cdf(-1.96 - 4), 2) == 0.02
