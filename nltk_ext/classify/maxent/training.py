"""Finding the weights of a maximum entropy model, with NLTK's cutoffs and its trace."""

import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from nltk.classify.maxent import BinaryMaxentFeatureEncoding, GISEncoding

from nltk_ext.classify.features.documents import NO_DATA, split_pair
from nltk_ext.classify.features.encoder import DocumentBatch
from nltk_ext.classify.features.featuresets import PAIRS, encoded_featuresets
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.linear.solver import Progress, fit_logistic
from nltk_ext.classify.maxent.encodings import NO_FEATURE, FeatureTable, attested
from nltk_ext.core.arrays import Floats, Ints, gather_rows, int_array, row_numbers, sums_by
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import safe_print
from nltk_ext.core.vocabulary import Vocabulary

DEFAULT_SIGMA = 1.5
FEWEST_FOR_PRIOR = 100  # featuresets; fewer are an exercise, whose answer is plain maximum entropy

_SPREAD = 0.05  # a typical P × (1 − P), which is what a featureset adds to a weight's curvature
_TOLERANCE = 1e-5
_IGNORED = ("norm", "explicit", "bernoulli")  # they say how NLTK talks to outside programs


class Cutoffs(NamedTuple):
    """When to stop, under NLTK's names. `count_cutoff` says which features are too rare."""

    max_iter: float = 100
    min_ll: float | None = None
    min_lldelta: float | None = None
    max_acc: float | None = None
    min_accdelta: float | None = None
    count_cutoff: float = 0

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Cutoffs:
        """The cutoffs among the keyword arguments of `train`."""
        for name, value in given.items():
            if name not in cls._fields + _IGNORED:
                raise InvalidTypeError(
                    f"unexpected keyword {name!r}; the cutoffs are {cls._fields}"
                )
            if name not in _IGNORED and (not isinstance(value, Real) or value != value):
                raise InvalidTypeError(f"{name} must be a number, not {describe(value)}")
        return cls(**{name: value for name, value in given.items() if name not in _IGNORED})

    def are_met(self, before: Progress | None, now: Progress) -> bool:
        """Whether the fit is good enough, or has stopped getting better."""
        if self.min_ll is not None and now.log_likelihood >= -abs(self.min_ll):
            return True
        if self.max_acc is not None and now.accuracy >= self.max_acc:
            return True
        if before is None:
            return False
        gains = now.log_likelihood - before.log_likelihood, now.accuracy - before.accuracy
        least = self.min_lldelta, self.min_accdelta
        return any(d is not None and gain <= abs(d) for gain, d in zip(gains, least, strict=True))


class Trainer(NamedTuple):
    """The options of `MaxentClassifier.train` that concern the weights."""

    sigma: float | None
    cutoffs: Cutoffs
    trace: float

    def with_new_encoding(self, labeled: Any, labels: Any, algorithm: str) -> tuple[Any, Floats]:
        """The encoding that NLTK makes for this algorithm, and its weights."""
        pairs, label_ids = Vocabulary[Any](), Vocabulary[Hashable].of(labels or ())
        gold, batch = encoded_featuresets(labeled, pairs, label_ids)
        if labels:
            _check_labels(label_ids, len(set(labels)))
        names, cutoff = list(label_ids), self.cutoffs.count_cutoff
        mapping = attested(list(pairs), names, batch.ids, gold[row_numbers(batch.offsets)], cutoff)
        kind: Any = GISEncoding if algorithm == "gis" else BinaryMaxentFeatureEncoding
        encoding = kind(names, mapping, alwayson_features=algorithm == "megam")
        return encoding, self._table_weights(encoding, pairs, gold, batch)

    def weights_for(self, encoding: Any, labeled: Any) -> Floats:
        """The weights for any encoding."""
        labels = Vocabulary[Hashable].of(encoding.labels())
        label_count = len(labels)
        if FeatureTable.of(encoding) is not None:
            gold, batch = encoded_featuresets(labeled, pairs := Vocabulary[Any](), labels)
            _check_labels(labels, label_count)
            return self._table_weights(encoding, pairs, gold, batch)
        check_iterable(labeled, "expected (featureset, label) pairs", but_not=str | Mapping)
        if not (items := list(map(split_pair, labeled))):
            raise InvalidValueError(NO_DATA)
        gold = int_array([labels[label] for _, label in items])
        _check_labels(labels, label_count)
        X = _JointRows.of(encoding, [PAIRS.featureset(featureset) for featureset, _ in items])
        free = np.zeros((X.width + 1, label_count), bool)
        free[:-1, 0] = True
        squares = sums_by(X.rows.columns.astype(int), X.rows.values**2, X.width)
        return self._fit(X, gold, np.ones(len(gold)), free, squares)[:-1, 0].copy()

    def _table_weights(
        self, encoding: Any, pairs: Iterable[Any], gold: Ints, batch: DocumentBatch
    ) -> Floats:
        table: Any = FeatureTable.of(encoding)
        ids = table.ids[:-1]
        kept, repeats = _distinct(batch, gold)
        places, lengths = gather_rows(batch.offsets, kept)
        columns = int_array([*table.pairs.ids(pairs)])[batch.ids[places]]
        distinct = DocumentBatch(columns, None, np.append(0, lengths.cumsum()))
        X, is_feature = SparseRows.of_batches([distinct], len(table.pairs)), ids != NO_FEATURE
        weights = np.zeros(encoding.length())  # GIS's correction feature is not needed, and gets 0
        counts = X.transposed_times(repeats[:, np.newaxis])[:, 0]
        W = self._fit(X, gold[kept], repeats, is_feature, counts)
        weights[ids[is_feature]] = W[is_feature]
        return weights

    def _fit(self, X: Any, gold: Ints, repeats: Floats, free: Any, squares: Floats) -> Floats:
        """The solver's weights, as logarithms to base 2.

        :param squares: for each column of X, the sum of the squares of its values.
        """
        default = DEFAULT_SIGMA if repeats.sum() >= FEWEST_FOR_PRIOR else 0
        sigma = default if self.sigma is None else self.sigma
        variance = max(sigma**2, 1e-100) if sigma else math.inf
        curvatures = _SPREAD * np.append(squares, repeats.sum()) + 1 / variance
        most = int(min(max(self.cutoffs.max_iter, 0), 10**9))
        steps: list[Progress | None] = [None]

        def should_stop(now: Progress) -> bool:
            steps.append(now)
            if now.iteration <= most:
                self._show(3, f"     {now.iteration:9d}    {_fit_text(now)}")
            return now.iteration > most or self.cutoffs.are_met(steps[-2], now)

        self._show(1, f"  ==> Training ({most} iterations)")
        self._show(3, "\n      Iteration    Log Likelihood    Accuracy\n      " + "-" * 39)
        W = fit_logistic(
            X,
            gold,
            free.shape[1],
            variance=variance,
            repeats=repeats,
            free=free,
            curvatures=np.where(curvatures > 0, curvatures, 1),
            tolerance=_TOLERANCE if sigma else _TOLERANCE / 10,
            max_iterations=most + 1,
            should_stop=should_stop,
        )
        self._show(3, f"         Final    {_fit_text(steps[-1])}")
        return W / math.log(2)

    def _show(self, level: int, line: str) -> None:
        if self.trace >= level:
            safe_print(line)


def checked_sigma(sigma: Any) -> float | None:
    """The prior's standard deviation, or None for the default."""
    return None if sigma is None else non_negative(sigma, "gaussian_prior_sigma")


def _fit_text(progress: Any) -> str:
    return f"{progress.log_likelihood:14.5f}    {progress.accuracy:9.3f}"


def _check_labels(labels: Vocabulary[Hashable], expected: int) -> None:
    for label in labels.since(expected):
        raise InvalidValueError(
            f"the data has the label {label!r}, which is not among {describe([*labels][:expected])}"
        )


def _distinct(batch: DocumentBatch, gold: Ints) -> tuple[Ints, Floats]:
    """One of each set of equal (featureset, label) pairs, and the size of each set.

    Pairs are compared by a 64-bit hash: the sum of a random number for each of their parts.
    """
    random = np.random.default_rng(0)
    of_pair, of_label = (
        random.integers(2**64, size=ids.max(initial=0) + 1, dtype=np.uint64)
        for ids in (batch.ids, gold)
    )
    sums = np.append(np.uint64(0), of_pair[batch.ids].cumsum())
    _, first, counts = np.unique(np.diff(sums[batch.offsets]) + of_label[gold], True, False, True)
    order = first.argsort()
    return first[order], counts[order].astype(float)


class _JointRows(NamedTuple):
    """Any encoding's features, with a row for each featureset and label, as the solver's X.

    Such a feature has one weight for all labels, which is kept in the first label's column.
    """

    rows: SparseRows
    height: int
    width: int

    @classmethod
    def of(cls, encoding: Any, featuresets: list[Any]) -> _JointRows:
        entries, offsets, labels, width = [], [0], encoding.labels(), encoding.length()
        for featureset in featuresets:
            for label in labels:
                entries += encoding.encode(featureset, label)
                offsets.append(len(entries))
        ids, values = np.array(entries, float).reshape(-1, 2).T
        if not (np.isfinite(values).all() and ((ids >= 0) & (ids < width)).all()):
            raise InvalidValueError(
                f"the encoding must give ids from 0 to {width - 1}, each with a finite value"
            )
        batch = DocumentBatch(ids.astype(np.int64), values, int_array(offsets))
        return cls(SparseRows.of_batches([batch], width), len(featuresets), width)

    def times(self, weights: Floats) -> Floats:
        return self.rows.times(weights[:, :1]).reshape(self.height, -1)

    def transposed_times(self, amounts: Floats) -> Floats:
        product = self.rows.transposed_times(amounts.reshape(-1, 1))
        return np.pad(product, ((0, 0), (0, amounts.shape[1] - 1)))
