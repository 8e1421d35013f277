"""Finding the distribution for a history in tables of any order.

A history is a tuple of words, oldest first. A table may spell a history of one word as that word.
"""

from collections.abc import Hashable
from typing import Any

from nltk.probability import ConditionalProbDistI, ProbDistI

from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.saving import Savable

AnyDist = ProbDistI | ConditionalProbDistI


class SmoothedConditionalProbDist(Savable, ConditionalProbDistI):
    """A distribution for every history. Unlike NLTK's tables, it does not grow when it is read."""

    def __missing__(self, condition: Hashable) -> ProbDistI:
        raise NotImplementedError


def check_dist(dist: Any, name: str, *, conditional: bool) -> None:
    """Refuse what is not a distribution, or a table of them where that is allowed."""
    if not isinstance(dist, AnyDist if conditional else ProbDistI):
        wanted = "a ProbDistI or a ConditionalProbDistI" if conditional else "a ProbDistI"
        raise InvalidTypeError(f"{name} must be {wanted}, not {describe(dist)}")


def longest_match(table: ConditionalProbDistI, condition: Hashable) -> ProbDistI | None:
    """The entry of `table` for the longest ending of the history that it has."""
    history = condition if isinstance(condition, tuple) else (condition,)
    for start in range(len(history)):
        if (found := table.get(history[start:])) is not None:
            return found  # type: ignore[no-any-return]
    if history and (found := table.get(history[-1])) is not None:
        return found  # type: ignore[no-any-return]
    return table.get(())


def for_history(dist: AnyDist, condition: Hashable) -> ProbDistI:
    """The distribution that `dist` has for this history. An unconditional one is itself."""
    if not isinstance(dist, dict):
        return dist
    found: ProbDistI | None
    if isinstance(dist, SmoothedConditionalProbDist):
        found = dist[condition]
    elif (found := longest_match(dist, condition)) is None:
        found = dist[condition]
        dist.pop(condition, None)  # NLTK's tables grow by each condition that they are asked for
    return found
