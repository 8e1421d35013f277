"""Many labels, long streams, the stated limits and Ctrl-C."""

import _thread
import random
import threading
import time
import tracemalloc
import weakref
from itertools import pairwise

import nltk
import numpy as np
import pytest

from nltk_ext import NltkExtError
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    LanguageModelClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
)
from nltk_ext.classify.linear import solver
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.sparse_table import Cells, SparseTable
from nltk_ext.lm import ModifiedKneserNey
from nltk_ext.probability import (
    GoodTuringProbDist,
    InterpolatedConditionalProbDist,
    KatzConditionalProbDist,
    KatzProbDist,
)
from tests.helpers.featuresets import assert_same, random_featuresets


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def apart(labels, words):
    """Each label has one document, with words of its own."""
    return [([f"{label}.{i}" for i in range(words)], label) for label in range(labels)]


@pytest.mark.parametrize("seed", range(5))
def test_a_sparse_tables_extremes_are_those_of_its_rows(seed):
    rng = np.random.default_rng(seed)
    has_cell = rng.random((4000, 40)) < rng.random((4000, 1)) ** 4 + (np.arange(40) < 2) / 2
    has_cell[0] = True
    defaults = np.where(rng.random((3, 40)) < 0.2, np.nan, np.arange(40.0) * [[1], [-1], [0]])
    values = np.where(rng.random(has_cell.sum()) < 0.1, np.nan, rng.normal(size=has_cell.sum()))
    table = SparseTable(Cells(*np.nonzero(has_cell), values), defaults, rng.integers(3, size=4000))
    rows = defaults[table.default_of]
    rows[has_cell] = values
    expected = np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
    np.testing.assert_array_equal(WeightMatrix(table).extremes(), expected)
    np.testing.assert_array_equal(table.max_over_labels(), expected[1])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (NaiveBayesClassifier, {}),
        (MultinomialNBClassifier, {"estimator": KatzProbDist}),
        (BernoulliNBClassifier, {"max_features": 9000, "select_by": "chi2"}),
        (ComplementNBClassifier, {"norm": True}),
    ],
)
def test_nothing_is_made_for_each_pair_of_feature_and_label(model, options):
    labeled = apart(1000, 10)  # their table would take 80 MB

    def use():
        classifier = model.train(labeled, **options)
        assert classifier.classify(labeled[7][0]) == 7
        assert classifier.explain(labeled[7][0], rival=8).log_odds > 0
        assert len(classifier.most_informative_features(5)) == 5

    assert peak_of(use) < 15e6


def test_ties_among_many_labels_are_nltks_with_no_distribution_made(monkeypatch):
    train = list(zip(random_featuresets(0, 60, 3, "ab"), range(60), strict=True))
    ours, theirs = NaiveBayesClassifier.train(train), nltk.NaiveBayesClassifier.train(train)
    monkeypatch.delattr(nltk.LidstoneProbDist, "__init__")  # to make one now would fail
    assert_same(ours, theirs, random_featuresets(1, 30, 3, "abc"))


def test_a_model_that_is_dense_by_nature_is_refused_past_its_limit():
    texts = apart(4000, 7)
    featuresets = [(dict.fromkeys(words, True), label) for words, label in texts]
    fractions = [({w: 1 + random.Random(w).random() for w in words}, y) for words, y in texts]
    for train, limit in [
        (lambda: NBSVMClassifier.train(texts), "100,000,000"),
        (lambda: ComplementNBClassifier.train(fractions, norm=True), "100,000,000"),
        (lambda: ComplementNBClassifier.train(texts, estimator=KatzProbDist), "20,000,000"),
        (lambda: NaiveBayesClassifier.train(featuresets, nltk.MLEProbDist), "20,000,000"),
        (lambda: MultinomialNBClassifier.train(texts, ngrams=101), "at most 100,"),
    ]:
        with pytest.raises(NltkExtError, match=limit):
            train()


def test_the_language_models_limit_counts_the_words_that_are_kept():
    labeled = apart(500, 400)
    with pytest.raises(NltkExtError, match="200,003 × 500 labels, but its limit is 100,000,000"):
        LanguageModelClassifier.train(labeled, order=1)
    assert len(LanguageModelClassifier.train(labeled, order=1, unk_cutoff=2).labels()) == 500


@pytest.mark.parametrize("unk_cutoff", [1, 3])
def test_the_language_models_are_counted_as_their_documents_pass(unk_cutoff):
    rng, was_still_held = random.Random(0), []
    labeled = [([*rng.choices("abcdefgh", k=5), str(i // 2)], "xy"[i % 3 % 2]) for i in range(90)]
    long_text = ["a", "b"] * 50_000

    class Word(str):
        """Unlike a str, this can be watched through a weak reference."""

    def stream():
        yield from labeled[:45]
        yield ["a", word := Word("a")], "x"
        watched = weakref.ref(word)
        del word
        yield from [(long_text, "x")] * 30
        was_still_held.append(watched() is not None)
        yield from labeled[45:]

    classifier = LanguageModelClassifier.train(stream(), unk_cutoff=unk_cutoff)
    assert was_still_held == [False]
    words = nltk.FreqDist(word for document, _ in labeled for word in document)
    known = [word for word in words if words[word] >= unk_cutoff]
    sents = [document for document, _ in labeled]
    own = ModifiedKneserNey.train([d for d, label in labeled if label == "y"], vocabulary=known)
    found = classifier.language_model("y").logscore_sents(sents)
    assert found == pytest.approx(own.logscore_sents(sents))


@pytest.mark.parametrize(
    "model", [NaiveBayesClassifier, MultinomialNBClassifier, LanguageModelClassifier]
)
def test_new_words_leave_nothing_behind(model):
    classifier = model.train(apart(3, 40))

    def stream(start):
        for i in range(start, start + 300):
            classifier.classify([f"{i}/{j}" for j in range(40)])

    stream(0)
    assert peak_of(lambda: stream(300)) < 100e3  # the words take 700 kB


def test_ctrl_c_ends_the_svms_solvers_on_all_threads(ctrl_c, monkeypatch):
    pressed, passes = threading.Lock(), []

    def never_converging(X, y, softness, scales, active, *_):
        # Not at once, since a thread that is still being started cannot be waited for.
        if len(passes) > 20 and pressed.acquire(blocking=False):
            _thread.interrupt_main()
        passes.append(time.sleep(0.01))
        return len(active), 1.0

    monkeypatch.setattr(solver, "_sweep", never_converging)
    monkeypatch.setattr(solver, "_WORTH_THREADS", 0)
    monkeypatch.setenv("NLTK_EXT_THREADS", "2")
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        NBSVMClassifier.train(apart(3, 2))
    assert len(passes) < 500  # each solver would make thousands
    assert threading.active_count() <= threads


def test_a_mixture_without_bins_keeps_no_vocabulary_for_each_context():
    words = [str(int(3000 ** random.Random(i).random())) for i in range(4000)]
    counts, followers = nltk.FreqDist(words), nltk.ConditionalFreqDist(pairwise(words))
    orders = [
        nltk.ConditionalProbDist(followers, GoodTuringProbDist),
        KatzConditionalProbDist(followers, KatzProbDist(nltk.FreqDist(words[:2000]))),
        KatzProbDist(counts),
    ]
    mixed = InterpolatedConditionalProbDist(orders, [0.3, 0.3, 0.4])
    assert peak_of(lambda: [mixed[context].prob("1") for context in followers]) < 5e6
    for context in ("1", "2", "50", words[-2], "new"):
        assert sum(map(mixed[context].prob, [*counts, "new"])) == pytest.approx(1)
