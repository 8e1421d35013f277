"""Noticing that a model of bare tokens cannot have been trained on words as they are written."""

import re
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import click

from nltk_ext.cli.outputs import warn
from nltk_ext.core.tokenizer import tokenize

_ENOUGH = 1000  # texts to judge by
_REMEDY = (
    "say how its training texts were split, with --split spaces, lines, characters or tokenize "
    "and perhaps --lower, or use it from Python"
)


class BareTokenCheck:
    """Nothing records how such a model's tokens were made, but its answers must not be the prior's.

    :param needs_evidence: for a classifier, whose answer is the prior's if it knows no word.
    """

    def __init__(self, name: str, known: Collection[Any], needs_evidence: bool) -> None:
        self._name, self._known, self._needs_evidence = name, known, needs_evidence
        words = [token for token in known if not isinstance(token, tuple)]  # those are n-grams
        self._is_of_characters = all(isinstance(word, str) and len(word) == 1 for word in words)
        self._phrase = next((w for w in words if isinstance(w, str) and " " in w.strip()), None)
        self._texts = self._without_evidence = 0
        self._has_warned = False

    def check(self, documents: Iterable[list[str]]) -> None:
        """Judge the next documents, each a list of the words between its spaces."""
        texts = [*filter(None, documents)]
        sample = [*chain.from_iterable(texts[: max(_ENOUGH - self._texts, 0)])]
        if self._is_of_characters and 2 * sum(len(word) > 1 for word in sample) > len(sample):
            raise self._refusal("its tokens are single characters, but the text has words")
        self._texts += len(texts)
        if self._needs_evidence:
            self._check_evidence([x for x in texts if not any(map(self._known.__contains__, x))])
        missed = [*filter(self._is_missed, sample)]
        if 10 * len(missed) > len(sample) and not self._has_warned:
            self._has_warned = True
            cause = f"it does not know words such as {missed[0]!r} as they are written"
            warn(self._refusal(cause).message)

    def _check_evidence(self, without: list[list[str]]) -> None:
        """Judge the texts `without` a known word."""
        if self._phrase:
            raise self._refusal(f"some have spaces in them, such as {self._phrase!r}")
        for word in filter(self._is_missed, chain.from_iterable(without)):
            raise self._refusal(f"it knows {word!r} only in another spelling")
        self._without_evidence += len(without)
        if 2 * self._without_evidence > self._texts:
            raise self._refusal("it knows no word of most of the texts, as they are written")

    def _is_missed(self, word: str) -> bool:
        """Whether a word is unknown, but would be known without its capitals or punctuation."""
        if word in self._known:
            return False
        return any(map(self._known.__contains__, [*re.findall(r"\w+", word), *tokenize(word)]))

    def _refusal(self, cause: str) -> click.ClickException:
        return click.ClickException(
            f"{self._name} was trained on bare tokens, and {cause}; {_REMEDY}"
        )


def check_for(name: str, model: Any, tokenizer: Any) -> BareTokenCheck | None:
    """The check for a classifier or a language model, unless its preparation is known."""
    if tokenizer.preparation.is_known:
        return None
    if hasattr(model, "known_features"):
        return BareTokenCheck(name, model.known_features(), needs_evidence=True)
    words = model.vocab.counts.keys() - {model.vocab.unk_label, "<s>", "</s>"}
    return BareTokenCheck(name, words, needs_evidence=False)
