"""Time and peak memory of the classifiers and distributions, as their input grows."""

import tempfile
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice, pairwise
from pathlib import Path

import numpy as np
from nltk import ConditionalFreqDist, FreqDist

import nltk_ext
from benchmarks.memory import measured
from nltk_ext import classify, probability

DOCUMENTS, WORDS = 3000, 100  # the usual size
CLASSIFIERS = {
    "Categorical": classify.NaiveBayesClassifier.train,
    "Multinomial": classify.MultinomialNBClassifier.train,
    "Bernoulli": classify.BernoulliNBClassifier.train,
    "Complement": classify.ComplementNBClassifier.train,
    "Multinomial, Katz": partial(
        classify.MultinomialNBClassifier.train, estimator=probability.KatzProbDist
    ),
    "NBSVM": classify.NBSVMClassifier.train,
    "Language models": classify.LanguageModelClassifier.train,
}


def texts(documents, words, labels, new_words=0):
    """Words by Zipf's law with no last word, so that more text has more of them."""
    rng, fresh = np.random.default_rng(0), map("n{}".format, count())
    ranks = rng.zipf(1.25, (documents, words - new_words)) % 10**9
    ranks[:, :10] += np.arange(documents)[:, np.newaxis] % labels  # these tell the label
    return [
        (" ".join(chain(map(str, row), islice(fresh, new_words))), i % labels)
        for i, row in enumerate(ranks.tolist())
    ]


def read(name, labeled):
    """As from a file: each document is made when it is asked for, and is not kept."""
    for text, label in labeled:
        words = text.split()
        yield dict.fromkeys(words, True) if name == "Categorical" else words, label


def documents(name, labeled):
    return (document for document, _ in read(name, labeled))


def save_and_load(step, model):
    with tempfile.TemporaryDirectory() as folder:
        with step("save"):
            model.save(path := Path(folder, "model"))
        with step("load"):
            nltk_ext.load(path)


def classifier_job(step, name, times):
    labeled, train = texts(DOCUMENTS * times, WORDS, 4), CLASSIFIERS[name]
    train(read(name, labeled[:1000])).classify_many(documents(name, labeled[:1000]))  # imports
    with step("train"):
        model = train(read(name, labeled))
    with step("classify"):
        model.classify_many(documents(name, labeled))
    save_and_load(step, model)
    unknown = ((" ".join(f"{c}{i}" for c in "abcdefghij"), None) for i in range(5000 * times))
    with step("classify new words"):
        model.classify_many(documents(name, unknown))
    with step("train on repeats"):
        train(read(name, labeled[:DOCUMENTS] * times))


def wide_job(step, name):
    labeled, train = texts(40_000, 50, 1000, new_words=25), CLASSIFIERS[name]
    some, model = labeled[:1000], None
    with step("train"), suppress(nltk_ext.NltkExtError):  # a dense model refuses
        model = train(read(name, labeled))
    if model is None:
        return
    with step("`classify_many`, 1,000"):
        model.classify_many(documents(name, some))
    with step("`prob_classify` and `explain`, 100"):
        for document in documents(name, some[:100]):
            model.prob_classify(document), model.explain(document)
    with step("`most_informative_features`"):
        model.most_informative_features()
    with step("`calibrate`, 1,000"):
        model.calibrate(read(name, some))
    with step("`feature_scores`"):
        model.feature_scores("chi2")
    with step("`update`"):
        model.update(read(name, some))
    with step("`merge`"):
        model.merge(train(read(name, some)))
    save_and_load(step, model)


def katz_bigrams(counts, followers):
    return probability.KatzConditionalProbDist(followers, probability.KatzProbDist(counts))


def mixed_bigrams(counts, followers):
    orders = [katz_bigrams(counts, followers), probability.SimpleGoodTuringProbDist(counts)]
    return probability.InterpolatedConditionalProbDist(orders, [0.8, 0.2])


DISTRIBUTIONS = {
    "Simple Good-Turing": lambda counts, _: probability.SimpleGoodTuringProbDist(counts),
    "Good-Turing": lambda counts, _: probability.GoodTuringProbDist(counts),
    "Katz": lambda counts, _: probability.KatzProbDist(counts),
    "Katz bigrams": katz_bigrams,
    "Interpolated bigrams": mixed_bigrams,
}


def distribution_job(step, name, times):
    words = " ".join(text for text, _ in texts(300 * times, WORDS, 1)).split()
    counts, followers = FreqDist(Counter(words)), ConditionalFreqDist(pairwise(words))
    with step("build"):
        model = DISTRIBUTIONS[name](counts, followers)
    with step("score the text"):
        for before, word in pairwise(words):
            (model[before] if isinstance(model, dict) else model).prob(word)
    save_and_load(step, model)


def table(corner, rows):
    """`rows` are pairs of a name and its costs. A model that refused its job has only one."""
    steps = None
    for name, costs in rows:
        if steps is None:
            steps = list(costs)
            yield f"| {corner} | {' | '.join(steps)} |\n|---|{'--:|' * len(steps)}"
        cells = map(str, costs.values()) if len(costs) > 1 else [f"refused: {costs['train']}"]
        yield f"| {name} | {' | '.join(cells)} |"
    yield ""


def at_both_sizes(job, names):
    return ((f"{name}, {n}×", measured(job, name, n)) for name in names for n in (1, 10))


def report():
    yield from table("300,000 words, 4 labels", at_both_sizes(classifier_job, CLASSIFIERS))
    wide = ((name, measured(wide_job, name)) for name in CLASSIFIERS)
    yield from table("1,000 labels, a million features", wide)
    yield from table("30,000 words", at_both_sizes(distribution_job, DISTRIBUTIONS))


if __name__ == "__main__":
    for line in report():
        print(line, flush=True)
