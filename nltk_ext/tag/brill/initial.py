"""The initial tagger, whose tags the rules then correct."""

from collections.abc import Callable, Sequence
from typing import Any

from nltk import tag as nltk_tag

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.tokens import check_token

type Tagged = list[tuple[str, Any]]


class LikeliestTagger(nltk_tag.SequentialBackoffTagger):
    """Gives each word the first of its readings in a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        nltk_tag.SequentialBackoffTagger.__init__(self)
        self.lexicon = lexicon
        is_plain = type(lexicon) is Lexicon
        self._guesses = is_plain and lexicon.covers_every_word and not lexicon.unknown_tags

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[Any]) -> str | None:
        word = tokens[index]
        # With a large tagset a guess has hundreds of readings, which `lookup` is slow to make.
        if self._guesses and word not in self.lexicon:
            check_token(word, self.lexicon.word_type)
            return " ".join(self.lexicon.guesser.guess(word)[0])
        readings = self.lexicon.lookup(word)
        return " ".join(readings[0].tags) if readings else None


_BLIND_TO_CONTEXT = (
    nltk_tag.DefaultTagger,
    nltk_tag.RegexpTagger,
    nltk_tag.AffixTagger,
    nltk_tag.UnigramTagger,
    LikeliestTagger,
)
_TAGGING_METHODS = frozenset({"tag", "tag_one", "choose_tag", "context"})


def checked_tagger(tagger: Any) -> Any:
    """`tagger` if it can tag, or the tagger for a lexicon."""
    if isinstance(tagger, Lexicon):
        return LikeliestTagger(tagger)
    if isinstance(tagger, type) or not callable(getattr(tagger, "tag", None)):
        raise InvalidTypeError(
            f"initial_tagger must be a tagger or a Lexicon, not {describe(tagger)}"
        )
    return tagger


def by_word_alone(tagger: Any) -> Callable[[str], Any] | None:
    """The tagger as a function of one word, or None if it may look at the context too.

    The answers of such a function can be remembered, which halves the time of tagging.
    """
    if type(tagger) not in _BLIND_TO_CONTEXT or not all(
        type(member) in _BLIND_TO_CONTEXT and _TAGGING_METHODS.isdisjoint(vars(member))
        for member in tagger._taggers
    ):
        return None
    return lambda word: _checked_tag(tagger.tag_one((word,), 0, ()))


def _checked_tag(tag: Any) -> Any:
    try:
        hash(tag)
    except TypeError:
        demand = "the initial tagger's tags must be hashable"
        raise InvalidTypeError(f"{demand}, not {describe(tag)}") from None
    return tag


def _has_own_tag_sents(cls: type) -> bool:
    """Whether the class's `tag_sents` is at least as far down its hierarchy as its `tag`.

    One that is inherited from further up gains nothing, or else bypasses the subclass's `tag`.
    """
    defining = (names for names in map(vars, cls.__mro__) if "tag" in names or "tag_sents" in names)
    return "tag_sents" in next(defining, ())


def initial_tags(tagger: Any, sentences: list[list[str]]) -> list[Tagged]:
    """The tagged sentences, as new lists. Some taggers fail on an empty one, so none is sent."""
    full = [words for words in sentences if words]
    in_bulk = len(full) > 1 and _has_own_tag_sents(type(tagger))
    answers = iter(tagger.tag_sents(full) if in_bulk else map(tagger.tag, full))
    tagged = [list(next(answers, None) or ()) if words else [] for words in sentences]
    for words, pairs in zip(sentences, tagged, strict=True):
        if len(pairs) != len(words):
            raise InvalidValueError(
                f"the initial tagger must tag each word once, but gave {len(pairs)} tags "
                f"for the {len(words)} words of {describe(words)}"
            )
        for pair in pairs:
            _checked_tag(pair[1])
    return tagged
