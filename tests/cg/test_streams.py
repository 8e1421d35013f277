"""`nltk-ext cg` in a pipeline, in both stream formats."""

import io
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from conftest import unavailable
from nltk_ext import InvalidValueError
from nltk_ext.cg import Grammar, Settings
from nltk_ext.cg.formats import streams
from nltk_ext.cg.runtime import engine
from tests.helpers.vislcg3 import (
    RandomCases,
    command,
    lines_of,
    our_lines,
    stream_of,
    vislcg3_lines,
)

RULES = 'DELIMITERS = "<.>" ;\nREMOVE:verb (V) IF (-1 (D)) ;\n'
SENTENCE = '"<the>"\n\t"the" D\n"<can>"\n\t"can" N\n\t"can" V\n"<.>"\n\t"." P\n'
RESULT = SENTENCE.replace('\t"can" V\n', "")
ANALYSER = Path("/usr/share/apertium/apertium-eng-cat/eng-cat.automorf.bin")


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "g.cg3").write_text(RULES)
    return tmp_path / "g.cg3"


def start(grammar, *flags):
    main = "from nltk_ext.cli import main; main()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", main, "cg", "-g", grammar, *flags], **pipes)


@pytest.mark.usefixtures("vislcg3")
def test_text_and_odd_lines_pass_through_as_in_vislcg3(tmp_path):
    stream = (
        '<doc>\n\t"early" X\n"<the>" STATIC\n\t"the"  D \n<i>\n"<can>"\n  "can" N\n  "can" V\n'
        '# note\n"<a b>"\n\t"a b" <c> "d e"\n\tno quotes\n"<.>"\n</doc>\n<STREAMCMD:FLUSH>\n'
        f"{SENTENCE}<STREAMCMD:IGNORE>\n{SENTENCE}<STREAMCMD:RESUME>\n{SENTENCE}"
    ).encode()
    assert our_lines(RULES, stream) == vislcg3_lines(RULES, stream, tmp_path)


@pytest.mark.parametrize(
    "stream",
    ["\ufeff" + SENTENCE, SENTENCE.replace("\n", "\r\n"), SENTENCE.rstrip(), "\n\n" + SENTENCE],
    ids=["mark", "crlf", "no end", "blank lines"],
)
def test_streams_from_other_systems_read_the_same(stream):
    assert our_lines(RULES, stream.encode()) == lines_of(RESULT)


@pytest.mark.parametrize(
    "features", [(), ("spanning",), ("sub-readings",), ("spanning", "cohorts")]
)
def test_the_result_does_not_depend_on_how_the_stream_is_cut(features, monkeypatch):
    for seed in range(3):
        cases = RandomCases(random.Random(seed), *features)
        text, stream = cases.grammar(15), stream_of(cases.cohorts(300))
        settings = Settings(soft_limit=5, hard_limit=9)
        expected = our_lines(text, stream, settings=settings)
        with monkeypatch.context() as patch:
            patch.setattr(streams, "_CHUNK_BYTES", 97)
            patch.setattr(engine, "MOST_REMEMBERED", 200)
            assert our_lines(text, stream, settings=settings) == expected


def test_memory_stays_flat_on_a_stream_of_ever_new_words(monkeypatch):
    monkeypatch.setattr(engine, "MOST_REMEMBERED", 2000)
    monkeypatch.setattr(streams, "_CHUNK_BYTES", 1 << 14)
    monkeypatch.setenv("NLTK_EXT_THREADS", "1")  # or the peak varies with the pieces under way
    grammar, peaks = Grammar(RULES), []

    class Sink(io.RawIOBase):
        def write(self, data):
            return len(data)

    for sentences in (1000, 2000, 8000):  # the first starts the compiled kernel
        text = "".join(SENTENCE.replace("can", f"w{i}") for i in range(sentences))
        source = io.BytesIO(text.encode())
        tracemalloc.start(1) if peaks else None
        grammar.apply_stream(source, Sink())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_finished_window_comes_out_while_the_input_is_still_open(grammar):
    with start(grammar) as process:
        process.stdin.write(2 * SENTENCE.encode())
        process.stdin.flush()
        assert process.stdout.read(len(RESULT)).decode() == RESULT


def test_a_closed_pipe_ends_it_quietly(grammar):
    with start(grammar) as process:
        process.stdout.close()
        process.stdin.write(SENTENCE.encode())
        process.stdin.close()
        assert process.stderr.read() == b""


def test_files_and_flags(grammar, tmp_path):
    (tmp_path / "in").write_text(SENTENCE)
    assert command("-g", grammar, "-I", tmp_path / "in", "-O", tmp_path / "out").exit_code == 0
    assert lines_of((tmp_path / "out").read_text()) == lines_of(RESULT)
    for flag, line in [("-t", "REMOVE:2:verb"), ("--trace-name-only", "REMOVE:verb")]:
        assert f';\t"can" V {line}\n' in command("-g", grammar, flag, input=SENTENCE).stdout
    assert ";" not in command("-g", grammar, "--trace-no-removed", input=SENTENCE).stdout
    assert command("-g", grammar, "--grammar-only", input=SENTENCE).stdout == ""


@pytest.mark.parametrize(
    ("rules", "flags", "stream", "message"),
    [
        ("SELECT Noun ;", [], SENTENCE, "g.cg3, line 1, column 8: the set Noun is undefined"),
        ("SECTION\nCOPY:loop ITERATE (x) (N) ;", [], SENTENCE, "COPY:2:loop was stopped"),
        (RULES, [], SENTENCE.encode("utf-16"), "UTF-16"),
        (RULES, ["-a"], "^can/can<n>", "ends inside a lexical unit"),
        (RULES, ["-w"], SENTENCE, "not an option for CG-3's format"),
        (RULES, ["--sections", "a"], SENTENCE, "ranges such as"),
    ],
)
def test_a_mistake_gives_a_message_and_keeps_the_output_file(
    rules, flags, stream, message, grammar
):
    grammar.write_text(rules)
    (output := grammar.with_name("out")).write_text("old")
    done = command("-g", grammar, "-O", output, *flags, input=stream)
    assert (done.exit_code > 0, message in done.stderr, output.read_text()) == (True, True, "old")


def test_a_text_file_is_refused():
    with pytest.raises(InvalidValueError, match="binary mode"):
        Grammar(RULES).apply_stream(io.StringIO(SENTENCE), io.BytesIO())


def test_apertiums_format():
    rules = "REMOVE (v) IF (-1/1 (pr)) ; ADD (x) (adv) ;"
    stream = rb"[^b$] ^Del/de<pr>+el<det>$ ^a\/b/a\/b<n>/a<v>$, ^get up/get<adv># up$^z/*z$"
    expected = r"[^b$] ^Del/De<pr>+el<det>$ ^a\/b/a\/b<n>$, ^get up/get# up<adv><x>$^z/*z$"
    assert our_lines(rules, stream, apertium=True, surface_case=True) == [expected]


def test_the_mark_of_an_untranslated_word_stays_bare():
    assert our_lines("", b"^zork<n>/@zork<n>$", apertium=True) == ["^zork<n>/@zork<n>$"]


@pytest.mark.usefixtures("vislcg3")
@pytest.mark.parametrize("flags", [[], ["-n"]])
def test_marks_and_escapes_are_written_as_by_cg_proc(flags, tmp_path):
    places = "^XaX/XbX<n>$ ^aXa/Xb<n>/bX<v>$ ^Xa<n>/b<n>+Xc<v>$ ^a/Xb$ ^a/b<n>Xc$"
    signs = [*"@*#~&[]{}", *("\\" + sign for sign in "@*#~&[]{}^$/\\<>")]
    units = [places.replace("X", sign) for sign in signs]
    stream = " ".join([*units, r"^a<n\*m>/b<n\@m>$ ^a/b<\@s><n>$ ^a/b<n><@s><@t>$"]).encode()
    (tmp_path / "g").write_text('ADD (x) (v) OR (n@m) OR ("@b") ;')
    subprocess.run(["cg-comp", tmp_path / "g", tmp_path / "bin"], capture_output=True, check=True)
    theirs = subprocess.check_output(["cg-proc", *flags, tmp_path / "bin"], input=stream)
    ours = command("-g", tmp_path / "g", "-a", *flags, input=stream).stdout_bytes
    assert ours.split() == theirs.split()


def test_each_nul_finishes_what_came_before_it(grammar):
    with start(grammar, "-a", "-z") as process:
        for _ in range(2):
            process.stdin.write(b"^a/a<D>$ ^b/b<N>/b<V>$\0")
            process.stdin.flush()
            assert process.stdout.read(18) == b"^a/a<D>$ ^b/b<N>$\0"


@pytest.mark.usefixtures("vislcg3")
def test_behind_lt_proc_it_does_what_cg_proc_does(shared, brown, tmp_path):
    if not ANALYSER.exists():
        unavailable("on Debian, run: apt-get install apertium-eng-cat")

    def run(*words, stream=b""):
        return subprocess.run(words, input=stream, capture_output=True, check=True).stdout

    text = "\n".join(" ".join(word for word, _ in sentence) for sentence in brown.test[:300])
    stream = run("lt-proc", ANALYSER, stream=run("apertium-destxt", stream=text.encode()))
    rules = shared / "cg3" / "real" / "eng" / "grammar.cg3"
    run("cg-comp", rules, tmp_path / "g.bin")
    for flags in ([], ["-1"], ["-n"]):
        theirs = run("cg-proc", *flags, tmp_path / "g.bin", stream=stream)
        ours = command("-g", rules, "--apertium", *flags, input=stream).stdout_bytes
        assert ours.split(b"$") == theirs.split(b"$")
        assert len(ours) < 0.95 * len(stream)
