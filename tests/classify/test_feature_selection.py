import math
from collections import Counter

import nltk
import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier, NaiveBayesClassifier
from tests.helpers.classifiers import each_counted, posteriors
from tests.helpers.documents import CHINA, random_documents
from tests.helpers.featuresets import assert_same, random_featuresets


@pytest.mark.parametrize("model", [BernoulliNBClassifier, NaiveBayesClassifier])
def test_the_poultry_and_export_example(model):
    """Examples 13.3 and 13.4 of Manning, Raghavan and Schütze."""
    labeled = [("export", "poultry"), ("", "poultry"), ("export", "other"), ("", "other")]
    classifier = model.train(labeled, weights=[49, 141, 27_652, 774_106])
    assert round(classifier.feature_scores("chi2")[0][2]) == 284
    assert round(classifier.feature_scores("mutual_information")[0][2], 7) == 0.0001105


def assert_scores(classifier, tables):
    """`tables` has each feature's contingency table."""
    chi2, information = (
        {name: score for name, _, score in classifier.feature_scores(by, 1000)}
        for by in ("chi2", "mutual_information")
    )
    assert set(chi2) == set(tables)
    for name, table in tables.items():
        table = np.array([row for row in table if any(row)])
        assert chi2[name] == pytest.approx(chi2_contingency(table, correction=False)[0], abs=1e-9)
        expected = mutual_info_score(None, None, contingency=table) / math.log(2)
        assert information[name] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("binary", [False, True])
def test_words_are_scored_on_documents_or_on_tokens(binary):
    train = [([*document, "always"], y) for document, y in random_documents(1, 40, 30, 4, 9)]
    counts = [
        Counter(w for d, y in train if y == c for w in (set(d) if binary else d)) for c in range(4)
    ]
    trials = [10 if binary else own.total() for own in counts]
    tables = {
        word: [[own[word] for own in counts], np.array(trials) - [own[word] for own in counts]]
        for word in sum(counts, Counter())
    }
    assert_scores(MultinomialNBClassifier.train(train, binary=binary), tables)


def test_a_categorical_feature_is_scored_and_kept_whole():
    train = [(featureset, i % 3) for i, featureset in enumerate(random_featuresets(2, 60, 8))]
    tables = {}
    for name in (f"f{i}" for i in range(8)):
        seen = nltk.ConditionalFreqDist((featureset.get(name), y) for featureset, y in train)
        tables[name] = [[row[y] for y in range(3)] for row in seen.values()]
    classifier = NaiveBayesClassifier.train(train, max_features=3, select_by="chi2")
    assert_scores(classifier, tables)
    best = [name for name, _, _ in classifier.feature_scores("chi2", 3)]
    reduced = [({name: f[name] for name in best if name in f}, y) for f, y in train]
    assert_same(classifier, nltk.NaiveBayesClassifier.train(reduced), [f for f, _ in train])


@each_counted
@pytest.mark.parametrize("by", ["frequency", "chi2", "mutual_information"])
def test_selecting_equals_training_without_the_other_words(model, by):
    train = random_documents(3, 60, 50, 3, 12)
    ranked = model.train(train).feature_scores(by, 50)
    kept = [word for word, count, _ in ranked if count >= 6][:10]
    reduced = model.train(([w for w in document if w in kept], y) for document, y in train)
    selected = model.train(train, min_count=6, max_features=10, select_by=by)
    assert len(kept) == 10
    assert posteriors(selected, train) == pytest.approx(posteriors(reduced, train))


def test_a_false_value_is_no_occurrence():
    train = [({"rare": i == 0, "common": i > 0}, i % 2) for i in range(4)]
    scores = NaiveBayesClassifier.train(train).feature_scores("frequency")
    assert scores == [("common", 3, 3), ("rare", 1, 1)]


@each_counted
def test_with_no_feature_left_the_prior_decides(model):
    classifier = model.train(CHINA, min_count=99)
    assert classifier.classify("Tokyo") == "china"
    assert classifier.most_informative_features() == []
