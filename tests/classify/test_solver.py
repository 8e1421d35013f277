import threading

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from nltk_ext.classify.features.encoder import DocumentBatch
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.linear.solver import fit_each, fit_logistic, fit_svm
from tests.helpers.interpreter import python


def problem(seed, labels=2, documents=300, features=40):
    random = np.random.default_rng(seed)
    dense = random.poisson(0.2, (documents, features)) * random.random(features)
    scores = dense @ random.normal(size=(features, labels)) + random.normal(
        size=(documents, labels)
    )
    return dense, scores.argmax(axis=1), random.integers(0, 3, documents).astype(float)


@pytest.mark.parametrize("C", [0.05, 1, 10])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_the_svm_is_scikit_learns(C, is_scaled):
    dense, gold, repeats = problem(1)
    scales = np.linspace(-2, 2, 40) if is_scaled else np.ones(40)
    peer = LinearSVC(C=C, tol=1e-10, max_iter=10**5).fit(dense * scales, gold, repeats)
    w = fit_svm(SparseRows.of_dense(dense), gold == 1, C * repeats, scales, tolerance=1e-6)
    assert w == pytest.approx([*peer.coef_[0] * scales, *peer.intercept_], abs=1e-4)


@pytest.mark.parametrize("variance", [0.1, 10, np.inf])
def test_logistic_regression_is_scikit_learns(variance):
    dense, gold, repeats = problem(2, labels=4, documents=900, features=10)
    gold[::3] = np.arange(300) % 4  # so that no weight is infinite
    with_bias = np.column_stack([dense, np.ones(len(dense))])
    peer = LogisticRegression(C=variance, fit_intercept=False, tol=1e-10, max_iter=10**4)
    options = {"variance": variance, "repeats": repeats, "max_iterations": 1000, "tolerance": 1e-9}
    W = fit_logistic(SparseRows.of_dense(dense), gold, 4, **options)
    assert pytest.approx(peer.fit(with_bias, gold, repeats).coef_.T, abs=1e-3) == W


def test_only_free_weights_move_and_they_match_the_observed_counts():
    dense, gold, _ = problem(3, labels=3, features=6)
    free = np.random.default_rng(0).random((7, 3)) < 0.5
    free[-1] = False
    W = fit_logistic(SparseRows.of_dense(dense), gold, 3, free=free, tolerance=1e-9)
    P = np.exp(dense @ W[:-1])
    expected, observed = dense.T @ (P.T / P.sum(axis=1)).T, dense.T @ np.eye(3)[gold]
    assert not W[~free].any()
    assert expected[free[:-1]] == pytest.approx(observed[free[:-1]], abs=1e-4)


def test_progress_is_reported_and_can_end_the_search():
    dense, gold, _ = problem(4)
    seen = []
    fit_logistic(
        SparseRows.of_dense(dense), gold, 2, should_stop=lambda p: seen.append(p) or len(seen) == 3
    )
    assert [p.iteration for p in seen] == [1, 2, 3]
    assert pytest.approx(np.log(0.5)) == seen[0].log_likelihood
    assert seen[0].log_likelihood < seen[1].log_likelihood < seen[2].log_likelihood


def test_batches_are_summed_without_unknown_features():
    batch = DocumentBatch(
        np.array([2, -1, 2, 0, 1]), np.array([1, 5, 2, 0, -4.0]), np.r_[0, 4, 4, 5]
    )
    X = SparseRows.of_batches([batch, batch._replace(counts=None)], 3)
    rows = [[0, 0, 3], [0, 0, 0], [0, -4, 0], [1, 0, 2], [0, 0, 0], [0, 1, 0]]
    assert X.times(np.eye(3)).tolist() == X.transposed_times(np.eye(6)).T.tolist() == rows
    with pytest.raises(IndexError):
        SparseRows.of_batches([batch], 2)


def test_a_failure_stops_the_solvers_on_other_threads(monkeypatch):
    monkeypatch.setenv("NLTK_EXT_THREADS", "2")
    started, was_stopped = threading.Event(), []

    def fit(number, stop):
        if not number:
            started.wait(30)
            raise KeyboardInterrupt
        started.set()
        was_stopped.append(stop.wait(30))

    with pytest.raises(KeyboardInterrupt):
        list(fit_each(fit, range(2), size=10**9))
    assert was_stopped == [True]


def test_plain_python_gives_the_very_same_weights():
    code = (
        "import numpy as np; from nltk_ext.classify.linear import solver as s\n"
        "r = np.random.default_rng(0)\n"
        "X = s.SparseRows.of_dense(r.random((20, 5)))\n"
        "X = X._replace(values=X.values.astype(np.float32))\n"
        "print(s.fit_svm(X, r.random(20) < 0.5, np.ones(20)).tolist())"
    )
    assert python(code, NUMBA_DISABLE_JIT="1") == python(code, NUMBA_DISABLE_JIT="0")
