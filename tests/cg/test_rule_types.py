"""The rules, statements and options beyond choosing and editing readings, on worked cases."""

import pickle

import pytest

from nltk_ext import GrammarError
from nltk_ext.cg import Cohort, Grammar, Reading, Settings
from nltk_ext.cg.formats import streams
from tests.helpers.vislcg3 import command, lines_of, our_lines, stream_of, vislcg3_lines

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")


def cohorts(text):
    """ "a:N,V SG|b:N" is the word a with two readings, and then the word b with one."""
    pairs = (part.split(":", 1) for part in text.split("|"))
    return [Cohort(w, [Reading(w, tags) for tags in rest.split(",")]) for w, rest in pairs]


PAIRS = 'PARENTHESES = ("<[>" "<]>") ;'
# A grammar, its input, and its output. vislcg3 1.3.9 runs these.
CASES = [
    ("PROTECT (p) ; REMOVE (a) ; ADD (z) (*) ;", "w:p a,a,b", "w:p a,b z"),
    ("PROTECT (p) ; UNPROTECT (a) ; REMOVE (p) ;", "w:p a,p,b", "w:p,b"),
    ("PROTECT (p) ; SELECT (a) ;", "w:p,a,b", "w:p,a"),
    ("REMOVE IGNORED (a) ; ADD (z) (*) ;", "w:a,b", "w:a,b z"),
    ("REMOVE (a) ; ADD (z) (*) ; RESTORE (a) (b) ;", "w:a,b", "w:a,b z"),
    ("REMOVE DELAYED (a) ; ADD (y) (*) (0D (a)) ; ADD (z) (*) (0d (a)) ;", "w:a,b", "w:b z"),
    ("REMOVE UNMAPLAST (@x) ;", "w:a @x", "w:a"),
    ("REOPEN-MAPPINGS = @x ; ADD (z) (*) ;", "w:a @x,b @y", "w:a @x z,b @y"),
    ("SUBSTITUTE REPEAT (a) (b) (a) (1 (b)) ;", "u:a|v:a|w:b", "u:b|v:b|w:b"),
    (f"{PAIRS} SELECT (n) (-1 (d)) ;", "u:d|[:x|v:x|]:x|w:n,v", "u:d|[:x|v:x|]:x|w:n"),
    (f"{PAIRS} ADD ENCL_INNER (z) (n) ;", "u:n|[:x|v:n|]:x", "u:n|[:x|v:n z|]:x"),
    (f"{PAIRS} ADD ENCL_FINAL (z) (n) ;", "u:n|[:x|v:n|]:x", "u:n z|[:x|v:n z|]:x"),
    (f"{PAIRS} ADD (z) (n) (L (*) LINK -1 (d)) ;", "u:d|[:x|v:n|]:x", "u:d|[:x|v:n z|]:x"),
    ("ADD (z) (a) (*-1 (d) LINK 1 _TARGET_) ;", "u:d|v:a|w:a", "u:d|v:a z|w:a"),
    (
        "SUBSTITUTE (a) (z) (@x) (0 _SAME_BASIC_ + (@y)) ;",
        "w:a b @x,a @x,a @y",
        "w:a b @x,z @x,a @y",
    ),
    ("DELIMIT (d) ; ADD (z) (*) (-1 (>>>)) ;", "u:a|v:d|w:a", "u:a z|v:d|w:a z"),
    ("JUMP (on) (a) ;\nADD (y) (*) ;\nANCHOR on ;\nADD (z) (*) ;", "w:a", "w:a z"),
    ('SPLITCOHORT ("<$1>"v "$1"v * "<$2>"v "$2"v z) ("<(.)(.)>"r) ;', "uv:a|w:b", "u:a|v:z|w:b"),
    (
        'MERGECOHORTS ("<$1$2>"v "$1$2"v z) ("<(u)>"r) WITH (1 ("<(.)>"r)) ;',
        "u:a|v:a|w:a",
        "uv:z|w:a",
    ),
    ("SETVARIABLE (x) (1) (a) ; ADD (y) (VAR:x=2) ; ADD (z) (VAR:x=1) ;", "w:a", "w:a z"),
    ("SETVARIABLE (x) (*) (a) ; REMVARIABLE (x) (a) ; ADD (z) (VAR:x) ;", "w:a", "w:a"),
    ("LIST A = a ; ADD (y) A ; LIST A += b ; ADD (z) A ;", "w:a,b", "w:a y z,b z"),
    ("LIST A = a ; UNDEF-SETS = A ; LIST A = b ; SET A = A ; SELECT A ;", "w:a,b", "w:b"),
    ("LIST-TAGS += a b ; SELECT a (1 b) ;", "v:a,b|w:b", "v:a|w:b"),
    ("STRICT-TAGS += a ; PREFERRED-TARGETS = a ; SELECT a ;", "w:a,b", "w:a"),
    ("OPTIONS += ordered ; REMOVE (c) ;", "w:a b,b a,c", "w:a b,b a"),
    ('REMOVE (/"<w>"\\ "w"\\ a\\ b/l) ;', "w:a b,b a", "w:b a"),
    ('LIST A = "x"("y" a) b ; SELECT A ;', "w:a,b", "w:b"),
    ("ADD (z) (a) (NONE 1 (b)) (ALL 1 (c)) ;", "v:a|w:c", "v:a z|w:c"),
]
# These came with later releases of CG-3.
LATER_CASES = [
    ("WITH (a) (1 (b)) { REMOVE (c) ; ADD (z) (*) ; } ;", "u:a,c|v:b,c", "u:a z|v:b,c"),
    ("WITH (a) (*1 (b)) { REMOVE _C1_ + (c) ; } ;", "u:a,c|v:c,d|w:b,c", "u:a,c|v:c,d|w:b"),
    ("WITH (a) (*1 (b)) { ADD (z) (*) (jC1 (*) LINK 1 (d)) ; }", "u:a|v:b|w:d", "u:a z|v:b|w:d"),
    (
        "WITH (a) (1 (b)) { WITH _C1_ (1 (d)) { ADD (z) _C1_ ; } ; ADD (y) _C1_ ; } ;",
        "u:a|v:b|w:d",
        "u:a|v:b y|w:d z",
    ),
    ("SECTION\nSELECT (a) (1C (b)) ; WITH (b) { REMOVE (c) ; }", "v:a,c|w:b,c", "v:a|w:b"),
    ("SELECT (<W>MAX-5>) ;", "w:<W:10>,<W:7>,<W:5>", "w:<W:10>,<W:7>"),
    ("REMOVE NOMAPPED (a) ;", "w:a @x,a b,c", "w:a @x,c"),
    ("SUBSTITUTE (*) (z) (a) ;", "w:a b", "w:a b z"),
    ("CMDARGS += --unsafe ; REMOVE (a) ; ADD (z) (*) ;", "w:a", "w:z"),
    ("JUMP (END) (a) ; ADD (z) (*) ;", "w:a", "w:a"),
]


@pytest.mark.parametrize(("text", "before", "after"), CASES + LATER_CASES)
def test_worked_cases(text, before, after):
    grammar = Grammar(text)
    for own in (grammar, Grammar(str(grammar)), pickle.loads(pickle.dumps(grammar))):
        assert own.apply(cohorts(before)) == cohorts(after)
    assert grammar.apply(cohorts(before), trace=True) == cohorts(after)


@pytest.mark.usefixtures("vislcg3")
def test_vislcg3_agrees_with_the_worked_cases(tmp_path):
    for text, before, after in CASES:
        theirs = vislcg3_lines(text, stream_of(cohorts(before)), tmp_path)
        assert theirs == lines_of(stream_of(cohorts(after))), text


@pytest.mark.parametrize(
    "text",
    ["ANCHOR top ; JUMP (top) (*) ;", "ADD REPEAT (z) (*) ;", 'SPLITCOHORT ("<w>" "w" a) (a) ;'],
)
def test_a_rule_that_would_never_end_is_stopped(text):
    with pytest.raises(
        GrammarError, match=f"rule {text.split(' ; ')[-1].split()[0]}:1 was stopped"
    ):
        Grammar(text).apply(cohorts("w:a"))


FLAGGED = """MAP:one (@x) (a) ; SUBSTITUTE:two (b) (c) (b) ; ADD (z) (<<<) ;
SECTION
REMOVE:three (d) ;
AFTER-SECTIONS
ADD (§y) (*) ;
"""


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize(
    "flag",
    "-e -u --ordered --no-mappings --no-corrections --no-before-sections --no-sections "
    "--no-after-sections --no-magic-readings -p§".split(),
)
def test_flags_mean_what_they_do_in_vislcg3(flag, tmp_path):
    stream = stream_of([Cohort("t"), *cohorts("u:d|v:a,b,d|w:e f,f e|x:§m e")])
    theirs = vislcg3_lines(FLAGGED, stream, tmp_path, flag)
    ours = command("-g", tmp_path / "grammar.cg3", flag, input=stream)
    assert lines_of(ours.stdout_bytes) == theirs != our_lines(FLAGGED, stream)


def test_rules_are_chosen_by_their_names():
    settings = Settings(nrules="^t", nrules_v="wo")
    assert Grammar(FLAGGED).apply(cohorts("w:a,b,d"), settings=settings) == cohorts("w:a,b")


def test_a_setting_overrides_cmdargs_but_not_their_override():
    rules, text = "SECTION\nADD (y) (a) - (y) ; SECTION\nADD (z) (a) ;", cohorts("w:a")
    usual, forced = (Grammar(f"CMDARGS{own} += -s 1 ; {rules}") for own in ("", "-OVERRIDE"))
    assert usual.apply(text) == forced.apply(text, settings=Settings(2)) == cohorts("w:a y")
    assert usual.apply(text, settings=Settings(2)) == cohorts("w:a y z")


SENTENCE = '"<w>"\n\t"w" a\n"<.>"\n\t"." p\n'


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("chunk", [23, 100, 1 << 17])
@pytest.mark.parametrize(
    "stream",
    [
        f'"<v>"\n<IGNORE>\n{SENTENCE}<RESUME>\n{SENTENCE}',
        f"<IGNORE>\n{SENTENCE}<FLUSH>\n{SENTENCE}<RESUME>\n{SENTENCE}",
        f"{SENTENCE}<FLUSH>\n{SENTENCE}<EXIT>\n{SENTENCE}",
        f'text\n{9 * SENTENCE}"<v>"\n<EXIT>\n',
        f"<SETVAR:x>\n{3 * SENTENCE}<REMVAR:x>\n{SENTENCE}<SETVAR:x=1>\n{SENTENCE}"
        f"<FLUSH>\n{SENTENCE}",
        f'"<v>"\n<SETVAR:x>\n{3 * SENTENCE}',
        '"<u>"\n\t"u" a #1->2\n"<v>"\n\t"v" b #2->0\n',
    ],
    ids=["ignore", "flush", "exit", "late exit", "variables", "late variable", "dependencies"],
)
@pytest.mark.parametrize("rule", ["", "ADD (z) (VAR:x) ;"])
def test_the_streams_commands_act_as_in_vislcg3(rule, stream, chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_CHUNK_BYTES", chunk)
    rule = "ADD (z) (VAR:x) ;" if "VAR" in stream else rule
    text = f'DELIMITERS = "<.>" ; ADD (l) (p <<<) ; {rule}'
    stream = f"\n{stream}".replace("\n<", "\n<STREAMCMD:").encode()
    assert our_lines(text, stream) == vislcg3_lines(text, stream, tmp_path)
