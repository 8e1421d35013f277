"""Tokenizing and tagging with NLTK's signatures. What each needs is loaded at its first call."""

from collections.abc import Iterable
from functools import cache

lazy from nltk.tokenize import PunktTokenizer

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
lazy from nltk_ext.corpus.tokenizing.sentences import sentence_spans
lazy from nltk_ext.corpus.tokenizing.words import token_spans, written_words
lazy from nltk_ext.tag import EnglishConstraintTagger

_PENN = (None, "", "wsj", "en-ptb")  # NLTK's names for it


class UnsupportedLanguageError(InvalidValueError, NotImplementedError):
    """The second is what `nltk.pos_tag` raises."""


def sent_tokenize(text: str, language: str = "english") -> list[str]:
    """The sentences of `text`. A language other than English needs NLTK's Punkt model for it.

    >>> sent_tokenize("Add 2 tbsp. of oil (see p. 4). Stir well.")
    ['Add 2 tbsp. of oil (see p. 4).', 'Stir well.']
    """
    return [text[start:end] for start, end in sent_spans(text, language)]


def word_tokenize(text: str, language: str = "english", preserve_line: bool = False) -> list[str]:
    """The words and punctuation of `text`, as in the Penn Treebank.

    :param preserve_line: take the text as one sentence.

    >>> word_tokenize("@ann didn't like it… #sad")
    ['@ann', 'did', "n't", 'like', 'it', '…', '#sad']
    """
    spans = _sentences(text, language, preserve_line)
    return [word for start, end in spans for word in written_words(text[start:end])]


def sent_spans(text: str, language: str = "english") -> list[tuple[int, int]]:
    """Where each sentence of `sent_tokenize` starts and ends in `text`."""
    return _sentences(text, language, preserve_line=False)


def word_spans(
    text: str, language: str = "english", preserve_line: bool = False
) -> list[tuple[int, int]]:
    """Where each token of `word_tokenize` starts and ends in `text`.

    >>> word_spans("It's here.")
    [(0, 2), (2, 4), (5, 9), (9, 10)]
    """
    spans = _sentences(text, language, preserve_line)
    return [span for start, end in spans for span in token_spans(text[start:end], start)]


def _sentences(text: str, language: str, preserve_line: bool) -> list[tuple[int, int]]:
    for name, value in (("text", text), ("language", language)):
        if not isinstance(value, str):
            raise InvalidTypeError(f"{name} must be a string, not {describe(value)}")
    if preserve_line:
        return [(0, len(text))]
    if language.lower() == "english":
        return list(sentence_spans(text))
    return list(_punkt(language).span_tokenize(text))


@cache
def _punkt(language: str) -> PunktTokenizer:
    return PunktTokenizer(language)


def pos_tag(
    tokens: Iterable[str], tagset: str | None = None, lang: str = "eng"
) -> list[tuple[str, str]]:
    """Each token with its Penn tag, or that of another of `EnglishConstraintTagger`'s tagsets.

    >>> pos_tag(["Time", "flies", "."], tagset="universal")
    [('Time', 'NOUN'), ('flies', 'VERB'), ('.', '.')]
    """
    return _tagger_for(tagset, lang).tag(tokens)


def pos_tag_sents(
    sentences: Iterable[Iterable[str]], tagset: str | None = None, lang: str = "eng"
) -> list[list[tuple[str, str]]]:
    """`pos_tag` for each sentence, but faster."""
    return _tagger_for(tagset, lang).tag_sents(sentences)


def _tagger_for(tagset: str | None, lang: str) -> EnglishConstraintTagger:
    if lang != "eng":
        raise UnsupportedLanguageError(
            f"the bundled tagger is for lang='eng', not {lang!r}; "
            "for another language, train a WeightedConstraintTagger"
        )
    if not isinstance(tagset, str | None):
        raise InvalidValueError(f"tagset must be a name or None, not {describe(tagset)}")
    return _tagger("penn" if tagset in _PENN else tagset)


@cache
def _tagger(tagset: str) -> EnglishConstraintTagger:
    return EnglishConstraintTagger(tagset)
