"""Turning English words into the rows of numbers that the rule engine and the resolver read.

The grammar mentions few lemmas, and looks only at the capitals of a wordform. Words that it cannot
tell apart are given the same lines, so a new word seldom adds to the engine's tables.
"""

import weakref
from functools import partial
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nltk_ext.cg import Grammar
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.runtime.symbols import Symbols
from nltk_ext.core.memo import Memo
from nltk_ext.english import EnglishLexicon
from nltk_ext.english.analyser import plain
from nltk_ext.english.compiled import Pattern, compiled_forms, named_lemmas, pattern_of
from nltk_ext.english.tagsets import kind_of
from nltk_ext.tag.english.resolver import LINE, SHAPES, Rows

_MOST_WORDS = 1 << 18  # in the cache
_row = Struct("3i").pack
_BREAK = _row(0, 0, 0)
_LOWER, _CAPITAL, _SHOUTED, _INITIAL, _HYPHENATED, _CAPITAL_HYPHENATED, _OTHER = range(1, SHAPES)
_STAND_INS = ("", "word", "Word", "WORD", "W", "word", "Word", "word")  # for each shape
_ENDS = (".", "!", "?")  # the grammar's DELIMITERS


def _shape(word: str) -> int:
    if not word[:1].isupper():
        return _LOWER if word.isalpha() else _HYPHENATED if "-" in word else _OTHER
    if word.isupper():
        return _INITIAL if len(word) == 1 else _SHOUTED
    return _CAPITAL_HYPHENATED if "-" in word else _CAPITAL


class Encoder:
    """Makes the rows of words, with the ids that their lines have in the engine's `symbols`."""

    def __init__(self, lexicon: EnglishLexicon, grammar: Grammar, symbols: Symbols) -> None:
        self.symbols, self._engine = symbols, grammar.engine
        self._analyser, self._named = lexicon.analyser, named_lemmas(grammar)
        # The caches call back through a weak reference. With a cycle of references, each table
        # of symbols that the engine has replaced would wait for the garbage collector.
        weak = weakref.proxy(self)
        self._cohort_lines = Memo(partial(Encoder._cohort_line, weak))
        self._readings = Memo(partial(Encoder._reading, weak))
        self._compiled = Memo[str, bytes](lambda n: weak._packed(compiled_forms().pattern(n)))
        self._words = Memo(partial(Encoder._word, weak), most=_MOST_WORDS)

    def _cohort_line(self, word: str) -> int:
        with self.symbols.lock:
            return self.symbols.line(tables.COHORT, 0, (f'"<{word}>"',))

    def _reading(self, reading: tuple[str, str, int]) -> bytes:
        lemma, tags, rarity = reading
        with self.symbols.lock:
            line = self.symbols.line(tables.READING, 0, (f'"{lemma or "_"}"', *tags.split()))
        return _row(line, kind_of(lemma, tags), rarity)

    def _packed(self, pattern: Pattern) -> bytes:
        return b"".join(map(self._readings.__getitem__, pattern))

    def _word(self, word: str) -> bytes:
        """The row of the word and those of its readings, as bytes that are quick to join."""
        shape, lower = _shape(word), word.lower()
        letters = plain(lower).encode("utf-8", "surrogatepass")
        word_row = _row(
            self._cohort_lines[word if word in _ENDS else _STAND_INS[shape]],
            ~(crc32(letters) >> 2),
            (crc32(letters[-3:]) >> 8) * SHAPES + shape,
        )
        # Most words of the bundled lexicon were analysed in advance, with and without a capital.
        is_usual = self._analyser.is_as_bundled and word in (lower, lower.capitalize())
        if is_usual and (numbers := compiled_forms().numbers.get(lower)):
            return word_row + self._compiled[numbers.split()[word != lower]]
        return word_row + self._packed(pattern_of(word, self._analyser, self._named))

    def rows(self, sentences: list[list[str]]) -> Rows:
        """A row for each word and each of its readings, and zeros between the sentences."""
        look_up = self._words.__getitem__
        joined = _BREAK.join([b"".join(map(look_up, words)) for words in sentences])
        return np.frombuffer(joined, np.int32).reshape(-1, 3)

    def survivors(self, text: Rows) -> NDArray[np.bool_]:
        """For each row, whether the grammar leaves it."""
        origins = self._engine.run(self.symbols, text[:, LINE].copy()).rows["origin"]
        is_left = np.zeros(len(text) + 1, np.bool_)  # the end of a window has the origin -1
        is_left[origins] = True
        return is_left[:-1]
