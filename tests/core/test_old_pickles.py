"""The pickles that the first release wrote are upgraded whole, and never load half broken."""

import json
import pickle

import pytest

import nltk_ext
from nltk_ext import ModelFileError, load_old_pickle
from tests.helpers.old_pickles import FOLDER, OTHERS, answers, lidstone, path_of
from tests.helpers.saved_models import LABELED, MODELS, SPELT, behaviour, recorded

each_pickle = pytest.mark.parametrize(
    "name", [name for name in (*MODELS, *OTHERS) if path_of(name).exists()]
)


def expected(name):
    values = json.loads(path_of(name).with_suffix(".json").read_text())
    return [pytest.approx(v, nan_ok=True) if isinstance(v, float) else v for v in values]


@each_pickle
def test_an_old_pickle_gives_the_same_answers_and_can_be_pickled_again(name, tmp_path):
    upgraded = load_old_pickle(path_of(name))
    (path := tmp_path / "new.pickle").write_bytes(pickle.dumps(upgraded))
    assert b"old_pickles.states" not in path.read_bytes()
    assert recorded(answers(upgraded)) == expected(name)
    assert recorded(answers(load_old_pickle(path))) == expected(name)  # a second time does no harm


@pytest.mark.parametrize("name", [name for name in MODELS if path_of(name).exists()])
def test_an_upgraded_model_can_be_saved_and_has_no_old_attributes(name, tmp_path):
    nltk_ext.save(upgraded := load_old_pickle(path_of(name)), tmp_path / "m")
    assert recorded(answers(nltk_ext.load(tmp_path / "m"))) == expected(name)
    assert name == "chain" or upgraded.__reduce_ex__(4)[2] is None


@each_pickle
def test_a_plain_load_works_or_fails_at_once(name):
    try:
        value = pickle.loads(path_of(name).read_bytes())
    except ImportError, AttributeError, ModelFileError:
        return
    assert recorded(answers(value)) == expected(name)


def test_the_errors_name_the_upgrade():
    with pytest.raises(ModelFileError, match="load_old_pickle"):
        pickle.loads(b"\x80\x02cnltk_ext.lm\nMLE\n)\x81}X\x05\0\0\0orderK\x02sb.")
    with pytest.raises(ModelFileError, match="load_old_pickle"):
        nltk_ext.load(path_of("MLE"))


def test_added_attributes_and_shared_models_are_kept():
    classifier = load_old_pickle(path_of("added attributes"))
    assert (classifier.note, classifier._k) == ("mine", 2)
    models = load_old_pickle(path_of("shared models"))
    assert models["one"][0] is models["one"][1][0] is models["chain"].backoff


@pytest.mark.parametrize(("name", "more"), [("a tokenizer", LABELED), ("MLE", SPELT)])
def test_an_upgraded_model_goes_on_learning(name, more):
    new = (MODELS | OTHERS)[name]().update(more)
    assert behaviour(load_old_pickle(path_of(name)).update(more)) == behaviour(new)


def test_a_model_of_texts_that_lost_its_lambda_gets_its_counts_back():
    old, new = load_old_pickle(path_of("a lambda for texts")), OTHERS["a lambda for texts"]()
    assert old.most_informative_features() == new.most_informative_features()
    with pytest.raises(ValueError, match="set_estimator"):
        old.update(LABELED)
    assert behaviour(old.set_estimator(lidstone()).update(LABELED)) == behaviour(
        new.update(LABELED)
    )


def test_what_cannot_be_upgraded_is_refused(tmp_path):
    with pytest.raises(ModelFileError, match="TagTable apart from its model"):
        load_old_pickle(FOLDER / "a-private-part.pickle")
    (path := tmp_path / "cut.pickle").write_bytes(path_of("MLE").read_bytes()[:-40])
    with pytest.raises(ModelFileError, match=r"cut\.pickle"):
        load_old_pickle(path)


@pytest.mark.parametrize("name", [name for name in OTHERS if "cross-validation" in name])
def test_a_cross_validation_can_still_give_its_final_report(name):
    new = OTHERS[name]()
    for again in (load_old_pickle(path_of(name)), pickle.loads(pickle.dumps(new))):
        assert again.scores() == new.scores()
        assert again.final_report().as_dict() == new.final_report().as_dict()
