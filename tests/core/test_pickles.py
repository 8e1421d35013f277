"""A pickle holds public names, a model file's state, and whatever a user has added."""

import copy
import pickle
import pickletools
import re
import threading
from functools import cache
from importlib import import_module

import nltk
import pytest

import nltk_ext
from nltk_ext import ModelFileError, lm
from nltk_ext.cg import Cohort, Reading, Settings
from nltk_ext.core.model_file import container
from nltk_ext.corpus import read_sents
from nltk_ext.evaluate import split_data
from nltk_ext.probability import GoodTuringProbDist, KatzConditionalProbDist, KatzProbDist
from nltk_ext.tag import BrillTagger, ConstraintTagger, as_backoff
from tests.helpers.saved_models import BIGRAMS, COUNTS, MODELS, SPELT, TAGGED, behaviour


def pickled(value):
    return pickle.loads(pickle.dumps(value))


each_way = pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy])


@cache
def used(name):
    """A model whose caches have been filled."""
    behaviour(model := MODELS[name]())
    return model


def private_paths(value):
    """The paths in the pickle of `value` that no package of ours exports."""
    texts = [arg for _, arg, _ in pickletools.genops(pickle.dumps(value, 3)) if type(arg) is str]
    paths = {text.replace(" ", ".") for text in texts if text.startswith("nltk_ext")}
    assert paths
    return {path for path in paths if not is_public(*path.rsplit(".", 1))}


def is_public(package, name):
    is_package = re.fullmatch(r"nltk_ext(\.\w+)?", package)
    return is_package and name in getattr(import_module(package), "__all__", ())


@pytest.mark.parametrize("name", MODELS)
def test_a_models_pickle_names_only_public_paths(name):
    assert not private_paths(used(name))


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"chain"}))
def test_a_pickle_holds_added_attributes_and_none_of_the_models_own(name):
    model = used(name)
    assert model.__reduce_ex__(4)[2] is None
    twin = pickled(model)
    twin.history, twin._notes, twin.itself = "mine", [1], twin
    for again in (pickled(twin), copy.deepcopy(twin)):
        assert (again.history, again._notes) == ("mine", [1])
        assert again.itself is again
    assert copy.copy(twin)._notes is twin._notes


@each_way
def test_plain_results_are_pickled_by_public_paths_too(duplicate, tmp_path):
    (tmp_path / "text.txt").write_text("One line\n")
    sentences = list(read_sents(tmp_path / "text.txt", split="spaces", lower=True))
    cohort = Cohort("it's", [Reading("it", "PRON", Reading("be", "V"))])
    table = KatzProbDist(COUNTS).explain("a")
    for result in (sentences, cohort, table, Settings(), split_data([*"abcdefghij"])):
        assert not private_paths(result)
        again = duplicate(result)
        assert (type(again), again, repr(again)) == (type(result), result, repr(result))
    assert duplicate(sentences[0]).preparation.lower
    error = duplicate(ModelFileError("why"))
    assert (type(error), str(error), private_paths(error)) == (ModelFileError, "why", set())


class Scaled(GoodTuringProbDist):
    def __init__(self, text, *, scale):
        super().__init__(nltk.FreqDist(text), 30)
        self._scale, self.text = scale, text

    def prob(self, sample):
        return self._scale * super().prob(sample)


class Shouting(ConstraintTagger):
    def __init__(self, mark):
        super().__init__({"the": "D"}, "", backoff=nltk.DefaultTagger("N"))
        self.__mark = mark

    def tag(self, tokens):
        return [(word, tag + self.__mark) for word, tag in super().tag(tokens)]


class Laplace(lm.Laplace):  # it has the name of one of ours
    def unmasked_score(self, word, context=None):
        return super().unmasked_score(word, context) / 2


class Slotted(KatzConditionalProbDist):
    __slots__ = ("source", "unused")

    def __init__(self, source):
        super().__init__(BIGRAMS, KatzProbDist(COUNTS, 30))
        self.source = source


class Locked(GoodTuringProbDist):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock=threading.Lock())


@each_way
@pytest.mark.parametrize(
    "make",
    [
        lambda: Scaled("abracadabra", scale=0.5),
        lambda: Shouting("!"),
        lambda: Laplace.train(SPELT),
        lambda: Slotted("a book"),
    ],
    ids=["distribution", "tagger", "language model", "slots"],
)
def test_a_users_subclass_survives(make, duplicate):
    again = duplicate(model := make())
    assert type(again) is type(model)
    assert behaviour(again) == behaviour(model)
    for name in ("text", "source"):
        assert getattr(again, name, None) == getattr(model, name, None)


@each_way
def test_a_subclass_may_choose_what_is_pickled(duplicate):
    model = Locked(COUNTS)
    model.lock = threading.Lock()
    again = duplicate(model)
    assert again.lock is not model.lock
    assert behaviour(again) == behaviour(model)


@each_way
@pytest.mark.parametrize(
    "around",
    [
        lambda inner: ConstraintTagger(
            {"12": ["D", "NUM"]}, "", backoff=nltk.UnigramTagger(TAGGED, None, inner)
        ),
        lambda inner: BrillTagger(nltk.BrillTagger(inner, []), []),
        lambda inner: as_backoff(nltk.BrillTagger(inner, [])),
    ],
    ids=["backoff", "initial", "wrapped"],
)
def test_a_regexp_tagger_inside_one_of_ours_still_works(around, duplicate):
    tagger = duplicate(around(nltk.RegexpTagger([(r"\d+", "NUM")])))
    assert tagger.tag(["12"]) == [("12", "NUM")]


def test_a_pickle_of_a_later_version_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(container, "FORMAT_VERSION", 99)
        data = pickle.dumps(GoodTuringProbDist(COUNTS))
    with pytest.raises(ModelFileError, match=r"GoodTuringProbDist.*99, which is newer.*upgrade"):
        pickle.loads(data)
    with pytest.raises(ModelFileError, match=r"Parser.*newer"):
        nltk_ext.restore_model(1, "Parser", {})
