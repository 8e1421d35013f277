"""What the HMM and the weighted tagger have in common."""

import io
import random
import sys
import tracemalloc
from itertools import chain

import nltk
import numpy as np
import pytest

from nltk_ext import NltkExtError
from nltk_ext.tag import HMMTagger, WeightedConstraintTagger
from tests.helpers.interpreter import python
from tests.helpers.tagged_text import FISH, tags
from tests.helpers.toy_corpus import TOY

BOTH = [HMMTagger, WeightedConstraintTagger]


@pytest.fixture(scope="module", params=BOTH)
def tagger(request, penn):
    return request.param.train(penn.train)


def test_the_penn_split(penn):
    assert (sum(map(len, penn.train)), sum(map(len, penn.test))) == (75_311, 9_415)


def test_accuracy_beside_tnt(tagger, penn):
    tnt = nltk.TnT(C=True)
    tnt.train(penn.train)
    allowed = 0.9 if type(tagger) is HMMTagger else 0.7
    assert 1 - tagger.accuracy(penn.dev) < allowed * (1 - tnt.accuracy(penn.dev))


def test_one_unknown_word_does_not_spoil_the_rest(tagger):
    assert tags(tagger, "Alex was born in Connecticut .") == "NNP VBD VBN IN NNP .".split()


def test_confidence_is_about_the_chance_of_being_right(tagger, penn):
    answers = [
        (best[0][1], best[0][0] == tag)
        for sentence in penn.dev
        for best, (_, tag) in zip(tagger.best_tags(nltk.untag(sentence), 1), sentence, strict=True)
    ]
    confidence, right = np.array(answers).T
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.015)
    assert right[confidence < 0.7].mean() < 0.7 < 0.98 < right[confidence > 0.9].mean()


def test_batches_tag_as_single_sentences_do(tagger, penn):
    odd = [[], ["", "a\ud800", "İ" * 99, "<s>", "☃"], ("The", np.str_("end"))]
    sentences = odd + list(map(nltk.untag, penn.dev + penn.train[:900]))
    expected = list(map(tagger.tag, sentences))
    assert tagger.tag_sents(sentences) == expected
    assert tagger.tag_sents(map(iter, [["a\0b"], *sentences]))[1:] == expected
    flat = [tag for _, tag in chain(*expected)]
    assert tagger.choose_among(sentences, [()] * len(flat)) == flat


def test_choosing_among_tags_gives_the_best_path_that_is_left(tagger, penn):
    rng = random.Random(0)
    sentences, allowed, expected = [], [], []
    for sentence in penn.dev[:40]:
        sentences.append(words := nltk.untag(sentence)[:4])
        own = [rng.sample(list(p), rng.randint(0, len(p))) for p in tagger.posteriors(words)]
        allowed += map(tuple, own)
        expected += next(
            path
            for path, _ in tagger.best_sequences(words, 5000)
            if all(tag in some or not some for tag, some in zip(path, own, strict=True))
        )
    assert tagger.choose_among(sentences, allowed) == expected


def test_choosing_among_tags_that_the_lexicon_does_not_offer(tagger):
    sentences = [["They", "will", "of", "it"], [], ["The", "of", "is", "blorp"]]
    allowed = [(), (), ("NN", "VB"), ("?", "!"), (), ("VB", "?", "NN"), ("UH", "UH"), ("?", "JJ")]
    assert tagger.choose_among(sentences, allowed) == "PRP MD VB ? DT NN UH JJ".split()
    every = tuple(" ".join(own) for own in tagger.lexicon.table.tags)
    assert tagger.choose_among([["The", "company"]], [every] * 2) == ["DT", "NN"]
    assert tagger.choose_among([], []) == []


@pytest.mark.parametrize("kind", BOTH)
def test_a_tiny_corpus_is_learned(kind):
    tagger = kind.train(TOY)
    assert tagger.tag_sents(map(nltk.untag, TOY)) == TOY
    assert tags(tagger, "the can can fish") == ["D", "N", "V", "V"]
    assert tags(kind.train([[("a", "only")]]), "a b") == ["only"] * 2
    assert (tagger.posteriors([]), tagger.best_sequences([])) == ([], [([], 1.0)])


@pytest.mark.parametrize("kind", BOTH)
def test_which_words_are_passed_on(kind):
    words, backoff = "The can blick".split(), nltk.DefaultTagger("?")
    alone = kind.train(TOY)
    own = tags(alone, " ".join(words))
    confidence = [p[tag] for p, tag in zip(alone.posteriors(words), own, strict=True)]
    least = sorted(confidence)[1] + 1e-9
    doubted = ["?" if p < least else tag for p, tag in zip(confidence, own, strict=True)]
    cases = [
        ({"backoff": backoff}, [*own[:2], "?"]),
        ({"backoff": backoff, "pass_unknown": False}, own),
        ({"backoff": backoff, "pass_unknown": False, "min_confidence": least}, doubted),
        ({"backoff": nltk.RegexpTagger([]), "min_confidence": 1}, own),
        ({"min_confidence": 1}, own),
        ({"abstain": True}, [*own[:2], None]),
        ({"abstain": True, "backoff": backoff}, [*own[:2], "?"]),
        ({"abstain": True, "backoff": nltk.RegexpTagger([])}, [*own[:2], None]),
    ]
    assert doubted.count("?") == 2
    for options, expected in cases:
        tagger, pairs = kind.train(TOY, **options), list(zip(words, expected, strict=True))
        assert tagger.tag_sents([words, [], words]) == [pairs, [], pairs]
        assert tagger.tag(words) == nltk.RegexpTagger([], backoff=tagger).tag(words) == pairs


@pytest.mark.parametrize("kind", BOTH)
def test_memory_follows_the_data_with_1500_tags(kind):
    rng = random.Random(0)
    ids = [[rng.randrange(1500) for _ in range(10)] for _ in range(400)]
    corpus = [
        [(f"w{i}", f"T{i}") for i in sentence] + [("any", f"T{sentence[0]}")] for sentence in ids
    ]
    kind.train(TOY).tag(["compiled"])
    tracemalloc.start()
    tagger = kind.train(corpus, **({} if kind is HMMTagger else {"epochs": 1}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # a table of 1,500³ bytes has 3,400e6
    assert tagger.accuracy([sentence[:-1] for sentence in corpus]) > 0.95
    assert len(tagger.tag(["any", "new"] * 20)) == 40


@pytest.mark.parametrize("kind", BOTH)
def test_progress_shows_only_on_a_terminal(kind, monkeypatch):
    for is_terminal in (False, True):
        monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
        stream.isatty = lambda answer=is_terminal: answer
        kind.train(TOY)
        assert ("%|" in stream.getvalue()) == is_terminal


def test_the_kernels_also_run_as_plain_python():
    code = (
        "import warnings; warnings.simplefilter('ignore')  # the hashes overflow on purpose\n"
        "from nltk_ext.tag import *\n"
        "for kind in HMMTagger, WeightedConstraintTagger:\n"
        f"    print(kind.train({TOY}).best_tags('a Fish can blick'.split()))"
    )
    found = [eval(line) for line in python(code, NUMBA_DISABLE_JIT="1").splitlines()]
    for kind, columns in zip(BOTH, found, strict=True):
        expected = kind.train(TOY).best_tags("a Fish can blick".split())
        assert list(map(dict, columns)) == [pytest.approx(dict(own)) for own in expected]


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.train(FISH, min_confidence=1.5), "from 0 to 1"),
        (lambda t: t.train(FISH, backoff=nltk.TnT()), "as_backoff"),
        (lambda t: t.best_tags(["fish"], 0), "n must be"),
        (lambda t: t.posteriors("fish"), "list of words"),
        (lambda t: t.tag_sents([["fish", None]]), "list of words"),
        (lambda t: t.choose_among([["fish"]], []), "each of the 1 tokens"),
        (lambda t: t.choose_among([["fish"]], ["N"]), "tuple of tags"),
        (lambda t: t.choose_among([["fish"]], [["N"]]), "tuple of tags"),
    ],
)
def test_bad_input_is_named(kind, call, message):
    with pytest.raises(NltkExtError, match=message):
        call(kind.train(FISH))
