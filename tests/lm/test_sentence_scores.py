"""Scoring fragments, and scoring word by word."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from nltk_ext import InvalidTypeError
from nltk_ext.lm import KatzBackoff, Laplace, Mixture, ModifiedKneserNey, load_arpa
from tests.helpers.language_models import each_model, fitted, random_sents

SENTS, OTHERS = random_sents(1, 80, words=30), random_sents(2, 30, words=40)
each_padding = pytest.mark.parametrize(("bos", "eos"), [*product([True, False], repeat=2)])


def by_hand(lm, sentence, bos, eos):
    left, right, _ = lm.padding
    words = ["<s>"] * left * bos + sentence + ["</s>"] * right * eos
    places = range(left * bos, len(words))
    return [lm.logscore(words[i], words[max(i - lm.order + 1, 0) : i]) for i in places]


@each_padding
@each_model
def test_a_fragment_is_the_sum_of_its_words(model, bos, eos):
    trained = model.train(SENTS)
    mixture = Mixture([KatzBackoff.train(OTHERS, 2), Laplace.train(SENTS)], [0.5, 0.5])
    for lm in (trained, fitted(model, 3, SENTS), *[mixture] * (model is Laplace)):
        each = [by_hand(lm, sentence, bos, eos) for sentence in OTHERS]
        expected = pytest.approx([*map(sum, each)])
        assert lm.logscore_sents(OTHERS, bos, eos) == expected
        assert [lm.logscore_sents([s], bos=bos, eos=eos)[0] for s in OTHERS] == expected
        for sentence, own in zip(OTHERS, each, strict=True):
            assert [r.logscore for r in lm.word_scores(sentence, bos, eos)] == pytest.approx(own)


@each_padding
def test_kenlm_gives_the_same_scores_and_orders(kenlm, tmp_path, bos, eos):
    (lm := ModifiedKneserNey.train(SENTS, 4)).save_arpa(tmp_path / "m")
    theirs = kenlm.Model(str(tmp_path / "m"))
    for ours, sentence in product((lm, load_arpa(tmp_path / "m")), OTHERS):
        expected = [
            (pytest.approx(log * math.log2(10), abs=1e-5), order, not is_unknown)
            for log, order, is_unknown in theirs.full_scores(" ".join(sentence), bos, eos)
        ]
        rows = ours.word_scores(sentence, bos, eos)
        assert [row[1:] for row in rows] == expected
        assert [row.word for row in rows] == sentence + ["</s>"] * eos


def test_a_fragments_own_markers_count_as_written():
    lm, words = KatzBackoff.train(SENTS), ["w1", "w0"]
    for bos, eos in product([True, False], repeat=2):
        marked = ["<s>"] * bos + words + ["</s>"] * eos
        assert lm.logscore_sents([marked], False, False) == lm.logscore_sents([words], bos, eos)
        assert lm.word_scores(marked, False, False) == lm.word_scores(words, bos, eos)


def test_a_model_that_never_backs_off_answers_with_all_its_context():
    assert [row.order for row in Laplace.train(SENTS).word_scores(["x", "y", "z"])] == [2, 3, 3, 3]


def test_a_subclasss_own_scores_are_used():
    class Halved(KatzBackoff):
        def unmasked_score(self, word, context=None):
            return super().unmasked_score(word, context) / 2

    plain, halved = KatzBackoff.train(SENTS), Halved.train(SENTS)
    (expected,) = plain.logscore_sents([["w0", "w1"]], False, False)
    assert halved.logscore_sents([["w0", "w1"]], False, False) == pytest.approx([expected - 2])
    assert sum(row.logscore for row in halved.word_scores(["w0", "w1"], False, False)) == (
        pytest.approx(expected - 2)
    )


@pytest.mark.parametrize("odd", [[], [""], ["a\0b"], ["\0"] * 40, ["\ud800", "w0"], ["w1"] * 5000])
def test_odd_sentences_alone_and_among_others(odd):
    lm = KatzBackoff.train([*SENTS, ["a\0b", "", "\ud800"]])
    expected = sum(by_hand(lm, odd, True, True))
    assert lm.logscore_sents([odd]) == pytest.approx([expected])
    assert lm.logscore_sents([[], odd, []])[1] == pytest.approx(expected)


def test_threads_score_single_sentences_side_by_side():
    lm, sents = KatzBackoff.train(SENTS), [["w1"] * n for n in range(390, 410)] + OTHERS * 50
    with ThreadPoolExecutor(4) as pool:
        found = [*pool.map(lambda sentence: lm.logscore_sents([sentence])[0], sents)]
    assert found == lm.logscore_sents(sents)


@pytest.mark.parametrize("wrong", ["w0 w1", [3], [["w0"]]])
def test_what_is_no_list_of_words_is_refused(wrong):
    lm = KatzBackoff.train(SENTS)
    for call in (lambda: lm.word_scores(wrong), lambda: lm.logscore_sents([wrong], bos=False)):
        with pytest.raises(InvalidTypeError):
            call()
