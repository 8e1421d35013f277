"""Fitting the λs of an interpolated model to held-out data, by expectation maximisation (EM).

Each round has two steps. The E step shares every held-out event among the components, in
proportion to λ × P. The M step sets each λ to its component's share of the events.
"""

import math
from collections.abc import Sequence

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints

_MAX_ROUNDS = 5000
_SMALLEST_WEIGHT = 1e-12  # so that no component's samples get probability 0
_WEIGHT_TOLERANCE = 1e-10
_LIKELIHOOD_TOLERANCE = 1e-7  # nats for each event
_MARGIN = 1e-4  # keeps each nested λ away from 0 and 1
_BUCKET_PRIOR = 2.0  # imaginary events that pull a bucket's λ towards its order's average


def em_weights(probs: Floats, counts: Floats, has_estimate: Bools) -> Floats:
    """The λs that make held-out events likeliest, by expectation maximisation.

    Event t occurred `counts[t]` times, and component i gives it `probs[t, i]`. Where
    `has_estimate[t, i]` is False, the other components share the weight of component i.
    """
    weights: Floats = np.full(probs.shape[1], 1 / probs.shape[1])
    is_whole = has_estimate.all(axis=1)  # as most are; sorting them with the others would be slow
    patterns, pattern_of = np.unique(has_estimate[~is_whole], axis=0, return_inverse=True)
    pattern_counts = np.bincount(pattern_of.ravel(), counts[~is_whole])
    patterns = np.vstack([patterns, np.ones(len(weights))])
    pattern_counts = np.append(pattern_counts, counts[is_whole].sum())
    probs = probs / probs.max(axis=1, keepdims=True)  # changes no λ, and nothing can underflow
    for _ in range(_MAX_ROUNDS):
        # E: how many events each component explains, and how many it had a chance to explain.
        expected = weights * ((counts / (probs @ weights)) @ probs)
        chances = (pattern_counts / (patterns @ weights)) @ patterns
        previous, weights = weights, expected / np.where(chances > 0, chances, 1)  # M
        weights = np.maximum(weights / weights.sum(), _SMALLEST_WEIGHT)
        if np.abs(weights - previous).max() < _WEIGHT_TOLERANCE:
            break
    return weights / float(weights.sum())


def nested_em_weights(
    lowest: Floats,
    probs: Sequence[Floats],
    buckets: Sequence[Ints],
    counts: Floats,
    bucket_count: int,
) -> Floats:
    """The λ[i, b] that make events likeliest under P_i = λ[i, b] probs[i] + (1 − λ[i, b]) P_{i−1}.

    P_0 is `lowest`, and each i is one n-gram order higher. Event t occurred `counts[t]` times. At
    order i it uses the λ of bucket `buckets[i][t]`, or skips the order if that is −1.
    """
    shares = np.full((len(probs), bucket_count), 0.5)
    likelihood = -math.inf
    for _ in range(_MAX_ROUNDS if len(counts) else 0):
        mixed, lambdas = [lowest], []
        for own, bucket, share in zip(probs, buckets, shares, strict=True):
            lambdas.append(np.append(share, 0)[bucket])
            mixed.append(mixed[-1] + lambdas[-1] * (own - mixed[-1]))
        previous, likelihood = likelihood, float(counts @ np.log(mixed[-1]) / counts.sum())
        if likelihood - previous < _LIKELIHOOD_TOLERANCE:
            break
        posterior_scale = counts / mixed[-1]
        for i in reversed(range(len(probs))):
            # E: the events that come down to this order, and those that it explains itself.
            reached, explained = (
                np.bincount(buckets[i] + 1, posterior_scale * part, bucket_count + 1)[1:]
                for part in (mixed[i + 1], lambdas[i] * probs[i])
            )
            posterior_scale *= 1 - lambdas[i]
            if reached.any():  # M
                prior = _BUCKET_PRIOR * explained.sum() / reached.sum()
                share = (explained + prior) / (reached + _BUCKET_PRIOR)
                shares[i] = share.clip(_MARGIN, 1 - _MARGIN)
    return shares
