import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nltk_ext import GrammarError, InvalidTypeError, InvalidValueError
from nltk_ext.cg import Cohort, Grammar, Reading, Settings
from nltk_ext.cg.runtime import kernel
from nltk_ext.cg.syntax import patterns
from tests.helpers.vislcg3 import (
    FEATURES,
    RandomCases,
    lines_of,
    our_lines,
    random_cohorts,
    random_grammar,
    stream_of,
)


def cohorts_of(text):
    """Words with readings split by "/" and tags by ",". A word "." is a delimiter."""
    return [
        Cohort("." if word == "." else "w", [Reading("w", r.split(",")) for r in word.split("/")])
        for word in text.split()
    ]


def run(rules, text):
    survivors = Grammar.fromstring(f'DELIMITERS = "<.>" ;\n{rules}').apply(cohorts_of(text))
    return " ".join("/".join(",".join(r.tags) for r in cohort.readings) for cohort in survivors)


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [
        ("SELECT (a) ;", "a,x/b/a,y c/d", "a,x/a,y c/d"),
        ("REMOVE (a) ;", "a,x/a,y a/b", "a,x/a,y b"),
        ("IFF (a) IF (1 (x)) ;", "a/b x a/b y", "a x b y"),
        ("REMOVE (a) IF (-1 (a)) ;", "a/b a/b a/b a/b", "a/b b a/b b"),
        ("REMOVE (a) IF (1C (b)) ;", "a/b a/b b", "a/b b b"),
        ("SECTION\nREMOVE (a) IF (1C (b)) ;", "a/b a/b b", "b b b"),
        ("SECTION\nREMOVE (a) (-1C (x)) ; REMOVE (y) ; SECTION\nREMOVE (b) ;", "x/y a/b", "x b"),
        ("SECTION\nREMOVE (a) (-1C (x)) ; SECTION\nREMOVE (y) ;", "x/y a/b", "x b"),
        ("AFTER-SECTIONS\nREMOVE (a) ; SECTION\nREMOVE (b) ;", "a/b", "a"),
        ("SELECT (a) OR (b) - (c) ;", "a,c/b,c/b", "a,c/b"),
        ("SELECT (a) + (b) ;", "a/b/b,a", "b,a"),
        ("LIST L = a (b c) ; SELECT L ;", "a/b/c,b", "a/c,b"),
        ("LIST L = a ; SET L = (a) ; SELECT L ;", "a/b", "a"),
        ("SELECT (*) - (a) ;", "a/b", "b"),
        ('"<x>" REMOVE (a) ; "<W>"i REMOVE (b) ;', "a/b", "a"),
        ("MAP (@x @y) (a) ; ADD (z) (a) ;", "a/b", "a,@y,@x/b"),
        ("ADD (@x @y) (a) ; REMOVE (@x) ;", "a", "a,@y"),
        ("ADD (@x) (a) ; ADD (z) (a) ;", "a", "a,@x,z"),
        ("REPLACE (x y) (a) ;", "a,b/c", "x,y/c"),
        ("SUBSTITUTE (a b) (x) (c) ;", "a,b,c/a,b", "x,c/a,b"),
        ("COPY (x) EXCEPT (b) (a) ;", "a,b/c", "a,b/a,x/c"),
        ('ADDCOHORT ("<n>" "n" x) BEFORE (b) ; REMCOHORT (a) ;', "a b", "x b"),
        ("LIST N = s p ; SELECT $$N IF (1 $$N) ;", "s/p p", "p p"),
        ("LIST N = s p ; SELECT (t) IF (1 $$N LINK 1 $$N) ;", "t/u s/p p", "t s/p p"),
        ("LIST N = s p ; SELECT (t) IF (1 $$N) (2 $$N) ;", "t/u s/p p", "t/u s/p p"),
        ("SELECT (<W=MAX>) ;", "<W:1>/<W:3>/x", "<W:3>"),
        ("REMOVE (<W<2>) ;", "<W:1>/<W:3>/x", "<W:3>/x"),
        ("ADD (VSTR:%U$1) (/^x-\\(.*\\)/r) ;", "x-ab/y", "x-ab,AB/y"),
        ("REMOVE (t) IF (1A (a)) ;", "t/u a/b t/t,x a/b", "t/u b t/t,x a/b"),
        ("REMOVE (a) IF (*-1W (x)) ;", "x . a/b", "x . b"),
        ("REMOVE KeepOrder (a) IF ((1 (x)) OR (2 (x))) ;", "a/b y x", "b y x"),
        ("SECTION\nADD (z) (a) ; SECTION\nREMOVE (y) ; SECTION\n", "a", "a,z,z"),
        ("", "a,b/b,a/c", "a,b/c"),
        ("REMOVE (a) ;", "", ""),
    ],
)
def test_rules(rules, before, after):
    assert run(rules, before) == after


@pytest.mark.parametrize(
    ("test", "holds", "fails"),
    [
        ("1 (a)", ["T a", "T b/a"], ["T", "T b a", "a T"]),
        ("-2C (a)", ["a x T", "a,x/a,y x T"], ["a/b x T", "a T", "a . T"]),
        ("NOT 1 (a)", ["T", "T b"], ["T b/a"]),
        ("NOT 1C (a)", ["T b/a"], ["T a/b"]),
        ("NEGATE 1C (a)", ["T a/b", "T b/a", "T"], ["T a"]),
        ("NOT 1 (a) LINK 1 (b)", ["T x b"], ["T x x", "T a b", "T"]),
        ("NEGATE 1 (a) LINK 1 (b)", ["T x b", "T a x"], ["T a b"]),
        ("1 (a) LINK NEGATE 1 (b) LINK 1 (c)", ["T a b x"], ["T a b c", "T x"]),
        ("*1 (a) LINK 1 (b)", ["T x a b"], ["T a x a b", "T . a b"]),
        ("**1 (a) LINK 1 (b)", ["T a x a b"], ["T a x a"]),
        ("*1C (a)", ["T b a"], ["T a/b a"]),
        ("*-1 (a) BARRIER (b)", ["a x T", "a/b T"], ["a b/x T"]),
        ("*1 (a) CBARRIER (b)", ["T b/x a"], ["T b a"]),
        ("NOT *1 (a) BARRIER (b)", ["T x a", "T b x a"], ["T b a"]),
        ("NEGATE *1 (a) BARRIER (b)", ["T b a"], ["T x a"]),
        ("0* (a) LINK 0 (l)", ["a T x a,l", "a,l x T"], ["T", "a,l a T"]),
        ("-1 (>>>)", ["T", "x . T"], ["x T"]),
        ("1 (<<<)", ["T x", "T . x"], ["T", "T x x"]),
        ("@1 (a) LINK @-1 (b)", ["a x T b"], ["x a T b", "a T b x"]),
        ('1 ("<\\\\.|z>"r)', ["T ."], ["T x"]),
        ("1 _S_DELIMITERS_", ["T ."], ["T x"]),
    ],
)
def test_contexts(test, holds, fails):
    for text in holds + fails:
        after = run(f"REMOVE (u) IF ({test}) ;", text.replace("T", "t/u"))
        assert ("t/u" not in after) == (text in holds), text


def window_ends(grammar, words):
    cohorts = [Cohort(word, [Reading(word, "a"), Reading(word, "b")]) for word in words]
    survivors = Grammar.fromstring(f"{grammar} REMOVE (a) IF (0 (<<<)) ;").apply(cohorts)
    return [i for i, cohort in enumerate(survivors, 1) if len(cohort.readings) == 1]


def test_long_windows_break_softly_at_300_and_hard_at_500():
    soft = 'SOFT-DELIMITERS = "<,>" ;'
    assert window_ends("", "x" * 1100) == [500, 1000, 1100]
    assert window_ends(soft, "x,x," + "x" * 296) == [300]
    assert window_ends(soft, "x,x," + "x" * 297) == [4, 301]
    assert window_ends(soft, "x" * 350 + ",x,x") == [351, 354]


def test_a_cohort_without_readings_is_seen_by_tests_and_kept():
    cohorts = [*cohorts_of("a/b"), Cohort("odd")]
    survivors = Grammar.fromstring('REMOVE (a) IF (1 ("<odd>")) ;').apply(iter(cohorts))
    assert survivors == [*cohorts_of("b"), Cohort("odd")]


def test_many_sets_and_many_kinds_of_reading():
    grammar = Grammar.fromstring("".join(f"REMOVE (t{i}) IF (1 (t{i + 1})) ;" for i in range(300)))
    for start in (250, 0, 100):
        cohorts = cohorts_of(" ".join(f"t{i}/x" for i in range(start, start + 50)))
        assert grammar.apply(cohorts) == cohorts_of("x " * 49) + cohorts[-1:]


def test_threads_that_start_together_get_one_engine():
    grammar = Grammar("".join(f"REMOVE (t{i}) IF (1 (u{i})) ;" for i in range(3000)))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: grammar.engine, range(4)))) == 1


def test_threads_may_share_a_grammar():
    rng = random.Random(5)
    text = random_grammar(rng, 30)
    inputs = [random_cohorts(rng, 20) for _ in range(300)]
    expected, grammar = list(map(Grammar(text).apply, inputs)), Grammar(text)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(grammar.apply, inputs)) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: Grammar("").apply(["the", "dog"]),
        lambda: Grammar("").apply(Cohort("dog")),
        lambda: Cohort("dog", ["N"]),
        lambda: Cohort(1),
        lambda: Reading("dog", [1]),
        lambda: Reading(None, "N"),
    ],
)
def test_wrong_kinds_of_input_are_refused(call):
    with pytest.raises(InvalidTypeError):
        call()


@pytest.mark.parametrize(
    ("rules", "limit"),
    [
        ("SECTION\nADD (x) (a) (NOT 0 (x)) ; SUBSTITUTE:loop ITERATE (x) (*) (x) ;", "repeated"),
        ("SECTION\nCOPY (x) (a) (NOT 0 (x)) ; REMOVE:loop (x) ;", "repeated"),
        ("ADD (x) (b) ; SECTION\nSUBSTITUTE:loop ITERATE (x) (x x) (x) ;", "10,000 tags"),
        ("SECTION\nCOPY:loop ITERATE (x) (a) ;", "10,000 readings"),
        ('ADDCOHORT:loop ("<n>" "n" a) AFTER (a) ;', "5,000 cohorts"),
        ("TEMPLATE t = (0 (a) LINK T:t) ; REMOVE:loop (a) (T:t) ;", "start with itself"),
        (f"REMOVE:loop (a) ({'**0 (a) LINK ' * 30}0 (a) LINK NOT 0 (b)) ;", "steps"),
    ],
    ids=["tags", "readings", "more tags", "more readings", "cohorts", "template", "scans"],
)
def test_a_grammar_that_would_never_end_is_stopped_by_name(rules, limit):
    grammar = Grammar.fromstring(rules)
    with pytest.raises(GrammarError, match=f":loop was stopped.*{limit}"):
        grammar.apply(cohorts_of("a/b a/b a/b a/b"))
    assert grammar.apply(cohorts_of("c")) == cohorts_of("c")


def test_a_regular_expression_that_would_never_end_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS_FOR_A_MATCH", 0.05)
    grammar = Grammar('REMOVE ("(a|aa|a?a)+(\\\\1)b"r) ;')
    for _ in range(2):
        with pytest.raises(GrammarError, match="never ends"):
            grammar.apply([Cohort("w", [Reading("a" * 200 + "cb", "x")])])
    assert grammar.apply(cohorts_of("c")) == cohorts_of("c")


@pytest.mark.parametrize("feature", FEATURES)
def test_the_engine_gives_the_same_compiled_and_as_plain_python(feature, monkeypatch):
    cases = RandomCases(random.Random(feature), feature)
    text, stream = cases.grammar(12), stream_of(cases.cohorts(25))
    compiled = our_lines(text, stream, trace=True)
    monkeypatch.setattr(kernel, "run", np.errstate(over="ignore")(kernel.run.__wrapped__))
    assert compiled == our_lines(text, stream, trace=True) != lines_of(stream)


def test_sub_readings_static_tags_and_text_come_back_as_objects():
    clitic = Reading("give", "V", Reading("it", "PRON"))
    before = [Cohort("gimme", [clitic, Reading("gimme", "N")], "LOUD", "<br>"), Cohort("now")]
    rules = "SELECT SUB:1 (PRON) (0 (LOUD)) (0 (META:/<br>/r)) ; ADD SUB:1 (OBJ) (PRON) ;"
    after = Cohort("gimme", [Reading("give", "V", Reading("it", "PRON OBJ"))], "LOUD", "<br>")
    assert Grammar(rules).apply(before) == [after, before[1]]


def test_settings():
    grammar = Grammar("SECTION\nREMOVE (a) IF (1C (b)) ; SECTION\nREMOVE (a) ;")
    cohorts = cohorts_of("a/b a/b b a/c")
    assert grammar.apply(cohorts, settings=Settings(sections=1)) == cohorts_of("b b b a/c")
    assert grammar.apply(cohorts, settings=Settings(1, max_runs=1)) == cohorts_of("a/b b b a/c")
    assert grammar.apply(cohorts, settings=Settings([2])) == cohorts_of("b b b c")
    with pytest.raises(InvalidValueError, match="hard_limit"):
        Settings(hard_limit=0)
