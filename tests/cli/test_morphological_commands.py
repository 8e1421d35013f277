"""Lemmas and features at the shell."""

import json
from pathlib import Path

import pytest

from nltk_ext.cg import Cohort, Reading
from nltk_ext.corpus import read_readings
from tests.helpers.commands import invoke, run
from tests.helpers.conllu import rows
from tests.helpers.inflected_language import as_conllu, sentences

STREAM = """\
"<zuzukis>"
\t"zuzukis" ?
"<wawakon>" static
\t"one" NOUN Case=Acc @OBJ
\t"two" NOUN Case=Gen @MOD
\t\t"part" X
\t"three" VERB Tense=Past
"""


@pytest.fixture(autouse=True)
def model(files):
    Path("a.conllu").write_text(as_conllu(sentences(200)))
    run("train tagger a.conllu --method morphological -o m")


def test_the_reader_gives_back_the_readings():
    assert list(read_readings("a.conllu")) == sentences(200)


def test_tag_fills_four_fields_and_keeps_the_rest():
    given = rows(
        "# a comment", "1-2 both", "1 zuzukis old X x A=b 2 amod", "2 wawakon _ _ _ _ 0 root"
    )
    filled = "1 zuzukis zuzuki ADJ A Case=Gen 2 amod", "2 wawakon wawaka NOUN N Case=Gen 0 root"
    assert run("tag -m m", given + "\n") == rows("# a comment", "1-2 both", *filled) + "\n"
    assert "2\twawakon\twawaka\tNOUN\tN\tCase=Acc\t" in run("tag -m m 'zuzukim wawakon.'")
    assert json.loads(run("tag -m m --to jsonl zuzukim"))["lemmas"] == ["zuzuki"]
    assert "(-1 agreement in Case)" in run("tag -m m --trace --format cohorts", STREAM)


def test_tag_picks_one_reading_of_each_cohort_that_a_grammar_leaves():
    chosen = '"<wawakon>" static\n\t"two" NOUN Case=Gen @MOD\n\t\t"part" X\n\n'
    assert run("tag -m m", STREAM) == f'"<zuzukis>"\n\t"zuzuki" ADJ Case=Gen XPOS=A\n{chosen}'
    Path("g.cg3").write_text("REMOVE (Case=Gen) ;")
    for flag in "", "--trace":
        assert '"one"' in run("tag -m m", run(f"cg -g g.cg3 {flag}", STREAM))


def test_an_analysers_output_can_be_the_lexicon_in_training():
    Path("b.cg").write_text(STREAM)
    run("train tagger a.conllu --method morphological --analyser b.cg -o m")
    assert "\ttwo\tNOUN\t" in run("tag -m m 'zuzukis wawakon'")
    assert "not an option" in invoke("train tagger a.conllu --analyser b.cg -o m").stderr


def test_a_disambiguated_stream_is_training_data():
    cohorts = (Cohort(word, [Reading(r.lemma, r.tags)]) for s in sentences(60) for word, r in s)
    Path("b.cg").write_text("".join(f"{c}\n" + "\n" * (c.word == ".") for c in cohorts))
    run("train tagger b.cg --method morphological -o m")
    assert "\twawaka\tNOUN\t" in run("tag -m m 'zuzukis wawakon'")


def test_evaluate_scores_each_field():
    Path("b.conllu").write_text(as_conllu(sentences(20, seed=1)))
    fields = json.loads(run("evaluate b.conllu -m m --to json"))["fields"]
    assert [*fields] == ["UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "FEATS"]
    assert min(fields.values()) > 0.95
    assert "Lemmas" in run("evaluate b.conllu --method morphological --folds 2")
    assert "hmm" in run("evaluate b.conllu --method morphological --method hmm --folds 2")
