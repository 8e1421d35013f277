import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from nltk_ext import NltkExtError
from nltk_ext.classify import NBSVMClassifier
from tests.helpers.documents import CHINA, random_documents

BITS_PER_MARGIN = 10  # as the manual says


def papers_margins(matrix, positive, alpha, C, beta):
    """Equations 1 to 4 of Wang and Manning."""
    p, q = alpha + matrix[positive].sum(axis=0), alpha + matrix[~positive].sum(axis=0)
    r = np.log((p / p.sum()) / (q / q.sum()))
    svm = LinearSVC(C=C, tol=1e-8, max_iter=100_000).fit(matrix * r, positive)
    w = (1 - beta) * np.abs(svm.coef_).mean() + beta * svm.coef_[0]
    return (matrix * r) @ w + beta * svm.intercept_[0]


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize(("alpha", "C", "beta"), [(1, 1, 0.25), (0.3, 0.1, 1)])
def test_the_margins_are_the_papers(labels, alpha, C, beta):
    train = [([*document, "the"], y) for document, y in random_documents(1, 80, 200, labels, 20)]
    documents, gold = zip(*train, strict=True)
    matrix = CountVectorizer(analyzer=list, binary=True).fit_transform(documents).toarray()
    expected = papers_margins(matrix, np.array(gold) == 0, alpha, C, beta)
    if labels > 2:
        expected -= papers_margins(matrix, np.array(gold) == 1, alpha, C, beta)
    classifier = NBSVMClassifier.train(iter(train), alpha, C=C, beta=beta)
    found = [dist.logprob(0) - dist.logprob(1) for dist in classifier.prob_classify_many(documents)]
    assert np.array(found) / BITS_PER_MARGIN == pytest.approx(expected, abs=0.01)


def test_one_fold_of_movie_reviews(reviews):
    classifier = NBSVMClassifier.train(((r.words, r.label) for r in reviews if r.fold), ngrams=2)
    assert sum(classifier.classify(r.words) == r.label for r in reviews if not r.fold) >= 172


def test_weights_decide_between_documents_that_conflict():
    train = [("x", "a"), ("x", "b"), ("y", "a"), ("z", "b")]
    found = [
        NBSVMClassifier.train(train, weights=w).classify("x") for w in ([9, 0, 1, 1], [1, 9, 1, 1])
    ]
    assert found == ["a", "b"]


def test_no_evidence_gives_the_prior():
    assert NBSVMClassifier.train(CHINA).prob_classify("Oslo").prob("china") == pytest.approx(0.75)
    assert NBSVMClassifier.train([("", "a"), ("", "a"), ("", "b")]).classify("x") == "a"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CHINA[:3], {}, "two labels or more"),
        (CHINA, {"alpha": 0}, "alpha must be above 0"),
        (CHINA, {"C": 0}, "C must be above 0"),
        (CHINA, {"beta": 1.5}, "beta must be from 0 to 1"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(NltkExtError, match=message):
        NBSVMClassifier.train(data, **options)
