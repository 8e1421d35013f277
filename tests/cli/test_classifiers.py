"""The default method, and texts with several labels."""

import json
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext.corpus import read_labeled
from tests.helpers.commands import invoke, run

ROWS = [
    ("oil price", ["oil"]),
    ("port strike", ["ship"]),
    ("oil port", ["oil", "ship"]),
    ("hi", []),
]


def write_cells(cell):
    Path("news.tsv").write_text("text\tlabel\n" + "".join(f"{t}\t{cell(y)}\n" for t, y in ROWS))
    return "news.tsv"


def write_json(rows=ROWS, key="labels"):
    Path("news.jsonl").write_text("".join(json.dumps({"text": t, key: y}) + "\n" for t, y in rows))
    return "news.jsonl"


def test_the_default_shows_its_table_and_options_narrow_it():
    lines = run("train classifier reviews.csv reviews.csv reviews.csv -o m").splitlines()
    assert lines[0].startswith("Chose SVM, by 5 folds of 12")
    assert {"SVM", "NBSVM", "Naive"} == {line.split()[0] for line in lines[2:-1]}
    for options, model in {
        "--binary --alpha auto": "MultinomialNBClassifier",
        "--alpha 2 --char-ngrams 2-3": "NBSVMClassifier",
        "--characters --order 2": "LanguageModelClassifier",
        "--method svm --char-ngrams none --class-weights none": "SVMClassifier",
    }.items():
        assert f"Trained {model}" in run(f"train classifier reviews.csv {options} -o m")
    assert not any(str(f).startswith("\0") for f in nltk_ext.load("m").known_features())
    assert "not a number, or auto" in invoke("train classifier reviews.csv --alpha x -o m").stderr


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("|".join, {"multi_label": True}),
        (", ".join, {"multi_label": True}),
        (str, {"multi_label": True}),
        (lambda labels: str(set(labels)), {"multi_label": True}),
        (json.dumps, {"multi_label": True}),
        (" ".join, {"label_separator": " "}),
    ],
)
def test_a_cell_of_labels(cell, options):
    assert list(read_labeled(write_cells(cell), **options)) == [(t, set(y)) for t, y in ROWS]


@pytest.mark.parametrize("options", ["", "--alpha 0.1", "--method multinomial --alpha 0.01"])
def test_several_labels_from_training_to_the_report(options):
    data = write_json()
    assert "4 documents (oil 2, ship 2)" in run(f"train classifier {data} {options} -o m")
    assert run("classify -m m", "oil port\nport strike\n") == "oil|ship\nship\n"
    assert json.loads(run("classify -m m --to jsonl", "oil port"))["label"] == ["oil", "ship"]
    assert run("classify -m m --to probabilities", "oil port").count("|") == 2
    assert "'ship' against 'not ship'" in run("classify -m m --to explanations", "strike")
    for same in data, write_cells(";".join):
        assert run(f"evaluate -m m {same}").startswith("Micro-F1 1.0000")


def test_methods_are_compared_on_sets_of_labels():
    data = write_json([(f"{text} {i}", labels) for i in range(6) for text, labels in ROWS])
    figures = json.loads(run(f"evaluate {data} --method svm --method nbsvm --folds 2 --to json"))
    assert figures["svm"]["micro_f1"] == 1


def test_mistakes_with_sets_of_labels():
    data = write_json([("a", "x"), ("b", ["x", "y"])], "label")
    assert "line 2" in (error := invoke(f"train classifier {data} -o m").stderr)
    assert "--multi-label" in error
    assert "(x 2, y 1)" in run(f"train classifier {data} --multi-label -o m")
    assert "gives one label" in invoke(f"evaluate -m c {write_json()}").stderr
    Path("news.csv").write_text("text,label\na,oil\nb,oil|ship\n")
    assert "give --multi-label" in invoke("train classifier news.csv -o m").stderr
