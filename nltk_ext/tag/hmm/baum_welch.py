"""The Baum-Welch algorithm: EM for a bigram HMM, on the matrices A and B of `tables.Matrices`.

The E-step finds how often each transition and emission is expected to occur in the text:

    γ(t, j) = α(t, j) × β(t, j) / P(words)
    ξ(t, i, j) = α(t − 1, i) × A(i, j) × B(word t, j) × β(t, j) / P(words)

The M-step divides these counts by their totals, as training from tagged text does. Each column of
αs is scaled to add up to 1, and the βs by the same scales. That keeps a long sentence from
underflowing, and does the division by P(words), which is the product of the scales.
"""

from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.hmm.tables import BOUNDARY, Matrices

_NEGLIGIBLE = 1e-290  # a smaller scaled α counts as 0, or else its β could overflow


class Counts(NamedTuple):
    """How often each transition and emission occurred, in the shapes of A and B."""

    transitions: Floats
    emissions: Floats


def forward(A: Floats, B: Floats, words: Ints) -> tuple[Floats, Floats]:
    """The scaled αs, and each scale, which is P(word | the words before).

    :param words: rows of B. The first and the last are the boundary.
    """
    alphas, scales = np.zeros((len(words), len(A))), np.zeros(len(words))
    alphas[0, BOUNDARY] = scales[0] = 1
    _forward(A, B, words, alphas, scales)
    return alphas, scales


def add_expected_counts(
    A: Floats, B: Floats, words: Ints, alphas: Floats, scales: Floats, counts: Counts
) -> None:
    """The E-step: add each ξ and γ to `counts`, given the results of `forward`."""
    xis, scratch = np.zeros(A.shape), np.ones((2, len(A)))
    _backward(A.T.copy(), B, words, alphas, scales, xis, counts.emissions, *scratch)
    counts.transitions[:] += xis * A


@kernel
def _forward(A: Floats, B: Floats, words: Ints, alphas: Floats, scales: Floats) -> None:
    """If the words are impossible, this stops at the first scale that is 0."""
    for t in range(1, len(words)):
        for i in range(len(A)):
            _add_multiple(alphas[t], alphas[t - 1, i], A[i])
        word, total = words[t], 0.0
        for j in range(len(A)):
            alphas[t, j] *= B[word, j]
            total += alphas[t, j]
        if total == 0:
            return
        scales[t] = total
        for j in range(len(A)):
            alphas[t, j] = alphas[t, j] / total if alphas[t, j] > _NEGLIGIBLE * total else 0.0


@kernel
def _backward(
    into: Floats,
    B: Floats,
    words: Ints,
    alphas: Floats,
    scales: Floats,
    xis: Floats,
    gammas: Floats,
    beta: Floats,
    onward: Floats,
) -> None:
    """Add each γ to its word's row of `gammas`, and each ξ but for its factor A(i, j) to `xis`.

    :param into: A transposed, so that every inner loop runs along a row and can be vectorised.
    :param beta: ones, which is β of the last word. `onward` is scratch space.
    """
    for t in range(len(words) - 1, 0, -1):
        word, scale = words[t], scales[t]
        for j in range(len(into)):
            gammas[word, j] += alphas[t, j] * beta[j]
            onward[j] = B[word, j] * beta[j] / scale if alphas[t, j] > 0 else 0.0
            beta[j] = 0.0
        for i in range(len(into)):
            _add_multiple(xis[i], alphas[t - 1, i], onward)
            _add_multiple(beta, onward[i], into[i])


@inlined
def _add_multiple(total: Floats, factor: float, row: Floats) -> None:
    if factor > 0:  # with a lexicon, most tags are ruled out
        for i in range(len(total)):
            total[i] += factor * row[i]


def reestimated(
    model: Matrices, counts: Counts, update_start: bool, update_emissions: bool
) -> Matrices:
    """The M-step. A tag that is never expected keeps the probabilities that it had."""
    A, B, tags = model.transitions.copy(), model.emissions.copy(), slice(BOUNDARY)
    following = slice(None) if model.has_end else tags
    _normalize(counts.transitions[tags, following], A[tags, following])
    if update_start:
        _normalize(counts.transitions[BOUNDARY, tags], A[BOUNDARY, tags])
    if update_emissions:
        _normalize(counts.emissions.T, B.T)
    return model._replace(transitions=A, emissions=B)


def _normalize(counts: Floats, probs: Floats) -> None:
    totals = counts.sum(axis=-1, keepdims=True)
    np.divide(counts, totals, out=probs, where=totals > 0)
