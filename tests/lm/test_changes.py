"""Language models that are fitted in odd ways, changed or copied."""

import copy
import math
import pickle
from operator import delitem, iadd, ior, methodcaller, setitem

import nltk.lm
import numpy as np
import pytest
from nltk import FreqDist, bigrams, everygrams, ngrams, trigrams
from nltk.lm import Vocabulary
from nltk.lm.preprocessing import flatten, pad_both_ends, padded_everygram_pipeline

import nltk_ext
from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.lm import MLE, JelinekMercer, KatzBackoff, Laplace, Lidstone, load_arpa
from tests.helpers.interpreter import python
from tests.helpers.language_models import PROPER, each_model, fitted

TEXT = "the cat saw the dog . the dog saw a cat . a cat ran . the dog ran off"
SENTS = [sentence.split() for sentence in TEXT.split(" . ")]
WORDS = list(flatten(SENTS))


def reloaded(lm, tmp_path):
    lm.save(tmp_path / "model")
    return nltk_ext.load(tmp_path / "model")


def test_tuning_on_unseen_contexts_reads_within_its_arrays():
    code = (
        "from nltk_ext.lm import *\n"
        "for model in Lidstone, KatzBackoff, JelinekMercer, ModifiedKneserNey:\n"
        f"    lm = model.train({SENTS}, 4, held_out=[['one', 'bird', 'flew']])\n"
        "    print(lm.score('bird', ['one']) > 0)"
    )
    assert python(code, NUMBA_DISABLE_JIT="1").split() == ["True"] * 4  # NumPy checks each index


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("odd", ["<s> a </s>", "a <s> <s> <s> b", "a </s> </s> </s> b"])
def test_a_literal_pad_does_not_change_the_padding(order, odd, tmp_path):
    sents, expected = [*SENTS, *SENTS, odd.split()], (order - 1, order - 1, True)
    lm = fitted(KatzBackoff, order, sents)
    assert lm.padding == reloaded(lm, tmp_path).padding == expected
    assert MLE(order, lm.vocab, lm.counts).padding == expected
    assert lm.merge(fitted(KatzBackoff, order, SENTS)).padding == expected

    longest_only, unpadded = KatzBackoff(order), KatzBackoff(order)
    longest_only.fit([ngrams(pad_both_ends(s, order), order) for s in sents], lm.vocab)
    unpadded.fit([everygrams(s, max_len=order) for s in sents], lm.vocab)
    assert (longest_only.padding, unpadded.padding) == (expected, (0, 0, True))


@pytest.mark.parametrize("regroup", [lambda all_: [all_], lambda all_: [[one] for one in all_]])
def test_the_padding_is_found_however_the_ngrams_are_grouped(regroup):
    text, words = padded_everygram_pipeline(3, [*SENTS, ["<s>", "a"]])
    lm = MLE(3)
    lm.fit(regroup(list(flatten(text))), words)
    assert lm.padding == (2, 2, True)


def test_trained_counts_bring_their_pads_to_another_vocabulary(tmp_path):
    words, counts = ["the", "cat"], MLE.train(SENTS, 2).counts
    given = Vocabulary(words)
    assigned, filled_later = Laplace.train(SENTS, 2), Laplace(2, counter=counts)
    assigned.vocab = given
    filled_later.vocab.update(words)
    expected = Laplace.train(SENTS, 2, vocabulary=words).logscore_sents(SENTS)
    for lm in (Laplace(2, given, counts), assigned, filled_later):
        assert lm.score("zebra", ["the"]) == (3 + 1) / (4 + 4)
        assert lm.logscore_sents(SENTS) == reloaded(lm, tmp_path).logscore_sents(SENTS) == expected
    assert "<s>" not in given


def lists_as_ngrams(lm):
    lm.fit([map(list, trigrams(sentence)) for sentence in SENTS], WORDS)


def a_sentence_at_a_time(lm):
    lm.vocab.update(WORDS)
    for sentence in [["ran"], *SENTS, ["ran"], []]:
        lm.fit([trigrams(sentence)])
    lm.fit([[], []])


def counts_before_the_vocabulary(lm):
    for sentence in [*SENTS, []]:
        lm.counts.update([trigrams(sentence)])
    assert lm.counts[["the", "dog"]]["ran"] == 1
    lm.vocab.update(WORDS)


def counts_before_the_first_fit(lm):
    lm.counts.update(map(trigrams, SENTS[:2]))
    lm.fit(map(trigrams, SENTS[2:]), WORDS)


@pytest.mark.parametrize(
    "fill",
    [
        lists_as_ngrams,
        a_sentence_at_a_time,
        counts_before_the_vocabulary,
        counts_before_the_first_fit,
    ],
)
def test_other_ways_to_count_act_as_in_nltk(fill):
    ours, theirs = MLE(3), nltk.lm.MLE(3)
    fill(ours), fill(theirs)
    assert ours.counts[3] == theirs.counts[3]
    assert ours.score("saw", ["the", "dog"]) == theirs.score("saw", ["the", "dog"]) == 0.5


def test_counts_without_a_vocabulary_can_be_saved(tmp_path):
    lm = MLE(2)
    lm.counts.update(map(bigrams, SENTS))
    lm = reloaded(lm, tmp_path)
    lm.vocab.update(WORDS)
    assert lm.score("dog", ["the"]) == 0.75


def test_used_up_text_and_sentences_for_ngrams_are_still_refused():
    for lm, text in ((fitted(MLE, 2, SENTS), iter([])), (MLE(2, WORDS), [iter([]), iter([])])):
        with pytest.raises(InvalidValueError, match="used-up"):
            lm.fit(text)
    with pytest.raises(InvalidTypeError, match="call train"):
        MLE(2).fit([SENTS], WORDS)


@pytest.mark.parametrize(
    "change",
    [
        lambda own: setitem(own, "dog", 9),
        lambda own: delitem(own, "dog"),
        lambda own: iadd(own, FreqDist(["dog"])),
        lambda own: ior(own, FreqDist(["new"])),
        methodcaller("update", ["dog"]),
        methodcaller("subtract", ["dog"]),
        methodcaller("setdefault", "new", 1),
        methodcaller("pop", "dog"),
        methodcaller("popitem"),
        methodcaller("clear"),
    ],
)
def test_a_change_to_a_copy_of_counts_reaches_no_later_read(change):
    lm = MLE.train(SENTS, 2)
    for read in (
        lambda: lm.counts[["the"]],
        lambda: lm.counts[2]["the",],
        lambda: lm.counts.unigrams,
    ):
        before = dict(own := read())
        change(own)
        assert dict(own) != dict(read()) == before


def test_a_table_of_counts_is_the_users_own():
    counts = MLE.train(SENTS, 2).counts
    table = counts[2]
    assert not table["new",]
    assert table is counts[2] == pickle.loads(pickle.dumps(table)) == table.copy()
    table["new",]["word"] += 1
    assert (table["new",]["word"], counts[2]["new",]["word"]) == (1, 0)
    del counts[2]["the",]
    assert counts[2]["the",].N() == 4


@each_model
def test_the_order_of_a_trained_model_can_fall_but_not_rise(model):
    lm = model.train(SENTS, 3)
    lm.order = 2
    assert lm.logscore_sents(SENTS) == model.train(SENTS, 2).logscore_sents(SENTS)
    lm.order = 3
    assert lm.logscore_sents(SENTS) == model.train(SENTS, 3).logscore_sents(SENTS)
    lm.order = 2
    lm.merge(model.train(SENTS, 2))  # the trigrams would now be of half the text
    with pytest.raises(InvalidValueError, match="only up to order 2"):
        lm.order = 3
    with pytest.raises(InvalidValueError, match="only up to order 2"):
        model.train(SENTS, 3).counts = lm.counts
    with pytest.raises(InvalidValueError, match="only up to order 2"):
        MLE(3, lm.vocab, lm.counts)
    assert lm.order == 2


def test_what_is_fixed_refuses_to_change(tmp_path):
    KatzBackoff.train(SENTS).save_arpa(tmp_path / "arpa")
    with pytest.raises(InvalidValueError, match="order of an ARPA model"):
        load_arpa(tmp_path / "arpa").order = 2
    with pytest.raises(InvalidValueError, match="use Lidstone"):
        Laplace(2).gamma = 0.1
    with pytest.raises(InvalidValueError, match="lambdas or held_out"):
        JelinekMercer.train(SENTS, 2, held_out=SENTS, lambdas=[0.5, 0.5])
    lm = JelinekMercer.train(SENTS, 2, lambdas=[0.5, 0.5])
    with pytest.raises(InvalidValueError, match="lambdas are fixed"):
        lm.tune(SENTS)
    assert lm.parameters() == [(2, 0.5)]


@pytest.mark.parametrize("model", PROPER)
def test_a_merge_keeps_the_first_models_tuning(model):
    def tuned():
        return model.train(SENTS[:2], 2, held_out=SENTS[2:])

    other = model.train(SENTS[2:], 2, held_out=SENTS[:1])
    assert tuned().merge(other).logscore_sents(SENTS) == (
        tuned().update(SENTS[2:]).logscore_sents(SENTS)
    )
    assert model.train(SENTS[:2], 2).merge(other).logscore_sents(SENTS) == (
        model.train(SENTS, 2).logscore_sents(SENTS)
    )


def test_given_gammas_must_agree_in_a_merge():
    with pytest.raises(InvalidValueError, match="differ in gamma"):
        Lidstone.train(SENTS, gamma=0.1).merge(Lidstone.train(SENTS, gamma=0.2))


@pytest.mark.parametrize("context", [[], [""], ["the"], ["the", "dog"]])
def test_numpy_values_act_as_pythons(context):
    lm, array = KatzBackoff.train(SENTS), np.array(context, str)
    assert lm.context_counts(array) == lm.context_counts(context)
    assert lm.unmasked_score("saw", array) == lm.unmasked_score("saw", context) > 0
    assert lm.generate(5, array, np.int64(1)) == lm.generate(5, context, 1)
    assert lm.counts[np.int64(2)] == lm.counts[2]


def test_a_shallow_copy_changes_apart():
    lm = fitted(MLE, 2, SENTS)
    twin = copy.copy(lm)
    twin.vocab.update(["bird"])
    twin.fit([[("the", "bird")] * 4])
    lm.fit([[("the", "cat")]])
    assert (twin.score("bird", ["the"]), twin.score("cat", ["the"])) == (4 / 8, 1 / 8)
    assert (lm.score("cat", ["the"]), "bird" in lm.vocab) == (2 / 5, False)

    blank = Laplace(2)
    copy.copy(blank).fit(*padded_everygram_pipeline(2, SENTS))
    assert (len(blank.vocab), blank.counts.N()) == (0, 0)
    assert math.isfinite(copy.copy(KatzBackoff.train(SENTS, min_counts=[1, 2, 2])).logscore("a"))
