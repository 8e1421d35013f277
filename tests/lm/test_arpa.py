import gzip
import json
import math
import random
import sys
import tracemalloc
from pathlib import Path

import pytest

from nltk_ext import ArpaError, NltkExtError
from nltk_ext.lm import MLE, KatzBackoff, Laplace, StupidBackoff, load_arpa
from tests.fuzz import arpa
from tests.fuzz.texts import outcome
from tests.helpers.language_models import BACKING_OFF, contexts_for, fitted, random_sents
from tests.helpers.processes import finished

SENTS, OTHERS = random_sents(1, 80, words=30), random_sents(2, 30, words=40)
SMALL = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.5\t</s>
-0.25\tcafé\t-0.125
-2.5E-1\ta\xa0b\t+1e-1

\\2-grams:
-0.75\t<s> café\t-2
-.5\tcafé </s>

\\3-grams:
-0.0625\ta\xa0b a\xa0b café

\\end\\
"""


@pytest.fixture(params=["whole", "in small pieces"])
def any_pieces(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr("nltk_ext.lm.arpa.reader._BLOCK", 23)
        monkeypatch.setattr("nltk_ext.lm.arpa.listing._FIRST_ROOM", 1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.arpa"


def log10(lm, word, context):
    return math.log10(lm.score(word, context))


def test_the_toolkits_files_give_their_scores(shared, path, any_pieces):
    folder = shared / "arpa"
    expected = json.loads((folder / "expected-log10.json").read_text())
    sents = [line.split() for line in (folder / "test.txt").read_text().splitlines()]
    assert set(expected) == {file.name for file in folder.glob("*.arpa*")}
    for name, wanted in expected.items():
        original = load_arpa(folder / name)
        original.save_arpa(path)
        for lm in (original, load_arpa(path)):
            for sentence, own in zip(sents, wanted, strict=True):
                padded = ["<s>", *sentence, "</s>"]
                found = [log10(lm, padded[i], padded[:i]) for i in range(1, len(padded))]
                assert found == pytest.approx(own, abs=1e-5), name
            assert lm.logscore_sents(sents) == pytest.approx(
                [sum(w) * math.log2(10) for w in wanted], abs=1e-4
            )


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: f"See \\data\\ below\n\n{text}and after".encode(),
        lambda text: text.replace("\t", "  ").replace("\n", " \n\n ").replace("=", " = ").encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_a_file_however_it_was_saved(path, saved, any_pieces):
    path.write_bytes(saved(SMALL))
    lm, odd = load_arpa(path), "a\xa0b"
    assert sorted(lm.vocab) == ["</s>", "<UNK>", "<s>", odd, "café"]
    assert log10(lm, "</s>", ["<s>", "café"]) == pytest.approx(-2 - 0.5)
    assert log10(lm, "new", ["<s>", "café"]) == pytest.approx(-2 - 0.125 - 1)
    assert log10(lm, "café", [odd, odd]) == pytest.approx(-0.0625)  # its parts are not listed
    assert log10(lm, "café", [odd]) == pytest.approx(0.1 - 0.25)
    assert lm.explain("café", [odd]).title.endswith("seen at order 1")
    assert lm.generate_sentence(random_seed=1) == lm.generate_sentence(random_seed=1)


@pytest.mark.parametrize("seed", range(5))
def test_repeated_lines_in_any_order_are_taken_as_kenlm_takes_them(kenlm, path, seed, any_pieces):
    KatzBackoff.train(SENTS).save_arpa(path)
    rng, sections = random.Random(seed), path.read_text().split("\n\n")[1:-1]
    header, body = ["\\data\\"], []
    for n, (heading, *lines) in enumerate(map(str.splitlines, sections), start=1):
        for line in [lines[0], *rng.choices(lines, k=15)]:
            _, ngram, *weight = line.split("\t")
            lines.append("\t".join([f"{-rng.random():.4f}", ngram, *["-0.25"] * len(weight)]))
        rng.shuffle(lines)
        header.append(f"ngram {n}={len(lines)}")
        body += ["", heading, *lines]
    path.write_text("\n".join([*header, *body, "", "\\end\\", ""]))
    theirs, sents = kenlm.Model(str(path)), SENTS + OTHERS
    found = [theirs.score(" ".join(sentence)) * math.log2(10) for sentence in sents]
    assert load_arpa(path).logscore_sents(sents) == pytest.approx(found, abs=1e-4)


def test_the_first_of_two_lines_counts_even_if_its_context_is_not_listed(path, any_pieces):
    again = "-3\ta\xa0b a\xa0b café\n"
    text = SMALL.replace("3=1", "3=2").replace("\n\\end", f"{again}\\end")
    path.write_text(text, encoding="utf-8")
    assert log10(load_arpa(path), "café", ["a\xa0b"] * 2) == pytest.approx(-0.0625)


def test_reading_takes_less_memory_than_the_file_has_bytes(path):
    KatzBackoff.train(SENTS).save_arpa(path)
    load_arpa(path)  # loads the kernels
    path.write_text(path.read_text().replace("\n", " " * 100_000 + "\n"))
    tracemalloc.start()
    load_arpa(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_another_encoding(path):
    path.write_text(SMALL, encoding="latin-1")
    with pytest.raises(ArpaError, match="line 10: a word is not utf-8"):
        load_arpa(path)
    assert "café" in load_arpa(path, "latin-1").vocab


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", r"line 1: an ARPA file has a line \\data\\"),
        ("ngram 1=5\nngram 2=2\nngram 3=1", "", "expected ngram 1=COUNT"),
        ("ngram 2=2", "ngram 4=2", "line 3: expected the count of 2-grams"),
        ("ngram 2=2", "ngram 2=1", "line 15: there are more 2-grams than the 1"),
        (
            "ngram 2=2",
            f"ngram 2={10**17}",
            r"line 17: the header gives \d+ 2-grams, but there are 2",
        ),
        ("ngram 1=5", f"ngram 1={10**17}", r"line 13: the header gives \d+ 1-grams"),
        ("\\2-grams:", "\\3-grams:", r"line 13: expected \\2-grams:"),
        ("\\end\\", "\\4-grams:", r"line 20: expected \\end\\"),
        ("-0.75", "nan", "line 14: a line must start with a log probability"),
        ("-0.75", "-0,75", "line 14: a line must start with a log probability"),
        ("-0.75", "-1e", "line 14: a line must start with a log probability"),
        ("-0.75", "0.75", "line 14: a log probability cannot be above 0"),
        ("café </s>", "café", "line 15: a 2-gram needs 2 words"),
        ("café </s>", "café tea", "line 15: a word of this 2-gram is not among the 1-grams"),
        ("café </s>", "café </s> </s>", "line 15: only a backoff weight can follow"),
        ("\t-2\n", "\t-2 -3\n", "line 14: a line ends with its backoff weight"),
        ("\t-2\n", "\tinf\n", "line 14: this backoff weight is too large"),
        ("\t-2\n", "\t299.95\n", "line 14: this backoff weight is too large"),  # after 0.1
        ("-0.75", "-infamous", "line 14: a line must start with a log probability"),
    ],
)
def test_a_malformed_file_gives_its_line_and_the_cause(path, old, new, message, any_pieces):
    path.write_text(SMALL.replace(old, new), encoding="utf-8")
    with pytest.raises(ArpaError, match=message):
        load_arpa(path)


def test_a_file_cut_anywhere_is_refused(path, any_pieces):
    for whole, start in ((SMALL.rstrip().encode(), 6), (gzip.compress(SMALL.encode()), 2)):
        for size in range(start, len(whole)):
            path.write_bytes(whole[:size])
            with pytest.raises(ArpaError, match="cut short"):
                load_arpa(path)


def test_a_damaged_file_gives_its_own_numbers_or_is_refused(any_pieces):
    assert {outcome(arpa.case, seed) for seed in range(500)} == {"ran", "refused"}


def test_a_wrong_name_for_the_encoding_is_refused(path):
    path.write_text(SMALL, encoding="utf-8")
    with pytest.raises(NltkExtError, match="'ansi' is not the name of an encoding"):
        load_arpa(path, "ansi")


UNDER_A_CAP = """
import resource
from nltk_ext import ArpaError
from nltk_ext.lm import load_arpa
load_arpa({0!r}[0])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 800_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(resource.getrusage(0)[:2])) + 20,) * 2)
for path in {0!r}[1:]:
    try:
        print(load_arpa(path))
    except ArpaError as error:
        print(error)
"""


def of_one_order(order, lines):
    sizes = [10, *[0] * (order - 2), len(lines)]
    sections = [[f"-1 {word}" for word in range(10)], *[[]] * (order - 2), lines]
    text = ["\\data\\", *(f"ngram {n}={size}" for n, size in enumerate(sizes, 1))]
    for n, section in enumerate(sections, 1):
        text += [f"\\{n}-grams:", *section]
    return "\n".join([*text, "\\end\\"]).encode()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_file_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    rng = random.Random(1)
    long_lines = ["-1 " + " ".join(rng.choices("0123456789", k=100)) for _ in range(20_000)]
    files = {
        "": SMALL.encode(),
        "over 100 times its size": gzip.compress(bytes(10**7)) * 1000,
        "the order can be at most 100": of_one_order(101, []),
        "it has over 5,000,024 n-grams": of_one_order(100, long_lines),
        "expected \\1-grams:": SMALL.replace("\\1-", f"a{' ' * 10**7}").encode(),
        "there are 2": SMALL.replace("ngram 2=2", f"ngram 2={10**17}").encode(),
    }
    paths = [str(tmp_path / str(i)) for i in range(len(files))]
    for path, data in zip(paths, files.values(), strict=True):
        Path(path).write_bytes(data)
    status, output, errors = finished(UNDER_A_CAP.format(paths))
    assert (status, errors) == (0, "")
    for line, message in zip(output.splitlines(), list(files)[1:], strict=True):
        assert message in line


def written_models():
    yield from (model.train(SENTS, order) for model in BACKING_OFF for order in (1, 2, 4))
    yield KatzBackoff.train(SENTS, 3, OTHERS, min_counts=[1, 2, 2], unk_cutoff=2)
    yield KatzBackoff.train([["a"]], 5)
    yield fitted(KatzBackoff, 2, SENTS)
    yield Laplace.train(SENTS, 1)
    yield KatzBackoff.train([["<unk>", "東京", "a\xa0b", "\\end\\", "-1", "w0"]], unk_label="<unk>")


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
def test_a_written_model_reads_back(tmp_path, name):
    for lm in written_models():
        lm.save_arpa(tmp_path / name)
        again = load_arpa(tmp_path / name)
        assert again.logscore_sents(OTHERS) == pytest.approx(lm.logscore_sents(OTHERS), abs=1e-6)
        for h in contexts_for(SENTS, lm.order):
            assert again.score("東京", h) == pytest.approx(lm.score("東京", h), rel=1e-6)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_kenlm_scores_a_written_model_as_we_do(kenlm, path):
    for lm in written_models():
        lm.save_arpa(path)
        theirs = kenlm.Model(str(path))
        found = [theirs.score(" ".join(sentence)) * math.log2(10) for sentence in OTHERS]
        assert found == pytest.approx(lm.logscore_sents(OTHERS), abs=1e-4)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: MLE.train(SENTS), "never backs off"),
        (lambda: Laplace.train(SENTS, 2), "never backs off"),
        (lambda: StupidBackoff.train(SENTS), "unseen contexts"),
        (lambda: fitted(KatzBackoff, 3, SENTS), "its padding is 2 <s>"),
        (lambda: KatzBackoff.train([["New York"]]), "the word 'New York'"),
        (lambda: KatzBackoff.train([["a\n-1"]]), "no white space"),
        (lambda: KatzBackoff.train([[""]]), "the word ''"),
        (lambda: KatzBackoff.train([["\ud800"]]), "UTF-8"),
        (lambda: KatzBackoff.train([["<unk>"]]), "unk_label='<unk>'"),
    ],
)
def test_what_arpa_cannot_express_is_refused(path, make, reason):
    path.write_text("kept")
    with pytest.raises(NltkExtError, match=reason):
        make().save_arpa(path)
    assert path.read_text() == "kept"
