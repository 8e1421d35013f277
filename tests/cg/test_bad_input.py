"""A short run of each fuzzer, and odd input that once went wrong."""

import io
import re
from collections import Counter

import nltk
import pytest

from nltk_ext import GrammarError, InvalidTypeError, load
from nltk_ext.cg import Cohort, Grammar, Reading, Settings
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger
from tests.fuzz import grammars, lexicons, streams
from tests.fuzz.texts import ODD, outcome
from tests.helpers.vislcg3 import lines_of, our_lines, stream_of, vislcg3_lines

COHORTS = [Cohort("w", [Reading("w", "a"), Reading("w", "b")])]


@pytest.mark.parametrize(("fuzzer", "count"), [(grammars, 30), (streams, 20), (lexicons, 60)])
def test_a_short_run_of_each_fuzzer(fuzzer, count):
    outcomes = Counter(outcome(fuzzer.case, seed) for seed in range(count))
    assert outcomes["ran"] > count / 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("İFF (a) ;", "expected a rule"),
        ("MAPPİNGS", "expected a rule"),
        ('SELECT ("(?V0)a"r) ;', "regular expression .* is bad"),
        ("INCLUDE a\0b ;", "cannot read"),
        ('LIST U = "<n>" ; ADDCOHORT $$U AFTER (a) ;', 'start with a "<wordform>"'),
        ("LIST U = n ; ADDCOHORT U AFTER (a) ;", 'start with a "<wordform>"'),
    ],
)
def test_odd_grammars_are_refused(text, message):
    with pytest.raises(GrammarError, match=message):
        Grammar(text).apply(COHORTS)


def test_a_wordform_with_more_after_it_prints_back():
    assert str(Grammar('"<a>"x REMOVE (a) ;').rules[0]) == '"<a>"x REMOVE (a) ;'


def test_a_soft_break_does_not_depend_on_where_the_stream_is_cut(monkeypatch):
    rules = 'DELIMITERS = "<.>" ; SOFT-DELIMITERS = "<,>" ; ADD (last) (<<<) ;'
    stream = stream_of(Cohort(word, [Reading("w", "a")]) for word in "a,.a,.a")
    monkeypatch.setattr("nltk_ext.cg.formats.streams._CHUNK_BYTES", 7)
    lines = our_lines(rules, stream, settings=Settings(soft_limit=3))
    assert [i for i, line in enumerate(lines[1::2]) if "last" in line] == [1, 2, 4, 5, 6]


def test_an_unknown_encoding_and_odd_settings(tmp_path):
    (tmp_path / "g").write_text("SECTION\nREMOVE (a) ; SECTION\nREMOVE (b) ;")
    with pytest.raises(GrammarError, match="unknown encoding"):
        Grammar.fromfile(tmp_path / "g", "utf-9")
    grammar = Grammar.fromfile(tmp_path / "g")
    assert grammar.apply(COHORTS, settings=Settings(1.0))[0].readings == COHORTS[0].readings[1:]
    with pytest.raises(InvalidTypeError, match="Settings"):
        grammar.apply(COHORTS, settings={"sections": 1})


def test_a_file_gives_at_most_a_hundred_warnings():
    with pytest.warns(SyntaxWarning) as caught:
        assert len(Grammar("SELECT (a)\n" * 300 + ";").rules) == 300
    assert len(caught) == 100
    assert "no more warnings" in str(caught[-1].message)


def test_a_word_that_loses_every_reading_gets_its_first_tag():
    tagger = ConstraintTagger({"w": ["a", "b"]}, "REMOVE UNSAFE (*) ;")
    assert tagger.candidates(["w"]) == [set()]
    assert tagger.tag(["w"]) == nltk.RegexpTagger([], tagger).tag(["w"]) == [("w", "a")]


def test_a_lexicon_keeps_sub_readings(tmp_path):
    readings = tuple(Reading("give", "V", Reading(own, "PRON")) for own in ("me", "it"))
    Lexicon({"gimme": readings}, unknown=readings).save(tmp_path / "lexicon")
    assert load(tmp_path / "lexicon").lookup_all(["gimme", "other"]) == [readings] * 2


def test_a_lemma_in_angle_brackets_keeps_them():
    cohorts = [Cohort("<b>", [Reading("<b>", "a")]), Cohort("<i>")]
    rules = "ADD (z) (*) ;"
    expected = [
        Cohort(word, [Reading(word, tags)]) for word, tags in (("<b>", "a z"), ("<i>", "z"))
    ]
    assert Grammar(rules).apply(cohorts) == expected
    assert our_lines(rules, stream_of(cohorts)) == lines_of(stream_of(expected))
    unit = rb"^\<b\>/\<b\><a>$"
    assert our_lines("", unit, apertium=True) == [unit.decode()]


def test_a_line_end_in_a_word_or_tag_starts_no_line():
    word = 'a>"\n"<b'
    assert str(Cohort(word, [Reading("a\r", ["b\nc"])])) == '"<a>"\\n"<b>"\n\t"a\\r" b\\nc'
    added = our_lines('ADD ("x\\\ny") (a) ;', stream_of(COHORTS))
    assert added == ['"<w>"', '\t"w" a "x\\ny"', '\t"w" b']


def test_tags_that_rules_add_do_not_end_a_lexical_unit():
    written = our_lines(r"ADD (P$ b/c \\) (a) ;", rb"^w/w<a><d\/e>$", apertium=True)
    assert written == [r"^w/w<a><d\/e><P\$><b\/c><\\>$"]


def test_a_unit_of_open_brackets_is_read_in_one_pass():
    Grammar("").apply_stream(
        io.BytesIO(b"^" + b"<" * 10**5 + b"$"), sink := io.BytesIO(), apertium=True
    )
    assert sink.getvalue() == b"^" + rb"\<" * 10**5 + b"$"


def test_traces_and_reports_are_text_in_html():
    word = "<script>"
    grammar = Grammar('REMOVE:<i> (<b>) IF (0 ("<<script>>")) ; # <u>')
    cohorts = [Cohort(word, [Reading("<em>", "<b>"), Reading(word, "&lt;")])]
    for shown in (grammar.apply(cohorts, trace=True), grammar.report([cohorts], [["<b>"]])):
        html = shown._repr_html_()
        assert set(re.findall(r"</?(\w+)", html)) <= {"table", "caption", "tr", "th", "td"}
        assert "&lt;script&gt;" in html


@pytest.mark.parametrize("is_tag", [False, True])
def test_no_word_or_tag_breaks_a_learned_grammar(is_tag, vislcg3, tmp_path):
    odd = [*(own for own in ODD if own != "."), "a\nSELECT (V) ;", "a\\", "x" * 20_000]
    heads = [(f"w{i}", own) if is_tag else (own, "X") for i, own in enumerate(odd)]
    text = 6 * [[head, ("show", "NV"[i % 2]), (".", ".")] for i, head in enumerate(heads)]
    tagger = ConstraintTagger.train(text, caution=1)
    assert [tagger.tag(nltk.untag(sentence))[0] for sentence in text[: len(heads)]] == heads
    assert tagger.accuracy(text) > 0.9
    # A stream turns the first two into a space, and vislcg3 takes the lemma "\" for text.
    kept = (own for own in text[: len(heads) - 1] if own[0][0][-1] not in "\t\xa0\\")
    words = [word for sentence in kept for word, _ in sentence]
    theirs = vislcg3_lines(
        tagger.grammar.text, stream_of(Cohort(w, tagger.lexicon.lookup(w)) for w in words), tmp_path
    )
    ours = lines_of(stream_of(tagger.analyze(words)))
    shows = ([line for line in own if line.startswith('\t"show"')] for own in (ours, theirs))
    assert next(shows) == next(shows)
