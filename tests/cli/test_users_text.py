"""Users' text stays text in terminals, notebooks, plots and spreadsheets."""

import csv
import io
import re
from pathlib import Path

import nltk
import pytest
from matplotlib.figure import Figure

from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.core.table import Table
from nltk_ext.corpus import search_tags, tag_ambiguity, tag_distribution, tags_by_genre
from nltk_ext.evaluate import compare, cross_validate, evaluate, learning_curve
from tests.helpers.commands import run

ODD = '_<script>"$\\odd$\x1b[2J\n\u202e'
LABELED = [([ODD, str(i % 3)], [ODD, "b"][i % 2]) for i in range(12)]
TAGGED = [[(ODD, ODD), (ODD, "B")]]


def results():
    model = MultinomialNBClassifier.train(LABELED)
    for report in (evaluate(model, LABELED), evaluate(nltk.DefaultTagger(ODD), TAGGED)):
        yield from (report, report.errors(), report.confusions(), report.label_intervals())
        yield from (report.confusion_matrix(), compare({ODD: report}))
    yield model.explain([ODD])
    yield cross_validate(MultinomialNBClassifier, LABELED, [ODD, "a", "b"] * 4)
    yield learning_curve({ODD: MultinomialNBClassifier}, LABELED, LABELED)
    yield from (tag_distribution(TAGGED), tag_ambiguity(TAGGED), search_tags("<.*>", TAGGED))
    yield tags_by_genre(ODD, {ODD: TAGGED})


def test_no_result_lets_its_text_act():
    for result in results():
        text, html = str(result), result._repr_html_()
        assert "<script>" in text
        assert not re.search("[\x1b\u202e]", text), text
        assert ("&lt;script&gt;" in html, "<script>" in html) == (True, False)
        assert "mathjax_ignore" in html


def test_a_plot_shows_an_odd_name_with_its_escapes():
    for result in {type(own): own for own in results() if hasattr(own, "plot")}.values():
        ax = result.plot(Figure().subplots())
        ax.figure.savefig(io.BytesIO(), format="raw", dpi=10)
        names = ax.get_legend().get_texts() if ax.get_legend() else ax.get_yticklabels()
        assert repr(ODD) in [name.get_text() for name in names]


def test_wide_and_combining_characters_line_up():
    words = ["寿司", "cafe\u0301", "\u1112\u1161\u11ab", "ก\u0e34น", "می\u200cشد", "abcde"]
    lines = str(Table([(word, 1) for word in words], ("語", "n"))).split("\n")
    gaps = [len(re.search(" +", line)[0]) for line in lines]
    assert gaps == [2 + 5 - width for width in (2, 4, 4, 2, 2, 4, 5)]


def test_a_label_with_a_joiner_is_printed_as_it_is():
    MultinomialNBClassifier.train([("a", "می\u200cشد"), ("b", "x\xa0y")]).save("m")
    assert run("classify -m m", "a\nb") == "می\u200cشد\nx\xa0y\n"


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_a_spreadsheet_gets_no_formula(name, separator):
    def rows(line, stdin=None):
        run(f"{line} -o {name}", stdin)
        with Path(name).open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file, delimiter=separator))

    MultinomialNBClassifier.train([("good", "=A1"), ("bad", "-1")]).save("m")
    texts = ["=good()", "+good", "@good", "-bad", '\t\r=bad,\t"=x"', ""]
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    assert rows("classify -m m in.csv") == [
        ["id", "text", "label", "probability"],
        *([str(i), f"'{text}", "'=A1", "0.666667"] for i, text in enumerate(texts[:3])),
        ["3", "'-bad", "-1", "0.666667"],
        ["4", f"'{texts[4]}", "-1", "0.666667"],
        ["5", "", "", ""],
    ]
    assert rows("classify -m m --to labels", "good") == [["'=A1"]]
    assert rows("generate -m l --max-words 1 =1,=2")[0][0].startswith("'=1,=2")
    assert rows("score -m l", "a cat ran") == [["-3.169925"]]


@pytest.mark.parametrize(
    "line",
    [
        *(f"tag --to {layout}" for layout in ("tagged", "cohorts", "conllu", "jsonl")),
        "classify -m c --to jsonl",
        "score -m l --to jsonl",
    ],
)
def test_a_format_that_is_asked_for_is_kept_under_a_tables_name(line):
    text = 'He said "no" - and, left .\n'
    run(f"{line} -o out.tsv", text)
    assert Path("out.tsv").read_text("utf-8") == run(line, text)
