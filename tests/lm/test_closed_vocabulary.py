import copy
import math
import pickle
from functools import partial

import pytest

import nltk_ext
from nltk_ext import InvalidValueError
from nltk_ext.evaluate import cross_validate
from nltk_ext.lm import KatzBackoff, Laplace, Vocabulary, WittenBellInterpolated, load_arpa
from tests.helpers.language_models import PROPER, contexts_for, each_model, random_sents

SAM = [line.split() for line in ("I am Sam", "Sam I am", "I do not like green eggs and ham")]
SENTS, OTHERS = random_sents(1, 80, words=30), random_sents(2, 30, words=40)


def test_add_one_gives_the_hand_calculation():
    lm = Laplace.train(SAM, 2, unk_label=None)
    assert len(lm.vocab) == 12  # ten words, <s> and </s>
    assert lm.score("am", ["I"]) == (2 + 1) / (3 + 11)
    assert lm.score("ham", ["I"]) == 1 / 14
    assert lm.score("ham", ["never seen"]) == 1 / 11


def test_witten_bell_gives_the_hand_calculation():
    lm = WittenBellInterpolated.train(SAM, 2, unk_label=None)
    assert lm.score("am") == 2 / 17
    assert lm.score("am", ["I"]) == pytest.approx((2 + 2 * 2 / 17) / (3 + 2))


@pytest.mark.parametrize("held_out", [None, OTHERS])
@pytest.mark.parametrize("model", PROPER)
def test_the_vocabularys_own_words_have_all_the_probability(model, held_out):
    lm = model.train(SENTS, 3, held_out, unk_label=None)
    assert all(isinstance(word, str) and word != "<UNK>" for word in lm.vocab)
    for context in contexts_for(SENTS, 3):
        assert math.fsum(lm.score(word, context) for word in lm.vocab) == pytest.approx(1)
        assert {word for word, _ in lm.next_words(context, 99)} == set(lm.vocab) - {"<s>"}
    assert set(lm.generate(200, random_seed=1)) <= set(lm.vocab)
    assert math.isfinite(lm.evaluate(OTHERS).perplexity_of_known)


@each_model
def test_any_other_word_has_probability_0(model):
    lm = model.train(SAM, 2, unk_label=None)
    assert lm.score("fox") == lm.score("fox", ["I"]) == lm.score("<UNK>") == 0
    assert lm.unmasked_score("fox", ["I"]) == 0
    assert lm.logscore_sents([["I", "fox"]]) == [-math.inf]
    assert lm.logscore_sents([["I", "fox"]] * 600) == [-math.inf] * 600
    assert lm.perplexity([("I", "fox")]) == math.inf


@each_model
def test_it_stays_closed_when_it_is_changed_saved_or_copied(model, tmp_path):
    whole = model.train(SENTS + SAM, unk_label=None)
    whole.save(tmp_path / "m")
    for lm in (
        model.train(SENTS, unk_label=None).update(SAM),
        model.train(SENTS, unk_label=None).merge(model.train(SAM, unk_label=None)),
        model.train(SENTS + SAM, vocabulary=whole.vocab),
        nltk_ext.load(tmp_path / "m"),
        pickle.loads(pickle.dumps(whole)),
        copy.copy(whole),
    ):
        assert (set(lm.vocab), lm.vocab.unk_label) == (set(whole.vocab), None)
        assert lm.logscore_sents(OTHERS) == pytest.approx(whole.logscore_sents(OTHERS))


@pytest.mark.parametrize("vocabulary", [["a", "b", "c"], Vocabulary("abc")])
def test_a_given_vocabulary_may_have_unseen_words(vocabulary):
    lm = Laplace.train([["a", "b"]], 1, vocabulary=vocabulary, unk_label=None)
    assert lm.score("c") == 1 / (3 + 4)


def test_its_arpa_file(tmp_path):
    lm = KatzBackoff.train(SENTS, unk_label=None)
    lm.save_arpa(tmp_path / "m")
    again = load_arpa(tmp_path / "m")
    assert again.logscore_sents(SENTS) == pytest.approx(lm.logscore_sents(SENTS))
    assert again.score("new") < 1e-98


def test_cross_validation_trains_closed_models():
    sents = [["a", "b"], ["b", "a"], ["a", "a", "b"]] * 4

    def train(sents):
        return Laplace.train(sents, 2, unk_label=None)

    direct = cross_validate(partial(Laplace.train, order=2, unk_label=None), sents, 3)
    assert direct.scores() == cross_validate(train, sents, 3).scores()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Laplace.train(SAM, unk_label=None, unk_cutoff=2), "needs an unk_label"),
        (lambda: Laplace.train(SAM, vocabulary=["I", "am"], unk_label=None), "has 'Sam'"),
        (lambda: Laplace.train([["a", "<s>", "b"]], unk_label=None), "inside a sentence"),
        (lambda: Laplace.train(SAM, unk_label=None).merge(Laplace.train(SAM)), "are unknown"),
        (lambda: Laplace(1, Laplace.train(SAM, unk_label=None).vocab).fit([[("z",)]]), "closed"),
    ],
)
def test_text_that_would_need_an_unknown_word_is_refused(call, message):
    with pytest.raises(InvalidValueError, match=message):
        call()
