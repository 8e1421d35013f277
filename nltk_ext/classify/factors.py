"""The factors of a Naive Bayes model's product, each with the fraction that it came from.

Classifying uses only the logarithms of these factors. They are worked out again here, from the
counts, for `explain` and `word_probability`.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from nltk.probability import ELEProbDist, LaplaceProbDist, LidstoneProbDist, MLEProbDist

from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.scoring import ALL_ABSENT, LOG_OF_ZERO, PRIOR, log2
from nltk_ext.core.arrays import Floats, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.probability.formulas import lidstone

_MOST_ABSENT = 20  # absent words that get a row each
_NO_ALPHA = 1e-99  # a model keeps α = 0 as a number below this
_LEAST_LOG = LOG_OF_ZERO + 1e-6


class Factor(NamedTuple):
    """One factor for each label, as its log₂; and for a label's id its fraction, if it has one."""

    logs: Floats
    fraction: Callable[[int], str | None] = lambda label: None


type Line = tuple[str, float | None, Factor]  # a name, and the power that the factor is raised to


def smoothed(counts: Floats, totals: Floats, alpha: float, bins: float) -> Factor:
    """(count + α) / (total + α × bins), for each label."""
    P = lidstone(counts, totals, bins, alpha)
    if alpha < _NO_ALPHA:
        P = np.where(totals > 0, P * (counts > 0), P)
    return Factor(
        log2(P, -np.inf), lambda label: written(counts[label], totals[label], alpha, bins)
    )


def written(count: float, total: float, alpha: float, bins: float) -> str | None:
    """The fraction as it is written on a blackboard.

    >>> written(1, 14, 1, 20), written(1, 14, 0.5, 20), written(3, 5, 0, 2)
    ('(1+1)/(14+20)', '(1+0.5)/(14+0.5×20)', '3/5')
    """
    if alpha < _NO_ALPHA:
        return f"{count:.10g}/{total:.10g}" if total else None
    added = f"{bins:.10g}" if alpha == 1 else f"{alpha:.6g}×{bins:.10g}"
    return f"({count:.10g}+{alpha:.6g})/({total:.10g}+{added})"


def _from_weights(weights: Floats) -> Factor:
    return Factor(np.where(weights < _LEAST_LOG, -np.inf, weights))


class MultinomialFactors:
    """P(c) × Π P(w | c), over the words of a document. The other models vary this.

    :param counts: those that the model was estimated from. Each method takes that model.
    """

    title = "P(label) × Π P(word | label)"

    def __init__(self, counts: FeatureCounts) -> None:
        self._counts = counts

    def prior(self, model: Any) -> Factor:
        """P(c)."""
        if model._options.priors is not None:
            return _from_weights(model._log_priors)
        N = self._counts.documents
        return smoothed(N, np.full(len(N), N.sum()), 0, len(N))

    def word(self, model: Any, feature: Hashable) -> Factor:
        """P(w | c), for a feature that the model knows."""
        if model._estimator is not None:
            return _from_weights(self._weights(model, feature))
        V = self._counts.vocabulary_size()
        return smoothed(self._row(feature), self._tokens, model._options.alpha, V)

    def lines(self, model: Any, counts: Mapping[Hashable, float]) -> Iterator[Line]:
        """All the factors for a document that has these counts of known features."""
        yield PRIOR, None, self.prior(model)
        for feature, count in counts.items():
            yield model._extractor.feature_text(feature), count, self.word(model, feature)

    def _weights(self, model: Any, feature: Hashable) -> Floats:
        return next(iter(model._weights_of([feature])))[0]  # type: ignore[no-any-return]

    def _row(self, feature: Hashable) -> Floats:
        """C(w, c) for each label."""
        cells, i = self._counts.cells, self._counts.features[feature]
        own = slice(*cells.features.searchsorted([i, i + 1]))
        return sums_by(cells.labels[own], cells.values[own], len(self._counts.labels))

    @cached_property
    def _tokens(self) -> Floats:
        cells = self._counts.cells
        return sums_by(cells.labels, cells.values, len(self._counts.labels))


class ComplementFactors(MultinomialFactors):
    """Π 1 / P(w | not c). A word's power is therefore minus its count."""

    title = "Π 1 / P(word | any other label)"

    def word(self, model: Any, feature: Hashable) -> Factor:
        """P(w | not c)."""
        if model._estimator is not None and model._options.norm:
            raise InvalidValueError("with norm and an estimator, the model keeps no probabilities")
        if model._estimator is not None:
            return _from_weights(-self._weights(model, feature))
        C, N = (np.maximum(own.sum() - own, 0) for own in (self._row(feature), self._tokens))
        return smoothed(C, N, model._options.alpha, self._counts.vocabulary_size())

    def lines(self, model: Any, counts: Mapping[Hashable, float]) -> Iterator[Line]:
        """Nothing if the weights are normalised, since they then form no product."""
        if model._options.norm:
            return
        prior, *words = super().lines(model, counts)
        if model._options.priors is not None or not words:
            yield prior
        yield from ((name, -(count or 0), factor) for name, count, factor in words)


class BernoulliFactors(MultinomialFactors):
    """P(c) × Π P(w is present or absent | c), over the whole vocabulary."""

    title = "P(label) × Π P(word is present, or absent | label)"
    _log_present: WeightMatrix | None = None

    def word(self, model: Any, feature: Hashable) -> Factor:
        """P(w is present | c)."""
        return self._of_presence(model, feature, is_present=True)

    def lines(self, model: Any, counts: Mapping[Hashable, float]) -> Iterator[Line]:
        """The absent words follow the present ones. If they are many, they share a row."""
        yield from super().lines(model, counts)
        if (absent := len(self._counts.features) - len(counts)) > _MOST_ABSENT:
            present = (self._logs(model, feature, is_present=False) for feature in counts)
            logs = model._biases[ALL_ABSENT] - sum(present)
            yield f"({absent:,} absent words)", None, Factor(logs)
            return
        for feature in self._counts.features:
            if feature not in counts:
                name = f"(no {model._extractor.feature_text(feature)})"
                yield name, None, self._of_presence(model, feature, is_present=False)

    def _of_presence(self, model: Any, feature: Hashable, is_present: bool) -> Factor:
        if (options := self._options(model)).estimator is not None:
            return _from_weights(self._logs(model, feature, is_present))
        C, N = self._row(feature), self._counts.documents
        count = C if is_present else np.maximum(N - C, 0)
        return smoothed(count, N, options.alpha, self._bins(C))

    def _logs(self, model: Any, feature: Hashable, is_present: bool) -> Floats:
        """log₂ P as the model has it. Its weight is log P(present) − log P(absent)."""
        self._log_present = self._log_present or self._present_weights(model)
        logs: Floats = self._log_present.rows((self._counts.features[feature],))[0]
        return logs if is_present else logs - self._weights(model, feature)

    def _present_weights(self, model: Any) -> WeightMatrix:
        return WeightMatrix(model._log_present)

    def _options(self, model: Any) -> Any:
        return model._options

    def _bins(self, counts: Floats) -> int:
        return 2


class CategoricalFactors(MultinomialFactors):
    """P(c) × Π P(name = value | c), from the distributions that NLTK's model is made of."""

    title = "P(label) × Π P(name = value | label)"

    def __init__(self) -> None:
        """It needs no counts, and a model that was given its distributions has none."""

    def prior(self, model: Any) -> Factor:
        """P(c), which NLTK smooths too."""
        labels, dist = model.labels(), model._label_probdist
        factor = _from_weights(model._log_priors)
        return factor._replace(fraction=lambda label: _fraction_in(dist, labels[label]))

    def word(self, model: Any, feature: Any) -> Factor:
        """P(name = value | c)."""
        labels, dists, (name, value) = model.labels(), model._feature_probdist, feature
        factor = _from_weights(self._weights(model, feature))
        return factor._replace(fraction=lambda i: _fraction_in(dists.get((labels[i], name)), value))


class CategoricalWordFactors(BernoulliFactors):
    """NLTK's model of texts, in which a word that every document had has only one bin."""

    def prior(self, model: Any) -> Factor:
        """P(c), which NLTK smooths too."""
        return CategoricalFactors().prior(model)

    def _options(self, model: Any) -> Any:
        return model._feature_probdist.options

    def _present_weights(self, model: Any) -> WeightMatrix:
        present, _ = model._feature_probdist.presence_probabilities()
        return WeightMatrix(log2(present, LOG_OF_ZERO))

    def _bins(self, counts: Floats) -> int:
        return 1 if np.isclose(counts.sum(), self._counts.documents.sum(), 1e-12, 0) else 2


def _fraction_in(dist: Any, sample: Hashable) -> str | None:
    """The fraction that one of NLTK's additive distributions gives a sample."""
    if type(dist) is MLEProbDist:
        return written(dist.freqdist()[sample], dist.freqdist().N(), 0, 0)
    if type(dist) in (LidstoneProbDist, LaplaceProbDist, ELEProbDist):  # it has no public α or bins
        return written(dist.freqdist()[sample], dist.freqdist().N(), dist._gamma, dist._bins)
    return None
