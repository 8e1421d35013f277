"""Tagged sentences, read once and checked, as arrays of ids."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, count
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

TaggedSents = Iterable[Iterable[tuple[str, str | None]]]


@dataclass(frozen=True)
class TaggedText:
    """Sentence i has the tokens from `offsets[i]` to `offsets[i + 1]`, and none is empty.

    A token is the id of a (word, tag) pair. Pairs, words and tags are numbered as first met.

    >>> text = TaggedText.read([[("we", "PRON"), ("can", "VERB")], [], [("can", "NOUN")]])
    >>> text.words, text.pair_words[text.tokens].tolist(), text.offsets.tolist()
    (['we', 'can'], [0, 1, 1], [0, 2, 3])
    """

    words: list[str]
    tags: list[str]
    pair_words: Ints
    pair_tags: Ints
    tokens: Ints
    offsets: Ints

    @classmethod
    def read(cls, tagged_sents: TaggedSents) -> "TaggedText":
        """Empty sentences are skipped, and so are words with NLTK's mark for no tag, None."""
        pairs, tokens, offsets = _numbered_pairs(tagged_sents)
        words, tags = _checked_columns(pairs)
        if None in tags:
            is_tagged = np.array([tag is not None for tag in tags])
            words, tags = (list(compress(own, is_tagged.tolist())) for own in (words, tags))
            offsets = np.append(0, np.cumsum(is_tagged[tokens]))[offsets]
            tokens = (np.cumsum(is_tagged) - 1)[tokens[is_tagged[tokens]]]
        if not tags:
            raise InvalidValueError("there are no tagged words: it is empty, or a used-up iterator")
        (words, pair_words), (tags, pair_tags) = _numbered(words), _numbered(tags)
        return cls(words, tags, pair_words, pair_tags, tokens, np.unique(offsets))


def _numbering() -> dict[Any, int]:
    """As a Vocabulary, but quicker where most items are new."""
    return defaultdict(count().__next__)


def _numbered(items: list[str]) -> tuple[list[str], Ints]:
    ids = _numbering()
    numbers = int_array([*map(ids.__getitem__, items)])
    return list(ids), numbers


def _numbered_pairs(tagged_sents: Any) -> tuple[list[Any], Ints, Ints]:
    if isinstance(tagged_sents, str) or not isinstance(tagged_sents, Iterable):
        raise _refusal(tagged_sents)
    pairs = _numbering()
    tokens: list[int] = []
    offsets, number = [0], pairs.__getitem__
    for sentence in tagged_sents:
        if not isinstance(sentence, list):
            if isinstance(sentence, str) or not isinstance(sentence, Iterable):
                raise _refusal(sentence)
            sentence = list(sentence)
        if sentence and type(sentence[0]) is list:  # JSON has no tuples
            sentence = [tuple(pair) if type(pair) is list else pair for pair in sentence]
        try:
            tokens += map(number, sentence)
        except TypeError:
            raise _refusal(sentence) from None
        offsets.append(len(tokens))
    return list(pairs), int_array(tokens), int_array(offsets)


def _checked_columns(pairs: list[Any]) -> tuple[list[Any], list[Any]]:
    """The words and the tags of the pairs."""
    if set(map(type, pairs)) == {tuple}:  # the usual case, checked without a loop
        with suppress(TypeError, ValueError):
            words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
            "".join(words + list(set(tags)))
            return words, tags
    for pair in pairs:
        match pair:
            case (str(), str() | None):
                continue
        raise _refusal(pair)
    return [word for word, _ in pairs], [tag for _, tag in pairs]


def _refusal(found: object) -> InvalidTypeError:
    return InvalidTypeError(
        "expected tagged sentences, such as [[('the', 'DET'), ('dog', 'NOUN')]], "
        f"but found {describe(found)}"
    )
