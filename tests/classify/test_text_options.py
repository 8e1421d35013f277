"""Tuning, class weights, stop words, character n-grams, and tokenizers by name."""

import pickle
from functools import partial

import nltk
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier, Vectorizer
from nltk_ext.classify.leave_one_out import ALPHAS
from nltk_ext.corpus import read_texts
from nltk_ext.evaluate import cross_validate
from tests.helpers.classifiers import each_counted, each_model, posteriors
from tests.helpers.documents import CHINA, topical_texts
from tests.helpers.saved_models import SAVED

TRAIN, TEST = topical_texts(1, 80, 3), topical_texts(2, 30, 3)


@pytest.mark.parametrize("options", [{}, {"binary": True, "ngrams": 2}, {"priors": "uniform"}])
def test_auto_is_the_alpha_that_retraining_without_each_document_finds(options):
    def left_out(alpha):
        rests = (TRAIN[:i] + TRAIN[i + 1 :] for i in range(len(TRAIN)))
        models = (MultinomialNBClassifier.train(rest, alpha, **options) for rest in rests)
        return [m.prob_classify(text) for m, (text, _) in zip(models, TRAIN, strict=True)]

    found = {alpha: left_out(alpha) for alpha in ALPHAS}
    right = {a: sum(p.max() == y for p, (_, y) in zip(found[a], TRAIN, strict=True)) for a in found}
    model = MultinomialNBClassifier.train(iter(TRAIN), "auto", **options)
    assert model.alpha == max(right, key=right.get)
    first, second = model.labels()[:2]
    expected = sorted(p.logprob(first) - p.logprob(second) for p in found[model.alpha])
    assert sorted(model._left_out.scores @ [1, -1, 0]) == pytest.approx(expected)
    fixed = MultinomialNBClassifier.train(TRAIN, model.alpha, **options)
    assert (posteriors(model, TEST) == posteriors(fixed, TEST)).all()


def test_each_fold_of_a_cross_validation_chooses_its_own_alpha():
    data = topical_texts(3, 200, 9, topical=0.9)
    auto = partial(MultinomialNBClassifier.train, alpha="auto", ngrams=2)
    expected = cross_validate(lambda part: auto(part), data, 3).report.predicted
    assert cross_validate(auto, data, 3).report.predicted == expected
    assert cross_validate(partial(auto, alpha=1), data, 3).report.predicted != expected


def test_auto_goes_with_the_other_options():
    options = {"class_weights": "balanced", "stop_words": ["the"], "max_features": 9}
    model = MultinomialNBClassifier.train(CHINA, "auto", unlabeled=["the Macao"], **options)
    assert model.classify("Tokyo") == "other"
    assert MultinomialNBClassifier.train([("", "a")], "auto").alpha == 1
    with pytest.raises(NltkExtError, match="is for MultinomialNBClassifier"):
        BernoulliNBClassifier.train(CHINA, "auto")


def test_balanced_class_weights_are_scikit_learns_sample_weights():
    texts, labels = zip(*TRAIN, strict=True)
    vectorizer = CountVectorizer().fit(texts)
    peer = MultinomialNB().fit(
        vectorizer.transform(texts), labels, compute_sample_weight("balanced", labels)
    )
    model = MultinomialNBClassifier.train(TRAIN[:30], class_weights="balanced")
    model = pickle.loads(pickle.dumps(model)).update(TRAIN[30:])
    expected = peer.predict_proba(vectorizer.transform([text for text, _ in TEST]))
    assert posteriors(model, TEST) == pytest.approx(expected[:, model.labels()])


@each_model
def test_stop_words_are_left_out_before_ngrams_are_made(model, tmp_path):
    data = [("cream of The crop", "a"), ("of other", "b")]
    model.train(data, ngrams=2, stop_words=iter(["OF", "the"])).save(tmp_path / "m")
    loaded = nltk_ext.load(tmp_path / "m")
    assert set(loaded.known_features()) == {"cream", "crop", ("cream", "crop"), "other"}
    pieces = [piece for piece, _ in loaded.explain("the he, of crop").spans]
    assert pieces == ["the ", "he", ", of ", "crop"]


@pytest.mark.parametrize("binary", [False, True])
def test_character_ngrams_are_scikit_learns(binary):
    texts = [f"{text} {'abc' * 20}" for text, _ in TRAIN]
    ours = Vectorizer.train(texts, binary=binary, char_ngrams=(2, 4)).to_matrix(texts).toarray()
    theirs = [
        CountVectorizer(binary=binary, **options).fit_transform(texts).toarray()
        for options in ({}, {"analyzer": "char_wb", "ngram_range": (2, 4)})
    ]
    assert sorted(ours.T.tolist()) == sorted(np.hstack(theirs).T.tolist())


@each_counted
def test_character_ngrams_carry_over_to_new_words(model):
    classifier = model.train([("superb", "pos"), ("tedious", "neg")], char_ngrams=(3, 4))
    assert classifier.classify_many(["superbly", "tediously"]) == ["pos", "neg"]
    posterior = classifier.prob_classify("superbly superb")
    odds = posterior.logprob("pos") - posterior.logprob("neg")
    assert classifier.explain("superbly superb").log_odds == pytest.approx(odds)


@pytest.mark.parametrize(
    "tokenizer",
    [
        str.split,
        list,
        nltk.wordpunct_tokenize,
        nltk.casual_tokenize,
        nltk.TreebankWordTokenizer().tokenize,
        nltk.TweetTokenizer(preserve_case=False, reduce_len=True).tokenize,
        nltk.RegexpTokenizer(r"[,;]\s*", gaps=True).tokenize,
    ],
)
def test_common_tokenizers_are_saved_by_name(tokenizer, tmp_path):
    text = "Isn't it Goooood, @you; really?"
    MultinomialNBClassifier.train([("x", 1)], tokenizer=tokenizer).save(tmp_path / "m")
    loaded = nltk_ext.load(tmp_path / "m").update([(text, 2)])
    assert set(loaded.known_features()) == {"x", *tokenizer(text)}


def test_a_tokenizer_that_was_changed_has_no_name(tmp_path):
    tokenizer = nltk.TreebankWordTokenizer()
    tokenizer.CONTRACTIONS2 = []
    model = MultinomialNBClassifier.train([("gonna", 1)], tokenizer=tokenizer)
    assert set(model.known_features()) == {"gonna"}
    with pytest.raises(nltk_ext.UnsavableError):
        model.save(tmp_path / "m")


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_a_saved_model_keeps_its_tokenizer(folder, tmp_path):
    nltk_ext.load(SAVED / folder / "MultinomialNBClassifier.model").save(tmp_path / "m")
    old = nltk_ext.load(tmp_path / "m")
    assert old.prob_classify("a'b c++ :)").prob("x") == old.prob_classify("a b c").prob("x")
    options = {"alpha": 0.3, "binary": True, "ngrams": 2, "tokenizer": "alphanumeric"}
    old.merge(MultinomialNBClassifier.train([("isn't", "x")], **options))
    assert "isn" in old.known_features()


def test_an_old_model_of_tokens_is_read_for_as_it_was(tmp_path):
    (tmp_path / "new.txt").write_text("Isn't :)\n")
    model = MultinomialNBClassifier.train([(["isn"], 1)])
    model.preparation = nltk_ext.load(SAVED / "format-1" / "NBSVMClassifier.model").preparation
    assert list(read_texts(tmp_path / "new.txt", model=model)) == [["isn", "t"]]
