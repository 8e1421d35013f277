"""The file of a large model holds its probabilities and its hash table, so as to load quickly."""

import pickle

import pytest

import nltk_ext
from nltk_ext import ModelFileError
from nltk_ext.core.model_file import codec, container
from nltk_ext.lm import KatzBackoff, Mixture
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.scoring.lookup import NgramIndex
from tests.fuzz import model_files
from tests.helpers.language_models import each_model, fitted, random_sents

SENTS, OTHERS = random_sents(1, 80, words=30), random_sents(2, 30, words=40)


@pytest.fixture(autouse=True)
def every_model_is_large(monkeypatch):
    monkeypatch.setattr("nltk_ext.lm.counting.counts._LARGE", 0)
    monkeypatch.setattr("nltk_ext.lm.counting.trie._CHECKED", 50)
    monkeypatch.setattr(container, "_PIECE", 1000)


@each_model
@pytest.mark.parametrize("name", ["m", "m.gz"])
def test_it_loads_without_indexing_or_smoothing(model, name, tmp_path, monkeypatch):
    for lm in (model.train(SENTS, 4), fitted(model, 3, SENTS)):
        lm.save(tmp_path / name)
        with monkeypatch.context() as patched:
            patched.setattr(NgramIndex, "of", None)
            patched.setattr(CountedModel, "_estimate", None)
            again = nltk_ext.load(tmp_path / name)
            assert again.logscore_sents(OTHERS) == lm.logscore_sents(OTHERS)
        assert again.explain("w1", ["w0"]) == lm.explain("w1", ["w0"])


@each_model
def test_it_can_still_be_changed(model):
    lm = model.train(SENTS, 4)
    lm.order = 3
    again = pickle.loads(pickle.dumps(lm))
    assert again.logscore_sents(OTHERS) == lm.logscore_sents(OTHERS)
    assert again.update(OTHERS).logscore_sents(OTHERS) == lm.update(OTHERS).logscore_sents(OTHERS)


def test_pruned_models_and_mixtures(tmp_path):
    katz = KatzBackoff.train(SENTS, min_counts=[1, 1, 2])
    (lm := Mixture([katz, katz.prune(60)], [0.5, 0.5])).save(tmp_path / "m")
    assert nltk_ext.load(tmp_path / "m").logscore_sents(OTHERS) == lm.logscore_sents(OTHERS)


def test_a_table_that_was_hashed_in_another_way_is_made_again():
    lm = KatzBackoff.train(SENTS)
    state = codec.state_of("KatzBackoff", lm)
    state["slots"] = state["slots"][::-1].copy()
    again = codec.restore(container.FORMAT_VERSION, "KatzBackoff", state)
    assert again.logscore_sents(OTHERS) == lm.logscore_sents(OTHERS)


def test_a_table_that_points_outside_the_model_is_refused(tmp_path):
    lm = KatzBackoff.train(SENTS)
    lm.as_tables().trie.index.slots[-1] = 2**32 - 1
    lm.save(tmp_path / "m")
    with pytest.raises(ModelFileError, match="do not agree"):
        nltk_ext.load(tmp_path / "m")


def test_a_changed_file_with_a_right_checksum_is_refused_or_works(tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "_encoded", model_files._encoded.__wrapped__)  # no cache
    assert {model_files.try_case("KatzBackoff", seed, tmp_path / "m") for seed in range(200)} == {
        False,
        True,
    }
