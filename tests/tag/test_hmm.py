import math
import pickle
import random
from collections import Counter
from functools import partial
from itertools import product

import nltk
import pytest

from nltk_ext import NltkExtError, UnsavableError, lm
from nltk_ext.lexicon import Lexicon
from nltk_ext.probability import GoodTuringProbDist, KatzProbDist, SimpleGoodTuringProbDist
from nltk_ext.tag import EstimatedModel, HMMTagger
from tests.helpers.language_models import ALL
from tests.helpers.tagged_text import FISH, tagged, tags


def random_corpus(seed, size=40):
    rng, corpus = random.Random(seed), []
    for _ in range(size):
        states = [rng.randrange(4)]
        while len(states) < 7 and rng.random() < 0.8:
            states.append((states[-1] + rng.choice([1, 1, 1, 2, 0])) % 4)
        corpus.append([("abcdef"[s + rng.randrange(3)], "WXYZ"[s]) for s in states])
    return corpus


def joint_probabilities(corpus, model, words):
    """P(tags, words) for every sequence of tags, from the textbook's product."""
    pairs = Counter(pair for sentence in corpus for pair in sentence)
    totals = Counter(tag for sentence in corpus for _, tag in sentence)
    found = {}
    for path in product(*([t for t in totals if pairs[word, t]] for word in words)):
        padded = ["<s>", *path, "</s>"]
        steps = [
            model.score(padded[i], padded[max(i - model.order + 1, 0) : i])
            for i in range(1, len(padded))
        ]
        emissions = [pairs[w, t] / totals[t] for w, t in zip(words, path, strict=True)]
        found[path] = math.prod(steps + emissions)
    return found


def add_a_tenth(counts, bins):
    return nltk.LidstoneProbDist(counts, 0.1, bins)


SMOOTHERS = {
    "deleted interpolation": {},
    **{model.__name__: {"smoothing": model} for model in ALL},
    **{e.__name__: {"estimator": e} for e in (KatzProbDist, nltk.WittenBellProbDist)},
}


def test_a_bigram_trellis_by_hand():
    tagger = HMMTagger.train(FISH, 2, smoothing=lm.MLE, smooth_rare=False)
    noun, verb = 3 / 4 * 3 / 4, 1 / 4 * 2 / 4  # P(tag | <s>) P(fish | tag)
    expected = [
        (0, "fish", "N", "<s>", 3 / 4, 3 / 4, noun, "*"),
        (0, "fish", "V", "<s>", 1 / 4, 2 / 4, verb, ""),
        (1, "sleep", "V", "N", 3 / 4, 2 / 4, noun * 3 / 4 * 2 / 4, "*"),
        (1, "sleep", "N", "V", 1 / 4, 1 / 4, verb * 1 / 4 * 1 / 4, ""),
        (2, "</s>", "</s>", "V", 3 / 4, 1, noun * 3 / 4 * 2 / 4 * 3 / 4, "*"),
    ]
    trellis = tagger.trellis(["fish", "sleep"])
    for row, wanted in zip(trellis, expected, strict=True):
        assert (*row[:7], row.on_best_path) == pytest.approx(wanted)
    assert "P(word | tag)" in str(trellis)
    assert tagger.trellis([]) == []


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("smoother", SMOOTHERS)
def test_every_answer_agrees_with_trying_all_paths(smoother, order):
    corpus = random_corpus(order)
    tagger = HMMTagger.train(corpus, order, smooth_rare=False, **SMOOTHERS[smoother])
    for words in [nltk.untag(sentence)[:5] for sentence in corpus[:6] + random_corpus(9, 6)]:
        joint = joint_probabilities(corpus, tagger.transitions, words)
        path, total = tuple(tag for _, tag in tagger.tag(words)), sum(joint.values())
        assert joint[path] == pytest.approx(max(joint.values()))
        if not total:
            continue
        for i, posterior in enumerate(tagger.posteriors(words)):
            sums = {t: sum(p for own, p in joint.items() if own[i] == t) / total for t in posterior}
            assert posterior == pytest.approx(sums)
        ranked = tagger.best_sequences(words, 1000)
        assert {tuple(own): p * total for own, p in ranked} == pytest.approx(joint, abs=total / 1e9)
        assert [p for _, p in ranked] == sorted((p for _, p in ranked), reverse=True)
        (*_, last) = best = [row for row in tagger.trellis(words) if row.on_best_path]
        assert last.delta == pytest.approx(joint[path])
        assert [row.state.split()[-1] for row in best] == [*path, "</s>"]


@pytest.mark.parametrize("model", ALL)
def test_the_transitions_are_those_of_the_language_model(model):
    corpus = random_corpus(1)
    expected = model.train([[tag for _, tag in sentence] for sentence in corpus])
    found = HMMTagger.train(corpus, smoothing=model).transitions
    for *context, tag in product(["<s>", *"WXYZ"], "WXYZ", [*"WXYZ", "</s>"]):
        assert found.score(tag, context) == pytest.approx(expected.score(tag, context))


def test_the_default_lambdas_are_those_of_deleted_interpolation(brown):
    corpus = brown.train[:3000]
    expected = lm.JelinekMercer.train([[tag for _, tag in sentence] for sentence in corpus])
    found = HMMTagger.train(corpus).transitions
    for trigram in product(["DET", "NOUN", "VERB"], repeat=3):
        wanted = expected.score(trigram[2], trigram[:2])
        assert found.score(trigram[2], trigram[:2]) == pytest.approx(wanted, abs=0.02)


def test_an_estimator_gives_the_seen_their_probability_and_the_rest_sums_to_one():
    model = HMMTagger.train(FISH, 2, estimator=nltk.LaplaceProbDist).transitions
    assert model.score("V", ["N"]) == pytest.approx((3 + 1) / (4 + 4))  # N, V, </s> and <UNK>
    assert sum(model.score(tag, ["N"]) for tag in model.vocab) == pytest.approx(1)


def test_a_tagger_with_a_users_estimator_pickles_but_does_not_save(tmp_path):
    tagger = HMMTagger.train(FISH, estimator=add_a_tenth)
    again = pickle.loads(pickle.dumps(tagger))
    assert isinstance(again.transitions, EstimatedModel)
    assert again.trellis(["fish", "sleep"]) == tagger.trellis(["fish", "sleep"])
    with pytest.raises(UnsavableError, match="pickle"):
        tagger.save(tmp_path / "m")


def test_a_lexicon_and_a_model_can_be_given():
    model = lm.Lidstone.train([["D", "N"], ["P", "V"]], 2, gamma=0.1)
    tagger = HMMTagger(Lexicon({"a": "D", "we": "P", "can": ["V", "N"]}, unknown=["N", "X"]), model)
    model.update([["D", "V"]] * 9)
    tagger.transitions.update([["D", "V"]] * 9)
    assert (tags(tagger, "a can"), tags(tagger, "we can")) == (["D", "N"], ["P", "V"])
    assert [list(own) for own in tagger.posteriors(["a", "blick"])] == [["D"], ["N", "X"]]
    assert tagger.transitions.counts[["D"]]["V"] == 0


def test_tags_that_look_like_pads_are_ordinary():
    corpus = [[("a", "<s>"), ("b", "</s>"), ("a", "<UNK>"), ("b", "\\<s>")]] * 3
    assert HMMTagger.train(corpus).tag(list("abab")) == corpus[0]


def test_a_rare_word_may_have_a_tag_that_it_was_not_seen_with():
    corpus = tagged(*[f"we/P {c}ish/V" for c in "dfwp"] * 9, *[f"a/D {c}ot/N" for c in "dfwpc"])
    corpus += tagged("a/D swish/N")
    assert tags(HMMTagger.train(corpus), "we swish") == ["P", "V"]
    assert tags(HMMTagger.train(corpus, smooth_rare=False), "we swish") == ["P", "N"]


@pytest.mark.parametrize("estimator", [GoodTuringProbDist, SimpleGoodTuringProbDist, KatzProbDist])
def test_good_turing_on_a_tiny_corpus_gives_the_evident_tags(estimator):
    corpus = tagged("the/D dog/N barks/V", "a/D cat/N sleeps/V", "the/D cat/N eats/V fish/N")
    theirs = nltk.HiddenMarkovModelTrainer().train_supervised(corpus, estimator)
    for tagger in (HMMTagger.train(corpus, estimator=estimator), theirs):
        assert tags(tagger, "a dog sleeps") == ["D", "N", "V"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(HMMTagger.train, FISH, 4), "2 or 3"),
        (partial(HMMTagger.train, FISH, "3"), "order must be a number"),
        (partial(HMMTagger.train, FISH, smoothing=KatzProbDist), "given as estimator"),
        (partial(HMMTagger.train, FISH, estimator=lm.Laplace), "given as smoothing"),
        (partial(HMMTagger.train, FISH, estimator=lambda counts, bins: 1), "return a ProbDistI"),
        (partial(HMMTagger.train, FISH, smoothing=lm.MLE, estimator=KatzProbDist), "not both"),
        (lambda: HMMTagger({"a": "N"}, nltk.lm.MLE(2)), "a model of nltk_ext.lm"),
        (lambda: HMMTagger({"a": "N"}, lm.MLE.train([["N"]], 1)), "2 or 3"),
        (lambda: HMMTagger(FISH, lm.MLE.train([["N"]])), "use Lexicon.train"),
        (lambda: HMMTagger({"a": "N"}, lm.MLE.train([["N"]], unk_cutoff=2)), "lack the tag 'N'"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()
