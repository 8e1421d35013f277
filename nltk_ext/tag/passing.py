"""Taggers that have an answer for each word, but ask a backoff where they are unsure."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.lexicon.tokens import Token
from nltk_ext.tag.base import History, SentenceTagger, Tokens, checked_tokens


class Tentative(NamedTuple):
    """A tag that counts only if the backoff has no other."""

    tag: Any


class PassingTagger(SentenceTagger[Any]):
    """Passes the words that it is unsure of to its backoff, by marking their tags `Tentative`.

    No word is passed on unless there is a backoff, or `abstain` is set.

    :param pass_unknown: pass on the words that training did not have.
    :param min_confidence: pass on the words whose tag is less likely than this.
    :param abstain: if no backoff answers for such a word, give it None.
    """

    def __init__(
        self,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> None:
        if non_negative(min_confidence, "min_confidence") > 1:
            raise InvalidValueError(f"min_confidence must be from 0 to 1, not {min_confidence!r}")
        self._pass_unknown, self._min_confidence = bool(pass_unknown), float(min_confidence)
        self._abstain, self._passes = bool(abstain), backoff is not None or bool(abstain)
        super().__init__(backoff)

    def _checked(self, tokens: Iterable[Token]) -> list[Token]:
        return checked_tokens(tokens)

    def _settle(self, decoded: Any, tokens: Tokens, index: int, history: History) -> Any:
        if type(decoded) is not Tentative:
            return decoded
        if self._abstain or decoded.tag is None:
            return None  # NLTK then asks the rest of the chain
        return self._ask_backoff(decoded, tokens, index, history)

    def _settle_all(self, decoded: list[Any], tokens: list[str]) -> list[Any]:
        if not self._passes:
            return decoded
        history: list[Any] = []
        for tag in decoded:
            if type(tag) is Tentative:
                tag = self._ask_backoff(tag, tokens, len(history), history)
            history.append(tag)
        return history

    def _ask_backoff(self, own: Tentative, tokens: Tokens, index: int, history: History) -> Any:
        answer = None if self.backoff is None else self.backoff.tag_one(tokens, index, history)
        return own.tag if answer is None and not self._abstain else answer

    def _passing_state(self) -> State:
        return {
            "backoff": self.backoff,
            "pass_unknown": self._pass_unknown,
            "min_confidence": self._min_confidence,
            "abstain": self._abstain,
        }


def mark_tentative(tags: list[Any], indices: Iterable[int]) -> None:
    """Wrap the tags at these indices in `Tentative`."""
    for i in indices:
        if type(tags[i]) is not Tentative:
            tags[i] = Tentative(tags[i])
