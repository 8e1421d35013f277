"""NaN as a value, None as a label, unlabelled documents, lambdas in pickles, and calibration."""

import copy
import math
import pickle
import random
import re
import sys
from collections import Counter
from functools import partial
from types import SimpleNamespace

import cloudpickle
import dask
import dask.bag
import nltk
import numpy as np
import pandas as pd
import pytest

import nltk_ext
from nltk_ext import NltkExtError, UnsavableError, distributed
from nltk_ext.classify import (
    LanguageModelClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
    Vectorizer,
)
from nltk_ext.core.model_file import codec, container
from nltk_ext.evaluate import cross_validate
from nltk_ext.probability import KatzProbDist
from tests.helpers.classifiers import COUNTED, each_counted, each_model, posteriors
from tests.helpers.documents import CHINA, random_documents

NANS = [partial(float, "nan"), partial(np.float32, "nan"), lambda: np.nan, lambda: pd.NA]
WIDE = dict.fromkeys(range(40), True)
SHAPES = {
    "value": lambda v: {"f": v},
    "wide": lambda v: {**WIDE, "f": v},
    "tuple": lambda v: {"f": ("x", (v, 1))},
    "tokens": lambda v: [v, "x", copy.copy(v)],
}


class OwnDistribution(nltk.DictionaryProbDist):
    """The classifier cannot tabulate a class that it does not know."""


def with_gaps(shape, gap=None):
    """Data in which "a" mostly has a gap, which by default is each kind of NaN in turn."""
    values = [gap or NANS[i % 4]() if i % 3 else i % 2 for i in range(36)]
    return [(shape(v), "a" if i % 3 and i % 7 else "b") for i, v in enumerate(values)]


def reloaded(model, tmp_path):
    model.save(tmp_path / "m")
    return nltk_ext.load(tmp_path / "m")


def pickled(model):
    return pickle.loads(pickle.dumps(model))


def on_dask(model, labeled, **options):
    with dask.config.set(scheduler="synchronous"):
        bag = dask.bag.from_sequence(labeled, npartitions=3)
        return distributed.train_classifier(model, bag, **options)


def assert_alike(found, expected, data, plain=None):
    assert posteriors(found, data) == pytest.approx(posteriors(expected, plain or data))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("options", [{}, {"min_count": 2}, {"estimator": KatzProbDist}], ids=str)
def test_all_nans_are_one_value(shape, options, tmp_path):
    data, plain = with_gaps(shape), with_gaps(shape, "gap")
    train = partial(NaiveBayesClassifier.train, **options)
    expected = train(plain)
    for found in (
        train(data),
        reloaded(train(data), tmp_path),
        copy.deepcopy(train(data)),
        pickled(train(data[:9])).update(data[9:]),
        reloaded(train(data[:9]), tmp_path).merge(pickled(train(data[9:]))),
        on_dask(NaiveBayesClassifier, data, **options),
    ):
        assert_alike(found, expected, data, plain)
        for (ours, _), (theirs, _) in zip(data[:6], plain, strict=False):
            assert found.explain(ours).log_odds == pytest.approx(expected.explain(theirs).log_odds)
        assert len(found.most_informative_features()) == len(expected.most_informative_features())
    folded = [cross_validate(train, own, 3).scores() for own in (data, plain)]
    assert folded[0] == folded[1]


@each_model
@pytest.mark.parametrize(("shape", "ngrams"), [("tuple", 1), ("tokens", 1), ("tokens", 2)])
def test_nans_in_tokens_and_tuples_are_one_feature(model, shape, ngrams, tmp_path):
    data, plain = with_gaps(SHAPES[shape]), with_gaps(SHAPES[shape], "gap")
    found = reloaded(model.train(data, ngrams=ngrams), tmp_path)
    assert_alike(found, model.train(plain, ngrams=ngrams), data, plain)


def test_a_vectorizer_has_one_column_for_nan(tmp_path):
    documents = [["x", nan(), nan()] for nan in NANS]
    vectorizer = reloaded(Vectorizer.train(documents), tmp_path)
    assert vectorizer.columns() == ["nan", "x"]
    assert vectorizer.to_matrix(documents).toarray().tolist() == [[2, 1]] * 4


def test_a_file_that_tells_nans_apart_opens_with_one(tmp_path):
    def with_a_nan_for_each_gap(model):
        document, arrays = codec.encode(model)
        container.write(tmp_path / "m", re.sub(rb'"gap."', b"NaN", document), arrays)
        return nltk_ext.load(tmp_path / "m")

    data = [({"f": f"gap{i}"}, "a") for i in range(3)] + [({"f": 1}, "b")] * 3
    classifier = with_a_nan_for_each_gap(NaiveBayesClassifier.train(data))
    assert classifier.prob_classify({"f": math.nan}).prob("a") == pytest.approx(7 / 8)
    vectorizer = with_a_nan_for_each_gap(Vectorizer.train([["gap1", "gap2"]]))
    assert vectorizer.to_matrix([[math.nan]]).toarray().tolist() == [[1, 0]]


@pytest.mark.parametrize("prior", [nltk.DictionaryProbDist, OwnDistribution])
def test_the_nans_of_given_distributions_are_one_value(prior):
    tables = {"a": {float("nan"): 0.4, float("nan"): 0.4, 1: 0.2}, "b": {np.nan: 0.2, 1: 0.8}}
    given = {(label, "f"): nltk.DictionaryProbDist(table) for label, table in tables.items()}
    classifier = NaiveBayesClassifier(prior({"a": 0.5, "b": 0.5}), given)
    assert pickled(classifier).prob_classify({"f": float("nan")}).prob("a") == pytest.approx(0.8)


HALF = [("good fun", None), ("dull plot", "neg")] * 6


@pytest.mark.parametrize("model", [*COUNTED, NBSVMClassifier, LanguageModelClassifier])
@pytest.mark.parametrize("as_kind", [str, str.split])
def test_most_texts_cannot_have_the_label_none(model, as_kind):
    half = [(as_kind(text), label) for text, label in HALF]
    assert model.train(half).classify(as_kind("good fun")) is None
    with pytest.raises(ValueError, match=r"7 of the 13 .* leave them out.* unlabeled="):
        model.train([*half, half[0]])


@each_counted
def test_none_is_judged_on_all_the_data(model):
    classifier = model.train(HALF[1:]).update(HALF[:1])
    for fail in (
        partial(classifier.update, HALF[:1]),
        partial(on_dask, model, HALF + HALF[:1]),
        partial(cross_validate, model, HALF + HALF[:1], 3, test=0),
    ):
        with pytest.raises(ValueError, match="unlabeled="):
            fail()
    assert_alike(classifier, model.train(HALF[1:] + HALF[:1]), HALF)
    assert on_dask(model, sorted(HALF)).classify("fun") is None  # one partition is all None
    assert model.train([({"f": 1}, None)] * 3 + [({"g": 1}, "a")]).classify({"f": 1}) is None


def test_cross_validation_reads_once_though_the_first_label_is_none():
    read = []
    train = partial(MultinomialNBClassifier.train, tokenizer=lambda t: read.append(t) or t.split())
    assert cross_validate(train, HALF, 3, test=0).scores() == [1, 1, 1]
    assert len(read) == len(HALF) + 1


def topics(count, seed):
    """Short documents, of which three in four are on one topic. Each has 200 words of its own."""
    rng = random.Random(seed)
    labels = ["aaab"[i % 4] for i in range(count)]
    return [
        ([f"{rng.choice([c, c, 'x'])}{rng.randrange(200)}" for _ in range(9)], c) for c in labels
    ]


@pytest.mark.parametrize("as_kind", [list, " ".join, Counter])
@pytest.mark.parametrize("options", [{}, {"binary": True, "min_count": 2}], ids=str)
def test_unlabeled_documents_help(as_kind, options):
    few, many, test = ([(as_kind(d), c) for d, c in topics(n, n)] for n in (16, 2000, 400))
    train = partial(MultinomialNBClassifier.train, few, **options)
    assert nltk.classify.accuracy(train(), test) < 0.9
    assert nltk.classify.accuracy(train(unlabeled=(d for d, _ in many)), test) > 0.98


def test_em_counts_each_document_once_and_leaves_a_counted_model(tmp_path):
    labeled, more = [("good", "pos"), ("dull", "neg")], ["good fun fun", "dull plot plot"]
    classifier = MultinomialNBClassifier.train(labeled, unlabeled=more)
    counts = {word: count for word, count, _ in classifier.feature_scores("frequency")}
    assert counts == pytest.approx({"good": 2, "dull": 2, "fun": 2, "plot": 2})
    # By symmetry both labels have 4 tokens, so p = P(pos | "good fun fun") settles where:
    p = 0.5
    for _ in range(100):
        pos, neg = (2 + p) * (1 + 2 * p) ** 2, (2 - p) * (3 - 2 * p) ** 2
        p = pos / (pos + neg)
    assert classifier.prob_classify(more[0]).prob("pos") == pytest.approx(p, abs=1e-3)
    assert_alike(on_dask(MultinomialNBClassifier, labeled, unlabeled=more), classifier, labeled)
    updated = reloaded(classifier, tmp_path).update(CHINA)
    assert_alike(updated, classifier.merge(MultinomialNBClassifier.train(CHINA)), CHINA + labeled)


def test_cross_validation_uses_the_unlabeled_documents():
    train = partial(MultinomialNBClassifier.train, unlabeled=[d for d, _ in topics(2000, 1)])
    assert cross_validate(train, topics(24, 2), 3, test=0).scores() == [1, 1, 1]


@pytest.mark.parametrize(
    ("unlabeled", "message"),
    [("a text", "list of documents"), (iter([]), "used-up"), ([["a"]], "given a token list")],
)
def test_bad_unlabeled_documents(unlabeled, message):
    with pytest.raises(NltkExtError, match=message):
        MultinomialNBClassifier.train(CHINA, unlabeled=unlabeled)


def lidstone(gamma):
    return lambda freqdist, bins=None: nltk.LidstoneProbDist(freqdist, gamma, bins)


@each_counted
@pytest.mark.parametrize("module", [pickle, cloudpickle])
def test_a_lambda_survives_where_cloudpickle_is_installed(model, module):
    original = model.train(CHINA, estimator=lidstone(0.1))
    copied = module.loads(module.dumps(original)).update(CHINA).merge(original)
    assert_alike(copied, model.train(CHINA * 3, estimator=lidstone(0.1)), CHINA)
    with pytest.raises(NltkExtError, match="differ in estimator"):
        copied.merge(model.train(CHINA, estimator=lidstone(0.2)))


@each_counted
@pytest.mark.parametrize("cause", ["no cloudpickle", "another Python"])
@pytest.mark.parametrize("as_kind", [str, lambda text: Counter(text.split())])
def test_a_lost_lambda_can_be_given_again(model, cause, as_kind, monkeypatch, tmp_path):
    data = [(as_kind(text), label) for text, label in CHINA]
    original = model.train(data, estimator=lidstone(0.1))
    if cause == "no cloudpickle":
        monkeypatch.setitem(sys.modules, "cloudpickle", None)
    dumped = pickle.dumps(original)
    if cause == "another Python":
        version = sys.implementation.cache_tag.encode()
        dumped = dumped.replace(version, version.upper())
    copied = pickled(pickle.loads(dumped))
    assert_alike(copied, original, data)
    assert copied.feature_scores() == original.feature_scores()
    assert copied.most_informative_features() == original.most_informative_features()
    for fail in (
        partial(copied.update, data),
        partial(copied.merge, original),
        partial(original.merge, copied),
    ):
        with pytest.raises(ValueError, match=r"<lambda>.*set_estimator"):
            fail()
    with pytest.raises(UnsavableError, match=r"estimator.*<lambda>"):
        copied.save(tmp_path / "m")
    assert_alike(copied.set_estimator(lidstone(0.1)).update(data), original.update(data), data)


@each_counted
def test_a_pickle_keeps_what_its_estimator_answered_in_training(model):
    gamma = 0.1
    original = model.train(CHINA, estimator=lambda fd, bins: nltk.LidstoneProbDist(fd, gamma, bins))
    gamma = 5
    assert_alike(pickled(original), model.train(CHINA, alpha=0.1), CHINA)


@pytest.mark.parametrize("model", [*COUNTED, NBSVMClassifier, LanguageModelClassifier])
def test_a_users_tokenizer_can_be_pickled_but_not_saved(model, tmp_path):
    classifier = pickled(model.train([("A", "upper"), ("a", "lower")], tokenizer=tuple))
    assert classifier.classify_many(["AA", "aa"]) == ["upper", "lower"]
    with pytest.raises(UnsavableError, match="use pickle"):
        classifier.save(tmp_path / "m")


def test_a_pickle_names_only_public_classes():
    classifier = NaiveBayesClassifier.train(with_gaps(SHAPES["value"]), lidstone(0.1))
    assert b"nltk_ext" not in pickle.dumps(classifier.prob_classify({"f": 1}))
    assert not re.search(rb"features\.|pickling|value_tables|estimators", pickle.dumps(classifier))
    assert_alike(pickled(classifier), classifier, with_gaps(SHAPES["value"]))


@pytest.mark.parametrize("estimator", [None, lidstone(0.1)])
def test_a_model_of_texts_with_an_assigned_prior_can_be_pickled(estimator, tmp_path):
    classifier = NaiveBayesClassifier.train(CHINA, estimator)
    classifier._label_probdist = nltk.DictionaryProbDist({"other": 0.9, "china": 0.1})
    assert_alike(pickled(classifier), classifier, CHINA)
    with pytest.raises(UnsavableError, match="use pickle"):
        classifier.save(tmp_path / "m")


def test_a_lambda_may_refer_to_the_owner_of_its_classifier():
    owner = SimpleNamespace(gamma=0.1)
    owner.classifier = NaiveBayesClassifier.train(
        CHINA, lambda freqdist, bins=None: nltk.LidstoneProbDist(freqdist, owner.gamma, bins)
    )
    assert len(pickle.dumps(owner)) < 20_000
    assert_alike(pickled(owner).classifier.update(CHINA), owner.classifier.update(CHINA), CHINA)


@each_counted
def test_update_and_merge_keep_the_calibration(model, tmp_path):
    first, second, held_out = (random_documents(n, n, 20, 2, 9) for n in (30, 90, 50))
    document = held_out[0][0]

    def factor(classifier, data):
        odds = [c.explain(document).log_odds for c in (classifier, model.train(data))]
        return odds[0] / odds[1]

    def calibrated(data):
        return model.train(data).calibrate(held_out if data is first else data)

    ours, theirs = factor(calibrated(first), first), factor(calibrated(second), second)
    assert ours != pytest.approx(1)
    assert ours != pytest.approx(theirs)
    for found, expected in [
        (calibrated(first).update(second), ours),
        (calibrated(first).merge(model.train(second)), ours),
        (model.train(first).merge(calibrated(second)), theirs),
        (calibrated(first).merge(calibrated(second)), ours**0.25 * theirs**0.75),
    ]:
        assert factor(reloaded(found, tmp_path), first + second) == pytest.approx(expected)


def test_assigning_distributions_changes_the_model_as_in_nltk():
    data = [({"f": 1}, "a"), ({"f": 2}, "b"), ({"f": 2}, "b")]
    ours, theirs = NaiveBayesClassifier.train(data), nltk.NaiveBayesClassifier.train(data)
    for classifier in (ours, theirs):
        classifier._label_probdist = nltk.DictionaryProbDist({"a": 0.99, "b": 0.01})
    assert_alike(ours, theirs, data)
    with pytest.raises(ValueError, match="no counts"):
        ours.update(data)
