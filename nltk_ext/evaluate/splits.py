"""The fixed splits behind the demo's, the tests' and the benchmarks' figures."""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from nltk.corpus import (
    movie_reviews,
    names,
    senseval,
    sentence_polarity,
    subjectivity,
)
from nltk.tokenize import wordpunct_tokenize

from nltk_ext.corpus.readers.named import NamedCorpus
from nltk_ext.evaluate.partition import Split

UNKNOWN_WORD = "UNK"


class Review(NamedTuple):
    text: str
    words: list[str]
    label: str
    fold: int


def split_by_index(items: Iterable[Any]) -> Split:
    """Of every ten items, eight are for training, one for development and one for testing."""
    split = Split([], [], [])
    for i, item in enumerate(items):
        split[max(i % 10 - 7, 0)].append(item)
    return split


def _tagged(corpus: str, tagset: str | None = None) -> Iterable[list[tuple[str, Any]]]:
    sents = NamedCorpus(corpus, tagset).tagged_sents()
    return (list(zip(sent.words, sent.tags, strict=True)) for sent in sents)


def tagged_brown() -> Split:
    """Brown's sentences with universal tags."""
    return split_by_index(_tagged("brown", "universal"))


def fully_tagged_brown() -> Split:
    """Brown's sentences with its own tags, of which training has 437."""
    return split_by_index(_tagged("brown"))


def tagged_penn() -> Split:
    """NLTK's sample of the Penn Treebank, without the empty elements. It needs `treebank`."""
    return split_by_index(_tagged("treebank"))


def for_language_models(tagged: Split) -> Split:
    """The words in lower case, with UNK for each that training has at most once."""
    parts = [[[word.lower() for word, _ in sentence] for sentence in part] for part in tagged]
    kept = {word: word for word, count in Counter(chain(*parts[0])).items() if count > 1}
    return Split(*([[kept.get(w, UNKNOWN_WORD) for w in sent] for sent in part] for part in parts))


def reviews() -> list[Review]:
    """The movie reviews, in the ten folds of their file names."""
    texts = {name: movie_reviews.raw(name) for name in movie_reviews.fileids()}
    # The reader's own words, in a fraction of its time. A name is like "neg/cv123_12165.txt".
    return [Review(t, wordpunct_tokenize(t), name[:3], int(name[6])) for name, t in texts.items()]


def gendered_names() -> Split:
    """The names with their genders, shuffled and split as in chapter 6 of the NLTK book."""
    labeled = _shuffled((n, sex) for sex in ("male", "female") for n in names.words(f"{sex}.txt"))
    return Split(train=labeled[1500:], dev=labeled[500:1500], test=labeled[:500])


def sentence_sets() -> dict[str, list[tuple[list[str], str]]]:
    """Pang and Lee's two sets of labelled sentences, shuffled."""
    return {
        name: _shuffled(
            (sentence, label)
            for label in corpus.categories()
            for sentence in corpus.sents(categories=label)
        )
        for name, corpus in (
            ("subjectivity", subjectivity),
            ("sentence_polarity", sentence_polarity),
        )
    }


def word_senses() -> dict[str, list[tuple[list[str], str]]]:
    """For each of senseval's four words, its contexts and senses, shuffled.

    A context is its words, and the two on each side of the ambiguous one again with their places.
    """

    def context(instance: Any) -> list[str]:
        words = [
            (token if isinstance(token, str) else token[0]).lower() for token in instance.context
        ]
        near = range(max(instance.position - 2, 0), min(instance.position + 3, len(words)))
        return words + [f"{i - instance.position:+}:{words[i]}" for i in near]

    return {
        name.removesuffix(".pos"): _shuffled(
            (context(i), i.senses[0]) for i in senseval.instances(name)
        )
        for name in senseval.fileids()
    }


def _shuffled(items: Iterable[Any]) -> list[Any]:
    shuffled = list(items)
    random.Random(12345).shuffle(shuffled)
    return shuffled
