import math
import random
from collections import Counter

import nltk
import pytest
from nltk import ConditionalFreqDist, ConditionalProbDist, FreqDist, MLEProbDist, ngrams

from nltk_ext import InvalidTypeError
from nltk_ext.probability import KatzConditionalProbDist, KatzProbDist, SimpleGoodTuringProbDist
from tests.helpers.ngrams import counts_by_history, zipf_text
from tests.helpers.sushi import SUSHI


def with_counts_of_counts(*sizes):
    return {(c, i): c for c, size in enumerate(sizes, 1) for i in range(size)}


def adjusted_counts(dist):
    return [c_dagger for _, _, c_dagger, _ in dist.table()[1:]]


def test_the_slides_formula():
    counts = with_counts_of_counts(100, 30, 10, 5)
    dist = KatzProbDist(counts, k=2)
    correction = 3 * 10 / 100
    one = (2 * 30 / 100 - 1 * correction) / (1 - correction)
    two = (3 * 10 / 30 - 2 * correction) / (1 - correction)
    assert [dist.prob((c, 0)) * 210 for c in (1, 2, 3, 4)] == pytest.approx([one, two, 3, 4])
    assert dist.discount() == pytest.approx(100 / 210)


def test_brown_bigrams_free_exactly_the_singletons(corpora):
    bigrams = Counter(nltk.bigrams(nltk.corpus.brown.words()))
    dist = KatzProbDist(bigrams)
    rounded = [round(c, 4) for c in adjusted_counts(dist)[:6]]
    assert rounded == [0.2531, 1.1005, 1.9980, 3.0000, 3.8542, 6]
    assert dist.discount() * bigrams.total() == pytest.approx(340_621)


@pytest.mark.parametrize(
    ("sizes", "k", "expected"),
    [
        ((100, 30, 10), 5, [3 / 7, 4 / 7, 3]),  # N[k+1] = 0: k falls to 2
        ((100, 30, 10, 9), 3, [3 / 7, 4 / 7, 3, 4]),  # c† > c at 3: k falls to 2
        ((100, 30, 10), 1, [0.6, 2, 3]),  # k = 1 would give 0: Turing's c† for singletons
        ((100, 30, 10), 10**9, [3 / 7, 4 / 7, 3]),
        ((1, 1, 1), 5, [1, 2, 3]),  # (k + 1) N[k+1] > N[1]
        ((2, 5), 5, [1, 2]),  # not even that is a discount
        ((0, 5, 3), 5, [2, 3]),  # N[1] = 0
    ],
)
def test_discounts_where_the_formula_breaks(sizes, k, expected):
    dist = KatzProbDist(with_counts_of_counts(*sizes), k=k)
    assert adjusted_counts(dist) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sizes", "k", "expected"),
    [
        ((0, 80, 0, 10, 0, 5), 5, [0.4, 2.4, 4.4]),  # all twice: D = 80 / 100, and m = 2
        ((40, 40, 0, 5), 5, [0.2, 0.4, 2.4]),  # a half twice
        ((0, 0, 0, 80, 0, 0, 0, 10), 2, [1.6, 5.6]),  # m = 4, but k + 1 = 3
        ((0, 0, *[1] * 20), 5, [c - 0.5 for c in range(3, 23)]),  # high counts, and no copies
        ((10, 4, 0, *[1] * 6), 5, [c - 10 / 18 for c in (1, 2, *range(4, 10))]),  # Turing's is 0.8
        ((100, 30, 10), 5, [3 / 7, 4 / 7, 3]),  # Katz's formula works
        ((100, 30, 10), 1, [0.6, 2, 3]),
        ((0, 5, 3), 5, [2, 3]),  # too few types to tell
    ],
)
def test_with_a_backoff_an_absolute_discount_stands_in(sizes, k, expected):
    counts, lower = with_counts_of_counts(*sizes), MLEProbDist(FreqDist("ab"))
    pooled = KatzConditionalProbDist({"h": counts}, lower, k=k)["h"]
    for dist in (KatzProbDist(counts, k=k, backoff=lower), pooled):
        assert adjusted_counts(dist) == pytest.approx(expected)
        assert math.fsum(map(dist.prob, [*counts, "a", "b"])) == pytest.approx(1)


def test_on_sushi_only_the_singletons_are_discounted():
    dist = KatzProbDist(SUSHI)
    assert (round(dist.prob("yellowtail"), 4), dist.prob("tuna")) == (0.0370, 10 / 18)
    assert dist.discount() == pytest.approx(1 / 18)


def test_a_context_that_frees_nothing_gets_one_more_token():
    dist = KatzProbDist({"a": 9}, backoff=MLEProbDist(FreqDist("aabc")))
    assert [dist.prob(sample) for sample in "abc"] == pytest.approx([0.9, 0.05, 0.05])


def test_a_context_that_has_seen_every_word_keeps_all_the_mass():
    dist = KatzProbDist({"a": 1, "b": 3, "c": 3}, backoff=MLEProbDist(FreqDist("aaabbbbcccc")))
    assert [dist.prob(sample) for sample in "abcd"] == pytest.approx([1 / 7, 3 / 7, 3 / 7, 0])
    assert dist.discount() == dist.alpha == 0


@pytest.mark.parametrize("lower", [KatzProbDist, MLEProbDist])
def test_alpha_keeps_its_digits_when_the_backoff_has_almost_nothing_left(lower):
    dist = KatzProbDist({"a": 3}, backoff=lower(FreqDist({"a": 10**15, "b": 2}), 2))
    assert dist.prob("b") == pytest.approx(1 / 4, rel=1e-12)


def test_samples_that_the_backoff_never_saw_do_not_use_up_its_unseen_class():
    lower = SimpleGoodTuringProbDist(FreqDist("aabc"))
    dist = KatzProbDist(FreqDist("xxyyzz"), backoff=lower)
    assert set(dist.samples()) == set("xyzabc")
    assert math.fsum(map(dist.prob, "xyzabc?")) == pytest.approx(1)
    assert dist.prob("?") == pytest.approx(1 / 7 * 2 / 4)


def textbook_katz(words):
    """The lecture's recursion with its errata, for counts on which nothing degenerates."""
    grams = {n: Counter(ngrams(words, n)) for n in (1, 2, 3)}
    followers = {n: counts_by_history(words, n) for n in (2, 3)}
    counts_of = {n: Counter(grams[n].values()) for n in (2, 3)}

    def discounted(word, history):
        seen, N = followers[len(history) + 1][history], counts_of[len(history) + 1]
        c, correction = seen[word], 6 * N[6] / N[1]
        if c <= 5:
            c = ((c + 1) * N[c + 1] / N[c] - c * correction) / (1 - correction)
        return c / (seen.N() + (min(seen.values()) > 5))

    def katz(word, history):
        if not history:
            return grams[1][word,] / len(words)
        seen = followers[len(history) + 1][history]
        if word in seen:
            return discounted(word, history)
        left = 1 - sum(discounted(w, history) for w in seen)
        return left / (1 - sum(katz(w, history[1:]) for w in seen)) * katz(word, history[1:])

    return katz


def test_stacked_trigrams_follow_the_lectures_recursion():
    words = zipf_text(seed=1, length=60_000, vocabulary=500)
    bigram = KatzConditionalProbDist(counts_by_history(words, 2), MLEProbDist(FreqDist(words)))
    trigram = KatzConditionalProbDist(counts_by_history(words, 3), bigram)
    expected = textbook_katz(words)
    for x, y, z in ngrams(zipf_text(seed=2, length=300, vocabulary=500), 3):
        assert trigram[x, y].prob(z) == pytest.approx(expected(z, (x, y)), rel=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_every_context_of_a_tiny_stack_is_proper(seed):
    rng = random.Random(seed)
    vocabulary = rng.randint(1, 7)
    words = zipf_text(seed, rng.choice([1, 3, 8, 30, 300]), vocabulary) * rng.choice([1, 1, 2, 7])
    model = KatzProbDist(FreqDist(words), bins=vocabulary)
    for order in (2, 3, 4):
        model = KatzConditionalProbDist(counts_by_history(words, order), model)
        unseen = [tuple(rng.choices(range(vocabulary + 1), k=order - 1)) for _ in range(5)]
        for history in [*model.conditions(), *unseen]:
            probs = [model[history].prob(word) for word in range(vocabulary)]
            assert min(probs) > 0
            assert math.fsum(probs) == pytest.approx(1, abs=1e-12)


WORDS = "the cat saw the dog and the cat ran and the dog saw a cat".split()


def test_a_history_of_one_word_may_be_spelt_either_way():
    unigram = KatzProbDist(FreqDist(WORDS))
    bare = KatzConditionalProbDist(ConditionalFreqDist(nltk.bigrams(WORDS)), unigram)
    tupled = KatzConditionalProbDist(counts_by_history(WORDS, 2), unigram)
    for bigram in (bare, tupled):
        trigram = KatzConditionalProbDist(counts_by_history(WORDS, 3), bigram)
        for history in ("the", ("the",), ("new", "the"), ("saw", "new", "the")):
            assert trigram[history].prob("cat") == bigram[history].prob("cat") == 2 / 5
        assert trigram["new", "and", "the"] is trigram["and", "the"]


def test_asking_changes_no_table():
    counts = ConditionalFreqDist(nltk.bigrams(WORDS))
    lower = ConditionalProbDist(counts, nltk.LaplaceProbDist, 7)
    model = KatzConditionalProbDist(counts_by_history(WORDS, 3), lower)
    before = model.conditions(), lower.conditions()
    assert model["quite", "new"].prob("cat") == pytest.approx(1 / 7)
    assert model["new", "the"].prob("cat") == pytest.approx((2 + 1) / (4 + 7))
    assert (model.conditions(), lower.conditions()) == before


def test_a_history_that_no_order_can_answer_is_refused():
    unsmoothed = ConditionalProbDist(ConditionalFreqDist(nltk.bigrams(WORDS)), MLEProbDist)
    with pytest.raises(ValueError, match="back off to a smoothed"):
        KatzConditionalProbDist(counts_by_history(WORDS, 3), unsmoothed)["quite", "new"]


def test_explain_shows_alpha():
    dist = KatzProbDist(FreqDist("aaa"), backoff=MLEProbDist(FreqDist("aaaabbcd")))
    assert [value for _, value in dist.explain("b")] == [
        0,
        3,
        0,
        1,
        1 / 4,
        1 / 2,
        1 / 2,
        1 / 4,
        1 / 8,
    ]


def test_a_backoff_must_be_a_distribution():
    with pytest.raises(InvalidTypeError, match="backoff must be a ProbDistI"):
        KatzProbDist(SUSHI, backoff=SUSHI)
    with pytest.raises(InvalidTypeError, match="expected counts"):
        KatzConditionalProbDist(SUSHI, MLEProbDist(SUSHI))
