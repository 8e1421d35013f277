import math
import random

import numpy as np
import pytest
from nltk import ConditionalFreqDist, ConditionalProbDist, FreqDist, MLEProbDist, UniformProbDist
from scipy.optimize import minimize
from scipy.special import softmax

from nltk_ext import NltkExtError
from nltk_ext.probability import (
    InterpolatedConditionalProbDist,
    InterpolatedProbDist,
    KatzProbDist,
    SimpleGoodTuringProbDist,
)
from tests.helpers.ngrams import counts_by_history, zipf_text

AAB, UNIFORM = MLEProbDist(FreqDist("aab")), UniformProbDist("abcd")


def test_the_weighted_sum():
    dist = InterpolatedProbDist([AAB, UNIFORM], [0.6, 0.4])
    assert [dist.prob(sample) for sample in "abcz"] == pytest.approx([0.5, 0.3, 0.1, 0])
    assert (dist.max(), set(dist.samples()), dist.discount()) == ("a", set("abcd"), 0)
    assert [row[3] for row in dist.explain("a")] == pytest.approx([0.4, 0.1, 0.5])


def test_em_finds_the_weights_that_arithmetic_gives():
    # P(a) = λ + (1 - λ) / 2 must be 9 / 10.
    dists = [MLEProbDist(FreqDist("a")), UniformProbDist("ab")]
    for held_out in ("a" * 9 + "b", iter("a" * 9 + "b"), FreqDist({"a": 9, "b": 1, "z": 5})):
        assert InterpolatedProbDist.train(dists, held_out).weights == pytest.approx((0.8, 0.2))


def test_em_never_switches_a_component_off():
    dist = InterpolatedProbDist.train([AAB, MLEProbDist(FreqDist("z"))], "aab")
    assert 0 < dist.prob("z") < 1e-9


def test_em_agrees_with_a_general_optimiser_where_contexts_are_missing():
    rng = random.Random(0)
    words = [0, 1]
    for word in zipf_text(seed=3, length=6000, vocabulary=40):
        words.append(rng.choice([word, (words[-1] + 1) % 40, (words[-2] * words[-1] + 5) % 40]))
    train, held_out = words[:5000], counts_by_history(words[5000:], 3)
    dists = [ConditionalProbDist(counts_by_history(train, n), MLEProbDist) for n in (3, 2)]
    dists.append(KatzProbDist(FreqDist(train), 40))

    def bits(weights):
        model = InterpolatedConditionalProbDist(dists, weights)
        return -sum(n * model[h].logprob(w) for h in held_out for w, n in held_out[h].items())

    best = softmax(minimize(lambda x: bits(softmax(x)), np.zeros(3)).x)
    fitted = InterpolatedConditionalProbDist.train(dists, held_out)
    assert min(best) > 0.1
    assert fitted.weights == pytest.approx(best, abs=1e-4)
    for history in [*held_out, ("new", 3), ("new", "new")]:
        assert math.fsum(map(fitted[history].prob, range(40))) == pytest.approx(1)


def test_components_without_bins_share_their_unseen_class():
    dists = [SimpleGoodTuringProbDist(FreqDist(text)) for text in ("aabc", "xxyzc")]
    dist = InterpolatedProbDist(dists, [0.5, 0.5])
    assert math.fsum(map(dist.prob, "abcxyz?")) == pytest.approx(1)
    assert dist.prob("c") == pytest.approx((dists[0].prob("c") + dists[1].prob("c")) / 2)
    assert dist.discount() == pytest.approx((2 / 4 / 4 + 3 / 5 / 3) / 2)
    stacked = KatzProbDist(FreqDist("aaxxq"), backoff=dist)
    assert math.fsum(map(stacked.prob, "abcxyzq?")) == pytest.approx(1)


def test_a_component_with_no_data_gives_its_weight_away():
    dist = InterpolatedProbDist([MLEProbDist(FreqDist()), AAB, UNIFORM], [0.5, 0.3, 0.2])
    assert dist.weights == pytest.approx((0, 0.6, 0.4))


BIGRAM = ConditionalProbDist(ConditionalFreqDist([("a", "b")]), MLEProbDist)


def test_a_held_out_history_that_no_component_knows_has_no_say():
    fitted = InterpolatedConditionalProbDist.train([BIGRAM, BIGRAM], [("a", "b"), ("new", "b")])
    assert fitted.weights == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: InterpolatedProbDist([AAB, UNIFORM], [0.5, 0.6]), "sum to 1"),
        (lambda: InterpolatedProbDist([AAB, UNIFORM], [1.5, -0.5]), "negative"),
        (lambda: InterpolatedProbDist([AAB, UNIFORM], [math.nan, 1]), "finite"),
        (lambda: InterpolatedProbDist([AAB, UNIFORM], [1]), "2 distributions, but 1 weights"),
        (lambda: InterpolatedProbDist([AAB], 1), "weights must be a list"),
        (lambda: InterpolatedConditionalProbDist([BIGRAM], [1])["new"], "add a unigram"),
        (lambda: InterpolatedConditionalProbDist.train([BIGRAM], [("x", "y")]), "probability 0"),
        (lambda: InterpolatedProbDist([], []), "empty"),
        (lambda: InterpolatedProbDist([BIGRAM], [1]), "must be a ProbDistI"),
        (lambda: InterpolatedProbDist([MLEProbDist(FreqDist())], [1]), "any data"),
        (lambda: InterpolatedProbDist.train([AAB], []), "held_out is empty"),
        (lambda: InterpolatedProbDist.train([AAB], "xyz"), "probability 0"),
        (lambda: InterpolatedProbDist.train([AAB], [["a", "b"]]), "flat sequence"),
        (lambda: InterpolatedConditionalProbDist.train([BIGRAM, AAB], ["ab"]), "pairs"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()
