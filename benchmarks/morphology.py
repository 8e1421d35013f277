"""Whole readings on the treebanks in ../shared: `MorphologicalTagger`, and learned constraints.

UDPipe 1 is trained and timed too if `ufal.udpipe` is installed, which takes several minutes.
"""

import gc
import sys
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import nltk

from benchmarks.timing import Race, seconds
from nltk_ext.corpus import read_readings
from nltk_ext.evaluate import evaluate, recall_against_ambiguity
from nltk_ext.lexicon.treebank import Annotation
from nltk_ext.tag import ConstraintTagger, MorphologicalTagger
lazy from benchmarks.udpipe import UDPipe

TREEBANKS = Path(__file__).resolve().parents[2] / "shared" / "treebanks"
LANGUAGES = {"North Sámi": "sme_giella", "Hungarian": "hu_szeged", "Turkish": "tr_imst"}
HAS_UDPIPE = bool(find_spec("ufal") and find_spec("ufal.udpipe"))
TRAINED = {}


@cache
def part(language, name):
    return list(read_readings(TREEBANKS / f"{LANGUAGES[language]}-ud-{name}.conllu.xz"))


class Peer(nltk.TaggerI):
    """UDPipe behind the methods that `evaluate` calls."""

    def __init__(self, sents):
        self.model = UDPipe([[(word, *Annotation.of(r)) for word, r in pairs] for pairs in sents])

    def readings(self, words):
        return [Annotation(*fields).reading() for fields in self.model.tag([words])[0]]

    def tag(self, words):
        return [(w, " ".join(r.tags)) for w, r in zip(words, self.readings(words), strict=True)]


def train(language, trainer):
    TRAINED[language, trainer] = trainer(part(language, "train"))


def tagging_afresh(tagger, words):
    """A job that can run three times, each with a copy of the tagger that remembers no word."""
    copies = [tagger.with_analyser(None) for _ in range(3)]
    return lambda: copies.pop().readings_sents(words)


def races():
    if not HAS_UDPIPE:
        print("UDPipe is left out; for it, pip install ufal.udpipe", file=sys.stderr)
        return
    MorphologicalTagger.train(part("Hungarian", "train")[:20]).readings(["warm"])
    for language in LANGUAGES:
        words, _ = list(map(nltk.untag, part(language, "test"))), part(language, "train")
        trainers = (partial(train, language, own) for own in (MorphologicalTagger.train, Peer))
        yield Race(f"{language}: train", "UDPipe 1", *trainers, runs=1)
        ours = tagging_afresh(TRAINED[language, MorphologicalTagger.train], words)
        theirs = partial(TRAINED[language, Peer].model.tag, words)
        yield Race(f"{language}: `readings_sents`", "UDPipe 1", ours, theirs)


def accuracies():
    yield "| Treebank | Tagger | UPOS | FEATS | Lemmas | Training, s | Thousand words a second |"
    yield f"|---|---|{'--:|' * 5}"
    MorphologicalTagger.train(part("Hungarian", "train")[:20]).readings(["warm"])
    for language in LANGUAGES:
        test, _ = part(language, "test"), part(language, "train")
        gc.freeze()
        training = seconds(partial(train, language, MorphologicalTagger.train))
        ours, words = TRAINED[language, MorphologicalTagger.train], list(map(nltk.untag, test))
        job = tagging_afresh(ours, words)
        gc.freeze()
        tagging = min(seconds(job) for _ in range(3))
        speed = sum(map(len, words)) / tagging / 1000
        yield f"| {language} | Ours | {scores(ours, test)} | {training:.1f} | {speed:.0f} |"
        if theirs := TRAINED.get((language, Peer)):
            yield f"| {language} | UDPipe 1 | {scores(theirs, test)} | | |"


def scores(tagger, test):
    fields = evaluate(tagger, test).fields
    return " | ".join(f"{100 * fields[name]:.1f}" for name in ("UPOS", "FEATS", "Lemmas"))


def constraints():
    yield "| Treebank | Rules | Lexicon's recall, % | After the rules | Wrong readings gone, % |"
    yield f"|---|{'--:|' * 4}"
    for language in LANGUAGES:
        tagger = ConstraintTagger.train(part(language, "train"))
        points = recall_against_ambiguity([tagger.lexicon, tagger], part(language, "test"))
        recalls = " | ".join(f"{100 * point.recall:.2f}" for point in points)
        before, after = (point.tags_per_word - point.recall for point in points)
        gone = 100 * (1 - after / before)
        yield f"| {language} | {len(tagger.grammar.rules)} | {recalls} | {gone:.0f} |"


def report():
    yield from accuracies()
    yield ""
    yield from constraints()
