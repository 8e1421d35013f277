import math
import random
import tracemalloc
from collections import Counter

import nltk
import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline

from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    tokenize,
)
from nltk_ext.probability import GoodTuringProbDist, KatzProbDist, SimpleGoodTuringProbDist
from tests.helpers.documents import CHINA, QUESTION, each_kind, random_documents

PEERS = [
    (MultinomialNBClassifier, MultinomialNB),
    (BernoulliNBClassifier, BernoulliNB),
    (ComplementNBClassifier, ComplementNB),
]
each_pair = pytest.mark.parametrize(("model", "peer"), PEERS)
each_model = pytest.mark.parametrize("model", [model for model, _ in PEERS])


@each_kind
def test_the_chinese_tokyo_example(as_kind):
    labeled = [(as_kind(text), label) for text, label in CHINA]
    multinomial = MultinomialNBClassifier.train(labeled)
    china, other = 3 / 4 * (3 / 7) ** 3 * (1 / 14) ** 2, 1 / 4 * (2 / 9) ** 5
    found = multinomial.prob_classify(as_kind(QUESTION)).prob("china")
    assert found == pytest.approx(china / (china + other), rel=1e-12)
    assert (round(found, 7), multinomial.classify(as_kind(QUESTION))) == (0.6897586, "china")

    bernoulli = BernoulliNBClassifier.train(labeled)
    china, other = 3 / 4 * 4 / 5 * (1 / 5) ** 2 * (3 / 5) ** 3, 1 / 4 * (2 / 3) ** 6
    found = bernoulli.prob_classify(as_kind(QUESTION)).prob("china")
    assert found == pytest.approx(china / (china + other), rel=1e-12)
    assert (round(found, 7), bernoulli.classify(as_kind(QUESTION))) == (0.1910668, "other")


def assert_same_posteriors(classifier, pipeline, train, test, weights=None):
    pipeline.fit(*zip(*train, strict=True), **{f"{pipeline.steps[-1][0]}__sample_weight": weights})
    if isinstance(classifier, ComplementNBClassifier):  # with no evidence, ours gives the prior
        known = pipeline[0].transform(test).sum(axis=1)
        test = [document for document, n in zip(test, known, strict=True) if n]
    labels = pipeline.classes_.tolist()
    posteriors = classifier.prob_classify_many(test)
    found = np.array([[dist.prob(label) for label in labels] for dist in posteriors])
    assert np.abs(found - pipeline.predict_proba(test)).max() < 1e-9
    assert classifier.classify_many(test) == [dist.max() for dist in posteriors]
    for document, expected in zip(test[:20], posteriors, strict=False):
        alone = classifier.prob_classify(document)
        assert classifier.classify(document) == alone.max() == expected.max()
        assert alone.prob(labels[0]) == pytest.approx(expected.prob(labels[0]), abs=1e-9)


@each_pair
@pytest.mark.parametrize("kind", ["tokens", "strings", "counts"])
def test_movie_reviews_posteriors_equal_scikit_learns(reviews, model, peer, kind):
    prepare, vectorizer = {
        "tokens": (lambda r: r.words, CountVectorizer(analyzer=list)),
        "strings": (lambda r: r.text, CountVectorizer(analyzer=tokenize)),
        "counts": (lambda r: Counter(r.words), DictVectorizer()),
    }[kind]
    train = [(prepare(r), r.label) for r in reviews if r.fold]
    test = [prepare(r) for r in reviews if not r.fold]
    assert_same_posteriors(model.train(iter(train)), make_pipeline(vectorizer, peer()), train, test)


@each_pair
@pytest.mark.parametrize("alpha", [0.01, 1, 3.5])
@pytest.mark.parametrize(
    "shape",
    [(40, 30, 3, 9), (900, 20_000, 300, 40), (20, 500, 3, 150_000)],
    ids=["small", "sparse", "long"],
)
def test_random_data_gives_scikit_learns_posteriors(model, peer, alpha, shape):
    train = random_documents(1, *shape)
    test = [[], ["unknown"], *(doc for doc, _ in random_documents(2, 8, *shape[1:]))]
    pipeline = make_pipeline(CountVectorizer(analyzer=list), peer(alpha=alpha))
    assert_same_posteriors(model.train(train, alpha), pipeline, train, test)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("ngrams", [2, 3, 30])
def test_ngrams_and_binary_are_scikit_learns(binary, ngrams):
    train, test = (
        [(" ".join(doc), label) for doc, label in random_documents(seed, 60, words, 2, 90)]
        for seed, words in ((3, 9), (4, 11))
    )
    classifier = MultinomialNBClassifier.train(train, binary=binary, ngrams=ngrams)
    vectorizer = CountVectorizer(ngram_range=(1, ngrams), binary=binary)
    pipeline = make_pipeline(vectorizer, MultinomialNB())
    assert_same_posteriors(classifier, pipeline, train, [text for text, _ in train + test])


def test_tokens_that_are_tuples_are_not_taken_for_ngrams():
    train = random_documents(5, 30, 6, 2, 90)
    tagged = [([(word, "N") for word in document], label) for document, label in train]
    plain, paired = (MultinomialNBClassifier.train(data, ngrams=2) for data in (train, tagged))
    expected = [plain.prob_classify(document).prob(0) for document, _ in train]
    assert [paired.prob_classify(d).prob(0) for d, _ in tagged] == pytest.approx(expected)


@each_pair
def test_wide_featuresets_that_do_or_do_not_share_their_names(model, peer):
    rng = random.Random(6)
    values = [(False, True), (0, 1, 2, 255), (0, 300), (0.5, 2)]
    train = [
        ({f"f{j + i // 7}": rng.choice(values[i // 3 % 4]) for j in range(50)}, i % 3)
        for i in range(60)
    ]
    test = [document for document, _ in train]
    assert_same_posteriors(model.train(train), make_pipeline(DictVectorizer(), peer()), train, test)


@each_pair
def test_document_weights_are_scikit_learns(model, peer):
    train = random_documents(7, 50, 40, 3, 12)
    weights = [0, 0.25, 1, 3, 7.5] * 10
    pipeline = make_pipeline(CountVectorizer(analyzer=list), peer())
    classifier = model.train(iter(train), weights=iter(weights))
    assert_same_posteriors(classifier, pipeline, train, [d for d, _ in train], weights)


@pytest.mark.parametrize(("model", "peer"), PEERS[:2])
@pytest.mark.parametrize(
    ("priors", "options"),
    [
        ({0: 1, 1: 2, 2: 7, "not yet seen": 5}, {"class_prior": [0.1, 0.2, 0.7]}),
        (nltk.MLEProbDist(nltk.FreqDist([0, 1, 2, 2])), {"class_prior": [0.25, 0.25, 0.5]}),
        ("uniform", {"fit_prior": False}),
    ],
)
def test_given_priors_are_scikit_learns(model, peer, priors, options):
    train = random_documents(8, 20, 40, 3, 12)
    pipeline = make_pipeline(CountVectorizer(analyzer=list), peer(**options))
    assert_same_posteriors(
        model.train(train, priors=priors), pipeline, train, [d for d, _ in train]
    )


def test_the_complement_model_adds_priors_only_if_they_are_given():
    plain = ComplementNBClassifier.train(CHINA).prob_classify("Tokyo")
    assert plain.prob("china") / plain.prob("other") == pytest.approx((1 / 14) / (2 / 9))
    given = ComplementNBClassifier.train(CHINA, priors={"china": 9, "other": 1})
    assert given.explain("Tokyo", "china").log_odds == pytest.approx(math.log2(9 * 9 / 28))


@pytest.mark.parametrize("shape", [(40, 30, 3, 9), (900, 20_000, 300, 40)])
def test_the_normalised_complement_model_is_scikit_learns(shape):
    train = random_documents(9, *shape)
    pipeline = make_pipeline(CountVectorizer(analyzer=list), ComplementNB(norm=True))
    classifier = ComplementNBClassifier.train(train, norm=True)
    assert_same_posteriors(classifier, pipeline, train, [d for d, _ in train[:30]])


@each_model
@pytest.mark.parametrize(
    ("estimator", "alpha"),
    [
        (nltk.LaplaceProbDist, 1),
        (lambda counts, n: nltk.LidstoneProbDist(counts, 0.1, n), 0.1),
        (type("Subclass", (nltk.ELEProbDist,), {}), 0.5),
    ],
)
def test_a_lidstone_estimator_equals_its_alpha(model, estimator, alpha):
    train = random_documents(10, 40, 60, 3, 12)
    found, expected = (
        [dist.prob(1) for dist in classifier.prob_classify_many(d for d, _ in train)]
        for classifier in (model.train(train, estimator=estimator), model.train(train, alpha))
    )
    assert found == pytest.approx(expected, abs=1e-12)


def backing_off(counts, bins):
    return KatzProbDist(
        counts, backoff=nltk.MLEProbDist(nltk.FreqDist({f"w{i}": i + 1 for i in range(300)}))
    )


@pytest.mark.filterwarnings("ignore:SimpleGoodTuring did not find")
@pytest.mark.parametrize(
    "estimator",
    [
        GoodTuringProbDist,
        SimpleGoodTuringProbDist,
        KatzProbDist,
        backing_off,
        nltk.WittenBellProbDist,
        nltk.SimpleGoodTuringProbDist,
    ],
)
def test_an_estimator_gives_each_label_its_word_distribution(estimator):
    train = random_documents(11, 40, 300, 2, 30)
    words = [[w for document, y in train if y == label for w in document] for label in (0, 1)]
    dists = [estimator(nltk.FreqDist(own), bins=len({*words[0], *words[1]})) for own in words]
    classifier = MultinomialNBClassifier.train(train, estimator=estimator)
    for document, _ in train:
        odds = math.prod(dists[0].prob(word) / dists[1].prob(word) for word in document)
        assert classifier.prob_classify(document).prob(0) == pytest.approx(odds / (1 + odds))


@each_model
@pytest.mark.filterwarnings("ignore:SimpleGoodTuring did not find")
@pytest.mark.parametrize(
    "estimator",
    [KatzProbDist, nltk.MLEProbDist, nltk.WittenBellProbDist, nltk.SimpleGoodTuringProbDist],
)
def test_an_estimator_copes_with_a_label_that_has_every_word_or_none(model, estimator):
    classifier = model.train([("x x y y z", "a"), ("x x", "b"), ("", "c")], estimator=estimator)
    for dist in classifier.prob_classify_many(["x", "y z", ""]):
        assert sum(map(dist.prob, "abc")) == pytest.approx(1)


@each_model
def test_the_order_of_words_does_not_decide_a_tie(model):
    words = [f"w{i}" for i in range(40)]
    counts = [{word: i + 1 for i, word in enumerate(order)} for order in (words, words[::-1])]
    classifier = model.train(zip(counts, "ab", strict=True))
    documents = [dict.fromkeys(random.Random(seed).sample(words, 40), 1) for seed in range(30)]
    assert {*classifier.classify_many(documents), *map(classifier.classify, documents)} == {"b"}


@each_pair
def test_featuresets_mix_counts_truth_values_and_categories(model, peer):
    rng = random.Random(4)
    train = [
        (
            {"n": rng.random() * 3, "t": i % 3 == 0, "never": False, "s": rng.choice(["1", "x"])},
            i % 2,
        )
        for i in range(30)
    ]
    test = [doc for doc, _ in train] + [{"s": "new", "other": 1}, {"n": np.int64(2)}]
    assert_same_posteriors(model.train(train), make_pipeline(DictVectorizer(), peer()), train, test)


@each_model
def test_none_and_tuples_are_categories_and_no_name_collides_with_one(model):
    train = [({"a": "b"}, 1), ({("a", "b"): True}, 2), ({"a": None}, 3), ({"a": ("b", 1)}, 4)]
    assert model.train(train).classify_many(doc for doc, _ in train) == [1, 2, 3, 4]


@each_model
def test_a_generator_may_refill_one_document(model):
    def refilled(empty, fill):
        for text, label in CHINA:
            empty.clear()
            fill(empty, text.split())
            yield empty, label

    expected = model.train(CHINA).prob_classify(QUESTION).prob("china")
    for kind, fill in ((list, list.extend), (Counter, Counter.update)):
        found = model.train(refilled(kind(), fill)).prob_classify(kind(QUESTION.split()))
        assert found.prob("china") == pytest.approx(expected)


@pytest.mark.parametrize("model", [MultinomialNBClassifier, ComplementNBClassifier])
def test_an_empty_or_unknown_document_gets_the_prior(model):
    classifier = model.train(CHINA)
    assert classifier.prob_classify("Oslo").prob("china") == pytest.approx(3 / 4)
    found = [dist.prob("china") for dist in classifier.prob_classify_many(["", "Oslo", "?"])]
    assert found == pytest.approx([3 / 4] * 3)


@each_model
def test_edge_cases_give_proper_posteriors(model):
    million = model.train(CHINA).prob_classify("Tokyo Japan " * 500_000)
    assert million.max() == "other"
    assert math.isfinite(million.logprob("china"))
    assert model.train([("", "a"), ("", "a"), ("", "b")]).prob_classify("x").prob("a") == (
        pytest.approx(2 / 3)
    )
    assert model.train([("x", "only")]).prob_classify("x y").prob("only") == 1
    unsmoothed = model.train([("x", "a"), ("y", "b")], alpha=0)
    found = [unsmoothed.prob_classify(text).prob("a") for text in ("x", "x y")]
    assert found == pytest.approx([1, 0.5])
    assert model.train(CHINA).classify_many([]) == []


def test_a_long_document_with_many_labels_needs_little_memory():
    classifier = MultinomialNBClassifier.train(([f"w{i}", "all"], i) for i in range(3000))
    tracemalloc.start()
    found = classifier.classify(["all"] * 200_000 + ["w7"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 7
    assert peak < 30e6  # a row for each token would take 4.8 GB


@each_model
def test_ties_go_to_the_greatest_label_as_in_nltk(model):
    train = [({"f": True}, label) for label in "bca"]
    assert model.train(train).classify({"f": True}) == "c"
    assert nltk.NaiveBayesClassifier.train(train).classify({"f": True}) == "c"
    assert model.train(train).labels() == ["b", "c", "a"]
    unordered = model.train([("x", None), ("x", "yes")])
    assert unordered.classify("x") is unordered.prob_classify("x").max() is None


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Café cafe\u0301", ["café", "café"]),
        ("Это ЖИЗНЬ.", ["это", "жизнь"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("我爱tea", ["我", "爱", "tea"]),
        ("\ufeffco\xadoperate\r\nnow❤\ufe0f", ["cooperate", "now", "❤"]),
        ("it’s it's", ["it's", "it's"]),
        ("'Isn't' the dogs' rock'n'roll", ["isn't", "the", "dogs", "rock'n'roll"]),
        ("C++, C#. F# c++17 1+1 a+b #1", ["c++", "c#", "f#", "c++", "17", "1", "1", "a", "b", "1"]),
        ("fun:) :-( ;P :D <3 ^_^ :/", ["fun", ":)", ":-(", ";p", ":d", "<3", "^_^", ":/"]),
        ("http://a.b c:\\d re:plot x=(1) y<30", "http a b c d re plot x 1 y 30".split()),
    ],
)
def test_the_default_tokenizer(text, tokens):
    assert tokenize(text) == tokens


def test_the_users_tokenizer():
    classifier = MultinomialNBClassifier.train([("A", "upper"), ("a", "lower")], tokenizer=list)
    assert classifier.classify_many(["AAa", "aaA"]) == ["upper", "lower"]
