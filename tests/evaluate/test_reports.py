"""The reports, against scikit-learn, NLTK and worked arithmetic."""

import json
import math
import pickle
import random

import nltk
import numpy as np
import pytest
from nltk.lm.preprocessing import padded_everygram_pipeline
from scipy import stats
from sklearn import metrics

from nltk_ext import NltkExtError, lm
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.evaluate import ClassifierReport, TaggerReport, evaluate, split_data
from nltk_ext.tag import BrillTagger, ConstraintTagger, HMMTagger
from tests.helpers.reports import NEW, SENTS, TEST, TRAIN


@pytest.mark.parametrize("seed", range(20))
def test_the_scores_are_scikit_learns(seed):
    rng = random.Random(seed)
    gold = rng.choices("abcde", [9, 5, 2, 1, 1], k=2 + 3 * seed)
    predicted = [label if rng.random() < 0.5 else rng.choice("abcz") for label in gold]
    report = ClassifierReport(np.array(gold), iter(predicted))
    theirs = metrics.precision_recall_fscore_support
    per_label = np.array([row[1:] for row in report.per_label]).T
    assert per_label == pytest.approx(
        np.array(theirs(gold, predicted, average=None, zero_division=0))
    )
    for mean in ("macro", "micro", "weighted"):
        expected = theirs(gold, predicted, average=mean, zero_division=0)[:3]
        assert getattr(report, mean) == pytest.approx(expected)
    assert report.score("macro_recall") == report.macro.recall
    assert report.score() == report.accuracy == metrics.accuracy_score(gold, predicted)
    matrix = [list(row[1:]) for row in report.confusion_matrix()]
    assert matrix == metrics.confusion_matrix(gold, predicted).tolist()
    tables = metrics.multilabel_confusion_matrix(gold, predicted).reshape(-1, 4)[:, [3, 1, 2, 0]]
    assert [list(report.contingency(label)) for label in report.labels] == tables.tolist()


@pytest.mark.parametrize(("right", "size"), [(0, 5), (1, 1), (81, 100), (7, 7)])
def test_accuracy_has_wilsons_interval(right, size):
    report = ClassifierReport([1] * size, [1] * right + [0] * (size - right))
    for level in (0.95, 0.5):
        expected = stats.binomtest(right, size).proportion_ci(level, "wilson")
        assert report.interval(level=level) == pytest.approx(tuple(expected))


def test_each_labels_intervals():
    report = ClassifierReport(["a"] * 30 + ["b"] * 10, ["a"] * 24 + ["b"] * 14 + ["a"] * 2)
    _, precision, recall, f1 = report.label_intervals()[0]
    wilson = {n: stats.binomtest(24, n).proportion_ci(method="wilson") for n in (26, 30, 32)}
    assert (*precision, *recall) == pytest.approx((*wilson[26], *wilson[30]))
    assert f1 == pytest.approx([2 * j / (1 + j) for j in wilson[32]])


def test_intervals_cover_the_truth_when_errors_come_in_groups():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), 25)
    covered = {"grouped": 0, "naive": 0}
    for _ in range(200):
        right = (rng.random(1000) < rng.beta(4, 1, 40)[groups]).tolist()
        for name, own in (("grouped", groups), ("naive", None)):
            low, high = ClassifierReport([True] * 1000, right, groups=own).interval()
            covered[name] += low <= 0.8 <= high
    assert covered["naive"] < 150
    assert 180 <= covered["grouped"] < 200


def test_the_bootstrap_of_a_balanced_macro_mean_is_near_wilsons_interval():
    report = ClassifierReport([0, 1] * 200, [0, 1] * 160 + [1, 0] * 40)
    assert report.interval("macro_f1") == pytest.approx(report.interval(), abs=0.008)
    assert report.interval("macro_f1") != report.interval("macro_f1", seed=1)


def test_labels_with_no_order_and_users_text():
    gold, predicted = [None, "<b>", 3, None], [None, 3, 3, "<b>"]
    report = ClassifierReport(
        gold, predicted, documents=["ok", "<script>\n\x1b[2J", "ok", ["a", 1]]
    )
    assert report.labels == [None, "<b>", 3]
    assert report.errors() == [(1, "<b>", 3, "<script> \x1b[2J"), (3, None, "<b>", "a 1")]
    assert "<b>" not in report._repr_html_()
    assert "\x1b" not in repr(report.confusions())
    assert repr(pickle.loads(pickle.dumps(report))) == repr(report)
    assert json.loads(json.dumps(report.as_dict()))["accuracy"] == 0.5


def test_a_report_on_very_many_labels_stays_short():
    report = ClassifierReport(range(20_000), [0, *range(19_999)])
    assert len(repr(report).splitlines()) < 80
    assert len(report.per_label) == 20_000


def test_nltks_classifier_is_evaluated_as_nltk_does():
    data = [
        ({"last": name[-1]}, sex)
        for name, sex in zip(["Anna", "Eva", "Ann", "Jon"], "fffm", strict=True)
    ]
    classifier = nltk.NaiveBayesClassifier.train(data)
    assert evaluate(classifier, iter(data)).accuracy == nltk.classify.accuracy(classifier, data)


def test_none_tags_lower_recall_but_not_precision():
    tagger = nltk.UnigramTagger(TRAIN)
    report = evaluate(tagger, iter(TEST), known=TRAIN)
    assert report.accuracy == tagger.accuracy(TEST) == 5 / 8
    assert (report.untagged, report.labels) == (2, ["D", "N", "P", "V"])
    assert report.micro[:2] == (5 / 6, 5 / 8)
    assert (report.known[:2], report.unknown[:2]) == ((6, 5 / 6), (2, 0))
    assert report.sentence_accuracy == pytest.approx(1 / 3)
    assert report.errors()[:2] == [
        (0, 1, "can", "N", "V", "the [can] rusts"),
        (2, 0, "We", "P", None, "[We] can dive"),
    ]
    assert report.confusion_matrix().columns[-1] == "None"
    predicted = [tag or "none" for tag in report.predicted]
    expected = metrics.f1_score(report.gold, predicted, labels=report.labels, average="macro")
    assert report.macro.f1 == pytest.approx(expected)
    assert json.loads(json.dumps(report.as_dict()))["unknown"]["words"] == 2


def test_a_word_with_no_gold_tag_is_context_but_is_not_scored():
    tagger = ConstraintTagger({"a": "D", "can": ["V", "N"]}, "REMOVE (V) IF (-1 (D)) ;")
    report = evaluate(tagger, [[("a", None), ("can", "N")], [("can", "N")]])
    assert (report.gold, report.predicted) == (["N", "N"], ["N", "V"])
    assert report.ambiguity == (1, 1.5)
    assert report.errors()[0][:2] == (1, 0)


def test_taggers_that_can_tell_their_known_words():
    tnt = nltk.TnT()
    tnt.train(TRAIN)
    hmm = nltk.HiddenMarkovModelTrainer().train_supervised(TRAIN, nltk.LaplaceProbDist)
    for tagger in (HMMTagger.train(TRAIN), BrillTagger.train(TRAIN), tnt, hmm):
        assert evaluate(tagger, TEST).unknown.words == 2
    assert evaluate(nltk.UnigramTagger(TRAIN), TEST).unknown is None
    assert evaluate(tnt, TEST, known=["can"]).known.words == 2
    assert evaluate(tnt, TRAIN).unknown == (0, None, None)


def test_a_taggers_report_is_nltks(penn):
    tagger = nltk.UnigramTagger(penn.train[:1000], backoff=nltk.DefaultTagger("NN"))
    test = penn.dev
    report, matrix = evaluate(tagger, test), tagger.confusion(test)
    assert report.accuracy == tagger.accuracy(test)
    assert {row.label: row.precision for row in report.per_label} == tagger.precision(test)
    assert {row.label: row.f1 for row in report.per_label} == pytest.approx(tagger.f_measure(test))
    counts = sorted(matrix[a, b] for a in report.labels for b in report.labels if a != b)
    assert [row.errors for row in report.confusions(5)] == counts[:-6:-1]
    assert all(matrix[row.gold, row.predicted] == row.errors for row in report.confusions())


def test_a_language_models_report_is_its_own_evaluation():
    model = lm.KatzBackoff.train(SENTS)
    report = evaluate(model, NEW)
    figures = report.perplexity, report.perplexity_of_known, report.predictions, report.unknown
    assert figures == pytest.approx(model.evaluate(NEW))
    bits, sizes = -np.array(model.logscore_sents(NEW)), np.array([4, 1, 3])
    error = math.sqrt(3 / 2 * ((bits - report.entropy * sizes) ** 2).sum()) / 8
    assert math.log2(report.interval().high) == pytest.approx(report.entropy + 1.959964 * error)
    assert evaluate(lm.MLE.train(SENTS), NEW).interval() == (math.inf, math.inf)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_nltks_language_model_and_its_replacement_get_one_report(order):
    reports = []
    for model in (nltk.lm.Laplace(order), lm.Laplace(order)):
        model.fit(*padded_everygram_pipeline(order, SENTS))
        reports.append(evaluate(model, NEW))
    assert reports[0].perplexity == pytest.approx(reports[1].perplexity)
    assert reports[0].perplexity_of_known == pytest.approx(reports[1].perplexity_of_known)
    assert [(r.predictions, r.unknown) for r in reports] == [(5 + 3 * (order > 1), 1)] * 2


CLASSIFIER = MultinomialNBClassifier.train([("a", 0), ("b", 1)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ClassifierReport([], []), "empty"),
        (lambda: ClassifierReport([1, 2], [1]), "each of 2 items, not 1"),
        (lambda: ClassifierReport([[1]], [[1]]), "must hold"),
        (lambda: ClassifierReport([math.nan], [1]), "NaN"),
        (lambda: ClassifierReport([1], [1]).contingency(2), "not among"),
        (lambda: ClassifierReport([1], [1]).score("f1"), "macro_f1"),
        (lambda: ClassifierReport([1], [1]).interval(level=95), "0.95"),
        (lambda: TaggerReport(TRAIN, TRAIN[:2]), "3 gold sentences, but 2"),
        (lambda: TaggerReport(TRAIN, TRAIN[::-1]), "sentence 0"),
        (lambda: evaluate(MultinomialNBClassifier, TRAIN), "a trained"),
        (lambda: evaluate(CLASSIFIER, ["a", "b"]), "pairs"),
        (lambda: evaluate(CLASSIFIER, split_data([("a", 0)] * 9)), "one of its parts"),
        (lambda: evaluate(CLASSIFIER, [("a", 0)], known=["a"]), "for taggers"),
        (lambda: evaluate(nltk.DefaultTagger("N"), TRAIN[0]), "tagged sentences"),
        (lambda: evaluate(nltk.DefaultTagger("N"), [[("a", None)]]), "no word has a gold tag"),
        (lambda: evaluate(lm.MLE.train(SENTS), ["a b"]), "list of words"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_labels_that_differ_only_in_their_types_are_refused():
    with pytest.raises(NltkExtError, match="the gold label '1' and the predicted 1"):
        ClassifierReport(["1", "0"], [1, 0])
