import pickle
import random

import pytest

import nltk_ext
from nltk_ext import GrammarError
from nltk_ext.cg import Cohort, Grammar, Reading
from nltk_ext.cg.syntax.parser import parse
from nltk_ext.cg.syntax.rules import Tag
from nltk_ext.english import brown_grammar
from tests.helpers.vislcg3 import FEATURES, RandomCases, random_cohorts

UNTIDY = """# A comment
delimiters = "<.>" ; Sets
list IF = a#b (c "d e") LIST "<;>" ;  # keywords are only keywords in their place
Set N=N = IF | (x) - ("y"ri) ;
Section first ;
"<w>" select:one target N=N if (not -1*C IF barrier (z) link1 (*)) ;;
END anything at all
"""
TIDY = """DELIMITERS = "<.>" ;
LIST IF = a\\#b (c "d e") LIST "<;>" ;
SET N=N = IF OR (x) - ("y"ri) ;

SECTION
"<w>" SELECT:one N=N IF (NOT *-1C IF BARRIER (z) LINK 1 (*)) ;
"""


def test_a_grammar_prints_back_in_a_tidy_form():
    assert str(Grammar.fromstring(UNTIDY)) == str(Grammar.fromstring(TIDY)) == TIDY


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("seed", range(3))
def test_a_printed_or_pickled_grammar_is_the_same_grammar(feature, seed):
    cases = RandomCases(random.Random(seed), feature)
    grammar, cohorts = Grammar.fromstring(cases.grammar(10)), cases.cohorts(50)
    expected = grammar.apply(cohorts)
    for again in (Grammar.fromstring(str(grammar)), pickle.loads(pickle.dumps(grammar))):
        assert again.rules == grammar.rules
        assert again.apply(cohorts) == expected


@pytest.mark.parametrize("word", ['"', "\\", ";", "#", "(", ")", "a b", '">" ;', "é", "r"])
def test_any_word_can_be_written_in_a_grammar(word):
    wordform, tag = Tag(f'"<{word}>"'), Tag(word)
    grammar = Grammar.fromstring(f"{wordform} SELECT ({tag}) ;")
    cohort = Cohort(word, [Reading("x", "other"), Reading("x", [word])])
    assert grammar.apply([cohort])[0].readings == cohort.readings[1:]


@pytest.mark.parametrize(("start", "newline"), [("\ufeff", "\n"), ("", "\r\n"), ("", "\r")])
def test_files_from_other_systems_read_the_same(tmp_path, start, newline):
    text = start + UNTIDY.replace("\n", newline)
    (tmp_path / "g.cg3").write_bytes(text.encode())
    for grammar in (Grammar.fromfile(tmp_path / "g.cg3"), Grammar.fromstring(text)):
        assert (str(grammar), grammar.rules[0].line) == (TIDY, 6)


def test_a_file_in_another_encoding_is_named_or_read_on_request(tmp_path):
    path = tmp_path / "latin.cg3"
    path.write_bytes("REMOVE (é) ;".encode("latin-1"))
    with pytest.raises(GrammarError, match=r"latin\.cg3 is not utf-8"):
        Grammar.fromfile(path)
    assert str(Grammar.fromfile(path, "latin-1").rules[0]) == "REMOVE (é) ;"


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "g.cg3").touch()
    with pytest.raises(GrammarError, match=r"g\.cg3 is empty"):
        Grammar.fromfile(tmp_path / "g.cg3")


def test_an_error_shows_its_place(tmp_path):
    path = tmp_path / "g.cg3"
    path.write_text("LIST Noun = N ;\nREMOVE (V) IF (1 Nuon) ;\n")
    with pytest.raises(GrammarError) as caught:
        Grammar.fromfile(path)
    assert str(caught.value).split("\n") == [
        f"{path}, line 2, column 18: the set Nuon is undefined at this point; did you mean Noun?",
        "    REMOVE (V) IF (1 Nuon) ;",
        "                     ^",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("REMOVE V ;", r"for the tag, write \(V\)"),
        ("SET A = A ;", "A is undefined"),
        ("LIST A = a ; LIST A = b ;", "A is already defined"),
        ("LIST A = ;", "expected a tag"),
        ("REMOVE () ;", "expected a tag"),
        ("SELCT (a) ;", "found SELCT; did you mean SELECT"),
        ("REMOVE (a) IF (1 (b) ;", r"expected .*'\)', but found ;"),
        ("REMOVE (a) IF (1 (b))", "found the end of the grammar"),
        ("REMOVE (a) IF (one (b)) ;", "expected a position"),
        ("REMOVE (a) IF (***1 (b)) ;", "expected a position"),
        ("REMOVE (a) IF (99999999999 (b)) ;", "at most"),
        ("REMOVE (a) IF (*1 (b) BARRIER (c) BARRIER (d)) ;", "already has a BARRIER"),
        ('REMOVE ("(a"r) ;', "regular expression"),
        ('REMOVE ("a) ;', "quote is never closed"),
        ("MOVE (a) AFTER (1 (b)) ;", "rule type MOVE is not supported"),
        ('"<a>" setparent:name (a) TO (1 (b)) ;', "rule type setparent is not supported"),
        ("EXTERNAL ONCE program (a) ;", "rule type EXTERNAL is not supported"),
        ("ADDRELATION (r) (a) TO (1 (b)) ;", "rule type ADDRELATION is not supported"),
        ("PARENTHESES = (a b c) ;", "needs pairs"),
        ("JUMP (tow) (a) ; SELECT:two (b) ;", "is named tow; did you mean two"),
        ("WITH (a) { SELECT (b) ;", "is never closed"),
        ("WITH (a) {" * 21, "at most 20 deep"),
        ("MERGECOHORTS (a) (b) WITH (1 (c)) ;", 'must start with a "<wordform>"'),
        ("STRICT-TAGS += Noun ; SELECT (Nuon) ;", "Nuon is not among the STRICT-TAGS.*Noun"),
        ('STRICT-TAGS += a ; OPTIONS += strict-baseforms ; SELECT ("a") ;', "STRICT-TAGS"),
        ("LIST A = a ; UNDEF-SETS = A ; SELECT A ;", "A is undefined"),
        ("CMDARGS += --dep-absolute ;", "--dep-absolute is not supported in CMDARGS"),
        ("CMDARGS += --num-windows many ;", "needs a number"),
        *(
            (f"{rule.replace('…', 'SUB:* (x)')} (a) ;", rf"SUB:\* is not supported for {rule[:3]}")
            for rule in ("MAP …", "ADD …", "REPLACE …", "SUBSTITUTE … (y)", "COPY …")
        ),
        ("REMOVE NEAREST (a) ;", "option NEAREST is not supported"),
        ("LIST N += b ;", r"N is undefined, so \+= cannot add"),
        ("SELECT (a) IF (p (b)) ;", "sign p in the position"),
        ("SELECT (a) IF (r:obj (b)) ;", "sign r: in the position"),
        ("TEMPLATE name = 1 (b) ; SELECT (a) (T:nmae) ;", "nmae is undefined; did you mean name"),
        ("INCLUDE missing.cg3 ;", "line 1, column 9: cannot read missing.cg3"),
        ("APPEND (x) (a) ;", 'must start with a "lemma"'),
        ("LIST A = a ; SET B = A - (b) ; MAP B (a) ;", "B is not a list of tags"),
        pytest.param(f"SELECT (a) {'(' * 9999}1 (b){')' * 9999} ;", "at most 50 deep", id="deep"),
        pytest.param("#" * 20_000_001, "at most 20,000,000 characters", id="long"),
    ],
)
def test_mistakes_and_unsupported_features_are_refused_by_name(text, message):
    with pytest.raises(GrammarError, match=message):
        Grammar.fromstring(text)


def test_a_compiled_grammar_is_recognised(tmp_path):
    (tmp_path / "g.bin").write_bytes(b"CG3B\0\0\x36\x44\xff\xfe")
    with pytest.raises(GrammarError, match=r"g\.bin is a compiled grammar.*give the source"):
        Grammar.fromfile(tmp_path / "g.bin")


def test_a_grammar_saved_by_an_earlier_release_keeps_its_order_of_tags():
    text = 'LIST New = a b c ; ADD New (x) ; ADD (<$1>v) ("(.*)"r) ;'
    cohorts = [Cohort("Pa", [Reading("P", "x")])]
    old, new = Grammar._from_state({"texts": [text]}), Grammar(text)
    for grammar, tags in ((old, "x a b c <P>"), (new, "x c a b <<Pa>>")):
        for again in (grammar, pickle.loads(pickle.dumps(grammar))):
            assert again.apply(cohorts)[0].readings == (Reading("P", tags),)


def test_a_saved_grammar_may_have_a_rule_that_is_now_refused():
    with pytest.warns(SyntaxWarning, match="changes only the main reading"):
        definition = parse("ADD SUB:* (x) (a) ;", "a model", str, is_saved=True)
    assert str(definition.before_sections[0]).startswith("ADD SUB:* (x)")


def test_a_list_that_swallows_the_next_rule_is_pointed_out():
    with pytest.warns(SyntaxWarning, match="line 2.*REMOVE is read as a tag.*';' missing"):
        assert Grammar.fromstring("LIST A = a\nREMOVE (b) ;").rules == ()


@pytest.mark.parametrize(
    ("text", "doubt", "rules"),
    [
        ("REMOVE (a)\nREMOVE (b) ;", "line 2.*';' is missing", ["REMOVE (a) ;", "REMOVE (b) ;"]),
        ('"<w>"\nREMOVE (a) ;', "line of its own", ["REMOVE (a) ;"]),
        ('"w" REMOVE (a) ;', "never applies", ['"w" REMOVE (a) ;']),
    ],
)
def test_slips_that_vislcg3_accepts_are_read_its_way_and_pointed_out(text, doubt, rules):
    with pytest.warns(SyntaxWarning, match=doubt):
        assert list(map(str, Grammar.fromstring(text).rules)) == rules


def test_included_files_are_found_beside_the_grammar_and_saved_with_it(tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets" / "a.cg3").write_text("INCLUDE b.cg3 ;")
    (tmp_path / "sets" / "b.cg3").write_text("LIST B = b ;")
    (tmp_path / "g.cg3").write_text("INCLUDE sets/a.cg3 ; REMOVE B ;")
    Grammar.fromfile(tmp_path / "g.cg3").save(tmp_path / "g.model")
    (tmp_path / "sets" / "b.cg3").write_text("\nINCLUDE ../g.cg3 ;")
    assert "LIST B = b ;" in str(nltk_ext.load(tmp_path / "g.model"))
    with pytest.raises(GrammarError, match=r"b\.cg3, line 2, column 9: .*circle.*a\.cg3 → "):
        Grammar.fromfile(tmp_path / "g.cg3")


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_damaged_grammar_is_read_or_refused_but_never_crashes():
    rng, text = random.Random(7), str(brown_grammar())[:1800].rpartition(";")[0] + ";"
    refused = 0
    for _ in range(400):
        at = rng.randrange(len(text))
        damaged = text[:at] + rng.choice(["", *'()";\\#*\n\0:']) + text[at + rng.randrange(4) :]
        try:
            Grammar.fromstring(damaged).apply(random_cohorts(rng, 3))
        except GrammarError:
            refused += 1
    assert 50 < refused < 350
