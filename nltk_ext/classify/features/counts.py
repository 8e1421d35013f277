"""The state of a counted classifier: how often each feature occurred with each label."""

from collections.abc import Hashable, Iterable, Iterator, Sized
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from typing import Any

import numpy as np

from nltk_ext.classify.features.documents import check_labels, check_present, split_pair
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.features.nans import NAN, nans_in, with_one_nan
from nltk_ext.classify.sparse_table import NO_CELLS, Cells, SparseTable, sum_cells
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, sums_by
from nltk_ext.core.checks import check_iterable, checked_array, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary

BATCH_SIZE = 1 << 16  # features
_USUAL_DOCUMENTS = frozenset({str, list, dict})
_LARGEST_COUNT = 1e250  # a count may be multiplied by a weight
_FEWEST_TO_SUM = 1 << 18  # cells


@dataclass(frozen=True)
class FeatureCounts:
    """C(feature, label) for the pairs that occurred, and the number of documents of each label."""

    features: FixedVocabulary[Hashable]
    labels: list[Hashable]
    documents: Floats
    cells: Cells  # sorted by feature and then by label, with no pair twice and no zeros

    def table(self) -> SparseTable:
        """C(feature, label) for every pair, with 0 for those that never occurred."""
        return SparseTable.of_cells(self.cells, len(self.features), np.zeros(len(self.labels)))

    def absences(self) -> Any:
        """N(label) − C(feature, label): how many of a label's documents lack a feature."""
        return np.maximum(self.documents - self.table(), 0)  # fractions may round to below 0

    def vocabulary_size(self) -> int:
        """V. It is at least 1, so that a model with no features never divides by 0."""
        return max(len(self.features), 1)

    def feature_totals(self) -> Floats:
        """Each feature's count over all labels."""
        return sums_by(self.cells.features, self.cells.values, len(self.features))

    def weighted(self, weights: Floats) -> FeatureCounts:
        """The counts if each document counted as many times as its label's weight."""
        cells = self.cells._replace(values=self.cells.values * weights[self.cells.labels])
        cells = cells.take(cells.values > 0)
        return FeatureCounts(self.features, self.labels, self.documents * weights, cells)

    def subset(self, kept: Bools) -> FeatureCounts:
        """The counts of the features that are `kept`."""
        cells = self.cells.take(kept[self.cells.features])
        cells = cells._replace(features=(np.cumsum(kept) - 1)[cells.features])
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(compress(self.features, kept))
        return FeatureCounts(features, self.labels, self.documents, cells)

    def __add__(self, other: FeatureCounts) -> FeatureCounts:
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

    def with_one_nan(self) -> FeatureCounts:
        """The same counts, with those of features that differ only in their NaNs added up."""
        if all(nan is NAN for nan in nans_in(self.features)):
            return self
        empty = FeatureCounts(FixedVocabulary(), [], np.zeros(0), NO_CELLS)
        return empty + replace(self, features=map(with_one_nan, self.features))  # type: ignore[arg-type]

    def state(self) -> State:
        """The counts as plain values and arrays, for a model file."""
        return {
            "features": list(self.features),
            "labels": self.labels,
            "documents": self.documents,
            "cells": tuple(self.cells),
        }

    @classmethod
    def from_state(cls, state: State) -> FeatureCounts:
        """The counts that `state` describes. It may come from a damaged file, so it is checked."""
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(state["features"])
        labels, documents, cells = state["labels"], state["documents"], Cells(*state["cells"])
        name, size = "the classifier's counts", (len(cells.values),)
        checked_array(documents, name, (len(labels),), np.float64, 0, _LARGEST_COUNT)
        checked_array(cells.features, name, size, np.int64, 0, len(features) - 1)
        checked_array(cells.labels, name, size, np.int64, 0, len(labels) - 1)
        checked_array(cells.values, name, size, np.float64, 0, _LARGEST_COUNT)
        is_sorted = (np.diff(cells.features * len(labels) + cells.labels) > 0).all()
        are_distinct = len(features) == len(state["features"]) and len(set(labels)) == len(labels)
        if not (labels and are_distinct and is_sorted and cells.values.all()):
            raise ValueError(f"{name} do not agree with one another")
        return cls(features, list(labels), documents, cells).with_one_nan()


def labeled_batches(
    labeled: Iterable[Any],
    weights: Iterable[float] | None,
    encoder: DocumentEncoder,
    labels: Vocabulary[Hashable],
) -> Iterator[tuple[DocumentBatch, Ints, Floats]]:
    """Batches of training documents, with the id of each one's label, and its weight."""
    batch_labels: list[int] = []
    batch_weights: list[float] = []

    def documents(pairs: Iterable[Any]) -> Iterator[Any]:
        for row, (document, label) in enumerate(map(split_pair, pairs)):
            if type(document) not in _USUAL_DOCUMENTS:
                check_present(document, row)
            if (label_id := labels.get(label)) is None:
                check_labels([label], row)
                label_id = labels[label]
            batch_labels.append(label_id)
            yield document

    def pairs_with_weights(weights: Iterable[float]) -> Iterator[Any]:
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

    pairs = labeled if weights is None else pairs_with_weights(weights)
    for batch in encoder.batches(documents(pairs), BATCH_SIZE):
        yield batch, int_array(batch_labels), np.array(batch_weights or np.ones(len(batch_labels)))
        batch_labels.clear()
        batch_weights.clear()


def count_features(
    labeled: Iterable[Any], weights: Iterable[float] | None, extractor: FeatureExtractor
) -> FeatureCounts:
    """Count (document, label) pairs, reading them once."""
    features: Vocabulary[Hashable] = Vocabulary()
    labels: Vocabulary[Hashable] = Vocabulary()
    batches = labeled_batches(labeled, weights, DocumentEncoder(extractor, features), labels)
    documents, cells = sum_batches(batches, features, labels)
    return FeatureCounts(FixedVocabulary(features).compacted(), list(labels), documents, cells)


def sum_batches(
    batches: Iterable[tuple[DocumentBatch, Ints, Floats]], features: Sized, labels: Sized
) -> tuple[Floats, Cells]:
    """The number of documents of each label, and the count of each feature with each label.

    `features` and `labels` may grow while the batches are read.
    """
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
            # Summing frees memory. We wait until the new cells outnumber the old ones, so that
            # the total time stays linear.
            unsummed, limit = 0, max(limit, len(parts[0].values))
    return documents, sum_cells(parts, len(features), len(labels) or 1)
