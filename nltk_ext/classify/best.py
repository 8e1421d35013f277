"""`train_best`: try a few classifiers by cross-validation, and train the one that does best."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.calibration import fit_calibration
from nltk_ext.classify.counted import AUTO
from nltk_ext.classify.cross_validation.candidates import (
    Candidate,
    MarginCandidate,
    NaiveBayesCandidate,
    takes,
)
from nltk_ext.classify.features.documents import (
    Labeled,
    check_mostly_labeled,
    peek_kind,
    size_in_characters,
    split_pair,
)
from nltk_ext.classify.features.extractor import FEATURESET, STRING
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.features.tfidf import CHARACTERS, WORDS
from nltk_ext.classify.features.tokenizers import WITH_PUNCTUATION
from nltk_ext.classify.language_models import LanguageModelClassifier
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.naive_bayes import MultinomialNBClassifier
from nltk_ext.classify.nbsvm import NBSVMClassifier
from nltk_ext.classify.scoring import ScoringClassifier
from nltk_ext.classify.sparse_table import MAX_WEIGHTS
from nltk_ext.classify.svm import MANY_FEATURES, SVMClassifier
from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.table import Figures

MOST_CHARACTERS = 60_000_000  # that an SVM is trained on
# An SVM's work is the values in its matrix, times the labels that need an SVM of their own.
_MOST_WORK = 20_000_000_000
_WORK_TO_CHOOSE = 15_000_000  # for more, the choice is made on a sample
_WORK_FOR_FIVE_FOLDS = 500_000
_SMALLEST_SAMPLE, _LARGEST_SAMPLE = 1500, 20_000  # documents
_FEWEST = 10  # documents, to cross-validate on
_SMALL = 200  # documents, which are not worth threads
_FEW_LABELS = 4
_ENOUGH = 50  # documents, to calibrate by or to prefer another model to the first
_COLUMNS = ("model", "accuracy", "macro_f1")


class _HeldOut(NamedTuple):
    """The scores that each document got from a model that had not seen it."""

    scores: Floats
    sizes: Ints
    gold: Ints

    def is_right(self) -> Bools:
        return self.scores.argmax(axis=1) == self.gold  # type: ignore[no-any-return]

    def figures(self) -> tuple[float, float]:
        """The accuracy and the macro-F1."""
        n, is_right = self.scores.shape[1], self.is_right()
        both = np.bincount(np.append(self.gold, self.scores.argmax(axis=1)), minlength=n)
        right = np.bincount(self.gold[is_right], minlength=n)
        return float(is_right.mean()), float((2 * right[both > 0] / both[both > 0]).mean())

    def merit(self) -> float:
        """Accuracy matters most, but a model that never gives the rare labels is a poor one."""
        accuracy, macro_f1 = self.figures()
        return (2 * accuracy + macro_f1) / 3


@takes_columns
def train_best(
    labeled: Labeled, *, weights: Iterable[float] | None = None, **options: Any
) -> ScoringClassifier:
    """The classifier that cross-validates best on (document, label) pairs, trained on them all.

    It is calibrated from its folds, and its `candidates` shows how each model did.

    :param weights: for each document, how many times it counts.
    :param options: any of a `train`. Only the models that take them all are tried.

    >>> reviews = [("great fun", "pos"), ("a dull plot", "neg"), ("great", "pos"), ("dull", "neg")]
    >>> train_best(reviews).classify("Great acting")
    'pos'
    """
    kind, pairs = peek_kind(labeled)
    options = {n: [*v] if isinstance(v, Iterator) else v for n, v in options.items()}
    if not (candidates := _candidates(kind, options)):
        return _only_choice(pairs, weights, options)
    held, is_whole = _read_ahead(pairs)
    can_be_naive_bayes = takes(MultinomialNBClassifier, options)
    if not is_whole and can_be_naive_bayes:
        too_long = f"over {MOST_CHARACTERS:,} characters are too many for an SVM"
        return _tuned_naive_bayes(chain(held, pairs), weights, options, too_long)
    extractors = [candidate.extractor(kind) for candidate in candidates]
    widest = max(extractors, key=lambda e: (bool(e.char_ngrams), e.ngrams))
    widest = replace(widest, binary=all(e.binary for e in extractors))
    data = TrainingSet.read(chain(held, pairs), weights, lambda _: widest)
    documents = data.documents()
    check_mostly_labeled(kind, data.labels, documents)
    if can_be_naive_bayes and (reason := _why_no_svm(data)):
        return _tuned_naive_bayes(held, None if weights is None else data.repeats, options, reason)
    del held
    if len(data.labels) > _FEW_LABELS:  # these take long with many labels, and seldom win
        candidates = [c for c in candidates if c.name not in _FOR_FEW_LABELS]
    if documents.max() < 2 * documents.min():
        candidates = [c for c in candidates if c.name != _UNWEIGHTED]
    return _best_of(candidates, data)


_PRESENCE, _UNWEIGHTED = "SVM on presence, with ratios", "SVM without class weights"
_FOR_FEW_LABELS = (_PRESENCE, _UNWEIGHTED)


def _candidates(kind: str, options: dict[str, Any]) -> list[Candidate]:
    """The models that take the user's options, and that those options do not contradict."""
    shared = {"tokenizer": WITH_PUNCTUATION} if kind == STRING else {}
    bigrams = {} if kind == FEATURESET else {"ngrams": 2}
    variants: list[tuple[str, Any, dict[str, Any], dict[str, Any]]] = [
        # The name, the class, what sets it apart, and the defaults that the user may override.
        ("SVM", SVMClassifier, {}, {}),
        ("SVM with ratios", SVMClassifier, {"ratios": 0.5}, {}),
        (_PRESENCE, SVMClassifier, {"weighting": "presence", "ratios": 0.5}, {"C": 3.0}),
        (_UNWEIGHTED, SVMClassifier, {"class_weights": None}, {}),
        ("NBSVM", NBSVMClassifier, {}, bigrams),
        ("Naive Bayes", MultinomialNBClassifier, {}, {"alpha": AUTO, "binary": True, **bigrams}),
    ]
    if options.keys() & {"unlabeled", "estimator"}:  # their folds cannot be had from one matrix
        return []
    candidates: list[Candidate] = []
    for name, model, own, defaults in variants:
        is_counted = model is MultinomialNBClassifier
        fits = is_counted or not isinstance(options.get("alpha"), str)
        if fits and takes(model, options) and not own.keys() & options.keys():
            make = NaiveBayesCandidate if is_counted else MarginCandidate
            candidates.append(make(name, model, shared | own | defaults | options))
    return candidates


def _only_choice(
    pairs: Labeled, weights: Iterable[float] | None, options: dict[str, Any]
) -> ScoringClassifier:
    """The one model that takes some unusual option."""
    options = options if weights is None else {**options, "weights": weights}
    for model in (MultinomialNBClassifier, LanguageModelClassifier):
        if takes(model, options):
            return model.train(pairs, **options)
    raise InvalidTypeError(f"no classifier takes the options {', '.join(sorted(options))}")


def _read_ahead(pairs: Iterator[Any]) -> tuple[list[Any], bool]:
    """As many pairs as an SVM can hold, and whether those are all."""
    held, size = [], 0
    for document, label in map(split_pair, pairs):
        document = list(document) if isinstance(document, Iterator) else document
        held.append((document, label))
        size += 1 + size_in_characters(document)
        if size > MOST_CHARACTERS:
            return held, False
    return held, True


def _work(data: TrainingSet) -> int:
    return len(data.X.values) * (1 if len(data.labels) == 2 else len(data.labels))


def _why_no_svm(data: TrainingSet) -> str | None:
    if np.count_nonzero(data.documents()) < max(len(data.labels), 2):
        return "an SVM needs two labels or more, each with a document"
    if data.X.width * len(data.labels) <= MAX_WEIGHTS / 10:
        return None
    in_several = np.bincount(data.X.columns, minlength=data.X.width) > 1
    features = int(np.count_nonzero(in_several | (data.blocks == WORDS)))
    features = features if data.X.width > MANY_FEATURES else data.X.width
    most = max(features, int((data.blocks != CHARACTERS).sum()))  # NBSVM keeps all bigrams
    if most * len(data.labels) > MAX_WEIGHTS or _work(data) > _MOST_WORK:
        return f"{len(data.labels):,} labels with {most:,} features are too many for an SVM"
    return None


def _tuned_naive_bayes(
    pairs: Labeled, weights: Iterable[float] | None, options: dict[str, Any], reason: str
) -> ScoringClassifier:
    """Naive Bayes, which reads any amount of data once, and says why it was the only choice."""
    options = {"alpha": AUTO, **options}
    model = MultinomialNBClassifier.train(pairs, weights=weights, **options)
    title, rows = f"Chose Naive Bayes with alpha {model.alpha:g}, because {reason}", []
    if (tuned := model._left_out) is not None and len(model.labels()) > 1:
        held_out = _HeldOut(*tuned[1:])
        _calibrate(model, held_out)
        rows = [("Naive Bayes, leaving one out", *held_out.figures())]
    if len(model.labels()) > 1:
        warnings.warn(title, UserWarning, stacklevel=4)
    model.candidates = Figures(rows, _COLUMNS, title)
    return model


def _best_of(candidates: list[Candidate], data: TrainingSet) -> ScoringClassifier:
    rows = _in_stratified_order(data)
    if len(rows) < _FEWEST:
        candidates[0].prepare(data)
        model = candidates[0].trained()
        title = f"Chose {candidates[0].name}; {len(rows)} documents are too few to compare models"
        model.candidates = Figures([], _COLUMNS, title)
        return model
    size = max(int(len(rows) * _WORK_TO_CHOOSE / max(_work(data), 1)), _SMALLEST_SAMPLE)
    size = min(size, _LARGEST_SAMPLE, len(rows))
    is_sample = size < len(rows)
    sample = data.of_documents(rows[np.arange(size) * len(rows) // size]) if is_sample else data
    k = 5 if _work(sample) < _WORK_FOR_FIVE_FOLDS else 3
    rows = _in_stratified_order(sample)
    folds = [np.isin(np.arange(sample.X.height), rows[fold::k]) for fold in range(k)]

    # With more labels than two, their SVMs already keep the threads busy.
    each: Any = parallel_map if len(data.labels) == 2 and size > _SMALL else map
    results = []
    with progress_bar("choosing a model", total=len(candidates) * k + 1) as bar:
        for candidate in candidates:
            candidate.prepare(sample)
            parts = []
            for fold, part in zip(folds, each(candidate.scores, folds), strict=True):
                parts.append((*part, sample.gold[fold]))
                bar.update()
            results.append(_HeldOut(*map(np.concatenate, zip(*parts, strict=True))))
        best = _winner(results)
        winner = candidates[best]
        if is_sample:
            winner.prepare(data)
        model = winner.trained()
    _calibrate(model, results[best])
    of = f"a sample of {size:,}" if is_sample else f"{size:,}"
    title = f"Chose {winner.name}, by {k} folds of {of} documents"
    if results[best].merit() < max(result.merit() for result in results):
        title += "; no other is clearly better"
    table = [(c.name, *result.figures()) for c, result in zip(candidates, results, strict=True)]
    model.candidates = Figures(table, _COLUMNS, title)
    return model


def _in_stratified_order(data: TrainingSet) -> Ints:
    """The documents that count, by label and else at random: every k-th is a fair sample."""
    rows: Ints = np.random.default_rng(0).permutation(np.flatnonzero(data.repeats > 0))
    return rows[np.argsort(data.gold[rows], kind="stable")]


def _winner(results: list[_HeldOut]) -> int:
    """The best one, if it beats the first by more than the standard error of their difference.

    The first is the best on most data, and on few documents another can easily win by luck.
    """
    first, best = results[0], max(range(len(results)), key=lambda i: results[i].merit())
    disagreements = np.count_nonzero(results[best].is_right() != first.is_right())
    error = np.sqrt(disagreements + 1) / len(first.gold)
    is_clear = results[best].merit() - first.merit() > error
    return best if is_clear and len(first.gold) >= _ENOUGH else 0


def _calibrate(model: ScoringClassifier, held_out: _HeldOut) -> None:
    if len(held_out.gold) >= _ENOUGH:
        with suppress(InvalidValueError):  # no document has a feature that another one has
            model._calibration = fit_calibration(*held_out)
