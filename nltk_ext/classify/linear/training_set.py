"""Training documents that were read once and are held as a matrix, for a solver to pass over."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.counts import FeatureCounts, labeled_batches
from nltk_ext.classify.features.documents import Labeled, peek_kind
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.features.tfidf import CHARACTERS, NGRAMS, blocks_of
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.sparse_table import Cells, sum_cells
from nltk_ext.core.arrays import Bools, Floats, Ints, row_numbers, sums_by
from nltk_ext.core.preparation import Preparation, peek_preparation
from nltk_ext.core.vocabulary import UNKNOWN, Vocabulary


@dataclass(frozen=True)
class TrainingSet:
    """The count of each feature in each document, and each document's label.

    :ivar gold: for each document, the place of its label in `labels`.
    :ivar repeats: how many times each document counts. One that is held out has 0.
    :ivar blocks: for each feature, whether it is a word, or an n-gram of words or of characters.
    """

    extractor: FeatureExtractor
    preparation: Preparation
    features: list[Hashable]
    blocks: NDArray[np.int8]
    X: SparseRows
    labels: list[Any]
    gold: Ints
    repeats: Floats
    _encoder: DocumentEncoder  # which read the documents
    _first_ids: Ints  # the id that it gave each feature

    @classmethod
    def read(
        cls,
        labeled: Labeled,
        weights: Iterable[float] | None,
        extractor_for: Callable[[str], FeatureExtractor],
    ) -> TrainingSet:
        """Read (document, label) pairs. The extractor depends on the first document's kind."""
        labeled, preparation = peek_preparation(labeled)
        kind, pairs = peek_kind(labeled)
        extractor = extractor_for(kind)
        features: Vocabulary[Hashable] = Vocabulary()
        labels: Vocabulary[Hashable] = Vocabulary()
        encoder, gold, repeats = DocumentEncoder(extractor, features), [], []

        def batches() -> Iterator[DocumentBatch]:
            for batch, label_ids, amounts in labeled_batches(pairs, weights, encoder, labels):
                gold.append(label_ids)
                repeats.append(amounts)
                yield batch

        X = SparseRows.of_batches(batches(), features)
        columns = list(features), blocks_of(features, extractor), X
        rows = list(labels), np.hstack(gold), np.hstack(repeats)
        return cls(extractor, preparation, *columns, *rows, encoder, np.arange(len(features)))

    def documents(self) -> Floats:
        """How many documents each label has."""
        return sums_by(self.gold, self.repeats, len(self.labels))

    def of_documents(self, rows: Ints) -> TrainingSet:
        """Only these documents, with the features that they have."""
        X = self.X.take(rows)
        sample = replace(self, X=X, gold=self.gold[rows], repeats=self.repeats[rows])
        return sample.of_features(X.columns_in_use())

    def of_features(self, kept: Bools) -> TrainingSet:
        """Only the features that are `kept`."""
        if kept.all():
            return self
        features = list(compress(self.features, kept.tolist()))
        X, blocks, ids = self.X.of_columns(kept), self.blocks[kept], self._first_ids[kept]
        return replace(self, features=features, blocks=blocks, X=X, _first_ids=ids)

    def pass_on_words(self, encoder: DocumentEncoder) -> None:
        """Spare an encoder of these features the search for each word's character n-grams."""
        if self.extractor.char_ngrams:
            new_ids = np.full(len(self._encoder.vocabulary), UNKNOWN)
            new_ids[self._first_ids] = np.arange(len(self.features))
            encoder.character_ids.take_over(self._encoder.character_ids, new_ids)

    def as_read_by(self, extractor: FeatureExtractor) -> TrainingSet:
        """What `extractor` would have found. It may be binary, or leave out a whole block."""
        unwanted = [NGRAMS] * (extractor.ngrams == 1) + [CHARACTERS] * (not extractor.char_ngrams)
        data = self.of_features(~np.isin(self.blocks, unwanted))
        return replace(data, extractor=extractor, X=data.X.ones() if extractor.binary else data.X)

    def counts(self) -> FeatureCounts:
        """C(feature, label), as Naive Bayes needs it. Each feature is represented by its id."""
        X, rows = self.X, row_numbers(self.X.offsets)
        each = Cells(X.columns.astype(np.int64), self.gold[rows], X.values * self.repeats[rows])
        ids: Any = range(X.width)
        cells = sum_cells([each], X.width, len(self.labels))
        return FeatureCounts(ids, self.labels, self.documents(), cells)
