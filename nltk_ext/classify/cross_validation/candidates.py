"""The models that `train_best` tries, each cross-validated on documents that were read once."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np

from nltk_ext.classify.counted import AUTO, TrainingOptions
from nltk_ext.classify.features.extractor import FEATURESET, FeatureExtractor, FeatureOptions
from nltk_ext.classify.features.tfidf import Tfidf
from nltk_ext.classify.leave_one_out import tune_alpha
from nltk_ext.classify.linear.margins import Learner, MarginClassifier, one_against_rest
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.naive_bayes import MultinomialNBClassifier
from nltk_ext.classify.scoring import ScoringClassifier
from nltk_ext.core.arrays import Bools, Floats, Ints, row_numbers, sums_by
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary

_ROUGH = 0.3  # the solver's tolerance in a fold, which is close enough to compare models by


def takes(model: Any, options: dict[str, Any]) -> bool:
    """Whether the `train` of a class has all these options."""
    return options.keys() <= signature(model.train).parameters.keys()


@dataclass
class Candidate:
    """A class of model, and the options for its `train`."""

    name: str
    model: Any
    options: dict[str, Any]

    def extractor(self, kind: str) -> FeatureExtractor:
        """How it finds its features."""
        raise NotImplementedError

    def prepare(self, data: TrainingSet) -> None:
        """Do once what all the folds of `data` share."""
        raise NotImplementedError

    def scores(self, held_out: Bools) -> tuple[Floats, Ints]:
        """The scores of some documents from a model of the others, and their known features."""
        raise NotImplementedError

    def trained(self) -> ScoringClassifier:
        """The model of all the documents that were last prepared."""
        raise NotImplementedError


class MarginCandidate(Candidate):
    """An SVM or NBSVM. Its idf needs no labels, so that is found once, from all the folds."""

    model: type[MarginClassifier]
    _data: TrainingSet
    _tfidf: Tfidf | None

    @cached_property
    def _learner(self) -> Learner:
        return self.model._learner(**self.options)

    def extractor(self, kind: str) -> FeatureExtractor:
        return self._learner.extractor(kind)

    def prepare(self, data: TrainingSet) -> None:
        own = data.as_read_by(self.extractor(data.extractor.kind))
        self._data, self._tfidf = self._learner.weighted(own)

    def scores(self, held_out: Bools) -> tuple[Floats, Ints]:
        data, rough = self._data, copy(self._learner)
        rough.tolerance = _ROUGH
        table = one_against_rest(rough, replace(data, repeats=data.repeats * ~held_out))
        X = data.X.take(np.flatnonzero(held_out))
        is_known = table[:-1].any(axis=1, keepdims=True).astype(np.float64)
        return X.times(table[:-1]) + table[-1], X.ones().times(is_known)[:, 0].astype(np.int64)

    def trained(self) -> ScoringClassifier:
        return self.model._fit(self._learner, self._data, self._tfidf)


class NaiveBayesCandidate(Candidate):
    """Multinomial Naive Bayes. Unless α is given, it is chosen once, from all the folds."""

    _data: TrainingSet
    _options: TrainingOptions

    def extractor(self, kind: str) -> FeatureExtractor:
        given = {
            name: value for name, value in self.options.items() if name in FeatureOptions._fields
        }
        return FeatureOptions(**given).extractor(kind)

    def prepare(self, data: TrainingSet) -> None:
        self._data = data = data.as_read_by(self.extractor(data.extractor.kind))
        given = {n: value for n, value in self.options.items() if n not in FeatureOptions._fields}
        is_auto = given["alpha"] == AUTO
        given["alpha"] = 1.0 if is_auto else given["alpha"]
        self._options = options = TrainingOptions(**given)
        if is_auto:
            more = options.priors, options.class_weights
            options.alpha = tune_alpha(data.counts(), data.X, data.gold, data.repeats, *more).alpha

    def scores(self, held_out: Bools) -> tuple[Floats, Ints]:
        data = self._data
        counts = replace(data, repeats=data.repeats * ~held_out).counts()
        seen = np.flatnonzero(is_seen := counts.feature_totals() > 0)
        cells = counts.cells._replace(features=(is_seen.cumsum() - 1)[counts.cells.features])
        numbers: Any = range(len(seen))  # a vocabulary would take most of the time
        counts = replace(counts, features=numbers, cells=cells)
        model = MultinomialNBClassifier._from_counts(counts, data.extractor, self._options)
        ids = np.full(data.X.width, UNKNOWN)  # the model's own id for each column
        if (selected := model._encoder.vocabulary) is not numbers:
            seen = seen[np.fromiter(selected, np.int64)]
        ids[seen] = np.arange(len(seen))
        batch = data.X.take(np.flatnonzero(held_out)).batch()
        scores, sizes = model._score_batch(batch := batch._replace(ids=ids[batch.ids]))
        if data.extractor.kind != FEATURESET:  # each occurrence of a word counts
            known = batch.counts * (batch.ids != UNKNOWN)
            sizes = sums_by(row_numbers(batch.offsets), known, len(sizes)).astype(np.int64)
        return scores, sizes

    def trained(self) -> ScoringClassifier:
        data = self._data
        counts = replace(data.counts(), features=FixedVocabulary.of(data.features).compacted())
        model = MultinomialNBClassifier._from_counts(counts, data.extractor, self._options)
        return model._record_preparation(data.preparation)
