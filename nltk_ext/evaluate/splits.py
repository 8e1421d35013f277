"""The fixed splits behind the demo's, the tests' and the benchmarks' figures."""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from nltk.corpus import movie_reviews, names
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
    # This gives the words that the corpus reader would, and is much quicker. A file's name, such as
    # "neg/cv123_12165.txt", holds its label and, after "cv", its fold.
    return [Review(t, wordpunct_tokenize(t), name[:3], int(name[6])) for name, t in texts.items()]


def gendered_names() -> Split:
    """The names with their genders, shuffled and split as in chapter 6 of the NLTK book."""
    labeled = shuffled((n, sex) for sex in ("male", "female") for n in names.words(f"{sex}.txt"))
    return Split(train=labeled[1500:], dev=labeled[500:1500], test=labeled[:500])


def shuffled(items: Iterable[Any]) -> list[Any]:
    """The items in a random order that is the same in every run."""
    result = list(items)
    random.Random(12345).shuffle(result)
    return result
