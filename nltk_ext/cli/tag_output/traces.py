"""What `nltk-ext tag --trace` shows of each kind of tagger."""

from collections.abc import Iterator
from typing import Any

from nltk_ext.cg import Cohort


def steps(tagger: Any, words: list[str]) -> Iterator[str]:
    """The lines that tell how a sentence got its tags."""
    if hasattr(tagger, "analyze"):
        yield "# Stage 1: the lexicon's readings"
        yield from (str(Cohort(word, tagger.lexicon.lookup(word))) for word in words)
        yield "# Stage 2: the grammar; a removed reading has ; before it and its rule after it"
        yield str(tagger.analyze(words, trace=True))
    elif hasattr(tagger, "trellis"):
        yield from ("# Viterbi's table", str(tagger.trellis(words)))
    elif hasattr(tagger, "rules"):
        yield from ("# The first tags, and the rules' changes", str(tagger.explain(words)))
    else:
        yield "# The constraints on each word that had a choice"
        choices = enumerate(tagger.posteriors(words))
        yield from (str(tagger.explain(words, i)) for i, tags in choices if len(tags) > 1)
