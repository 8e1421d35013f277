"""Calibration: scaling the log-odds so that a posterior of 0.9 is right about 9 times in 10."""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidValueError

RULED_OUT = -1e300  # NLTK's log of 0

_EXPONENTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_SCALES = (1e-9, 1e6)  # the range to search


class Calibration(NamedTuple):
    """Log-odds are multiplied by scale / n^exponent, for a document with n known features.

    Naive Bayes counts dependent words as separate evidence, the more so the longer the document.
    """

    scale: float
    exponent: float

    def factor(self, n: Any) -> Any:
        """The multiplier, for one n or an array. With no evidence, the prior stays as it is."""
        return (n == 0) + (n > 0) * self.scale / (n + (n == 0)) ** self.exponent

    def blended(self, other: Calibration, share: float) -> Calibration:
        """The calibration whose factor is a geometric mean of both, with `share` for `other`."""
        scale = self.scale ** (1 - share) * other.scale**share
        return Calibration(scale, self.exponent + share * (other.exponent - self.exponent))


def fit_calibration(scores: Floats, sizes: Ints, gold: Ints) -> Calibration:
    """The calibration under which the `gold` labels are likeliest.

    :param scores: a row for each held-out document, and a column for each label.
    :param sizes: how many known features each document has.
    """
    gaps = scores - scores.max(axis=1, keepdims=True)
    documents = np.arange(len(gold))
    right = gaps[documents, gold]
    gaps[documents, gold] = RULED_OUT
    rival = gaps.max(axis=1)
    gaps[documents, gold] = right
    usable = (sizes > 0) & (np.minimum(right, rival) > RULED_OUT / 2)
    if not usable.any():
        raise InvalidValueError(
            "held_out has no document on which the model weighs the right label against another"
        )
    # As in Platt scaling, a little of each gold label's probability goes to its best rival.
    # Otherwise the best scale for data with no errors would be infinite.
    smoothing = 1 / (usable.sum() + 2)
    target = ((1 - smoothing) * right + smoothing * rival)[usable]
    gaps, sizes = gaps[usable], sizes[usable]
    fits = []
    for exponent in _EXPONENTS:
        shrink = sizes**-exponent
        loss, scale = _best_scale(gaps * shrink[:, np.newaxis], target * shrink)
        fits.append((round(loss, 6), exponent, scale))
    _, exponent, scale = min(fits)
    return Calibration(scale, exponent)


def _best_scale(gaps: Floats, target: Floats) -> tuple[float, float]:
    """The lowest cross-entropy and its scale, by Newton's method inside a shrinking bracket."""
    low, high = _SCALES
    scale = float(np.clip(1 / (np.abs(target).mean() + 1e-6), low, high))
    for _ in range(100):
        odds = np.exp2(scale * gaps)
        total = odds.sum(axis=1)
        weighted = odds * gaps
        mean = weighted.sum(axis=1) / total
        slope = (mean - target).sum()
        curvature = np.log(2) * ((weighted * gaps).sum(axis=1) / total - mean**2).sum()
        low, high = (low, scale) if slope > 0 else (scale, high)
        step = scale - slope / max(curvature, 1e-100)
        if abs(step - scale) < 1e-6 * scale or high < low * (1 + 1e-6):
            break
        scale = float(step if low < step < high else np.sqrt(low * high))
    return float((np.log2(total) - scale * target).sum()), scale
