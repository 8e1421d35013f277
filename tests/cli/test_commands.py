"""`train`, `classify`, `tag`, `score` and `generate`, against the same work in Python."""

import doctest
import gzip
import json
import math
import re
import shlex
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import nltk
import pytest

import nltk_ext
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.cli import expanded, inputs, main
from nltk_ext.cli.models import ENGLISH_TAGSETS, LANGUAGE_MODEL, METHODS, methods_of
from nltk_ext.corpus import read_labeled, read_sents, read_tagged_sents
from nltk_ext.tag import HMMTagger
from tests.helpers.commands import TRANSCRIPT, invoke, run
from tests.helpers.conllu import CONLLU, rows


@pytest.mark.usefixtures("corpora")
def test_the_manuals_examples():
    steps = [step for step in TRANSCRIPT if not step[0].startswith("cat ")]
    assert len(steps) > 8
    for line, expected in steps:
        echo, _, arguments = line.partition("nltk-ext ")
        output = run(arguments, echo and shlex.split(echo)[1])
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, output, flags), f"{line}\n{output}"


def test_each_help_has_an_example_that_parses():
    groups = [("", main), *main.commands.items()]
    groups += [(f"train {name}", c) for name, c in main.commands["train"].commands.items()]
    for name, command in groups:
        assert f"nltk-ext {name}".strip() in " ".join(run(f"{name} --help").split())
        example = command.help.partition("Example: ")[2].partition("nltk-ext ")[2]
        assert example.startswith(name)
        assert "Usage:" in run(f"{example.partition('<')[0]} --help")


@pytest.mark.parametrize("method", METHODS)
def test_each_method_trains_what_python_does(method):
    kind, class_name, _ = METHODS[method]
    command, name, read = {
        "classifier": ("classifier", "reviews.csv", read_labeled),
        "tagger": ("tagger", "gold.txt", read_tagged_sents),
        "language model": ("lm", "cats.txt", partial(read_sents, split="spaces")),
    }[kind]
    said, trained = run(f"train {command} {name} --method {method} -o m"), type(nltk_ext.load("m"))
    assert trained.__name__ in said
    assert class_name in (trained.__name__, "train_best")
    (nltk_ext.classify.train_best if method == "best" else trained.train)(read(name)).save("python")
    assert Path("m").read_bytes() == Path("python").read_bytes()


def test_options_reach_the_model():
    run("train classifier --binary --ngrams 2 --alpha 0.5 -o m", Path("reviews.csv").read_text())
    pairs = read_labeled("reviews.csv")
    MultinomialNBClassifier.train(pairs, 0.5, True, 2, tokenizer="punctuation").save("python")
    assert Path("m").read_bytes() == Path("python").read_bytes()
    Path("more.csv").write_text("text,label\ngreat,pos\ndull,neg\n")
    run("train classifier reviews.csv --calibrate more.csv -o m")
    assert run("classify -m m new.txt") == run("classify -m c new.txt")
    assert len({run(f"classify -m {m} new.txt --to probabilities") for m in "mc"}) == 2
    for method in methods_of(LANGUAGE_MODEL):
        if "held_out" in METHODS[method].options:
            run(f"train lm cats.txt --method {method} --held-out new.txt -o m")
            model = nltk_ext.load("m")
            tuned = type(model).train(
                read_sents("cats.txt"), 3, read_sents("new.txt", split="spaces")
            )
            assert model.parameters() == tuned.parameters()


def test_parts_are_the_fixed_split():
    lines = "".join(f"w{i}\n\n" for i in range(20))
    for part, numbers in (("dev", [8, 18]), ("test", [9, 19])):
        run(f"train lm --part {part} -o m", lines)
        assert {w for w in nltk_ext.load("m").vocab if w[0] == "w"} == {f"w{i}" for i in numbers}
    assert "16 sentences" in run("train lm --part train -o m", lines)


def test_a_learned_grammar_is_written_out():
    Path("own.cg3").write_text("# mine\nREMOVE (VERB) IF (-1C (DET)) ;\n")
    run("train tagger gold.txt --method hmm -o h")
    run("train tagger gold.txt --method constraint --grammar own.cg3 --resolver h "
        "--save-grammar all.cg3 -o m")  # fmt: skip
    assert "# mine" in Path("all.cg3").read_text()
    assert Path("all.cg3").read_text().strip() == nltk_ext.load("m").grammar.text.strip()


def test_labels_stay_beside_their_lines():
    assert run("classify -m c", "great\n\ndull") == "pos\n\nneg\n"
    assert run("classify -m c reviews.csv - new.txt", "dull").split() == (
        "pos pos neg neg neg pos neg".split()
    )
    run("classify -m c -o out.jsonl.gz", "\ngreat\n")
    empty, great = map(json.loads, gzip.decompress(Path("out.jsonl.gz").read_bytes()).splitlines())
    assert (empty["label"], great["label"], great["text"]) == (None, "pos", "great")
    # "great" is 2 of pos's 9 tokens and none of neg's 8, and there are 11 words.
    assert great["probabilities"]["pos"] == pytest.approx(3 / 20 / (3 / 20 + 1 / 19))
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("dull\ndull and\ngreat")
    assert run("classify -m c docs") == f"neg\t{Path('docs/a.txt')}\n"


def test_models_from_python_classify_too():
    MultinomialNBClassifier.train([(["good"], 1), (["bad"], "a\nb")]).save("m")
    assert run("classify -m m", "good\nbad") == "1\n'a\\nb'\n"
    MultinomialNBClassifier.train([({"good": True}, 1)]).save("m")
    assert "trained on featuresets" in invoke("classify -m m", "good").stderr


def test_tag_takes_a_sentence_files_or_standard_input():
    Path("in put").write_text("the can")
    for arguments in ('"the can"', "the can", "'in put'", "", "-"):
        assert run(f"tag -m t {arguments}", "the can") == "the/DET can/N\n"
    assert run("tag -m t 'we can' 'the can'") == "we/PRON can/V␣PRES\nthe/DET can/N\n"
    assert len(run(f"tag -m t '{'the can ' * 1000}'").split()) == 2000


def test_the_layouts_of_tag():
    assert run("tag -m t --to cohorts the can") == '"<the>"\n\t"the" DET\n"<can>"\n\t"can" N\n\n'
    record = {"words": ["we", "can"], "tags": ["PRON", "V PRES"]}
    assert json.loads(run("tag -m t --to jsonl we can")) == record
    run("tag -m t -o out.conllu the can")
    assert list(read_tagged_sents("out.conllu", tagset="xpos")) == [[("the", "DET"), ("can", "N")]]
    nltk_ext.save(nltk.UnigramTagger(model={"a": "B"}), "m")
    assert run("tag -m m a b") == "a/B b/_\n"


def test_conllu_keeps_all_but_its_tags():
    Path("gold.conllu").write_text(CONLLU)
    run("train tagger gold.conllu --method hmm -o m")
    blank = re.sub(r"AUX|PART|VERB|SYM", "_", CONLLU)
    assert run("tag -m m --to conllu", blank) == CONLLU + "\n"


def test_raw_text_is_spelt_as_the_training_text_was():
    HMMTagger.train([[('"', "Q"), ("isn't", "V"), ('"', "Q")]]).save("m")
    assert run("tag -m m", '"Isn’t"') == '"/Q Isn’t/V "/Q\n'
    assert len(run("tag -m m --split spaces", "is n't").split()) == 2


def test_a_trace_shows_both_stages():
    first, second = run("tag -m t --trace the can").split("# Stage 2")
    assert '\t"can" V PRES\n\t"can" N\n' in first
    assert ';\t"can" V PRES REMOVE:1:no-verb (-1 the)\n# Result\nthe/DET can/N\n' in second
    for method, sign in (("hmm", "P(word | tag)"), ("brill", "initial"), ("weighted", "lead")):
        run(f"train tagger gold.txt --method {method} -o m")
        assert sign in run("tag -m m --trace we can fish")


def test_english_is_the_default():
    words = "The dogs did n't bark .".split()
    for tagset in ENGLISH_TAGSETS:
        record = json.loads(run(f"tag --tagset {tagset} --to jsonl", "The dogs didn’t bark."))
        assert list(zip(words, record["tags"], strict=True)) == nltk_ext.pos_tag(words, tagset)
    assert (record["lemmas"][1:3], record["readings"]) == (["dog", "do"], record["tags"])
    row = "2\tdogs\tdog\tNOUN\tNNS\tNumber=Plur\t_\t_\t_\tReading=N,NOM,PL\n"
    assert row in run("tag --to conllu The dogs")
    Path("mine.txt").write_text("zorp\tADV\n")
    assert '"zorp" ADV' in run("tag --lexicon mine.txt --to cohorts we ran zorp")
    assert '"zorp" ADV' not in run("tag --to cohorts we ran zorp")
    first, second = run("tag --trace 'Pavlov had shown that salivation ends.'").split("# Stage 2")
    assert '\t"have" V PAST VFIN SVO\n\t"have" PCP2 SVO\n' in first
    assert re.search(r';\t"that" ADV [A-Z]+:\d+:', second)


def test_scores():
    assert run("score -m l", "a cat ran\n\nzebra\n") == f"{math.log2(1 / 9):.6f}\n\n-inf\n"
    assert run("score -m l --lower --split lines", "A Cat ran") == f"{math.log2(1 / 9):.6f}\n"
    known, unknown = map(json.loads, run("score -m l --to jsonl", "a cat ran\na yak").splitlines())
    assert known["perplexity"] == pytest.approx(9 ** (1 / 4))
    assert (unknown["logscore"], unknown["unknown"]) == (None, ["yak"])
    scores = []
    for name in ("m", "m.arpa.gz"):
        run(f"train lm cats.txt -o {name}")
        scores.append([float(x) for x in run(f"score -m {name} new.txt cats.txt").split()])
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)
    assert gzip.decompress(Path("m.arpa.gz").read_bytes()).lstrip().startswith(b"\\data\\")


def test_generating_is_repeatable():
    lines = run("generate -m l -n 20 --seed 3 the").splitlines()
    assert lines == run("generate -m l -n 20 --seed 3 the").splitlines()
    assert len(lines) == 20 > len(set(lines)) > 2
    assert all(line.startswith(("the cat", "the dog")) for line in lines)
    assert run("generate -m l --max-words 1 a") == "a cat\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train classifier new.txt -o out", "new.txt, line 1: no column is named 'text' or"),
        ("train classifier absent.csv -o out", "no file, folder or NLTK corpus 'absent.csv'"),
        ("train classifier reviews.csv -o reviews.csv", "cannot also be the output"),
        ("train classifier reviews.csv -o no/out", "there is no folder no"),
        ("train classifier reviews.csv", "Missing option '-o'"),
        ("train classifier reviews.csv -o out --method tree", "'tree' is not one of"),
        ("train classifier reviews.csv -o out --method svm --order 2", "--order is not an option"),
        ("train classifier reviews.csv -o out --alpha -1", "alpha must not be negative"),
        ("train tagger cats.txt -o out", "cats.txt, line 1: expected word/TAG"),
        ("train lm -o out", "the input has no sentences"),
        ("train lm cats.txt -o out --min-counts a", "such as 1,1,2"),
        ("classify -m absent -o out", "absent: No such file"),
        ("classify -m new.txt -o out", "not an nltk-ext model file"),
        ("classify -m l -o out", "holds a language model, not a classifier; use nltk-ext score"),
        ("classify -m c new.txt latin.txt -o out", "latin.txt, line 2: it is not utf-8"),
        ("score -m l latin.txt --encoding nonesuch -o out", "not the name of an encoding"),
        ("tag -m t absent.txt -o out", "no file, folder or NLTK corpus 'absent.txt'"),
        (r"tag -m t 'C:\data\x.conll' -o out", "no file, folder or NLTK corpus"),
        (r"tag -m t 'data\absent' -o out", "no file, folder or NLTK corpus"),
        ("tag -m t --trace --to conllu -o out", "would spoil conllu"),
        ("tag -m t --tagset penn -o out", "are for the English tagger"),
        ("generate -m c -o out", "not a language model"),
        ("--nonesuch", "No such option"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_output_whole(line, message):
    Path("out").write_text("old")
    Path("latin.txt").write_bytes(b"a\ncaf\xe9\n")
    before = sorted(Path().iterdir())
    done = invoke(line)
    assert done.exit_code != 0
    assert message in done.stderr
    assert (done.stderr.count("\n"), done.stdout, Path("out").read_text()) == (1, "", "old")
    assert sorted(Path().iterdir()) == before


def test_a_warning_is_one_line():
    done = invoke("train classifier -o m", "text,label\na,pos\nb,Pos\n")
    assert done.exit_code == 0
    assert re.fullmatch("Warning: standard input, line 3: 'Pos' and 'pos' .*\n", done.stderr)


LAYOUTS = {
    "text": "The w{0} can x{0} .\n",
    "csv": '"the w{0}, x{0}",pos\n',
    "jsonl": '{{"text": "the w{0} x{0}"}}\n',
    "tagged": "the/D w{0}/N x{0}/N\n",
    "conllu": rows("1 the", "2 w{0}", "3 x{0}", ""),
}


@pytest.mark.parametrize(
    ("line", "layout", "source"),
    [
        ("classify -m c", "text", "-"),
        ("classify -m c --to jsonl", "csv", "in"),
        ("score -m l", "jsonl", "-"),
        ("score -m l --to jsonl", "tagged", "in"),
        ("tag -m h", "text", "in"),
        ("tag -m h --to conllu", "conllu", "-"),
    ],
)
def test_memory_does_not_follow_the_input_though_new_words_come(line, layout, source, monkeypatch):
    monkeypatch.setattr(inputs, "_BATCH", 500)
    run("train tagger gold.txt --method hmm -o h")
    peaks = []
    for count in (600, 600, 3000):  # the first run imports and compiles
        texts = (LAYOUTS[layout].format(f"{len(peaks)}n{i}") for i in range(count))
        Path("in").write_text("".join(["text,label\n" * (layout == "csv"), *texts]))
        with Path("in").open("rb") as stdin:
            tracemalloc.start() if peaks else None
            run(f"{line} --format {layout} {source} -o out", stdin)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert len(Path("out").read_text().splitlines()) >= 3000
    assert peaks[2] < peaks[1] + 50_000  # ten bytes for each new word


@pytest.mark.usefixtures("corpora")
def test_a_pipe_is_answered_line_by_line_and_nothing_needless_is_imported():
    code = (
        "import atexit, sys; from nltk_ext.cli import main\n"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    command = [sys.executable, "-c", code, "classify", "-m", "c", "-", "brown:ca01"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        for text, label in (("great", "pos\n"), ("dull", "neg\n")):
            print(text, file=own.stdin, flush=True)
            assert own.stdout.readline() == label
        modules = set(own.communicate(timeout=60)[0].split())
    assert own.returncode == 0  # in a new process, NLTK has not yet loaded its list of corpora
    assert "nltk_ext.classify" in modules
    assert not modules & {"numba", "nltk_ext.tag", "nltk_ext.lm", "nltk_ext.cg", "scipy", "sklearn"}


@pytest.mark.parametrize("name", ["m", "m.arpa", "m.arpa.gz"])
def test_a_language_model_reads_text_as_its_training_did(name):
    raw, ready = "The Dog ran. A cat ran.", "the dog ran .\na cat ran ."
    Path("raw.txt").write_text("The cat ran. The dog didn't.")
    run(f"train lm raw.txt --lower --split sentences -o {name}")
    run("train lm -o plain.arpa", "the cat ran .\nthe dog did n't .")
    scores = [float(x) for x in run("score -m plain.arpa", ready).split()]
    assert [float(x) for x in run(f"score -m {name}", raw).split()] == pytest.approx(scores)
    assert run(f"evaluate -m {name}", raw) == run("evaluate -m plain.arpa", ready)
    assert len(run(f"score -m {name} --split spaces", raw).split()) == 1
    assert run(f'generate -m {name} "The Dog didn\'t"').startswith("the dog did n't")
    refused = invoke(f"evaluate -m {name} -m plain.arpa", raw)
    assert refused.exit_code == 1
    assert "with --split sentences --lower; plain.arpa with --split spaces" in refused.stderr
    assert "plain.arpa" in run(f"evaluate -m {name} -m plain.arpa --lower --split lines", raw)


@pytest.mark.usefixtures("corpora")
def test_a_model_of_a_raw_corpus_finds_the_words_of_a_line():
    run("train lm movie_reviews:neg/cv000_29416 -o m")
    assert json.loads(run("score -m m --to jsonl", "it's bad."))["words"] == [
        "it",
        "'s",
        "bad",
        ".",
    ]


def test_a_text_with_its_own_unknown_word_can_become_arpa():
    run("train lm --unk-label '<unk>' --lower -o M.ARPA.GZ", "a <unk> ran\na cat ran")
    assert gzip.decompress(Path("M.ARPA.GZ").read_bytes()).startswith(b"# nltk-ext")
    assert run("score -m M.ARPA.GZ", "a yak ran") == run("score -m M.ARPA.GZ", "a <unk> ran")


def test_on_windows_only_the_names_of_files_are_expanded(monkeypatch):
    monkeypatch.setenv("OS", "Windows_NT")
    assert expanded("rev*.csv") == ["reviews.csv"]
    assert expanded("It costs $$, %OS% or $OS?") == ["It costs $$, %OS% or $OS?"]
