"""Making and reading NLTK's Vocabulary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from nltk.lm import Vocabulary

from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.lm.counting.sentences import END, START, Words, word_ids

_OUTSIDE = "<outside the vocabulary>"  # the name of the id UNK, if the vocabulary has none for it


class ClosedVocabulary(Vocabulary):
    """A vocabulary with no unknown word. A model gives 0 to any word outside it."""

    def __iter__(self) -> Iterator[str]:
        return (word for word in self.counts if word in self)

    def __getitem__(self, word: str) -> int:
        return self.counts[word]


def vocabulary_of(counts: Any, cutoff: int, unk_label: str | None) -> Vocabulary:
    """A new vocabulary, which is closed if `unk_label` is None."""
    kind: Any = ClosedVocabulary if unk_label is None else Vocabulary
    return kind(counts, cutoff, unk_label)  # type: ignore[no-any-return]


def is_closed(vocab: Vocabulary) -> bool:
    """Whether `vocab` has no unknown word."""
    return isinstance(vocab, ClosedVocabulary)


def unknown_name(vocab: Vocabulary) -> str:
    """The name of the id UNK. Even a closed vocabulary needs that id, for the words outside it."""
    return _OUTSIDE if is_closed(vocab) else vocab.unk_label


def as_vocabulary(vocabulary: Vocabulary | Iterable[str]) -> Vocabulary:
    """`vocabulary` itself if it is NLTK's, and otherwise a new Vocabulary of its words."""
    if isinstance(vocabulary, Vocabulary):
        return vocabulary
    check_iterable(vocabulary, "vocabulary must be a Vocabulary or a list of words", but_not=str)
    return Vocabulary(counted(vocabulary))


def training_vocabulary(
    vocabulary: Vocabulary | Iterable[str] | None, unk_cutoff: int, unk_label: str | None
) -> Vocabulary:
    """The vocabulary that `train` was given, or an empty one with its cut-off and label."""
    empty = vocabulary_of(None, whole_number(unk_cutoff, "unk_cutoff", minimum=1), unk_label)
    if unk_label is None and unk_cutoff != 1:
        raise InvalidValueError("unk_cutoff makes rare words unknown, so it needs an unk_label")
    if vocabulary is None:
        return empty
    if unk_cutoff != 1:
        raise InvalidValueError("give vocabulary or unk_cutoff, not both")
    given = as_vocabulary(vocabulary)
    if not isinstance(vocabulary, Vocabulary):
        if not given:
            raise InvalidValueError("vocabulary is empty, or is a used-up iterator")
        given.unk_label = unk_label
    if unk_label is None or given.unk_label is None:
        return vocabulary_of(given.counts, given.cutoff, None)
    return given


def counted(words: Iterable[str]) -> Counter[str]:
    """How often each word occurs in a flat list."""
    try:
        counts = Counter(words)
    except TypeError as error:
        raise InvalidTypeError(
            f"a vocabulary is made from a flat list of words ({error})"
        ) from None
    word_ids(Words(), counts)  # refuses what is not a str
    return counts


def members(vocab: Vocabulary) -> Iterator[str]:
    """The words of `vocab` in the order of their ids, which puts the unknown word first."""
    frequent = (word for word, count in vocab.counts.items() if count >= vocab.cutoff)
    return chain([unknown_name(vocab)], frequent)


def check_unk_label(vocab: Vocabulary) -> None:
    """Refuse a label for the unknown word that padded sentences cannot have."""
    if vocab.unk_label in (START, END) or not isinstance(unknown_name(vocab), str):
        raise InvalidValueError(f"{vocab.unk_label!r} cannot be the unknown word's label")


def padded_vocabulary(counts: Mapping[str, int], like: Vocabulary) -> Vocabulary:
    """A new vocabulary of `counts`, <s> and </s>, with the cut-off and the label of `like`."""
    check_unk_label(like)
    word_counts = Counter(counts)
    word_counts.pop(unknown_name(like), None)  # NLTK would list it twice
    for pad in (START, END):
        word_counts[pad] = max(word_counts[pad], like.cutoff)
    return vocabulary_of(word_counts, like.cutoff, like.unk_label)


def with_pads(vocab: Vocabulary) -> Vocabulary:
    """`vocab`, or a copy with <s> and </s> if it has words but not those."""
    check_unk_label(vocab)
    has_pads = not vocab or (START in vocab and END in vocab)
    return vocab if has_pads else padded_vocabulary(vocab.counts, vocab)
