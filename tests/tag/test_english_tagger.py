"""EnglishConstraintTagger, and nltk_ext.pos_tag."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest

import nltk_ext
from nltk_ext import InvalidTypeError, InvalidValueError
from nltk_ext.english import EnglishLexicon, english_grammar
from nltk_ext.english.compiled import compiled_forms, named_lemmas, pattern_of
from nltk_ext.english.tagsets import KINDS
from nltk_ext.tag import ConstraintTagger, EnglishConstraintTagger
from nltk_ext.tag.english.tagger import TAGSETS
from tests.helpers.interpreter import python

PAVLOV = "Pavlov had shown that salivation can be conditioned .".split()


def tags(text, tagset="penn"):
    return " ".join(tag for _, tag in nltk_ext.pos_tag(text.split(), tagset))


def test_the_pavlov_sentence():
    tagger = EnglishConstraintTagger("engtwol")
    assert [tag for _, tag in tagger.tag(PAVLOV)][:5] == [
        *("N NOM SG PROPER", "V PAST VFIN SVO", "PCP2 SVOO SVO SV", "CS", "N NOM SG")
    ]
    assert tagger.lemmatize(PAVLOV) == "pavlov have show that salivation can be condition .".split()
    assert tags(" ".join(PAVLOV)) == "NNP VBD VBN IN NN MD VB VBN ."
    removals = tagger.analyze(PAVLOV, trace=True).removals
    assert any(e.rule.name == "adverbial-that" and e.reading.tags == ("ADV",) for e in removals)


def test_the_lectures_adverbial_that():
    tagger = EnglishConstraintTagger("engtwol")
    assert tagger.candidates("it isn't that odd .".split())[2] == {"ADV"}
    assert "ADV" not in tagger.candidates("I consider that odd .".split())[2]


@pytest.mark.parametrize(
    ("tagset", "expected"),
    [
        ("penn", "EX VBP PDT PRP$ NNS TO VB TO NNP ."),
        ("universal", "DET VERB DET PRON NOUN PRT VERB PRT NOUN ."),
        ("brown-universal", "PRT VERB PRT DET NOUN PRT VERB ADP NOUN ."),
    ],
)
def test_each_tagset_has_its_conventions(tagset, expected):
    assert tags("There are all my books to send to Paris .", tagset) == expected


@pytest.mark.usefixtures("corpora")
def test_universal_tags_are_nltks_mapping_of_the_penn_tags():
    for kind in KINDS:
        assert kind.universal == nltk.map_tag("en-ptb", "universal", kind.penn)


def test_both_styles_of_token_and_curly_quotes():
    assert tags("John 's dog is n't here") == "NNP POS NN VBZ RB RB"
    assert tags("“ John ’s dog is n’t here ”") == "`` NNP POS NN VBZ RB RB ''"
    assert tags("John's dog isn’t here", "brown-universal") == "NOUN NOUN VERB ADV"
    assert tags('He said " it\'s late " .', "brown-universal") == "PRON VERB . PRT ADJ . ."


def test_the_shortcuts_have_nltks_signatures():
    for name in ("pos_tag", "pos_tag_sents"):
        ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (nltk_ext, nltk))
        assert [(p.name, p.default) for p in ours.values()] == [
            (p.name, p.default) for p in theirs.values()
        ]
    sentences = [[], PAVLOV, [], [], ["Hello"], []]
    assert nltk_ext.pos_tag_sents(iter(sentences)) == list(map(nltk_ext.pos_tag, sentences))
    assert nltk_ext.pos_tag_sents([]) == nltk_ext.pos_tag([]) == []


def test_bad_input_is_refused():
    with pytest.raises(InvalidTypeError, match="list of words"):
        nltk_ext.pos_tag("a string")
    with pytest.raises(NotImplementedError, match="lang='eng'"):
        nltk_ext.pos_tag(["да"], lang="rus")
    with pytest.raises(InvalidValueError, match="tagset must be one of"):
        EnglishConstraintTagger("claws")
    with pytest.raises(InvalidTypeError, match="EnglishLexicon"):
        EnglishConstraintTagger(lexicon={"a": "DET"})


def test_odd_tokens_are_tagged():
    words = ["", " ", '"', "<a>", ">>>", "<<<", "\ud800", "a\nb", "😀", "x" * 10_000, "*", "@"] * 60
    for tagset in TAGSETS:
        tagged = EnglishConstraintTagger(tagset).tag(words)
        assert [word for word, tag in tagged if tag] == words


@pytest.mark.parametrize("tagset", ["penn", "engtwol"])
def test_all_the_methods_agree(tagset, brown):
    tagger, sentences = EnglishConstraintTagger(tagset), list(map(nltk.untag, brown.dev[::25]))
    sentences.append("ÉCOLE , Élan , A-1 , U.S. and É Are ǅ Here".split())
    for words, tagged in zip(sentences, tagger.tag_sents(sentences), strict=True):
        cohorts, readings = tagger.analyze(words), tagger.readings(words)
        assert tagger.candidates(words) == [set(map(tagger.tag_of, c.readings)) for c in cohorts]
        assert all(own in cohort.readings for own, cohort in zip(readings, cohorts, strict=True))
        assert tagged == tagger.tag(words) == list(zip(words, map(tagger.tag_of, readings)))  # noqa: B905


def test_the_compiled_forms_are_what_the_analyser_gives():
    forms, analyser = compiled_forms(), EnglishLexicon().analyser
    named = named_lemmas(english_grammar())
    for form in {*list(forms.numbers)[::40], *named, *analyser.closed} & set(forms.numbers):
        found = list(map(forms.pattern, forms.numbers[form].split()))
        assert found == [pattern_of(word, analyser, named) for word in (form, form.capitalize())]


def test_it_stands_anywhere_in_a_chain():
    words = "I saw her duck".split()
    alone = EnglishConstraintTagger()
    first = nltk.UnigramTagger(model={"saw": "X"}, backoff=alone)
    assert first.tag(words) == [(w, "X" if w == "saw" else tag) for w, tag in alone.tag(words)]
    assert EnglishConstraintTagger(backoff=nltk.DefaultTagger("?")).tag(words) == alone.tag(words)
    assert alone.candidates(["work"]) == [{"NN", "VB"}]
    for tag in ("NN", "VB"):
        backed = EnglishConstraintTagger(backoff=nltk.DefaultTagger(tag))
        assert backed.tag(["work"]) == [("work", tag)]
        assert backed.tag_of(backed.readings(["work"])[0]) == tag


def test_the_lexicon_and_the_grammar_also_serve_a_plain_constraint_tagger():
    plain = ConstraintTagger(EnglishLexicon(), english_grammar())
    assert plain.candidates(PAVLOV) == EnglishConstraintTagger("engtwol").candidates(PAVLOV)


def test_a_users_lexicon_is_used():
    tagger = EnglishConstraintTagger(
        lexicon=EnglishLexicon({"sus": "ADJ", "innit": "INTERJ", "zebra": "FOREIGN"})
    )
    tagger.tag([f"word{i}" for i in range(600)])  # after so many, the compiled forms are used
    assert tagger.tag("It is sus , innit".split())[2:] == [
        ("sus", "JJ"),
        (",", ","),
        ("innit", "UH"),
    ]
    assert tagger.tag(["the", "zebra"])[1] == ("zebra", "FW")


def test_the_report_compares_in_the_taggers_tagset():
    tagger = EnglishConstraintTagger("universal")
    for tag, wrong in (("NOUN", 0), ("VERB", 1)):
        report = tagger.report([[("the", "DET"), ("show", tag)]])
        assert sum(row.wrong for row in report) == wrong


def test_threads_may_share_it(brown):
    sentences = list(map(nltk.untag, brown.dev[::20]))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(EnglishConstraintTagger().tag, sentences))
    assert found == EnglishConstraintTagger().tag_sents(sentences)


def test_one_sentence_needs_no_corpus():
    code = f"import nltk, nltk_ext; nltk.data.path.clear(); print(nltk_ext.pos_tag({PAVLOV}))"
    assert python(code) == str(nltk_ext.pos_tag(PAVLOV))


def test_accuracy_on_browns_development_split(brown):
    tagger = EnglishConstraintTagger("brown-universal")
    assert tagger.accuracy(brown.dev) > 0.96
    sentences = brown.dev[::3]
    left = [own for sentence in sentences for own in tagger.candidates(nltk.untag(sentence))]
    gold = [tag for sentence in sentences for _, tag in sentence]
    assert sum(map(set.__contains__, left, gold)) / len(gold) > 0.989
    assert sum(map(len, left)) / len(gold) < 1.15


def test_accuracy_on_the_penn_samples_development_split(penn):
    assert EnglishConstraintTagger().accuracy(penn.dev) > 0.94
