"""What the language models do besides giving the right numbers."""

import copy
import inspect
import math
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import nltk.lm
import numpy as np
import pytest
from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.lm import (
    MLE,
    JelinekMercer,
    KatzBackoff,
    KneserNeyInterpolated,
    Laplace,
    Lidstone,
    ModifiedKneserNey,
    WittenBellInterpolated,
    adjusted_counts,
)
from nltk_ext.lm.scoring.lookup import NgramIndex
from tests.helpers.language_models import contexts_for, each_model, fitted, random_sents, untrained

SENTS, OTHERS = random_sents(1, 60), random_sents(2, 40, words=20)
TEXT = [list("abc"), list("acdcef")]


def scores(lm):
    return [lm.score(w, h) for h in contexts_for(OTHERS, lm.order) for w in ("w0", "w15", "</s>")]


def test_the_examples_of_nltks_manual():
    lm = MLE(2)
    assert isinstance(lm, nltk.lm.api.LanguageModel)
    assert len(lm.vocab) == 0
    lm.fit(*padded_everygram_pipeline(2, TEXT))
    assert str(lm.vocab) == "<Vocabulary with cutoff=1 unk_label='<UNK>' and 9 items>"
    assert str(lm.counts) == "<NgramCounter with 2 ngram orders and 24 ngrams>"
    assert (lm.counts["a"], lm.counts[["a"]]["b"]) == (2, 1)
    assert (lm.score("a"), lm.score("b", ["a"])) == (0.15384615384615385, 0.5)
    assert lm.logscore("a") == -2.700439718141092
    assert lm.entropy([("a", "b"), ("c", "d")]) == pytest.approx(1.292481250360578)
    assert lm.generate(1, random_seed=3) == "<s>"
    assert lm.generate(5, random_seed=3) == ["<s>", "a", "b", "c", "d"]
    assert lm.generate(5, text_seed=["c"], random_seed=3) == ["</s>", "c", "d", "c", "d"]


def test_counts_read_as_nltks():
    ours, theirs = (fitted(model, 3, SENTS).counts for model in (MLE, nltk.lm.MLE))
    assert isinstance(ours, nltk.lm.NgramCounter)
    assert (ours.N(), len(ours), 3 in ours, 4 in ours) == (theirs.N(), 3, True, False)
    for key in (1, 2, 3, 4, "w0", "new", ["w0"], ("<s>", "w0"), ["new"], ["w0"] * 5, []):
        assert ours[key] == (theirs.unigrams if key == [] else theirs[key])
    assert ours.unigrams is ours[1]


def test_a_given_counter_and_later_changes_act_as_in_nltk():
    results = []
    for model in (Lidstone, nltk.lm.Lidstone):
        counter = nltk.lm.NgramCounter([nltk.everygrams(s, max_len=2) for s in SENTS if s])
        vocab = nltk.lm.Vocabulary(word for sentence in SENTS for word in sentence)
        lm = model(0.5, 2, vocab, counter)
        found = [scores(lm), scores(model(2, 2, lm.vocab, lm.counts))]
        lm.gamma = 0.1
        found.append(scores(lm))
        lm.fit([[("w15",)]])  # as <UNK>
        vocab.update(["w15"])
        found.append(scores(lm))
        lm.counts.update([[("w0", "w15"), ("w15",)]])
        results.append([*found, scores(lm), lm.vocab is vocab])
    assert results[0] == results[1]


def test_a_subclass_changes_every_score():
    class Halved(MLE):
        def unmasked_score(self, word, context=None):
            return self.context_counts(context).freq(word) / 2

    lm, plain = Halved.train(SENTS), MLE.train(SENTS)
    assert lm.perplexity_sents(SENTS) == pytest.approx(2 * plain.perplexity_sents(SENTS))
    assert lm.entropy([("w0", "w0")]) == pytest.approx(plain.entropy([("w0", "w0")]) + 1)


def test_an_override_reaches_the_other_methods_through_super():
    class OnlyW1(MLE):
        def unmasked_score(self, word, context=None):
            return float(word == "w1")

        def score(self, word, context=None):
            return super().score(word, context) / 2

    lm = OnlyW1.train(SENTS, 1)
    assert (lm.score("w1"), lm.entropy([("w1",)])) == (0.5, 1)
    assert lm.generate(9, random_seed=1) == ["w1"] * 9


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (Laplace, {}),
        (Lidstone, {"gamma": 0.01}),
        (KatzBackoff, {"k": 5}),
        (KneserNeyInterpolated, {"discount": None}),
        (JelinekMercer, {"lambdas": None, "bucketed": False}),
    ],
)
def test_the_signature_of_train_has_the_settings_that_it_uses(model, settings):
    parameters = [*inspect.signature(model.train).parameters.values()]
    assert parameters[6].name == "min_counts"
    assert {p.name: p.default for p in parameters[7:]} == settings
    assert {name: getattr(model.train(TEXT), name) for name in settings} == settings


@each_model
@pytest.mark.parametrize("order", [1, 2, 3])
def test_sentences_are_padded_as_in_training(model, order):
    trained, through_fit = model.train(SENTS, order), fitted(model, order, SENTS)
    assert trained.padding == (1, 1, False)
    assert through_fit.padding == (order - 1, order - 1, True)
    test = SENTS[:9] + OTHERS[:9]
    ngrams = {
        trained: [[("<s>", *s, "</s>")[: i + 2][-order:] for i in range(len(s) + 1)] for s in test],
        through_fit: [list(nltk.ngrams(pad_both_ends(s, order), order)) for s in test],
    }
    for lm, own in ngrams.items():
        expected = [sum(lm.logscore(g[-1], g[:-1]) for g in sentence) for sentence in own]
        assert lm.logscore_sents(map(iter, test)) == pytest.approx(expected)
        assert [lm.logscore_sents([sentence])[0] for sentence in test] == pytest.approx(expected)
        assert lm.perplexity_sents(test) == pytest.approx(lm.perplexity(g for s in own for g in s))
    assert trained.score("<s>") == trained.score("<s>", ["w0"]) == 0
    assert trained.score("w0", ["w1", "<s>", "<s>"]) == trained.score("w0", ["<s>"])
    assert trained.entropy([("<s>", "<s>", "w0"), ("<s>",)]) == trained.entropy([("<s>", "w0")])


def test_perplexity_with_and_without_unknown_words():
    lm = KatzBackoff.train(TEXT, 2)
    known = lm.logscore("a", ["<s>"]) + lm.logscore("</s>", ["z"])
    unknown = lm.logscore("z", ["a"])
    expected = 2 ** -((known + unknown) / 3), 2 ** -(known / 2), 3, 1
    assert lm.evaluate([["a", "z"]]) == pytest.approx(expected)


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("odd_word", ["plain", "nul\0inside"])
def test_many_sentences_score_as_each_does_alone(threads, odd_word, monkeypatch):
    monkeypatch.setenv("NLTK_EXT_THREADS", threads)
    rng = random.Random(3)
    words = [
        "",
        " ",
        "\ud800",
        "東京",
        odd_word,
        *("é" * n + end for n in range(20) for end in "ab"),
    ]
    words += ["x" * 16 + tail for tail in ("", "a", "b", "a" * 9, "a" * 8 + "b")]
    lm = ModifiedKneserNey.train([rng.choices(words[::2] + words[:9], k=9) for _ in range(300)])
    test = [rng.choices(words, k=rng.randrange(12)) for _ in range(200)]
    expected = [lm.logscore_sents([sentence])[0] for sentence in test]
    assert lm.logscore_sents(test * 40) == lm.logscore_sents(iter(test * 40))
    assert lm.logscore_sents(test * 40) == pytest.approx(expected * 40, rel=1e-12)


def test_a_generator_may_refill_one_list():
    def refilled(kept=[]):  # noqa: B006
        for kept[:] in SENTS:
            yield kept

    assert MLE.train(refilled()).logscore_sents(refilled()) == MLE.train(SENTS).logscore_sents(
        SENTS
    )


@each_model
def test_literal_pads_corrupt_nothing(model):
    odd = [["<s>", "<s>", "a", "b", "</s>"], ["a", "<s>", "b", "</s>", "a"], ["<s>"], ["</s>"]]
    plain = [["a", "b"], ["a", "<UNK>", "b", "<UNK>", "a"], [], []]
    lm = model.train(odd)
    assert lm.counts["<s>"] == lm.counts["</s>"] == 4
    assert lm.logscore_sents(odd) == model.train(plain).logscore_sents(plain)
    assert lm.logscore_sents(odd[:1]) == pytest.approx(lm.logscore_sents(plain[:1]))


def test_the_vocabulary_can_be_cut_off_or_fixed():
    cut = MLE.train(TEXT, 1, unk_cutoff=3, unk_label="?")
    assert sorted(cut.vocab) == ["</s>", "<s>", "?", "c"]
    assert (cut.score("a"), cut.vocab["a"]) == (6 / 11, 2)
    given = nltk.lm.Vocabulary("aabzz", unk_cutoff=2)
    fixed = Laplace.train(TEXT, 1, vocabulary=given).update([["q"]])
    assert sorted(fixed.vocab) == ["</s>", "<UNK>", "<s>", "a", "z"]
    assert fixed.score("z") == 1 / (13 + 4)
    assert len(given) == 3


def test_cut_offs_make_a_smaller_model_that_still_explains(tmp_path):
    whole, cut = KatzBackoff.train(SENTS), KatzBackoff.train(SENTS, min_counts=[1, 1, 3])
    assert cut.counts[2] == whole.counts[2]
    kept = {(h, w): c for h, own in whole.counts[3].items() for w, c in own.items() if c >= 3}
    assert {(h, w): c for h, own in cut.counts[3].items() for w, c in own.items()} == kept
    cut.save(tmp_path / "m")
    h, w = next(iter(kept))
    assert nltk_ext.load(tmp_path / "m").explain(w, h) == cut.explain(w, h) == whole.explain(w, h)
    assert scores(nltk_ext.load(tmp_path / "m")) == scores(cut) != scores(whole)


@each_model
def test_update_merge_and_repeated_fit_equal_training_on_everything(model):
    whole, other = model.train(SENTS + OTHERS), model.train(OTHERS)
    before = scores(other)
    for lm in (model.train(SENTS).update(iter(OTHERS)).update([]), model.train(SENTS).merge(other)):
        assert scores(lm) == scores(whole)
        assert lm.vocab == whole.vocab
    assert scores(other) == before

    whole = fitted(model, 3, OTHERS + SENTS)
    merged, repeated = fitted(model, 3, OTHERS).merge(fitted(model, 3, SENTS)), untrained(model, 3)
    for sentence in OTHERS + SENTS:
        repeated.fit(padded_everygram_pipeline(3, [sentence])[0], whole.vocab.counts)
    assert scores(merged) == scores(repeated) == scores(whole)


def test_the_index_tells_apart_keys_with_the_same_fingerprint():
    lm = MLE.train(random_sents(5, 500, words=200))
    own = lm._current().trie
    parents, words = np.random.default_rng(2).integers(0, 150, (2, 20_000))
    expected = own.children(parents, words)
    own.index = NgramIndex(own.keys, np.zeros_like(own.index.slots), 2**31 - 1)  # no fingerprint
    assert nltk_ext.lm.scoring.lookup._fill(own.index, own.starts[1])
    assert (own.children(parents, words) == expected).all()
    found = np.searchsorted(own.keys, (parents + 1) << 32 | words)
    assert (expected == np.where(own.keys[found] == (parents + 1) << 32 | words, found, -1)).all()


@each_model
def test_using_a_model_does_not_change_it(model, tmp_path):
    lm = fitted(model, 3, SENTS)
    with ThreadPoolExecutor(4) as pool:  # the first use too
        found = list(pool.map(scores, [lm] * 4))
    lm.save(tmp_path / "before")
    lm.counts[["never", "seen"]]["w0"] += 1
    lm.perplexity_sents(OTHERS), lm.generate(9, ["new"]), lm.explain("new", ["new", "too"])
    lm.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    assert found == [scores(copy.deepcopy(lm))] * 4 == [scores(pickle.loads(pickle.dumps(lm)))] * 4


def test_mle_generates_nltks_words_for_a_seed():
    ours, theirs = (fitted(model, 3, SENTS) for model in (MLE, nltk.lm.MLE))
    for seed, start in enumerate([None, ["<s>"], ["w0", "w1", "w0"], ["new", "w1"]]):
        assert ours.generate(30, start, seed) == theirs.generate(30, start, seed)


@pytest.mark.parametrize("model", [KatzBackoff, Laplace, KneserNeyInterpolated])
def test_generate_draws_from_the_smoothed_distribution(model):
    lm, rng = model.train(TEXT), random.Random(1)
    drawn = Counter(lm.generate(1, ["a", "c"], rng) for _ in range(3000))
    for word in lm.vocab:
        p = lm.score(word, ["a", "c"])
        assert abs(drawn[word] - 3000 * p) <= 4 * math.sqrt(3000 * p)


@each_model
def test_whole_sentences(model):
    for lm in (model.train(TEXT), fitted(model, 3, TEXT)):
        sentences = [lm.generate_sentence(random_seed=seed) for seed in range(30)]
        assert {word for sentence in sentences for word in sentence} == set("abcdef")
        assert sentences[7] == lm.generate_sentence(random_seed=7)
        assert lm.generate_sentence(["new"], 1, max_words=1)[:-1] in ([], ["new"])
    assert MLE.train(TEXT).generate_sentence(["a", "c"]) == TEXT[1]
    assert MLE.train(TEXT[:1]).generate(6, ["<s>"]) == ["a", "b", "c", "</s>", "a", "b"]


def test_next_words_are_ranked_and_then_sorted():
    lm = MLE.train([list("ab"), list("ad"), list("ad"), list("ac")], 2)
    assert lm.next_words(["a"], 2) == [("d", 0.5), ("b", 0.25)]
    assert lm.next_words(["a"], 0) == lm.next_words(["new"]) == []


def test_explain_katz():
    lm = KatzBackoff.train(random_sents(3, 300, words=60), 3)
    w, h = next(
        (w, h)
        for h in lm.counts[3]
        for w, c in lm.counts[h[1:]].items()
        if c == 1 and not lm.counts[h][w]
    )
    table = lm.explain(w, ["ignored", *h])
    top, middle, _ = (dict(zip(table.columns, row, strict=True)) for row in table)
    assert table[0][:4] == (3, " ".join([*h, w]), 0, lm.counts[h].N())
    assert (middle["count"], middle["of"]) == (1, lm.counts[h[1:]].N())
    assert top["c†"] is middle["α"] is None
    assert top["P"] == lm.score(w, h) == top["α"] * middle["P"]
    assert table.title.endswith("seen at order 2")


@pytest.mark.parametrize("model", [JelinekMercer, WittenBellInterpolated, ModifiedKneserNey])
def test_explain_an_interpolated_model(model):
    settings = {"lambdas": [0.5, 0.3, 0.2]} if model is JelinekMercer else {}
    lm = model.train(TEXT * 2, **settings)
    rows = lm.explain("d", ["a", "c"])
    assert [row[2:4] for row in rows][1] == ((1, 3) if model is ModifiedKneserNey else (2, 6))
    assert sum(row[-2] for row in rows) == pytest.approx(1)
    if settings:
        assert [row[-2] for row in rows] == pytest.approx(settings["lambdas"])


def test_explain_laplace():
    assert Laplace.train(TEXT, 2).explain("b", ["a"]) == [(2, "a b", 1, 2, 1, 8, 0.4, 0.2)]


def used_up():
    text, words = padded_everygram_pipeline(2, TEXT)
    list(text)
    return text, words


@each_model
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, lm: m.train([]), "no training data"),
        (lambda m, lm: m.train([[], []]), "no training data"),
        (lambda m, lm: m.train("a text"), "expected sentences"),
        (lambda m, lm: m.train(["a", "flat", "list"]), "a sentence is a list of words"),
        (lambda m, lm: m.train([[("a", "DT")]]), "a word must be a str"),
        (lambda m, lm: m.train([[["a"]]]), "flat sequence of words"),
        (lambda m, lm: m.train(TEXT, 0), "order must be"),
        (lambda m, lm: m.train(TEXT, 10**9), "at most 100"),
        (lambda m, lm: m.train(TEXT, held_out=iter([])), "held_out is empty"),
        (lambda m, lm: m.train(TEXT, min_counts=[2, 2, 2]), "unk_cutoff"),
        (lambda m, lm: m.train(TEXT, vocabulary="abc"), "list of words"),
        (lambda m, lm: m.train(TEXT, vocabulary=[]), "vocabulary is empty"),
        (lambda m, lm: m.train(TEXT, vocabulary=["a"], unk_cutoff=2), "not both"),
        (lambda m, lm: m.train(TEXT, cutoff=2), "no option 'cutoff'"),
        (lambda m, lm: m.train(TEXT, min_counts=[1, 2, 2]).update(TEXT), "cannot be changed"),
        (lambda m, lm: untrained(m, 2).score("a"), "no words yet"),
        (lambda m, lm: untrained(m, 2).fit([[("a",)]]), "without a vocabulary"),
        (lambda m, lm: untrained(m, 2).fit(TEXT, "abc"), "call train"),
        (lambda m, lm: untrained(m, 2).fit(*used_up()), "only once"),
        (lambda m, lm: fitted(m, 2, iter(TEXT)), "not a generator"),
        (lambda m, lm: fitted(m, 2, TEXT).update(TEXT), "call fit again"),
        (lambda m, lm: fitted(m, 3, TEXT).merge(lm), "differ in padding"),
        (lambda m, lm: lm.merge(m.train(TEXT, 2)), "differ in order"),
        (lambda m, lm: lm.merge(m.train(TEXT, unk_cutoff=2)), "same vocabulary"),
        (lambda m, lm: lm.fit([[("a",)]]), "made by train"),
        (lambda m, lm: lm.score("b", "a"), "a context is a sequence of words"),
        (lambda m, lm: lm.score(("a", "b")), "a word must be a str"),
        (lambda m, lm: lm.score(["a"]), "flat sequence"),
        (lambda m, lm: lm.generate(3, "the"), "text_seed is a sequence of words"),
        (lambda m, lm: lm.entropy(["a", "b"]), "expected n-grams"),  # NLTK's issue 2727
        (lambda m, lm: lm.perplexity("a b"), "expected n-grams"),
        (lambda m, lm: lm.perplexity([list("abcdef")]), "perplexity_sents"),
        (lambda m, lm: lm.perplexity(padded_everygram_pipeline(2, TEXT)[0]), "expected n-grams"),
        (lambda m, lm: lm.perplexity([()]), "n-gram is empty"),
        (lambda m, lm: lm.perplexity(iter([])), "nothing to score"),
        (lambda m, lm: lm.perplexity_sents([]), "nothing to score"),
        (lambda m, lm: lm.logscore_sents(["a b"]), "a sentence is a list of words"),
        (lambda m, lm: lm.logscore_sents([["a"] * 50_000, [3]] * 2), "a word must be a str"),
        (lambda m, lm: adjusted_counts([lm, m.train(SENTS)], TEXT), "same order, vocabulary"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(NltkExtError, match=message):
        call(model, model.train(TEXT))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: KatzBackoff(2, k=0), "k must be"),
        (lambda: Lidstone(-1, 2), "gamma must not be negative"),
        (lambda: KneserNeyInterpolated(2, discount=1.5), "between 0 and 1"),
        (lambda: JelinekMercer(2, [0.5, 0.6]), "must sum to 1"),
        (lambda: JelinekMercer(2, [1, 0]), "end with one above 0"),
        (lambda: JelinekMercer(3, [0.5, 0.5]), "order 3 needs as many"),
    ],
)
def test_a_bad_setting_is_named(make, message):
    with pytest.raises(NltkExtError, match=message):
        make()


def test_a_failed_fit_leaves_the_model_as_it_was():
    lm = Laplace(2)
    with pytest.raises(NltkExtError):
        lm.fit(*padded_everygram_pipeline(2, iter(SENTS)))
    lm.fit(*padded_everygram_pipeline(2, TEXT))
    with pytest.raises(NltkExtError):
        lm.fit([[("a",)] * 9000, ["not an n-gram"]])
    assert lm.vocab == fitted(Laplace, 2, TEXT).vocab
    assert lm.counts.N() == 24
