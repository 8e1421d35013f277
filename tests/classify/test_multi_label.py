import pickle

import nltk
import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import (
    LanguageModelClassifier,
    MultiLabelClassifier,
    MultinomialNBClassifier,
    NBSVMClassifier,
    SVMClassifier,
)
from nltk_ext.corpus import read_labeled
from nltk_ext.evaluate import MultiLabelReport, compare, cross_validate, evaluate, paired_test
from tests.helpers.classifiers import COUNTED
from tests.helpers.documents import topical_texts


def with_sets(seed, count):
    texts = topical_texts(seed, 2 * count, 4, topical=0.7)
    return [
        (f"{a} {b}", {x, y} - {0}) for (a, x), (b, y) in zip(texts[::2], texts[1::2], strict=True)
    ]


TRAIN, TEST = with_sets(1, 200), with_sets(2, 60)
TEXTS = [text for text, _ in TEST]


@pytest.mark.parametrize(
    ("model", "options"),
    [
        *((model, {"alpha": 0.5}) for model in COUNTED),
        (MultinomialNBClassifier, {"max_features": 30, "select_by": "chi2"}),
        (MultinomialNBClassifier, {"alpha": "auto"}),
        (NBSVMClassifier, {"ngrams": 2}),
        (SVMClassifier, {"ratios": 0}),
        (LanguageModelClassifier, {"order": 2}),
    ],
)
def test_each_label_has_the_model_of_itself_against_the_rest(model, options, tmp_path):
    MultiLabelClassifier.train(iter(TRAIN), model, **options).save(tmp_path / "m")
    topics = pickle.loads(pickle.dumps(nltk_ext.load(tmp_path / "m")))
    assert isinstance(topics, nltk.MultiClassifierI)
    assert topics.labels() == [1, 2, 3]
    for label in topics.labels():
        alone = model.train([(text, label in labels) for text, labels in TRAIN], **options)
        expected = [posterior.prob(True) for posterior in alone.prob_classify_many(TEXTS)]
        found = [posterior.prob(label) for posterior in topics.prob_classify_many(TEXTS)]
        assert found == pytest.approx(expected, abs=1e-4)
        assert [label in s for s in topics.classify_many(TEXTS)] == [p > 0.5 for p in found]
    why, p = topics.explain(TEXTS[0], 3), found[0]
    assert (why.label, why.rival) == (3, "not 3")
    assert 1 / (1 + 2**-why.log_odds) == pytest.approx(p, abs=1e-6)


@pytest.mark.parametrize("model", [SVMClassifier, NBSVMClassifier, *COUNTED[1:]])
def test_each_text_is_tokenized_once(model):
    read = []
    topics = MultiLabelClassifier.train(
        TRAIN, model, tokenizer=lambda t: read.append(t) or t.split()
    )
    topics.classify_many(TEXTS)
    assert [*filter(None, read)] == [text for text, _ in TRAIN + TEST]


def test_no_label_is_an_answer_only_if_training_had_it():
    always = [(text, labels) for text, labels in TRAIN if labels]
    assert MultiLabelClassifier.train(TRAIN, threshold=1 - 1e-9).classify(TEXTS[0]) == set()
    assert len(MultiLabelClassifier.train(always, threshold=1 - 1e-9).classify(TEXTS[0])) == 1


@pytest.mark.parametrize("model", [SVMClassifier, NBSVMClassifier, MultinomialNBClassifier])
def test_a_label_that_every_document_has(model):
    topics = MultiLabelClassifier.train([("a", ["all", "x"]), ("b", ["all"])], model)
    assert topics.classify_many(["a", "b"]) == [{"all", "x"}, {"all"}]
    assert topics.explain("unknown words").label == "all"


def test_the_report_has_scikit_learns_figures():
    report = pickle.loads(pickle.dumps(evaluate(MultiLabelClassifier.train(TRAIN), TEST)))
    gold, found = map(
        MultiLabelBinarizer(classes=[1, 2, 3]).fit_transform, (report.gold, report.predicted)
    )
    for name in "micro", "macro":
        expected = precision_recall_fscore_support(gold, found, average=name)[:3]
        assert getattr(report, name) == pytest.approx(expected)
    rows = np.transpose(precision_recall_fscore_support(gold, found))
    assert np.array([row[1:] for row in report.per_label]) == pytest.approx(rows)
    assert report.score("accuracy") == report.accuracy == accuracy_score(gold, found)
    assert report.interval().low < report.score() == report.micro.f1 < report.interval().high
    assert len(report.errors()) == (gold != found).any(axis=1).sum() > 0


@pytest.mark.parametrize("metric", ["micro_f1", "accuracy"])
def test_two_reports_are_tested_against_each_other(metric):
    gold = [labels for _, labels in TEST]
    right, wrong = MultiLabelReport(gold, gold), MultiLabelReport(gold, gold[::-1])
    nearly = MultiLabelReport(gold, [{9}, *gold[1:]])
    assert paired_test(right, wrong, metric=metric).p_value < 0.01
    assert paired_test(right, nearly, metric=metric).p_value == 1


def test_a_corpus_with_several_categories_to_a_file_gives_sets(tmp_path, monkeypatch):
    for name in "training/1", "training/2", "test/3":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name[-1])
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path), *nltk.data.path])
    topics = {"training/1": ["oil"], "training/2": ["oil", "ship"], "test/3": ["ship"]}
    reader = nltk.corpus.CategorizedPlaintextCorpusReader(str(tmp_path), [*topics], cat_map=topics)
    monkeypatch.setattr(nltk.corpus, "reuters", reader)
    assert list(read_labeled("reuters:training")) == [("1", {"oil"}), ("2", {"oil", "ship"})]
    assert list(read_labeled("reuters:test", multi_label=True)) == [("3", {"ship"})]


def test_it_cross_validates():
    result = cross_validate(MultiLabelClassifier, TRAIN, folds=3)
    assert result.report.micro.f1 > 0.7
    assert "Micro-F1" in str(result)
    assert compare({"a": result, "b": result}).columns[1] == "micro_f1"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([("a", "label")], {}, "a set or a list"),
        ([("a", set())], {}, "no training document has a label"),
        ([], {}, "no training data"),
        (TRAIN, {"threshold": 1}, "between 0 and 1"),
        (TRAIN, {"alpha": 1}, "SVMClassifier has no option 'alpha'"),
        (TRAIN, {"model": "svm"}, "class of classifier"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(NltkExtError, match=message):
        MultiLabelClassifier.train(data, **options)
