"""Learned constraints on tags that have several parts."""

import pickle
import shutil

import nltk
import pytest

from nltk_ext import NltkExtError, restore_model
from nltk_ext.cg import Cohort, Reading
from nltk_ext.evaluate import recall_against_ambiguity
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger, GradedLexicon
from tests.helpers.inflected_language import sentences
from tests.helpers.vislcg3 import run_vislcg3


def text(after_the, after_we):
    return 50 * [
        [("the", "D"), ("x", after_the), (".", ".")],
        [("we", "P"), ("x", after_we), (".", ".")],
    ]


@pytest.fixture(scope="module")
def inflected():
    return ConstraintTagger.train(sentences(600, stems=40))


@pytest.mark.parametrize(
    "tags", [("A Nom", "A"), ("A", "A Nom"), ("Nom", "A Nom"), ("A b", "A b c")]
)
def test_a_rule_for_a_tag_leaves_the_longer_tags_alone(tags):
    tagger = ConstraintTagger.train(text(*tags))
    for word, tag in zip(("the", "we"), tags, strict=True):
        assert tagger.candidates([word, "x", "."])[1] == {tag}


def test_a_test_for_a_tag_does_not_hold_for_a_longer_one():
    sents = 80 * [[("a", "A"), ("x", "N")], [("b", "A Nom"), ("x", "V")]]
    assert ConstraintTagger.train(sents).accuracy(sents) == 1


def test_no_rule_names_a_tag_whose_parts_another_has_in_another_order():
    rules = ConstraintTagger.train(text("A B", "B A")).grammar.rules
    assert not any("(A B)" in str(rule) or "(B A)" in str(rule) for rule in rules)


def test_agreement_is_learned_and_holds_for_new_words(inflected):
    assert "$$CASE" in inflected.grammar.text
    assert "LIST CASE = " in inflected.grammar.text
    before, after = recall_against_ambiguity([inflected.lexicon, inflected], sentences(50, seed=1))
    assert after.recall > before.recall - 0.015
    assert after.tags_per_word - after.recall < (before.tags_per_word - before.recall) / 2
    assert max(map(len, inflected.grammar.engine.definition.sets)) < 40


@pytest.mark.skipif(not shutil.which("vislcg3"), reason="vislcg3 is not installed")
def test_vislcg3_runs_the_grammar_alike(inflected, tmp_path):
    words = [word for pairs in sentences(30, seed=2) for word, _ in pairs]
    cohorts = [Cohort(word, inflected.lexicon.lookup(word)) for word in words]
    theirs = run_vislcg3(inflected.grammar.text, cohorts, tmp_path)
    assert [{*c.readings} for c in theirs] == [{*c.readings} for c in inflected.analyze(words)]


def test_a_learned_grammar_refuses_a_lexicon_without_marks():
    sents = text("N", "V")
    tagger = ConstraintTagger.train(sents)
    for lexicon in Lexicon.train(sents), {"x": ["N", "V"]}, lambda word: ["N", "V"]:
        with pytest.raises(NltkExtError, match=r"GradedLexicon\.train"):
            ConstraintTagger(lexicon, tagger.grammar.text)
    with pytest.raises(NltkExtError, match="other tags"):
        ConstraintTagger(GradedLexicon.train(text("NN", "VB")), tagger.grammar)
    assert ConstraintTagger(GradedLexicon.train(sents), tagger.grammar).accuracy(sents) == 1
    version, name, state, _ = tagger.__reduce_ex__(5)[1]
    saved = restore_model(version, name, state | {"lexicon": Lexicon.train(sents)})
    assert saved.tag(["the"]) == [("the", "D")]


def test_every_constraint_tagger_gives_readings():
    lexicon = Lexicon({"the": "D", "saw": ['"see" V PAST', '"saw" N']}, unknown=[])
    tagger = ConstraintTagger(lexicon, "REMOVE (V) IF (-1 (D)) ;", backoff=nltk.DefaultTagger("X"))
    expected = [
        Reading("new", "X"),
        Reading("see", "V PAST"),
        Reading("the", "D"),
        Reading("saw", "N"),
    ]
    assert pickle.loads(pickle.dumps(tagger)).readings("new saw the saw".split()) == expected
    assert ConstraintTagger.train(text("N", "V")).readings(["we", "x"])[1] == Reading("x", "V")
