"""A model reads text as its training did, and the shell gives Python's answers."""

import json
import pickle
import random
import shutil
from pathlib import Path

import nltk
import pytest

import nltk_ext
from nltk_ext import InvalidValueError, lm
from nltk_ext.classify import LanguageModelClassifier, MultinomialNBClassifier, NBSVMClassifier
from nltk_ext.corpus import read_labeled, read_sents, read_tagged_sents, read_texts
from nltk_ext.evaluate import Split, cross_validate, split_data
from nltk_ext.tag import BrillTagger, ConstraintTagger, HMMTagger, WeightedConstraintTagger
from tests.helpers.commands import invoke, run
from tests.helpers.conllu import rows
from tests.helpers.saved_models import SAVED

RAW = "The cat ran. The dog didn't, and a\ncat saw it.\nA dog ran!\n"


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def figures(line, stdin=None):
    return json.loads(run(f"evaluate {line} --to json", stdin))


@pytest.mark.parametrize("name", ["m", "m.arpa"])
@pytest.mark.parametrize("held", [iter, list, lambda sents: (own for own in list(sents)[:2])])
@pytest.mark.parametrize("options", [{}, {"split": "lines", "lower": True}, {"split": "tokenize"}])
def test_a_language_model_from_python_has_one_perplexity(name, held, options):
    model = lm.ModifiedKneserNey.train(held(read_sents(write("raw.txt", RAW), **options)))
    (model.save if name == "m" else model.save_arpa)(name)
    expected = model.perplexity_sents(read_sents("raw.txt", **options))
    assert figures(f"-m {name} raw.txt")["perplexity"] == pytest.approx(expected)
    assert model.perplexity_sents(read_sents("raw.txt", model=model)) == expected
    assert pickle.loads(pickle.dumps(model)).preparation == model.preparation


@pytest.mark.parametrize(
    "kind", [MultinomialNBClassifier, NBSVMClassifier, LanguageModelClassifier]
)
def test_a_classifier_of_a_readers_sentences_gets_such_sentences(kind):
    sents = read_sents(write("raw.txt", "Don't go.\nPlease stay here.\n"), lower=True)
    kind.train(zip(sents, ["a", "b"], strict=True)).save("m")
    assert run("classify -m m", "DON'T\nPLEASE STAY HERE.\ndon't\n") == "a\nb\na\n"
    assert next(read_texts("raw.txt", model=nltk_ext.load("m"))) == ["do", "n't", "go", "."]


def test_a_classifier_of_bare_tokens_gets_words_as_written():
    MultinomialNBClassifier.train([(["Berlin"], "de"), (["U.S."], "us"), (["x"], "zz")]).save("m")
    assert run("classify -m m", "Berlin\nthe U.S.\n") == "de\nus\n"
    assert figures("-m m", "text,label\nBerlin,de\n")["accuracy"] == 1
    for line in ("classify -m m", "evaluate -m m"):
        done = invoke(line, "text,label\nberlin,de\n")
        assert (done.exit_code, done.stdout, "--split" in done.stderr) == (1, "", True)
    assert "knows 'Berlin.' only in another" in invoke("classify -m m", "x\nx\nBerlin.").stderr
    assert run("classify -m m --split spaces", "berlin") == "zz\n"


def test_a_model_of_characters_is_refused_until_that_is_said():
    names = {"Anna": "f", "Eva": "f", "Tom": "m", "I am": "m", "Otto": "m"}
    model = MultinomialNBClassifier.train((list(name), sex) for name, sex in names.items())
    model.save("m")
    lm.Laplace.train(map(list, names)).save("l")
    for line in ("classify -m m", "score -m l"):
        assert "its tokens are single characters" in invoke(line, "I am Anna\nEva").stderr
    expected = model.classify_many(map(list, ["Ava", "Tomo"]))
    assert run("classify -m m --split characters", "Ava\nTomo").split() == expected == ["f", "m"]
    (bits,) = nltk_ext.load("l").logscore_sents([list("I am")])
    assert run("score -m l --split characters", "I am") == f"{bits:.6f}\n"


def test_format_1_keeps_tokenize_for_token_lists():
    shutil.copy(SAVED / "format-1/MultinomialNBClassifier.model", "old")
    assert nltk_ext.load("old").preparation.split == "tokenize"
    MultinomialNBClassifier.train([(["good"], "pos"), (["bad"], "neg"), (["X"], "z")]).save("m")
    from nltk_ext.core.model_file import container

    version, document, arrays = container.read("m")
    models = json.loads(document)
    del models[0][1]["preparation"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(container, "FORMAT_VERSION", 1)
        container.write("m", json.dumps(models).encode(), [arrays])
    assert (version, run("classify -m m", "GOOD!\nBad.")) == (2, "pos\nneg\n")
    assert nltk_ext.load("m").update([(["Berlin"], "de")]).classify(["Berlin"]) == "de"


@pytest.mark.parametrize("word", ["\u09dc", "\u095b", "a\xa0b", "\xa0a", "e\u0301"])
def test_another_tools_arpa_file_gets_words_as_written(word):
    unigrams = f"-2.1\t<unk>\n-99\t<s>\n-0.3\t</s>\n-0.3\t{word}\n"
    write("m.arpa", f"\\data\\\nngram 1=4\n\n\\1-grams:\n{unigrams}\n\\end\\\n")
    assert float(run("score -m m.arpa", f"{word}\n")) == pytest.approx(-0.6 * 3.321928, abs=1e-5)
    assert figures("-m m.arpa", f"{word}\n")["unknown"] == 0
    lm.MLE.train([[word, "other"]], 1).save("m")
    assert json.loads(run("score -m m --to jsonl", f"{word}\n"))["unknown"] == []
    HMMTagger.train([[(word.strip(), "A")], *[[("x", "B")]] * 3]).save("t")
    assert figures("-m t", rows("1 W _ A").replace("W", word))["accuracy"] == 1


@pytest.mark.parametrize("name", ["m", "m.arpa"])
def test_a_model_of_a_file_takes_accents_in_either_form(name):
    run(f"train lm -o {name}", "cafe\u0301 au lait\n")
    scores = run(f"score -m {name}", "café\ncafe\u0301\ntea\n").split()
    assert scores[0] == scores[1] != scores[2]


def tokens_seen(training, text):
    """What a tagger of this text is given; each of its words is its own tag."""
    sents = [[(word, word) for word in training.split()]]
    nltk_ext.save(nltk.UnigramTagger(sents), "m")
    record = json.loads(run("tag -m m --to jsonl --split lines", text))
    assert "".join(record["words"]) == "".join(text.split())
    return " ".join(tag or f"?{word}" for word, tag in zip(*record.values(), strict=True))


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        ("-LRB- a unit -RRB-", "(a unit)", "-LRB- a unit -RRB-"),
        ("( a )", "[a]", "( a )"),
        ("¿ Dónde está ? ¡", "¿Dónde está?", "¿ Dónde está ?"),
        ("Dónde", "¿Do\u0301nde", "?¿ Dónde"),
        ("वह गया ।", "वह गया।", "वह गया ।"),
        ("l' homme d' eau", "l’homme d'eau", "l' homme d' eau"),
        ("aujourd'hui col·lega", "aujourd'hui al·lot", "aujourd'hui ?al·lot"),
        ("isn't John's $5 cannot", "isn't Ann's $7 cannot", "isn't ?Ann's ?$7 cannot"),
        ("is n't 's $ 5 can not", "isn't $5 cannot", "is n't $ 5 can not"),
        ("well - known", "well-known", "well - known"),
        ("well known - e-mail so-so", "well-known", "?well-known"),
        ("« a » -- ...", '"a"—a…', "« a » -- a ..."),
        ("`` a ''", "“a”", "`` a ''"),
    ],
)
def test_a_tagger_gets_tokens_as_its_training_text_had_them(training, text, expected):
    assert tokens_seen(training, text) == expected


@pytest.mark.usefixtures("corpora")
def test_a_tagger_of_the_treebank_knows_brackets():
    run("train tagger treebank --method hmm -o m")
    assert run("tag -m m", "(a unit)") == "(/-LRB- a/DT unit/NN )/-RRB-\n"
    sents = read_sents(write("in.txt", "(a unit)"), model=nltk_ext.load("m"))
    assert list(sents) == [["-LRB-", "a", "unit", "-RRB-"]]


def test_a_danda_ends_a_sentence_for_a_tagger():
    assert len(run("tag -m t", "वह गया। वह आया।").splitlines()) == 2


@pytest.mark.parametrize(
    "kind", [HMMTagger, WeightedConstraintTagger, BrillTagger, ConstraintTagger]
)
def test_a_tagger_remembers_its_column_of_conllu(kind):
    gold = write("gold.conllu", rows("1 dogs dog PROPN NOUN", "2 bark bark AUX VERB"))
    kind.train(list(read_tagged_sents(gold, tagset="xpos"))).save("m")
    assert run(f"tag -m m {gold} --to conllu").strip() == Path(gold).read_text().strip()
    assert figures(f"-m m {gold}")["accuracy"] == 1
    assert next(read_tagged_sents(gold, model=nltk_ext.load("m")))[0] == ("dogs", "NOUN")


@pytest.mark.parametrize("column", ["deprel", "8"])
def test_a_tagger_of_another_field_writes_only_that(column):
    gold = rows("1 dogs dog NOUN NNS _ 2 nsubj", "2 bark bark VERB VBP _ 0 root")
    run(f"train tagger --tag-column {column} --method hmm -o m", gold)
    assert run("tag -m m --to conllu", gold.replace("nsubj", "_")) == f"{gold}\n"
    assert figures("-m m", gold)["accuracy"] == 1
    run("train tagger --tag-column 3 --method hmm -o m", "dogs NNS B-NP\nbark VBP B-VP\n")
    assert figures("-m m", "dogs NNS B-NP\nbark VBP B-VP\n")["accuracy"] == 1


def test_texts_that_were_prepared_in_two_ways_are_not_merged():
    write("raw.txt", RAW)
    run("train lm raw.txt --lower -o lower")
    run("train lm raw.txt -o cased")
    lower, cased = nltk_ext.load("lower"), nltk_ext.load("cased")
    bare = lm.ModifiedKneserNey.train([["The", "cat"]])
    for attempt in (
        lambda: lower.merge(cased),
        lambda: lower.merge(bare),
        lambda: bare.merge(lower),
        lambda: lower.update([["The"]]),
        lambda: lm.MLE.train([*read_sents("raw.txt", lower=True), *read_sents("raw.txt")]),
        lambda: cased.update(read_sents("raw.txt")),
        lambda: lower.tune([["The"]]),
        lambda: cased.tune(read_sents("raw.txt")),
        lambda: lm.Lidstone.train(read_sents("raw.txt", lower=True), 2, read_sents("raw.txt")),
    ):
        with pytest.raises(InvalidValueError, match="prepared in two ways"):
            attempt()
    assert "The" not in lower.vocab
    assert "yak" in lower.update([["yak"]]).vocab
    assert "The" in cased.merge(bare).vocab

    def classifier(**options):
        return MultinomialNBClassifier.train((s, "a") for s in read_sents("raw.txt", **options))

    with pytest.raises(InvalidValueError, match="prepared in two ways"):
        classifier(lower=True).merge(classifier())


def test_held_out_data_in_the_training_file_is_its_development_part():
    rng = random.Random(0)
    lines = [" ".join(rng.choices("abcdefghijklmno", k=6)) for _ in range(200)]
    write("all.txt", "\n".join(lines))
    write("dev.txt", "\n".join(lines[8::10]))
    write("all.csv", "text,label\n" + "".join(f"{x},{i // 100}\n" for i, x in enumerate(lines)))
    write(
        "dev.csv", "text,label\n" + "".join(f"{lines[i]},{i // 100}\n" for i in range(8, 200, 10))
    )
    for kind, option, suffix in ("lm", "--held-out", "txt"), ("classifier", "--calibrate", "csv"):
        run(f"train {kind} all.{suffix} --part train {option} ./all.{suffix} -o same")
        run(f"train {kind} all.{suffix} --part train {option} dev.{suffix} -o apart")
        assert Path("same").read_bytes() == Path("apart").read_bytes()
        for part in ("", "--part dev"):
            done = invoke(f"train {kind} all.{suffix} {part} {option} all.{suffix} -o m")
            assert "so it is not held out" in done.stderr
    run("train lm all.txt cats.txt --part train --held-out all.txt -o same")
    run("train lm all.txt cats.txt --part train --held-out dev.txt -o apart")
    assert Path("same").read_bytes() == Path("apart").read_bytes()


def copies_with_random_labels():
    rng = random.Random(0)
    texts = [(f"w{i} x{i} y{i} z{i}", rng.choice("ab")) for i in range(300)]
    pairs = [(own, label) for x, label in texts for own in (x, f"{x.capitalize()}!", f"{x} ...")]
    return rng.sample(pairs, len(pairs))


def test_copies_of_a_text_stay_together():
    labeled = copies_with_random_labels()
    write("in.csv", "text,label\n" + "".join(f"{text},{label}\n" for text, label in labeled))
    assert figures("in.csv --method multinomial")["accuracy"] < 0.65
    assert figures("in.csv --method multinomial --final")["also_in_training"] == 0
    split = split_data(labeled)
    assert (split.copies_in_test(), *map(len, split)) == (0, 720, 90, 90)
    featuresets = [({"last": text[-1]}, label) for text, label in labeled]
    assert len(split_data(featuresets, test=7).test) == 7


def test_copies_of_a_sentence_stay_together():
    rng = random.Random(0)
    lines = [" ".join(f"w{rng.random()}/{rng.choice('ABCD')}" for _ in range(5)) for _ in range(90)]
    assert figures("--method hmm --folds 3", "\n".join(lines * 2))["accuracy"] < 0.35


def test_a_division_that_the_user_chose_reports_its_copies():
    labeled = [(f"w{i % 15}", "a") for i in range(20)]  # only the last text has an earlier copy
    write("in.csv", "text,label\n" + "".join(f"{text},{label}\n" for text, label in labeled))
    run("train classifier in.csv new.csv --part train -o m".replace("new.csv", "reviews.csv"))
    assert "1 of the 2 test items (50.0%) were in training too" in run(
        "evaluate -m m in.csv --part test"
    )
    result = cross_validate(MultinomialNBClassifier, labeled, [i // 10 for i in range(20)])
    assert (result.as_dict()["also_in_training"], "10 of the 20 test items" in str(result)) == (
        10,
        True,
    )
    given = Split(labeled[:10], labeled[10:14], labeled[14:])
    assert cross_validate(MultinomialNBClassifier, given, 2).final_report().copies == (5, 6)


def test_too_few_different_texts_to_keep_apart_are_told_of():
    with pytest.warns(UserWarning, match="copies of only 2"):
        assert len(split_data([("good", "pos"), ("bad", "neg")] * 10).test) == 2


def test_a_label_has_one_spelling_over_all_files():
    write("1.csv", "text,label\ngood,1\nbad,0\n")
    write("2.csv", "text,label\ngreat,1.0\nawful,0.0\n")
    done = invoke("train classifier 1.csv 2.csv -o m")
    assert "(0 2, 1 2)" in done.stdout
    assert "2.csv, line 2: '1.0' and '1' are read as one label" in done.stderr
    assert json.loads(invoke("evaluate -m m 2.csv --to json").stdout)["accuracy"] == 1
    versions = write("3.csv", "text,label\na,v1\nb,v1.0\nc,2.1\nd,2.1.0\n")
    assert len({label for _, label in read_labeled(versions)}) == 4
    numbers = MultinomialNBClassifier.train([("great", 1), ("awful", 0)])
    assert list(read_labeled("2.csv", model=numbers)) == [("great", 1), ("awful", 0)]
