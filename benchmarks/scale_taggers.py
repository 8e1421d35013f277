"""The taggers' time and peak memory as the text, the tagset and the sentence grow."""

import pickle
import random
import tempfile
from collections import Counter
from itertools import chain, cycle, islice
from pathlib import Path

import nltk

import nltk_ext
from benchmarks.memory import measured
from nltk_ext.evaluate import splits
from nltk_ext.tag import BrillTagger, EnglishConstraintTagger, HMMTagger, WeightedConstraintTagger
from tests.helpers.generated_language import inflected_sentences, new_words

TRAINERS = {
    "HMM": HMMTagger.train,
    "Weighted": WeightedConstraintTagger.train,
    "Brill": BrillTagger.train,
    "English": lambda sentences: EnglishConstraintTagger("brown-universal"),
}
# Brown's sizes are multiples of its training split, and the others are in words.
CASES = (
    ("HMM", "Brown", (1, 10)),
    ("Weighted", "Brown", (0.1, 1)),
    ("Brill", "Brown", (0.1, 1)),
    ("English", "Brown", (1, 10)),
    ("HMM", "1,500 tags", (100_000, 1_000_000)),
    ("Weighted", "1,500 tags", (10_000, 100_000)),
    ("Brill", "1,500 tags", (10_000, 100_000)),
)
STEPS = ("train", "tag", "save", "load", "long sentence", "run of new words")
LONG = 100_000  # words


def resized(sentences, times):
    """Past their own size, new sentences are spliced from two, and their rare words respelt."""
    if times <= 1:
        return sentences[:: round(1 / times)]
    rng, grown = random.Random(0), list(sentences)
    rare = [pair for pair, count in Counter(chain(*sentences)).items() if count <= 2]
    for letter in "aeioulmnr"[: times - 1]:
        new = {(word, tag): (word[0] + letter + word[1:], tag) for word, tag in rare}
        for first, second in zip(sentences, rng.sample(sentences, len(sentences)), strict=True):
            spliced = first[: len(first) // 2] + second[len(second) // 2 :]
            grown.append([*map(new.get, spliced, spliced)])
    return grown


def costs(step, name, text, size, folder):
    """The text to tag grows with the training text, and is an eighth of it."""
    if text == "Brown":
        train, test = (resized(own, size) for own in pickle.loads((folder / "brown").read_bytes()))
    else:
        train, test = inflected_sentences(size), inflected_sentences(size // 8, seed=1)
    test = [*map(nltk.untag, test)]
    long, new = [*islice(cycle(chain(*test)), LONG)], [*new_words(LONG)]
    TRAINERS[name](train[:100]).tag_sents(test[:300])  # loads the kernels
    with step("train"):
        tagger = TRAINERS[name](train)
    with step("tag"):
        tagger.tag_sents(test)
    with step("save"):
        tagger.save(folder / "model")
    with step("load"):
        nltk_ext.load(folder / "model")
    with step("long sentence"):
        tagger.tag(long)
    with step("run of new words"):
        tagger.tag(new)


def report():
    yield "| Tagger | Text | Train | Tag | Save | Load | A sentence of 100,000 words | All new |"
    yield f"|---|---|{'--:|' * len(STEPS)}"
    with tempfile.TemporaryDirectory() as temporary:
        folder, brown = Path(temporary), splits.tagged_brown()
        (folder / "brown").write_bytes(pickle.dumps((brown.train, brown.test)))
        for name, text, sizes in CASES:
            for size in sizes:
                found = measured(costs, name, text, size, folder)
                label = f"Brown × {size}" if text == "Brown" else f"{text}, {size:,} words"
                yield f"| {name} | {label} | {' | '.join(str(found[step]) for step in STEPS)} |"
