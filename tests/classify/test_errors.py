"""What the classifiers say about bad input."""

import math

import nltk
import numpy as np
import pandas as pd
import pytest

from nltk_ext import NltkExtError
from nltk_ext.classify import NBSVMClassifier
from tests.helpers.classifiers import COUNTED, REVIEWS, each_counted, each_model
from tests.helpers.documents import CHINA


@each_model
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.train([]), "no training data"),
        (lambda m: m.train(None), "pairs"),
        (lambda m: m.train(["ab", "cd"]), "pairs"),
        (lambda m: m.train([*CHINA, ("a", "b", "c")]), "pairs"),
        (lambda m: m.train([*CHINA, ("pos", ["a", "b"])]), "hashable labels"),
        (lambda m: m.train(CHINA, alpha=-1), "alpha must not be negative"),
        (lambda m: m.train(CHINA, ngrams=0), "ngrams must be"),
        (lambda m: m.train([({"f": 1}, "a")], ngrams=2), "no order"),
        (lambda m: m.train([({"a", "b"}, "a")], ngrams=2), "a set has none"),
        (lambda m: m.train([(["a"], "a")], tokenizer=list), "tokenizer is for strings"),
        (lambda m: m.train(CHINA, tokenizer=str.lower), "must return tokens"),
        (lambda m: m.train([({"f": ["x"]}, "a")]), "feature 'f' must be hashable"),
        (lambda m: m.train([(np.array([3, 0]), "a")]), "could be counts or tokens"),
        (lambda m: m.train([("text", "a"), ("more", pd.NA)]), "label is NaN"),
        (lambda m: m.train(CHINA).classify_many(pd.DataFrame({"text": ["a"]})), "not a table"),
        (lambda m: m.train([([["a"], ["b"]], "a")]), "not a list of sentences"),
        (lambda m: m.train([(b"bytes", "a")]), "not bytes"),
        (lambda m: m.train([("text", "a"), (math.nan, "b")]), "not float nan"),
        (lambda m: m.train([("text", "a"), ("more", math.nan)]), "label is NaN"),
        (lambda m: m.train(CHINA, weights=[1, 1]), "weights end after 2"),
        (lambda m: m.train(CHINA, weights=[1] * 5), "documents end after 4"),
        (lambda m: m.train(CHINA, weights=[1, -1, 1, 1]), r"weights\[1\] must not be negative"),
        (lambda m: m.train(CHINA, weights=[0] * 4), "weight"),
        (lambda m: m.train(REVIEWS).classify("a"), "token lists, but it was given a string"),
        (lambda m: m.train(CHINA).classify({"a": 1}), "strings, but it was given a featureset"),
        (lambda m: m.train(CHINA).classify_many("Tokyo"), "list of documents"),
        (lambda m: m.train(CHINA).explain("Tokyo", "japan"), "not one of the model's labels"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(NltkExtError, match=message):
        call(model)


@pytest.mark.parametrize("model", [*COUNTED[1:], NBSVMClassifier])
@pytest.mark.parametrize("width", [0, 50])
@pytest.mark.parametrize("count", [-1, math.nan, math.inf, 10**400])
def test_a_bad_count_is_named(model, width, count):
    good = dict.fromkeys(range(width), 1) | {"s": "x"}
    with pytest.raises(NltkExtError, match="feature 'f' must"):
        model.train([(good | {"f": count}, "a"), (good, "b")])
    with pytest.raises(NltkExtError, match="feature 'f' must"):
        model.train([(good, "a"), (good, "b")]).classify(
            dict.fromkeys(range(width), 1) | {"f": count}
        )


@each_counted
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1, "estimator": nltk.ELEProbDist}, "not both"),
        ({"estimator": nltk.LidstoneProbDist}, "gamma"),
        ({"estimator": "katz"}, "must take a FreqDist and bins"),
        ({"estimator": lambda counts, bins: counts}, "must return a ProbDistI"),
        ({"priors": {"china": 1}}, "no number for the label 'other'"),
        ({"priors": {"china": 0, "other": 0}}, "0 to every label"),
        ({"priors": {"china": math.nan}}, "prior of 'china'"),
        ({"priors": [0.5, 0.5]}, "priors must map"),
        ({"max_features": 0}, "max_features must be"),
        ({"max_features": 1, "select_by": "mi"}, "one of frequency, chi2, mutual_information"),
        ({"select_by": "chi2"}, "needs max_features"),
    ],
)
def test_a_bad_option_is_named(model, options, message):
    with pytest.raises(NltkExtError, match=message):
        model.train(CHINA, **options)


@each_model
def test_a_misspelt_option_is_named(model):
    with pytest.raises(TypeError, match="'min_cuont'"):
        model.train(CHINA, min_cuont=2)
