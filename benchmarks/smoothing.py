"""The distributions beside NLTK's SimpleGoodTuringProbDist, on all of Brown."""

import warnings
from collections import Counter
from functools import partial

import nltk
from nltk import ConditionalFreqDist, ConditionalProbDist, FreqDist

from benchmarks.timing import Race
from nltk_ext.probability import (
    GoodTuringProbDist,
    KatzConditionalProbDist,
    KatzProbDist,
    SimpleGoodTuringProbDist,
    good_turing,
)

OURS, PEER = SimpleGoodTuringProbDist, nltk.SimpleGoodTuringProbDist
NAME = "NLTK's Simple Good-Turing"


def ask(dist, samples):
    return [dist.prob(sample) for sample in samples]


def build_and_ask(estimator, counts, samples):
    return ask(estimator(counts), samples)


def again_and_again(estimator, counts):
    for _ in range(1000):
        good_turing._cached_estimate.cache_clear()
        build_and_ask(estimator, counts, counts.keys())


def each_context(followers):
    good_turing._cached_estimate.cache_clear()  # nothing is remembered between runs
    return ConditionalProbDist(followers, OURS)


def build_and_score(build, pairs):
    table = build()
    return [table[condition].prob(sample) for condition, sample in pairs]


def races():
    warnings.filterwarnings("ignore", "SimpleGoodTuring did not find")
    sushi = FreqDist({"tuna": 10, "unagi": 3, "salmon": 2, "shrimp": 1, "octopus": 1, "squid": 1})
    for estimator in (SimpleGoodTuringProbDist, KatzProbDist):
        jobs = (partial(again_and_again, each, sushi) for each in (estimator, PEER))
        yield Race(
            f"`{estimator.__name__}`, six samples: build and score, 1,000 times", NAME, *jobs
        )

    words = list(nltk.corpus.brown.words())
    for unit, tokens in (("words", words), ("bigrams", list(nltk.bigrams(words)))):
        counts = FreqDist(Counter(tokens))
        # NLTK at its best: for each rare or unseen sample, it counts the counts again.
        common, theirs = [t for t in tokens if counts[t] >= 10][-200_000:], PEER(counts)
        for estimator in (SimpleGoodTuringProbDist, GoodTuringProbDist, KatzProbDist):
            name = f"`{estimator.__name__}`, Brown's {unit}"
            yield Race(f"{name}: build", NAME, partial(estimator, counts), partial(PEER, counts))
            calls = partial(ask, estimator(counts), common), partial(ask, theirs, common)
            yield Race(f"{name}: 200,000 `prob` calls", NAME, *calls)
        for size in (1, 20):
            jobs = (partial(build_and_ask, each, counts, tokens[:size]) for each in (OURS, PEER))
            yield Race(f"`{OURS.__name__}`, Brown's {unit}: build and score {size}", NAME, *jobs)

    followers = ConditionalFreqDist(nltk.bigrams(words))
    unigram = KatzProbDist(FreqDist(Counter(words)))
    theirs = partial(ConditionalProbDist, followers, PEER)
    ours = partial(each_context, followers)
    yield Race("`SimpleGoodTuringProbDist` for each of 56,057 contexts", NAME, ours, theirs)
    ours = partial(KatzConditionalProbDist, followers, unigram)
    yield Race("`KatzConditionalProbDist` on those contexts", NAME, ours, theirs)
    pairs = list(nltk.bigrams(words[:2000]))
    jobs = (partial(build_and_score, build, pairs) for build in (ours, theirs))
    yield Race("the same, and score 2,000 bigrams", NAME, *jobs)
