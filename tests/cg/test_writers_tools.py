"""Reading streams as cohorts, the report at the shell, and the list of a grammar's errors."""

import gzip
import io

import pytest

from nltk_ext import DataFileError, InvalidTypeError
from nltk_ext.cg import Cohort, Grammar, Reading, read_cohorts
from tests.helpers.vislcg3 import command, stream_of

THE = Cohort("the", [Reading("the", "DET")])
CAN = Cohort("can", [Reading("can", "NOUN Number=Sing"), Reading("can", "AUX")])
STOP = Cohort(".", [Reading(".", "PUNCT")])
RULES = """DELIMITERS = "<.>" ;
REMOVE:noun (NOUN) IF (-1 (DET)) ;
SELECT:unused (ADJ) ;
"""
REPORT = """The right reading is known for {known} cohorts.
1 of 2 rules fired.
rule           fired  removed  wrong  examples
REMOVE:2:noun      1        1      1  the [can NOUN Number=Sing] .

These rules never fired:
SELECT:3:unused
"""


def test_a_stream_is_read_as_it_was_written(tmp_path):
    odd = Cohort(
        "a b", [Reading("a b", "X @x @y", Reading("c", "Y")), CAN.readings[0]], "S", "<i>\n"
    )
    sentences = [[THE, CAN, STOP], [odd, Cohort("unknown"), STOP], [THE]]
    data = b"".join(map(stream_of, sentences))
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")))
    sources = data, data.decode(), io.BytesIO(data), io.StringIO(data.decode()), tmp_path / "a.gz"
    for source in (*sources, str(tmp_path / "a.gz")):
        assert read_cohorts(source) == sentences


def test_sentences_end_at_blank_lines_or_at_a_grammars_delimiters():
    data = stream_of([THE]) + b"\n" + stream_of([CAN, THE])
    assert read_cohorts(data) == [[THE], [CAN, THE]]
    assert read_cohorts(data, Grammar('DELIMITERS = "<can>" ;')) == [[THE, CAN], [THE]]


def test_apertiums_format_is_recognised():
    first, second = read_cohorts(b"^del/de<pr>+el<det>$ ^;/;<sent>$^x/*x$")
    assert first[0] == Cohort("del", [Reading("el", "det", Reading("de", "pr"))], text=" ")
    assert second == [Cohort("x", [Reading("*x")])]


def test_what_is_no_stream_is_refused(tmp_path):
    (tmp_path / "plain.txt").write_text("Just some words.")
    with pytest.raises(DataFileError, match=r"plain\.txt has no cohorts"):
        read_cohorts(tmp_path / "plain.txt")
    with pytest.raises(InvalidTypeError, match="a path, a file or bytes"):
        read_cohorts(3)
    assert read_cohorts(b"") == []


@pytest.fixture
def run(tmp_path):
    def run(gold_name, gold, stream=None):
        (tmp_path / "g").write_text(RULES)
        (tmp_path / gold_name).write_bytes(gold)
        stream = stream or stream_of([THE, CAN, STOP])
        return command("-g", tmp_path / "g", "--gold", tmp_path / gold_name, input=stream)

    return run


def test_the_report_against_a_gold_stream_whose_readings_have_more_tags(run):
    right = Cohort("can", [Reading("can", "NOUN Number=Sing @SUBJ")])
    assert run("gold", stream_of([THE, right, STOP])).stdout == REPORT.format(known="3 of 3")
    other = run("gold", stream_of([THE, CAN.with_readings(CAN.readings[1:]), STOP])).stdout
    assert "REMOVE:2:noun      1        1      0" in other


def test_the_report_on_a_marked_stream(run, tmp_path):
    marked = stream_of([THE, CAN, STOP]).replace(b"Sing", b"Sing <Correct!>")
    assert run("gold", marked).stdout == REPORT.format(known="1 of 3")
    alone = command("-g", tmp_path / "g", "--report", input=marked)
    assert alone.stdout == REPORT.format(known="1 of 3")
    unmarked = command("-g", tmp_path / "g", "--report", input=stream_of([THE]))
    assert "no reading of the input is marked <Correct!>" in unmarked.stderr


def test_the_report_against_a_treebank_that_is_tokenised_differently(run):
    words = ["Oh oh INTJ _", "the the DET _", "can can NOUN Number=Sing", ". . PUNCT _"]
    rows = (
        f"{i}\t{form}\t{lemma}\t{upos}\t_\t{features}\t_\t_\t_\t_\n"
        for i, (form, lemma, upos, features) in enumerate(map(str.split, words), 1)
    )
    assert run("gold.conllu", "".join(rows).encode()).stdout == REPORT.format(known="3 of 3")


def test_gold_for_another_text_is_refused(run):
    done = run("gold", stream_of([THE] * 99), stream_of([CAN] * 99))
    assert (done.exit_code, done.stdout) == (1, "")
    assert "part at the input's word 1" in done.stderr


def test_removing_one_copy_of_the_right_reading_is_not_wrong():
    report = Grammar("MAP (@a @b) (AUX) ; REMOVE (@a) ;").report([[CAN]], [["AUX"]])
    assert [(row.removed, row.wrong) for row in report] == [(0, 0), (1, 0)]


MISTAKES = """LIST Noun = N ;
SET Both = Noun OR Vreb ;
SELECT Both ;
SELCT Noun IF (1 ("a;b")) ; # a ; in a comment
WITH Nuon { REMOVE Noun ; } ;
REMOVE Noun IF (T:none) (1 ("(a"r)) ;
SET Less = Noun - (a) ; MAP Less Noun ;
REMOVE Noun ;
"""


def test_grammar_only_lists_every_error_once(tmp_path):
    (tmp_path / "g").write_text(MISTAKES)
    done = command("-g", tmp_path / "g", "--grammar-only")
    *errors, total = (line for line in done.stderr.split("\n") if line.startswith("Error: "))
    causes = "Vreb is undefined", "SELCT", "Nuon", "is bad", "template none", "not a list of tags"
    assert [cause in error for cause, error in zip(causes, errors, strict=True)] == [True] * 6
    assert (done.exit_code, total.endswith("has 6 errors")) == (1, True)
    (tmp_path / "g").write_text(RULES)
    assert command("-g", tmp_path / "g", "--grammar-only").exit_code == 0
