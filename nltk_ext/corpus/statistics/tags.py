"""Counting in tagged text: how common each tag is, and how many tags the words have."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, int_array, sums_by
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.plotting import Axes, axes, name_ticks
from nltk_ext.core.table import Figures
from nltk_ext.core.vocabulary import Vocabulary
lazy from nltk_ext.lexicon.tagged import TaggedText

type Token = tuple[str, str | None]
type Tagged = Iterable[Iterable[Token]] | Iterable[Token]  # sentences, or one run of words

_EXAMPLES = 3


class TagRow(NamedTuple):
    tag: str
    tokens: int
    share: float
    types: int
    examples: str  # its commonest words


class TagDistribution(Figures[TagRow]):
    """A row for each tag, the commonest first."""

    def plot(self, ax: Axes | None = None, most: int = 30) -> Axes:
        """Draw a bar for each of the `most` commonest tags. Returns the matplotlib Axes."""
        rows = self[: whole_number(most, "most", minimum=1)]
        ax = axes(ax, (6.4, 1.3 + 0.24 * len(rows)))
        bars = ax.barh(range(len(rows)), [100 * row.share for row in rows])
        ax.bar_label(bars, [f"{row.tokens:,}" for row in rows], padding=3, size=8)
        name_ticks(ax.yaxis, (row.tag for row in rows))
        part = f"The {len(rows)} commonest of " if len(rows) < len(self) else ""
        ax.set(xlabel="% of the tokens", ylim=(len(rows) - 0.4, -0.6), title=part + self.title)
        ax.margins(x=0.13)
        return ax


class AmbiguityRow(NamedTuple):
    tags: int
    types: int
    share_of_types: float
    tokens: int
    share_of_tokens: float
    examples: str  # the commonest such words


class TagAmbiguity(Figures[AmbiguityRow]):
    """A row for the words with one tag, one for those with two, and so on."""

    @property
    def ambiguous_types(self) -> float:
        """The share of the different words that have several tags."""
        return float(sum(row.share_of_types for row in self if row.tags > 1))

    @property
    def ambiguous_tokens(self) -> float:
        """The share of the running words that are of such a type."""
        return float(sum(row.share_of_tokens for row in self if row.tags > 1))


def tag_distribution(tagged: Tagged) -> TagDistribution:
    """How many tokens and different words each tag has, in tagged sentences or tagged words."""
    text = _read(tagged)
    counts = np.bincount(text.tokens)  # of each different (word, tag) pair
    tokens = sums_by(text.pair_tags, counts, len(text.tags))
    rows = []
    for tag in np.argsort(-tokens, kind="stable"):
        pairs, size = np.flatnonzero(text.pair_tags == tag), int(tokens[tag])
        examples = _commonest(text.words, text.pair_words[pairs], counts[pairs])
        rows.append(TagRow(text.tags[tag], size, size / len(text.tokens), len(pairs), examples))
    return TagDistribution(rows, TagRow._fields, f"{len(rows)} tags in {len(text.tokens):,} tokens")


def tag_ambiguity(tagged: Tagged, *, ignore_case: bool = False) -> TagAmbiguity:
    """How many word types, and how many tokens, have 1, 2, 3 and more tags in this text."""
    text = _read(tagged)
    types: Vocabulary[str] = Vocabulary()
    spellings = map(str.lower, text.words) if ignore_case else text.words
    type_of = int_array([*types.ids(spellings)])[text.pair_words]
    tokens = np.bincount(type_of[text.tokens])
    # Count the different (type, tag) pairs of each type.
    tags = np.bincount(np.unique(type_of * len(text.tags) + text.pair_tags) // len(text.tags))
    rows, words = [], list(types)
    for count in np.unique(tags).tolist():
        type_ids = np.flatnonzero(tags == count)
        size, examples = int(tokens[type_ids].sum()), _commonest(words, type_ids, tokens[type_ids])
        shares = len(type_ids) / len(words), size / len(text.tokens)
        rows.append(AmbiguityRow(count, len(type_ids), shares[0], size, shares[1], examples))
    table = TagAmbiguity(rows, ("tags", "types", "share", "tokens", "share", "examples"))
    table.title = (
        f"Ambiguous: {table.ambiguous_types:.1%} of {len(words):,} types, "
        f"{table.ambiguous_tokens:.1%} of {len(text.tokens):,} tokens"
    )
    return table


def tags_by_genre(
    word: str, corpus: Any, *, tagset: str | None = None, ignore_case: bool = True
) -> Figures[tuple[Any, ...]]:
    """For each genre, how often `word` has each tag, and how often it occurs in a million tokens.

    :param corpus: an NLTK corpus with categories, or a dict from any names to tagged text.
    :param tagset: for an NLTK corpus, such as "universal".
    """
    if not isinstance(word, str):
        raise InvalidTypeError(f"word must be a string, not {describe(word)}")
    counts, sizes = {}, {}
    for genre, tagged in _genres(corpus, tagset).items():
        text = _read(tagged)
        counts[genre], sizes[genre] = _tags_of(word, text, ignore_case), len(text.tokens)
    tags = [tag for tag, _ in sum(counts.values(), Counter()).most_common()]
    rows = [
        (str(genre), *(found[tag] for tag in tags), round(1e6 * found.total() / sizes[genre]))
        for genre, found in counts.items()
    ]
    return Figures(rows, ("genre", *tags, "per million"), f"The tags of {word!r}")


def _tags_of(word: str, text: TaggedText, ignore_case: bool) -> Counter[str]:
    spelling: Callable[[str], str] = str.lower if ignore_case else str
    is_word = np.array([spelling(other) == spelling(word) for other in text.words])
    tokens = text.tokens[is_word[text.pair_words[text.tokens]]]
    return Counter(text.tags[tag] for tag in text.pair_tags[tokens])


def sentences_of(tagged: Any) -> Iterable[Any]:
    """Tagged sentences as they are, and tagged words as one sentence."""
    check_iterable(tagged, "expected tagged sentences or words, as from tagged_sents()", str)
    items = iter(tagged)
    for first in items:
        match first:
            case (str(), str() | None):
                return [[first, *items]]
        return chain([first], items)
    return []


def _read(tagged: Tagged) -> TaggedText:
    return TaggedText.read(sentences_of(tagged))


def _genres(corpus: Any, tagset: str | None) -> Mapping[Any, Any]:
    if isinstance(corpus, Mapping):
        if tagset is not None:
            raise InvalidValueError("tagset is for an NLTK corpus; a dict's tags stay as they are")
        return corpus
    if not (hasattr(corpus, "categories") and hasattr(corpus, "tagged_sents")):
        raise InvalidTypeError(
            "corpus must be a tagged corpus with categories, such as brown, or a dict of tagged "
            f"texts, not {describe(corpus)}"
        )
    return {g: corpus.tagged_sents(categories=g, tagset=tagset) for g in corpus.categories()}


def _commonest(words: list[str], ids: Ints, counts: Ints) -> str:
    return " ".join(words[i] for i in ids[np.argsort(-counts, kind="stable")[:_EXAMPLES]])
