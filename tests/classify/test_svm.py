import pickle

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.svm import LinearSVC

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import MultinomialNBClassifier, NBSVMClassifier, SVMClassifier, svm
from tests.helpers.classifiers import posteriors
from tests.helpers.documents import CHINA, topical_texts
from tests.helpers.interpreter import python


def peer(class_weight):
    words = {"sublinear_tf": True, "token_pattern": r"\w+"}
    blocks = {
        "words": TfidfVectorizer(**words),
        "bigrams": TfidfVectorizer(**words, ngram_range=(2, 2)),
        "characters": TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5)),
    }
    lengths = dict(zip(blocks, np.array([0.6, 0.5, 0.6]) / 0.97**0.5, strict=True))
    union = FeatureUnion(list(blocks.items()), transformer_weights=lengths)
    return make_pipeline(union, LinearSVC(class_weight=class_weight, dual=True, tol=1e-8))


@pytest.mark.parametrize("labels", [2, 4])
@pytest.mark.parametrize("class_weights", ["balanced", None, {0: 3.0}])
def test_the_margins_are_scikit_learns(labels, class_weights):
    train, test = topical_texts(1, 150, labels), [text for text, _ in topical_texts(2, 40, labels)]
    expected = peer(class_weights).fit(*zip(*train, strict=True)).decision_function(test)
    expected = expected if labels == 2 else expected[:, 1] - expected[:, 0]
    model = SVMClassifier.train(iter(train), class_weights=class_weights)
    for found in model.prob_classify_many(test), map(model.prob_classify, test):
        margins = np.array([p.logprob(1) - p.logprob(0) for p in found]) / svm.BITS_PER_MARGIN
        assert margins == pytest.approx(expected, abs=0.05)
    assert np.ptp(expected) > 1


@pytest.mark.parametrize("options", [{}, {"weighting": "presence", "ratios": 0.5}])
def test_an_explanation_adds_up_and_has_whole_words(options):
    train = [("superb acting, superb", "pos"), ("great fun", "pos"), ("a tedious plot", "neg")]
    model, text = SVMClassifier.train(train, **options), "Superbly great, great fun; zzz"
    why, posterior = model.explain(text), model.prob_classify(text)
    assert why.log_odds == pytest.approx(posterior.logprob("pos") - posterior.logprob("neg"))
    assert {row[0] for row in why} == {"(bias)", "superbly", "great", "fun", "great fun", ","}
    assert "".join(piece for piece, _ in why.spans) == text
    assert dict(why.spans)["Superbly"] > 0 == dict(why.spans)["zzz"]
    assert not any("…" in str(name) for name, _ in model.most_informative_features(5))


def test_it_saves_pickles_and_calibrates(tmp_path):
    train, test = topical_texts(1, 100, 3), topical_texts(2, 100, 3)
    model = SVMClassifier.train(train, stop_words=["ab"], char_ngrams=(2, 3))
    before = posteriors(model, test)
    after = posteriors(model.calibrate(test), test)
    assert (before.argmax(axis=1) == after.argmax(axis=1)).all()
    assert not np.allclose(before, after)
    model.save(tmp_path / "m")
    for again in nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)):
        assert (posteriors(again, test) == after).all()


def test_rare_ngrams_are_left_out_of_a_large_model(monkeypatch):
    monkeypatch.setattr(svm, "MANY_FEATURES", 5)
    model = SVMClassifier.train([("a red car", 1), ("a red bus", 1), ("one blue bus", 2)])
    assert {"car", ("a", "red")} <= set(model.known_features())
    assert ("red", "car") not in model.known_features()
    assert model.classify_many(["reds", "blue"]) == [1, 2]


def test_token_lists_featuresets_and_empty_documents():
    assert SVMClassifier.train([(["good"], 1), ([3, 4], 2)]).classify([3]) == 2
    model = SVMClassifier.train([({"a": 0.1, "end": "x"}, 1), ({"b": 1e90}, 2), ({"c": 2}, 2)])
    assert model.classify_many([{"a": 0.1, "end": "x"}, {"end": "x"}, {"b": 1}, {}]) == [1, 1, 2, 2]
    assert SVMClassifier.train([("", "a"), ("", "a"), ("", "b")]).classify("x") == "a"


def test_a_plain_install_is_enough():
    code = (
        "import sys; sys.modules.update(sklearn=None, scipy=None, pandas=None)\n"
        "from nltk_ext.classify import *; data = [('good', 'a'), ('bad', 'b')]\n"
        "for train in SVMClassifier.train, NBSVMClassifier.train, train_best:\n"
        "    print(train(data).classify('bad'))\n"
        "print(*MultiLabelClassifier.train(['good', 'bad'], [{'a'}, {'b'}]).classify('bad'))\n"
        "print('numba' in sys.modules)\n"
        "try: as_estimator(SVMClassifier)\n"
        "except ImportError as error: print(str(error).split()[-1])"
    )
    assert python(code).split() == [*"bbbb", "False", '"nltk-ext[sklearn]"']


@pytest.mark.parametrize("model", [SVMClassifier, NBSVMClassifier])
def test_update_and_merge_say_how_to_get_a_model_with_counts(model):
    one, counted = model.train(CHINA), MultinomialNBClassifier.train(CHINA)
    for call in (lambda: one.update(CHINA), lambda: one.merge(one), lambda: counted.merge(one)):
        with pytest.raises(NltkExtError, match="--method multinomial"):
            call()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C must be above 0"),
        ({"ratios": 2}, "ratios must be from 0 to 1"),
        ({"weighting": "bm25"}, "weighting is"),
        ({"char_ngrams": (5, 3)}, "shortest length and the longest"),
        ({"class_weights": "even"}, "class_weights must map"),
        ({"class_weights": {"chin": 2}}, "no document has that label"),
        ({"stop_words": "english"}, "list of words"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(NltkExtError, match=message):
        SVMClassifier.train(CHINA, **options)
