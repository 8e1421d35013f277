"""The initial tagger, whose tags the rules then correct."""

from collections.abc import Callable, Sequence
from typing import Any

from nltk import tag as nltk_tag

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag.brill.gold import hashable
from nltk_ext.tag.weighted.features import commonest_tags

Tagged = list[tuple[str, Any]]


class LikeliestTagger(nltk_tag.SequentialBackoffTagger):
    """Gives each word the first of its readings in a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        nltk_tag.SequentialBackoffTagger.__init__(self)
        self.lexicon = lexicon
        is_plain = type(lexicon) is Lexicon
        self._listed = commonest_tags(lexicon) if is_plain else {}
        self._guesses = is_plain and lexicon.covers_every_word and not lexicon.unknown_tags

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[Any]) -> str | None:
        return self.tag_word(tokens[index])

    def tag_word(self, word: str) -> str | None:
        """A plain lexicon is spared making readings, of which a guess may have hundreds."""
        if (listed := word) in self._listed or (listed := word.lower()) in self._listed:
            return self._listed[listed]
        if self._guesses:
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
    """The tagger as a function of one word, if it is certain to look at nothing else."""
    if type(tagger) not in _BLIND_TO_CONTEXT or not all(
        type(member) in _BLIND_TO_CONTEXT and _TAGGING_METHODS.isdisjoint(vars(member))
        for member in tagger._taggers
    ):
        return None
    *members, last = tagger._taggers
    default = last._tag if type(last) is nltk_tag.DefaultTagger else None
    _checked_tags([default])
    choosers = list(map(_chooser, members if default is not None else tagger._taggers))

    def tag_word(word: str) -> Any:
        for choose in choosers:
            if (tag := choose(word)) is not None:
                return tag if type(tag) is str else _checked_tags([tag])[0]
        return default

    return tag_word


def _chooser(member: Any) -> Callable[[str], Any]:
    """One member's answer for a word. Tables are read directly, as that is most of the work."""
    if type(member) is LikeliestTagger:
        return member.tag_word
    if type(member) is nltk_tag.UnigramTagger:
        return member._context_to_tag.get
    if type(member) is nltk_tag.AffixTagger:
        get, length = member._context_to_tag.get, member._affix_length
        shortest, affix = (
            member._min_word_length,
            slice(length) if length > 0 else slice(length, None),
        )
        return lambda word: get(word[affix] if len(word) >= shortest else None)
    return lambda word: member.choose_tag((word,), 0, ())


def _checked_tags(tags: list[Any]) -> list[Any]:
    if not hashable(tags):
        raise InvalidTypeError(f"the initial tagger's tags must be hashable, not {describe(tags)}")
    return tags


def _has_own_tag_sents(cls: type) -> bool:
    """An inherited `tag_sents` gains nothing, or else bypasses the subclass's `tag`."""
    own = (vars(base) for base in cls.__mro__ if "tag" in vars(base) or "tag_sents" in vars(base))
    return "tag_sents" in next(own, ())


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
        _checked_tags([pair[1] for pair in pairs])
    return tagged
