"""NaiveBayesClassifier against NLTK's own."""

import math
import pickle
import random
import tracemalloc

import nltk
import pytest
from nltk.classify import naivebayes

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import NaiveBayesClassifier
from nltk_ext.evaluate import splits
from nltk_ext.probability import KatzProbDist, SimpleGoodTuringProbDist
from tests.helpers.featuresets import VALUES, assert_same, random_featuresets

ESTIMATORS = {
    "ELE": nltk.ELEProbDist,
    "Laplace": nltk.LaplaceProbDist,
    "MLE": nltk.MLEProbDist,
    "lambda": lambda fd, bins=None: nltk.LidstoneProbDist(fd, 0.1, bins),
    "Good-Turing": SimpleGoodTuringProbDist,
    "backoff": lambda fd, bins=None: (
        KatzProbDist(fd, backoff=nltk.MLEProbDist(nltk.FreqDist([*VALUES, "a", "new"])))
        if bins
        else nltk.MLEProbDist(fd)
    ),
}


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_small_random_data_gives_nltks_posteriors_ties_and_features(estimator, capsys):
    for seed in range(60):  # with so few documents, ties and near ties are common
        values = VALUES[: 2 + seed % 7]
        featuresets = random_featuresets(seed, 2 + seed % 11, 1 + seed % 5, values, seed % 3 / 4)
        train = [(f, "bca"[i % (2 + seed % 2)]) for i, f in enumerate(featuresets)]
        test = [{}, {"unknown": 1}, *random_featuresets(-seed, 15, 6, [*values, "new"])]
        theirs = nltk.NaiveBayesClassifier.train(train, ESTIMATORS[estimator])
        ours = NaiveBayesClassifier.train(iter(train), ESTIMATORS[estimator])
        assert_same(ours, theirs, test + featuresets)
        assert_same(
            NaiveBayesClassifier(theirs._label_probdist, theirs._feature_probdist), theirs, test
        )
        for n in (0, 3, 100, None, -1):
            assert ours.most_informative_features(n) == theirs.most_informative_features(n)
        theirs.show_most_informative_features(100)
        expected = capsys.readouterr().out.splitlines()
        ours.show_most_informative_features(100)
        assert [
            line for line in capsys.readouterr().out.splitlines() if line in expected
        ] == expected


@pytest.mark.parametrize("values", [[False, True], [0, 1, 1, 1, 2], VALUES])
@pytest.mark.parametrize("missing", [0, 0.01])
def test_wide_featuresets(values, missing):
    featuresets = random_featuresets(1, 80, 70, values, missing)
    train = [({**f, "always": False}, i % 3) for i, f in enumerate(featuresets[:50])]
    test = [{**f, "always": True, "unknown": True} for f in featuresets[50:]]
    assert_same(NaiveBayesClassifier.train(train), nltk.NaiveBayesClassifier.train(train), test)


def test_the_books_part_of_speech_tagger(corpora):
    news = list(nltk.corpus.brown.tagged_sents(categories="news")[:400])
    ours, theirs = (
        nltk.tag.ClassifierBasedPOSTagger(train=news[10:], classifier_builder=model.train)
        for model in (NaiveBayesClassifier, nltk.NaiveBayesClassifier)
    )
    sentences = list(map(nltk.tag.untag, news[:10]))
    assert ours.tag_sents(sentences) == theirs.tag_sents(sentences)
    test = [ours.feature_detector(sentences[0], i, ["AT"] * i) for i in range(len(sentences[0]))]
    assert_same(ours.classifier(), theirs.classifier(), test)


def test_the_books_names(corpora):
    names = splits.gendered_names()
    train, test = (
        [({"last_letter": n[-1]}, sex) for n, sex in part]
        for part in (names.dev + names.train, names.test)
    )
    ours, theirs = NaiveBayesClassifier.train(train), nltk.NaiveBayesClassifier.train(train)
    assert nltk.classify.accuracy(ours, test) == nltk.classify.accuracy(theirs, test) == 0.77
    assert ours.most_informative_features() == theirs.most_informative_features()


@pytest.mark.parametrize("estimator", ["ELE", "lambda", "Laplace"])
def test_a_text_is_the_featureset_that_says_of_each_word_whether_it_is_there(estimator):
    train = [("so good good fun", "pos"), ("so good but dull", "neg"), ("so fun", "pos")]

    def contains(text):
        return {word: word in text.split() for word in "so good fun but dull".split()}

    theirs = nltk.NaiveBayesClassifier.train(
        [(contains(text), label) for text, label in train], ESTIMATORS[estimator]
    )
    ours = NaiveBayesClassifier.train(train, ESTIMATORS[estimator])
    for text in ("so good dull good and new", "fun", ""):
        expected = theirs.prob_classify(contains(text))
        assert ours.prob_classify(text).prob("pos") == pytest.approx(expected.prob("pos"))
        odds = expected.logprob("pos") - expected.logprob("neg")
        assert ours.explain(text, "pos").log_odds == pytest.approx(odds)
    assert ours._feature_probdist["pos", "good"].freqdist() == {True: 1, None: 1}
    assert ("good", True) in ours.most_informative_features()


def test_texts_do_not_go_to_the_rarest_label():
    rng = random.Random(0)
    texts = [rng.sample(range(300), 10) for _ in range(330)]
    train = [(text, "common" if i > 2 else "rare") for i, text in enumerate(texts[:300])]
    assert set(NaiveBayesClassifier.train(train).classify_many(texts[300:])) == {"common"}
    only_present = nltk.NaiveBayesClassifier.train((dict.fromkeys(t, True), y) for t, y in train)
    assert only_present.classify(dict.fromkeys(texts[300], True)) == "rare"


def test_nltks_private_distributions_are_there():
    train = list(zip(random_featuresets(2, 12, 3), "ab" * 6, strict=True))
    ours, theirs = NaiveBayesClassifier.train(train), nltk.NaiveBayesClassifier.train(train)
    assert isinstance(ours, naivebayes.NaiveBayesClassifier)
    assert set(ours._feature_probdist) == set(theirs._feature_probdist)
    for key, dist in theirs._feature_probdist.items():
        assert ours._feature_probdist[key].freqdist() == dist.freqdist()
        assert ours._feature_probdist[key].prob("new") == dist.prob("new")
    skewed = nltk.DictionaryProbDist({"b": 0.9, "a": 0.1})
    assert_same(
        NaiveBayesClassifier(skewed, ours._feature_probdist),
        nltk.NaiveBayesClassifier(skewed, theirs._feature_probdist),
        random_featuresets(3, 20, 3),
    )


class Bell(nltk.ProbDistI):
    def __init__(self, mean):
        self.mean = mean

    def prob(self, x):
        return math.exp(-((x - self.mean) ** 2))

    def samples(self):
        raise NotImplementedError

    def max(self):
        return self.mean


def test_the_constructor_takes_any_distributions(tmp_path):
    prior = nltk.DictionaryProbDist({"low": 0.4, "high": 0.6})
    only_low = {("low", "flag"): nltk.UniformProbDist([True])}
    bells = {("low", "x"): Bell(0), ("high", "x"): Bell(3), **only_low}
    ours = NaiveBayesClassifier(prior, bells)
    test = [{"x": 0.3}, {"x": 2.9}, {"x": 2.9, "flag": True}, {"flag": False}, {"y": 1}]
    assert_same(ours, nltk.NaiveBayesClassifier(prior, bells), test)
    assert ours.explain({"x": 1}).log_odds == pytest.approx(math.log2(0.4 / 0.6 * math.e**3))
    with pytest.raises(NltkExtError, match="no counts"):
        ours.update([({"x": 1}, "low")])
    NaiveBayesClassifier(prior, only_low).save(tmp_path / "m")
    assert_same(nltk_ext.load(tmp_path / "m"), nltk.NaiveBayesClassifier(prior, only_low), test)


def test_a_subclass_is_built_and_asked_as_in_nltk():
    class Negating:
        def prob_classify(self, featureset):
            return super().prob_classify({"f": not featureset["f"]})

    class Contrary(Negating, NaiveBayesClassifier):
        def __init__(self, label_probdist, feature_probdist):
            super().__init__(label_probdist, feature_probdist)
            self.note = "mine"

    classifier = Contrary.train([({"f": True}, "yes"), ({"f": False}, "no")])
    assert classifier.note == "mine"
    classifier.note = "changed"
    assert classifier.update([({"f": True}, "yes")]).note == "changed"
    assert classifier.classify({"f": True}) == "no"
    assert classifier.classify_many([{"f": True}] * 99) == ["no"] * 99
    assert classifier.prob_classify_many([{"f": True}] * 99)[0].max() == "no"


def test_a_subclass_keeps_its_methods_and_its_classify_is_followed():
    class Stubborn(NaiveBayesClassifier):
        def classify(self, featureset):
            return "mine"

    assert Stubborn.classify_many is NaiveBayesClassifier.classify_many
    classifier = Stubborn.train([({"f": True}, "yes"), ({"f": False}, "no")])
    assert classifier.classify_many([{"f": True}] * 99) == ["mine"] * 99


def test_a_lambda_estimator_does_not_stop_pickle():
    train = list(zip(random_featuresets(4, 12, 3), "ab" * 6, strict=True))
    ours = pickle.loads(pickle.dumps(NaiveBayesClassifier.train(train, ESTIMATORS["lambda"])))
    theirs = nltk.NaiveBayesClassifier.train(train, ESTIMATORS["lambda"])
    assert_same(ours, theirs, [{"f0": "new"}, *random_featuresets(5, 20, 3)])


def test_a_model_pickled_with_a_lambda_keeps_its_kind_of_document(tmp_path):
    classifier = NaiveBayesClassifier.train([("good", "pos"), ("bad", "neg")], ESTIMATORS["lambda"])
    copied = pickle.loads(pickle.dumps(classifier))
    assert copied.classify("Bad!") == "neg"
    assert copied.most_informative_features() == classifier.most_informative_features()
    with pytest.raises(NltkExtError, match="use pickle"):
        copied.save(tmp_path / "m")


def test_a_prior_that_changes_is_followed():
    prior = nltk.MutableProbDist(nltk.DictionaryProbDist({"a": 0.9, "b": 0.1}), ["a", "b"], False)
    classifier = NaiveBayesClassifier(prior, {})
    prior.update("a", 0.05, log=False)
    assert classifier.classify({}) == "b"


def test_the_value_of_an_unknown_name_is_never_looked_at():
    train = [({"f": 1}, "a"), ({"f": 2}, "b")]
    theirs = nltk.NaiveBayesClassifier.train(train)
    assert_same(NaiveBayesClassifier.train(train), theirs, [{"f": 1, "tokens": ["x"]}])


def test_a_document_of_weight_zero_leaves_no_feature_behind():
    train, text = [("a b", "x"), ("a b", "x"), ("b a", "y")], "c d " * 20 + "b"
    expected = NaiveBayesClassifier.train(train, ESTIMATORS["lambda"], ngrams=2).prob_classify(text)
    classifier = NaiveBayesClassifier.train(
        [*train, ("c d", "y")], ESTIMATORS["lambda"], ngrams=2, weights=[1, 1, 1, 0]
    )
    found = [classifier.prob_classify(text).prob("x") for _ in range(3)]
    assert found == pytest.approx([expected.prob("x")] * 3)


def test_explain_when_every_label_is_ruled_out():
    train = [({"f": 1, "g": 1}, "a"), ({"f": 2, "g": 1}, "b")]
    table = NaiveBayesClassifier.train(train, nltk.MLEProbDist).explain({"f": 1, "g": "new"})
    assert table == [("(every label is ruled out)", None, 0)]


def test_values_that_are_nan_can_be_saved(tmp_path):
    train = [({"f": float("nan")}, "a"), ({"f": float("nan")}, "a"), ({"f": 1}, "b")]
    NaiveBayesClassifier.train(train).save(tmp_path / "m")
    theirs = nltk.NaiveBayesClassifier.train([({"f": "nan"}, "a")] * 2 + train[2:])
    found = nltk_ext.load(tmp_path / "m").prob_classify({"f": float("nan")})
    assert found.prob("a") == pytest.approx(theirs.prob_classify({"f": "nan"}).prob("a"))


def test_features_that_only_one_label_had_are_shown(capsys):  # NLTK's issue 184
    NaiveBayesClassifier.train(
        [({"f": "x"}, "a"), ({"f": "y"}, "b")]
    ).show_most_informative_features()
    assert [line.split() for line in capsys.readouterr().out.splitlines()[1:]] == [
        "f = 'x' a : b = 3.0 : 1.0".split(),
        "f = 'y' b : a = 3.0 : 1.0".split(),
    ]


@pytest.mark.parametrize(
    "estimator", [None, nltk.WittenBellProbDist, lambda fd, bins: nltk.ELEProbDist(fd, bins)]
)
def test_what_nltk_crashes_on(estimator, capsys):
    train = [({1: "x", ("a", 2): "x"}, None), ({1: "x", ("a", 2): "x"}, ("yes", 1))]
    classifier = NaiveBayesClassifier.train(train, estimator)
    assert classifier.classify({1: "x"}) is classifier.prob_classify({1: "x"}).max() is None
    assert classifier.most_informative_features() == [(("a", 2), "x"), (1, "x")]
    classifier.show_most_informative_features()
    assert capsys.readouterr().out.count(" 1.0 : 1.0") == 2


def test_memory_follows_the_data_with_many_labels():  # NLTK's issue 2042
    tracemalloc.start()
    classifier = NaiveBayesClassifier.train(({f"f{i}": True}, i) for i in range(3000))
    found = classifier.classify({"f7": True})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 7
    assert peak < 5e6  # NLTK makes nine million distributions
