"""The English lexicon: the lecture's entries, morphology in both directions, and guesses."""

import random

import pytest

from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.english import EnglishLexicon
from nltk_ext.english.spelling import attach, possible_stems
from nltk_ext.english.stems import PARADIGMS
from nltk_ext.english.tagsets import PARTS_OF_SPEECH
from nltk_ext.lexicon import Lexicon

LEXICON = EnglishLexicon()


def shown(word, lexicon=LEXICON):
    return [" ".join((r.lemma.upper(), *r.tags)) for r in lexicon.lookup(word)]


def has(word, lemma, tags, lexicon=LEXICON):
    return any(r.lemma == lemma and set(tags.split()) <= set(r.tags) for r in lexicon.lookup(word))


def test_the_pavlov_sentence_is_as_on_the_slide():
    assert shown("Pavlov") == ["PAVLOV N NOM SG PROPER"]
    assert shown("had") == ["HAVE V PAST VFIN SVO", "HAVE PCP2 SVO"]
    assert shown("shown") == ["SHOW PCP2 SVOO SVO SV"]
    assert shown("salivation") == ["SALIVATION N NOM SG"]
    of_slide = {"THAT ADV", "THAT PRON DEM SG", "THAT DET CENTRAL DEM SG", "THAT CS"}
    assert set(shown("that")) == of_slide | {"THAT PRON REL SG/PL"}


@pytest.mark.parametrize(
    ("word", "reading"),
    [
        ("smaller", "SMALL ADJ CMP"),
        ("entire", "ENTIRE ADJ ABS ATTR"),
        ("fast", "FAST ADV"),
        ("all", "ALL DET PRE SG/PL QUANT"),
        ("dog's", "DOG N GEN SG"),
        ("furniture", "FURNITURE N NOM SG NOINDEF"),
        ("one-third", "ONE-THIRD NUM SG"),
        ("she", "SHE PRON PERS FEM NOM SG3"),
        ("show", "SHOW V PRES -SG3 VFIN SVOO SVO SV"),
        ("show", "SHOW N NOM SG"),
        ("occurred", "OCCUR PCP2 SV"),
        ("occurred", "OCCUR V PAST VFIN SV"),
    ],
)
def test_the_lectures_table(word, reading):
    assert reading in shown(word)


def test_it_is_a_lexicon_with_more_stems_than_engtwol():
    assert isinstance(LEXICON, Lexicon)
    assert len(LEXICON) == len(set(LEXICON)) > 56_000
    assert all(word in LEXICON for word in ("Geese", "the", "dog's", "walked"))
    assert not any(word in LEXICON for word in ("glorp", "", 7))


FORMS = """
stop stopped V PAST; stop stopping PCP1; visit visited PCP2; prefer preferred PCP2; try tries V SG3
try tried PCP2; play played PCP2; bake baking PCP1; see seeing PCP1; die dying PCP1; fix fixes V SG3
panic panicked V PAST; go goes V SG3; go went V PAST; go gone PCP2; put put V PAST; come come PCP2
undertake undertook V PAST; undertake undertaken PCP2; travel travelled PCP2; travel traveled PCP2
dream dreamt V PAST; sing sang V PAST; sing sung PCP2; church churches N PL; city cities N PL
child children N PL; woman women N PL; sheep sheep N PL; crisis crises N PL; potato potatoes N PL
big bigger ADJ CMP; happy happiest ADJ SUP; large larger ADJ CMP; good better ADJ CMP
soon sooner ADV CMP; be were V PAST; have has V SG3; she her ACC; dog dog's N GEN SG
dog dogs' N GEN PL; child children's N GEN PL; do didn't V PAST NEG; rewind rewound PCP2
"""


@pytest.mark.parametrize("entry", FORMS.strip().replace("\n", "; ").split("; "))
def test_a_form_is_analysed_and_generated(entry):
    lemma, form, tags = entry.split(" ", 2)
    assert has(form, lemma, tags)
    assert form in LEXICON.generate(lemma, tags)


@pytest.mark.parametrize(
    ("word", "lemma", "tags"),
    [
        ("went", "go", "PCP2"),
        ("taken", "take", "PAST"),
        ("hoping", "hop", "PCP1"),
        ("hopping", "hope", "PCP1"),
        ("news", "new", "PL"),
        ("seed", "see", "PAST"),
    ],
)
def test_a_wrong_analysis_is_not_offered(word, lemma, tags):
    assert not has(word, lemma, tags)


def test_only_the_right_forms_are_generated():
    assert LEXICON.generate("go", "V PAST") == ["went"]
    assert LEXICON.generate("child", "N PL") == ["children"]
    assert LEXICON.generate("beautiful", "ADJ CMP") == []
    assert LEXICON.generate("the", "N PL") == []
    assert LEXICON.generate("glorp", "PCP1") == ["glorping"]


def test_every_form_of_a_stem_is_analysed_as_that_stem():
    morphology, closed = LEXICON.analyser.morphology, LEXICON.analyser.closed
    for lemma in random.Random(0).sample(morphology.lemmas(), 3000):
        for stem in morphology.stems(lemma):
            for inflection in PARADIGMS[stem.pos] if stem.pos != "NAME" else ():
                for form in set(stem.forms(inflection)) - set(closed):
                    tags = stem.analyses(inflection)[0][1]
                    assert len(lemma) < 3 or has(form, lemma, tags), (form, stem)


def test_the_spelling_rules_can_be_undone():
    for stem in "stop hope try play die see fix wish panic quiz tie dye agree".split():
        for suffix in ("s", "ed", "ing", "er", "est"):
            assert stem in possible_stems(attach(stem, suffix), suffix)


def test_verbs_have_wordnets_frames():
    assert has("gave", "give", "SVOO SVO")
    assert has("consider", "consider", "SVOC/A")
    assert not has("arrive", "arrive", "SVO")


@pytest.mark.parametrize(
    ("word", "lemma", "tags"),
    [
        ("isn't", "be", "V PRES SG3 NEG"),
        ("isn\u2019t", "be", "V PRES SG3 NEG"),
        ("n\u2019t", "not", "ADV NEG"),
        ("they've", "have", "V PRES PRON+"),
        ("Pavlov's", "pavlov", "N GEN SG PROPER"),
        ("outgoogled", "outgoogle", "PCP2"),
        ("rewatches", "rewatch", "V SG3"),
        ("tweetable", "tweetable", "ADJ"),
        ("nerdishness", "nerdishness", "N SG"),
        ("re-elected", "re-elect", "PCP2"),
        ("ten-year", "ten-year", "ADJ"),
        ("sixty-four", "sixty-four", "NUM CARD"),
        ("dog-walkers", "dog-walker", "N PL"),
        ("Zbigniew", "zbigniew", "N PROPER"),
        ("WALKED", "walk", "V PAST"),
        ("XQZ", "xqz", "N PROPER"),
        ("3,000.5", "3,000.5", "NUM CARD"),
        ("22nd", "22nd", "NUM ORD"),
        ("https://example.org/a?b", "https://example.org/a?b", "N ADDRESS"),
        (";-)", ";-)", "EMOTICON"),
        ("\u201c", "\u201c", "PUNCT OPEN"),
        ("goooood", "good", "ADJ"),
        ("naïve", "naive", "ADJ"),
        ("now!", "now", "ADV"),
        ("(walked)", "walk", "PCP2"),
        ("blurfed", "blurf", "V PAST"),
        ("snorfulous", "snorfulous", "ADJ"),
    ],
)
def test_words_that_no_list_has_whole(word, lemma, tags):
    assert has(word, lemma, tags)


def test_any_string_has_a_reading_with_a_part_of_speech():
    rng = random.Random(0)
    pieces = [*"aAsS'-.\u2019 \"1İß\ud800\n", "'s", "ing", "ed", "un", "dog", "n't", "'ll", "in'"]
    words = ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(5000)]
    for word in [*words, "a-" * 5000, "x" + "'s" * 5000, "un" * 5000, "1" * 10**5 + "x"]:
        readings = LEXICON.lookup(word)
        assert readings, word
        assert all(reading.tags[0] in PARTS_OF_SPEECH for reading in readings), word


def test_a_users_entries_come_first_and_inflect(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text('zorb V SVO\ntable ADJ\noxes "ox" N NOM PL\nlah INTERJ\n')
    lexicon = EnglishLexicon.fromfile(path)
    assert shown("zorbs", lexicon) == ["ZORB V PRES SG3 VFIN SVO"]
    assert shown("oxes", lexicon)[0] == "OX N NOM PL"
    assert shown("lah", lexicon)[0] == "LAH INTERJ"
    assert shown("table", lexicon)[0] == "TABLE ADJ ABS"
    assert has("table", "table", "N", lexicon)
    assert lexicon.generate("zorb", "PCP2") == ["zorbed"]
    assert "zorbed" in lexicon
    assert "zorbed" not in EnglishLexicon()


def test_bad_input_is_refused():
    with pytest.raises(InvalidValueError, match="must start with a part of speech"):
        EnglishLexicon({"zorb": "NN"})
    with pytest.raises(InvalidTypeError, match="must be a string"):
        LEXICON.lookup(None)
    with pytest.raises(InvalidTypeError, match="not trained"):
        EnglishLexicon.train([[("a", "DET")]])
