"""A morphological analyser in the place of a lexicon."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.lexicon.lexicon import Entry, Lexicon, readings_of
from nltk_ext.lexicon.tokens import Token, check_token

type Analyser = Callable[[str], Iterable[Entry] | Cohort | None]


class AnalyserLexicon(Lexicon):
    """Asks a function for a word's readings, in any form that a `Lexicon` takes. It lists no word.

    >>> print(*AnalyserLexicon(lambda word: [f'"{word[:-1]}" N PL', "V"]).lookup("dogs"), sep=", ")
    "dog" N PL, "dogs" V
    """

    def __init__(self, analyser: Analyser, unknown: Iterable[Entry] = ()) -> None:
        super().__init__({}, unknown=unknown)
        self._analyser = analyser

    def lookup(self, word: Token) -> tuple[Reading, ...]:
        """What the analyser gives for `word`, or else the readings that were given as `unknown`."""
        return self._analyses(word) or super().lookup(word)

    def _analyses(self, word: Token) -> tuple[Reading, ...]:
        check_token(word, str)
        found = self._analyser(word)
        found = found.readings if isinstance(found, Cohort) else found
        return tuple(readings_of(word, found or ()))

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and bool(self._analyses(word))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._analyser!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._analyser, self._unknown)


def as_lexicon(given: Any, unknown: Iterable[Entry] | None = None) -> Lexicon:
    """A `Lexicon` of a dict, of a function from a word to its readings, or of a stream's cohorts.

    :param unknown: as for `Lexicon`. A function has no words to guess from, so for it this is "?".
    """
    if isinstance(given, Lexicon):
        return given
    if callable(given):
        return AnalyserLexicon(given, ["?"] if unknown is None else unknown)
    if not isinstance(given, list | tuple | Iterator):
        return Lexicon(given, unknown=unknown)
    entries: dict[str, list[Reading]] = {}
    for item in given:
        for cohort in item if isinstance(item, list | tuple) else [item]:
            if not isinstance(cohort, Cohort):
                raise InvalidTypeError(
                    f"a lexicon maps words to readings, or is made of cohorts, but was given "
                    f"{describe(cohort)}; for tagged sentences, use Lexicon.train"
                )
            if readings := analysed(cohort):
                known = entries.setdefault(cohort.word, [])
                known += [reading for reading in readings if reading not in known]
    return Lexicon(entries, unknown=unknown)


def analysed(cohort: Cohort) -> list[Reading]:
    """Its readings, without the one with no tags or "?" by which an analyser says it has none."""
    return [reading for reading in cohort.readings if reading.tags not in ((), ("?",))]
