"""`pos_tag` and `pos_tag_sents`, with NLTK's signatures. The tagger is loaded at the first call."""

from collections.abc import Iterable
from functools import cache

from nltk_ext.core.errors import InvalidValueError, describe
lazy from nltk_ext.tag import EnglishConstraintTagger

_PENN = (None, "", "wsj", "en-ptb")  # NLTK's names for it


class UnsupportedLanguageError(InvalidValueError, NotImplementedError):
    """The second is what `nltk.pos_tag` raises."""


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
