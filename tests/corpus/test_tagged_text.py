"""Statistics of tagged text, tagsets, and the lectures' figures."""

import random
import re
import runpy
from collections import Counter
from pathlib import Path

import nltk
import pytest

from nltk_ext import NltkExtError
from nltk_ext.corpus import (
    ngram_sparsity,
    search_tags,
    tag_ambiguity,
    tag_distribution,
    tags_by_genre,
)
from nltk_ext.lexicon import brown_base_tag, describe_tag, list_tags, to_universal
from tests.helpers.reports import tagged

TEXT = tagged(
    "The/AT old/JJ can/NN can/MD rust/VB ./.",
    "",
    "Can/MD my/PP$ old/JJ red/JJ can/NN rust/VB ?/.",
    "the/AT following/VBG 1/2/CD x/X",
)


def test_the_tag_distribution_of_sentences_or_words():
    table = tag_distribution(iter(TEXT))
    assert table[:2] == [("JJ", 3, 3 / 17, 2, "old red"), ("AT", 2, 2 / 17, 2, "The the")]
    assert table == tag_distribution(pair for sentence in TEXT for pair in sentence)


def test_ambiguity_by_type_and_token():
    table = tag_ambiguity(TEXT)
    assert [row[:5] for row in table] == [(1, 12, 12 / 13, 14, 14 / 17), (2, 1, 1 / 13, 3, 3 / 17)]
    folded = tag_ambiguity(TEXT, ignore_case=True)
    assert (folded.ambiguous_types, folded.ambiguous_tokens) == (1 / 11, 4 / 17)


def test_a_words_tags_by_genre(corpora):
    table = tags_by_genre("can", {"first": TEXT[:1], "rest": TEXT[1:]}, ignore_case=False)
    assert table.columns == ("genre", "NN", "MD", "per million")
    assert table == [("first", 1, 1, 333_333), ("rest", 1, 0, 90_909)]
    reader = nltk.corpus.CategorizedTaggedCorpusReader(
        nltk.corpus.brown.root, r"c[ab]0[12]", cat_pattern=r"c(.)", tagset="brown"
    )
    table = tags_by_genre("To", reader, tagset="universal")
    for genre, *counts, _ in table:
        words = reader.tagged_words(categories=genre, tagset="universal")
        expected = Counter(tag for word, tag in words if word.lower() == "to")
        assert dict(zip(table.columns[1:-1], counts, strict=True)) == expected
    assert len(table) == 2


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("<AT> <VB.*>", ["the following"]),
        ("<AT|PP$><JJ>*<NN>", ["The old can", "my old red can"]),
        ("<JJ>{2}", ["old red"]),
        ("^<can/>", ["Can"]),
        ("<can/MD> <VB>", ["can rust"]),
        ("<.>", [".", "?"]),
        ("<?/>|<x/>$", ["?", "x"]),
        ("<.> <.*>", []),
        ("<1/2/>", ["1/2"]),
        ("<.*ing/V.*> <ZZ>? (<CD>|<NN>)", ["following 1/2"]),
        ("<JJ> (?!<NN>)", ["old"]),
        ("<ZZ>*", []),
    ],
)
def test_tag_patterns(pattern, expected):
    assert [match.words for match in search_tags(pattern, TEXT)] == expected


def test_a_match_tells_where_it_is():
    assert search_tags("<NN> <VB>", TEXT) == [(2, 4, "Can my old red", "can rust", "?", "NN VB")]
    assert search_tags("<can/>", TEXT).commonest() == [("can", 4)]
    assert "no token is <DET>" in search_tags("<DET> <NN>", TEXT).title
    assert not search_tags("<A> <B>", [("a", "A"), ("gap", None), ("b", "B")])


def test_random_patterns_match_as_regular_expressions_on_the_tags():
    rng = random.Random(0)
    lines = ["".join(rng.choices("ABC", k=rng.randrange(9))) for _ in range(40)]
    text = [[("w", tag) for tag in line] for line in lines]
    for _ in range(60):
        atoms = [rng.choice(["A", "B", "[AC]"]) for _ in range(3)]
        signs = rng.choices(["", "", "?", "*", "+"], k=3)
        ours = "".join(f"<{atom}>{sign}" for atom, sign in zip(atoms, signs, strict=True))
        theirs = re.compile(ours.replace("<", "").replace(">", ""))
        for overlapping in (False, True):
            expected = [
                (i, match.start(), " ".join(match[0]))
                for i, line in enumerate(lines)
                for match in (
                    [theirs.match(line, start) for start in range(len(line))]
                    if overlapping
                    else theirs.finditer(line)
                )
                if match and match[0]
            ]
            found = search_tags(ours, text, overlapping=overlapping)
            assert [(m.sentence, m.position, m.tags) for m in found] == expected


def test_sparsity_is_that_of_nltks_ngrams():
    rng = random.Random(0)
    sents = [rng.choices("abcdefg", k=rng.randrange(6)) for _ in range(80)]
    words = [word for sentence in sents for word in sentence]
    for text, runs in ((sents, sents), (words, [words])):
        for n, *row in ngram_sparsity(iter(text), 7):
            counts = Counter(ngram for run in runs for ngram in nltk.ngrams(run, n))
            N = Counter(min(count, 4) for count in counts.values())
            mass = N[1] / counts.total() if counts else None
            assert row == [N[1], N[2], N[3], N[4], len(counts), 7**n, len(counts) / 7**n, mass]


@pytest.mark.parametrize(
    ("tag", "base", "meaning"),
    [
        ("nn-tl-hl", "NN", "singular or mass noun, in a title, in a headline"),
        (
            "PPSS+BER-N",
            "PPSS",
            "any other subject pronoun + be, in the present plural, cited as a word",
        ),
        ("FW-*-TL", "FW", "negation, foreign, in a title"),
        ("CD$", "CD", "cardinal number, possessive"),
        ("PP$$", "PP$$", "possessive that stands alone"),
        ("---HL", "--", "dash, in a headline"),
    ],
)
def test_browns_extended_tags(tag, base, meaning):
    assert (brown_base_tag(tag), describe_tag(tag, "brown")) == (base, meaning)


def test_every_tag_of_the_corpora_is_described_and_mapped_as_in_nltk(penn):
    table = nltk.data.load("taggers/universal_tagset/en-brown.map", format="text")
    tags = {
        "brown": {line.split()[0] for line in table.splitlines() if line},
        "wsj": {tag for sentence in penn.train for _, tag in sentence} | {"-NONE-"},
    }
    for tagset, own in tags.items():
        for tag in own:
            assert describe_tag(tag, tagset)
            assert to_universal(tag, tagset) == nltk.map_tag(tagset, "universal", tag)
    assert set(map(brown_base_tag, tags["brown"])) == {"NIL", *(r[0] for r in list_tags("brown"))}
    assert [len(list_tags(name)) for name in ("brown", "penn", "universal")] == [87, 45, 12]
    assert to_universal("HVN-TL", "brown") == "VERB"  # which NLTK's table lacks


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tag_distribution([]), "no tagged words"),
        (lambda: tag_distribution("the/AT"), "tagged sentences"),
        (lambda: tag_ambiguity([["the", "old", "can"]]), "tagged sentences"),
        (lambda: tags_by_genre("can", TEXT), "categories"),
        (lambda: search_tags("AT NN", TEXT), "angle brackets"),
        (lambda: search_tags("(<AT>", TEXT), "not a valid pattern"),
        (lambda: search_tags("<[A>", TEXT), "not a valid pattern"),
        (lambda: search_tags("<AT>", [["the", "old", "can"]]), "pairs"),
        (lambda: search_tags("<AT>", [[]]), "no tagged words"),
        (lambda: search_tags(TEXT, "<AT>"), "comes first"),
        (lambda: ngram_sparsity(TEXT), "found tuple"),
        (lambda: ngram_sparsity(TEXT[0]), "pairs"),
        (lambda: ngram_sparsity([[]]), "no words"),
        (lambda: ngram_sparsity(["a"], 99), "at most"),
        (lambda: describe_tag("NNP", "brown"), "it is in penn"),
        (lambda: describe_tag("NN", "susanne"), "one of brown"),
        (lambda: brown_base_tag(None), "must be a string"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(NltkExtError, match=message):
        call()


def test_a_tag_of_another_tagset_is_not_mapped_to_x(corpora):
    with pytest.raises(NltkExtError, match="it is in brown"):
        to_universal("AT", "penn")


def test_the_lectures_figures(corpora):
    script = runpy.run_path(Path(__file__).parents[2] / "corpora_scripts" / "lecture_figures.py")
    found = script["figures"]()
    corrected = {
        "seen suffixes, lower-cased": 1411,
        "NOUN": 275_558,
        "X": 1386,
        "ambiguous tokens, universal tags": pytest.approx(0.528, abs=5e-4),
        "Brown tags": 472,
        "Penn word tags": 36,
        "slope of the raw N_c": pytest.approx(-0.92, abs=5e-3),
        "slope of the averaged N_c": pytest.approx(-1.886, abs=5e-4),
        "bigrams seen once": 340_621,
        "bigram counts that Katz frees": 340_621,
        **{
            f"Katz's c† for {c}": pytest.approx(value, abs=5e-5)
            for c, value in enumerate([0.2531, 1.1005, 1.9980, 3.0000, 3.8542], start=1)
        },
        "types with 1 tag": 47_328,
        "types with 2 tags": 7186,
        "types with 3 tags": 1146,
        "ambiguous types, Brown tags": pytest.approx(1 - 47_328 / 56_057),
    }
    assert found.pop("ambiguous tokens, Brown tags") > found["ambiguous tokens, universal tags"]
    expected = script["ON_THE_SLIDES"] | corrected
    del expected["ambiguous tokens, Brown tags"]
    assert found == expected
