"""The lecture's classifier: a language model for each label."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from nltk_ext.classify.explanation import Explanation, Row, spans_of
from nltk_ext.classify.features.documents import (
    Document,
    Labeled,
    check_labels,
    check_mostly_labeled,
    check_present,
    peek_kind,
    split_pair,
)
from nltk_ext.classify.features.extractor import FEATURESET, STRING, FeatureExtractor, Tokenizer
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.priors import Priors, checked_priors, prior_probabilities
from nltk_ext.classify.scoring import LOG_OF_ZERO, NEXT_BEST, PRIOR, ScoringClassifier, is_tie, log2
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import checked_array
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import Preparation, peek_preparation
from nltk_ext.core.saving import State
lazy from nltk_ext.classify.label_counts import LabelCounts
lazy from nltk_ext.lm import ModifiedKneserNey
lazy from nltk_ext.lm.counted import CountedModel
lazy from nltk_ext.lm.family import Family


class LanguageModelClassifier(ScoringClassifier):
    """The label c for which P(c) × P(document | c) is highest, under c's own n-gram model.

    >>> texts = [("the cat and the hat", "en"), ("der Hund und die Katze", "de")]
    >>> LanguageModelClassifier.train(texts, characters=True).classify("that")
    'en'
    """

    def __init__(
        self,
        family: Family,
        labels: list[Any],
        shares: Floats,
        extractor: FeatureExtractor,
        characters: bool,
    ) -> None:
        self._set_labels(labels)
        self._family, self._shares, self._log_priors = family, shares, log2(shares)
        self._extractor, self._characters = extractor, characters

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        model: type[CountedModel] | None = None,
        order: int = 3,
        *,
        characters: bool = False,
        tokenizer: Tokenizer | None = None,
        priors: Priors | None = None,
        unk_cutoff: int = 1,
        **settings: Any,
    ) -> LanguageModelClassifier:
        """Learn from (document, label) pairs; a document is a token list or a string.

        :param model: a class of `nltk_ext.lm`. The default is `ModifiedKneserNey`.
        :param characters: model a string's characters, and not its words.
        :param tokenizer: for strings, in place of `tokenize`.
        :param priors: a number for each label, or "uniform", in place of the labels' shares.
        :param unk_cutoff: words seen fewer times than this, over all labels, are unknown.
        :param settings: the model's own, such as `k` or `discount`.
        """
        checked = checked_priors(priors)
        blank = Family.blank(model or ModifiedKneserNey, order, settings)
        labeled, preparation = peek_preparation(labeled)
        kind, pairs = peek_kind(labeled)
        _check_kind(kind, characters)
        if characters and tokenizer is not None:
            raise InvalidValueError("give characters or tokenizer, not both")
        extractor = FeatureExtractor(kind, tokenizer=tokenizer)
        counts = LabelCounts(blank.order, unk_cutoff)
        for row, (document, label) in enumerate(map(split_pair, pairs)):
            check_present(document, row)
            check_labels([label], row)
            counts.add(_tokens(document, extractor, characters), label)
        each = counts.over_one_vocabulary()
        labels = list(counts.documents)
        documents = np.array([*counts.documents.values()], float)
        check_mostly_labeled(kind, labels, documents)
        shares = prior_probabilities(checked, labels, documents)
        classifier = cls(Family(blank, each), labels, shares, extractor, bool(characters))
        classifier._record_preparation(preparation)
        if characters:
            classifier.preparation = Preparation("characters")
        return classifier

    def known_features(self) -> Collection[Any]:
        """The words, or the characters, of the shared vocabulary."""
        vocab = self._family.model(0).vocab
        return set(vocab) - {vocab.unk_label, "<s>", "</s>"}

    def language_model(self, label: Hashable) -> CountedModel:
        """A copy of the label's model, which can score, generate and explain."""
        model = self._family.model(self._label_id(label))
        model.preparation = self.preparation
        return model

    def _score(self, document: Document) -> tuple[list[float], int]:
        ((scores, sizes),) = self._batch_scores([document])
        return scores[0].tolist(), int(sizes[0])

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        """score(c) = log P(c) + Σ log P(w | the words before it, c)"""
        texts = (_tokens(document, self._extractor, self._characters) for document in documents)
        for bits, sizes in self._family.sentence_scores(texts, LOG_OF_ZERO):
            scores = (
                self._log_priors + bits * (sizes > 0)[:, np.newaxis]
            )  # no known word: the prior
            best = scores.max(axis=1, keepdims=True)
            yield np.where(is_tie(best, scores), best, scores), sizes

    def explain(
        self, document: Document, label: Any = NEXT_BEST, rival: Any = NEXT_BEST
    ) -> Explanation:
        """What each word, after those before it, adds to the log₂ odds of `label` against `rival`.

        By default they are the best label and the next best.
        """
        document = list(document) if isinstance(document, Iterator) else document
        scores, size = self._score(document)
        first, second = self._label_and_rival(scores, label, rival)
        tokens, factor = (
            _tokens(document, self._extractor, self._characters),
            self._calibration_factor(size),
        )
        prior = float(self._log_priors[first] - self._log_priors[second]) * factor
        added: dict[str, float] = defaultdict(float)
        occurrences: Counter[str] = Counter()
        shares = [0.0] * len(tokens)
        for place, ngram, bits in self._family.predictions(tokens, LOG_OF_ZERO) if size else ():
            share = float(bits[first] - bits[second]) * factor
            added[text := self._text(ngram)] += share
            occurrences[text] += 1
            if place < len(tokens):
                shares[place] = share
        rows: list[Row] = [(text, float(occurrences[text]), added[text]) for text in added]
        rows.sort(key=lambda row: -abs(row[2]))
        if self._characters:
            spans = list(zip(tokens, shares, strict=True))
        else:
            spans = spans_of(document, self._extractor, tokens, shares)
        return Explanation(
            [(PRIOR, None, prior), *rows], self._labels[first], self._labels[second], spans
        )

    def _text(self, ngram: tuple[str, ...]) -> str:
        return ("" if self._characters else " ").join(ngram)

    def _most_informative(self, n: int | None) -> Iterable[tuple[tuple[Any, Any], str, Floats]]:
        ngrams, bits = self._family.common_ngrams(LOG_OF_ZERO)
        top = np.argsort(-np.ptp(bits, axis=1), kind="stable")[:n]
        return [((ngrams[i], True), self._text(ngrams[i]), bits[i]) for i in top]

    def _uncalibrated_state(self) -> State:
        return {
            "family": self._family.state(),
            "labels": self._labels,
            "shares": self._shares,
            "extractor": vars(self._extractor),
            "characters": self._characters,
        }

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> LanguageModelClassifier:
        family, labels = Family.from_state(state["family"]), list(state["labels"])
        shares, extractor = state["shares"], FeatureExtractor.from_state(state["extractor"])
        checked_array(shares, "the priors", (len(labels),), low=0, high=1)
        if not len(labels) == len(set(labels)) == len(family):
            raise ValueError(f"the labels do not agree with the models: {describe(labels)}")
        _check_kind(extractor.kind, characters := bool(state["characters"]))
        return cls(family, labels, shares, extractor, characters)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self._labels)} labels, each a {self._family}>"


def _check_kind(kind: str, characters: bool) -> None:
    if kind == FEATURESET or (characters and kind != STRING):
        wanted = "strings, to take their characters" if characters else "words in order"
        raise InvalidTypeError(f"this classifier needs {wanted}, but was given a {kind}")


def _tokens(document: Any, extractor: FeatureExtractor, characters: bool) -> list[Any]:
    if characters:
        extractor.check_kind(document)
        return list(unicodedata.normalize("NFC", document))
    if isinstance(document, set | frozenset):
        raise InvalidTypeError("this classifier needs words in order, but a set has none")
    return list(extractor.tokens(document))
