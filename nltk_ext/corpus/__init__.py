"""Getting NLTK's corpora, reading them and users' files, and exploring tagged text."""

from nltk_ext.corpus.install.installing import DEFAULT_CORPORA, install_corpora, is_installed
from nltk_ext.corpus.reading import (
    read_labeled,
    read_readings,
    read_sents,
    read_tagged_sents,
    read_texts,
)

# The statistics bring the lexicon and the rule engine, which reading does not need.
lazy from nltk_ext.corpus.statistics.ngrams import ngram_sparsity
lazy from nltk_ext.corpus.statistics.search import search_tags
lazy from nltk_ext.corpus.statistics.tags import tag_ambiguity, tag_distribution, tags_by_genre

__all__ = [
    "DEFAULT_CORPORA",
    "install_corpora",
    "is_installed",
    "ngram_sparsity",
    "read_labeled",
    "read_readings",
    "read_sents",
    "read_tagged_sents",
    "read_texts",
    "search_tags",
    "tag_ambiguity",
    "tag_distribution",
    "tags_by_genre",
]
