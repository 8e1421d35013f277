"""Reading and checking tagged sentences. They are read only once, so they may be a generator.

`TaggedText` holds them as arrays of ids, for counting. `Gold` holds the words and tags themselves,
for comparing a tagger's answers with. Both come from `_read_pairs`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.tokens import Token

type TaggedSents = Iterable[Iterable[tuple[Token, Any]]]

_DEMAND = "expected tagged sentences, such as [[('the', 'DET'), ('dog', 'NOUN')]]"
_EMPTY = "there are no tagged words: it is empty, or a used-up iterator"


@dataclass(frozen=True)
class TaggedText:
    """Tagged sentences as ids. Pairs, words and tags are numbered in the order in which they occur.

    :ivar pair_words: for each different (word, tag) pair, the index of its word in `words`.
    :ivar pair_tags: for each such pair, the index of its tag in `tags`.
    :ivar tokens: the text, as the id of each token's pair.
    :ivar offsets: sentence i has the tokens from `offsets[i]` to `offsets[i + 1]`. None is empty.

    >>> text = TaggedText.read([[("we", "PRON"), ("can", "VERB")], [], [("can", "NOUN")]])
    >>> text.words, text.pair_words[text.tokens].tolist(), text.offsets.tolist()
    (['we', 'can'], [0, 1, 1], [0, 2, 3])
    """

    words: list[Token]
    tags: list[str]
    pair_words: Ints
    pair_tags: Ints
    tokens: Ints
    offsets: Ints

    @classmethod
    def read(cls, tagged_sents: TaggedSents, word_type: type = str) -> TaggedText:
        """Tags must be strings. Empty sentences are skipped, and so are words whose tag is None.

        :param word_type: `object` admits any hashable token.
        """
        words, tags, tokens, offsets = _read_pairs(tagged_sents, word_type)
        for tag in dict.fromkeys(tags):
            if not isinstance(tag, str | None):
                raise _not_a_pair((words[tags.index(tag)], tag))
        if None in tags:
            is_tagged = np.array([tag is not None for tag in tags])
            words, tags = (list(compress(column, is_tagged.tolist())) for column in (words, tags))
            offsets = np.append(0, np.cumsum(is_tagged[tokens]))[offsets]
            tokens = (np.cumsum(is_tagged) - 1)[tokens[is_tagged[tokens]]]
        if not tags:
            raise InvalidValueError(_EMPTY)
        word_ids, tag_ids = Vocabulary[Token].of(words), Vocabulary[str].of(tags)
        pair_words, pair_tags = int_array([*word_ids.ids(words)]), int_array([*tag_ids.ids(tags)])
        return cls(list(word_ids), list(tag_ids), pair_words, pair_tags, tokens, np.unique(offsets))


class Gold(NamedTuple):
    """A gold standard: each token's word and its right tag, which may be any hashable value.

    :ivar offsets: sentence i has the tokens from `offsets[i]` to `offsets[i + 1]`.
    """

    words: list[Token]
    tags: list[Any]
    offsets: Ints

    def split[Item](self, items: list[Item]) -> list[list[Item]]:
        """Cut a list with one item for each token into a list for each sentence."""
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def tagged_sents(self) -> Iterator[list[tuple[Token, Any]]]:
        """The text as NLTK holds it, a sentence at a time."""
        for start, end in pairwise(self.offsets.tolist()):
            yield list(zip(self.words[start:end], self.tags[start:end], strict=True))

    def without_gaps(self) -> Gold:
        """The text without its empty sentences, and without the words whose tag is None."""
        if None not in self.tags:
            return self._replace(offsets=np.unique(self.offsets))
        kept = ([pair for pair in pairs if pair[1] is not None] for pairs in self.tagged_sents())
        return read_gold(filter(None, kept))


def read_gold(tagged_sents: TaggedSents) -> Gold:
    """The sentences as they are, with any empty ones and any words whose tag is None."""
    words, tags, tokens, offsets = _read_pairs(tagged_sents, object)
    words, tags = (np.fromiter(column, object)[tokens].tolist() for column in (words, tags))
    return Gold(words, tags, offsets)


def _read_pairs(tagged_sents: Any, word_type: type) -> tuple[list[Token], list[Any], Ints, Ints]:
    """The words and the tags of the different pairs, each token's pair, and the sentences' offsets.

    A text has far fewer different pairs than tokens, so they are checked after they are numbered.
    """
    check_iterable(tagged_sents, _DEMAND, but_not=str)
    pairs, tokens, offsets = Vocabulary[Any](), list[int](), [0]
    for sentence in tagged_sents:
        if not isinstance(sentence, list):
            check_iterable(sentence, _DEMAND, but_not=str)
            sentence = list(sentence)
        try:
            tokens += map(pairs.__getitem__, sentence)
        except TypeError:  # a pair that was read from JSON is a list, which cannot be a key
            tokens[offsets[-1] :] = pairs.ids(map(_as_key, sentence))
        offsets.append(len(tokens))
    if not pairs:
        raise InvalidValueError(_EMPTY)
    for pair in pairs:
        if not (isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], word_type)):
            raise _not_a_pair(pair)
    words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
    return words, tags, int_array(tokens), int_array(offsets)


def _as_key(pair: Any) -> Any:
    try:
        hash(key := tuple(pair) if isinstance(pair, list) else pair)
    except TypeError:
        raise _not_a_pair(pair) from None
    return key


def _not_a_pair(found: object) -> InvalidTypeError:
    is_triple = isinstance(found, tuple) and len(found) == 3
    hint = "; write a chunker's triples as ((word, tag), chunk tag)" if is_triple else ""
    return InvalidTypeError(
        f"{_DEMAND}, but found {describe(found)} in place of a (word, tag) pair{hint}"
    )
