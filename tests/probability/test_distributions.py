"""What holds for every distribution, on any counts."""

import math
import pickle
import random
from collections import Counter
from functools import partial

import nltk
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nltk import ConditionalFreqDist, ConditionalProbDist, FreqDist

from nltk_ext import NltkExtError
from nltk_ext.probability import (
    GoodTuringProbDist,
    InterpolatedProbDist,
    KatzProbDist,
    SimpleGoodTuringProbDist,
)

ESTIMATORS = [GoodTuringProbDist, SimpleGoodTuringProbDist, KatzProbDist]


def interpolated(freqdist, bins=None):
    return InterpolatedProbDist([each(freqdist, bins) for each in ESTIMATORS], [0.2, 0.3, 0.5])


each_estimator = pytest.mark.parametrize("estimator", [*ESTIMATORS, interpolated])
seeded = settings(derandomize=True, max_examples=250, deadline=None, database=None)
counts_of_counts = st.dictionaries(
    st.integers(0, 8) | st.integers(0, 10**4) | st.integers(10**12, 10**18),
    st.integers(1, 3) | st.integers(1, 200),
    max_size=9,
)


def counts_with(sizes):
    return FreqDist({(c, i): c for c, size in sizes.items() for i in range(size)})


@each_estimator
@seeded
@given(counts_of_counts, st.none() | st.integers(0, 3) | st.integers(0, 10**9))
@example({1: 3}, None)
@example({1: 1}, 0)
@example({}, None)
@example({0: 2}, 2)
@example({10**17: 1, 10**17 + 1: 200}, 1)
def test_every_distribution_is_proper(estimator, sizes, spare):
    counts = counts_with(sizes)
    seen = [sample for sample, c in counts.items() if c]
    if not seen and spare == 0:
        return
    dist = estimator(counts, None if spare is None else len(seen) + spare)
    unseen_mass = dist.prob("unseen") * (1 if spare is None else spare)
    assert all(0 < dist.prob(sample) <= 1 for sample in seen)
    assert (dist.prob("unseen") > 0) == (spare != 0)
    assert math.fsum(map(dist.prob, seen)) + unseen_mass == pytest.approx(1, abs=1e-12)
    assert dist.discount() == pytest.approx(unseen_mass, rel=1e-9, abs=0)
    assert dist.prob((0, 0)) == dist.prob("unseen")
    assert set(dist.samples()) == set(seen)


@each_estimator
@seeded
@given(lower=counts_of_counts, upper=counts_of_counts, spare=st.none() | st.integers(1, 3))
def test_katz_over_any_backoff_is_proper(estimator, lower, upper, spare):
    lower, upper = counts_with(lower), counts_with(upper)
    known = {sample for sample in {*lower, *upper} if sample[0]}
    backoff = estimator(lower, None if spare is None else len(known) + spare)
    dist = KatzProbDist(upper, backoff=backoff)
    probs = [dist.prob(sample) for sample in [*known, *range(spare or 1)]]
    assert min(probs) > 0
    assert math.fsum(probs) == pytest.approx(1, abs=1e-9)
    seen_mass = math.fsum(dist.prob(sample) for sample, c in upper.items() if c)
    assert dist.discount() == pytest.approx(1 - seen_mass, abs=1e-12)


@each_estimator
@pytest.mark.parametrize(
    ("counts", "bins", "error", "message"),
    [
        ({"a": 2, "b": -1}, None, ValueError, "count of 'b' must not be negative"),
        ({"a": 1.5}, None, ValueError, "count of 'a' must be a whole number"),
        ({"a": math.nan}, None, ValueError, "count of 'a' must be a finite"),
        ({"a": math.inf}, None, ValueError, "count of 'a' must be a finite"),
        ({"a": "2"}, None, TypeError, "count of 'a' must be a number"),
        ({"a": [2]}, None, TypeError, "count of 'a' must be a number"),
        ({"a": 1, "b": 1}, 1, ValueError, "bins is 1, but 2 different samples"),
        ({"a": 1}, 2.5, ValueError, "bins must be a whole number"),
        ({}, 0, ValueError, "bins must be a whole number from 1"),
        (["a", "b"], None, TypeError, "FreqDist"),
    ],
)
def test_bad_counts_and_bins_are_named(estimator, counts, bins, error, message):
    with pytest.raises(error, match=message) as caught:
        estimator(counts, bins)
    assert isinstance(caught.value, NltkExtError)


@each_estimator
def test_bins_may_be_as_many_as_all_possible_ngrams(estimator):
    assert estimator(FreqDist("aab"), 50_000**5).prob("z") > 0


@each_estimator
def test_counts_may_be_any_kind_of_whole_number(estimator):
    mixed = estimator({"a": np.int64(3), "b": 1.0, "c": True, "d": np.float32(2)}, np.int32(6))
    assert list(map(mixed.prob, "abcde")) == list(
        map(estimator(Counter("aaabcdd"), 6).prob, "abcde")
    )


@each_estimator
def test_later_changes_to_the_counts_do_not_reach_the_distribution(estimator):
    counts = FreqDist({"a": 2, "b": 1, "none": 0})
    dist = estimator(counts)
    before = list(map(dist.prob, "abc"))
    assert "none" in counts
    counts.update("abccc")
    assert list(map(dist.prob, "abc")) == before


@each_estimator
def test_the_rest_of_probdisti(estimator):
    dist = estimator(FreqDist("aaaaaaaabbbcd"), 6)
    assert isinstance(dist, nltk.ProbDistI)
    assert dist.max() == "a"
    assert getattr(dist, "dists", [dist])[0].freqdist() == FreqDist("aaaaaaaabbbcd")
    assert dist.logprob("b") == pytest.approx(math.log2(dist.prob("b")))
    assert estimator(FreqDist("ab"), 2).logprob("z") == -1e300
    assert pickle.loads(pickle.dumps(dist)).prob("z") == dist.prob("z")
    random.seed(0)
    drawn = FreqDist(dist.generate() for _ in range(3000))
    assert drawn.freq("a") == pytest.approx(dist.prob("a") / (1 - dist.discount()), abs=0.03)
    with pytest.raises(ValueError, match="no samples"):
        estimator(FreqDist()).max()


@each_estimator
def test_inside_nltks_conditionalprobdist(estimator):
    table = ConditionalProbDist(ConditionalFreqDist(nltk.bigrams("abracadabra")), estimator, 5)
    table = pickle.loads(pickle.dumps(table))
    for condition in "abrcd?":
        assert math.fsum(map(table[condition].prob, "abrcd")) == pytest.approx(1)


@each_estimator
@pytest.mark.parametrize(
    ("pos", "neg"), [("g", "b"), ("xxxyyg", "xxxyyb"), ("gggb" * 20, "gbbb" * 20 + "b")]
)
def test_inside_nltks_naive_bayes_a_little_data_gives_the_evident_labels(estimator, pos, neg):
    train = [({"w": w}, label) for label, text in (("pos", pos), ("neg", neg)) for w in text]
    classifier = nltk.NaiveBayesClassifier.train(train, estimator)
    assert classifier.prob_classify({"w": "g"}).prob("pos") > 0.51
    assert classifier.prob_classify({"w": "b"}).prob("neg") > 0.51


TINY_CORPORA = [
    ["the/D dog/N barks/V", "a/D cat/N sleeps/V"],
    ["I/P like/V tea/N"],
    ["the/D dog/N saw/V a/D cat/N", "the/D cat/N ran/V", "dogs/N saw/V the/D dog/N"],
    ["a/X b/Y", "a/X b/Y", "c/X d/Y ./Z"],
]


@each_estimator
@pytest.mark.parametrize("corpus", TINY_CORPORA)
def test_inside_nltks_hmm_a_tiny_corpus_gets_the_evident_tags(estimator, corpus):
    tagged = [list(map(nltk.str2tuple, sentence.split())) for sentence in corpus]
    tagger = nltk.HiddenMarkovModelTrainer().train_supervised(tagged, estimator=estimator)
    assert [tagger.tag(nltk.untag(sentence)) for sentence in tagged] == tagged


@pytest.mark.parametrize("estimator", [*ESTIMATORS, interpolated, partial(KatzProbDist, k=3)])
def test_inside_nltks_naive_bayes(estimator, corpora):
    from nltk_ext.evaluate.splits import gendered_names

    train, dev, _ = (
        [({"end": n[-2:], "first": n[0]}, sex) for n, sex in p] for p in gendered_names()
    )
    classifier = pickle.loads(pickle.dumps(nltk.NaiveBayesClassifier.train(train, estimator)))
    stock = nltk.classify.accuracy(nltk.NaiveBayesClassifier.train(train), dev)
    assert nltk.classify.accuracy(classifier, dev) > stock - 0.01 > 0.7
    assert len(classifier.most_informative_features(5)) == 5
