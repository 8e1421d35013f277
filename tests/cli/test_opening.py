"""No command replaces an input, and one rule of names and packing holds for every file."""

import bz2
import gzip
import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext.lm import load_arpa
from tests.helpers.commands import invoke, run
from tests.helpers.processes import on_posix

STREAM = '"<w>"\n\t"w" a\n\t"w" b\n'
PACKINGS = {"gz": gzip, "bz2": bz2, "xz": lzma}


@pytest.fixture(autouse=True)
def more_files(files):
    Path("docs/pos").mkdir(parents=True)
    Path("docs/pos/a.txt").write_text("great")
    Path("inner.cg3").write_text("REMOVE (a) ;")
    Path("g").write_text("INCLUDE inner.cg3 ;")
    Path("x").write_text(STREAM)
    Path("words").write_text("zorp ADV")
    os.link("new.txt", "linked.svg")
    run("train tagger gold.txt --method hmm -o h")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(line):
    line = line.replace("nltk-ext", f"{sys.executable} -m nltk_ext")
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "line",
    [
        "classify -m c docs -o docs/pos/a.txt",
        "train classifier docs -o docs/pos/a.txt",
        "train classifier reviews.csv --calibrate docs -o docs/pos/a.txt",
        "classify -m c new.txt -o linked.svg",
        "classify -m c new.txt -o c",
        "cg -g g -I x -O g",
        "cg -g g -I x -O inner.cg3",
        "cg -g g -I x -O x",
        "train tagger gold.txt --method constraint --resolver h -o h",
        "train tagger gold.txt --method constraint --grammar g -o inner.cg3",
        "train tagger gold.txt --method constraint --grammar g --save-grammar g -o m",
        "train lm cats.txt --held-out new.txt -o new.txt",
        "tag --lexicon words -o words a b",
        "generate -m l -o l",
        "evaluate -m l -m l new.txt --plot linked.svg",
    ],
)
def test_an_input_is_never_replaced(line):
    before, done = contents(), invoke(line)
    assert (done.exit_code, "is an input, so it cannot also be" in done.stderr) == (1, True)
    assert contents() == before


@on_posix
@pytest.mark.parametrize("rest", ["-o new.txt < new.txt", "new.txt >> new.txt"])
def test_standard_streams_are_inputs_and_outputs_too(rest):
    before, done = contents(), shell(f"nltk-ext classify -m c {rest}")
    assert (done.returncode, "is an input" in done.stderr, contents()) == (1, True, before)


@on_posix
def test_a_descriptor_is_written_in_place():
    Path("log").write_text("earlier\n")
    shell("nltk-ext classify -m c new.txt -o /dev/stdout >> log")
    shell("nltk-ext classify -m c new.txt -o /dev/fd/3 3>> log")
    assert Path("log").read_text() == "earlier\npos\nneg\npos\nneg\n"
    shell("nltk-ext train classifier reviews.csv -o /dev/stdout | cat > piped")
    assert Path("piped").read_bytes() == Path("c").read_bytes()


@pytest.mark.parametrize("suffix", PACKINGS)
def test_every_file_can_be_packed(suffix):
    packing = PACKINGS[suffix]

    def packed(name):
        Path(f"{name}.{suffix}").write_bytes(packing.compress(Path(name).read_bytes()))
        return f"{name}.{suffix}"

    for line, name in [
        ("train classifier reviews.csv -o", "m.model"),
        ("train lm cats.txt -o", "m.arpa"),
        ("tag -m h new.txt -o", "t.conllu"),
        ("classify -m c new.txt -o", "o.csv"),
        ("cg -g g -I x -O", "o"),
    ]:
        run(f"{line} {name}")
        run(f"{line} {name}.{suffix}")
        assert packing.decompress(Path(f"{name}.{suffix}").read_bytes()) == Path(name).read_bytes()
    assert run(f"classify -m m.model.{suffix} {packed('new.txt')}") == "pos\nneg\n"
    assert run("classify -m c", packing.compress(b"dull")) == "neg\n"
    assert run(f"cg -g {packed('g')} -I {packed('x')}") == Path("o").read_text()
    assert "zorp/RB" in run(f"tag --lexicon {packed('words')} we ran zorp")
    assert load_arpa(f"m.arpa.{suffix}").score("cat") == load_arpa("m.arpa").score("cat")
    Path("cut").write_bytes(Path(f"m.model.{suffix}").read_bytes()[:-9])
    with pytest.raises(nltk_ext.ModelFileError, match="cut short"):
        nltk_ext.load("cut")


def test_a_model_is_known_by_its_content():
    run("train lm cats.txt -o m.arpa")
    shutil.copy("m.arpa", "model.lm")
    assert run("score -m model.lm cats.txt") == run("score -m m.arpa cats.txt")
    shutil.copy("c", "unpacked.model.gz")
    assert run("classify -m unpacked.model.gz new.txt") == "pos\nneg\n"


def test_the_encoding_is_also_that_of_an_arpa_file_which_is_not_utf_8():
    run("train lm -o utf8.arpa", "café au lait")
    Path("latin.arpa").write_bytes(Path("utf8.arpa").read_text("utf-8").encode("latin-1"))
    Path("latin.txt").write_bytes("café".encode("latin-1"))
    expected = run("score -m utf8.arpa", "café")
    for name in ("latin.arpa", "utf8.arpa"):
        assert run(f"score -m {name} latin.txt --encoding latin-1") == expected
    assert run("generate -m latin.arpa --encoding latin-1 café").startswith("café")
