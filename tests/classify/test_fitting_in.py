"""With scikit-learn and with pandas."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

from nltk_ext import NltkExtError, Table
from nltk_ext.classify import (
    LanguageModelClassifier,
    MultiLabelClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
    SVMClassifier,
    Vectorizer,
    as_estimator,
    train_best,
)
from nltk_ext.evaluate import ClassifierReport, compare, cross_validate, evaluate
from tests.helpers.classifiers import COUNTED
from tests.helpers.documents import CHINA, topical_texts

DATA = [(text, "xyz"[label]) for text, label in topical_texts(1, 150, 3, topical=0.6)]
X, Y = map(list, zip(*DATA, strict=True))
MODELS = [*COUNTED, NBSVMClassifier, SVMClassifier, LanguageModelClassifier, train_best]
TRAINERS = [getattr(model, "train", model) for model in MODELS]
# The other checks make their own matrices of numbers, some of them negative.
CHECKS = """estimator_cloneable estimator_repr estimator_tags_renamed valid_tag_types mixin_order
get_params_invariance set_params no_attributes_set_in_init parameters_default_constructible
do_not_raise_errors_in_init_or_set_params""".split()


@pytest.mark.parametrize("model", MODELS)
def test_an_estimator_answers_as_its_classifier(model):
    estimator = clone(as_estimator(model))
    with pytest.raises(NotFittedError):
        estimator.predict(X)
    estimator = pickle.loads(pickle.dumps(estimator.fit(pd.Series(X), pd.Series(Y))))
    classifier = getattr(model, "train", model)(DATA)
    assert is_classifier(estimator)
    assert estimator.classes_.tolist() == ["x", "y", "z"]
    assert estimator.predict(np.array(X)).tolist() == classifier.classify_many(X)
    expected = [[*map(p.prob, "xyz")] for p in classifier.prob_classify_many(X)]
    assert estimator.predict_proba(X) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(
    "estimator",
    [as_estimator(SVMClassifier, C=2), as_estimator(MultiLabelClassifier), Vectorizer()],
    ids=repr,
)
def test_scikit_learns_checks(estimator, check):
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


def test_a_grid_search_over_a_pipeline():
    lower = FunctionTransformer(lambda texts: [text.lower() for text in texts])
    pipeline = make_pipeline(lower, as_estimator(MultinomialNBClassifier, binary=True))
    search = GridSearchCV(pipeline, {"multinomialnbclassifier__alpha": [1e6, 0.5]}, cv=3).fit(X, Y)
    assert search.best_estimator_[-1].classifier_.alpha == 0.5
    with pytest.raises(ValueError, match="Invalid parameter 'alhpa'"):
        pipeline.set_params(multinomialnbclassifier__alhpa=1)


def test_a_vectorizer_and_an_estimator_each_replace_scikit_learns():
    ours = cross_val_score(as_estimator(MultinomialNBClassifier, ngrams=2), X, Y, cv=3)
    for last in MultinomialNB(), as_estimator(MultinomialNBClassifier):
        assert (
            cross_val_score(make_pipeline(Vectorizer(ngrams=2), last), X, Y, cv=3) == ours
        ).all()
    tfidf = make_pipeline(pickle.loads(pickle.dumps(Vectorizer())), TfidfTransformer()).fit(X)
    assert abs(tfidf.transform(X) - TfidfVectorizer().fit_transform(X)).max() < 1e-12
    assert list(tfidf.get_feature_names_out()) == sorted({*" ".join(X).split()})
    with pytest.raises(NotFittedError):
        Vectorizer().transform(X)


def test_sample_weights_and_several_labels():
    estimator = as_estimator(MultinomialNBClassifier).fit(["x", "x"], [3, 4], sample_weight=[5, 1])
    assert estimator.predict_proba(["x"]) == pytest.approx(np.array([[5 / 6, 1 / 6]]))
    topics = as_estimator(MultiLabelClassifier, model=NBSVMClassifier)
    rows = [[1, 0], [0, 1], [1, 1]]
    assert clone(topics).fit(["a", "b", "a b"], rows).predict(["a", "b", "a b"]).tolist() == rows


def test_experiments_take_a_pipeline_as_it_is():
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
    folds = [i % 3 for i in range(150)]
    splits = [
        [np.flatnonzero((np.array(folds) == k) == side) for side in (False, True)] for k in range(3)
    ]
    assert cross_validate(pipeline, DATA, folds).scores() == pytest.approx(
        cross_val_score(pipeline, X, Y, cv=splits)
    )
    with pytest.raises(NltkExtError, match="not fitted"):
        evaluate(pipeline, DATA)
    for _ in "unfitted", "fitted":
        table = compare([pipeline, MultinomialNBClassifier], DATA, folds=3)
        assert "TfidfVectorizer + LinearSVC" in table.results
        pipeline.fit(X[:100], Y[:100])
    table = compare({"theirs": pipeline, "ours": SVMClassifier.train(DATA[:100])}, DATA[100:])
    assert table.results["theirs"].accuracy == pipeline.score(X[100:], Y[100:])


@pytest.mark.parametrize("train", TRAINERS)
def test_a_data_frame_or_two_columns(train):
    df = pd.DataFrame(CHINA, columns=["Text", "label"], index=[7, 8, 9, 10]).assign(id=1)
    expected = train(CHINA).prob_classify("Tokyo").prob("other")
    for model in train(df), train(df.Text, df.label), train(df[["Text"]], iter(df.label)):
        assert model.prob_classify("Tokyo").prob("other") == expected
    assert evaluate(model, df).gold == list(df.label)


@pytest.mark.parametrize("train", TRAINERS)
def test_a_table_that_cannot_be_used_says_what_to_write(train):
    df = pd.DataFrame({"title": [*"abc"], "body": ["x", None, "z"], "y": [1, 2, None]}, [5, 6, 7])
    for arguments, message in [
        ((df,), r"zip\(df\['title'\], df\['y'\]\)"),
        ((df[["title", "body"]], df.y), r"""df\['title'\] \+ " " \+ df\['body'\]"""),
        ((zip(df.title, df.body, df.y, strict=True),), "join them"),
        ((df.title,), r"zip\(texts, labels\)"),
        ((df.title, [1, 2]), "labels end after 2"),
        ((df.body, df.title), "document of row 6 is missing"),
        ((df.title, df.y), "label of row 7 is missing"),
        ((zip(df.body, df.title, strict=True),), "document of row 1 .* is missing"),
        ((zip(df.title, df.y, strict=True),), "NaN .* in row 2"),
    ]:
        with pytest.raises(NltkExtError, match=message):
            train(*arguments)
    with pytest.raises(NltkExtError, match="document of row 6 is missing"):
        train(CHINA).classify_many(df.body)


@pytest.mark.parametrize("model", [NaiveBayesClassifier, MultinomialNBClassifier, SVMClassifier])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_measurements_are_not_silently_counted(model, unit):
    people = [({"hair": "dark", "height": (150 + i) * unit}, i > 20) for i in range(40)]
    for data in people, iter(people):
        with pytest.warns(UserWarning, match="'height' looks like a measurement") as caught:
            model.train(data)
        assert caught[0].filename == __file__


def test_columns_of_text_are_not_silently_one_feature_each():
    with pytest.warns(UserWarning, match="Join the columns"):
        MultinomialNBClassifier.train(
            [((text, text), label) for text, label in DATA if len(text) > 30]
        )


def test_counts_and_categories_give_no_warning():
    with warnings.catch_warnings(action="error"):
        MultinomialNBClassifier.train([({"the": 30 - i, "a": i}, i % 2) for i in range(30)])
        MultinomialNBClassifier.train([({"the": 0.1 + i, f"w{i}": 0.5}, i % 2) for i in range(30)])
        NaiveBayesClassifier.train([({"year": 2000 + i % 3}, i % 2) for i in range(30)])


def test_tables_become_data_frames_with_their_column_names():
    model = MultinomialNBClassifier.train(DATA[:30])
    report = evaluate(model, DATA)
    tables = [model.explain(X[0]), model.feature_scores(), report.confusion_matrix()]
    tables += [report.errors(), report.per_label, compare([model, model], DATA)]
    for table in *tables, pickle.loads(pickle.dumps(Table([(1, 2)], ("a b", "95%")))):
        assert tuple(pd.DataFrame(table).columns) == table.columns
        assert len(pd.DataFrame(table)) == len(table)


def test_a_posterior_prints_its_probabilities():
    posterior = MultinomialNBClassifier.train(CHINA).prob_classify("Oslo")
    assert repr(posterior) == "<Posterior 'china': 0.75, 'other': 0.25>"
    assert pickle.loads(pickle.dumps(posterior)).prob("other") == posterior.prob("other")


def test_a_plot_of_some_labels_has_a_column_for_the_rest():
    ax = ClassifierReport("a a a a b b b c".split(), "a a c d b b a c".split()).plot(most=2)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["a", "b", "(others)"]
    shares = np.array([[2 / 4, 0, 2 / 4], [1 / 3, 2 / 3, 0]])
    assert np.asarray(ax.images[0].get_array()) == pytest.approx(shares)
