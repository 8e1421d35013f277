"""What all the classifiers promise."""

import copy
import math
import pickle
import random
import tracemalloc
from collections import Counter
from functools import partial
from html.parser import HTMLParser

import nltk
import numpy as np
import pandas as pd
import pytest
from nltk.sentiment import SentimentAnalyzer
from nltk.sentiment.util import extract_unigram_feats
from textblob.classifiers import NaiveBayesClassifier as BlobClassifier

from nltk_ext import NltkExtError
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NBSVMClassifier,
    tokenize,
)
from nltk_ext.classify.explanation import split_around_tokens
from nltk_ext.probability import KatzProbDist
from tests.helpers.classifiers import REVIEWS, each_counted, each_model, posteriors
from tests.helpers.documents import CHINA, QUESTION, each_kind, random_documents


@each_counted
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngrams": 2, "min_count": 2},
        {"estimator": KatzProbDist},
        {"max_features": 9, "select_by": "chi2", "priors": "uniform"},
    ],
    ids=str,
)
def test_update_and_merge_equal_training_on_everything(model, options):
    first, second = random_documents(1, 30, 20, 2, 9), random_documents(2, 30, 40, 4, 9)
    whole = model.train(first + second, **options)
    updated = model.train(first, **options)
    merged, other = model.train(first, **options), model.train(second, **options)
    before = posteriors(other, second)
    assert updated.update(iter(second)) is updated
    assert merged.merge(other) is merged
    for classifier in (updated, merged, pickle.loads(pickle.dumps(merged)).update([])):
        assert classifier.labels() == whole.labels()
        assert posteriors(classifier, second) == pytest.approx(posteriors(whole, second), abs=1e-12)
        assert classifier.most_informative_features() == whole.most_informative_features()
    assert (posteriors(other, second) == before).all()


@each_counted
def test_copies_of_one_tokenizer_and_estimator_merge(model):
    options = {"tokenizer": nltk.TweetTokenizer().tokenize, "estimator": partial(KatzProbDist, k=3)}
    classifier = model.train(CHINA, **options)
    classifier.merge(pickle.loads(pickle.dumps(classifier)))
    assert (
        posteriors(classifier, CHINA) == posteriors(model.train(CHINA * 2, **options), CHINA)
    ).all()
    with pytest.raises(NltkExtError, match="differ in estimator"):
        classifier.merge(model.train(CHINA, **options | {"estimator": partial(KatzProbDist, k=4)}))


@each_counted
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_learns_on_by_itself(model, duplicate):
    original = model.train(CHINA, estimator=lambda counts, bins: nltk.ELEProbDist(counts, bins))
    assert duplicate(original).update([("Oslo", "norway")] * 9).classify("Oslo") == "norway"
    assert original.labels() == ["china", "other"]


@pytest.mark.parametrize(
    "model", [MultinomialNBClassifier, ComplementNBClassifier, NBSVMClassifier]
)
@pytest.mark.parametrize("width", [3, 50])
def test_false_is_absent(model, width):
    absent = dict.fromkeys(range(width), False)
    train = [(absent | {0: True}, "a")] * 9 + [(absent | {1: True}, "z")]
    classifier = model.train(train).calibrate(train)
    expected = [0.9, classifier.prob_classify({1: True}).prob("a")]
    dense = [absent, absent | {1: True}]
    for found in (classifier.prob_classify_many(dense), map(classifier.prob_classify, dense)):
        assert [dist.prob("a") for dist in found] == pytest.approx(expected)


@each_model
def test_a_pandas_row_is_a_featureset(model):
    table = pd.DataFrame({"x": [1, 0, 1, 0], "y": [0, 1, 0, 1]})
    rows = [row for _, row in table.iterrows()]
    classifier = model.train(zip(rows, "abab", strict=True))
    assert classifier.classify_many(rows) == list(map(classifier.classify, rows)) == list("abab")


@each_counted
def test_memory_follows_the_data_with_many_labels_and_fractional_counts(model):
    rng = random.Random(1)
    train = [({f"w{i}_{j}": rng.random() for j in range(5)}, i) for i in range(2000)]
    tracemalloc.start()
    found = model.train(train).classify(train[7][0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 7
    assert peak < 10e6  # a dense table takes 160 MB


@each_counted
def test_a_weight_counts_a_document_so_many_times(model):
    data, weights = random_documents(3, 12, 15, 3, 9), [1, 2, 3, 4] * 3
    repeated = model.train(pair for pair, n in zip(data, weights, strict=True) for _ in range(n))
    weighted = model.train(data[:5], weights=weights[:5]).update(data[5:], weights[5:])
    assert posteriors(weighted, data) == pytest.approx(posteriors(repeated, data))


@each_counted
def test_fractional_weights_leave_no_rounding_behind(model):
    data = [({"always": "x", "f": i % 3}, i % 2) for i in range(30)]
    tenths = model.train(data, alpha=0.1, weights=[0.1] * 30)
    assert posteriors(tenths, data) == pytest.approx(posteriors(model.train(data, alpha=1), data))


@each_counted
@pytest.mark.parametrize(
    "fail",
    [
        lambda c: c.update([("Oslo", "china"), (["wrong", "kind"], "china")]),
        lambda c: c.update([("Oslo", "a label with no prior")]),
        lambda c: c.update([("Oslo", "china")], weights=[1, 2]),
        lambda c: c.merge(type(c).train(CHINA, ngrams=2)),
        lambda c: c.merge(NBSVMClassifier.train(CHINA)),
        lambda c: c.calibrate([("Tokyo", "a new label")]),
        lambda c: c.calibrate([]),
    ],
)
def test_a_failure_leaves_the_model_as_it_was(model, fail):
    classifier = model.train(CHINA, priors={"china": 1, "other": 2}).calibrate(CHINA)
    before = pickle.dumps(classifier)
    with pytest.raises(NltkExtError):
        fail(classifier)
    assert pickle.dumps(classifier) == before


@each_counted
def test_training_memory_follows_the_vocabulary(model):
    document = [f"w{i}" for i in range(1000)]
    peaks = []
    for documents in (300, 1500):
        tracemalloc.start()
        model.train((document, i % 2) for i in range(documents))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def calibration_error(found, right):
    bins = np.minimum(found * 10, 9).astype(int)
    return np.abs(np.bincount(bins, found - right)).sum() / len(found)


@pytest.mark.parametrize("model", [MultinomialNBClassifier, BernoulliNBClassifier])
def test_calibration_keeps_the_labels_and_mends_the_confidence(reviews, model):
    confidence, right = [[], []], []
    for fold in range(0, 10, 2):
        parts = [[], [], []]  # for testing, calibrating and training
        for review in reviews:
            parts[min((review.fold - fold) % 10 // 2, 2)].append((review.words, review.label))
        test, held_out, train = parts
        classifier = model.train(train)
        raw = posteriors(classifier, test)
        calibrated = posteriors(classifier.calibrate(iter(held_out)), test)
        assert (raw.argmax(axis=1) == calibrated.argmax(axis=1)).all()
        right += [classifier.classify(document) == label for document, label in test]
        for kept, found in zip(confidence, (raw, calibrated), strict=True):
            kept += found.max(axis=1).tolist()
    before, after = (calibration_error(np.array(kept), np.array(right)) for kept in confidence)
    assert before > 0.15
    assert after < 0.05


def test_calibration_finds_the_worked_scale():
    classifier = MultinomialNBClassifier.train([("x " * 99, "a"), ("y " * 99, "b")])
    classifier.calibrate([("x", "a")] * 6 + [("x", "b")] * 2)
    expected = (6 * 0.9 + 2 * 0.1) / 8  # each of 8 labels is doubted by 1 / (8 + 2)
    assert classifier.prob_classify("x").prob("a") == pytest.approx(expected, rel=1e-5)


@each_model
def test_calibration_on_data_that_is_all_right_or_all_wrong(model):
    swapped = [(text, "other" if label == "china" else "china") for text, label in CHINA]
    expected = model.train(CHINA).classify_many(text for text, _ in CHINA)
    for held_out in (CHINA, swapped):
        found = model.train(CHINA).calibrate(held_out).prob_classify_many(t for t, _ in CHINA)
        assert [dist.max() for dist in found] == expected
        assert all(0.5 <= dist.prob(dist.max()) < 0.999 for dist in found)


@each_model
@each_kind
@pytest.mark.parametrize("calibrated", [False, True])
def test_explain_adds_up_to_the_log_odds(model, as_kind, calibrated):
    labeled = [(as_kind(text), label) for text, label in [*CHINA, ("Paris Tokyo", None)]]
    classifier = model.train(labeled).calibrate(labeled) if calibrated else model.train(labeled)
    for document in (as_kind(QUESTION + " Oslo"), as_kind("Oslo"), as_kind("")):
        dist = classifier.prob_classify(document)
        assert classifier.explain(document).label == dist.max()
        for pair in ((), (None,), ("other", None)):
            table = classifier.explain(document, *pair)
            assert table.label != table.rival
            expected = dist.logprob(table.label) - dist.logprob(table.rival)
            assert sum(row[2] for row in table) == table.log_odds == pytest.approx(expected)
    named = {row[0].lower().split()[0] for row in classifier.explain(as_kind(QUESTION)) if row[1]}
    assert named == {"chinese", "tokyo", "japan"}


@each_model
def test_the_highlighted_words_share_the_features_bits(model):
    classifier = model.train(CHINA, ngrams=2)
    text = "Chinese,  CHINESE Tokyo-Japan (Oslo)!"
    table = classifier.explain(text)
    assert "".join(piece for piece, _ in table.spans) == text
    assert [piece for piece, bits in table.spans if bits] == "Chinese CHINESE Tokyo Japan".split()
    of_features = sum(bits for _, count, bits in table if count)
    assert sum(bits for _, bits in table.spans) == pytest.approx(of_features)
    tokens = model.train([(t.split(), y) for t, y in CHINA]).explain(iter(["Tokyo", "Oslo"]))
    assert [piece for piece, _ in tokens.spans] == ["Tokyo", " ", "Oslo"]


def test_a_text_splits_around_exactly_its_tokens():
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices("aB İß.'\n\xad\u200d\u0301🙂東\ufe0f_9", k=rng.randrange(9)))
        pieces = split_around_tokens(text, tokenize(text))
        assert [token for piece in pieces[1::2] for token in tokenize(piece)] == tokenize(text)
        assert len(pieces) == 2 * len(tokenize(text)) + 1


@pytest.mark.parametrize("as_kind", [str, str.split])
def test_users_text_stays_text_in_an_explanation(as_kind):
    text, label = '<script>alert("x")</script> <b>&amp;', '"><img src=x>'
    classifier = MultinomialNBClassifier.train([(as_kind(text), label), (as_kind("b"), "<i>")])
    tags, shown = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), shown.append
    parser.feed(classifier.explain(as_kind(text))._repr_html_())
    assert tags == {"div", "p", "span", "table", "caption", "tr", "th", "td"}
    assert text in "".join(shown)


@each_model
def test_informative_features(model, capsys):
    train = [({"good": True, "the": True}, "pos"), ({"good": False, "the": True}, "neg")] * 4
    classifier = model.train([*train, ({"good": True, "the": True}, "neg")])
    assert classifier.most_informative_features(1) == [("good", True)]
    classifier.show_most_informative_features(1)
    assert "pos : neg" in capsys.readouterr().out.splitlines()[-1]


def test_the_ratio_of_an_informative_feature(capsys):
    classifier = MultinomialNBClassifier.train([({"end": "a", "n": 1}, "f"), ({"n": 9}, "m")] * 2)
    assert classifier.most_informative_features() == [("end", "a"), ("n", True)]
    classifier.show_most_informative_features(1)
    ratio = (3 / 6) / (1 / 20)
    assert capsys.readouterr().out.split()[-7:] == ["end", "=", "'a'", "f", ":", "m", f"{ratio:g}"]


@each_model
def test_inside_nltks_wrappers(model):
    labeled = nltk.classify.apply_features(lambda text: Counter(text.split()), CHINA, labeled=True)
    classifier = pickle.loads(pickle.dumps(model.train(labeled)))
    assert isinstance(classifier, nltk.ClassifierI)
    assert nltk.classify.accuracy(classifier, labeled) == 1

    tagged = [[("the", "D"), ("dog", "N"), ("runs", "V")], [("a", "D"), ("cat", "N")]] * 3
    tagger = nltk.tag.ClassifierBasedPOSTagger(train=tagged, classifier_builder=model.train)
    assert tagger.tag(["a", "dog", "runs"]) == [("a", "D"), ("dog", "N"), ("runs", "V")]
    unsure = nltk.tag.ClassifierBasedTagger(
        lambda tokens, i, history: {"word": tokens[i]},
        tagged,
        model.train,
        backoff=nltk.DefaultTagger("?"),
        cutoff_prob=0.55,
    )
    assert unsure.tag(["dog", "zebra"]) == [("dog", "N"), ("zebra", "?")]


@each_model
def test_inside_the_sentiment_analyzer(model):
    analyzer = SentimentAnalyzer()
    analyzer.add_feat_extractor(extract_unigram_feats, unigrams=["good", "fun", "dull", "plot"])
    analyzer.train(model.train, analyzer.apply_features(REVIEWS), alpha=0.3)
    assert analyzer.classify(["dull", "film"]) == "neg"
    assert analyzer.evaluate(analyzer.apply_features(REVIEWS))["Accuracy"] == 1


@each_model
def test_inside_textblob(model):
    blob = type("Blob", (BlobClassifier,), {"nltk_class": model})(list(REVIEWS))
    assert blob.classify(["good", "film"]) == "pos"
    assert blob.accuracy(REVIEWS) == 1
    assert ("contains(good)", True) in blob.informative_features(8)
    blob.update([(["odd"], "mixed")] * 3)
    assert blob.prob_classify(["odd"]).max() == "mixed"


@each_model
def test_a_million_words_do_not_underflow(model):
    dist = model.train(CHINA).prob_classify("Tokyo Japan " * 500_000)
    assert dist.max() == "other"
    assert math.isfinite(dist.logprob("china"))
