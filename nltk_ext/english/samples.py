"""The bundled grammars, and the lexicon of the lecture's example."""

from pathlib import Path

from nltk_ext.cg import Grammar
from nltk_ext.english.stems import bundled_text
from nltk_ext.lexicon import Lexicon


def lecture_lexicon() -> Lexicon:
    """ENGTWOL-style readings for the words of the lecture's three sentences."""
    return Lexicon.fromfile(Path(__file__).with_name("lecture.txt"))


def lecture_grammar() -> Grammar:
    """The adverbial-"that" rule, and enough other rules to settle the Pavlov sentence."""
    return _bundled("lecture.cg3")


def brown_grammar() -> Grammar:
    """A few dozen rules for a lexicon with the universal tags as NLTK gives them to Brown."""
    return _bundled("brown_universal.cg3")


def english_grammar() -> Grammar:
    """The grammar for the readings of `EnglishLexicon`."""
    return _bundled("grammar/english.cg3")


def _bundled(name: str) -> Grammar:
    return Grammar(bundled_text(name), name, bundled_text)
