"""The state of a counted classifier: how often each feature occurred with each label."""

from collections.abc import Hashable, Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import compress, zip_longest
from typing import Any

import numpy as np

from nltk_ext.classify.features.documents import Extractor, check_labels, split_pair
from nltk_ext.classify.features.nans import NAN, nans_in, with_one_nan
from nltk_ext.classify.features.reader import Batch, Reader
from nltk_ext.classify.linear.grid import NO_CELLS, Cells, Grid, are_within, sum_cells
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, sums_by
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary

BATCH_SIZE = 1 << 16  # features
_LARGEST_COUNT = 1e250  # a count may be multiplied by a weight
_FEWEST_TO_SUM = 1 << 18


@dataclass(frozen=True)
class FeatureCounts:
    """Memory follows the pairs of feature and label that occurred."""

    features: FixedVocabulary[Hashable]
    labels: list[Hashable]
    documents: Floats  # for each label
    cells: Cells  # sorted by feature and then label, each once, none 0

    def grid(self) -> Grid:
        """The counts, the zeros included."""
        return Grid.of_cells(self.cells, len(self.features), np.zeros(len(self.labels)))

    def feature_totals(self) -> Floats:
        """Each feature's count over all labels."""
        return sums_by(self.cells.features, self.cells.values, len(self.features))

    def only(self, kept: Bools) -> "FeatureCounts":
        """The counts of the features that are `kept`."""
        cells = self.cells.take(kept[self.cells.features])
        cells = cells._replace(features=(np.cumsum(kept) - 1)[cells.features])
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(compress(self.features, kept))
        return FeatureCounts(features, self.labels, self.documents, cells)

    def __add__(self, other: "FeatureCounts") -> "FeatureCounts":
        """The counts of this data followed by the other's."""
        features: Vocabulary[Hashable] = Vocabulary(self.features)
        labels: Vocabulary[Hashable] = Vocabulary.of(self.labels)
        feature_ids = int_array(list(features.ids(other.features)))
        label_ids = int_array(list(labels.ids(other.labels)))
        theirs = other.cells
        moved = Cells(feature_ids[theirs.features], label_ids[theirs.labels], theirs.values)
        documents = sums_by(label_ids, other.documents, len(labels))
        documents[: len(self.documents)] += self.documents
        cells = sum_cells([self.cells, moved], len(features), len(labels))
        return FeatureCounts(FixedVocabulary(features), list(labels), documents, cells)

    def with_one_nan(self) -> "FeatureCounts":
        """The same counts, with those of features that differ only in their NaNs added up."""
        if all(nan is NAN for nan in nans_in(self.features)):
            return self
        features: Vocabulary[Hashable] = Vocabulary()
        ids = int_array([*features.ids(map(with_one_nan, self.features))])
        moved = self.cells._replace(features=ids[self.cells.features])
        cells = sum_cells([moved], len(features), len(self.labels))
        return FeatureCounts(FixedVocabulary(features), self.labels, self.documents, cells)

    def state(self) -> State:
        """For a model file."""
        return {
            "features": list(self.features),
            "labels": self.labels,
            "documents": self.documents,
            "cells": tuple(self.cells),
        }

    @classmethod
    def from_state(cls, state: State) -> "FeatureCounts":
        """From a model file, whose arrays may not agree."""
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(state["features"])
        labels, documents, cells = state["labels"], state["documents"], Cells(*state["cells"])
        shape = len(features), len(labels)
        places = np.ravel_multi_index(cells[:2], shape) if len(cells.values) else cells.values
        if not (
            len(features) == len(state["features"])
            and documents.shape == (len(set(labels)),) == (len(labels),) != (0,)
            and cells.features.shape == cells.labels.shape == cells.values.shape == (len(places),)
            and (np.diff(places) > 0).all()
            and cells.features.dtype == cells.labels.dtype == np.int64
            and are_within(documents, 0, _LARGEST_COUNT)
            and are_within(cells.values, 0, _LARGEST_COUNT)
            and cells.values.all()
        ):
            raise ValueError("the classifier's counts do not agree with one another")
        return cls(features, list(labels), documents, cells).with_one_nan()


def labeled_batches(
    labeled: Iterable[Any],
    weights: Iterable[float] | None,
    reader: Reader,
    labels: Vocabulary[Hashable],
) -> Iterator[tuple[Batch, Ints, Floats]]:
    """Batches of training documents, with the id of each one's label, and its weight."""
    batch_labels: list[int] = []
    batch_weights: list[float] = []

    def documents(pairs: Iterable[Any]) -> Iterator[Any]:
        for pair in pairs:
            try:  # as split_pair, without its cost for each document
                document, label = pair if type(pair) is tuple else split_pair(pair)
                batch_labels.append(labels[label])
            except (TypeError, ValueError):
                split_pair(pair)
                raise
            yield document

    def weighed(weights: Iterable[float]) -> Iterator[Any]:
        check_iterable(weights, "weights must be a list of numbers", but_not=str | dict)
        ended = object()
        for i, (pair, weight) in enumerate(zip_longest(labeled, weights, fillvalue=ended)):
            if pair is ended or weight is ended:
                fewer = "documents" if pair is ended else "weights"
                raise InvalidValueError(
                    f"each document needs one weight, but {fewer} end after {i}"
                )
            batch_weights.append(non_negative(weight, f"weights[{i}]"))
            yield pair

    pairs = labeled if weights is None else weighed(weights)
    for batch in reader.batches(documents(pairs), BATCH_SIZE):
        yield batch, int_array(batch_labels), np.array(batch_weights or np.ones(len(batch_labels)))
        batch_labels.clear()
        batch_weights.clear()
    check_labels(labels)


def count_features(
    labeled: Iterable[Any], weights: Iterable[float] | None, extractor: Extractor
) -> FeatureCounts:
    """Count (document, label) pairs, reading them once."""
    features: Vocabulary[Hashable] = Vocabulary()
    labels: Vocabulary[Hashable] = Vocabulary()
    batches = labeled_batches(labeled, weights, Reader(extractor, features), labels)
    documents, cells = sum_batches(batches, features, labels)
    return FeatureCounts(FixedVocabulary(features).compacted(), list(labels), documents, cells)


def sum_batches(
    batches: Iterable[tuple[Batch, Ints, Floats]], features: Sized, labels: Sized
) -> tuple[Floats, Cells]:
    """Each label's documents, and the counts. `features` and `labels` may grow meanwhile."""
    documents: Floats = np.zeros(0)
    parts = [NO_CELLS]
    unsummed, limit = 0, _FEWEST_TO_SUM
    for (ids, counts, offsets), label_ids, document_weights in batches:
        lengths = np.diff(offsets)
        values = document_weights.repeat(lengths)
        parts.append(
            Cells(ids, label_ids.repeat(lengths), values if counts is None else values * counts)
        )
        earlier, documents = documents, sums_by(label_ids, document_weights, len(labels))
        documents[: len(earlier)] += earlier
        if (unsummed := unsummed + len(ids)) >= limit:
            parts = [sum_cells(parts, len(features), len(labels))]
            # Summing again only once the new cells outnumber the old keeps the work linear.
            unsummed, limit = 0, max(limit, len(parts[0].values))
    return documents, sum_cells(parts, len(features), len(labels) or 1)
