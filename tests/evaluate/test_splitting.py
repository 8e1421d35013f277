"""Splits and cross-validation."""

import pickle
import random
from collections import Counter
from functools import partial

import nltk
import numpy as np
import pytest

from nltk_ext import NltkExtError, lm
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    tokenize,
)
from nltk_ext.evaluate import cross_validate, evaluate, split_data
from nltk_ext.probability import KatzProbDist

COUNTED = [
    MultinomialNBClassifier,
    BernoulliNBClassifier,
    ComplementNBClassifier,
    NaiveBayesClassifier,
]
LABELED = [(f"text {i}", "a" if i < 70 else "b" if i < 90 else "c") for i in range(100)]


def labels(part):
    return Counter(label for _, label in part)


@pytest.mark.parametrize("seed", range(5))
def test_each_part_gets_its_share_of_each_label(seed):
    train, dev, test = split_data(iter(LABELED), dev=0.2, seed=seed)
    assert labels(test) == {"a": 7, "b": 2, "c": 1}
    assert labels(dev) == {"a": 14, "b": 4, "c": 2}
    assert sorted(train + dev + test) == sorted(LABELED)
    assert train == [pair for pair in LABELED if pair in train]


def test_the_seed_alone_decides_the_test_part():
    assert split_data(range(20), test=3).test == [3, 5, 8]  # on any machine and any NumPy
    assert split_data(LABELED, dev=0).test == split_data(LABELED, dev=30).test
    assert split_data(LABELED, seed=1).test != split_data(LABELED).test


def test_every_item_is_as_likely_to_be_tested():
    groups = [0] * 50 + list(range(1, 10))
    drawn = Counter(
        groups[split_data(range(59), groups=groups, seed=seed).test[0]] for seed in range(500)
    )
    assert len(drawn) == 10
    assert 30 < min(drawn.values()) <= max(drawn.values()) < 75


def test_a_group_stays_in_one_part_and_groups_are_stratified():
    parts = split_data(LABELED, 0.5, 0, groups=[f"doc{i // 5}" for i in range(100)])
    assert labels(parts.dev) == {"a": 35, "b": 10, "c": 5}
    assert set(Counter(int(text[5:]) // 5 for text, _ in parts.dev).values()) == {5}


def test_stratifying_by_other_keys_or_not_at_all():
    assert sum(n % 2 for n in split_data(range(100), stratify=np.arange(100) % 2).test) == 5
    shares = {labels(split_data(LABELED, stratify=False, seed=s).test)["a"] for s in range(9)}
    assert len(shares) > 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split_data([]), "empty"),
        (lambda: split_data("text"), "must be a list"),
        (lambda: split_data(LABELED, 0.5, 0.5), "none to train on"),
        (lambda: split_data(LABELED, test=1.0), "share below 1"),
        (lambda: split_data(LABELED, test=-1), "negative"),
        (lambda: split_data(LABELED, groups=[1, 2]), "each of 100 items"),
        (lambda: split_data(range(9), stratify=True), "pairs"),
        (lambda: split_data(LABELED, seed=2**32), "seed"),
        (lambda: cross_validate(BernoulliNBClassifier, LABELED, 1), "from 2 up"),
        (lambda: cross_validate(BernoulliNBClassifier, LABELED, 95), "too few"),
        (lambda: cross_validate(BernoulliNBClassifier, LABELED, [0] * 100), "none to train on"),
        (lambda: cross_validate(BernoulliNBClassifier, split_data(LABELED), test=5), "own test"),
        (lambda: cross_validate(BernoulliNBClassifier, ["no label"] * 20), "pairs"),
        (lambda: cross_validate(BernoulliNBClassifier.train(LABELED), LABELED), "trains a model"),
        (lambda: cross_validate(partial(BernoulliNBClassifier, alpha=-1), LABELED), "alpha"),
        (lambda: cross_validate(lambda data: None, LABELED), "must return"),
        (lambda: cross_validate(lm.StupidBackoff, [["a"]] * 20), "no perplexity"),
        (lambda: cross_validate(partial(nltk.TnT, C=True), LABELED), "from data alone"),
        (lambda: cross_validate(nltk.TnT, LABELED), "from data alone"),
        (lambda: cross_validate(BernoulliNBClassifier, LABELED, test=0).final_report(), "no test"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_no_model_sees_the_test_part_or_its_own_fold_until_the_final_report():
    seen = []

    def train(data):
        seen.append(set(data))
        return MultinomialNBClassifier.train(data)

    result = cross_validate(train, LABELED, 9, seed=3)
    assert result.test == split_data(LABELED, seed=3).test
    for k, training in enumerate(seen):
        fold = {item for item, own in zip(result.data, result.fold_of, strict=True) if own == k}
        assert labels(fold) == {"a": 7, "b": 2, "c": 1}
        assert training == set(LABELED) - set(result.test) - fold
    assert len(seen) == 9
    assert result.final_report().gold == [label for _, label in result.test]
    assert seen[-1] == set(LABELED) - set(result.test)


def test_a_split_keeps_its_test_part_and_groups_keep_to_one_fold():
    parts = split_data(LABELED)
    result = cross_validate(BernoulliNBClassifier, parts, 3, groups=np.arange(90) // 9)
    assert (result.data, result.test) == (parts.train + parts.dev, parts.test)
    assert len(set(zip(np.arange(90) // 9, result.fold_of, strict=True))) == 10
    assert len(result.final_report().gold) == 10


def random_documents(seed, kind):
    rng = random.Random(seed)
    names = ["x", "y", "z", "rare"] if seed % 2 else [None, "y", 3, (4,)]  # with an order, or none

    def document():
        words = [
            f"w{int(rng.paretovariate(0.5))}" for _ in range(rng.randrange(60 if seed % 3 else 5))
        ]
        if kind == "featureset":
            return {word: rng.choice([True, False, None, "v", 0.1, 2]) for word in words}
        if kind == "booleans":
            return {f"w{i}": f"w{i}" in words for i in range(40)}
        return words if kind == "tokens" else " ".join(words)

    return [(document(), rng.choice(names[:3]) if i != 5 else names[3]) for i in range(40)]


@pytest.mark.parametrize("model", COUNTED)
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("tokens", {}),
        ("tokens", {"ngrams": 2, "alpha": 0}),
        ("tokens", {"max_features": 12}),
        ("string", {"min_count": 2, "priors": "uniform", "tokenizer": tokenize}),
        ("string", {"estimator": KatzProbDist}),
        ("featureset", {}),
        ("featureset", {"max_features": 9}),
        ("booleans", {"max_features": 20, "select_by": "chi2"}),
    ],
)
def test_adding_counts_gives_the_labels_of_training_anew(model, kind, options):
    for seed in range(4):
        data = random_documents(seed, kind)
        added = cross_validate(partial(model.train, **options), data, 4, seed=seed)
        anew = cross_validate(lambda own: model.train(own, **options), data, 4, seed=seed)
        assert added.report.predicted == anew.report.predicted


@pytest.mark.parametrize("seed", range(4))
def test_the_categorical_models_folds_are_nltks(seed):
    rng = random.Random(seed)
    values = [None, False, True, "a", "b", *range(2, 2 + 4 * seed)]
    data = [
        (
            {"always": i % 3, "none": None, f"only {i}": True}
            | {name: rng.choice(values) for name in rng.sample(range(20), 5)},
            "rare" if i == 7 else rng.choice("xxxyyz"),
        )
        for i in range(90)
    ]
    expected = cross_validate(nltk.NaiveBayesClassifier, data, 5).report.predicted
    assert cross_validate(NaiveBayesClassifier, data, 5).report.predicted == expected


def test_a_counted_classifier_reads_each_document_once():
    read = []
    train = partial(
        MultinomialNBClassifier, tokenizer=lambda text: read.append(text) or text.split()
    )
    cross_validate(train, LABELED, test=0)
    assert len(read) == len(LABELED) + 1  # and one to see the options


def test_a_subclass_is_trained_and_asked_in_its_own_way():
    class Stubborn(MultinomialNBClassifier):
        def classify(self, featureset):
            return "c"

    assert set(cross_validate(Stubborn, LABELED).report.predicted) == {"c"}


@pytest.mark.parametrize(
    "name",
    [name for name in lm.__all__ if hasattr(getattr(lm, name), "tune") and "Stupid" not in name],
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 1},
        {"order": 5},
        {"unk_cutoff": 2},
        {"vocabulary": ["w1", "w2", "w3", "never"]},
    ],
)
def test_a_language_models_folds_are_those_of_training_anew(name, options):
    train = partial(getattr(lm, name).train, **options)
    marks = [["<s>", "w1", "<UNK>"], ["w1", "<s>", "w2"]] * 3
    for seed, more in [(1, []), (3, [[]]), (2, marks), (4, [["w1", "new", "newer", "w2"]])]:
        sents = [words for words, _ in random_documents(seed, "tokens")] + more
        counted = cross_validate(train, sents, 3)
        anew = cross_validate(lambda own: train(own), sents, 3)
        assert counted.scores() == pytest.approx(anew.scores(), rel=1e-9)
        assert counted.report.unknown == anew.report.unknown > 0


def test_a_language_model_reads_the_text_no_more_often_for_more_folds():
    def reads(trainer, folds):
        log = []

        class Sentence(list):
            def __iter__(self):
                log.append(self)
                return super().__iter__()

        cross_validate(trainer, [Sentence(["a", "b"])] * 20 + [["c"]], folds, test=0)
        return len(log)

    counted = partial(lm.KatzBackoff, k=3)
    assert reads(counted, 10) == reads(counted, 2) < reads(lambda s: lm.KatzBackoff.train(s), 2)


def test_a_tagger_knows_only_the_words_of_its_own_folds():
    sents = [[("the", "DET"), (f"noun{i // 2}", "NOUN")] for i in range(6)] + [[("a", "DET")]]
    result = cross_validate(nltk.UnigramTagger, sents, folds=list("bcbbcac"))
    assert result.fold_of == list("bcbbcac")
    assert (result.report.unknown.words, result.report.untagged) == (3, 3)
    assert result.scores() == [1, 4 / 6, 4 / 5]
    assert result.report.accuracy == 10 / 13
    assert pickle.loads(pickle.dumps(result)).as_dict() == result.as_dict()
    assert cross_validate(nltk.ClassifierBasedPOSTagger, sents, 2).report.accuracy > 0.8


def test_the_reviews_folds_give_scikit_learns_accuracy(reviews):
    labeled, folds = [(r.words, r.label) for r in reviews], [r.fold for r in reviews]
    result = cross_validate(MultinomialNBClassifier, labeled, folds)
    assert result.report.accuracy == 0.8125
    first = MultinomialNBClassifier.train((r.words, r.label) for r in reviews if r.fold)
    test = [(r.words, r.label) for r in reviews if not r.fold]
    assert result.folds[0].predicted == evaluate(first, test).predicted


@pytest.mark.parametrize(("options", "order"), [({}, 3), ({"order": 2}, 2)])
def test_nltks_language_models_are_trainers(options, order):
    def by_hand(own):
        model = nltk.lm.Lidstone(0.5, order)
        model.fit(*nltk.lm.preprocessing.padded_everygram_pipeline(order, own))
        return model

    sents = [words for words, _ in random_documents(0, "tokens")]
    found = cross_validate(partial(nltk.lm.Lidstone, gamma=0.5, **options), sents, 3)
    assert found.scores() == cross_validate(by_hand, sents, 3).scores()


def test_ways_for_a_fold_to_leak_are_refused():
    tagger = nltk.TnT()
    with pytest.raises(NltkExtError, match="the same TnT again"):
        cross_validate(lambda own: tagger.train(own) or tagger, [[("a", "A")]] * 9, 3)
    with pytest.raises(NltkExtError, match="items 0 and 1 are in one group"):
        cross_validate(MultinomialNBClassifier, LABELED[:4], [0, 1, 0, 1], groups=[5, 5, 6, 6])
