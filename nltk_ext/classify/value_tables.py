"""P(name = value | label) for `NaiveBayesClassifier`, as NLTK's distributions and as a table.

With α, `CountedDistributions.lidstone_table` computes the table straight from the counts. With an
estimator, or with distributions from the user, `_tabulate` asks each distribution.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, product, repeat
from typing import Any, NamedTuple

import numpy as np
from nltk.probability import DictionaryProbDist, LidstoneProbDist, ProbDistI, UniformProbDist

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.counted import TrainingOptions
from nltk_ext.classify.estimators import (
    CheckedEstimator,
    checked_probabilities,
    depends_only_on_count,
    weighted_freqdist,
)
from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.features.nans import nans_in, with_one_nan
from nltk_ext.classify.features.selection import split_pairs
from nltk_ext.classify.sparse_table import (
    MAX_ESTIMATES,
    Cells,
    SparseTable,
    check_dense,
    join_cells,
    sum_cells,
)
from nltk_ext.core.arrays import Ints, int_array, sums_by
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary
from nltk_ext.probability.base import NOVEL
from nltk_ext.probability.formulas import lidstone

type Distributions = Mapping[tuple[Any, Any], ProbDistI]  # by label and name

_ROUNDING = 1e-12  # the relative error that a sum of fractional document weights may have


class ValueIds(FixedVocabulary[Any]):
    """Ids for (name, value) pairs. After those, each name has one id for all its unseen values."""

    names: dict[Hashable, int]

    def __missing__(self, feature: tuple[Hashable, Hashable]) -> int:
        name = self.names.get(feature[0])
        return UNKNOWN if name is None else len(self) + name

    @cached_property
    def features(self) -> list[tuple[Any, Any]]:
        """The feature for each id."""
        return [*self, *((name, NOVEL) for name in self.names)]


class ValueTable(NamedTuple):
    """P(name = value | label), with a row for each id and a column for each label."""

    ids: ValueIds
    probabilities: SparseTable
    seen: SparseTable  # the same, but NaN where the label never had that value
    is_complete: bool  # False if a distribution may give its unseen values different probabilities


class CountedDistributions(Mapping[tuple[Any, Any], ProbDistI]):
    """NLTK's `feature_probdist`, with each distribution made from the counts when asked for.

    As in NLTK, a document that lacks a name counts as having the value None.
    """

    def __init__(self, counts: FeatureCounts, smoothing: CheckedEstimator | float) -> None:
        """`smoothing` is an estimator, or the α to add to each count."""
        self.labels, self._documents = counts.labels, counts.documents
        self._smoothing = smoothing
        self._label_ids: Vocabulary[Hashable] = Vocabulary.of(counts.labels)
        self._features = counts.features
        self._names, self._name_of, self._values = split_pairs(counts.features)
        self._is_given = np.array([value is not None for value in self._values], bool)
        self._cells = counts.cells.take(self._is_given[counts.cells.features])
        by_name = self._cells._replace(features=self._name_of[self._cells.features])
        names, labels, given = sum_cells([by_name], len(self._names), len(self.labels))
        # The count of None, for each name and label that ever had another value.
        self._nones = Cells(names, labels, self._lacking(given, labels))
        given = sums_by(names, given, len(self._names))
        self._has_none = given < self._documents.sum() * (1 - _ROUNDING)
        values = np.bincount(self._name_of[self._is_given], minlength=len(self._names))
        self._bins = np.maximum(values + self._has_none, 1)
        self._made: dict[Hashable, ProbDistI] = getattr(smoothing, "answers", {})

    def _lacking(self, given: Any, labels: Any) -> Any:
        """How many of a label's documents lack a name, if `given` of them have it."""
        documents = self._documents[labels]
        return (documents - given) * (given < documents * (1 - _ROUNDING))

    @cached_property
    def _counts(self) -> dict[tuple[int, int], tuple[Any, ...]]:
        """For each label and name, a flat tuple of each value, its type and its count.

        These tuples are keys for sharing distributions. The type keeps 1 apart from True.
        """
        counts: dict[tuple[int, int], list[Any]] = {}
        columns = (*self._cells, self._name_of[self._cells.features])
        for feature, label, count, name in zip(*(c.tolist() for c in columns), strict=True):
            value = self._values[feature]
            counts.setdefault((label, name), []).extend((value, type(value).__name__, count))
        return dict(zip(counts, map(tuple, counts.values()), strict=True))

    def __getitem__(self, key: tuple[Any, Any]) -> ProbDistI:
        if key not in self:
            raise KeyError(key)
        label, name = self._label_ids[key[0]], self._names[key[1]]
        bins, seen = int(self._bins[name]), self._counts.get((label, name), ())
        content = self._documents.item(label), bins, seen  # names with equal counts can share
        if content not in self._made:
            values, counts = seen[::3], seen[2::3]
            if lacking := float(self._lacking(sum(counts), label)):
                values, counts = (*values, None), (*counts, lacking)
            freqdist = weighted_freqdist(values, counts)
            if isinstance(self._smoothing, CheckedEstimator):
                self._made[content] = self._smoothing(freqdist, bins)
            else:
                self._made[content] = LidstoneProbDist(freqdist, self._smoothing, bins)
        return self._made[content]

    def __contains__(self, key: Any) -> bool:
        is_pair = isinstance(key, tuple) and len(key) == 2
        return is_pair and key[0] in self._label_ids and key[1] in self._names

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        _check_pairs(len(self._names), len(self.labels))
        return iter(product(self.labels, self._names))

    def __len__(self) -> int:
        return len(self.labels) * len(self._names)

    def lidstone_table(self) -> ValueTable | None:
        """P(name = value | c) = (C(name = value, c) + α) / (C(c) + α × the name's values).

        No distribution is made. The result is None if an estimator does the smoothing.
        """
        if isinstance(alpha := self._smoothing, CheckedEstimator):
            return None
        ids = ValueIds(self._features)
        ids.names = self._names
        # A name that some document lacked has the value None, which needs an id and cells too.
        with_none = np.flatnonzero(self._has_none)
        none_of = np.full(len(self._names), UNKNOWN)
        none_of[with_none] = [
            ids.setdefault((name, None), len(ids))
            for name in compress(self._names, self._has_none.tolist())
        ]
        # The name of each id. The ids after `len(ids)` are for unseen values, one for each name.
        name_of = np.arange(-len(ids), len(self._names))
        name_of[: len(self._name_of)], name_of[none_of[with_none]] = self._name_of, with_none
        nones = self._nones.take(self._has_none[self._nones.features])
        cells = join_cells([self._cells, nones._replace(features=none_of[nones.features])])
        features, labels, counts = cells.by_feature()

        # Where there is no cell, the label never had that value. But if the value is None, the
        # label never had that name, so it had None in all its documents.
        bins, default_of = np.unique(self._bins[name_of], return_inverse=True)
        default_of[none_of[with_none]] += len(bins)
        default_counts = np.repeat([0, 1], len(bins))[:, np.newaxis] * self._documents
        defaults = lidstone(default_counts, self._documents, np.tile(bins, 2)[:, np.newaxis], alpha)
        p = lidstone(counts, self._documents[labels], self._bins[name_of[features]], alpha)
        seen = Cells(features, labels, np.where(counts > 0, p, np.nan))
        return ValueTable(
            ids,
            SparseTable(Cells(features, labels, p), defaults, default_of),
            SparseTable(seen, np.where(default_counts > 0, defaults, np.nan), default_of),
            is_complete=True,
        )


@dataclass(eq=False)
class WordDistributions(Mapping[tuple[Any, Any], ProbDistI]):
    """NLTK's `feature_probdist` for a model of texts, in which a word is True or absent."""

    counts: FeatureCounts
    extractor: FeatureExtractor
    options: TrainingOptions
    estimator: CheckedEstimator | None

    @cached_property
    def by_value(self) -> CountedDistributions:
        """The same distributions, with each word as the feature (word, True)."""
        pairs: Any = FixedVocabulary.of(zip(self.counts.features, repeat(True)))
        smoothing = self.estimator or self.options.alpha
        return CountedDistributions(replace(self.counts, features=pairs), smoothing)

    def __getitem__(self, key: tuple[Any, Any]) -> ProbDistI:
        return self.by_value[key]

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return iter(self.by_value)

    def __len__(self) -> int:
        return len(self.counts.labels) * len(self.counts.features)

    def presence_probabilities(self) -> Iterable[Any]:
        """P(w present | c) and P(w absent | c), as tables.

        They are the Bernoulli model's, except that a word which every document had has only one
        value in NLTK, and so only one bin.
        """
        C, N = self.counts.table(), self.counts.documents
        sizes = np.where(self.counts.feature_totals() < N.sum() * (1 - _ROUNDING), 2, 1)
        cells = C.cells._replace(values=sizes[C.cells.features])
        bins: Any = SparseTable.of_cells(cells, len(sizes), np.full(len(N), 2))
        if self.estimator:
            return self.estimator.presence_probabilities(self.counts, bins)
        return [lidstone(n, N, bins, self.options.alpha) for n in (C, self.counts.absences())]


def _check_pairs(names: int, labels: int) -> None:
    model = "a distribution for each name and label"
    remedy = "give alpha and no estimator, or fewer names with min_count or max_features"
    check_dense(names, labels, MAX_ESTIMATES, model, remedy)


def tabulate(labels: list[Any], distributions: Distributions) -> ValueTable:
    """The table of `distributions`. Where a label has none for a name, its probabilities are 0."""
    if isinstance(distributions, WordDistributions):
        distributions = distributions.by_value
    if isinstance(distributions, CountedDistributions) and distributions.labels == labels:
        return distributions.lidstone_table() or _tabulate(labels, distributions.items())
    return _tabulate(labels, distributions.items())


def _tabulate(labels: list[Any], items: Iterable[tuple[Any, Any]]) -> ValueTable:
    """Ask each distribution for its probabilities. One that is shared is asked only once."""
    label_ids: Vocabulary[Hashable] = Vocabulary.of(labels)
    features: Vocabulary[Hashable] = Vocabulary()
    names: Vocabulary[Hashable] = Vocabulary()
    answers: dict[int, tuple[Any, ...]] = {}  # by id(); holding the distribution keeps that unique
    listed: list[float] = []  # feature, label and probability, for each value that a label had
    others: list[float] = []  # name, label and probability, for all its other values
    for key, dist in items:
        if not (isinstance(key, tuple) and len(key) == 2 and hasattr(dist, "logprob")):
            raise InvalidTypeError(
                "feature_probdist must map (label, name) pairs to distributions, "
                f"not {describe(key)} to {describe(dist)}"
            )
        if (label := label_ids.get(key[0])) is not None:
            if id(dist) not in answers:
                answers[id(dist)] = dist, *_probabilities(dist)
            _, probabilities, other = answers[id(dist)]
            others += names[key[1]], label, other or 0
            for value, p in probabilities.items():
                listed += features[key[1], value], label, p
    _check_pairs(len(names), len(labels))
    cells, unseen = _cells(listed).by_feature(), _cells(others)
    defaults = np.zeros((len(names), len(labels)))
    defaults[unseen.features, unseen.labels] = unseen.values
    ids = ValueIds(features)
    ids.names = names
    default_of: Ints = int_array([names[name] for name, _ in ids.features])
    return ValueTable(
        ids,
        SparseTable(cells, defaults, default_of),
        SparseTable.of_cells(cells, len(default_of), np.full(len(labels), np.nan)),
        is_complete=all(other is not None for _, _, other in answers.values()),
    )


def _cells(triples: list[float]) -> Cells:
    """The cells for a flat list in which a row, a label and a probability follow by turns."""
    rows, labels = np.array(triples[::3], np.int64), np.array(triples[1::3], np.int64)
    return Cells(rows, labels, checked_probabilities(triples[2::3]))


def _probabilities(dist: Any) -> tuple[dict[Any, float], float | None]:
    """The probability of each of a distribution's samples, and that of any other value.

    The second is None unless it is known to be the same for all other values.
    """
    listed, other = [], 0.0 if can_tabulate(dist) else None
    if depends_only_on_count(dist):
        # Ask once for each count, as NLTK's Simple Good-Turing visits all samples at each call.
        counts = dist.freqdist().items()
        by_count = {c: dist.prob(value) for c, value in {c: v for v, c in counts}.items()}
        listed, other = [(value, by_count[c]) for value, c in counts], dist.prob(NOVEL)
    else:
        with suppress(NotImplementedError):  # a density has no list of samples
            listed = [(value, dist.prob(value)) for value in dist.samples()]
    probabilities: dict[Any, float] = defaultdict(float)
    for value, p in listed:  # a distribution from NLTK may have many NaNs, which are one value here
        probabilities[with_one_nan(value)] += p
    return probabilities, other


def logprob_of(dist: ProbDistI, value: Any) -> float:
    """`dist.logprob(value)`, where a NaN stands for all the NaNs among the samples."""
    if nans_in([value]) and (same := [s for s in dist.samples() if with_one_nan(s) in [value]]):
        p = sum(map(dist.prob, same))
        return math.log(p, 2) if p else RULED_OUT
    return dist.logprob(value)  # type: ignore[no-any-return]


def can_tabulate(dist: Any) -> bool:
    """Whether `dist` is of a class whose probabilities can be put in a table once and for all."""
    return type(dist) in (DictionaryProbDist, UniformProbDist) or depends_only_on_count(dist)
