"""The engine beside vislcg3: on the outside cases, and on random ones."""

import json
import lzma
import random
import tarfile
from itertools import product

import pytest

from nltk_ext.cg import Cohort, Grammar, Reading
from tests.helpers.vislcg3 import (
    FEATURES,
    RandomCases,
    command,
    lines_of,
    our_lines,
    random_cohorts,
    read_cohorts,
    run_vislcg3,
    stream_of,
    vislcg3_lines,
)

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")

# Here rules make readings that tie for one place, and vislcg3 orders those by a hash of its own.
WITH_TIES = {"Append", "MapAdd_Different", "cohorts"}


def unordered(lines):
    readings = "\n".join(lines).replace("\n\t\t", " + ")
    return [sorted(cohort.split("\n")) for cohort in readings.split('\n"<')]


def test_the_small_cases(shared, tmp_path):
    cases = json.loads((shared / "cg3" / "small-cases.json").read_text(encoding="utf-8"))
    assert len(cases) > 100
    for case in cases:
        (tmp_path / "g").write_text(case["grammar"], encoding="utf-8")
        done = command("-g", tmp_path / "g", *case["args"].split(), input=case["input"])
        assert lines_of(done.stdout_bytes) == lines_of(case["output"]), case["name"]


def command_in(folder, input_name):
    flags = [word for path in folder.glob("args.txt") for word in path.read_text().split()]
    return command("-g", folder / "grammar.cg3", "-I", folder / input_name, *flags)


@pytest.mark.parametrize("folder", ["regression", "published/tests"])
def test_the_regression_cases(shared, folder):
    grammars = sorted((shared / "cg3" / folder).glob("*/grammar.cg3"))
    assert len(grammars) >= 25
    for grammar in grammars:
        done = command_in(grammar.parent, "input.txt")
        view = unordered if grammar.parent.name in WITH_TIES else list
        expected = lines_of(grammar.with_name("expected.txt").read_bytes())
        assert view(lines_of(done.stdout_bytes)) == view(expected), grammar.parent.name


@pytest.mark.parametrize("language", ["eng", "spa", "fra", "dan"])
def test_real_grammars(shared, language):
    folder = shared / "cg3" / "real" / language
    stream, expected = (
        lzma.decompress((folder / f"{name}.cg.xz").read_bytes()) for name in ("input", "expected")
    )
    text = (folder / "grammar.cg3").read_text(encoding="utf-8")
    ours, theirs = our_lines(text, stream), lines_of(expected)
    assert next((pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]), 0) == 0
    grammar = Grammar(text)
    assert Grammar(str(grammar)).rules == grammar.rules


PUBLISHED = """apertium-kaz apertium-nno-prefs apertium-nob apertium-nob-syn apertium-swe
apertium-tur fao-dis fin-dis irish kal-dis kal-functions kal-pre1 obt-bm omorfi omorfi-fgk sme-dis
sme-grc-dis sme-valency"""


@pytest.mark.parametrize("name", PUBLISHED.split())
def test_published_grammars(shared, name, tmp_path):
    with tarfile.open(shared / "cg3" / "published" / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / name
    ours = lines_of(command_in(folder, "input.cg").stdout_bytes)
    theirs = lines_of((folder / "expected.cg").read_bytes())
    assert next((pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]), 0) == 0


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("negation", ["", "NOT "])
@pytest.mark.parametrize("sign", ["", "S", "O", "SO", "W"])
def test_each_kind_of_step(negation, sign, tmp_path):
    rng = random.Random(1)
    readings = (
        [Reading("l", t) for t in rng.sample("abcd", rng.choice([1, 1, 2]))] for _ in range(80)
    )
    stream = stream_of(Cohort(rng.choice("www."), own) for own in readings)
    ends = ("", " BARRIER (b)"), ("", " LINK 1 (c)", " LINK *0 (d)")
    text = 'DELIMITERS = "<.>" ;\n' + "".join(
        f"ADD (t{i}) (*) ({negation}{scan}{offset}{careful}{sign} (a){barrier}{link}) ;\n"
        for i, (scan, offset, careful, barrier, link) in enumerate(
            product(("", "*", "**"), (0, 1, -2), ("", "C"), *ends)
        )
        if (scan or not barrier)
        and not (sign == "W" and scan and not offset)  # which crashes vislcg3
        and not (
            link and (sign == "SO" or (negation and sign in ("S", "W") and scan))
        )  # see the manual
    )
    assert our_lines(text, stream) == vislcg3_lines(text, stream, tmp_path)


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("features", ["", *FEATURES, "sub-readings+editing", "choices+unifying"])
def test_random_grammars(features, tmp_path):
    view, changed = unordered if features in WITH_TIES else list, 0
    for seed in range(21):
        cases = RandomCases(random.Random(f"{features} {seed}"), *filter(None, features.split("+")))
        text, stream = cases.grammar([1, 3, 8][seed % 3]), stream_of(cases.cohorts(60))
        ours = our_lines(text, stream)
        assert view(ours) == view(vislcg3_lines(text, stream, tmp_path)), text
        changed += ours != our_lines("", stream)
    assert changed > 10


@pytest.mark.usefixtures("vislcg3")
def test_random_grammars_on_objects_and_with_a_trace(tmp_path):
    for seed in range(20):
        cases = RandomCases(random.Random(seed))
        # vislcg3 also names an IFF that could remove nothing.
        text, cohorts = cases.grammar(12).replace("IFF", "SELECT"), cases.cohorts(100)
        theirs = vislcg3_lines(text, stream_of(cohorts), tmp_path, "--trace")
        assert our_lines(text, stream_of(cohorts), trace=True) == theirs, text
        survivors = Grammar(text).apply(cohorts)
        assert survivors == Grammar(text).apply(cohorts, trace=True), text
        assert survivors == read_cohorts("\n".join(our_lines(text, stream_of(cohorts)))), text


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("rate", [0.002, 0.01, 0.1])
def test_long_windows_break_where_vislcg3s_do(rate, tmp_path):
    text = 'DELIMITERS = ("<y>" e f g) ; SOFT-DELIMITERS = "<.>" ; SELECT (z) IF (-1 (>>>)) ;'
    cohorts = random_cohorts(random.Random(6), 4000, delimiter_rate=rate)
    cohorts = [Cohort(c.word, [Reading("p", "z"), *c.readings[:1]]) for c in cohorts]
    assert Grammar.fromstring(text).apply(cohorts) == run_vislcg3(text, cohorts, tmp_path)


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize(("first", "is_seen"), [("x", False), ("p", True)])
def test_a_failed_test_hides_a_sub_reading_as_in_vislcg3(first, is_seen, tmp_path):
    """After a p, the test for z is the first to be tried, and the one for p is then never run."""
    text = 'DELIMITERS = "<.>" ; ADD (k) (a) (1 (p)) (1 (z)) ; ADD (seen) (a) (1/1 (p)) ;'
    word = Cohort("w", [Reading("w", "a")])
    ends = Reading(".", first), Reading(".", "d", Reading(".", "p"))
    stream = stream_of([word, Cohort(".", ends[:1]), word, Cohort(".", ends[1:])])
    ours = our_lines(text, stream)
    assert ours == vislcg3_lines(text, stream, tmp_path)
    assert ('\t"w" a seen' in ours) == is_seen


AGREEMENT = """LIST MF = f m ; LIST SP = (sp un) ; TEMPLATE t = -1 (f) ;
SET A = (sg) + MF OR SP ; SET B = (sg) + (nt) OR SP ; SET C = (pl) OR SP ; SET D = A OR B OR C ;
SET E = MF - (sg) ; SET F = C OR E ;
SECTION
"""
HABITS = [
    *(f"ADD (Y) (*) - (Y) IF (0 $${name}) (1 $${name}) ;" for name in "ADEF"),
    *(f"SELECT $${name} IF (1C $${name}) ;" for name in "ADEF"),
    "SELECT (pl) IF (NOT T:t) ;",
    "SELECT (pl) IF (NOT T:t LINK -1 (m)) ;",
    "SELECT (pl) IF (NOT (-1 (f)) OR (-1 (m)) LINK -1 (sg)) ;",
    "SELECT (pl) IF (NEGATE NOT (-1 (f))) ; SELECT (m) IF ((NOT T:t) OR (5 (q)) LINK -1 (m)) ;",
    "REMCOHORT (pl) IF (1 (f)) ;",
    "SELECT (a b c) ; MAP (b a c) (f) ; MAP (c b a) (m) ;",
    "MAP (@a @b) (pl) ;",
    '"l" SELECT (m) ; "<w>" SELECT (f) ;',
]


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("rules", HABITS)
def test_habits_that_published_grammars_meet(rules, tmp_path):
    rng, kinds = random.Random(1), ["sg m", "sg f", "sg nt", "pl", "sp un", "pl m", "q", "m", "f"]
    readings = [*(Reading("l", tags) for tags in kinds), Reading("l", "pl", Reading("s", "z"))]
    stream = stream_of(Cohort("w", rng.sample(readings, rng.randint(1, 3))) for _ in range(300))
    ours = our_lines(AGREEMENT + rules, stream)
    assert ours == vislcg3_lines(AGREEMENT + rules, stream, tmp_path)
    assert ours != our_lines("", stream)


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize(
    "rule",
    [
        *(f"{action} SUB:* (t y)" for action in ("SELECT", "REMOVE", "IFF", "REMCOHORT")),
        "UNMAP UNSAFE SUB:* (t y)",
        'APPEND SUB:* ("n" N) (t y)',
        'ADDCOHORT SUB:* ("<n>" "n" N) AFTER (t y)',
    ],
)
def test_rules_that_take_all_the_parts_of_a_reading_together(rule, tmp_path):
    joined = Reading("a", "t @m", Reading("b", "u", Reading("c", "y @n")))
    cohorts = [
        Cohort("w", [joined, Reading("d", "t")]),
        Cohort("v", [Reading("e", "y"), Reading("f", "t y @m")]),
    ]
    ours = our_lines(f"{rule} ;", stream_of(cohorts))
    assert ours == vislcg3_lines(f"{rule} ;", stream_of(cohorts), tmp_path)
    assert ours != our_lines("", stream_of(cohorts))


def test_not_before_a_template_gives_a_warning():
    for test in ("NOT T:t", "NOT -1 T:t", "NOT (1 (a))"):
        with pytest.warns(SyntaxWarning, match="write NEGATE"):
            Grammar(f"{AGREEMENT} SELECT (pl) IF ({test}) ;")
