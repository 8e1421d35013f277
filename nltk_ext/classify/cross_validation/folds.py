"""Cross-validating a counted classifier: read each document once, and add up the other folds."""

import warnings
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np

from nltk_ext.classify.categorical import NaiveBayesClassifier
from nltk_ext.classify.counted import CountedClassifier, TrainingOptions
from nltk_ext.classify.cross_validation.categorical_folds import MAX_CELLS, CategoricalFolds
from nltk_ext.classify.features.counts import FeatureCounts, labeled_batches, sum_batches
from nltk_ext.classify.features.documents import check_mostly_labeled
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.naive_bayes import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
)
from nltk_ext.classify.sparse_table import Cells, sum_cells
from nltk_ext.core.arrays import Bools, Ints, int_array
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary

# Not their subclasses, which may train or classify in some other way.
_TRAINERS = [
    model.train
    for model in (
        NaiveBayesClassifier,
        MultinomialNBClassifier,
        BernoulliNBClassifier,
        ComplementNBClassifier,
    )
]
_NOT_BY_FOLD = ("weights", "unlabeled")  # with these, a model is not the sum of its folds
_NEVER = np.iinfo(np.int64).max


def sample_model(
    function: Any, options: dict[str, Any], labeled: list[Any]
) -> CountedClassifier | None:
    """A model of one document, from which to read the checked options of `function`.

    :return: None unless `function` trains one of our counted models, whose folds can be added up.
    """
    if function not in _TRAINERS or any(options.get(name) is not None for name in _NOT_BY_FOLD):
        return None
    if isinstance(options.get("alpha"), str):  # each fold must choose its own
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # One text with the label None would be refused, as being most of the data.
            sample = next((pair for pair in labeled if pair[1] is not None), labeled[0])
            return function([sample], **options)  # type: ignore[no-any-return]
    except Exception:  # an estimator may need more data; a real mistake will show again
        return None


def labels_by_fold(
    template: CountedClassifier, labeled: list[Any], folds: list[Ints]
) -> Iterator[list[Any]]:
    """For each fold, the labels that it gets from a model that is trained on the other folds.

    :param template: a model with the class and the options to use, from `sample_model`.
    """
    extractor, options = template._extractor, template._options
    counts = _FoldCounts(labeled, folds, extractor)
    # Building a vocabulary for each fold would take most of the time. Most models can do with ids.
    needs_features = extractor.categorical or options.estimator is not None
    is_quick = extractor.categorical and options == TrainingOptions(options.alpha)
    quick_labels = counts.categorical(options.alpha) if is_quick else repeat(None)
    for k, places in enumerate(folds):
        if labels := next(quick_labels):
            yield labels
            continue
        kept = counts.features_without(k, as_first_met=options.max_features is not None)
        rest = counts.without(k, kept, needs_features)
        model = template._from_counts(rest, extractor, options)
        if options.estimator is not None:  # its distributions may need to be asked one by one
            yield model.classify_many([labeled[i][0] for i in places.tolist()])
            continue
        # Map the ids over all folds to this model's ids, so that no document is encoded again.
        ids, vocabulary = np.full(len(counts.features), UNKNOWN), model._encoder.vocabulary
        if needs_features:
            met = np.flatnonzero(counts.features_in(k))
            ids[met] = [*vocabulary.ids(map(counts.features.__getitem__, met.tolist()))]
        elif vocabulary is rest.features:
            ids[kept] = np.arange(len(kept))
        else:  # some were selected
            ids[kept[int_array(list(vocabulary))]] = np.arange(len(vocabulary))  # type: ignore[arg-type]
        batches = (batch._replace(ids=ids[batch.ids]) for batch in counts.batches[k])
        best = (model._best_labels(model._score_batch(batch)[0]) for batch in batches)
        yield list(chain.from_iterable(best))


class _FoldCounts:
    """Each fold's documents and counts, over the features and labels of all."""

    def __init__(self, labeled: list[Any], folds: list[Ints], extractor: FeatureExtractor) -> None:
        features: Vocabulary[Hashable] = Vocabulary()
        labels: Vocabulary[Hashable] = Vocabulary()
        encoder, self._folds = DocumentEncoder(extractor, features), folds
        self.batches: list[list[DocumentBatch]] = []
        self._gold, parts = np.zeros(len(labeled), np.int64), []
        for places in folds:
            pairs = map(labeled.__getitem__, places.tolist())
            read = list(labeled_batches(pairs, None, encoder, labels))
            self.batches.append([batch for batch, _, _ in read])
            self._gold[places] = np.concatenate([label_ids for _, label_ids, _ in read])
            parts.append(sum_batches(read, features, labels)[1])
        self.features, self._labels = list(features), list(labels)
        check_mostly_labeled(extractor.kind, self._labels, np.bincount(self._gold).astype(float))
        self._parts, self._cells = parts, sum_cells(parts, len(features), len(labels))

    @cached_property
    def _cells_of(self) -> list[Ints]:
        """For each fold, where its cells are among those of all."""
        width = len(self._labels)
        places = self._cells.features * width + self._cells.labels
        return [places.searchsorted(own.features * width + own.labels) for own in self._parts]

    @cached_property
    def _folds_with(self) -> Any:
        """For each feature, how many folds have it."""
        return sum(map(self.features_in, range(len(self._folds))))

    def categorical(self, alpha: float) -> Iterator[list[Any] | None]:
        """Each fold's labels by `NaiveBayesClassifier`, or None where a real model is needed."""
        if len(self.features) * len(self._labels) > MAX_CELLS:
            yield from repeat(None)
        models = CategoricalFolds(self.features, self._cells, np.bincount(self._gold))
        for batches, cells, places in zip(self.batches, self._parts, self._folds, strict=True):
            best = models.best(batches, cells, self._gold[places], alpha)
            yield None if best is None else [*map(self._labels.__getitem__, best.tolist())]

    def features_in(self, k: int) -> Bools:
        """Which features fold k has, if only with the count 0."""
        found = np.zeros(len(self.features), bool)
        for batch in self.batches[k]:
            found[batch.ids] = True
        return found

    def features_without(self, k: int, as_first_met: bool) -> Ints:
        """The ids of the features that the folds other than k have.

        :param as_first_met: give them in the order in which training would meet them, because that
            order breaks ties when the best features are selected.
        """
        own = self.features_in(k)
        kept = np.flatnonzero(self._folds_with > own)
        if not as_first_met:
            return kept
        first, second = self._first_places
        return kept[np.where(self._first_place(k) == first, second, first)[kept].argsort()]

    def _first_place(self, k: int) -> Ints:
        """Where fold k first has each feature: the document, and then the place in that."""
        first, start = np.full(len(self.features), _NEVER), 0
        for ids, _, offsets in self.batches[k]:
            documents = self._folds[k][start : (start := start + len(offsets) - 1)]
            places = ((documents << 32) - offsets[:-1]).repeat(np.diff(offsets))
            np.minimum.at(first, ids, places + np.arange(len(ids)))
        return first

    @cached_property
    def _first_places(self) -> tuple[Ints, Ints]:
        """For each feature, the two earliest of the folds' first places."""
        first = second = np.full(len(self.features), _NEVER)
        for own in map(self._first_place, range(len(self._folds))):
            first, second = np.minimum(first, own), np.minimum(second, np.maximum(first, own))
        return first, second

    def without(self, k: int, kept: Ints, with_features: bool) -> FeatureCounts:
        """The sum of the counts of the folds other than k, for the features that are `kept`.

        :param with_features: if False, each feature is represented only by its id.
        """
        values = np.zeros(len(self._cells.values))
        for other, part in enumerate(self._parts):
            if other != k:
                np.add.at(values, self._cells_of[other], part.values)
        gold = np.delete(self._gold, self._folds[k])
        documents, firsts = np.bincount(gold), np.full(len(self._labels), _NEVER)
        np.minimum.at(firsts, gold, np.arange(len(gold)))
        labels = firsts.argsort()[: np.count_nonzero(documents)]  # as training would meet them
        used = np.flatnonzero(values)
        cells = Cells(
            _places_in(kept, len(self.features))[self._cells.features[used]],
            _places_in(labels, len(self._labels))[self._cells.labels[used]],
            values[used],
        )
        if (np.diff(kept) < 0).any():
            cells = cells.by_feature()
        features: Any = range(len(kept))
        if with_features:
            features = FixedVocabulary.of(map(self.features.__getitem__, kept.tolist()))
        names = [self._labels[label] for label in labels.tolist()]
        return FeatureCounts(features, names, documents[labels].astype(float), cells)


def _places_in(chosen: Ints, count: int) -> Ints:
    """For each number under `count`, where it is among the `chosen`."""
    places = np.full(count, UNKNOWN)
    places[chosen] = np.arange(len(chosen))
    return places
