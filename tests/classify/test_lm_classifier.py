import math

import nltk
import pytest

from nltk_ext import NltkExtError
from nltk_ext.classify import LanguageModelClassifier
from nltk_ext.evaluate import splits
from nltk_ext.lm import MLE, KatzBackoff, Laplace
from tests.helpers.documents import CHINA, QUESTION
from tests.helpers.language_models import each_model, random_sents

TEXTS = {"a": random_sents(1, 30), "b": random_sents(2, 10, words=20), None: random_sents(3, 20)}
LABELED = [(sentence, label) for label, sents in TEXTS.items() for sentence in sents]


@each_model
def test_each_label_has_its_own_model_over_one_vocabulary(model):
    classifier = LanguageModelClassifier.train(iter(LABELED), model, 2)
    vocabulary = [word for sentence, _ in LABELED for word in sentence]
    models = {y: model.train(sents, 2, vocabulary=vocabulary) for y, sents in TEXTS.items()}
    documents = [sentence for sentence, _ in LABELED if sentence]
    for document, dist in zip(documents, classifier.prob_classify_many(documents), strict=True):
        joint = {
            y: len(TEXTS[y]) * 2 ** lm.logscore_sents([document])[0] for y, lm in models.items()
        }
        assert dist.prob("b") == pytest.approx(joint["b"] / sum(joint.values()), abs=1e-9)
        assert classifier.classify(document) == dist.max()
    own = classifier.language_model(None)
    assert own.logscore_sents(documents) == pytest.approx(models[None].logscore_sents(documents))


def test_unknown_words_are_not_scored():
    classifier = LanguageModelClassifier.train(CHINA, Laplace, 1)
    # 11 and 4 tokens with </s>, and 8 words with </s> and <UNK>
    china, other = 3 / 4 * (6 / 19) ** 3 * (1 / 19) ** 2 * 4 / 19, 1 / 4 * (2 / 12) ** 6
    found = classifier.prob_classify(QUESTION + " Oslo").prob("china")
    assert found == pytest.approx(china / (china + other))
    assert [d.prob("china") for d in classifier.prob_classify_many(["", "Oslo"])] == pytest.approx(
        [0.75] * 2
    )


def test_a_model_with_zeros_gives_no_nan():
    dist = LanguageModelClassifier.train(CHINA, MLE, priors="uniform").prob_classify(
        "Macao Tokyo " * 9999
    )
    assert dist.prob("china") + dist.prob("other") == pytest.approx(1)


@pytest.mark.parametrize("characters", [False, True])
def test_explain_adds_up_and_marks_the_text(characters):
    classifier = LanguageModelClassifier.train(CHINA, KatzBackoff, characters=characters, k=2)
    for document in ("Tokyo, Japan: Oslo <s>", "", "?"):
        table, dist = (
            classifier.calibrate(CHINA).explain(document),
            classifier.prob_classify(document),
        )
        assert table.log_odds == pytest.approx(
            dist.logprob(table.label) - dist.logprob(table.rival)
        )
        assert "".join(piece for piece, _ in table.spans) == document
    assert classifier.explain("Tokyo Japan").spans[0][1] > 0


def test_informative_features():
    train = [("x y", "a")] * 9 + [("x z", "b")] * 2
    classifier = LanguageModelClassifier.train(train, Laplace, 2)
    assert classifier.most_informative_features(2) == [(("x", "z"), True), (("x", "y"), True)]
    assert math.isclose(classifier.language_model("b").score("z", ["x"]), 3 / 7)


def test_names(corpora):
    names = splits.gendered_names()
    classifier = LanguageModelClassifier.train(names.train, characters=True)
    assert nltk.classify.accuracy(classifier, names.dev) > 0.82


@pytest.mark.parametrize(
    ("labeled", "options", "message"),
    [
        ([], {}, "no training data"),
        ([("", "a")], {}, "no training data"),
        ([({"f": 1}, "a")], {}, "needs words in order"),
        ([({"x", "y"}, "a")], {}, "a set has none"),
        ([(["x"], "a")], {"characters": True}, "needs strings"),
        ([([1, 2], "a")], {}, "a word must be a str"),
        ([("x", math.nan)], {}, "label is NaN"),
        (CHINA, {"model": nltk.lm.MLE}, "a class of nltk_ext.lm"),
        (CHINA, {"characters": True, "tokenizer": list}, "not both"),
        (CHINA, {"k": 3}, "no option 'k'"),
        (CHINA, {"min_counts": [1, 1, 2]}, "the classifier has no option 'min_counts'"),
        (CHINA, {"model": Laplace, "held_out": []}, "Laplace's smoothing: there are none"),
    ],
)
def test_bad_input_is_named(labeled, options, message):
    with pytest.raises(NltkExtError, match=message):
        LanguageModelClassifier.train(labeled, **options)
