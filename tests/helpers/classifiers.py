"""The classifiers, and marks that run a test on each."""

import numpy as np
import pytest

from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
)

COUNTED = [
    NaiveBayesClassifier,
    MultinomialNBClassifier,
    BernoulliNBClassifier,
    ComplementNBClassifier,
]
each_counted = pytest.mark.parametrize("model", COUNTED)
each_model = pytest.mark.parametrize("model", [*COUNTED, NBSVMClassifier])


def posteriors(classifier, labeled):
    dists = classifier.prob_classify_many(document for document, _ in labeled)
    return np.array([list(map(dist.prob, classifier.labels())) for dist in dists])


REVIEWS = [
    (["good", "fun"], "pos"),
    (["good"], "pos"),
    (["dull"], "neg"),
    (["dull", "plot"], "neg"),
]
