"""Letting any tagger of whole sentences stand in a backoff chain."""

import threading
from collections.abc import Container, Hashable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

from nltk import tag as nltk_tag
from nltk.tag.api import TaggerI
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.passing import PassingTagger, mark_tentative

_ONE_AT_A_TIME = threading.RLock()  # NLTK's HMM changes its tables as it tags new words


def as_backoff(
    tagger: TaggerI,
    backoff: SequentialBackoffTagger | None = None,
    *,
    known: Container[str] | None = None,
    pass_unknown: bool = True,
    min_confidence: float = 0.0,
    abstain: bool = False,
) -> BackoffAdapter:
    """`tagger` as a member of a chain. It tags each sentence once, as a whole.

    It passes on the words that it gives None, and those that `PassingTagger`'s parameters name.

    :param known: the words that it was trained on. They are found without this for NLTK's TnT,
        HMM and perceptron, and for a tagger with a `lexicon`.

    >>> import nltk
    >>> tnt = nltk.TnT()
    >>> tnt.train([[("dogs", "NOUN"), ("bark", "VERB")]])
    >>> chain = nltk.UnigramTagger(model={"Rex": "NAME"}, backoff=as_backoff(tnt))
    >>> chain.tag(["Rex", "bark"])
    [('Rex', 'NAME'), ('bark', 'VERB')]
    """
    return BackoffAdapter(tagger, backoff, known, pass_unknown, min_confidence, abstain)


class BackoffAdapter(PassingTagger):
    """Another tagger, wrapped so that it can stand in a backoff chain. `as_backoff` makes one."""

    def __init__(
        self,
        tagger: TaggerI,
        backoff: SequentialBackoffTagger | None,
        known: Container[str] | None,
        pass_unknown: bool,
        min_confidence: float,
        abstain: bool,
    ) -> None:
        super().__init__(backoff, pass_unknown, min_confidence, abstain)
        if isinstance(tagger, type) or not callable(getattr(tagger, "tag", None)):
            raise InvalidTypeError(f"expected a trained tagger, not {describe(tagger)}")
        if known is not None and (isinstance(known, str) or not isinstance(known, Container)):
            raise InvalidTypeError(f"known must be a set of words, not {describe(known)}")
        if min_confidence and not isinstance(tagger, nltk_tag.PerceptronTagger | StatisticalTagger):
            raise InvalidValueError(
                f"min_confidence needs a tagger that says how sure it is, and a "
                f"{type(tagger).__name__} does not"
            )
        self._tagger, self._known = tagger, known
        if known is None and self._passes and pass_unknown:
            self._known = training_words(tagger)
        elif isinstance(known, list | tuple | set | frozenset):
            if odd := [word for word in known if not isinstance(word, Hashable)]:
                raise InvalidTypeError(f"known must be a set of words, but has {describe(odd[0])}")
            self._known = frozenset(known)

    @property
    def tagger(self) -> TaggerI:
        """The tagger that does the work."""
        return self._tagger

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        sentences = [words for words in sentences if words]  # NLTK's HMM fails on an empty one
        is_hmm = isinstance(self._tagger, nltk_tag.HiddenMarkovModelTagger)
        with _ONE_AT_A_TIME if is_hmm else nullcontext():
            answers = list(chain.from_iterable(self._answers(sentences)))
        tags = [answer[1] for answer in answers]
        if self._passes:
            mark_tentative(tags, [i for i, tag in enumerate(tags) if tag is None])
        if self._passes and self._pass_unknown and (known := self._known) is not None:
            words = chain.from_iterable(sentences)
            mark_tentative(tags, [i for i, word in enumerate(words) if word not in known])
        if self._passes and (least := self._min_confidence):
            mark_tentative(tags, [i for i, answer in enumerate(answers) if answer[2] < least])
        return tags

    def _answers(self, sentences: list[list[str]]) -> Iterator[list[Any]]:
        """For each sentence, each word with its tag, and its confidence if that is needed."""
        copies = list(map(list, sentences))
        if self._passes and self._min_confidence:
            found: Iterable[Any] = map(self._with_confidence, copies)
        elif len(copies) > 1 and hasattr(self._tagger, "tag_sents"):
            found = self._tagger.tag_sents(copies)
        else:
            found = map(self._tagger.tag, copies)
        for words, answers in zip(sentences, map(list, found), strict=True):
            if len(answers) != len(words):
                raise InvalidValueError(
                    f"{type(self._tagger).__name__} gave {len(answers)} tags to {len(words)} words"
                )
            yield answers

    def _with_confidence(self, words: list[str]) -> Any:
        tagger: Any = self._tagger
        if isinstance(tagger, nltk_tag.PerceptronTagger):
            return tagger.tag(words, return_conf=True)
        pairs = zip(tagger.tag(words), tagger.posteriors(words), strict=True)
        return [(word, tag, probs.get(tag, 0.0)) for (word, tag), probs in pairs]

    def _state(self) -> State:
        known: Any = self._known
        if isinstance(known, frozenset):
            known = sorted(known, key=str)
        if isinstance(known, _PerceptronWords):
            known = None  # the constructor finds them again
        return {"tagger": self._tagger, "known": known, **self._passing_state()}

    def __repr__(self) -> str:
        return f"<as_backoff of {self._tagger!r}>"


def training_words(tagger: Any) -> Container[str] | None:
    """The words that a tagger was trained on, where that can be told. NLTK has no public way."""
    if isinstance(tagger, nltk_tag.TnT):
        return frozenset(tagger._word_tag_freqs)
    if isinstance(tagger, nltk_tag.HiddenMarkovModelTagger):
        return _words_of_hmm(tagger)
    if isinstance(tagger, nltk_tag.PerceptronTagger):
        return _PerceptronWords(tagger)
    lexicon = getattr(tagger, "lexicon", None)
    return lexicon if isinstance(lexicon, Lexicon) else None


def _words_of_hmm(tagger: Any) -> Container[str] | None:
    """None if the tagger transforms its words, since the words of training are then lost."""
    if tagger._transform is not nltk_tag.hmm._identity:
        return None
    # Its list of symbols will not do, because tagging adds each new word to that.
    return frozenset(word for tag in tagger._states for word in tagger._outputs[tag].samples())


class _PerceptronWords:
    """The words that NLTK's perceptron has a fixed tag or any weight for."""

    def __init__(self, tagger: Any) -> None:
        self._tagger = tagger

    def __contains__(self, word: object) -> bool:
        tagger = self._tagger
        return word in tagger.tagdict or f"i word {tagger.normalize(word)}" in tagger.model.weights
