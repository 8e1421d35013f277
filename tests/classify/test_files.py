"""Model files whose checksum is right and whose content is not; users' text in a page."""

import json
from html.parser import HTMLParser

import nltk
import pytest

import nltk_ext
from nltk_ext import ModelFileError
from nltk_ext.classify import (
    BernoulliNBClassifier,
    LanguageModelClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
    Vectorizer,
)
from nltk_ext.core.model_file import codec, container
from nltk_ext.probability import InterpolatedProbDist, KatzProbDist

COUNTS = nltk.FreqDist("aab")
FOLLOWERS = nltk.ConditionalFreqDist(nltk.bigrams("abac"))
TAGGED = [[("walking", "V")]]
TEXTS = [("a b", "x"), ("c", "y")]
NAN, LIST = float("nan"), {"list": []}


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        (nltk.MLEProbDist(COUNTS), {"freqdist": {"dict": [["a"], [float("inf")]]}}),
        (nltk.LidstoneProbDist(COUNTS, 0.1), {"gamma": NAN}),
        (nltk.DictionaryProbDist({"a": -1}, log=True), {"prob_dict": {"dict": [["a"], [None]]}}),
        (nltk.ConditionalProbDist(FOLLOWERS, nltk.LidstoneProbDist, 0.1), {"args": []}),
        (nltk.DictionaryConditionalProbDist({}), {"probdist_dict": {"dict": [["a"], [1]]}}),
        (nltk.NgramTagger(2, TAGGED), {"n": 0.5}),
        (nltk.UnigramTagger(TAGGED), {"model": {"dict": [["a"], [LIST]]}}),
        (nltk.DefaultTagger("N"), {"tag": LIST}),
        (KatzProbDist(COUNTS), {"backoff": 1}),
        (Vectorizer.train([{"a": 1}]), {"everywhere": [LIST]}),
        (BernoulliNBClassifier.train(TEXTS), {"tokenizer": {"class": "nltk.MLEProbDist"}}),
        (BernoulliNBClassifier.train(TEXTS), {"ngrams": 10**5}),
        (BernoulliNBClassifier.train(TEXTS), {"calibration": [1, 1e50]}),
    ],
)
def test_a_changed_field_is_refused(model, changes, tmp_path):
    nltk_ext.save(model, path := tmp_path / "m")
    assert type(nltk_ext.load(path)) is type(model)
    document, arrays = codec.encode(model)
    models = json.loads(document)
    assert changes.keys() <= models[-1][1].keys()
    models[-1][1].update(changes)
    container.write(path, json.dumps(models).encode(), arrays)
    with pytest.raises(ModelFileError):
        nltk_ext.load(path)


@pytest.mark.filterwarnings("ignore:SimpleGoodTuring")
@pytest.mark.parametrize(
    "estimator", [nltk.ELEProbDist, nltk.MLEProbDist, nltk.SimpleGoodTuringProbDist, KatzProbDist]
)
def test_a_table_whose_estimator_has_no_bins_loads(estimator, tmp_path):
    nltk_ext.save(table := nltk.ConditionalProbDist(FOLLOWERS, estimator), tmp_path / "m")
    assert nltk_ext.load(tmp_path / "m")["a"].prob("b") == table["a"].prob("b")


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.markup, self.text = set(), ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.markup |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_in_explanations_and_tables():
    odd = '"><u id=1>&lt;'
    labeled = [([odd, odd], odd), (["b"], "<i>")]
    counted, dist = NaiveBayesClassifier.train(labeled), KatzProbDist({odd: 2})
    for shown in [
        counted.explain([odd, odd + "new"]),
        counted.feature_scores(),
        NBSVMClassifier.train(labeled).explain([odd]),
        LanguageModelClassifier.train(labeled).explain([odd]),
        BernoulliNBClassifier.train(TEXTS).explain(f"a {odd}"),
        NaiveBayesClassifier.train([({odd: odd}, 1), ({}, 2)]).explain({odd: odd}),
        dist.explain(odd),
        InterpolatedProbDist([dist], [1]).explain(odd),
    ]:
        page = Page(shown)
        assert odd in page.text
        assert not page.markup & {"u", "i", "id"}
