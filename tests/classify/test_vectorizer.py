from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from nltk_ext import NltkExtError
from nltk_ext.classify import Vectorizer
from tests.helpers.documents import random_documents
from tests.helpers.featuresets import random_featuresets

LECTURE = [
    {"f1": "a", "f2": "z", "f3": True, "f4": 5},
    {"f1": "b", "f2": "z", "f3": False, "f4": 2},
    {"f1": "c", "f2": "x", "f3": False, "f4": 4},
]


def test_the_lectures_featuresets():
    vectorizer = Vectorizer.train(iter(LECTURE))
    matrix = vectorizer.to_matrix(LECTURE)
    assert matrix.toarray().tolist() == [
        [1, 0, 0, 0, 1, 1, 5],
        [0, 1, 0, 0, 1, 0, 2],
        [0, 0, 1, 1, 0, 0, 4],
    ]
    assert vectorizer.from_matrix(matrix) == vectorizer.from_matrix(matrix.toarray()) == LECTURE
    labels = ["class_1", "class_2", "class_1"]
    assert LinearSVC().fit(matrix, labels).predict(matrix).tolist() == labels


def test_the_lectures_texts():
    texts = ["en rose er en rose", "anta en rose er en fiol"]
    vectorizer = Vectorizer.train(texts)
    matrix = vectorizer.to_matrix(texts)
    assert matrix.toarray().tolist() == [[0, 2, 1, 0, 2], [1, 2, 1, 1, 1]]
    assert vectorizer.from_matrix(matrix) == [Counter(text.split()) for text in texts]
    assert vectorizer.to_matrix([]).shape == (0, 5)


def assert_same_matrix(ours, theirs, documents):
    assert ours.columns() == theirs.get_feature_names_out().tolist()
    assert np.array_equal(
        ours.to_matrix(documents).toarray(), theirs.transform(documents).toarray()
    )


@pytest.mark.parametrize("binary", [False, True])
def test_texts_give_count_vectorizers_matrix(binary):
    texts = [" ".join(document) for document, _ in random_documents(1, 60, 25, 1, 70)]
    theirs = CountVectorizer(binary=binary, ngram_range=(1, 2)).fit(texts[:9])
    assert_same_matrix(Vectorizer.train(texts[:9], binary=binary, ngrams=2), theirs, texts)


@pytest.mark.parametrize("names", [12, 90])
def test_featuresets_give_dict_vectorizers_matrix(names):
    featuresets = random_featuresets(2, 30, names, [True, False, 2.5, "a", "B"])
    theirs = DictVectorizer().fit(featuresets[:4])
    assert_same_matrix(Vectorizer.train(featuresets[:4]), theirs, featuresets)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda v: v.from_matrix([[1, 2]]), "2 columns, but this vectorizer has 7"),
        (lambda v: v.from_matrix([[1, 1, 0, 0, 0, 0, 0]]), "feature 'f1' two values"),
        (lambda v: v.to_matrix(["text"]), "given a string"),
        (lambda v: v.to_matrix(LECTURE[0]), "list of documents"),
        (lambda v: Vectorizer.train([]), "no documents"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call(Vectorizer.train(LECTURE))
