"""Finding the weights of a linear model: for an SVM, for NBSVM and for logistic regression.

Each minimises a penalty on large weights, plus a loss on each training document. The documents are
the rows of a `SparseRows` matrix X. The result has a row for each feature and then one for the
bias, which is penalised like any other weight.

>>> X = SparseRows.of_dense(np.array([[1, 0], [1, 1], [0, 1], [0, 2]]))

An **SVM** tells the positive documents from the others. Each document has a cost, which is C times
its weight:

>>> positive, costs = np.array([True, True, False, False]), np.ones(4)
>>> fit_svm(X, positive, costs, tolerance=1e-6).round(2).tolist()
[1.05, -0.4, -0.11]

**NBSVM** first multiplies each feature by its log-count ratio. Give those as `scales`. The weights
that come back are for the features as they are in X:

>>> fit_svm(X, positive, costs, scales=np.array([1.0, 0.0]), tolerance=1e-6).round(2).tolist()
[1.24, 0.0, -0.55]

**Multinomial logistic regression**, or maximum entropy, takes each document's label as a number,
and gives a column of weights for each label. They are natural logarithms. `variance` is that of
a Gaussian prior, and is scikit-learn's C:

>>> fit_logistic(X, np.array([0, 0, 1, 1]), label_count=2, variance=1.0).round(2).tolist()
[[0.59, -0.59], [-0.37, 0.37], [0.05, -0.05]]

No kernel makes more than one pass over X in a call, so Ctrl-C stops a solver at once.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nltk_ext.classify.linear.matrix import SparseRows, dot, row
from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.core.parallel import parallel_map

# An SVM stops after so many passes' worth of documents, so that its time grows as its input does.
# A small problem may go on for longer.
_MOST_PASSES, _ALWAYS_ALLOWED = 100, 1_000_000
_CHECK_EVERY = 5  # passes' worth of documents
_FAR_OUTSIDE = 0.2  # the margin; a document that is so far beyond it is always set aside
_MEMORY = 10  # the steps that L-BFGS remembers
_WORTH_THREADS = 100_000  # values in X


def fit_svm(
    X: SparseRows,
    positive: Bools,
    costs: Floats,
    scales: Floats | None = None,
    tolerance: float = 0.01,
    stop: threading.Event | None = None,
) -> Floats:
    """The w that minimises ½ |w|² + Σ cost × max(0, 1 − y w·x)², where y is 1 or −1.

    The method is dual coordinate descent (Hsieh et al. 2008). It writes w as Σ α y x, with an
    α ≥ 0 for each document, and improves one α at a time.

    :param costs: one for each document. A document whose cost is 0 is left out.
    :param scales: one for each feature, by which its values are multiplied.
    :param tolerance: how far a document's margin may be from what its α implies.
    :param stop: another thread may set this, to end the search early.
    """
    squared_scales = np.ones(X.width) if scales is None else np.square(scales, dtype=np.float64)
    if not len(positive) == len(costs) == X.height or len(squared_scales) != X.width:
        raise IndexError("each document needs a side and a cost, and each feature a scale")
    documents = active = np.flatnonzero(costs > 0)
    y, softness = np.where(positive, 1.0, -1.0), 0.5 / np.maximum(costs, 1e-300)
    alphas, curvatures, w = np.zeros(X.height), np.zeros(X.height), np.zeros(X.width + 1)
    random = np.random.default_rng(0)
    visits = last_full_pass = 0
    error, most_visits = math.inf, max(_MOST_PASSES * len(documents), _ALWAYS_ALLOWED)
    while visits < most_visits and not (stop and stop.is_set()):
        is_full_pass, active = len(active) == len(documents), random.permutation(active)
        visits += len(active) + 100  # a pass takes some time however short it is
        kept, error = _sweep(X, y, softness, squared_scales, active, error, alphas, curvatures, w)
        active = active[:kept]
        if is_full_pass:
            if error <= tolerance:
                break
            last_full_pass = visits
        elif error <= tolerance or visits > last_full_pass + _CHECK_EVERY * len(documents):
            active = documents  # those that were set aside may have come back inside the margin
    return w


@kernel
def _sweep(
    X: SparseRows,
    y: Floats,
    softness: Floats,
    squared_scales: Floats,
    active: Ints,
    last_error: float,
    alphas: Floats,
    curvatures: Floats,
    w: Floats,
) -> tuple[int, float]:
    """Give each `active` document its best α, and keep w = Σ α y x.

    Most documents lie well outside the margin, and have α = 0. Those are set aside.

    :return: how many stay active, at the start of `active`, and the largest gradient of the dual.
    """
    kept, error = 0, 0.0
    for place in range(len(active)):
        i = active[place]
        columns, values = row(X, i)
        gradient = y[i] * (dot(columns, values, w) + w[-1]) - 1 + softness[i] * alphas[i]
        if alphas[i] > 0 or gradient < min(last_error, _FAR_OUTSIDE):
            active[kept] = i
            kept += 1
        if alphas[i] == 0 and gradient >= 0:
            continue
        error = max(error, abs(gradient))
        if not curvatures[i]:  # |x|² + the softness, which is found when it is first needed
            curvature = 1 + softness[i]
            for k in range(len(columns)):
                curvature += squared_scales[columns[k]] * values[k] * values[k]
            curvatures[i] = curvature
        change = max(-gradient / curvatures[i], -alphas[i])
        alphas[i] += change
        step = change * y[i]
        for k in range(len(columns)):
            w[columns[k]] += step * values[k] * squared_scales[columns[k]]
        w[-1] += step
    return kept, error


def fit_each[Problem, Result](
    fit: Callable[[Problem, threading.Event], Result], problems: Iterable[Problem], size: int
) -> Iterator[Result]:
    """`fit(problem, stop)` for each problem, such as each label against the rest, on threads.

    :param size: the number of values in the matrix. A small one is not worth threads.
    """
    stop = threading.Event()
    if size < _WORTH_THREADS:
        return (fit(problem, stop) for problem in problems)
    return parallel_map(lambda problem: fit(problem, stop), problems, stop=stop)


class Progress(NamedTuple):
    """How well logistic regression fits its training documents, before an iteration."""

    iteration: int  # from 1
    log_likelihood: float  # the mean of ln P(gold label | document)
    accuracy: float


def fit_logistic(
    X: SparseRows,
    gold: Ints,
    label_count: int,
    *,
    variance: float = math.inf,
    repeats: Floats | None = None,
    free: Bools | None = None,
    curvatures: Floats | None = None,
    max_iterations: int = 100,
    tolerance: float = 1e-6,
    should_stop: Callable[[Progress], bool] | None = None,
) -> Floats:
    """The W that minimises |W|² / (2 × variance) − Σ ln P(gold | x).

    P(c | x) is in proportion to exp(W[:, c]·x).

    :param variance: if it is infinite there is no prior, and on data that can be told apart
        without error the weights grow until the search stops.
    :param repeats: how many times each document counts.
    :param free: which weights may differ from 0, in the shape of the result. To have no bias,
        make its last row False.
    :param curvatures: for each row of the result, roughly the loss's second derivative. With them
        the weights of rare features are found in far fewer iterations.
    :param tolerance: stop when no weight's gradient is above this, for each document.
    :param should_stop: is called before each iteration, to show the progress or to end the search.
    """
    gold_cells = gold * X.height + np.arange(X.height)
    shares = np.ones(X.height) if repeats is None else repeats
    total = float(shares.sum())
    W = np.zeros((X.width + 1, label_count))
    flat, places = W.reshape(-1), slice(None) if free is None else np.flatnonzero(free)
    fit = 0.0, 0.0

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        nonlocal fit
        flat[places] = weights
        # With a row for each label, NumPy's loops run along the documents, which is much quicker.
        scores = np.add(X.times(W[:-1]).T, W[-1, :, np.newaxis], order="C")
        scores -= scores.max(axis=0)
        of_gold = scores.take(gold_cells)
        P = np.exp(scores, out=scores)
        Z = P.sum(axis=0)
        log_likelihood = float(shares @ (of_gold - np.log(Z)))
        # A tie for the best score is right only in part.
        right = (of_gold == 0) / np.count_nonzero(P == 1, axis=0)
        fit = log_likelihood / total, float(shares @ right) / total
        # A weight's gradient is its feature's expected count, less its observed count.
        P *= shares / Z
        P.reshape(-1)[gold_cells] -= shares
        gradient = np.vstack([X.transposed_times(P.T), P.sum(axis=1)]).reshape(-1)[places]
        penalty = float(weights @ weights) / (2 * variance)
        return penalty - log_likelihood, gradient + weights / variance

    best = flat[places].copy()
    rates = 1.0 if curvatures is None else 1 / curvatures.repeat(label_count)[places]
    for iteration, (weights, gradient) in enumerate(_lbfgs(loss_and_gradient, best, rates), 1):
        best = weights
        if iteration > max_iterations or (should_stop and should_stop(Progress(iteration, *fit))):
            break
        if np.abs(gradient).max(initial=0) <= tolerance * total:
            break
    flat[places] = best
    return W


def _lbfgs(
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]], x: Floats, rates: Floats | float
) -> Iterator[tuple[Floats, Floats]]:
    """`x` and ever better points, each with its gradient, until no step lowers the convex loss.

    This is L-BFGS (Nocedal 1980): Newton's method, with the curvature estimated from how the
    gradient changed in the last few steps. The estimate starts in proportion to 1 / `rates`.
    """
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    loss, gradient = loss_and_gradient(x)
    while True:
        yield x, gradient
        direction, amounts = -gradient, []
        for step, change, product in reversed(history):
            amounts.append(step @ direction / product)
            direction -= amounts[-1] * change
        if history:
            _, change, product = history[-1]
            direction *= rates * (product / (change @ (rates * change)))
        else:
            direction *= rates / max(float(np.abs(rates * gradient).max(initial=0)), 1e-300)
        for step, change, product in history:
            direction += (amounts.pop() - change @ direction / product) * step
        for _ in range(50):  # halve the step until the loss falls by enough
            new_loss, new_gradient = loss_and_gradient(x + direction)
            if new_loss < loss + 1e-4 * (gradient @ direction):
                break
            direction /= 2
        else:
            return
        change = new_gradient - gradient
        if (product := float(direction @ change)) > 1e-100:
            history.append((direction, change, product))
        x, loss, gradient = x + direction, new_loss, new_gradient
