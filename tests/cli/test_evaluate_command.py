"""`nltk-ext evaluate`, against `nltk_ext.evaluate`."""

import json
from functools import partial
from itertools import chain
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier
from nltk_ext.corpus import read_sents
from nltk_ext.evaluate import compare, cross_validate, evaluate
from nltk_ext.tag import HMMTagger
from tests.helpers.commands import invoke, run
from tests.helpers.conllu import rows

NUMBERS = [(" ".join(f"{n:03}"), "low" if n < 100 else "high") for n in range(300)]
TABLE = "text,label\n" + "".join(f"{text},{label}\n" for text, label in NUMBERS)


def figures(line, stdin=None):
    return json.loads(run(f"evaluate {line} --to json", stdin))


def test_each_kind_of_model():
    assert figures("-m c", "text,label\ngreat,pos\ndull,neg\ndull,pos\n")["accuracy"] == 2 / 3
    assert figures("-m t", "the/DET can/N\nwe/PRON the/N\n")["accuracy"] == 3 / 4
    assert figures("--english penn", "The/DT dogs/NNS ran/VBD ./DT\n")["accuracy"] == 3 / 4
    assert figures("-m l", "a cat ran")["perplexity"] == pytest.approx(9 ** (1 / 4))
    assert figures("-m l", "a zebra")["perplexity"] is None


def test_a_model_of_token_lists_and_numbers():
    MultinomialNBClassifier.train([(["good"], 1), (["bad"], 0)]).save("m")
    assert figures("-m m --split tokenize", "text,label\nGood!,1\nbad,0\n")["accuracy"] == 1


def test_cross_validation_is_pythons():
    trainer = partial(MultinomialNBClassifier.train, ngrams=2)
    result = cross_validate(trainer, NUMBERS, 3, test=0.2, seed=4)
    line = "evaluate --method multinomial --ngrams 2 --folds 3 --test 0.2 --seed 4"
    assert run(line, TABLE) == f"{result}\n"
    assert run(f"{line} --final", TABLE) == f"{result.final_report()}\n"
    assert figures("--method hmm --folds 3 --test 0 gold.txt")["size"] == 13
    assert len(figures("--method katz --order 2 --folds 3 --test 0 cats.txt")["folds"]) == 3


def test_several_are_compared_and_drawn():
    trainers = {"bernoulli": BernoulliNBClassifier, "multinomial": MultinomialNBClassifier}
    line = "evaluate --method bernoulli --method multinomial --metric macro_f1 --plot p.svg"
    assert run(line, TABLE) == f"{compare(trainers, NUMBERS, metric='macro_f1')}\n"
    assert "<svg" in Path("p.svg").read_text()
    run("train lm cats.txt --method laplace -o add-one")
    run("evaluate -m add-one -m l cats.txt -o out.json")
    assert list(json.loads(Path("out.json").read_text())) == ["l", "add-one"]


def test_another_tagset_gives_a_warning():
    done = invoke("evaluate -m t", "the/DT can/NN\n")
    assert done.exit_code == 0
    assert "100% of the answers of t, such as 'DET', 'N'" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("reviews.csv", "give either -m"),
        ("-m c -m t reviews.csv", "a classifier and a tagger cannot be compared"),
        ("-m c reviews.csv --folds 3", "--folds goes with --method"),
        ("-m t gold.txt --plot a.svg -o a.svg", "the same file"),
        ("-m l cats.txt --metric accuracy", "metric is one of perplexity"),
        ("-m t gold.txt --lower", "is for language models"),
        ("-m t gold.txt --by-document", "one document or group"),
        ("-m c reviews.csv --by-document", "give --group-column"),
        ("-m t gold.txt --group-column a", "gold.txt: it is not a table"),
        ("-m l", "nothing to test on"),
        ("-m l cats.txt --plot p.png", "has no plot"),
        ("-m c reviews.csv --plot p.doc", "must end in .png"),
        ("--method multinomial reviews.csv", "too few for 10 folds"),
        ("--method hmm gold.txt --binary", "--binary is not an option of hmm"),
    ],
)
def test_mistakes(line, message):
    done = invoke(f"evaluate {line}")
    assert (done.exit_code > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert message in done.stderr


def write_alternating(count):
    rows = [f"w{i % 7} n{i},{['neg', 'pos'][i % 2]}\n" for i in range(count)]
    Path("turns.csv").write_text("".join(["text,label\n", *rows]))


def test_a_number_of_items_can_be_set_aside():
    write_alternating(40)
    assert "33 items, with 7 more" in run("evaluate turns.csv --method multinomial --test 7")


def test_a_part_has_each_label_though_they_take_turns():
    write_alternating(40)
    assert "(neg 2, pos 2)" in run("train classifier turns.csv --part test -o m")
    assert "(neg 16, pos 16)" in run("train classifier turns.csv --part train -o m")


def test_one_model_gets_the_interval_of_its_metric():
    write_alternating(40)
    line = "evaluate turns.csv --method multinomial --metric macro_f1"
    figures = json.loads(run(f"{line} --to json"))
    low, high = figures["macro_f1_interval"]
    assert low < figures["macro"]["f1"] == figures["macro_f1"] < high
    assert run(line).endswith(f"95% interval {low:.4f} to {high:.4f}\n")


def test_rows_are_grouped_by_a_column():
    authors = [f"a{i // 7}" for i in range(300)]
    lines = [f"{text},{label},{own}\n" for (text, label), own in zip(NUMBERS, authors, strict=True)]
    for name, part in (("1.csv", lines[:150]), ("2.csv", lines[150:])):  # one author is in both
        Path(name).write_text("".join(["text,label,Author\n", *part]))
    expected = cross_validate(MultinomialNBClassifier, NUMBERS, groups=authors)
    assert run("evaluate 1.csv 2.csv --method multinomial --group-column author") == f"{expected}\n"


def test_sentences_are_grouped_by_their_files_or_newdoc():
    sents = [[(f"w{i // 4}", "AB"[i // 4 % 2]), ("x", "A")] for i in range(24)]
    Path("docs").mkdir()
    conllu = []
    for i, ((word, tag), _) in enumerate(sents):
        with Path(f"docs/{i // 4}.pos").open("a") as file:
            file.write(f"{word}/{tag} x/A\n")
        conllu += [*["# newdoc id = 1"] * (i % 4 == 0), f"1 {word} _ {tag}", "2 x _ A", ""]
    Path("all.conllu").write_text(rows(*conllu))
    expected = cross_validate(HMMTagger, sents, 3, groups=[i // 4 for i in range(24)])
    assert expected.report.unknown.words == 20  # each document has a word of its own
    for data in ("docs", "all.conllu", " ".join(f"docs/{i}.pos" for i in range(6))):
        assert run(f"evaluate {data} --method hmm --folds 3 --by-document") == f"{expected}\n"


@pytest.mark.usefixtures("corpora")
def test_a_corpus_is_grouped_by_its_files():
    texts = [list(read_sents(f"brown:ca0{i}")) for i in (1, 2, 3)]
    groups = [i for i, own in enumerate(texts) for _ in own]
    run("train lm brown:ca04 -o m")
    expected = evaluate(nltk_ext.load("m"), chain(*texts), groups=groups)
    assert run("evaluate -m m brown:ca01,ca02,ca03 --by-document") == f"{expected}\n"


def test_a_repeated_option_belongs_to_the_method_before_it():
    def accuracies(options):
        table = figures(f"{options} --folds 3", TABLE)
        return {name: row["accuracy"] for name, row in table.items()}

    def expected(model, **options):
        return cross_validate(partial(model.train, **options), NUMBERS, 3).report.accuracy

    low, high = (expected(MultinomialNBClassifier, alpha=alpha) for alpha in (0.1, 90))
    other = expected(BernoulliNBClassifier, alpha=90)
    assert len({low, high, other}) == 3
    both = "--method multinomial {} --method bernoulli --alpha 90"
    assert accuracies(both.format("--alpha 0.1")) == {"multinomial": low, "bernoulli": other}
    assert accuracies(both.format("")) == {"multinomial": high, "bernoulli": other}
    assert accuracies("--alpha 0.1 --method multinomial --alpha=90") == {
        "multinomial --alpha 0.1": low,
        "multinomial --alpha 90": high,
    }
    assert "must follow its --method" in invoke(f"evaluate --alpha 1 {both.format('')}").stderr


def test_a_column_of_ids_is_refused_as_labels():
    table = "text,label\n" + "".join(f"w{i},{i}\n" for i in range(25_000))
    for line in ("--method multinomial", "-m c"):
        assert "is it the wrong column?" in invoke(f"evaluate {line}", table).stderr
