import pickle
import random
from collections import Counter

import nltk
import pytest

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.classify import DecisionTreeClassifier
from nltk_ext.evaluate import compare, cross_validate, evaluate
from tests.helpers.tagged_text import FISH

NAMES = [
    ({"last": c, "long": n > 1}, label)
    for c, n, label in zip("aaakko", [1, 2] * 3, "fffmfm", strict=True)
]


def random_data(seed):
    """Names that all items have, that some lack, and that are None on purpose."""
    rng, data = random.Random(seed), []
    for _ in range(rng.choice([3, 30, 150])):
        featureset = {"a": rng.choice("xyz"), "b": rng.random() < 0.2, "c": rng.randrange(7)}
        if rng.random() < 0.6:
            featureset["d"] = rng.choice([1, 2, None])
        if rng.random() < 0.3:
            featureset["e"] = True
        signal = featureset["b"] + (featureset["a"] == "x") + ("e" in featureset)
        data.append((featureset, signal if rng.random() < 0.6 else rng.randrange(5)))
    return data


@pytest.fixture
def ties_as_ours(monkeypatch):
    """NLTK tries the names in the order of a set. This makes it the data's order."""

    def fix(data):
        names = list(dict.fromkeys(name for featureset, _ in data for name in featureset))
        for method in ("best_stump", "best_binary_stump"):
            best = getattr(nltk.DecisionTreeClassifier, method)
            ordered = lambda found, *rest, best=best: best(sorted(found, key=names.index), *rest)  # noqa: E731
            monkeypatch.setattr(nltk.DecisionTreeClassifier, method, staticmethod(ordered))
        return {n: list(dict.fromkeys(f[n] for f, _ in data if n in f)) for n in names}

    return fix


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("cutoffs", [(), (0, 100, 0), (0.9, 2, 3), (-1, 1, 0), (0.05, 0, 200)])
@pytest.mark.parametrize("seed", range(5))
def test_the_tree_is_nltks(seed, cutoffs, binary, ties_as_ours):
    data = random_data(seed)
    values = ties_as_ours(data) if binary else ties_as_ours(data) and None
    theirs = nltk.DecisionTreeClassifier.train(data, *cutoffs, binary=binary, feature_values=values)
    ours = DecisionTreeClassifier.train(iter(data), *cutoffs, binary=binary)
    assert isinstance(ours, nltk.DecisionTreeClassifier)
    assert ours.pseudocode(depth=100) == theirs.pseudocode(depth=100)
    assert ours.pretty_format(depth=100) == theirs.pretty_format(depth=100)
    assert sorted(ours.labels()) == sorted(theirs.labels())
    new = [featureset for featureset, _ in random_data(99) + random_data(100)] + [{}, {"a": "?"}]
    assert ours.classify_many(new) == theirs.classify_many(new)


def test_wide_boolean_featuresets_give_nltks_tree(ties_as_ours):
    rng = random.Random(0)
    data = [({f"has {i}": rng.random() < 0.1 for i in range(40)}, None) for _ in range(200)]
    data = [(f, sum(list(f.values())[:6]) + (rng.random() < 0.1)) for f, _ in data]
    ties_as_ours(data)
    found = (kind.train(data) for kind in (DecisionTreeClassifier, nltk.DecisionTreeClassifier))
    ours, theirs = (tree.pseudocode(depth=100) for tree in found)
    assert ours == theirs
    assert ours.count("\n") > 10


def test_a_value_with_no_branch_can_get_the_commonest_label():
    assert nltk.DecisionTreeClassifier.train(NAMES).classify({"last": "z"}) == NAMES[-1][1] == "m"
    assert DecisionTreeClassifier.train(NAMES, majority=True).classify({"last": "z"}) == "f"


def test_feature_values_limit_a_binary_tree():
    tree = DecisionTreeClassifier.train(NAMES, binary=True, feature_values={"last": ["k", "o"]})
    assert tree.pseudocode() == "if last == 'o': return 'm'\nif last != 'o': return 'f'\n"


def test_verbose_prints_as_nltk_does(capsys):
    data = [({"last": "a"}, "f"), ({"last": "a"}, "f"), ({"last": "a"}, "m"), ({"last": "k"}, "m")]
    nltk.DecisionTreeClassifier.train(data, verbose=True)
    DecisionTreeClassifier.train(data, verbose=True)
    theirs, ours = capsys.readouterr().out.splitlines()
    assert ours == theirs


def test_explain_follows_the_path_and_counts_the_training_items():
    data = random_data(5) + random_data(6)
    tree = DecisionTreeClassifier.train(data, support_cutoff=0)
    for featureset, _ in data[:20]:
        steps, left = tree.explain(featureset), data
        for step in steps:
            if step.test != "(root)":
                name = step.test.split()[0]
                left = [pair for pair in left if pair[0].get(name) == featureset.get(name)]
            commonest = Counter(label for _, label in left).most_common(1)[0]
            assert step[1:] == (len(left), *commonest)
        assert steps[-1].label == tree.classify(featureset)
    assert (
        "no branch for last == 'z'"
        in DecisionTreeClassifier.train(NAMES).explain({"last": "z"}).title
    )


def test_a_deep_tree_saves_and_pickles(tmp_path):
    data = [({i: True}, i) for i in range(1200)]
    tree = DecisionTreeClassifier.train(data, 0, 5000, 0)
    tree.save(tmp_path / "m")
    for again in (nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(tree))):
        assert again.error(data) == 0
        assert again.explain({1199: True}) == tree.explain({1199: True})


def test_a_tree_built_by_hand_saves(tmp_path):
    leaf = nltk.DecisionTreeClassifier
    DecisionTreeClassifier("x", "a", {1: leaf("y")}, leaf("z")).save(tmp_path / "m")
    assert nltk_ext.load(tmp_path / "m").classify_many([{"a": 1}, {"a": 2}]) == ["y", "z"]


def test_all_nans_are_one_value():
    data = [({"x": float("nan")}, "missing") for _ in range(3)] + [({"x": 1.0}, "given")] * 4
    tree = pickle.loads(pickle.dumps(DecisionTreeClassifier.train(data)))
    assert tree.classify({"x": float("nan")}) == "missing"


def test_featuresets_without_features_give_a_leaf():
    assert DecisionTreeClassifier.train([({}, "a"), ({}, "b"), ({}, "b")]).classify({}) == "b"


def test_it_works_in_experiments_and_in_nltks_taggers():
    tree = DecisionTreeClassifier.train(NAMES, support_cutoff=0)
    assert evaluate(tree, NAMES).accuracy == 1
    assert (
        compare([tree, nltk.NaiveBayesClassifier.train(NAMES)], NAMES).best == type(tree).__name__
    )
    assert cross_validate(DecisionTreeClassifier, NAMES * 5, 2).report.accuracy > 0.8
    tagger = nltk.ClassifierBasedPOSTagger(
        train=FISH * 9, classifier_builder=DecisionTreeClassifier.train
    )
    assert tagger.tag(["fish", "sleep"]) == FISH[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda train: train([]), "no training data"),
        (lambda train: train([("a text", "x")]), "featuresets, but it was given a string"),
        (lambda train: train([({"a": []}, "x")]), "'a' must be hashable"),
        (lambda train: train(NAMES, depth_cutoff="3"), "depth_cutoff must be a number"),
        (lambda train: train(NAMES, feature_values=["last"]), "feature_values must map"),
        (lambda train: train(NAMES).classify("Anna"), "given a string"),
        (lambda train: train(NAMES).classify({"last": []}), "'last' must be hashable"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call(DecisionTreeClassifier.train)
