# %% [markdown]
# # 13 · Neural networks
#
# *A network can memorize anything. What makes it learn instead?*
#
# <slide>Each signal in **MNIST-1D** is 40 numbers that hide one of ten shapes, labelled 0 to 9. Nobody measured these data: a program moved each shape, stretched it and added noise. We use them because they are hard, yet a network trains on them in under a second.</slide> Real handwriting follows in Part 3.

# %%
from collections import defaultdict
from copy import deepcopy

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from lessonlib import data, fit, path


# %%
def split(X, y, n, seed):
    """n training rows chosen by the seed, and validation and test rows that never change."""
    order = np.random.default_rng(0).permutation(len(y))
    validation, test, *pool = np.array_split(order, 5)
    training = np.random.default_rng(seed).choice(np.concatenate(pool), n, replace=False)
    return [(X[rows].astype(np.float32), y[rows]) for rows in (training, validation, test)]


# %% change={"n, steps, seed = 1000, 800, 0": "n, steps, seed = 300, 100, 1"}
n, steps, seed = 1000, 800, 0  # change these and run again: try n = 3000
batch_size = 50
signals, labels = data.mnist1d()
training, validation, _ = split(signals, labels, n, seed)

# %% [markdown]
# <slide>We train scikit-learn's network on a thousand signals. After each **epoch**, or pass through the rows, we note its error on them and on the validation signals, which it never trains on. Then we play a trick: we shuffle the labels, so that they say nothing about the signals, and train again.</slide>


# %%
def error(model, X, y):
    return 100 * np.mean(model.predict(X) != y)


def library_network(X, y, lam=0, seed=seed):
    model = MLPClassifier((64, 64), solver="sgd", momentum=0, learning_rate_init=0.3)
    model.set_params(batch_size=batch_size, alpha=batch_size * lam)
    model.set_params(random_state=np.random.RandomState(seed))
    errors = []
    for _ in range(50):
        model.partial_fit(X, y, classes=range(10))
        errors.append([error(model, X, y), error(model, *validation)])
    return model, np.array(errors)


# %%
free_model, true_errors = library_network(*training)
shuffled_labels = np.random.default_rng(seed).permutation(training[1])
_, shuffled_errors = library_network(training[0], shuffled_labels)

# %% tags=["figure"]
# Figure: some signals, and the errors on true and on shuffled labels
from lessonlib.explorer import explore, slider, switch
from lessonlib.plots import BLACK, BLUE, GUIDE, HELD_OUT, POINTS, RED, TRAIN, TRUTH
from lessonlib.plots import curves, note, panels, show


def plot_errors(ax, times, errors):
    """Draw and name both learning curves, and return a sentence on how they end."""
    on_training, held_out = np.transpose(errors)
    ax.plot(times, on_training, **TRAIN)
    ax.plot(times, held_out, **HELD_OUT)
    note(ax, "held-out", (times[-1], held_out[-3:].max()), (-1, 5), **HELD_OUT)
    early = len(times) // 4
    note(ax, "training", (times[early], on_training[: early + 1].min()), (-6, -3), color=BLUE)
    return f"Final error: {on_training[-1]:.0f}% in training, {held_out[-1]:.0f}% held out."


epochs = np.arange(len(true_errors)) + 1
fig, axes = panels(3, height=3.4, width_ratios=[2, 3, 3])
for row, label in enumerate([0, 0, 6, 6]):
    axes[0].plot(signals[labels == label][row] - 5 * row, color=BLACK, linewidth=1.2)
axes[0].set(title="Four signals", xlabel="position", ylabel="label")
axes[0].set_yticks([0, -5, -10, -15], [0, 0, 6, 6])
for ax, errors, name in zip(axes[1:], [true_errors, shuffled_errors], ["True", "Shuffled"]):
    plot_errors(ax, epochs, errors)
    ax.set(xlabel="epoch", ylabel="error (%)", xlim=(-4, 52), ylim=(-3, 104))
    ax.set_title(f"{name} labels: {100 - errors[-1, 0]:.0f}% fitted")
show(
    fig,
    "Four noisy signals, and two pairs of learning curves. Training error falls to zero with true "
    "and with shuffled labels. Held-out error stays above 50% in the first and at 90% in the second.",
)

# %% [markdown]
# <slide more>The network learns the nonsense too, only more slowly. So a perfect training score proves nothing. Even with true labels the network gets more than half of the new signals wrong. Much of what it learned was memorized.</slide>
#
# **After this lesson you can** add weight decay, dropout, max-norm, batch normalization and augmentation to a network, say what each assumes, and tell a real gain from a weak baseline.
#
# **You need** [lesson 03](03_ridge_geometry_and_svd.ipynb), early stopping from [lesson 12](12_early_stopping_and_double_descent.ipynb), and the chain rule. **New symbols:** the weight matrix $W_l$ of layer $l$, a gradient $\nabla$ and its noise $\sigma_\nabla$, the batch size $m$, the dropout rate $q_\text{drop}$ and the cap $B$.

# %% tags=["claim"]
assert true_errors[-1, 0] < 1 and shuffled_errors[-1, 0] < 3
assert true_errors[-1, 1] > 50 and shuffled_errors[-1, 1] > 85
assert shuffled_errors[15, 0] > true_errors[15, 0] + 10

# %% [markdown]
# ## Part 1 · Weight decay
#
# *About 25 minutes.*
#
# ### Ridge, one step at a time
#
# <slide>A **network** is a chain of simple functions called **layers**. A **dense** layer is several linear models side by side, $xW + b$, and each column of $W$ belongs to one **unit**. A **ReLU** layer replaces negative numbers by zero; without it the whole chain would be linear.</slide> <slide>Our network passes a signal through two **hidden** layers of 64 units to ten scores, and predicts the label that scores highest. That is 7,434 parameters, for a thousand signals.</slide>
#
# <slide lead>**Stochastic gradient descent** (SGD) fits the parameters, taking each step, of size η, on a random **batch** of $m = 50$ rows. Add ridge's penalty $\frac\lambda2\lVert w\rVert^2$ to a loss with gradient $\nabla$, and a step becomes</slide>
#
# $$w \leftarrow w - \eta\,(\nabla + \lambda w) = (1 - \eta\lambda)\,w - \eta\,\nabla.$$
#
# <slide>Every weight loses a fixed fraction per step, hence the name **weight decay**. A weight survives only if the data keep pushing it back up. A bump shared by twenty signals gets twenty pushes an epoch, and the noise in one signal gets one.</slide> Here is the step as code; `MLPClassifier` takes it with `alpha` $= m\lambda$.


# %%
def sgd(w, gradient, memory, eta, lam):
    """Change w in place. Other optimizers will keep notes in `memory`."""
    w -= eta * (gradient + lam * w)


# %% [markdown]
# **Predict.** Each unit of the first layer has 40 weights, one per position, drawn here as a curve. Will decay just scale these curves down, or change their shape?

# %% tags=["figure"]
# Explorer: learning curves and first-layer weights under weight decay


def plot_units(ax, model):
    """The five longest columns of the first layer, each scaled to fill its row."""
    W = model.coefs_[0]
    longest = W.T[np.argsort(-np.linalg.norm(W, axis=0))[:5]]
    rows = longest / np.abs(longest).max(axis=1, keepdims=True) + 2 * np.arange(5)[:, None]
    curves(ax, np.arange(len(W)), rows, alpha=1, linewidth=1.4)


units_frame = {"xlabel": "position", "xlim": (0, 39), "ylim": (-1.2, 9.2), "yticks": []}
fig, axes = panels(2, height=3.3)
axes[0].set(xlabel="epoch", ylabel="error (%)", xlim=(0, len(epochs)), ylim=(-3, 100))
axes[1].set(**units_frame, title="Weights of five units, rescaled")


def draw(lam):
    model, errors = library_network(*training, lam) if lam else (free_model, true_errors)
    plot_units(axes[1], model)
    largest = np.abs(model.coefs_[0]).max()
    return f"{plot_errors(axes[0], epochs, errors)} Largest first-layer weight: {largest:.2f}."


explore(
    fig,
    draw,
    "Without decay, training error falls to zero while held-out error levels off above 50%. The "
    "weights of five units are jagged curves.",
    lam=slider("λ", [0, 0.001, 0.003, 0.006, 0.01, 0.02, 0.04, 0.08], start=0, live=False),
)

# %% [markdown]
# **Try this.** Find the λ with the lowest held-out error, then go to the far end.
#
# (In a notebook, sliders that train a network respond when you let go.)
#
# <details><summary>What you should see</summary>
#
# <slide lead>Near λ = 0.01, held-out error ends lower, and the network no longer fits every training signal.</slide> At 0.08 even the real shapes cost too much, and both errors are about 70%.
#
# </details>

# %%
decayed = {lam: library_network(*training, lam) for lam in (0.01, 0.04)}

# %% tags=["figure"]
# Figure: first-layer weights with no decay, some, and too much
fig, axes = panels(3, height=3)
for ax, (lam, (model, errors)) in zip(axes, ({0: (free_model, true_errors)} | decayed).items()):
    ax.set(**units_frame, title=f"λ = {lam}: {errors[-1, 1]:.0f}% held-out error")
    plot_units(ax, model)
axes[0].set_ylabel("weights of five units, rescaled")
show(
    fig,
    "Without decay, the weights of five units are irregular and jagged. With some decay they are "
    "more regular ripples, and the error is lowest. With too much they are broad, smooth waves.",
)

# %% [markdown]
# <slide>**Decay changes which patterns the network looks for, and not only their size.** The weights start at random, and without decay much of that randomness stays, since nothing removes it. With decay a unit keeps only what the data renew. Too much leaves just the broadest patterns, as ridge keeps only the best-measured directions, and those cannot tell ten shapes apart.</slide>

# %% tags=["claim"]
assert sum(part.size for part in free_model.coefs_ + free_model.intercepts_) == 7434
for run in (1, 2):
    rows = split(signals, labels, n, run)[0]
    models, errors = zip(*[library_network(*rows, lam, run) for lam in (0, 0.01, 0.08)])
    free, some, heavy = np.array(errors)[:, -10:].mean(axis=1)
    assert some[0] > 5 and some[1] < free[1] and np.allclose(heavy, 70, atol=5)
    frozen = MLPClassifier((64, 64), learning_rate_init=1e-12, random_state=run)
    start = frozen.partial_fit(*rows, classes=range(10)).coefs_[0]
    firsts = [model.coefs_[0] for model in models]
    kept = [np.corrcoef(start.ravel(), W.ravel())[0, 1] for W in firsts]
    jagged = [np.mean(np.diff(W, axis=0) ** 2) / np.mean(W**2) for W in firsts]
    assert kept[0] > 0.65 and kept[1] < 0.45 and jagged[0] > jagged[1] > 5 * jagged[2]

# %% [markdown]
# ### Adam and AdamW
#
# <slide>Most large networks are trained with a version of **Adam**. For each weight it keeps running averages of the gradient and of its square, and steps along $\overline\nabla\big/\sqrt{\overline{\nabla^2}}$: the mean gradient divided by its typical size. Multiply a weight's gradients by 100, and that ratio stays the same.</slide>


# %%
def adam_direction(gradient, memory):
    steps = memory["steps"] = memory.get("steps", 0) + 1
    memory["mean"] = 0.9 * memory.get("mean", 0) + 0.1 * gradient
    memory["square"] = 0.999 * memory.get("square", 0) + 0.001 * gradient**2
    # Both averages start at zero, and these divisors make up for it.
    mean, square = memory["mean"] / (1 - 0.9**steps), memory["square"] / (1 - 0.999**steps)
    return mean / (np.sqrt(square) + 1e-8)


# %% [markdown]
# <slide>Under Adam there are two places to put $\lambda w$. An L2 penalty adds it to the gradient, so it is divided too. **AdamW** adds it after the division, and every weight loses the same fraction $\eta\lambda$.</slide>


# %%
def adam_l2(w, gradient, memory, eta, lam):
    w -= eta * adam_direction(gradient + lam * w, memory)


def adamw(w, gradient, memory, eta, lam):
    w -= eta * (adam_direction(gradient, memory) + lam * w)


# %% [markdown]
# <slide>To see the difference, give one weight the loss $\frac h2(w - 1)^2$. The data want $w = 1$, and the curvature $h$ says how firmly. Ridge's answer is $h/(h + \lambda)$, the shrinkage factor of lesson 03. To imitate random batches we add noise of standard deviation $\sigma_\nabla$ to each gradient.</slide>


# %%
def settle(update, h, lam, noise):
    """The final weight, averaged over 200 runs. Either h or noise may be an array."""
    rng, memory = np.random.default_rng(0), {}
    w = np.zeros((200, np.broadcast(h, noise).size))
    for eta in np.linspace(0.1, 0, 1500):
        update(w, h * (w - 1) + noise * rng.normal(size=w.shape), memory, eta, lam)
    return w.mean(axis=0)


# %% [markdown]
# **Predict.** With $\sigma_\nabla = 1$ both optimizers find ridge's answer. Take the noise away. Which one departs from that answer, and does it shrink more or less?

# %% tags=["figure"]
# Explorer: where Adam with L2 and AdamW leave one weight
curvatures = np.logspace(-2, 2, 13)
WITH_L2 = {"color": BLUE, "marker": "o", "linestyle": "none"}
ADAMW = {"color": RED, "marker": "s", "linestyle": "none", "fillstyle": "none", "markersize": 9}
fig, ax = panels(height=3.2)
ax.set(xlabel="curvature h", ylabel="final weight", xscale="log", xlim=(0.008, 125))
ax.set(ylim=(-0.06, 1.06))


def draw(noise, lam):
    with_l2, decoupled = (settle(update, curvatures, lam, noise) for update in (adam_l2, adamw))
    ax.plot(curvatures, curvatures / (curvatures + lam), **TRUTH, label="ridge, h/(h + λ)")
    ax.plot(curvatures, with_l2, **WITH_L2, label="Adam with L2")
    ax.plot(curvatures, decoupled, **ADAMW, label="AdamW")
    middle = len(curvatures) // 2
    kept = f"Adam with L2 keeps {with_l2[middle]:.0%} and AdamW {decoupled[middle]:.0%}"
    return f"At h = {curvatures[middle]:g}, {kept}."


explore(
    fig,
    draw,
    "With gradient noise of 1, both optimizers follow ridge's S-shaped curve of final weight "
    "over curvature.",
    noise=slider("gradient noise", [0, 0.03, 0.1, 0.3, 1, 3], start=1, live=False),
    lam=slider("λ", [0.3, 0.5, 1, 3], start=0.3, live=False),
)

# %% [markdown]
# **Try this.** Move the noise to both ends. Then set λ = 3. How large can AdamW's weight get?
#
# <details><summary>What you should see</summary>
#
# <slide>Adam's dots stay near the curve, while AdamW's squares slide right as the noise grows. With no noise the squares are level: the division cancels $h$. At λ = 3 they never pass 1/3. A steady gradient gives a direction of size 1, which decay balances at $w = 1/\lambda$, however firmly the data object.</slide>
#
# </details>
#
# <slide lead>**Adam with L2 finds ridge's answer; AdamW's shrinkage depends on the noise.** Adam with L2 rests where $h(w-1) + \lambda w$ averages zero, whatever it is divided by. When noise dominates, the gradient's typical size is $\sigma_\nabla$, and AdamW comes to rest where its mean step is zero:</slide>
#
# $$\frac{h\,(w - 1)}{\sigma_\nabla} + \lambda w = 0, \qquad\text{so}\qquad w = \frac{h}{h + \lambda\sigma_\nabla}.$$

# %% tags=["figure"]
# Figure: the final weight as the gradient gets noisier
noises = np.logspace(-2, 0.5, 11)
fig, ax = panels(height=2.9)
ax.plot(noises, 0.3 / (0.3 + 0.3 * noises), **GUIDE, label=r"$h/(h + \lambda\sigma_\nabla)$")
ax.plot(noises, settle(adam_l2, 0.3, 0.3, noises), **WITH_L2, label="Adam with L2")
ax.plot(noises, settle(adamw, 0.3, 0.3, noises), **ADAMW, label="AdamW")
ax.set(xlabel="gradient noise", ylabel="final weight", xscale="log", ylim=(0, 1.08))
ax.set_title("The same λ = 0.3 at h = 0.3: noisier gradients make AdamW shrink harder")
show(
    fig,
    "Adam with L2 keeps half the weight at every noise level. AdamW keeps nearly all of it with "
    "little noise and a quarter with much, following h over h plus λ times the noise.",
)

# %% [markdown]
# <slide>So AdamW acts as ridge with strength $\lambda\sigma_\nabla$, a different one for each weight. (The formula needs $\lambda w$ well below 1, or the noise would not dominate.) **A value of λ does not carry over** from one optimizer to the other.</slide>

# %% tags=["claim"]
h = np.array([0.1, 1, 10])
for lam, noise in [(0.3, 0), (0.3, 0.3), (0.3, 3), (0.1, 1), (3, 0), (3, 1)]:
    decoupled = settle(adamw, h, lam, noise)
    assert np.allclose(settle(adam_l2, h, lam, noise), h / (h + lam), atol=0.05)
    assert noise or np.ptp(decoupled) < 1e-3
    if lam < 1:
        assert np.allclose(decoupled, h / (h + lam * noise), atol=0.05)
    else:
        assert abs(decoupled.max() - 1 / lam) < 0.01

# %% tags=["claim", "identity"]
from_torch = {  # five steps of SGD, Adam and AdamW in PyTorch 2.13
    sgd: [1.51215737, 0.64166031],
    adam_l2: [1.50331463, -0.5032583],
    adamw: [1.11965126, -0.32592834],
}
for update, expected in from_torch.items():
    w, memory = np.array([2.0, -1.0]), {}
    for _ in range(5):
        update(w, np.array([0.1, 3]) * (w - 1), memory, 0.1, 0.5)
    assert np.allclose(w, expected, atol=1e-7)

# %% [markdown]
# ## Part 2 · Regularizers inside the network
#
# *About 40 minutes.*
#
# ### A network of our own
#
# Decay is the only regularizer of this lesson that `MLPClassifier` offers. <slide>For other regularizers we need to reach inside the network, so we write our own.</slide> In a hurry, skip to *A strength for each layer*.
#
# Each layer has two methods. `forward` computes its output. `backward` applies the chain rule: given the slope of the loss in the layer's output, it returns the slope in the input, and notes the gradient of its own parameters.


# %%
class Dense:
    def __init__(self, inputs, units, rng):
        # A unit adds up its inputs and ReLU discards half: this variance keeps the scale steady.
        self.W = rng.normal(0, np.sqrt(2 / inputs), (inputs, units)).astype(np.float32)
        self.b = np.zeros(units, np.float32)

    def forward(self, x, rng):
        self.x = x
        return x @ self.W + self.b

    def backward(self, slope):
        self.gradients = {"W": self.x.T @ slope, "b": slope.sum(axis=0)}
        return slope @ self.W.T


# %% [markdown]
# Output $k$ is $\sum_j x_j W_{jk} + b_k$. So $W_{jk}$ gets $x_j$ times slope $k$, summed over rows, and $x_j$ gets the slopes weighted by $W_{jk}$. ReLU is a gate, which passes a slope back wherever it passed a value forward.


# %%
class ReLU:
    gradients = {}

    def forward(self, x, rng):
        self.gate = x > 0
        return x * self.gate

    def backward(self, slope):
        return slope * self.gate


# %% [markdown]
# The network chains them, with room for `extra` layers. `rng` is for layers that act differently in training, and is `None` when we predict.


# %%
class Network:
    def __init__(self, inputs, rng, extra=()):
        self.dense = [Dense(inputs, 64, rng), Dense(64, 64, rng), Dense(64, 10, rng)]
        first, second, last = self.dense
        self.layers = [first, *deepcopy(extra), ReLU(), second, *deepcopy(extra), ReLU(), last]

    def forward(self, x, rng=None):
        for layer in self.layers:
            x = layer.forward(x, rng)
        return x

    def predict(self, X):
        return self.forward(X).argmax(axis=1)


# %% [markdown]
# The **softmax** turns scores into probabilities, $q_k = e^{\text{score}_k}/\sum_j e^{\text{score}_j}$, and the loss is $-\log q_y$ for the true label $y$. Its slope in score $k$ is $q_k$, less 1 if $k = y$. Passing that slope through the layers in reverse is **backpropagation**.


# %%
def backpropagate(net, X, y, rng):
    """Return the mean log loss, and leave its gradient in the layers."""
    scores = net.forward(X, rng)
    scores = scores - scores.max(axis=1, keepdims=True)  # so that exp cannot overflow
    log_q = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    is_label = y[:, None] == np.arange(10)
    slope = (np.exp(log_q) - is_label) / len(y)
    for layer in reversed(net.layers):
        slope = layer.backward(slope)
    return -log_q[is_label].sum() / len(y)


# %% [markdown]
# A wrong gradient often still trains, just worse, so we check ours by **finite differences**: nudge the parameters a little each way, and compare the change in loss with what the gradient predicts.


# %%
def nudged_loss(net, index, name, nudge):
    """The loss on 20 signals, in double precision, with one array of one layer moved."""
    net = deepcopy(net)
    layer = net.layers[index]
    setattr(layer, name, getattr(layer, name) + nudge)
    return backpropagate(net, signals[:20], labels[:20], np.random.default_rng(1))


# %%
def gradient_is_right(extra=()):
    rng = np.random.default_rng(0)
    net, gaps = Network(signals.shape[1], rng, extra), []
    backpropagate(net, signals[:20], labels[:20], np.random.default_rng(1))
    for index, layer in enumerate(net.layers):
        for name, gradient in layer.gradients.items():
            nudge = 1e-7 * rng.normal(size=gradient.shape)
            above, below = (nudged_loss(net, index, name, sign * nudge) for sign in (1, -1))
            gaps.append((above - below) / 2 - np.sum(gradient * nudge))
    return np.abs(gaps).max() < 1e-13  # a millionth of the nudge


# %% [markdown]
# One step updates every parameter. The penalty applies to each `W`, while `b` goes free like any intercept.


# %%
def descend(net, update, memories, eta, lam):
    """`lam` is one strength, or one for each dense layer."""
    strengths = dict(zip(net.dense, np.full(3, lam).tolist()))
    for layer in net.layers:
        for name, gradient in layer.gradients.items():
            strength = strengths[layer] if name == "W" else 0
            update(getattr(layer, name), gradient, memories[layer, name], eta, strength)


# %% [markdown]
# <slide more>Training lowers η steadily to zero over 800 steps, so that the weights settle, and keeps ten **checkpoints**, copies of the network along the way.</slide>


# %%
def train(X, y, seed, eta=0.8, lam=0, update=sgd, extra=(), augment=None, steps=steps):
    rng = np.random.default_rng(seed)
    net, memories, checkpoints = Network(X.shape[1], rng, extra), defaultdict(dict), []
    for step, rows in enumerate(rng.integers(len(y), size=(steps, batch_size))):
        backpropagate(net, augment(X[rows], rng) if augment else X[rows], y[rows], rng)
        descend(net, update, memories, eta * (1 - step / steps), lam)
        if 10 * (step + 1) % steps < 10:  # another tenth is done
            checkpoints.append(deepcopy(net))
    return checkpoints


# %% [markdown]
# From the same weights, on the same batch, scikit-learn should take the same step as we do.


# %%
def same_step_as_library(X, y, eta=0.5, lam=0.02):
    ours = Network(X.shape[1], np.random.default_rng(0))
    theirs = MLPClassifier((64, 64), solver="sgd", momentum=0, learning_rate_init=eta)
    theirs.set_params(alpha=len(y) * lam, random_state=0).partial_fit(X, y, classes=range(10))
    for layer, W, b in zip(ours.dense, theirs.coefs_, theirs.intercepts_):
        layer.W, layer.b = W.copy(), b.copy()
    theirs.partial_fit(X, y)
    backpropagate(ours, X, y, None)
    descend(ours, sgd, defaultdict(dict), eta, lam)
    return all(np.allclose(layer.W, W) for layer, W in zip(ours.dense, theirs.coefs_))


# %% tags=["nbval-check-output"]
print("The gradient is right:", gradient_is_right())
print("The same step:", same_step_as_library(signals[:batch_size], labels[:batch_size]))

# %% tags=["claim", "identity"]


class SlightlyWrong(ReLU):
    def backward(self, slope):
        return 1.001 * super().backward(slope)


assert gradient_is_right() and not gradient_is_right([SlightlyWrong()])
assert same_step_as_library(signals[:30], labels[:30], eta=0.1, lam=0.3)
assert len(train(*training, seed, steps=37)) == 10

# %% [markdown]
# ### A strength for each layer
#
# <slide lead>Nothing obliges the layers to share one λ. But ReLU lets them trade: multiply one layer's weights and intercepts by $k > 0$, divide the next layer's weights by $k$, and no prediction changes. Only the penalty does. Writing $\lVert W\rVert^2$ for the sum of squared entries, the two layers pay half of</slide>
#
# $$\lambda_1 k^2\lVert W_1\rVert^2 + \lambda_2\lVert W_2\rVert^2/k^2.$$
#
# <slide lead>At a minimum no trade can help, so the penalty's derivative in $k$ is zero at $k = 1$. That gives $\lambda_1\lVert W_1\rVert^2 = \lambda_2\lVert W_2\rVert^2$: every layer pays the same penalty, or *bill*.</slide> <slide lead>We try three unequal strengths, and train for long enough to come near a minimum.</slide>

# %%
layer_lams, long_steps = np.array([0.03, 0.01, 0.01 / 3]), 6 * steps
long_run = train(*training, seed, eta=0.25, lam=layer_lams, steps=long_steps)
sizes = np.array([[np.sum(layer.W**2) for layer in net.dense] for net in long_run])
bills = layer_lams * sizes

# %% tags=["figure"]
# Figure: the size and the bill of each layer during training
tenths = np.arange(1, 11) / 10
fig, axes = panels(2, height=3, sharex=True)
looks = [{"color": BLUE}, {"color": RED, "linestyle": "-."}, {"color": BLACK, "linestyle": ":"}]
for ax, values, name in zip(axes, [sizes, bills], ["Sizes", "Bills"]):
    for column, look in zip(values.T, looks):
        ax.plot(long_steps * tenths, column, **look)
    ratio = values[-1].max() / values[-1].min()
    ax.set(xlabel="step", ylim=(0, 1.15 * values.max()))
    ax.set(title=f"{name} end a factor of {ratio:.1f} apart")
for layer, (size, strength, look) in enumerate(zip(sizes[-1], layer_lams, looks), start=1):
    note(axes[0], f"layer {layer}, λ = {strength:.2g}", (long_steps, size), (-1, 3), **look)
axes[0].set_ylabel("size, ‖W‖²")
axes[1].set_ylabel("bill, λ‖W‖²")
show(
    fig,
    "The layer with the strongest decay ends smallest and the one with the weakest ends largest, "
    "while the three penalties that they pay draw together.",
)

# %% [markdown]
# <slide>No trade alters the product of the three bills, and three equal bills total three times its cube root. So **at the minimum, predictions depend on the strengths only through $\lambda_1\lambda_2\lambda_3$**. Leave one layer free and the product is zero: that layer can swell while the others shrink. Separate strengths matter when training stops well short of the minimum, or when layers cannot trade.</slide>

# %% tags=["claim"]
assert bills[-1].max() < 1.3 * bills[-1].min() and sizes[-1, 2] > 5 * sizes[-1, 0]
net = train(*training, seed + 1, eta=0.25, lam=layer_lams[::-1], steps=long_steps)[-1]
paid = layer_lams[::-1] * [np.sum(layer.W**2) for layer in net.dense]
assert paid.max() < 1.3 * paid.min() and np.isclose(paid.sum(), bills[-1].sum(), rtol=0.05)
assert abs(error(net, *validation) - error(long_run[-1], *validation)) < 3
rows = split(signals, labels, 500, 1)[0]
net = train(*rows, 1, lam=[0, 0, 0.03], steps=2000)[-1]
first, _, last = (np.sum(layer.W**2) for layer in net.dense)
assert error(net, *rows) < 1 and first > 2 * 128 and last < 20 / 2  # they start at 128 and 20

# %% [markdown]
# ### Dropout
#
# <slide>**Dropout** silences each unit with probability $q_\text{drop}$, the *rate*, afresh for every row at every step. The survivors are divided by $1 - q_\text{drop}$, which keeps each unit's expected output as it was, so prediction can use all the units unchanged. A label memorized through a delicate balance of a few units is lost whenever one is missing.</slide> Dropout is a gate too, and borrows ReLU's `backward`.


# %%
class Dropout(ReLU):
    def __init__(self, rate):
        self.rate = rate

    def forward(self, x, rng):
        if rng is None:
            return x
        self.gate = (rng.random(x.shape, np.float32) >= self.rate) / np.float32(1 - self.rate)
        return x * self.gate


# %% [markdown]
# <slide lead>For a linear model we can say exactly what dropout does. It multiplies each input by a gate with mean 1 and variance $q_\text{drop}/(1-q_\text{drop})$; call that λ. The gates are independent, so a row's prediction has its usual mean, and variance $\lambda\sum_j w_j^2 x_j^2$. An expected square is a squared mean plus a variance. Averaging over rows,</slide>
#
# $$\mathbb E\,[\text{loss with dropout}] = \frac{1}{2n}\lVert y - b - Xw\rVert^2 + \frac\lambda2\sum_j \overline{x_j^2}\;w_j^2.$$
#
# <slide more>On standardized columns $\overline{x_j^2} = 1$, and **dropout is ridge**.</slide> <slide lead>To test the match with ridge on real data, we stack 200 copies of the diabetes table, apply dropout, and fit with no penalty at all.</slide>

# %%
patients, progression = data.diabetes()
table, rates = data.standardize(patients).to_numpy(), np.linspace(0, 0.9, 181)
copies, targets = np.tile(table, (200, 1)), np.tile(progression, 200)
rng = np.random.default_rng(seed)
by_dropout = [fit(Dropout(rate).forward(copies, rng), targets, 0).coef for rate in rates[20::40]]
by_ridge = path(table, progression, rates / (1 - rates)).coef

# %% tags=["figure"]
# Figure: dropout's weights on ridge's path
fig, ax = panels(height=3.2)
curves(ax, rates, by_ridge.T, alpha=1, linewidth=1.2, label="ridge with λ = rate/(1 − rate)")
ax.plot(rates[20::40], by_dropout, **POINTS, label="least squares with dropout")
ax.set(xlabel="dropout rate", ylabel="weight", title="Dropout lands on ridge's path")
show(
    fig,
    "Ten ridge weights shrink as the dropout rate rises. The weights that least squares finds on "
    "copies of the data with dropout lie on the same curves.",
)

# %% tags=["claim", "identity"]
assert gradient_is_right([Dropout(0.5)]) and np.abs(by_dropout - by_ridge[20::40]).max() < 1

# %% [markdown]
# ### Max-norm
#
# <slide>Lesson 03 showed that a penalty can be exchanged for a budget. **Max-norm** gives every unit a budget of its own: after each step, any column of $W$ longer than $B$ is scaled back to length $B$, the nearest allowed point. Since layers can trade, we cap all three.</slide>


# %%
def capped_sgd(cap):
    def update(w, gradient, memory, eta, lam):
        sgd(w, gradient, memory, eta, lam)
        if w.ndim == 2:
            w *= cap / np.maximum(np.linalg.norm(w, axis=0), cap)

    return update


# %%
def dropped_and_capped(rate, cap):
    """Both errors at each checkpoint, and the final lengths of the first layer's units."""
    checkpoints = train(*training, seed, extra=[Dropout(rate)], update=capped_sgd(cap))
    errors = [[error(net, *training), error(net, *validation)] for net in checkpoints]
    return errors, np.linalg.norm(checkpoints[-1].dense[0].W, axis=0)


# %% [markdown]
# **Predict.** Dropout and max-norm can each curb the memorizing. Will both do it by making the weights small?

# %% tags=["figure"]
# Explorer: learning curves and the lengths of the units under dropout and max-norm
steps_frame = {"xlabel": "step", "ylabel": "error (%)", "xlim": (0, steps), "ylim": (-3, 100)}
fig, axes = panels(2, height=3.3)
axes[0].set(**steps_frame)
axes[1].set(xlabel="first-layer unit, from shortest to longest", ylabel="length of its weights")
axes[1].set(xlim=(-1, 64), ylim=(0, 5.4))


def draw(rate, cap):
    errors, lengths = dropped_and_capped(rate, cap)
    axes[1].plot(np.sort(lengths), **POINTS)
    axes[1].axhline(cap, **TRUTH)
    axes[1].text(1, cap + 0.1, "cap")
    return f"{plot_errors(axes[0], steps * tenths, errors)} Mean length: {lengths.mean():.1f}."


explore(
    fig,
    draw,
    "With no dropout and a loose cap the network memorizes, and the weights of its first-layer "
    "units have lengths near 2.",
    rate=slider("dropout rate", [0, 0.1, 0.2, 0.3, 0.5], start=0, live=False),
    cap=slider("cap B", [0.5, 0.75, 1, 1.5, 5], start=5, live=False),
)

# %% [markdown]
# **Try this.** (1) Raise the rate alone. (2) Return it to 0 and lower the cap. (3) Use both.
#
# <details><summary>What you should see</summary>
#
# (1) <slide lead>A dropout rate of 0.1 or 0.2 helps; 0.5 is too much for so small a network.</slide> (2) <slide more lead>A cap of 1 helps, with the units pressed against it.</slide> (3) Held-out error is much as with the cap alone.
#
# </details>

# %% tags=["figure"]
# Figure: the lengths of the units under each method
fig, ax = panels(height=2.3)
cases = {"neither": (0, 5), "dropout at 0.1": (0.1, 5), "cap at 1": (0, 1)}
for row, (name, (rate, cap)) in enumerate(cases.items()):
    errors, lengths = dropped_and_capped(rate, cap)
    ax.plot(lengths, [name] * len(lengths), "|", color=BLUE, markersize=16)
    ax.text(0.05, row, f"{errors[-1][1]:.0f}% held-out error", va="center", color=RED)
ax.set(xlabel="length of each first-layer unit's weights", xlim=(0, None), ylim=(2.6, -0.6))
ax.set_title("The cap halves the weights; dropout helps while hardly shortening them")
show(
    fig,
    "The units are about as long with dropout as without it, and all at most 1 under the cap. "
    "Both methods lower the held-out error.",
)

# %% [markdown]
# <slide>**Inside a network, dropout is not ridge.** Shrink one layer and enlarge the next, and the dropout noise is scaled down and up again with the signal, so smallness earns nothing. Dropout charges for *relying* on a few units. Used together, dropout and the cap gain less than the sum of their gains, so tune regularizers jointly.</slide>

# %% tags=["claim"]
found = []
for run in range(1, 4):
    rows = split(signals, labels, n, run)[0]
    nets = [
        train(*rows, run, extra=[Dropout(rate)] if rate else [], update=capped_sgd(cap))[-1]
        for rate, cap in [(0, 5), (0.1, 5), (0, 1), (0.1, 1), (0.5, 5)]
    ]
    found.append([error(net, *validation) for net in nets])
    lengths = [np.linalg.norm(net.dense[0].W, axis=0) for net in nets]
    assert lengths[1].mean() > 0.9 * lengths[0].mean() > 1.7 and np.median(lengths[2]) > 0.95
free, dropped, capped, both, too_much = np.mean(found, axis=0)
assert max(dropped, capped) < free - 2 and too_much > free and abs(both - capped) < 3
assert free - both < (free - dropped) + (free - capped) - 1

# %% [markdown]
# ### Batch normalization
#
# <slide>**Batch normalization** standardizes each unit over the current batch, $z = (x - \text{mean})/\text{spread}$, then applies a learned scale and shift. A lone signal has no batch, so prediction uses running averages kept during training.</slide>


# %%
class BatchNorm:
    def __init__(self):
        self.scale, self.shift = np.ones(64, np.float32), np.zeros(64, np.float32)
        self.running = np.array([self.shift, self.scale])

    def forward(self, x, rng):
        mean, variance = self.running if rng is None else (x.mean(axis=0), x.var(axis=0))
        if rng is not None:
            self.running = 0.9 * self.running + 0.1 * np.array([mean, variance])
        self.spread = np.sqrt(variance + 1e-5)
        self.z = (x - mean) / self.spread
        return self.scale * self.z + self.shift

    def backward(self, slope):
        total, along_z = slope.sum(axis=0), (slope * self.z).sum(axis=0)
        self.gradients = {"shift": total, "scale": along_z}
        return self.scale / self.spread * (slope - (total + self.z * along_z) / len(slope))


# %% [markdown]
# <details><summary>Derivation: the three terms in <code>backward</code></summary>
#
# Raising row $k$'s value $x_k$ by one small unit raises the mean by $1/m$ of it, and the spread by $z_k/m$ of it. Both enter every row's $z_i$:
#
# $$\frac{\partial z_i}{\partial x_k} = \frac{1}{\text{spread}}\Big(\mathbf 1_{i = k} - \frac1m - \frac{z_i z_k}{m}\Big).$$
#
# Multiply by the scale and by slope $i$, and sum over $i$.
#
# </details>
#
# <slide>Batch normalization was invented to speed up training. It appears in lists of regularizers because a row's $z$ depends on which others share its batch, and that is noise, a little like dropout's.</slide> To measure the noise, we put one signal in many batches.


# %%
def jitter(m):
    """The variance of one signal's z over 100 batches of size m, averaged over units."""
    rng = np.random.default_rng(seed)
    units = Dense(signals.shape[1], 64, rng).forward(signals, rng)
    batches = [units[[0, *rng.choice(len(units), m - 1)]] for _ in range(100)]
    return np.var([BatchNorm().forward(batch, rng)[0] for batch in batches], axis=0).mean()


# %% tags=["nbval-check-output"]
print("The gradient is right:", gradient_is_right([BatchNorm()]))
for m in (10, 50, 250):
    print(f"Batches of {m}: noise of variance {jitter(m):.3f}")

# %% [markdown]
# <slide more>The noise's variance falls like that of a mean, roughly as $1/m$. At our batch size it is about a quarter of the 0.11 that a dropout rate of 0.1 adds to a value of size 1.</slide>
#
# <slide>Batch normalization also changes what decay means. Halve the weights that feed it and the spread halves too, leaving $z$ as it was. Small weights no longer make a simpler function. They only make each step turn the weights further, as a larger η would.</slide>

# %% tags=["claim", "identity"]
assert gradient_is_right([BatchNorm()])
assert 0.15 < jitter(50) / (0.1 / 0.9) < 0.4 and 15 < jitter(10) / jitter(250) < 40
nets = [Network(40, np.random.default_rng(seed), [BatchNorm()]) for _ in range(2)]
nets[1].dense[0].W /= 2
losses = [backpropagate(net, signals[:50], labels[:50], np.random.default_rng(0)) for net in nets]
full, halved = (net.dense[0].gradients["W"] for net in nets)
assert np.isclose(*losses, rtol=1e-3) and 1.9 < np.linalg.norm(halved) / np.linalg.norm(full) < 2.1

# %% [markdown]
# ## Part 3 · Augmentation, and a fair comparison
#
# *About 25 minutes.*
#
# ### Invariances, true and false
#
# So far our assumptions have been about weights. <slide>We also know something about *signals*: a shape moved to the left is the same shape. A change that leaves the label alone is an **invariance**, and **augmentation** teaches it by making such a change at random to every batch. Besides *shifts* we try *flips*, which turn half of the signals upside down.</slide>


# %%
def shifting(most, flip=False):
    def augment(X, rng):
        moved = np.roll(X, rng.integers(-most, most + 1), axis=1)
        return moved * rng.choice(np.float32([-1, 1]), (len(X), 1)) if flip else moved

    return augment


# %%
def augmented(most, flip):
    """Both errors at each checkpoint, and the counts of each (true, predicted) pair of labels."""
    checkpoints = train(*training, seed, augment=shifting(most, flip))
    errors = [[error(net, *training), error(net, *validation)] for net in checkpoints]
    pairs = 10 * validation[1] + checkpoints[-1].predict(validation[0])
    return errors, np.bincount(pairs, minlength=100).reshape(10, 10)


# %% [markdown]
# **Predict.** Shifts and flips both give the network more signals than it can memorize. Will both lower the held-out error?

# %% tags=["figure"]
# Explorer: learning curves and mistakes under shifts and flips


def frame_counts(ax):
    ax.set(xlabel="predicted label", xticks=range(10), yticks=range(10), aspect="equal")
    ax.set(ylabel="true label", xlim=(-0.5, 9.5), ylim=(9.5, -0.5))
    ax.grid(False)


def plot_counts(ax, counts):
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax.pcolormesh(range(10), range(10), shares, cmap="Blues", vmin=0, vmax=0.8)


fig, axes = panels(2, height=3.3, width_ratios=[3, 2])
axes[0].set(**steps_frame)
frame_counts(axes[1])


def draw(most, flip):
    errors, counts = augmented(most, flip)
    plot_counts(axes[1], counts)
    return f"{plot_errors(axes[0], steps * tenths, errors)} Darker squares hold more signals."


explore(
    fig,
    draw,
    "Without augmentation the network memorizes. A grid of true against predicted labels has a "
    "weak diagonal, with mistakes scattered all over it.",
    most=slider("largest shift", [0, 1, 2, 4, 6, 10, 20], start=0, live=False),
    flip=switch("flips", {"off": False, "on": True}),
)

# %% [markdown]
# **Try this.** Find the best shift. Then turn flips on, and see which labels are confused.
#
# <details><summary>What you should see</summary>
#
# Shifts of up to 4 or 6 do best, and at 20 both errors are higher again. <slide lead>The grid counts each pair of true and predicted labels, so right answers lie on its diagonal. Flips darken squares off it, above all for 0 and 6, and for 3 and 8.</slide>
#
# </details>

# %% tags=["figure"]
# Figure: which labels are confused, with no augmentation, with shifts, and with flips too
fig, axes = panels(3, height=3.3)
cases = {"None": (0, False), "Shifts": (4, False), "Shifts and flips": (4, True)}
for ax, (name, setting) in zip(axes, cases.items()):
    errors, counts = augmented(*setting)
    plot_counts(ax, counts)
    frame_counts(ax)
    ax.set_title(f"{name}: {errors[-1][1]:.0f}% wrong")
axes[2].plot([0, 6, 1, 7, 3, 8], [6, 0, 7, 1, 8, 3], **{**ADAMW, "markersize": 14})
show(
    fig,
    "Three grids of true against predicted labels. Shifts darken the diagonal. With flips, marked "
    "squares show 0 confused with 6, 1 with 7, and 3 with 8.",
)

# %% [markdown]
# <slide>Shifts are a true invariance, and bring the largest gain yet. Flips are a false one. Shape 0 upside down *is* shape 6, and the same goes for 1 and 7, and for 3 and 8 (the outlined squares). We taught the network that these pairs are alike, and it believed us. **An invariance is a claim about the task**, which you must defend from the subject.</slide>

# %% tags=["claim"]
errors, counts = zip(*[augmented(*each) for each in [(4, False), (20, False), (4, True)]])
shifted, far, flipped = np.array(errors)[:, -1]
assert shifted[1] < 45 and (far > shifted + 2).all() and flipped[1] > shifted[1] + 15
twins = [0, 6, 1, 7, 3, 8], [6, 0, 7, 1, 8, 3]
assert counts[2][twins].sum() > 0.5 * counts[2][twins[0], twins[0]].sum()
assert counts[2][twins].sum() > 4 * counts[0][twins].sum()

# %% [markdown]
# ### Tune the baseline too
#
# <slide>Which method is best, and is any better than a plain network that has been given a fair chance? Every method gets four settings to try, and those with no strength to tune spend all four on the step size. Plain Adam enters too, so that AdamW is not credited with a change of optimizer.</slide>


# %%
def candidates(etas, *strengths):
    return [{"eta": eta, **strength} for eta in etas for strength in strengths or [{}]]


# %%
methods = {
    "plain SGD": candidates([0.1, 0.5, 1, 1.4]),
    "plain Adam": candidates([0.003, 0.01, 0.02, 0.04], {"update": adamw}),
    "decay": candidates([0.5, 1], {"lam": 0.005}, {"lam": 0.01}),
    "AdamW": candidates([0.01, 0.03], *[{"update": adamw, "lam": lam} for lam in (0.3, 0.8)]),
    "dropout": candidates([0.5, 1], {"extra": [Dropout(0.1)]}, {"extra": [Dropout(0.2)]}),
    "max-norm": candidates([0.5, 1], {"update": capped_sgd(1)}, {"update": capped_sgd(1.5)}),
    "batch norm": candidates([0.5, 1, 2, 3], {"extra": [BatchNorm()]}),
    "shifts": candidates([0.5, 1], {"augment": shifting(1)}, {"augment": shifting(4)}),
}

# %% [markdown]
# <slide>Every run also gets **early stopping**: the validation rows choose the checkpoint along with the setting. Only the winner meets the test rows.</slide>


# %%
def tuned_error(settings, training, validation, test, seed, steps):
    nets = [net for each in settings for net in train(*training, seed, steps=steps, **each)]
    return error(min(nets, key=lambda net: error(net, *validation)), *test)


# %% [markdown]
# <slide more>We repeat everything, tuning included, on three fresh seeds.</slide> A seed fixes the training sample and the starting weights, so we can subtract *seed by seed* and cancel the luck that two methods share. <slide more>We also enter a careless baseline, with η fixed at 0.1.</slide> These 99 networks take ten seconds or so.


# %%
def compare(entries, X, y, n, steps, seeds=range(seed + 1, seed + 4)):
    """For each entry, its test error on each seed."""
    return {
        name: np.array([tuned_error(settings, *split(X, y, n, k), k, steps) for k in seeds])
        for name, settings in entries.items()
    }


# %%
on_signals = compare({"SGD, η = 0.1": candidates([0.1]), **methods}, signals, labels, n, steps)

# %% tags=["figure"]
# Figure: what each method gains over tuned SGD


def plot_gains(ax, errors):
    """Each method's gain over plain SGD, seed by seed and on average."""
    gains = {name: errors["plain SGD"] - each for name, each in errors.items()}
    del gains["plain SGD"]
    ax.axvline(0, **GUIDE)
    for row, (name, gain) in enumerate(gains.items()):
        ax.plot(gain, [name] * len(gain), "|", color=BLACK, markersize=9, label="one seed")
        ax.plot(gain.mean(), name, "o", color=BLUE, label="mean")
        note(ax, f"{gain.mean():+.1f}".replace("-", "−"), (gain.max(), row), (8, 0), color=BLUE)
    ax.set(xlabel="points of test error saved", ylim=(len(gains) - 0.5, -0.5), xlim=(-10, 18))
    return errors["plain SGD"].mean()


fig, ax = panels(height=3.8)
ax.set_title(f"Shifts gain the most over tuned SGD, which errs {plot_gains(ax, on_signals):.0f}%")
show(
    fig,
    "Against tuned SGD, the careless baseline loses several points and plain Adam gains nothing. "
    "Five regularizers each save a few points of test error, and shifts save the most.",
)

# %% [markdown]
# <slide more>**The step size is worth as much as a penalty.** Measured against the careless baseline, each method would have been credited with the gain from tuning η as well as its own.</slide>
#
# <slide>**The regularizers still win.** Decay, AdamW, dropout, max-norm and batch normalization each save a few points on average, though three seeds cannot rank them.</slide> Batch normalization earns its place although its noise is slight; it changes the path of descent as well, and we have not separated the two effects.
#
# <slide more>**Knowledge of the task wins the most.** Shifts tell the network something true that a thousand signals are too few to teach.</slide>
#
# <slide>**The number of steps is part of a fair comparison too.** With 3,000 signals and our usual 800 steps, most of these gains vanish, and it is tempting to say that data have replaced regularization. But the regularized networks have not finished learning. Give every method 2,400 steps: the plain network hardly improves, decay again saves a few points, and shifts ten or so.</slide>

# %% tags=["claim"]
careless, _, adam, *general, shifts = (
    np.mean(on_signals["plain SGD"] - each) for each in on_signals.values()
)
assert careless < -3 and adam < 1.5 and min(general) > 0
assert 2 < np.mean(general) < 6 and max(general) < shifts - 4
assert sum(map(len, methods.values())) * 3 + 3 == 99
rivals = {"decay": methods["decay"][2:3], "shifts": methods["shifts"][3:]}  # one setting each


def mean_errors(etas, size, steps):
    errors = compare({"plain": candidates(etas), **rivals}, signals, labels, size, steps, [7, 8])
    return np.mean(list(errors.values()), axis=1)


plain, decay, shifted = mean_errors([0.5, 1, 1.4], 500, steps)
assert shifted + 5 < decay < plain - 1
short, long = (mean_errors([1, 1.4], 3000, each) for each in (800, 2400))
assert short[0] - short[1] < 2 and short[0] - short[2] < 6 and abs(short[0] - long[0]) < 3
assert 1 < long[0] - long[1] < 6 and 8 < long[0] - long[2] < 15

# %% [markdown]
# ### The same contest on real handwriting
#
# <slide lead>MNIST-1D was designed to tell methods apart. Here is the same procedure on 200 of scikit-learn's handwritten digits, 8 pixels by 8.</slide> The rows of pixels lie end to end, so a shift moves the digit sideways.

# %%
pixels, digits = load_digits(return_X_y=True)
contestants = {name: methods[name] for name in ["plain SGD", "decay", "dropout", "shifts"]}
on_digits = compare(contestants, pixels / 16, digits, n=200, steps=300)

# %% tags=["figure"]
# Figure: some digits, and each method's gain on them, on the same scale as before
fig, axes = panels(2, height=2.6, width_ratios=[1, 2])
tiles = np.pad(pixels[:15].reshape(3, 5, 8, 8), [(0, 0), (0, 0), (1, 1), (1, 1)])
axes[0].imshow(np.block([list(row) for row in tiles]), cmap="gray_r")
axes[0].axis("off")
axes[1].set_title(f"Little gain over tuned SGD, which errs {plot_gains(axes[1], on_digits):.0f}%")
show(
    fig,
    "Fifteen handwritten digits, all centred. Decay, dropout and shifts are each within about a "
    "point of plain SGD.",
)

# %% [markdown]
# <slide more>None of the three methods gains more than about a point.</slide> <slide>The plain network fits every training image and still predicts well, so there was little harm to prevent. Even shifts lose their lead, and longer training does not bring it back. A moved 3 is still a 3, but these digits were centred, so the network will seldom meet one. **Whether a regularizer pays is a fact about your data**, and only a tuned baseline reveals it.</slide>

# %% tags=["claim"]
for errors in [on_digits, compare(contestants, pixels / 16, digits, 400, 300, seeds=[7, 8])]:
    plain, *others = (each.mean() for each in errors.values())
    assert plain < 11 and plain - min(others) < 1.5
longer = {"plain": candidates([0.5]), "shifts": candidates([0.5], {"augment": shifting(1)})}
plain, shifted = (each.mean() for each in compare(longer, pixels / 16, digits, 200, 1200).values())
assert plain - shifted < 4
rows = split(pixels / 16, digits, 200, 5)[0]
assert error(train(*rows, 5, eta=0.5, steps=300)[-1], *rows) < 1

# %% [markdown]
# ### The same in PyTorch
#
# | Method | PyTorch | Watch for |
# |:--|:--|:--|
# | SGD with decay | `optim.SGD(params, lr=eta, weight_decay=lam)` | It decays intercepts (`bias`) too |
# | Adam with L2 | `optim.Adam(params, lr=eta, weight_decay=lam)` | Here `weight_decay` means the L2 penalty |
# | AdamW | `optim.AdamW(params, lr=eta, weight_decay=lam)` | `weight_decay` defaults to 0.01, not 0 |
# | Per-layer λ | `params = [{"params": [layer.weight], "weight_decay": lam}, ...]` | List the intercepts too, with 0, or they are not trained |
# | Dropout | `nn.Dropout(rate)` | Call `model.eval()` to predict |
# | Max-norm | `layer.weight.data.renorm_(2, 0, cap)` after each step | Units are the *rows* of `weight` |
# | Batch normalization | `nn.BatchNorm1d(64)` | It also needs `model.eval()` |
# | Augmentation | `x = x.roll(shift, dims=1)` | Change training rows only |
#
# <slide>**What carries over to large models.** The algebra does: decay under Adam, the indifference of normalized layers to scale, dropout's switch between training and prediction. Our gains do not. A model that sees each example about once has little chance to memorize it, so large language models are often trained with AdamW and no dropout.</slide> They normalize each example by itself; you will write that layer in the exercises.
#
# ## Summary
#
# - A network can fit shuffled labels, so its training error is no evidence that it has learned.
# - Weight decay is the L2 penalty under plain SGD. Under AdamW its strength depends on the gradient's noise. One free ReLU layer can undo the penalty on the rest.
# - Dropout is ridge for a standardized linear model. Max-norm is a budget per unit. Batch normalization adds a little noise, and makes the scale of the weights irrelevant.
# - Decay, max-norm and dropout *assume* that real patterns need neither large weights nor particular units, which is *defensible* when patterns recur across rows and accidents do not. Augmentation assumes an invariance. *Check* each over several seeds, against a plain network with a tuned step size and early stopping.
#
# ## Quick checks
#
# **1.** You multiply the loss by 100 and keep η and λ. Training is practically unchanged under (a) AdamW, (b) Adam with L2, (c) SGD with decay.
#
# <details><summary>Answer</summary>
#
# **(a)**: the division cancels the 100, in the gradient and its noise alike, and decay is applied outside it. In (b) the penalty is now 100 times weaker beside the loss. In (c) the gradient's steps are also 100 times longer.
#
# </details>
#
# **2.** A trained network gives a different answer each time you pass it the same batch. The likely cause is (a) max-norm, (b) batch normalization, (c) dropout left in training mode.
#
# <details><summary>Answer</summary>
#
# **(c)** draws new gates at every call. (a) acts only on updates. (b), left in training mode, makes an answer depend on the rest of the batch, but the same batch gives the same answers.
#
# </details>
#
# **3.** A new regularizer, tuned over twenty settings, beats a network with default settings by five points. You first ask for (a) more seeds, (b) twenty settings for the baseline, (c) a larger test set.
#
# <details><summary>Answer</summary>
#
# **(b)**: here the step size alone was worth about that much. (a) and (c) would measure the same unfair gap more precisely.
#
# </details>
#
# **To reflect on.** Name one change to your own data that cannot alter the label, and one that only nearly cannot. For which cases does the second fail, and would your held-out set contain any?
#
# ## Further reading
#
# - Zhang, Bengio, Hardt, Recht and Vinyals, [Understanding deep learning requires rethinking generalization](https://arxiv.org/abs/1611.03530) (2017), fit random labels with large image networks.
# - Loshchilov and Hutter, [Decoupled Weight Decay Regularization](https://arxiv.org/abs/1711.05101), propose AdamW.
# - Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov, [Dropout](https://jmlr.org/papers/v15/srivastava14a.html) (2014), present it as a cheap average over many thinned networks.
# - Greydanus and Kobak, [Scaling Down Deep Learning with MNIST-1D](https://github.com/greydanus/mnist1d) (2024), made our signals.
