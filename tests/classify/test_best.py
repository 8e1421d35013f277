import random

import numpy as np
import pytest

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import (
    LanguageModelClassifier,
    MultinomialNBClassifier,
    NBSVMClassifier,
    SVMClassifier,
    best,
    train_best,
)
from nltk_ext.classify.cross_validation.candidates import MarginCandidate, NaiveBayesCandidate
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.evaluate import calibration_curve, evaluate
from tests.helpers.classifiers import posteriors
from tests.helpers.documents import CHINA, topical_texts

TRAIN, TEST = topical_texts(1, 600, 3), topical_texts(2, 1000, 3)


def names(model):
    return [row[0] for row in model.candidates]


def test_it_is_repeatable_calibrated_and_saved(tmp_path):
    model = train_best(iter(TRAIN))
    assert {"SVM", "NBSVM", "Naive Bayes"} <= set(names(model))
    assert calibration_curve(model, TEST).error < 0.06
    model.save(tmp_path / "m")
    for again in train_best(TRAIN), nltk_ext.load(tmp_path / "m"):
        assert (posteriors(again, TEST) == posteriors(model, TEST)).all()


def test_the_table_foretells_the_accuracy_on_new_texts():
    model = train_best(TRAIN)
    foretold = max(accuracy for _, accuracy, _ in model.candidates)
    assert evaluate(model, TEST).accuracy == pytest.approx(foretold, abs=0.05)


def test_no_candidate_sees_the_labels_that_it_is_tested_on():
    rng = random.Random(0)
    model = train_best([(text, rng.randrange(2)) for text, _ in TRAIN])
    assert all(0.42 < accuracy < 0.58 for _, accuracy, _ in model.candidates)


@pytest.mark.parametrize(
    ("make", "model", "options"),
    [
        (MarginCandidate, NBSVMClassifier, {"ngrams": 2}),
        (NaiveBayesCandidate, MultinomialNBClassifier, {"alpha": 0.3}),
        (NaiveBayesCandidate, MultinomialNBClassifier, {"alpha": 1, "min_count": 9, "ngrams": 2}),
    ],
)
def test_a_folds_scores_are_those_of_a_model_of_the_other_folds(make, model, options):
    candidate = make("", model, options)
    candidate.prepare(TrainingSet.read(TRAIN, None, SVMClassifier._learner().extractor))
    scores, sizes = candidate.scores(np.arange(600) >= 500)
    real, texts = model.train(TRAIN[:500], **options), [text for text, _ in TRAIN[500:]]
    expected, expected_sizes = map(np.concatenate, zip(*real._batch_scores(texts), strict=True))
    assert scores == pytest.approx(expected, abs=1 if model is NBSVMClassifier else 1e-9)
    assert (sizes == expected_sizes).all()


def test_a_clearly_better_candidate_wins_and_a_lucky_one_does_not():
    gold = np.arange(400) % 2

    def wrong_on(rows):
        predicted = np.where(np.isin(np.arange(400), rows), 1 - gold, gold)
        return best._HeldOut(np.eye(2)[predicted], np.ones(400), gold)

    first = wrong_on(range(60))
    assert best._winner([first, wrong_on(range(100, 156))]) == 0
    assert best._winner([first, wrong_on(range(100, 156)), wrong_on(range(30))]) == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"alpha": 0.5}, ["NBSVM", "Naive Bayes"]),
        ({"alpha": "auto"}, ["Naive Bayes"]),
        ({"binary": True}, ["Naive Bayes"]),
        ({"max_features": 50, "select_by": "chi2"}, ["Naive Bayes"]),
        ({"beta": 0.5}, ["NBSVM"]),
        ({"ratios": 1, "class_weights": None}, ["SVM"]),
    ],
)
def test_options_narrow_the_candidates(options, expected):
    model = train_best(TRAIN[:200], **options)
    assert names(model) == expected
    assert evaluate(model, TEST).accuracy > 0.6


def test_options_that_one_model_alone_takes_or_none():
    assert type(train_best(CHINA, characters=True, order=2)) is LanguageModelClassifier
    assert "oslo" in train_best(CHINA, unlabeled=iter(["Oslo Tokyo"])).known_features()
    with pytest.raises(NltkExtError, match="no classifier takes the options C, priors"):
        train_best(CHINA, C=1, priors="uniform")


@pytest.mark.parametrize(
    "data",
    [
        CHINA,
        CHINA[:1],
        CHINA[2:],
        [(f"word{i} text{i}", i) for i in range(60)],
        [({"end": "a"}, "f"), ({"end": "k"}, "m"), ({"end": "a", "n": 2}, "f")],
        [(["a"], None), (["b"], "yes"), (["c"], 3)],
    ],
    ids=["four", "one", "two", "each label once", "featuresets", "labels with no order"],
)
def test_very_little_data(data):
    assert train_best(data).classify_many([d for d, _ in data]) == [label for _, label in data]


def test_weights_count():
    train = [("x", "a"), ("x", "b"), ("y", "a"), ("z", "b")]
    found = [train_best(train, weights=w).classify("x") for w in ([9, 0, 1, 9], [1, 9, 9, 1])]
    assert found == ["a", "b"]


def test_a_large_input_is_sampled_for_the_choice_but_not_for_training(monkeypatch):
    monkeypatch.setattr(best, "_LARGEST_SAMPLE", 100)
    data = [(f"{text} id{i}", label) for i, (text, label) in enumerate(TRAIN)]
    model = train_best(data)
    assert "a sample of 100 documents" in model.candidates.title
    assert {f"id{i}" for i in range(600)} <= set(model.known_features())


@pytest.mark.parametrize("limit", ["MOST_CHARACTERS", "MAX_WEIGHTS"])
def test_too_much_for_an_svm_gets_tuned_naive_bayes(monkeypatch, limit):
    monkeypatch.setattr(best, limit, 1000)
    with pytest.warns(UserWarning, match="Chose Naive Bayes .* too many for an SVM"):
        model = train_best(iter(TRAIN))
    expected = MultinomialNBClassifier.train(TRAIN, "auto")
    assert evaluate(model, TEST).predicted == evaluate(expected, TEST).predicted
    assert calibration_curve(model, TEST).error < 0.06
