"""The Naive Bayes models show arithmetic that a student can redo."""

import math
import random
from decimal import Decimal

import nltk
import pytest

from nltk_ext import NltkExtError
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
)

# The worked example of Jurafsky and Martin's chapter on Naive Bayes.
REVIEWS = [
    ("just plain boring", "-"),
    ("entirely predictable and lacks energy", "-"),
    ("no surprises and very few laughs", "-"),
    ("very powerful", "+"),
    ("the most fun film of the summer", "+"),
]
QUESTION = "predictable with no fun"
MODELS = [
    MultinomialNBClassifier,
    BernoulliNBClassifier,
    ComplementNBClassifier,
    NaiveBayesClassifier,
]


def test_the_textbooks_example():
    classifier = MultinomialNBClassifier.train(REVIEWS)
    shown = classifier.explain(QUESTION)
    assert shown.working.columns == ("factor", "power", "-", "+")
    assert [[cell.split(" = ")[0] for cell in row[2:]] for row in shown.working[:-1]] == [
        ["3/5", "2/5"],
        ["(1+1)/(14+20)", "(0+1)/(9+20)"],
        ["(1+1)/(14+20)", "(0+1)/(9+20)"],
        ["(0+1)/(14+20)", "(1+1)/(9+20)"],
    ]
    assert shown.products == pytest.approx({"-": 3 / 5 * 4 / 34**3, "+": 2 / 5 * 2 / 29**3})
    assert shown.ignored == ["with"]
    for text in (str(shown), shown._repr_html_()):
        assert all(part in text for part in ("(1+1)/(14+20)", "6.10625e-05", "them: with"))
    assert classifier.prior("-") == pytest.approx(3 / 5)
    assert classifier.word_probability("Fun", "+") == pytest.approx(2 / 29)
    classifier.update([("fun", "+")])
    assert (classifier.prior("-"), classifier.word_probability("fun", "+")) == pytest.approx(
        (0.5, 0.1)
    )


def random_documents(kind, vocabulary, count):
    rng = random.Random(vocabulary)
    for _ in range(count):
        tokens = ["all", *(f"w{rng.randrange(vocabulary)}" for _ in range(rng.randrange(6)))]
        featureset = {token: rng.choice([1, 2, "x"]) for token in tokens}
        yield {"text": " ".join(tokens), "featureset": featureset}[kind], rng.choice("abcde")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", ["text", "featureset"])
@pytest.mark.parametrize("vocabulary", [6, 60])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alpha": 0.25, "priors": "uniform"},
        {"class_weights": "balanced"},
        {"min_count": 2, "weights": [0.5, 1, 2] * 10},
        {"estimator": lambda counts, bins: nltk.LidstoneProbDist(counts, 0.3, bins)},
    ],
)
def test_each_printed_figure_follows_from_those_beside_it(model, kind, vocabulary, options):
    documents = list(random_documents(kind, vocabulary, 35))
    classifier = model.train(documents[:30], **options)
    for document in [*(d for d, _ in documents[28:]), {"text": "new", "featureset": {}}[kind]]:
        shown = classifier.explain(document)
        *factors, products = shown.working
        for column, label in enumerate(shown.working.columns[2:], 2):
            product = 1.0
            for row in factors:
                *fraction, value = row[column].split(" = ")
                if fraction:
                    assert eval(fraction[0].replace("×", "*")) == pytest.approx(float(value), 1e-5)
                product *= float(value) ** (row[1] or 1)
            assert product == pytest.approx(float(products[column]), 1e-4, 0)
            assert product == pytest.approx(shown.products[label], 1e-4, 0)
        posterior, total = classifier.prob_classify(document), sum(shown.products.values())
        for label, product in shown.products.items():
            assert posterior.prob(label) == pytest.approx(product / total)


def test_with_no_smoothing_an_unseen_word_makes_the_product_zero():
    shown = MultinomialNBClassifier.train(REVIEWS, alpha=0).explain("boring")
    assert shown.working[1][2:] == ("1/14 = 0.0714286", "0/9 = 0")
    assert shown.products["+"] == 0


def test_a_product_too_small_for_a_float_is_still_printed():
    shown = MultinomialNBClassifier.train(REVIEWS).explain("boring " * 1000)
    expected = Decimal(3) / 5 * (Decimal(2) / 34) ** 1000
    assert float(Decimal(shown.working[-1][2]) / expected) == pytest.approx(1, 1e-5)
    assert shown.log_products["-"] == pytest.approx(math.log2(0.6) + 1000 * math.log2(2 / 34))


def test_each_model_has_its_own_word_probability():
    found = [model.train(REVIEWS, alpha=1).word_probability("the", "+") for model in MODELS]
    assert found == pytest.approx([3 / 29, 2 / 4, 1 / 34, 2 / 4])
    bigrams = MultinomialNBClassifier.train(REVIEWS, ngrams=2)
    assert bigrams.word_probability("most fun", "+") == bigrams.word_probability(
        ("most", "fun"), "+"
    )


def test_featuresets_have_nltks_probabilities():
    names = [({"last": "a", "long": True}, "f"), ({"last": "a"}, "f"), ({"last": "k"}, "m")]
    theirs = nltk.NaiveBayesClassifier.train(names)
    given = NaiveBayesClassifier(theirs._label_probdist, theirs._feature_probdist)
    for ours in (NaiveBayesClassifier.train(names), given):
        assert ours.prior("f") == pytest.approx(2.5 / 4)
        assert ours.word_probability(("last", "a"), "f") == pytest.approx(2.5 / 3)
        assert ours.word_probability("long", "f") == pytest.approx(1.5 / 3)
        shown = ours.explain({"last": "z", "first": "q"})
        assert shown.working[1][2] == "(0+0.5)/(2+0.5×2) = 0.166667"
        assert shown.ignored == ["first = 'q'"]
    counts = MultinomialNBClassifier.train(names)
    assert counts.word_probability(("last", "a"), "f") == pytest.approx(3 / 6)


def test_stop_words_are_among_the_ignored():
    classifier = MultinomialNBClassifier.train(REVIEWS, stop_words=["no"], char_ngrams=(3, 3))
    shown = classifier.explain(QUESTION)
    assert shown.ignored == ["with", "no"]
    assert math.log2(shown.products["-"] / shown.products["+"]) == pytest.approx(shown.log_odds)


def test_normalised_weights_have_no_working():
    shown = ComplementNBClassifier.train(REVIEWS, norm=True).explain(QUESTION)
    assert (shown.working, shown.products, shown.ignored) == ([], {}, ["with"])


@pytest.mark.parametrize("model", MODELS)
def test_unknown_words_and_labels_are_named(model):
    classifier = model.train(REVIEWS)
    with pytest.raises(NltkExtError, match="'with' is not in the model's vocabulary"):
        classifier.word_probability("with", "+")
    with pytest.raises(NltkExtError, match="not one of the model's labels"):
        classifier.prior("?")
