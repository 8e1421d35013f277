"""Getting NLTK's corpora, reading them and users' files, and exploring tagged text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nltk_ext.corpus.install.installing import DEFAULT_CORPORA, install_corpora, is_installed
from nltk_ext.corpus.reading import read_labeled, read_sents, read_tagged_sents, read_texts

__all__ = [
    "DEFAULT_CORPORA",
    "install_corpora",
    "is_installed",
    "ngram_sparsity",
    "read_labeled",
    "read_sents",
    "read_tagged_sents",
    "read_texts",
    "search_tags",
    "tag_ambiguity",
    "tag_distribution",
    "tags_by_genre",
]

if TYPE_CHECKING:
    from nltk_ext.corpus.statistics.ngrams import ngram_sparsity
    from nltk_ext.corpus.statistics.search import search_tags
    from nltk_ext.corpus.statistics.tags import tag_ambiguity, tag_distribution, tags_by_genre
else:

    def __getattr__(name: str) -> Any:
        """The statistics bring the lexicon and the rule engine, which reading does not need."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        own = {"ngram_sparsity": "ngrams", "search_tags": "search"}.get(name, "tags")
        return getattr(import_module(f"{__name__}.statistics.{own}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
