"""Making and reading NLTK's Vocabulary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from nltk.lm import Vocabulary

from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.lm.counting.sentences import END, START, Words, word_ids


def as_vocabulary(vocabulary: Vocabulary | Iterable[str]) -> Vocabulary:
    """NLTK's Vocabulary itself, or a new one of the words."""
    if isinstance(vocabulary, Vocabulary):
        return vocabulary
    check_iterable(vocabulary, "vocabulary must be a Vocabulary or a list of words", but_not=str)
    return Vocabulary(counted(vocabulary))


def training_vocabulary(
    vocabulary: Vocabulary | Iterable[str] | None, unk_cutoff: int, unk_label: str
) -> Vocabulary:
    """The vocabulary that `train` was given, or an empty one with its cut-off and label."""
    empty = Vocabulary(None, whole_number(unk_cutoff, "unk_cutoff", minimum=1), unk_label)
    if vocabulary is None:
        return empty
    if unk_cutoff != 1:
        raise InvalidValueError("give vocabulary or unk_cutoff, not both")
    given = as_vocabulary(vocabulary)
    if not isinstance(vocabulary, Vocabulary):
        if not given:
            raise InvalidValueError("vocabulary is empty, or is a used-up iterator")
        given.unk_label = unk_label
    return given


def vocabulary_of(counts: Mapping[str, int], cutoff: int, unk_label: str) -> Vocabulary:
    """As NLTK's constructor, which takes a microsecond for each word to find the length."""
    vocab = Vocabulary(None, cutoff, unk_label)
    vocab.counts.update(counts)
    frequent = sum(count >= cutoff for count in counts.values())
    is_rare_unk = unk_label in counts and counts[unk_label] < cutoff  # NLTK lists it even so
    vocab._len = frequent + is_rare_unk + bool(counts)
    return vocab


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
    """As iter(vocab), but far quicker, and with the unknown word first."""
    frequent = (word for word, count in vocab.counts.items() if count >= vocab.cutoff)
    return chain([vocab.unk_label], frequent)


def check_unk_label(vocab: Vocabulary) -> None:
    """Refuse a label for the unknown word that padded sentences cannot have."""
    if vocab.unk_label in (START, END) or not isinstance(vocab.unk_label, str):
        raise InvalidValueError(f"{vocab.unk_label!r} cannot be the unknown word's label")


def padded_vocabulary(counts: Mapping[str, int], like: Vocabulary) -> Vocabulary:
    """A new vocabulary of `counts`, <s> and </s>, with the cut-off and the label of `like`."""
    check_unk_label(like)
    word_counts = Counter(counts)
    word_counts.pop(like.unk_label, None)  # NLTK would list it twice
    for pad in (START, END):
        word_counts[pad] = max(word_counts[pad], like.cutoff)
    return vocabulary_of(word_counts, like.cutoff, like.unk_label)


def with_pads(vocab: Vocabulary) -> Vocabulary:
    """`vocab`, or a copy with <s> and </s> if it has words but not those."""
    check_unk_label(vocab)
    is_fit = not vocab or (START in vocab and END in vocab)
    return vocab if is_fit else padded_vocabulary(vocab.counts, vocab)
