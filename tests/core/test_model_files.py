import errno
import json
import os
import pickle
import random
import stat
from collections import namedtuple

import nltk
import numpy as np
import pytest

import nltk_ext
from nltk_ext import ModelFileError, UnsavableError, lm
from nltk_ext.classify import (
    MultinomialNBClassifier,
)
from nltk_ext.core.model_file import codec, container
from nltk_ext.english import lecture_grammar
from nltk_ext.tag import (
    ConstraintTagger,
)
from tests.fuzz.model_files import try_case
from tests.helpers.saved_models import MODELS, SAVED, SPELT, behaviour, file_name, recorded


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my.model"


def test_every_savable_class_has_a_case():
    assert set(codec.MODELS) <= set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_or_pickled_model_behaves_the_same(name, path):
    model = MODELS[name]()
    expected = behaviour(model)
    nltk_ext.save(model, path)
    for again in (nltk_ext.load(str(path)), pickle.loads(pickle.dumps(model))):
        assert type(again) is type(model)
        assert behaviour(again) == expected
    first = path.read_bytes()
    nltk_ext.save(nltk_ext.load(path), path)
    assert path.read_bytes() == first or "Interpolated" in name  # a uniform's samples are a set


@pytest.mark.parametrize(
    "saved", sorted(SAVED.glob("*/*.model")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_file_of_any_format_version_opens_and_behaves_as_it_did(saved):
    expected = json.loads(saved.with_suffix(".json").read_text())
    assert recorded(behaviour(nltk_ext.load(saved))) == [
        pytest.approx(value) if isinstance(value, float) else value for value in expected
    ]


def test_each_kind_has_a_file_of_this_format_version():
    kept = {path.name for path in SAVED.glob(f"format-{container.FORMAT_VERSION}/*.model")}
    assert set(map(file_name, MODELS)) <= kept, "run: python -m tests.helpers.saved_models"


def test_a_changed_file_with_a_right_checksum_is_refused_or_works(path):
    outcomes = {try_case(name, seed, path) for name in MODELS for seed in range(8)}
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("KatzBackoff", "tuned", {"array": ["<f8", [3, 1], 0, 24]}),
        ("a pruned language model", "cut", [0.5, 0.5, [0.5, 0.5]]),
        ("MLE", "other_words", {"dict": [["z"], [0.5]]}),
        ("MLE", "other_words", {"dict": [[None], [1]]}),
        ("MLE", "preparation", ["spaces", 2**62]),
    ],
)
def test_a_language_model_with_a_senseless_field_is_refused(path, name, field, value):
    document, arrays = codec.encode(MODELS[name]())
    models = json.loads(document)
    assert field in models[-1][1]
    models[-1][1][field] = value
    container.write(path, json.dumps(models).encode(), arrays)
    with pytest.raises(ModelFileError):
        nltk_ext.load(path)


def test_a_loaded_language_model_does_not_search_for_its_parameters_again(path, monkeypatch):
    (model := lm.JelinekMercer.train(SPELT)).save(path)
    monkeypatch.setattr(lm.JelinekMercer, "_initial_parameters", None)
    assert nltk_ext.load(path).parameters() == model.parameters()


def test_labels_keep_their_types(path):
    labels = ["1", 1, 2.5, float("inf"), False, None, (), ("a", (1, None)), "\ud800é", 10**30]
    MultinomialNBClassifier.train(([label], label) for label in labels).save(path)
    found = nltk_ext.load(path).classify_many([label] for label in labels)
    assert list(map(repr, found)) == list(map(repr, labels))


def test_numpy_labels_come_back_as_equal_plain_values(path):
    MultinomialNBClassifier.train(zip(np.array([["a"], ["b"]]), np.arange(2), strict=True)).save(
        path
    )
    assert nltk_ext.load(path).classify(["b"]) == 1


class MyTagger(nltk.DefaultTagger):
    pass


@pytest.mark.parametrize(
    ("model", "part"),
    [
        (
            MultinomialNBClassifier.train([("a", "b")], tokenizer=str.rsplit),
            "tokenizer.*str.rsplit",
        ),
        (MultinomialNBClassifier.train([("a", frozenset())]), "labels.*frozenset"),
        (MultinomialNBClassifier.train([("a", namedtuple("Point", "x")(1))]), "labels.*Point"),
        (ConstraintTagger({"a": "N"}, "", backoff=MyTagger("N")), "backoff.*MyTagger"),
    ],
)
def test_a_part_that_a_file_cannot_hold_is_named(model, part, path):
    path.write_text("old")
    with pytest.raises(UnsavableError, match=f"{part}.*pickle"):
        model.save(path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch, failure):
    def fail(_):
        raise failure

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        lecture_grammar().save(path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_saving_keeps_a_files_mode_and_a_link_to_it(path, tmp_path):
    path.touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    lecture_grammar().save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert nltk_ext.load(path).rules == lecture_grammar().rules


def test_a_bad_target_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing.my\.model"):
        lecture_grammar().save(tmp_path / "missing" / "my.model")
    with pytest.raises(ValueError, match="not a regular file"):
        lecture_grammar().save(tmp_path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:5], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "1 bytes follow its end"),
        (lambda data: pickle.dumps({"a": 1}), "not an nltk-ext model"),
        (lambda data: b"text,label\n", "not an nltk-ext model"),
        (lambda data: data[:12] + b"\x63" + data[13:], "version 99, which is newer.*upgrade"),
        (lambda data: data.replace(b'"a"', b'"z"'), "checksum"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(path, spoil, cause):
    MODELS["MultinomialNBClassifier"]().save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ModelFileError, match=f"my.model: .*{cause}"):
        nltk_ext.load(path)


def test_every_cut_and_every_changed_byte_is_noticed(path):
    MODELS["BernoulliNBClassifier"]().save(path)
    data = path.read_bytes()
    for at in range(len(data)):
        for spoilt in (data[:at], data[:at] + bytes([data[at] ^ 0x41]) + data[at + 1 :]):
            path.write_bytes(spoilt)
            with pytest.raises(ModelFileError):
                nltk_ext.load(path)


@pytest.mark.parametrize(
    "document",
    [
        "not json",
        "[]",
        "[" * 100_000,
        '[["os.system", {"command": "true"}]]',
        '[["nltk.download", {}]]',
        '[["Grammar", {"text": {"class": "eval"}}]]',
        '[["Grammar", {"text": {"model": 0}}]]',
        '[["Grammar", {"text": {"array": ["|O", [1], 0, 8]}}]]',
        '[["nltk.RegexpTagger", {"patterns": [["(", 0, "X"]], "backoff": null}]]',
        '[["nltk.WittenBellProbDist", {"freqdist": {"dict": [["a"], [1]]}, "bins": 0}]]',
    ],
    ids=lambda document: document[:40],
)
def test_a_whole_file_with_senseless_content_is_refused(path, document):
    container.write(path, document.encode(), [bytes(8)])
    with pytest.raises(ModelFileError, match=r"my\.model: its content is not a valid model"):
        nltk_ext.load(path)


def test_counts_that_disagree_are_refused(path):
    document, arrays = codec.encode(MODELS["MultinomialNBClassifier"]())
    for field in ("features", "labels"):
        models = json.loads(document)
        models[0][1][field]["list"].pop()
        container.write(path, json.dumps(models).encode(), arrays)
        with pytest.raises(ModelFileError):
            nltk_ext.load(path)
    rng = random.Random(8)
    for index in range(0, len(arrays), 2):
        noise = rng.randbytes(len(arrays[index]) - 1) + b"\xff"
        container.write(path, document, [*arrays[:index], noise, *arrays[index + 1 :]])
        with pytest.raises(ModelFileError):
            nltk_ext.load(path)
