"""Linear interpolation of finished language models."""

import copy
import os
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from typing import Any, Self

import numpy as np
from nltk.lm import Vocabulary

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.files import StrPath
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.preparation import AS_WRITTEN, Preparation, joint_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lm.arpa.model import ArpaModel
from nltk_ext.lm.arpa.reader import load_arpa
from nltk_ext.lm.base import Context, NgramModel
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import Sentences, Words
from nltk_ext.lm.counting.summing import combine
from nltk_ext.lm.counting.trie import BLOCK, Trie, TrieBuilder, flattened
from nltk_ext.lm.counting.vocabularies import is_closed, members, vocabulary_of
from nltk_ext.lm.explanation import title
from nltk_ext.lm.progress import progress_if_large
from nltk_ext.lm.scoring.mixed import MixedScorer
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.stupid_backoff import StupidBackoff
from nltk_ext.lm.tuning import held_out_ids
from nltk_ext.probability.weights import checked_weights, fitted_weights

type Models = Iterable[NgramModel | StrPath]


class Mixture(NgramModel):
    """P(w | h) = λ₁ P₁(w | h) + λ₂ P₂(w | h) + ..., for models of any orders and vocabularies.

    It knows the words of all its models. A model gives 0 to a word that only the others know.

    :param models: language models, which are copied, or the names of ARPA files.
    :param weights: the λs, which sum to 1.

    >>> from nltk_ext.lm import MLE
    >>> models = [MLE.train([["a", "b"]], order=2), MLE.train([["a", "c"]], order=2)]
    >>> Mixture(models, [0.75, 0.25]).score("b", ["a"])
    0.75
    """

    def __init__(self, models: Models, weights: Iterable[float]) -> None:
        self._models = _checked_models(models)
        self._weights = checked_weights(weights, len(self._models), "models")
        self._weighted = [*compress(self._models, self._weights)]
        self.preparation = _shared_preparation(self._weighted)
        vocab = _shared_vocabulary(self._weighted)
        words = Words.of(members(vocab))
        self._counts = NgramCounts.of_listed(TrieBuilder(np.ones(len(words))).trie(), words, vocab)
        scorers = [model._current() for model in self._weighted]
        self._mixed = MixedScorer(scorers, [*filter(None, self._weights)], words)

    @classmethod
    def train(cls, models: Models, held_out: Sentences) -> Self:
        """The mixture under which `held_out`, lists of words, is likeliest, as found by EM."""
        models = _checked_models(models)
        even = cls(models, [1 / len(models)] * len(models))
        scorer = even._mixed
        ids, predicted = held_out_ids(scorer, held_out, _evidence(even.preparation))
        probs = np.array([own.probabilities(ids)[predicted] for own in scorer.components])
        has_estimate = np.array([own.has_estimate(ids)[predicted] for own in scorer.components])
        return cls(models, fitted_weights(probs.T, np.ones(probs.shape[1]), has_estimate.T))

    @property
    def models(self) -> tuple[NgramModel, ...]:
        """Copies of the models."""
        return tuple(map(copy.copy, self._models))

    @property
    def weights(self) -> tuple[float, ...]:
        """Each model's λ."""
        return self._weights

    @property
    def order(self) -> int:
        """The highest of the models' orders."""
        return self._mixed.order

    def _current(self) -> MixedScorer:
        return self._mixed

    def explain(self, word: str, context: Context = None) -> Table[tuple[Any, ...]]:
        """Each model's part in P(word | context). A model's own `explain` has the rest."""
        scorer, (asked, ngram) = self._mixed, self._asked(word, context)
        ids, total = np.array(asked, np.int64), scorer.probability(asked)
        rows: list[tuple[Any, ...]] = []
        lambdas = scorer.lambdas(ids)[:, -1].tolist()
        for model, own, weight in zip(self._weighted, scorer.components, lambdas, strict=True):
            prob = own.probability(ids)
            order = own.scorer.orders(own.own_ids[ids]).item(-1) if prob else None
            rows.append((repr(model), order, weight, prob, weight * prob))
        rows.append(("sum", None, sum(lambdas), None, total))
        return Table(rows, ("model", "order", "λ", "P", "λ × P"), title(ngram, total))

    def _backoff_tables(self) -> Scorer:
        """One backoff model with the n-grams of all the models.

        Each of those has the mixture's own probability. The others back off, which is close.
        """
        if not self._scores_by_tables():
            return super()._backoff_tables()  # which refuses
        scorer = self._mixed
        tables = [model._backoff_tables() for model in self._weighted]
        tries = (own.trie.up_to(own.order) for own in tables)
        new_ids = (own.shared_ids for own in scorer.components)
        trie = combine(zip(tries, new_ids, strict=True), len(scorer.words))
        probs, done = np.empty(len(trie.keys)), 0
        with progress_if_large("mixing", len(probs)) as advance:
            for own in parallel_map(self._probabilities, _blocks_of_rows(trie)):
                probs[done : (done := done + len(own))] = own
                advance(len(own))
        return ArpaModel.of_probabilities(trie, probs, scorer, self.vocab)._current()

    def _probabilities(self, rows: Ints) -> Floats:
        return self._mixed.ngram_probabilities(*flattened([rows]))

    def _state(self) -> State:
        return {"models": self._models, "weights": self._weights}

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, from {len(self._models)} models>"


def _blocks_of_rows(trie: Trie) -> Iterator[Ints]:
    for n in range(1, trie.depth + 1):
        first, stop = trie.starts[n - 1 : n + 1]
        for start in range(first, stop, BLOCK // n):
            yield trie.rows(slice(start, min(start + BLOCK // n, stop)), n)


def _checked_models(models: Models) -> tuple[NgramModel, ...]:
    check_iterable(models, "models must be a list of language models", but_not=str)
    if not (checked := tuple(map(_checked_model, models))):
        raise InvalidValueError("models is empty: there is nothing to mix")
    return checked


def _checked_model(model: Any) -> NgramModel:
    if isinstance(model, str | os.PathLike):
        return load_arpa(model)
    if not isinstance(model, NgramModel) or not model._scores_by_tables():
        raise InvalidTypeError(
            "a mixture takes trained models of nltk_ext.lm, with their own scoring methods, and "
            f"the names of ARPA files, not {describe(model)}"
        )
    if isinstance(model, StupidBackoff):
        raise InvalidValueError("StupidBackoff's scores do not sum to 1, so it cannot be mixed")
    model._current()  # so that the model and its copy share their probabilities
    return copy.copy(model)


def _shared_vocabulary(models: list[NgramModel]) -> Vocabulary:
    """The words of all the models, with the first label that one has for the unknown word."""
    labels = (model.vocab.unk_label for model in models if not is_closed(model.vocab))
    label = next(labels, None)
    words = dict.fromkeys(chain.from_iterable(model._current().names[1:] for model in models), 1)
    if label in words:
        raise InvalidValueError(
            f"{label!r} is the unknown word of one model, but an ordinary word of another; "
            f"train that one with unk_label={label!r}"
        )
    return vocabulary_of(words, 1, label)


def _evidence(preparation: Preparation) -> Preparation:
    """Another toolkit's ARPA file does not tell whether its text was put in lower case."""
    return AS_WRITTEN if preparation == AS_WRITTEN._replace(is_known=True) else preparation


def _shared_preparation(models: list[NgramModel]) -> Preparation:
    """How the models' texts were prepared, which must have been alike."""
    first = max(models, key=lambda model: _evidence(model.preparation).is_known)
    for model in models:
        ours, theirs = (
            (_evidence(own.preparation), own._current().names[1:]) for own in (first, model)
        )
        joint_preparation(*ours, *theirs)
    return first.preparation
