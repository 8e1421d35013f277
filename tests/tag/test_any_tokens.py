"""Tokens that are not strings, chunking, and taggers that return a zip."""

import pickle
import random

import nltk
import pytest
from nltk.chunk import ChunkScore, conlltags2tree
from nltk.tag.brill import Pos, Word
from nltk.tbl import Template

import nltk_ext
from nltk_ext import NltkExtError
from nltk_ext.corpus.readers.data_source import tokenizer_for
from nltk_ext.evaluate import TaggerReport, compare, cross_validate, evaluate, paired_test
from nltk_ext.tag import (
    BrillTagger,
    BrillTaggerTrainer,
    HMMTagger,
    WeightedConstraintTagger,
    as_backoff,
)
from tests.helpers.tagged_text import FISH

KINDS = [HMMTagger, WeightedConstraintTagger, BrillTagger]
AS_TOKEN = {
    "ints": lambda n: n,
    "tuples": lambda n: (f"W{n}", "even" if n % 2 else "odd"),
    "a mixture": lambda n: [n, str(n), (n,), (), None, (n, (1.5, "x"), n)][n],
}


def corpus(as_token):
    """Token 0 is ambiguous: it has the tag of the token before."""
    sentences = [[(1, "A"), (0, "A")], [(2, "B"), (0, "B")], [(3, "A"), (4, "B"), (5, "A")]]
    return [[(as_token(n), tag) for n, tag in sentence] for sentence in sentences * 9]


@pytest.mark.parametrize("tokens", AS_TOKEN)
@pytest.mark.parametrize("kind", KINDS)
def test_any_hashable_tokens_train_tag_evaluate_and_save(kind, tokens, tmp_path):
    sents = corpus(AS_TOKEN[tokens])
    tagger = kind.train(sents)
    tagger.save(tmp_path / "m")
    bare = list(map(nltk.untag, sents))
    for each in (tagger, nltk_ext.load(tmp_path / "m"), pickle.loads(pickle.dumps(tagger))):
        assert each.tag_sents(bare * 30) == sents * 30
        assert [each.tag(words) for words in bare * 3] == sents * 3
    new = ("new", "odd") if tokens == "tuples" else 77
    report = evaluate(tagger, [*sents, [(new, "C")]], known=[w for words in bare for w in words])
    assert (report.known.accuracy, report.unknown.words) == (1, 1)
    assert ("[new/odd]" if tokens == "tuples" else "[77]") in str(report)
    assert cross_validate(kind, sents, 3).report.accuracy == 1
    shown = tagger.trellis(bare[0]) if kind is HMMTagger else tagger.explain(bare[0], 1)
    assert repr(bare[0][1]) in str(shown) or str(bare[0][1]) in str(shown)
    chain = nltk.UnigramTagger(model={new: "C"}, backoff=as_backoff(tagger, known=bare[0]))
    assert chain.tag([new, *bare[2]]) == [(new, "C"), *sents[2]]


@pytest.mark.parametrize("tokens", AS_TOKEN)
def test_brill_finds_nltks_rules(tokens):
    sents, templates = (
        corpus(AS_TOKEN[tokens]),
        [Template(Word([0])), Template(Pos([-1]), Word([0]))],
    )
    ours, theirs = (
        kind(nltk.DefaultTagger("A"), templates, deterministic=True).train(sents)
        for kind in (BrillTaggerTrainer, nltk.BrillTaggerTrainer)
    )
    assert ours.rules() == theirs.rules() != ()
    assert len(ours.report(sents)) == len(ours.rules())


@pytest.mark.parametrize("field", [1, 2, 3])
def test_the_weighted_tagger_uses_each_field(field):
    rng = random.Random(field)

    def sentence():
        """All words are new, and each tag is one field of the next token."""
        tokens = [(f"w{rng.random()}", *rng.choices("xy", k=3)) for _ in range(6)]
        return list(zip(tokens, [token[field] for token in tokens[1:]] + ["x"], strict=True))

    tagger = WeightedConstraintTagger.train([sentence() for _ in range(300)])
    assert tagger.accuracy([sentence() for _ in range(50)]) > 0.98
    assert f"(1 field {field} " in tagger.explain(nltk.untag(sentence()), 2)[0].context


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_tuple_is_guessed_from_its_fields(kind):
    sents = [[((f"w{i}", "NV"[i % 2]), "AB"[i % 2])] for i in range(60)]
    assert kind.train(sents).tag([("new", "N"), ("new", "V")]) == [
        (("new", "N"), "A"),
        (("new", "V"), "B"),
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_slips_are_named(kind):
    with pytest.raises(NltkExtError, match="must be a string"):
        kind.train(FISH).tag(FISH[0])
    chunker = kind.train(corpus(AS_TOKEN["tuples"]))
    with pytest.raises(NltkExtError, match="must be a tuple"):
        chunker.tag(["bare", "words"])
    for call in (chunker.tag, lambda tokens: chunker.tag_sents([tokens])):
        with pytest.raises(NltkExtError, match="hashable"):
            call([["a", "list"]])
    with pytest.raises(NltkExtError, match=r"\(\(word, tag\), chunk tag\)"):
        kind.train([[("the", "DT", "B-NP")]])


def test_a_chunker_is_not_given_raw_text():
    with pytest.raises(NltkExtError, match="tokens are not words"):
        tokenizer_for(HMMTagger.train(corpus(AS_TOKEN["tuples"])))
    assert tokenizer_for(HMMTagger.train(corpus(AS_TOKEN["a mixture"]))).words("1, 2") == [
        "1",
        ",",
        "2",
    ]


def random_iob(rng, lengths, others=()):
    choices = ["O", "B-NP", "I-NP", "I-NP", "B-VP", "I-VP", *others]
    return [[(("w", "T"), rng.choice(choices)) for _ in range(n)] for n in lengths]


def nltks_scores(gold, predicted, **options):
    score = ChunkScore(**options)
    for both in zip(gold, predicted, strict=True):
        score.score(*(conlltags2tree([(*token, tag) for token, tag in side]) for side in both))
    return score.precision(), score.recall(), score.f_measure()


@pytest.mark.parametrize("seed", range(5))
def test_chunk_scores_are_nltks(seed):
    rng = random.Random(seed)
    lengths = [rng.randrange(6) for _ in range(150)]
    gold, predicted = random_iob(rng, lengths), random_iob(rng, lengths, [None, "B-PP"])
    report = TaggerReport(gold, predicted)
    assert report.chunks == pytest.approx(nltks_scores(gold, predicted))
    assert [row.label for row in report.per_chunk] == ["NP", "PP", "VP"]
    for row in report.per_chunk:
        assert row[1:4] == pytest.approx(nltks_scores(gold, predicted, chunk_label=row.label))
    assert report.score("chunk_f1") == report.as_dict()["chunks"]["f1"] == report.chunks.f1
    low, high = report.interval("chunk_f1")
    assert low < report.chunks.f1 < high
    assert f"F1 {report.chunks.f1:.4f}" in str(report)
    test = paired_test(TaggerReport(gold, gold), report, metric="chunk_f1")
    assert test.difference == pytest.approx(1 - report.chunks.f1)
    assert test.p_value < 0.01


def test_other_tags_have_no_chunks():
    report = TaggerReport(FISH, FISH)
    assert report.chunks is report.per_chunk is None
    with pytest.raises(NltkExtError, match="no chunks"):
        report.score("chunk_f1")


class Zipping(nltk.TaggerI):
    def __init__(self, sents=None):
        pass

    def tag(self, tokens):
        return zip(tokens, ["N"] * len(tokens), strict=True)


def test_a_tagger_may_return_a_zip():
    assert evaluate(Zipping(), FISH).accuracy == 0.5
    assert compare([Zipping(), HMMTagger.train(FISH)], FISH).best == "HMMTagger"
    assert set(cross_validate(Zipping, FISH, 2).report.predicted) == {"N"}
    assert TaggerReport(FISH, Zipping().tag_sents(map(nltk.untag, FISH))).accuracy == 0.5
    assert as_backoff(Zipping()).tag_sents([["a"], ["b"]]) == [[("a", "N")], [("b", "N")]]
    assert BrillTagger.train(FISH * 3, initial_tagger=Zipping()).accuracy(FISH) > 0.8
