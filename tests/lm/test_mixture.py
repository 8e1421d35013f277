import copy
import math
import random
from collections import Counter

import nltk.lm
import pytest
from nltk import DictionaryProbDist

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.corpus import read_sents
from nltk_ext.evaluate import evaluate
from nltk_ext.lm import (
    MLE,
    KatzBackoff,
    Laplace,
    Mixture,
    ModifiedKneserNey,
    StupidBackoff,
    WittenBellInterpolated,
    load_arpa,
)
from nltk_ext.probability import InterpolatedProbDist
from tests.helpers.language_models import PROPER, contexts_for, fitted, random_sents

ONE = random_sents(1, 150, words=25)
TWO = [[word.replace("w2", "x") for word in sent[::-1]] for sent in random_sents(2, 150, words=30)]
TEST = random_sents(3, 20, words=35) + TWO[:20]
CONTEXTS = contexts_for(TEST, 4) + contexts_for(TWO, 3)


def backing_off():
    return [KatzBackoff.train(ONE, 2), ModifiedKneserNey.train(TWO, 4, unk_cutoff=2)]


def assert_sums_to_one(lm):
    for context in CONTEXTS:
        probs = {word: lm.score(word, context) for word in lm.vocab}
        assert math.fsum(probs.values()) == pytest.approx(1)
        assert dict(lm.next_words(context, 99)) == pytest.approx(
            {w: p for w, p in probs.items() if p}
        )


def test_the_weighted_sum_over_different_orders_and_vocabularies():
    models = backing_off()
    mixture = Mixture(models, [0.3, 0.7])
    assert isinstance(mixture, nltk.lm.api.LanguageModel)
    assert (mixture.order, mixture.weights) == (4, (0.3, 0.7))
    assert set(mixture.vocab) == {*models[0].vocab, *models[1].vocab} > set(models[0].vocab)
    for context in CONTEXTS:
        for word in mixture.vocab:
            one, two = (lm.score(word, context) * (word in lm.vocab) for lm in models)
            assert mixture.score(word, context) == pytest.approx(0.3 * one + 0.7 * two)
        assert mixture.score("new", context) == mixture.score("<UNK>", context) > 0
    ngrams = [ngram for sent in TEST for ngram in nltk.everygrams(sent, max_len=5)]
    bits = [mixture.logscore(ngram[-1], ngram[:-1]) for ngram in ngrams]
    assert mixture.entropy(ngrams) == pytest.approx(-sum(bits) / len(bits))
    assert evaluate(mixture, TEST).perplexity == pytest.approx(mixture.perplexity_sents(TEST))


@pytest.mark.parametrize("model", [MLE, *PROPER])
def test_it_sums_to_one(model):
    assert_sums_to_one(Mixture([model.train(ONE), *backing_off()], [0.5, 0.2, 0.3]))


def test_it_sums_to_one_with_other_paddings_closed_vocabularies_and_mixtures():
    inner = Mixture([MLE.train(ONE, 3), MLE.train(TWO, 2)], [0.5, 0.5])
    closed = Laplace.train(TWO, 2, unk_label=None)
    fits = [fitted(WittenBellInterpolated, 3, ONE), fitted(Laplace, 2, TWO)]
    for models in ([inner, closed], fits, [fits[0], closed], [closed, closed]):
        assert_sums_to_one(Mixture(models, [0.4, 0.6]))


def test_the_others_share_the_weight_of_an_mle_that_never_saw_the_context():
    models = [MLE.train([["a", "b"]], 2), MLE.train([["b", "c"]], 2), MLE.train([["a"]], 1)]
    mixture = Mixture(models, [0.5, 0.3, 0.2])
    assert mixture.score("b", ["a"]) == pytest.approx(0.5 / 0.7)
    assert [row[2] for row in mixture.explain("b", ["a"])] == pytest.approx([5 / 7, 0, 2 / 7, 1])
    assert Mixture(models[:2], [0.5, 0.5]).score("b", ["new"]) == 0


def test_a_model_without_weight_plays_no_part():
    models = backing_off()
    mixture = Mixture(models, [1, 0])
    assert mixture.logscore_sents(TEST) == pytest.approx(models[0].logscore_sents(TEST))


def test_em_finds_the_weights_that_the_distributions_em_does():
    models = [
        Laplace.train(text, 1, vocabulary=[*{w for s in TEST for w in s}]) for text in (ONE, TWO)
    ]
    dists = [DictionaryProbDist({w: lm.score(w) for w in lm.vocab}) for lm in models]
    words = [word for sent in TEST for word in [*sent, "</s>"]]
    expected = InterpolatedProbDist.train(dists, words).weights
    assert Mixture.train(iter(models), iter(TEST)).weights == pytest.approx(expected)


def test_no_other_weights_suit_the_held_out_text_better():
    models = [*backing_off(), MLE.train(ONE, 3)]
    best, rng = Mixture.train(models, TEST), random.Random(1)
    for _ in range(20):
        moved = [weight + 0.05 * rng.random() for weight in best.weights]
        other = Mixture(models, [weight / sum(moved) for weight in moved])
        assert best.perplexity_sents(TEST) <= other.perplexity_sents(TEST)


def test_explain_adds_up():
    mixture = Mixture(backing_off(), [0.3, 0.7])
    *parts, total = mixture.explain("x", ["w0", "w0"])
    assert [(row[1] is None, row[2]) for row in parts] == [(True, 0.3), (False, 0.7)]
    assert [row[2] * row[3] for row in parts] == [row[4] for row in parts]
    assert sum(row[4] for row in parts) == total[4] == mixture.score("x", ["w0", "w0"])


def test_it_generates_by_its_weights():
    mixture = Mixture([MLE.train([["a"]], 2), MLE.train([["b", "c"]], 2)], [0.8, 0.2])
    rng = random.Random(1)
    drawn = Counter(" ".join(mixture.generate_sentence(random_seed=rng)) for _ in range(400))
    assert drawn.keys() == {"a", "b c"}
    assert drawn["a"] == pytest.approx(320, abs=30)


def test_it_keeps_its_own_copies_and_saves_them(tmp_path):
    models = backing_off()
    models[1].save_arpa(tmp_path / "two.arpa")
    mixture = Mixture([models[0], tmp_path / "two.arpa"], [0.3, 0.7])
    expected = Mixture(models, [0.3, 0.7]).logscore_sents(TEST)
    models[0].update(TWO), mixture.models[0].update(TWO)
    mixture.save(tmp_path / "m")
    for lm in (mixture, nltk_ext.load(tmp_path / "m"), copy.copy(mixture)):
        assert lm.logscore_sents(TEST) == pytest.approx(expected)


def test_its_arpa_file_has_its_probability_for_each_listed_ngram(kenlm, tmp_path):
    models = backing_off()
    mixture = Mixture([models[0], Mixture(models, [0.1, 0.9])], [0.3, 0.7])
    mixture.save_arpa(tmp_path / "m")
    written = load_arpa(tmp_path / "m")
    assert_sums_to_one(written)
    for lm in models:
        for context, followers in lm.counts[lm.order].items():
            for word in followers:
                assert written.score(word, context) == pytest.approx(mixture.score(word, context))
    theirs = kenlm.Model(str(tmp_path / "m"))
    found = [theirs.score(" ".join(sentence)) * math.log2(10) for sentence in TEST]
    assert found == pytest.approx(written.logscore_sents(TEST), abs=1e-4)
    assert written.perplexity_sents(TEST) == pytest.approx(mixture.perplexity_sents(TEST), rel=0.05)


def test_the_texts_must_have_been_prepared_alike(tmp_path):
    (text := tmp_path / "text").write_text("The cat sat\nthe dog sat\n")
    lower, cased = (
        KatzBackoff.train(read_sents(text, split="spaces", lower=x)) for x in (True, False)
    )
    KatzBackoff.train([["the", "yak"]]).save_arpa(tmp_path / "plain")
    assert Mixture([tmp_path / "plain", lower], [0.5, 0.5]).preparation == lower.preparation
    cased.save_arpa(tmp_path / "cased")
    for attempt in (
        lambda: Mixture([lower, cased], [0.5, 0.5]),
        lambda: Mixture([tmp_path / "cased", lower], [0.5, 0.5]),
        lambda: Mixture.train([lower, lower], read_sents(text, split="spaces")),
    ):
        with pytest.raises(NltkExtError, match="prepared in two ways"):
            attempt()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lm: Mixture([], []), "nothing to mix"),
        (lambda lm: Mixture(lm, [1]), "must be a list of language models"),
        (lambda lm: Mixture([lm, lm], [1]), "2 models, but 1 weights"),
        (lambda lm: Mixture([lm, lm], [1, 1]), "must sum to 1"),
        (lambda lm: Mixture([lm, lm], [2, -1]), "must not be negative"),
        (lambda lm: Mixture([nltk.lm.MLE(2)], [1]), "models of nltk_ext.lm"),
        (lambda lm: Mixture([MLE(2)], [1]), "no words yet"),
        (lambda lm: Mixture([StupidBackoff.train(ONE)], [1]), "do not sum to 1"),
        (lambda lm: Mixture([lm, MLE.train([["<UNK>"]], unk_label="?")], [0.5, 0.5]), "ordinary"),
        (lambda lm: Mixture.train([lm], []), "held_out is empty"),
        (lambda lm: Mixture([lm], [1]).fit([[("a",)]]), "cannot be changed"),
        (lambda lm: Mixture([lm, Laplace.train(ONE)], [0.5, 0.5]).prune(99), "this Laplace"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(NltkExtError, match=message):
        call(KatzBackoff.train(ONE))
