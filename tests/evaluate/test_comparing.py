"""Paired tests, comparisons, curves and plots."""

import io
import itertools
import json
import math
import random
from collections import Counter
from functools import partial

import nltk
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve as sklearn_curve

from nltk_ext import NltkExtError, lm
from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier
from nltk_ext.corpus import tag_distribution
from nltk_ext.evaluate import (
    ClassifierReport,
    calibration_curve,
    compare,
    counts_of_counts,
    cross_validate,
    evaluate,
    learning_curve,
    paired_test,
    recall_against_ambiguity,
    split_data,
)
from nltk_ext.lexicon import Lexicon
from nltk_ext.probability import SimpleGoodTuringProbDist
from nltk_ext.tag import ConstraintTagger, HMMTagger
from tests.helpers.reports import NEW, SENTS, TEST, TRAIN

ODD = r"$\odd$"  # matplotlib fails on this if it takes it for mathematics
RNG = random.Random(0)
LABELED = [
    (RNG.choices("abcdef", [3, 2, 1, 1, 1, 1][:: 1 if i % 2 else -1], k=5), [ODD, "_b"][i % 2])
    for i in range(200)
]


def with_wins(first, second, both=5, groups=None):
    gold = [1] * (first + second + both)
    answers = [1] * first + [0] * second, [0] * first + [1] * second
    return [ClassifierReport(gold, own + [1] * both, groups=groups) for own in answers]


@pytest.mark.parametrize(("first", "second"), [(3, 0), (10, 2), (4, 4), (900, 1300), (1, 60)])
def test_accuracy_gets_mcnemars_exact_test(first, second):
    result = paired_test(*with_wins(first, second))
    assert result.p_value == pytest.approx(stats.binomtest(first, first + second).pvalue, rel=1e-9)
    assert result.difference == pytest.approx((first - second) / (first + second + 5))
    assert (result.interval.low < 0 < result.interval.high) == (result.p_value > 0.05)


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_a_model_does_not_differ_from_itself(metric):
    report = with_wins(3, 4)[0]
    assert paired_test(report, report, metric).p_value == 1


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_groups_swap_their_predictions_whole(metric):
    rng, groups = np.random.default_rng(2), np.arange(42) % 6
    gold = rng.integers(3, size=42)
    a, b = (np.where(rng.random(42) < p, gold, rng.integers(4, size=42)) for p in (0.7, 0.4))
    score = (
        metrics.accuracy_score
        if metric == "accuracy"
        else partial(metrics.f1_score, average="macro")
    )
    gaps = [
        abs(score(gold, np.where(swapped, b, a)) - score(gold, np.where(swapped, a, b)))
        for swapped in np.array(list(itertools.product([False, True], repeat=6)))[:32, groups]
    ]
    expected = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    reports = [ClassifierReport(gold, own, groups=groups) for own in (a, b)]
    assert 0.03 < expected < 0.9
    if metric == "accuracy":
        assert paired_test(*reports).p_value == pytest.approx(expected)
        # Repeating every item changes no accuracy, but makes too many outcomes to count exactly.
        gold, a, b, groups = (np.tile(column, 4000) for column in (gold, a, b, groups))
        reports = [ClassifierReport(gold, predicted, groups=groups) for predicted in (a, b)]
        assert "shuffles" in paired_test(*reports).method
    assert paired_test(*reports, metric).p_value == pytest.approx(expected, abs=0.015)


def test_language_models_swap_sentences():
    models = lm.Laplace.train(SENTS), lm.KneserNeyInterpolated.train(SENTS)
    gaps = np.subtract(*(model.logscore_sents(SENTS + NEW) for model in models))
    expected = stats.permutation_test([gaps], np.sum, permutation_type="samples").pvalue
    result = paired_test(*(evaluate(model, SENTS + NEW) for model in models))
    assert result.p_value == pytest.approx(expected, abs=0.015)
    assert result.interval.low < result.difference < result.interval.high


def test_a_comparison_ranks_the_models_and_allows_for_the_number_of_tests():
    gold = [1] * 30
    wrong = {"middling": 6, "poor": 9, "best": 0}
    table = compare({name: ClassifierReport(gold, [0] * n + gold[n:]) for name, n in wrong.items()})
    assert [row[:2] for row in table] == [("best", 1), ("middling", 0.8), ("poor", 0.7)]
    assert [row[-1] for row in table] == [
        None,
        pytest.approx(2 * 2 / 2**6),
        pytest.approx(3 * 2 / 2**9),
    ]
    assert json.loads(json.dumps(table.as_dict()))["poor"]["accuracy"] == 0.7


@pytest.mark.parametrize("count", [6, 12])
def test_equally_good_models_are_seldom_told_apart(count):
    rng, alarms = np.random.RandomState(0), 0
    for _ in range(150):
        table = compare(
            [ClassifierReport([1] * 400, own) for own in rng.randint(2, size=(count, 400))]
        )
        alarms += table[-1][-1] < 0.05
    assert alarms <= 0.05 * 150


def test_trainers_are_compared_on_the_same_folds():
    trainers = [BernoulliNBClassifier, partial(MultinomialNBClassifier.train, ngrams=2)]
    table = compare(trainers, iter(LABELED), folds=4, groups=(i // 2 for i in range(200)), seed=1)
    assert list(table.results) == ["BernoulliNBClassifier", "MultinomialNBClassifier(ngrams=2)"]
    alone = cross_validate(trainers[1], LABELED, 4, groups=np.arange(200) // 2, seed=1)
    assert {tuple(own.fold_of) for own in table.results.values()} == {tuple(alone.fold_of)}
    assert table.as_dict()["MultinomialNBClassifier(ngrams=2)"]["accuracy"] == alone.report.accuracy


def test_trained_models_are_evaluated_and_a_lower_perplexity_is_better():
    table = compare([lm.MLE.train(SENTS), lm.Laplace.train(SENTS), lm.Laplace.train(SENTS)], NEW)
    assert [(row[0], row[-1]) for row in table] == [
        ("Laplace", None),
        ("Laplace (2)", 1),
        ("MLE", None),
    ]
    taggers = compare([nltk.UnigramTagger(TRAIN), HMMTagger.train(TRAIN)], TEST, known=TRAIN)
    assert taggers.best == "HMMTagger"
    assert taggers.as_dict()["UnigramTagger"]["untagged"] == 2


def test_two_test_sets_are_told_apart_though_their_labels_agree():
    train, dev, test = split_data(sorted(LABELED, key=lambda pair: pair[1]))
    model = BernoulliNBClassifier.train(train)
    one, other = evaluate(model, dev), evaluate(model, test)
    assert one.gold == other.gold
    for call in (paired_test, lambda *reports: compare(reports)):
        with pytest.raises(NltkExtError, match="documents differ"):
            call(one, other)
    doubled = evaluate(model, [(2 * words, label) for words, label in dev])
    assert paired_test(one, doubled, same_items=True).p_value == 1
    assert compare([one, doubled], same_items=True)[1][-1] == 1
    rows = [ClassifierReport([0, 1], [0, 1], documents=[*own]) for own in (np.eye(2), np.eye(2))]
    assert paired_test(*rows).p_value == 1


def crossed(seed):
    return cross_validate(BernoulliNBClassifier, sorted(LABELED, key=lambda p: p[1]), seed=seed)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paired_test(with_wins(1, 1)[0], with_wins(1, 2)[0]), "same items"),
        (lambda: paired_test(with_wins(1, 1)[0], with_wins(1, 1, 5, [0] * 7)[0]), "groups differ"),
        (lambda: paired_test(crossed(0), crossed(1)), "same seed"),
        (lambda: paired_test(0.8, 0.9), "a result of evaluate"),
        (lambda: paired_test(*[evaluate(lm.MLE.train(SENTS), NEW)] * 2), "probability 0"),
        (lambda: compare([lm.Laplace.train(SENTS), lm.Laplace.train([["a"]])], NEW), "vocabulary"),
        (lambda: compare([BernoulliNBClassifier, nltk.DefaultTagger("N")], TEST), "all trained"),
        (lambda: compare([nltk.DefaultTagger("N")], TEST, folds=3), "no option 'folds'"),
        (lambda: compare([nltk.DefaultTagger("N")]), "must be a list"),
        (lambda: compare([], TEST), "no models"),
        (lambda: learning_curve(BernoulliNBClassifier, LABELED, LABELED, [201]), "200 items"),
        (lambda: learning_curve(lm.Laplace, [["a"], ["z"]], NEW, [1, 2]), "vocabulary"),
        (lambda: calibration_curve(nltk.DefaultTagger("N"), TEST), "probabilities"),
        (lambda: recall_against_ambiguity([lm.MLE.train(SENTS)], TEST), "a tagger or a Lexicon"),
        (lambda: counts_of_counts(Counter("abc")), "two different counts"),
        (lambda: with_wins(1, 1)[0].plot("file.png"), "Axes"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_a_learning_curve_trains_on_nested_and_stratified_parts():
    parts = []

    def train(data):
        parts.append(data)
        return MultinomialNBClassifier.train(data)

    curve = learning_curve(train, LABELED[:160], LABELED[160:])
    assert [point.size for point in curve] == list(map(len, parts)) == [10, 20, 40, 80, 160]
    assert all(set(map(id, a)) < set(map(id, b)) for a, b in itertools.pairwise(parts))
    assert Counter(label for _, label in parts[0]) == {ODD: 5, "_b": 5}
    assert curve[0].score == nltk.classify.accuracy(train(parts[0]), LABELED[160:])
    assert [p.size for p in learning_curve(train, LABELED, LABELED, [1.0, 0.1, 7])] == [7, 20, 200]


def test_the_calibration_curve_is_scikit_learns():
    classifier = MultinomialNBClassifier.train(LABELED[:50])
    dists = classifier.prob_classify_many(document for document, _ in LABELED)
    right = [dist.max() == label for dist, (_, label) in zip(dists, LABELED, strict=True)]
    sureness = [dist.prob(dist.max()) for dist in dists]
    accuracy, confidence = sklearn_curve(right, sureness, n_bins=10, strategy="uniform")
    curve = calibration_curve(classifier, LABELED)
    sizes, *found, _ = zip(*curve, strict=True)
    assert np.array(found) == pytest.approx(np.array([confidence, accuracy]))
    assert curve.error == pytest.approx(np.average(abs(accuracy - confidence), weights=sizes))
    assert sum(row.decisions for row in calibration_curve(HMMTagger.train(TRAIN), TEST)) == 8


def test_recall_against_ambiguity():
    lexicon, hmm = Lexicon.train(TRAIN, unknown=["N", "V"]), HMMTagger.train(TRAIN)
    grammars = [ConstraintTagger(lexicon, f"REMOVE ({tag}) IF (-1 (D)) ;") for tag in "VN"]
    taggers = {"all": lexicon, "rules": grammars, "one": nltk.UnigramTagger(TRAIN), "HMM": hmm}
    table = recall_against_ambiguity(taggers, TEST)
    assert [row[2:] for row in table[:4]] == [
        (1, 11 / 8),
        (1, 10 / 8),
        (7 / 8, 10 / 8),
        (5 / 8, 6 / 8),
    ]
    posteriors = [probs for sent in TEST for probs in hmm.posteriors(nltk.untag(sent))]
    for _, ratio, _, tags_per_word in table[4:]:
        kept = [p for own in posteriors for p in own.values() if p >= ratio * max(own.values())]
        assert tags_per_word == len(kept) / 8
    assert table[4].tags_per_word == 1 < table[-1].tags_per_word


def test_the_line_through_the_counts_of_counts_is_good_turings():
    sushi = {"tuna": 10, "unagi": 3, "salmon": 2, "shrimp": 1, "octopus": 1, "squid": 1}
    table = counts_of_counts(sushi)
    assert [row[:3] for row in table] == [(1, 3, 3), (2, 1, 1), (3, 1, 1 / 4), (10, 1, 1 / 7)]
    slope, intercept = np.polyfit(np.log([1, 2, 3, 10]), np.log([3, 1, 1 / 4, 1 / 7]), 1)
    assert table.slope == SimpleGoodTuringProbDist(sushi).slope == pytest.approx(slope)
    assert table[0].fitted == pytest.approx(math.exp(intercept))


def drawn(result):
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    ax.figure.savefig(io.BytesIO(), format="raw", dpi=20)
    return ax


def test_the_plots_show_the_data_and_names_stay_text():
    ax = drawn(ClassifierReport([ODD, ODD, ODD, "b"], [ODD, "b", "b", "b"]))
    assert ax.images[0].get_array().tolist() == [[1 / 3, 2 / 3], [0, 1]]
    assert [text.get_text() for text in ax.texts] == ["1", "2", "1"]
    trainers = {ODD: BernoulliNBClassifier, "_b": MultinomialNBClassifier}
    curve = learning_curve(trainers, LABELED, LABELED, [10, 20])
    ax = drawn(curve)
    assert ax.lines[1].get_xydata().tolist() == [[point.size, point.score] for point in curve[2:]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [ODD, "_b"]
    table = compare(trainers, LABELED, folds=2)
    assert tuple(drawn(table).lines[0].get_xdata()) == table[0][2]
    curve = calibration_curve(BernoulliNBClassifier.train(LABELED), LABELED)
    assert drawn(curve).lines[1].get_xydata().tolist() == [list(row[1:3]) for row in curve]
    table = recall_against_ambiguity({ODD: nltk.DefaultTagger("V")}, TEST)
    assert drawn(table).lines[0].get_xydata().tolist() == [[1, 50]]
    assert list(drawn(counts_of_counts(Counter("aabc"))).lines[0].get_ydata()) == [2, 1]
    ax = drawn(tag_distribution([("a", ODD), ("b", "$"), ("c", ODD), ("d", ODD)]))
    assert [bar.get_width() for bar in ax.patches] == [75, 25]
