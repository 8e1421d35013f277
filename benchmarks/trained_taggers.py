"""The HMM and the weighted tagger, on the test splits of Brown and the Penn sample."""

import tempfile
from functools import cache, partial
from pathlib import Path

import nltk
import pycrfsuite
from rustling.perceptron_pos_tagger import AveragedPerceptron

from benchmarks.timing import Race
from nltk_ext.evaluate import splits
from nltk_ext.lexicon.guesser import shape
from nltk_ext.tag import HMMTagger, WeightedConstraintTagger

SETS = {
    "Brown, universal": cache(splits.tagged_brown),
    "Brown, full tags": cache(splits.fully_tagged_brown),
    "Penn sample": cache(splits.tagged_penn),
}
TOO_SLOW_FOR_CRFSUITE = {"Brown, full tags"}


def train_tnt(sentences):
    tagger = nltk.TnT(C=True)
    tagger.train(sentences)
    return tagger


class Rustling(nltk.TaggerI):
    def __init__(self, sentences):
        self.model = AveragedPerceptron(random_seed=0)
        self.model.fit(untagged(sentences), [[tag for _, tag in pairs] for pairs in sentences])

    def tag(self, tokens):
        return list(zip(tokens, self.model.predict([tokens])[0], strict=True))

    def tag_sents(self, sentences):
        sentences = list(sentences)
        both = zip(sentences, self.model.predict(sentences), strict=True)
        return [list(zip(words, tags, strict=True)) for words, tags in both]


class CRFsuite(nltk.TaggerI):
    def __init__(self, sentences):
        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.01, "max_iterations": 100})
        trainer.verbose = False
        for pairs in sentences:
            trainer.append(self.features(nltk.untag(pairs)), [tag for _, tag in pairs])
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(str(Path(folder, "model")))
            self.data = Path(folder, "model").read_bytes()
        self.model = pycrfsuite.Tagger()
        self.model.open_inmemory(self.data)

    @staticmethod
    def features(words):
        lower = ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"]
        return [
            [
                *("bias", f"shape={shape(word)}", f"word={word}"),
                *(f"{by}={lower[i + by]}" for by in range(-2, 3)),
                *(f"ending {n}={lower[i][-n:]}" for n in range(1, 5)),
                *(f"beginning {n}={lower[i][:n]}" for n in range(1, 4)),
                *(f"{by} ending={lower[i + by][-3:]}" for by in (-1, 1)),
                *(f"{by} pair={lower[i + by]} {lower[i]}" for by in (-1, 1)),
            ]
            for i, word in enumerate(words, start=2)
        ]

    def tag(self, tokens):
        return list(zip(tokens, self.model.tag(self.features(tokens)), strict=True))


TRAINERS = {
    "HMM": HMMTagger.train,
    "NLTK's TnT": train_tnt,
    "Weighted": WeightedConstraintTagger.train,
    "rustling": Rustling,
    "CRFsuite": CRFsuite,
}
TRAINED = {}  # the slow peers are trained only once, for the races and the report


def train(tagger, data):
    TRAINED[tagger, data] = TRAINERS[tagger](SETS[data]().train)
    return TRAINED[tagger, data]


def trained(tagger, data):
    return TRAINED.get((tagger, data)) or train(tagger, data)


def untagged(sentences):
    return list(map(nltk.untag, sentences))


def one_by_one(tag, sentences):
    return list(map(tag, sentences))


def races():
    WeightedConstraintTagger.train(SETS["Penn sample"]().dev)  # loads the kernels
    for data, split in SETS.items():
        test = untagged(split().test)
        yield from hmm_races(data, test)
        yield from weighted_races(data, test)


def hmm_races(data, test):
    peer = "NLTK's TnT"
    yield Race(
        f"{data}: `HMMTagger.train`", peer, *(partial(train, t, data) for t in ("HMM", peer))
    )
    taggers = trained("HMM", data), trained(peer, data)
    yield Race(f"{data}: HMM, `tag_sents`", peer, *(partial(t.tag_sents, test) for t in taggers))
    jobs = (partial(one_by_one, tagger.tag, test) for tagger in taggers)
    yield Race(f"{data}: HMM, `tag`, a sentence at a time", peer, *jobs)


def weighted_races(data, test):
    if data not in TOO_SLOW_FOR_CRFSUITE:
        jobs = (partial(train, tagger, data) for tagger in ("Weighted", "CRFsuite"))
        yield Race(f"{data}: `WeightedConstraintTagger.train`", "CRFsuite", *jobs, runs=1)
    ours, theirs = trained("Weighted", data), trained("rustling", data)
    jobs = partial(ours.tag_sents, test), partial(theirs.model.predict, test)
    yield Race(f"{data}: weighted, `tag_sents`", "rustling", *jobs)
    jobs = (partial(one_by_one, tagger.tag, test) for tagger in (ours, theirs))
    yield Race(f"{data}: weighted, `tag`, a sentence at a time", "rustling", *jobs)


def report():
    yield f"| Accuracy, % | {' | '.join(SETS)} |\n|---|{'--:|' * len(SETS)}"
    for tagger in TRAINERS:
        cells = [
            ""
            if tagger == "CRFsuite" and data in TOO_SLOW_FOR_CRFSUITE
            else f"{100 * trained(tagger, data).accuracy(split().test):.2f}"
            for data, split in SETS.items()
        ]
        yield f"| {tagger} | {' | '.join(cells)} |"
