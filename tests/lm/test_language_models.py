"""The models' numbers: against plain formulas, NLTK, and the toolkits' figures on Brown."""

import io
import math
from functools import partial

import nltk.lm
import numpy as np
import pytest
from matplotlib.figure import Figure
from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline

from nltk_ext.evaluate import splits
from nltk_ext.lm import (
    MLE,
    AbsoluteDiscountingInterpolated,
    JelinekMercer,
    KatzBackoff,
    KneserNeyInterpolated,
    Laplace,
    Lidstone,
    ModifiedKneserNey,
    StupidBackoff,
    WittenBellInterpolated,
    adjusted_counts,
)
from tests.helpers.language_models import (
    BACKING_OFF,
    PROPER,
    contexts_for,
    fitted,
    random_sents,
    untrained,
)
from tests.helpers.plain_models import Plain

CORPORA = [
    [["a"]],
    [["a"] * 9],
    [["a", "b", "c"]] * 7,
    [list("abcdefg")],
    [["a", "a"], ["a"], [], ["<UNK>", "a", "<UNK>"], ["<UNK>", "<UNK>"]],  # all can follow "a"
    *(random_sents(seed, count) for seed, count in enumerate((2, 9, 40))),
    random_sents(3, 300, words=60),
    random_sents(4, 12, words=30) * 2,
]


@pytest.mark.parametrize(
    ("model", "settings", "formula"),
    [
        (MLE, {}, partial(Plain.lidstone, gamma=0)),
        (Laplace, {}, partial(Plain.lidstone, gamma=1)),
        (Lidstone, {"gamma": 0.2}, partial(Plain.lidstone, gamma=0.2)),
        (StupidBackoff, {"alpha": 0.3}, partial(Plain.stupid, alpha=0.3)),
        (WittenBellInterpolated, {}, Plain.witten_bell),
        (AbsoluteDiscountingInterpolated, {}, Plain.absolute),
        (KneserNeyInterpolated, {}, Plain.absolute),
        (KneserNeyInterpolated, {"discount": 0.4}, partial(Plain.absolute, discount=0.4)),
        (ModifiedKneserNey, {}, Plain.modified),
    ],
)
@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("limits", [None, "vocabulary", "min_counts"])
def test_each_model_is_its_plain_formula(model, settings, formula, order, limits):
    options = {
        "vocabulary": ["a", "w0", "w1", "w3", "never", "seen"] if limits == "vocabulary" else None,
        "min_counts": [1, 2, 2, 3][:order] if limits == "min_counts" else None,
    }
    for sents in CORPORA:
        lm = model.train(iter(sents), order, **settings, **options)
        continuations = model in (KneserNeyInterpolated, ModifiedKneserNey)
        plain = Plain(sents, order, continuations=continuations, **options)
        assert sorted(lm.vocab) == sorted([*plain.words, "<s>"])
        for h in contexts_for(sents, order):
            expected = [formula(plain, w, lm.vocab.lookup(h)) for w in plain.words[:15]]
            assert [lm.score(w, h) for w in plain.words[:15]] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_katz_and_jelinek_mercer_are_their_plain_formulas(order):
    lambdas = [weight / sum(range(1, order + 1)) for weight in range(1, order + 1)]
    for sents in CORPORA:
        plain = Plain(sents, order)
        pairs = [(KatzBackoff.train(sents, order, k=k), plain.katz(k)) for k in (1, 2, 5)]
        mixed = JelinekMercer.train(sents, order, lambdas=lambdas)
        for lm, formula in [*pairs, (mixed, partial(plain.jelinek_mercer, lambdas=lambdas))]:
            for h in contexts_for(sents, order):
                expected = [formula(w, h) for w in plain.words]
                assert [lm.score(w, h) for w in plain.words] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("model", PROPER)
@pytest.mark.parametrize("way", ["train", "tuned", "cut off", "fit", "fit with the longest only"])
@pytest.mark.parametrize("order", [1, 3])
def test_every_context_sums_to_one_with_no_zero(model, way, order):
    for sents in CORPORA:
        if way == "fit":
            sents = [[word.lower() for word in sentence] for sentence in sents]
            lm = fitted(model, order, sents)
        elif way == "fit with the longest only":
            lm, padded = untrained(model, order), [[*pad_both_ends(s, 3)] for s in sents]
            lm.fit([nltk.ngrams(s, order) for s in padded], ["<s>", "</s>", "a", "w0", "w1"])
        else:
            held_out = [*sents[:2], ["new", "w1"]] if way != "train" else None
            cut = [1, 2, 2][:order] if way == "cut off" else None
            lm = model.train(sents, order, held_out, min_counts=cut)
        words = [w for w in lm.vocab if w != "<s>" or lm.padding.predicts_start]
        for h in contexts_for(sents, order):
            probs = [lm.score(w, h) for w in words]
            assert min(probs) > 0
            assert math.fsum(probs) == pytest.approx(1, abs=1e-12)
            assert dict(lm.next_words(h, 1000)) == pytest.approx(
                dict(zip(words, probs, strict=True))
            )


@pytest.mark.parametrize("model", [*BACKING_OFF, StupidBackoff])
def test_with_no_singleton_the_unknown_word_gets_about_one_count(model):
    lm = model.train(random_sents(1, 50, words=300) * 2, 1)
    assert 0.4 < lm.score("never seen") * (lm.counts.unigrams.N() - lm.counts["<s>"]) < 1.6


def test_the_lectures_laplace_example():
    sents = [["threw", "the", "ball"]] * 50 + [["threw", "the", "w0"]] * 50
    vocabulary = ["threw", "the", "ball", *(f"w{i}" for i in range(20_000 - 5))]  # and </s>, <UNK>
    assert MLE.train(sents).score("ball", ["threw", "the"]) == 0.5
    assert (
        Laplace.train(sents, vocabulary=vocabulary).score("ball", ["threw", "the"]) == 51 / 20_100
    )


@pytest.mark.parametrize("model", [MLE, Laplace, Lidstone])
@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("cutoff", [1, 2])
def test_fit_gives_nltks_numbers_exactly(model, order, cutoff):
    for sents in CORPORA[1:]:
        ours, theirs = (
            kind(
                *[0.3] * (model is Lidstone),
                order,
                vocabulary=nltk.lm.Vocabulary(unk_cutoff=cutoff),
            )
            for kind in (model, getattr(nltk.lm, model.__name__))
        )
        for lm in (ours, theirs):
            lm.fit(*padded_everygram_pipeline(order, sents))
            lm.fit([[("a", "w0", "a", "new")], [("w1", "a")]])
        assert ours.vocab == theirs.vocab
        words = ["<s>", "</s>", "a", "w0", "w1", "new"]
        for h in [
            *contexts_for(sents, order + 1),
            ("<s>", "<s>"),
            ("a", "w0", "a"),
            ("new",),
            None,
        ]:
            assert [ours.score(w, h) for w in words] == [theirs.score(w, h) for w in words]
            assert [ours.unmasked_score(w, h) for w in words] == [
                theirs.unmasked_score(w, h) for w in words
            ]
        ngrams = list(nltk.everygrams(list(pad_both_ends(sents[0], order)) or ["a"], max_len=order))
        assert ours.perplexity(iter(ngrams)) == pytest.approx(theirs.perplexity(ngrams), rel=1e-12)


@pytest.mark.parametrize(
    "model",
    [WittenBellInterpolated, AbsoluteDiscountingInterpolated, KneserNeyInterpolated, StupidBackoff],
)
def test_where_every_word_was_seen_the_others_give_nltks_numbers_too(model):
    sents = random_sents(4, 60, words=40)
    ours, theirs = (
        fitted(kind, 3, sents, vocabulary=nltk.lm.Vocabulary(unk_cutoff=2))
        for kind in (model, getattr(nltk.lm, model.__name__))
    )
    assert ours.counts["<UNK>"]
    for h in contexts_for(sents, 4):
        if model is KneserNeyInterpolated and h[-1:] == ("<s>",):
            continue  # there NLTK's probabilities sum to more than 1
        expected = [theirs.score(w, h) for w in theirs.vocab]
        assert [ours.score(w, h) for w in theirs.vocab] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("model", [*PROPER, StupidBackoff])
def test_perplexity_is_finite_on_new_words_and_on_everygrams(model):  # NLTK's issues 3211 and 3065
    sents = CORPORA[6]
    for lm in (model.train(sents), fitted(model, 3, sents)):
        text, _ = padded_everygram_pipeline(3, [*sents, ["brand", "new"]])
        assert math.isfinite(lm.perplexity(ngram for sentence in text for ngram in sentence))
        assert math.isfinite(lm.perplexity_sents([["brand", "new"], []]))


@pytest.mark.parametrize("bucketed", [False, True])
def test_em_finds_the_best_lambdas(bucketed):
    sents, held_out = (
        [
            [w for word in sentence for w in (word, word.upper())[: 1 + len(word) % 2]]
            for sentence in part
        ]
        for part in (random_sents(5, 200, words=30), random_sents(6, 200, words=30))
    )
    best = JelinekMercer.train(sents, 3, held_out, bucketed=bucketed).perplexity_sents(held_out)
    grid = [(a / 20, b / 20, 1 - (a + b) / 20) for a in range(6) for b in range(20 - a)]
    fixed = min(JelinekMercer.train(sents, lambdas=x).perplexity_sents(held_out) for x in grid)
    assert fixed * (0.9 if bucketed else 0.99) < best < fixed * 1.0001


def test_deleted_interpolation_is_best_for_each_word_left_out():
    sents = [list(word) for word in "banana bandana cabana nab ban can and band".split()]
    plain, words = Plain(sents, 2), Plain(sents, 1).followers[()]

    def likelihood(share):
        total = 0
        for (*h, w), c in plain.raw.items():
            if h:
                unigram = plain.unigram(w) * (words[w] - 1) / words[w]
                total += c * math.log(
                    share * (c - 1) / (plain.total(tuple(h)) - 1) + (1 - share) * unigram
                )
        return total

    ((_, share),) = JelinekMercer.train(sents, 2).parameters()
    assert share == pytest.approx(max(np.arange(1, 1000) / 1000, key=likelihood), abs=0.003)


@pytest.mark.parametrize("model", [Lidstone, *BACKING_OFF])
def test_tuning_helps_on_the_held_out_text_and_lasts(model):
    sents, held_out = random_sents(7, 150, words=50), random_sents(8, 100, words=50)
    lm = model.train(sents, held_out=iter(held_out))
    assert lm.perplexity_sents(held_out) < model.train(sents).perplexity_sents(held_out)
    assert lm.parameters() == model.train(sents).tune(held_out).parameters()
    assert lm.parameters() == lm.update(held_out).parameters()
    through_fit = fitted(model, 3, sents)
    assert through_fit.perplexity_sents(held_out) > through_fit.tune(held_out).perplexity_sents(
        held_out
    )


def test_lidstones_gamma_is_tuned_to_the_best():
    sents, held_out = random_sents(7, 150, words=50), random_sents(8, 100, words=50)
    lm = Lidstone.train(sents, 2, held_out)
    found = [
        Lidstone.train(sents, 2, gamma=lm.gamma * x).perplexity_sents(held_out)
        for x in (1, 0.9, 1.1)
    ]
    assert lm.perplexity_sents(held_out) == found[0] == min(found)


@pytest.fixture(scope="module")
def text(brown):
    return splits.for_language_models(brown)


@pytest.mark.parametrize(
    ("model", "order", "perplexity"),
    [
        (WittenBellInterpolated, 3, 271.739),  # OpenGrm's figures
        (AbsoluteDiscountingInterpolated, 3, 232.700),
        (KneserNeyInterpolated, 3, 213.762),
        (ModifiedKneserNey, 2, 236.399),  # KenLM's
        (ModifiedKneserNey, 3, 210.955),
        (ModifiedKneserNey, 5, 207.063),
    ],
)
def test_brown_gives_the_toolkits_perplexity(text, model, order, perplexity):
    result = model.train(text.train, order).evaluate(text.test)
    assert result == (pytest.approx(perplexity, abs=0.001), result.perplexity, 121_419, 0)


@pytest.mark.parametrize(
    ("order", "ours", "opengrm"),
    [(2, 246.953, 247.075), (3, 237.880, 237.875), (5, 256.068, 256.118)],
)
def test_katz_on_brown_is_opengrms_and_is_small(text, order, ours, opengrm):
    lm = KatzBackoff.train(text.train, order)
    assert lm.perplexity_sents(text.test) == pytest.approx(ours, abs=0.001)
    assert lm.perplexity_sents(text.test) == pytest.approx(opengrm, rel=0.001)
    scorer = lm._current()
    arrays = [*scorer.trie.index[:2], *scorer.trie.counts, *scorer.backoff[:2]]
    assert sum(array.nbytes for array in arrays) < 32 * len(scorer.trie.keys)


@pytest.mark.parametrize(
    ("model", "settings"),
    [(KatzBackoff, {}), (JelinekMercer, {}), (JelinekMercer, {"bucketed": True})],
)
def test_repeated_text_is_smoothed_about_as_well_as_one_copy(text, model, settings):
    once, dev = text.train[:1000], text.dev[:300]
    expected = model.train(once, **settings).evaluate(dev).perplexity_of_known
    for sents in (once * 2, once * 10, once + once[:500], once * 2 + text.train[1000:1003]):
        assert model.train(sents, **settings).evaluate(dev).perplexity_of_known < 1.15 * expected


def test_a_few_repeated_sentences_do_not_give_the_top_order_everything():
    lm = JelinekMercer.train([["a", "b", "c"]] * 2)  # each order has twice as many tokens as types
    assert max(share for _, share in lm.parameters()) == 2 / (2 + 1 / 2)


def test_tuning_on_brown(text):
    assert KatzBackoff.train(text.train, 3, text.dev).perplexity_sents(text.test) < 230
    assert ModifiedKneserNey.train(text.train, 3, text.dev).perplexity_sents(text.test) < 210.9


def test_adjusted_counts_show_what_add_one_gives_away(text):
    models = [model.train(text.train, 2) for model in (MLE, Laplace, KatzBackoff)]
    unseen, once, *_ = table = adjusted_counts(models, text.dev)
    assert table.columns == ("c", "N_c", "held-out", "MLE", "Laplace", "KatzBackoff")
    assert [row[3] for row in table] == pytest.approx(range(10), abs=1e-9)
    assert unseen[4] > 2 * unseen[2]
    assert unseen[5] == pytest.approx(unseen[2], rel=0.1)
    assert once[5] == pytest.approx(once[2], rel=0.15)
    assert once[4] < once[2] / 2


def test_adjusted_counts_on_worked_numbers():
    sents = [["a", "b"], ["a", "a"]]  # <s> a twice; a a, a b, a </s> and b </s> once
    table = adjusted_counts({"$x^$": Laplace.train(sents, 2)}, [["b"]])  # <s> b, b </s>
    assert table == [
        (0, 3 * 4 - 5, pytest.approx(3 / 7), pytest.approx((3 * 2 / 6 + 3 / 7 + 3 / 5) / 7)),
        (1, 4, pytest.approx(3 / 4), pytest.approx((3 * 3 * 2 / 7 + 2 / 5) / 4)),
        (2, 1, 0, pytest.approx(2 * 3 / 6)),
    ]

    ax = table.plot(Figure().subplots())
    ax.figure.savefig(io.BytesIO())  # the name is not read as mathematics
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["held-out", "$x^$"]
    assert ax.lines[2].get_ydata().tolist() == [row[3] for row in table]
