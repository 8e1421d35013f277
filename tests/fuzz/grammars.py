"""Damaged grammars are refused, or print back as themselves and give one result by each way in.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.grammars --seconds 300
"""

import io
import re

from nltk_ext import GrammarError, NltkExtError
from nltk_ext.cg import Grammar, Settings
from nltk_ext.cg.syntax.rules import ACTIONS
from tests.fuzz.texts import damaged, main
from tests.helpers.vislcg3 import FEATURES, RandomCases, lines_of, stream_of

RARE_STATEMENTS = r"""
ADD (VSTR:%U$1) ("\(.*\)"r) ;
SUBSTITUTE ("\(.+\)"r) ("$1$1"v) (a) ;
SUBSTITUTE ("<\(.*\)>"r) ("<%u$1>"v) (b) ;
SUBSTITUTE SUB:1 (s) (@m t) (s) ;
SUBSTITUTE ("p") (*) (a) ;
SUBSTITUTE (a b c d e f g h "p" "q" "Pq") (*) (*) ;
ADD (VSTR:n{$$U}{&&UV}) $$U (1 &&UV) ;
MAP $$U $$U (0* $$U + (f)) ;
SELECT ("\(p\)"ri) (1 (VSTR:"$1"r)) ;
REMOVE (a) (0 (/a__f/l)) (NOT 1 (META:/x/r)) ;
STATIC-SETS = U V ; SELECT (SET:U) (1 (VSTR:SET:V)) ;
SELECT (<W=MAX> a) (1f (a <W>1>)) ;
LIST F = a ^f (b g) ; SET G = F ^ (h) OR U \ V ∆ U ∩ U ; REMOVE G ;
SET I = U + (f) OR V - (g) ; SELECT $$I (-1 $$I) ;
TEMPLATE r = (1 (a)) OR (1 (b) LINK T:r) ; REMOVE (c) (T:r) (-1 T:r BARRIER V) ([U, V]) ;
REMOVE UNSAFE (a) (1A (b)) ;
REMOVE UNSAFE SUB:-1 (*) ;
UNMAP UNSAFE (@m) (-1A (*)) ;
REMCOHORT (a) (*1WA (b)) ;
REMCOHORT (*) ;
ADDCOHORT ("<n>" "n" * "m" @o z) BEFORE (a) (-1A (*)) ;
ADDCOHORT ("<$1>"v "n$1"v z) AFTER ("\(q\)"r) ;
LIST W = "<.*>"r ; ADDCOHORT $$W OR ("w" z) AFTER (f) + $$W ;
APPEND ("n" @m @n) (b) ;
COPY SUB:1 (@m @n) EXCEPT (s) BEFORE (f) (a) ;
REPLACE ("z" @m) (b) ; MAP SUB:1 (@m @n) (s) ;
ADD ITERATE (k) AFTER (a) (a) (NOT 0 (k)) ;
IFF REMEMBERX KEEPORDER (a) (*1X (b) LINK -1x (c)) (0x (*)) (@-1W (<<<)) ;
SOFT-DELIMITERS = a ; MAPPING-PREFIX = f ; SUBREADINGS = LTR ; OPTIONS += self-no-barrier ;
INCLUDE more ; INCLUDE STATIC more ; NULL-SECTION
""".strip().split("\n")
WORDS = [
    *ACTIONS,
    *"""SECTION LIST SET TEMPLATE INCLUDE END IF TARGET LINK NOT NEGATE BARRIER CBARRIER OR EXCEPT
    BEFORE AFTER ITERATE UNSAFE SUB:1 SUB:* SUB:-2 U V UV $$U &&UV $$UV &&U $$1:U T:t0 T:t1 (*) (a)
    0 1 -1 * ** 0* @0 @9 999999 A C W O o X x S N T t f /1 /* r i v l $1 %U {$$U} {9} {999} (?R)
    + - ^ ∆ ∩ "<x>" "p" "<.*>"r ".*"r <.*>r <W<MIN> _S_DELIMITERS_""".split(),
]


def read(path):
    if path != "more":
        raise GrammarError(f"cannot read {path}")
    return "LIST M = a ; REMOVE M (1 M) ;"


def random_case(rng):
    cases = RandomCases(rng, *rng.sample(FEATURES, rng.randrange(len(FEATURES))))
    lines = cases.grammar(rng.randrange(6)).split("\n")
    for statement in rng.sample(RARE_STATEMENTS, rng.randrange(5)):
        lines.insert(rng.randint(4, len(lines)), statement)
    return cases, "\n".join(lines)


def random_settings(rng):
    sections = rng.choice([None, None, 0, 1, [2, 1, 2]])
    limits = rng.choice([(300, 500), (2, 4), (1, 1)])
    flags = rng.random() < 0.2, rng.random() < 0.2
    return Settings(sections, *limits, *flags, rng.choice([0, 0, 1]), rng.randrange(3))


def case(rng):
    cases, text = random_case(rng)
    if rng.random() < 0.7:  # token by token, so that more of it still parses
        words = text.split(" ")
        for _ in range(rng.randrange(2)):
            words.insert(rng.randrange(len(words)), rng.choice(WORDS))
        text = " ".join(words)
    else:
        text = damaged(rng, text, WORDS)
    grammar = Grammar(text, read=read)
    try:
        assert Grammar(str(grammar)).rules == grammar.rules, text
    except NltkExtError as error:
        raise AssertionError(f"{text}\nprints as a bad grammar") from error
    cohorts, settings = cases.cohorts(rng.choice([0, 1, 5, 20, 70])), random_settings(rng)
    survivors = grammar.apply(cohorts, settings=settings)
    trace = grammar.apply(cohorts, True, settings)
    assert [c.word for c in trace] == [c.word for c in survivors], text
    assert set(re.findall(r"</?(\w+)", trace._repr_html_())) <= {"table", "tr", "th", "td"}
    repr(trace)
    repr(grammar.report([cohorts], [cohorts]))
    grammar.apply_stream(io.BytesIO(stream_of(cohorts)), sink := io.BytesIO(), False, settings)
    if re.fullmatch(rb'[\w "<>@:.\t\n]*', written := stream_of(survivors)):
        assert tags_by_line(sink.getvalue()) == tags_by_line(written), text


def tags_by_line(stream):
    return [sorted(line.split()) for line in lines_of(stream.replace(b'""', b""))]


if __name__ == "__main__":
    main(case, __doc__)
