"""Random featuresets, and comparing a classifier with NLTK's."""

import random

VALUES = [True, False, None, 2, -1.5, "a", "B", ("x", 1)]


def random_featuresets(seed, count, names, values=VALUES, missing=0.3):
    rng = random.Random(seed)
    return [
        {f"f{i}": rng.choice(values) for i in range(names) if rng.random() >= missing}
        for _ in range(count)
    ]


def assert_same(ours, theirs, test):
    assert ours.labels() == theirs.labels()
    expected = theirs.prob_classify_many(test)
    best = [dist.max() for dist in expected]
    assert ours.classify_many(test) == list(map(ours.classify, test)) == best
    for found in (ours.prob_classify_many(test), map(ours.prob_classify, test)):
        for dist, wanted in zip(found, expected, strict=True):
            assert dist.max() == wanted.max()
            assert max(abs(dist.prob(y) - wanted.prob(y)) for y in theirs.labels()) < 1e-9
