"""Lemmas, universal tags and features: from given Penn tags, and through the tagger."""

import nltk
import pytest

import nltk_ext
from nltk_ext.english import EnglishLexicon
from nltk_ext.english.context import Context
from nltk_ext.english.lemmas import Lemmatizer
from nltk_ext.english.universal.annotation import annotate
from nltk_ext.tag import EnglishConstraintTagger
from tests.helpers.commands import run
from tests.helpers.conllu import rows

LEMMATIZER = Lemmatizer(EnglishLexicon())


def annotated(tagged):
    words, tags = zip(*(pair.rsplit("/", 1) for pair in tagged.split()), strict=True)
    return annotate(Context(words, tags), LEMMATIZER)


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("She/PRP has/VBZ not/RB had/VBN one/CD", "PRON AUX PART VERB NUM"),
        ("Did/VBD the/DT dog/NN do/VB that/DT ?/.", "AUX DET NOUN VERB PRON PUNCT"),
        ("There/EX is/VBZ nothing/NN that/WDT is/VBZ new/JJ", "PRON VERB PRON PRON AUX ADJ"),
        ("Go/VB to/TO Rome/NNP to/TO rest/VB", "VERB ADP PROPN PART VERB"),
        ("I/PRP want/VBP to/TO ./.", "PRON VERB PART PUNCT"),
        ("After/IN lunch/NN we/PRP left/VBD", "ADP NOUN PRON VERB"),
        ("After/IN lunch/NN ended/VBD", "SCONJ NOUN VERB"),
        ("Thanks/NNS for/IN coming/VBG", "NOUN SCONJ VERB"),
        ("because/IN of/IN this/DT rain/NN", "ADP ADP DET NOUN"),
        ("Which/WDT team/NN got/VBD beaten/VBN", "DET NOUN AUX VERB"),
        ("both/DT Ann/NNP and/CC Bo/NNP", "CCONJ PROPN CCONJ PROPN"),
        ("New/NNP York/NNP 's/POS 5/CD %/NN", "ADJ PROPN PART NUM SYM"),
    ],
)
def test_universal_tags(tagged, expected):
    assert [word.upos for word in annotated(tagged)] == expected.split()


@pytest.mark.parametrize(
    ("tagged", "place", "expected"),
    [
        ("We/PRP left/VBD", 1, "Mood=Ind|Number=Plur|Person=1|Tense=Past|VerbForm=Fin"),
        ("Am/VBP I/PRP", 0, "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin"),
        ("Take/VB it/PRP", 0, "Mood=Imp|VerbForm=Fin"),
        ("Take/VB it/PRP", 1, "Case=Acc|Gender=Neut|Number=Sing|Person=3|PronType=Prs"),
        ("Can/MD you/PRP go/VB", 1, "Case=Nom|Person=2|PronType=Prs"),
        ("Can/MD you/PRP go/VB", 2, "VerbForm=Inf"),
        ("was/VBD seen/VBN", 1, "Tense=Past|VerbForm=Part|Voice=Pass"),
        ("has/VBZ seen/VBN", 1, "Tense=Past|VerbForm=Part"),
        ("men/NNS who/WP", 1, "PronType=Rel"),
        ("Who/WP", 0, "PronType=Int"),
        ("two/CD", 0, "NumForm=Word|NumType=Card"),
        ("of/IN", 0, "_"),
    ],
)
def test_features(tagged, place, expected):
    assert annotated(tagged)[place].feats == expected


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("The/DT leaves/NNS", "the leaf"),
        ("He/PRP leaves/VBZ", "he leave"),
        ("routing/VBG singing/VBG bases/NNS", "route sing base"),
        ("skyped/VBD instagrammed/VBD zooming/VBG", "skype instagram zoom"),
        ("He/PRP 's/VBZ lost/VBN", "he have lose"),
        ("It/PRP ’s/VBZ lost/VBN its/PRP$ way/NN", "it have lose its way"),
        ("It/PRP 's/VBZ made/VBN here/RB", "it be make here"),
        ("She/PRP 's/VBZ called/VBN Ann/NNP", "she be call Ann"),
        ("He/PRP 's/VBZ loved/VBN by/IN me/PRP", "he be love by I"),
        ("I/PRP 'd/MD never/RB seen/VBN", "I have never see"),
        ("I/PRP 'd/VBD go/VB", "I would go"),
        ("The/DT McDonalds/NNPS of/IN NASA/NNP", "the McDonald of NASA"),
        ("French/JJ TVs/NNS", "French TV"),
        ("BIG/JJ DOGS/NNS BARK/VBP", "big dog bark"),
        ("salivations/VBZ", "salivation"),  # a tag that the lexicon does not offer
    ],
)
def test_lemmas(tagged, expected):
    assert [word.lemma for word in annotated(tagged)] == expected.split()


def test_the_taggers_lemmas_follow_the_context():
    tagger = EnglishConstraintTagger()
    for sentence, place, lemma in [
        ("They are routing calls", 2, "route"),
        ("He 's lost his keys", 1, "have"),
        ("he's lost his keys", 0, "have"),
        ("He 's tall", 1, "be"),
    ]:
        words = sentence.split()
        assert tagger.lemmatize(words)[place] == tagger.readings(words)[place].lemma == lemma


def test_every_way_to_the_universal_tags_agrees(brown):
    sentences = [*map(nltk.untag, brown.dev[::100]), [], ["", "'s", "to", "'d"]]
    tagger = EnglishConstraintTagger("upos")
    backed = EnglishConstraintTagger("upos", backoff=nltk.DefaultTagger("NOUN"))
    for words, tagged in zip(sentences, nltk_ext.pos_tag_sents(sentences, "upos"), strict=True):
        tags, fields = [tag for _, tag in tagged], tagger.annotate(words)
        assert tags == [word.upos for word in fields]
        assert [word.xpos for word in fields] == [tag for _, tag in nltk_ext.pos_tag(words)]
        options = tagger.candidates(words)
        assert all(tag in left for tag, left in zip(tags, options, strict=True))
        nouns = ["NOUN" if "NOUN" in left else tag for tag, left in zip(tags, options, strict=True)]
        assert [tag for _, tag in backed.tag(words)] == nouns
        assert len(backed.readings(words)) == len(words)


def fields_of(output):
    return [line.split("\t")[2:6] for line in output.splitlines() if line[:1].isdigit()]


@pytest.mark.parametrize("tagset", ["penn", "upos"])
def test_conllu_has_all_four_fields(tagset):
    assert fields_of(run(f"tag --tagset {tagset} --to conllu", "Paris has parks.")) == [
        ["Paris", "PROPN", "NNP", "Number=Sing"],
        ["have", "VERB", "VBZ", "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"],
        ["park", "NOUN", "NNS", "Number=Plur"],
        [".", "PUNCT", ".", "_"],
    ]


def test_conllu_input_keeps_its_own_features():
    gold = rows("1 The x X y", "2 dogs x X y Own=Yes")
    assert fields_of(run("tag --tagset upos --to conllu", gold)) == [
        ["x", "DET", "y", "_"],
        ["x", "NOUN", "y", "Own=Yes"],
    ]
