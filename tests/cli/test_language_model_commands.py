"""`mix`, `prune` and the options of `score`, against the same work in Python."""

import json
from pathlib import Path

import pytest

from nltk_ext import load
from nltk_ext.lm import Mixture, load_arpa
from tests.helpers.commands import invoke, run

SENTS = [["the", "dog", "ran"], ["a", "yak", "saw", "the", "cat"]]


@pytest.fixture(autouse=True)
def models(files):
    run("train lm cats.txt --lower --method katz -o cats.arpa")
    run("train lm --lower --order 2 -o dogs", "A dog ran\nthe yak ran\n")
    Path("mine.txt").write_text("The dog ran\n\nA yak saw the CAT\n")


def test_mix_finds_the_weights_on_text_that_it_reads_as_the_models_did():
    expected = Mixture.train(["cats.arpa", load("dogs")], SENTS)
    assert run("mix cats.arpa dogs --held-out mine.txt -o m").splitlines() == [
        f"{expected.weights[0]:.4f}  cats.arpa",
        f"{expected.weights[1]:.4f}  dogs",
        f"Perplexity on the held-out text: {expected.perplexity_sents(SENTS):.2f}",
    ]
    scores = [*map(float, run("score -m m mine.txt").split())]
    assert scores == pytest.approx(expected.logscore_sents(SENTS))


def test_mix_with_given_or_equal_weights():
    run("mix cats.arpa dogs -o m")
    assert load("m").weights == (0.5, 0.5)
    run("mix cats.arpa dogs --weights 0.9,0.1 -o m.arpa.gz")
    expected = Mixture(["cats.arpa", load("dogs")], [0.9, 0.1])
    assert load_arpa("m.arpa.gz").score("ran", ["dog"]) == pytest.approx(
        expected.score("ran", ["dog"])
    )
    assert load_arpa("m.arpa.gz").preparation.lower


@pytest.mark.parametrize("option", [{"size": 12}, {"threshold": 0.05}])
def test_prune(option):
    expected = load_arpa("cats.arpa").prune(**option)
    ((name, value),) = option.items()
    report = run(f"prune -m cats.arpa --{name} {value} -o small")
    assert report.startswith(f"Kept {expected.counts.N()} n-grams: 9 of order 1, ")
    scores = [*map(float, run("score -m small mine.txt").split())]
    assert scores == pytest.approx(expected.logscore_sents(SENTS))


@pytest.mark.parametrize("flags", ["", "--no-bos", "--no-eos", "--no-bos --no-eos"])
def test_score_fragments_and_words(flags):
    lm, pads = load("dogs"), ("bos" not in flags, "eos" not in flags)
    totals = lm.logscore_sents(SENTS, *pads)
    assert [*map(float, run(f"score -m dogs mine.txt {flags}").split())] == pytest.approx(totals)
    first = json.loads(run(f"score -m dogs mine.txt {flags} --to jsonl").splitlines()[0])
    assert first["perplexity"] == pytest.approx(2 ** (-totals[0] / (3 + pads[1])))
    assert run(f"score -m dogs mine.txt {flags} --to words").splitlines()[1:] == [
        f"{line}\t{word}\t{bits:.6f}\t{order}\t{'yes' if known else 'no'}"
        for line, sent in zip((1, 3), SENTS, strict=True)
        for word, bits, order, known in lm.word_scores(sent, *pads)
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mix dogs dogs --weights 1 -o out", "2 models, but 1 weights"),
        ("mix dogs dogs --weights 1,1 -o out", "must sum to 1"),
        ("mix dogs dogs --weights a,b -o out", "a number for each model"),
        ("mix dogs dogs --weights 1,0 --held-out mine.txt -o out", "not both"),
        ("mix dogs dogs --lower -o out", "--lower is for reading --held-out"),
        ("mix dogs c -o out", "not a language model"),
        ("mix dogs cats.arpa -o dogs", "cannot also be the output"),
        ("mix dogs dogs -o -", "cannot go to standard output"),
        ("prune -m dogs -o out", "either --size or --threshold"),
        ("prune -m dogs --size 2 -o out", "keeps all its words"),
        ("prune -m l --size 20 -o out", "cannot be pruned"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(line, message):
    done = invoke(line)
    assert done.exit_code
    assert message in done.stderr
    assert not Path("out").exists()
