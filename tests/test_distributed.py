"""Training and using models on Dask bags gives what one process gives."""

import os
import random
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise

import dask
import dask.bag
import nltk
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from nltk.lm import Vocabulary

from nltk_ext import NltkExtError, distributed, lm
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
)
from nltk_ext.corpus import read_sents
from nltk_ext.probability import KatzProbDist
from nltk_ext.tag import HMMTagger

_random = random.Random(0)
SENTS = [[f"w{int(200 ** _random.random())}" for _ in range(i % 9)] for i in range(120)]
TOKENS = [(sent, "cab"[i // 50]) for i, sent in enumerate(SENTS)]  # most parts lack a label
STRINGS = [(" ".join(sent), label) for sent, label in TOKENS]
FEATURESETS = [({**dict(enumerate(s[:3])), "n": len(s)}, label) for s, label in TOKENS]
TAGGED = [[(word, word[-1]) for word in sent] for sent in SENTS if sent]
CUTS = [[], [0, 0, 1, 1, 60, 120], sorted(_random.choices(range(121), k=20))]


@pytest.fixture(autouse=True)
def _in_this_process(request):
    with dask.config.set({} if "client" in request.fixturenames else {"scheduler": "sync"}):
        yield


def bag_of(items, cuts=CUTS[2]):
    parts = (items[start:end] for start, end in pairwise([0, *cuts, len(items)]))
    return dask.bag.from_delayed([dask.delayed(part, traverse=False) for part in parts])


def saved(model, folder):
    """All that a model is, with the order of its labels, features and words."""
    model.save(folder / "model")
    return (folder / "model").read_bytes()


@pytest.mark.parametrize("cuts", CUTS)
@pytest.mark.parametrize(
    ("model", "labeled", "options"),
    [
        (MultinomialNBClassifier, TOKENS, {"alpha": 0.5, "ngrams": 2, "min_count": 2}),
        (MultinomialNBClassifier, STRINGS, {"estimator": KatzProbDist, "max_features": 70}),
        (MultinomialNBClassifier, FEATURESETS, {"weights": [i % 3 for i in range(120)]}),
        (BernoulliNBClassifier, STRINGS, {"max_features": 30, "select_by": "chi2"}),
        (ComplementNBClassifier, TOKENS, {"norm": True, "binary": True, "priors": "uniform"}),
        (NaiveBayesClassifier, FEATURESETS, {"max_features": 2, "select_by": "chi2"}),
        (NaiveBayesClassifier, TOKENS, {}),
    ],
)
def test_a_classifier_is_the_same_for_any_partitioning(model, labeled, options, cuts, tmp_path):
    ours = distributed.train_classifier(model, bag_of(labeled, cuts), **options)
    expected = model.train(labeled, **options)
    assert saved(ours, tmp_path) == saved(expected, tmp_path)
    assert ours.most_informative_features(None) == expected.most_informative_features(None)


def test_weights_may_be_a_bag(tmp_path):
    weights = [i % 4 / 2 for i in range(120)]
    train = partial(distributed.train_classifier, MultinomialNBClassifier, bag_of(TOKENS))
    expected = MultinomialNBClassifier.train(TOKENS, weights=weights)
    assert saved(train(weights=bag_of(weights)), tmp_path) == saved(expected, tmp_path)
    for wrong in (weights[1:], bag_of(weights, [7]), bag_of(weights, [0] * 20)):
        with pytest.raises(NltkExtError, match="weight"):
            train(weights=wrong)


@pytest.mark.parametrize("cuts", CUTS)
@pytest.mark.parametrize(
    ("model", "options"),
    [
        (lm.KatzBackoff, {"k": 3}),
        (lm.ModifiedKneserNey, {"order": 4, "unk_cutoff": 3, "unk_label": "w1"}),
        (lm.Lidstone, {"gamma": 0.1, "order": 1, "vocabulary": Vocabulary(unk_cutoff=2)}),
        (lm.JelinekMercer, {"held_out": SENTS[:30], "vocabulary": ["w2", "w1", "unused"]}),
        (lm.WittenBellInterpolated, {"min_counts": [1, 2, 2], "unk_cutoff": 2}),
    ],
)
def test_a_language_model_is_the_same_for_any_partitioning(model, options, cuts, tmp_path):
    ours = distributed.train_lm(model, bag_of(SENTS, cuts), **options)
    assert saved(ours, tmp_path) == saved(model.train(SENTS, **options), tmp_path)


def test_a_word_that_is_rare_in_each_partition_may_be_common_in_all():
    sents = bag_of([["a", "b"], ["a", "c"], ["a"]], [1, 2])
    counts = distributed.count_ngrams(sents, 2, unk_cutoff=3)
    assert dict(counts[["a"]]) == {"<UNK>": 2, "</s>": 1}
    assert set(counts.vocab) == {"<s>", "</s>", "<UNK>", "a"}


def test_a_bag_is_answered_by_the_model_as_it_was_when_asked():
    classifier, documents = MultinomialNBClassifier.train(TOKENS), bag_of(SENTS)
    expected = [dist.prob("a") for dist in classifier.prob_classify_many(SENTS)]
    posteriors = distributed.prob_classify(classifier, documents)
    classifier.update([(["w1"], "new")])
    np.testing.assert_allclose([dist.prob("a") for dist in posteriors], expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distributed.train_classifier(BernoulliNBClassifier, TOKENS), "a Dask bag"),
        (lambda: distributed.train_classifier(NBSVMClassifier, bag_of(TOKENS)), "made of counts"),
        (lambda: distributed.train_lm(nltk.lm.MLE, bag_of(SENTS)), "made of counts"),
        (lambda: distributed.train_classifier(BernoulliNBClassifier, bag_of([])), "no training"),
        (lambda: distributed.train_lm(lm.MLE, bag_of([[], []])), "no training"),
        (lambda: distributed.count_ngrams(bag_of(["a text"])), "list"),
        (lambda: distributed.tag(HMMTagger, bag_of(SENTS)), "a trained model with tag_sents"),
        (
            lambda: distributed.train_classifier(
                BernoulliNBClassifier, bag_of(TOKENS + STRINGS, [120])
            ),
            "two kinds: token lists and strings",
        ),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_without_dask_the_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask.bag", None)
    with pytest.raises(ImportError, match=r'pip install "nltk-ext\[dask\]"'):
        distributed.count_ngrams(SENTS)


SCRIPT = """
import os, dask, dask.bag
from nltk_ext import distributed, lm
from nltk_ext.classify import MultinomialNBClassifier as NB
dask.config.set(num_workers=1)
labeled = dask.bag.from_sequence([(["good"], "pos"), (["dull"], "neg")], npartitions=2)
sents, model = labeled.pluck(0), NB.train([(["good"], "pos"), (["dull"], "neg")])
"""


def output_of(script, folder):
    """A file is needed, since new processes do not run the code of `python -c` again."""
    (folder / "script.py").write_text(SCRIPT + script)
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.check_output([sys.executable, folder / "script.py"], env=env, text=True)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("distributed.train_classifier(NB, labeled, weights=[1, 2]).classify(['dull'])", "neg"),
        ("distributed.train_lm(lm.MLE, sents, 2).score('good', ['<s>'])", "0.5"),
        ("dask.compute(distributed.classify(model, sents).max(), sents.count())", "('pos', 2)"),
    ],
)
def test_a_script_needs_no_main_guard(expression, expected, tmp_path):
    assert output_of(f"print({expression})", tmp_path) == f"{expected}\n"


def test_a_script_keeps_the_scheduler_that_it_chose(tmp_path):
    script = """
dask.config.set(scheduler="sync")
print(distributed.classify(model, sents).map(lambda _: os.getpid()).compute() == [os.getpid()] * 2)
"""
    assert output_of(script, tmp_path) == "True\n"


def test_the_workers_of_a_guarded_script_still_run_its_first_lines(tmp_path):
    script = """
os.mark = "set"
if __name__ == "__main__":
    print(*distributed.classify(model, sents).map(lambda _: os.mark))
"""
    assert output_of(script, tmp_path) == "set set\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        memory_limit=0,
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as running:
        yield running


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=120)
        yield connected


def test_workers_tag_classify_and_score(client):
    sents = bag_of(SENTS)
    tagger, model = HMMTagger.train(TAGGED), lm.KatzBackoff.train(SENTS)
    classifier = ComplementNBClassifier.train(TOKENS)
    assert distributed.tag(tagger, sents).compute() == tagger.tag_sents(SENTS)
    assert distributed.classify(classifier, sents).compute() == classifier.classify_many(SENTS)
    assert distributed.score(model, sents).compute() == pytest.approx(model.logscore_sents(SENTS))


def test_each_worker_gets_the_model_once(client):
    class Witness(nltk.ClassifierI):
        def __reduce__(self):
            return type(self), ()

        def __init__(self):
            self.mark = os.urandom(8)  # each copy that is unpacked has its own

        def classify(self, featureset):
            time.sleep(0.002)
            return os.getpid(), self.mark

    copies = set(distributed.classify(Witness(), bag_of(SENTS)).compute())
    assert len(copies) == len({process for process, _ in copies}) <= 2


def test_a_worker_that_is_killed_while_it_counts_changes_nothing(client, tmp_path):
    victim, log = tmp_path / "victim", tmp_path / "log"
    workers = set(client.run(os.getpid).values())

    def read(numbered):
        i, item = numbered
        with log.open("a") as file:
            print(i, os.getpid(), file=file)
        # Once half is read, so that finished counts are lost too, one worker is killed.
        if len(log.read_text().splitlines()) > 60 and not victim.exists():
            try:
                with victim.open("x") as file:
                    print(i, os.getpid(), file=file)
            except FileExistsError:
                return item
            psutil.Process().kill()
        return item

    labeled = bag_of(list(enumerate(TOKENS))).map(read)
    ours = distributed.train_classifier(MultinomialNBClassifier, labeled, max_features=70)
    expected = MultinomialNBClassifier.train(TOKENS, max_features=70)
    assert saved(ours, tmp_path) == saved(expected, tmp_path)

    item, killed = map(int, victim.read_text().split())
    reads = [tuple(map(int, line.split())) for line in log.read_text().splitlines()]
    readers = [process for i, process in reads if i == item]
    assert readers[0] == killed != readers[-1]  # another worker had to count its partition
    assert killed in workers - set(client.run(os.getpid).values())

    model = distributed.train_lm(lm.KatzBackoff, bag_of(SENTS), unk_cutoff=2)
    assert saved(model, tmp_path) == saved(lm.KatzBackoff.train(SENTS, unk_cutoff=2), tmp_path)


def test_a_closed_vocabulary_and_held_out_text_are_treated_as_in_one_process(tmp_path):
    (path := tmp_path / "text").write_text("The cat sat\nThe dog sat\n")
    sents = list(read_sents(path, split="spaces", lower=True))
    with dask.config.set(scheduler="sync"):
        bag = dask.bag.from_sequence(sents, npartitions=2)
        closed = distributed.train_lm(lm.Laplace, bag, 2, unk_label=None)
        assert closed.score("cat", ["the"]) == (1 + 1) / (2 + 5)
        read = dask.bag.from_sequence([path]).map(read_sents, split="spaces", lower=True).flatten()
        with pytest.raises(ValueError, match="prepared in two ways"):
            distributed.train_lm(lm.Lidstone, read, 2, read_sents(path, split="spaces"))
