"""The scripts in examples/ run, and find what their comments say. Run with `pytest -m examples`."""

import gc
import runpy
from pathlib import Path

import pytest

from conftest import unavailable
from nltk_ext import CorpusError
from nltk_ext.corpus import install_corpora

pytestmark = pytest.mark.examples

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def example(request, corpora, capsys):
    """The variables and the output of the script that the test is named after."""
    gc.freeze()  # as in a process of its own, with no earlier script's data to walk through
    names = runpy.run_path(str(EXAMPLES / f"{request.node.name.removeprefix('test_')}.py"))
    gc.unfreeze()
    return names, capsys.readouterr().out


def test_each_script_has_a_test_and_is_listed():
    listed = (EXAMPLES / "README.md").read_text(encoding="utf-8")
    scripts = list(EXAMPLES.glob("*.py"))
    assert scripts
    for script in scripts:
        assert f"test_{script.stem}" in globals()
        assert f"({script.name})" in listed


def column(table, name="accuracy"):
    return {model: row[name] for model, row in table.as_dict().items()}


def test_gender_from_names(example):
    names, output = example
    assert [line.split()[4] for line in output.splitlines()[1:4]] == ["0.77", "0.768", "0.75"]
    assert names["table"].best.endswith("both_ends")
    assert names["final"].accuracy - names["table"][0][1] == pytest.approx(0.04, abs=0.005)


def test_sentiment(example):
    names, output = example
    accuracy = column(names["table"])
    assert accuracy["Bernoulli"] < accuracy["multinomial"] < accuracy["binary multinomial"]
    assert names["after"].error < names["before"].error / 2
    assert output.count(" : 1.0") == 30
    assert {"outstanding", "mulan"} <= set(names["top"])


def test_word_senses(example):
    names, output = example
    assert '"hard": 1\n' in output
    assert '"interest": 6\n' in output
    assert names["table"].best == "multinomial, both"
    assert column(names["table"], "macro_f1")[names["table"].best] < 0.7 < names["table"][0][1]


def test_comparing_classifiers(example):
    names, _ = example
    assert names["on_seen"].best == names["on_new"][-1][0] == "decision tree"
    assert names["errors"]["maximum entropy"] < names["errors"]["Naive Bayes"]


def test_sequence_classifier(example):
    names, output = example
    assert "The book's figure: 0.7891596220785678\n" in output
    assert list(column(names["table"])) == list(names["taggers"])[::-1]


def test_sushi_to_katz(example):
    names, _ = example
    assert names["rows"][0] == pytest.approx(("tuna", 10 / 18, 11 / 25, 0.48767), abs=1e-5)
    perplexity = column(names["table"], "perplexity")
    assert perplexity["KatzBackoff"] < perplexity["Laplace"] / 4 < perplexity["MLE"] == float("inf")


def test_backoff_chains(example):
    names, output = example
    figures = [line.split()[1].rstrip(",") for line in output.splitlines()[1:4]]
    assert figures == ["0.13089484257215028", "0.45578495136941344", "0.9349006503968017"]
    known, unknown = (column(names["table"], name) for name in ("known", "unknown"))
    assert known["unigram, default"] == pytest.approx(known["unigram, regexp, default"], abs=0.002)
    assert unknown["regexp, default"] == unknown["unigram, regexp, default"]


def test_previous_tag_tagger(example):
    names, _ = example
    accuracy, unknown = column(names["table"]), column(names["table"], "unknown")
    plain, new = "n-grams, default", "n-grams, previous tag"
    assert accuracy["previous tag alone"] < 0.2
    assert unknown[new] > unknown[plain]
    assert accuracy[new] < accuracy[plain] < names["mended"].interval().low


def test_smoothed_tagger(example):
    accuracy = column(example[0]["table"])
    assert accuracy["Laplace, left to right"] < accuracy["backoff chain"]
    assert accuracy["backoff chain"] + 0.02 < accuracy["Laplace, Viterbi"]


def test_vetoing_tags(example):
    names, _ = example
    assert ("AT", "VB") in names["vetoed"]
    assert 0 <= names["in_backoff"].difference < names["gain"].difference / 2
    assert names["gain"].interval.low > 0.005


def test_brill_errors(example):
    names, _ = example
    assert names["kinds"].max() == "an unknown word"
    assert list(column(names["table"])) == list(names["taggers"])[::-1]


def test_cross_validating_taggers(example):
    rows = example[0]["rows"]
    for by_sentence, by_document, by_genre in (rows[:3], rows[3:]):
        assert by_sentence[2] > by_document[2] > by_genre[2]


@pytest.fixture
def conll2000():
    try:
        install_corpora(["conll2000"])
    except CorpusError as error:
        unavailable(str(error))


def test_chunkers(conll2000, example):
    found = {name: 100 * report.chunks.f1 for name, report in example[0]["table"].results.items()}
    assert [found["unigram"], found["bigram"]] == pytest.approx([83.2, 84.5], abs=0.05)
    assert found["maximum entropy"] == pytest.approx(89.8, abs=0.7)
    assert found["weighted constraints"] > 93.5


def test_hmm_tables(example):
    names, output = example
    assert [tag for _, tag in names["janet"].tag(names["words"])] == "NNP MD VB DT NN".split()
    assert "P(words) = 0.028562" in output
    stays = [row[state] for state, row in names["learned"].tables().transitions.items()]
    assert stays == pytest.approx([0.9, 0.9], abs=0.02)


def test_pavlov(example):
    assert "it isn't that odd . -> ADV\n" in example[1]


def test_constraint_grammar(example):
    names, output = example
    assert "REMOVE:2:no-verb-after-determiner (-1 that)" in output
    none, first, second, bold, careful = names["table"]
    assert first.recall < second.recall < none.recall
    assert bold.recall < careful.recall
    assert bold.tags_per_word < careful.tags_per_word < none.tags_per_word


def test_three_taggers(example):
    accuracy = column(example[0]["table"])
    assert accuracy.pop("commonest tag") < 0.9 < 0.93 < min(accuracy.values())
