import math
import random
from collections import Counter

import numpy as np
import pytest

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.lm import KatzBackoff, Laplace, Mixture, StupidBackoff, load_arpa
from tests.helpers.language_models import BACKING_OFF, contexts_for, fitted, random_sents

SENTS, OTHERS = random_sents(1, 150, words=15), random_sents(2, 30, words=20)


def listed(lm):
    """The n-grams from order 2."""
    tables = (lm.counts[n].items() for n in range(2, lm.order + 1))
    return {(*h, w) for table in tables for h, followers in table for w in followers}


def assert_sums_to_one(lm, contexts):
    for context in contexts:
        assert math.fsum(lm.score(word, context) for word in lm.vocab) == pytest.approx(1), context


def history_probabilities(lm):
    """How often the model's own text ends in each context, by running it as a Markov chain."""
    words, states, moves = set(lm.vocab) - {"<s>"}, [("<s>",)], []
    numbers = {states[0]: 0}
    for state in states:
        for word in words:
            following = ("<s>",) if word == "</s>" else (*state, word)[1 - lm.order :]
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            moves.append((numbers[state], numbers[following], lm.score(word, state)))
    before, after, probs = map(np.array, zip(*moves, strict=True))
    mass, totals = np.full(len(states), 1 / len(states)), Counter()
    for _ in range(200):
        mass = np.bincount(after, mass[before] * probs)
    for state, own in zip(states, mass, strict=True):
        totals.update({state[i:]: own for i in range(len(state))})
    return totals


def loss(lm, ngram, ngrams, p_history):
    """The relative entropy between the model and the one without `ngram`, by its definition."""
    h, words = ngram[:-1], [word for word in lm.vocab if word != "<s>"]
    backed_off = [v for v in words if (*h, v) == ngram or (*h, v) not in ngrams]
    alpha = sum(lm.score(v, h) for v in backed_off) / sum(lm.score(v, h[1:]) for v in backed_off)
    return p_history[h] * sum(
        lm.score(v, h) * math.log(lm.score(v, h) / (alpha * lm.score(v, h[1:]))) for v in backed_off
    )


@pytest.mark.parametrize("model", BACKING_OFF)
def test_a_threshold_keeps_the_ngrams_whose_loss_reaches_it_and_their_parts(model, monkeypatch):
    monkeypatch.setattr("nltk_ext.lm.pruning._STEPS", 200)
    lm = model.train(random_sents(1, 150, words=8), 4)
    ngrams, p_history = listed(lm), history_probabilities(lm)
    losses = {ngram: loss(lm, ngram, ngrams, p_history) for ngram in ngrams}
    for share in (0.5, 0.95):
        threshold = 1.001 * sorted(losses.values())[int(share * len(losses))]
        wanted = [ngram for ngram in ngrams if math.expm1(losses[ngram]) >= threshold]
        parts = {g[i:j] for g in wanted for i in range(len(g)) for j in range(i + 2, len(g) + 1)}
        assert set() < listed(lm.prune(threshold=threshold)) == parts < ngrams


@pytest.mark.parametrize("model", BACKING_OFF)
def test_a_size_is_met_exactly_and_every_context_sums_to_one(model):
    lm = model.train(SENTS, 4)
    before, larger = lm.logscore_sents(OTHERS), listed(lm)
    for size in (400, 100, len(lm.vocab) + 1, len(lm.vocab)):
        small = lm.prune(size=size)
        assert small.counts.N() == len(small.vocab) + len(listed(small)) == size
        assert listed(small) < larger
        larger = listed(small)
        assert_sums_to_one(small, [*contexts_for(SENTS, 4), *(g[:-1] for g in larger)])
        for *h, w in larger:
            assert small.score(w, h) == pytest.approx(lm.score(w, h))
    assert lm.logscore_sents(OTHERS) == before


def test_pruning_nothing_changes_nothing():
    lm = KatzBackoff.train(SENTS, 4)
    lm.order = 3
    for same in (lm.prune(10**9), lm.prune(threshold=0)):
        assert same.order == 3
        assert same.logscore_sents(OTHERS) == pytest.approx(lm.logscore_sents(OTHERS))


def test_every_kind_of_backoff_model_is_pruned_and_saved(tmp_path):
    KatzBackoff.train(SENTS).save_arpa(tmp_path / "m.arpa")
    for lm in (
        load_arpa(tmp_path / "m.arpa"),
        fitted(KatzBackoff, 3, SENTS),
        KatzBackoff.train(SENTS, unk_label=None),
        KatzBackoff.train(SENTS, min_counts=[1, 2, 2]),
        KatzBackoff.train(SENTS).prune(200),
        Mixture([KatzBackoff.train(SENTS), KatzBackoff.train(OTHERS, 2)], [0.5, 0.5]),
    ):
        (small := lm.prune(60)).save(tmp_path / "m")
        again = nltk_ext.load(tmp_path / "m")
        assert (again.padding, set(again.vocab), again.counts.N()) == (
            lm.padding,
            set(lm.vocab),
            60,
        )
        assert again.logscore_sents(OTHERS) == small.logscore_sents(OTHERS)
        assert_sums_to_one(again, contexts_for(SENTS, 3))


def test_the_toolkits_files_are_pruned(shared):
    for path in (shared / "arpa").glob("*.arpa"):
        lm, rng = load_arpa(path), random.Random(1)
        small = lm.prune(len(lm.vocab) + 10)
        contexts = [rng.choices(sorted(lm.vocab), k=2) for _ in range(10)]
        assert_sums_to_one(small, contexts + [ngram[:-1] for ngram in listed(small)])


def test_kenlm_reads_a_pruned_model(kenlm, tmp_path):
    for size in (20, 300):
        (small := KatzBackoff.train(SENTS, 4).prune(size)).save_arpa(tmp_path / "m")
        theirs = kenlm.Model(str(tmp_path / "m"))
        found = [theirs.score(" ".join(sentence)) * math.log2(10) for sentence in OTHERS]
        assert found == pytest.approx(small.logscore_sents(OTHERS), abs=1e-4)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (KatzBackoff, {}, "either a size or a threshold"),
        (KatzBackoff, {"size": 50, "threshold": 0.1}, "either a size or a threshold"),
        (KatzBackoff, {"size": 5}, "at least 18, since the model keeps all its words"),
        (KatzBackoff, {"size": 0.1}, "size must be a whole number"),
        (KatzBackoff, {"threshold": -1}, "must not be negative"),
        (Laplace, {"size": 50}, "cannot be pruned: it never backs off"),
        (StupidBackoff, {"size": 50}, "cannot be pruned"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, options, message):
    with pytest.raises(NltkExtError, match=message):
        model.train(SENTS).prune(**options)
