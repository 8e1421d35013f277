"""Reading files, and whole commands beside the script that a user would otherwise write."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import nltk

from benchmarks.timing import Race
from nltk_ext.corpus import read_labeled, read_sents
from nltk_ext.corpus.tokenizing.treebank import treebank_tokens
from nltk_ext.corpus.tokenizing.words import piece_tokens

CORPORA = ("sentence_polarity",)

TRAIN = """
import csv, pickle
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
texts, labels = zip(*((row["text"], row["label"]) for row in csv.DictReader(open("reviews.csv"))))
pickle.dump(make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, labels), open("p", "wb"))
"""
CLASSIFY = """
import pickle, sys
print("\\n".join(pickle.load(open("p", "rb")).predict(open(sys.argv[1]))))
"""


def races():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        reviews = list(read_labeled("movie_reviews"))
        with (folder / "reviews.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "label"), *reviews])
        lines = [f"{text}\n" for text, _ in read_labeled("sentence_polarity")]
        for count in (1, 100_000):
            (folder / f"{count}.txt").write_text("".join((lines * 10)[:count]), "utf-8")
        (folder / "raw.txt").write_text("".join(text for text, _ in reviews[:200]), "utf-8")
        yield from reading_races(folder)
        yield from command_races(folder)


def reading_races(folder):
    def with_csv():
        with (folder / "reviews.csv").open(encoding="utf-8") as file:
            return [(row["text"], row["label"]) for row in csv.DictReader(file)]

    def our_sentences():
        piece_tokens.cache_clear()  # so that no run remembers a word
        treebank_tokens.cache_clear()
        return list(read_sents(folder / "raw.txt"))

    def nltks_sentences():
        sentences = nltk.PunktSentenceTokenizer().tokenize((folder / "raw.txt").read_text("utf-8"))
        return nltk.NLTKWordTokenizer().tokenize_sents(sentences)

    yield Race(
        "`read_labeled`, the reviews as CSV",
        "`csv.DictReader`",
        lambda: list(read_labeled(folder / "reviews.csv")),
        with_csv,
    )
    yield Race("`read_sents`, 200 raw reviews", "NLTK's tokenizers", our_sentences, nltks_sentences)


def command_races(folder):
    def python(*arguments):
        command = [sys.executable, "-X", "utf8", *arguments]
        return lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    yield Race(
        "`nltk-ext train classifier --method multinomial`, the reviews",
        "a scikit-learn script",
        python(
            "-m",
            "nltk_ext",
            "train",
            "classifier",
            "reviews.csv",
            "--method=multinomial",
            "-o",
            "m",
        ),
        python("-c", TRAIN),
    )
    for count, size in ((1, "one line"), (100_000, "100,000 lines")):
        yield Race(
            f"`nltk-ext classify`, {size}",
            "a scikit-learn script",
            python("-m", "nltk_ext", "classify", "-m", "m", f"{count}.txt"),
            python("-c", CLASSIFY, f"{count}.txt"),
        )
