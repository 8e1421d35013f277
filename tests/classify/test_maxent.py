import math
import pickle
import random
from collections import Counter
from functools import partial

import nltk
import numpy as np
import pytest
from nltk.classify import maxent
from sklearn.linear_model import LogisticRegression

import nltk_ext
from nltk_ext import NltkExtError, UnsavableError
from nltk_ext.classify import MaxentClassifier
from nltk_ext.evaluate import compare, cross_validate, evaluate
from tests.helpers.tagged_text import FISH

train = partial(MaxentClassifier.train, trace=0)


def random_data(seed, size=60):
    """No feature tells the labels apart, so the likelihood has a maximum."""
    rng = random.Random(seed)
    featuresets = [
        {"a": rng.choice("pq"), "b": rng.random() < 0.5, **({"c": 1} if rng.random() < 0.5 else {})}
        for _ in range(size)
    ]
    return [(f, rng.choices("xyz", [1 + f["b"], 1 + (f["a"] == "p"), 1])[0]) for f in featuresets]


DATA = random_data(0)
NEW = [featureset for featureset, _ in random_data(1, 20)] + [{}, {"a": "new", "d": 0}]


def probabilities(classifier, featuresets=NEW):
    return np.array(
        [[p.prob(c) for c in "xyz"] for p in classifier.prob_classify_many(featuresets)]
    )


def shared_weights(featureset, label):
    return [(0, float(featureset.get("b", 0)) * (label != "z")), (1 + "xyz".index(label), -2)]


ENCODINGS = {
    "binary": lambda: maxent.BinaryMaxentFeatureEncoding.train(DATA, alwayson_features=True),
    "unseen": lambda: maxent.BinaryMaxentFeatureEncoding.train(DATA, 25, unseen_features=True),
    "GIS": lambda: maxent.GISEncoding.train(DATA),
    "typed": lambda: maxent.TypedMaxentFeatureEncoding.train(DATA, alwayson_features=True),
    "function": lambda: maxent.FunctionBackedMaxentFeatureEncoding(shared_weights, 4, list("xyz")),
}


@pytest.mark.parametrize("algorithm", [None, "GIS"])
def test_it_finds_the_model_that_nltk_converges_to(algorithm):
    theirs = nltk.MaxentClassifier.train(DATA, algorithm, trace=0, max_iter=150)
    ours = train(iter(DATA), algorithm)
    assert isinstance(ours, nltk.MaxentClassifier)
    assert probabilities(ours, NEW[:20]) == pytest.approx(
        probabilities(theirs, NEW[:20]), abs=0.005
    )
    assert type(ours._encoding) is type(theirs._encoding)
    assert ours._encoding._mapping == theirs._encoding._mapping
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("cutoff", [0, 2, 28])
def test_megams_encoding_is_nltks(cutoff):
    theirs = maxent.BinaryMaxentFeatureEncoding.train(DATA, cutoff, alwayson_features=True)
    ours = train(DATA, "megam", count_cutoff=cutoff)._encoding
    assert (ours._mapping, ours.length()) == (theirs._mapping, theirs.length())


@pytest.mark.parametrize("name", ENCODINGS)
def test_each_feature_is_expected_as_often_as_it_occurred(name):
    encoding, gaps = ENCODINGS[name](), Counter()
    classifier = train(DATA, encoding=encoding)
    for featureset, gold in DATA:
        posterior = classifier.prob_classify(featureset)
        for label in "xyz":
            for feature, value in encoding.encode(featureset, label):
                gaps[feature] += value * (posterior.prob(label) - (label == gold))
    assert list(gaps.values()) == pytest.approx([0] * len(gaps), abs=1e-3)


def test_the_prior_is_scikit_learns():
    data = [(featureset | {"on": True}, label) for featureset, label in random_data(2, 300)]
    as_text = [({name: str(value) for name, value in f.items()}, label) for f, label in data]
    regression = LogisticRegression(C=0.1**2, fit_intercept=False, tol=1e-8)
    theirs = nltk.SklearnClassifier(regression).train(as_text)
    expected = probabilities(theirs, [f for f, _ in as_text])
    found = probabilities(train(data, gaussian_prior_sigma=0.1), [f for f, _ in data])
    assert found == pytest.approx(expected, abs=1e-3)


def test_by_default_only_a_real_corpus_gets_a_prior():
    data = [({"a": 1}, "x"), ({"a": 2}, "y")]
    odds = [
        train(data * n, **options).prob_classify({"a": 1}).prob("y")
        for n, options in [(2, {}), (50, {}), (50, {"gaussian_prior_sigma": 0})]
    ]
    assert max(odds[0], odds[2]) < 1e-4 < 0.01 < odds[1] < 0.1


@pytest.mark.parametrize("logarithmic", [True, False])
@pytest.mark.parametrize("name", ENCODINGS)
def test_given_weights_answer_as_in_nltk(name, logarithmic):
    encoding = ENCODINGS[name]()
    weights = np.random.default_rng(0).uniform(0.1, 2, encoding.length())
    ours, theirs = (
        c(encoding, weights, logarithmic) for c in (MaxentClassifier, nltk.MaxentClassifier)
    )
    for _ in range(2):
        assert probabilities(ours) == pytest.approx(probabilities(theirs))
        assert [*map(ours.classify, NEW)] == ours.classify_many(NEW) == theirs.classify_many(NEW)
        ours.weights()[1] += 3  # both classifiers hold this array


@pytest.mark.parametrize("algorithm", ["IIS", "gis", "megam", "TADM"])
def test_the_displays_are_nltks(algorithm, capsys):
    ours, shown = train(DATA, algorithm), []
    for classifier in (ours, nltk.MaxentClassifier(ours._encoding, ours.weights())):
        classifier.explain(NEW[0], columns=2)
        classifier.show_most_informative_features(4, "neg")
        shown.append((capsys.readouterr().out, classifier.most_informative_features()))
    assert shown[0] == shown[1]
    assert "PROBS" in shown[0][0]


def test_the_trace_and_the_cutoffs(capsys):
    def trace(**cutoffs):
        classifier = MaxentClassifier.train(DATA, **cutoffs)
        lines = capsys.readouterr().out.splitlines()
        return classifier, lines[0], [line.split() for line in lines[4:]]

    classifier, title, rows = trace(max_iter=2)
    assert title == "  ==> Training (2 iterations)"
    assert [row[0] for row in rows] == ["1", "2", "Final"]
    assert float(rows[0][1]) == pytest.approx(math.log(1 / 3), abs=1e-5)
    logs = [math.log(classifier.prob_classify(f).prob(label)) for f, label in DATA]
    fit = np.mean(logs), nltk.classify.accuracy(classifier, DATA)
    assert list(map(float, rows[-1][1:])) == pytest.approx(fit, abs=1e-3)
    for cutoff in {"min_ll": 1.09}, {"min_lldelta": 0.01}, {"max_acc": 0.35}, {"min_accdelta": 0}:
        assert len(trace(**cutoff)[2]) < len(trace()[2])


@pytest.mark.parametrize("name", ENCODINGS)
def test_it_saves_and_pickles(name, tmp_path):
    classifier = train(DATA, encoding=ENCODINGS[name]())
    assert probabilities(pickle.loads(pickle.dumps(classifier))) == pytest.approx(
        probabilities(classifier)
    )
    if name == "function":
        with pytest.raises(UnsavableError, match="pickle"):
            classifier.save(tmp_path / "m")
        return
    classifier.save(tmp_path / "m")
    assert probabilities(nltk_ext.load(tmp_path / "m")) == pytest.approx(probabilities(classifier))


def test_odd_data():
    assert train([({}, "x"), ({}, "y")]).classify({"a": 1}) == "y"  # a tie, as in NLTK
    assert train([({}, "x"), ({}, "x"), ({}, "y")], "megam").classify_many([{}] * 9) == ["x"] * 9
    assert train([({"a": 1}, None)]).classify({}) is None
    assert train(DATA, labels="z y x w".split()).labels() == list("zyxw")
    missing = train([({"a": float("nan")}, "x"), ({"a": float("nan")}, "x"), ({"a": 1}, "y")])
    assert pickle.loads(pickle.dumps(missing)).classify({"a": float("nan")}) == "x"


def test_it_works_in_experiments_and_in_nltks_taggers():
    classifier = train(DATA)
    assert evaluate(classifier, DATA).accuracy == nltk.classify.accuracy(classifier, DATA)
    assert len(compare([classifier, nltk.NaiveBayesClassifier.train(DATA)], DATA)) == 2
    assert cross_validate(train, [({"a": c}, c) for c in "xy" * 9], 2).report.accuracy == 1
    tagger = nltk.ClassifierBasedPOSTagger(
        train=FISH * 9, classifier_builder=train, cutoff_prob=0.5
    )
    assert tagger.tag(["fish", "sleep"]) == FISH[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train([]), "no training data"),
        (lambda: train([], encoding=ENCODINGS["typed"]()), "no training data"),
        (lambda: train([("a text", "x")]), "given a string"),
        (lambda: train(DATA, "CG"), "algorithm is one of"),
        (lambda: train(DATA, iterations=3), "unexpected keyword 'iterations'"),
        (lambda: train(DATA, max_iter="3"), "max_iter must be a number"),
        (lambda: train(DATA, gaussian_prior_sigma=-1), "must not be negative"),
        (lambda: train(DATA, labels=["x", "y"]), "the label 'z'"),
        (lambda: train([({}, "w")], encoding=ENCODINGS["binary"]()), "the label 'w'"),
        (
            lambda: train(
                [({"c": math.inf, "b": math.inf}, "x")], encoding=ENCODINGS["function"]()
            ),
            "finite",
        ),
        (lambda: MaxentClassifier(DATA, []), "call train"),
        (lambda: MaxentClassifier(ENCODINGS["function"](), [1]), "needs 4 numbers"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()
