"""Between a constraint tagger and the rule engine: words to the engine's ids, and ids to tags."""

from array import array
from collections.abc import Callable, Iterable
from itertools import chain, filterfalse

from nltk_ext.cg import Reading
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.formats.objects import BREAK_LINE, as_text, spelt, surviving_lines
from nltk_ext.cg.runtime.engine import Output
from nltk_ext.cg.runtime.symbols import Symbols
from nltk_ext.core.memo import Memo

MOST_WORDS = 1 << 18  # a cache with more is full


class CohortCache:
    """Remembers each word's cohort in the engine's form, which is slow to make.

    The engine gives an id to each line of a cohort: one for the word, and one for each reading. A
    cohort is kept as the bytes of those ids, so that one join makes the input for a whole batch.

    :param symbols: the engine's table of lines, in which the ids hold.
    :param output_tag: gives the tagger's tag for a reading's tags, joined by spaces.
    """

    def __init__(self, symbols: Symbols, output_tag: Callable[[str], str]) -> None:
        def tags_of(cohort: bytes) -> tuple[str, ...]:
            # Only readings at depth 0 count. The deeper ones are their sub-readings.
            lines = (i for i in array("i", cohort) if symbols.lines[i][:2] == (tables.READING, 0))
            return tuple({output_tags[symbols.joined_tags[line]]: None for line in lines})

        self.symbols, output_tags = symbols, Memo(output_tag)
        self._cohorts: dict[str, bytes] = {}
        self._tags = Memo(tags_of, most=MOST_WORDS)

    def is_full(self) -> bool:
        """Whether a new cache should take this one's place, to keep memory bounded."""
        return len(self._cohorts) > MOST_WORDS

    def missing_words(self, sentences: list[list[str]]) -> list[str]:
        """The different words that have yet to be added."""
        return [*dict.fromkeys(filterfalse(self._cohorts.__contains__, chain(*sentences)))]

    def add(self, words: list[str], readings: Iterable[tuple[Reading, ...]]) -> None:
        """Remember the readings of each of these words."""
        symbols = self.symbols
        with symbols.lock:
            for word, offered in zip(words, readings, strict=True):
                self._cohorts[word] = spelt(symbols, word, offered, (), symbols.stand_in)

    def cohorts(self, sentences: list[list[str]]) -> tables.Int32s:
        """The engine's input for these sentences, whose words must all have been added."""
        cohort_of = self._cohorts.__getitem__
        return as_text(BREAK_LINE.join([b"".join(map(cohort_of, words)) for words in sentences]))

    def surviving_tags(self, cohorts: tables.Int32s, output: Output) -> list[tuple[str, ...]]:
        """For each word, the tags of the readings that the engine has left, in their order."""
        return [*map(self._tags.__getitem__, surviving_lines(self.symbols, cohorts, output))]
